//! Files that do not exist yet, named by Rails' conventions and the project's own.

use std::sync::Arc;

use itertools::Itertools;

use super::{
    FileClass, Reach, Row, Signal,
    paths::{PathTraits, subject},
    relatives::Analogue,
};
use crate::{
    predict::Reason,
    rails::{
        App, FileId,
        code::{Hop, MissingKind},
        layout::{self, Area, file_name},
    },
    syntax::{ruby::Ruby, words},
    task::{FileEditKind, Task},
};

const MOST_NEW_FILES: usize = 60;

/// Stands for the number of a migration, which cannot be foreseen.
const TIMESTAMP: &str = "TIMESTAMP";

/// Words in a feature's name that say what is done to a resource, and not what it is.
const VERBS: [&str; 12] = [
    "a", "add", "an", "create", "delete", "edit", "list", "manage", "new", "show", "the", "view",
];

/// Constants of Ruby, Rails and test libraries, which no task creates.
const FOREIGN: [&str; 24] = [
    "Array",
    "Capybara",
    "Cucumber",
    "Date",
    "DateTime",
    "Dir",
    "Factory",
    "FactoryBot",
    "FactoryGirl",
    "Faker",
    "File",
    "Hash",
    "I18n",
    "Nokogiri",
    "Object",
    "RSpec",
    "Rails",
    "Regexp",
    "SecureRandom",
    "Sidekiq",
    "String",
    "Time",
    "Timecop",
    "Timeout",
];

/// Why a file that does not exist is expected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NewKind {
    NamedAfterFeature,
    MissingRoute,
    MissingController,
    MissingAction,
    MissingView,
    MissingClass,
    MissingFactory,
    RelativeOfModifiedFile,
    RelativeOfAddedFile,
    RelativeOfAddedTest,
    Migration,
}

impl NewKind {
    /// Every kind, in the order of their numbers. A model records their names.
    pub const ALL: [Self; 11] = [
        Self::NamedAfterFeature,
        Self::MissingRoute,
        Self::MissingController,
        Self::MissingAction,
        Self::MissingView,
        Self::MissingClass,
        Self::MissingFactory,
        Self::RelativeOfModifiedFile,
        Self::RelativeOfAddedFile,
        Self::RelativeOfAddedTest,
        Self::Migration,
    ];
}

pub struct NewFile {
    pub path: Arc<str>,
    pub traits: PathTraits,
    pub reason: Reason,
    /// An existing file whose evidence counts for this one: the schema, for a migration.
    pub stand_in: Option<FileId>,
    kind: NewKind,
    support: f32,
    mentions: usize,
}

impl NewFile {
    /// Adds what only a new file has to the signals that its path gave.
    pub fn complete(&self, mut row: Row) -> Row {
        self.traits.describe(&mut row);
        row[Signal::NewKind] = f32::from(self.kind as u8 + 1);
        row[Signal::NewSupport] = self.support;
        row[Signal::NewMentions] = self.mentions as f32;
        row
    }
}

struct Proposal {
    path: String,
    kind: NewKind,
    support: f32,
    reason: Reason,
}

pub fn propose(task: &Task, reach: &Reach<'_>, analogues: &[Analogue<'_>]) -> Vec<NewFile> {
    let app = &*reach.graph.code.app;
    let conventions = Conventions::of(app);
    let mut proposals = of_analogues(analogues);
    proposals.extend(conventions.of_needs(task, reach));
    proposals.extend(conventions.of_new_features(task));
    let is_absent = |proposal: &Proposal| {
        let path = &proposal.path;
        task.snapshot.get(path).is_none() && !task.layout.is_ignored(path) && !task.is_settled(path)
    };
    let proposals = proposals
        .into_iter()
        .filter(is_absent)
        .unique_by(|proposal| proposal.path.clone());
    let mut proposals = proposals.take(MOST_NEW_FILES).collect_vec();
    proposals.extend(migration(task, reach, &proposals));

    let schema = app
        .files
        .iter()
        .find(|(_, file)| file.area == Area::Schema)
        .map(|(id, _)| id);
    let new_file = |Proposal {
                        path,
                        kind,
                        support,
                        reason,
                    }| {
        let phrase = words::phrase(subject(&path));
        let mentions = app
            .files
            .iter()
            .filter(|(_, file)| file.is_application && file.facts.words.has_all(&phrase));
        NewFile {
            traits: PathTraits::of(&task.layout, &path),
            stand_in: schema.filter(|_| kind == NewKind::Migration),
            mentions: if kind == NewKind::Migration {
                0
            } else {
                mentions.count()
            },
            path: path.into(),
            kind,
            support,
            reason,
        }
    };
    proposals.into_iter().map(new_file).collect()
}

/// Whether `path` stands for any new migration, and is no file's real path.
pub fn is_placeholder(path: &str) -> bool {
    file_name(path).starts_with(TIMESTAMP)
}

/// The relatives that an added file should have, and the test that a modified one lacks.
fn of_analogues(analogues: &[Analogue<'_>]) -> Vec<Proposal> {
    let proposal = |analogue: &Analogue<'_>| {
        let source = analogue.source;
        let kind = match (source.edit, source.traits.class) {
            (Some(FileEditKind::Deleted), _) => return None,
            (Some(FileEditKind::Added) | None, FileClass::Test) => NewKind::RelativeOfAddedTest,
            (Some(FileEditKind::Added), _) => NewKind::RelativeOfAddedFile,
            _ if layout::holds_examples(&analogue.path) => NewKind::RelativeOfModifiedFile,
            _ => return None,
        };
        let reason = Reason::Convention {
            source: file_name(&source.path).to_owned(),
        };
        Some(Proposal {
            path: analogue.path.clone(),
            kind,
            support: analogue.support,
            reason,
        })
    };
    let proposals = analogues.iter().filter_map(proposal);
    proposals
        .sorted_by(|one, other| other.support.total_cmp(&one.support))
        .collect()
}

/// One migration, named after the model or the attribute that the task needs, if it needs any.
fn migration(task: &Task, reach: &Reach<'_>, others: &[Proposal]) -> Option<Proposal> {
    let app = &reach.graph.code.app;
    let folder = format!("{}db/migrate/", app.layout.app);
    if task
        .edits
        .iter()
        .any(|edit| edit.kind == FileEditKind::Added && edit.path.starts_with(&folder))
    {
        return None;
    }
    let table = |model: &str| {
        app.inflector
            .pluralize(&app.inflector.underscore(model).replace('/', "_"))
    };
    let is_model =
        |path: &str| app.layout.area(path) == Area::Model && !path.contains("/concerns/");
    let added_model = task
        .edits
        .iter()
        .find(|edit| edit.kind == FileEditKind::Added && is_model(&edit.path));
    let added_model = added_model.map(|edit| {
        (
            &*edit.path,
            Reason::Convention {
                source: file_name(&edit.path).to_owned(),
            },
        )
    });
    let needed_model = others
        .iter()
        .find(|other| is_model(&other.path))
        .map(|model| (&*model.path, model.reason.clone()));
    let attribute = reach
        .needs()
        .into_iter()
        .find(|need| need.kind == MissingKind::Method)
        .and_then(|need| {
            let (model, attribute) = need.name.split_once('#')?;
            let name = format!(
                "add_{}_to_{}",
                attribute.trim_end_matches(['?', '!', '=']),
                table(model)
            );
            Some((
                name,
                Reason::Code(Hop::summary(&reach.chain_to_need(&need))),
            ))
        });
    let (name, support, reason) = match (added_model.or(needed_model), attribute) {
        (Some((model, reason)), _) => (format!("create_{}", table(subject(model))), 1.0, reason),
        (None, Some((name, reason))) => (name, 0.5, reason),
        (None, None) if task.snapshot.has_folder(&folder) => {
            ("change_schema".to_owned(), 0.0, Reason::Migration)
        }
        (None, None) => return None,
    };
    let path = format!("{folder}{TIMESTAMP}_{name}.rb");
    (!task.layout.is_ignored(&path)).then_some(Proposal {
        path,
        kind: NewKind::Migration,
        support,
        reason,
    })
}

/// Where Rails would have the files for a name.
struct Conventions<'a> {
    app: &'a App,
    view_extension: &'a str,
}

impl<'a> Conventions<'a> {
    fn of(app: &'a App) -> Self {
        let views = app
            .files
            .iter()
            .filter(|(_, file)| file.area == Area::View && file.is_application);
        let extensions = views.filter_map(|(_, file)| file.path.rsplit('.').next());
        Self {
            app,
            view_extension: commonest(extensions).unwrap_or("erb"),
        }
    }

    fn of_needs(&self, task: &Task, reach: &Reach<'_>) -> Vec<Proposal> {
        let mut proposals = Vec::new();
        for need in reach.needs() {
            let name = need.name;
            let (kind, paths) = match need.kind {
                MissingKind::Controller => {
                    (NewKind::MissingController, self.resource(name, "index"))
                }
                MissingKind::View => (NewKind::MissingView, vec![self.view(name)]),
                MissingKind::Action => (
                    NewKind::MissingAction,
                    vec![self.view(&name.replace('#', "/"))],
                ),
                MissingKind::Route => (NewKind::MissingRoute, self.behind_route(name)),
                MissingKind::Class if !is_foreign(name) && !self.was_in_use(task, name) => {
                    (NewKind::MissingClass, self.class(name))
                }
                MissingKind::Factory => (NewKind::MissingFactory, self.class(name)),
                _ => continue,
            };
            let reason = Reason::Code(Hop::summary(&reach.chain_to_need(&need)));
            proposals.extend(self.proposals(paths, kind, &reason));
        }
        proposals
    }

    /// Whether code that the task has left alone names a constant. That code ran without the task,
    /// so some gem supplies the constant.
    fn was_in_use(&self, task: &Task, constant: &str) -> bool {
        let files = &self.app.files;
        let names_it = |ruby: &Ruby| ruby.references.iter().any(|used| used.name == constant);
        task.range.is_some()
            && files
                .ruby()
                .any(|(file, ruby)| names_it(ruby) && !task.has_changed(&files[file].path))
    }

    /// A new feature is often named after the resource that it brings.
    fn of_new_features(&self, task: &Task) -> Vec<Proposal> {
        const MOST_FEATURES: usize = 3;
        const MOST_NOUNS: usize = 3;
        let scenarios = task.tests.iter().filter(|test| test.is_scenario());
        let new = scenarios.filter(|test| test.steps.iter().all(|step| step.is_new));
        let mut proposals = Vec::new();
        for test in new.unique_by(|test| &test.group).take(MOST_FEATURES) {
            let name = test
                .path
                .strip_suffix(".feature")
                .map_or(test.group.as_str(), file_name);
            let is_noun = |word: &String| !word.ends_with("ing") && !VERBS.contains(&word.as_str());
            let nouns = words::split(name)
                .map(str::to_lowercase)
                .filter(is_noun)
                .collect_vec();
            if (1..=MOST_NOUNS).contains(&nouns.len()) {
                let reason = Reason::NamedAfterFeature(test.group.clone());
                proposals.extend(self.proposals(
                    self.behind_route(&nouns.join("_")),
                    NewKind::NamedAfterFeature,
                    &reason,
                ));
            }
        }
        proposals
    }

    fn proposals(&self, paths: Vec<String>, kind: NewKind, reason: &Reason) -> Vec<Proposal> {
        let proposal = |inner| Proposal {
            path: format!("{}{inner}", self.app.layout.app),
            kind,
            support: 0.0,
            reason: reason.clone(),
        };
        paths.into_iter().map(proposal).collect()
    }

    fn view(&self, name: &str) -> String {
        format!("app/views/{name}.html.{}", self.view_extension)
    }

    /// A class goes where most classes with its last word are, such as `app/jobs`. Any other is
    /// taken for a model, and gets a factory.
    fn class(&self, name: &str) -> Vec<String> {
        let app = self.app;
        let class = app.inflector.underscore(name.trim_start_matches(':'));
        let ending = class
            .rfind('_')
            .map(|start| format!("{}.rb", &class[start..]));
        let inner_paths = app
            .files
            .iter()
            .filter_map(|(_, file)| file.path.strip_prefix(&app.layout.app));
        let alike = inner_paths
            .clone()
            .filter(|path| ending.as_ref().is_some_and(|ending| path.ends_with(ending)));
        let folder =
            commonest(alike.filter_map(|path| path.strip_prefix("app/")?.split('/').next()))
                .unwrap_or("models");
        let mut paths = vec![format!("app/{folder}/{class}.rb")];
        let tests = inner_paths
            .clone()
            .find_map(|path| path.split_once("/factories/"));
        if let Some((tests, _)) = tests.filter(|_| folder == "models") {
            paths.push(format!(
                "{tests}/factories/{}.rb",
                app.inflector.pluralize(&class.replace('/', "_"))
            ));
        }
        paths
    }

    /// The view of an action. A new controller brings the usual views and a model too.
    fn resource(&self, controller: &str, action: &str) -> Vec<String> {
        let mut files = vec![self.view(&format!("{controller}/{action}"))];
        if self.app.controller(controller).is_none() {
            files.push(format!("app/controllers/{controller}_controller.rb"));
            files.push(format!(
                "app/models/{}.rb",
                self.app.inflector.singularize(file_name(controller))
            ));
            files.extend(
                ["index", "new", "edit", "_form"]
                    .map(|view| self.view(&format!("{controller}/{view}"))),
            );
        }
        files
    }

    /// The controller and view that would serve a helper such as `new_admin_post`, or a path such
    /// as `/admin/posts/new`.
    fn behind_route(&self, name: &str) -> Vec<String> {
        let app = self.app;
        let name = name.split('?').next().unwrap_or(name);
        let mut parts = name
            .split(['_', '/', '-'])
            .filter(|part| part.starts_with(char::is_alphabetic))
            .collect_vec();
        let form = ["new", "edit"]
            .into_iter()
            .find(|form| parts.first() == Some(form) || parts.last() == Some(form));
        parts.retain(|&part| Some(part) != form);
        let is_namespace = |part: &&str| {
            let folder = format!("{}app/controllers/{part}/", app.layout.app);
            app.files.under(&folder).next().is_some()
        };
        let mut namespace = String::new();
        if parts.first().is_some_and(is_namespace) {
            namespace = format!("{}/", parts.remove(0));
        }
        // The helper of a nested resource starts with its parent's name.
        let after_parent =
            (1..parts.len()).rfind(|&end| app.class_named_like(&parts[..end].join("_")).is_some());
        let resources = [Some(0), after_parent]
            .into_iter()
            .flatten()
            .map(|start| parts[start..].join("_"));
        let files = resources
            .filter(|resource| !resource.is_empty())
            .flat_map(|resource| {
                let plural = app.inflector.pluralize(&resource);
                let action = form.unwrap_or(if plural == resource { "index" } else { "show" });
                self.resource(&format!("{namespace}{plural}"), action)
            });
        files.collect()
    }
}

fn commonest<'a>(texts: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    texts
        .sorted_unstable()
        .dedup_with_count()
        .max()
        .map(|(_, text)| text)
}

/// Whether a constant that the repository lacks is plainly Ruby's, Rails' or a test library's.
fn is_foreign(name: &str) -> bool {
    let head = name
        .trim_start_matches(':')
        .split("::")
        .next()
        .unwrap_or(name);
    let is_of_rails = [
        "ActionC", "ActionD", "ActionM", "ActionV", "ActiveJ", "ActiveM", "ActiveR", "ActiveS",
    ]
    .iter()
    .any(|start| head.starts_with(start));
    FOREIGN.contains(&head)
        || is_of_rails
        || head.ends_with("Error")
        || !head.contains(char::is_lowercase)
}
