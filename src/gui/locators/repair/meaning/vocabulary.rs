//! The English words by which pages name outcomes, states and actions.
//!
//! These lists only ever forbid a repair. In another language, a checked element must still keep
//! its text, and the classes that its locator names must still have successors.

use crate::gui::locators::wording;

const SUCCESS: &str = "success";
const FAILURE: &str = "failure";
const WARNING: &str = "warning";

/// Each state, with the words that name it in a class or an id.
const STATES: [(&str, &str); 6] = [
    (
        SUCCESS,
        "success successful successfully ok notice valid positive passed accepted approved yes true",
    ),
    (
        FAILURE,
        "danger fail failed failure invalid negative declined rejected denied critical false",
    ),
    (WARNING, "warning warn caution"),
    ("current", "active current selected"),
    ("done", "done complete completed finished"),
    ("open", "open opened expanded"),
];

/// States that have no synonym above. So is any other word that ends in "ed".
const OTHER_STATES: &str = "inactive incomplete hidden visible empty paid unpaid read unread sent draft \
    pending loading editing overdue late online offline busy available unavailable readonly sold";

/// Words that end in "ed", but name a look or a part of a page.
const NOT_STATES: &str = "aligned bordered boxed centered condensed detailed embed embedded feed fixed \
    nested outlined padded related rounded speed stacked striped tabbed advanced";

/// Each line holds the verbs for one thing that a control does. Saving serves to add and to change.
const ACTIONS: [&str; 10] = [
    "add new create save submit register signup",
    "edit change update modify rename save submit",
    "view show details preview",
    "delete remove destroy discard trash",
    "cancel back close discard dismiss",
    "approve accept confirm allow submit",
    "reject decline deny refuse",
    "login signin submit",
    "logout signout",
    "archive",
];

const OPPOSITES: [(&str, &str); 7] = [
    ("next", "previous"),
    ("enable", "disable"),
    ("show", "hide"),
    ("start", "stop"),
    ("import", "export"),
    ("upload", "download"),
    ("yes", "no"),
];

const NEGATIONS: &str = "no not never cannot unable without t";
const NEGATING_PREFIXES: [&str; 5] = ["un", "in", "non", "dis", "de"];

fn lists(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// The states that a class, an id or a selector names.
pub fn states(name: &str) -> Vec<String> {
    let state = |word: String| {
        const SHORTEST_PARTICIPLE: usize = 5;
        // Names such as `errorlist` run their words together.
        if word.contains("error") {
            return Some(FAILURE.to_owned());
        }
        if let Some((state, _)) = STATES.iter().find(|(_, words)| lists(words, &word)) {
            return Some((*state).to_owned());
        }
        let is_participle =
            word.len() >= SHORTEST_PARTICIPLE && word.ends_with("ed") && !lists(NOT_STATES, &word);
        (is_participle || lists(OTHER_STATES, &word)).then_some(word)
    };
    wording::words(name).into_iter().filter_map(state).collect()
}

/// Whether the state says how something went. On a button, such a word is only a colour.
pub fn is_outcome(state: &str) -> bool {
    [SUCCESS, FAILURE, WARNING].contains(&state)
}

/// Whether `new` speaks of a failure or a warning, and `old` did not.
pub fn gains_bad_news(old: &str, new: &str) -> bool {
    let (old, new) = (states(old), states(new));
    let is_gained = |state: &&String| !old.contains(state);
    new.iter()
        .filter(is_gained)
        .any(|state| state == FAILURE || state == WARNING)
}

/// Whether two captions name different actions, or one denies the other.
pub fn contradicts(old: &str, new: &str) -> bool {
    let (old, new) = (caption_words(old), caption_words(new));
    let actions = |words: &[String]| -> Vec<&str> {
        let is_named = |verbs: &&str| words.iter().any(|word| lists(verbs, word));
        ACTIONS.into_iter().filter(is_named).collect()
    };
    let (old_actions, new_actions) = (actions(&old), actions(&new));
    let does_something_else = !old_actions.is_empty()
        && !new_actions.is_empty()
        && !old_actions
            .iter()
            .any(|action| new_actions.contains(action));
    does_something_else || denies(&old, &new) || denies(&new, &old)
}

/// Whether `denial` has a word that negates one of `claim`, or is its opposite.
fn denies(denial: &[String], claim: &[String]) -> bool {
    let is_claimed = |word: &str| claim.iter().any(|claimed| claimed == word);
    let shares_a_word = denial.iter().any(|word| is_claimed(word));
    let is_negated = claim.iter().any(|word| lists(NEGATIONS, word));
    denial.iter().filter(|word| !is_claimed(word)).any(|word| {
        let mut stems = NEGATING_PREFIXES
            .iter()
            .filter_map(|prefix| word.strip_prefix(prefix));
        (lists(NEGATIONS, word) && shares_a_word && !is_negated)
            || stems.any(is_claimed)
            || OPPOSITES
                .iter()
                .any(|(one, other)| word == one && is_claimed(other))
    })
}

/// "Log in" and "Sign out" count as one word each.
fn caption_words(caption: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for word in wording::words(caption) {
        match words.last_mut() {
            Some(verb) if lists("log sign", verb) && lists("in out up", &word) => {
                verb.push_str(&word)
            }
            _ => words.push(word),
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_word_for_the_same_action_is_no_contradiction() {
        for (old, new) in [
            ("Sign in", "Log in"),
            ("Save", "Update book"),
            ("Help", "Support"),
        ] {
            assert!(!contradicts(old, new), "{old} {new}");
        }
        let contradictions = [
            ("Change", "View"),
            ("Log out", "Log in"),
            ("Publish", "Unpublish"),
            ("Saved", "Not saved"),
            ("Previous page", "Next page"),
        ];
        for (old, new) in contradictions {
            assert!(
                contradicts(old, new) && contradicts(new, old),
                "{old} {new}"
            );
        }
    }
}
