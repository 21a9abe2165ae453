//! Reads Slim.

use super::{
    indented::{Reader, is_name, starts_with_shortcut},
    page::{Page, Tag},
};

const FILTERS: [&str; 11] = [
    "ruby",
    "erb",
    "javascript",
    "coffee",
    "css",
    "sass",
    "scss",
    "less",
    "markdown",
    "textile",
    "rdoc",
];

pub fn read(text: &str, page: &mut Page) {
    Reader::run(text, page, line);
}

fn line(reader: &mut Reader) {
    let text = reader.source.text;
    if text.starts_with('/') && !text.starts_with("/[") && !text.starts_with("/!") {
        reader.take_nested();
        return;
    }
    if reader.source.eat("-") {
        let source = reader.take_code();
        return reader.control(source, reader.has_children());
    }
    reader.dedent();
    if reader.source.eat("/!") {
        let comment = reader.take_nested();
        reader.unseen_text(comment);
    } else if reader.source.eat("/[") || reader.source.eat("doctype ") {
    } else if reader.source.eat("|") || reader.source.eat("'") {
        let text = reader.take_nested();
        reader.text(text);
    } else if text.starts_with('<') {
        let text = reader.source.take_line();
        reader.text(text);
    } else if text.starts_with('=') {
        output(reader);
    } else {
        while tag(reader) {}
    }
}

fn output(reader: &mut Reader) {
    reader.source.take_while(|letter| letter == '=');
    reader
        .source
        .take_while(|letter| matches!(letter, '<' | '>'));
    reader.source.eat("' ");
    let source = reader.take_code();
    reader.output(source, reader.has_children());
}

/// Reads a tag and its content, and tells whether another follows inline, as in `li: a`.
fn tag(reader: &mut Reader) -> bool {
    let text = reader.source.text;
    let name = reader.source.take_while(is_name);
    if FILTERS.contains(&name.text) && reader.source.eat(":") {
        reader.filter(name.text);
        return false;
    }
    if name.text.is_empty() && !starts_with_shortcut(text) && !text.starts_with('*') {
        reader.page.problem(
            name.line,
            "this line is neither a tag nor code; start text with `|`",
        );
        return false;
    }
    let mut tag = Tag::new(name.text, name.line);
    reader.shortcuts(&mut tag);
    reader
        .source
        .take_while(|letter| matches!(letter, '<' | '>' | '\''));
    reader.source.skip_blanks();
    if reader.source.text.starts_with(['(', '[', '{']) {
        reader.bracketed_attributes(&mut tag);
        reader.source.skip_blanks();
    } else {
        let mut source = reader.source;
        while reader.attribute(&mut source, &mut tag) {
            source.skip_blanks();
        }
        reader.source = source;
    }
    reader.element(tag);
    if reader.source.eat(":") {
        reader.source.skip_blanks();
        return true;
    }
    match reader.source.peek() {
        None | Some(b'\n' | b'/') => {}
        Some(b'=') => output(reader),
        Some(_) => {
            let text = reader.take_nested();
            reader.text(text);
        }
    }
    false
}
