//! Reads what one line of a step definition passes to a finder.

use std::ops::Range;

use itertools::Itertools;
use tree_sitter::{Node, Tree};

use crate::gui::locators::{
    quoting::{Quoting, unescape},
    source::File,
};

/// What a test may do with an element that `find` gave it.
const GESTURES: [&str; 13] = [
    "click",
    "double_click",
    "right_click",
    "hover",
    "set",
    "send_keys",
    "fill_in",
    "select",
    "select_option",
    "check",
    "uncheck",
    "choose",
    "drag_to",
];

/// The Ruby calls that one line of a backtrace can mean.
pub struct Line<'a> {
    text: &'a str,
    calls: Vec<Node<'a>>,
}

impl<'a> Line<'a> {
    pub fn new(file: &'a File, tree: &'a Tree, line: u32) -> Self {
        let row = (line as usize).saturating_sub(1);
        let spans =
            |node: &Node| node.start_position().row <= row && row <= node.end_position().row;
        let names_it = |node: &Node| {
            node.child_by_field_name("method")
                .is_some_and(|it| it.start_position().row == row)
        };
        let is_meant = |node: &Node| {
            node.kind() == "call" && (node.start_position().row == row || names_it(node))
        };
        let calls = descendants(tree.root_node(), spans).filter(is_meant);
        // `Given(/.../) do` on the same line passes nothing on.
        let calls = calls
            .filter(|call| !is_step_definition(*call, &file.text))
            .collect();
        Self {
            text: &file.text,
            calls,
        }
    }

    fn text_of(&self, node: Node) -> &'a str {
        &self.text[node.byte_range()]
    }

    fn method(&self, call: Node) -> &'a str {
        call.child_by_field_name("method")
            .map_or("", |it| self.text_of(it))
    }

    /// Whether the line does something with an element, at once or through a variable.
    pub fn acts(&self) -> bool {
        self.calls.iter().any(|&call| {
            let assignment = call.parent().filter(|parent| parent.kind() == "assignment");
            let variable = assignment.and_then(|assignment| assignment.child_by_field_name("left"));
            self.is_gesture(call) || variable.is_some_and(|variable| self.is_acted_on(variable))
        })
    }

    fn is_gesture(&self, call: Node) -> bool {
        GESTURES.contains(&self.method(call))
    }

    fn is_acted_on(&self, variable: Node) -> bool {
        let is_variable = |receiver: Node| self.text_of(receiver) == self.text_of(variable);
        descendants(body(variable), |_| true).any(|call| {
            self.is_gesture(call)
                && call
                    .child_by_field_name("receiver")
                    .is_some_and(is_variable)
        })
    }

    /// The arguments that can be a locator, which leaves out typed and expected values.
    fn arguments(&self) -> Vec<Node<'a>> {
        let mut found = Vec::new();
        for call in &self.calls {
            let (method, Some(list)) = (self.method(*call), call.child_by_field_name("arguments"))
            else {
                continue;
            };
            let is_matcher = [
                "eq",
                "eql",
                "be",
                "match",
                "include",
                "set",
                "send_keys",
                "to",
                "not_to",
            ]
            .contains(&method)
                || ["have_", "has_", "assert"]
                    .iter()
                    .any(|it| method.starts_with(it));
            for argument in list
                .named_children(&mut list.walk())
                .filter(|_| !is_matcher)
            {
                let key = argument
                    .child_by_field_name("key")
                    .map(|it| self.text_of(it).trim_matches(':'));
                match key {
                    Some("from") => found.extend(argument.child_by_field_name("value")),
                    None if !method.ends_with("select") => found.push(argument),
                    _ => {}
                }
            }
        }
        found.sort_by_key(Node::start_byte);
        found
    }

    /// The one literal that spells `locator`, alone or as a quoted part of a nested step.
    pub fn literal(&self, locator: &str) -> Option<(Range<usize>, Quoting)> {
        self.arguments()
            .into_iter()
            .filter_map(|argument| self.spelling(argument, locator))
            .exactly_one()
            .ok()
    }

    fn spelling(&self, argument: Node, locator: &str) -> Option<(Range<usize>, Quoting)> {
        if argument.kind() == "simple_symbol" {
            return (&self.text_of(argument)[1..] == locator)
                .then(|| (argument.byte_range(), Quoting::Symbol));
        }
        let parts = argument.children(&mut argument.walk()).collect_vec();
        let ("string", [start, inside @ .., end]) = (argument.kind(), &parts[..]) else {
            return None;
        };
        let opening = self.text_of(*start);
        let (open, close) = (
            opening.chars().next_back()?,
            self.text_of(*end).chars().next()?,
        );
        let interpolates = opening != "'" && !opening.starts_with("%q");
        let range = start.end_byte()..end.start_byte();
        let content = self.text.get(range.clone())?;

        let is_plain = inside.iter().all(|part| part.kind() != "interpolation");
        let is_escaped = |it: char| {
            if interpolates {
                !it.is_alphanumeric()
            } else {
                [open, close, '\\'].contains(&it)
            }
        };
        if is_plain && unescape(content, is_escaped) == locator {
            return Some((
                range,
                Quoting::Ruby {
                    open,
                    close,
                    interpolates,
                },
            ));
        }
        let call = argument.parent()?.parent()?;
        let (quote, _) = content
            .match_indices(&format!("\"{locator}\""))
            .exactly_one()
            .ok()?;
        let start = range.start + quote + 1;
        self.is_nested_step(call)
            .then_some((start..start + locator.len(), Quoting::Nested { close }))
    }

    /// The parameter that goes to the call unchanged. Of several, the one with the fewest uses.
    pub fn parameter(&self) -> Option<Parameter> {
        let parameter = |variable: Node| {
            let is_same = |it: &Node| {
                it.kind() == "identifier" && self.text_of(*it) == self.text_of(variable)
            };
            let uses = |node: Node| descendants(node, |_| true).filter(is_same).count();
            // A block such as `within(...) do` takes no parameters; the one that does is further out.
            let declares = |scope: &Node| {
                scope
                    .child_by_field_name("parameters")
                    .is_some_and(|it| uses(it) > 0)
            };
            let scope = std::iter::successors(variable.parent(), Node::parent).find(declares)?;
            let definition = scope
                .parent()
                .filter(|it| is_step_definition(*it, self.text));
            let pattern = definition
                .and_then(|it| it.child_by_field_name("arguments"))
                .map(|it| self.text_of(it));
            Some(Parameter {
                is_shared: uses(scope) > 2,
                is_from_step: definition.is_some(),
                takes_any_text: pattern
                    .is_some_and(|it| ["(.+", "(.*", "{}"].iter().any(|any| it.contains(any))),
            })
        };
        let variables = self
            .arguments()
            .into_iter()
            .filter(|it| it.kind() == "identifier");
        variables
            .filter_map(parameter)
            .min_by_key(|it| it.is_shared)
    }

    pub fn runs_a_step(&self) -> bool {
        self.calls.iter().any(|&call| self.is_nested_step(call))
    }

    fn is_nested_step(&self, call: Node) -> bool {
        matches!(self.method(call), "step" | "steps")
    }
}

/// A parameter of a step definition or a helper.
pub struct Parameter {
    /// Whether it has another use too.
    pub is_shared: bool,
    pub is_from_step: bool,
    /// Whether the step's pattern has a part that any words will match.
    pub takes_any_text: bool,
}

fn is_step_definition(node: Node, text: &str) -> bool {
    let method = node
        .child_by_field_name("method")
        .map_or("", |it| &text[it.byte_range()]);
    method.starts_with(char::is_uppercase) && node.child_by_field_name("block").is_some()
}

/// The method or block around `node`.
fn body(node: Node) -> Node {
    let around = std::iter::successors(node.parent(), Node::parent);
    around
        .take_while(|it| it.kind() != "program")
        .find(|it| matches!(it.kind(), "method" | "do_block" | "block"))
        .unwrap_or(node)
}

/// `root` and the nodes below it, without going into those that fail `enter`.
fn descendants<'a>(
    root: Node<'a>,
    enter: impl Fn(&Node) -> bool,
) -> impl Iterator<Item = Node<'a>> {
    let mut stack = vec![root];
    std::iter::from_fn(move || {
        let node = stack.pop()?;
        stack.extend(node.named_children(&mut node.walk()).filter(&enter));
        Some(node)
    })
}
