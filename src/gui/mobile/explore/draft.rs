//! Turns the screens that a crawl found into a model, with names that a person can read.

use anyhow::Result;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{
    address::ID,
    screens::{Screen, Screens},
    survey::Kind,
};
use crate::gui::mobile::{
    locator::{Locator, Strategy},
    model::{Action, Model, State},
    secrets::Secrets,
};

/// The most words of a label or a segment that a name takes.
const MOST_WORDS: usize = 3;

const HEADER: &str = "\
# A first model, written by `taiti mobile explore`. It is yours to edit: rename its states, and add
# the actions that a crawl cannot guess.
";

/// The model's states are in the order of the screens.
pub(super) fn model(screens: &Screens, secrets: &Secrets) -> Model {
    let mut model = Model::default();
    let mut taken = FxHashSet::default();
    for screen in &screens.all {
        let parent = screen
            .way
            .as_ref()
            .map(|way| (&screens.all[way.from], model.states[way.from].clone()));
        let wish = state_name(
            screen,
            parent.as_ref().map(|(_, state)| &*state.name),
            &screens.base,
            secrets,
        );
        let numbered = (2..).map(|number| format!("{wish}-{number}"));
        let name = [wish.clone()]
            .into_iter()
            .chain(numbered)
            .find(|name| taken.insert(name.clone()));
        let mut state = State {
            name: name.expect("the numbers do not end"),
            shows: landmark(screen, parent.as_ref().map(|&(screen, _)| screen), secrets),
            ..State::default()
        };
        if let (Some(way), Some((_, from))) = (&screen.way, parent) {
            let mut action = Action {
                name: action_name(screen, &state.name, secrets),
                from: from.name.clone(),
                to: Some(state.name.clone()),
                ..way.action.clone()
            };
            if screen.is_record() && way.general.is_some() {
                action.locator.clone_from(&way.general);
            }
            if way.keeps_history && screen.is_reached_by_pressing() {
                state.screen = Some(from.screen.unwrap_or(from.name));
            } else if way.keeps_history
                || screen
                    .control()
                    .is_none_or(|control| control.kind == Kind::Form)
            {
                // What Back does after a login or a form is the app's own choice.
                action.back = Some(false);
            }
            model.actions.push(action);
        }
        model.states.push(state);
    }
    if let (Some(screen), Some(state)) = (screens.all.first(), model.states.first()) {
        model.name = secrets.conceal(&screen.page.title).into_owned();
        model.start.clone_from(&state.name);
    }
    model
}

/// The model as its file.
pub fn to_yaml(model: &Model) -> Result<String> {
    #[derive(Serialize)]
    struct File<'a> {
        schema: u32,
        name: &'a str,
        start: &'a str,
        #[serde(serialize_with = "by_name")]
        states: &'a [State],
        actions: &'a [Action],
    }
    fn by_name<S: serde::Serializer>(states: &&[State], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(states.iter().map(|state| {
            (
                &state.name,
                State {
                    name: String::new(),
                    ..state.clone()
                },
            )
        }))
    }
    let file = File {
        schema: 1,
        name: &model.name,
        start: &model.start,
        states: &model.states,
        actions: &model.actions,
    };
    Ok(format!("{HEADER}{}", serde_saphyr::to_string(&file)?))
}

/// An element that the screen has, and the one before it has not.
fn landmark(screen: &Screen, parent: Option<&Screen>, secrets: &Secrets) -> Option<Locator> {
    // Headings are found by XPath. That of a record's page is often the record's name.
    let is_data = |landmark: &Locator| screen.is_record() && landmark.strategy == Strategy::XPath;
    let is_new =
        |landmark: &Locator| parent.is_none_or(|parent| !parent.all_landmarks.contains(landmark));
    let mut landmarks = screen.page.landmarks.iter();
    landmarks
        .find(|landmark| is_new(landmark) && !is_data(landmark) && !secrets.are_in(&landmark.value))
        .cloned()
}

fn state_name(screen: &Screen, parent: Option<&str>, base: &[String], secrets: &Secrets) -> String {
    let stayed =
        screen.way.as_ref().is_some_and(|way| way.keeps_history) && screen.is_reached_by_pressing();
    if let (true, Some(parent), Some(control)) = (stayed, parent, screen.control()) {
        return format!(
            "{parent}-{}",
            slug(&control.label, secrets).unwrap_or("changed".into())
        );
    } else if screen.is_signed_out && screen.page.login_form.is_some() {
        return "login".into();
    }
    let (skipped, top) = if screen.address.segments.starts_with(base) {
        (base.len(), "home")
    } else {
        (0, "root")
    };
    let segments = screen.address.segments.iter().enumerate().skip(skipped);
    let mut words = segments.filter_map(|(position, segment)| {
        if segment == ID || screen.varying == Some(position) {
            return Some("item".to_owned());
        }
        slug(segment.trim_end_matches(".html"), secrets)
    });
    Some(words.join("-"))
        .filter(|name| !name.is_empty())
        .unwrap_or(top.into())
}

fn action_name(screen: &Screen, state: &str, secrets: &Secrets) -> String {
    let Some(control) = screen.control() else {
        return "sign-in".into();
    };
    let label = || slug(&control.label, secrets).unwrap_or(state.into());
    match control.kind {
        Kind::Link | Kind::HiddenLink => format!("open-{state}"),
        Kind::Button => format!("press-{}", label()),
        Kind::Form => format!("submit-{}", label()),
    }
}

/// The first words of `text` in lower case, joined by hyphens, if it has any and no secret.
fn slug(text: &str, secrets: &Secrets) -> Option<String> {
    let words = text
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty());
    let slug = words.take(MOST_WORDS).join("-").to_lowercase();
    (!slug.is_empty() && !secrets.are_in(text)).then_some(slug)
}
