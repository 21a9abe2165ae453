//! `taiti locators review`.

use super::{Project, edited};
use crate::docs::companions::example;

#[test]
#[ignore = "needs Chromium"]
fn just_the_chosen_findings_are_written_and_the_rest_can_follow() {
    let project = Project::new();
    let original = project.read("library.side");
    project.taiti(&project.old, "record library.side").exits(0);
    project.taiti(&project.new, "repair library.side").exits(0);

    project.follow(&project.new, &example("review"), &[]);
    let mut edits = vec![
        ("linkText=Help", "linkText=Reader's support"),
        ("css=#login_pass", "css=#session-password"),
    ];
    assert_eq!(project.read("library.side"), edited(&original, &edits));

    for (arguments, message) in [
        ("--accept 1", "written already"),
        ("--accept 2 --reject 2", "named twice"),
        ("--pick 2=9", "no candidate 9"),
        ("--write", "got no answer"),
    ] {
        project
            .taiti(&project.new, &format!("review {arguments}"))
            .exits(2)
            .says(message);
    }

    let asked = format!(
        "printf 'what\\nn\\ny\\nn\\nn\\nn\\nn\\nn\\n' | '{}' locators review --write",
        env!("CARGO_BIN_EXE_taiti")
    );
    project.run("sh", &project.new, &["-c", &asked]).exits(0);
    edits.push(("id=branch", "id=session-branch"));
    assert_eq!(project.read("library.side"), edited(&original, &edits));

    project.write("library.side", &original);
    project
        .taiti(&project.new, "review --reject 2 --write")
        .exits(2)
        .says("has changed since the repair");
}

#[test]
#[ignore = "needs Chromium"]
fn a_declined_candidate_can_be_picked() {
    let project = Project::new();
    project.write("a.side", &super::side(&["open | /", "click | id=go"]));
    project
        .taiti(&super::page("<button id=go>Go</button>"), "record a.side")
        .exits(0);
    let twins =
        super::page("<button class=top>Go</button><button class=bottom>Go</button><p>Far away</p>");
    let report = project
        .taiti(&twins, "repair a.side --format json")
        .exits(1)
        .json();
    assert_eq!(report["totals"]["declined"], 1);
    assert_eq!(report["findings"][0]["address"], twins.url(""));
    assert_eq!(
        report["findings"][0]["candidates"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    assert!(
        project
            .read(".taiti/locators/report.html")
            .contains("alt=\"The whole page\"")
    );

    project
        .taiti(&twins, "review --accept 1")
        .exits(2)
        .says("pick one of its candidates");
    project.taiti(&twins, "review --pick 1=2 --write").exits(0);
    assert!(project.read("a.side").contains("css=button.bottom"));
}

#[test]
fn there_must_have_been_a_repair() {
    let project = Project::new();
    project
        .taiti(&project.old, "review")
        .exits(2)
        .says("run `taiti locators repair` first");
}
