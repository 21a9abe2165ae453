//! What a Ruby file declares, and the code of each declaration.

mod declare;
mod examples;
mod expr;
mod fields;
mod heredocs;
mod literal;
mod lower;
mod parse;
mod queries;
mod trees;
mod turnip;
mod variables;

use std::ops::RangeInclusive;

pub use examples::runs_shared_examples;
pub use expr::{Block, Call, Case, Expr, Parameter, ParameterKind, Regex};
use serde::{Deserialize, Serialize};
use tree_sitter::Node;

use super::{Name, packed::Packed};
use crate::base::diagnostic::Problem;

/// Code nested deeper than this is reported and left out.
pub const MAX_NESTING: usize = 200;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Ruby {
    /// The top level, then each `class` and `module`, outer ones first.
    pub scopes: Vec<Scope>,
    /// The top level first.
    pub bodies: Vec<Body>,
    pub assignments: Vec<Assignment>,
    /// The first use of each constant in each scope.
    pub references: Vec<Reference>,
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    /// As written, such as `A::B`.
    pub name: Name,
    pub parent: usize,
    pub superclass: Option<Name>,
    /// What it includes, extends and prepends.
    pub mixins: Vec<Name>,
    /// Whether it holds more than other classes and modules.
    pub has_content: bool,
    pub line: u32,
}

/// Code that runs as one piece.
#[derive(Debug, Serialize, Deserialize)]
pub struct Body {
    pub role: Role,
    pub scope: usize,
    pub lines: RangeInclusive<u32>,
    pub block: Packed<Block>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Role {
    /// The statements of a scope itself, and so all of a template.
    Scope,
    Method {
        name: Name,
        singleton: bool,
    },
    /// The pattern of one of Turnip's steps is a call of `step` with its description.
    Step {
        pattern: Expr,
    },
    /// Each string is a tag expression, and all must hold.
    Hook {
        tags: Vec<Name>,
    },
    Factory {
        names: Vec<Name>,
        class: Option<Name>,
        parent: Option<Name>,
    },
    /// A `describe` or `context`, or shared examples, which run only where they are included.
    Group {
        title: Name,
        described: Option<Name>,
        is_shared: bool,
    },
    Example {
        title: Name,
    },
    /// A `before` or `setup` block, or a `let` or `subject`, which has a name.
    SetUp {
        name: Option<Name>,
    },
    /// A `ParameterType`, an old `Transform`, which has no name, or a placeholder of Turnip's, named `:name`.
    ParameterType {
        name: Option<Name>,
        pattern: Expr,
    },
}

/// `NAME = value`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assignment {
    pub scope: usize,
    pub name: Name,
    pub value: Expr,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    pub scope: usize,
    pub name: Name,
    pub line: u32,
}

/// Which calls declare something.
#[derive(Clone, Copy, PartialEq)]
enum Vocabulary {
    Application,
    Examples,
    TestSupport,
}

impl Ruby {
    /// Reads application code.
    pub fn parse(source: &str) -> Self {
        Self::read(source, Vocabulary::Application)
    }

    /// Reads test code, which may also define steps, hooks and factories.
    pub fn parse_test(source: &str) -> Self {
        Self::read(source, Vocabulary::TestSupport)
    }

    /// Reads a file of RSpec or Minitest, which needs none of the queries.
    pub fn parse_examples(source: &str) -> Self {
        Self::read(source, Vocabulary::Examples)
    }

    fn read(source: &str, vocabulary: Vocabulary) -> Self {
        let parsed = parse::Parsed::of(source);
        let (root, source) = (parsed.tree.root_node(), &*parsed.source);
        let heredocs = heredocs::Heredocs::find(root, source);
        let misread = root
            .has_error()
            .then(|| first_error(root))
            .or(heredocs.nested);
        let marks = if vocabulary == Vocabulary::TestSupport {
            queries::Marks::find(root, source)
        } else {
            queries::Marks::default()
        };
        let mut lowering = lower::Lowering::new(source, marks, heredocs);
        if vocabulary != Vocabulary::Application {
            lowering.test_nesting = examples::TestNesting::OutsideGroups;
        }
        let mut ruby = lowering.file(root);
        if let Some(node) = misread {
            let message = "cannot parse the Ruby here, so the code around it may be missed";
            ruby.problems.push(Problem::new(line(node), message));
        }
        ruby
    }

    /// The statements outside any class or method.
    pub fn top_level(&self) -> &Expr {
        &self.bodies[0].block.code
    }
}

impl Body {
    /// Whether a call with `count` arguments fits. Keywords count as one argument.
    pub fn accepts(&self, count: usize) -> bool {
        let of = |kind| {
            self.block
                .parameters
                .iter()
                .filter(|parameter| parameter.kind == kind)
                .count()
        };
        let least = of(ParameterKind::Required);
        let mut parameters = self.block.parameters.iter();
        let has_keywords = parameters.any(|parameter| parameter.kind.is_keyword());
        let most = least + of(ParameterKind::Optional) + usize::from(has_keywords);
        count >= least && (count <= most || of(ParameterKind::Rest) > 0)
    }
}

fn first_error(mut node: Node<'_>) -> Node<'_> {
    while let Some(child) = node.children(&mut node.walk()).find(Node::has_error) {
        node = child;
    }
    node
}

fn line(node: Node<'_>) -> u32 {
    node.start_position().row as u32 + 1
}

#[cfg(test)]
mod modern_tests;
#[cfg(test)]
mod tests;
