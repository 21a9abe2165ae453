//! Splits a Ruby regex into tokens, in one cheap pass that refuses nothing.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    /// Stands for itself, however it was written.
    Literal(char),
    /// `.`, or an escape with a meaning, such as `\d` or `\p{L}`.
    Special(&'a str),
    /// With its brackets.
    Class(&'a str),
    Quantifier(&'a str),
    /// A group's opening, such as `(`, `(?:`, `(?<name>` or `(?i-mx:`.
    Open(&'a str),
    /// Such as `(?i)`, which holds to the end of the group around it.
    Flags(&'a str),
    Close,
    Bar,
    LineStart,
    LineEnd,
}

/// Leaves out comments, and white space where the `x` flag holds.
pub(super) struct Tokens<'a> {
    rest: &'a str,
    extended: bool,
    /// `extended` outside each open group.
    outer: Vec<bool>,
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str, flags: &str) -> Self {
        Self {
            rest: source,
            extended: flags.contains('x'),
            outer: Vec::new(),
        }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn open(&mut self) -> Token<'a> {
        let outside = self.extended;
        let length = match self.rest.as_bytes() {
            [_, b'?', b'=' | b'!' | b'>' | b'~', ..] => 3,
            [_, b'?', b'<', b'=' | b'!', ..] => 4,
            [_, b'?', b'<', ..] => through(self.rest, 3, '>'),
            [_, b'?', b'\'', ..] => through(self.rest, 3, '\''),
            [_, b'?', b'(', ..] => through(self.rest, 3, ')'),
            [_, b'?', ..] => {
                let length = self
                    .rest
                    .find([':', ')'])
                    .map_or(self.rest.len(), |at| at + 1);
                if let Some((before, _)) = self.rest[..length].rsplit_once('x') {
                    self.extended = !before.contains('-');
                }
                if self.rest[..length].ends_with(')') {
                    return Token::Flags(self.take(length));
                }
                length
            }
            _ => 1,
        };
        self.outer.push(outside);
        Token::Open(self.take(length))
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    #[inline]
    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            let first = self.rest.chars().next()?;
            let (token, length) = match first {
                '#' if self.extended => (None, through(self.rest, 1, '\n')),
                ' ' | '\t' | '\n' | '\r' | '\x0c' if self.extended => (None, 1),
                '(' if self.rest.starts_with("(?#") => (None, through(self.rest, 3, ')')),
                '(' => return Some(self.open()),
                ')' => {
                    self.extended = self.outer.pop().unwrap_or(self.extended);
                    (Some(Token::Close), 1)
                }
                '[' => return Some(Token::Class(self.take(class_length(self.rest)))),
                '\\' => {
                    let (token, length) = escape(self.rest);
                    (Some(token), length)
                }
                '*' | '+' | '?' => return Some(Token::Quantifier(self.take(1))),
                '{' => match interval_length(self.rest) {
                    Some(length) => return Some(Token::Quantifier(self.take(length))),
                    None => (Some(Token::Literal('{')), 1),
                },
                '.' => (Some(Token::Special(".")), 1),
                '|' => (Some(Token::Bar), 1),
                '^' => (Some(Token::LineStart), 1),
                '$' => (Some(Token::LineEnd), 1),
                _ => (Some(Token::Literal(first)), first.len_utf8()),
            };
            self.take(length);
            if token.is_some() {
                return token;
            }
        }
    }
}

/// Reads the escape that starts `text`, and gives its length.
pub(super) fn escape(text: &str) -> (Token<'_>, usize) {
    let Some(letter) = text[1..].chars().next() else {
        return (Token::Special(text), 1);
    };
    let end = 1 + letter.len_utf8();
    let digits = |radix, most| {
        end + text[end..]
            .chars()
            .take(most)
            .take_while(|digit| digit.is_digit(radix))
            .count()
    };
    let literal = |character| (Token::Literal(character), end);
    let length = match (letter, text[end..].chars().next()) {
        ('a', _) => return literal('\x07'),
        ('e', _) => return literal('\x1b'),
        ('f', _) => return literal('\x0c'),
        ('n', _) => return literal('\n'),
        ('r', _) => return literal('\r'),
        ('t', _) => return literal('\t'),
        ('v', _) => return literal('\x0b'),
        ('p' | 'P' | 'u' | 'x', Some('{')) => through(text, 3, '}'),
        ('k' | 'g', Some('<')) => through(text, 3, '>'),
        ('k' | 'g', Some('\'')) => through(text, 3, '\''),
        ('u', _) => digits(16, 4),
        ('x', _) => digits(16, 2),
        ('0'..='9', _) => digits(10, 2),
        ('c', Some(_)) => text.ceil_char_boundary(3),
        ('C' | 'M', Some('-')) => text.ceil_char_boundary(4),
        _ if "dDwWsShHbBAzZGKRX".contains(letter) => end,
        _ => return literal(letter),
    };
    (Token::Special(&text[..length]), length)
}

/// Appends a regex that matches just `character`, in a class or outside.
pub(super) fn push_literal(regex: &mut String, character: char) {
    if matches!(
        character,
        '\\' | '.' | '+' | '*' | '?' | '(' | ')' | '|' | '[' | ']' | '{' | '}' | '^' | '$'
    ) {
        regex.push('\\');
    }
    regex.push(character);
}

/// The length of `text` up to and with the first `end` after `from`.
fn through(text: &str, from: usize, end: char) -> usize {
    text[from..]
        .find(end)
        .map_or(text.len(), |at| from + at + 1)
}

fn interval_length(text: &str) -> Option<usize> {
    let length = text[1..]
        .bytes()
        .take_while(|byte| matches!(byte, b'0'..=b'9' | b','))
        .count();
    let commas = text[1..=length].matches(',').count();
    (commas <= 1 && commas < length && text[length + 1..].starts_with('}')).then_some(length + 2)
}

fn class_length(text: &str) -> usize {
    let mut depth = 0;
    let mut bytes = text.bytes().enumerate().peekable();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => {
                bytes.next();
            }
            b'[' => {
                depth += 1;
                bytes.next_if(|next| next.1 == b'^');
                bytes.next_if(|next| next.1 == b']');
            }
            b']' if depth == 1 => return at + 1,
            b']' => depth -= 1,
            _ => {}
        }
    }
    text.len()
}
