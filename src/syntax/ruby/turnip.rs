//! Recognises the step definitions and placeholders of Turnip, which runs Gherkin within RSpec.

use std::iter::successors;

use tree_sitter::Node;

use super::{
    Block, Call, Expr, Role,
    fields::{ChildAt, Field},
    lower::Lowering,
};

impl<'a> Lowering<'a> {
    /// Declares what `call` defines, if it is Turnip's `step` or `placeholder`, and says whether it is.
    pub(super) fn declare_for_turnip(&mut self, call: &Call, node: Node<'a>) -> bool {
        let is_candidate =
            call.receiver.is_none() && (call.name == "step" || call.name == "placeholder");
        if !is_candidate || !self.is_where_steps_are_defined(node) {
            return false;
        }
        let step = |description: &Expr| Role::Step {
            pattern: Expr::Call(Box::new(Call {
                arguments: vec![description.clone()],
                ..call.clone()
            })),
        };
        let block = node.child_at(Field::Block);
        let (role, block) = match (call.name.as_str(), &call.arguments[..], block) {
            ("step", [description], Some(block)) => (step(description), self.block(block)),
            ("step", [Expr::Symbol(method), description @ Expr::String(_)], None) => {
                let code = Expr::Call(Box::new(Call {
                    name: method.clone(),
                    arguments: Vec::new(),
                    ..call.clone()
                }));
                (
                    step(description),
                    Block {
                        code,
                        ..Block::default()
                    },
                )
            }
            ("placeholder", [Expr::Symbol(name)], Some(block)) => {
                let block = self.block(block);
                let role = Role::ParameterType {
                    name: Some(format!(":{name}").into()),
                    pattern: alternatives(&block),
                };
                (role, block)
            }
            _ => return false,
        };
        self.declare(role, block, node);
        true
    }

    /// Whether a statement is at the top level, in a module or in `steps_for`. Anywhere else, `step`
    /// runs a step or belongs to another library.
    fn is_where_steps_are_defined(&self, statement: Node<'a>) -> bool {
        let mut holders = successors(statement.parent(), Node::parent);
        let holder =
            holders.find(|node| matches!(node.kind(), "call" | "class" | "method" | "module"));
        holder.is_none_or(|holder| {
            let method = holder.child_at(Field::Method);
            holder.kind() == "module" || method.is_some_and(|name| self.text(name) == "steps_for")
        })
    }
}

/// The patterns of a placeholder's `match` calls, with `nil` for its `default`.
fn alternatives(block: &Block) -> Expr {
    let patterns = block
        .code
        .items()
        .iter()
        .filter_map(|statement| match statement {
            Expr::Call(call) if call.name == "match" => call.arguments.first().cloned(),
            Expr::Call(call) if call.name == "default" => Some(Expr::Nil),
            _ => None,
        });
    Expr::Array(patterns.collect())
}
