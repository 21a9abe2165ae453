//! Splits Gherkin into lines with the grammar in `grammar/`, and reads what is inside each.

use std::{borrow::Cow, cell::RefCell};

use itertools::Itertools;
use tree_sitter::Parser;
use tree_sitter_language::LanguageFn;

use super::Name;
use crate::base::{table_row, text::with_line_feeds};

/// A line that is not blank, or a whole doc string.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub shape: Shape,
    pub number: u32,
    /// Differs from `number` only for a doc string.
    pub last_number: u32,
    /// The characters of white space before it.
    pub indent: usize,
    /// Trimmed.
    pub text: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Comment,
    Tags,
    Row,
    DocString,
    /// The start of a doc string that never ends.
    OpenFence,
    Text,
}

unsafe extern "C" {
    fn tree_sitter_gherkin() -> *const ();
}

thread_local! {
    static PARSER: RefCell<Parser> = {
        // SAFETY: tree-sitter generated this function, and `build.rs` links it.
        let language = unsafe { LanguageFn::from_raw(tree_sitter_gherkin) };
        let mut parser = Parser::new();
        parser.set_language(&language.into()).expect("the grammar is generated for this tree-sitter");
        RefCell::new(parser)
    };
}

/// Makes every line end `\n` and drops NUL, which tree-sitter takes for the end of the text.
pub(super) fn normalize(text: &str) -> Cow<'_, str> {
    if text.contains('\0') {
        with_line_feeds(text).replace('\0', "").into()
    } else {
        with_line_feeds(text)
    }
}

/// Splits normalized text, whose first line has the number `first`.
pub(super) fn split(text: &str, first: u32) -> Vec<Line<'_>> {
    let tree = PARSER
        .with_borrow_mut(|parser| parser.parse(text, None))
        .expect("the parser has a language");
    let mut cursor = tree.walk();
    let lines = tree.root_node().children(&mut cursor).map(|node| Line {
        shape: match node.kind() {
            "comment" => Shape::Comment,
            "tags" => Shape::Tags,
            "row" => Shape::Row,
            "doc_string" => Shape::DocString,
            "open_fence" => Shape::OpenFence,
            _ => Shape::Text,
        },
        number: first + node.start_position().row as u32,
        last_number: first + node.end_position().row as u32,
        indent: text[node.start_byte() - node.start_position().column..node.start_byte()]
            .chars()
            .count(),
        text: text[node.byte_range()].trim(),
    });
    lines.filter(|line| !line.text.is_empty()).collect()
}

impl<'a> Line<'a> {
    /// The code in a `# language: fr` comment.
    pub fn language(&self) -> Option<&'a str> {
        let (key, code) = self.text.strip_prefix('#')?.split_once(':')?;
        let code = code.trim();
        (key.trim().eq_ignore_ascii_case("language") && !code.contains(char::is_whitespace))
            .then_some(code)
    }

    /// The words of a line of tags, up to any comment.
    pub fn words(&self) -> impl Iterator<Item = &'a str> {
        self.text
            .split_whitespace()
            .take_while(|word| !word.starts_with('#'))
    }

    /// The cells of a row. As in Cucumber, whatever follows the last `|` is ignored.
    pub fn cells(&self) -> Vec<Name> {
        let ranges = table_row::cell_ranges(self.text).into_iter();
        ranges
            .map(|range| table_row::unescape(&self.text[range]).into())
            .collect()
    }

    /// The lines between a doc string's fences, as they stand in the file.
    pub fn fenced(&self) -> &'a str {
        let after_fence = self.text.split_once('\n').map_or("", |(_, rest)| rest);
        after_fence
            .rsplit_once('\n')
            .map_or("", |(content, _)| content)
    }

    /// A doc string as its step receives it.
    pub fn doc_string(&self) -> String {
        let unindent = |line: &'a str| {
            let blanks = line
                .chars()
                .take(self.indent)
                .take_while(|letter| letter.is_whitespace());
            &line[blanks.map(char::len_utf8).sum()..]
        };
        let escaped_fence = if self.text.starts_with('"') {
            r#"\"\"\""#
        } else {
            r"\`\`\`"
        };
        self.fenced()
            .split('\n')
            .map(unindent)
            .join("\n")
            .replace(escaped_fence, &self.text[..3])
    }
}
