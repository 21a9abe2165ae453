//! Lowers the less common ways to bind a variable, so that its uses are not taken for calls:
//! patterns, multiple assignment, and the implicit parameters of blocks.

use tree_sitter::Node;

use super::{
    Block, Call, Case, Expr, Parameter, ParameterKind,
    fields::{ChildAt, Field},
    line,
    lower::Lowering,
};

/// The parameters that a block may use without declaring them.
const NUMBERED: [&str; 9] = ["_1", "_2", "_3", "_4", "_5", "_6", "_7", "_8", "_9"];

impl<'a> Lowering<'a> {
    /// Declares every variable that a pattern, or a list of targets such as `a, (b, *c)`, binds.
    pub(super) fn bind(&mut self, pattern: Node<'a>) {
        let mut pending = vec![pattern];
        while let Some(node) = pending.pop() {
            match node.kind() {
                "identifier" => {
                    self.locals.insert(self.text(node));
                }
                "keyword_pattern" => match node.child_at(Field::Value) {
                    Some(value) => pending.push(value),
                    None => {
                        self.locals.insert(self.text(node).trim_end_matches(':'));
                    }
                },
                "call"
                | "element_reference"
                | "expression_reference_pattern"
                | "interpolation"
                | "lambda" => {}
                _ => pending.extend(node.named_children(&mut node.walk())),
            }
        }
    }

    /// A construct whose `pattern` binds variables, such as `value => {name:}` or a `for` loop.
    pub(super) fn with_pattern(&mut self, node: Node<'a>) -> Expr {
        self.bind(node.child_at(Field::Pattern).unwrap_or(node));
        Expr::Other(self.list(node))
    }

    /// `case ... in`. Whether a pattern matches is left unknown.
    pub(super) fn case_with_patterns(&mut self, node: Node<'a>) -> Expr {
        let subject = Some(self.field(node, Field::Value));
        let mut arms = Vec::new();
        for arm in node.children_by_field_name("clauses", &mut node.walk()) {
            if let Some(pattern) = arm.child_at(Field::Pattern) {
                self.bind(pattern);
            }
            let test = vec![
                self.field(arm, Field::Pattern),
                self.field(arm, Field::Guard),
            ];
            arms.push((vec![Expr::Other(test)], self.field(arm, Field::Body)));
        }
        Expr::Case(Box::new(Case {
            subject,
            arms,
            otherwise: self.field(node, Field::Else),
        }))
    }

    /// `a, B, c.d = value`. Which part of the value each target gets is left unknown.
    pub(super) fn multiple_assignment(&mut self, targets: Node<'a>, value: Expr) -> Expr {
        self.bind(targets);
        let mut parts = vec![value];
        for target in targets.named_children(&mut targets.walk()) {
            parts.push(self.assign(target, Expr::UNKNOWN, target));
        }
        Expr::Other(parts)
    }

    /// Notes a use of `it` or `_1` in a block without parameters, and says whether `name` is one.
    pub(super) fn use_implicit_parameter(&mut self, name: &'a str) -> bool {
        let Some(parameters) = &mut self.implicit_parameters else {
            return false;
        };
        let needed: &[&str] = match NUMBERED.iter().position(|numbered| *numbered == name) {
            Some(index) => &NUMBERED[..=index],
            None if name == "it" => &["it"],
            None => return false,
        };
        if needed.len() > parameters.len() {
            *parameters = needed.iter().copied().map(required).collect();
        }
        true
    }

    /// The block that `&:name` stands for among the arguments of `call`.
    pub(super) fn symbol_block(&self, call: Node<'a>) -> Option<Block> {
        let arguments = call.child_at(Field::Arguments)?;
        if !self.text(arguments).contains("&:") {
            return None;
        }
        let symbol = arguments
            .named_children(&mut arguments.walk())
            .find(|argument| argument.kind() == "block_argument")?
            .named_child(0)
            .filter(|value| value.kind() == "simple_symbol")?;
        Some(Block {
            parameters: vec![required(NUMBERED[0])],
            code: Expr::Call(Box::new(Call {
                receiver: Some(Expr::Variable(NUMBERED[0].into())),
                ..Call::bare(self.text(symbol).trim_start_matches(':'), line(symbol))
            })),
        })
    }
}

fn required(name: &str) -> Parameter {
    Parameter {
        name: name.into(),
        kind: ParameterKind::Required,
    }
}
