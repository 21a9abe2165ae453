//! Builds the example school app as a git repository. `corpus/school/README.md` explains its script.

use std::{
    collections::BTreeMap,
    env, fs,
    io::{Seek, Write},
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

/// The open tasks: each one's branch, and its title.
pub const TASKS: [(&str, &str); 5] = [
    ("T1", "Show the average grade of a class"),
    ("T2", "List the students with low grades"),
    ("T3", "Show only recent notices in the feed"),
    ("T4", "List students by schedule"),
    ("T5", "Edit the grade of a sponsored student"),
];

const SCRIPTS: [&str; 7] = [
    include_str!("../../corpus/school/skeleton.txt"),
    include_str!("../../corpus/school/past.txt"),
    include_str!("../../corpus/school/T1.txt"),
    include_str!("../../corpus/school/T2.txt"),
    include_str!("../../corpus/school/T3.txt"),
    include_str!("../../corpus/school/T4.txt"),
    include_str!("../../corpus/school/T5.txt"),
];

/// 2025-01-06, 10:00 UTC. Commits follow it a day apart, so their ids never vary.
const START: usize = 1_736_157_600;
const DAY: usize = 24 * 60 * 60;

/// Makes the repository in `directory`, which must be absent or empty, with `main` checked out.
pub fn build(directory: &Path) -> Result<()> {
    let mut history = History::default();
    for script in SCRIPTS {
        history.play(script)?;
    }
    let mut stream = tempfile::tempfile().context("cannot create a temporary file")?;
    stream.write_all(history.stream.as_bytes())?;
    stream.rewind()?;

    let place = directory.display();
    fs::create_dir_all(directory).with_context(|| format!("cannot create the folder {place}"))?;
    let mut entries = fs::read_dir(directory).with_context(|| format!("cannot read {place}"))?;
    ensure!(
        entries.next().is_none(),
        "{place} is not empty; choose a new or empty folder for the demo"
    );
    git(
        directory,
        &["init", "--template=", "--initial-branch=main"],
        Stdio::null(),
    )?;
    git(directory, &["fast-import"], stream.into())?;
    git(directory, &["reset", "--hard"], Stdio::null())
}

/// Runs git without the user's configuration, hooks and attributes.
fn git(directory: &Path, arguments: &[&str], input: Stdio) -> Result<()> {
    let mut command = Command::new("git");
    for (name, _) in env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"GIT_"))
    {
        command.env_remove(name);
    }
    command
        .env_remove("HOME")
        .env_remove("XDG_CONFIG_HOME")
        .envs([
            ("GIT_CONFIG_GLOBAL", "/dev/null"),
            ("GIT_CONFIG_NOSYSTEM", "1"),
            ("GIT_ATTR_NOSYSTEM", "1"),
            ("GIT_DEFAULT_HASH", "sha1"),
        ]);
    let output = command
        .current_dir(directory)
        .args(arguments)
        .stdin(input)
        .output();
    let output =
        output.context("cannot run git, which builds the demo; install git 2.28 or later")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "`git {}` failed: {}",
        arguments[0],
        complaint.trim()
    );
    Ok(())
}

#[derive(Default)]
struct History {
    /// The input of `git fast-import`.
    stream: String,
    commits: usize,
    main: Tip,
    /// The branch that is being worked on, unless that is `main`.
    branch: Option<(&'static str, Tip)>,
}

#[derive(Clone, Default)]
struct Tip {
    mark: Option<usize>,
    files: BTreeMap<&'static str, String>,
}

impl History {
    fn play(&mut self, script: &'static str) -> Result<()> {
        let mut subject = None;
        for section in script.trim_start_matches("=== ").split("\n=== ") {
            let mut lines = section.trim_end().lines();
            let instruction = lines.next().unwrap_or_default();
            let (verb, argument) = instruction.split_once(' ').unwrap_or((instruction, ""));
            if matches!(verb, "commit" | "branch" | "merge")
                && let Some(subject) = subject.take()
            {
                self.commit(subject, None);
            }
            match verb {
                "commit" => subject = Some(argument),
                "branch" => self.branch = Some((argument, self.main.clone())),
                "merge" => {
                    let (name, tip) = self
                        .branch
                        .take()
                        .context("the demo's script merges no branch")?;
                    self.main.files = tip.files;
                    self.commit(&format!("Merge branch '{name}'"), tip.mark);
                }
                _ => self
                    .tip()
                    .edit(verb, argument, &format!("{}\n", lines.join("\n")))
                    .with_context(|| format!("the demo's script fails at `{instruction}`"))?,
            }
        }
        if let Some(subject) = subject {
            self.commit(subject, None);
        }
        self.branch = None;
        Ok(())
    }

    fn tip(&mut self) -> &mut Tip {
        self.branch.as_mut().map_or(&mut self.main, |(_, tip)| tip)
    }

    fn commit(&mut self, subject: &str, merged: Option<usize>) {
        self.commits += 1;
        let mark = self.commits;
        // Finished tasks pass through `main`, so that they leave no branch behind.
        let open = self
            .branch
            .as_ref()
            .and_then(|(name, _)| TASKS.iter().find(|(task, _)| task == name));
        let branch = open.map_or("main", |(task, _)| task);
        let data = |text: &str| format!("data {}\n{text}\n", text.len());
        let mut commit = format!("commit refs/heads/{branch}\nmark :{mark}\n");
        commit += &format!(
            "committer taiti demo <demo@example.com> {} +0000\n",
            START + mark * DAY
        );
        commit += &data(&format!("{subject}\n"));
        let tip = self.tip();
        commit.extend(
            tip.mark
                .replace(mark)
                .map(|parent| format!("from :{parent}\n")),
        );
        commit.extend(merged.map(|parent| format!("merge :{parent}\n")));
        commit.extend(
            tip.files
                .iter()
                .map(|(path, text)| format!("M 100644 inline {path}\n{}", data(text))),
        );
        self.stream += &commit;
    }
}

impl Tip {
    fn edit(&mut self, verb: &str, argument: &'static str, text: &str) -> Result<()> {
        let (path, old) = argument.split_once(": ").unwrap_or((argument, ""));
        if verb == "file" {
            self.files.insert(path, text.to_owned());
            return Ok(());
        }
        let file = self.files.get_mut(path).context("there is no such file")?;
        let mut lines = file.split_inclusive('\n').collect_vec();
        match verb {
            "append" => lines.push(text),
            "extend" => lines.insert(lines.len() - 1, text),
            "replace" => {
                let found = lines
                    .iter_mut()
                    .filter(|line| line.trim() == old)
                    .exactly_one()
                    .ok();
                *found.context("exactly one line must match")? = text;
            }
            _ => bail!("there is no such instruction"),
        }
        *file = lines.concat();
        Ok(())
    }
}
