//! Factories, traits, fixtures, shared examples and steps.

use super::*;

const FACTORIES: &str = "spec/factories/users.rb";
const STEPS: &str = "features/step_definitions/steps.rb";

#[test]
fn a_lost_factory_or_trait_breaks_the_tests_that_need_it() {
    let bench = Bench::new();
    let rename = [(FACTORIES, "factory :writer", "factory :editor")];
    let alias = [(
        FACTORIES,
        "factory :writer",
        "factory :editor, aliases: [:writer]",
    )];
    for using in [
        (NEW_SPEC, "", "it { create(:writer) }"),
        (
            "spec/factories/posts.rb",
            "",
            "factory :post do\n  author { association :writer }\nend",
        ),
        (
            "spec/factories/posts.rb",
            "",
            "factory :post do\n  author factory: :writer\nend",
        ),
        (NEW_SPEC, "", "it { FactoryBot.build_list(:writer, 2) }"),
        (
            "spec/factories/posts.rb",
            "",
            "factory :post do\n  association :author, factory: :writer\nend",
        ),
    ] {
        bench.check(&rename, &[using], &["factory writer -> editor"]);
        bench.check(&alias, &[using], &[]);
    }
    let rename = (FACTORIES, "trait :admin", "trait :root");
    let using = [(NEW_SPEC, "", "it { create(:writer, :admin, email: 'a') }")];
    bench.check(&[rename], &using, &["trait admin -> root"]);
    bench.check(
        &[
            rename,
            (
                "spec/factories/all.rb",
                "",
                "FactoryBot.define { trait(:admin) {} }",
            ),
        ],
        &using,
        &[],
    );
    bench.check(
        &[
            rename,
            (USER, "  ROLES", "  enum :role, %i[reader admin]\n  ROLES"),
        ],
        &using,
        &[],
    );
}

#[test]
fn a_lost_fixture_or_shared_example_breaks_the_tests_that_need_it() {
    let bench = Bench::new();
    let rename = [("test/fixtures/users.yml", "alice:", "anna:")];
    let test = |code| [("test/models/user_test.rb", "", code)];
    bench.check(
        &rename,
        &test("test('a') { users(:alice) }"),
        &["fixture alice -> anna"],
    );
    bench.check(&rename, &test("test('a') { pets(:alice) }"), &[]);
    bench.check(
        &rename,
        &[("test/fixtures/posts.yml", "", "one:\n  author: alice")],
        &["fixture alice -> anna"],
    );

    let base = Files::blog().edited(&[(POST, ":author, class_name: \"User\"", ":user")]);
    let referring = [("test/fixtures/posts.yml", "", "one:\n  user: alice")];
    bench.check_from(&base, &rename, &referring, &["fixture alice -> anna"]);

    let rename = ("spec/support/shared.rb", "a record", "a model");
    let using = [(
        NEW_SPEC,
        "",
        "describe Post do\n  it_behaves_like 'a record'\nend",
    )];
    bench.check(&[rename], &using, &["shared example a record -> a model"]);
    bench.check(
        &[
            rename,
            ("spec/support/old.rb", "", "shared_examples('a record') {}"),
        ],
        &using,
        &[],
    );
}

#[test]
fn a_lost_step_definition_breaks_the_scenarios_that_need_it() {
    let bench = Bench::new();
    let feature = "Feature: A\n  Scenario: B\n    Given I am signed in as bob\n    When I wait";
    let using = [("features/a.feature", "", feature)];
    let expected = [r"step I am signed in as bob -> ^I am logged in as (\w+)$"];
    bench.check(&[(STEPS, "signed in", "logged in")], &using, &expected);
    bench.check(&[(STEPS, "signed in", "(?:signed|logged) in")], &using, &[]);
    bench.check(
        &[(STEPS, "When(\"I wait\") do\n  sleep 1\nend", "")],
        &using,
        &["step I wait removed"],
    );
}

#[test]
fn factories_and_steps_that_both_add_are_there_twice() {
    let bench = Bench::new();
    let check = |folder: &str, one: &str, other: &str, expected: &[&str]| {
        bench.check(
            &[(&format!("{folder}/a.rb"), "", one)],
            &[(&format!("{folder}/b.rb"), "", other)],
            expected,
        );
    };
    check(
        "spec/factories",
        "factory :tag",
        "factory(:tag) { title { 'a' } }",
        &["factory tag duplicated"],
    );
    check(
        "spec/factories",
        "factory(:tag) { trait(:old) {} }",
        "factory(:post) { trait(:old) {} }",
        &[],
    );
    let steps = "features/step_definitions";
    let (expression, regex) = (
        "Given('I have {int} posts') {}",
        r"Given(/^I have (\d+) posts$/) {}",
    );
    let base = Files::blog();
    let [one, other] = [("a", expression), ("b", regex)]
        .map(|(name, text)| base.edited(&[(&format!("{steps}/{name}.rb"), "", text)]));
    assert_eq!(
        summaries(&bench.against_main(&base, &one, &other)),
        ["step I have {int} posts duplicated"]
    );
    check(
        steps,
        "Given('I leave') {}",
        "When('I leave') { 1 }",
        &["step I leave duplicated"],
    );
    check(
        steps,
        "Given('I leave') {}",
        "When('I leave early') {}",
        &[],
    );
}
