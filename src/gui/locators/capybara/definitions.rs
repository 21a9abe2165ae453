//! Finds a locator's literal where a name holds it: in a constant, a variable, a `let`, a page
//! object or a helper such as `selector_for`.
//!
//! The locator's text is known, as the test has just used it. So nothing is evaluated: the names
//! that the finder's line mentions are followed, and the one literal with that text is its source.

use std::{collections::BTreeSet, rc::Rc};

use itertools::Itertools;
use tree_sitter::Node;

use super::{
    methods,
    ruby::{self, Literal, RubyFile},
};
use crate::gui::locators::{
    locator::Locator,
    source::{SHARED, Source},
};

/// How many definitions may stand between a finder and its literal.
const MOST_HOPS: usize = 3;

const AMBIGUOUS: &str =
    "the locator is written in several places, and taiti cannot tell which is meant";

/// A node in one of the project's files.
#[derive(Clone, Copy)]
pub struct Spot<'a> {
    pub ruby: &'a RubyFile,
    pub node: Node<'a>,
}

/// A literal with the locator's text, and the name whose definition holds it.
struct Found<'a> {
    spot: Spot<'a>,
    literal: Literal,
    name: Spot<'a>,
}

impl<'a> Spot<'a> {
    fn name(self) -> &'a str {
        self.ruby.text(self.node).trim_start_matches(':')
    }

    fn at(self, node: Node<'a>) -> Self {
        Self { node, ..self }
    }
}

/// The literal that `names` lead to. `project` holds the files that may define them.
pub fn find<'a>(
    names: Vec<Spot<'a>>,
    project: &'a [Rc<RubyFile>],
    locator: &Locator,
) -> Option<Source> {
    let mut clues: BTreeSet<_> = names.iter().map(|name| name.name()).collect();
    let mut names = names;
    for _ in 0..MOST_HOPS {
        let (mut found, mut further) = (Vec::new(), Vec::new());
        for name in names {
            for definition in definitions(name, project) {
                for node in
                    ruby::descendants(definition.node, |_| true).filter(|node| is_result(*node))
                {
                    let spot = definition.at(node);
                    let literal = spot.ruby.literal(node, &locator.text);
                    found.extend(literal.map(|literal| Found {
                        spot,
                        literal,
                        name,
                    }));
                }
                further.extend(ruby::names_in(definition.node).map(|node| definition.at(node)));
            }
        }
        if !found.is_empty() {
            return Some(choose(found, &clues, project, locator));
        }
        further.retain(|name| clues.insert(name.name()));
        names = further;
    }
    None
}

/// The values that are given to `name`. A local variable hides every other definition.
fn definitions<'a>(name: Spot<'a>, project: &'a [Rc<RubyFile>]) -> Vec<Spot<'a>> {
    if name.node.kind() == "simple_symbol" {
        return Vec::new();
    }
    if let Some(scope) = local_scope(name) {
        return values_below(name.at(scope), name.name());
    }
    if ruby::declaring_scope(name.ruby, name.node).is_some() {
        return Vec::new();
    }
    let is_local = |value: &Spot| {
        let left = value
            .node
            .parent()
            .and_then(|assignment| assignment.child_by_field_name("left"));
        left.is_some_and(|left| left.kind() == "identifier")
    };
    let values =
        roots_that_mention(name.name(), project).flat_map(|root| values_below(root, name.name()));
    values.filter(|value| !is_local(value)).collect()
}

/// The nearest body that assigns to the variable before it is used here.
fn local_scope(name: Spot) -> Option<Node> {
    let assigns = |statement: Node| {
        statement.kind() == "assignment"
            && name.node.kind() == "identifier"
            && name.ruby.field(statement, "left") == name.name()
            && statement.end_byte() <= name.node.start_byte()
    };
    ruby::ancestors(name.node).find(|scope| scope.named_children(&mut scope.walk()).any(assigns))
}

fn roots_that_mention<'a>(
    name: &str,
    project: &'a [Rc<RubyFile>],
) -> impl Iterator<Item = Spot<'a>> {
    let files = project
        .iter()
        .filter(move |ruby| ruby.file.text.contains(name));
    files.map(|ruby| Spot {
        ruby,
        node: ruby.tree.root_node(),
    })
}

fn values_below<'a>(root: Spot<'a>, name: &str) -> Vec<Spot<'a>> {
    let ruby = root.ruby;
    let value = |node: Node<'a>| match node.kind() {
        "assignment" | "operator_assignment" if ruby.field(node, "left") == name => {
            node.child_by_field_name("right")
        }
        "method" | "singleton_method" if ruby.field(node, "name") == name => {
            node.child_by_field_name("body")
        }
        "call" if declares(root.at(node)) == Some(name) => Some(node),
        _ => None,
    };
    ruby::descendants(root.node, |_| true)
        .filter_map(value)
        .map(|node| root.at(node))
        .collect()
}

/// The name that a call defines, as RSpec's `let(:name)` and SitePrism's `element :name` do.
fn declares(call: Spot<'_>) -> Option<&str> {
    let method = call.ruby.field(call.node, "method");
    let is_declaration = matches!(
        method,
        "let" | "let!" | "element" | "elements" | "section" | "sections"
    );
    let first = *ruby::arguments_of(call.node).first()?;
    (is_declaration && first.kind() == "simple_symbol").then(|| call.at(first).name())
}

/// A hash's key and the pattern of a `when` choose a locator, but are none.
fn is_result(node: Node) -> bool {
    let is_chooser = |parent: Node| {
        parent.kind() == "pattern" || parent.child_by_field_name("key") == Some(node)
    };
    node.kind() == "string" && !node.parent().is_some_and(is_chooser)
}

fn choose(
    found: Vec<Found>,
    clues: &BTreeSet<&str>,
    project: &[Rc<RubyFile>],
    locator: &Locator,
) -> Source {
    // Of several, the one whose key, branch or class the finder's line names is meant.
    let fit = |found: &Found| {
        let ruby = found.spot.ruby;
        let labels = ruby::ancestors(found.spot.node)
            .flat_map(|outer| ["key", "pattern", "name"].map(|field| ruby.field(outer, field)));
        let named = labels
            .filter(|label| clues.contains(label.trim_matches([':', '\'', '"'])))
            .count();
        (named, ruby.file.path == found.name.ruby.file.path)
    };
    let place = |found: &Found| {
        (
            found.spot.ruby.file.path.clone(),
            found.spot.node.start_byte(),
        )
    };
    let best = found.into_iter().unique_by(place).max_set_by_key(fit);
    let Found {
        spot,
        literal: (range, quoting),
        name,
    } = &best[0];
    let file = &spot.ruby.file;
    let is_selector = locator.is_css() || locator.is_xpath();
    if best.len() > 1 {
        Source::fixed(file, file.line_at(range.start), AMBIGUOUS)
    } else if !is_selector && serves_as_value(*name, project) {
        Source::fixed(file, file.line_at(range.start), SHARED)
    } else {
        Source::at(file, range.clone(), *quoting)
    }
}

/// Whether a name that holds a caption is also typed, expected or put into another text somewhere.
fn serves_as_value<'a>(name: Spot<'a>, project: &'a [Rc<RubyFile>]) -> bool {
    let scopes = match local_scope(name) {
        Some(scope) => vec![name.at(scope)],
        None => roots_that_mention(name.name(), project).collect(),
    };
    scopes.into_iter().any(|scope| {
        ruby::mentions(scope.ruby, scope.node, name.name())
            .any(|mention| is_value(scope.at(mention)))
    })
}

fn is_value(mention: Spot) -> bool {
    let ruby = mention.ruby;
    let user = ruby::ancestors(mention.node).find(|outer| {
        matches!(
            outer.kind(),
            "pair" | "interpolation" | "binary" | "argument_list" | "body_statement"
        )
    });
    match user.map(|user| (user.kind(), user)) {
        None | Some(("body_statement", _)) => false,
        Some(("pair", pair)) => ruby.field(pair, "key").trim_matches(':') != "from",
        Some(("argument_list", list)) => {
            let method = list.parent().map_or("", |call| ruby.field(call, "method"));
            !methods::takes_locator(method) && !methods::chooses_option(method)
        }
        Some(_) => true,
    }
}
