//! Finds the files that an entry of a task's `files` names.

use std::sync::Arc;

use globset::GlobBuilder;
use itertools::Itertools;

use crate::{base::spelling::nearest, repo::snapshot::Snapshot};

pub struct Named {
    pub paths: Vec<Arc<str>>,
    /// Why the user should look at the entry again, as the end of a sentence about it.
    pub doubt: Option<String>,
}

/// `typed` is a file or a folder in any letter case, a glob, the end of a path such as a bare name, or a
/// file that is yet to be made. The first reading that fits is taken.
pub fn named(snapshot: &Snapshot, typed: &str) -> Named {
    let sure = |paths| Named { paths, doubt: None };
    if snapshot.get(typed).is_some() {
        return sure(vec![typed.into()]);
    }
    let is_glob = typed.contains(['*', '?', '[', '{']);
    let literal = globset::escape(typed);
    let pattern = if is_glob { typed } else { &literal };
    let from_top = matching(snapshot, pattern);
    // As in `.gitignore`, a glob without a slash matches at any depth.
    if !from_top.is_empty() && (!is_glob || typed.contains('/')) {
        return sure(from_top);
    }
    let anywhere = matching(snapshot, &format!("**/{pattern}"));
    match (anywhere.len(), is_glob) {
        (0, true) => Named {
            paths: Vec::new(),
            doubt: Some("which matches no file".to_owned()),
        },
        (0, false) => {
            let similar = nearest(typed, snapshot.paths()).unwrap_or_default();
            Named {
                paths: vec![typed.into()],
                doubt: Some(format!(
                    "which does not exist, and counts as a new file; did you mean {similar}?"
                )),
            }
        }
        (1, _) | (_, true) => sure(anywhere),
        (count, false) => Named {
            doubt: Some(format!(
                "which stands for {count} files, such as {}; give the whole path to mean fewer",
                anywhere[0]
            )),
            paths: anywhere,
        },
    }
}

/// The files that match `pattern`, or that lie in a folder that does. A faulty pattern matches none.
fn matching(snapshot: &Snapshot, pattern: &str) -> Vec<Arc<str>> {
    let globs = [pattern.to_owned(), format!("{pattern}/**")].map(|pattern| {
        let mut glob = GlobBuilder::new(&pattern);
        glob.literal_separator(true).case_insensitive(true).build()
    });
    let globs = globs.iter().flatten().map(|glob| glob.compile_matcher());
    let globs = globs.collect_vec();
    let is_match = |path: &&str| globs.iter().any(|glob| glob.is_match(path));
    snapshot.paths().filter(is_match).map(Arc::from).collect()
}
