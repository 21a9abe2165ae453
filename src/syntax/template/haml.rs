//! Reads Haml.

use super::{
    code,
    cursor::Cursor,
    indented::{Reader, is_name, starts_with_shortcut},
    page::{Page, Tag},
};

pub fn read(text: &str, page: &mut Page) {
    Reader::run(&with_backslashes_for_pipes(text), page, line);
}

/// Haml joins a run of lines that end in ` |`. Ruby's backslash does so too, and keeps the lines.
fn with_backslashes_for_pipes(text: &str) -> String {
    fn before_pipe(line: &str) -> Option<&str> {
        let line = line.trim();
        let head = line.strip_suffix(" |")?;
        let is_parameters = head
            .rsplit_once('|')
            .is_some_and(|(code, _)| code.trim_end().ends_with(" do"));
        (!is_parameters).then_some(head)
    }
    let mut joined = String::with_capacity(text.len() + 1);
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        if before_pipe(line).is_some() {
            let line = line.trim_end();
            joined.push_str(&line[..line.len() - 1]);
            joined.extend(lines.peek().copied().and_then(before_pipe).map(|_| '\\'));
        } else {
            joined.push_str(line);
        }
        joined.push('\n');
    }
    joined
}

fn line(reader: &mut Reader) {
    if reader.source.eat("-#") {
        reader.take_nested();
        return;
    }
    if reader.source.eat("-") {
        let source = reader.take_code();
        return reader.control(source, false);
    }
    reader.dedent();
    if reader.source.eat("!!!") {
    } else if reader.source.eat("/") {
        // The code nested in an HTML comment still runs, and its text is as unseen as a script's.
        reader.element(Tag::new("script", reader.source.line));
    } else if reader
        .source
        .text
        .strip_prefix(':')
        .is_some_and(|rest| rest.starts_with(is_name))
    {
        reader.source.take(1);
        let name = reader.source.take_while(is_name).text;
        reader.filter(name);
    } else if reader.source.eat("%") || starts_with_shortcut(reader.source.text) {
        tag(reader);
        content(reader);
    } else if reader.source.eat("\\") {
        text(reader);
    } else {
        content(reader);
    }
}

fn tag(reader: &mut Reader) {
    let name = reader
        .source
        .take_while(|letter| is_name(letter) || letter == ':');
    let mut tag = Tag::new(name.text, name.line);
    reader.shortcuts(&mut tag);
    loop {
        match reader.source.peek() {
            Some(b'{' | b'[') => ruby_attributes(reader, &mut tag),
            Some(b'(') => reader.bracketed_attributes(&mut tag),
            _ => break,
        }
    }
    reader
        .source
        .take_while(|letter| matches!(letter, '<' | '>' | '/'));
    reader.element(tag);
}

/// Reads `{href: path, "id" => "x", more}`, or the object reference `[record, :prefix]`.
fn ruby_attributes(reader: &mut Reader, tag: &mut Tag) {
    let mut list = reader.take_bracketed();
    while !list.text.is_empty() {
        let comma = code::tokens(list.text).find(|&(_, byte, depth)| byte == b',' && depth == 0);
        let mut item = trim(list.take(comma.map_or(list.text.len(), |(at, ..)| at)));
        list.eat(",");
        let key = take_key(&mut item).map(|key| {
            let name = key.text.trim_start_matches(':').trim_matches(['"', '\'']);
            if !name.chars().all(is_name) {
                reader.value(key);
            }
            name
        });
        item.take_while(|letter| letter == '*');
        let value = reader.value(trim(item));
        tag.set(key.unwrap_or_default(), vec![value]);
    }
}

/// Takes `key:` or `key =>`.
fn take_key<'a>(item: &mut Cursor<'a>) -> Option<Cursor<'a>> {
    let text = item.text;
    let label = match item.peek()? {
        b'"' | b'\'' => code::literal_end(text.as_bytes(), 0)?,
        _ => code::first_word(text).len(),
    };
    let is_label = label > 0 && text[label..].starts_with(':') && !text[label..].starts_with("::");
    let is_arrow =
        |&(at, byte, depth): &_| byte == b'=' && depth == 0 && text[at..].starts_with("=>");
    let key = item.take(if is_label {
        label
    } else {
        code::tokens(text).find(is_arrow)?.0
    });
    item.take(if is_label { 1 } else { 2 });
    Some(trim(key))
}

/// Drops the space, comments and joining backslashes around an attribute.
fn trim(mut source: Cursor) -> Cursor {
    let is_padding = |letter: char| letter.is_whitespace() || letter == '\\';
    source.take_while(is_padding);
    while source.eat("#") {
        source.take_line();
        source.take_while(is_padding);
    }
    Cursor {
        text: source.text.trim_end_matches(is_padding),
        ..source
    }
}

/// Reads what follows a tag, or fills a line.
fn content(reader: &mut Reader) {
    let escaping = reader.source.text.strip_prefix(['!', '&']);
    if escaping.is_some_and(|rest| rest.starts_with(['=', '~', ' ']) || rest.starts_with("#{")) {
        reader.source.take(1);
    }
    if !reader.source.eat("==") && (reader.source.eat("=") || reader.source.eat("~")) {
        let source = reader.take_code();
        reader.output(source, false);
    } else {
        text(reader);
    }
}

fn text(reader: &mut Reader) {
    let joined = reader
        .source
        .text
        .split('\n')
        .take_while(|line| line.ends_with(" \\"));
    let start = joined
        .map(|line| line.len() + 1)
        .sum::<usize>()
        .min(reader.source.text.len());
    let rest = &reader.source.text[start..];
    let source = reader
        .source
        .take(start + rest.find('\n').unwrap_or(rest.len()));
    if start == 0 {
        reader.text(source);
    } else {
        reader.text(Cursor {
            text: &source.text.replace(" \\\n", "\n"),
            ..source
        });
    }
}
