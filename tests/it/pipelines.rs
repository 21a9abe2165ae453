//! The GitHub action, the recipes of docs/ci.md and the gem, run as their hosts would run them.

use std::{
    collections::BTreeMap,
    env, fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use serde_json::{Value, json};

use crate::project::{Project, column};

const TOP: &str = env!("CARGO_MANIFEST_DIR");
const TAITI: &str = env!("CARGO_BIN_EXE_taiti");
const VERSION: &str = env!("CARGO_PKG_VERSION");
/// A branch whose name would create a file if a shell ever read it.
const ODD_BRANCH: &str = "$(touch${IFS}oops)";

/// An order with many lines, of which one may be rewritten.
fn order(edit: Option<(usize, &str)>) -> String {
    let line = |number| match edit {
        Some((edited, text)) if edited == number => format!("# {text}\n"),
        _ => format!("# line {number}\n"),
    };
    format!(
        "//- app/models/order.rb\n{}",
        (1..40).map(line).collect::<String>()
    )
}

fn shop() -> Project {
    Project::new(&format!("//- config/routes.rb\n{}", order(None)))
}

/// A command that finds taiti and the stand-in for gh, and reads no settings of this machine's user.
fn host_command(project: &Project, program: &str, folder: &Path) -> Command {
    let own = [
        Path::new(TAITI).with_file_name(""),
        Path::new(TOP).join("tests/fixtures/action"),
    ];
    let path = env::var_os("PATH").unwrap();
    let mut command = Command::new(program);
    command
        .current_dir(folder)
        .env(
            "PATH",
            env::join_paths(own.into_iter().chain(env::split_paths(&path))).unwrap(),
        )
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .env("TAITI_CACHE_DIR", project.scratch.path().join("cache"));
    command
}

fn log(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

#[track_caller]
fn succeeds(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", log(&output));
    log(&output)
}

/// The block of docs/ci.md that is to be saved as `name`.
fn recipe(name: &str) -> String {
    let page = fs::read_to_string(Path::new(TOP).join("docs/ci.md")).unwrap();
    let (_, rest) = page.split_once(&format!(" {name}\n")).unwrap();
    rest.split("```").next().unwrap().to_owned()
}

/// A repository on GitHub. The action always runs for its first pull request.
struct Hub {
    origin: Project,
    open: Vec<Value>,
    event: &'static str,
    /// What `actions/checkout` is told to fetch.
    fetch: &'static str,
}

const WHOLE_HISTORY: &str = "origin +refs/heads/*:refs/remotes/origin/*";

struct Job {
    status: i32,
    log: String,
    summary: String,
}

impl Hub {
    fn new() -> Self {
        let hub = Self {
            origin: shop(),
            open: Vec::new(),
            event: "pull_request",
            fetch: WHOLE_HISTORY,
        };
        hub.save("comments.json", &json!([]));
        hub
    }

    fn file(&self, name: &str) -> PathBuf {
        self.origin.scratch.path().join(name)
    }

    fn save(&self, name: &str, value: &Value) {
        fs::write(self.file(name), value.to_string()).unwrap();
    }

    fn comments(&self) -> Vec<String> {
        let comments = fs::read(self.file("comments.json")).unwrap();
        column(&serde_json::from_slice(&comments).unwrap(), "body")
    }

    /// Opens a pull request that rewrites one line. A fork's leaves no branch in this repository.
    fn open(&mut self, branch: &str, base: &str, line: usize, is_fork: bool) {
        let text = format!("# by {}", self.open.len() + 1);
        self.open_with(branch, base, (line, &text), is_fork);
    }

    fn open_with(&mut self, branch: &str, base: &str, (line, new): (usize, &str), is_fork: bool) {
        let (origin, number) = (&self.origin, self.open.len() + 1);
        origin.git(&format!("switch -q -c '{branch}' {base}"));
        let path = origin.path.join("app/models/order.rb");
        let text = fs::read_to_string(&path).unwrap();
        fs::write(
            path,
            text.replace(&format!("# line {line}\n"), &format!("{new}\n")),
        )
        .unwrap();
        let head = origin.commit("");
        origin.git(&format!("update-ref refs/pull/{number}/head {head}"));
        origin.git(&format!("switch -q --detach {base}"));
        origin.git(&format!(
            "merge -q --no-ff -m 'Merge {head} into {base}' {head}"
        ));
        origin.git(&format!("update-ref refs/pull/{number}/merge HEAD"));
        origin.git("switch -q main");
        if is_fork {
            origin.git(&format!("branch -q -D '{branch}'"));
        }
        self.open.push(json!({
            "number": number, "title": format!("Work on {branch}"), "author": {"login": format!("author{number}")},
            "headRefName": branch, "headRefOid": head, "baseRefName": base, "isDraft": false,
            "isCrossRepository": is_fork, "url": format!("https://example.com/pull/{number}"),
        }));
    }

    /// Makes a checkout with the commands of `actions/checkout`.
    fn check_out(&self) -> PathBuf {
        let folder = tempfile::tempdir_in(self.file("")).unwrap().keep();
        let git = |arguments: &str| {
            self.origin
                .git(&format!("-C '{}' {arguments}", folder.display()))
        };
        git("init -q -b master");
        git(&format!(
            "remote add origin 'file://{}'",
            self.origin.path.display()
        ));
        if self.event == "pull_request" {
            git(&format!(
                "fetch -q {} +refs/pull/1/merge:refs/remotes/pull/1/merge",
                self.fetch
            ));
            git("checkout -q refs/remotes/pull/1/merge");
        } else {
            git(&format!("fetch -q {}", self.fetch));
            git("checkout -q -B main refs/remotes/origin/main");
        }
        folder
    }

    /// Runs the steps of action.yml, with the expressions that it uses worked out.
    fn run(&self, inputs: &[(&str, &str)]) -> Job {
        let own = &self.open[0];
        self.save("open.json", &json!(self.open));
        self.save("event.json", &json!({
            "repository": {"default_branch": "main"},
            "pull_request": {"number": 1, "base": {"ref": own["baseRefName"]}, "head": {"sha": own["headRefOid"]}},
        }));
        for name in ["summary", "output"] {
            fs::write(self.file(name), "").unwrap();
        }
        let action = fs::read_to_string(Path::new(TOP).join("action.yml")).unwrap();
        let action: Value = serde_saphyr::from_str(&action).unwrap();
        let mut values = BTreeMap::from([(
            "github.action_repository".to_owned(),
            "tools/taiti".to_owned(),
        )]);
        for (name, input) in action["inputs"].as_object().unwrap() {
            let given = inputs.iter().find(|(given, _)| given == name);
            let value = given.map_or(input["default"].as_str().unwrap(), |(_, value)| value);
            values.insert(format!("inputs.{name}"), value.to_owned());
        }

        let checkout = self.check_out();
        let mut job = Job {
            status: 0,
            log: String::new(),
            summary: String::new(),
        };
        for step in action["runs"]["steps"].as_array().unwrap() {
            let is_skipped =
                step["if"] == "inputs.binary == ''" && !values["inputs.binary"].is_empty();
            if is_skipped || job.status != 0 {
                continue;
            }
            let installed = fs::read_to_string(self.file("output")).unwrap();
            let installed = installed.trim().trim_start_matches("binary=");
            values.insert(
                "steps.install.outputs.binary".to_owned(),
                installed.to_owned(),
            );
            let output = self.step(step, &values, &checkout).output().unwrap();
            job.status = output.status.code().unwrap();
            job.log += &log(&output);
        }
        assert!(!checkout.join("oops").exists());
        job.summary = fs::read_to_string(self.file("summary")).unwrap();
        job
    }

    fn step(&self, step: &Value, values: &BTreeMap<String, String>, checkout: &Path) -> Command {
        let script = step["run"].as_str().unwrap();
        assert!(!script.contains("${{"), "a value is pasted into {script}");
        let mut bash = host_command(&self.origin, "bash", checkout);
        bash.args(["-e", "-c", script])
            .envs([
                ("RUNNER_OS", "Linux"),
                ("RUNNER_ARCH", "X64"),
                ("GITHUB_ACTION_PATH", TOP),
            ])
            .envs([
                ("GITHUB_REPOSITORY", "team/shop"),
                ("GITHUB_EVENT_NAME", self.event),
            ])
            .envs([("HUB", self.file("")), ("RUNNER_TEMP", self.file(""))])
            .env("GITHUB_EVENT_PATH", self.file("event.json"))
            .env("GITHUB_OUTPUT", self.file("output"))
            .env("GITHUB_STEP_SUMMARY", self.file("summary"));
        for (name, expression) in step["env"].as_object().unwrap() {
            let choices = expression
                .as_str()
                .unwrap()
                .trim_matches(['$', '{', '}'])
                .split("||");
            let mut choices = choices.map(|choice| values[choice.trim()].as_str());
            bash.env(
                name,
                choices.find(|value| !value.is_empty()).unwrap_or_default(),
            );
        }
        bash
    }

    #[track_caller]
    fn expect(&self, status: i32, inputs: &[(&str, &str)]) -> Job {
        let job = self.run(&[inputs, &[("binary", TAITI)]].concat());
        assert_eq!(job.status, status, "{}", job.log);
        job
    }
}

#[test]
#[ignore = "needs bash and jq"]
fn the_action_keeps_one_comment_of_its_own_up_to_date() {
    let mut hub = Hub::new();
    hub.save("comments.json", &json!([
        {"id": 1, "user": {"type": "User", "login": "author1"}, "body": "<!-- taiti check -->\nPasted"},
        {"id": 2, "user": {"type": "Bot", "login": "github-actions[bot]"}, "body": "Coverage is 90%"},
    ]));
    let others = hub.comments();
    hub.open("mine", "main", 5, false);
    hub.open(ODD_BRANCH, "main", 5, false);
    for _ in 0..2 {
        hub.expect(1, &[]);
        let comments = hub.comments();
        assert_eq!((comments.len(), &comments[..2]), (3, &others[..]));
        assert!(
            comments[2].contains("app/models/order.rb:5"),
            "{comments:?}"
        );
    }
    hub.expect(0, &[("fail-on", "never")]);

    hub.open.pop();
    hub.expect(0, &[]);
    let comments = hub.comments();
    assert!(
        comments.len() == 3 && comments[2].contains("no longer"),
        "{comments:?}"
    );
}

#[test]
#[ignore = "needs bash and jq"]
fn the_action_fails_on_breaks_by_default() {
    let mut hub = Hub::new();
    hub.open_with(
        "mine",
        "main",
        (5, "class Order; def total = 1; end"),
        false,
    );
    hub.open_with(
        "yours",
        "main",
        (30, "class Order; def total = 2; end"),
        false,
    );
    let summary = hub.expect(1, &[]).summary;
    assert!(summary.contains("adds the method total"), "{summary}");
    hub.expect(0, &[("fail-on", "conflict")]);
}

#[test]
#[ignore = "needs bash and jq"]
fn the_action_is_silent_about_other_peoples_conflicts() {
    let mut hub = Hub::new();
    hub.open("left", "main", 5, false);
    hub.open("right", "main", 5, false);
    hub.open("third", "main", 5, false);
    let job = hub.expect(0, &[("exclude", "right\nthi*\n")]);
    assert!(!job.summary.contains("order.rb"), "{}", job.summary);

    hub.open.truncate(1);
    hub.save("comments.json", &json!([]));
    assert_eq!(hub.expect(0, &[]).summary, "");
    assert_eq!(hub.comments(), [""; 0]);
}

#[test]
#[ignore = "needs bash and jq"]
fn forks_are_compared_and_get_the_summary_in_any_checkout() {
    let mut hub = Hub::new();
    hub.open("mine", "main", 5, true);
    hub.open("theirs", "main", 5, true);
    fs::write(hub.file("read-only"), "").unwrap();
    for (event, fetch) in [
        ("pull_request", WHOLE_HISTORY),
        ("pull_request", "--depth=1 origin"),
        ("pull_request_target", WHOLE_HISTORY),
    ] {
        (hub.event, hub.fetch) = (event, fetch);
        let job = hub.expect(1, &[]);
        assert!(job.summary.contains("app/models/order.rb:5"), "{}", job.log);
        assert_eq!(
            job.summary.matches("order.rb").count(),
            1,
            "{}",
            job.summary
        );
        assert!(job.log.contains("cannot comment"), "{}", job.log);
    }
}

#[test]
#[ignore = "needs bash and jq"]
fn the_base_is_where_the_stack_will_land() {
    let mut hub = Hub::new();
    hub.open("develop", "main", 30, false);
    hub.open("below", "develop", 20, false);
    hub.open("above", "below", 5, false);
    hub.open.reverse();
    // `echo` stands in for taiti, so the report is its arguments.
    let job = hub.run(&[("binary", "echo"), ("comment", "false")]);
    assert!(
        job.summary.contains("--base=origin/develop "),
        "{}",
        job.log
    );
    assert_eq!(hub.comments(), [""; 0]);
}

#[test]
#[ignore = "needs bash and jq"]
fn an_error_fails_the_job_and_posts_nothing() {
    let mut hub = Hub::new();
    hub.open("mine", "main", 5, false);
    let job = hub.expect(2, &[("backlog", "missing.yml")]);
    assert!(job.log.contains("missing.yml"), "{}", job.log);
    assert_eq!(hub.comments(), [""; 0]);
}

#[test]
#[ignore = "needs bash, jq and Ruby"]
fn the_packed_binary_runs_from_the_action_and_from_the_gem() {
    let mut hub = Hub::new();
    hub.open("mine", "main", 5, false);
    hub.open("theirs", "main", 5, false);
    let command = |program: &str| host_command(&hub.origin, program, &hub.origin.path);
    let release = hub.file(&format!("v{VERSION}"));
    let package = format!("{TOP}/packaging/package");
    succeeds(
        command(&package)
            .args([TAITI, "x86_64-linux"])
            .arg(&release),
    );

    let job = hub.run(&[]);
    assert!(
        job.status == 1 && job.summary.contains("order.rb"),
        "{}",
        job.log
    );
    fs::write(release.join("taiti-x86_64-linux.tar.gz"), "cut short").unwrap();
    let job = hub.run(&[]);
    assert!(
        job.status == 2 && job.log.contains("checksum"),
        "{}",
        job.log
    );

    let (gem, home) = (
        release.join(format!("taiti-{VERSION}-x86_64-linux.gem")),
        hub.file("gem home"),
    );
    succeeds(
        command("gem")
            .args(["install", "--local"])
            .arg(gem)
            .env("GEM_HOME", &home),
    );
    let mut installed = command(home.join("bin/taiti").to_str().unwrap());
    installed
        .env("GEM_HOME", &home)
        .args(["check", "--task=mine", "--fail-on=conflict"]);
    let output = installed.output().unwrap();
    assert!(
        output.status.code() == Some(1) && log(&output).contains("theirs"),
        "{}",
        log(&output)
    );
}

#[test]
fn the_gitlab_recipe_fails_only_for_its_own_conflict() {
    let origin = shop();
    origin.branch("left", &order(Some((5, "left"))));
    origin.branch("right", &order(Some((5, "right"))));
    origin.branch("apart", &order(Some((30, "apart"))));
    let pipeline: Value = serde_saphyr::from_str(&recipe(".gitlab-ci.yml")).unwrap();
    let lines: Vec<String> =
        serde_json::from_value(pipeline["collisions"]["script"].clone()).unwrap();
    for (branch, status) in [("left", 1), ("apart", 0)] {
        // The runner fetches only the pipeline's own ref, and checks its commit out.
        let checkout = origin.scratch.path().join(branch);
        origin.git(&format!("init -q -b master ../{branch}"));
        origin.git(&format!("-C ../{branch} remote add origin ../project"));
        origin.git(&format!(
            "-C ../{branch} fetch -q --refmap= origin +{branch}:refs/pipelines/1"
        ));
        origin.git(&format!("-C ../{branch} checkout -q refs/pipelines/1"));
        let mut shell = host_command(&origin, "sh", &checkout);
        shell
            .args(["-e", "-c", &lines.join("\n")])
            .env("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main");
        let output = shell.output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{}", log(&output));
    }
}

#[test]
fn the_hook_stops_a_push_that_conflicts() {
    let project = shop();
    project.git("init -q --bare ../remote");
    project.git("remote add origin ../remote");
    project.branch("left", &order(Some((5, "left"))));
    project.branch("right", &order(Some((5, "right"))));
    project.branch("apart", &order(Some((30, "apart"))));
    let hook = project.path.join(".git/hooks/pre-push");
    fs::create_dir_all(hook.with_file_name("")).unwrap();
    fs::write(&hook, recipe("pre-push")).unwrap();
    fs::set_permissions(&hook, fs::Permissions::from_mode(0o755)).unwrap();
    for (pushed, passes) in [
        ("main", true),
        ("apart", true),
        ("left", false),
        (":apart", true),
    ] {
        let mut git = host_command(&project, "git", &project.path);
        let output = git.args(["push", "origin", pushed]).output().unwrap();
        assert_eq!(
            output.status.success(),
            passes,
            "{pushed}: {}",
            log(&output)
        );
    }
}
