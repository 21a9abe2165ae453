//! Follows the Ruby of routes files: variables, constants, methods, loops and conditions.
//!
//! Where a condition is unknown both arms run, as either may hold when the tests do.

use std::{mem::take, sync::Arc};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    files::{Code, Files, Literals, RouteFile, last_part},
    scope::Scope,
    table::Table,
    value::{Options, Regex, UNKNOWN, Value},
};
use crate::{
    rails::inflector::Inflector,
    syntax::{
        Name,
        ruby::{Block, Case, Expr, ParameterKind},
    },
};

/// Expressions nested deeper, counting through methods and concerns, are reported and left out.
pub const MAX_DEPTH: usize = 100;

/// Drawing stops with a report after this many steps. A thousand routes take about 20,000.
pub const MAX_WORK: usize = 1_000_000;

/// A heavier value counts as unknown.
const MAX_WEIGHT: usize = 20_000;

pub struct Interpreter<'a> {
    pub(super) inflector: &'a Inflector,
    pub(super) files: Files<'a>,
    pub(super) literals: Literals<'a>,
    pub(super) table: Table,
    pub(super) frame: Frame<'a>,
    /// The frames that wait for the current one, innermost last.
    callers: Vec<Frame<'a>>,
    pub(super) closures: Vec<Code<'a>>,
    pub(super) concerns: FxHashMap<Name, Code<'a>>,
    /// The files and engine blocks that have run.
    drawn: FxHashSet<*const Block>,
    constants: FxHashMap<&'a str, Value>,
    depth: usize,
    work: usize,
}

/// One run of a file, a method or a concern.
#[derive(Default)]
pub(super) struct Frame<'a> {
    pub file: usize,
    pub variables: FxHashMap<&'a str, Value>,
    running: Option<&'a Block>,
    /// The block that the method was given, and whether it has run.
    pub given: Option<&'a Block>,
    has_yielded: bool,
}

/// Whether the value of an expression is wanted. One that is not is there to draw routes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    Statement,
    Operand,
}

impl<'a> Interpreter<'a> {
    pub fn new(files: &[RouteFile<'a>], inflector: &'a Inflector, literals: Literals<'a>) -> Self {
        Self {
            literals,
            inflector,
            files: Files::index(files),
            table: Table::default(),
            frame: Frame::default(),
            callers: Vec::new(),
            closures: Vec::new(),
            concerns: FxHashMap::default(),
            drawn: FxHashSet::default(),
            constants: FxHashMap::default(),
            depth: 0,
            work: 0,
        }
    }

    /// Files and engines that nothing here draws are drawn last, as the application's settings
    /// may load them.
    pub fn draw_all(mut self) -> Table {
        let mut files = self.files.top_levels.clone();
        files.sort_by_key(|code| !self.files.paths[code.file].ends_with("config/routes.rb"));
        for code in files {
            if !self.has_drawn(code) {
                self.enter(code, Vec::new(), None, &Scope::default(), Use::Statement);
            }
        }
        for (engine, code) in self.files.engines.clone() {
            if !self.has_drawn(code) {
                self.draw_engine(engine, None, &format!("/{UNKNOWN}"));
            }
        }
        self.table
    }

    fn has_drawn(&self, code: Code<'a>) -> bool {
        self.drawn.contains(&std::ptr::from_ref(code.block))
    }

    pub(super) fn evaluate(&mut self, expr: &'a Expr, scope: &Scope, usage: Use) -> Value {
        if self.work > MAX_WORK {
            return Value::Unknown;
        }
        if self.depth >= MAX_DEPTH {
            self.table.cut_short(format!(
                "routes nested more than {MAX_DEPTH} deep are left out"
            ));
            return Value::Unknown;
        }
        self.depth += 1;
        let value = self.compute(expr, scope, usage);
        self.depth -= 1;
        let weight = value.weight();
        self.spend(weight);
        if weight > MAX_WEIGHT {
            Value::Unknown
        } else {
            value
        }
    }

    /// Counts work towards the limit, and says whether any is left.
    pub(super) fn spend(&mut self, work: usize) -> bool {
        let had_some = self.work <= MAX_WORK;
        self.work += work;
        if had_some && self.work > MAX_WORK {
            self.table.cut_short(format!(
                "the routes take over {MAX_WORK} steps to draw, so the rest are left out"
            ));
        }
        self.work <= MAX_WORK
    }

    fn compute(&mut self, expr: &'a Expr, scope: &Scope, usage: Use) -> Value {
        match expr {
            Expr::Nil => Value::Nil,
            Expr::Bool(value) => Value::Bool(*value),
            Expr::String(text) | Expr::Number(text) => Value::String(text.clone()),
            Expr::Symbol(text) => Value::Symbol(text.clone()),
            Expr::Interpolated(parts) => Value::String(self.join(parts, scope)),
            Expr::Regex(regex) => Value::Regex(Arc::new(Regex::new(
                &self.join(&regex.parts, scope),
                &regex.flags,
            ))),
            Expr::Array(items) => Value::Array(self.list(items, scope)),
            Expr::Hash(pairs) => Value::Hash(self.hash(pairs, scope)),
            Expr::Constant(constant) => self.constant(&constant.0, scope),
            Expr::Variable(name) if name == "self" => Value::Mapper(Options::default()),
            Expr::Variable(name) => self
                .frame
                .variables
                .get(name.as_str())
                .cloned()
                .unwrap_or_default(),
            Expr::Assign(assignment) => {
                let value = self.evaluate(&assignment.1, scope, Use::Operand);
                self.frame.variables.insert(&assignment.0, value.clone());
                value
            }
            Expr::Call(call) => self.call(call, scope, usage),
            Expr::If(parts) => match self.evaluate(&parts[0], scope, Use::Operand).truth() {
                Some(truth) => self.evaluate(&parts[if truth { 1 } else { 2 }], scope, usage),
                None => self.either(&parts[1..], scope, usage),
            },
            Expr::Case(case) => self.case(case, scope, usage),
            Expr::Return(value) => self.evaluate(value, scope, usage),
            Expr::Sequence(statements) => {
                let Some((last, others)) = statements.split_last() else {
                    return Value::Nil;
                };
                self.either(others, scope, Use::Statement);
                self.evaluate(last, scope, usage)
            }
            // The facts keep a bare `yield` as an unknown expression with no parts.
            Expr::Other(parts) if parts.is_empty() && usage == Use::Statement => {
                self.yield_to(Vec::new(), scope)
            }
            Expr::Other(parts) => {
                self.either(parts, scope, usage);
                Value::Unknown
            }
        }
    }

    /// Runs every arm. The value is known only if they agree.
    fn either(
        &mut self,
        arms: impl IntoIterator<Item = &'a Expr>,
        scope: &Scope,
        usage: Use,
    ) -> Value {
        let values = arms.into_iter().map(|arm| self.evaluate(arm, scope, usage));
        values
            .reduce(|one, other| if one == other { one } else { Value::Unknown })
            .unwrap_or_default()
    }

    fn case(&mut self, case: &'a Case, scope: &Scope, usage: Use) -> Value {
        let subject = case.subject.as_ref().map_or(Value::Unknown, |subject| {
            self.evaluate(subject, scope, Use::Operand)
        });
        let mut possible = Vec::new();
        let mut otherwise = Some(&case.otherwise);
        for (patterns, code) in &case.arms {
            let patterns = self.list(patterns, scope);
            if !subject.is_known() || !patterns.iter().all(Value::is_known) {
                possible.push(code);
            } else if patterns.contains(&subject) {
                otherwise = Some(code);
                break;
            }
        }
        self.either(possible.into_iter().chain(otherwise), scope, usage)
    }

    fn join(&mut self, parts: &'a [Expr], scope: &Scope) -> Name {
        parts.iter().fold(Name::default(), |text, part| {
            text + self.evaluate(part, scope, Use::Operand).to_text()
        })
    }

    /// Evaluates items or arguments, spreading each `*splat`.
    pub(super) fn list(&mut self, items: &'a [Expr], scope: &Scope) -> Vec<Value> {
        let mut values = Vec::with_capacity(items.len());
        for item in items {
            match splatted(item, "*") {
                Some(list) => {
                    values.extend_from_slice(self.evaluate(list, scope, Use::Operand).items())
                }
                None => values.push(self.evaluate(item, scope, Use::Operand)),
            }
        }
        values
    }

    fn hash(&mut self, pairs: &'a [(Expr, Expr)], scope: &Scope) -> Options {
        let mut hash = Vec::with_capacity(pairs.len());
        for (key, value) in pairs {
            match splatted(value, "**").map(|more| self.evaluate(more, scope, Use::Operand)) {
                Some(Value::Hash(more)) => hash.extend(more.0),
                Some(_) => {}
                None => hash.push((
                    self.evaluate(key, scope, Use::Operand),
                    self.evaluate(value, scope, Use::Operand),
                )),
            }
        }
        Options(hash)
    }

    fn constant(&mut self, name: &'a str, scope: &Scope) -> Value {
        let key = last_part(name);
        if let Some(value) = self.constants.get(key) {
            return value.clone();
        }
        let Some(&expr) = self.files.constants.get(key) else {
            return match (self.literals)(name, None) {
                Some(literal) => self.evaluate(literal, scope, Use::Operand),
                None => Value::Constant(name.trim_start_matches("::").into()),
            };
        };
        // A constant that is defined by itself is unknown.
        self.constants.insert(key, Value::Unknown);
        let value = self.evaluate(expr, scope, Use::Operand);
        self.constants.insert(key, value.clone());
        value
    }

    /// Runs a block among the current variables, which its parameters hide meanwhile.
    pub(super) fn run(
        &mut self,
        block: &'a Block,
        mut arguments: Vec<Value>,
        scope: &Scope,
        usage: Use,
    ) -> Value {
        let has_keywords = block
            .parameters
            .iter()
            .any(|parameter| parameter.kind.is_keyword());
        let keywords = match arguments.pop_if(|last| has_keywords && matches!(last, Value::Hash(_)))
        {
            Some(Value::Hash(keywords)) => keywords,
            _ => Options::default(),
        };
        let mut arguments = arguments.into_iter();
        let mut hidden = Vec::new();
        for parameter in &block.parameters {
            let value = match parameter.kind {
                ParameterKind::Required | ParameterKind::Optional => arguments.next(),
                ParameterKind::Rest => Some(Value::Array(arguments.by_ref().collect())),
                ParameterKind::Keyword
                | ParameterKind::RequiredKeyword
                | ParameterKind::KeywordRest => keywords.get(&parameter.name).cloned(),
            };
            let name = parameter.name.as_str();
            hidden.push((
                name,
                self.frame.variables.insert(name, value.unwrap_or_default()),
            ));
        }
        self.spend(hidden.len());
        let value = self.evaluate(&block.code, scope, usage);
        self.frame.variables.extend(
            hidden
                .into_iter()
                .filter_map(|(name, value)| Some((name, value?))),
        );
        value
    }

    /// Runs a file, method, concern or lambda, unless it is running already.
    pub(super) fn enter(
        &mut self,
        code: Code<'a>,
        arguments: Vec<Value>,
        given: Option<&'a Block>,
        scope: &Scope,
        usage: Use,
    ) -> Value {
        let runs = |frame: &Frame<'a>| {
            frame
                .running
                .is_some_and(|block| std::ptr::eq(block, code.block))
        };
        if runs(&self.frame) || self.callers.iter().any(runs) {
            self.table
                .report("these routes draw themselves again, which is followed only once");
            return Value::Unknown;
        }
        self.drawn.insert(code.block);
        // Concerns and lambdas see the variables around them. A method gets them too, which does no
        // harm, as its code never names them.
        let variables = self.frame.variables.clone();
        self.spend(variables.values().map(Value::weight).sum());
        let frame = Frame {
            file: code.file,
            variables,
            running: Some(code.block),
            given,
            has_yielded: false,
        };
        self.callers.push(std::mem::replace(&mut self.frame, frame));
        let value = self.run(code.block, arguments, scope, usage);
        if !self.frame.has_yielded {
            self.yield_to(Vec::new(), scope);
        }
        self.frame = self.callers.pop().unwrap_or_default();
        value
    }

    /// Runs the block that the current method was given, in its caller's frame.
    pub(super) fn yield_to(&mut self, arguments: Vec<Value>, scope: &Scope) -> Value {
        let Some(block) = self.frame.given else {
            return Value::Unknown;
        };
        let method = take(&mut self.frame);
        self.frame = self.callers.pop().unwrap_or_default();
        let value = self.run(block, arguments, scope, Use::Statement);
        self.callers.push(std::mem::replace(
            &mut self.frame,
            Frame {
                has_yielded: true,
                ..method
            },
        ));
        value
    }
}

fn splatted<'a>(expr: &'a Expr, operator: &str) -> Option<&'a Expr> {
    match expr {
        Expr::Call(call) if call.name == operator && call.arguments.is_empty() => {
            call.receiver.as_ref()
        }
        _ => None,
    }
}
