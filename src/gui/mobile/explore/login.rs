//! Finds an app's login form, and signs in.

use super::{
    Login, Reason, safety,
    screens::{Screens, Way},
    survey::{self, Control},
    tab::{Setback, Tab},
};
use crate::gui::{
    mobile::model::{Action, Field},
    webdriver::{Error, Result},
};

/// How the links to a login page are labelled, in lower case and without spaces.
const LOGIN_LABELS: [&str; 3] = ["signin", "login", "logon"];

/// Signs in from the first screen, and gives the index of the screen that follows.
pub(super) fn sign_in(tab: &mut Tab, screens: &mut Screens, login: &Login) -> Result<usize> {
    let mut from = 0;
    if screens.all[from].page.login_form.is_none() {
        from = find_login_page(tab, screens)?;
    }
    let page = screens.all[from].page.clone();
    let form = page.login_form.as_ref().ok_or_else(no_login_form)?;
    let button = survey::locators(&tab.device, form.button)?.ok_or_else(no_login_form)?;
    let field = |locator, text, env| Field {
        locator,
        text,
        env,
        select: None,
    };
    let user = form
        .user
        .clone()
        .map(|locator| field(locator, Some(login.user.clone()), None));
    let password = field(form.password.clone(), None, Some(login.variable.clone()));
    let fill = user.into_iter().chain([password]).collect();
    let action = Action {
        fill,
        locator: Some(button.exact),
        ..Action::default()
    };
    let next = tab.perform(&action, &page, tab.device.timing.wait, |page| {
        page.login_form.is_none()
    })?;
    if next.login_form.is_some() || !safety::is_within(&next.url(), &tab.options.url) {
        return Err(Error::Lost(format!(
            "the app did not accept the login; check --login and {}",
            login.variable
        )));
    }
    let way = Way {
        from,
        control: None,
        action,
        general: None,
        keeps_history: false,
    };
    Ok(screens.add(next, Some(way), false))
}

fn find_login_page(tab: &mut Tab, screens: &mut Screens) -> Result<usize> {
    let page = screens.all[0].page.clone();
    let leads_to_login = |control: &&Control| {
        let label = control.label.to_lowercase().replace([' ', '-'], "");
        let is_allowed = matches!(
            safety::objection(control, tab.options),
            None | Some(Reason::Button)
        );
        is_allowed && LOGIN_LABELS.iter().any(|known| label.starts_with(known))
    };
    let link = page
        .controls
        .iter()
        .filter(leads_to_login)
        .min_by_key(|control| control.kind);
    match tab.use_control(0, link.ok_or_else(no_login_form)?, &page) {
        Ok((next, way)) => Ok(screens.add(next, Some(way), true)),
        Err(Setback::Driver(error)) => Err(error),
        Err(Setback::LeftOut(_)) => Err(no_login_form()),
    }
}

fn no_login_form() -> Error {
    Error::Lost("found no form with a password field and a button; give the address of the login page as --url".into())
}
