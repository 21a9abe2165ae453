//! Compares our routes and inflections with those of real Rails.
//!
//! Each folder of `tests/fixtures/routes` is an application.

use std::{
    fs,
    io::{Seek, Write},
    path::{Path, PathBuf},
    process::Command,
};

use itertools::{Itertools, iproduct};
use serde::de::DeserializeOwned;
use taiti::internals::{
    inflector::Inflector,
    routes::{RouteFile, Routes, Verb, Verbs},
    ruby::Ruby,
};

const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests");

fn ask_rails<T: DeserializeOwned>(arguments: &[&str], input: &str) -> T {
    let mut stdin = tempfile::tempfile().unwrap();
    stdin
        .write_all(input.as_bytes())
        .and_then(|()| stdin.rewind())
        .unwrap();
    let mut ruby = Command::new("ruby");
    ruby.arg("-Eutf-8")
        .arg(format!("{TESTS}/it/rails_oracle.rb"))
        .args(arguments)
        .stdin(stdin);
    let output = ruby.output().expect("Ruby is installed");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .sorted()
}

fn files_under(path: PathBuf) -> Vec<String> {
    if path.is_dir() {
        entries(&path).flat_map(files_under).collect()
    } else {
        vec![path.display().to_string()]
    }
}

fn parse(path: &str) -> Ruby {
    Ruby::parse(&fs::read_to_string(path).unwrap())
}

#[test]
#[ignore = "needs Ruby and ActionPack"]
fn routes_equal_those_of_rails() {
    let mut differences = Vec::new();
    let (mut route_count, mut request_count) = (0, 0);
    for application in entries(&Path::new(TESTS).join("fixtures/routes")) {
        let mut paths = files_under(application);
        paths.sort_by_key(String::len);
        let parsed = paths.iter().map(|path| parse(path)).collect_vec();
        let files = paths
            .iter()
            .zip(&parsed)
            .map(|(path, ruby)| RouteFile { path, ruby })
            .collect_vec();
        let routes = Routes::draw(&files, &Inflector::default());
        differences.extend(routes.diagnostics().iter().map(ToString::to_string));

        let roots = paths
            .iter()
            .map(String::as_str)
            .filter(|path| path.ends_with("config/routes.rb"));
        let (expected, requests): (Vec<String>, Vec<[String; 3]>) =
            ask_rails(&["routes"].into_iter().chain(roots).collect_vec(), "");
        // Rails keeps `direct` helpers apart from its routes.
        let ours = routes
            .all()
            .iter()
            .filter(|route| route.verbs != Verbs::NONE)
            .map(ToString::to_string);
        let wrong = ours
            .zip_longest(expected.iter().cloned())
            .filter(|pair| pair.as_ref().left() != pair.as_ref().right());
        differences.extend(
            wrong
                .take(5)
                .map(|pair| format!("{}: ours, Rails': {pair:?}", paths[0])),
        );
        for [verb, path, target] in &requests {
            let found = routes.recognize(Verb::parse(verb).unwrap(), path);
            let ours = found.map_or("none".to_owned(), |route| route.target.to_string());
            // Unlike Rails, we let any route take a format, or go without one.
            let format_decides = target == "none" && (path.contains('.') || path == "/feed");
            if ours != *target && !format_decides {
                differences.push(format!(
                    "{}: {verb} {path} reaches {target}, not {ours}",
                    paths[0]
                ));
            }
        }
        (route_count, request_count) =
            (route_count + expected.len(), request_count + requests.len());
    }
    println!("{route_count} routes and {request_count} requests compared");
    assert!(route_count > 0 && request_count > 0);
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

/// Ordinary words, and every stem that a rule mentions with every ending, prefix and letter case.
fn words() -> Vec<String> {
    let stems = "a address alias analy ax ba box buffal bus bu category child children church cow cris criteri \
        database day diagno dish equipment fish gira hal help_desk hive human ind information jeans kine kni l \
        leaf m man matr medi men money move n objec octop ox oxen parenthe people person police post potat price \
        progno quiz quot rice s scar series sex sheep shoe solilo species staff status synop test the tomat vert \
        vir woman zombie api APIs oauth OAuth RESTful restful HTML v2 x9Y école";
    let endings = "- s es a um i us is ses sis xis xes ix ex ices ice ouse o oes y ies quy quies f fe ffe ves en \
        ens ews eries ovies tives zes ss on _id Controller";
    let prefixes = ["", "old_", "admin/", "Admin::", "my-", "public.", "_"];
    let plain = iproduct!(stems.split(' '), endings.split(' '))
        .map(|(stem, end)| [stem, end.trim_matches('-')].concat());
    let forms = |(index, word): (usize, String)| {
        let capital: String = word
            .chars()
            .take(1)
            .flat_map(char::to_uppercase)
            .chain(word.chars().skip(1))
            .collect();
        let prefix = prefixes[index % prefixes.len()];
        [
            format!("{prefix}{word}"),
            format!("{prefix}{capital}"),
            word.to_uppercase(),
            capital,
            word,
        ]
    };
    plain
        .enumerate()
        .flat_map(forms)
        .chain([String::new()])
        .unique()
        .collect()
}

#[test]
#[ignore = "needs Ruby and ActiveSupport"]
fn inflections_equal_those_of_active_support() {
    let words = words();
    let project = format!("{TESTS}/fixtures/inflections.rb");
    for rules in [None, Some(project.as_str())] {
        let mut inflector = Inflector::default();
        if let Some(path) = rules {
            inflector.learn(&parse(path));
        }
        let arguments = ["inflections"].into_iter().chain(rules).collect_vec();
        let expected: Vec<[String; 5]> =
            ask_rails(&arguments, &serde_json::to_string(&words).unwrap());
        let forms = [
            Inflector::pluralize,
            Inflector::singularize,
            Inflector::camelize,
            Inflector::underscore,
            Inflector::classify,
        ];
        let differences = (words.iter().zip_eq(expected))
            .map(|(word, expected)| (word, forms.map(|form| form(&inflector, word)), expected))
            .filter(|(_, ours, expected)| ours != expected)
            .map(|difference| format!("{difference:?}"))
            .collect_vec();
        assert!(
            differences.is_empty(),
            "{} differ:\n{}",
            differences.len(),
            differences.iter().take(20).join("\n")
        );
    }
    println!("{} words compared", words.len());
}
