//! What merges cleanly and still breaks, and the harmless twins that must not be reported.

mod code;
mod commands;
mod database;
mod gems;
mod pages;
mod receivers;
mod sides;
mod testing;

use std::{cell::RefCell, collections::BTreeMap, panic::Location};

use taiti::internals::{
    breaks::{Alteration, Break, Entry, Search, Snapshot},
    rails::{Store, Workspace, layout::Layout},
};

use crate::project::Project;

const BLOG: &str = include_str!("blog.txt");

/// Replaces the first `old` in the file with `new`. Without `old`, the file is written anew, and without
/// either, it is deleted.
type Edit<'a> = (&'a str, &'a str, &'a str);

/// The files of one state of the blog, which stay in memory.
#[derive(Clone)]
struct Files(BTreeMap<String, String>);

impl Files {
    fn blog() -> Self {
        let files = BLOG.split("//- ").filter_map(|file| file.split_once('\n'));
        Self(
            files
                .map(|(path, text)| (path.into(), text.into()))
                .collect(),
        )
    }

    #[track_caller]
    fn edited(&self, edits: &[Edit<'_>]) -> Self {
        let mut files = self.0.clone();
        for &(path, old, new) in edits {
            match (old, new) {
                ("", "") => assert!(files.remove(path).is_some(), "there is no {path}"),
                ("", _) => drop(files.insert(path.into(), format!("{new}\n"))),
                _ => {
                    assert!(files[path].contains(old), "{path} lacks {old}");
                    files.insert(path.into(), files[path].replacen(old, new, 1));
                }
            }
        }
        Self(files)
    }
}

/// An empty repository, which holds the blobs of a test in memory.
struct Bench {
    workspace: Workspace,
    /// The checks that have failed, which are all shown when the test ends.
    failures: RefCell<Vec<String>>,
    _project: Project,
}

impl Drop for Bench {
    fn drop(&mut self) {
        let failures = self.failures.take().join("\n");
        assert!(
            failures.is_empty() || std::thread::panicking(),
            "{failures}"
        );
    }
}

impl Bench {
    fn new() -> Self {
        let project = Project::new("");
        Self {
            workspace: Workspace::open(&project.path, Store::default()).unwrap(),
            failures: RefCell::default(),
            _project: project,
        }
    }

    fn snapshot(&self, files: &Files) -> Snapshot {
        let edit = |(path, text): (&String, &String)| {
            let id = self.workspace.repo.hold(text.as_bytes()).unwrap();
            (
                path.as_str().into(),
                Some(Entry::regular(path.as_str().into(), id)),
            )
        };
        Snapshot::default().edited(files.0.iter().map(edit).collect())
    }

    fn search(&self, main: &Snapshot) -> Search<'_> {
        Search::new(
            &self.workspace,
            main,
            Layout::of(&self.workspace, main).unwrap(),
        )
        .unwrap()
    }

    /// The breaks between two tasks, each given by its base and its tip.
    fn between(&self, main: &Files, tasks: [[&Files; 2]; 2]) -> Vec<Break> {
        let search = self.search(&self.snapshot(main));
        let side = |name, [base, tip]: [&Files; 2]| {
            let tip = self.snapshot(tip);
            search
                .side(name, self.snapshot(base).changes_to(&tip), &tip)
                .unwrap()
        };
        search
            .between([&side("left", tasks[0]), &side("right", tasks[1])], None)
            .unwrap()
    }

    fn against_main(&self, base: &Files, task: &Files, main: &Files) -> Vec<Break> {
        let [base, task, main] = [base, task, main].map(|files| self.snapshot(files));
        let search = self.search(&main);
        let side = search.side("task", base.changes_to(&task), &task).unwrap();
        search
            .against_main(&side, "main", base.changes_to(&main))
            .unwrap()
    }

    /// Checks the breaks between two sets of edits to the blog: as two tasks, and with each as the main branch.
    #[track_caller]
    fn check(&self, left: &[Edit<'_>], right: &[Edit<'_>], expected: &[&str]) {
        self.check_from(&Files::blog(), left, right, expected);
    }

    #[track_caller]
    fn check_from(&self, base: &Files, left: &[Edit<'_>], right: &[Edit<'_>], expected: &[&str]) {
        let (one, other) = (base.edited(left), base.edited(right));
        for (standing, found) in [
            (
                "two tasks",
                self.between(base, [[base, &one], [base, &other]]),
            ),
            ("left on main", self.against_main(base, &other, &one)),
            ("right on main", self.against_main(base, &one, &other)),
        ] {
            let (found, place) = (summaries(&found), Location::caller());
            if found != expected {
                return self.failures.borrow_mut().push(format!(
                    "{place}, {standing}: {found:?} is not {expected:?}\n  {left:?}\n  {right:?}"
                ));
            }
        }
    }
}

/// Such as `method full_name -> display_name`.
fn summaries(found: &[Break]) -> Vec<String> {
    let summary = |one: &Break| {
        let change = match (one.change, &one.renamed_to) {
            (Alteration::Renamed, Some(name)) => format!("-> {name}"),
            (change, _) => format!("{change:?}").to_lowercase(),
        };
        format!("{} {} {change}", one.kind.noun(), one.name)
    };
    found.iter().map(summary).collect()
}

/// A new file that runs `code` in a service object.
fn service(code: &str) -> String {
    format!("class Report\n  def call(thing)\n    {code}\n  end\nend")
}

const SERVICE: &str = "app/services/report.rb";
const USER: &str = "app/models/user.rb";
const POST: &str = "app/models/post.rb";
const CONTROLLER: &str = "app/controllers/posts_controller.rb";
const NEW_VIEW: &str = "app/views/posts/new.html.erb";
const NEW_SPEC: &str = "spec/models/report_spec.rb";
const ROUTES: &str = "config/routes.rb";
