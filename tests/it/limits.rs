//! Input past a limit ends in a refusal or a diagnostic, and what was not read is never called safe.

use itertools::Itertools;
use serde_json::Value;

use crate::project::{Project, column, paths};

const STEPS: &str = "features/step_definitions/orders.rb";
const CONTROLLER: &str = "app/controllers/orders_controller.rb";

/// Two features that have no file in common.
const SHOP: &str = r#"
//- config/routes.rb
Rails.application.routes.draw { resources :orders }
//- app/controllers/orders_controller.rb
class OrdersController; end
//- app/models/order.rb
class Order; end
//- app/models/stock.rb
class Stock; end
//- app/models/shelf.rb
class Shelf; end
//- features/step_definitions/orders.rb
When(/^I list (.*)$/) { |text| visit orders_path }
//- features/step_definitions/models.rb
Given(/^an order$/) { Order.create }
Given(/^stock$/) { Stock.create }
//- features/orders/first.feature
Feature: First
  @orders
  Scenario: First
    Given an order
//- features/orders/second.feature
Feature: Second
  @orders
  Scenario: Second
    When I list them
//- features/stock.feature
Feature: Stock
  Scenario: Stock
    Given stock
"#;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).join("\n")
}

fn huge(path: &str) -> String {
    format!("//- {path}\n{}", "#".repeat(4 << 20))
}

fn interface(files: &str) -> Value {
    let project = Project::new(SHOP);
    project.write(files);
    project.json(&["interface", "--method=testidep", "--task=features/orders"])
}

#[track_caller]
fn check_reaches_the_controller(files: &str) {
    let answer = interface(files);
    assert!(
        paths(&answer["files"]).contains(&CONTROLLER.to_owned()),
        "{answer}"
    );
}

#[track_caller]
fn check_warns(files: &str, part: &str) {
    let project = Project::new(SHOP);
    project.write(files);
    // A prediction warns only of the files that its task reaches or has edited.
    let messages = [&["interface", "--task=features/orders"][..], &["interface"]]
        .map(|command| column(&project.json(command)["diagnostics"], "message"))
        .concat();
    assert!(messages.iter().any(|it| it.contains(part)), "{messages:?}");
}

fn verdict(project: &Project, method: &str, task: &str) -> String {
    let answer = project.json(&[
        "conflicts",
        "--method",
        method,
        "--task",
        task,
        "features/stock.feature",
    ]);
    column(&answer["pairs"], "verdict").remove(0)
}

#[test]
fn a_pair_is_not_unlikely_when_a_needed_file_was_not_read() {
    let outline = format!(
        "//- features/orders/second.feature\nFeature: F\nScenario: S\nGiven {}\nExamples:\n|a|\n|{}|",
        "<a>".repeat(5_000),
        "x".repeat(5_000)
    );
    let (open, close) = ("scope 'a' do\n".repeat(150), "end\n".repeat(150));
    let project = Project::new(SHOP);
    assert_eq!(verdict(&project, "testi", "features/orders"), "unlikely");
    for damage in [
        huge(STEPS),
        huge(CONTROLLER),
        huge("config/routes.rb"),
        huge("features/orders/second.feature"),
        outline,
        format!("//- {STEPS}\nWhen(/^I list (.*)$/ do |text"),
        format!("//- {STEPS}\nWhen(/^I list (.*$/) {{ visit orders_path }}"),
        format!("//- {CONTROLLER}\nclass OrdersController\n  x = = )"),
        format!(
            "//- config/routes.rb\nRails.application.routes.draw do\n{open}resources :orders\n{close}end"
        ),
    ] {
        project.write(&damage);
        for (method, task) in [
            ("testi", "features/orders"),
            ("testi", "@orders"),
            ("ranked", "@orders"),
        ] {
            let verdict = verdict(&project, method, task);
            let is_right = verdict == "unknown" || verdict == "likely" && method == "ranked";
            assert!(
                is_right,
                "{verdict} by {method} for {task} after {damage:.80}"
            );
        }
        project.git("checkout .");
    }
}

#[test]
fn a_branch_with_an_unread_feature_is_not_unlikely() {
    let project = Project::new(SHOP);
    let more = "//- features/more.feature\nFeature: More\n  Scenario: More\n    Given an order";
    project.branch("big", &format!("{more}\n{}", huge("features/big.feature")));
    assert_eq!(verdict(&project, "testi", "big"), "unknown");
}

#[test]
fn an_unread_file_that_no_test_needs_changes_no_verdict() {
    let project = Project::new(&format!("{SHOP}{}", huge("app/models/shelf.rb")));
    assert_eq!(verdict(&project, "testi", "features/orders"), "unlikely");
}

#[test]
fn steps_and_helpers_that_multiply_end() {
    let calls = (0..100).map(|it| format!("more(text + '{it}')")).join(", ");
    check_reaches_the_controller(&format!(
        "//- {STEPS}\nWhen(/^I list (.*)$/) {{ |text| visit more(text); visit orders_path }}\ndef more(text) = [{calls}]"
    ));
    check_reaches_the_controller(&format!(
        "//- {STEPS}\nWhen(/^I list (.*)$/) do |it|\nstep \"I list #{{it}}a\"\nstep \"I list #{{it}}#{{it}}\"\nvisit orders_path\nend"
    ));
}

#[test]
fn helpers_that_each_nest_to_the_limit_fit_the_stack() {
    let nested = |inner: String| format!("{}{inner}{}", "wrap(".repeat(190), ")".repeat(190));
    let helpers = lines(6, |it| {
        format!("def help{it} = {}", nested(format!("help{}", it + 1)))
    });
    check_reaches_the_controller(&format!(
        "//- {STEPS}\nWhen(/^I list (.*)$/) {{ visit help0; visit orders_path }}\n{helpers}"
    ));
}

#[test]
fn constants_that_multiply_within_a_pattern_end() {
    let constants = lines(3, |it| {
        format!("A{} = \"{}\"", it + 1, format!("#{{A{it}}}").repeat(500))
    });
    check_reaches_the_controller(&format!(
        "//- features/support/words.rb\nA0 = 'a'\n{constants}\nWhen(/#{{A3}}/) {{ }}"
    ));
}

#[test]
fn long_and_circular_lines_of_descent_end() {
    let classes = lines(1_000, |it| {
        format!("class C{it} < C{}; Order; end", (it + 1) % 1_000)
    });
    let factories = lines(100, |it| {
        format!("factory :f{it}, parent: :f{}", (it + 1) % 100)
    });
    check_reaches_the_controller(&format!(
        "//- {CONTROLLER}\nclass OrdersController < C0; end\n{classes}\nclass {}B; end
//- spec/factories.rb\nfactory :order, parent: :f0\n{factories}
//- features/support/hooks.rb\nBefore {{ create(:order) }}",
        "A::".repeat(30_000)
    ));
}

#[test]
fn deep_nesting_is_reported() {
    let deep = |open: &str, close: &str| [open.repeat(5_000), close.repeat(5_000)].concat();
    check_warns(
        &format!("//- lib/a.rb\n{}", deep("[", "]")),
        "nested more than 200 deep",
    );
    check_warns(
        &format!("//- lib/a.rb\n{}", deep("module A\n", "end\n")),
        "nested more than 200 deep",
    );
    check_warns(
        &format!("//- app/views/a.erb\n{}", deep("<% if a %>", "<% end %>")),
        "nested more than",
    );
    check_warns(
        &format!("//- app/views/a.erb\n{}", "<a <%".repeat(50_000)),
        "not closed",
    );
    check_warns(
        &format!("//- config/locales/en.yml\nen: {}", deep("{a: ", "}")),
        "is not read",
    );

    let project = Project::new(&format!("{SHOP}//- lib/{}a.rb", "a/".repeat(201)));
    project.fails(&["steps"], &["folders are nested more than 200 deep"]);
}

#[test]
fn a_pattern_that_backtracks_is_reported() {
    let feature = format!(
        "//- features/orders/second.feature\nFeature: F\nScenario: S\nWhen {}",
        "a".repeat(60)
    );
    check_warns(
        &format!("{feature}\n//- {STEPS}\nWhen(/^(a|aa)+\\1(?=[^a])/) {{ }}"),
        "backtracks more than",
    );
}

#[test]
fn a_step_is_not_tried_against_any_number_of_patterns_that_backtrack() {
    let patterns = lines(50, |it| format!("When(/^(a|aa)+\\1(?=[^a{it}])/) {{ }}"));
    let answer = interface(&format!(
        "//- features/orders/second.feature\nFeature: F\nScenario: S\nWhen {}\n//- {STEPS}\n{patterns}",
        "a".repeat(60)
    ));
    assert_eq!(
        column(&answer["diagnostics"], "kind")
            .iter()
            .filter(|it| *it == "step_pattern")
            .count(),
        3
    );
}

#[test]
fn rewriting_thousands_of_scenarios_ends() {
    let feature = |word: &str| {
        let scenarios = lines(3_000, |it| {
            format!("Scenario: {word}{it}\nWhen I list {word}{it}")
        });
        format!("//- features/many.feature\nFeature: Many\n{scenarios}")
    };
    let project = Project::new(&format!("{SHOP}{}", feature("old")));
    project.write(&feature("new"));
    assert_eq!(
        paths(&project.json(&["interface", "--method=testi"])["scenarios"]).len(),
        3_000
    );
}

#[test]
fn a_backlog_past_its_limits_is_refused() {
    let project = Project::new(SHOP);
    let bomb = (0..40)
        .map(|it| format!(", &a{} [*a{it}, *a{it}]", it + 1))
        .join("");
    for (tasks, part) in [
        (
            lines(1_001, |it| format!("- {{name: t{it}, text: orders}}")),
            "1001 tasks, and the limit is 1000",
        ),
        (
            format!("- {{name: a, text: orders, files: [&a0 [x]{bomb}]}}"),
            "once its aliases are filled in",
        ),
        (
            format!("- name: a\n  files: {}", "[".repeat(10_000)),
            "line 3",
        ),
    ] {
        project.write(&format!("//- b.yml\ntasks:\n{tasks}"));
        project.fails(&["conflicts", "--backlog=b.yml"], &["b.yml", part]);
    }
    let tasks = (0..1_001).map(|it| format!("--task=t{it}")).collect_vec();
    project.fails(
        &["plan"]
            .into_iter()
            .chain(tasks.iter().map(String::as_str))
            .collect_vec(),
        &["the limit is 1000"],
    );
}

#[test]
fn every_task_of_a_backlog_may_use_one_anchor() {
    let tasks = lines(120, |it| format!("- {{<<: *done, name: t{it}}}"));
    let project = Project::new(&format!(
        "{SHOP}//- b.yml\ntasks:\n- &done {{name: a, text: orders, status: done}}\n{tasks}\n- {{name: b, text: stock}}"
    ));
    assert_eq!(
        column(
            &project.json(&["conflicts", "--backlog=b.yml"])["tasks"],
            "name"
        ),
        ["b"]
    );
}
