//! Stores what each locator found while the tests passed, in one file for each test file.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    edit,
    element::Element,
    run::{Lookup, Test},
    source,
};
use crate::base::text;

const SCHEMA: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Recording {
    schema: u32,
    path: String,
    tests: Vec<RecordedTest>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct RecordedTest {
    /// A digest, as an outline's name may hold its examples' values.
    name: String,
    line: u32,
    uses: Vec<Use>,
}

/// What one use of a locator found.
#[derive(Clone, Serialize, Deserialize)]
pub struct Use {
    /// See [`Lookup::key`].
    pub locator: String,
    pub occurrence: usize,
    /// Where the locator was written, and that file's digest.
    pub path: String,
    pub line: u32,
    pub digest: String,
    pub element: Element,
    /// PNG, in Base64.
    #[serde(default)]
    pub picture: Option<String>,
    /// Its look-alikes on the same page, which are no candidates for a repair.
    #[serde(default)]
    pub rivals: Vec<Element>,
}

impl RecordedTest {
    pub fn new(test: &Test, uses: Vec<Use>) -> Self {
        Self {
            name: source::digest(&test.name),
            line: test.line,
            uses,
        }
    }

    /// A locator that is used more often than it was is taken to find what it found last.
    pub fn find(&self, lookup: &Lookup) -> Option<&Use> {
        let key = lookup.key();
        self.uses
            .iter()
            .rfind(|it| it.locator == key && it.occurrence <= lookup.occurrence)
    }
}

/// A locator that an edit has replaced, by its keys.
pub struct Renaming {
    pub path: String,
    pub line: u32,
    pub old: String,
    pub new: String,
}

/// A folder of recordings.
pub struct Store {
    folder: PathBuf,
    /// The last one read. Tests run file by file.
    current: Option<Recording>,
}

impl Store {
    pub fn new(folder: &Path) -> Self {
        Self {
            folder: folder.into(),
            current: None,
        }
    }

    /// For a folder of features, any recording will do.
    pub fn require(&self, test_file: &str) -> Result<()> {
        let is_folder = test_file.is_empty() || Path::new(test_file).is_dir();
        ensure!(
            if is_folder {
                self.folder.is_dir()
            } else {
                self.file(test_file).is_file()
            },
            "{} has no recording of {test_file}; run `taiti locators record` on a version where its tests pass",
            self.folder.display()
        );
        Ok(())
    }

    pub fn get(&mut self, test: &Test) -> Result<Option<RecordedTest>> {
        if self.current.as_ref().is_none_or(|it| it.path != test.path) {
            self.current = read(&self.file(&test.path))?;
        }
        let tests = self
            .current
            .as_ref()
            .map_or(&[][..], |recording| &recording.tests);
        Ok(
            nearest_namesake(tests, &source::digest(&test.name), test.line)
                .map(|index| tests[index].clone()),
        )
    }

    /// Replaces the recordings of these tests, and keeps those of the file's others.
    pub fn put(&mut self, test_file: &str, mut tests: Vec<RecordedTest>) -> Result<()> {
        let file = self.file(test_file);
        let earlier = match read(&file) {
            // Recording again is the cure for a damaged file, but must not undo a later release's.
            Err(error) if error.is::<serde_json::Error>() => None,
            other => other?,
        };
        let mut kept = earlier.map(|recording| recording.tests).unwrap_or_default();
        for test in &tests {
            if let Some(replaced) = nearest_namesake(&kept, &test.name, test.line) {
                kept.remove(replaced);
            }
        }
        tests.append(&mut kept);
        tests.sort_by_key(|it| it.line);
        write(
            &file,
            &Recording {
                schema: SCHEMA,
                path: test_file.into(),
                tests,
            },
        )
    }

    /// Keeps the recordings good after taiti's own edits. `digests` maps each edited file's
    /// path to its digests before and after.
    pub fn follow(
        &mut self,
        renamings: &[Renaming],
        digests: &BTreeMap<String, (String, String)>,
    ) -> Result<()> {
        self.current = None;
        for entry in fs::read_dir(&self.folder)
            .with_context(|| format!("cannot read {}", self.folder.display()))?
        {
            let file = entry?.path();
            let Ok(Some(mut recording)) = read(&file) else {
                continue;
            };
            let mut has_changed = false;
            for it in recording.tests.iter_mut().flat_map(|test| &mut test.uses) {
                let Some((_, after)) = digests
                    .get(&it.path)
                    .filter(|(before, _)| *before == it.digest)
                else {
                    continue;
                };
                (it.digest, has_changed) = (after.clone(), true);
                let applies = |new: &&Renaming| {
                    (&new.path, new.line, &new.old) == (&it.path, it.line, &it.locator)
                };
                if let Some(renaming) = renamings.iter().find(applies) {
                    it.locator = renaming.new.clone();
                }
            }
            if has_changed {
                recording
                    .tests
                    .iter_mut()
                    .for_each(|test| renumber(&mut test.uses));
                write(&file, &recording)?;
            }
        }
        Ok(())
    }

    fn file(&self, test_file: &str) -> PathBuf {
        let name = test_file.rsplit('/').next().unwrap_or_default();
        self.folder
            .join(format!("{name}-{}.json", &source::digest(test_file)[..8]))
    }
}

/// An outline's examples share one name, and lines move as a file is edited.
fn nearest_namesake(tests: &[RecordedTest], name: &str, line: u32) -> Option<usize> {
    (0..tests.len())
        .filter(|&index| tests[index].name == name)
        .min_by_key(|&index| tests[index].line.abs_diff(line))
}

fn renumber(uses: &mut [Use]) {
    let mut counts = BTreeMap::new();
    for it in uses {
        it.occurrence = *counts
            .entry(it.locator.clone())
            .and_modify(|count| *count += 1)
            .or_insert(0);
    }
}

fn read(file: &Path) -> Result<Option<Recording>> {
    #[derive(Deserialize)]
    struct Versioned {
        schema: u32,
    }
    if !file.is_file() {
        return Ok(None);
    }
    let text = text::read(file)?;
    let damaged = || {
        format!(
            "{} is damaged; run `taiti locators record` again",
            file.display()
        )
    };
    match serde_json::from_str(&text).with_context(damaged)? {
        Versioned { schema: SCHEMA } => serde_json::from_str(&text).with_context(damaged),
        Versioned { schema } => Err(anyhow!(
            "{} has schema {schema}; use a later taiti",
            file.display()
        )),
    }
}

fn write(file: &Path, recording: &Recording) -> Result<()> {
    let mut json = serde_json::to_value(recording)?;
    let uses = json["tests"]
        .as_array_mut()
        .into_iter()
        .flatten()
        .filter_map(|it| it["uses"].as_array_mut());
    for it in uses.flatten() {
        drop_empty(&mut it["element"]);
        it["rivals"]
            .as_array_mut()
            .into_iter()
            .flatten()
            .for_each(drop_empty);
    }
    edit::save(file, &format!("{json:#}\n"))
}

/// Most elements lack most properties.
fn drop_empty(element: &mut Value) {
    if let Some(properties) = element.as_object_mut() {
        properties.retain(|_, value| !(value.is_null() || value == "" || value == false));
    }
}
