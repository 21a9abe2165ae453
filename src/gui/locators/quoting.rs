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
    /// `text` as it must be written, if it can be.
    pub fn quote(self, text: &str) -> Option<String> {
        let escaped = |needs: &dyn Fn(char, Option<char>) -> bool| {
            let next = text.chars().skip(1).map(Some).chain([None]);
            let each = text
                .chars()
                .zip(next)
                .map(|(it, next)| format!("{}{it}", if needs(it, next) { "\\" } else { "" }));
            each.collect::<String>()
        };
        // A step's pattern seldom takes an escaped quote, and `<name>` would be filled from the examples.
        let suits_gherkin = text.trim() == text && !text.contains(['"', '\\', '<']);
        match self {
            Self::Json => serde_json::to_string(text)
                .ok()
                .map(|it| it[1..it.len() - 1].to_owned()),
            _ if text.contains(char::is_control) => None,
            Self::Ruby {
                open,
                close,
                interpolates,
            } => Some(escaped(&|it, next| {
                [open, close, '\\'].contains(&it)
                    || (interpolates && it == '#' && matches!(next, Some('{' | '$' | '@')))
            })),
            Self::Symbol => {
                let is_word = text
                    .chars()
                    .all(|it| it.is_ascii_alphanumeric() || it == '_');
                if is_word && text.starts_with(|it: char| it.is_ascii_alphabetic()) {
                    return Some(format!(":{text}"));
                }
                Some(format!("'{}'", escaped(&|it, _| matches!(it, '\'' | '\\'))))
            }
            Self::Step(quote) => {
                (suits_gherkin && !text.chars().any(|it| Some(it) == quote)).then(|| text.into())
            }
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
        '\\' => characters.next_if(|it| is_escaped(*it)).or(Some('\\')),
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
