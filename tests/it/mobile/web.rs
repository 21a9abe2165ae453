//! The inspections, what a reload may lose, and the newer actions, on small pages in real Chromium.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use itertools::Itertools;
use serde_json::Value;

use super::Folder;
use crate::server::Server;

pub const HEAD: &str =
    r#"<!doctype html><meta name="viewport" content="width=device-width, initial-scale=1">"#;

/// Serves each page, and runs a model that opens it from an empty one. Where a page has an element
/// `#go`, that is tapped, and the feature is tried afterwards.
fn run(feature: &str, pages: &[(&str, &str)]) -> Value {
    let folder = Folder::new(&[("index.html", &format!("{HEAD}<p>Start"))]);
    let exempt = format!("{{exempt: [{feature}]}}");
    let (mut states, mut actions) = (format!("  start: {exempt}\n"), String::new());
    for (name, page) in pages {
        folder.write(&format!("{name}.html"), &format!("{HEAD}{page}"));
        let first = if page.contains("id=go") {
            states += &format!("  {name}-before: {exempt}\n");
            actions +=
                &format!("- {{from: {name}-before, to: {name}, name: tap, locator: id=go}}\n");
            format!("{name}-before")
        } else {
            name.to_string()
        };
        states += &format!("  {name}: {{screen: {first}}}\n");
        actions +=
            &format!("- {{from: start, to: {first}, name: open-{name}, open: {name}.html}}\n");
    }
    folder.write(
        "app.yml",
        &format!("start: start\nstates:\n{states}actions:\n{actions}"),
    );
    let server = Server::files(folder.path(""));
    folder.json(&format!(
        "run app.yml --features {feature} --watch 0.05 --url {}",
        server.url("")
    ))
}

/// "title: first reason" of each check that did not pass.
fn alarms(report: &Value) -> Vec<String> {
    assert!(report["error"].is_null(), "{report:#}");
    let checks = report["checks"].as_array().unwrap().iter();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    checks
        .filter(|check| check["status"] != "passed")
        .map(|check| format!("{}: {}", text(&check["title"]), text(&check["reasons"][0])))
        .sorted()
        .collect()
}

#[test]
#[ignore = "needs Chromium"]
fn each_inspection_finds_its_faults() {
    let turned = |css: &str, body: &str| {
        format!("<style>@media (orientation: landscape) {{ {css} }}</style>{body}")
    };
    let form = "<p style='height: 500px'>A long form</p><button id=save>Save</button>";
    let bar = "<div id=bar style='position: fixed; inset: auto 0 0; height: 200px; background: red'></div>";
    let report = run(
        "rotate",
        &[
            ("a", &turned("body { display: none }", form)),
            (
                "b",
                &turned(
                    "main { display: none }",
                    "<h1>Shop</h1><main>Tea, coffee and cake</main>",
                ),
            ),
            (
                "c",
                &turned("html, body { height: 100%; overflow: hidden }", form),
            ),
            ("d", &turned("button { display: none }", form)),
            ("e", &turned("p { width: 732px }", form)),
            ("f", "<div><p id=wide style='width: 452px'>Wide</p></div>"),
            ("g", &format!("{form}{bar}")),
            ("h", "<p>Chart<script>draw()</script>"),
            (
                "i",
                "<p>Map<script>screen.orientation.onchange = () => Promise.reject(new Error('lost'))</script>",
            ),
        ],
    );
    assert_eq!(
        alarms(&report),
        [
            "overflow on f: #wide makes the page 100 px wider than the screen",
            r#"reach on g: #save "Save" is out of reach: it is covered by #bar"#,
            "rotate on a: once turned, the screen is blank",
            "rotate on b: once turned, 4 of the page's 5 words are gone",
            r#"rotate on c: once turned, #save "Save" is out of reach: it is off the screen, where no scrolling leads"#,
            r#"rotate on d: once turned, #save "Save" is out of reach: it is no longer drawn"#,
            "rotate on e: once turned, <p> makes the page 100 px wider than the screen",
            "rotate on i: Uncaught Error: lost (/i.html:1)",
            "script-errors on h: Uncaught ReferenceError: draw is not defined (/h.html:1)",
        ]
    );
}

#[test]
#[ignore = "needs Chromium"]
fn ordinary_responsive_design_passes_the_inspections() {
    let page = "<style>nav { display: none } @media (min-width: 600px) { nav { display: block } #menu { display: none } }</style>
        <a href=#main style='position: absolute; left: -999px'>Skip</a>
        <header style='position: sticky; top: 0; height: 60px; background: white'>
          <button id=menu>Menu</button><nav><a href=/>Home</a></nav></header>
        <aside style='position: fixed; top: 0; left: 0; translate: -100%'><a href=/help>Help</a></aside>
        <div style='overflow-x: auto'><p style='width: 900px; text-align: right'><a href=/last>Last column</a></div>
        <div style='overflow: hidden; height: 0'><a href=/folded>Folded</a></div>
        <p style='height: 900px'><img src=missing.png></p><a href=/terms>Terms</a>
        <div class=cookie-banner style='position: fixed; inset: auto 0 0; height: 90px; background: grey'>Cookies</div>
        <script>console.error('only logged')</script>";
    // Nothing marks this as a dialog, and its backdrop is no element of its own.
    let picker = "<style>#days::before { content: ''; position: fixed; inset: 0 }</style><a href=/>Home</a>
        <div id=days style='position: fixed; inset: 40%'><button style='position: relative'>Today</button></div>";
    let report = run("rotate", &[("page", page), ("picker", picker)]);
    assert_eq!(alarms(&report), [""; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_kill_may_lose_messages_popups_and_folds_but_nothing_else() {
    let once = |markup: &str| {
        format!(
            "<script>if (!sessionStorage.seen) document.write('{markup}'); sessionStorage.seen = 1</script><h1>Notes</h1>"
        )
    };
    let fold = "<h1>Form</h1><a id=go href=# onclick='more.hidden = false; this.text = `Hide`; return false'>Show</a>
        <div id=more hidden><p>Advanced</p></div><p>End";
    let draft = "<h1>Form</h1><button id=go onclick='box.show(); note.value = `tea`'>New</button>
        <dialog id=box><input id=note autocomplete=off></dialog>";
    let report = run(
        "kill",
        &[
            ("flash", &once("<p class=notice>Saved</p>")),
            (
                "popup",
                "<h1>Notes</h1><button id=go onclick='box.showModal()'>Info</button><dialog id=box>Version 1</dialog>",
            ),
            (
                "details",
                "<h1>Notes</h1><details><summary id=go>Filters</summary>Old</details><p>End",
            ),
            ("fold", fold),
            ("cart", &once("<p id=cart>Two items</p>")),
            ("draft", draft),
            (
                "wizard",
                "<h1>Order</h1><p id=one><button id=go onclick='one.hidden = true; two.hidden = false'>Next</button><p id=two hidden>Pay",
            ),
        ],
    );
    let alarms = alarms(&report);
    let titles = alarms
        .iter()
        .map(|alarm| alarm.split_once(':').unwrap().0)
        .collect_vec();
    assert_eq!(
        titles,
        ["kill on cart", "kill on draft", "kill on wizard"],
        "{alarms:#?}"
    );
    assert_eq!(report["summary"]["failed"], 3);
}

#[test]
#[ignore = "needs Chromium"]
fn a_kill_on_the_answer_to_a_form_is_skipped_and_sends_nothing_again() {
    let posts = Arc::new(AtomicUsize::new(0));
    let counter = posts.clone();
    let server = Server::new(move |request| {
        let body = if request.method == "POST" {
            counter.fetch_add(1, Ordering::SeqCst);
            "<p>Thank you"
        } else {
            "<form method=post><button id=send>Send</button></form>"
        };
        // With this header, which pages behind a login often have, the browser keeps no copy.
        let headers = "text/html\r\nCache-Control: no-store";
        Some((200, headers, format!("{HEAD}{body}").into_bytes()))
    });
    let model = "
start: form
states: { form: , sent: }
actions: [{ from: form, to: sent, name: send, locator: id=send }]";
    let url = server.url("");
    Folder::new(&[("app.yml", model)])
        .mobile(&format!(
            "run app.yml --features kill --watch 0.05 --url {url}"
        ))
        .expect(
            0,
            &["the answer to a form", "1 passed, 0 failed, 1 skipped"],
        );
    assert_eq!(posts.load(Ordering::SeqCst), 1);
}

#[test]
#[ignore = "needs Chromium"]
fn an_action_chooses_an_option_or_swipes_and_a_typed_secret_is_concealed() {
    let page = format!(
        "{HEAD}<input id=key><select id=size onchange='said.textContent = this.value'><option>Small<option value=big>Large</select>
        <p id=said></p><p id=card style='height: 200px; touch-action: none'>Card</p><script>
          let start;
          card.addEventListener('touchstart', (event) => start = event.touches[0].clientX);
          card.addEventListener('touchend', (event) => {{
            said.textContent = event.changedTouches[0].clientX < start - 100 ? 'left' : 'other';
            throw new Error('cannot send ' + encodeURIComponent(key.value));
          }});
        </script>"
    );
    let model = "
start: a
states: { a: { exempt: [pause] }, b: { shows: text=big, exempt: [pause] }, c: { shows: text=left } }
actions:
  - { from: a, to: b, name: choose, fill: [{ locator: id=key, env: TAITI_TEST_SECRET }], locator: id=size, select: Large }
  - { from: b, to: c, name: flick, locator: id=card, swipe: left }
";
    let folder = Folder::new(&[("index.html", &page), ("app.yml", model)]);
    let answer = folder.mobile("run app.yml --features pause --watch 0.05 --url index.html");
    answer.expect(
        1,
        &[
            "FAILED script-errors on c",
            "cannot send [secret] (",
            "choose, flick, script-errors",
            "1 passed, 1 failed",
        ],
    );
}
