//! Ruby's `sub` and `gsub`.

use fancy_regex::Captures;

use super::compiled::compile;

/// The longest result of [`replace`].
const MAX_REPLACED_BYTES: usize = 1 << 20;

/// `sub`, or with `all`, `gsub`. A text without a match comes back as it is; `None` means that the
/// regex does not compile or that a limit was passed.
pub fn replace(
    source: &str,
    flags: &str,
    text: &str,
    replacement: &str,
    all: bool,
) -> Option<String> {
    let compiled = compile(source, flags).ok()?;
    let mut replaced = String::new();
    let (mut copied, mut from) = (0, 0);
    while let Some(captures) = compiled.captures(text, from).ok()? {
        let found = captures.get(0)?.range();
        replaced.push_str(text.get(copied..found.start)?);
        expand(replacement, &captures, text, &mut replaced)?;
        copied = found.end;
        // Unlike Rust, Ruby allows an empty match right after another match.
        from = if found.is_empty() {
            text.ceil_char_boundary(found.end + 1)
        } else {
            found.end
        };
        if !all || found.start == text.len() {
            break;
        }
    }
    Some(replaced + &text[copied..])
}

fn expand(
    replacement: &str,
    captures: &Captures<str>,
    text: &str,
    replaced: &mut String,
) -> Option<()> {
    let whole = captures.get(0)?;
    let mut rest = replacement;
    while let Some((before, after)) = rest.split_once('\\') {
        let (value, length) = match after.as_bytes() {
            [digit @ b'0'..=b'9', ..] => (
                captures
                    .get(usize::from(digit - b'0'))
                    .map(|group| group.as_str()),
                1,
            ),
            [b'&', ..] => (Some(whole.as_str()), 1),
            [b'`', ..] => (Some(&text[..whole.start()]), 1),
            [b'\'', ..] => (Some(&text[whole.end()..]), 1),
            [b'\\', ..] => (Some("\\"), 1),
            [b'k', b'<', ..] => {
                let (name, _) = after[2..].split_once('>')?;
                (
                    captures.name(name).map(|group| group.as_str()),
                    name.len() + 3,
                )
            }
            _ => (Some("\\"), 0),
        };
        replaced.extend([before, value.unwrap_or_default()]);
        rest = &after[length..];
        if replaced.len() > MAX_REPLACED_BYTES {
            return None;
        }
    }
    replaced.push_str(rest);
    (replaced.len() <= MAX_REPLACED_BYTES).then_some(())
}
