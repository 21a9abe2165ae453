//! The factories, traits, fixtures, shared examples and steps that test code defines and needs.

use super::{
    COMPUTED, Defined, Receiver, Used,
    code::{Walker, options, text_pattern, texts},
    receiver::{is_identifier, is_one_of},
};
use crate::syntax::{
    Name, gherkin,
    ruby::{Call, Expr},
};

const STRATEGIES: &str = "create build build_stubbed attributes_for create_list build_list \
    build_stubbed_list create_pair build_pair Factory Fabricate";

/// The words of a factory's block that are no attributes.
const FACTORY_WORDS: &str =
    "after before callback initialize_with to_create skip_create traits_for_enum";

/// Calls with one symbol that are too common in tests to be worth recording as uses of a fixture.
const NOT_FIXTURES: &str = "receive eq be_a get post put patch delete assigns fixtures include \
    assert_response have_http_status render_template assert_template send";

/// The factory that `call` builds with, if it is such a call.
pub fn factory_of(call: &Call) -> Option<&str> {
    let name = call.arguments.first()?.text()?;
    let is_library = match &call.receiver {
        Some(Expr::Constant(constant)) => {
            is_one_of("FactoryBot FactoryGirl Factory Fabricate", &constant.0)
        }
        other => other.is_none(),
    };
    (is_library && is_one_of(STRATEGIES, &call.name)).then_some(name)
}

impl Walker<'_, '_> {
    /// Returns whether `call` is one of a test framework's, and so no call of the application's.
    pub(super) fn read_test_call(&mut self, call: &Call) -> bool {
        if let Some(factory) = factory_of(call) {
            self.use_factory(factory, &call.arguments[1..], call.line);
            let built = Receiver::Built(factory.into());
            for attribute in options(call).iter().filter_map(|(key, _)| key.text()) {
                self.use_attribute(attribute, &built, call.line);
            }
            return true;
        }
        self.read_factory_call(call) || self.read_step(call) || self.read_example_call(call)
    }

    fn use_factory(&mut self, factory: &str, traits: &[Expr], line: u32) {
        self.out.add_use(factory, Used::Factory, line);
        for name in texts(traits) {
            let factory = factory.into();
            self.out.add_use(name, Used::Trait { factory }, line);
        }
    }

    fn read_factory_call(&mut self, call: &Call) -> bool {
        let (name, line) = (call.name.as_str(), call.line);
        let first = call.arguments.first();
        let constant = call.receiver.as_ref().and_then(Expr::class_name);
        match (name, first, self.factory.clone()) {
            ("factory" | "Fabricator", Some(first), _) => self.define_factory(call, first),
            ("define", Some(first), _) if constant == Some("Factory") => {
                self.define_factory(call, first);
            }
            ("trait", Some(first), factory) => {
                let factory = factory.unwrap_or_default();
                self.out
                    .define(&text_pattern(first), &factory, Defined::Trait, line);
            }
            (_, _, None) => return false,
            // `author { association :user }` names the factory alone.
            ("association", Some(Expr::Symbol(other)), _) if self.deferred_depth > 0 => {
                self.use_factory(other, &call.arguments[1..], line);
            }
            _ if call.receiver.is_some() || self.deferred_depth > 0 => return false,
            _ if is_one_of(FACTORY_WORDS, name) => {}
            ("transient" | "ignore", _, Some(factory)) => {
                let statements = call.block.iter().flat_map(|block| block.code.items());
                for statement in statements {
                    if let Expr::Call(attribute) = statement {
                        self.out
                            .define(&attribute.name, &factory, Defined::Local, line);
                    }
                }
            }
            ("association" | "sequence", Some(Expr::Symbol(attribute)), Some(factory)) => {
                self.use_attribute(attribute, &Receiver::Built(factory), line);
                if name == "association" {
                    self.use_associated_factory(call, attribute, &call.arguments[1..]);
                }
            }
            // A bare word in a factory is a trait, a sequence, or an association with the factory of that name.
            (_, None, Some(factory)) if call.block.is_none() => {
                self.out.add_use(name, Used::Trait { factory }, line);
                self.out.add_use(name, Used::Factory, line);
            }
            (_, _, Some(factory)) => {
                self.use_attribute(name, &Receiver::Built(factory), line);
                if call.option("factory").is_some() {
                    self.use_associated_factory(call, name, &[]);
                }
            }
        }
        true
    }

    /// An association is built by the factory of its own name, unless an option names another.
    fn use_associated_factory(&mut self, call: &Call, association: &str, traits: &[Expr]) {
        match call.option("factory").map(Expr::items) {
            Some([Expr::Symbol(factory), more @ ..]) => {
                self.use_factory(factory, &[traits, more].concat(), call.line);
            }
            Some(_) => {}
            None => self.use_factory(association, traits, call.line),
        }
    }

    fn define_factory(&mut self, call: &Call, first: &Expr) {
        let option = |key| call.option(key).and_then(Expr::class_name).map(Name::from);
        let named_parent = option("parent").or_else(|| option("from"));
        if let Some(parent) = &named_parent {
            self.out.add_use(parent, Used::Factory, call.line);
        }
        let name = text_pattern(first);
        let what = Defined::Factory {
            parent: named_parent.or_else(|| self.factory.clone()),
            class: option("class").or_else(|| option("class_name")),
        };
        self.out.define(&name, "", what, call.line);
        for alias in texts(call.option("aliases").map_or(&[], Expr::items)) {
            let what = Defined::Factory {
                parent: Some(name.clone()),
                class: None,
            };
            self.out.define(alias, "", what, call.line);
        }
        for used in texts(call.option("traits").map_or(&[], Expr::items)) {
            let factory = name.clone();
            self.out.add_use(used, Used::Trait { factory }, call.line);
        }
        self.factory = Some(name);
    }

    fn read_step(&mut self, call: &Call) -> bool {
        if let ("steps", [Expr::String(text)]) = (call.name.as_str(), &call.arguments[..]) {
            for step in gherkin::parse_steps(text) {
                self.out.add_use(&step.text, Used::Step, call.line);
            }
            return true;
        }
        let is_keyword = call
            .name
            .starts_with(|first: char| !first.is_ascii_lowercase() && first != '_')
            && !is_one_of("Before After Around AfterStep Transform", &call.name);
        if call.receiver.is_some() || !is_keyword && call.name != "step" {
            return false;
        }
        let has_code =
            call.block.is_some() || matches!(call.arguments.get(1), Some(Expr::Symbol(_)));
        match (call.arguments.first(), has_code && is_keyword) {
            (Some(Expr::Regex(regex)), true) => {
                let source: String = regex
                    .parts
                    .iter()
                    .map(|part| part.text().unwrap_or("(?:.*?)"))
                    .collect();
                let flags = Some(regex.flags.clone());
                self.out
                    .define(&source, "", Defined::Step { flags }, call.line);
            }
            (Some(Expr::String(text)), true) => {
                self.out
                    .define(text, "", Defined::Step { flags: None }, call.line);
            }
            // Turnip defines a step with the word by which Cucumber calls one.
            (Some(Expr::String(_)), false) if has_code => return false,
            (Some(Expr::String(text)), false) if call.name == "step" => {
                self.out.add_use(text, Used::Step, call.line);
            }
            _ => return false,
        }
        true
    }

    fn read_example_call(&mut self, call: &Call) -> bool {
        let (name, line) = (call.name.as_str(), call.line);
        let first = call.arguments.first();
        match (name, first) {
            ("describe", Some(Expr::Constant(class))) => {
                self.variables.described = Some(class.0.clone())
            }
            ("shared_examples" | "shared_examples_for" | "shared_context", Some(title))
                if !matches!(title, Expr::Hash(_) | Expr::Constant(_)) =>
            {
                self.out
                    .define(&text_pattern(title), "", Defined::SharedExample, line);
            }
            _ if call.receiver.is_some() => return false,
            (
                "it_behaves_like"
                | "it_should_behave_like"
                | "include_examples"
                | "include_context",
                Some(title),
            ) => {
                let title = text_pattern(title);
                if !title.contains(COMPUTED) {
                    self.out.add_use(&title, Used::SharedExample, line);
                }
            }
            ("let" | "let!" | "subject" | "subject!" | "given" | "given!", _)
                if call.block.is_some() =>
            {
                let local = first.and_then(Expr::text).unwrap_or("subject");
                self.out.define(local, "", Defined::Local, line);
                if let Some(block) = &call.block {
                    self.variables.assign(local, &block.code, false);
                    if name.starts_with("subject") {
                        self.variables.assign("subject", &block.code, false);
                    }
                }
            }
            (
                "file_fixture" | "fixture_file_upload" | "file_fixture_upload",
                Some(Expr::String(file)),
            ) => {
                self.out.add_use(file, Used::FixtureFile, line);
            }
            (_, Some(Expr::Symbol(_)))
                if call.block.is_none() && !is_one_of(NOT_FIXTURES, name) =>
            {
                for label in texts(&call.arguments).filter(|label| is_identifier(label)) {
                    self.out
                        .add_use(label, Used::Fixture { set: name.into() }, line);
                }
                return false;
            }
            _ => return false,
        }
        true
    }
}
