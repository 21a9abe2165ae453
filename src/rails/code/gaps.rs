//! Tells whether what could not be read may have kept a walk from going further.

use super::{MissingKind, Node, TaskGraph, walk::MAX_NODES};
use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    rails::{
        FileId,
        layout::{self, Area},
    },
    syntax::words,
};

impl TaskGraph<'_> {
    /// Why the walks may have missed files.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let full = format!(
            "the walk stopped after {MAX_NODES} places, so files may be missing; split the task"
        );
        let app = &self.code.app;
        let faulty = app.files.iter().filter(|(_, file)| {
            !file.facts.problems.is_empty()
                || file.area == Area::Routes && app.routes.is_cut_short()
        });
        let needed = faulty.filter(|&(id, _)| self.may_need(id)).map(|(_, file)| {
            let message = "the task's tests may need what could not be read here, so files may be missing";
            let line = file.facts.problems.first().map(|it| it.line);
            Diagnostic { line, ..Diagnostic::new(DiagnosticKind::Incomplete, message).in_file(&*file.path) }
        });
        needed
            .chain(
                self.is_full()
                    .then(|| Diagnostic::new(DiagnosticKind::Incomplete, full)),
            )
            .collect()
    }

    /// Whether a walk may have gone further, had this file been read without a fault.
    fn may_need(&self, id: FileId) -> bool {
        let app = &self.code.app;
        let (file, nodes) = (&app.files[id], self.graph.node_weights());
        let lacks = |kind| {
            self.graph
                .node_weights()
                .any(|it| matches!(it, Node::Missing(own, _) if *own == kind))
        };
        let is_unread = file.facts.why_unread().is_some();
        match file.area {
            Area::Feature | Area::Test | Area::Asset => false,
            Area::Steps => {
                is_unread || lacks(MissingKind::Step) || self.find(&Node::File(id)).is_some()
            }
            Area::TestSupport => is_unread || lacks(MissingKind::Factory),
            Area::Routes => true,
            Area::Locale => is_unread && lacks(MissingKind::Label),
            // A submodule or a link in Cucumber's folder.
            Area::Other => lacks(MissingKind::Step),
            Area::View if !is_unread => false,
            // The parser trips on some valid Ruby, but it mostly keeps the class and the code around the fault.
            _ if file
                .facts
                .ruby()
                .is_some_and(|ruby| ruby.scopes.iter().skip(1).any(|it| it.has_content)) =>
            {
                false
            }
            Area::Controller if lacks(MissingKind::Controller) => true,
            // What the file would have declared can only be told from its name.
            _ => {
                let name = words::phrase(layout::file_name(layout::stem(&file.path)));
                let mut reached = nodes.filter_map(|node| node.file(app));
                reached.any(|it| it == id || app.files[it].facts.words.has_all(&name))
            }
        }
    }
}
