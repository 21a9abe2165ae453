//! What the fuzz target `locators` does with its input. Any text is fair, and none may panic or hang.

use itertools::Itertools;
use serde_json::json;

use super::{
    element::Element,
    locator::Locator,
    repair::Conditions,
    run::{Lookup, Purpose},
    secrets::Secrets,
    side::{Blocks, Project, Variables},
    source::{COMPUTED, File, Source},
    wording,
};
use crate::base::table_row;

/// The whole text is read as a Selenium IDE project. Its first three lines are also read as a
/// locator, a typed value and a page's text.
pub fn locators(text: &str) {
    let file = File::new("tests.side".into(), text.into()).into();
    let source = Source::fixed(&file, 1, COMPUTED);
    if let Ok(project) = Project::parse(file) {
        for script in &project.scripts {
            _ = Blocks::pair(&script.commands);
        }
    }
    let Some([target, typed, shown]) = text.lines().next_array() else {
        return;
    };
    read_selector(target, source, shown);

    let mut variables = Variables::default();
    variables.set("user", json!({"pets": [typed]}));
    variables.expand(target);

    let mut secrets = Secrets::default();
    secrets.add(typed);
    secrets.hide(shown);

    assert_eq!(
        wording::reads_the_same(typed, shown),
        wording::reads_the_same(shown, typed)
    );
    for cell in table_row::cell_ranges(shown) {
        table_row::unescape(&shown[cell]);
    }
}

fn read_selector(target: &str, source: Source, class: &str) {
    let lookup = Lookup {
        locator: Locator::selenium(target),
        occurrence: 0,
        purpose: Purpose::Check,
        query: Default::default(),
        effort: Default::default(),
        source: source.into(),
        page: Default::default(),
    };
    let element = Element {
        class: class.into(),
        ..Element::default()
    };
    if let Ok(conditions) = Conditions::carry_over(&lookup, &element, &element) {
        conditions.impose(vec![lookup.locator.with("css", "p").into()]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_jumble_of_selector_syntax_panics() {
        const PIECES: [&str; 24] = [
            ".", "#", "[", "]", "(", ")", ":not(", " ", ">", "'", "\"", "@class", "=", "é", "▒",
            "\\", "|", "${", "}", "user", "pets", "0", "success", "\u{a0}",
        ];
        let mut random = fastrand::Rng::with_seed(17);
        for round in 0..300 {
            let mut line = || (0..8).filter_map(|_| random.choice(PIECES)).join("");
            let prefix = ["css=", "xpath=", ""][round % 3];
            locators(&format!("{prefix}{}\n{}\n{}", line(), line(), line()));
        }
    }
}
