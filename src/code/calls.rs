//! Finds the method that a call means: by class, then by the receiver's name, then by name and arity.

use super::{Lack, MAX_WORK, Node, Value, Via, evaluate::Evaluation};
use crate::{
    facts::{
        gherkin,
        ruby::{Call, Expr, Role},
    },
    layout::Area,
    rails::{BodyId, ConstantId, routes::UNKNOWN},
};

/// Every object answers these, so a method of that name in the application is no evidence.
const UNIVERSAL: [&str; 30] = [
    "all",
    "any?",
    "as_json",
    "blank?",
    "call",
    "count",
    "each",
    "empty?",
    "find",
    "first",
    "id",
    "include?",
    "initialize",
    "inspect",
    "is_a?",
    "join",
    "last",
    "length",
    "map",
    "new",
    "nil?",
    "present?",
    "select",
    "should",
    "size",
    "to",
    "to_h",
    "to_json",
    "to_s",
    "where",
];

/// How the methods begin that every record has.
const RECORD_METHODS: [&str; 22] = [
    "attributes",
    "build",
    "class",
    "create",
    "delete",
    "destroy",
    "each",
    "errors",
    "exists",
    "find",
    "first",
    "includes",
    "order",
    "pluck",
    "reload",
    "save",
    "should",
    "to_",
    "touch",
    "unscoped",
    "update",
    "valid",
];

/// The methods that run when a job is put on a queue.
const JOB_ENTRIES: [&str; 2] = ["perform", "call"];

impl Evaluation<'_> {
    /// `is_used` is false for a statement, whose value need not be worked out.
    pub fn call(&mut self, call: &Call, is_used: bool) -> Value {
        self.work += 1;
        let receiver = call.receiver.as_ref().map(|receiver| self.value(receiver));
        if let (Some(left), "||" | "or" | "&&" | "and", [right]) =
            (&receiver, &*call.name, &call.arguments[..])
        {
            let stops_on = matches!(&*call.name, "||" | "or");
            return match left.truth() {
                Some(truth) if truth == stops_on => left.clone(),
                Some(_) => self.value(right),
                None => Value::either([left.clone()].into_iter().chain(self.maybe(|this| this.value(right)))),
            };
        }
        let mut arguments = self.values(&call.arguments);
        self.line = call.line;
        let mut name = call.name.clone();
        if let ("send" | "public_send" | "__send__" | "try", Some(sent)) =
            (&*name, arguments.first().and_then(Value::exact))
        {
            name = sent.into();
            arguments.remove(0);
        }
        let receiver =
            receiver.filter(|_| !matches!(&call.receiver, Some(Expr::Variable(it)) if it == "self"));
        let site = Site { call, name: &name, receiver, arguments, is_used };
        if let Some(value) = self.navigation(&site) {
            return value;
        }
        let value = self
            .test_vocabulary(&site)
            .or_else(|| self.core_method(&site))
            .unwrap_or_else(|| self.method(&site));
        if let Some(block) = &call.block {
            let items = match &site.receiver {
                Some(Value::List(items)) => Value::either(items.iter().cloned()),
                _ => Value::Unknown,
            };
            self.maybe(|this| this.block(block, &[items]));
        }
        value
    }

    /// Nested steps and factories.
    fn test_vocabulary(&mut self, site: &Site<'_>) -> Option<Value> {
        let first = site.arguments.first().filter(|_| self.area.is_test_code());
        let owner = site.call.receiver.as_ref().and_then(Expr::class_name).unwrap_or_default();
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
            "create" | "create!" | "build" | "create_list" | "build_list" | "create_pair"
            | "build_stubbed" | "attributes_for" | "Factory" | "Fabricate" | "association"
                if is_bare || owner.starts_with("Factory") || owner == "Fabricate" =>
            {
                let name = site.option("factory").unwrap_or(first?).exact()?;
                let built = self.factory(name);
                match built.as_ref().map(Value::class) {
                    Some(class) => _ = class.map(|class| self.need_attributes(class, site)),
                    None => self.lack(Lack::Factory, name),
                }
                Some(built.unwrap_or_default())
            }
            "make" | "make!" if first.is_some() || self.area.is_test_code() => self.factory(owner),
            name if is_bare && site.arguments.is_empty() && site.call.block.is_none() => {
                matches!(self.app.files.body(self.body).role, Role::Factory { .. })
                    .then(|| self.factory(name))?
            }
            _ => None,
        }
    }

    fn factory(&mut self, name: &str) -> Option<Value> {
        let factory = self.app.factory(name);
        let class = factory
            .map_or_else(|| self.app.class_named_like(name), |factory| self.code.factory_class(factory));
        self.add(Via::Factory, factory.map(|body| Node::Code(body, Vec::new())).or(class.map(Node::Class))?);
        Some(class.map_or(Value::Unknown, Value::Instance))
    }

    fn core_method(&mut self, site: &Site<'_>) -> Option<Value> {
        let inflector = &self.app.inflector;
        let inflected = |text: String| Some(Value::Text(text.into()));
        match (site.receiver.as_ref(), site.name, &site.arguments[..]) {
            (None, "eval", [Value::Text(code)]) => self.route_helper(code.split(['(', ' ']).next()?),
            (None, "raise" | "fail" | "pending", _) => Some(self.value(&Expr::Return(Box::default()))),
            (_, "last_match", index) => self.variable("$~").apply("[]", index),
            (Some(text), "=~" | "match" | "match?", [regex @ Value::Regex(_)])
            | (Some(regex @ Value::Regex(_)), "=~" | "match" | "match?", [text]) => {
                Some(if self.matches(regex, text)? { self.variable("$~") } else { Value::Nil })
            }
            (Some(Value::Text(text) | Value::Symbol(text)), name, []) if !text.contains(UNKNOWN) => {
                match name {
                    "pluralize" => inflected(inflector.pluralize(text)),
                    "singularize" => inflected(inflector.singularize(text)),
                    "underscore" => inflected(inflector.underscore(text)),
                    "camelize" | "camelcase" | "capitalize" => inflected(inflector.camelize(text)),
                    "classify" => inflected(inflector.classify(text)),
                    "constantize" => Some(self.constant(text)),
                    _ => site.receiver.as_ref()?.apply(name, &[]),
                }
            }
            (receiver, name, arguments) => receiver?.apply(name, arguments),
        }
    }

    fn method(&mut self, site: &Site<'_>) -> Value {
        let name = site.name;
        if !name.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return Value::Unknown;
        }
        let class = site.receiver.as_ref().map_or_else(|| self.own_class(), Value::class);
        if let Some(class) =
            class.filter(|_| ["create", "new", "update"].iter().any(|it| name.starts_with(it)))
        {
            self.need_attributes(class, site);
        }
        if let Some(method) = class.and_then(|class| self.method_of(class, site)) {
            let value = self.enter(method, site);
            return if value == Value::Unknown { self.result(site) } else { value };
        }
        if site.receiver.is_none() {
            let helpers = self.helpers(site);
            if !helpers.is_empty() {
                let values: Vec<_> = helpers.into_iter().map(|helper| self.enter(helper, site)).collect();
                return Some(Value::either(values))
                    .filter(|it| *it != Value::Unknown)
                    .unwrap_or_else(|| self.result(site));
            }
        }
        if let Some(route) = self.route_helper(name).filter(|_| class.is_none() || site.receiver.is_none()) {
            return route;
        }
        // A view's partial gets its locals from whoever renders it, and they look like calls.
        let is_local = site.receiver.is_none() && site.arguments.is_empty() && self.area == Area::View;
        let is_on_class = matches!(site.receiver, Some(Value::Class(_)))
            || matches!(site.call.receiver, Some(Expr::Constant(_)));
        let is_plain_data = site.receiver.as_ref().is_some_and(|it| it.truth().is_some());
        if self.app.methods(name).is_empty() {
            if let Some(class) = class.filter(|_| site.receiver.is_some()) {
                self.need(class, name);
            }
        } else if !(is_local || is_on_class || is_plain_data || UNIVERSAL.contains(&name)) {
            self.add(Via::Guess, Node::Method(name.into(), site.arguments.len()));
        }
        if is_local && self.has_variable(name) { self.variable(name) } else { self.result(site) }
    }

    fn need_attributes(&mut self, class: ConstantId, site: &Site<'_>) {
        if let Some(Value::Map(attributes)) = site.arguments.last() {
            attributes.iter().for_each(|(name, _)| self.need(class, name));
        }
    }

    /// Notes a method or attribute that a test uses, unless the class, the schema or ActiveRecord may have it.
    fn need(&mut self, class: ConstantId, name: &str) {
        let is_given =
            UNIVERSAL.contains(&name) || RECORD_METHODS.iter().any(|start| name.starts_with(start));
        if self.area.is_test_code() && !is_given && !self.app.may_have(class, name) {
            self.lack(Lack::Method, &format!("{}#{name}", self.app.constants.full_name(class)));
        }
    }

    fn method_of(&mut self, class: ConstantId, site: &Site<'_>) -> Option<BodyId> {
        let app = self.app;
        if let (Some(Value::Instance(_)), false) =
            (&site.receiver, self.area.is_test_code() && app.method(class, site.name).is_none())
        {
            self.add(Via::Variable, Node::Class(class));
        }
        match site.name {
            "new" => {
                // Rendering a component runs the template beside its class.
                self.code.templates_of(class).into_iter().for_each(|view| self.add(Via::Render, view));
                app.method(class, "initialize")
            }
            "super" => {
                let Role::Method { name, .. } = &app.files.body(self.body).role else { return None };
                app.constants.parents(class).iter().find_map(|&parent| app.method(parent, name))
            }
            name if name.starts_with("perform_") => {
                JOB_ENTRIES.iter().find_map(|entry| app.method(class, entry))
            }
            name => app.method(class, name).or_else(|| app.method(class, name.strip_prefix("deliver_")?)),
        }
    }

    /// What a call with no receiver can reach outside its own class: test helpers, or view helpers.
    fn helpers(&self, site: &Site<'_>) -> Vec<BodyId> {
        let of = |is_wanted: fn(Area) -> bool| {
            let methods = self.app.methods(site.name).iter().copied();
            let fits = |&it: &BodyId| {
                is_wanted(self.app.files[it.file].area)
                    && self.app.files.body(it).accepts(site.arguments.len())
            };
            methods.filter(fits).collect::<Vec<_>>()
        };
        let wanted: &[fn(Area) -> bool] = match self.area {
            Area::Steps | Area::TestSupport => {
                &[|it| it == Area::Steps, |it| it == Area::TestSupport, |it| it == Area::Helper]
            }
            Area::View | Area::Helper => &[|it| it == Area::Helper, |it| it == Area::Controller],
            _ => &[],
        };
        wanted.iter().map(|&is_wanted| of(is_wanted)).find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// Adds the edge to `method`. Test code gets the arguments, and gives its result.
    pub fn enter(&mut self, method: BodyId, site: &Site<'_>) -> Value {
        let area = self.app.files[method.file].area;
        if area.is_test_code() && !self.area.is_test_code() {
            return Value::Unknown;
        }
        let node = Node::Code(method, if area.is_test_code() { site.arguments.clone() } else { Vec::new() });
        let is_path = area == Area::Helper && (site.name.ends_with("_path") || site.name.ends_with("_url"));
        let is_inlined = site.is_used && self.inlining > 0 && (area.is_test_code() || is_path);
        let value = if is_inlined && self.work <= MAX_WORK {
            let expansion = self.code.expansion(&node, self.inlining - 1);
            self.work += expansion.work;
            expansion.value.clone()
        } else {
            Value::Unknown
        };
        self.add(Via::Call, node);
        value
    }

    /// The likely class of a call's result: the model that was asked, or the one that the method is named after.
    fn result(&self, site: &Site<'_>) -> Value {
        let is_finder = [
            "find", "first", "last", "create", "new", "build", "where", "all", "order", "reload", "includes",
        ]
        .iter()
        .any(|start| site.name.starts_with(start));
        let asked = site.receiver.as_ref().and_then(Value::class).filter(|_| is_finder);
        let named = || site.arguments.is_empty().then(|| self.app.class_named_like(site.name))?;
        asked.or_else(named).map_or(Value::Unknown, Value::Instance)
    }
}

/// A call with its receiver and arguments worked out.
pub struct Site<'a> {
    pub call: &'a Call,
    pub name: &'a str,
    /// `None` for `self`.
    pub receiver: Option<Value>,
    pub arguments: Vec<Value>,
    pub is_used: bool,
}

impl Site<'_> {
    pub fn option(&self, key: &str) -> Option<&Value> {
        self.arguments.iter().rev().find_map(|argument| argument.get(key))
    }
}
