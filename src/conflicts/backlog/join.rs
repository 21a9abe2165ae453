//! Makes one task of a ticket and the branch that carries its key.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::conflicts::{Item, Status};

/// Folds each ticket that has no code into the other task that has its name or carries its key. The
/// result has that task's code, and the ticket's name, words and place in the list.
pub fn join_branches(items: &mut Vec<Item>) {
    let mut index = 0;
    while index < items.len() {
        if let Some(branch) = branch_of(&items[index], items) {
            items.swap(index, branch);
            // A backlog's tasks come first, so the branch was further down and `index` does not move.
            let ticket = items.remove(branch);
            let (old_name, new_name) = (items[index].name.clone(), ticket.name.clone());
            absorb(&mut items[index], ticket);
            for earlier in items.iter_mut().flat_map(|item| &mut item.after) {
                if *earlier == old_name {
                    earlier.clone_from(&new_name);
                }
            }
        }
        index += 1;
    }
}

fn has_code(item: &Item) -> bool {
    item.task.as_ref().is_ok_and(|task| task.range().is_some())
}

fn branch_of(ticket: &Item, items: &[Item]) -> Option<usize> {
    if ticket.ticket.is_none() || has_code(ticket) {
        return None;
    }
    // Of several, the task that is being checked must not lose its ticket to another.
    let find = |is_meant: &dyn Fn(&Item) -> bool| {
        let found = items
            .iter()
            .positions(|item| item.ticket.is_none() && is_meant(item));
        found.min_by_key(|&index| !items[index].is_checked)
    };
    let key = Key::in_name(&ticket.name);
    let carries_key = |item: &Item| {
        key.as_ref().is_some_and(|key| {
            key.is_carried_by(branch_name(item))
                || item.title().is_some_and(|title| key.is_in_title(title))
        })
    };
    find(&|item| branch_name(item) == ticket.name).or_else(|| find(&carries_key))
}

fn branch_name(item: &Item) -> &str {
    item.branch.as_ref().unwrap_or(&item.name)
}

fn absorb(branch: &mut Item, ticket: Item) {
    let Some(details) = ticket.ticket else {
        return;
    };
    // A ticket that could not be analysed has no words to add.
    if let (Ok(task), Ok(_)) = (&mut branch.task, &ticket.task) {
        task.add_words(&details.words);
    }
    if has_code(branch) || ticket.status == Status::InProgress {
        branch.status = Status::InProgress;
    }
    branch.name = ticket.name;
    branch.place = ticket.place;
    branch.assignee = ticket.assignee.or(branch.assignee.take());
    branch.estimate = ticket.estimate;
    branch.after.extend(ticket.after);
    branch.files = ticket.files;
    branch.ticket = Some(details);
}

/// What a tracker calls a ticket: `SHOP-12`, or `#12`, which has no project.
#[derive(PartialEq)]
struct Key {
    project: Option<String>,
    number: String,
}

/// A key that is the whole name, that starts it, or that ends it in brackets.
static KEY_IN_NAME: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    let key = r"(?:(?<project>[A-Z][A-Z0-9_]*)-|#)(?<number>[0-9]+)";
    [
        r"^(?:(?<project>[A-Za-z][A-Za-z0-9_]*)-|#)?(?<number>[0-9]+)$".to_owned(),
        format!(r"^[\[(]?{key}\b"),
        format!(r"[\[(]{key}[\])]$"),
    ]
    .map(|source| super::pattern(&source))
});

/// The words that lead an issue's number in a branch's name.
const ISSUE_WORDS: [&str; 5] = ["issue", "issues", "gh", "gl", "ticket"];

impl Key {
    fn in_name(name: &str) -> Option<Self> {
        let found = KEY_IN_NAME.iter().find_map(|key| key.captures(name))?;
        Some(Self {
            project: found
                .name("project")
                .map(|name| name.as_str().to_lowercase()),
            number: found["number"].to_owned(),
        })
    }

    /// A bare number in a pull request's title is as often another pull request's, so it does not count.
    fn is_in_title(&self, title: &str) -> bool {
        self.project.is_some() && Self::in_name(title).as_ref() == Some(self)
    }

    fn is_carried_by(&self, branch: &str) -> bool {
        let branch = branch.to_lowercase();
        let is_digit = |character: char| character.is_ascii_digit();
        branch.match_indices(&self.number).any(|(start, number)| {
            let (before, after) = (&branch[..start], &branch[start + number.len()..]);
            let lead = before.strip_suffix(['-', '_', '/']).unwrap_or(before);
            let ends_with_word = |word: &str| {
                lead.strip_suffix(word)
                    .is_some_and(|rest| !rest.ends_with(char::is_alphanumeric))
            };
            if after.starts_with(char::is_alphanumeric) {
                return false;
            }
            if let Some(project) = &self.project {
                // Without a separator, `ao312` could be AO3-12 or AO-312.
                return ends_with_word(project) && !before.ends_with(is_digit);
            }
            // Versions and dates have numbers too, as in `release/12.1` and `12-03-notes`.
            let continues = after
                .chars()
                .next_array()
                .is_some_and(|[_, next]| is_digit(next));
            let starts_a_part = before.is_empty() || before.ends_with('/');
            before.ends_with('#')
                || ISSUE_WORDS.into_iter().any(ends_with_word)
                || starts_a_part && !continues
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(ticket: &str, carriers: &[&str], others: &[&str]) {
        let key = Key::in_name(ticket).unwrap();
        for branch in carriers {
            assert!(key.is_carried_by(branch), "{branch}");
        }
        for branch in others {
            assert!(!key.is_carried_by(branch), "{branch}");
        }
    }

    #[test]
    fn a_key_is_carried_as_a_whole_word() {
        check(
            "SHOP-12",
            &[
                "SHOP-12",
                "feature/shop-12-print",
                "print_shop_12",
                "shop12",
            ],
            &[
                "shop-123",
                "workshop-12",
                "shop-112",
                "12-print",
                "shop-12b",
            ],
        );
        check("[AO3-12] Print", &["AO3-12_print"], &["ao312", "ao-12"]);
    }

    #[test]
    fn a_number_is_not_found_in_versions_and_dates() {
        check(
            "Print an invoice (#12)",
            &["12-print", "fix/12-print", "issue-12", "gh12", "print-#12"],
            &[
                "112-print",
                "node-12",
                "release/12.1",
                "12-03-notes",
                "high-12",
            ],
        );
        assert!(Key::in_name("A-1").unwrap().is_in_title("Print [A-1]"));
        assert!(!Key::in_name("#12").unwrap().is_in_title("Print (#12)"));
        assert!(Key::in_name("Follow up on SHOP-12").is_none());
    }
}
