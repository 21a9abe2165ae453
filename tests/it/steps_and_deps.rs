//! `taiti steps` and `taiti deps`.

use crate::project::{Project, column, paths};

const APP: &str = "//- config/routes.rb\nRails.application.routes.draw {}\n";

#[test]
fn steps_are_matched_in_every_style() {
    let project = Project::new(&format!(
        r##"{APP}//- features/step_definitions/steps.rb
COLOUR = /red|green/
NUMBER = Transform(/^\d+$/) {{ |it| it.to_i }}
ParameterType(name: "fruit", regexp: /pears|figs/, transformer: ->(it) {{ it }})
Given %r{{^a "quoted" /path/$}} do end
Given (/^a #{{COLOUR}} car with #{{NUMBER}} doors$/) do end
Given(/^a #{{computed}} boat$/) {{ }}
Given(/^loud$/i) {{ }}
Given(/^I buy (?!no )(.*) today$/) {{ |it| }}
Given("I have $count cukes") {{ |count| }}
Given("I eat {{int}} {{fruit}}") {{ |count, fruit| }}
Given(/^twice/) {{ }}
Given(/over$/) {{ }}
//- features/support/env.rb
require "json_spec/cucumber"
//- features/a.feature
Feature: A
  Scenario: Defined
    Given a "quoted" /path/
    And a red car with 4 doors
    And a slow boat
    And LOUD
    And I buy milk today
    And I have 3 cukes
    And the JSON should be an array
  Scenario Outline: Filled in
    Given I eat 2 <food>
    Examples:
      | food  |
      | figs  |
      | stones |
  Scenario: Not defined
    Given a blue car with 4 doors
    And I buy no milk today
    And twice over
"##
    ));
    let report = project.json(&["steps"]);
    assert_eq!(report["total"], 12);
    assert_eq!(
        column(&report["undefined"], "text"),
        [
            "I eat 2 stones",
            "a blue car with 4 doors",
            "I buy no milk today"
        ]
    );
    assert_eq!(column(&report["ambiguous"], "line"), ["19"]);
}

/// Checks what `app/models/user.rb` depends on.
#[track_caller]
fn check_deps(user: &str, others: &str, expected: &[&str]) {
    let project = Project::new(&format!("{APP}//- app/models/user.rb\n{user}\n{others}"));
    assert_eq!(
        paths(&project.json(&["deps", "app/models/user.rb"])["files"]),
        expected
    );
}

#[test]
fn a_compact_namespace_is_not_searched() {
    let others = "//- app/models/a/item.rb\nmodule A\n  class Item; end\nend\n//- app/models/item.rb\nclass Item; end";
    check_deps("module A::B\n  Item\nend", others, &["app/models/item.rb"]);
    check_deps(
        "module A\n  module B\n    Item\n  end\nend",
        others,
        &["app/models/a/item.rb"],
    );
    check_deps("module A\n  ::Item\nend", others, &["app/models/item.rb"]);
}

#[test]
fn a_constant_is_found_through_ancestors() {
    let others =
        "//- lib/limits.rb\nmodule Limits; end\n//- lib/limits/quota.rb\nclass Limits::Quota; end";
    check_deps(
        "class User\n  include Limits\n  Quota\nend",
        others,
        &["lib/limits.rb", "lib/limits/quota.rb"],
    );
}

#[test]
fn a_reopened_namespace_points_to_its_own_file() {
    let others = "//- lib/orm.rb\nmodule ORM; end\n//- lib/a.rb\nmodule ORM\n  class Private\n    def patch; end\n  end\nend
//- lib/orm/private.rb\nmodule ORM\n  class Private; end\nend";
    check_deps(
        "ORM\nORM::Private",
        others,
        &["lib/orm.rb", "lib/orm/private.rb"],
    );
}

#[test]
fn constants_are_found_in_packs_whatever_their_paths() {
    check_deps(
        "Invoice",
        "//- packs/billing/app/public/things.rb\nclass Invoice\n  def pay; end\nend",
        &["packs/billing/app/public/things.rb"],
    );
}

#[test]
fn a_compact_class_needs_its_namespace() {
    let others = "//- lib/post/rate.rb\nmodule Post\n  class Rate; end\nend";
    check_deps(
        "module Post\n  module Label\n    class Rate::Zone; end\n  end\nend",
        others,
        &["lib/post/rate.rb"],
    );
}

#[test]
fn a_class_is_needed_by_whatever_adds_to_it() {
    for user in [
        "def Tax.rate; end",
        "class << Tax; end",
        "Tax::RATE = 1",
        "Object::Tax",
    ] {
        check_deps(user, "//- lib/tax.rb\nclass Tax; end", &["lib/tax.rb"]);
    }
}

#[test]
fn a_compact_class_finds_a_namespace_that_a_later_file_declares() {
    let others = "//- lib/a.rb\nmodule Post\n  class Rate::Zone; def x; end; end\nend
//- lib/b.rb\nmodule Post\n  class Rate; end\n  class Rate::Band; end\nend";
    check_deps("Post::Rate::Zone", others, &["lib/a.rb"]);
}

#[test]
fn a_constant_is_found_through_an_alias_or_a_namesake() {
    let others =
        "//- lib/ledger.rb\nclass Ledger; end\n//- lib/ledger/entry.rb\nclass Ledger::Entry; end";
    for user in [
        "class User\n  Ledger = ::Ledger\n  Ledger::Entry\nend",
        "class User\n  Ledger = Ledger\n  Ledger::Entry\nend",
        "class User\n  Book = Ledger\n  Tome = Book\n  Tome::Entry\nend",
        "class User\n  class Ledger < Ledger\n    Entry\n  end\nend",
    ] {
        check_deps(user, others, &["lib/ledger.rb", "lib/ledger/entry.rb"]);
    }
}

#[test]
fn dot_marks_only_the_edges_of_cycles() {
    let project = Project::new(&format!(
        "{APP}//- lib/a.rb\nclass A; B; end\n//- lib/b.rb\nclass B; A; C; end\n//- lib/c.rb\nclass C; end"
    ));
    let dot = project.text(&["deps", "--format=dot"]);
    assert_eq!(
        (
            dot.matches("->").count(),
            dot.matches("label=\"cycle\"").count()
        ),
        (3, 2),
        "{dot}"
    );
    project.fails(&["deps", "lib/d.rb"], &["no file lib/d.rb", "did you mean"]);
}
