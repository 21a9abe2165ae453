//! What a controller's action runs and renders.

use super::{
    Action, Code, MissingKind, Node, Via,
    expand::{Edges, edge},
    views::ViewLookup,
};
use crate::{
    rails::{BodyId, ConstantId, routes::UNKNOWN},
    syntax::ruby::{Call, Expr},
};

/// The actions that are expected to have a view.
const PAGES: [&str; 4] = ["index", "show", "new", "edit"];

impl Code {
    pub(super) fn action(&self, action: &Action) -> Edges {
        let app = &self.app;
        let line = action.route.map_or(0, |(_, line)| line);
        let missing =
            |kind, name: String| edge(Via::Missing, line, Node::Missing(kind, name.into()));
        let controller = app.controller(&action.controller);
        let mut views = self.find_views(controller, &action.controller, &action.name);
        // With `scoped_views`, Devise looks in the folder of the model that is signing in.
        if let (Some(module), []) = (action.controller.strip_prefix("devise/"), &views[..]) {
            views.extend(app.views_like(&format!("{UNKNOWN}/{module}/{}", action.name)));
        }
        let mut edges = Vec::from_iter(
            action
                .route
                .map(|(file, _)| edge(Via::Route, line, Node::File(file))),
        );
        edges.extend(
            views
                .iter()
                .map(|&view| edge(Via::Render, line, self.view(view, controller))),
        );
        let Some(class) = controller else {
            if views.is_empty() {
                edges.push(missing(
                    MissingKind::Controller,
                    action.controller.to_string(),
                ));
            } else {
                let lookup = ViewLookup::of_gem_controller(self, &action.controller);
                edges.extend(self.around_action(&lookup, None, &action.name, line));
            }
            return edges;
        };
        let method = app.method(class, &action.name);
        edges.extend(
            app.constants
                .home(class)
                .map(|home| edge(Via::Controller, line, Node::File(home))),
        );
        edges.extend(method.map(|method| {
            edge(
                Via::Controller,
                line,
                self.controller_method(method, controller),
            )
        }));
        if views.is_empty() && method.is_none() {
            edges.push(missing(
                MissingKind::Action,
                format!("{}#{}", action.controller, action.name),
            ));
        }
        if views.is_empty() && PAGES.contains(&&*action.name) {
            edges.push(missing(
                MissingKind::View,
                format!("{}/{}", action.controller, action.name),
            ));
        }
        let lookup = self.view_lookup(controller);
        edges.extend(self.around_action(&lookup, method, &action.name, line));
        edges
    }

    /// The filters that run for an action, and the layout around its view.
    fn around_action(
        &self,
        lookup: &ViewLookup,
        method: Option<BodyId>,
        action: &str,
        line: u32,
    ) -> Edges {
        let filters = self.filters(&lookup.lineage, action).into_iter();
        let mut edges: Edges = filters
            .map(|filter| edge(Via::Filter, line, filter))
            .collect();
        if !method.is_some_and(|method| self.sets_own_layout(method)) {
            edges.extend(self.layout(lookup, action, line));
        }
        edges
    }

    /// The methods and blocks that run around an action, without those that a later class skips.
    fn filters(&self, lineage: &[ConstantId], action: &str) -> Vec<Node> {
        let mut names: Vec<&str> = Vec::new();
        let mut blocks = Vec::new();
        for (file, scope, call) in lineage.iter().rev().flat_map(|&class| self.macros(class)) {
            let is_filter = call.name.ends_with("_action") || call.name.ends_with("_filter");
            if !is_filter {
                continue;
            }
            let applies = applies_to(call, action);
            let named = call
                .arguments
                .iter()
                .flat_map(Expr::items)
                .filter_map(Expr::text);
            if call.name.starts_with("skip") {
                let is_conditional = call.option("if").or(call.option("unless")).is_some();
                if applies == Some(true) && !is_conditional {
                    let skipped: Vec<_> = named.collect();
                    names.retain(|name| !skipped.contains(name));
                }
            } else if applies != Some(false) {
                names.extend(named);
                blocks.extend(self.block_of_macro(file, scope, call));
            }
        }
        let methods = names
            .into_iter()
            .filter_map(|name| self.method_in(lineage, name));
        let methods =
            methods.map(|method| self.controller_method(method, lineage.first().copied()));
        methods.chain(blocks).collect()
    }

    /// The method that `name` means to the first class of `lineage`.
    pub(super) fn method_in(&self, lineage: &[ConstantId], name: &str) -> Option<BodyId> {
        lineage
            .iter()
            .find_map(|&class| self.app.method(class, name))
    }
}

/// Whether the `only:` and `except:` of a call let it apply to `action`, where that can be told.
pub fn applies_to(call: &Call, action: &str) -> Option<bool> {
    let lists = |names: &Expr| {
        let names: Option<Vec<_>> = names.items().iter().map(Expr::text).collect();
        Some(names?.contains(&action))
    };
    match (call.option("only"), call.option("except")) {
        (Some(only), _) => lists(only),
        (None, Some(except)) => lists(except).map(|is_listed| !is_listed),
        (None, None) => Some(true),
    }
}
