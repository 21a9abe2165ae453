//! Walks the Ruby of one file for its classes, methods, constants and calls.

use std::mem::replace;

use compact_str::format_compact;

use super::{
    Arguments, COMPUTED, Defined, Format, Method, Receiver, Scope, Signature, Used,
    macros::runs_later,
    receiver::{Variables, is_identifier, is_one_of},
    records::use_records,
    writer::Writer,
};
use crate::syntax::{
    Name,
    ruby::{Block, Body, Call, Expr, Role, Ruby},
};

/// Methods whose block receives each element of their receiver.
const ITERATORS: &str = "each each_with_index find_each map flat_map filter_map collect select reject \
    detect sort_by group_by index_by sum any? all? none?";

/// Methods that hand their arguments on to an instance method, and that method.
const HANDED_ON: [(&str, &str); 5] = [
    ("new", "initialize"),
    ("perform_inline", "perform"),
    ("perform_later", "perform"),
    ("perform_now", "perform"),
    ("perform_async", "perform"),
];

/// The class methods by which service objects are usually run.
const RUNNERS: &str = "call call! run run! perform execute";

pub struct Walker<'a, 'text> {
    pub out: &'a mut Writer<'text>,
    pub variables: Variables,
    ruby: &'a Ruby,
    format: Format,
    /// The method whose body is being read, if any.
    pub method: Option<Name>,
    /// The factory whose block is being read.
    pub factory: Option<Name>,
    /// The table whose `create_table` or `change_table` block is being read.
    pub table: Option<Name>,
    /// Whether the code runs only under some condition, or only when a migration is rolled back.
    pub may_not_run: bool,
    /// How many of the blocks around the code run later, as a scope's or a callback's does.
    pub deferred_depth: usize,
}

pub fn read(ruby: &Ruby, format: Format, out: &mut Writer<'_>) {
    out.is_whole = ruby.problems.is_empty();
    read_scopes(ruby, out);
    let mut walker = Walker {
        out,
        variables: Variables::default(),
        ruby,
        format,
        method: None,
        factory: None,
        table: None,
        may_not_run: false,
        deferred_depth: 0,
    };
    for assignment in &ruby.assignments {
        walker.out.scope = assignment.scope;
        let name = full_name(&walker.out.scopes[assignment.scope].name, &assignment.name);
        walker
            .out
            .define(&name, "", Defined::Constant, assignment.line);
        walker.walk(&assignment.value);
    }
    // Groups, examples and set-up are read where they are written, among the variables around them.
    let is_lifted = |body: &&Body| {
        matches!(
            body.role,
            Role::Group { .. } | Role::Example { .. } | Role::SetUp { .. }
        )
    };
    for body in ruby.bodies.iter().filter(|body| !is_lifted(body)) {
        walker.read_body(body);
    }
    // Some constants are in no expression, as those in a parameter's default value are not.
    let walked = out.lines_with_constants();
    for reference in &ruby.references {
        if !walked.contains(&reference.line) {
            out.scope = reference.scope;
            out.add_use(&reference.name, Used::Constant, reference.line);
        }
    }
}

fn read_scopes(ruby: &Ruby, out: &mut Writer<'_>) {
    for (index, scope) in ruby.scopes.iter().enumerate() {
        if index > 0 {
            let name = full_name(&out.scopes[scope.parent].name, &scope.name);
            let what = if out.opens_module(scope.line) {
                Defined::Module
            } else {
                Defined::Class
            };
            out.scope = scope.parent;
            out.define(&name, "", what, scope.line);
            if let Some(superclass) = &scope.superclass {
                out.define(superclass, &name, Defined::Superclass, scope.line);
                out.add_use(superclass, Used::Constant, scope.line);
                if is_one_of("ApplicationRecord ActiveRecord::Base", superclass) {
                    use_records(&scope.name, scope.line, out);
                }
            }
            let parent = scope.parent;
            out.scopes.push(Scope { name, parent });
        }
        out.scope = index;
        for mixin in &scope.mixins {
            out.define_member(mixin, Defined::Mixin, scope.line);
        }
    }
}

fn full_name(outer: &str, written: &str) -> Name {
    match written.strip_prefix("::") {
        Some(absolute) => absolute.into(),
        None if outer.is_empty() => written.into(),
        None => format_compact!("{outer}::{written}"),
    }
}

impl Walker<'_, '_> {
    fn read_body(&mut self, body: &Body) {
        self.out.scope = body.scope;
        let line = *body.lines.start();
        self.method = None;
        self.variables.start_method(None);
        if let Role::Method { name, singleton } = &body.role {
            // A scope is lifted out as a method too, and its call in the class's body defines it.
            if !self.out.opens_method(line) {
                return;
            }
            let (mut calls_super, mut makes_instance) = (false, false);
            body.block.code.each_call(&mut |call| {
                calls_super |= call.name == "super";
                makes_instance |= call.name == "new"
                    && call.receiver.is_none()
                    && Arguments::of(&call.arguments).is_none();
            });
            let what = match name.as_str() {
                "method_missing" | "const_missing" => Defined::MethodMissing {
                    is_singleton: *singleton,
                },
                _ => Defined::Method(Method {
                    is_singleton: *singleton,
                    signature: Some(Signature::of(&body.block.parameters)),
                    calls_super,
                    makes_instance,
                }),
            };
            self.out.define_member(name, what, line);
            self.method = Some(name.clone());
            self.variables.start_method(Some(*singleton));
        }
        self.may_not_run = self.method.as_deref() == Some("down");
        self.walk(&body.block.code);
        if let Some(method) = &self.method {
            let result = self.variables.receiver(&body.block.code);
            if result.has_known_start() {
                self.out.define_member(method, Defined::Value(result), line);
            }
        }
    }

    /// What an instance variable is given is kept, since views and other methods use it too.
    fn read_assignment(&mut self, name: &str, value: &Expr) {
        self.walk(value);
        let receiver = self.variables.assign(name, value, self.may_not_run);
        let is_telling = match &receiver {
            Receiver::Named(source) => name.strip_prefix('@') != Some(source),
            other => *other != Receiver::Unknown,
        };
        if is_telling && name.starts_with('@') && self.out.scope != 0 {
            self.out.define_member(name, Defined::Value(receiver), 0);
        }
    }

    pub fn walk(&mut self, code: &Expr) {
        match code {
            Expr::Constant(constant) => self.out.add_use(&constant.0, Used::Constant, constant.1),
            Expr::Call(call) => match self.ruby.with_block_put_back(call) {
                Some(whole) => self.read_call(&whole),
                None => self.read_call(call),
            },
            Expr::Assign(assignment) => self.read_assignment(&assignment.0, &assignment.1),
            Expr::If(parts) => {
                let outer = replace(&mut self.may_not_run, true);
                self.walk_all(&parts[..]);
                self.may_not_run = outer;
            }
            Expr::Interpolated(parts)
            | Expr::Array(parts)
            | Expr::Sequence(parts)
            | Expr::Other(parts) => self.walk_all(parts),
            Expr::Regex(regex) => self.walk_all(&regex.parts),
            Expr::Hash(pairs) => {
                for (key, value) in pairs {
                    self.walk(key);
                    self.walk(value);
                }
            }
            Expr::Return(value) => self.walk(value),
            Expr::Case(case) => {
                self.walk_all(case.subject.as_slice());
                for (patterns, code) in &case.arms {
                    self.walk_all(patterns);
                    self.walk(code);
                }
                self.walk(&case.otherwise);
            }
            _ => {}
        }
    }

    fn walk_all(&mut self, parts: &[Expr]) {
        for part in parts {
            self.walk(part);
        }
    }

    fn read_call(&mut self, call: &Call) {
        let outer = (
            self.factory.clone(),
            self.table.clone(),
            self.variables.described.clone(),
            self.may_not_run,
        );
        self.walk_all(call.receiver.as_slice());
        self.walk_all(&call.arguments);
        self.read_guard(call);
        if is_identifier(&call.name) {
            let receiver = self.variables.receiver_of(call);
            let is_declaration = match self.format {
                Format::DatabaseRuby => self.read_database_call(call),
                Format::TestRuby | Format::Examples => self.read_test_call(call),
                _ => false,
            };
            if let Receiver::Form(record) = &receiver {
                self.read_field(call, record);
            } else if !is_declaration {
                self.read_macro(call);
                self.read_record_call(call, &receiver);
                let is_in_tests = matches!(self.format, Format::TestRuby | Format::Examples);
                self.read_page_call(call, is_in_tests);
                self.use_method(call, receiver);
            }
        }
        if let Some(block) = &call.block {
            self.read_block(call, block);
        }
        (
            self.factory,
            self.table,
            self.variables.described,
            self.may_not_run,
        ) = outer;
    }

    fn use_method(&mut self, call: &Call, receiver: Receiver) {
        let arguments = Arguments::of(&call.arguments);
        if let Receiver::Class(class) = &receiver
            && is_one_of(RUNNERS, &call.name)
        {
            let (class, method) = (class.clone(), call.name.clone());
            let what = Used::Call {
                receiver: Receiver::MadeBy { class, method },
                arguments: arguments.clone(),
            };
            self.out.add_use("initialize", what, call.line);
        }
        let handed_on = HANDED_ON.iter().find(|(name, _)| *name == call.name);
        let (name, receiver, arguments) = match (handed_on, receiver, &call.arguments[..]) {
            (Some((_, target)), Receiver::Class(class), _) => {
                (*target, Receiver::Instance(class), arguments)
            }
            (_, Receiver::Class(class), [_time, rest @ ..])
                if is_one_of("perform_in perform_at", &call.name) =>
            {
                ("perform", Receiver::Instance(class), Arguments::of(rest))
            }
            (_, receiver, [Expr::Symbol(name), rest @ ..])
                if is_one_of("send public_send", &call.name) =>
            {
                (name.as_str(), receiver, Arguments::of(rest))
            }
            (_, receiver, _) => (call.name.as_str(), receiver, arguments),
        };
        if receiver != Receiver::Unknown {
            let what = Used::Call {
                receiver,
                arguments,
            };
            self.out.add_use(name, what, call.line);
        }
    }

    /// Records a symbol that stands for a method, an association or a column of `receiver`.
    pub fn use_member(&mut self, name: &str, receiver: &Receiver, line: u32) {
        if is_identifier(name) && *receiver != Receiver::Unknown {
            let what = Used::Call {
                receiver: receiver.clone(),
                arguments: None,
            };
            self.out.add_use(name, what, line);
        }
    }

    /// Code that asks whether a name exists is ready for its absence.
    fn read_guard(&mut self, call: &Call) {
        const GUARDS: &str = "respond_to? const_defined? method_defined? has_attribute? \
            column_exists? table_exists? exists? template_exists?";
        if call.name == "defined?" {
            match call.receiver.iter().flat_map(Expr::items).next() {
                Some(Expr::Call(inner)) => self.out.mark_optional(&inner.name),
                Some(Expr::Constant(constant)) => self.out.mark_optional(&constant.0),
                _ => {}
            }
        } else if call.name.ends_with('?')
            && is_one_of(GUARDS, &call.name)
            && let Some(name) = call.arguments.iter().rev().find_map(Expr::text)
        {
            self.out.mark_optional(name);
        }
    }

    fn read_block(&mut self, call: &Call, block: &Block) {
        let mut first = self.yielded_by(call);
        let outer: Vec<_> = block
            .parameters
            .iter()
            .map(|parameter| self.variables.bind(&parameter.name, first.take()))
            .collect();
        let is_deferred = usize::from(runs_later(&call.name, self.factory.is_some()));
        self.deferred_depth += is_deferred;
        self.walk(&block.code);
        self.deferred_depth -= is_deferred;
        for (parameter, receiver) in block.parameters.iter().zip(outer) {
            self.variables.bind(&parameter.name, receiver);
        }
    }

    /// What the first parameter of a call's block holds, where that is known.
    fn yielded_by(&self, call: &Call) -> Option<Receiver> {
        let parameters = &call.block.as_ref()?.parameters;
        match call.name.as_str() {
            "form_for" | "simple_form_for" | "form_with" => {
                let model = call.option("model").or(call.arguments.first())?;
                let record = self.variables.receiver(model.items().last()?);
                Some(record.wrapped(Receiver::Form))
            }
            // A block with two parameters may be given the pairs of a hash.
            name if is_one_of(ITERATORS, name)
                && (parameters.len() == 1 || name == "each_with_index") =>
            {
                let name = parameters.first()?.name.clone();
                let element = self.variables.receiver_of(call).element();
                Some(element.wrapped(|value| Receiver::Parameter { value, name }))
            }
            _ => None,
        }
    }
}

/// The text of a string or symbol, with [`COMPUTED`] for each part that is not literal.
pub fn text_pattern(value: &Expr) -> Name {
    match value {
        Expr::String(text) | Expr::Symbol(text) => text.clone(),
        Expr::Interpolated(parts) => parts.iter().map(text_pattern).collect(),
        Expr::Call(call)
            if call.name == "squish"
                && let Some(text) = &call.receiver =>
        {
            text_pattern(text)
        }
        _ => format_compact!("{COMPUTED}"),
    }
}

/// The strings and symbols among `arguments`, and within the arrays among them.
pub fn texts(arguments: &[Expr]) -> impl Iterator<Item = &str> {
    arguments
        .iter()
        .flat_map(Expr::items)
        .filter_map(Expr::text)
}

/// The pairs of a call's trailing hash.
pub fn options(call: &Call) -> &[(Expr, Expr)] {
    match call.arguments.last() {
        Some(Expr::Hash(pairs)) => pairs,
        _ => &[],
    }
}
