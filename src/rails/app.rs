//! One snapshot as a Rails application: its files with their facts, indexed by the names that code uses.

use std::sync::{Arc, OnceLock};

use anyhow::Result;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{
    constants::{ConstantId, Constants},
    default_language,
    files::{BodyId, FileId, Files},
    inflector::Inflector,
    routes::{Routes, UNKNOWN},
    shared_routes,
    steps::StepDefinitions,
    translations::Translations,
};
use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    rails::layout::{self, Area, Layout},
    repo::{snapshot::Snapshot, workspace::Workspace},
    syntax::{Name, gherkin::TagExpression, ruby::Role, words},
};

/// A computed name that fits more views than this says nothing.
const MAX_VIEWS_ALIKE: usize = 16;

pub struct App {
    pub files: Files,
    pub layout: Layout,
    pub constants: Constants,
    pub inflector: Inflector,
    pub routes: Arc<Routes>,
    pub steps: StepDefinitions,
    pub translations: Translations,
    pub hooks: Vec<BodyId>,
    methods: FxHashMap<Name, Vec<BodyId>>,
    factories: FxHashMap<Name, BodyId>,
    /// By the name that `render` knows, such as `admin/posts/_form`.
    views: FxHashMap<Name, Vec<FileId>>,
    /// By the name that `data-controller` knows, such as `admin--date-picker`.
    stimulus_controllers: OnceLock<FxHashMap<String, FileId>>,
}

impl App {
    pub fn load(workspace: &Workspace, snapshot: &Snapshot, layout: &Layout) -> Result<Arc<Self>> {
        Self::load_with_focus(workspace, snapshot, layout, &[])
    }

    /// Reads the files at `in_focus`, which is in order, more closely than the rest.
    pub fn load_with_focus(
        workspace: &Workspace,
        snapshot: &Snapshot,
        layout: &Layout,
        in_focus: &[Arc<str>],
    ) -> Result<Arc<Self>> {
        let language = default_language(workspace, snapshot, layout)?;
        let files = Files::load(workspace, snapshot, layout, &language, in_focus)?;
        Ok(Arc::new(Self::new(files, layout, &language)))
    }

    pub fn new(files: Files, layout: &Layout, language: &str) -> Self {
        let mut inflector = Inflector::default();
        files
            .ruby()
            .filter(|(id, _)| files[*id].may_hold_inflections())
            .for_each(|(_, ruby)| inflector.learn(ruby));
        let constants = Constants::index(&files);
        let (steps, routes) = rayon::join(
            || StepDefinitions::index(&files, &constants),
            || shared_routes::draw(&files, &constants, layout, &inflector),
        );
        let mut app = Self {
            steps,
            layout: layout.clone(),
            constants,
            inflector,
            routes,
            hooks: Vec::new(),
            methods: FxHashMap::default(),
            factories: FxHashMap::default(),
            views: FxHashMap::default(),
            stimulus_controllers: OnceLock::new(),
            translations: Translations::index(&files, language),
            files,
        };
        app.index();
        app
    }

    fn index(&mut self) {
        for (id, body) in self.files.bodies() {
            match &body.role {
                Role::Method { name, .. } => self.methods.entry(name.clone()).or_default().push(id),
                Role::Factory { names, .. } => self
                    .factories
                    .extend(names.iter().map(|name| (name.clone(), id))),
                // Cucumber refuses a hook whose tags it cannot read, and the facts report it.
                Role::Hook { tags }
                    if tags.iter().any(|tag| TagExpression::parse(tag).is_err()) => {}
                Role::Hook { .. } if self.files[id.file].area == Area::Steps => self.hooks.push(id),
                _ => {}
            }
        }
        for (id, file) in self.files.iter() {
            if let Some(name) = view_name(&file.path).filter(|_| file.area == Area::View) {
                self.views.entry(name.into()).or_default().push(id);
            }
        }
    }

    /// Every method with this name, in any class.
    pub fn methods(&self, name: &str) -> &[BodyId] {
        self.methods.get(name).map_or(&[], Vec::as_slice)
    }

    /// The method that `name` means on `class`, through its ancestors.
    pub fn method(&self, class: ConstantId, name: &str) -> Option<BodyId> {
        let methods = self.methods(name);
        let ancestors = if methods.is_empty() {
            &[]
        } else {
            self.constants.ancestors(class)
        };
        ancestors.iter().find_map(|&ancestor| {
            methods
                .iter()
                .copied()
                .find(|&method| self.owner(method) == ancestor)
        })
    }

    /// Whether `name` occurs at all in the class, its ancestors or the schema.
    pub fn may_have(&self, class: ConstantId, name: &str) -> bool {
        let (phrase, schema) = (
            words::phrase(name),
            self.files.find(&format!("{}db/schema.rb", self.layout.app)),
        );
        let homes = self
            .constants
            .ancestors(class)
            .iter()
            .filter_map(|&ancestor| self.constants.home(ancestor));
        phrase.is_empty()
            || homes
                .chain(schema)
                .any(|file| self.files[file].facts.words.has_all(&phrase))
    }

    /// The class or module in which a body is written.
    pub fn owner(&self, body: BodyId) -> ConstantId {
        self.constants
            .of_scope(body.file, self.files.body(body).scope)
    }

    pub fn factory(&self, name: &str) -> Option<BodyId> {
        self.factories.get(name).copied()
    }

    /// Each format of a view.
    pub fn views(&self, name: &str) -> &[FileId] {
        self.views.get(name).map_or(&[], Vec::as_slice)
    }

    /// The few views that a name may mean when parts of it are computed.
    pub fn views_like(&self, name: &str) -> impl Iterator<Item = FileId> + use<> {
        let fitting = self.views.iter().filter(|(view, _)| fits(view, name));
        let files = fitting.flat_map(|(_, files)| files).copied();
        let found = files.take(MAX_VIEWS_ALIKE + 1).sorted().collect_vec();
        (found.len() <= MAX_VIEWS_ALIKE)
            .then_some(found)
            .into_iter()
            .flatten()
    }

    /// The script of the Stimulus controller with this name.
    pub fn stimulus_controller(&self, name: &str) -> Option<FileId> {
        let controllers = self.stimulus_controllers.get_or_init(|| {
            let assets = self
                .files
                .iter()
                .filter(|(_, file)| file.area == Area::Asset);
            assets
                .filter_map(|(id, file)| Some((stimulus_name(&file.path)?, id)))
                .collect()
        });
        controllers.get(&name.to_lowercase()).copied()
    }

    /// The class of a controller named as in a route, such as `admin/posts`.
    pub fn controller(&self, name: &str) -> Option<ConstantId> {
        self.constants.by_file_name(&format!("{name}_controller"))
    }

    /// The folder of views that belongs to a controller or mailer.
    pub fn view_folder(&self, class: ConstantId) -> String {
        let name = self.inflector.underscore(&self.constants.full_name(class));
        name.strip_suffix("_controller")
            .map(str::to_owned)
            .unwrap_or(name)
    }

    /// The class that a variable or association is named after, such as `Post` for `@posts`.
    pub fn class_named_like(&self, name: &str) -> Option<ConstantId> {
        let name = name.trim_start_matches('@');
        let name = name.strip_prefix("current_").unwrap_or(name);
        let find = |name: &str| {
            self.constants
                .by_file_name(name)
                .filter(|&class| self.constants.home(class).is_some())
        };
        find(name).or_else(|| {
            name.ends_with(['s', 'n', 'e', 'a', 'i'])
                .then(|| find(&self.inflector.singularize(name)))?
        })
    }

    /// What could not be read in one file.
    pub fn problems(&self, file: FileId) -> impl Iterator<Item = Diagnostic> + '_ {
        let file = &self.files[file];
        file.facts.problems.iter().map(|problem| {
            Diagnostic::new(DiagnosticKind::Syntax, &problem.message).at(&*file.path, problem.line)
        })
    }
}

/// The name by which `render` finds a template, such as `admin/posts/_form`.
pub fn view_name(path: &str) -> Option<&str> {
    path.rsplit_once("/views/")
        .map(|(_, name)| layout::stem(name))
}

/// Whether `text` is `pattern` with some text in the place of each [`UNKNOWN`].
fn fits(text: &str, pattern: &str) -> bool {
    let mut parts = pattern.split(UNKNOWN);
    let (start, end) = (
        parts.next().unwrap_or_default(),
        parts.next_back().unwrap_or_default(),
    );
    let middle = text
        .strip_prefix(start)
        .and_then(|rest| rest.strip_suffix(end));
    middle
        .and_then(|middle| parts.try_fold(middle, |rest, part| Some(rest.split_once(part)?.1)))
        .is_some()
}

/// The name of the component that a file belongs to, such as `admin/card_component`. The file may be
/// beside the component's class, or in a folder of its name.
pub fn component_name(path: &str) -> Option<&str> {
    let (_, name) = layout::stem(path).split_once("app/components/")?;
    let folder = layout::folder(name).trim_end_matches('/');
    Some(if layout::file_name(folder) == layout::file_name(name) {
        folder
    } else {
        name
    })
}

/// `admin--date-picker` for `controllers/admin/date_picker_controller.js`.
fn stimulus_name(path: &str) -> Option<String> {
    let stem = layout::stem(path);
    let stem = stem
        .strip_suffix("_controller")
        .or(stem.strip_suffix("-controller"))?;
    let (_, name) = stem
        .rsplit_once("/controllers/")
        .or(stem.rsplit_once("/components/"))?;
    let is_script = !path.contains(".test.") && !path.contains(".spec.") && !path.ends_with("css");
    is_script.then(|| name.replace('/', "--").replace('_', "-").to_lowercase())
}
