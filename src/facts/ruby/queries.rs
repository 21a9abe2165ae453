//! Runs the files of `queries/`, which recognise the vocabulary of test code.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use tree_sitter::{Node, Query, QueryCursor, StreamingIterator};

/// A query takes longer to compile than a warm prediction takes to read its files, so each is compiled
/// only once some file has a word that it needs.
struct LazyQuery {
    words: &'static [&'static str],
    source: &'static str,
    compiled: OnceLock<Query>,
}

static QUERIES: [LazyQuery; 4] = [
    LazyQuery::new(
        &[""],
        concat!(
            include_str!("../../../queries/step_definitions.scm"),
            include_str!("../../../queries/heredocs.scm")
        ),
    ),
    LazyQuery::new(&["Before", "After", "Around"], include_str!("../../../queries/hooks.scm")),
    LazyQuery::new(
        &["factory", "Fabricator", "Factory.define", "blueprint"],
        include_str!("../../../queries/factories.scm"),
    ),
    LazyQuery::new(&["ParameterType", "Transform"], include_str!("../../../queries/parameter_types.scm")),
];

impl LazyQuery {
    const fn new(words: &'static [&'static str], source: &'static str) -> Self {
        Self { words, source, compiled: OnceLock::new() }
    }

    fn for_text(&self, text: &str) -> Option<&Query> {
        let compile = || {
            Query::new(&tree_sitter_ruby::LANGUAGE.into(), self.source)
                .expect("the tests compile the queries")
        };
        self.words.iter().any(|word| text.contains(word)).then(|| self.compiled.get_or_init(compile))
    }
}

#[derive(Clone, Copy)]
pub enum Mark {
    Step,
    Hook,
    Factory,
    ParameterType,
}

/// What the queries found, by node id.
#[derive(Default)]
pub struct Marks<'tree> {
    pub calls: FxHashMap<usize, Mark>,
    /// The body of each heredoc, by its opening.
    pub heredocs: FxHashMap<usize, Node<'tree>>,
}

impl<'tree> Marks<'tree> {
    pub fn find(root: Node<'tree>, source: &str) -> Self {
        let mut calls = FxHashMap::default();
        let (mut openings, mut bodies) = (Vec::new(), Vec::new());
        let mut cursor = QueryCursor::new();
        cursor.set_max_start_depth(Some(super::MAX_NESTING as u32));
        for query in QUERIES.iter().filter_map(|it| it.for_text(source)) {
            let mut matches = cursor.matches(query, root, source.as_bytes());
            while let Some(found) = matches.next() {
                for capture in found.captures() {
                    let node = capture.node;
                    match query.capture_names()[capture.index as usize] {
                        "step" => _ = calls.insert(node.id(), Mark::Step),
                        "hook" => _ = calls.insert(node.id(), Mark::Hook),
                        "factory" => _ = calls.insert(node.id(), Mark::Factory),
                        "parameter_type" => _ = calls.insert(node.id(), Mark::ParameterType),
                        "heredoc_opening" => openings.push(node.id()),
                        "heredoc_body" => bodies.push(node),
                        _ => {}
                    }
                }
            }
        }
        Self { calls, heredocs: openings.into_iter().zip(bodies).collect() }
    }
}
