//! Each kind of clone, and each state that one can be in, gives the answer of a plain repository.

use std::fs;

use itertools::Itertools;
use serde_json::Value;

use crate::project::{Project, column, paths};

const SHOP: &str = r#"
//- config/routes.rb
Rails.application.routes.draw { resources :orders }
//- app/controllers/orders_controller.rb
class OrdersController
  def index = Order.all
end
//- app/views/orders/index.html.erb
Orders
//- app/models/order.rb
class Order
  TAX = 1
end
//- features/step_definitions/steps.rb
When(/^I list the orders$/) { visit orders_path }
//- features/old.feature
Feature: Old
  Scenario: Old
    When I list the orders
"#;

const EXPECTED: [&str; 3] = [
    "app/controllers/orders_controller.rb",
    "app/models/order.rb",
    "app/views/orders/index.html.erb",
];

fn tax(rate: u32) -> String {
    format!("//- app/models/order.rb\nclass Order\n  TAX = {rate}\nend\n")
}

fn work(name: &str, rate: u32) -> String {
    let scenario = format!("Feature: {name}\n  Scenario: {name}\n    When I list the orders");
    format!("{}//- features/{name}.feature\n{scenario}", tax(rate))
}

/// A shop with two branches that conflict, `one` and `two`, behind a `main` that has moved on.
fn shop_made_with(options: &str) -> Project {
    let project = Project::new("");
    fs::remove_dir_all(project.path.join(".git")).unwrap();
    project.git(&format!("init -q -b main {options}"));
    project.git("config uploadpack.allowFilter true");
    project.commit(&format!("{SHOP}//- features/old.feature\nFeature: Older"));
    project.commit(SHOP);
    project.branch("one", &work("one", 2));
    project.branch("two", &work("two", 3));
    project.commit("//- README.md\nShop");
    project
}

fn shop() -> Project {
    shop_made_with("")
}

fn clone(options: &str) -> Project {
    let mut project = shop();
    project.git(&format!(
        "clone -q {options} 'file://{}' ../clone",
        project.path.display()
    ));
    project.path.set_file_name("clone");
    project
}

/// Runs the last git command that a message quotes.
#[track_caller]
fn take_advice(project: &Project, message: &str) {
    let command = message
        .split('`')
        .skip(1)
        .step_by(2)
        .filter(|it| it.starts_with("git "))
        .last();
    for step in command
        .unwrap_or_else(|| panic!("no git command in: {message}"))
        .split(" && ")
    {
        project.git(step.strip_prefix("git ").unwrap());
    }
}

/// The answer, after taking the advice of at most one error.
#[track_caller]
fn advised(project: &Project, arguments: &[&str]) -> Value {
    let (status, _, message) = project.run(arguments);
    if status != 0 {
        take_advice(project, &message);
    }
    project.json(arguments)
}

fn message_of(answer: &Value, kind: &str) -> Option<String> {
    let found = answer["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["kind"] == kind)?;
    found["message"].as_str().map(str::to_owned)
}

#[track_caller]
fn check_interface(project: &Project, task: &[&str]) {
    let paper = advised(
        project,
        &[&["interface", "--method=testidep"], task].concat(),
    );
    assert_eq!(
        paths(&paper["files"]).into_iter().sorted().collect_vec(),
        EXPECTED,
        "{paper}"
    );
    let ranked = advised(project, &[&["interface", "--top=3"], task].concat());
    assert_eq!(paths(&ranked["files"]).len(), 3, "{ranked}");
}

#[track_caller]
fn check_conflict(project: &Project, sources: &[&str]) {
    let answer = advised(project, &[&["conflicts"], sources].concat());
    assert_eq!(
        column(&answer["pairs"], "verdict"),
        ["conflict"],
        "{answer}"
    );
    let file = &answer["pairs"][0]["files"][0];
    assert_eq!(
        (&file["path"], file["lines"].to_string()),
        (&EXPECTED[1].into(), "[[2,2]]".to_owned())
    );
}

#[track_caller]
fn check(project: &Project) {
    check_interface(project, &["--task=one"]);
    check_conflict(project, &["--task", "one", "two"]);
    check_conflict(project, &["--branches"]);
}

/// Also with uncommitted work, in this work tree and in a linked one.
#[track_caller]
fn check_with_work_trees(project: &Project) {
    check(project);
    check_interface(project, &["--task=features/old.feature"]);
    project.git("worktree add -q -b other ../other main");
    project.write(&work("mine", 4));
    project.write(&tax(5).replace("//- ", "//- ../other/"));
    check_interface(project, &[]);
    check_conflict(project, &["--worktrees"]);
}

#[test]
fn a_plain_clone() {
    check_with_work_trees(&clone(""));
}

#[test]
fn a_bare_clone() {
    check(&clone("--bare"));
    check(&clone("--bare --single-branch"));
}

#[test]
fn sha_256() {
    check_with_work_trees(&shop_made_with("--object-format=sha256"));
}

#[test]
fn reftable() {
    check_with_work_trees(&shop_made_with("--ref-format=reftable"));
}

#[test]
fn a_split_index() {
    let project = shop();
    project.git("config core.splitIndex true");
    project.git("update-index --split-index");
    check_with_work_trees(&project);
}

#[test]
fn a_sparse_checkout() {
    for options in ["--no-sparse-index", "--sparse-index"] {
        let project = shop();
        project.git(&format!("sparse-checkout set {options} app/models"));
        assert!(!project.path.join("config").exists());
        check_with_work_trees(&project);
    }
}

#[test]
fn a_sparse_checkout_without_the_configuration() {
    let project = shop();
    project.commit("//- .taiti.yml\nignore: app/views");
    project.git("sparse-checkout set --no-cone /app/");
    assert_eq!(
        project.interface("testidep", "features/old.feature"),
        EXPECTED[..2]
    );
}

#[test]
fn a_blobless_clone() {
    check_with_work_trees(&clone("--filter=blob:none"));
}

#[test]
fn a_treeless_clone() {
    check_with_work_trees(&clone("--filter=tree:0"));
}

#[test]
fn a_partial_clone_with_a_sparse_checkout() {
    let project = clone("--filter=blob:none --sparse");
    project.fails(&["steps"], &["partial clone"]);
    check_with_work_trees(&project);
}

#[test]
fn a_shallow_clone() {
    let project = clone("--depth=1 --no-single-branch");
    project.fails(&["interface", "--task=one"], &["no merge base", "shallow"]);
    check_with_work_trees(&project);
}

#[test]
fn short_history_is_named_with_what_brings_the_rest() {
    for options in ["--depth=1", "--filter=tree:0"] {
        let project = clone(options);
        let warning = || {
            message_of(
                &project.json(&["interface", "--task=features/old.feature"]),
                "short_history",
            )
        };
        take_advice(&project, &warning().unwrap());
        assert_eq!(warning(), None);
    }
}

#[test]
fn a_clone_of_the_main_branch_alone() {
    for options in ["--single-branch", "--depth=1"] {
        check(&clone(options));

        let project = clone(options);
        let answer = project.json(&["conflicts", "--branches"]);
        assert!(
            project
                .text(&["conflicts", "--branches"])
                .contains("Left out: the work that")
        );
        take_advice(&project, &message_of(&answer, "missing_branches").unwrap());
        check_conflict(&project, &["--branches"]);
    }
}

#[test]
fn a_clone_of_the_task_alone() {
    for options in ["--single-branch --branch=one", "--depth=1 --branch=one"] {
        let project = clone(options);
        check_interface(&project, &[]);
        check(&project);
    }
}

#[test]
fn a_detached_head_as_in_ci() {
    for (refspec, checkout) in [
        ("one", "FETCH_HEAD"),
        ("one:refs/remotes/origin/one", "-B one origin/one"),
    ] {
        let mut project = shop();
        project.git("branch -m main production");
        let url = format!("'file://{}'", project.path.display());
        project.git("init -q -b unused ../ci");
        project.path.set_file_name("ci");
        project.git(&format!("remote add origin {url}"));
        project.git(&format!("fetch -q --depth=1 origin {refspec}"));
        project.git(&format!("checkout -q {checkout}"));
        check_interface(&project, &[]);
        check(&project);
    }
}

#[test]
fn a_main_branch_with_another_name() {
    let project = shop();
    project.git("branch -m main trunk");
    check(&project);
    project.git("branch -m trunk production");
    project.fails(&["interface", "--task=one"], &["--base", "main_branch"]);
    project.write("//- .taiti.yml\nmain_branch: production");
    check(&project);
}

#[test]
fn a_linked_work_tree() {
    for options in ["", "--ref-format=reftable --object-format=sha256"] {
        let mut project = shop_made_with(options);
        project.git("worktree add -q ../linked one");
        project.path.set_file_name("linked");
        check_interface(&project, &[]);
        check(&project);
    }
}

#[test]
fn submodules() {
    let (mut project, other) = (shop(), shop());
    let add = format!(
        "-c protocol.file.allow=always submodule -q add '{}'",
        other.path.display()
    );
    project.git(&format!("{add} vendor/shop"));
    project.git(&format!("{add} features/shared"));
    project.commit("");
    check_with_work_trees(&project);
    assert_eq!(
        paths(&project.json(&["steps"])["diagnostics"]),
        ["features/shared"]
    );

    project.path.push("vendor/shop");
    check(&project);
}

#[test]
fn a_run_from_a_subfolder() {
    let mut project = shop();
    project.path.push("features");
    check(&project);
    check_interface(&project, &["--task=old.feature"]);
}

#[test]
fn an_app_in_a_subfolder_with_an_engine_and_odd_names() {
    let top = "loja de café/";
    let moved = |text: &str| text.replace("app/models", "engines/sales/app/models");
    let files = |text: &str| moved(text).replace("//- ", &format!("//- {top}"));
    let project = Project::new(&files(SHOP));
    project.branch("ação", &files(&work("pão doce", 2)));
    project.write(&files(&work("maçã verde", 3)));

    let expected = EXPECTED
        .map(|path| format!("{top}{}", moved(path)))
        .into_iter()
        .sorted()
        .collect_vec();
    assert_eq!(project.interface("testidep", "ação"), expected);
    assert_eq!(
        project.interface("testidep", &format!("{top}features/maçã verde.feature")),
        expected
    );
    let answer = project.json(&["conflicts", "--worktrees", "--branches"]);
    assert_eq!(
        [
            &answer["pairs"][0]["verdict"],
            &answer["pairs"][0]["files"][0]["path"]
        ],
        ["conflict", &expected[2]]
    );
}

#[test]
fn a_merge_in_progress() {
    for options in ["", "--object-format=sha256"] {
        let project = shop_made_with(options);
        project.commit(&work("later", 9));
        project.git("switch -q one");
        assert!(!project.try_git("merge main").status.success());
        check_interface(&project, &[]);
        assert_eq!(
            column(&project.json(&["interface"])["scenarios"], "name"),
            ["one"]
        );
        check(&project);
    }
}

#[test]
fn a_rebase_in_progress() {
    for backend in ["--merge", "--apply"] {
        let project = shop();
        project.commit(&tax(9));
        project.git("switch -q one");
        project.commit(&work("second", 2));
        assert!(
            !project
                .try_git(&format!("rebase {backend} main"))
                .status
                .success()
        );
        check_interface(&project, &[]);
        assert_eq!(
            column(&project.json(&["interface"])["scenarios"], "name"),
            ["one", "second"]
        );
        check_conflict(&project, &["--worktrees", "--branches"]);
    }
}

#[test]
fn a_crlf_checkout() {
    let project = clone("-c core.autocrlf=true");
    let model = project.path.join(EXPECTED[1]);
    assert!(fs::read_to_string(&model).unwrap().contains("\r\n"));
    check_with_work_trees(&project);
    fs::write(&model, "class Order\r\n  TAX = 7\r\nend\r\n").unwrap();
    check_conflict(&project, &["--worktrees"]);
}

#[cfg(unix)]
#[test]
fn tests_behind_symbolic_links() {
    for (link, real, target) in [
        ("features", "acceptance", "acceptance"),
        (
            "features/old.feature",
            "stories/old.feature",
            "../stories/old.feature",
        ),
        (
            "features/step_definitions",
            "common/steps",
            "../common/steps/",
        ),
        (
            "features/step_definitions/steps.rb",
            "common/steps.rb",
            "../../common/steps.rb",
        ),
    ] {
        let project = Project::new(SHOP);
        fs::create_dir_all(project.path.join(real).parent().unwrap()).unwrap();
        fs::rename(project.path.join(link), project.path.join(real)).unwrap();
        std::os::unix::fs::symlink(target, project.path.join(link)).unwrap();
        check_interface(&project, &["--task=features/old.feature"]);
        project.commit("");
        assert_eq!(
            project.interface("testidep", "features"),
            EXPECTED,
            "{link}"
        );
        assert_eq!(project.json(&["steps"])["total"], 1);
    }
}

#[cfg(unix)]
#[test]
fn links_that_leave_the_repository_or_loop_are_reported_and_not_read() {
    let project = Project::new(SHOP);
    project.write("//- ../outside.rb\nWhen(/orders/) { }");
    for (link, target) in [
        ("outside.rb", "../../outside.rb"),
        ("loop", "loop"),
        ("up", ".."),
        ("here", "."),
    ] {
        std::os::unix::fs::symlink(target, project.path.join("features").join(link)).unwrap();
    }
    let answer = project.json(&["interface", "--method=testidep", "--task=features"]);
    assert_eq!(paths(&answer["files"]).len(), EXPECTED.len());
    assert_eq!(
        paths(&project.json(&["steps"])["diagnostics"])
            .into_iter()
            .sorted()
            .dedup()
            .collect_vec(),
        ["features/loop", "features/outside.rb"]
    );
}

#[test]
fn a_gate_refuses_a_clone_that_cannot_see_the_other_work() {
    for options in [
        "--single-branch",
        "--depth=1",
        "--depth=1 --no-single-branch",
        "--bare --single-branch",
    ] {
        let project = clone(options);
        let gate = ["conflicts", "--branches", "--fail-on=conflict"];
        let (status, stdout, message) = project.run(&gate);
        assert_eq!((status, stdout.as_str()), (2, ""), "{options}: {message}");
        take_advice(&project, &message);
        assert_eq!(project.run(&gate).0, 1, "{options}");
    }
}

#[test]
fn git_dir_names_the_repository() {
    let project = shop();
    let mut command = project.command(&["conflicts", "--branches", "--fail-on=conflict"]);
    command
        .current_dir(project.scratch.path())
        .env("GIT_DIR", "project/.git");
    assert_eq!(command.output().unwrap().status.code(), Some(1));
}

#[cfg(unix)]
#[test]
fn a_pre_receive_hook_sees_the_pushed_commits() {
    use std::os::unix::fs::PermissionsExt;
    let project = shop();
    project.git("clone -q --bare . ../server.git");
    let hook = project.path.join("../server.git/hooks/pre-receive");
    let script = format!(
        "#!/bin/sh\nread old new name\nexec '{}' --no-cache check --task $new --fail-on conflict\n",
        env!("CARGO_BIN_EXE_taiti")
    );
    fs::create_dir_all(hook.parent().unwrap()).unwrap();
    fs::write(&hook, script).unwrap();
    fs::set_permissions(&hook, fs::Permissions::from_mode(0o755)).unwrap();
    project.branch("harmless", "//- notes.md\nNotes");
    project.git("push -q ../server.git harmless");
    project.branch("three", &tax(7));
    let refusal = String::from_utf8(project.try_git("push -q ../server.git three").stderr).unwrap();
    assert!(refusal.contains("2 conflicts"), "{refusal}");
}

#[test]
fn a_history_that_git_replace_has_joined() {
    let project = shop();
    project.git("branch -D two");
    project.git("checkout -q --orphan two");
    let root = project.commit("");
    project.commit(&work("two", 3));
    project.git("switch -q main");
    project.git(&format!("replace --graft {root} main"));
    check_conflict(&project, &["--branches"]);
}

#[test]
fn grafts_in_one_clone_do_not_reach_another_through_the_cache() {
    let project = shop();
    let questions = [
        &["interface", "--task=one"][..],
        &["conflicts", "--branches"],
    ];
    let answers =
        |options: &[&str]| questions.map(|question| project.json(&[question, options].concat()));
    let truth = answers(&["--no-cache"]);
    // With these parents, `two` is stacked on `one`, and the main branch has no past.
    let grafts = [
        project.git("rev-parse two one").replace('\n', " "),
        project.git("rev-parse one~"),
    ];
    project.write(&format!("//- .git/info/grafts\n{}", grafts.join("\n")));
    assert_ne!(answers(&[]), truth);
    project.write("//- .git/info/grafts deleted");
    assert_eq!(answers(&[]), truth);
}

#[cfg(unix)]
#[test]
fn only_its_user_can_read_the_cache() {
    use std::os::unix::fs::PermissionsExt;
    let project = shop();
    let file = project.scratch.path().join("cache/cache.sqlite");
    for _ in ["a new file", "one that others could read"] {
        project.json(&["steps"]);
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o077, 0);
        fs::set_permissions(&file, fs::Permissions::from_mode(0o644)).unwrap();
    }
}

#[test]
fn an_untouched_file_with_a_filter_is_no_work() {
    let project = shop();
    project.git("config filter.caps.clean 'tr a-z A-Z'");
    project.git("config filter.caps.smudge 'tr A-Z a-z'");
    project.commit("//- .gitattributes\n*.key filter=caps\n//- a.key\nopen\n//- b.key\nsesame");
    // An index that is older than its files makes git look at their content, as in a fresh work tree.
    let index = fs::File::options()
        .write(true)
        .open(project.path.join(".git/index"))
        .unwrap();
    index
        .set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1))
        .unwrap();
    assert_eq!(
        project.json(&["interface"])["changed"],
        serde_json::json!([])
    );
    project.write("//- b.key\nanother");
    assert_eq!(
        project.json(&["interface"])["changed"],
        serde_json::json!(["b.key"])
    );
}

#[test]
fn a_token_in_the_origins_address_stays_out_of_a_corpus() {
    let project = Project::demo();
    project.git("remote add origin 'https://example.com/a/b.git?private_token=SECRET'");
    let corpus = project.json(&["mine", "--limit=1"]);
    assert_eq!(
        column(&corpus["tasks"], "repository"),
        ["https://example.com/a/b.git"]
    );
}
