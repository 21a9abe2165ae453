//! Says in words what would break, for every format of `check`, `conflicts` and `plan`.

use indexmap::IndexMap;
use itertools::Itertools;

use super::{
    conflicts::tables::some,
    output::{self, Format},
};
use crate::conflicts::breaks::{Alteration, Break, Kind, Place};

/// How many of the uses of one name a sentence lists.
const MOST_USES: usize = 2;

/// One sentence for each name that breaks, with both of its places.
pub fn sentences<'a>(breaks: impl IntoIterator<Item = &'a Break>) -> Vec<String> {
    let mut by_cause = IndexMap::<_, Vec<&Place>>::new();
    let mut firsts = Vec::new();
    for one in breaks {
        let places = by_cause
            .entry((&one.cause, &one.name, &one.place.task))
            .or_default();
        firsts.extend(places.is_empty().then_some(one));
        places.push(&one.place);
    }
    firsts
        .into_iter()
        .zip(by_cause.values())
        .map(|(one, places)| sentence(one, places))
        .collect()
}

fn sentence(one: &Break, places: &[&Place]) -> String {
    let (changer, user, subject) = (&one.cause.task, &one.place.task, subject(one));
    let cause = location(&one.cause);
    let uses = some(MOST_USES, places.iter().map(|place| location(place)));
    match (one.change, &one.renamed_to) {
        (Alteration::Duplicated, _) => {
            format!("{user} adds {subject} ({uses}), and so does {changer} ({cause}).")
        }
        (Alteration::Arguments, _) => format!(
            "{changer} changes the arguments of {subject} ({cause}), and {user} calls it in the old form ({uses})."
        ),
        (_, Some(new_name)) => {
            format!(
                "{changer} renames {subject} to {new_name} ({cause}), and {user} uses the old name ({uses})."
            )
        }
        (_, None) => format!("{changer} removes {subject} ({cause}), and {user} uses it ({uses})."),
    }
}

/// Such as "the column title of posts".
fn subject(one: &Break) -> String {
    let (noun, name) = (one.kind.noun(), &one.name);
    match (&one.owner, one.kind) {
        (_, Kind::Step | Kind::SharedExample) => format!("the {noun} \"{name}\""),
        (_, Kind::Migration) => format!("the migration version {name}"),
        (Some(owner), _) => format!("the {noun} {name} of {owner}"),
        (None, _) => format!("the {noun} {name}"),
    }
}

fn location(place: &Place) -> String {
    format!("{}:{}", place.path, place.line)
}

/// For a table's cell: the first thing that breaks, and how many more do.
pub fn names(breaks: &[Break]) -> String {
    let names = breaks
        .iter()
        .map(|one| format!("{} {}", one.kind.noun(), one.name));
    some(1, names.unique())
}

/// The files in which something breaks.
pub fn paths(breaks: &[Break]) -> Vec<&str> {
    breaks.iter().map(|one| &*one.place.path).unique().collect()
}

/// A list of the first `most` names that break, or nothing if none does.
pub fn list<'a>(
    breaks: impl IntoIterator<Item = &'a Break>,
    most: usize,
    format: Format,
) -> String {
    let sentences = sentences(breaks);
    if sentences.is_empty() {
        return String::new();
    }
    let more = sentences.len().saturating_sub(most);
    let rest = (more > 0).then(|| format!("--format json lists {more} more."));
    let item = |sentence: String| match format {
        Format::Markdown => format!("- {}", output::line(format, &sentence)),
        _ => output::list_item(&sentence),
    };
    let heading = output::line(format, "What breaks after a merge:");
    let items = sentences.into_iter().take(most).chain(rest).map(item);
    [heading].into_iter().chain(items).collect()
}

/// [`list`] as a paragraph that follows another.
pub fn paragraph<'a>(
    breaks: impl IntoIterator<Item = &'a Break>,
    most: usize,
    format: Format,
) -> String {
    match list(breaks, most, format) {
        text if text.is_empty() => text,
        text => format!("\n{text}"),
    }
}
