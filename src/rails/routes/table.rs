//! Collects the routes as they are drawn, with their names and what could not be worked out.

use std::sync::Arc;

use compact_str::format_compact;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    path,
    route::{Constraints, Route, Target, Verbs},
    value::UNKNOWN,
};
use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    syntax::Name,
};

/// Routes past this many are reported and left out.
pub const MAX_ROUTES: usize = 50_000;

/// A route whose path has more bytes is reported and left out.
pub const MAX_PATH: usize = 1_000;

#[derive(Default)]
pub struct Table {
    /// The place of the call that is being drawn.
    pub file: Arc<str>,
    pub line: u32,
    /// The engine that is being drawn, whose helpers are apart from the application's.
    pub engine: Option<Name>,
    routes: Vec<Route>,
    names: FxHashMap<Name, usize>,
    /// Helpers that hold only if no route takes their name.
    aliases: FxHashMap<Name, usize>,
    diagnostics: Vec<Diagnostic>,
    reported: FxHashSet<(Arc<str>, String)>,
}

impl Table {
    pub fn add(
        &mut self,
        name: Option<Name>,
        verbs: Verbs,
        path: String,
        target: Target,
        constraints: Constraints,
    ) {
        if self.is_full() {
            return self.cut_short(format!("routes after the first {MAX_ROUTES} are left out"));
        }
        if path.len() > MAX_PATH {
            return self.report(format!(
                "a route whose path is over {MAX_PATH} bytes long is left out"
            ));
        }
        let target = match target {
            Target::Action { controller, .. } if controller.contains(UNKNOWN) => {
                self.unknown_target()
            }
            target => target,
        };
        let is_loose = path.contains(UNKNOWN);
        if is_loose {
            self.report("part of this route's path is computed, so a visit to it may be missed");
        }

        if let Some(name) = &name {
            // Before Rails 4 a helper could be defined again, and the last one held.
            self.names.insert(self.key(name), self.routes.len());
        }
        let (path, file, line) = (path::escape(path), self.file.clone(), self.line);
        self.routes.push(Route {
            name,
            verbs,
            path,
            target,
            file,
            line,
            constraints,
            is_mount: false,
            is_loose,
        });
    }

    /// Makes the routes from `first` on take every path below their own.
    pub fn mark_mounts(&mut self, first: usize) {
        self.routes[first..]
            .iter_mut()
            .for_each(|route| (route.is_mount, route.is_loose) = (true, true));
    }

    pub fn routes(&self) -> &[Route] {
        &self.routes
    }

    /// Reports a limit past which any number of routes may be lost.
    pub fn cut_short(&mut self, message: String) {
        self.report_as(DiagnosticKind::Limit, message);
    }

    pub fn is_full(&self) -> bool {
        self.routes.len() >= MAX_ROUTES
    }

    pub fn named(&self, name: &str) -> Option<&Route> {
        self.names
            .get(&self.key(name))
            .map(|&index| &self.routes[index])
    }

    /// Gives the newest route a second helper. A `preferred` one replaces an earlier alias.
    pub fn alias(&mut self, name: &str, preferred: bool) {
        if let Some(newest) = self.routes.len().checked_sub(1)
            && (preferred || !self.aliases.contains_key(name))
        {
            self.aliases.insert(name.into(), newest);
        }
    }

    pub fn unknown_target(&mut self) -> Target {
        self.report(
            "cannot tell which controller and action serve this route, so they may be missed",
        );
        Target::Other
    }

    /// Says each thing once for a file, at the first place where it applies.
    pub fn report(&mut self, message: impl Into<String>) {
        self.report_as(DiagnosticKind::UnknownRoute, message);
    }

    fn report_as(&mut self, kind: DiagnosticKind, message: impl Into<String>) {
        let message = message.into();
        if self.reported.insert((self.file.clone(), message.clone())) {
            self.diagnostics
                .push(Diagnostic::new(kind, message).at(&*self.file, self.line));
        }
    }

    pub fn finish(mut self) -> (Vec<Route>, FxHashMap<Name, usize>, Vec<Diagnostic>) {
        // An engine's own views call its helpers without the engine's name.
        for (index, route) in self.routes.iter().enumerate() {
            if let Some(name) = &route.name {
                self.names.entry(name.clone()).or_insert(index);
            }
        }
        self.aliases.extend(self.names);
        (self.routes, self.aliases, self.diagnostics)
    }

    fn key(&self, name: &str) -> Name {
        self.engine
            .as_ref()
            .map_or_else(|| name.into(), |engine| format_compact!("{engine}.{name}"))
    }
}
