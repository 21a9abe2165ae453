//! Runs the files of `queries/`, which recognise the vocabulary of test code.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use tree_sitter::{Node, Query, QueryCursor, StreamingIterator};

/// Each query costs a walk over the whole grammar to compile, so they are joined into one. A pattern that
/// names a node's children costs several more, so they look at the text with which a call starts.
static QUERY: LazyLock<Query> = LazyLock::new(|| {
    let source = concat!(
        include_str!("../../../queries/step_definitions.scm"),
        include_str!("../../../queries/hooks.scm"),
        include_str!("../../../queries/parameter_types.scm"),
        include_str!("../../../queries/factories.scm"),
    );
    Query::new(&tree_sitter_ruby::LANGUAGE.into(), source).expect("the tests compile the queries")
});

#[derive(Clone, Copy)]
pub enum Mark {
    Step,
    Hook,
    Factory,
    ParameterType,
}

/// What the queries found, by node id.
#[derive(Default)]
pub struct Marks {
    pub calls: FxHashMap<usize, Mark>,
}

impl Marks {
    pub fn find(root: Node<'_>, source: &str) -> Self {
        let mut calls = FxHashMap::default();
        let mut cursor = QueryCursor::new();
        cursor.set_max_start_depth(Some(super::MAX_NESTING as u32));
        let mut matches = cursor.matches(&QUERY, root, source.as_bytes());
        while let Some(found) = matches.next() {
            for capture in found.captures() {
                let node = capture.node;
                match QUERY.capture_names()[capture.index as usize] {
                    "step" => _ = calls.insert(node.id(), Mark::Step),
                    "hook" => _ = calls.insert(node.id(), Mark::Hook),
                    "factory" => _ = calls.insert(node.id(), Mark::Factory),
                    "parameter_type" => _ = calls.insert(node.id(), Mark::ParameterType),
                    other => unreachable!("no query captures @{other}"),
                }
            }
        }
        Self { calls }
    }
}
