//! Files that do not exist yet, named by Rails' conventions from what the tests ask for.

use itertools::Itertools;

use super::{Candidate, Reach, Row, Signal, survey::blank_row};
use crate::{
    rails::{
        App,
        code::{Hop, Lack},
        layout::{Area, file_name},
    },
    syntax::words,
    task::Task,
};

const MOST_NEW: usize = 40;

/// Words in a feature's name that say what is done to a resource, and not what it is.
const VERBS: [&str; 12] = [
    "a", "add", "an", "create", "delete", "edit", "list", "manage", "new", "show", "the", "view",
];

struct Proposals<'a> {
    app: &'a App,
    found: Vec<Proposal>,
    view_extension: &'a str,
}

struct Proposal {
    path: String,
    /// What the tests ask for.
    lack: Lack,
    name: String,
    why: String,
}

pub fn propose(task: &Task, reach: &Reach<'_>) -> (Vec<Candidate>, Vec<Row>) {
    let app = &*reach.graph.code.app;
    let views = app
        .files
        .iter()
        .filter(|(_, file)| file.area == Area::View)
        .filter_map(|(_, file)| file.path.rsplit('.').next());
    let view_extension = views
        .counts()
        .into_iter()
        .max_by_key(|&(extension, count)| (count, extension))
        .map_or("erb", |it| it.0);
    let mut proposals = Proposals {
        app,
        found: Vec::new(),
        view_extension,
    };
    for (lack, name, node) in reach
        .lacks()
        .filter(|(lack, ..)| !matches!(lack, Lack::Step | Lack::Label | Lack::Method))
    {
        proposals.add(
            lack,
            name,
            &Hop::summary(&reach.graph.chain(&reach.new, node)),
        );
    }
    // A new feature is often named after the resource that it brings.
    for scenario in task
        .tests
        .iter()
        .filter(|it| it.steps.iter().all(|step| step.is_new))
        .unique_by(|it| &it.group)
        .take(3)
    {
        let file = scenario
            .path
            .strip_suffix(".feature")
            .map_or(scenario.group.as_str(), file_name);
        let nouns = words::split(file)
            .map(str::to_lowercase)
            .filter(|it| !it.ends_with("ing") && !VERBS.contains(&it.as_str()))
            .collect_vec();
        if (1..=3).contains(&nouns.len()) {
            proposals.add(
                Lack::Label,
                &nouns.join("_"),
                &format!("named after the new feature \"{}\"", scenario.group),
            );
        }
    }
    let is_absent =
        |it: &Proposal| task.snapshot.get(&it.path).is_none() && !task.layout.is_ignored(&it.path);
    let candidate = |Proposal {
                         path,
                         lack,
                         name,
                         why,
                     }| {
        let phrase = words::phrase(&name);
        let mentions = app
            .files
            .iter()
            .filter(|(_, file)| file.is_application && file.facts.words.has_all(&phrase));
        let mut row = blank_row(&task.layout, &path);
        (row[Signal::NewKind], row[Signal::NewMentions]) =
            (f32::from(lack as u8 + 1), mentions.count() as f32);
        let is_application = task.layout.is_application(&path);
        (
            Candidate {
                path: path.into(),
                file: None,
                is_application,
                why_new: Some(why),
            },
            row,
        )
    };
    proposals
        .found
        .into_iter()
        .filter(is_absent)
        .unique_by(|it| it.path.clone())
        .take(MOST_NEW)
        .map(candidate)
        .unzip()
}

impl Proposals<'_> {
    fn add(&mut self, lack: Lack, name: &str, why: &str) {
        let inflector = &self.app.inflector;
        let paths = match lack {
            Lack::Controller => self.resource(name, "index"),
            Lack::View => vec![self.view(name)],
            Lack::Action => vec![self.view(&name.replace('#', "/"))],
            Lack::Route | Lack::Label => self.behind_route(name),
            Lack::Class | Lack::Factory if !is_foreign(name) => {
                let model = inflector.underscore(name.trim_start_matches(':'));
                let table = inflector.pluralize(&model.replace('/', "_"));
                let factories = self.app.files.iter().find_map(|(_, file)| {
                    file.path
                        .strip_prefix(&self.app.layout.app)?
                        .split_once("/factories/")
                });
                let factory = factories.map(|(tests, _)| format!("{tests}/factories/{table}.rb"));
                [
                    format!("app/models/{model}.rb"),
                    format!("db/migrate/TIMESTAMP_create_{table}.rb"),
                ]
                .into_iter()
                .chain(factory)
                .collect()
            }
            _ => Vec::new(),
        };
        let paths = paths
            .into_iter()
            .map(|inner| format!("{}{inner}", self.app.layout.app));
        self.found.extend(paths.map(|path| Proposal {
            path,
            lack,
            name: name.to_owned(),
            why: why.to_owned(),
        }));
    }

    fn view(&self, name: &str) -> String {
        format!("app/views/{name}.html.{}", self.view_extension)
    }

    /// The controller `name` and the view of `action`. A new controller brings the usual views and a model too.
    fn resource(&self, name: &str, action: &str) -> Vec<String> {
        let mut files = vec![self.view(&format!("{name}/{action}"))];
        if self.app.controller(name).is_none() {
            files.push(format!("app/controllers/{name}_controller.rb"));
            files.push(format!(
                "app/models/{}.rb",
                self.app.inflector.singularize(file_name(name))
            ));
            files.extend(
                ["index", "new", "edit", "_form"].map(|view| self.view(&format!("{name}/{view}"))),
            );
        }
        files
    }

    /// The controller and view that would serve a helper such as `new_admin_post`, or a path such as
    /// `/admin/posts/new`.
    fn behind_route(&self, name: &str) -> Vec<String> {
        let inflector = &self.app.inflector;
        let name = name.split('?').next().unwrap_or(name);
        let mut parts = name
            .split(['_', '/', '-'])
            .filter(|part| part.starts_with(char::is_alphabetic))
            .collect_vec();
        let form = ["new", "edit"]
            .into_iter()
            .find(|&it| parts.first() == Some(&it) || parts.last() == Some(&it));
        parts.retain(|&part| Some(part) != form);
        let is_namespace = |part: &&str| {
            self.app
                .files
                .under(&format!("{}app/controllers/{part}/", self.app.layout.app))
                .next()
                .is_some()
        };
        let namespace = parts
            .first()
            .copied()
            .filter(is_namespace)
            .map_or(String::new(), |_| format!("{}/", parts.remove(0)));
        // The helper of a nested resource starts with its parent's name.
        let parent = (1..parts.len())
            .rfind(|&end| self.app.class_named_like(&parts[..end].join("_")).is_some());
        let resources = [Some(0), parent]
            .into_iter()
            .flatten()
            .map(|start| parts[start..].join("_"))
            .filter(|it| !it.is_empty());
        let files = resources.flat_map(|resource| {
            let plural = inflector.pluralize(&resource);
            let action = form.unwrap_or(if plural == resource { "index" } else { "show" });
            self.resource(&format!("{namespace}{plural}"), action)
        });
        files.collect()
    }
}

/// Constants of Ruby, Rails and test libraries, which no task creates.
const FOREIGN: [&str; 30] = [
    "ActionMailer",
    "ActiveRecord",
    "ActiveSupport",
    "Array",
    "CGI",
    "CSV",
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
    "JSON",
    "Nokogiri",
    "Object",
    "Rails",
    "Regexp",
    "SecureRandom",
    "Sidekiq",
    "String",
    "Time",
    "Timecop",
    "Timeout",
    "URI",
];

/// Whether a constant that the repository lacks is plainly Ruby's or a test library's.
fn is_foreign(name: &str) -> bool {
    let head = name
        .trim_start_matches(':')
        .split("::")
        .next()
        .unwrap_or(name);
    FOREIGN.contains(&head) || head.ends_with("Error") || !head.contains(char::is_lowercase)
}
