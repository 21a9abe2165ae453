//! Lexical questions about fragments of Ruby, which no parser accepts until they are joined.

/// The bytes outside string-like literals, each with its offset and the number of brackets around
/// it. A bracket is not inside itself, a literal shows as its first byte, and a comment as `#`.
pub fn tokens(code: &str) -> impl Iterator<Item = (usize, u8, i32)> {
    let bytes = code.as_bytes();
    let (mut next, mut depth, mut previous) = (0, 0, b'(');
    std::iter::from_fn(move || {
        let (at, byte) = (next, *bytes.get(next)?);
        next += 1;
        let mut around = depth;
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => (depth, around) = (depth - 1, depth - 1),
            b'#' => {
                next += bytes[next..]
                    .iter()
                    .take_while(|&&byte| byte != b'\n')
                    .count()
            }
            b'"' | b'\'' if previous != b'$' => {
                next = literal_end(bytes, at).unwrap_or(bytes.len())
            }
            b'/' | b'%' if expects_value(bytes, at, previous) => {
                let kind = bytes
                    .get(next)
                    .is_some_and(|letter| byte == b'%' && b"qQwWiIr".contains(letter));
                let opener = if byte == b'/' {
                    at
                } else {
                    next + usize::from(kind)
                };
                if bytes
                    .get(opener)
                    .is_some_and(|delimiter| b"/([{<|!".contains(delimiter))
                {
                    next = literal_end(bytes, opener).unwrap_or(bytes.len());
                }
            }
            _ => {}
        }
        if !byte.is_ascii_whitespace() {
            previous = bytes[next - 1];
        }
        Some((at, byte, around))
    })
}

/// Whether the `/` or `%` at `at` starts a literal, as in `(/a/` and `split /a/`, or is an operator.
fn expects_value(bytes: &[u8], at: usize, previous: u8) -> bool {
    b"(,=~!|&{[?;>".contains(&previous)
        || (previous.is_ascii_alphabetic() || previous == b':')
            && bytes[at - 1].is_ascii_whitespace()
            && bytes.get(at + 1).is_some_and(|next| !b" =".contains(next))
}

/// The offset after the literal whose delimiter is at `start`.
pub fn literal_end(bytes: &[u8], start: usize) -> Option<usize> {
    // Each open delimiter, and whether it holds code.
    let mut open = vec![(bytes[start], false)];
    let mut at = start + 1;
    while let Some(&(opener, in_code)) = open.last() {
        match *bytes.get(at)? {
            b'\\' => at += 1,
            byte if byte == closer(opener) => {
                open.pop();
            }
            byte if byte == opener => open.push((opener, in_code)),
            byte @ (b'"' | b'\'') if in_code => open.push((byte, false)),
            b'#' if opener != b'\'' && bytes.get(at + 1) == Some(&b'{') => {
                at += 1;
                open.push((b'{', true));
            }
            _ => {}
        }
        at += 1;
    }
    Some(at)
}

fn closer(opener: u8) -> u8 {
    match opener {
        b'(' => b')',
        b'[' => b']',
        b'{' => b'}',
        b'<' => b'>',
        quote => quote,
    }
}

/// The offset of the bracket that closes the one with which `code` starts.
pub fn closing_bracket(code: &str) -> Option<usize> {
    tokens(code)
        .find(|&(_, byte, depth)| depth == 0 && b")]}".contains(&byte))
        .map(|(at, ..)| at)
}

/// Drops final comments, which would swallow whatever is put after them on their line.
pub fn without_comment(code: &str) -> &str {
    if !code.contains('#') {
        return code;
    }
    let mut comment = None;
    for (at, byte, _) in tokens(code) {
        if byte == b'#' {
            comment = comment.or(Some(at));
        } else if !byte.is_ascii_whitespace() {
            comment = None;
        }
    }
    code[..comment.unwrap_or(code.len())].trim_end()
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

pub fn first_word(code: &str) -> &str {
    &code[..code.find(|letter| !is_word(letter)).unwrap_or(code.len())]
}

fn ends_with_keyword(code: &str, keyword: &str) -> bool {
    code.strip_suffix(keyword)
        .is_some_and(|rest| !rest.ends_with(|letter| is_word(letter) || ".:@".contains(letter)))
}

/// Whether `code` starts a block that needs an `end`.
pub fn opens_block(code: &str) -> bool {
    let before_parameters = code
        .strip_suffix('|')
        .and_then(|rest| rest.rsplit_once('|'));
    if ends_with_keyword(
        before_parameters.map_or(code, |(head, _)| head.trim_end()),
        "do",
    ) {
        return true;
    }
    let assigned = code
        .split_once("= ")
        .filter(|(name, _)| !name.contains(['"', '\'', '(']));
    let is_opener = |code: &str| {
        matches!(
            first_word(code),
            "if" | "unless" | "case" | "while" | "until" | "for" | "begin"
        )
    };
    (is_opener(code) || assigned.is_some_and(|(_, value)| is_opener(value.trim_start())))
        && !ends_with_keyword(code, "end")
}

/// Whether `code` can be moved into a call's parentheses.
pub fn is_expression(code: &str) -> bool {
    let balance = |sum, (_, byte, _)| match byte {
        b'(' | b'[' | b'{' => sum + 1,
        b')' | b']' | b'}' => sum - 1,
        _ => sum,
    };
    !code.is_empty()
        && !code.contains("<<")
        && !opens_block(code)
        && first_word(code) != "end"
        && tokens(code).fold(0, balance) == 0
}

/// The text of a string or symbol that holds no code and no escape.
pub fn plain_literal(code: &str) -> Option<&str> {
    if let Some(symbol) = code
        .strip_prefix(':')
        .filter(|name| name.chars().all(is_word))
    {
        return Some(symbol);
    }
    ['"', '\''].into_iter().find_map(|quote| {
        let text = code.strip_prefix(quote)?.strip_suffix(quote)?;
        (!text.contains([quote, '\\']) && !text.contains("#{")).then_some(text)
    })
}
