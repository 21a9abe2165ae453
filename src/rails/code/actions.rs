//! What a controller's action runs and renders, and which view a name means.

use super::{
    Action, Code, Lack, Node, Via,
    expand::{Edges, code, edge},
};
use crate::{
    rails::{
        ConstantId, FileId,
        layout::{self, Area},
        routes::UNKNOWN,
    },
    syntax::ruby::Expr,
};

impl Code {
    pub(super) fn action(&self, action: &Action) -> Edges {
        let app = &self.app;
        let line = action.route.map_or(0, |(_, line)| line);
        let lack = |lack, name: String| edge(Via::Lack, line, Node::Missing(lack, name.into()));
        let views = self.views_named(&action.controller, &action.name);
        let mut edges = Vec::from_iter(
            action
                .route
                .map(|(file, _)| edge(Via::Route, line, Node::File(file))),
        );
        edges.extend(
            views
                .iter()
                .map(|view| edge(Via::Render, line, view.clone())),
        );
        let Some(class) = app.controller(&action.controller) else {
            edges.extend(
                views
                    .is_empty()
                    .then(|| lack(Lack::Controller, action.controller.to_string())),
            );
            return edges;
        };
        let method = app.method(class, &action.name);
        edges.extend(
            app.constants
                .home(class)
                .map(|home| edge(Via::Controller, line, Node::File(home))),
        );
        edges.extend(method.map(|method| edge(Via::Controller, line, code(method))));
        if views.is_empty() && method.is_none() {
            edges.push(lack(
                Lack::Action,
                format!("{}#{}", action.controller, action.name),
            ));
        }
        if views.is_empty() && ["index", "show", "new", "edit"].contains(&&*action.name) {
            edges.push(lack(
                Lack::View,
                format!("{}/{}", action.controller, action.name),
            ));
        }
        edges.extend(self.around_action(class, action, line));
        edges
    }

    /// The filters that run for an action, and the layout around its view.
    fn around_action(&self, class: ConstantId, action: &Action, line: u32) -> Edges {
        let app = &self.app;
        let (mut edges, mut layout) = (Vec::new(), None);
        for (_, _, call) in app
            .constants
            .ancestors(class)
            .iter()
            .flat_map(|&ancestor| self.macros(ancestor))
        {
            let lists = |key| {
                call.option(key).map(|names| {
                    names
                        .items()
                        .iter()
                        .any(|it| it.text() == Some(&action.name))
                })
            };
            if lists("only") == Some(false) || lists("except") == Some(true) {
                continue;
            }
            let mut names = call.arguments.iter().filter_map(Expr::text);
            if call.name == "layout" {
                layout = layout.or(names.next());
            } else if (call.name.ends_with("_action") || call.name.ends_with("_filter"))
                && !call.name.starts_with("skip")
            {
                edges.extend(
                    names
                        .filter_map(|name| app.method(class, name))
                        .map(|filter| edge(Via::Filter, line, code(filter))),
                );
            }
        }
        let layouts = layout
            .into_iter()
            .chain([&*action.controller, "application"])
            .map(|name| self.views_named("layouts", &format!("layouts/{name}")));
        edges.extend(
            layouts
                .into_iter()
                .find(|it| !it.is_empty())
                .into_iter()
                .flatten()
                .map(|view| edge(Via::Layout, line, view)),
        );
        edges
    }

    /// The views that `name` means in a controller's `folder`. Without a folder of its own, it may be inherited.
    pub(super) fn views_named(&self, folder: &str, name: &str) -> Vec<Node> {
        let app = &self.app;
        if name.contains(UNKNOWN) {
            return app
                .views_like(&if name.contains('/') {
                    name.to_owned()
                } else {
                    format!("{folder}/{name}")
                })
                .map(|file| self.view(file))
                .collect();
        }
        let within = |folder: &str| {
            Some(app.views(&format!("{folder}/{name}"))).filter(|found| !found.is_empty())
        };
        let inherited = || {
            app.constants
                .ancestors(app.controller(folder)?)
                .iter()
                .find_map(|&it| within(&app.view_folder(it)))
        };
        let found = if name.contains('/') {
            app.views(name)
        } else {
            within(folder)
                .or_else(inherited)
                .or_else(|| within("application"))
                .unwrap_or_default()
        };
        found.iter().map(|&file| self.view(file)).collect()
    }

    /// The templates that sit beside a component's class.
    pub(super) fn templates_of(&self, class: ConstantId) -> Vec<Node> {
        let files = &self.app.files;
        let Some(home) = self
            .app
            .constants
            .home(class)
            .filter(|&home| files[home].path.contains("components/"))
        else {
            return Vec::new();
        };
        let stem = layout::stem(&files[home].path);
        let is_sidecar = |path: &str| {
            layout::stem(path) == stem || layout::folder(path).trim_end_matches('/') == stem
        };
        files
            .under(stem)
            .filter(|(_, file)| file.area == Area::View && is_sidecar(&file.path))
            .map(|(id, _)| self.view(id))
            .collect()
    }

    fn view(&self, file: FileId) -> Node {
        if self.app.files[file].facts.ruby().is_some() {
            code(file.top_level())
        } else {
            Node::File(file)
        }
    }
}
