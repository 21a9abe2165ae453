//! The routes of an application, worked out from `config/routes.rb` without running it.
//!
//! `interpreter` and `calls` follow the Ruby, and `dispatch` hands each routing call to its rules:
//! `scope`, `mapping` and `resources` for Rails 3 and later, `legacy` for Rails 2, and `devise` and `doorkeeper`.
//! They fill a `table`, whose paths `pattern` matches.

mod calls;
mod devise;
mod dispatch;
mod doorkeeper;
mod files;
mod interpreter;
mod legacy;
mod mapping;
mod methods;
mod path;
mod pattern;
mod resources;
mod route;
mod scope;
mod table;
mod value;

use std::borrow::Cow;

pub use files::{Literals, RouteFile};
pub use interpreter::{MAX_DEPTH, MAX_WORK};
use itertools::Itertools;
use pattern::Span;
pub use route::{Route, Target, Verb, Verbs};
use rustc_hash::{FxHashMap, FxHashSet};
pub use table::{MAX_PATH, MAX_ROUTES};
pub use value::UNKNOWN;

use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    rails::inflector::Inflector,
    syntax::Name,
};

#[derive(Debug, Default)]
pub struct Routes {
    routes: Vec<Route>,
    names: FxHashMap<Name, usize>,
    /// The routes whose helper has a computed part.
    partly_named: Vec<usize>,
    /// The controllers that routes name, which tell where a `:controller` segment ends.
    controllers: FxHashSet<Name>,
    diagnostics: Vec<Diagnostic>,
}

impl Routes {
    /// `files` are every `config/routes.rb`, the application's first, and all under `config/routes/`.
    ///
    /// An engine is taken to isolate the module around its class, as a generated one does.
    pub fn draw(files: &[RouteFile<'_>], inflector: &Inflector) -> Self {
        Self::draw_with(files, inflector, &|_, _| None)
    }

    /// As [`Self::draw`], where the routes may also use the `literals` of the application's classes.
    pub fn draw_with<'a>(
        files: &[RouteFile<'a>],
        inflector: &'a Inflector,
        literals: Literals<'a>,
    ) -> Self {
        let (routes, names, diagnostics) =
            interpreter::Interpreter::new(files, inflector, literals)
                .draw_all()
                .finish();
        let controllers = routes.iter().filter_map(|route| match &route.target {
            Target::Action { controller, .. } if controller.contains('/') => {
                Some(controller.clone())
            }
            _ => None,
        });
        let partly_named = routes.iter().positions(|route| {
            route
                .name
                .as_ref()
                .is_some_and(|name| name.contains(UNKNOWN))
        });
        Self {
            controllers: controllers.collect(),
            partly_named: partly_named.collect(),
            routes,
            names,
            diagnostics,
        }
    }

    /// In the order in which Rails tries them.
    pub fn all(&self) -> &[Route] {
        &self.routes
    }

    /// The route of a helper, named without `_path` or `_url`. An engine's helper is `blog.posts`,
    /// and also `posts` if the application has none of that name.
    pub fn named(&self, helper: &str) -> Option<&Route> {
        let index = (self.names.get(helper))
            // Rails 2 gave each resource a second set of helpers that took a format.
            .or_else(|| self.names.get(helper.strip_prefix("formatted_")?))
            .or_else(|| {
                devise::without_provider(helper).find_map(|name| self.names.get(name.as_str()))
            })
            .or_else(|| {
                self.partly_named
                    .iter()
                    .find(|&&index| self.routes[index].may_be_named(helper))
            })?;
        Some(&self.routes[*index])
    }

    /// The first route that matches, with `:controller` and `:action` filled in from the path.
    ///
    /// The host, query, fragment and format are ignored, as are constraints on the request. In
    /// `path`, [`UNKNOWN`] fills a dynamic segment and never equals a static one.
    pub fn recognize(&self, verb: Verb, path: &str) -> Option<Cow<'_, Route>> {
        let path = path::of_request(path)?;
        let find = |is_loose: bool, span| {
            let mut routes = self
                .routes
                .iter()
                .filter(|route| route.is_loose == is_loose && route.verbs.contains(verb));
            routes.find_map(|route| pattern::recognize(route, &path, span, &self.controllers))
        };
        let certain = find(false, Span::Nothing);
        if certain
            .as_ref()
            .is_some_and(|route| !route.path.contains('*') && !route.path.contains(":controller"))
        {
            return certain;
        }
        // A route whose match is in doubt is preferred only to a catch-all route. Among such routes,
        // the one that needs the least guessing wins.
        [Span::Nothing, Span::Segment, Span::Anything]
            .into_iter()
            .find_map(|span| find(true, span))
            .or(certain)
    }

    /// The route with the same path for `verb`: from `posts_path`, `POST` reaches `posts#create`.
    pub fn sibling<'a>(&'a self, route: &Route, verb: Verb) -> Option<&'a Route> {
        let mut same = self
            .routes
            .iter()
            .filter(|other| other.verbs.contains(verb) && other.path == route.path);
        let is_itself = |other: &&Route| other.name == route.name && other.target == route.target;
        same.clone().find(is_itself).or_else(|| same.next())
    }

    /// The other routes with the same fixed path. A constraint on the request chooses among them, as
    /// between `authenticated { root ... }` and a plain `root`.
    pub fn rivals<'a>(&'a self, route: &'a Route, verb: Verb) -> impl Iterator<Item = &'a Route> {
        let is_fixed = !route
            .path
            .trim_end_matches("(.:format)")
            .contains([':', '*', UNKNOWN]);
        let routes = if is_fixed { &self.routes[..] } else { &[] };
        routes.iter().filter(move |other| {
            other.path == route.path && other.verbs.contains(verb) && other.target != route.target
        })
    }

    /// The routes that could not be worked out, with their places.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Whether drawing stopped at a limit.
    pub fn is_cut_short(&self) -> bool {
        self.diagnostics
            .iter()
            .any(|diagnostic| diagnostic.kind == DiagnosticKind::Limit)
    }
}

#[cfg(test)]
mod tests;
