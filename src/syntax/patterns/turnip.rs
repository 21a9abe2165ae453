//! Turns the description of one of Turnip's steps into a Ruby regex.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::{MAX_PATTERN_BYTES, ParameterType, syntax::push_literal};

/// What a placeholder matches unless the project defines it: a quoted text, or one word.
pub const DEFAULT_PLACEHOLDER: &str = r#""([^"]*)"|'([^']*)'|([[:alnum:]_-]+)"#;

/// The regex has one top-level group for each placeholder. The names of `types` start with a colon.
pub(super) fn to_regex(description: &str, types: &[ParameterType]) -> Result<String, &'static str> {
    static SPECIAL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(?x) (?<placeholder> :\w+ )
            | (?<before>\ )? \( (?<optional> [^)]+ ) \) (?<after>\ )?
            | (?<alternatives> \w+ (?: /\w+ )+ )",
        )
        .expect("the pattern is valid")
    });
    let mut regex = "^".to_owned();
    let mut copied = 0;
    for found in SPECIAL.captures_iter(description) {
        let whole = found.get_match();
        regex += &escaped(&description[copied..whole.start()]);
        copied = whole.end();
        if found.name("placeholder").is_some() {
            regex += &placeholder(whole.as_str(), types);
        } else if found.name("alternatives").is_some() {
            regex += &format!("(?:{})", whole.as_str().replace('/', "|"));
        } else {
            // The spaces around an optional text are optional too.
            for part in ["before", "optional", "after"]
                .into_iter()
                .filter_map(|name| found.name(name))
            {
                regex += &format!("(?:{})?", escaped(part.as_str()));
            }
        }
        if regex.len() > MAX_PATTERN_BYTES {
            return Err("its placeholders make the pattern too long");
        }
    }
    Ok(regex + &escaped(&description[copied..]) + "$")
}

fn placeholder(name: &str, types: &[ParameterType]) -> String {
    let defined = types.iter().filter(|defined| defined.name == name);
    let regexes = defined.flat_map(|defined| &defined.regexes);
    match regexes.map(|regex| format!("(?:{regex})")).join("|") {
        none if none.is_empty() => format!("({DEFAULT_PLACEHOLDER})"),
        alternatives => format!("({alternatives})"),
    }
}

fn escaped(text: &str) -> String {
    let mut regex = String::new();
    text.chars()
        .for_each(|letter| push_literal(&mut regex, letter));
    regex
}
