//! Step text against regexes, Cucumber expressions and old string patterns.

use std::process::Command;

use itertools::Itertools;
use serde_json::{Value, json};
use taiti::internals::patterns::{ParameterType, Patterns, Source, captures, replace};

fn regex(source: &str, flags: &str) -> Source {
    Source::Regex {
        source: source.into(),
        flags: flags.into(),
    }
}

fn text(text: &str) -> Source {
    Source::Text(text.into())
}

/// `arguments` is `None` for no match, and has `nil` for a group that took no part.
#[track_caller]
fn check(source: Source, step: &str, arguments: Option<&[&str]>) {
    let types = [
        ParameterType {
            name: "colour".into(),
            regexes: vec!["red|blue".into(), "(?i-mx:green)".into()],
        },
        ParameterType {
            name: "pupil".into(),
            regexes: vec![r"pupil (\w+)".into()],
        },
    ];
    let patterns = Patterns::new(vec![source], &types);
    let matches = patterns.matches(step);
    let found = matches
        .iter()
        .map(|it| it.arguments.iter().map(|it| it.as_deref().unwrap_or("nil")));
    assert_eq!(
        found.map(Vec::from_iter).collect_vec(),
        Vec::from_iter(arguments)
    );
    assert_eq!(patterns.faults(), []);
}

#[test]
fn a_regex_gives_its_top_level_groups() {
    check(
        regex(r#"^I open "([^"]*)" in /(\w+)$"#, ""),
        r#"I open "a b" in /c"#,
        Some(&["a b", "c"]),
    );
    check(
        regex(r"^((\d+) of )?(?:the (\w+))( now)?$", ""),
        "2 of the cats",
        Some(&["2 of ", "cats", "nil"]),
    );
    check(regex(r"^(a|the) (?<pet>\w+)$", ""), "a cat", Some(&["cat"]));
    check(
        regex("^I am (?!not)(.*)$", ""),
        "I am here",
        Some(&["here"]),
    );
    check(regex("^I am (?!not)(.*)$", ""), "I am not here", None);
}

#[test]
fn flags_hold() {
    check(regex("^I Log in$", "i"), "i LOG in", Some(&[]));
    check(regex("^I Log in$", ""), "i LOG in", None);
    check(
        regex("^I \\s am # (who)\n [ ] (.+)", "x"),
        "I am Ann",
        Some(&["Ann"]),
    );
}

#[test]
fn expressions_have_parameters_optionals_and_alternatives() {
    let expression = || text("I have/own {int} cat(s) called {string}");
    check(
        expression(),
        r#"I own -2 cats called "a \"b\"""#,
        Some(&["-2", r#"a "b""#]),
    );
    check(expression(), "I have 1 cat called ''", Some(&["1", ""]));
    check(expression(), "I have one cat called ''", None);
    check(
        text(r"{word} pays ${float} \(net) a\/b{}"),
        "Ann pays $1.5 (net) a/b!",
        Some(&["Ann", "1.5", "!"]),
    );
    check(
        text("{pupil} wears {colour}"),
        "pupil Ann wears Green",
        Some(&["Ann", "Green"]),
    );
    check(text("I wear {colour}"), "I wear pink", None);
    check(
        text("I am {unknown} now"),
        "I am very well now",
        Some(&["very well"]),
    );
}

#[test]
fn old_string_patterns_have_placeholders() {
    check(
        text(r#"I pay $amount to "$payee" (net)"#),
        r#"I pay 5 to "Ann" (net)"#,
        Some(&["5", "Ann"]),
    );
    check(text("I visit /home"), "I visit /home", Some(&[]));
    check(text("I pay $5"), "I pay nothing", None);
}

#[test]
fn every_match_comes_once_and_in_order() {
    let patterns = Patterns::new(vec![text("a $b"), regex("^c", ""), regex("a", "")], &[]);
    assert_eq!(
        patterns
            .matches("a $b")
            .iter()
            .map(|it| it.index)
            .collect_vec(),
        [0, 2]
    );
}

#[test]
fn faulty_patterns_are_named_and_the_rest_match() {
    let deep = regex(&"(".repeat(50_000), "");
    let sources = vec![
        regex("a(", ""),
        regex(r"^(a|aa)+\1(?=[^a])", ""),
        text("a ({int})"),
        deep,
        regex("a", ""),
    ];
    let patterns = Patterns::new(sources, &[]);
    assert_eq!(patterns.matches(&"a".repeat(60)).len(), 1);
    let faults = patterns.faults();
    assert_eq!(faults.iter().map(|it| it.0).collect_vec(), [0, 1, 2, 3]);
    assert!(faults[1].1.contains("backtracks"), "{faults:?}");
}

#[test]
fn captures_and_replace_serve_single_regexes() {
    let found = captures("the ((.*) )?page(s)?", "", "on the home page").unwrap();
    assert_eq!(
        json!(found),
        json!(["the home page", "home ", "home", null])
    );
    assert_eq!(
        replace(r"(\w) ", "", "a b c", r"\1_", false).unwrap(),
        "a_b c"
    );
    assert_eq!(replace(r"\s+", "", "a b c", "$1", true).unwrap(), "a$1b$1c");
    assert_eq!(replace("x", "", "a", "", true).unwrap(), "a");
    assert_eq!(replace("(", "", "a", "", true), None);
    assert_eq!(replace("", "", &"a".repeat(2000), r"\`\'", true), None);
}

#[test]
fn no_pattern_panics() {
    let pieces = r"\ \ ( (? ) [ [: ] { } , 1 < > ' : # - ^ $ / é x c C k p u * |"
        .split(' ')
        .collect_vec();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let source: String = (0..random.usize(..8))
            .map(|_| pieces[random.usize(..pieces.len())])
            .collect();
        let patterns = Patterns::new(vec![text(&source), regex(&source, "x")], &[]);
        let matches_itself = patterns
            .matches(&source)
            .first()
            .is_some_and(|it| it.index == 0);
        assert!(matches_itself || source.contains('{'), "{source}");
        assert!(
            replace("é", "", "é", &source, true).is_some() || source.contains(r"\k<"),
            "{source}"
        );
    }
}

#[test]
#[ignore = "needs Ruby"]
fn regexes_behave_as_in_ruby() {
    let sources = r#"^a$ ^ $ b* \Aa.b\z a\Z (\w+) (\W) (\d+) \D\s\S \h+ \bé\b [\w.-]+ [^\s"]+ [a\-c]+ [+--] [~~&]
        [[:alpha:]]+ [[:^digit:]]+ [[:punct:][:space:]]+ [a-z&&[^b]]+ []a]+ \p{L}+ \p{Alpha}+ \<a\> \"(.*?)\" \y\/\'
        (?-mix:a.b) (?mi-x:A.b) (?m)a.b (?i)É a{,2} a{2}+ a{x} {int} (a)|(b) (?:|a)b (a)\1 (?<!a)b a++b (?>a*)b
        a(?#note)b a#b \x61\u0062 \141 a\Kb"#;
    let texts = [
        "",
        "a",
        "aab",
        "a\nb",
        "A\nb\n",
        "a\n",
        "é É ٣ 12",
        "a-b.c~,",
        r#"<a> "x" y/'"#,
        "a{x}]{int}",
    ];
    let cases = sources
        .split_whitespace()
        .cartesian_product(["", "i", "mx"])
        .cartesian_product(texts);
    let cases = cases
        .map(|((source, flags), text)| [source, flags, text])
        .collect_vec();
    let replacement = r"<\0|\1|\\|\q>";

    let script = r#"
        puts JSON.generate(JSON.parse(ARGF.read).map { |source, flags, text|
          regex = Regexp.new(source, flags.chars.sum { |flag| 1 << "ixm".index(flag) })
          [regex.match(text)&.to_a, text.gsub(regex, ENV["REPLACEMENT"])]
        })"#;
    let input = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&input, json!(cases).to_string()).unwrap();
    let mut ruby = Command::new("ruby");
    ruby.args(["-W0", "-Eutf-8", "-rjson", "-e", script])
        .arg(input.path())
        .env("REPLACEMENT", replacement);
    let output = ruby.output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let answers: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();

    let differences =
        cases
            .iter()
            .zip_eq(answers)
            .filter_map(|(&[source, flags, text], theirs)| {
                let ours = json!([
                    captures(source, flags, text),
                    replace(source, flags, text, replacement, true)
                ]);
                (ours != theirs).then(|| {
                    format!("/{source}/{flags} on {text:?}: {ours}, and in Ruby {theirs}\n")
                })
            });
    let differences: String = differences.collect();
    assert!(differences.is_empty(), "{differences}");
}
