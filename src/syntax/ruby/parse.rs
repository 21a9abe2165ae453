//! Parses Ruby, including the newer forms that tree-sitter's grammar lacks.
//!
//! Where the parser trips on such a form, the text is rewritten into older Ruby with the same
//! meaning on the same lines, and parsed again. Any other file is parsed once.

use std::{borrow::Cow, iter::successors, ops::Range, sync::LazyLock};

use regex::Regex;
use rustc_hash::FxHashSet;
use tree_sitter::{Node, Tree};

use super::{
    heredocs::{Heredocs, end_of_line, terminator},
    trees,
};

/// Each heredoc within another costs one more parse. A file with more is reported.
const MAX_NESTED_HEREDOCS: usize = 32;

/// One form that the parser trips on can hide another, which a further pass finds.
const MAX_PASSES: usize = 3;

/// Stands in for the body of an endless method while the end of the real body is sought.
const PLACEHOLDER: &str = "__endless_body__;";

pub struct Parsed<'a> {
    /// The text that the tree describes.
    pub source: Cow<'a, str>,
    pub tree: Tree,
}

/// Text that takes the place of a range of the source.
struct Edit {
    range: Range<usize>,
    text: String,
}

impl<'a> Parsed<'a> {
    pub fn of(source: &'a str) -> Self {
        let mut parsed = Self::as_written(source.into());
        for _ in 0..MAX_PASSES {
            let before = parsed.source.clone();
            parsed = parsed.in_older_ruby();
            if parsed.source == before {
                break;
            }
        }
        parsed
    }

    fn in_older_ruby(self) -> Self {
        let mut parsed = self;
        for _ in 0..MAX_NESTED_HEREDOCS {
            let Some(edit) = parsed.nested_heredoc_as_string() else {
                break;
            };
            parsed = parsed.edited(vec![edit]);
        }
        if parsed.has_error() || has_leading_word_operator(&parsed.source) {
            let edits = parsed.operators_at_line_ends();
            parsed = parsed.edited(edits);
        }
        if parsed.has_error() {
            let edits = parsed.named_anonymous_arguments();
            parsed = parsed.edited(edits);
        }
        if parsed.has_error() || parsed.heredocs().has_unterminated {
            let edits = parsed.spaced_operators_after_variables();
            parsed = parsed.edited(edits);
        }
        if parsed.has_error() {
            let edits = parsed.without_rare_marks();
            parsed = parsed.edited(edits);
        }
        if parsed.has_error() || has_ambiguous_endless_body(&parsed.source) {
            parsed = parsed.with_endless_bodies_in_brackets();
        }
        parsed
    }

    fn as_written(source: Cow<'a, str>) -> Self {
        let tree = trees::parse(&source);
        Self { source, tree }
    }

    fn has_error(&self) -> bool {
        self.tree.root_node().has_error()
    }

    fn heredocs(&self) -> Heredocs<'_> {
        Heredocs::find(self.tree.root_node(), &self.source)
    }

    /// Applies the edits and parses again. An edit that overlaps an earlier one is left out.
    fn edited(self, mut edits: Vec<Edit>) -> Self {
        if edits.is_empty() {
            return self;
        }
        edits.sort_by_key(|edit| edit.range.start);
        let mut source = String::with_capacity(self.source.len());
        let mut copied = 0;
        for edit in edits {
            if let Some(kept) = self.source.get(copied..edit.range.start) {
                source.extend([kept, &edit.text]);
                copied = edit.range.end;
            }
        }
        source.push_str(&self.source[copied..]);
        Self::as_written(source.into())
    }

    fn node_at(&self, offset: usize) -> Option<Node<'_>> {
        let root = self.tree.root_node();
        root.descendant_for_byte_range(offset, offset + 1)
    }

    /// Whether the byte at `offset` is outside every string and comment.
    fn is_code(&self, offset: usize) -> bool {
        const TEXTS: [&str; 4] = [
            "comment",
            "heredoc_content",
            "string_content",
            "uninterpreted",
        ];
        self.node_at(offset)
            .is_some_and(|node| !TEXTS.contains(&node.kind()))
    }

    /// Turns the first heredoc that is inside another into a `%Q` string. What followed its opening
    /// moves down to the line of its terminator.
    fn nested_heredoc_as_string(&self) -> Option<Edit> {
        let source = &*self.source;
        let opening = self.heredocs().nested?;
        let written = &source[opening.byte_range()];
        let body_start = end_of_line(source, opening.end_byte());
        let terminator = terminator(source, opening, body_start)?;
        let body = &source[body_start..terminator.start];
        let (open, close) = ['^', '~', '|', '!', ';']
            .into_iter()
            .find(|&delimiter| !body.contains(delimiter))
            .map_or(('{', '}'), |delimiter| (delimiter, delimiter));
        let kind = if written.ends_with('\'') { 'q' } else { 'Q' };
        let rest_of_line = &source[opening.end_byte()..body_start];
        Some(Edit {
            range: opening.start_byte()..terminator.end,
            text: format!("%{kind}{open}{body}\n{close}{rest_of_line}"),
        })
    }

    /// Ruby 4.0 lets a line begin with a logical operator. It moves to the end of the code before it.
    fn operators_at_line_ends(&self) -> Vec<Edit> {
        static LEADING: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?m)^[ \t]*(?:(\|\||&&)|(and|or)[ \t(!])"));
        let mut edits = Vec::new();
        for found in LEADING.captures_iter(&self.source) {
            let Some(operator) = found.get(1).or(found.get(2)) else {
                continue;
            };
            if self.is_code(operator.start())
                && let Some(end) = self.end_of_code_before(operator.start())
            {
                edits.push(Edit::new(end..end, format!(" {}", operator.as_str())));
                edits.push(Edit::new(operator.range(), ""));
            }
        }
        edits
    }

    /// Where the last token before `offset` ends, unless it is a `\` that joins the lines already.
    fn end_of_code_before(&self, mut offset: usize) -> Option<usize> {
        loop {
            let before = self.source[..offset].trim_end();
            let last = self.node_at(before.len().checked_sub(1)?)?;
            if last.kind() != "comment" {
                return (!before.ends_with('\\')).then_some(before.len());
            }
            offset = last.start_byte();
        }
    }

    /// Since Ruby 3.1, a bare `&`, `*` or `**` passes on what the method was given. The parser looks
    /// for its operand on the next line, so it gets a name. The parser also wants `& block` joined up.
    fn named_anonymous_arguments(&self) -> Vec<Edit> {
        static ANONYMOUS: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"(?x)
                [\s,(] (?<bare> & | \*\*? ) (?: \s | \#.*\n )*
                    (?: [)\]};] | \z | (?:do|else|elsif|end|ensure|rescue|when) (?-u:\b) )
                | [,(] \s* (?<spaced> &[\ \t]+ ) [^\s\#]",
            )
        });
        let mut edits = Vec::new();
        for found in ANONYMOUS.captures_iter(&self.source) {
            let edit = match (found.name("bare"), found.name("spaced")) {
                (Some(bare), _) => Edit::new(bare.range(), format!("{}_", bare.as_str())),
                (None, Some(spaced)) => Edit::new(spaced.range(), "&"),
                (None, None) => continue,
            };
            if self.is_code(edit.range.start) {
                edits.push(edit);
            }
        }
        edits
    }

    /// After a variable, `total /2` divides and `list <<item` appends. The parser knows no variables,
    /// and takes these for the start of a literal unless a space follows the operator.
    fn spaced_operators_after_variables(&self) -> Vec<Edit> {
        static BINDING: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?-u)(\w+) *(?:[-+*|]*= |[,|)])"));
        static OPERATION: LazyLock<Regex> =
            LazyLock::new(|| pattern(r#"(?-u)[\s(\[{,=|](\w+) +([/%?]|<<)[\w("']"#));
        let bindings = BINDING.captures_iter(&self.source);
        let variables: FxHashSet<_> = bindings
            .filter_map(|found| Some(found.get(1)?.as_str()))
            .collect();
        let mut edits = Vec::new();
        for found in OPERATION.captures_iter(&self.source) {
            if let (Some(name), Some(operator)) = (found.get(1), found.get(2))
                && variables.contains(name.as_str())
                && self.is_code(name.start())
            {
                edits.push(Edit::new(operator.end()..operator.end(), " "));
            }
        }
        edits
    }

    /// The parser rejects a lambda's own variables, as in `->(a; b) {}`, and the `@` in `def !@`.
    fn without_rare_marks(&self) -> Vec<Edit> {
        static MARK: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"-> ?\([^();]*(;[\w, ]*)\)|(?:def |[.:])[!~](@)"));
        let found = MARK.captures_iter(&self.source);
        let marks = found.filter_map(|found| found.get(1).or(found.get(2)));
        let marks = marks.filter(|mark| self.is_code(mark.start()));
        marks.map(|mark| Edit::new(mark.range(), "")).collect()
    }

    /// Since Ruby 3.1, the body of an endless method may be a call without brackets, as in
    /// `def fail = raise Error`. To learn where each body ends, it is first parsed as a statement
    /// of its own that follows the method.
    fn with_endless_bodies_in_brackets(self) -> Self {
        static HEAD: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"(?x) (?-u:\b) def [\ \t]+ [^\s(;]+
                (?: [\ \t]* \( (?: [^()] | \( (?: [^()] | \( [^()]* \) )* \) )* \) [\ \t]* | [\ \t]+ )
                = (?: \s | \#.*\n )*",
            )
        });
        let placeholders: Vec<_> = HEAD
            .find_iter(&self.source)
            .filter(|head| {
                self.is_code(head.start()) && !self.source[head.end()..].starts_with('(')
            })
            .map(|head| Edit::new(head.end()..head.end(), PLACEHOLDER))
            .collect();
        let split = self.edited(placeholders);
        let mut brackets = Vec::new();
        for (start, _) in split.source.match_indices(PLACEHOLDER) {
            let body_start = start + PLACEHOLDER.len();
            let body_end = successors(split.node_at(body_start), Node::parent)
                .take_while(|node| node.start_byte() == body_start)
                .last()
                .map_or(body_start, |body| body.end_byte());
            brackets.push(Edit::new(start..body_start, "("));
            brackets.push(Edit::new(body_end..body_end, ")"));
        }
        split.edited(brackets)
    }
}

impl Edit {
    fn new(range: Range<usize>, text: impl Into<String>) -> Self {
        let text = text.into();
        Self { range, text }
    }
}

/// The parser takes an `and` or `or` at the start of a line for a method, and reports no error.
fn has_leading_word_operator(source: &str) -> bool {
    source.split('\n').any(|line| {
        let line = line.trim_ascii_start();
        let rest = line.strip_prefix("and").or(line.strip_prefix("or"));
        rest.is_some_and(|rest| rest.starts_with([' ', '\t', '(', '!']))
    })
}

/// In `def a = b *c` or `def a = b <<~TEXT`, the parser takes the start of the argument for an
/// operator, and reports no error.
fn has_ambiguous_endless_body(source: &str) -> bool {
    source.split("def ").skip(1).any(|method| {
        let line = &method[..end_of_line(method, 0)];
        let call = line
            .split_once(" = ")
            .and_then(|(_, body)| body.split_once(' '));
        call.is_some_and(|(_, argument)| {
            let operand = argument.trim_start_matches(['<', '*', '&', '-', ':', '/', '%', '[']);
            operand.len() < argument.len() && !operand.starts_with([' ', '='])
        })
    })
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}
