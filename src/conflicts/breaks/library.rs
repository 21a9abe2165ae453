//! Reads each version of each file once, for all the sides and pairs of one search.

use std::{
    cell::{Cell, OnceCell, RefCell},
    ops::Deref,
    rc::Rc,
    sync::Arc,
};

use anyhow::{Error, Result};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Tip, shelf::Shelf};
use crate::{
    rails::{App, default_language, inflector::Inflector, layout::Layout},
    repo::{
        git::{Entry, Favour, Id},
        snapshot::Snapshot,
        workspace::Workspace,
    },
    syntax::{
        Kind,
        outline::{Definition, Format, Key, Outline},
        words,
    },
};

/// How many files and merged texts may be kept in case they are needed again.
const MOST_SPARE_FILES: usize = 6_000;

/// A path with one of the contents that it has had.
pub type Version = (Arc<str>, Id);

/// The files of each shelf.
pub type Shelved = [Vec<Version>; Shelf::COUNT];

pub struct Library<'a> {
    pub workspace: &'a Workspace,
    pub layout: Layout,
    pub main: Snapshot,
    language: String,
    /// Of two schema files, the one that Rails no longer writes.
    stale_schema: Option<String>,
    main_versions: OnceCell<Shelved>,
    main_indexes: [OnceCell<Index>; Shelf::COUNT],
    inflector: OnceCell<Option<Arc<App>>>,
    files: RefCell<FxHashMap<Version, Rc<File>>>,
    apps: RefCell<FxHashMap<Vec<Version>, Option<Arc<App>>>>,
    merges: RefCell<FxHashMap<TextMerge, Id>>,
    side_count: Cell<usize>,
    /// How many files were kept when the rest were last forgotten.
    files_in_use: Cell<usize>,
    /// The first failure to read. Look-ups go on without what is missing, and the search then fails as a whole.
    failure: RefCell<Option<Error>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TextMerge {
    pub base: Option<Id>,
    pub ours: Id,
    pub theirs: Id,
    pub favour: Favour,
}

pub struct File {
    pub path: Arc<str>,
    pub id: Id,
    pub shelf: Shelf,
    /// With what the file defines by its path.
    pub outline: Outline,
}

/// A definition, with the file that holds it.
#[derive(Clone)]
pub struct Placed {
    pub file: Rc<File>,
    index: usize,
}

/// The definitions of some files, by key.
#[derive(Default)]
pub struct Index(FxHashMap<Key, Vec<Placed>>);

impl<'a> Library<'a> {
    pub fn new(workspace: &'a Workspace, main: &Snapshot, layout: Layout) -> Result<Self> {
        Ok(Self {
            workspace,
            language: default_language(workspace, main, &layout)?,
            stale_schema: stale_schema(workspace, main, &layout)?,
            layout,
            main: main.clone(),
            main_versions: OnceCell::new(),
            main_indexes: Default::default(),
            inflector: OnceCell::new(),
            files: RefCell::default(),
            apps: RefCell::default(),
            merges: RefCell::default(),
            side_count: Cell::new(0),
            files_in_use: Cell::new(0),
            failure: RefCell::default(),
        })
    }

    pub fn next_side_number(&self) -> usize {
        self.side_count.replace(self.side_count.get() + 1)
    }

    /// Whether so much has been read and merged that it is time to [`Self::forget_what_is_unused`].
    pub fn is_crowded(&self) -> bool {
        self.files.borrow().len() + self.merges.borrow().len()
            > self.files_in_use.get() + MOST_SPARE_FILES
    }

    /// Keeps the files of the main branch and of the sides. The cache still has the rest.
    pub fn forget_what_is_unused(&self) {
        let is_on_main = |file: &File| {
            self.main
                .get(&file.path)
                .is_some_and(|entry| entry.id == file.id)
        };
        let mut files = self.files.borrow_mut();
        files.retain(|_, file| Rc::strong_count(file) > 1 || is_on_main(file));
        self.files_in_use.set(files.len());
        self.apps.borrow_mut().clear();
        self.merges.borrow_mut().clear();
        self.workspace.repo.forget_merged_texts();
    }

    pub fn language(&self) -> &str {
        &self.language
    }

    pub fn shelf(&self, path: &str) -> Option<Shelf> {
        Some(self.shelf_and_format(path)?.0)
    }

    fn shelf_and_format(&self, path: &str) -> Option<(Shelf, Option<Format>)> {
        Shelf::of(path, &self.layout, &self.language)
            .filter(|_| self.stale_schema.as_deref() != Some(path))
    }

    /// The files that are on a shelf, in the order given. Those not yet read are read on every core.
    pub fn files(&self, versions: &[Version]) -> Vec<Rc<File>> {
        let mut files = self.files.borrow_mut();
        let unread = versions
            .iter()
            .filter(|version| !files.contains_key(version))
            .unique()
            .filter_map(|version| Some((version, self.shelf_and_format(&version.0)?)))
            .collect_vec();
        let blobs = unread
            .iter()
            .filter_map(|&(&(_, id), (_, format))| Some((id, format?)))
            .collect_vec();
        let outlines = (!blobs.is_empty()).then(|| self.checked(self.workspace.outlines(&blobs)));
        let mut outlines = outlines.into_iter().flatten().flatten();
        for (version, (shelf, format)) in unread {
            let (path, id) = version.clone();
            let read = format.and_then(|_| outlines.next());
            let mut outline = read.unwrap_or_else(|| Outline::empty(format.is_none()));
            outline.definitions.extend(shelf.definition_by_path(&path));
            let file = File {
                path,
                id,
                shelf,
                outline,
            };
            files.insert(version.clone(), Rc::new(file));
        }
        let found = versions.iter().filter_map(|version| files.get(version));
        found.cloned().collect()
    }

    /// Those of `versions` that have the words of `name`, which is far quicker to tell than to parse them.
    pub fn files_that_may_name(&self, mut versions: Vec<Version>, name: &str) -> Vec<Rc<File>> {
        let blobs = versions
            .iter()
            .map(|&(_, id)| (id, Kind::Text))
            .collect_vec();
        let phrase = words::phrase(name);
        if !phrase.is_empty()
            && let Some(texts) = self.checked(self.workspace.facts(&blobs))
        {
            let mut texts = texts.iter();
            versions.retain(|_| texts.next().is_some_and(|text| text.words.has_all(&phrase)));
        }
        self.files(&versions)
    }

    pub fn file(&self, path: &Arc<str>, id: Option<Id>) -> Option<Rc<File>> {
        self.files(&[(path.clone(), id?)]).pop()
    }

    /// The main branch's files on `shelf`, in order of path.
    pub fn main_versions(&self, shelf: Shelf) -> &[Version] {
        let shelves = self.main_versions.get_or_init(|| {
            let entries = self.main.entries().iter();
            self.shelve(entries.map(|entry| (entry.path.clone(), entry.id)))
        });
        &shelves[shelf as usize]
    }

    pub fn shelve(&self, versions: impl Iterator<Item = Version>) -> Shelved {
        let mut shelves = Shelved::default();
        for version in versions {
            if let Some(shelf) = self.shelf(&version.0) {
                shelves[shelf as usize].push(version);
            }
        }
        shelves
    }

    pub fn main_index(&self, shelf: Shelf) -> &Index {
        self.main_indexes[shelf as usize]
            .get_or_init(|| Index::of(&self.files(self.main_versions(shelf))))
    }

    /// An application that has only these files, which is enough to draw routes or to match steps.
    pub fn app(&self, versions: Vec<Version>) -> Option<Arc<App>> {
        let load = |versions: &Vec<Version>| {
            let entry =
                |(path, id): &Version| (path.clone(), Some(Entry::regular(path.clone(), *id)));
            let snapshot = Snapshot::default().edited(versions.iter().map(entry).collect());
            self.checked(App::load(self.workspace, &snapshot, &self.layout))
        };
        let mut apps = self.apps.borrow_mut();
        apps.entry(versions).or_insert_with_key(load).clone()
    }

    pub fn inflector(&self) -> &Inflector {
        static ENGLISH: std::sync::LazyLock<Inflector> =
            std::sync::LazyLock::new(Inflector::default);
        let app = self.inflector.get_or_init(|| {
            let routes = self.main_versions(Shelf::Routes).iter();
            self.app(
                routes
                    .filter(|(path, _)| path.contains("inflections"))
                    .cloned()
                    .collect(),
            )
        });
        app.as_ref().map_or(&ENGLISH, |app| &app.inflector)
    }

    pub fn merge(&self, merge: TextMerge) -> Id {
        let repo = &self.workspace.repo;
        *self.merges.borrow_mut().entry(merge).or_insert_with(|| {
            self.checked(repo.merge_text(merge.base, merge.ours, merge.theirs, merge.favour))
                .unwrap_or(merge.ours)
        })
    }

    pub fn list(&self, tip: &Tip) -> Snapshot {
        match tip {
            Tip::Listed(files) => files.clone(),
            Tip::Commit(id) => self
                .checked(Snapshot::of_commit(&self.workspace.repo, Some(*id)))
                .unwrap_or_default(),
        }
    }

    pub fn text(&self, id: Id) -> String {
        self.checked(self.workspace.repo.text(id))
            .flatten()
            .unwrap_or_default()
    }

    fn checked<T>(&self, result: Result<T>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(error) => {
                self.failure.borrow_mut().get_or_insert(error);
                None
            }
        }
    }

    /// `answer`, unless something that it rests on could not be read.
    pub fn unless_failed<T>(&self, answer: T) -> Result<T> {
        self.failure.take().map_or(Ok(answer), Err)
    }
}

fn stale_schema(workspace: &Workspace, main: &Snapshot, layout: &Layout) -> Result<Option<String>> {
    let [ruby, sql, settings] = ["db/schema.rb", "db/structure.sql", "config/application.rb"]
        .map(|path| format!("{}{path}", layout.app));
    let (Some(_), Some(_), Some(settings)) = (main.get(&ruby), main.get(&sql), main.get(&settings))
    else {
        return Ok(None);
    };
    let chooses_sql = |line: &str| {
        line.trim_start()
            .starts_with("config.active_record.schema_format")
            && line.contains(":sql")
    };
    let settings = workspace.repo.text(settings.id)?.unwrap_or_default();
    let is_sql = settings.lines().any(chooses_sql);
    Ok(Some(if is_sql { ruby } else { sql }))
}

impl Placed {
    pub fn under_key(file: &Rc<File>, key: Key) -> impl Iterator<Item = Self> + '_ {
        let definitions = file.outline.definitions.iter();
        definitions
            .positions(move |definition| definition.key == key)
            .map(|index| Self {
                file: file.clone(),
                index,
            })
    }

    pub fn all_in(file: &Rc<File>) -> impl Iterator<Item = Self> + '_ {
        (0..file.outline.definitions.len()).map(|index| Self {
            file: file.clone(),
            index,
        })
    }
}

impl Deref for Placed {
    type Target = Definition;

    fn deref(&self) -> &Definition {
        &self.file.outline.definitions[self.index]
    }
}

impl Index {
    pub fn of(files: &[Rc<File>]) -> Self {
        let mut index = Self::default();
        for placed in files.iter().flat_map(Placed::all_in) {
            index.0.entry(placed.key).or_default().push(placed);
        }
        index
    }

    pub fn get(&self, key: Key) -> &[Placed] {
        self.0.get(&key).map_or(&[], Vec::as_slice)
    }
}
