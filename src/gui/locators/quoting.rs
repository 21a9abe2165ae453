//! How text is quoted in each kind of place where a test can hold a locator.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoting {
    Json,
    /// Inside a Ruby string with these delimiters.
    Ruby {
        open: char,
        close: char,
        interpolates: bool,
    },
    /// In place of a whole Ruby symbol.
    Symbol,
    /// In a Gherkin step, between these quotes if any.
    Step(Option<char>),
    /// In a step that a Ruby string holds, which `close` ends.
    Nested {
        close: char,
    },
    /// In a cell of a Gherkin table.
    Cell,
}

impl Quoting {
    pub const SINGLE_QUOTES: Self = Self::Ruby {
        open: '\'',
        close: '\'',
        interpolates: false,
    };

    pub const DOUBLE_QUOTES: Self = Self::Ruby {
        open: '"',
        close: '"',
        interpolates: true,
    };

    /// `text` as it must be written, if it can be.
    pub fn quote(self, text: &str) -> Option<String> {
        let escaped = |needs_backslash: &dyn Fn(char, Option<char>) -> bool| {
            let mut written = String::new();
            let mut characters = text.chars().peekable();
            while let Some(character) = characters.next() {
                if needs_backslash(character, characters.peek().copied()) {
                    written.push('\\');
                }
                written.push(character);
            }
            written
        };
        // A step's pattern seldom takes an escaped quote, and `<name>` would be filled from the examples.
        let suits_gherkin = text.trim() == text && !text.contains(['"', '\\', '<']);
        match self {
            Self::Json => {
                let json = serde_json::to_string(text).ok()?;
                Some(json[1..json.len() - 1].to_owned())
            }
            _ if text.contains(char::is_control) => None,
            Self::Ruby {
                open,
                close,
                interpolates,
            } => Some(escaped(&|character, next| {
                [open, close, '\\'].contains(&character)
                    || (interpolates && character == '#' && matches!(next, Some('{' | '$' | '@')))
            })),
            Self::Symbol => {
                let is_in_word =
                    |character: char| character.is_ascii_alphanumeric() || character == '_';
                if text.chars().all(is_in_word)
                    && text.starts_with(|first: char| first.is_ascii_alphabetic())
                {
                    return Some(format!(":{text}"));
                }
                Some(format!("'{}'", Self::SINGLE_QUOTES.quote(text)?))
            }
            Self::Step(quote) => (suits_gherkin
                && !text.chars().any(|character| Some(character) == quote))
            .then(|| text.into()),
            Self::Nested { close } => {
                (suits_gherkin && !text.contains([close, '#', '(', '{', '['])).then(|| text.into())
            }
            Self::Cell => suits_gherkin.then(|| text.replace('|', "\\|")),
        }
    }
}

/// Drops the backslash before each character that `is_escaped`.
pub fn unescape(text: &str, is_escaped: impl Fn(char) -> bool) -> String {
    let mut characters = text.chars().peekable();
    std::iter::from_fn(|| match characters.next()? {
        '\\' => characters.next_if(|next| is_escaped(*next)).or(Some('\\')),
        other => Some(other),
    })
    .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        let ruby = |open, close, interpolates| Quoting::Ruby {
            open,
            close,
            interpolates,
        };
        let text = r#"#a "b" 'c' #{d} \ (e|f)"#;
        assert_eq!(
            Quoting::Json.quote(text).unwrap(),
            r#"#a \"b\" 'c' #{d} \\ (e|f)"#
        );
        assert_eq!(
            ruby('"', '"', true).quote(text).unwrap(),
            r#"#a \"b\" 'c' \#{d} \\ (e|f)"#
        );
        assert_eq!(
            ruby('\'', '\'', false).quote(text).unwrap(),
            r#"#a "b" \'c\' #{d} \\ (e|f)"#
        );
        assert_eq!(ruby('(', ')', false).quote("(e)").unwrap(), r"\(e\)");
        assert_eq!(Quoting::Symbol.quote("user_name").unwrap(), ":user_name");
        assert_eq!(Quoting::Symbol.quote("It's").unwrap(), r"'It\'s'");
        assert_eq!(Quoting::Cell.quote("a|b").unwrap(), r"a\|b");
        assert_eq!(Quoting::Step(Some('"')).quote("say \"hi\""), None);
        assert_eq!(Quoting::Step(Some('"')).quote("It's").unwrap(), "It's");
    }
}
