//! Pairs the opening of each heredoc with its body, which the parser puts elsewhere in the tree.

use std::{iter::successors, ops::Range};

use rustc_hash::FxHashMap;
use tree_sitter::Node;

#[derive(Default)]
pub struct Heredocs<'tree> {
    /// The body of each heredoc, by the id of its opening.
    pub bodies: FxHashMap<usize, Node<'tree>>,
    /// The first opening that stands inside the body of another heredoc. The parser misreads the
    /// file from there on, and reports no error.
    pub nested: Option<Node<'tree>>,
    /// Whether some heredoc runs to the end of the file, and so may be no heredoc at all.
    pub has_unterminated: bool,
}

impl<'tree> Heredocs<'tree> {
    /// Looks only where the text has `<<`, so that a file without heredocs costs almost nothing.
    pub fn find(root: Node<'tree>, source: &str) -> Self {
        let mut heredocs = Self::default();
        let openings = source
            .match_indices("<<")
            .filter(|(start, _)| !source[start + 2..].starts_with(char::is_whitespace))
            .filter_map(|(start, _)| root.descendant_for_byte_range(start, start + 2))
            .filter(|node| node.kind() == "heredoc_beginning");
        // The bodies of the heredocs that open on one line follow each other, from that line's end.
        let mut bodies_of_line = 0..0;
        for opening in openings {
            if bodies_of_line.contains(&opening.start_byte()) {
                heredocs.nested = Some(opening);
                break;
            }
            if opening.start_byte() >= bodies_of_line.end {
                let line_end = end_of_line(source, opening.end_byte());
                bodies_of_line = line_end..line_end;
            }
            if let Some(body) = body_at(root, bodies_of_line.end) {
                bodies_of_line.end = body.end_byte();
                heredocs.has_unterminated |= body.end_byte() == source.len()
                    && terminator(source, opening, body.start_byte()).is_none();
                heredocs.bodies.insert(opening.id(), body);
            } else if let Some(last_line) = terminator(source, opening, bodies_of_line.end) {
                // A body that holds another heredoc may be part of an error in the tree.
                bodies_of_line.end = last_line.end;
            } else {
                break;
            }
        }
        heredocs
    }
}

fn body_at(root: Node<'_>, offset: usize) -> Option<Node<'_>> {
    let innermost = root.descendant_for_byte_range(offset, offset + 1);
    // What starts a body is the body itself, or its first run of text.
    successors(innermost, Node::parent)
        .take(2)
        .find(|node| node.kind() == "heredoc_body")
}

/// The line that ends a heredoc, with the line feed before it. The body starts at the line feed `start`.
pub fn terminator(source: &str, opening: Node<'_>, mut start: usize) -> Option<Range<usize>> {
    let word = source[opening.byte_range()]
        .trim_start_matches(['<', '~', '-'])
        .trim_matches(['"', '\'', '`']);
    start = end_of_line(source, start);
    while start < source.len() {
        let end = end_of_line(source, start + 1);
        if source[start..end].trim() == word {
            return Some(start..end);
        }
        start = end;
    }
    None
}

/// The offset of the first line feed from `offset` on, or else of the end of the text.
pub fn end_of_line(source: &str, offset: usize) -> usize {
    source[offset..]
        .find('\n')
        .map_or(source.len(), |length| offset + length)
}
