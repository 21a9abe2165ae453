//! Says which formats each command prints. Its help lists those, and any other is refused.

use anyhow::Result;
use clap::{
    Arg, ArgMatches, Command, ValueEnum,
    builder::{PossibleValuesParser, TypedValueParser},
};

use super::output::Format::{self, Csv, Dot, Html, Json, Junit, Markdown, Svg, Table};

/// A row for each command, by the words that name it. One with no formats has no `--format`.
const FORMATS: &[(&str, &[Format])] = &[
    ("demo", &[Table, Json]),
    ("interface", &[Table, Json, Markdown, Csv]),
    ("check", &[Table, Json, Markdown, Csv]),
    ("conflicts", &[Table, Json, Markdown, Csv, Dot, Html]),
    ("plan", &[Table, Json, Markdown, Csv, Html]),
    ("steps", &[Table, Json, Markdown, Csv]),
    ("deps", &[Table, Json, Markdown, Csv, Dot]),
    ("mine", &[Table, Json, Markdown, Csv]),
    ("evaluate", &[Table, Json, Markdown, Csv, Svg]),
    ("train", &[]),
    ("results", &[]),
    ("mobile explore", &[Table, Json]),
    ("mobile generate", &[Table, Json, Markdown, Csv, Dot]),
    ("mobile run", &[Table, Json, Html, Junit]),
    ("locators record", &[Table, Json, Markdown, Csv]),
    ("locators repair", &[Table, Json, Html]),
    ("locators review", &[Table, Json]),
    ("locators evaluate", &[Table, Json, Markdown, Csv]),
    ("completions", &[]),
    ("man", &[]),
];

/// The id of the global `--format`.
const OPTION: &str = "format";

/// Gives each command of `taiti` a `--format` whose help lists only that command's formats.
pub fn list_in_help(taiti: Command) -> Command {
    let global = taiti
        .get_arguments()
        .find(|argument| argument.get_id() == OPTION)
        .expect("taiti has a --format")
        .clone();
    with_own_options(taiti, &[], &global)
}

/// Refuses a format that the chosen command does not print, before any work is done.
pub fn require(format: Format, matches: &ArgMatches) -> Result<()> {
    let commands = std::iter::successors(matches.subcommand(), |(_, inner)| inner.subcommand());
    let words: Vec<_> = commands.map(|(name, _)| name).collect();
    match &formats_of(&words)[..] {
        [] => format.require(&[Format::default()]),
        formats => format.require(formats),
    }
}

/// Clap hands a global option down only to the commands that have none with its id, and still
/// shares the value among them. So `--format` may stand before or after a command's name.
fn with_own_options(parent: Command, words: &[&str], global: &Arg) -> Command {
    parent.mut_subcommands(|command| {
        let name = command.get_name().to_owned();
        let words = [words, &[&name]].concat();
        let option = listing_only(global.clone(), &formats_of(&words));
        with_own_options(command, &words, global).arg(option)
    })
}

/// The other formats still parse, so that [`require`] refuses them alike wherever they stand.
fn listing_only(option: Arg, listed: &[Format]) -> Arg {
    let values = Format::value_variants()
        .iter()
        .filter_map(|format| Some(format.to_possible_value()?.hide(!listed.contains(format))));
    let parser = PossibleValuesParser::new(values).try_map(|name| Format::from_str(&name, true));
    option.value_parser(parser).hide(listed.is_empty())
}

/// The formats of a command, or of all the commands in a group such as `mobile`.
fn formats_of(words: &[&str]) -> Vec<Format> {
    let is_meant = |command: &str| Vec::from_iter(command.split(' ')).starts_with(words);
    FORMATS
        .iter()
        .filter(|(command, _)| is_meant(command))
        .flat_map(|(_, formats)| formats.iter().copied())
        .collect()
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_has_a_row() {
        fn check(command: &Command, name: &str) {
            let has_row = FORMATS.iter().any(|(row, _)| *row == name);
            assert!(
                has_row || command.has_subcommands(),
                "add `{name}` to FORMATS"
            );
            for inner in command.get_subcommands() {
                check(inner, format!("{name} {}", inner.get_name()).trim_start());
            }
        }
        check(&crate::cli::Arguments::command(), "");
    }
}
