//! What the names of Capybara's and RSpec's methods say about their arguments.

/// What a test may do with an element that `find` gave it.
const GESTURES: [&str; 16] = [
    "click",
    "double_click",
    "right_click",
    "hover",
    "set",
    "send_keys",
    "fill_in",
    "select",
    "select_option",
    "check",
    "uncheck",
    "choose",
    "drag_to",
    "drop",
    "attach_file",
    "trigger",
];

/// The ends of the names of matchers and assertions that take a locator, as in `have_css`.
const SELECTORS: [&str; 10] = [
    "selector",
    "css",
    "xpath",
    "link",
    "button",
    "field",
    "select",
    "table",
    "element",
    "selectors",
];

const FINDERS: [&str; 16] = [
    "find",
    "first",
    "all",
    "within",
    "click_on",
    "click_link",
    "click_button",
    "click_link_or_button",
    "fill_in",
    "check",
    "uncheck",
    "choose",
    "find_link",
    "find_button",
    "find_field",
    "attach_file",
];

const COMPARISONS: [&str; 10] = [
    "eq",
    "eql",
    "be",
    "match",
    "include",
    "set",
    "send_keys",
    "to",
    "not_to",
    "to_not",
];

pub fn is_gesture(method: &str) -> bool {
    GESTURES.contains(&method)
}

fn is_check(method: &str) -> bool {
    ["have_", "has_", "assert", "refute", "must_", "wont_"]
        .iter()
        .any(|start| method.starts_with(start))
}

fn last_word(method: &str) -> &str {
    method
        .trim_end_matches('?')
        .rsplit('_')
        .next()
        .unwrap_or_default()
}

/// Whether the method's first arguments are certainly a locator.
pub fn takes_locator(method: &str) -> bool {
    FINDERS.contains(&method) || (is_check(method) && SELECTORS.contains(&last_word(method)))
}

/// Whether its arguments are values to type or to expect, which a repair must never edit.
pub fn takes_values(method: &str) -> bool {
    COMPARISONS.contains(&method) || (is_check(method) && !takes_locator(method))
}

/// Whether its first argument is an option's label, with the list's locator in `from:`.
pub fn chooses_option(method: &str) -> bool {
    matches!(method, "select" | "unselect")
}

/// Whether it looks for a link or a button by this `kind` of selector.
pub fn finds_pressable(method: &str, kind: &str) -> bool {
    match method {
        "click_on" | "click_link_or_button" => kind == "link_or_button",
        _ => {
            takes_locator(method) && matches!(kind, "link" | "button") && last_word(method) == kind
        }
    }
}
