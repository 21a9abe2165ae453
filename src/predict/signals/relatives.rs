//! How each file is related to the task's own, by Rails' conventions and the project's.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{
    Columns, FileClass, FileStatistics, Relation, Signal,
    paths::{PathTraits, RelativeKeys, subject},
};
use crate::{
    rails::{App, FileId, layout},
    syntax::words::Term,
    task::{FileEditKind, Task},
};

/// Of a task with more files, only the most edited ones count as its own.
const MOST_OWN_FILES: usize = 60;
/// A convention is learned from at least this many files, and from at most that many.
const LEAST_SIBLINGS: usize = 3;
const MOST_SIBLINGS: usize = 24;
/// A relative that a smaller share of like files have is no convention.
const LEAST_SUPPORT: f32 = 0.12;

/// A file that the task has edited, or that holds its tests.
pub struct OwnFile {
    pub path: Arc<str>,
    /// `None` if the task deleted it.
    pub file: Option<FileId>,
    /// `None` for a file whose tests are only planned.
    pub edit: Option<FileEditKind>,
    /// Its part of the task. A larger edit has a larger one, and all add up to 1.
    pub share: f32,
    pub(super) traits: PathTraits,
    added_lines: usize,
    removed_lines: usize,
    added_tests: usize,
}

impl OwnFile {
    pub fn of_task(task: &Task, app: &App) -> Vec<Self> {
        let added_tests = task
            .tests
            .iter()
            .filter(|test| test.is_added)
            .counts_by(|test| &test.path);
        let own = |path: Arc<str>| {
            let edit = task
                .edits
                .binary_search_by(|edit| edit.path.cmp(&path))
                .ok()
                .map(|index| &task.edits[index]);
            let file = app.files.find(&path);
            (edit.is_some() || file.is_some()).then(|| Self {
                file,
                edit: edit.map(|edit| edit.kind),
                share: (edit.map_or(0, |edit| edit.size()) as f32 + 2.0).ln(),
                traits: PathTraits::of(&task.layout, &path),
                added_lines: edit.map_or(0, |edit| edit.added.len()),
                removed_lines: edit.map_or(0, |edit| edit.removed.len()),
                added_tests: added_tests.get(&path).copied().unwrap_or(0),
                path,
            })
        };
        let mut files = task.own_files().into_iter().filter_map(own).collect_vec();
        files.sort_by(|one, other| other.share.total_cmp(&one.share));
        files.truncate(MOST_OWN_FILES);
        let total: f32 = files.iter().map(|own| own.share).sum();
        files.iter_mut().for_each(|own| own.share /= total);
        files
    }

    /// The edited file that `file` is most closely related to, and how.
    pub fn closest<'a>(
        own_files: &'a [Self],
        file: FileId,
        statistics: &FileStatistics,
    ) -> Option<(&'a Self, Relation)> {
        use Relation::*;
        let keys = statistics.paths[file.index()].keys;
        let uses =
            |user: FileId, used: FileId| statistics.dependencies[user.index()].contains(&used);
        let holds = |own: &Self, relation| match relation {
            Twin => own.traits.keys.twin == keys.twin,
            Uses => own.file.is_some_and(|own| uses(file, own)),
            UsedBy => own.file.is_some_and(|own| uses(own, file)),
            SameOwner => own.traits.keys.owner == keys.owner,
            SameResource => own.traits.keys.family == keys.family,
            SameFolder => own.traits.keys.folder == keys.folder,
            ChangesWith => false,
        };
        let edited = own_files.iter().filter(|own| own.edit.is_some());
        let mut pairs = [Twin, Uses, UsedBy, SameOwner, SameResource, SameFolder]
            .into_iter()
            .cartesian_product(edited);
        pairs
            .find(|&(relation, own)| holds(own, relation))
            .map(|(relation, own)| (own, relation))
    }
}

/// A path that goes with one of the task's own files, as such paths go with the files like it.
/// It need not exist.
pub struct Analogue<'a> {
    pub path: String,
    pub source: &'a OwnFile,
    /// The share of those like files that have such a relative.
    pub support: f32,
}

/// Learns the project's conventions from the files beside each of `own_files`. If most
/// `spec/jobs/NAME_spec.rb` have an `app/jobs/NAME.rb`, a new spec there is expected to get one.
pub fn analogues<'a>(
    own_files: &'a [OwnFile],
    app: &App,
    statistics: &FileStatistics,
) -> Vec<Analogue<'a>> {
    if own_files.is_empty() {
        return Vec::new();
    }
    let mut families: FxHashMap<u64, Vec<&str>> = FxHashMap::default();
    for (id, file) in app.files.iter() {
        families
            .entry(statistics.family(id))
            .or_default()
            .push(&file.path);
    }
    let mut analogues = Vec::new();
    for source in own_files {
        let Some(pattern) = Pattern::of(&source.path, app) else {
            continue;
        };
        let siblings = pattern.siblings(&source.path, app);
        let step = siblings.len().div_ceil(MOST_SIBLINGS);
        let siblings = siblings.into_iter().step_by(step).collect_vec();
        let templates = siblings.iter().flat_map(|&(id, name)| {
            let spellings = spellings(name, app);
            let relatives = families[&statistics.family(id)]
                .iter()
                .filter(move |&&path| *path != *app.files[id].path);
            relatives.filter_map(move |path| Template::of(path, &spellings))
        });
        let own_spellings = spellings(pattern.name(&source.path), app);
        for (count, template) in templates.sorted_unstable().dedup_with_count() {
            let support = count as f32 / (siblings.len() + 1) as f32;
            let path = [
                template.before,
                &own_spellings[template.spelling],
                template.after,
            ]
            .concat();
            if count > 1 && support >= LEAST_SUPPORT && *path != *source.path {
                analogues.push(Analogue {
                    path,
                    source,
                    support,
                });
            }
        }
    }
    analogues
}

/// What the paths of like files have in common, around their names.
struct Pattern<'a> {
    folder: &'a str,
    ending: &'a str,
}

impl<'a> Pattern<'a> {
    /// The pattern of the nearest folder that holds enough files like `path`.
    fn of(path: &'a str, app: &App) -> Option<Self> {
        let ending = &layout::file_name(path)[subject(path).len()..];
        let folders = path.rmatch_indices('/').map(|(slash, _)| &path[..=slash]);
        let mut patterns = folders.map(|folder| Self { folder, ending });
        patterns.find(|pattern| pattern.siblings(path, app).len() >= LEAST_SIBLINGS)
    }

    fn name<'p>(&self, path: &'p str) -> &'p str {
        &path[self.folder.len()..path.len() - self.ending.len()]
    }

    /// The other files of this pattern, each with its name.
    fn siblings<'b>(&'b self, own_path: &str, app: &'b App) -> Vec<(FileId, &'b str)> {
        let fits = |path: &str| {
            path.len() > self.folder.len() + self.ending.len()
                && path.ends_with(self.ending)
                && path != own_path
        };
        let files = app
            .files
            .under(self.folder)
            .filter(|(_, file)| fits(&file.path));
        files
            .map(|(id, file)| (id, self.name(&file.path)))
            .collect()
    }
}

/// The path of a relative, with a gap for one spelling of the name.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Template<'a> {
    before: &'a str,
    spelling: usize,
    after: &'a str,
}

impl<'a> Template<'a> {
    fn of(path: &'a str, spellings: &[String]) -> Option<Self> {
        spellings.iter().enumerate().find_map(|(spelling, name)| {
            let (before, after) = path.rsplit_once(name.as_str())?;
            let stands_alone = before.ends_with('/') && after.starts_with(['/', '.', '_']);
            stands_alone.then_some(Self {
                before,
                spelling,
                after,
            })
        })
    }
}

/// A name as it is, in the singular and in the plural, and then the same without its folders.
fn spellings(name: &str, app: &App) -> Vec<String> {
    let whole = [
        name.to_owned(),
        app.inflector.singularize(name),
        app.inflector.pluralize(name),
    ];
    let last_parts = whole
        .clone()
        .map(|name| layout::file_name(&name).to_owned());
    [whole, last_parts].concat()
}

/// The signals of [`super::Topic::Relatives`], for the files whose paths have `traits`.
pub fn columns(
    own_files: &[OwnFile],
    analogues: &[Analogue<'_>],
    traits: &[&PathTraits],
    app: &App,
    statistics: &FileStatistics,
) -> Columns {
    let mut columns = Columns::new(traits.len());
    if own_files.is_empty() {
        return columns;
    }
    add_shared_keys(&mut columns, own_files, traits, statistics);
    add_path_likeness(&mut columns, own_files, traits, statistics);
    add_dependencies(&mut columns, own_files, statistics);
    for analogue in analogues {
        if let Some(file) = app.files.find(&analogue.path) {
            columns.raise(Signal::Analogy, file.index(), analogue.support);
        }
    }
    for file in own_files
        .iter()
        .filter(|own| own.edit.is_none())
        .filter_map(|own| own.file)
    {
        columns.each(Signal::HoldsOwnTests)[file.index()] = 1.0;
    }
    columns
}

fn add_shared_keys(
    columns: &mut Columns,
    own_files: &[OwnFile],
    traits: &[&PathTraits],
    statistics: &FileStatistics,
) {
    type Key = fn(&PathTraits) -> u64;
    let mut sum_by = |signal, key: Key, value: &dyn Fn(&OwnFile) -> f32| {
        let mut sums: FxHashMap<u64, f32> = FxHashMap::default();
        for own in own_files {
            *sums.entry(key(&own.traits)).or_default() += value(own);
        }
        columns.set_each(
            signal,
            traits
                .iter()
                .map(|traits| sums.get(&key(traits)).copied().unwrap_or(0.0)),
        );
    };
    let twin: Key = |traits| traits.keys.twin;
    let all_lines: usize = own_files
        .iter()
        .map(|own| own.added_lines + own.removed_lines)
        .sum();
    sum_by(Signal::TwinAddedLines, twin, &|own| own.added_lines as f32);
    sum_by(Signal::TwinRemovedLines, twin, &|own| {
        own.removed_lines as f32
    });
    sum_by(Signal::TwinShare, twin, &|own| {
        (own.added_lines + own.removed_lines) as f32 / all_lines.max(1) as f32
    });
    sum_by(Signal::TwinAddedTests, twin, &|own| own.added_tests as f32);
    sum_by(Signal::FamilyEdited, |traits| traits.keys.family, &|own| {
        own.share
    });
    sum_by(Signal::OwnerEdited, |traits| traits.keys.owner, &|_| 1.0);
    sum_by(Signal::NamesakeEdited, |traits| traits.keys.name, &|_| 1.0);
    sum_by(Signal::FolderEdited, |traits| traits.keys.folder, &|_| 1.0);
    sum_by(Signal::AreaEdited, |traits| traits.area as u64, &|_| 1.0);

    let kind_by_twin: FxHashMap<_, _> = own_files
        .iter()
        .rev()
        .map(|own| (own.traits.keys.twin, own.edit))
        .collect();
    let twin_edit = |keys: RelativeKeys| match kind_by_twin.get(&keys.twin) {
        None => 0.0,
        Some(None | Some(FileEditKind::Modified)) => 1.0,
        Some(Some(FileEditKind::Added)) => 2.0,
        Some(Some(FileEditKind::Deleted)) => 3.0,
    };
    columns.set_each(
        Signal::TwinEdit,
        traits.iter().map(|traits| twin_edit(traits.keys)),
    );
    let folder_shares = (0..traits.len()).map(|index| {
        columns.value(Signal::FolderEdited, index)
            / statistics.columns.value(Signal::FolderSize, index).max(1.0)
    });
    columns.set_each(Signal::FolderEditedShare, folder_shares.collect_vec());
}

fn add_path_likeness(
    columns: &mut Columns,
    own_files: &[OwnFile],
    traits: &[&PathTraits],
    statistics: &FileStatistics,
) {
    let squared_rarity = |word: Term| {
        let count = statistics.path_word_counts.get(&word).copied().unwrap_or(0);
        ((statistics.paths.len() as f32 + 1.0) / (count as f32 + 0.5))
            .ln()
            .powi(2)
    };
    let length = |traits: &PathTraits| {
        traits
            .words
            .single_words()
            .map(squared_rarity)
            .sum::<f32>()
            .sqrt()
    };
    let mut holders: FxHashMap<Term, Vec<(usize, f32)>> = FxHashMap::default();
    for (own_index, own) in own_files.iter().enumerate() {
        let own_length = length(&own.traits);
        for word in own.traits.words.single_words() {
            holders
                .entry(word)
                .or_default()
                .push((own_index, squared_rarity(word) / own_length));
        }
    }

    let mut cosines = Vec::new();
    let mut best = vec![[f32::MIN_POSITIVE; FileClass::COUNT]; own_files.len()];
    let mut products = vec![0.0; own_files.len()];
    for (index, file) in traits.iter().enumerate() {
        let mut shared = file
            .words
            .single_words()
            .filter_map(|word| holders.get(&word))
            .flatten()
            .peekable();
        if shared.peek().is_none() {
            continue;
        }
        shared.for_each(|&(own_index, product)| products[own_index] += product);
        let file_length = length(file);
        for (own_index, product) in products.iter_mut().enumerate() {
            let cosine = std::mem::take(product) / file_length;
            if cosine > 0.0 && own_files[own_index].file.map(FileId::index) != Some(index) {
                let best = &mut best[own_index][file.class as usize];
                *best = best.max(cosine);
                cosines.push((index, own_index, cosine));
            }
        }
    }
    for (index, own_index, cosine) in cosines {
        columns.raise(Signal::PathLikeness, index, cosine);
        columns.each(Signal::PathLikenessMean)[index] += cosine * own_files[own_index].share;
        columns.raise(
            Signal::PathLikenessShare,
            index,
            cosine / best[own_index][traits[index].class as usize],
        );
    }
}

/// A dependency counts for less where the edited file has many such.
fn add_dependencies(columns: &mut Columns, own_files: &[OwnFile], statistics: &FileStatistics) {
    let mut weight_as_used = vec![0.0; statistics.paths.len()];
    for file in own_files.iter().filter_map(|own| own.file) {
        let used = &statistics.dependencies[file.index()];
        for other in used {
            columns.each(Signal::UsedByEdited)[other.index()] += 1.0 / (used.len() as f32).sqrt();
        }
        weight_as_used[file.index()] = 1.0
            / statistics
                .columns
                .value(Signal::Dependants, file.index())
                .max(1.0)
                .sqrt();
    }
    let uses = statistics
        .dependencies
        .iter()
        .map(|used| used.iter().map(|file| weight_as_used[file.index()]).sum());
    columns.set_each(Signal::UsesEdited, uses);
}
