//! A made-up Rails repository. At scale 1 it has about as many files, scenarios, step definitions and
//! commits as otwarchive.

use std::{
    io::{BufWriter, Write},
    path::Path,
    process::{Command, Stdio},
};

use itertools::Itertools;

const RESOURCES: usize = 270;
const COMMITS: usize = 16_000;
const BRANCHES: usize = 5;
const ACTIONS: [&str; 4] = ["index", "show", "new", "edit"];

/// Builds it with a work tree, and describes its size.
pub fn repository(folder: &Path, scale: usize) -> String {
    let git = |arguments: &[&str]| {
        Command::new("git")
            .arg("-C")
            .arg(folder)
            .args(arguments)
            .stdin(Stdio::piped())
            .spawn()
            .unwrap()
    };
    std::fs::create_dir(folder).unwrap();
    git(&["init", "-q", "-b", "main"]).wait().unwrap();
    let mut import = git(&["fast-import", "--quiet"]);
    let mut stream = BufWriter::new(import.stdin.take().unwrap());
    let mut time = 1_500_000_000;
    let mut commit = |branch: &str, message: &str, files: &[(String, String)]| {
        time += 60;
        write!(
            stream,
            "commit refs/heads/{branch}\ncommitter bench <> {time} +0000\ndata {}\n{message}\n",
            message.len()
        )
        .unwrap();
        if branch != "main" {
            writeln!(stream, "from refs/heads/main").unwrap();
        }
        files.iter().for_each(|(path, text)| {
            writeln!(stream, "M 644 inline {path}\ndata {}\n{text}", text.len()).unwrap()
        });
    };

    let count = RESOURCES * scale;
    let routes = (0..count)
        .map(|it| {
            format!(
                "  namespace(:{}) {{ resources :{}s }}",
                word(it / 30),
                word(it)
            )
        })
        .join("\n");
    let routes = (
        "config/routes.rb".to_owned(),
        format!("Rails.application.routes.draw do\n{routes}\nend\n"),
    );
    commit(
        "main",
        "Start",
        &(0..count)
            .flat_map(|it| files(it, 0))
            .chain([routes])
            .collect_vec(),
    );
    let mut random = fastrand::Rng::with_seed(1);
    for version in 1..=(COMMITS + BRANCHES) * scale {
        let (resource, is_branch) = (random.usize(..count), version > COMMITS * scale);
        let mut all = files(resource, version);
        let mut changed = vec![all.swap_remove(random.usize(1..7))];
        changed.extend((is_branch || version % 10 == 0).then(|| all.swap_remove(0)));
        commit(
            &if is_branch {
                format!("topic-{version}")
            } else {
                "main".to_owned()
            },
            &format!("Improve {}s", word(resource)),
            &changed,
        );
    }
    drop(stream);
    assert!(
        import.wait().unwrap().success()
            && git(&["reset", "-q", "--hard"]).wait().unwrap().success()
    );
    format!(
        "{} files, {} scenarios, {} step definitions, {} commits, {} branches",
        count * 10,
        count * 7,
        count * 5,
        COMMITS * scale,
        BRANCHES * scale
    )
}

/// A pronounceable word that no other number has.
fn word(number: usize) -> String {
    let syllable = |it: usize| {
        format!(
            "{}{}",
            b"bdfgklmnprtv"[it % 12] as char,
            b"aeou"[it / 12 % 4] as char
        )
    };
    format!(
        "{}{}{}k",
        syllable(number),
        syllable(number / 48),
        syllable(number / 2_304)
    )
}

/// The files of one resource: its feature, then six application files, then the rest.
fn files(number: usize, version: usize) -> Vec<(String, String)> {
    let capital = |it: &str| it[..1].to_uppercase() + &it[1..];
    let (space, name, extra) = (word(number / 30), word(number), word(version % 997));
    let (module, class, other) = (
        capital(&space),
        capital(&name),
        capital(&word(number / 30 * 30)),
    );
    let scenario = |it: usize| {
        let (action, shown) = (
            ACTIONS[it % 4],
            if it == 0 { extra.clone() } else { word(it) },
        );
        format!(
            "  Scenario: A {name} shows {shown}\n    Given a {name} exists\n    When I open the {action} page of {name}s\n    Then the {name} list has \"{shown}\"\n"
        )
    };
    let pages = ACTIONS.map(|action| {
        format!(
            "When('I open the {action} page of {name}s') {{ visit \"/{space}/{name}s{}\" }}\n",
            if action == "new" { "/new" } else { "" }
        )
    });
    let steps = format!(
        "Given(/^a {name} exists$/) {{ {module}::{class}.create!(title: 'A') }}\n{}",
        pages.concat()
    );
    let methods = (0..15).map(|it| format!("    def {}_{name}(limit)\n      {other}.where(size: limit).map(&:title).join(', ')\n    end\n", word(it))).join("\n");
    let actions = ACTIONS
        .map(|action| format!("    def {action}\n      @{name}s = {class}.all\n    end\n"))
        .join("\n");
    let row =
        format!("<li><%= link_to '{name}', {space}_{name}s_path %> <%= @{name}s.size %></li>\n");
    let views = ACTIONS.map(|action| {
        (
            format!("app/views/{space}/{name}s/{action}.html.erb"),
            format!("<h1>{class} {action} {extra}</h1>\n{}", row.repeat(12)),
        )
    });
    let mut files = vec![
        (
            format!("features/{space}/{name}s.feature"),
            format!("Feature: {class}s\n{}", (0..7).map(scenario).join("\n")),
        ),
        (
            format!("app/models/{space}/{name}.rb"),
            format!("module {module}\n  class {class}\n    # {extra}\n{methods}  end\nend\n"),
        ),
        (
            format!("app/controllers/{space}/{name}s_controller.rb"),
            format!(
                "module {module}\n  class {class}sController\n    # {extra}\n{actions}  end\nend\n"
            ),
        ),
    ];
    files.extend(views);
    files.push((
        format!("features/step_definitions/{space}/{name}_steps.rb"),
        steps,
    ));
    files.push((
        format!("spec/models/{space}/{name}_spec.rb"),
        format!("RSpec.describe {module}::{class}\n"),
    ));
    files.push((
        format!("app/assets/{space}/{name}s.css"),
        format!(".{name} {{}}\n"),
    ));
    files
}
