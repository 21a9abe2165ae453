//! Splits and compares the texts and names on a page.

use super::element::HIDDEN_VALUE;

/// The words of a text or a name, in lower case. `saveButton` and `save-button` have the same two.
pub fn words(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    for character in text.chars() {
        if follows_lower_case && character.is_uppercase() {
            spaced.push(' ');
        }
        follows_lower_case = character.is_lowercase();
        spaced.extend(character.to_lowercase());
    }
    tokens(&spaced).map(String::from).collect()
}

/// The runs of letters and digits in a text, as they are written.
pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric())
        .filter(|token| !token.is_empty())
}

/// Whether a token is a number, or a piece of a UUID or a digest. Records are known by these.
pub fn is_record_id(token: &str) -> bool {
    const SHORTEST_DIGEST: usize = 8;
    let digits = token.bytes().filter(u8::is_ascii_digit).count();
    let is_digest =
        token.len() >= SHORTEST_DIGEST && token.bytes().all(|byte| byte.is_ascii_hexdigit());
    digits > 0 && (digits == token.len() || is_digest)
}

/// The record ids in an address or a name, such as the `2` of `/books/2/edit` or `book_2`.
pub fn record_ids(text: &str) -> impl Iterator<Item = &str> {
    tokens(text).filter(|token| is_record_id(token))
}

/// The text's tokens, with `#` for each record id. It is the same for every record.
pub fn without_record_ids(text: &str) -> Vec<&str> {
    tokens(text)
        .map(|token| if is_record_id(token) { "#" } else { token })
        .collect()
}

/// Whether two texts differ only in letter case, spacing and punctuation.
///
/// A typed value may be hidden in one and not in the other, since that depends on which tests ran
/// before. So a hidden value stands for any text, provided that there is other text beside it.
pub fn reads_the_same(left: &str, right: &str) -> bool {
    let (left, right) = (essence(left), essence(right));
    left == right || fills_in(&left, &right) || fills_in(&right, &left)
}

/// Symbols such as `✓` and `$` are kept, because they carry meaning. So is a number's punctuation.
fn essence(text: &str) -> String {
    let is_decoration = |character: char| {
        character.is_whitespace() || ".,:;!?'\"“”‘’«»‹›()[]-–—_…*|/".contains(character)
    };
    let mut kept = String::new();
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let is_in_number =
            ".,-".contains(character) && characters.peek().is_some_and(char::is_ascii_digit);
        if is_in_number || !is_decoration(character) {
            kept.extend(character.to_lowercase());
        }
    }
    kept
}

/// Whether `text` is `pattern` with something in place of each hidden value.
fn fills_in(pattern: &str, text: &str) -> bool {
    let pieces: Vec<_> = pattern.split(HIDDEN_VALUE).collect();
    let [first, middle @ .., last] = &pieces[..] else {
        return false;
    };
    let inside = text
        .strip_prefix(first)
        .and_then(|rest| rest.strip_suffix(last));
    let rest = inside.and_then(|inside| {
        middle
            .iter()
            .try_fold(inside, |rest, piece| Some(rest.split_once(piece)?.1))
    });
    rest.is_some() && pieces.iter().any(|piece| !piece.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_read_the_same_despite_their_dress() {
        assert!(reads_the_same("User name:", "USERNAME"));
        assert!(reads_the_same(
            "The book \"▒\" was added.",
            "The book “Dune” was added"
        ));
        for (left, right) in [("✓", "✗"), ("2.50", "250"), ("-5", "5"), ("▒", "Error")] {
            assert!(!reads_the_same(left, right), "{left} {right}");
        }
    }

    #[test]
    fn a_record_id_is_a_token_of_its_own() {
        let ids: Vec<_> = record_ids("/v2/books/17/9f86d081/address1").collect();
        assert_eq!(ids, ["17", "9f86d081"]);
    }
}
