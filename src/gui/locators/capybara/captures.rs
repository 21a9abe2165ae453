//! Replays the pages that `support.rb` saved when finders failed, with no browser and no Ruby.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde::Deserialize;

use super::{
    message::{Finder, Greeting, Picture},
    origin::Files,
};
use crate::{
    base::{document, text},
    gui::locators::run::{Ending, Observer, Runner, Test},
};

#[derive(Deserialize)]
struct Capture {
    schema: u32,
    test: Greeting,
    lookup: Finder,
    picture: Option<Picture>,
}

pub struct Captures(Vec<PathBuf>);

impl Captures {
    pub fn open(folder: &Path) -> Result<Self> {
        let paths = fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let paths = paths
            .filter(|path| path.extension().is_some_and(|end| end == "json"))
            .sorted()
            .collect_vec();
        ensure!(
            !paths.is_empty(),
            "{} holds no capture; one is saved when a finder fails in a run of your tests that loads taiti's support file",
            folder.display()
        );
        Ok(Self(paths))
    }
}

impl Runner for Captures {
    fn run(&mut self, _: Option<&[Test]>, observer: &mut dyn Observer) -> Result<()> {
        let mut files = Files::default();
        for path in &self.0 {
            let name = path.display().to_string();
            let Capture {
                schema,
                test,
                lookup,
                picture,
            } = document::from_json(&text::read(path)?, &name)?;
            ensure!(schema == 1, "{name} has schema {schema}; use a later taiti");
            observer.begin(&test.test())?;
            if let Some(lookup) = lookup.lookup(&mut files).context(name)? {
                observer.lookup(&lookup, &mut |_| {
                    picture.as_ref().map(Picture::screenshot).transpose()
                })?;
            }
            observer.end(Ending::Unknown)?;
        }
        Ok(())
    }
}
