//! Reads HTML that code may interrupt anywhere, even inside a tag.

use super::{
    cursor::Cursor,
    page::{Page, Piece, Tag},
};

#[derive(Default)]
pub struct Html {
    state: State,
    tag: Tag,
}

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Text,
    /// Between the attributes of an opening tag.
    Tag,
    /// In a value, with its quote if it has one.
    Value(Option<char>),
    /// In markup that shows nothing, up to this delimiter.
    Skip(&'static str),
}

impl Html {
    pub fn feed(&mut self, mut source: Cursor, page: &mut Page) {
        while !source.text.is_empty() {
            self.state = match self.state {
                State::Text => self.text(&mut source, page),
                State::Tag => self.attribute(&mut source, page),
                State::Value(quote) => self.value(&mut source, quote),
                State::Skip(delimiter) => skip(&mut source, delimiter),
            };
        }
    }

    /// Code whose value goes into the HTML at this point.
    pub fn output(&mut self, source: Cursor, page: &mut Page) {
        match self.state {
            State::Text => page.output(source),
            State::Value(_) => self.extend_value(page.statement(source)),
            State::Tag | State::Skip(_) => {
                page.statement(source);
            }
        }
    }

    fn text(&mut self, source: &mut Cursor, page: &mut Page) -> State {
        let text = source.text;
        let is_markup = |&at: &usize| {
            text[at + 1..]
                .chars()
                .next()
                .is_none_or(|letter| letter.is_ascii_alphabetic() || "/!?".contains(letter))
        };
        let start = text.match_indices('<').map(|(at, _)| at).find(is_markup);
        page.text(source.take(start.unwrap_or(text.len())));
        if !source.eat("<") {
            State::Text
        } else if source.eat("!--") {
            State::Skip("-->")
        } else if source.eat("![CDATA[") {
            State::Skip("]]>")
        } else if source.eat("/") {
            page.close(&source.take_while(is_name).text.to_ascii_lowercase());
            State::Skip(">")
        } else if source.text.starts_with(['!', '?']) {
            State::Skip(">")
        } else {
            self.tag = Tag::new(source.take_while(is_name).text, source.line);
            State::Tag
        }
    }

    fn attribute(&mut self, source: &mut Cursor, page: &mut Page) -> State {
        source.take_while(|letter| letter != '>' && !is_name(letter));
        if source.eat(">") {
            let unseen = match self.tag.name.as_str() {
                "script" => "</script",
                "style" => "</style",
                _ => {
                    page.open(&self.tag);
                    return State::Text;
                }
            };
            return State::Skip(unseen);
        }
        let name = source.take_while(is_name).text;
        source.take_while(char::is_whitespace);
        if !source.eat("=") {
            return State::Tag;
        }
        self.tag.set(name, Vec::new());
        source.take_while(char::is_whitespace);
        let quote = source
            .text
            .chars()
            .next()
            .filter(|letter| matches!(letter, '"' | '\''));
        source.take(usize::from(quote.is_some()));
        State::Value(quote)
    }

    fn value(&mut self, source: &mut Cursor, quote: Option<char>) -> State {
        let text = source.take_while(|letter| {
            quote.map_or(!letter.is_whitespace() && letter != '>', |end| {
                letter != end
            })
        });
        if !text.text.is_empty() {
            self.extend_value(Piece::Text(text.text.to_owned()));
        }
        if source.text.is_empty() {
            return State::Value(quote);
        }
        source.take(usize::from(quote.is_some()));
        State::Tag
    }

    fn extend_value(&mut self, piece: Piece) {
        if let Some((_, value)) = self.tag.attributes.last_mut() {
            value.push(piece);
        }
    }
}

fn is_name(letter: char) -> bool {
    !letter.is_whitespace() && !matches!(letter, '>' | '/' | '=' | '"' | '\'')
}

fn skip(source: &mut Cursor, delimiter: &'static str) -> State {
    let mut windows = source.text.as_bytes().windows(delimiter.len());
    let found = windows.position(|window| window.eq_ignore_ascii_case(delimiter.as_bytes()));
    source.take(found.map_or(source.text.len(), |at| at + delimiter.len()));
    match found {
        None => State::Skip(delimiter),
        Some(_) if delimiter.ends_with('>') => State::Text,
        Some(_) => State::Skip(">"),
    }
}
