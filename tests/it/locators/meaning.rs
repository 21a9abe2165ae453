//! A check is repaired only when its element means the same, and a new locator holds for other data.

use super::{Output, Project, command, pages, side_project};

/// The old page, the new page, and a command.
type Case = (&'static str, &'static str, &'static str);

/// Runs every case in one browser, each on a page of its own.
fn repair(cases: &[Case]) -> (Project, Output) {
    let project = Project::new();
    let visit = |(index, (_, _, line)): (usize, &Case)| {
        [command(&format!("open | /p{index}")), command(line)]
    };
    project.write(
        "a.side",
        &side_project(&[cases.iter().enumerate().flat_map(visit).collect()]),
    );
    project
        .taiti(
            &pages(cases.iter().map(|(old, _, _)| *old)),
            "record a.side",
        )
        .exits(0);
    let new = pages(cases.iter().map(|(_, new, _)| *new));
    let output = project.taiti(&new, "repair a.side --write --format json");
    (project, output)
}

#[test]
#[ignore = "needs Chromium"]
fn a_check_is_never_repaired_into_another_check() {
    let cases = [
        (
            "<div class='alert alert-success'>Your order was accepted.</div>",
            "<div class='alert alert-danger'>Your order was declined.</div>",
            "verifyElementPresent | css=.alert-success",
        ),
        (
            "<p class='note ok'>Order 12</p>",
            "<p class='note error'>Order 12</p>",
            "verifyText | css=.ok | Order 12",
        ),
        (
            "<p id=gut>Zahlung erfolgreich</p>",
            "<p id=schlecht>Zahlung fehlgeschlagen</p>",
            "verifyElementPresent | id=gut",
        ),
        (
            "<a class=changelink href=/books>Change</a>",
            "<a class=viewlink href=/books>View</a>",
            "verifyElementPresent | css=a.changelink",
        ),
        (
            "<ul><li class=completed><label>Buy milk</label></ul>",
            "<ul><li><label>Buy milk</label></ul>",
            "verifyText | css=li.completed label | Buy milk",
        ),
        (
            "<b class='member gold'>Ann Lee</b>",
            "<b class='member silver'>Ann Lee</b>",
            "verifyElementPresent | css=.member.gold",
        ),
        (
            "<img class=mark alt=True src=icon-yes.svg width=9 height=9>",
            "<img class=mark alt=False src=icon-no.svg width=9 height=9>",
            "verifyElementPresent | css=img[alt=True]",
        ),
        (
            "<div data-state=shut><b id=menu>Menu</b></div>",
            "<div data-state=ajar><b id=menu>Menu</b></div>",
            "verifyElementPresent | xpath=//div[@data-state='shut']/b",
        ),
        (
            "<table><tr class=odd><td>Alpha<tr><td>Omega</table>",
            "<table><tr><td>Omega<tr><td>Alpha</table>",
            "verifyText | css=.odd td | Alpha",
        ),
        (
            "<a id=publish href=#/toggle>Publish</a>",
            "<a id=publish-toggle href=#/toggle>Unpublish</a>",
            "click | id=publish",
        ),
    ];
    let (project, output) = repair(&cases);
    let output = output.exits(1);
    let findings = output.findings();
    assert_eq!(findings.len(), cases.len(), "{findings:#?}");
    assert!(
        findings
            .iter()
            .all(|finding| finding.starts_with("declined")),
        "{findings:#?}"
    );
    assert_eq!(output.json()["diff"], "");
    assert!(project.read("a.side").contains("css=.alert-success"));
}

#[test]
#[ignore = "needs Chromium"]
fn a_new_locator_checks_what_the_old_one_did_and_names_no_record() {
    let cases = [
        (
            "<div id=flash class='alert alert-success'>Saved.</div>",
            "<div id=flash class='flash flash--success'>Saved!</div>",
            "assertElementPresent | css=.alert-success",
        ),
        (
            "<ul id=todos><li class=completed><label>Buy milk</label></ul>",
            "<ul id=tasks><li class=is-done><label>Buy milk</label></ul>",
            "assertText | css=li.completed label | Buy milk",
        ),
        (
            "<button id=menu aria-expanded=true>Menu</button>",
            "<button id=main-menu aria-expanded=true>Menu</button>",
            "assertElementPresent | css=#menu[aria-expanded=true]",
        ),
        (
            "<p class=box><a class=drop href=#/pets/7/drop>Drop</a></p><footer><a href=#/faq>Drop</a></footer>",
            "<div><a class=drop href=#/pets/7/drop>Drop</a></div><footer><a href=#/faq>Drop</a></footer>",
            "click | css=p.box a",
        ),
        (
            "<table id=pets><tr class=odd><td><a id=pet_7 href=#/pets/7>Rex</a><tr><td><a id=pet_9 href=#/pets/9>Tom</a></table>",
            "<table id=pets><tr><td><a id=pet_7 href=#/pets/7>Rex</a><tr><td><a id=pet_9 href=#/pets/9>Tom</a></table>",
            "click | css=.odd a",
        ),
        (
            "<a id=go href=#/a>Next step</a>",
            "<a id=go-on href=#/a>Next step</a>",
            "storeAttribute | id=go@href | address",
        ),
        (
            "<select id=land><option value=fr>France<option value=gb>UK</select>",
            "<select id=land><option value=fr>France<option value=gb>United Kingdom</select>",
            "select | id=land | label=UK",
        ),
    ];
    let (project, output) = repair(&cases);
    assert_eq!(
        output.exits(0).findings(),
        [
            "repaired css=.alert-success -> css=div.flash--success",
            "repaired css=li.completed label -> css=li.is-done label",
            "repaired css=#menu[aria-expanded=true] -> css=#main-menu[aria-expanded=true]",
            "repaired css=p.box a -> css=a.drop",
            "repaired css=.odd a -> css=#pets > tbody > tr:nth-of-type(1) > td > a",
            "repaired id=go -> id=go-on",
            "repaired label=UK -> label=United Kingdom",
        ]
    );
    assert!(project.read("a.side").contains("id=go-on@href"));
}

#[test]
#[ignore = "needs Chromium"]
fn a_locator_for_the_first_row_is_not_broken_by_a_new_row() {
    let (_, output) = repair(&[(
        "<ul><li><a href=#/pets/7>Rex</a><li><a href=#/pets/6>Tom</a></ul>",
        "<ul><li><a href=#/pets/8>Fido</a><li><a href=#/pets/7>Rex</a><li><a href=#/pets/6>Tom</a></ul>",
        "click | css=li:first-child a",
    )]);
    assert!(output.exits(0).findings().is_empty());
}
