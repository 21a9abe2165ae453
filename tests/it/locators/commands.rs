//! Selenium IDE's commands, as its recorder writes them.

use serde_json::{Value, json};

use super::{Project, command, page, pages, side, side_project};

/// Records the commands, whose own assertions must all hold.
#[track_caller]
fn passes(body: &str, commands: &[&str]) {
    let project = Project::new();
    project.write("a.side", &side(&[&["open | /"], commands].concat()));
    project.taiti(&page(body), "record a.side").exits(0);
}

fn with(line: &str, key: &str, value: Value) -> Value {
    let mut command = command(line);
    command[key] = value;
    command
}

#[test]
#[ignore = "needs Chromium"]
fn fields_are_filled_as_selenium_ide_fills_them() {
    passes(
        "<form onsubmit='document.title = `sent ${q.value}`; return false'><input id=q><input required>\
         <input id=day type=date><input id=level type=range><input id=hue type=color><input id=at type=time>\
         <textarea id=notes></textarea><input id=box type=checkbox checked>\
         <select id=size><option value=s>Small<option value=xl>Very&nbsp;big</select>\
         <select id=many multiple><option selected>One<option>Two</select></form>",
        &[
            "type | id=day | 2029-11-05",
            "assertValue | id=day | 2029-11-05",
            "type | id=level | 70",
            "assertValue | id=level | 70",
            "type | id=hue | #336699",
            "assertValue | id=hue | #336699",
            "type | id=at | 17:45",
            "assertValue | id=at | 17:45",
            r"type | id=notes  | one\ntwo ",
            r"executeScript | return notes.value === 'one\ntwo' | has_two_lines",
            "assert | has_two_lines | true",
            r"select | id=size | label=regexp:Very\sbig",
            "assertSelectedValue | id=size | xl",
            "select | id=size | index=0",
            "assertSelectedLabel | id=size | Small",
            "select | id=size | label=mostly-equals:Very big",
            "assertValue | id=size | xl",
            "addSelection | id=many | Two",
            "addSelection | id=many | Two",
            "removeSelection | id=many | label=One",
            "assertSelectedLabel | id=many | Two",
            "uncheck | id=box",
            "assertNotChecked | id=box",
            "store | elm | tree.second-one",
            "sendKeys | id=q | ${tree.second-one}x${KEY_F2}${KEY_BACKSPACE}",
            "submit | css=form",
            "assertTitle | sent elm",
        ],
    );
}

#[test]
#[ignore = "needs Chromium"]
fn the_mouse_points_and_drags() {
    passes(
        "<style>div { width: 100px; height: 40px }</style><output id=log>-</output>\
         <div id=pad onclick='log.value = `${event.offsetX},${event.offsetY}`' onmouseover='tip.hidden = false'></div>\
         <div id=card draggable=true ondragstart='event.dataTransfer.setData(`text`, id)'>Card</div>\
         <div id=bin ondragover='return false' ondrop='log.value = event.dataTransfer.getData(`text`)'>Bin</div>\
         <div id=knob onmousedown='window.held = id'>Knob</div>\
         <div id=slot onmouseup='log.value = `${held} in ${id}`; held = ``' ondblclick='log.value = `twice`'></div><p id=tip hidden>Tip</p>",
        &[
            "waitForElementNotVisible | id=tip | 60000",
            "clickAt | id=pad | 10,15",
            "assertText | id=log | 10,15",
            "waitForElementVisible | id=tip | 60000",
            "dragAndDropToObject | id=card | id=bin",
            "assertText | id=log | card",
            "dragAndDropToObject | id=knob | id=slot",
            "assertText | id=log | knob in slot",
            "doubleClickAt | id=slot | 5,5",
            "assertText | id=log | twice",
            "mouseDownAt | id=knob | 3,3",
            "mouseMoveAt | id=slot | 3.5,3",
            "mouseUpAt | id=slot | 3,3",
            "assertText | id=log | knob in slot",
        ],
    );
}

#[test]
#[ignore = "needs Chromium"]
fn control_flow_and_variables() {
    passes(
        "<a id=home href=/start>Home</a><li>a<li>b<li>c<iframe srcdoc='<b>Inside</b>'></iframe>",
        &[
            "storeXpathCount | xpath=//li | items",
            "storeAttribute | id=home@href | trail",
            r#"storeJson | [{"n": 1}, {"n": 2}, {"n": 3}] | list"#,
            "forEach | list | item",
            "if | ${item}.n === 1",
            "store | ${trail} one | trail",
            "elseIf | ${item.n} === 2",
            "times | ${items}",
            "store | ${trail} two | trail",
            "end",
            "else",
            "store | ${trail} three | trail",
            "end",
            "end",
            "while | ${items} > 1",
            "executeScript | return ${items} - 1 | items",
            "end",
            "do",
            "executeAsyncScript | Promise.resolve(${items} * 3) | items",
            "repeatIf | ${items} < 5",
            "selectFrame | index=0",
            "storeText | css=b | inside",
            "selectFrame | relative=top",
            "assertElementNotPresent | css=b",
            "store | ${trail} ${items} ${inside} | trail",
            "assert | trail | /start one two two two three 9 Inside",
        ],
    );
}

#[test]
#[ignore = "needs Chromium"]
fn dialogs_windows_fallbacks_and_skipped_commands() {
    let site = pages([
        "<button id=warn onclick='alert(`Careful`)'>Warn</button>\
         <button id=ask onclick='textContent = confirm(`Sure?`)'>Ask</button>\
         <a name=more href=/p1 target=_blank>More</a><button id=wipe onclick='document.body.remove()'>Wipe</button>",
        "<h1>Second page</h1>",
    ]);
    let mut opener = with(
        "click | id=generated-81",
        "targets",
        json!([["id=generated-81", "id"], ["name=more", "name"]]),
    );
    opener["opensWindow"] = true.into();
    opener["windowHandleName"] = "tab".into();
    let commands = vec![
        command("open | /p0"),
        with("click | id=wipe", "skip", true.into()),
        command("storeWindowHandle | root"),
        opener,
        command("selectWindow | handle=${tab}"),
        command("assertText | css=h1 | Second page"),
        command("close"),
        command("selectWindow | handle=${root}"),
        command("chooseCancelOnNextConfirmation"),
        command("click | id=ask"),
        command("assertConfirmation | Sure?"),
        command("webdriverChooseCancelOnVisibleConfirmation"),
        command("assertText | id=ask | false"),
        command("click | id=warn"),
        command("assertAlert | Careful"),
        command("open | /p1"),
        command("assertText | css=h1 | Second page"),
        command("close"),
    ];
    let project = Project::new();
    project.write("a.side", &side_project(&[commands]));
    project
        .taiti(&site, "record a.side")
        .exits(0)
        .says("other `targets`");
    project
        .taiti(&site, "repair a.side")
        .exits(0)
        .says("no recorded locator is broken");
}

#[test]
#[ignore = "needs Chromium"]
fn an_unknown_command_or_an_endless_loop_costs_only_its_own_test() {
    let project = Project::new();
    let tests = [
        vec![command("open | /"), command("eyesCheckWindow")],
        vec![command("while | true | 3"), command("end")],
        vec![command("open | /"), command("click | id=go")],
    ];
    project.write("a.side", &side_project(&tests));
    let output = project
        .taiti(
            &page("<button id=go>Go</button>"),
            "record a.side --format csv",
        )
        .exits(1)
        .says("taiti cannot run `eyesCheckWindow` on line 13")
        .says("the loop has run 3 times");
    let results: Vec<_> = output
        .stdout
        .lines()
        .filter_map(|row| row.split(',').nth(2))
        .collect();
    assert_eq!(results, ["result", "skipped", "failed", "recorded"]);
}
