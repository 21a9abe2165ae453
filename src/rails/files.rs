//! The files of a snapshot, with the facts of those that the analysis reads.

use std::{
    ops::Index,
    sync::{Arc, LazyLock},
};

use anyhow::Result;

use crate::{
    rails::{
        language::may_be_in_language,
        layout::{self, Area, Layout},
    },
    repo::{git::Entry, snapshot::Snapshot, workspace::Workspace},
    syntax::{
        Facts, Kind,
        ruby::{Body, Role, Ruby},
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BodyId {
    pub file: FileId,
    pub index: usize,
}

/// Ordered by path, without those that the user ignores.
pub struct Files(pub(crate) Vec<File>);

pub struct File {
    pub path: Arc<str>,
    pub area: Area,
    pub is_application: bool,
    /// Whether the task at hand has edited it, or has tests in it.
    pub is_in_focus: bool,
    /// Empty for a file that is known only by its path.
    pub facts: Arc<Facts>,
}

impl File {
    /// A file that is known only by its path.
    pub fn unread(path: Arc<str>, layout: &Layout) -> Self {
        static UNREAD: LazyLock<Arc<Facts>> = LazyLock::new(Arc::default);
        Self {
            area: layout.area(&path),
            is_application: layout.is_application(&path),
            is_in_focus: false,
            facts: UNREAD.clone(),
            path,
        }
    }

    pub fn may_hold_inflections(&self) -> bool {
        self.path.contains("inflections")
    }

    /// An application file that is no test, as those of an engine under `lib/` are.
    pub fn is_product(&self) -> bool {
        self.is_application && !self.area.is_test_code()
    }
}

impl FileId {
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The top level of a Ruby file, or all of a view.
    pub fn top_level(self) -> BodyId {
        BodyId {
            file: self,
            index: 0,
        }
    }
}

impl Files {
    pub fn load(
        workspace: &Workspace,
        snapshot: &Snapshot,
        layout: &Layout,
        language: &str,
        in_focus: &[Arc<str>],
    ) -> Result<Self> {
        let entries: Vec<_> = snapshot
            .entries()
            .iter()
            .filter(|entry| !layout.is_ignored(&entry.path))
            .collect();
        let mut files: Vec<_> = entries
            .iter()
            .map(|entry| File::unread(entry.path.clone(), layout))
            .collect();
        put_in_focus(&mut files, in_focus);
        let read = files
            .iter()
            .zip(&entries)
            .enumerate()
            .filter(|(_, (_, entry))| entry.is_regular);
        let (indexes, blobs): (Vec<_>, Vec<_>) = read
            .filter_map(|(index, (file, entry))| Some((index, (entry.id, kind(file, language)?))))
            .unzip();
        for (index, facts) in indexes.into_iter().zip(workspace.facts(&blobs)?) {
            files[index].facts = facts;
        }
        for (file, entry) in files
            .iter_mut()
            .zip(entries)
            .filter(|(_, entry)| !entry.is_regular)
        {
            if let Some(why) = why_out_of_reach(workspace, snapshot, layout, entry)? {
                file.facts = Arc::new(Facts::unread(why.to_owned()));
            }
        }
        Ok(Self(files))
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileId, &File)> + Clone {
        (0..).map(FileId).zip(&self.0)
    }

    pub fn find(&self, path: &str) -> Option<FileId> {
        self.0
            .binary_search_by(|file| (*file.path).cmp(path))
            .ok()
            .map(|index| FileId(index as u32))
    }

    /// The files whose paths start with `prefix`.
    pub fn under<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (FileId, &'a File)> {
        let first = self.0.partition_point(|file| *file.path < *prefix);
        (first as u32..)
            .map(FileId)
            .zip(&self.0[first..])
            .take_while(move |(_, file)| file.path.starts_with(prefix))
    }

    pub fn ruby(&self) -> impl Iterator<Item = (FileId, &Ruby)> {
        self.iter()
            .filter_map(|(id, file)| Some((id, file.facts.ruby()?)))
    }

    pub fn bodies(&self) -> impl Iterator<Item = (BodyId, &Body)> {
        self.ruby().flat_map(|(file, ruby)| {
            ruby.bodies
                .iter()
                .enumerate()
                .map(move |(index, body)| (BodyId { file, index }, body))
        })
    }

    /// The method, step definition or hook that starts on a line.
    pub fn declared_at(&self, path: &str, line: u32) -> Option<BodyId> {
        let file = self.find(path)?;
        let mut bodies = self[file].facts.ruby()?.bodies.iter();
        Some(BodyId {
            file,
            index: bodies.position(|it| *it.lines.start() == line && it.role != Role::Scope)?,
        })
    }

    /// The innermost body that holds a line of a file.
    pub fn body_around(&self, file: FileId, line: u32) -> Option<BodyId> {
        let bodies = self[file].facts.ruby()?.bodies.iter().enumerate();
        let around = bodies.filter(|(index, body)| *index == 0 || body.lines.contains(&line));
        let (index, _) = around.max_by_key(|(_, body)| body.lines.start())?;
        Some(BodyId { file, index })
    }

    pub fn body(&self, id: BodyId) -> &Body {
        &self[id.file]
            .facts
            .ruby()
            .expect("a body's id comes from a Ruby file")
            .bodies[id.index]
    }
}

impl Index<FileId> for Files {
    type Output = File;

    fn index(&self, id: FileId) -> &File {
        &self.0[id.index()]
    }
}

/// Marks the files at `paths`. Examples bring the helper files that every one of them loads.
fn put_in_focus(files: &mut [File], paths: &[Arc<str>]) {
    const HELPERS: [&str; 4] = [
        "application_system_test_case.rb",
        "rails_helper.rb",
        "spec_helper.rb",
        "test_helper.rb",
    ];
    if paths.is_empty() {
        return;
    }
    let has_examples = paths.iter().any(|path| layout::holds_examples(path));
    for file in files {
        let is_helper =
            || file.area == Area::Test && HELPERS.contains(&layout::file_name(&file.path));
        file.is_in_focus = paths.binary_search(&file.path).is_ok() || has_examples && is_helper();
    }
}

/// Why tests that a submodule or a symbolic link may hold cannot be read.
fn why_out_of_reach(
    workspace: &Workspace,
    snapshot: &Snapshot,
    layout: &Layout,
    entry: &Entry,
) -> Result<Option<&'static str>> {
    let path = &*entry.path;
    let may_be_tests =
        path.ends_with(".rb") || layout::is_feature(path) || layout::stem(path) == path;
    if !may_be_tests || !layout.is_cucumber(&format!("{path}/")) {
        return Ok(None);
    }
    if !entry.is_link {
        return Ok(Some("this is a submodule, whose files are not analysed"));
    }
    let is_outside = snapshot.follow(&workspace.repo, path)?.is_none();
    Ok(is_outside
        .then_some("this link leads out of the repository or in a circle, so it is not followed"))
}

/// How to read a file, if at all. Styles, images and migrations are known by their paths and their history.
fn kind(file: &File, language: &str) -> Option<Kind> {
    let path = &*file.path;
    match (file.area, path.rsplit('.').next()?) {
        (Area::Feature, _) => Some(Kind::Gherkin),
        (Area::Steps | Area::TestSupport, _) => Some(Kind::TestRuby),
        // A generator's template is not yet a view.
        (Area::View, _)
            if path.contains("lib/")
                && path.contains("/templates/")
                && !path.contains("/views/") =>
        {
            None
        }
        (Area::View, "erb" | "rhtml") => Some(Kind::Erb),
        (Area::View, "jbuilder" | "builder" | "ruby") => Some(Kind::Ruby),
        (Area::View, "haml") => Some(Kind::Haml),
        (Area::View, "slim") => Some(Kind::Slim),
        (Area::Locale, "yml" | "yaml") => {
            let (_, inner) = path.split_once("config/locales/")?;
            may_be_in_language(inner, language).then_some(Kind::Locale)
        }
        // The texts of one component, in `card_component.yml` or `card_component.en.yml`.
        (Area::Asset, "yml" | "yaml") if path.contains("app/components/") => {
            let extensions = &path[layout::stem(path).len()..];
            (extensions.matches('.').count() == 1 || may_be_in_language(extensions, language))
                .then_some(Kind::Locale)
        }
        // A project has many examples, and only the task's own are worth parsing.
        (Area::Test, "rb") if file.is_in_focus => Some(Kind::Examples),
        (Area::Test, "rb" | "js" | "ts") => Some(Kind::Text),
        (Area::Test, "yml") if layout::folder(path).ends_with("/fixtures/") => Some(Kind::Text),
        (Area::Asset, "js" | "coffee" | "ts" | "jsx" | "tsx" | "vue" | "css" | "scss" | "sass")
            if is_own_script(path) =>
        {
            Some(Kind::Text)
        }
        (Area::Config, "rb")
            if path.contains("inflections") || path.ends_with("config/application.rb") =>
        {
            Some(Kind::Ruby)
        }
        (Area::Library, "rb") if path.contains("generators/") && path.contains("/templates/") => {
            None
        }
        (
            Area::Controller
            | Area::Model
            | Area::Helper
            | Area::Service
            | Area::Library
            | Area::Routes
            | Area::Schema,
            "rb",
        ) => Some(Kind::Ruby),
        (Area::Config, "rb" | "yml") | (Area::Library, "rake") | (Area::Gemfile, "Gemfile") => {
            Some(Kind::Text)
        }
        (Area::Asset, "json") if path.contains("app/") && !path.contains("/assets/") => {
            Some(Kind::Text)
        }
        (Area::Migration, "rb") if path.contains("db/seeds") => Some(Kind::Text),
        (Area::Other, "md") if !path.contains('/') || path.starts_with("doc") => Some(Kind::Text),
        _ => None,
    }
}

fn is_own_script(path: &str) -> bool {
    !["vendor/", "public/", "builds/", ".min.", "jquery"]
        .iter()
        .any(|part| path.contains(part))
}
