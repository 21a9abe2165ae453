//! Rewrites a Ruby regex where `fancy-regex` would read it otherwise, even in its Oniguruma mode.

use super::syntax::{Token, Tokens, escape, push_literal};

/// The result needs the flags `i` and `m`, but no longer `x`.
pub(super) fn translate(source: &str, flags: &str) -> String {
    let mut regex = String::with_capacity(source.len() * 2);
    for token in Tokens::new(source, flags) {
        match token {
            Token::Literal(character) => push_literal(&mut regex, character),
            Token::Special(r"\Z") => regex.push_str(r"(?=\n?\z)"),
            Token::Special(text) => push_special(&mut regex, text),
            Token::Class(text) => push_class(&mut regex, text),
            Token::Open(text) | Token::Flags(text) => push_opening(&mut regex, text),
            Token::Quantifier(text) => regex.push_str(text),
            Token::Close => regex.push(')'),
            Token::Bar => regex.push('|'),
            Token::LineStart => regex.push('^'),
            Token::LineEnd => regex.push('$'),
        }
    }
    regex
}

/// Ruby's shorthand classes hold only ASCII, which also makes them much cheaper to compile.
fn push_special(regex: &mut String, text: &str) {
    regex.push_str(match text {
        r"\d" => "[0-9]",
        r"\D" => "[^0-9]",
        r"\w" => "[0-9A-Za-z_]",
        r"\W" => "[^0-9A-Za-z_]",
        r"\s" => r"[ \t-\r]",
        r"\S" => r"[^ \t-\r]",
        _ => text,
    });
}

/// Ruby's `m` flag is `s` elsewhere.
fn push_opening(regex: &mut String, text: &str) {
    let letters = text
        .strip_prefix("(?")
        .and_then(|rest| rest.strip_suffix([':', ')']));
    let Some(letters) =
        letters.filter(|flags| flags.chars().all(|letter| "imxadu-".contains(letter)))
    else {
        return regex.push_str(text);
    };
    let letters = letters.replace(['x', 'a', 'd', 'u'], "").replace('m', "s");
    match (letters.trim_end_matches('-'), &text[text.len() - 1..]) {
        ("", ")") => {}
        (letters, end) => regex.extend(["(?", letters, end]),
    }
}

fn push_class(regex: &mut String, class: &str) {
    let mut rest = class;
    // After a set such as `\w`, a hyphen starts no range.
    let mut after_set = false;
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        let mut is_set = false;
        if let Some((set, written)) = posix_class(rest) {
            regex.push_str(&set);
            (length, is_set) = (written, true);
        } else if first == '\\' {
            let token;
            (token, length) = escape(rest);
            match token {
                Token::Literal(character @ ('-' | '&' | '~')) => regex.extend(['\\', character]),
                Token::Literal(character) => push_literal(regex, character),
                _ => {
                    push_special(regex, &rest[..length]);
                    is_set =
                        rest[1..].starts_with(['d', 'D', 'w', 'W', 's', 'S', 'h', 'H', 'p', 'P']);
                }
            }
        } else if first == '~'
            || first == '-' && (after_set || regex.ends_with('-') && !regex.ends_with(r"\-"))
        {
            regex.extend(['\\', first]);
        } else {
            regex.push(first);
        }
        after_set = is_set;
        rest = &rest[length..];
    }
}

/// Ruby's POSIX classes hold all of Unicode. Gives the set, and the length of what it replaces.
///
/// Under the `i` flag, `upper` and `lower` fold every letter here, whereas Ruby folds only some.
fn posix_class(text: &str) -> Option<(String, usize)> {
    let inside = text.strip_prefix("[:")?;
    let negation = if inside.starts_with('^') { "^" } else { "" };
    let sets = [
        ("alpha:]", r"\p{Alphabetic}"),
        ("alnum:]", r"\p{Alphabetic}\p{Nd}"),
        ("blank:]", r"\p{Zs}\t"),
        ("digit:]", r"\p{Nd}"),
        ("lower:]", r"\p{Lowercase}"),
        ("upper:]", r"\p{Uppercase}"),
        ("punct:]", r"\p{P}$+<=>^`|\~"),
        ("space:]", r"\p{White_Space}"),
        ("word:]", r"\p{Alphabetic}\p{M}\p{Nd}\p{Pc}"),
    ];
    let (name, set) = sets
        .iter()
        .find(|(name, _)| inside[negation.len()..].starts_with(name))?;
    Some((
        format!("[{negation}{set}]"),
        2 + negation.len() + name.len(),
    ))
}
