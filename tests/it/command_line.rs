//! The habits of a command-line tool.

use std::{io, process::Stdio, thread, time::Duration};

use serde_json::json;

use crate::project::Project;

#[test]
fn help_has_examples_and_the_version_is_the_crates() {
    let project = Project::new("");
    for command in [
        "",
        "demo",
        "interface",
        "conflicts",
        "plan",
        "steps",
        "deps",
        "mine",
        "evaluate",
        "man",
    ] {
        let arguments = Vec::from_iter([command, "--help"].into_iter().filter(|it| !it.is_empty()));
        assert!(
            project.text(&arguments).contains("Examples:\n  taiti "),
            "{command}"
        );
    }
    assert_eq!(
        project.text(&["--version"]),
        concat!("taiti ", env!("CARGO_PKG_VERSION"), "\n")
    );
}

#[test]
fn completions_and_manual_pages_cover_the_commands() {
    let project = Project::new("");
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(
            project.text(&["completions", shell]).contains("stale-days"),
            "{shell}"
        );
    }
    let page = project.text(&["man"]);
    assert!(
        page.contains(".TH taiti 1") && page.contains("conflicts"),
        "{page}"
    );
    project.text(&["man", "--output=pages"]);
    let page = std::fs::read_to_string(project.path.join("pages/taiti-conflicts.1")).unwrap();
    assert!(page.contains("backlog"), "{page}");
}

#[test]
fn colour_is_only_for_a_terminal_and_no_color_wins() {
    let project = Project::new("");
    for arguments in [&["steps"][..], &["--nonsense"]] {
        let is_coloured = |variables: &[&str]| {
            let mut command = project.command(arguments);
            command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
            command
                .envs(variables.iter().map(|name| (name, "1")))
                .output()
                .unwrap()
                .stderr
                .contains(&0x1b)
        };
        assert!(!is_coloured(&[]));
        assert!(is_coloured(&["CLICOLOR_FORCE"]));
        assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
    }
}

#[test]
fn a_closed_pipe_is_success_and_leaves_a_gate_its_say() {
    let project = Project::demo();
    for (arguments, status) in [
        ("--help", 0),
        ("man", 0),
        ("completions bash", 0),
        ("deps --format dot", 0),
        ("interface --task T1 --format json", 0),
        ("conflicts --task T1 T2 --fail-on conflict", 1),
    ] {
        let (_, writer) = io::pipe().unwrap();
        let mut command = project.command(&Vec::from_iter(arguments.split(' ')));
        let ended = command
            .stderr(writer.try_clone().unwrap())
            .stdout(writer)
            .status()
            .unwrap();
        assert_eq!(ended.code(), Some(status), "{arguments}");
    }
}

/// The analysis handles no signal, so being killed is what Ctrl-C does to it.
#[test]
fn a_run_that_is_stopped_damages_nothing() {
    let project = Project::demo();
    let arguments = ["conflicts", "--task", "T1", "T2"];
    let expected = project.json(&[&arguments[..], &["--no-cache"]].concat());
    for milliseconds in [1, 5, 10, 20, 40, 80, 160, 320] {
        let mut child = project
            .command(&arguments)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        thread::sleep(Duration::from_millis(milliseconds));
        child.kill().and_then(|()| child.wait()).unwrap();
    }
    assert_eq!(project.json(&arguments), expected);
    assert_eq!(project.git("status --porcelain --ignored"), "");
    project.git("merge -q --no-edit T1");
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_a_clone_and_leaves_no_half_of_it() {
    use std::{io::Read, net::TcpListener, os::unix::process::CommandExt};

    let (project, silent) = (Project::new(""), TcpListener::bind("127.0.0.1:0").unwrap());
    let task = json!({ "repository": format!("git://{}/shop", silent.local_addr().unwrap()), "id": 1, "base": "a", "tip": "b" });
    project.write(&format!("//- corpus.json\n{}", json!({ "tasks": [task] })));
    let mut command = project.command(&["evaluate", "corpus.json", "--repos=clones", "--clone"]);
    // A shell's background job ignores Ctrl-C, and so would taiti if these tests were run as one.
    // SAFETY: `signal` may be called between a fork and an exec.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGINT, libc::SIG_DFL);
            Ok(())
        })
    };
    let mut child = command
        .process_group(0)
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let (mut connection, _) = silent.accept().unwrap();
    assert!(project.path.join("clones/shop.git").exists());

    // SAFETY: this only sends a signal, as a terminal does, to the group that the child leads.
    unsafe { libc::killpg(child.id().cast_signed(), libc::SIGINT) };
    assert!(!child.wait().unwrap().success());
    // The connection closes when git has ended.
    connection.read_to_end(&mut Vec::new()).unwrap();
    assert!(!project.path.join("clones/shop.git").exists());
}

#[cfg(unix)]
#[test]
fn control_characters_never_reach_the_terminal() {
    // Git forbids ESC in the name of a branch, but not the one-character form of `ESC [`.
    let (odd, branch) = ("\x1b[2J\x07\u{9b}2J", "task\u{9b}2J");
    let project = Project::new(&format!(
        "//- config/routes.rb\n//- app/models/{odd}.rb\nclass Order; Line; end\n//- app/models/line.rb\nclass Line; end
//- features/support/steps.rb\nWhen(/^I order/) {{ Order.create }}\n//- lib/{odd}.rb\nx = = )"
    ));
    for name in [branch, "other", "merged"] {
        let feature =
            format!("Feature: {odd}\nScenario: {name}{odd}\nWhen I order {odd}\nAnd {odd}");
        let model = format!("class Order; Line; '{name}'; end");
        project.branch(
            name,
            &format!(
                "//- features/{name}{odd}.feature\n{feature}\n//- app/models/{odd}.rb\n{model}"
            ),
        );
    }
    project.git("switch -q merged");
    project.git(&format!("commit -q --amend -m 'Order {odd}'"));
    project.git("switch -q main");
    project.git(&format!("merge -q --no-ff -m 'Merge {odd}' merged"));
    let why = format!("--why=app/models/{odd}.rb");
    for (arguments, formats) in [
        (
            &["interface", "--task", branch][..],
            "table json markdown csv",
        ),
        (&["interface", "--task", branch, &why], "table markdown"),
        (
            &["conflicts", "--branches"],
            "table json markdown csv dot html",
        ),
        (&["plan", "--branches"], "table"),
        (&["steps"], "table csv"),
        (&["deps"], "table dot"),
        (&["mine"], "table"),
        (&["interface", "--task=task"], "table"),
    ] {
        for format in formats.split(' ') {
            let (_, stdout, stderr) = project.run(&[arguments, &["--format", format]].concat());
            let shown = [stdout, stderr].concat();
            assert!(shown.contains("2J"), "{arguments:?} as {format}: {shown:?}");
            assert!(
                !shown.contains(|it: char| it.is_control() && it != '\n'),
                "{arguments:?}: {shown:?}"
            );
        }
    }
}
