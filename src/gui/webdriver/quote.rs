//! Writes any text into a CSS selector or an XPath, so that it stays text.

/// An id, class or tag.
pub fn css_name(name: &str) -> String {
    let escape = |(at, it): (usize, char)| match it {
        '0'..='9' if at == 0 || (at == 1 && name.starts_with('-')) => format!("\\{:x} ", it as u32),
        _ if it.is_control() => format!("\\{:x} ", it as u32),
        _ if it.is_ascii_alphanumeric()
            || it == '_'
            || (it == '-' && name != "-")
            || !it.is_ascii() =>
        {
            it.into()
        }
        _ => format!("\\{it}"),
    };
    name.char_indices().map(escape).collect()
}

pub fn css_string(text: &str) -> String {
    let escape = |it: char| match it {
        '\'' | '\\' => format!("\\{it}"),
        _ if it.is_control() => format!("\\{:x} ", it as u32),
        _ => it.into(),
    };
    format!("'{}'", text.chars().map(escape).collect::<String>())
}

/// XPath 1.0 has no escapes.
pub fn xpath_string(text: &str) -> String {
    match (text.contains('\''), text.contains('"')) {
        (false, _) => format!("'{text}'"),
        (true, false) => format!("\"{text}\""),
        (true, true) => format!("concat('{}')", text.replace('\'', "', \"'\", '")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_stay_text() {
        assert_eq!(css_name("1 a.b"), r"\31 \ a\.b");
        assert_eq!(css_string("it's\\\n"), r"'it\'s\\\a '");
        assert_eq!(
            xpath_string(r#"it's "a=b""#),
            r#"concat('it', "'", 's "a=b"')"#
        );
    }
}
