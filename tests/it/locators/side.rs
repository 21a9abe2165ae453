//! Selenium IDE projects.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use super::{Output, Project, edited, page, side};
use crate::{docs::companions::example, server::Server, webdriver::answer};

impl Project {
    /// Runs the project in Selenium's own runner, which waits this long for each element.
    fn run_in_selenium(&self, site: &Server, milliseconds: &str) -> Output {
        let flags =
            "headless,no-sandbox,disable-gpu,disable-dev-shm-usage,disable-background-networking";
        let capabilities = format!("browserName=chrome goog:chromeOptions.args=[{flags}]");
        let runner = concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/.ci/tools/node_modules/.bin/selenium-side-runner"
        );
        let url = site.url("");
        let output = self.run(
            runner,
            site,
            &[
                "-c",
                &capabilities,
                "--base-url",
                &url,
                "--timeout",
                milliseconds,
                "library.side",
            ],
        );
        assert!(
            output.stderr.contains("Tests:"),
            "{}\n{}",
            output.stdout,
            output.stderr
        );
        output
    }
}

#[test]
#[ignore = "needs Chromium, and selenium-side-runner from .ci/lint-scripts"]
fn a_project_is_repaired_and_then_passes_in_its_own_runner() {
    let project = Project::new();
    // As Windows saves it, which the diff must survive.
    let original = project.read("library.side").replace('\n', "\r\n");
    project.write("library.side", &original);
    project.run_in_selenium(&project.old, "60000").exits(0);
    project.run_in_selenium(&project.new, "1000").exits(1);

    for (site, example) in [
        (&project.old, example("record-side")),
        (&project.new, example("repair-side")),
    ] {
        project.follow(
            site,
            &example,
            &[(
                "http://localhost:3000",
                &format!("{} --wait 1", site.url("")),
            )],
        );
        assert_eq!(project.read("library.side"), original);
    }
    project.assert_no_typed_value_is_stored();

    project
        .run("git", &project.new, &["apply", "locators.diff"])
        .exits(0);
    let expected = edited(
        &original,
        &[
            ("linkText=Help", "linkText=Reader's support"),
            ("id=login_user", "id=session-username"),
            ("css=#login_pass", "css=#session-password"),
            ("id=branch", "id=session-branch"),
            ("@id='remember'", "@id='session-remember'"),
            ("css=#login_submit", "css=[data-testid='sign-in']"),
            ("id=greeting", "id=page-greeting"),
            // It still matched, but the button beside it.
            ("css=.actions > button:nth-child(1)", "css=#renew-button"),
            // The best candidate led to the wrong page, so this is the next.
            ("id=loans", "id=my-loans"),
        ],
    );
    assert_eq!(project.read("library.side"), expected);
    project.run_in_selenium(&project.new, "60000").exits(0);
}

#[test]
#[ignore = "needs Chromium"]
fn a_removed_button_and_a_wrong_value_are_not_papered_over() {
    let project = Project::new();
    let original = project.read("bugs.side");
    project.taiti(&project.old, "record bugs.side").exits(0);
    for method in ["default", "paper"] {
        let repair = format!("repair bugs.side --write --format json --method {method}");
        let output = project
            .taiti(&project.new, &repair)
            .exits(1)
            .says("the element is gone");
        let expected = [
            "declined id=export-button -> nothing",
            "declined css=.actions > button:nth-child(2) -> nothing",
            "suggested id=fine -> id=total-fine",
        ];
        assert_eq!(output.findings(), expected);
        assert_eq!(project.read("bugs.side"), original);
    }
    let report = project.read(".taiti/locators/report.html");
    assert!(
        report.contains("button#renew-button &quot;Renew")
            && report.matches("data:image/png").count() > 6,
        "{report}"
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_changed_file_is_refused_and_taitis_own_edits_are_no_change() {
    let project = Project::new();
    let sites = ["save", "save-it", "save-it-now"]
        .map(|id| page(&format!("<button id={id}>Save</button>")));
    let original = side(&["open | /", "click | id=save"]);
    project.write("a.side", &original);
    project.taiti(&sites[0], "record a.side").exits(0);

    project.write("a.side", &format!("\n{original}"));
    project
        .taiti(&sites[1], "repair a.side --write")
        .exits(2)
        .says("a.side has changed since it was recorded");
    assert_eq!(project.read("a.side"), format!("\n{original}"));

    project.write("a.side", &original);
    project.taiti(&sites[1], "repair a.side --write").exits(0);
    project.taiti(&sites[2], "repair a.side --write").exits(0);
    assert_eq!(
        project.read("a.side"),
        original.replace("id=save", "id=save-it-now")
    );
}

#[test]
#[ignore = "needs Chromium"]
fn what_an_element_is_counts_for_more_than_where_it_stands() {
    let rows = |names: &[&str]| {
        let row =
            |name: &&str| format!("<tr><td>{name}<td><button id=remove-{name}>Remove</button>");
        format!(
            "<table>{}</table>",
            names.iter().map(row).collect::<String>()
        )
    };
    let buttons = |first: &str, second: &str| {
        format!("<button id=one>{first}</button><button id=two>{second}</button>")
    };
    let (bob, positional) = (
        "mouseOver | id=remove-bob",
        "mouseOver | css=tr:nth-child(2) button",
    );
    // The old page, the new page, a command, and what becomes of its locator.
    let cases = [
        (
            rows(&["ann", "bob", "cy"]),
            rows(&["di", "ann", "bob", "cy"]),
            positional,
            "repaired css=#remove-bob",
        ),
        (
            rows(&["ann", "bob", "cy"]),
            rows(&["ann", "di", "cy"]),
            bob,
            "declined nothing",
        ),
        (
            buttons("Save", "Cancel"),
            buttons("Cancel", "Save"),
            "click | id=one",
            "repaired id=two",
        ),
        (
            "<button id=go>Go</button>".into(),
            "<button>Go</button><button>Go</button>".into(),
            "click | id=go",
            "declined nothing",
        ),
        (
            "<a href=#a>3 items</a>".into(),
            "<a href=#a>0 items</a>".into(),
            "assertElementPresent | link=3 items",
            "declined nothing",
        ),
        (
            "<p>Total <b id=sum>42</b>".into(),
            "<p>Total <b id=all>41</b><p>Net <b id=net>42</b>".into(),
            "assertText | id=sum | 42",
            "declined nothing",
        ),
    ];
    let site = |bodies: [String; 6]| {
        Server::new(move |request| {
            Some((
                200,
                "text/html",
                bodies
                    .get(request.path[1..].parse::<usize>().ok()?)?
                    .clone()
                    .into_bytes(),
            ))
        })
    };
    let project = Project::new();
    let test = |at: usize| {
        let project: Value =
            serde_json::from_str(&side(&[&format!("open | /{at}"), cases[at].2])).unwrap();
        json!({"name": at.to_string(), "commands": project["tests"][0]["commands"]})
    };
    project.write(
        "a.side",
        &format!(
            "{:#}",
            json!({"tests": (0..cases.len()).map(test).collect::<Value>()})
        ),
    );
    project
        .taiti(&site(cases.clone().map(|it| it.0)), "record a.side")
        .exits(0);
    let findings = project
        .taiti(
            &site(cases.clone().map(|it| it.1)),
            "repair a.side --format json",
        )
        .exits(1)
        .findings();
    let outcome = |it: &String| {
        format!(
            "{} {}",
            it.split(' ').next().unwrap(),
            it.split(" -> ").last().unwrap()
        )
    };
    assert_eq!(
        findings.iter().map(outcome).collect::<Vec<_>>(),
        cases.map(|it| it.3)
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_picture_is_the_same_whatever_was_typed() {
    let site = page(
        "<div id=box style='font: 16px monospace'><input oninput='echo.textContent = `Hello ${value}`'>\
         <textarea></textarea><p id=echo></p></div>",
    );
    let picture = |value: &str| {
        let project = Project::new();
        let typing = ["input", "textarea"].map(|tag| format!("type | css={tag} | {value}"));
        project.write(
            "a.side",
            &side(&[
                "open | /",
                &typing[0],
                &typing[1],
                "assertElementPresent | id=box",
            ]),
        );
        project.taiti(&site, "record a.side").exits(0);
        let recording: Value = serde_json::from_str(&project.stored()).unwrap();
        assert!(!recording.to_string().contains(value));
        recording["tests"][0]["uses"][2]["picture"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    assert!(picture("first secret") == picture("OTHER+VALUE?"));
}

#[test]
#[ignore = "needs Chromium"]
fn an_unreachable_site_is_an_error() {
    let project = Project::new();
    project
        .taiti(&Server::new(|_| None), "record bugs.side")
        .exits(2)
        .says("cannot reach http://127.0.0.1");
    assert!(!project.folder.path().join(".taiti").exists());
}

#[test]
fn a_driver_that_dies_is_an_error() {
    let project = Project::new();
    let requests = AtomicUsize::new(0);
    let driver = Server::new(move |_| match requests.fetch_add(1, Ordering::SeqCst) {
        0 => answer(200, json!({"sessionId": "1", "capabilities": {}})),
        1..3 => answer(200, Value::Null),
        _ => None,
    });
    let record = format!("record bugs.side --webdriver {}", driver.url(""));
    project
        .taiti(&project.old, &record)
        .exits(2)
        .says("bugs.side:8")
        .says("does not answer");
}

#[test]
fn bad_input_is_named_before_a_browser_starts() {
    let project = Project::new();
    project
        .taiti(&project.new, "repair bugs.side")
        .exits(2)
        .says("no recording of bugs.side");
    project.write(
        "a.side",
        &side(&["open | /", "//if | true", "while | true"]),
    );
    project
        .taiti(&project.old, "record a.side")
        .exits(1)
        .says("`while` on line 18 is never closed");
    project.write("a.side", "{\"tests\": [");
    project
        .taiti(&project.old, "record a.side")
        .exits(2)
        .says("a.side: EOF")
        .says("line 1");
}
