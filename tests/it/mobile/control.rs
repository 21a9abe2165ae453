//! What a team controls of a run: known failures, resetting data, and what older versions stored.

use super::{
    Folder, checks, path,
    phone::{HASTE, Rig},
};

const MODEL: &str = "
start: list
states: { list: , help: }
actions: [{ from: list, name: ask, locator: id=help, to: help }]
";

/// A phone whose help screen changes when the phone is turned.
fn faulty_rig(known_failures: &str) -> Rig {
    let rig = Rig::new(|phone, command| {
        if command == "rotate" && phone.screens == ["help"] {
            phone.title = "!".into();
        }
        None
    });
    rig.folder.write(
        "app.yml",
        &format!("{MODEL}known_failures: [{known_failures}]"),
    );
    rig
}

#[test]
fn a_known_failure_does_not_fail_the_run_and_a_mended_one_is_pointed_out() {
    let rig =
        faulty_rig("{check: Rotate, state: help, note: ticket 12}, {check: rotate, state: list}");
    rig.folder
        .mobile("generate app.yml --features rotate -o suite.json")
        .expect(0, &[]);
    rig.folder.write("app.yml", &rig.folder.read("suite.json"));
    let answer = rig.folder.mobile(&rig.run("android", "--junit junit.xml"));
    let mended = "rotate passed on list; take it off";
    answer.expect(
        0,
        &[
            "known failure: rotate on help",
            mended,
            "1 passed, 0 failed, 1 known",
        ],
    );
    assert!(
        rig.folder
            .read("junit.xml")
            .contains(r#"<skipped message="Known failure: title changed"#)
    );
}

#[test]
fn a_known_failure_covers_only_its_own_reason() {
    for (reason, status) in [("title changed", 0), ("is gone", 1)] {
        let rig = faulty_rig(&format!("{{check: rotate, reason: {reason}}}"));
        rig.folder
            .mobile(&rig.run("android", "--features rotate"))
            .expect(status, &[]);
    }
}

#[test]
fn a_mistyped_known_failure_or_action_gets_its_line() {
    for (addition, message) in [
        (
            "known_failures: [{check: rotate, state: hlep}]",
            "app.yml:5: no state is called `hlep`",
        ),
        (
            "known_failures: [{check: spin}]",
            "app.yml:5: no feature is called `spin`",
        ),
    ] {
        let folder = Folder::new(&[("app.yml", &format!("{MODEL}{addition}"))]);
        folder.mobile("generate app.yml").expect(2, &[message]);
    }
    for (keys, message) in [
        ("locator: id=a, text: b, env: C", "both `text` and `env`"),
        ("select: b", "`select`, but no `locator`"),
        ("locator: id=a, open: /b", "both `open` and `locator`"),
        ("fill: [{locator: id=a}]", "exactly one of"),
        ("locator: id=a, env: $NAME", "the bare name"),
    ] {
        let model = format!("start: a\nstates: {{a: }}\nactions: [{{from: a, name: go, {keys}}}]");
        Folder::new(&[("app.yml", &model)])
            .mobile("generate app.yml")
            .expect(2, &["app.yml:3: ", message]);
    }
}

#[test]
fn data_is_reset_before_each_fresh_start_and_a_failing_reset_stops_the_run() {
    let rig = faulty_rig("");
    let run = |command: &str| {
        let mut taiti = rig.folder.command(&rig.run("android", "--features rotate"));
        super::Answer::from(taiti.args(["--reset", command]).output().unwrap())
    };
    run("echo no database >&2; exit 3")
        .expect(2, &["--reset failed (exit status: 3): no database"]);
    assert_eq!(rig.phone().count("start"), 0);
    run("echo once >> resets").expect(1, &[]);
    let starts = rig.phone().count("start");
    assert!(starts > 1);
    assert_eq!(rig.folder.read("resets").lines().count(), starts);
}

#[test]
fn a_feature_that_the_target_lacks_takes_one_line_in_each_report() {
    let rig = Rig::new(|_, _| None);
    let answer = rig.folder.mobile(&rig.run(
        "ios",
        "--features menu,pause --html report.html --junit junit.xml",
    ));
    for report in [
        answer.stdout,
        rig.folder.read("report.html"),
        rig.folder.read("junit.xml"),
    ] {
        assert_eq!(report.matches("has no Menu button").count(), 1, "{report}");
    }
}

#[test]
fn a_model_and_a_suite_of_the_first_release_run_as_they_did() {
    for (file, options) in [
        ("model.yml", "--features back,rotate,shake"),
        ("suite.json", ""),
    ] {
        let rig = Rig::new(|_, _| None);
        let (file, server) = (
            path(&format!("tests/fixtures/released/mobile/{file}")),
            rig.server.url(""),
        );
        std::fs::copy(file, rig.folder.path("released")).unwrap();
        let report = rig.folder.json(&format!(
            "run released --capabilities android.yml --webdriver {server} {HASTE} {options}"
        ));
        assert_eq!(checks(&report, "passed").len(), 7, "{report:#}");
        let phone = rig.phone();
        assert!(
            phone.count(r#"type "007" in search"#) > 0
                && phone.count(r#"type "${PRICE}" in price"#) > 0
        );
    }
}
