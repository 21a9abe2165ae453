//! Lifts the groups, examples and set-up of RSpec and Minitest out of the code around them.
//!
//! Each becomes a body of its own. They nest as their lines do.

use itertools::Itertools;
use tree_sitter::Node;

use super::{
    Block, Body, Call, Expr, Role, Ruby,
    fields::{ChildAt, Field},
    lower::Lowering,
};
use crate::syntax::Name;

/// Where in a file of tests the lowering is.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum TestNesting {
    /// In application code, or within an example or its set-up.
    #[default]
    NoExamples,
    OutsideGroups,
    InGroup,
}

impl<'a> Lowering<'a> {
    /// Declares the block of `call` if it is a group, an example or set-up, and says whether it was.
    pub(super) fn declare_test_block(&mut self, call: &mut Call, node: Node<'a>) -> bool {
        let block = node.child_at(Field::Block);
        let has_block = block.is_some();
        let Some(role) = self.test_role(call, has_block) else {
            return false;
        };
        let (outer_nesting, outer_locals) = (self.test_nesting, self.locals.len());
        self.test_nesting = match role {
            Role::Group { .. } => TestNesting::InGroup,
            _ => TestNesting::NoExamples,
        };
        let mut block = block.map(|block| self.block(block)).unwrap_or_default();
        if runs_shared_examples(&call.name) {
            let code = Expr::Sequence(vec![Expr::Call(Box::new(call.clone())), block.code]);
            block = Block { code, ..block };
        }
        self.test_nesting = outer_nesting;
        self.locals.truncate(outer_locals);
        call.lifted_block = has_block.then_some(self.ruby.bodies.len() as u32);
        self.declare(role, block, node);
        true
    }

    fn test_role(&self, call: &Call, has_block: bool) -> Option<Role> {
        let is_bare = call
            .receiver
            .as_ref()
            .is_none_or(|receiver| receiver.class_name() == Some("RSpec"));
        // A factory's attributes may have any of these names.
        if self.test_nesting == TestNesting::NoExamples || !is_bare || self.factory.is_some() {
            return None;
        }
        let first = call.arguments.first();
        let is_in_group = self.test_nesting == TestNesting::InGroup || self.scope != 0;
        let group = |is_shared| Role::Group {
            title: title(call),
            described: first
                .filter(|first| matches!(first, Expr::Constant(_)))
                .and_then(Expr::class_name)
                .map(Name::from),
            is_shared,
        };
        let named = |name: Option<&str>| Role::SetUp {
            name: name.map(Name::from),
        };
        Some(match call.name.as_str() {
            "include_context" if is_in_group => named(None),
            name if is_in_group && runs_shared_examples(name) => {
                Role::Example { title: title(call) }
            }
            _ if !has_block => return None,
            "describe" | "context" | "feature" | "fdescribe" | "xdescribe" | "fcontext"
            | "xcontext"
                if first.is_some() =>
            {
                group(false)
            }
            "shared_examples" | "shared_examples_for" | "shared_context" => group(true),
            _ if !is_in_group => return None,
            "it" | "its" | "specify" | "scenario" | "example" | "test" | "should" | "fit"
            | "xit" | "xscenario" => Role::Example { title: title(call) },
            // Projects wrap Minitest's `test`, as in `view_test "shows the title"`.
            name if name.ends_with("_test") && first.is_some() => {
                Role::Example { title: title(call) }
            }
            "let" | "let!" | "let_it_be" | "given" | "given!" => named(first.and_then(Expr::text)),
            "subject" | "subject!" => named(first.and_then(Expr::text).or(Some("subject"))),
            "before" | "background" | "setup" | "around" => named(None),
            _ => return None,
        })
    }
}

/// Whether a method of this name runs a shared group where it is called.
pub fn runs_shared_examples(name: &str) -> bool {
    matches!(
        name,
        "it_behaves_like" | "it_should_behave_like" | "include_examples" | "include_context"
    )
}

/// The texts and class names among the arguments, without what is interpolated in them.
fn title(call: &Call) -> Name {
    let parts = call.arguments.iter().flat_map(|argument| match argument {
        Expr::Interpolated(parts) => parts.as_slice(),
        other => std::slice::from_ref(other),
    });
    parts
        .filter_map(Expr::class_name)
        .map(str::trim)
        .join(" ")
        .into()
}

impl Body {
    /// The title of an example, which in Minitest may be the name of a method.
    pub fn example_title(&self) -> Option<&str> {
        match &self.role {
            Role::Example { title } => Some(title),
            Role::Method { name, .. } if name.starts_with("test_") => Some(name),
            _ => None,
        }
    }

    pub fn is_set_up(&self) -> bool {
        match &self.role {
            Role::SetUp { .. } => true,
            Role::Method { name, .. } => name == "setup",
            _ => false,
        }
    }

    /// Whether `inner` is written within this body.
    pub fn holds(&self, inner: &Self) -> bool {
        self.lines.start() <= inner.lines.start() && inner.lines.end() <= self.lines.end()
    }
}

impl Ruby {
    /// `call` as it was written, if its block has been lifted out.
    pub fn with_block_put_back(&self, call: &Call) -> Option<Call> {
        let mut block = Block::clone(&self.bodies[call.lifted_block? as usize].block);
        if let (true, [_call, own_code]) = (runs_shared_examples(&call.name), block.code.items()) {
            block.code = own_code.clone();
        }
        Some(Call {
            block: Some(Box::new(block)),
            lifted_block: None,
            ..call.clone()
        })
    }

    /// The groups around a body, innermost first.
    pub fn groups_around<'a>(&'a self, inner: &'a Body) -> impl Iterator<Item = &'a Body> {
        // A group is declared after all that it holds.
        let groups = self
            .bodies
            .iter()
            .filter(|body| matches!(body.role, Role::Group { .. }));
        groups.filter(move |group| group.holds(inner))
    }

    /// Each set-up block with the group or class that it serves, in the order of the file.
    pub fn set_up_blocks(&self) -> impl Iterator<Item = (usize, &Body, &Body)> {
        let blocks = self
            .bodies
            .iter()
            .enumerate()
            .filter(|(_, body)| body.is_set_up());
        blocks.filter_map(|(index, block)| {
            let is_class = |body: &&Body| body.role == Role::Scope && body.scope == block.scope;
            let owner = self
                .groups_around(block)
                .next()
                .or_else(|| self.bodies.iter().find(is_class))?;
            Some((index, block, owner))
        })
    }
}
