//! Looks up route helpers, requested paths and actions.

use super::{
    Answer, Doubt, Lookup, Outcome, Strength, Target,
    subject::{Certainty, Subject},
};
use crate::{
    conflicts::breaks::shelf::Shelf,
    rails::{
        layout,
        routes::{self, Route, Routes, UNKNOWN, Verb},
        view_name,
    },
    syntax::{Name, outline::COMPUTED},
};

impl Lookup<'_> {
    /// The routes, unless they could not all be drawn.
    fn routes(&self) -> Option<&Routes> {
        let is_whole = self
            .world
            .files(Shelf::Routes)
            .iter()
            .all(|file| file.outline.is_whole);
        let routes = &self.world.routes()?.routes;
        (is_whole && !routes.is_cut_short()).then_some(routes)
    }

    /// An answer about routes, which is in doubt by each thing in the routes that could not be worked out.
    fn about_routes(&self, outcome: Outcome) -> Answer {
        let diagnostics = self.routes().into_iter().flat_map(Routes::diagnostics);
        let doubts = diagnostics.map(|diagnostic| Doubt::new(&diagnostic.message, Strength::Weak));
        Answer {
            outcome,
            doubts: doubts.collect(),
        }
    }

    /// `None` if `helper` is not named like a route's.
    pub(super) fn route_helper(&self, helper: &str) -> Option<Answer> {
        let name = helper
            .strip_suffix("_path")
            .or_else(|| helper.strip_suffix("_url"))?;
        let Some(routes) = self.routes() else {
            return Some(Outcome::Unknown.into());
        };
        let Some(route) = routes.named(name) else {
            return Some(self.about_routes(Outcome::Missing));
        };
        let mut answer = self.about_routes(Outcome::found(name, ""));
        // A path may serve several verbs, and the helper does not say which one is meant.
        let mut same_path = routes.all().iter().filter(|other| other.path == route.path);
        if let (Some(only), None) = (same_path.next(), same_path.next()) {
            let mut action = self.action_of(only);
            match (&mut answer.outcome, action.outcome) {
                (Outcome::Found(targets), Outcome::Found(actions)) => targets.extend(actions),
                (outcome, Outcome::Missing) => {
                    *outcome = Outcome::DeadEnd(vec![Target::new(name, "")])
                }
                _ => {}
            }
            answer.doubts.append(&mut action.doubts);
        } else {
            answer.doubts.append(&mut self.action_of(route).doubts);
        }
        Some(answer)
    }

    /// A helper may outlive the route for one of its verbs, as `post_path` outlives `destroy`.
    pub(super) fn request(&self, helper: &str, verb: &str) -> Answer {
        let name = helper.rsplit_once('_').map_or(helper, |(name, _)| name);
        let (Some(routes), Some(verb)) = (self.routes(), Verb::parse(verb)) else {
            return Outcome::Unknown.into();
        };
        // A mounted engine, or the URL that `direct` makes, may take any verb.
        let has_action = |route: &&Route| matches!(route.target, routes::Target::Action { .. });
        let Some(named) = routes
            .named(name)
            .filter(has_action)
            .filter(|_| !self.defines_method(helper))
        else {
            return Outcome::Unknown.into();
        };
        let Some(route) = routes.sibling(named, verb) else {
            return self.about_routes(Outcome::Missing);
        };
        let mut targets = vec![Target::new(&route.path, &route.verbs.to_string())];
        let mut action = self.action_of(route);
        let mut answer = self.about_routes(match action.outcome {
            Outcome::Missing => Outcome::DeadEnd(targets),
            Outcome::Found(actions) => {
                targets.extend(actions);
                Outcome::Found(targets)
            }
            _ => Outcome::Found(targets),
        });
        answer.doubts.append(&mut action.doubts);
        answer
    }

    pub(super) fn path(&self, path: &str, verb: &str) -> Answer {
        let public_file = format!("{}public{path}", self.world.library.layout.app);
        let (Some(routes), Some(verb), None) = (
            self.routes(),
            Verb::parse(verb),
            self.world.id_of(&public_file),
        ) else {
            return Outcome::Unknown.into();
        };
        let requested = path.replace(COMPUTED, &UNKNOWN.to_string());
        self.about_routes(match routes.recognize(verb, &requested) {
            Some(route) => Outcome::found(&route.path, &route.verbs.to_string()),
            None => Outcome::Missing,
        })
    }

    pub(super) fn action(&self, action: &str, controller: Option<&str>) -> Answer {
        let own = self.own_controller();
        let controller = match (controller, own) {
            (Some(absolute), _) if absolute.starts_with('/') => absolute[1..].to_owned(),
            (Some(relative), Some(own)) if !relative.contains('/') => {
                format!("{}{relative}", layout::folder(own))
            }
            (Some(named), _) | (None, Some(named)) => named.to_owned(),
            (None, None) => return Outcome::Unknown.into(),
        };
        let Some(routes) = self.routes().filter(|_| !controller.contains(COMPUTED)) else {
            return Outcome::Unknown.into();
        };
        let may_lead_there = |route: &Route| match &route.target {
            routes::Target::Action {
                controller: its_controller,
                action: its_action,
            } => {
                (*its_controller == controller || its_controller.starts_with(':'))
                    && (its_action == action
                        || its_action.starts_with(':')
                        || its_action.contains(UNKNOWN))
            }
            _ => false,
        };
        match (routes.all().iter().any(may_lead_there), self.file.shelf) {
            (false, Shelf::Routes) => Outcome::Unknown.into(),
            (false, _) => self.about_routes(Outcome::Missing),
            (true, _) => {
                let mut answer = self.action_in(&controller, action);
                if let Outcome::Found(targets) = &mut answer.outcome {
                    targets.push(Target::new(action, &controller));
                }
                answer
                    .doubts
                    .append(&mut self.about_routes(Outcome::Unknown).doubts);
                answer
            }
        }
    }

    fn action_of(&self, route: &Route) -> Answer {
        match &route.target {
            routes::Target::Action { controller, action } => self.action_in(controller, action),
            _ => Outcome::Unknown.into(),
        }
    }

    /// An action is a method of the controller, or a view alone.
    fn action_in(&self, controller: &str, action: &str) -> Answer {
        let class = self.controller_class(controller);
        let subject = Subject {
            classes: vec![class.clone()],
            is_singleton: Some(false),
            certainty: Certainty::Exact,
            ..Subject::default()
        };
        let mut answer = self.member(action, &subject, None);
        if answer.outcome == Outcome::Missing {
            let folders = self.view_folders(&class, false);
            let mut views = folders.iter().map(|folder| format!("{folder}/{action}"));
            if let Some(view) = views.find(|view| self.has_view(view)) {
                answer.outcome = Outcome::found(&view, "");
            } else if self.has_gem_like(controller.split('/').next().unwrap_or(controller)) {
                answer.outcome = Outcome::Unknown;
            }
        }
        answer
    }

    pub(super) fn controller_class(&self, controller: &str) -> Name {
        self.inflector()
            .camelize(&format!("{controller}_controller"))
            .into()
    }

    /// The controller that this file defines or tests, or whose view it is, as routes name it.
    pub(super) fn own_controller(&self) -> Option<&str> {
        let path = &*self.file.path;
        if self.file.shelf == Shelf::Views {
            return Some(view_name(path)?.rsplit_once('/')?.0);
        }
        let (_, inner) = path
            .split_once("/controllers/")
            .or_else(|| path.split_once("/functional/"))?;
        Some(inner.rsplit_once("_controller")?.0)
    }
}
