//! Steps beyond Cucumber's usual folder and spelling: Turnip, `cucumber.yml`, and computed patterns.

use taiti::internals::rails::{
    Config,
    layout::{Area, Layout},
};

use crate::project::{Project, column};

const APP: &str = "//- config/routes.rb\nRails.application.routes.draw { resources :barns }\n";

/// Checks which of `steps`, in a feature at `feature`, are undefined. None may be ambiguous.
#[track_caller]
fn check(files: &str, feature: &str, steps: &[&str], undefined: &[&str]) {
    let steps: String = steps
        .iter()
        .flat_map(|step| ["    Given ", step, "\n"])
        .collect();
    let files = files.trim();
    let project = Project::new(&format!(
        "{APP}{files}\n//- {feature}\nFeature: A\n  Scenario: B\n{steps}"
    ));
    let report = project.json(&["steps"]);
    assert_eq!(column(&report["undefined"], "text"), undefined);
    assert_eq!(column(&report["ambiguous"], "text"), [""; 0]);
    assert_eq!(column(&report["diagnostics"], "message"), [""; 0]);
}

#[test]
fn turnip_steps_are_matched() {
    let files = r#"
//- spec/steps/barn_steps.rb
step "there is/are :count barn(s) called :name" do |count, name| end
step("I paint it :colour") { |colour| }
placeholder :count do
  match(/\d+/) { |digits| digits.to_i }
  match(/no/) { 0 }
end
placeholder :colour do
  match(/dark red/) { }
  default { }
end
//- spec/support/modules.rb
module Doors
  step :open_door, "I open the door"
  def open_door = step("I paint it red")
end
//- spec/acceptance/steps/tagged.rb
steps_for(:day) { step("I look out") { } }
steps_for :night do
  step "I look out" do end
end"#;
    let defined = [
        "there is 1 barn called Oak",
        "there are no barns called \"Old Oak\"",
        "I paint it dark red",
        "I paint it 'sky blue'",
        "I open the door",
        "I look out",
    ];
    let undefined = ["there are many barns called Oak", "I paint it sky blue"];
    check(
        files,
        "spec/acceptance/a.feature",
        &[&defined[..], &undefined].concat(),
        &undefined,
    );
}

#[test]
fn a_turnip_step_leads_to_its_page() {
    let project = Project::new(&format!(
        "{APP}//- spec/steps/steps.rb\nstep('I open :page') {{ |page| visit \"/#{{page}}\" }}
//- spec/features/a.feature\nFeature: A\n  Scenario: B\n    When I open \"barns\"
//- app/views/barns/index.html.erb"
    ));
    assert_eq!(
        project.interface("testi", "spec/features/a.feature"),
        ["app/views/barns/index.html.erb"]
    );
}

#[test]
fn folders_that_cucumber_yml_requires_hold_steps() {
    let files = r#"
//- config/cucumber.yml
<% options = "--format pretty -r features --require lib/steps/" %>
default: <%= options %> -r ./qa/one.rb
# old: --require qa/old
//- lib/steps/a.rb
Given("one") { }
//- qa/one.rb
require "axe-cucumber-steps"
Given("two") { }
//- qa/old/a.rb
Given("three") { }"#;
    let steps = ["one", "two", "three", "the page should be axe clean"];
    check(files, "features/a.feature", &steps, &["three"]);
}

#[test]
fn computed_parameter_types_are_worked_out_or_give_way() {
    let files = r##"
//- features/step_definitions/steps.rb
FRUITS = %w[pear plum].freeze
TOOLS = { rake: 1, "c++": 2 }
ParameterType(name: "fruit", regexp: /#{FRUITS.map(&:to_s).join("|")}/)
ParameterType(name: "tool", regexp: Regexp.union(TOOLS.keys))
ParameterType(name: "pet", regexp: Regexp.new(Pet.names.join("|")))
ParameterType(name: "tree", regexp: FRUITS)
Given("I pick a {fruit}") { }
Given("I pick a {tool}") { }
Given("I pick a {pet}") { }
Given("I pick a {defined_in_a_loop}") { }
Given("I plant a {tree}") { }
Given(Regexp.new("^I rest$")) { }"##;
    let steps = [
        "I pick a plum",
        "I pick a c++",
        "I pick a cat",
        "I plant a pear",
        "I plant a fig",
        "I rest",
    ];
    check(files, "features/a.feature", &steps, &["I plant a fig"]);
}

#[test]
fn a_hook_with_unreadable_tags_is_reported_and_does_not_run() {
    let project = Project::new(&format!(
        "{APP}//- features/support/hooks.rb\nGiven('x') {{ }}\nBefore('@a and (') {{ Barn.all }}
//- features/a.feature\nFeature: A\n  Scenario: B\n    Given x\n//- app/models/barn.rb\nclass Barn; end"
    ));
    assert_eq!(project.interface("testi", "features/a.feature"), [""; 0]);
    assert_eq!(
        column(&project.json(&["steps"])["diagnostics"], "line"),
        ["2"]
    );
}

#[test]
fn a_feature_does_not_take_over_a_folder_of_source_or_specs() {
    let files = [
        ("config/routes.rb", Area::Routes),
        ("app/javascript/features/cart/cart.feature", Area::Feature),
        ("app/javascript/features/loan.js", Area::Asset),
        ("app/services/features/flag.feature", Area::Feature),
        ("app/services/features/flag.rb", Area::Service),
        ("spec/features/a.feature", Area::Feature),
        ("spec/features/a_spec.rb", Area::Test),
        ("spec/features/step_definitions/a.rb", Area::Steps),
        ("spec/features/support/env.rb", Area::Steps),
        ("web_features/a.feature", Area::Feature),
        ("web_features/pages/home.rb", Area::Steps),
        ("web_features/step_definitions/a.rb", Area::Steps),
    ];
    let layout = Layout::find(files.iter().map(|(path, _)| *path), &Config::default(), "").unwrap();
    assert_eq!(files.map(|(path, _)| (path, layout.area(path))), files);
}
