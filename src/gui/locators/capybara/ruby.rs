//! Reads what one line of Ruby passes to a finder.

use std::{iter, ops::Range, rc::Rc};

use itertools::Itertools;
use tree_sitter::{Node, Tree};

use super::methods;
use crate::gui::locators::{
    locator::Locator,
    quoting::{Quoting, unescape},
    source::{Call, File},
};

/// A file of Ruby with its syntax tree.
pub struct RubyFile {
    pub file: Rc<File>,
    pub tree: Tree,
}

/// The Ruby calls that one line of a backtrace can mean.
pub struct Line<'a> {
    ruby: &'a RubyFile,
    calls: Vec<Node<'a>>,
    locator: &'a Locator,
}

/// A parameter of a step definition or a helper.
pub struct Parameter {
    /// Whether it has another use too.
    pub is_shared: bool,
    pub is_from_step: bool,
    /// Whether the step's pattern has a part that any words will match.
    pub takes_any_text: bool,
}

/// The characters inside a string literal, and how they are quoted.
pub type Literal = (Range<usize>, Quoting);

impl RubyFile {
    pub fn text(&self, node: Node) -> &str {
        &self.file.text[node.byte_range()]
    }

    /// The text of one of the node's fields, or nothing.
    pub fn field(&self, node: Node, name: &str) -> &str {
        node.child_by_field_name(name)
            .map_or("", |field| self.text(field))
    }

    /// Where `node` spells `text`, if it is a plain string or a symbol that does.
    pub fn literal(&self, node: Node, text: &str) -> Option<Literal> {
        if node.kind() == "simple_symbol" {
            return (&self.text(node)[1..] == text).then(|| (node.byte_range(), Quoting::Symbol));
        }
        let (range, quoting) = self.string(node)?;
        let Quoting::Ruby {
            open,
            close,
            interpolates,
        } = quoting
        else {
            return None;
        };
        let is_escaped = |character: char| {
            if interpolates {
                !character.is_alphanumeric()
            } else {
                [open, close, '\\'].contains(&character)
            }
        };
        let is_plain = children(node)
            .iter()
            .all(|part| part.kind() != "interpolation");
        (is_plain && unescape(&self.file.text[range.clone()], is_escaped) == text)
            .then_some((range, quoting))
    }

    fn string(&self, node: Node) -> Option<Literal> {
        let parts = node.children(&mut node.walk()).collect_vec();
        let ("string", [start, .., end]) = (node.kind(), &parts[..]) else {
            return None;
        };
        let opening = self.text(*start);
        let quoting = Quoting::Ruby {
            open: opening.chars().next_back()?,
            close: self.text(*end).chars().next()?,
            interpolates: opening != "'" && !opening.starts_with("%q"),
        };
        Some((start.end_byte()..end.start_byte(), quoting))
    }

    fn is_step_definition(&self, node: Node) -> bool {
        self.field(node, "method").starts_with(char::is_uppercase)
            && node.child_by_field_name("block").is_some()
    }
}

impl<'a> Line<'a> {
    pub fn new(ruby: &'a RubyFile, line: u32, locator: &'a Locator) -> Self {
        let row = (line as usize).saturating_sub(1);
        let spans_row =
            |node: &Node| node.start_position().row <= row && row <= node.end_position().row;
        let starts_here = |node: Node| node.start_position().row == row;
        let is_meant = |node: &Node| {
            let is_here =
                starts_here(*node) || node.child_by_field_name("method").is_some_and(starts_here);
            // `Given(/.../) do` on the same line passes nothing on.
            node.kind() == "call" && is_here && !ruby.is_step_definition(*node)
        };
        let mut calls = descendants(ruby.tree.root_node(), spans_row)
            .filter(is_meant)
            .collect_vec();
        // A matcher runs at the `to` that takes it, which may be on an earlier line.
        let expectations = calls
            .iter()
            .filter(|call| matches!(ruby.field(**call, "method"), "to" | "should"));
        let matchers = expectations
            .flat_map(|call| arguments_of(*call))
            .flat_map(|matcher| descendants(matcher, |_| true));
        let matchers = matchers
            .filter(|node| node.kind() == "call" && !calls.contains(node))
            .collect_vec();
        calls.extend(matchers);
        Self {
            ruby,
            calls,
            locator,
        }
    }

    fn method(&self, call: Node) -> &'a str {
        self.ruby.field(call, "method")
    }

    /// Whether the line does something with an element, at once or through a variable.
    pub fn acts(&self) -> bool {
        self.calls.iter().any(|&call| {
            let assignment = call.parent().filter(|parent| parent.kind() == "assignment");
            let variable = assignment.and_then(|assignment| assignment.child_by_field_name("left"));
            methods::is_gesture(self.method(call))
                || variable.is_some_and(|variable| self.is_acted_on(variable))
        })
    }

    fn is_acted_on(&self, variable: Node) -> bool {
        descendants(body(variable), |_| true).any(|call| {
            methods::is_gesture(self.method(call))
                && self.ruby.field(call, "receiver") == self.ruby.text(variable)
        })
    }

    /// Whether a method ends with this line's finder, and so hands the element to its caller.
    pub fn returns_element(&self) -> bool {
        self.calls.iter().any(|&call| {
            let is_last = call.parent().is_some_and(|parent| {
                matches!(parent.kind(), "body_statement" | "method")
                    && call.next_named_sibling().is_none()
            });
            is_last && body(call).kind() == "method" && call.child_by_field_name("block").is_none()
        })
    }

    /// The arguments that can be the locator, which leaves out typed and expected values.
    fn arguments(&self) -> Vec<Node<'a>> {
        let is_option = self.locator.kind == "option";
        let mut found = Vec::new();
        for &call in self
            .calls
            .iter()
            .filter(|call| !methods::takes_values(self.method(**call)))
        {
            let takes_option = methods::chooses_option(self.method(call));
            for argument in arguments_of(call) {
                match self.ruby.field(argument, "key").trim_matches(':') {
                    "from" if !is_option => found.extend(argument.child_by_field_name("value")),
                    "" if is_option || !takes_option => found.push(argument),
                    _ => {}
                }
            }
        }
        found.sort_by_key(Node::start_byte);
        found
    }

    /// The one literal that spells the locator, alone or as a quoted part of a nested step.
    pub fn literal(&self) -> Option<Literal> {
        let spelling = |argument| {
            self.ruby
                .literal(argument, &self.locator.text)
                .or_else(|| self.in_nested_step(argument))
        };
        self.arguments()
            .into_iter()
            .filter_map(spelling)
            .exactly_one()
            .ok()
    }

    fn in_nested_step(&self, argument: Node) -> Option<Literal> {
        let (range, Quoting::Ruby { close, .. }) = self.ruby.string(argument)? else {
            return None;
        };
        let text = &self.locator.text;
        let content = &self.ruby.file.text[range.clone()];
        let (quote, _) = content
            .match_indices(&format!("\"{text}\""))
            .exactly_one()
            .ok()?;
        let start = range.start + quote + 1;
        let call = argument.parent()?.parent()?;
        self.is_nested_step(call)
            .then_some((start..start + text.len(), Quoting::Nested { close }))
    }

    /// The constants, variables, methods and symbols from which the line gets its arguments. A page
    /// object's library calls the finder itself, so a line without one gives the methods it calls.
    pub fn names(&self) -> Vec<Node<'a>> {
        let in_arguments = self
            .arguments()
            .into_iter()
            .filter(|argument| argument.kind() != "string");
        let mut names = in_arguments.flat_map(names_in).collect_vec();
        if !self
            .calls
            .iter()
            .any(|call| methods::takes_locator(self.method(*call)))
        {
            let callees = self.calls.iter().flat_map(|call| {
                ["method", "receiver"].map(|field| call.child_by_field_name(field))
            });
            names.extend(
                callees
                    .flatten()
                    .filter(|callee| callee.kind() == "identifier"),
            );
        }
        names
    }

    /// The parameter that goes to the call unchanged. Of several, the one with the fewest uses.
    pub fn parameter(&self) -> Option<Parameter> {
        let parameter = |variable: Node| {
            let scope = declaring_scope(self.ruby, variable)?;
            let definition = scope
                .parent()
                .filter(|call| self.ruby.is_step_definition(*call));
            let pattern = definition.map_or("", |call| self.ruby.field(call, "arguments"));
            // Its declaration is one mention, and this call another.
            Some(Parameter {
                is_shared: mentions(self.ruby, scope, self.ruby.text(variable)).count() > 2,
                is_from_step: definition.is_some(),
                takes_any_text: ["(.+", "(.*", "{}"].iter().any(|any| pattern.contains(any)),
            })
        };
        let variables = self
            .arguments()
            .into_iter()
            .filter(|argument| argument.kind() == "identifier");
        variables
            .filter_map(parameter)
            .min_by_key(|parameter| parameter.is_shared)
    }

    /// The call that looks for the link or button, if the line has just one.
    pub fn call(&self) -> Option<Call> {
        let is_finder =
            |call: &&Node| methods::finds_pressable(self.method(**call), &self.locator.kind);
        let call = *self.calls.iter().filter(is_finder).exactly_one().ok()?;
        let arguments = arguments_of(call);
        let is_fixed = |argument: &Node| {
            matches!(
                argument.kind(),
                "hash" | "splat_argument" | "hash_splat_argument" | "block_argument"
            ) || self.ruby.field(*argument, "key").trim_matches(':') == "match"
        };
        Some(Call {
            file: self.ruby.file.clone(),
            method: call.child_by_field_name("method")?.byte_range(),
            end: call.end_byte(),
            options_end: arguments
                .last()
                .filter(|_| !arguments.iter().any(is_fixed))
                .map(Node::end_byte),
            holds_literal: self
                .ruby
                .literal(*arguments.first()?, &self.locator.text)
                .is_some(),
            has_one_argument: arguments.len() == 1 && call.child_by_field_name("block").is_none(),
        })
    }

    pub fn runs_a_step(&self) -> bool {
        self.calls.iter().any(|&call| self.is_nested_step(call))
    }

    fn is_nested_step(&self, call: Node) -> bool {
        matches!(self.method(call), "step" | "steps")
    }
}

/// The method or block that has `variable` as a parameter. A block such as `within(...) do` takes
/// none, so that may be further out.
pub fn declaring_scope<'a>(ruby: &RubyFile, variable: Node<'a>) -> Option<Node<'a>> {
    ancestors(variable).find(|scope| {
        let parameters = scope.child_by_field_name("parameters");
        parameters.is_some_and(|parameters| {
            mentions(ruby, parameters, ruby.text(variable))
                .next()
                .is_some()
        })
    })
}

/// The places at or below `root` that say `name`.
pub fn mentions<'a>(ruby: &RubyFile, root: Node<'a>, name: &str) -> impl Iterator<Item = Node<'a>> {
    names_in(root).filter(move |node| ruby.text(*node) == name)
}

pub fn names_in(root: Node) -> impl Iterator<Item = Node> {
    descendants(root, |_| true).filter(|node| {
        matches!(
            node.kind(),
            "identifier" | "constant" | "instance_variable" | "simple_symbol"
        )
    })
}

pub fn arguments_of(call: Node) -> Vec<Node> {
    let arguments = call
        .child_by_field_name("arguments")
        .map(children)
        .unwrap_or_default();
    arguments
        .into_iter()
        .filter(|argument| argument.kind() != "comment")
        .collect()
}

fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

pub fn ancestors(node: Node) -> impl Iterator<Item = Node> {
    iter::successors(node.parent(), Node::parent)
}

/// The method or block around `node`, or else the whole file.
fn body(node: Node) -> Node {
    let is_body =
        |outer: &Node| matches!(outer.kind(), "method" | "do_block" | "block" | "program");
    ancestors(node).find(is_body).unwrap_or(node)
}

/// `root` and the nodes below it, without going into those that fail `enter`.
pub fn descendants<'a>(
    root: Node<'a>,
    enter: impl Fn(&Node) -> bool,
) -> impl Iterator<Item = Node<'a>> {
    let mut stack = vec![root];
    iter::from_fn(move || {
        let node = stack.pop()?;
        stack.extend(node.named_children(&mut node.walk()).filter(&enter));
        Some(node)
    })
}
