//! The address of a page with the ids of its records taken out.

use std::fmt;

use itertools::Itertools;
use percent_encoding::percent_decode_str;

use crate::gui::webdriver::Url;

/// What stands for a record's id.
pub(super) const ID: &str = ":id";
/// With a digit in it, a hexadecimal word of this length is an id, and so is any word of the next.
const SHORTEST_HASH: usize = 8;
const SHORTEST_TOKEN: usize = 20;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Address {
    /// The parts of the path, followed by those of a route after `#`.
    pub segments: Vec<String>,
    /// Each `key=value`, sorted.
    pub query: Vec<String>,
}

impl Address {
    pub fn of(url: &Url) -> Self {
        // Any other fragment is only a place in the page.
        let route = url
            .fragment()
            .filter(|fragment| fragment.starts_with(['/', '!']));
        let route = route.unwrap_or_default().trim_start_matches('!');
        let (route, route_query) = route.split_once('?').unwrap_or((route, ""));
        let path = url.path().strip_suffix("/index.html").unwrap_or(url.path());
        let segments = path
            .split('/')
            .chain(route.split('/'))
            .filter(|segment| !segment.is_empty());
        let pairs = url
            .query_pairs()
            .chain(url::form_urlencoded::parse(route_query.as_bytes()));
        Self {
            segments: segments
                .map(|segment| {
                    without_id(&percent_decode_str(segment).decode_utf8_lossy()).to_owned()
                })
                .collect(),
            query: pairs
                .map(|(key, value)| format!("{key}={}", without_id(&value)))
                .sorted()
                .collect(),
        }
    }

    pub fn names_record(&self) -> bool {
        self.segments
            .iter()
            .chain(&self.query)
            .any(|part| part.ends_with(ID))
    }

    /// The position of the one segment in which two paths differ, if they differ in just one.
    pub fn sole_difference(&self, other: &Self) -> Option<usize> {
        if self.segments.len() != other.segments.len() {
            return None;
        }
        let pairs = self.segments.iter().zip(&other.segments);
        pairs
            .positions(|(ours, theirs)| ours != theirs)
            .exactly_one()
            .ok()
    }
}

fn without_id(word: &str) -> &str {
    let has_digit = word.contains(|letter: char| letter.is_ascii_digit());
    // `12`, `12.html` and `12-my-title`, but not `2fa`.
    let first_part = word
        .split(|letter: char| !letter.is_alphanumeric())
        .find(|part| !part.is_empty());
    let starts_with_number =
        first_part.is_some_and(|part| part.bytes().all(|byte| byte.is_ascii_digit()));
    let is_hash = word.len() >= SHORTEST_HASH
        && word
            .bytes()
            .all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    if has_digit && (starts_with_number || is_hash || word.len() >= SHORTEST_TOKEN) {
        ID
    } else {
        word
    }
}

/// A query is only hinted at, as it may hold a token.
impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let query = if self.query.is_empty() { "" } else { "?…" };
        write!(f, "/{}{query}", self.segments.join("/"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(path: &str) -> Address {
        Address::of(&Url::parse("http://localhost").unwrap().join(path).unwrap())
    }

    #[test]
    fn ids_and_places_in_a_page_are_no_part_of_an_address() {
        for (one, other) in [
            ("/books/12/edit", "/books/7-dune/edit/"),
            ("/u/3f2504e0-4f89-11d3-9a0c-0305e82c3301", "/u/a94a8fe5cc"),
            ("/books?page=2&sort=year", "/books?sort=year&page=3#top"),
            ("/index.html#/books/1", "/#!/books/2"),
        ] {
            assert_eq!(address(one), address(other));
        }
        for (one, other) in [
            ("/2fa", "/3ds"),
            ("/step1", "/step2"),
            ("/#/a", "/#/b"),
            ("/?tab=a", "/?tab=b"),
        ] {
            assert_ne!(address(one), address(other));
        }
    }
}
