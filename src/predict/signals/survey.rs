//! What a snapshot says of each file, whatever the task.

use std::hash::BuildHasher;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Row, Signal, reach};
use crate::{
    rails::{
        File, FileId,
        code::Code,
        layout::{self, Area, Layout},
        view_name,
    },
    syntax::words::{self, Bag, Term},
};

#[derive(Default)]
pub struct Survey {
    pub rows: Vec<Row>,
    pub paths: Vec<Bag>,
    pub kin: Vec<Kin>,
    pub dependencies: Vec<Vec<FileId>>,
    /// Files such as the routes and the schema, which any task may change.
    pub is_usual: Vec<bool>,
    /// For each step and each wording, the share of the other feature files that use it.
    step_shares: FxHashMap<Term, f32>,
}

/// The keys that a file shares with its relatives by Rails' conventions.
#[derive(Clone, Copy)]
pub struct Kin {
    pub folder: u64,
    /// The resource: `post` for its model, controller, views, helper, factory and specs.
    pub family: u64,
    /// A file, its spec, and its other formats.
    pub twin: u64,
    /// Files of one name in different folders, such as each `_form`.
    pub name: u64,
    /// A controller or mailer and its views.
    pub owner: u64,
}

impl Survey {
    pub fn of(code: &Code) -> Self {
        let app = &*code.app;
        let files = app.files.iter().collect_vec();
        let features = files
            .iter()
            .filter(|(_, file)| file.facts.feature().is_some());
        let uses = features
            .clone()
            .flat_map(|(_, file)| file.facts.names.iter().map(|(term, _)| term))
            .counts_with_hasher(FxBuildHasher);
        let total = features.count() as f32;
        let step_shares = uses
            .into_iter()
            .map(|(term, count)| (term, (count - 1) as f32 / (total + 4.0)))
            .collect();

        let ((paths, kin), dependencies): ((Vec<_>, Vec<_>), Vec<Vec<_>>) = (files.par_iter())
            .map(|&(id, file)| {
                let dependencies = if file.is_application {
                    app.dependencies(id)
                } else {
                    Vec::new()
                };
                (
                    (path_words(&app.layout, &file.path), Kin::of(&file.path)),
                    dependencies.iter().map(|it| it.file).collect(),
                )
            })
            .unzip();
        let mut rows = files
            .iter()
            .map(|(_, file)| blank_row(&app.layout, &file.path))
            .collect_vec();
        for &(id, file) in &files {
            rows[id.index()][Signal::Lines] = file.facts.lines as f32;
            rows[id.index()][Signal::Dependencies] = dependencies[id.index()].len() as f32;
            dependencies[id.index()]
                .iter()
                .for_each(|other| rows[other.index()][Signal::Dependants] += 1.0);
        }
        let is_usual = |file: &File| match file.area {
            Area::Routes | Area::Schema | Area::Gemfile => true,
            Area::Locale => file.facts.lines > 200,
            _ => false,
        };
        let mut survey = Self {
            rows,
            paths,
            kin,
            dependencies,
            is_usual: files.iter().map(|(_, file)| is_usual(file)).collect(),
            step_shares,
        };
        for (file, nearness) in reach::from_common_steps(code, &survey) {
            survey.rows[file.index()][Signal::NearCommon] = nearness;
        }
        survey
    }

    /// The share of feature files that use this very step, and the share that use its wording.
    pub fn commonness(&self, step: &str) -> [f32; 2] {
        Term::of_step(step).map(|term| self.step_shares.get(&term).copied().unwrap_or(0.0))
    }
}

/// What a path alone says.
pub fn blank_row(layout: &Layout, path: &str) -> Row {
    let mut row = Row::default();
    row[Signal::Area] = layout.area(path) as u8 as f32;
    row[Signal::IsPartial] = layout::file_name(path).starts_with('_').into();
    row[Signal::IsApplication] = layout.is_application(path).into();
    row
}

/// The words of a path, without those of the folders that every application has.
pub fn path_words(layout: &Layout, path: &str) -> Bag {
    let inner = layout.split(path).map_or(path, |(_, inner)| inner);
    let inner = inner.strip_prefix("app/").unwrap_or(inner);
    words::terms(layout::stem(
        inner.split_once('/').map_or(inner, |(_, rest)| rest),
    ))
    .collect()
}

/// A file's name without the words that only say what kind of file it is.
pub fn subject(path: &str) -> &str {
    let kinds = [
        "_spec",
        "_test",
        "_steps",
        "_controller",
        "_helper",
        "_presenter",
        "_decorator",
        "_policy",
        "_factory",
        "_mailer",
    ];
    kinds
        .iter()
        .fold(layout::file_name(layout::stem(path)), |name, kind| {
            name.strip_suffix(kind).unwrap_or(name)
        })
}

impl Kin {
    pub fn of(path: &str) -> Self {
        let hash = |text: &str| FxBuildHasher.hash_one(text);
        let stem = layout::stem(path);
        let view_folder = view_name(path).map(|name| layout::folder(name).trim_end_matches('/'));
        let resource = view_folder.map_or(subject(path), layout::file_name);
        let owner = ["/controllers/", "/mailers/"]
            .iter()
            .find_map(|folder| stem.split_once(folder))
            .map(|(_, name)| name.trim_end_matches("_controller"));
        let tested = layout::file_name(stem)
            .trim_end_matches("_spec")
            .trim_end_matches("_test");
        Self {
            folder: hash(layout::folder(path)),
            family: FxBuildHasher
                .hash_one(words::split(resource).filter_map(words::term).collect_vec()),
            twin: hash(if view_folder.is_some() { stem } else { tested }),
            name: hash(layout::file_name(stem)),
            owner: hash(view_folder.or(owner).unwrap_or(path)),
        }
    }
}
