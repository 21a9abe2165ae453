//! The kitchen timer, and other pages, in real Chromium.

use std::{fs, process::Command};

use super::{Answer, Folder, path};
use crate::{
    docs::companions::{example, furnish},
    server::Server,
};

#[test]
#[ignore = "needs Chromium"]
fn each_bug_is_found_and_none_hides_another() {
    let folder = Folder::new(&[]);
    furnish(&folder.path(""));
    // The page shows the first failure's reasons, and the counts.
    let answer = folder.follow(&example("seven-bugs"), &[]);
    answer.expect(1, &[]);
    let after = |lead| {
        answer
            .stdout
            .lines()
            .filter_map(move |line| line.strip_prefix(lead))
    };
    let titles = after("FAILED ").map(|line| line.split_once(" (").unwrap().0);
    assert_eq!(
        titles.zip(after("  to reproduce: ")).collect::<Vec<_>>(),
        [
            ("rotate on mainTimers", "rotate"),
            ("scroll on info", "infoMenu, scroll"),
            ("zoom-out on preferences", "prefMenu, zoom-out"),
            ("back from preferences to mainTimers", "prefMenu, back"),
            ("pause on donation", "donateMenu, pause"),
            ("zoom-in on donation", "donateMenu, zoom-in"),
            ("kill on timerRunning", "startStop, kill"),
        ],
        "{}",
        answer.stdout
    );
    assert_eq!(
        folder.read("report.html").matches("data:image/png").count(),
        3 * 7
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_correct_app_raises_no_alarm_ten_times_in_a_row() {
    let (folder, server) = (
        Folder::new(&[]),
        Server::files(path("corpus/kitchen-timer")),
    );
    folder
        .mobile("generate timer.yml -o suite.json")
        .expect(0, &[]);
    for _ in 0..10 {
        let answer = folder.follow(
            &example("web"),
            &[("http://localhost:3000", &server.url(""))],
        );
        answer.expect(0, &["33 passed, 0 failed, 5 skipped\n"]);
    }
}

/// Separate pages with links and a form, as a Rails app has, and much that moves by itself.
#[test]
#[ignore = "needs Chromium"]
fn a_site_with_page_loads_forms_and_animations_raises_no_alarm() {
    let head =
        r#"<!doctype html><meta name="viewport" content="width=device-width, initial-scale=1">"#;
    let home = format!(
        r#"{head}<style>@keyframes turn {{ to {{ rotate: 1turn }} }}</style>
        <p style="width: 2em; animation: turn 3s infinite">|</p> <canvas width="200" height="20"></canvas>
        <p class="advert"></p>
        <form action="form.html"><input name="q"><input type="password" id="secret"><input type="submit" value="Go"></form>
        <p style="margin-top: 900px"><a href="about.html">It's "here"</a></p>
        <script>
          document.querySelector(".advert").textContent = Math.random();
          const pen = document.querySelector("canvas").getContext("2d");
          let x = 0;
          setInterval(() => {{ pen.clearRect(0, 0, 200, 20); pen.fillRect(x = (x + 7) % 190, 0, 10, 20) }}, 300);
        </script>"#
    );
    // The second page comes as Turbo brings one: late, and without a page load.
    let about = format!(
        r#"{head}<h1>About</h1><button hidden>More</button><button>More</button><script>
          const draw = () => document.querySelector("h1").textContent = history.state ?? "About";
          onclick = () => setTimeout(() => {{ history.pushState("More", ""); draw() }}, 1500);
          onpopstate = onpageshow = draw;
        </script>"#
    );
    let model = r#"
start: home
ignore: [css=.advert]
states: { home: , typed: { screen: home }, results: { shows: text=Results }, about: , more: }
actions:
  - { from: home, name: about, to: about, locator: "text=It's \"here\"" }
  - { from: about, name: more, to: more, locator: text=More }
  - { from: home, name: type, to: typed, locator: name=q, text: tea }
  - { from: typed, name: go, to: results, fill: [{ locator: id=secret, text: pw }], locator: text=Go }
"#;
    let results = format!("{head}<h1>Results</h1>");
    let folder = Folder::new(&[
        ("index.html", &home),
        ("about.html", &about),
        ("form.html", &results),
        ("site.yml", model),
    ]);
    let server = Server::files(folder.path(""));
    let answer = folder.mobile(&format!(
        "run site.yml --features back,rotate,kill --url {}",
        server.url("")
    ));
    answer.expect(0, &["13 passed, 0 failed\n"]);
    let answer = folder.mobile(&format!("run site.yml --url {}", server.url("missing")));
    answer.expect(2, &["cannot start the app: its page gave HTTP 404"]);
}

/// The processes that were started from `folder`, by id and name.
#[cfg(target_os = "linux")]
fn processes(folder: &Folder) -> Vec<(String, String)> {
    let here = folder.path("").canonicalize().unwrap();
    let ours = fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter(|it| it.path().join("cwd").read_link().is_ok_and(|it| it == here));
    ours.filter_map(|it| {
        Some((
            it.file_name().into_string().ok()?,
            fs::read_to_string(it.path().join("comm")).ok()?,
        ))
    })
    .collect()
}

#[test]
#[ignore = "needs Chromium"]
#[cfg(target_os = "linux")]
fn no_process_or_file_is_left_when_the_driver_dies_or_taiti_is_stopped() {
    use std::{process::Stdio, sync::mpsc, thread, time::Duration};

    for (victim, signal, message) in [
        ("chromedriver", "KILL", Some("chromedriver does not answer")),
        ("taiti", "INT", Some("interrupted")),
        ("taiti", "KILL", None),
    ] {
        let (sender, requests) = mpsc::channel();
        let server = Server::new(move |_| {
            sender
                .send(())
                .ok()
                .map(|()| (200, "text/html", b"<p>Hello".to_vec()))
        });
        let folder = Folder::new(&[("app.yml", "{start: home, states: {home: }}")]);
        let mut command = folder.command(&format!(
            "run app.yml --watch 30 --junit junit.xml --url {}",
            server.url("")
        ));
        let temporary = tempfile::tempdir().unwrap();
        let child = command
            .env("TMPDIR", temporary.path())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        requests.recv_timeout(Duration::from_secs(120)).unwrap();
        let (id, _) = processes(&folder)
            .into_iter()
            .find(|it| it.1.trim() == victim)
            .unwrap();
        assert!(
            Command::new("sh")
                .args(["-c", r#"kill -s "$0" "$1""#, signal, &id])
                .status()
                .unwrap()
                .success()
        );
        let output = child.wait_with_output().unwrap();
        if let Some(message) = message {
            Answer::from(output).expect(2, &[message, "7 not run"]);
            assert_eq!(folder.read("junit.xml").matches("<error ").count(), 7);
        }
        let is_gone = |_| {
            processes(&folder).is_empty() || {
                thread::sleep(Duration::from_millis(100));
                false
            }
        };
        assert!((0..300).any(is_gone), "{:?}", processes(&folder));
        assert_eq!(
            fs::read_dir(temporary.path()).unwrap().count(),
            0,
            "{victim} {signal}"
        );
    }
}
