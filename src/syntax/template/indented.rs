//! What Haml and Slim share: nesting by indentation, Ruby blocks without `end`, `#{}` in text,
//! filters, and attributes written as in HTML.

use super::{
    code,
    cursor::Cursor,
    erb,
    html::Html,
    page::{Page, Piece, Tag},
};

pub struct Reader<'a> {
    pub source: Cursor<'a>,
    pub page: &'a mut Page,
    /// Plain text may hold HTML of its own.
    html: Html,
    /// The indentation of the current line.
    indent: usize,
    /// What encloses the current line, outermost first, with its indentation.
    open: Vec<(usize, Open)>,
}

#[derive(PartialEq)]
enum Open {
    Block,
    Element(String),
}

impl<'a> Reader<'a> {
    /// Calls `read_line` at the first character of each line that is not blank and not read yet.
    pub fn run(text: &'a str, page: &'a mut Page, read_line: fn(&mut Self)) {
        let mut reader = Self {
            source: Cursor::new(text),
            page,
            html: Html::default(),
            indent: 0,
            open: Vec::new(),
        };
        while !reader.source.text.is_empty() {
            reader.indent = reader.source.skip_blanks();
            if reader.source.peek().is_some_and(|byte| byte != b'\n') {
                read_line(&mut reader);
            }
            reader.source.take_line();
            reader.source.eat("\n");
        }
        reader.close_from(0);
    }

    /// Closes everything that the current line is not nested in.
    pub fn dedent(&mut self) {
        self.close_from(self.indent);
    }

    fn close_from(&mut self, indent: usize) {
        while let Some((_, open)) = self.open.pop_if(|(own_indent, _)| *own_indent >= indent) {
            match open {
                Open::Block => self.page.end_block(),
                Open::Element(name) => self.page.close(&name),
            }
        }
    }

    /// The following lines, for as long as they are blank or indented further.
    fn nested_lines(&self) -> impl Iterator<Item = &'a str> {
        let indent = self.indent;
        let is_nested = move |line: &&str| {
            let content = line.trim_start_matches([' ', '\t']);
            content.is_empty() || line.len() - content.len() > indent
        };
        self.source.text.split('\n').skip(1).take_while(is_nested)
    }

    pub fn has_children(&self) -> bool {
        self.nested_lines().any(|line| !line.trim().is_empty())
    }

    /// Takes the rest of the line and everything nested under it.
    pub fn take_nested(&mut self) -> Cursor<'a> {
        let first = self
            .source
            .text
            .find('\n')
            .unwrap_or(self.source.text.len());
        self.source.take(
            first
                + self
                    .nested_lines()
                    .map(|line| line.len() + 1)
                    .sum::<usize>(),
        )
    }

    /// Takes the rest of the line, and the next for as long as one ends in a comma or a backslash.
    pub fn take_code(&mut self) -> Cursor<'a> {
        let mut length = 0;
        for line in self.source.text.split('\n') {
            let is_gap = length > 0 && line.trim().is_empty();
            length += line.len() + 1;
            if !is_gap
                && !code::without_comment(line)
                    .trim_end()
                    .ends_with([',', '\\'])
            {
                break;
            }
        }
        let taken = self.source.take(length - 1).trim();
        Cursor {
            text: code::without_comment(taken.text),
            ..taken
        }
    }

    /// Code that starts a line, and so may carry on the block above it.
    pub fn control(&mut self, source: Cursor, implies_block: bool) {
        match code::first_word(source.text) {
            _ if source.text.is_empty() => {}
            word @ ("else" | "elsif" | "when" | "in" | "rescue" | "ensure" | "end") => {
                self.close_from(self.indent + 1);
                if word == "end" {
                    self.open.pop_if(|open| *open == (self.indent, Open::Block));
                }
                self.page.statement(source);
            }
            _ => {
                self.dedent();
                self.with_block(source, implies_block, |page, source| {
                    page.statement(source);
                });
            }
        }
    }

    /// Code whose value is shown.
    pub fn output(&mut self, source: Cursor, implies_block: bool) {
        self.with_block(source, implies_block, Page::output);
        self.page.text(Cursor {
            text: " ",
            ..source
        });
    }

    fn with_block(&mut self, source: Cursor, is_implied: bool, add: fn(&mut Page, Cursor)) {
        if code::opens_block(source.text) {
            add(self.page, source);
        } else if is_implied && !source.text.is_empty() {
            add(
                self.page,
                Cursor {
                    text: &format!("{} do", source.text),
                    ..source
                },
            );
        } else {
            return add(self.page, source);
        }
        self.open.push((self.indent, Open::Block));
    }

    pub fn element(&mut self, tag: Tag) {
        self.page.open(&tag);
        self.open.push((self.indent, Open::Element(tag.name)));
    }

    pub fn text(&mut self, mut source: Cursor) {
        while !source.text.is_empty() {
            let (text, code) = next_interpolation(&mut source, self.page);
            self.html.feed(text, self.page);
            if let Some(code) = code {
                self.html.output(code, self.page);
            }
        }
        self.html.feed(
            Cursor {
                text: " ",
                ..source
            },
            self.page,
        );
    }

    /// Text that no user sees, though its code runs.
    pub fn unseen_text(&mut self, source: Cursor) {
        self.pieces(source);
    }

    fn pieces(&mut self, mut source: Cursor) -> Vec<Piece> {
        let mut pieces = Vec::new();
        while !source.text.is_empty() {
            let (text, code) = next_interpolation(&mut source, self.page);
            pieces.extend((!text.text.is_empty()).then(|| Piece::Text(text.text.to_owned())));
            pieces.extend(code.map(|code| self.page.statement(code)));
        }
        pieces
    }

    /// Reads the nested lines in another language.
    pub fn filter(&mut self, name: &str) {
        let body = self.take_nested();
        match name {
            "ruby" => {
                self.page.statement(body);
            }
            "erb" => erb::read(body, self.page),
            "plain" | "preserve" | "escaped" | "markdown" | "maruku" | "textile" | "rdoc" => {
                self.text(body)
            }
            _ => self.unseen_text(body),
        }
    }

    /// Reads `.class` and `#id`.
    pub fn shortcuts(&mut self, tag: &mut Tag) {
        while starts_with_shortcut(self.source.text) {
            let name = if self.source.take(1).text == "." {
                "class"
            } else {
                "id"
            };
            let mut value = self.source.take_while(is_name).text.to_owned();
            // As in `.md:flex`. A colon before a space starts Slim's inline tag.
            while self
                .source
                .text
                .strip_prefix(':')
                .is_some_and(|rest| rest.starts_with(is_name))
            {
                value.extend([
                    self.source.take(1).text,
                    self.source.take_while(is_name).text,
                ]);
            }
            tag.set(name, vec![Piece::Text(value)]);
        }
    }

    /// Takes what is inside the bracket at the cursor, over any number of lines.
    pub fn take_bracketed(&mut self) -> Cursor<'a> {
        let Some(end) = code::closing_bracket(self.source.text) else {
            self.page.problem(
                self.source.line,
                "a tag's attributes never end; close their bracket or quote",
            );
            self.source.take(self.source.text.len());
            return self.source;
        };
        self.source.take(1);
        let inside = self.source.take(end - 1);
        self.source.take(1);
        inside
    }

    /// Reads `(name="text" name=code flag)`.
    pub fn bracketed_attributes(&mut self, tag: &mut Tag) {
        let mut list = self.take_bracketed();
        while !list.text.is_empty() {
            list.take_while(|letter| letter.is_whitespace() || letter == '\\');
            if !self.attribute(&mut list, tag) {
                list.take_while(|letter| !letter.is_whitespace());
            }
        }
    }

    /// Reads `name="text"`, `name=code` or `*code`, if `source` starts with one.
    pub fn attribute(&mut self, source: &mut Cursor, tag: &mut Tag) -> bool {
        let mut rest = *source;
        let name = rest
            .take_while(|letter| is_name(letter) || matches!(letter, ':' | '@' | '.'))
            .text;
        if name.is_empty() {
            if !rest.eat("*") || rest.text.starts_with(char::is_whitespace) {
                return false;
            }
        } else {
            rest.skip_blanks();
            if !rest.eat("=") {
                return false;
            }
            rest.eat("=");
            rest.skip_blanks();
        }
        let end = code::tokens(rest.text)
            .find(|&(_, byte, depth)| depth <= 0 && byte.is_ascii_whitespace());
        let mut length = end.map_or(rest.text.len(), |(at, ..)| at);
        let mut is_quoted = false;
        if rest.text.starts_with(['"', '\''])
            && let Some(end) = code::literal_end(rest.text.as_bytes(), 0)
        {
            (length, is_quoted) = (end, true);
        }
        let mut value = rest.take(length);
        let value = if is_quoted {
            value.take(1);
            self.pieces(value.take(length - 2))
        } else {
            vec![self.value(value)]
        };
        tag.set(name, value);
        *source = rest;
        true
    }

    /// An attribute's value, written in Ruby.
    pub fn value(&mut self, source: Cursor) -> Piece {
        match code::plain_literal(source.text) {
            Some(text) => Piece::Text(text.to_owned()),
            None => self.page.statement(source),
        }
    }
}

pub fn is_name(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '-' | '_')
}

pub fn starts_with_shortcut(text: &str) -> bool {
    text.strip_prefix(['.', '#'])
        .is_some_and(|rest| rest.starts_with(is_name))
}

/// Takes the text up to the next `#{code}`, and that code.
fn next_interpolation<'a>(
    source: &mut Cursor<'a>,
    page: &mut Page,
) -> (Cursor<'a>, Option<Cursor<'a>>) {
    let all = source.text;
    let is_live = |&at: &usize| {
        all[..at]
            .bytes()
            .rev()
            .take_while(|&byte| byte == b'\\')
            .count()
            % 2
            == 0
    };
    let start = all.match_indices("#{").map(|(at, _)| at).find(is_live);
    let text = source.take(start.unwrap_or(all.len()));
    if !source.eat("#") {
        return (text, None);
    }
    let Some(end) = code::closing_bracket(source.text) else {
        page.problem(source.line, "`#{` is not closed; end it with `}`");
        source.take(source.text.len());
        return (text, None);
    };
    source.take(1);
    let code = source.take(end - 1);
    source.take(1);
    (text, Some(code))
}
