//! Reads ERB.

use tree_sitter::Parser;

use super::{cursor::Cursor, html::Html, page::Page};

pub fn read(source: Cursor, page: &mut Page) {
    // The parser's recovery takes quadratic time on tags that are never closed, so it sees only the first.
    let closed = source.text.rfind("%>").unwrap_or(0);
    let open = source.text[closed..]
        .match_indices("<%")
        .map(|(at, _)| closed + at);
    let end = open
        .filter(|&at| !source.text[at..].starts_with("<%%"))
        .nth(1);
    let source = Cursor {
        text: &source.text[..end.unwrap_or(source.text.len())],
        ..source
    };
    let mut parser = Parser::new();
    let language = parser.set_language(&tree_sitter_embedded_template::LANGUAGE.into());
    let Some(tree) = language.ok().and_then(|()| parser.parse(source.text, None)) else {
        return page.problem(
            source.line,
            "the ERB parser did not start; install taiti again",
        );
    };
    let mut html = Html::default();
    let mut is_output = false;
    let mut walk = tree.walk();
    loop {
        let node = walk.node();
        let row = u32::try_from(node.start_position().row).unwrap_or(u32::MAX);
        let text = source.text.get(node.byte_range()).unwrap_or_default();
        let part = Cursor {
            text,
            line: source.line.saturating_add(row),
        };
        if node.is_error() || node.is_missing() {
            page.problem(part.line, "an ERB tag is not closed; end it with `%>`");
        }
        match node.kind() {
            "content" => html.feed(
                Cursor {
                    text: &text.replace("<%%", "<%"),
                    ..part
                },
                page,
            ),
            "code" if is_output => html.output(part, page),
            "code" => {
                page.statement(part);
            }
            "comment_directive" | "graphql_directive" => {}
            _ if walk.goto_first_child() => continue,
            // The grammar counts `<%-` as output, as EJS does.
            token => is_output = token.starts_with("<%="),
        }
        while !walk.goto_next_sibling() {
            if !walk.goto_parent() {
                return;
            }
        }
    }
}
