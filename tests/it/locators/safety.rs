//! What must never happen: an edit on an unchanged site, a leak, or a report that hides a failure.

use std::{
    fs,
    sync::atomic::{AtomicBool, Ordering},
};

use super::{Project, command, fixture, html, page, pages, side, side_project};
use crate::server::Server;

#[test]
#[ignore = "needs Chromium"]
fn an_open_waits_for_what_the_last_click_began() {
    // The form is sent a moment after its click, and only after a request of its own.
    let is_signed_in = AtomicBool::new(false);
    let site = Server::new(move |request| match (&*request.method, &*request.path) {
        ("POST", "/session") => {
            is_signed_in.store(true, Ordering::SeqCst);
            html("Signed in")
        }
        (_, "/desk") if is_signed_in.swap(false, Ordering::SeqCst) => {
            html("<button id=save>Save</button>")
        }
        _ => html(
            "<form method=post action=/session><button id=enter type=button \
             onclick='setTimeout(() => fetch(`/token`).then(() => form.submit()), 400)'>Save me</button></form>",
        ),
    });
    let project = Project::new();
    project.write(
        "a.side",
        &side(&[
            "open | /",
            "click | id=enter",
            "open | /desk",
            "click | id=save",
        ]),
    );
    project.taiti(&site, "record a.side").exits(0);
    project
        .taiti(&site, "repair a.side")
        .exits(0)
        .says("no recorded locator is broken");
}

#[test]
#[ignore = "needs Chromium"]
fn nothing_is_taken_from_another_page_but_a_page_may_move() {
    let settings = |id: &str| format!("<h1>Settings</h1><button id={id}>Save</button>");
    let link = |to: &str| format!("<a id=go href=/{to}>Go</a>");
    let project = Project::new();
    project.write(
        "a.side",
        &side(&["open | /p0", "click | id=go", "click | id=save"]),
    );
    project
        .taiti(&pages([&*link("p1"), &settings("save")]), "record a.side")
        .exits(0);

    let elsewhere = pages([
        &*link("p2"),
        "",
        "<h1>Sign in</h1><button id=save-login>Save</button>",
    ]);
    let output = project
        .taiti(&elsewhere, "repair a.side --format json")
        .exits(1);
    assert_eq!(output.findings(), ["declined id=save -> nothing"]);
    assert_eq!(output.json()["findings"][0]["problem"], "wrong_page");

    // A site may also show its sign-in form at the address that was asked for.
    let in_its_place = pages([
        &*link("p1"),
        "<h1>Sign in</h1><button id=save-login>Enter</button>",
    ]);
    let output = project
        .taiti(&in_its_place, "repair a.side --format json")
        .exits(1);
    assert_eq!(output.json()["findings"][0]["problem"], "wrong_page");

    let moved = pages([&*link("p2"), "", &settings("save-all")]);
    let output = project
        .taiti(&moved, "repair a.side --format json")
        .exits(0);
    assert_eq!(output.findings(), ["repaired id=save -> id=save-all"]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_typed_value_reaches_no_recording_report_or_message() {
    let site = page(
        "<input id=key type=password oninput='echo.textContent = `Key ${value}`; \
         back.href = `/?next=${encodeURIComponent(`/?q=${encodeURIComponent(value)}`)}`'>\
         <p id=echo></p><a id=back>Back</a>",
    );
    let secret = "qu1nce \"&\" m3dlar";
    let typing = [
        command("open | /"),
        command(&format!("type | id=key | {secret}")),
    ];
    let test = |line: String| {
        [
            &typing[..],
            &[command("mouseOver | id=back"), command(&line)],
        ]
        .concat()
    };
    let project = Project::new();
    let tests = |ending: &str| {
        side_project(&[
            test(format!("assertValue | id=key | {secret}{ending}")),
            test(format!("assertText | id=echo | Key {secret}{ending}")),
        ])
    };
    project.write("a.side", &tests(""));
    project.taiti(&site, "record a.side").exits(0);
    project.write("a.side", &tests(" too"));
    let output = project
        .taiti(&site, "repair a.side --format json")
        .exits(1)
        .says("found \"Key ▒\"");
    let everything = [project.stored(), output.stdout, output.stderr].concat();
    assert!(everything.contains("next="));
    assert!(
        !everything.contains("qu1nce") && !everything.contains("m3dlar"),
        "{everything}"
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_test_that_fails_with_sound_locators_is_in_the_report() {
    let project = Project::new();
    project.write("a.side", &side(&["open | /", "assertText | id=sum | 42"]));
    project
        .taiti(&page("<b id=sum>42</b>"), "record a.side")
        .exits(0);
    let output = project
        .taiti(&page("<b id=sum>41</b>"), "repair a.side --format html")
        .exits(1);
    for told in [&output.stdout, &output.stderr] {
        assert!(
            told.contains("1 still failing") && told.contains("41"),
            "{told}"
        );
        assert!(!told.contains("is broken"), "{told}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_recording_of_the_first_release_still_repairs() {
    let project = Project::new();
    for (from, to) in [
        ("notes.side", "notes.side"),
        (
            "recordings/notes.side-78206d6f.json",
            ".taiti/locators/notes.side-78206d6f.json",
        ),
    ] {
        project.write(
            to,
            &fs::read_to_string(fixture("../released/locators").join(from)).unwrap(),
        );
    }
    let site = |id: &str| {
        page(&format!(
            "<input id=title name=title><button id={id}>Save</button><button id=discard>Discard</button>"
        ))
    };
    project
        .taiti(&site("save-note"), "repair notes.side --write")
        .exits(0);
    // The recording has been rewritten by now, and must have lost nothing.
    project
        .taiti(&site("save-it"), "repair notes.side --write")
        .exits(0);
    assert!(project.read("notes.side").contains("id=save-it"));
}
