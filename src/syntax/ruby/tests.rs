use super::*;

fn roles(source: &str) -> Vec<Role> {
    let ruby = Ruby::parse_test(source);
    assert_eq!(ruby.problems, []);
    ruby.bodies
        .into_iter()
        .map(|body| body.role)
        .filter(|role| *role != Role::Scope)
        .collect()
}

fn regex(source: &str, flags: &str) -> Expr {
    Expr::Regex(Box::new(Regex {
        parts: vec![Expr::String(source.into())],
        flags: flags.into(),
    }))
}

#[test]
fn finds_step_definitions_but_not_old_nested_steps() {
    let found = roles(
        r#"
When (/^I wait$/i) do
  Given "I am in"
end
Then %r{^I see "([^"]*)" \d/$} do |text| end
Допустим('a {int}') { }
Given(/^b$/, :helper)
within("form") { }
"#,
    );
    let patterns = [
        regex("^I wait$", "i"),
        regex(r#"^I see "([^"]*)" \d/$"#, ""),
        Expr::String("a {int}".into()),
        regex("^b$", ""),
    ];
    assert_eq!(found, patterns.map(|pattern| Role::Step { pattern }));
}

#[test]
fn finds_hooks() {
    let found = roles("Before('@a', '~@b') { }\nAfter do |scenario| end");
    assert_eq!(
        found,
        [
            Role::Hook {
                tags: vec!["@a".into(), "~@b".into()]
            },
            Role::Hook { tags: vec![] }
        ]
    );
}

#[test]
fn finds_factories() {
    let factory = |name: &str, class: Option<&str>, parent: Option<&str>| Role::Factory {
        names: vec![name.into()],
        class: class.map(Name::from),
        parent: parent.map(Name::from),
    };
    let found = roles(
        "factory :user, class: Person do\n factory :admin\nend\nFactory.define(:post, :parent => :note) { }\nTag.blueprint { }",
    );
    let expected = [
        factory("admin", None, Some("user")),
        factory("user", Some("Person"), None),
        factory("post", None, Some("note")),
        factory("Tag", Some("Tag"), None),
    ];
    assert_eq!(found, expected);
}

#[test]
fn finds_parameter_types() {
    let found = roles("ParameterType(name: 'hue', regexp: /red/, transformer: ->(it) { it })");
    assert_eq!(
        found,
        [Role::ParameterType {
            name: Some("hue".into()),
            pattern: regex("red", "")
        }]
    );
}

#[test]
fn a_heredoc_is_its_text() {
    let ruby = Ruby::parse_test("steps <<~TEXT\n  Given x\nTEXT\n");
    let Expr::Call(call) = ruby.top_level() else {
        panic!("{ruby:?}")
    };
    assert_eq!(call.arguments[0].text().map(str::trim), Some("Given x"));
}

#[test]
fn a_syntax_error_has_its_line_and_spares_the_rest() {
    let ruby = Ruby::parse("class A; end\n\nx = = )\n");
    assert_eq!(
        (ruby.problems[0].line, ruby.scopes[1].name.as_str()),
        (3, "A")
    );
}

#[test]
fn deep_nesting_is_refused() {
    let source = format!("{}1{}", "[".repeat(5_000), "]".repeat(5_000));
    assert!(Ruby::parse(&source).problems[0].message.contains("nested"));
}
