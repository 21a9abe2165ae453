//! Reads what `git merge-tree --stdin --messages` prints.
//!
//! Fields end in NUL. Each merge has a status, a tree, one field for each version of each
//! conflicted file, an empty field, its messages, and another empty field. A message is a number of
//! paths, those paths, a stable kind and a sentence.

use std::{collections::BTreeMap, sync::Arc};

use anyhow::{Context, Result};
use itertools::Itertools;

use super::{Merged, Stop};
use crate::repo::git::{Repo, tree::is_regular};

const UNEXPECTED: &str = "`git merge-tree` printed something unexpected";

pub fn parse(repo: &Repo, printed: &str) -> Result<Vec<Merged>> {
    let mut fields = printed.split_terminator('\0');
    let mut merges = Vec::new();
    while let Some(status) = fields.next() {
        let tree = repo.parse_id(fields.next().context(UNEXPECTED)?)?;
        let mut stops = BTreeMap::new();
        for field in fields.by_ref().take_while(|field| !field.is_empty()) {
            add_version(&mut stops, repo, field).context(UNEXPECTED)?;
        }
        // Some versions of git put advice on submodules where the last empty field should be.
        while let Some(count) = fields.next().and_then(|field| field.parse().ok()) {
            let paths = fields.by_ref().take(count).map(without_label).collect_vec();
            let (kind, _sentence) = fields.next_tuple().context(UNEXPECTED)?;
            if status == "0" && kind.starts_with("CONFLICT") {
                add_message(&mut stops, &paths);
            }
        }
        anyhow::ensure!((status == "1") == stops.is_empty(), UNEXPECTED);
        let stops = stops.into_values().collect();
        merges.push(Merged { tree, stops });
    }
    Ok(merges)
}

/// Takes in a field of the form `MODE ID STAGE<tab>PATH`.
fn add_version<'a>(stops: &mut BTreeMap<&'a str, Stop>, repo: &Repo, field: &'a str) -> Option<()> {
    let (details, path) = field.split_once('\t')?;
    let (mode, id, stage) = details.split(' ').collect_tuple()?;
    let stop = stop_at(stops, without_label(path));
    stop.is_regular &= is_regular(i32::from_str_radix(mode, 8).ok()?);
    let version = match stage {
        "1" => &mut stop.base,
        "2" => &mut stop.ours,
        _ => &mut stop.theirs,
    };
    *version = Some(repo.parse_id(id).ok()?);
    Some(())
}

/// Ties together the paths that one message names. A folder that was renamed to several places
/// stops git with no conflicted file at all, and then the message's first path stands for it.
fn add_message<'a>(stops: &mut BTreeMap<&'a str, Stop>, paths: &[&'a str]) {
    let mut stopped = paths
        .iter()
        .filter(|path| stops.contains_key(*path))
        .collect_vec();
    if stopped.is_empty() {
        stopped.extend(paths.first());
    }
    for path in stopped {
        let known = &mut stop_at(stops, path).paths;
        known.extend(paths.iter().map(|&path| Arc::from(path)));
        known.sort();
        known.dedup();
    }
}

fn stop_at<'a, 'b>(stops: &'b mut BTreeMap<&'a str, Stop>, path: &'a str) -> &'b mut Stop {
    stops.entry(path).or_insert_with(|| Stop {
        path: path.into(),
        paths: vec![path.into()],
        base: None,
        ours: None,
        theirs: None,
        is_regular: true,
    })
}

/// git moves a file out of a folder's way to `PATH~COMMIT`, and that commit may be a scratch one.
fn without_label(path: &str) -> &str {
    const SHORTEST_ID: usize = 40;
    let is_id = |label: &str| {
        label.len() >= SHORTEST_ID && label.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    match path.rsplit_once('~') {
        Some((original, label)) if is_id(label) => original,
        _ => path,
    }
}
