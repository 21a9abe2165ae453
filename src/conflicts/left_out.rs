//! The work that a comparison did not cover, so that every output can say so.

use itertools::Itertools;
use serde::Serialize;

#[derive(Clone, Default, Serialize)]
pub struct LeftOut {
    /// Unmerged branches with no recent commit.
    pub stale: usize,
    /// Branches that `--exclude` or `exclude_branches` names.
    pub excluded: usize,
    /// Branches whose work the main branch has had, though not their commits.
    pub squashed: usize,
    /// Branches with no history in common with the main branch.
    pub unrelated: usize,
    /// Unmerged branches that are not among the open pull requests.
    pub without_pull_request: usize,
    /// Open pull requests whose commits this clone lacks.
    pub not_fetched: usize,
    /// Conflicts in the files that `ignore_conflicts` names.
    pub ignored_conflicts: usize,
    /// If this clone cannot see all the other work: what it lacks, and the command that brings it.
    pub unseen: Option<String>,
}

impl LeftOut {
    /// One line for the end of a report, unless everything was compared.
    pub fn sentence(&self) -> Option<String> {
        let branches = |number: usize| if number == 1 { "branch" } else { "branches" };
        let ending = |number: usize| if number == 1 { "" } else { "s" };
        let counts = [
            (self.stale, format!("stale {}", branches(self.stale))),
            (self.excluded, "excluded".to_owned()),
            (self.squashed, "already landed".to_owned()),
            (self.unrelated, "with no shared history".to_owned()),
            (self.without_pull_request, "with no pull request".to_owned()),
            (
                self.not_fetched,
                format!("unfetched pull request{}", ending(self.not_fetched)),
            ),
            (
                self.ignored_conflicts,
                format!("ignored conflict{}", ending(self.ignored_conflicts)),
            ),
        ];
        let counted = counts.iter().filter(|(number, _)| *number > 0);
        let unseen = self.unseen.as_ref().filter(|_| self.not_fetched == 0);
        let parts = counted
            .map(|(number, what)| format!("{number} {what}"))
            .chain(unseen.map(|_| "the work that this clone has not fetched".to_owned()))
            .join(", ");
        (!parts.is_empty()).then(|| format!("Left out: {parts}."))
    }
}
