//! Cucumber with Capybara.

use std::{net::TcpListener, thread};

use super::{Project, edited};
use crate::docs::companions::example;

const FEATURE: &str = "features/library.feature";
const STEPS: &str = "features/step_definitions/steps.rb";

#[test]
#[ignore = "needs Chromium, Cucumber and Capybara"]
fn scenarios_are_repaired_and_then_pass_in_cucumber() {
    let project = Project::new();
    let (feature, steps) = (project.read(FEATURE), project.read(STEPS));
    project.run("cucumber", &project.old, &[FEATURE]).exits(0);
    project.follow(&project.old, &example("record-features"), &[]);

    // A plain run fails, and leaves the page on which each scenario stopped.
    project.run("cucumber", &project.new, &[FEATURE]).exits(1);
    let findings = project
        .taiti(&project.new, "repair --captures --format json")
        .exits(0)
        .findings();
    assert_eq!(
        findings[..2],
        [
            "proposed Username -> User name",
            "proposed Help -> Reader's support"
        ]
    );
    project.follow(&project.new, &example("captures"), &[]);

    project.follow(&project.new, &example("repair-features"), &[]);
    project.assert_no_typed_value_is_stored();
    let in_feature = [
        ("\"Username\"", "\"User name\""),
        ("press \"Sign in\"", "press \"Log in\""),
        // The title's cell is an expected value, and stays.
        ("| Help  | Help  |", "| Reader's support  | Help  |"),
        ("| loans |", "| my-loans |"),
    ];
    assert_eq!(project.read(FEATURE), edited(&feature, &in_feature));
    let in_steps = [
        ("'login_pass'", "'session-password'"),
        (":remember", "'session-remember'"),
        ("'#greeting'", "'#page-greeting'"),
    ];
    assert_eq!(project.read(STEPS), edited(&steps, &in_steps));

    project
        .run("cucumber", &project.new, &["--strict", FEATURE])
        .exits(0);
    project
        .taiti(&project.new, "repair --captures")
        .exits(2)
        .says("holds no capture");
}

#[test]
#[ignore = "needs Chromium, Cucumber and Capybara"]
fn a_removed_button_is_declined_and_a_computed_locator_only_suggested() {
    let project = Project::new();
    project
        .taiti(&project.old, "record features/bugs.feature")
        .exits(0);
    let output = project
        .taiti(&project.new, "repair features/bugs.feature --format json")
        .exits(1);
    assert_eq!(
        output.findings(),
        [
            "declined Export -> nothing",
            "suggested #login_user -> #session-username"
        ]
    );
    assert_eq!(output.json()["diff"], "");

    let unreachable = crate::server::Server::new(|_| None);
    project
        .taiti(&unreachable, "repair features/bugs.feature")
        .exits(2)
        .says("cannot reach the site");
}

#[test]
#[ignore = "needs Chromium, Cucumber and Capybara"]
fn cucumber_starts_no_further_scenario_once_taiti_has_gone() {
    let project = Project::new();
    project
        .taiti(&project.old, "record --cucumber git")
        .exits(2)
        .says("wrote features/support");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!(
        "TAITI_LOCATORS={}:token",
        listener.local_addr().unwrap().port()
    );
    thread::spawn(move || listener.incoming().for_each(drop));
    let output = project.run("env", &project.old, &[&address, "cucumber", FEATURE]);
    assert!(
        output.stdout.contains("1 scenario (1 failed)"),
        "{}",
        output.stdout
    );
}

#[test]
fn bad_input_is_named() {
    let project = Project::new();
    project
        .taiti(&project.new, "repair")
        .exits(2)
        .says("no recording of features");
    project
        .taiti(&project.old, "record features/none.feature:3")
        .exits(2)
        .says("none.feature is no test");
    project
        .taiti(&project.old, "record --cucumber no-such-program")
        .exits(2)
        .says("cannot start no-such-program");
    project
        .taiti(&project.old, "record --cucumber git")
        .exits(2)
        .says("ran no scenario");
    project
        .taiti(&project.old, "record --support features/support/env.rb")
        .exits(2)
        .says("env.rb is not taiti's");
}
