//! Turns tree-sitter's statements and expressions into [`Expr`].

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};
use tree_sitter::Node;

use super::{
    Block, Call, Case, Expr, MAX_NESTING, Parameter, ParameterKind, Reference, Ruby,
    fields::{ChildAt, Field},
    heredocs::Heredocs,
    line,
    queries::Marks,
};
use crate::{base::diagnostic::Problem, syntax::Name};

/// A longer chain of operators is kept as a flat list, so that it does not count as nesting.
const MAX_OPERATOR_CHAIN: usize = 40;

pub struct Lowering<'a> {
    pub(super) source: &'a str,
    pub(super) marks: Marks,
    pub(super) heredocs: Heredocs<'a>,
    pub(super) ruby: Ruby,
    pub(super) scope: usize,
    pub(super) in_singleton_class: bool,
    pub(super) test_nesting: super::examples::TestNesting,
    /// The factory whose block is being read, which nested factories inherit from.
    pub(super) factory: Option<Name>,
    /// Tells a variable from a call without arguments.
    pub(super) locals: IndexSet<&'a str, FxBuildHasher>,
    /// Within a block that declares no parameters: those that it has used, such as `it`.
    pub(super) implicit_parameters: Option<Vec<Parameter>>,
    referenced: FxHashSet<(usize, &'a str)>,
    depth: usize,
}

impl<'a> Lowering<'a> {
    pub fn new(source: &'a str, marks: Marks, heredocs: Heredocs<'a>) -> Self {
        Self {
            source,
            marks,
            heredocs,
            ruby: Ruby::default(),
            scope: 0,
            in_singleton_class: false,
            test_nesting: Default::default(),
            factory: None,
            locals: IndexSet::default(),
            implicit_parameters: None,
            referenced: FxHashSet::default(),
            depth: 0,
        }
    }

    pub(super) fn text(&self, node: Node<'a>) -> &'a str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    pub(super) fn expr(&mut self, node: Node<'a>) -> Expr {
        if self.depth >= MAX_NESTING {
            if self.ruby.problems.is_empty() {
                let message = format!("code nested more than {MAX_NESTING} deep is not analysed");
                self.ruby.problems.push(Problem::new(line(node), message));
            }
            return Expr::UNKNOWN;
        }
        self.depth += 1;
        let expr = self.dispatch(node);
        self.depth -= 1;
        expr
    }

    fn dispatch(&mut self, node: Node<'a>) -> Expr {
        match node.kind() {
            "identifier" => self.identifier(self.text(node), node),
            "instance_variable" | "class_variable" | "global_variable" | "self" => {
                Expr::Variable(self.text(node).into())
            }
            "constant" | "scope_resolution" => self.constant(node),
            "call" => self.call(node),
            "super" => operation(None, "super", Vec::new(), node),
            "class" | "module" | "singleton_class" | "method" | "singleton_method" => {
                self.declaration(node)
            }
            "assignment" | "operator_assignment" => self.assignment(node),
            "program"
            | "body_statement"
            | "block_body"
            | "then"
            | "else"
            | "do"
            | "begin"
            | "parenthesized_statements"
            | "interpolation"
            | "pattern"
            | "ERROR" => self.sequence(node),
            "if" | "elsif" | "conditional" => self.branch(
                node,
                [Field::Condition, Field::Consequence, Field::Alternative],
            ),
            "unless" => self.branch(
                node,
                [Field::Condition, Field::Alternative, Field::Consequence],
            ),
            "if_modifier" => self.branch(node, [Field::Condition, Field::Body, Field::Alternative]),
            "unless_modifier" => {
                self.branch(node, [Field::Condition, Field::Alternative, Field::Body])
            }
            "case" => self.case(node),
            "case_match" => self.case_with_patterns(node),
            "match_pattern" | "test_pattern" | "for" | "exception_variable" => {
                self.with_pattern(node)
            }
            "alias" => {
                let names = [Field::Name, Field::Alias].map(|field| {
                    let name = node.child_at(field).map_or("", |name| self.text(name));
                    Expr::Symbol(name.trim_start_matches(':').into())
                });
                operation(None, "alias_method", names.into(), node)
            }
            "return" => {
                let mut values = node
                    .named_child(0)
                    .map(|list| self.list(list))
                    .unwrap_or_default();
                Expr::Return(Box::new(match values.len() {
                    0 | 1 => values.pop().unwrap_or_default(),
                    _ => Expr::Array(values),
                }))
            }
            "binary" | "unary" => {
                if let Some(operands) = self.long_chain(node) {
                    return Expr::Other(operands);
                }
                let name = node
                    .child_at(Field::Operator)
                    .map_or("", |operator| self.text(operator));
                let mut operands = self.list(node).into_iter();
                operation(operands.next(), name, operands.collect(), node)
            }
            "element_reference" => {
                let mut parts = self.list(node).into_iter();
                operation(parts.next(), "[]", parts.collect(), node)
            }
            "splat_argument" => operation(self.list(node).pop(), "*", Vec::new(), node),
            "lambda" => {
                let outer_locals = self.locals.len();
                let mut parameters = self.parameters(node.child_at(Field::Parameters));
                let body = node
                    .child_at(Field::Body)
                    .map(|body| self.block(body))
                    .unwrap_or_default();
                self.locals.truncate(outer_locals);
                parameters.extend(body.parameters);
                let block = Some(Box::new(Block {
                    parameters,
                    code: body.code,
                }));
                Expr::Call(Box::new(Call {
                    block,
                    ..Call::bare("lambda", line(node))
                }))
            }
            "array" | "string_array" | "symbol_array" | "right_assignment_list" => {
                Expr::Array(self.list(node))
            }
            "hash" => self.list(node).pop().unwrap_or(Expr::Hash(Vec::new())),
            _ => self
                .literal(node)
                .unwrap_or_else(|| Expr::Other(self.list(node))),
        }
    }

    /// The operands of `a + b + c ...`, if there are more than [`MAX_OPERATOR_CHAIN`].
    fn long_chain(&mut self, node: Node<'a>) -> Option<Vec<Expr>> {
        // Each link takes at least two bytes, which spares most operators the search.
        if node.byte_range().len() < 2 * MAX_OPERATOR_CHAIN {
            return None;
        }
        let left = |link: &Node<'a>| {
            link.child_at(Field::Left)
                .filter(|_| link.kind() == "binary")
        };
        let mut links: Vec<_> = std::iter::successors(Some(node), left).collect();
        if links.len() <= MAX_OPERATOR_CHAIN {
            return None;
        }
        let mut operands = vec![self.expr(links.pop()?)];
        operands.extend(
            links
                .into_iter()
                .rev()
                .map(|link| self.field(link, Field::Right)),
        );
        Some(operands)
    }

    pub(super) fn field(&mut self, node: Node<'a>, field: Field) -> Expr {
        node.child_at(field)
            .map(|child| self.expr(child))
            .unwrap_or_default()
    }

    /// The children of `node`, with runs of pairs gathered into a hash.
    pub(super) fn list(&mut self, node: Node<'a>) -> Vec<Expr> {
        let mut items = Vec::new();
        let mut pairs = Vec::new();
        for child in node.named_children(&mut node.walk()) {
            match child.kind() {
                "comment" | "heredoc_body" | "empty_statement" => {}
                "pair" => pairs.push(self.pair(child)),
                "hash_splat_argument" => {
                    let splat = operation(self.list(child).pop(), "**", Vec::new(), child);
                    pairs.push((Expr::Nil, splat));
                }
                // A block is no argument, but it still refers to its constants.
                "block_argument" => drop(self.expr(child)),
                _ => items.push(self.expr(child)),
            }
        }
        if !pairs.is_empty() {
            items.push(Expr::Hash(pairs));
        }
        items
    }

    fn pair(&mut self, node: Node<'a>) -> (Expr, Expr) {
        let key = self.field(node, Field::Key);
        match (node.child_at(Field::Value), node.child_at(Field::Key)) {
            (None, Some(name)) => (key, self.identifier(self.text(name), name)),
            _ => (key, self.field(node, Field::Value)),
        }
    }

    fn sequence(&mut self, node: Node<'a>) -> Expr {
        let mut statements = Vec::new();
        let mut handlers = Vec::new();
        for child in node.named_children(&mut node.walk()) {
            match child.kind() {
                "comment" | "empty_statement" | "heredoc_body" | "uninterpreted" => {}
                "rescue" | "ensure" => handlers.push(self.expr(child)),
                _ => statements.push(self.expr(child)),
            }
        }
        statements.retain(|statement| *statement != Expr::UNKNOWN || node.named_child_count() == 1);
        let code = if statements.len() == 1 {
            statements.remove(0)
        } else {
            Expr::Sequence(statements)
        };
        if handlers.is_empty() {
            code
        } else {
            Expr::If(Box::new([Expr::UNKNOWN, code, Expr::Other(handlers)]))
        }
    }

    fn identifier(&mut self, name: &'a str, node: Node<'a>) -> Expr {
        if self.locals.contains(name) || self.use_implicit_parameter(name) {
            Expr::Variable(name.into())
        } else {
            operation(None, name, Vec::new(), node)
        }
    }

    fn constant(&mut self, node: Node<'a>) -> Expr {
        let name = self.text(node);
        if !is_constant_path(name) {
            return Expr::Other(vec![self.field(node, Field::Scope)]);
        }
        if self.referenced.insert((self.scope, name)) {
            self.ruby.references.push(Reference {
                scope: self.scope,
                name: name.into(),
                line: line(node),
            });
        }
        Expr::Constant(Box::new((name.into(), line(node))))
    }

    fn call(&mut self, node: Node<'a>) -> Expr {
        let method = node.child_at(Field::Method);
        let name = method.map_or("call", |method| self.text(method));
        let call = Call {
            receiver: node
                .child_at(Field::Receiver)
                .map(|receiver| self.expr(receiver)),
            arguments: node
                .child_at(Field::Arguments)
                .map(|list| self.list(list))
                .unwrap_or_default(),
            ..Call::bare(name, line(method.unwrap_or(node)))
        };
        self.finish_call(call, node)
    }

    pub(super) fn block(&mut self, node: Node<'a>) -> Block {
        let declared = node.child_at(Field::Parameters);
        let may_be_implicit = declared.is_none() && matches!(node.kind(), "block" | "do_block");
        let outer_implicit = std::mem::replace(
            &mut self.implicit_parameters,
            may_be_implicit.then(Vec::new),
        );
        let outer_locals = self.locals.len();
        let parameters = self.parameters(declared);
        let code = self.field(node, Field::Body);
        self.locals.truncate(outer_locals);
        let implicit = std::mem::replace(&mut self.implicit_parameters, outer_implicit);
        Block {
            parameters: implicit.unwrap_or(parameters),
            code,
        }
    }

    fn parameters(&mut self, list: Option<Node<'a>>) -> Vec<Parameter> {
        let Some(list) = list else { return Vec::new() };
        let mut parameters = Vec::new();
        for node in list.named_children(&mut list.walk()) {
            let name = self.text(node.child_at(Field::Name).unwrap_or(node));
            // A default value still refers to its constants.
            self.field(node, Field::Value);
            self.locals.insert(name);
            let kind = match node.kind() {
                "identifier" => ParameterKind::Required,
                "destructured_parameter" => {
                    self.bind(node);
                    ParameterKind::Required
                }
                "optional_parameter" => ParameterKind::Optional,
                "splat_parameter" | "forward_parameter" => ParameterKind::Rest,
                "keyword_parameter" if node.child_at(Field::Value).is_some() => {
                    ParameterKind::Keyword
                }
                "keyword_parameter" => ParameterKind::RequiredKeyword,
                "hash_splat_parameter" => ParameterKind::KeywordRest,
                _ => continue,
            };
            parameters.push(Parameter {
                name: name.into(),
                kind,
            });
        }
        parameters
    }

    fn assignment(&mut self, node: Node<'a>) -> Expr {
        let Some(target) = node.child_at(Field::Left) else {
            return Expr::UNKNOWN;
        };
        let value = self
            .class_made_by_call(target, node)
            .unwrap_or_else(|| self.field(node, Field::Right));
        self.assign(target, value, node)
    }

    /// Gives `value` to `target`, in the assignment `node`.
    pub(super) fn assign(&mut self, target: Node<'a>, mut value: Expr, node: Node<'a>) -> Expr {
        let name = self.text(target);
        match target.kind() {
            "constant" | "scope_resolution" => {
                // `Tax::RATE = 1` refers to `Tax`.
                self.field(target, Field::Scope);
                self.assign_constant(name, value, node)
            }
            "identifier" | "instance_variable" | "class_variable" | "global_variable" => {
                self.locals.insert(name);
                if let Some(operator) = node.child_at(Field::Operator) {
                    let operator = self.text(operator).trim_end_matches('=');
                    value = operation(
                        Some(Expr::Variable(name.into())),
                        operator,
                        vec![value],
                        node,
                    );
                }
                Expr::Assign(Box::new((name.into(), value)))
            }
            "left_assignment_list" => self.multiple_assignment(target, value),
            _ => match self.expr(target) {
                Expr::Call(mut setter) => {
                    setter.name.push('=');
                    setter.arguments.push(value);
                    Expr::Call(setter)
                }
                other => Expr::Other(vec![other, value]),
            },
        }
    }

    fn branch(&mut self, node: Node<'a>, fields: [Field; 3]) -> Expr {
        Expr::If(Box::new(fields.map(|field| self.field(node, field))))
    }

    fn case(&mut self, node: Node<'a>) -> Expr {
        let subject = node.child_at(Field::Value).map(|value| self.expr(value));
        let mut case = Case {
            subject,
            arms: Vec::new(),
            otherwise: Expr::Nil,
        };
        for arm in node.named_children(&mut node.walk()) {
            match arm.kind() {
                "when" => {
                    let patterns = arm
                        .children_by_field_name("pattern", &mut arm.walk())
                        .map(|it| self.expr(it))
                        .collect();
                    case.arms.push((patterns, self.field(arm, Field::Body)));
                }
                "else" => case.otherwise = self.expr(arm),
                _ => {}
            }
        }
        Expr::Case(Box::new(case))
    }
}

fn operation(receiver: Option<Expr>, name: &str, arguments: Vec<Expr>, node: Node<'_>) -> Expr {
    Expr::Call(Box::new(Call {
        receiver,
        arguments,
        ..Call::bare(name, line(node))
    }))
}

/// Tells `A::B` from `self.class::B`.
pub(super) fn is_constant_path(text: &str) -> bool {
    let is_constant = |part: &str| {
        part.starts_with(char::is_uppercase)
            && part.chars().all(|c| c == '_' || c.is_alphanumeric())
    };
    text.trim_start_matches("::").split("::").all(is_constant)
}
