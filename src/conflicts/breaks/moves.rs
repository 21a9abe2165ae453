//! Recognises the files that a side has moved, so that the other side's edits can follow them.

use std::{hash::Hash, rc::Rc, sync::Arc};

use itertools::Itertools;

use super::{library::File, side::ChangedFile};
use crate::syntax::outline::hash;

/// The old and the new path of each moved file. A deleted and an added file are the same one if they
/// alone have the same content, or else define the same members.
pub fn find(files: &[ChangedFile]) -> Vec<(Arc<str>, Arc<str>)> {
    let deleted = files.iter().filter(|changed| changed.new.is_none());
    let mut deleted = deleted
        .filter_map(|changed| changed.old.as_ref())
        .collect_vec();
    let added = files.iter().filter(|changed| changed.old.is_none());
    let mut added = added
        .filter_map(|changed| changed.new.as_ref())
        .collect_vec();
    let mut moves = pair_up(&mut deleted, &mut added, |file| Some(file.id));
    moves.extend(pair_up(&mut deleted, &mut added, |file| {
        let definitions = file.outline.definitions.iter();
        let members =
            definitions.filter(|definition| definition.scope != 0 && !definition.owner.is_empty());
        let names = members.map(|member| &member.name).collect_vec();
        (!names.is_empty()).then(|| hash(&names))
    }));
    moves
}

/// Takes out the deleted and added files that share a `mark` with each other and with no third.
fn pair_up<Mark: Hash + Eq>(
    deleted: &mut Vec<&Rc<File>>,
    added: &mut Vec<&Rc<File>>,
    mark: impl Fn(&File) -> Option<Mark>,
) -> Vec<(Arc<str>, Arc<str>)> {
    if deleted.is_empty() || added.is_empty() {
        return Vec::new();
    }
    let by_mark = |files: &[&Rc<File>]| {
        let marked = files
            .iter()
            .filter_map(|file| Some((mark(file)?, file.path.clone())));
        marked.into_group_map()
    };
    let arrivals = by_mark(added);
    let mut moves = Vec::new();
    for (mark, departures) in by_mark(deleted) {
        if let ([old], Some([new])) = (&departures[..], arrivals.get(&mark).map(Vec::as_slice)) {
            moves.push((old.clone(), new.clone()));
        }
    }
    let moved: rustc_hash::FxHashSet<_> = moves.iter().flat_map(|(old, new)| [old, new]).collect();
    deleted.retain(|file| !moved.contains(&file.path));
    added.retain(|file| !moved.contains(&file.path));
    moves
}
