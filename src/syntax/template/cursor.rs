//! A stretch of a template that knows its line.

#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    pub text: &'a str,
    /// The line on which `text` starts, counted from 1.
    pub line: u32,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, line: 1 }
    }

    pub fn peek(&self) -> Option<u8> {
        self.text.bytes().next()
    }

    /// Splits off the first `length` bytes.
    pub fn take(&mut self, length: usize) -> Self {
        let (text, rest) = self.text.split_at(length);
        let taken = Self {
            text,
            line: self.line,
        };
        *self = Self {
            text: rest,
            line: self.line.saturating_add(line_feeds(text)),
        };
        taken
    }

    pub fn take_while(&mut self, keep: impl Fn(char) -> bool) -> Self {
        self.take(
            self.text
                .find(|letter| !keep(letter))
                .unwrap_or(self.text.len()),
        )
    }

    /// Splits off the rest of the line, without its line feed.
    pub fn take_line(&mut self) -> Self {
        self.take(self.text.find('\n').unwrap_or(self.text.len()))
    }

    /// Skips `prefix`, and tells whether it was there.
    pub fn eat(&mut self, prefix: &str) -> bool {
        let found = self.text.starts_with(prefix);
        if found {
            self.take(prefix.len());
        }
        found
    }

    /// Skips spaces and tabs, and counts them.
    pub fn skip_blanks(&mut self) -> usize {
        self.take_while(|letter| letter == ' ' || letter == '\t')
            .text
            .len()
    }

    pub fn trim(mut self) -> Self {
        self.take_while(char::is_whitespace);
        Self {
            text: self.text.trim_end(),
            ..self
        }
    }
}

pub fn line_feeds(text: &str) -> u32 {
    u32::try_from(text.bytes().filter(|&byte| byte == b'\n').count()).unwrap_or(u32::MAX)
}
