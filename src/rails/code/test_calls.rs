//! The calls that only test code makes: nested steps, factories, and what a test needs of a class.

use super::{
    MissingKind, Node, Value, Via, calls::Site, evaluate::Evaluation, expand, methods::UNIVERSAL,
};
use crate::{
    rails::ConstantId,
    syntax::{
        gherkin,
        ruby::{Expr, Role},
    },
};

/// How the methods begin that every record has.
#[rustfmt::skip]
const RECORD_METHODS: [&str; 22] = [
    "attributes", "build", "class", "create", "delete", "destroy", "each", "errors", "exists", "find",
    "first", "includes", "order", "pluck", "reload", "save", "should", "to_", "touch", "unscoped", "update",
    "valid",
];

impl Evaluation<'_> {
    /// Nested steps and factories.
    pub fn test_vocabulary(&mut self, site: &Site<'_>) -> Option<Value> {
        let first = site.arguments.first().filter(|_| self.area.is_test_code());
        let owner = site
            .call
            .receiver
            .as_ref()
            .and_then(Expr::class_name)
            .unwrap_or_default();
        let is_bare = site.call.receiver.is_none();
        match site.name {
            "step" | "Given" | "When" | "Then" | "And" | "But" if is_bare => {
                for text in first?.alternatives().iter().filter_map(Value::text) {
                    self.add(Via::Step, Node::Step(text.trim().into()));
                }
                Some(Value::Unknown)
            }
            "steps" if is_bare => {
                for step in gherkin::parse_steps(first?.text()?) {
                    self.add(Via::Step, Node::Step(step.text.into()));
                }
                Some(Value::Unknown)
            }
            "create"
            | "create!"
            | "build"
            | "create_list"
            | "build_list"
            | "create_pair"
            | "build_stubbed"
            | "build_pair"
            | "build_stubbed_list"
            | "build_stubbed_pair"
            | "attributes_for_list"
            | "attributes_for"
            | "Factory"
            | "Fabricate"
            | "association"
                if is_bare || owner.starts_with("Factory") || owner == "Fabricate" =>
            {
                let name = site.option("factory").unwrap_or(first?).exact()?;
                let built = self.factory(name);
                match built.as_ref().map(Value::class) {
                    Some(class) => _ = class.map(|class| self.need_attributes(class, site)),
                    None => self.note_missing(MissingKind::Factory, name),
                }
                Some(built.unwrap_or_default())
            }
            "make" | "make!" if self.area.is_test_code() => self.factory(owner),
            name if is_bare && site.arguments.is_empty() && site.call.block.is_none() => {
                matches!(self.app.files.body(self.body).role, Role::Factory { .. })
                    .then(|| self.factory(name))?
            }
            _ => None,
        }
    }

    fn factory(&mut self, name: &str) -> Option<Value> {
        let factory = self.app.factory(name);
        let class = factory.map_or_else(
            || self.app.class_named_like(name),
            |factory| self.code.factory_class(factory),
        );
        self.add(
            Via::Factory,
            factory.map(expand::code).or(class.map(Node::Class))?,
        );
        Some(class.map_or(Value::Unknown, Value::Instance))
    }

    pub fn need_attributes(&mut self, class: ConstantId, site: &Site<'_>) {
        if let Some(Value::Map(attributes)) = site.arguments.last() {
            attributes
                .iter()
                .for_each(|(name, _)| self.need(class, name));
        }
    }

    /// Notes a method or attribute that a test uses, unless the class, the schema or ActiveRecord may have it.
    pub fn need(&mut self, class: ConstantId, name: &str) {
        let is_given =
            UNIVERSAL.contains(&name) || RECORD_METHODS.iter().any(|start| name.starts_with(start));
        let is_the_tasks = self.area.is_test_code() || self.app.files[self.body.file].is_in_focus;
        if is_the_tasks && !is_given && !self.app.may_have(class, name) {
            self.note_missing(
                MissingKind::Method,
                &format!("{}#{name}", self.app.constants.full_name(class)),
            );
        }
    }
}
