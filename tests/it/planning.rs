//! Backlogs, tickets with their branches, plans for people, and contested files.

use std::{fs, io::Write, path::Path, process::Stdio};

use itertools::Itertools;
use serde_json::{Value, json};

use crate::project::{Project, column, paths};

const SHOP: &str = "//- config/routes.rb\n//- app/models/order.rb\nclass Order\nend
//- app/models/invoice.rb\nclass Invoice\nend\n//- app/models/stock.rb\nclass Stock\nend
//- app/views/orders/show.html.erb\n//- app/views/invoices/show.html.erb";

fn shop(backlog: &str) -> Project {
    Project::new(&format!("{SHOP}\n//- backlog\n{backlog}"))
}

fn plan(project: &Project, arguments: &[&str]) -> Value {
    project.json(&[&["plan", "--backlog=backlog"], arguments].concat())
}

/// Each queue as "person: task task".
fn queues(list: &Value) -> Vec<String> {
    let tasks = list
        .as_array()
        .unwrap()
        .iter()
        .map(|queue| column(&queue["tasks"], "name"));
    let queue = |(name, tasks): (String, Vec<String>)| format!("{name}: {}", tasks.join(" "));
    column(list, "name")
        .into_iter()
        .zip(tasks)
        .map(queue)
        .collect()
}

fn messages(answer: &Value, kind: &str) -> Vec<String> {
    let all = answer["diagnostics"].as_array().unwrap().iter();
    let of_kind = all.filter(|diagnostic| diagnostic["kind"] == kind).cloned();
    column(&of_kind.collect(), "message")
}

#[test]
fn a_backlog_of_the_first_release_opens_whole() {
    let project = Project::demo();
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/released/backlog.yml");
    fs::copy(fixture, project.path.join("backlog")).unwrap();
    let answer = plan(&project, &["--people=grades team"]);
    let tasks = answer["people"][0]["tasks"].as_array().unwrap().iter();
    let facts = tasks.map(|task| {
        let days = task["end"].as_f64().unwrap() - task["start"].as_f64().unwrap();
        format!(
            "{} {} {days} {}",
            task["name"], task["status"], task["waits_for"]
        )
    });
    assert_eq!(
        facts.sorted().collect_vec(),
        [
            r#""42" "waiting" 0.5 []"#,
            r#""Class averages" "in_progress" 2 []"#,
            r#""Expired notices" "waiting" 5 ["42"]"#,
            r#""Low grades" "waiting" 3 []"#,
        ]
    );
    assert_eq!(messages(&answer, "unknown_file"), [""; 0]);
}

#[test]
fn after_tells_names_apart_that_are_one_number() {
    let project = shop(
        "- {name: 1.1, text: order, status: done}\n- {name: 1.10, text: invoice}
- {name: last, text: refund, after: 1.10}",
    );
    assert_eq!(
        column(&plan(&project, &["--workers=3"])["rounds"], "tasks"),
        [r#"["1.10"]"#, r#"["last"]"#]
    );
}

#[test]
fn files_takes_globs_and_bare_names() {
    let project = shop("");
    let check = |files: &str, expected: &[&str], warning: Option<&str>| {
        project.write(&format!(
            "//- backlog\n- {{name: a, text: logs, files: '{files}'}}\n- {{name: b, text: mail, files: app}}"
        ));
        let answer = plan(&project, &[]);
        let contested = answer["contested"].as_array().unwrap().iter();
        let certain = contested.filter(|file| file["probability"] == 1.0).cloned();
        assert_eq!(paths(&certain.collect()), expected, "{files}");
        let warnings = messages(&answer, "unknown_file");
        assert_eq!(
            warnings.len(),
            usize::from(warning.is_some()),
            "{warnings:?}"
        );
        assert!(
            warning.is_none_or(|part| warnings[0].contains(part)),
            "{warnings:?}"
        );
    };
    let views = [
        "app/views/invoices/show.html.erb",
        "app/views/orders/show.html.erb",
    ];
    check("app/models/o*.rb", &["app/models/order.rb"], None);
    check("*.erb", &views, None);
    check("Order.rb", &["app/models/order.rb"], None);
    check("show.html.erb", &views, Some("stands for 2 files"));
    check(
        "app/models/ordre.rb",
        &[],
        Some("did you mean app/models/order.rb?"),
    );
    check(
        "lib/*.rb",
        &[],
        Some("backlog:1: `files` has `lib/*.rb`, which matches no file"),
    );
}

#[test]
fn a_backlog_can_come_from_standard_input() {
    let project = shop("");
    let mut command =
        project.command(&["plan", "--backlog", "-", "--people=first", "--format=csv"]);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let issues = br#"[{"number": 7, "title": "Print an invoice"}]"#;
    child.stdin.take().unwrap().write_all(issues).unwrap();
    assert_eq!(
        String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap(),
        "person,order,task,title,status,start,end\nfirst,1,#7,Print an invoice,waiting,0,1\n"
    );
}

#[test]
fn a_ticket_and_its_branch_are_one_task() {
    let project = shop(
        "Issue key,Summary,Status,Assignee\nSHOP-1,Count the stock,To Do,first
SHOP-12,Print an invoice,To Do,second\nSHOP-3,Old,Done,",
    );
    project.branch(
        "feature/shop-12-print",
        "//- app/models/order.rb\nclass Order < A\nend",
    );
    project.branch(
        "shop-3-more",
        "//- app/models/order.rb\nclass Order < B\nend",
    );
    let answer = project.json(&["conflicts", "--backlog=backlog", "--branches"]);
    assert_eq!(
        column(&answer["tasks"], "name"),
        ["SHOP-1", "SHOP-12", "shop-3-more"]
    );
    let joined = &answer["tasks"][1];
    assert_eq!(
        [&joined["status"], &joined["owner"]],
        ["in_progress", "second"]
    );
    // The branch gives the conflict, and the ticket's words give the invoice.
    assert_eq!(
        [&answer["pairs"][0]["left"], &answer["pairs"][0]["verdict"]],
        ["SHOP-12", "conflict"]
    );
    assert!(joined["files"].to_string().contains("invoice"), "{joined}");
}

#[test]
fn a_ticket_with_a_branchs_name_has_its_code() {
    let project = shop("- {name: printing, text: Print an invoice}");
    project.branch("printing", "//- app/models/order.rb\nclass Order < A\nend");
    let answer = project.json(&["conflicts", "--backlog=backlog", "--branches"]);
    assert_eq!(
        column(&answer["tasks"], "changed"),
        [r#"["app/models/order.rb"]"#]
    );
}

#[test]
fn a_bots_branch_takes_no_worker_and_what_is_left_out_is_counted() {
    let project = shop("- {name: a, text: logs}\n- {name: b, text: mail}");
    project.branch("dependabot/bundler/rack-3", "//- Gemfile\ngem 'rack'");
    project.branch("spike", "//- README.md\nShop");
    let arguments = ["--backlog=backlog", "--branches", "--exclude=spike"];
    let answer = plan(&project, &arguments[1..]);
    assert_eq!(column(&answer["rounds"], "tasks"), [r#"["a","b"]"#]);
    assert_eq!(
        [&answer["bots_left_out"], &answer["left_out"]["excluded"]],
        [1, 1]
    );
    for (command, format) in [
        ("plan", "table"),
        ("plan", "csv"),
        ("plan", "html"),
        ("conflicts", "dot"),
    ] {
        let text = project.text(&[&[command, "--format", format], &arguments[..]].concat());
        assert!(text.contains("Left out: 1 excluded"), "{text}");
    }
}

#[test]
fn a_plan_follows_priority_after_and_estimates() {
    let project = shop(
        "- {name: low, text: logs, priority: low}\n- {name: plain, text: mail, estimate: 1d 4h}
- {name: urgent, text: stock, priority: urgent, after: base}\n- {name: base, text: order, priority: lowest}",
    );
    let answer = plan(&project, &["--people=first"]);
    assert_eq!(queues(&answer["people"]), ["first: base urgent plain low"]);
    assert_eq!(answer["length"], 6.0);
    assert_eq!(
        column(&plan(&project, &["--workers=1"])["rounds"], "tasks").concat(),
        r#"["base"]["urgent"]["plain"]["low"]"#
    );
}

#[test]
fn tasks_that_will_collide_are_kept_apart_and_the_plan_says_why() {
    let project =
        shop("- {name: a, text: logs, files: order.rb}\n- {name: b, text: mail, files: order.rb}");
    let apart = plan(&project, &["--people=first,second"])["kept_apart"][0].take();
    assert_eq!([&apart["left"], &apart["right"]], ["a", "b"]);
    assert!(apart["person"].is_string(), "{apart}");
    let text = project.text(&["plan", "--backlog=backlog", "--people=first,second"]);
    let line = text
        .lines()
        .find(|line| line.contains("both go to"))
        .unwrap();
    assert!(line.contains("100% overlap: app/models/order.rb"), "{text}");
}

#[test]
fn work_in_progress_occupies_only_the_named_people_who_do_it() {
    let project = shop(
        "- {name: theirs, text: logs, status: doing, assignee: outsider}
- {name: later, text: mail, assignee: outsider}\n- {name: new, text: stock}",
    );
    project.branch("own", "//- README.md\nShop");
    let answer = plan(&project, &["--branches", "--people=Tester,second"]);
    assert_eq!(queues(&answer["people"]), ["Tester: own", "second: new"]);
    assert_eq!(queues(&answer["others"]).len(), 1);
    assert_eq!(answer["length"], 1.0);
    project.fails(
        &["plan", "--backlog=backlog", "--people=a,A"],
        &["--people", "named twice"],
    );
    project.fails(
        &["plan", "--backlog=backlog", "--people=,"],
        &["at least one person"],
    );
}

#[test]
fn an_unknown_risk_is_not_the_safest() {
    let tasks =
        ["a", "b", "c"].map(|name| format!("- {{name: {name}, text: logs, files: order.rb}}"));
    let project = shop(&format!(
        "{}\n- {{name: blank, text: ''}}",
        tasks.join("\n")
    ));
    let answer = plan(&project, &["--workers=2"]);
    assert_eq!(column(&answer["rounds"], "risk"), ["1.0", "1.0"]);
    assert_eq!(answer["unknown_pairs"], 1);
    let text = project.text(&["plan", "--backlog=backlog", "--people=first,second"]);
    assert!(text.contains("their risk is unknown"), "{text}");
}

#[test]
fn both_commands_list_the_contested_files() {
    let tasks =
        ["a", "b", "c"].map(|name| format!("- {{name: {name}, text: logs, files: stock.rb}}"));
    let project = shop(&tasks.join("\n"));
    for command in ["plan", "conflicts"] {
        let file = project.json(&[command, "--backlog=backlog"])["contested"][0].take();
        assert_eq!(
            (&file["path"], &file["probability"]),
            (&json!("app/models/stock.rb"), &json!(1.0))
        );
        assert_eq!(column(&file["tasks"], "name"), ["a", "b", "c"]);
        let text = project.text(&[command, "--backlog=backlog"]);
        assert!(
            text.lines()
                .any(|line| line.starts_with("app/models/stock.rb") && line.ends_with("a, b, c")),
            "{text}"
        );
    }
}

#[test]
fn a_stack_does_not_contest_its_own_files() {
    let project = shop("");
    project.branch("below", "//- notes.txt\nFirst");
    project.git("switch -q -c above below");
    project.commit("//- README.md\nShop");
    let answer = project.json(&["conflicts", "--task", "below", "above"]);
    assert!(
        !paths(&answer["contested"]).contains(&"notes.txt".to_owned()),
        "{answer}"
    );
}

#[test]
fn both_long_names_of_a_pair_can_be_read() {
    let task = |key| {
        format!(
            "- name: {key} {}\n  text: Change the order\n  files: order.rb\n",
            "long words ".repeat(8)
        )
    };
    let project = shop(&[task("JOB-1"), task("JOB-2")].concat());
    let report = project.text(&["plan", "--backlog=backlog", "--people=first,second"]);
    let row = report.lines().find(|line| line.contains(", then "));
    assert!(
        row.is_some_and(|row| row.contains("JOB-1") && row.contains("JOB-2")),
        "{report}"
    );
}
