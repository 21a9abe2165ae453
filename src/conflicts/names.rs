//! Checks the names of tasks, and the order that `after` gives them.

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::Item;
use crate::{
    base::spelling::nearest,
    graph::{self, Graph},
};

/// A name without its letter case, its kind of space and its form of accent.
pub fn folded(name: &str) -> String {
    name.nfkc().flat_map(char::to_lowercase).collect()
}

/// Lets `after` differ from the one name that it fits in letter case, kind of space or form of accent.
pub fn respell_after(items: &mut [Item]) {
    let names = items
        .iter()
        .map(|item| item.name.clone())
        .into_group_map_by(|name| folded(name));
    for typed in items.iter_mut().flat_map(|item| &mut item.after) {
        let without_remote = || names.get(&folded(typed.strip_prefix("origin/")?));
        if let Some([name]) = names
            .get(&folded(typed))
            .or_else(without_remote)
            .map(Vec::as_slice)
        {
            typed.clone_from(name);
        }
    }
}

pub fn check(items: &[Item]) -> Result<()> {
    let mut graph = Graph::<&Item, ()>::new();
    let mut nodes = FxHashMap::default();
    for item in items {
        if let Some(first) = nodes.insert(item.name.as_str(), graph.add_node(item)) {
            bail!(
                "{}: the name `{}` is already taken at {}; give each task its own",
                item.place,
                item.name,
                graph[first].place
            );
        }
    }
    for (item, name) in items
        .iter()
        .flat_map(|item| item.after.iter().map(move |name| (item, name)))
    {
        let similar =
            || nearest(name, items.iter().map(|item| item.name.as_str())).unwrap_or_default();
        let earlier = nodes.get(name.as_str()).with_context(|| {
            format!(
                "{}: `after` names `{name}`, which is no task; did you mean `{}`?",
                item.place,
                similar()
            )
        })?;
        ensure!(
            *name != item.name,
            "{}: `{name}` comes after itself, which is a cycle; remove it from `after`",
            item.place
        );
        graph.add_edge(*earlier, nodes[item.name.as_str()], ());
    }
    let components = graph::components(&graph);
    if let Some(looped) = components.iter().duplicates().next() {
        let members = components
            .iter()
            .positions(|component| component == looped)
            .map(|index| &items[index])
            .collect_vec();
        let names = members
            .iter()
            .map(|member| format!("`{}`", member.name))
            .join(", ");
        bail!(
            "{}: `after` runs in a cycle through {names}, so none of them can start; remove one link",
            members[0].place
        );
    }
    Ok(())
}
