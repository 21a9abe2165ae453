//! A small shop whose files have numbered lines, for tests about branches and where they clash.

use std::fs;

use itertools::Itertools;
use serde_json::Value;

use crate::project::{Project, column};

pub const ORDER: &str = "app/models/order.rb";
pub const INVOICE: &str = "app/models/invoice.rb";

/// A file of 40 lines that no other has, written as for [`Project::write`].
pub fn numbered(path: &str) -> String {
    let lines = (1..=40).map(|number| format!("# {path} {number}\n"));
    format!("//- {path}\n{}", lines.collect::<String>())
}

pub fn shop() -> Project {
    let application = "//- config/application.rb\nmodule Shop; end\n";
    Project::new(&[application, &numbered(ORDER), &numbered(INVOICE)].concat())
}

impl Project {
    /// Rewrites one line of a file in the work tree. Lines count from 1.
    pub fn edit(&self, path: &str, line: usize, text: &str) {
        let file = self.path.join(path);
        let content = fs::read_to_string(&file).unwrap();
        let mut lines = content.lines().map(str::to_owned).collect_vec();
        lines[line - 1] = format!("# {text}");
        fs::write(file, lines.join("\n") + "\n").unwrap();
    }

    /// Commits whatever `work` does on a new branch off the current one, and goes back.
    pub fn branch_with<T>(&self, name: &str, work: impl FnOnce() -> T) {
        self.git(&format!("switch -q -c {name}"));
        work();
        self.commit("");
        self.git("switch -q -");
    }

    /// A new branch that puts its own name on some lines of the order.
    pub fn branch_at(&self, name: &str, lines: &[usize]) {
        self.branch_with(name, || {
            lines.iter().for_each(|&line| self.edit(ORDER, line, name))
        });
    }

    pub fn commit_edit(&self, line: usize, text: &str) {
        self.edit(ORDER, line, text);
        self.commit("");
    }

    /// Makes `author` the author of the last commit of `branch`.
    pub fn attribute(&self, branch: &str, author: &str) {
        self.git(&format!("switch -q {branch}"));
        self.git(&format!("commit -q --amend --no-edit --author '{author}'"));
        self.git("switch -q -");
    }

    /// Dates the last commit of the current branch `days` after the present, or before it.
    pub fn redate(&self, days: i64) {
        let date = format!("{} +0000", self.now + days * 24 * 60 * 60);
        let mut git = taiti::internals::git::command(&self.path);
        git.env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_COMMITTER_DATE", &date);
        git.args([
            "-c",
            "user.name=tester",
            "-c",
            "user.email=tester@example.com",
        ]);
        git.args([
            "commit",
            "-q",
            "--amend",
            "--no-edit",
            "--allow-empty",
            "--date",
            &date,
        ]);
        assert!(git.status().unwrap().success());
    }

    /// Goes on in a clone of this repository.
    pub fn move_to_clone(&mut self, options: &str) {
        self.git(&format!("clone -q {options} . ../clone"));
        self.path.set_file_name("clone");
    }

    /// Goes on in a checkout of the trial merge of `head` into `base`, as GitHub's action makes it.
    pub fn move_to_ci(&mut self, base: &str, head: &str) {
        self.git(&format!("switch -q --detach {base}"));
        self.git(&format!("merge -q --no-ff --no-edit {head}"));
        self.git("update-ref refs/pull/7/merge HEAD");
        self.git("init -q -b master ../ci");
        self.path.set_file_name("ci");
        self.git("remote add origin ../project");
        self.git("fetch -q origin +refs/heads/*:refs/remotes/origin/* +refs/pull/7/merge:refs/remotes/pull/7/merge");
        self.git("checkout -q pull/7/merge");
    }

    /// Each conflict between two tasks that `conflicts` finds, as `left right path:line`.
    pub fn conflicts(&self, sources: &str) -> Vec<String> {
        let answer = self.answer("conflicts", sources);
        let mut found = Vec::new();
        for pair in answer["pairs"].as_array().unwrap() {
            for file in pair["files"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|file| file["merge"] == "conflict")
            {
                assert_eq!(pair["verdict"], "conflict");
                let [left, right, path] = [&pair["left"], &pair["right"], &file["path"]]
                    .map(|text| text.as_str().unwrap());
                let lines = file["lines"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .map(|lines| format!(":{}", lines[0]));
                found.push(format!(
                    "{left} {right} {path}{}",
                    lines.collect::<String>()
                ));
            }
        }
        found.sort();
        found
    }

    /// The names of the tasks that `conflicts` finds.
    pub fn task_names(&self, sources: &str) -> Vec<String> {
        column(&self.answer("conflicts", sources)["tasks"], "name")
    }

    pub fn answer(&self, command: &str, options: &str) -> Value {
        self.json(
            &[command]
                .into_iter()
                .chain(options.split_whitespace())
                .collect_vec(),
        )
    }
}
