//! The runner against a simulated phone, which can misbehave on demand and needs no browser.

use std::fs;

use serde_json::{Value, json};

use super::{
    APPIUM, checks,
    phone::{HASTE, Rig, refuse},
};
use crate::{
    docs::companions::{example, furnish},
    webdriver::answer,
};

/// Tries each feature once.
const EACH_FEATURE: &str = "
start: list
states: { list: { exempt: [rotate, kill, pause, menu, zoom-in, zoom-out, scroll] }, note: { exempt: [zoom-out] } }
actions: [{ from: list, name: open, locator: id=note, to: note }]";

const ANDROID: &str = r#"
start
tap note
rotate
rotate
mobile: shell {"command":"am","args":["kill","notes"]}
mobile: backgroundApp {"seconds":-1}
mobile: shell {"command":"am","args":["kill","notes"]}
mobile: activateApp {"appId":"notes"}
mobile: backgroundApp {"seconds":-1}
mobile: activateApp {"appId":"notes"}
mobile: pressKey {"keycode":82}
mobile: pressKey {"keycode":82}
mobile: pinchOpenGesture {"left":10,"top":20,"width":20,"height":40,"percent":0.5}
mobile: pinchCloseGesture {"left":10,"top":20,"width":20,"height":40,"percent":0.5}
actions
actions
back"#;

const IOS: &str = r#"
start
tap note
rotate
rotate
mobile: backgroundApp {"seconds":-1}
mobile: terminateApp {"bundleId":"notes"}
mobile: launchApp {"bundleId":"notes","arguments":[],"environment":{}}
mobile: backgroundApp {"seconds":-1}
mobile: activateApp {"bundleId":"notes"}
mobile: pinch {"scale":2.0,"velocity":1.0}
mobile: pinch {"scale":0.5,"velocity":-1.0}
actions
actions
tap bar-button"#;

#[test]
fn each_platform_gets_its_own_commands() {
    for (platform, commands, summary) in [
        ("android", ANDROID, "7 passed"),
        ("ios", IOS, "1 skipped (menu): iOS has no"),
    ] {
        let rig = Rig::new(|_, _| None);
        fs::write(rig.folder.path("app.yml"), EACH_FEATURE).unwrap();
        rig.folder
            .mobile(&rig.run(platform, ""))
            .expect(0, &[summary]);
        assert_eq!(rig.phone().log.join("\n"), commands.trim());
    }
}

#[test]
fn the_docs_run_a_suite_on_a_phone() {
    let rig = Rig::new(|_, _| None);
    let (folder, server) = (&rig.folder, &rig.server);
    furnish(&folder.path(""));
    folder
        .mobile("generate app.yml --features rotate -o suite.json")
        .expect(0, &[]);
    let answer = folder.follow(
        &example("native"),
        &[(APPIUM, &format!("{} {HASTE}", server.url("")))],
    );
    answer.expect(0, &["3 passed, 0 failed"]);
    assert_eq!(folder.read("mobile.xml").matches("<testcase ").count(), 3);
    assert_eq!(
        rig.phone().capabilities["appium:appPackage"],
        "com.example.notes"
    );
}

#[test]
#[ignore = "needs Cucumber and selenium-webdriver"]
fn the_gherkin_steps_send_the_same_commands_and_can_fail() {
    for (platform, commands, menu) in [("android", ANDROID, ",menu"), ("ios", IOS, "")] {
        let rig = Rig::new(|phone, command| {
            phone
                .title
                .extend(matches!(command, "back" | "tap bar-button").then_some('!'));
            None
        });
        fs::write(rig.folder.path("app.yml"), EACH_FEATURE).unwrap();
        let features = format!("--features back,rotate,kill,pause,zoom-in,scroll{menu}");
        let answer =
            rig.folder
                .cucumber(&features, &format!("{platform}.yml"), &rig.server.url(""));
        answer.expect(
            1,
            &[
                r#"gone: [["list", "list"]], new: [["list", "list!"]]"#,
                "steps (1 failed, ",
            ],
        );
        assert_eq!(rig.phone().log.join("\n"), commands.trim());
    }
}

#[test]
fn a_failure_that_needs_an_earlier_step_keeps_only_that_step() {
    let rig = Rig::new(|phone, command| {
        if command == "rotate" && phone.starred && phone.screens == ["help"] {
            phone.title = "&lt;b>".into();
        }
        None
    });
    let options = "--features rotate,back --algorithm paper --html report.html --junit junit.xml";
    let mut suite = rig.folder.json("generate app.yml --features rotate,back");
    let star = json!({"from": "list", "action": "star", "to": "list"});
    suite["tests"][0]["steps"]
        .as_array_mut()
        .unwrap()
        .insert(1, star);
    fs::write(rig.folder.path("app.yml"), suite.to_string()).unwrap();
    rig.folder
        .mobile(&rig.run("android", options))
        .expect(2, &["is a finished suite"]);

    let answer = rig
        .folder
        .mobile(&rig.run("android", "--html report.html --junit junit.xml"));
    let reason = r#"title changed from "help" to "help<b>""#;
    answer.expect(
        1,
        &[
            "FAILED rotate on help",
            reason,
            "to reproduce: star, ask, rotate\n",
            "4 passed, 1 failed",
        ],
    );
    let html = rig.folder.read("report.html");
    assert!(html.contains("help&lt;b&gt;") && !html.contains("<b>") && !html.contains("<Notes>"));
    let junit = rig.folder.read("junit.xml");
    let junit = roxmltree::Document::parse(&junit).unwrap();
    let failures: Vec<_> = junit
        .descendants()
        .filter(|it| it.has_tag_name("failure"))
        .collect();
    assert_eq!(
        failures
            .iter()
            .map(|it| it.attribute("message"))
            .collect::<Vec<_>>(),
        [Some(reason)]
    );
}

#[test]
fn a_broken_action_costs_only_the_checks_behind_it() {
    let rig =
        Rig::new(|_, command| refuse("element not interactable").filter(|_| command == "tap note"));
    let report = rig
        .folder
        .json(&rig.run("android", "--features rotate,back"));
    assert_eq!(checks(&report, "failed"), ["open from list to note: open"]);
    assert_eq!(
        checks(&report, "not_run"),
        ["rotate on note: ", "back from note to list: "]
    );
    assert_eq!(checks(&report, "passed").len(), 3);
}

#[test]
fn a_tap_that_does_nothing_fails_so_that_no_check_passes_on_the_wrong_screen() {
    let rig = Rig::new(|_, command| (command == "tap help").then(|| answer(200, Value::Null)));
    let answer = rig.folder.mobile(&rig.run("android", "--features rotate"));
    answer.expect(
        1,
        &[
            "FAILED ask from list to help",
            "the screen did not change to help",
            "1 not run",
        ],
    );
}

#[test]
fn a_failure_that_does_not_come_again_is_flaky() {
    let rig = Rig::new(|phone, command| {
        if command == "rotate" && phone.count("rotate") == 1 {
            phone.title = "!".into();
        }
        None
    });
    let answer = rig.folder.mobile(&rig.run("android", "--features rotate"));
    answer.expect(0, &["FLAKY rotate on list", "2 passed, 0 failed, 1 flaky"]);
}

#[test]
fn a_change_that_also_comes_without_the_feature_is_no_failure() {
    // The first two sessions meet the change during the feature, and the third while it is idle.
    let rig = Rig::new(|phone, command| {
        if phone.screens.is_empty() && (command == "rotate" || phone.count("start") == 3) {
            phone.title.push('.');
        }
        None
    });
    rig.folder
        .mobile(&rig.run("android", "--features rotate"))
        .expect(0, &["3 passed, 0 failed\n"]);
}

#[test]
fn without_back_the_run_finds_another_way() {
    let rig = Rig::new(|_, command| refuse("unknown method").filter(|_| command == "back"));
    let answer = rig
        .folder
        .mobile(&rig.run("android", "--features rotate,back"));
    answer.expect(0, &["2 skipped (back): it is refused", "3 passed"]);
}

#[test]
fn a_run_in_which_everything_is_skipped_is_no_success() {
    let rig = Rig::new(|_, _| None);
    rig.folder
        .mobile(&rig.run("ios", "--features menu"))
        .expect(2, &["3 skipped", "nothing was tested"]);
}

#[test]
fn a_driver_that_dies_leaves_a_report_of_what_ran() {
    let rig = Rig::new(|phone, _| (phone.count("rotate") > 2).then_some(None));
    let answer = rig
        .folder
        .mobile(&rig.run("android", "--features rotate --html report.html"));
    answer.expect(2, &["1 passed, 0 failed, 2 not run", "does not answer"]);
    assert!(
        rig.folder
            .read("report.html")
            .contains("The run stopped early")
    );
}
