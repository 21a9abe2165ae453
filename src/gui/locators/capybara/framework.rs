//! What differs between Cucumber, RSpec and Minitest: which files are theirs, and how each is started.

use std::{
    fmt, fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use crate::gui::locators::source;

const SUPPORT_FILE: &str = "support/taiti_locators.rb";

/// Outside Rails, Minitest has no command of its own. This loads the files that it is given.
const MINITEST_LOADER: &str =
    "require File.expand_path(ARGV.shift) while ARGV.first&.end_with?('.rb')";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Framework {
    Cucumber,
    RSpec,
    Minitest,
}

/// The tests of one framework, and how to run them.
pub struct Suite {
    pub framework: Framework,
    /// The program and its first arguments.
    command: Vec<String>,
    /// Files, `FILE:LINE` or folders.
    tests: Vec<String>,
    pub support: PathBuf,
}

impl Framework {
    const ALL: [Self; 3] = [Self::Cucumber, Self::RSpec, Self::Minitest];

    /// Whose test a file, `FILE:LINE` or folder is.
    pub fn of(test: &str) -> Result<Self> {
        let path = without_lines(test);
        let has_tests = |framework: &Self| !framework.files_at(path).is_empty();
        match Self::ALL.into_iter().find(has_tests) {
            Some(framework) => Ok(framework),
            None => bail!(
                "{} is no test; name a .side, .feature, _spec.rb or _test.rb file, or a folder of features, specs or tests",
                path.display()
            ),
        }
    }

    /// The folders of browser tests that the working directory has.
    pub fn usual_folders() -> Vec<String> {
        let folders = ["features", "spec/system", "spec/features", "test/system"];
        let present = folders
            .into_iter()
            .filter(|folder| Self::of(folder).is_ok());
        present.map(String::from).collect()
    }

    fn owns(self, file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        match self {
            Self::Cucumber => name.ends_with(".feature"),
            Self::RSpec => name.ends_with("_spec.rb"),
            Self::Minitest => {
                name.ends_with("_test.rb")
                    || (name.starts_with("test_")
                        && name.ends_with(".rb")
                        && name != "test_helper.rb")
            }
        }
    }

    fn files_at(self, path: &Path) -> Vec<PathBuf> {
        files_at(path)
            .into_iter()
            .filter(|file| self.owns(file))
            .collect()
    }

    /// The folder that holds its tests and their support.
    fn folder(self) -> &'static str {
        match self {
            Self::Cucumber => "features",
            Self::RSpec => "spec",
            Self::Minitest => "test",
        }
    }

    fn usual_command(self) -> Vec<String> {
        let command: &[&str] = match self {
            Self::Cucumber => &["cucumber"],
            Self::RSpec => &["rspec"],
            Self::Minitest if Path::new("bin/rails").is_file() => {
                return vec!["bin/rails".into(), "test".into()];
            }
            Self::Minitest => &["ruby", "-Itest", "-e", MINITEST_LOADER, "--"],
        };
        let bundler: &[&str] = if Path::new("Gemfile").is_file() {
            &["bundle", "exec"]
        } else {
            &[]
        };
        bundler
            .iter()
            .chain(command)
            .map(|word| word.to_string())
            .collect()
    }

    fn support_path(self, test: &Path) -> PathBuf {
        // An absolute path is not followed above the working directory.
        let test = PathBuf::from(source::relative(test));
        let folders = || test.ancestors().filter(|folder| folder.is_dir());
        let root = folders()
            .find(|folder| folder.join("support").is_dir())
            .or_else(|| folders().find(|folder| folder.ends_with(self.folder())));
        root.unwrap_or(Path::new(self.folder())).join(SUPPORT_FILE)
    }
}

impl fmt::Display for Framework {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}

impl Suite {
    /// `command` and `support` are the user's, in place of the usual ones.
    pub fn new(
        framework: Framework,
        tests: Vec<String>,
        command: Option<&str>,
        support: Option<&Path>,
    ) -> Result<Self> {
        let command = match command {
            Some(line) => shlex::split(line).with_context(|| {
                format!("the command for {framework} has a quote that is not closed")
            })?,
            None => framework.usual_command(),
        };
        ensure!(
            !command.is_empty(),
            "the command for {framework} names no program"
        );
        let with_line = tests
            .iter()
            .find(|test| without_lines(test) != Path::new(test));
        if let Some(test) = with_line.filter(|_| command.iter().any(|word| word == MINITEST_LOADER))
        {
            bail!("outside Rails, Minitest cannot run {test} by its line; name the whole file");
        }
        let first = tests
            .first()
            .map_or(Path::new(""), |test| without_lines(test));
        Ok(Self {
            framework,
            command,
            support: support.map_or_else(|| framework.support_path(first), Path::to_owned),
            tests,
        })
    }

    /// The files and folders that were named, as recordings name them.
    pub fn paths(&self) -> impl Iterator<Item = String> {
        self.tests
            .iter()
            .map(|test| source::relative(without_lines(test)))
    }

    /// The whole command. It runs every test, or `only` those that the support file called so.
    pub(super) fn command_line(&self, only: Option<Vec<String>>) -> Vec<String> {
        // Ruby looks for a bare relative path on its load path, and not in the working directory.
        let support = Path::new(".")
            .join(&self.support)
            .to_string_lossy()
            .into_owned();
        let mut line = self.command.clone();
        match self.framework {
            Framework::Cucumber => line.extend(only.unwrap_or_else(|| self.tests.clone())),
            Framework::RSpec => {
                line.extend(["--require".into(), support]);
                line.extend(only.unwrap_or_else(|| self.tests.clone()));
            }
            Framework::Minitest => {
                for test in &self.tests {
                    if Path::new(test).is_dir() {
                        let files = self.framework.files_at(Path::new(test));
                        line.extend(files.iter().map(|file| file.to_string_lossy().into_owned()));
                    } else {
                        line.push(test.clone());
                    }
                }
                line.push(support);
                if let Some(patterns) = only {
                    line.extend(["--name".into(), format!("/^(?:{})$/", patterns.join("|"))]);
                }
            }
        }
        line
    }
}

/// The files at or below `path`, in order. Links to folders are not followed.
pub fn files_at(path: &Path) -> Vec<PathBuf> {
    if path.is_file() {
        return vec![path.into()];
    }
    let entries = fs::read_dir(path)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let entries = entries
        .filter(|entry| !(entry.is_symlink() && entry.is_dir()))
        .sorted();
    entries.flat_map(|entry| files_at(&entry)).collect()
}

/// The file in `FILE:12:20`.
fn without_lines(mut test: &str) -> &Path {
    while let Some((file, line)) = test.rsplit_once(':')
        && line.parse::<u32>().is_ok()
    {
        test = file;
    }
    Path::new(test)
}
