//! Fills HTML, SVG and XML templates, so that users' text stays text in them.

use anyhow::Result;
use minijinja::{Environment, value::Serde};
use serde::Serialize;

/// Fills a minijinja template, escaping every value. The result ends with a newline.
pub fn render(template: &str, values: &impl Serialize) -> Result<String> {
    // The name turns escaping on, and HTML's escapes are XML's too.
    let page = Environment::new().render_named_str("page.html", template, Serde(values))?;
    Ok(page.replace(is_unwritable, "\u{fffd}") + "\n")
}

/// XML has no way to write these, even escaped, and a terminal may obey them.
fn is_unwritable(character: char) -> bool {
    match character {
        '\t' | '\n' | '\r' => false,
        '\u{fffe}' | '\u{ffff}' => true,
        _ => character.is_control(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn values_stay_text() {
        let page = render(
            r#"<a title="{{ text }}"/>"#,
            &json!({"text": "\"><b>&\x1b\n"}),
        )
        .unwrap();
        assert_eq!(page, "<a title=\"&quot;&gt;&lt;b&gt;&amp;\u{fffd}\n\"/>\n");
    }
}
