//! The files that lead to the pages which a task has edited, such as the tests that visit them.

use itertools::Itertools;

use super::{Columns, OwnFile, Signal};
use crate::{
    rails::{
        App,
        layout::{self, Area},
        routes::{Route, Target},
        view_name,
    },
    syntax::words,
};

/// How much a page counts when only its controller, or a partial in its folder, is edited.
const OTHER_ACTION_WEIGHT: f32 = 0.4;
/// A task that edits many controllers is known by the first of their routes.
const MOST_PATHS: usize = 40;

pub fn columns(own_files: &[OwnFile], app: &App) -> Columns {
    let mut columns = Columns::new(app.files.count());
    let edited = own_files.iter().filter(|own| own.edit.is_some());
    let pages = edited.filter_map(page_of).collect_vec();
    let weight_of = |route: &Route| {
        let Target::Action { controller, action } = &route.target else {
            return None;
        };
        let own = pages.iter().filter(|(folder, _)| folder == controller);
        own.map(|&(_, view)| {
            if view == action {
                1.0
            } else {
                OTHER_ACTION_WEIGHT
            }
        })
        .reduce(f32::max)
    };
    let named = app
        .routes
        .all()
        .iter()
        .filter_map(|route| Some((route.name.as_ref()?, weight_of(route)?)));
    for (name, weight) in named.take(MOST_PATHS) {
        let helpers = ["path", "url"].map(|ending| words::name(&format!("{name}_{ending}")));
        let users = app.files.iter().filter(|(_, file)| {
            helpers
                .iter()
                .flatten()
                .any(|&helper| file.facts.words.count(helper) > 0)
        });
        let users = users.map(|(id, _)| id).collect_vec();
        for file in &users {
            columns.each(Signal::VisitsEdited)[file.index()] +=
                weight / (users.len() as f32).sqrt();
        }
    }
    columns
}

/// The controller that a file belongs to, as routes name it, and for a view its own name.
fn page_of(own: &OwnFile) -> Option<(&str, &str)> {
    match own.traits.area {
        Area::View => view_name(&own.path)?.rsplit_once('/'),
        Area::Controller => {
            let (_, name) = layout::stem(&own.path).split_once("/controllers/")?;
            Some((name.strip_suffix("_controller")?, ""))
        }
        _ => None,
    }
}
