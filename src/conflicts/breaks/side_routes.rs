//! What a side does to routes. They are drawn before and after, since one line of Ruby makes many.

use std::{rc::Rc, sync::Arc};

use compact_str::format_compact;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{
    library::{File, Library, Version},
    shelf::Shelf,
    side::{Declared, NewUse, Side, only_in},
};
use crate::{
    rails::routes::{Route, Target},
    syntax::{
        Name,
        outline::{Defined, Definition, Key, Use, Used, hash},
    },
};

/// The routes at one end of a side.
struct Drawing {
    routes: Vec<Route>,
    files: Vec<Rc<File>>,
}

/// The keys of the helpers that lead to each path.
type Helpers = FxHashMap<Name, Vec<Key>>;

impl Side {
    pub(super) fn compare_routes(&mut self, library: &Library<'_>) {
        let lost = self.lost.values().flatten();
        let lost_actions = lost
            .filter(|declared| matches!(declared.definition.what, Defined::Method(_)))
            .filter(|declared| declared.definition.owner.ends_with("Controller"))
            .cloned()
            .collect_vec();
        let changes_routes = self.changes_shelf(Shelf::Routes);
        if lost_actions.is_empty() && !changes_routes {
            return;
        }
        let [old, new] = self
            .route_files(library)
            .map(|versions| Drawing::of(library, versions));
        let helpers = old.helpers();
        for action in lost_actions {
            self.lose_helpers_of(action, &old, &helpers, library);
        }
        if !changes_routes {
            return;
        }
        let (old, new) = (old.definitions(), new.definitions());
        let identity = |declared: &Declared| {
            let Definition {
                name, owner, what, ..
            } = &declared.definition;
            hash(&(name, owner, what))
        };
        for declared in only_in(&old, &new, identity) {
            let of_helpers = helpers
                .get(declared.definition.name.as_str())
                .into_iter()
                .flatten();
            for key in keys_of(&declared.definition)
                .into_iter()
                .chain(of_helpers.copied())
            {
                self.lost.entry(key).or_default().push(declared.clone());
            }
        }
        for declared in only_in(&new, &old, identity) {
            let Definition {
                key,
                name,
                owner,
                what,
                line,
                ..
            } = &declared.definition;
            if *what == Defined::RoutedAction {
                let controller = Some(format_compact!("/{owner}"));
                let used = Use::new(name, Used::Action { controller }, *line, "");
                let file = declared.file.clone();
                self.new_uses
                    .entry(*key)
                    .or_default()
                    .push(NewUse { file, used });
            } else {
                self.gained.entry(*key).or_default().push(declared.clone());
            }
        }
    }

    /// The files that draw the routes, before this side's changes and after.
    fn route_files(&self, library: &Library<'_>) -> [Vec<Version>; 2] {
        let draws_routes = |path: &Arc<str>| {
            path.contains("config/") && library.shelf(path) == Some(Shelf::Routes)
        };
        let tip = library.list(&self.tip);
        let entries = tip
            .entries()
            .iter()
            .filter(|entry| draws_routes(&entry.path));
        let new = entries
            .map(|entry| (entry.path.clone(), entry.id))
            .collect_vec();
        let kept = new
            .iter()
            .filter(|(path, _)| self.change_of(path).is_none());
        let changed = self
            .changes
            .iter()
            .filter(|change| draws_routes(&change.path));
        let replaced = changed.filter_map(|change| Some((change.path.clone(), change.old?)));
        [kept.cloned().merge(replaced).collect(), new]
    }

    /// A link is broken too when its route stays and the action behind it goes.
    fn lose_helpers_of(
        &mut self,
        action: Declared,
        drawing: &Drawing,
        helpers: &Helpers,
        library: &Library<'_>,
    ) {
        let class = library.inflector().underscore(&action.definition.owner);
        let target = Target::Action {
            controller: class.trim_end_matches("_controller").into(),
            action: action.definition.name.clone(),
        };
        let served = drawing.routes.iter().filter(|route| route.target == target);
        let keys = served
            .filter_map(|route| helpers.get(route.path.as_str()))
            .flatten()
            .unique();
        for &key in keys.filter(|&&key| key != action.definition.key) {
            self.lost.entry(key).or_default().push(action.clone());
        }
    }
}

impl Drawing {
    fn of(library: &Library<'_>, versions: Vec<Version>) -> Self {
        let files = library.files(&versions);
        let app = library.app(versions);
        let routes = app
            .iter()
            .flat_map(|app| app.routes.all())
            .cloned()
            .collect();
        Self { routes, files }
    }

    fn helpers(&self) -> Helpers {
        let mut helpers = Helpers::default();
        for route in &self.routes {
            let keys = helpers.entry(route.path.as_str().into()).or_default();
            keys.extend(route.name.as_deref().map(Key::of));
        }
        helpers
    }

    /// Each route defines a path, and may define a helper and lead to an action.
    fn definitions(&self) -> Vec<Declared> {
        let mut definitions = Vec::new();
        for route in &self.routes {
            let Some(file) = self.files.iter().find(|file| file.path == route.file) else {
                continue;
            };
            let mut define = |name: &str, owner: &str, what| {
                let definition = Definition {
                    fingerprint: hash(&route.target.to_string()) as u32,
                    ..Definition::new(name, owner, what, route.line)
                };
                let file = file.clone();
                definitions.push(Declared { file, definition });
            };
            define(&route.path, &route.verbs.to_string(), Defined::RoutePath);
            if let Some(name) = &route.name {
                define(name, "", Defined::Route);
            }
            if let Target::Action { controller, action } = &route.target {
                define(action, controller, Defined::RoutedAction);
            }
        }
        definitions
    }
}

/// A path may begin with optional parts, so a request may start with any of its segments.
fn keys_of(definition: &Definition) -> Vec<Key> {
    if definition.what != Defined::RoutePath {
        return vec![definition.key];
    }
    let segments = definition.name.split(['/', '(', ')', '.']);
    let fixed = segments.filter(|segment| !segment.is_empty() && !segment.starts_with([':', '*']));
    fixed.map(Key::of_path).unique().collect()
}
