//! The calls that only RSpec and Minitest give a meaning: `let`, `subject`, shared examples,
//! fixtures, and the requests and renders of controller and view tests.

use std::sync::Arc;

use super::{Action, Code, Node, Value, Via, calls::Site, evaluate::Evaluation, expand};
use crate::{
    rails::{BodyId, ConstantId, layout::Area},
    syntax::ruby::{Body, Role, Ruby, runs_shared_examples},
};

impl Code {
    /// The class that the tests around `body` are about: the one that a group describes, or the
    /// one that a Minitest class is named after.
    pub fn described_class(&self, body: BodyId) -> Option<ConstantId> {
        let app = &self.app;
        let (ruby, inner) = (app.files[body.file].facts.ruby()?, app.files.body(body));
        let described = ruby
            .groups_around(inner)
            .find_map(|group| match &group.role {
                Role::Group { described, .. } => described.as_ref(),
                _ => None,
            });
        if let Some(name) = described {
            return app
                .constants
                .resolve(&app.files, body.file, inner.scope, name);
        }
        let own_name = app.constants.full_name(app.owner(body));
        app.constants
            .by_file_name(&own_name.strip_suffix("Test")?.replace("::", "/"))
    }
}

impl Evaluation<'_> {
    /// Handles a call without a receiver, if it is part of those frameworks' vocabulary.
    pub fn example_vocabulary(&mut self, site: &Site<'_>) -> Option<Value> {
        if !matches!(self.area, Area::Test | Area::TestSupport) || site.receiver.is_some() {
            return None;
        }
        let first = site.arguments.first();
        if let Some(helper) = self.set_up_named(site.name).filter(|_| first.is_none()) {
            let value = self.enter(helper, site);
            let named = || self.app.class_named_like(site.name).map(Value::Instance);
            return Some(if value == Value::Unknown {
                named().unwrap_or_default()
            } else {
                value
            });
        }
        match (site.name, first) {
            ("described_class", None) => self.described().map(Value::Class),
            ("subject" | "is_expected", None) => self.described().map(Value::Instance),
            ("get" | "post" | "put" | "patch" | "delete" | "head", Some(Value::Symbol(action))) => {
                let controller = self.app.view_folder(self.code.described_class(self.body)?);
                let action = Action {
                    controller: controller.into(),
                    name: action.clone(),
                    route: None,
                };
                self.add(Via::Visit, Node::Action(Arc::new(action)));
                Some(Value::Unknown)
            }
            ("render", _) => self.render_in_view_test(site),
            (name, Some(title)) if runs_shared_examples(name) => self.run_shared(title.text()?),
            (name, Some(Value::Symbol(_))) => self.fixture(name),
            _ => None,
        }
    }

    fn own_ruby(&self) -> Option<(&Ruby, &Body)> {
        let files = &self.app.files;
        Some((files[self.body.file].facts.ruby()?, files.body(self.body)))
    }

    /// The `let` or `subject` of this name in the innermost group that has one.
    fn set_up_named(&self, wanted: &str) -> Option<BodyId> {
        let (ruby, own) = self.own_ruby()?;
        let is_named =
            |body: &Body| matches!(&body.role, Role::SetUp { name: Some(name) } if name == wanted);
        let named = ruby
            .bodies
            .iter()
            .enumerate()
            .filter(|(index, body)| is_named(body) && *index != self.body.index);
        let visible = named.filter_map(|(index, body)| {
            let group = ruby.groups_around(body).next();
            group
                .is_none_or(|group| group.holds(own))
                .then(|| (index, group.map(|group| group.lines.start())))
        });
        let (index, _) = visible.max_by_key(|&(_, group_start)| group_start)?;
        Some(BodyId { index, ..self.body })
    }

    fn described(&mut self) -> Option<ConstantId> {
        let class = self.code.described_class(self.body)?;
        self.add(Via::Constant, Node::Class(class));
        Some(class)
    }

    /// A view test renders the view that it names, or else the one in its group's title.
    fn render_in_view_test(&mut self, site: &Site<'_>) -> Option<Value> {
        let (ruby, own) = self.own_ruby()?;
        let named = site
            .option("template")
            .or(site.option("partial"))
            .or(site.arguments.first());
        let name = match (
            named.and_then(Value::exact),
            &ruby.groups_around(own).last().map(|group| &group.role),
        ) {
            (Some(name), _) => name,
            (None, Some(Role::Group { title, .. })) => title,
            (None, _) => return None,
        };
        let name = crate::rails::layout::stem(name);
        let partial = name
            .rsplit_once('/')
            .map(|(folder, file)| format!("{folder}/_{file}"));
        let views = [Some(name), partial.as_deref()]
            .into_iter()
            .flatten()
            .flat_map(|name| self.app.views(name));
        let views: Vec<_> = views
            .copied()
            .filter(|&view| self.app.files[view].facts.ruby().is_some())
            .collect();
        for &view in &views {
            self.add(Via::Render, expand::code(view.top_level()));
        }
        (!views.is_empty()).then_some(Value::Unknown)
    }

    /// Leads to each example and set-up block of the shared groups with this title.
    fn run_shared(&mut self, wanted: &str) -> Option<Value> {
        let app = self.app;
        let test_code = app
            .files
            .ruby()
            .filter(|&(file, _)| app.files[file].area.is_test_code());
        for (file, ruby) in test_code {
            let is_wanted = |body: &&Body| matches!(&body.role, Role::Group { title, is_shared: true, .. } if title == wanted);
            for group in ruby.bodies.iter().filter(is_wanted) {
                for (index, body) in ruby.bodies.iter().enumerate() {
                    if group.holds(body) && (body.is_set_up() || body.example_title().is_some()) {
                        self.add(Via::Call, expand::code(BodyId { file, index }));
                    }
                }
            }
        }
        Some(Value::Unknown)
    }

    /// `users(:admin)` is a record from `fixtures/users.yml`.
    fn fixture(&mut self, table: &str) -> Option<Value> {
        let app = self.app;
        let in_folder = |tests| {
            app.files
                .find(&format!("{}{tests}/fixtures/{table}.yml", app.layout.app))
        };
        let file = ["test", "spec"].into_iter().find_map(in_folder)?;
        self.add(Via::Factory, Node::File(file));
        let class = app.class_named_like(table);
        if let Some(class) = class {
            self.add(Via::Factory, Node::Class(class));
        }
        Some(class.map_or(Value::Unknown, Value::Instance))
    }
}
