//! The calls that render a template: `render`, `mail`, and those of Turbo Streams and Jbuilder.

use super::{Code, Node, Value, Via, calls::Site, evaluate::Evaluation, views::partial_name};
use crate::{
    rails::{
        ConstantId, FileId,
        layout::{self, Area},
    },
    syntax::ruby::{Call, Expr, Role},
};

/// The actions of a Turbo Stream that render content.
#[rustfmt::skip]
const STREAM_ACTIONS: [&str; 6] = ["after", "append", "before", "prepend", "replace", "update"];

impl Evaluation<'_> {
    /// The controller or mailer whose folders `render` searches here.
    pub fn rendering_controller(&self) -> Option<ConstantId> {
        self.rendered_by.or_else(|| match self.area {
            Area::View => self.code.controller_of_view(self.body.file),
            _ => self.own_class().filter(|&class| {
                self.area == Area::Controller || self.app.constants.name(class).ends_with("Mailer")
            }),
        })
    }

    /// The name by which `render` knows this view.
    pub fn own_view_name(&self) -> Option<&str> {
        let path = &self.app.files[self.body.file].path;
        self.code.view_lookup(self.rendered_by).name_of(path)
    }

    pub fn render(&mut self, site: &Site<'_>) {
        let in_controller = self.area == Area::Controller;
        let template = ["template", "action", "file"]
            .into_iter()
            .find_map(|key| site.option(key));
        let partial = site.option("partial");
        if let Some(template) = template {
            self.render_each(template, false);
        } else if let (None, Some(target)) = (partial, site.arguments.first()) {
            // With `partial:`, the hash of options has rendered it already.
            self.render_each(target, !in_controller);
        }
        if let Some(spacer) = site.option("spacer_template") {
            self.render_each(spacer, true);
        }
        match site.option("layout") {
            // Around a partial or a block, the layout is itself a partial.
            Some(wrapper) if partial.is_some() || !in_controller && template.is_none() => {
                self.render_each(wrapper, true);
            }
            Some(layout) => self.render_layout(layout),
            None => {}
        }
    }

    /// Notes what a hash of options names, wherever it is passed: Turbo Streams, Jbuilder and many
    /// helpers take `partial:`, and the attributes of an element may name Stimulus controllers.
    pub fn note_options(&mut self, options: &Value) {
        if self.area.is_test_code() {
            return;
        }
        if let Some(partial) = options.get("partial") {
            let format = options
                .get("formats")
                .and_then(|formats| formats.items().first()?.exact());
            self.render_in_format(partial, true, format);
        }
        self.note_stimulus_controllers(options);
    }

    /// Notes what a call of Turbo Streams, of Jbuilder or of a wrapper of `mail` renders without `partial:`.
    pub fn note_implied_templates(&mut self, site: &Site<'_>) {
        if self.area.is_test_code() || site.option("partial").is_some() {
            return;
        }
        let is_stream = matches!(&site.call.receiver, Some(Expr::Call(builder)) if builder.name == "turbo_stream")
            && STREAM_ACTIONS.contains(&site.name.trim_end_matches("_all"));
        let mut positional = site
            .arguments
            .iter()
            .filter(|argument| !matches!(argument, Value::Map(_)));
        if let Some(template) = site.option("template").filter(|_| is_stream) {
            self.render_each(template, false);
        } else if let ("partial!", Some(partial)) = (site.name, site.arguments.first()) {
            self.render_each(partial, true);
        } else if is_stream && site.call.block.is_none() {
            if let Some(record @ Value::Instance(_)) = positional.next_back() {
                self.render_each(record, true);
            }
        } else if self.wraps_mail(site) {
            self.render_mail(site);
        } else if broadcasts_own_partial(site.call) {
            let record = site
                .receiver
                .as_ref()
                .map_or_else(|| self.own_class(), Value::class);
            if let Some(class) = record {
                self.render_each(&Value::Instance(class), true);
            }
        }
    }

    /// Whether the call is a mailer's, to a wrapper of `mail` such as `view_mail` or `roadie_mail`.
    fn wraps_mail(&self, site: &Site<'_>) -> bool {
        let is_named = site.name.ends_with("_mail") || site.name.ends_with("_email");
        is_named
            && site.receiver.is_none()
            && self.app.files[self.body.file].path.contains("/mailers/")
    }

    /// A mailer's method renders the view of its own name, within the mailer's layout.
    pub fn render_mail(&mut self, site: &Site<'_>) {
        let Role::Method { name: action, .. } = &self.app.files.body(self.body).role else {
            return;
        };
        let name = site
            .option("template_name")
            .and_then(Value::exact)
            .unwrap_or(action);
        let name = match site.option("template_path").and_then(Value::exact) {
            Some(folder) => format!("{folder}/{name}"),
            None => name.to_owned(),
        };
        let (mailer, folder) = (self.own_class(), self.own_folder().unwrap_or_default());
        for file in self.code.find_views(mailer, &folder, &name) {
            self.add(Via::Render, self.code.view(file, mailer));
        }
        // A method that chooses the layout is read without inlining, and may itself send mail.
        if self.inlining > 0 {
            let layouts = self
                .code
                .layout(&self.code.view_lookup(mailer), action, self.line);
            self.edges.extend(layouts);
        }
        if site.option("subject").is_none() {
            self.look_up(&[format!("{}.{action}.subject", folder.replace('/', "."))]);
        }
    }

    fn note_stimulus_controllers(&mut self, attributes: &Value) {
        let nested = attributes
            .get("data")
            .and_then(|data| data.get("controller"));
        let Some(names) = nested.or(attributes.get("data-controller")) else {
            return;
        };
        let names = names.alternatives().iter().filter_map(Value::text);
        for name in names.flat_map(str::split_whitespace) {
            if let Some(file) = self.app.stimulus_controller(name) {
                self.add(Via::Call, Node::File(file));
            }
        }
    }

    /// Renders each template or record that `target` may be.
    fn render_each(&mut self, target: &Value, is_partial: bool) {
        self.render_in_format(target, is_partial, None);
    }

    fn render_in_format(&mut self, target: &Value, is_partial: bool, format: Option<&str>) {
        let controller = self.rendering_controller();
        let folder = self.own_folder().unwrap_or_default();
        let folder = folder.trim_end_matches("_helper");
        let find = |name: &str| self.code.find_views(controller, folder, name);
        let mut files = Vec::new();
        for target in target.alternatives().iter().flat_map(Value::items) {
            files.extend(self.in_format(
                format,
                match (target, target.text()) {
                    (Value::Instance(class), _) => self.code.partial_of_record(*class, controller),
                    (_, Some(name)) if is_partial => find(&partial_name(name)),
                    (_, Some(name)) => find(layout::stem(name.trim_start_matches('/'))),
                    (_, None) => Vec::new(),
                },
            ));
        }
        if let Some(name) = target.exact().filter(|_| files.is_empty() && is_partial) {
            let name = partial_name(name);
            let name = if name.contains('/') {
                name
            } else {
                format!("{folder}/{name}")
            };
            self.note_missing(super::MissingKind::View, &name);
        }
        for file in files {
            self.add(Via::Render, self.code.view(file, controller));
        }
    }

    fn render_layout(&mut self, layout: &Value) {
        let controller = self.rendering_controller();
        let lookup = self.code.view_lookup(controller);
        for name in layout.alternatives().iter().filter_map(Value::text) {
            for file in self.code.layouts_named(&lookup, name) {
                self.add(Via::Layout, self.code.view(file, controller));
            }
        }
    }

    /// A view renders the partial of the format that it names, or else of its own, where there is one.
    fn in_format(&self, named: Option<&str>, mut files: Vec<FileId>) -> Vec<FileId> {
        let format = |file: FileId| {
            let (_, extensions) = layout::file_name(&self.app.files[file].path).split_once('.')?;
            extensions.rsplit('.').nth(1)?.split('+').next()
        };
        let own = named.or_else(|| format(self.body.file));
        // Scripts and streams carry HTML, whatever other formats a partial has.
        let is_pure = own.is_some_and(|own| !["js", "turbo_stream"].contains(&own));
        if is_pure && files.iter().any(|&file| format(file) == own) {
            files.retain(|&file| format(file).is_none() || format(file) == own);
        }
        files
    }
}

impl Code {
    /// The partial that `render record` means. Under a namespaced controller it is in the namespace.
    pub(super) fn partial_of_record(
        &self,
        class: ConstantId,
        controller: Option<ConstantId>,
    ) -> Vec<FileId> {
        let app = &self.app;
        let mut ancestors = app.constants.ancestors(class).iter();
        let path = match ancestors.find_map(|&class| self.literal_result(class, "to_partial_path"))
        {
            Some(path) => path.to_owned(),
            None => {
                let singular = app.inflector.underscore(&app.constants.full_name(class));
                format!(
                    "{}/{}",
                    app.inflector.pluralize(&singular),
                    layout::file_name(&singular)
                )
            }
        };
        let folder = controller
            .map(|class| app.view_folder(class))
            .unwrap_or_default();
        let find = |path: &str| self.find_views(controller, &folder, &partial_name(path));
        let namespaced = find(&within_namespace(&folder, &path));
        // An application can turn the namespace off, and then it has no partial there.
        if namespaced.is_empty() {
            find(&path)
        } else {
            namespaced
        }
    }

    /// The partials that a model's `broadcasts`, or a callback's `broadcast_append_to`, renders.
    pub(super) fn broadcast_partials(&self, model: ConstantId, call: &Call) -> Vec<Node> {
        let files = match call.option("partial").and_then(Expr::text) {
            Some(name) if call.name.starts_with("broadcast") => {
                self.find_views(None, "", &partial_name(name))
            }
            None if call.receiver.is_none() && broadcasts_own_partial(call) => {
                self.partial_of_record(model, None)
            }
            _ => Vec::new(),
        };
        files
            .into_iter()
            .map(|file| self.view(file, None))
            .collect()
    }
}

fn broadcasts_own_partial(call: &Call) -> bool {
    let renders = match call.name.strip_prefix("broadcast_") {
        Some(rest) => {
            STREAM_ACTIONS.contains(&rest.trim_end_matches("_to").trim_end_matches("_later"))
        }
        None => call.name == "broadcasts" || call.name == "broadcasts_to",
    };
    let contents = ["content", "html", "partial", "renderable", "template"];
    renders && contents.into_iter().all(|key| call.option(key).is_none())
}

/// Puts the namespaces of a controller's folder before a record's path, up to one that they share.
fn within_namespace(folder: &str, path: &str) -> String {
    let own_namespaces: Vec<_> = layout::folder(layout::folder(path).trim_end_matches('/'))
        .split_terminator('/')
        .collect();
    let namespaces = layout::folder(folder).split_terminator('/').enumerate();
    let added = namespaces
        .take_while(|(index, name)| path.contains('/') && own_namespaces.get(*index) != Some(name));
    added
        .map(|(_, name)| name)
        .chain([path])
        .collect::<Vec<_>>()
        .join("/")
}
