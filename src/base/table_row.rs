//! Reads a row of a Gherkin table.

use std::{borrow::Cow, ops::Range};

/// Where each cell stands in `row`, without its padding. As in Cucumber, whatever follows the last
/// `|` is no cell.
pub fn cell_ranges(row: &str) -> Vec<Range<usize>> {
    let mut cells = Vec::new();
    let mut start = None;
    let mut is_escaped = false;
    for (at, byte) in row.bytes().enumerate() {
        if byte == b'|'
            && !is_escaped
            && let Some(start) = start.replace(at + 1)
        {
            let padded = &row[start..at];
            let first = at - padded.trim_start().len();
            cells.push(first..first + padded.trim().len());
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    cells
}

/// What a cell says, once `\|`, `\\` and `\n` are read.
pub fn unescape(cell: &str) -> Cow<'_, str> {
    if !cell.contains('\\') {
        return cell.into();
    }
    let mut plain = String::new();
    let mut characters = cell.chars().peekable();
    while let Some(character) = characters.next() {
        plain.push(
            match characters.next_if(|next| character == '\\' && matches!(next, 'n' | '|' | '\\')) {
                Some('n') => '\n',
                Some(escaped) => escaped,
                None => character,
            },
        );
    }
    plain.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_escaped_bar_stays_in_its_cell() {
        let row = r"  | a\|b |  | c\\| d\ne | rest";
        let cells: Vec<_> = cell_ranges(row)
            .into_iter()
            .map(|range| unescape(&row[range]))
            .collect();
        assert_eq!(cells, ["a|b", "", "c\\", "d\ne"]);
    }
}
