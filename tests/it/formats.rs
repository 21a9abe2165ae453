//! Each command's help lists the formats that it takes, and no others.

use std::process::Command;

const ALL: [&str; 8] = [
    "table", "json", "markdown", "csv", "dot", "html", "svg", "junit",
];
const REFUSAL: &str = "this command has no `--format";

/// What taiti prints in a folder that is no repository, where no command has any work to do.
fn taiti(arguments: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("occupied"), "").unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_taiti"))
        .current_dir(folder.path())
        .env("GIT_CEILING_DIRECTORIES", folder.path().parent().unwrap())
        .args(arguments.split_whitespace())
        .output()
        .unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

/// Each command below `group`, with its help.
fn commands(group: &str) -> Vec<(String, String)> {
    let help = taiti(&format!("{group} -h"));
    let Some((_, listing)) = help.split_once("Commands:\n") else {
        return vec![(group.trim().to_owned(), help)];
    };
    listing
        .lines()
        .take_while(|line| !line.is_empty())
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !matches!(*name, "" | "help"))
        .flat_map(|name| commands(&format!("{group} {name}")))
        .collect()
}

fn listed(help: &str) -> Vec<&str> {
    let Some((_, option)) = help.split_once("--format <FORMAT>") else {
        return Vec::new();
    };
    let (_, values) = option.split_once("values:").unwrap();
    let (values, _) = values.split_once(']').unwrap();
    values.split(',').map(str::trim).collect()
}

/// Arguments that the command needs, and with which it fails soon after it has accepted a format.
fn failing_arguments(command: &str) -> &'static str {
    match command {
        "conflicts" | "plan" => "--backlog absent",
        "demo" => "occupied/demo",
        "mobile explore" => "--url file:///absent --chromedriver absent",
        "mobile run" => "absent --url file:///absent",
        "mobile generate" | "locators evaluate" | "locators record" | "locators repair" => "absent",
        _ => "",
    }
}

#[test]
fn help_and_behaviour_agree() {
    let commands = commands("");
    assert!(commands.len() >= 10);
    for (command, help) in commands {
        let listed = listed(&help);
        if listed.is_empty() {
            assert!(
                matches!(&*command, "completions" | "man" | "train" | "results"),
                "{help}"
            );
            continue;
        }
        let arguments = failing_arguments(&command);
        for format in ALL {
            let printed = taiti(&format!("{command} {arguments} --format {format}"));
            assert!(!printed.contains("Usage:"), "{command}: {printed}");
            assert_eq!(
                printed.contains(REFUSAL),
                !listed.contains(&format),
                "{command} --format {format}: {printed}"
            );
        }
    }
}

#[test]
#[cfg(feature = "gui")]
fn the_format_may_stand_before_or_after_any_word_of_the_command() {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("app.yml");
    std::fs::write(&model, "{start: home, states: {home: }}").unwrap();
    for line in [
        "@ mobile generate",
        "mobile @ generate",
        "mobile generate @",
    ] {
        let with = |format| {
            taiti(&format!(
                "{} {}",
                line.replace('@', format),
                model.display()
            ))
        };
        assert!(with("--format DOT").starts_with("digraph"), "{line}");
        assert!(with("--format junit").contains(REFUSAL), "{line}");
    }
}
