//! What rendering a component of ViewComponent or Phlex runs.

use super::{Code, Node, Value, Via, calls::Site, evaluate::Evaluation, expand::code};
use crate::{
    rails::{
        ConstantId, FileId,
        layout::{self, Area},
    },
    syntax::ruby::{Call, Expr},
};

/// The methods that ViewComponent, or Phlex before its version 2, calls when it renders.
const RENDERING_METHODS: [&str; 4] = ["before_render", "call", "render?", "template"];

impl Code {
    /// The templates and methods that run when an object of `class` is rendered. There are none
    /// unless it is a component.
    pub(super) fn component_parts(&self, class: ConstantId) -> Vec<Node> {
        let app = &self.app;
        let mut parts = Vec::from_iter(app.method(class, "view_template").map(code));
        if self.component_home(class).is_some() {
            // A component without a template has that of its nearest ancestor.
            let ancestors = app.constants.ancestors(class).iter();
            let mut templates = ancestors.map(|&ancestor| self.templates_beside(ancestor));
            parts.extend(
                templates
                    .find(|found| !found.is_empty())
                    .unwrap_or_default(),
            );
            let methods = RENDERING_METHODS
                .into_iter()
                .filter_map(|name| app.method(class, name));
            parts.extend(methods.map(code));
        }
        parts
    }

    /// What fills the slot that `renders_one` or `renders_many` declares: another component, or a lambda.
    pub(super) fn slot_contents(&self, file: FileId, scope: usize, call: &Call) -> Vec<Node> {
        let app = &self.app;
        if call.name != "renders_one" && call.name != "renders_many" {
            return Vec::new();
        }
        let named = call.arguments.get(1).and_then(Expr::class_name);
        match named.and_then(|name| app.constants.resolve(&app.files, file, scope, name)) {
            Some(class) => [vec![Node::Class(class)], self.component_parts(class)].concat(),
            None => Vec::from_iter(self.block_of_macro(file, scope, call)),
        }
    }

    fn component_home(&self, class: ConstantId) -> Option<&str> {
        let path = &*self.app.files[self.app.constants.home(class)?].path;
        // A whole application or engine may live in a folder of that name.
        let (_, within_root) = self.app.layout.split(path)?;
        (within_root.contains("components/") || path.ends_with("_component.rb")).then_some(path)
    }

    /// The templates beside a component's file, or in a folder of its name.
    fn templates_beside(&self, class: ConstantId) -> Vec<Node> {
        let Some(stem) = self.component_home(class).map(layout::stem) else {
            return Vec::new();
        };
        let in_folder = format!("{stem}/{}", layout::file_name(stem));
        let files = self.app.files.under(stem).filter(|(_, file)| {
            file.area == Area::View && [stem, &in_folder].contains(&layout::stem(&file.path))
        });
        files.map(|(file, _)| self.view(file, None)).collect()
    }
}

impl Evaluation<'_> {
    /// Building a component is taken for rendering it.
    pub fn render_component(&mut self, class: ConstantId) {
        for part in self.code.component_parts(class) {
            self.add(Via::Render, part);
        }
    }

    /// A kit of Phlex renders the component `Components::Card` with the method `Card(...)`.
    pub fn note_kit_call(&mut self, site: &Site<'_>) {
        if !site.name.starts_with(char::is_uppercase) || self.area.is_test_code() {
            return;
        }
        let (constants, files) = (&self.app.constants, &self.app.files);
        let kit = site.receiver.as_ref().and_then(Value::class);
        let kit = kit.map_or_else(|| "Components".to_owned(), |kit| constants.full_name(kit));
        let scope = files.body(self.body).scope;
        let names = [site.name.to_owned(), format!("{kit}::{}", site.name)];
        let classes = names.map(|name| constants.resolve(files, self.body.file, scope, &name));
        classes
            .into_iter()
            .flatten()
            .for_each(|class| self.render_component(class));
    }
}
