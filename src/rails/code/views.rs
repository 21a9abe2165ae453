//! Finds the template that a name means, as ActionView does: by the controller that is rendering,
//! its ancestors and its view paths.

use std::sync::Arc;

use itertools::Itertools;

use super::{Code, Node, Value, remembered};
use crate::{
    rails::{
        App, BodyId, ConstantId, FileId,
        layout::{self, Area},
        routes::UNKNOWN,
        view_name,
    },
    syntax::{
        ruby::{Call, Expr},
        words,
    },
};

/// How many partials and helpers are searched for one that the controller may replace. With
/// more, one of them is taken to be such.
const MAX_BODIES_SEARCHED: usize = 50;

/// Where one controller or mailer looks for templates.
#[derive(Default)]
pub struct ViewLookup {
    /// The class and its ancestors, nearest first.
    pub lineage: Vec<ConstantId>,
    /// One for each class from which it descends, those of gems included, nearest first.
    pub folders: Vec<ViewFolder>,
    /// The folders that the classes add with `local_prefixes` or `_prefixes`.
    more_folders: Vec<String>,
    /// The view paths that are searched before `app/views`, each with its final slash.
    prepended: Vec<String>,
    /// The view paths that are searched after it.
    appended: Vec<String>,
}

pub struct ViewFolder {
    /// Such as `admin/posts`.
    pub name: String,
    /// Where in the lineage the folder's class and its ancestors begin.
    pub position: usize,
}

impl ViewLookup {
    fn new(code: &Code, class: Option<ConstantId>) -> Self {
        let app = &*code.app;
        let mut lookup = Self::default();
        if let Some(class) = class {
            lookup.descend_from(code, class);
            if let Some(superclass) = gem_superclass(app, &lookup.lineage) {
                let name = app.inflector.underscore(superclass);
                lookup.descend_from_gem(code, name.trim_end_matches("_controller"));
            }
        }
        lookup.add_view_paths(app);
        lookup
    }

    /// The lookup of a controller that only a gem declares, such as `devise/sessions`.
    pub fn of_gem_controller(code: &Code, name: &str) -> Self {
        let mut lookup = Self::default();
        lookup.descend_from_gem(code, name);
        lookup
    }

    fn descend_from(&mut self, code: &Code, class: ConstantId) {
        let app = &code.app;
        for &ancestor in app.constants.ancestors(class) {
            let is_class = app.constants.superclass(&app.files, ancestor).is_some()
                || app.constants.name(ancestor).ends_with("Controller");
            if is_class || ancestor == class {
                let name = code
                    .literal_result(ancestor, "controller_path")
                    .map_or_else(|| app.view_folder(ancestor), str::to_owned);
                self.add_folder(name);
            }
            self.more_folders.extend(listed_prefixes(app, ancestor));
            self.lineage.push(ancestor);
        }
    }

    fn descend_from_gem(&mut self, code: &Code, folder: &str) {
        self.add_folder(folder.to_owned());
        // Devise's controllers descend from `DeviseController`, and that from the application's.
        if folder.starts_with("devise") && !folder.ends_with("mailer") {
            self.add_folder("devise".to_owned());
            if let Some(base) = code.app.controller("application") {
                self.descend_from(code, base);
            }
        }
    }

    fn add_folder(&mut self, name: String) {
        let position = self.lineage.len();
        self.folders.push(ViewFolder { name, position });
    }

    /// Reads `prepend_view_path` and `append_view_path` anywhere in the classes, and
    /// `config.paths["app/views"]` in the application's settings.
    fn add_view_paths(&mut self, app: &App) {
        let settings = app
            .files
            .find(&format!("{}config/application.rb", app.layout.app));
        let homes = self
            .lineage
            .iter()
            .rev()
            .filter_map(|&class| app.constants.home(class));
        let signs = ["view_path", "view_paths", "app/views"].map(words::phrase);
        for file in settings.into_iter().chain(homes).collect_vec() {
            let facts = &app.files[file].facts;
            if !signs.iter().any(|sign| facts.words.has_all(sign)) {
                continue;
            }
            for body in facts.ruby().iter().flat_map(|ruby| &ruby.bodies) {
                body.block
                    .code
                    .each_call(&mut |call| self.add_view_path(app, call));
            }
        }
    }

    fn add_view_path(&mut self, app: &App, call: &Call) {
        let is_on_setting = matches!(&call.receiver, Some(Expr::Call(index))
            if index.name == "[]" && index.arguments.first().and_then(Expr::text) == Some("app/views"));
        let paths = call
            .arguments
            .iter()
            .flat_map(Expr::items)
            .filter_map(written_path);
        let paths = paths.map(|path| format!("{}{}/", app.layout.app, path.trim_matches('/')));
        match (call.name.as_str(), is_on_setting) {
            ("prepend_view_path", _) | ("unshift", true) => {
                self.prepended.splice(..0, paths);
            }
            ("append_view_path", _) | ("<<" | "push" | "concat", true) => {
                self.appended.extend(paths)
            }
            _ => {}
        }
    }

    fn has_view_paths(&self) -> bool {
        !self.prepended.is_empty() || !self.appended.is_empty()
    }

    /// Each format of the template with this full name, from the first view path that has it.
    pub fn find(&self, app: &App, name: &str) -> Vec<FileId> {
        if name.contains(UNKNOWN) {
            return app.views_like(name).collect();
        }
        let under = |root: &String| {
            let stem = format!("{root}{name}.");
            app.files.under(&stem).map(|(file, _)| file).collect_vec()
        };
        let usual = std::iter::once_with(|| app.views(name).to_vec());
        let (before, after) = (
            self.prepended.iter().map(under),
            self.appended.iter().map(under),
        );
        before
            .chain(usual)
            .chain(after)
            .find(|files| !files.is_empty())
            .unwrap_or_default()
    }

    /// The name by which `render` knows the template at `path`.
    pub fn name_of<'a>(&self, path: &'a str) -> Option<&'a str> {
        let mut roots = self.prepended.iter().chain(&self.appended);
        let within_root = roots.find_map(|root| path.strip_prefix(root.as_str()));
        within_root.map(layout::stem).or_else(|| view_name(path))
    }
}

impl Code {
    pub(super) fn view_lookup(&self, controller: Option<ConstantId>) -> Arc<ViewLookup> {
        remembered(&self.view_lookups, controller, || {
            ViewLookup::new(self, controller)
        })
    }

    /// The templates that `name` means while `controller` is rendering. A name without a folder that
    /// the controller lacks is sought in `folder`, as another controller may be the one that has it.
    pub(super) fn find_views(
        &self,
        controller: Option<ConstantId>,
        folder: &str,
        name: &str,
    ) -> Vec<FileId> {
        let app = &*self.app;
        let lookup = self.view_lookup(controller);
        // A name with a folder is relative too under `action:`, or with a view path that is computed.
        let as_written = name.contains('/').then(|| name.to_owned());
        let folders = lookup
            .folders
            .iter()
            .map(|folder| folder.name.as_str())
            .chain(lookup.more_folders.iter().map(String::as_str))
            .chain([folder, "application"]);
        let names = as_written
            .into_iter()
            .chain(folders.map(|folder| format!("{folder}/{name}")));
        names
            .map(|name| lookup.find(app, &name))
            .find(|files| !files.is_empty())
            .unwrap_or_default()
    }

    /// The controller or mailer in whose folder a view is.
    pub(super) fn controller_of_view(&self, file: FileId) -> Option<ConstantId> {
        let folder = layout::folder(view_name(&self.app.files[file].path)?).trim_end_matches('/');
        let mailer = || {
            self.app
                .constants
                .by_file_name(folder)
                .filter(|_| folder.ends_with("mailer"))
        };
        self.app.controller(folder).or_else(mailer)
    }

    /// The node of a template as `controller` renders it.
    pub(super) fn view(&self, file: FileId, controller: Option<ConstantId>) -> Node {
        if self.app.files[file].facts.ruby().is_none() {
            return Node::File(file);
        }
        let other = controller.filter(|_| controller != self.controller_of_view(file));
        self.code_under(file.top_level(), other)
    }

    /// The node of a controller's method, or of a helper, while `controller` is handling a request.
    pub(super) fn controller_method(&self, method: BodyId, controller: Option<ConstantId>) -> Node {
        let heir = controller.filter(|&class| class != self.app.owner(method));
        self.code_under(method, heir)
    }

    /// A body gets a node for each controller only where the controller can change what it renders.
    fn code_under(&self, body: BodyId, controller: Option<ConstantId>) -> Node {
        let is_view = self.app.files[body.file].area == Area::View;
        let matters = |&class: &ConstantId| {
            is_view && self.view_lookup(Some(class)).has_view_paths()
                || *remembered(&self.relative_renders, body, || {
                    self.renders_relatively(body)
                })
        };
        let context = controller.filter(matters).map(Value::RenderedBy);
        Node::Code(body, Vec::from_iter(context))
    }

    /// Whether the body, or a partial or helper below it, renders something without naming its folder.
    fn renders_relatively(&self, body: BodyId) -> bool {
        let mut bodies = vec![body];
        let mut is_relative = false;
        for index in 0..MAX_BODIES_SEARCHED {
            let Some(&body) = bodies.get(index).filter(|_| !is_relative) else {
                break;
            };
            self.app
                .files
                .body(body)
                .block
                .code
                .each_call(&mut |call| match rendered(call) {
                    _ if bodies.len() >= MAX_BODIES_SEARCHED => is_relative = true,
                    Some(Expr::String(name)) if name.contains('/') => {
                        for &file in self.app.views(&partial_name(name)) {
                            let is_read = self.app.files[file].facts.ruby().is_some();
                            if is_read && !bodies.contains(&file.top_level()) {
                                bodies.push(file.top_level());
                            }
                        }
                    }
                    Some(Expr::Call(component))
                        if component.name == "new" && !component.arguments.is_empty() => {}
                    None if call.receiver.is_none() => {
                        for &method in self.app.methods(&call.name) {
                            if self.app.files[method.file].area == Area::Helper
                                && !bodies.contains(&method)
                            {
                                bodies.push(method);
                            }
                        }
                    }
                    Some(Expr::Hash(_)) | None => {}
                    Some(_) => is_relative = true,
                });
        }
        is_relative
    }

    /// The text that a class's own method gives, if its code is only that text.
    pub(super) fn literal_result(&self, class: ConstantId, method: &str) -> Option<&str> {
        let mut methods = self.app.methods(method).iter();
        let own = methods.find(|&&method| self.app.owner(method) == class)?;
        self.app.files.body(*own).block.code.text()
    }
}

/// `posts/_form` for `posts/form`.
pub fn partial_name(name: &str) -> String {
    let name = layout::stem(name.trim_start_matches('/'));
    format!("{}_{}", layout::folder(name), layout::file_name(name))
}

/// The argument that says what a call renders.
fn rendered(call: &Call) -> Option<&Expr> {
    let is_render = call.name.starts_with("render") || call.name == "partial!";
    let named = ["action", "template", "layout"]
        .into_iter()
        .find_map(|key| call.option(key));
    let positional = call
        .arguments
        .first()
        .filter(|first| !matches!(first, Expr::Hash(_)));
    call.option("partial")
        .or(positional.or(named).filter(|_| is_render))
}

/// The texts in a class's own `local_prefixes` or `_prefixes`, as in `super + ["shared"]`.
fn listed_prefixes(app: &App, class: ConstantId) -> Vec<String> {
    let methods = ["local_prefixes", "_prefixes"]
        .into_iter()
        .flat_map(|name| app.methods(name));
    let mut prefixes = Vec::new();
    for &method in methods.filter(|&&method| app.owner(method) == class) {
        let code = &app.files.body(method).block.code;
        let mut lists = vec![code];
        code.each_call(&mut |call| lists.extend(call.receiver.iter().chain(&call.arguments)));
        let texts = lists
            .into_iter()
            .flat_map(Expr::items)
            .filter_map(Expr::text);
        prefixes.extend(texts.map(str::to_owned));
    }
    prefixes
}

/// The superclass at which the lineage leaves the repository, unless it is one of Rails' own.
fn gem_superclass<'a>(app: &'a App, lineage: &[ConstantId]) -> Option<&'a str> {
    let mut superclasses = lineage
        .iter()
        .rev()
        .filter_map(|&class| app.constants.superclass(&app.files, class));
    let last = superclasses.next()?.trim_start_matches("::");
    let is_ours = lineage
        .iter()
        .any(|&class| app.constants.full_name(class) == last);
    let is_of_rails = last.starts_with("ActionController::") || last.starts_with("ActionMailer::");
    (!is_ours && !is_of_rails).then_some(last)
}

/// A path below the application's root, as in `"app/themes"`, `"#{Rails.root}/app/themes"` and
/// `Rails.root.join("app", "themes")`.
fn written_path(expr: &Expr) -> Option<String> {
    let is_root = |expr: &Expr| matches!(expr, Expr::Call(call) if call.name == "root");
    let texts = |parts: &[Expr], separator| {
        let parts = parts.iter().filter(|part| !is_root(part));
        let texts: Option<Vec<_>> = parts.map(Expr::text).collect();
        Some(texts?.join(separator))
    };
    match expr {
        Expr::Interpolated(parts) => texts(parts, ""),
        Expr::Call(call) if ["join", "/", "+"].contains(&call.name.as_str()) => {
            texts(&call.arguments, "/")
        }
        Expr::Call(call) if call.name == "to_s" => written_path(call.receiver.as_ref()?),
        other => other.text().map(str::to_owned),
    }
}
