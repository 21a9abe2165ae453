//! Reads one body from top to bottom, noting its edges. Known arguments decide its branches, so
//! that `visit path_to(page)` reaches one page.

use rustc_hash::FxHashMap;

use super::{Code, Edge, Expansion, MissingKind, Node, Value, Via};
use crate::{
    rails::{App, BodyId, ConstantId, app::component_name, layout::Area, routes::UNKNOWN},
    syntax::{
        Name, patterns,
        ruby::{Block, Case, Expr, ParameterKind},
    },
};

/// In test code, a `case` with more arms is a lookup table: with an unknown subject it says nothing.
const MAX_OPEN_ARMS: usize = 4;

pub struct Evaluation<'a> {
    pub code: &'a Code,
    pub app: &'a App,
    pub body: BodyId,
    pub area: Area,
    pub inlining: u8,
    pub work: usize,
    pub edges: Vec<(Edge, Node)>,
    /// Where the form around this code is sent.
    pub form: Vec<Node>,
    pub line: u32,
    /// The controller that is rendering, where it is not the one that the code belongs to.
    pub rendered_by: Option<ConstantId>,
    variables: FxHashMap<Name, Value>,
    returned: Vec<Value>,
    /// Whether the path being read has surely returned.
    has_left: bool,
}

impl<'a> Evaluation<'a> {
    pub fn run(code: &'a Code, body: BodyId, arguments: &[Value], inlining: u8) -> Expansion {
        Self::run_block(
            code,
            body,
            &code.app.files.body(body).block,
            arguments,
            inlining,
        )
    }

    /// Reads `block`, which is `body` itself or is written within it.
    pub fn run_block(
        code: &'a Code,
        body: BodyId,
        block: &Block,
        arguments: &[Value],
        inlining: u8,
    ) -> Expansion {
        let app = &*code.app;
        let (rendered_by, arguments) = match arguments {
            [Value::RenderedBy(controller)] => (Some(*controller), &[][..]),
            _ => (None, arguments),
        };
        let written = app.files.body(body);
        let mut evaluation = Self {
            code,
            app,
            body,
            area: app.files[body.file].area,
            inlining,
            work: 0,
            edges: Vec::new(),
            form: Vec::new(),
            line: *written.lines.start(),
            rendered_by,
            variables: FxHashMap::default(),
            returned: Vec::new(),
            has_left: false,
        };
        let last = evaluation.block(block, arguments);
        let last = (!evaluation.has_left).then_some(last);
        Expansion {
            edges: evaluation.edges,
            work: evaluation.work,
            value: Value::either(evaluation.returned.into_iter().chain(last)),
        }
    }

    pub fn add(&mut self, kind: Via, target: Node) {
        self.edges.push((Edge::new(kind, self.line), target));
    }

    /// Notes what a test or the task's own code asks for and the application lacks. Elsewhere an unknown name is most likely a gem's.
    pub fn note_missing(&mut self, kind: MissingKind, name: &str) {
        let is_the_tasks = self.area.is_test_code() || self.app.files[self.body.file].is_in_focus;
        if is_the_tasks && !name.contains(UNKNOWN) {
            self.add(Via::Missing, Node::Missing(kind, name.into()));
        }
    }

    pub fn block(&mut self, block: &Block, arguments: &[Value]) -> Value {
        let mut positional = arguments.iter();
        for parameter in &block.parameters {
            let value = match parameter.kind {
                kind if kind.is_keyword() => arguments
                    .last()
                    .and_then(|last| last.get(&parameter.name))
                    .cloned(),
                ParameterKind::Rest if !arguments.is_empty() => {
                    Some(Value::List(positional.by_ref().cloned().collect()))
                }
                _ => positional.next().cloned(),
            };
            self.variables
                .insert(parameter.name.clone(), value.unwrap_or_default());
        }
        self.value(&block.code)
    }

    /// Reads code that may or may not run, such as a block.
    pub fn maybe(&mut self, read: impl FnOnce(&mut Self) -> Value) -> Option<Value> {
        let before = std::mem::take(&mut self.has_left);
        let value = read(self);
        (!std::mem::replace(&mut self.has_left, before)).then_some(value)
    }

    pub fn values(&mut self, exprs: &[Expr]) -> Vec<Value> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    pub fn value(&mut self, expr: &Expr) -> Value {
        match expr {
            Expr::Nil => Value::Nil,
            Expr::Bool(truth) => Value::Bool(*truth),
            Expr::String(text) | Expr::Number(text) => Value::Text(text.clone()),
            Expr::Symbol(text) => Value::Symbol(text.clone()),
            Expr::Interpolated(parts) => match &self.values(parts)[..] {
                // A path with a query or an anchor after it is still that path.
                [route @ Value::Route(_), ..] => route.clone(),
                parts => Value::Text(Value::join(parts, "")).bounded(),
            },
            Expr::Regex(regex) => {
                let source = Value::join(&self.values(&regex.parts), "").replace(UNKNOWN, ".*");
                Value::Regex(Box::new((source.into(), regex.flags.clone())))
            }
            Expr::Array(items) => Value::List(self.values(items)).bounded(),
            Expr::Hash(pairs) => {
                let pair = |(key, value): &(Expr, Expr)| {
                    (
                        self.value(key).text().unwrap_or_default().into(),
                        self.value(value),
                    )
                };
                let map = Value::Map(pairs.iter().map(pair).collect());
                self.note_options(&map);
                map.bounded()
            }
            Expr::Constant(constant) => {
                self.line = constant.1;
                self.constant(&constant.0)
            }
            Expr::Variable(name) => self.variable(name),
            Expr::Assign(assignment) => {
                let value = self.value(&assignment.1);
                self.variables.insert(assignment.0.clone(), value.clone());
                value
            }
            Expr::Call(call) => self.call(call, true).bounded(),
            Expr::If(parts) => match self.value(&parts[0]).truth() {
                Some(truth) => self.value(&parts[if truth { 1 } else { 2 }]),
                None => self.branches([&parts[1], &parts[2]]),
            },
            Expr::Case(case) => self.case(case),
            Expr::Return(value) => {
                let value = self.value(value);
                self.returned.push(value);
                self.has_left = true;
                Value::Nil
            }
            Expr::Sequence(statements) => self.sequence(statements),
            Expr::Other(parts) => {
                for part in parts {
                    self.maybe(|this| this.value(part));
                }
                Value::Unknown
            }
        }
    }

    fn sequence(&mut self, statements: &[Expr]) -> Value {
        let Some((last, earlier)) = statements.split_last() else {
            return Value::Nil;
        };
        for statement in earlier {
            if let Expr::Call(call) = statement {
                self.call(call, false)
            } else {
                self.value(statement)
            };
            if self.has_left {
                return Value::Nil;
            }
        }
        self.value(last)
    }

    /// Reads each branch. A variable that one of them assigns may afterwards hold either value.
    fn branches<'e>(&mut self, branches: impl IntoIterator<Item = &'e Expr>) -> Value {
        let mut values = Vec::new();
        for branch in branches {
            let assigned = branch.items().iter().filter_map(|statement| {
                let Expr::Assign(assignment) = statement else {
                    return None;
                };
                let (name, _value) = &**assignment;
                Some(name)
            });
            let before: Vec<_> = assigned
                .filter_map(|name| Some((name, self.variables.get(name)?.clone())))
                .collect();
            values.extend(self.maybe(|this| this.value(branch)));
            for (name, old) in before {
                self.variables
                    .entry(name.clone())
                    .and_modify(|new| *new = Value::either([old, new.clone()]).bounded());
            }
        }
        self.has_left |= values.is_empty();
        Value::either(values)
    }

    fn case(&mut self, case: &Case) -> Value {
        let subject = case.subject.as_ref().map(|subject| self.value(subject));
        let mut open = Vec::new();
        for (patterns, code) in &case.arms {
            let verdicts: Vec<_> = (self.values(patterns).iter())
                .map(|pattern| {
                    subject
                        .as_ref()
                        .map_or_else(|| pattern.truth(), |subject| self.matches(pattern, subject))
                })
                .collect();
            if verdicts.contains(&Some(true)) {
                return self.branches(open.into_iter().chain([code]));
            }
            open.extend(verdicts.contains(&None).then_some(code));
        }
        if open.len() > MAX_OPEN_ARMS && self.area.is_test_code() {
            return Value::Unknown;
        }
        self.branches(open.into_iter().chain([&case.otherwise]))
    }

    /// Ruby's `===`, which also sets `$1` and the rest.
    pub fn matches(&mut self, pattern: &Value, subject: &Value) -> Option<bool> {
        let text = subject
            .text()
            .filter(|text| !text.trim_matches(UNKNOWN).is_empty())?;
        let Value::Regex(regex) = pattern else {
            return Some(pattern.exact()? == text);
        };
        let Some(groups) = patterns::captures(&regex.0, &regex.1, text) else {
            return Some(false);
        };
        let groups: Vec<_> = groups
            .into_iter()
            .map(|group| group.map_or(Value::Nil, |text| Value::Text(text.into())))
            .collect();
        self.variables.extend(
            groups
                .iter()
                .enumerate()
                .map(|(number, group)| (format!("${number}").into(), group.clone())),
        );
        self.variables.insert("$~".into(), Value::List(groups));
        Some(true)
    }

    pub fn variable(&mut self, name: &str) -> Value {
        match self.variables.get(name) {
            Some(Value::Unknown) | None if name == "self" => {
                self.own_class().map_or(Value::Unknown, Value::Instance)
            }
            Some(Value::Unknown) | None => {
                let class = self.app.class_named_like(name);
                if let Some(class) = class.filter(|_| name.starts_with('@')) {
                    self.add(Via::Variable, Node::Class(class));
                }
                class.map_or(Value::Unknown, Value::Instance)
            }
            Some(value) => value.clone(),
        }
    }

    pub fn has_variable(&self, name: &str) -> bool {
        self.variables.contains_key(name)
    }

    /// The class of `self`: the one around the code, or the component that a template belongs to.
    pub fn own_class(&self) -> Option<ConstantId> {
        let component = || component_name(&self.app.files[self.body.file].path);
        let written = Some(self.app.owner(self.body)).filter(|&class| class != ConstantId::OBJECT);
        written.or_else(|| self.app.constants.by_file_name(component()?))
    }

    pub fn constant(&mut self, name: &str) -> Value {
        let (constants, files) = (&self.app.constants, &self.app.files);
        let scope = files.body(self.body).scope;
        let Some(nearest) = constants.resolve_nearest(files, self.body.file, scope, name) else {
            self.note_missing(MissingKind::Class, name);
            return Value::Unknown;
        };
        self.add(Via::Constant, Node::Class(nearest));
        match constants.value(files, nearest) {
            // An alias of a class has that class as its parent.
            Some((_, _, Expr::Constant(_))) => match constants.parents(nearest) {
                [class] if name.ends_with(constants.name(nearest)) => Value::Class(*class),
                _ => Value::Unknown,
            },
            Some((_, _, literal)) if constants.openings(nearest).is_empty() => plain(literal),
            _ if name.ends_with(constants.name(nearest)) => Value::Class(nearest),
            _ => Value::Unknown,
        }
    }
}

/// The value of a constant that holds only texts, such as a table of paths.
pub fn plain(expr: &Expr) -> Value {
    match expr {
        Expr::String(text) => Value::Text(text.clone()),
        Expr::Symbol(text) => Value::Symbol(text.clone()),
        Expr::Array(items) => Value::List(items.iter().map(plain).collect()),
        Expr::Hash(pairs) => Value::Map(
            pairs
                .iter()
                .filter_map(|(key, value)| Some((key.text()?.into(), plain(value))))
                .collect(),
        ),
        Expr::Call(call) if call.name == "freeze" => {
            call.receiver.as_ref().map(plain).unwrap_or_default()
        }
        _ => Value::Unknown,
    }
}
