//! What a path says of its file, and the task's words against it.

use std::{
    hash::BuildHasher,
    sync::{Arc, LazyLock},
};

use itertools::Itertools;
use quick_cache::sync::Cache;
use rustc_hash::FxBuildHasher;

use super::{Columns, Part, Query, Signal};
use crate::{
    rails::{
        File,
        layout::{self, Area, Layout},
        view_name,
    },
    syntax::words::{self, Bag, Term},
};

/// The endings of a file's name that only say what kind of file it is, outermost first.
const KINDS: [&str; 12] = [
    "_spec",
    "_test",
    "_preview",
    "_steps",
    "_controller",
    "_helper",
    "_presenter",
    "_decorator",
    "_policy",
    "_factory",
    "_mailer",
    "_component",
];

/// The files of each class are ranked among themselves, and weighed by a forest of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileClass {
    Other,
    Test,
    Application,
}

pub struct PathTraits {
    pub area: Area,
    pub class: FileClass,
    pub is_partial: bool,
    pub keys: RelativeKeys,
    /// The terms of the path, without the folders and endings that any application has.
    pub words: Bag,
    /// The term by which code would name the file, or what it tests.
    pub name: Option<Term>,
    subject_terms: Vec<Term>,
    folder_terms: Vec<Term>,
}

/// The keys that a file shares with its relatives by Rails' conventions.
#[derive(Clone, Copy)]
pub struct RelativeKeys {
    pub folder: u64,
    /// The resource: `post` for its model, controller, views, helper, factory and specs.
    pub family: u64,
    /// A file, its spec, and its other formats.
    pub twin: u64,
    /// Files of one name in different folders, such as each `_form`.
    pub name: u64,
    /// A controller or mailer, its views and their tests.
    pub owner: u64,
}

impl FileClass {
    pub const COUNT: usize = 3;
}

impl PathTraits {
    /// The traits of a snapshot's file. Most paths are the same in every snapshot of a run, and
    /// finding their words would otherwise be a tenth of each analysis.
    pub fn of_file(layout: &Layout, file: &File) -> Arc<Self> {
        const PATHS_IN_MEMORY: usize = 60_000;
        type Key = (Arc<str>, Option<usize>, Area, bool, bool);
        static KNOWN: LazyLock<Cache<Key, Arc<PathTraits>>> =
            LazyLock::new(|| Cache::new(PATHS_IN_MEMORY));
        let root = layout.split(&file.path).map(|(root, _)| root.len());
        let key = (
            file.path.clone(),
            root,
            file.area,
            file.is_application,
            layout.is_test(&file.path),
        );
        KNOWN.get(&key).unwrap_or_else(|| {
            let traits = Arc::new(Self::of(layout, &file.path));
            KNOWN.insert(key, traits.clone());
            traits
        })
    }

    pub fn of(layout: &Layout, path: &str) -> Self {
        let inner = layout.split(path).map_or(path, |(_, inner)| inner);
        let inner = inner.split_once('/').map_or(inner, |(_, rest)| rest);
        let folder = layout::file_name(layout::folder(path).trim_end_matches('/'));
        let class = if layout.is_application(path) {
            FileClass::Application
        } else if layout.is_test(path) {
            FileClass::Test
        } else {
            FileClass::Other
        };
        let without_names = |text| words::terms(text).filter(|term| !term.is_name()).collect();
        Self {
            area: layout.area(path),
            class,
            is_partial: layout::file_name(path).starts_with('_'),
            keys: RelativeKeys::of(path),
            words: words::terms(tested(inner)).collect(),
            name: words::name(layout::file_name(tested(path))),
            subject_terms: without_names(subject(path)),
            folder_terms: without_names(folder),
        }
    }
}

impl RelativeKeys {
    fn of(path: &str) -> Self {
        let hash = |text: &str| FxBuildHasher.hash_one(text);
        let stem = tested(path);
        let view = view_name(path).or_else(|| page_of_test(path));
        let view_folder = view.map(|name| layout::folder(name).trim_end_matches('/'));
        let resource = view_folder.map_or(subject(path), layout::file_name);
        let owner = [
            "/controllers/",
            "/mailers/",
            "/requests/",
            "/functional/",
            "/system/",
        ]
        .iter()
        .find_map(|folder| stem.split_once(folder))
        .map(|(_, name)| name.trim_end_matches("_controller"));
        // A request spec is named after its controller, without the ending.
        let twin = match (view, layout::file_name(stem)) {
            (Some(view), _) => hash(view),
            (None, name) if path.contains("/requests/") && !name.ends_with("_controller") => {
                hash(&format!("{name}_controller"))
            }
            (None, name) => hash(name),
        };
        Self {
            folder: hash(layout::folder(path)),
            family: words::name(resource).map_or_else(|| hash(resource), Term::key),
            twin,
            name: hash(layout::file_name(stem)),
            owner: hash(view_folder.or(owner).unwrap_or(path)),
        }
    }
}

/// The view that a test such as `spec/system/posts/new_spec.rb` is named after.
fn page_of_test(path: &str) -> Option<&str> {
    const ACTIONS: [&str; 7] = [
        "create", "destroy", "edit", "index", "new", "show", "update",
    ];
    let (_, below_tests) = tested(path)
        .split_once('/')
        .filter(|_| layout::holds_examples(path))?;
    let (_, page) = below_tests.split_once('/')?;
    (page.contains('/') && ACTIONS.contains(&layout::file_name(page))).then_some(page)
}

/// The key that the files of one resource share.
pub fn resource_key(path: &str) -> u64 {
    RelativeKeys::of(path).family
}

/// A path without its extensions, and without the ending of a test.
fn tested(path: &str) -> &str {
    layout::stem(path)
        .trim_end_matches("_spec")
        .trim_end_matches("_test")
}

/// A file's name without the words that only say what kind of file it is.
pub fn subject(path: &str) -> &str {
    let name = layout::file_name(layout::stem(path));
    KINDS
        .iter()
        .fold(name, |name, kind| name.strip_suffix(kind).unwrap_or(name))
}

/// The signals of [`super::Topic::Path`], for the files whose paths have `traits`.
pub fn columns(query: &Query, traits: &[&PathTraits]) -> Columns {
    use Signal::*;
    let mut columns = Columns::new(traits.len());
    let search = query.search(traits.iter().map(|traits| &traits.words));
    let signals = [
        (PathTicket, Part::Ticket),
        (PathTitle, Part::Title),
        (PathNew, Part::New),
        (PathAdded, Part::Added),
        (PathRemoved, Part::Removed),
        (PathAll, Part::All),
    ];
    for (signal, part) in signals {
        columns.set_each(signal, search.scores.iter().map(|scores| scores[part]));
    }
    let spellings: [(&[Part], Signal, Option<Signal>); 4] = [
        (&[Part::All], NameCovered, Some(FolderCovered)),
        (&[Part::Title], NameInTitle, Some(FolderInTitle)),
        (&[Part::Ticket], NameInTicket, Some(FolderInTicket)),
        (&[Part::Added, Part::Removed], NameInEdits, None),
    ];
    for index in search
        .scores
        .iter()
        .positions(|scores| scores[Part::All] > 0.0)
    {
        for (parts, of_name, of_folder) in spellings {
            columns.each(of_name)[index] = query.coverage(parts, &traits[index].subject_terms);
            if let Some(of_folder) = of_folder {
                columns.each(of_folder)[index] = query.coverage(parts, &traits[index].folder_terms);
            }
        }
    }
    columns
}
