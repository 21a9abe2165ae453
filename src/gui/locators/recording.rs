//! Stores what each locator found while the tests passed, in one file for each test file.

use std::{
    collections::BTreeMap,
    fs, iter,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    edit,
    element::Element,
    locator::Locator,
    page_identity::PageIdentity,
    run::{Effort, Test},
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
    /// See [`Locator::key`].
    pub locator: String,
    pub occurrence: usize,
    /// Where the locator was written, and that file's digest.
    pub path: String,
    pub line: u32,
    pub digest: String,
    /// Recordings of the first release do not say which page they were made on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub page: Option<PageIdentity>,
    #[serde(default, skip_serializing_if = "Effort::is_none")]
    pub effort: Effort,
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
    pub fn find(&self, locator: &Locator, occurrence: usize) -> Option<&Use> {
        // A repair that turns `click_link` into `click_on` does so for every caller of that line.
        let earlier_kinds: &[&str] = match locator.kind.as_str() {
            "link_or_button" => &["link", "button"],
            _ => &[],
        };
        let mut kinds = iter::once(locator.kind.as_str()).chain(earlier_kinds.iter().copied());
        kinds.find_map(|kind| {
            let key = locator.with(kind, &locator.text).key();
            self.uses
                .iter()
                .rfind(|used| used.locator == key && used.occurrence <= occurrence)
        })
    }
}

/// A locator that an edit has replaced, by its keys.
#[derive(Clone, Debug, Serialize, Deserialize)]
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

    /// For a folder of tests, any recording will do.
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
        if self
            .current
            .as_ref()
            .is_none_or(|recording| recording.path != test.path)
        {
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
        tests.sort_by_key(|test| test.line);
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
            for used in recording.tests.iter_mut().flat_map(|test| &mut test.uses) {
                if let Some((before, after)) = digests.get(&used.path)
                    && *before == used.digest
                {
                    used.digest = after.clone();
                    has_changed = true;
                }
                let applies = |renaming: &&Renaming| {
                    renaming.path == used.path
                        && renaming.line == used.line
                        && renaming.old == used.locator
                };
                if let Some(renaming) = renamings.iter().find(applies) {
                    used.locator = renaming.new.clone();
                    // The new locator finds the element by itself.
                    used.effort.used_fallback = false;
                    has_changed = true;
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

/// Two locators that have become one are counted together. A gap stays, since it stands for a
/// question such as `has_css?` that found nothing.
fn renumber(uses: &mut [Use]) {
    let mut next_occurrences = BTreeMap::new();
    for used in uses {
        let next = next_occurrences.entry(used.locator.clone()).or_insert(0);
        used.occurrence = used.occurrence.max(*next);
        *next = used.occurrence + 1;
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
        .filter_map(|test| test["uses"].as_array_mut());
    for used in uses.flatten() {
        drop_empty(&mut used["element"]);
        used["rivals"]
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
