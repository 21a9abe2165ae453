//! Clashes that nobody needs to talk about, because running a tool again settles them.

use crate::{rails::layout::file_name, repo::git::merge::Hunk};

/// Lock files whose names do not end in `.lock`.
const OTHER_LOCK_FILES: [&str; 5] = [
    "gems.locked",
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "bun.lockb",
];

/// Whether a tool writes the file, so that two tasks' changes to it say little until they clash.
pub fn is_routine_file(path: &str) -> bool {
    is_lock_file(path) || is_schema(path)
}

pub(super) fn is_routine_clash(path: &str, hunks: &[Hunk]) -> bool {
    let mut lines = hunks.iter().flat_map(|hunk| hunk.text.iter().flatten());
    is_lock_file(path)
        || is_schema(path) && !hunks.is_empty() && lines.all(|line| is_version_line(line))
}

fn is_lock_file(path: &str) -> bool {
    path.ends_with(".lock") || OTHER_LOCK_FILES.contains(&file_name(path))
}

/// A second database has its own, such as `db/queue_schema.rb`.
fn is_schema(path: &str) -> bool {
    let is_in_db = path.starts_with("db/") || path.contains("/db/");
    is_in_db && (path.ends_with("schema.rb") || path.ends_with("structure.sql"))
}

/// `schema.rb` names its newest migration, and `structure.sql` lists every one as `('20240101120000'),`.
fn is_version_line(line: &str) -> bool {
    let is_listed_migration = line
        .chars()
        .all(|letter| letter.is_ascii_digit() || "(',); ".contains(letter));
    line.contains("Schema") && line.contains(".define(") && line.contains("version")
        || is_listed_migration && (line.contains("('") || line.trim().is_empty())
}
