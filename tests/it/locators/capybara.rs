//! Capybara as people write it, under RSpec, Minitest and Cucumber.

use super::{Project, edited, page};
use crate::{docs::companions::example, server::Server};

fn old_site() -> Server {
    page(
        "<nav><a href=#/books>Books</a><a href=#/out>Log out</a><a href=#/books/add>Add</a></nav>\
         <form id=order><label>Land <select name=land><option value=fr>France<option value=gb>UK</select></label>\
         <button type=button id=pay>Pay</button></form><p class=alert-success>Order accepted</p>\
         <ul><li class=book>Dune<li class=book>Emma</ul>",
    )
}

/// `outcome` is the class and the text of the message.
fn new_site(outcome: &str) -> Server {
    page(&format!(
        "<aside><a href=#/books>Books</a><a href=#/people/add>Add</a></aside>\
         <nav><a href=#/books>Books</a><button>Log out</button><a class=add-book href=#/books/add>Add</a></nav>\
         <form id=order-form><label>Land <select name=land><option value=fr>France<option value=gb>United Kingdom</select></label>\
         <button type=button id=pay-now>Pay</button></form><p {outcome}</p>\
         <ul><li class=book-item>Dune<li class=book-item>Emma</ul>"
    ))
}

const SUCCESS: &str = "class=flash-success>Order accepted";

/// The example project's driver, for a framework that is not Cucumber.
fn set_up(project: &Project, library: &str) -> String {
    project
        .read("features/support/env.rb")
        .replace("capybara/cucumber", library)
}

const SPEC: &str = "require_relative '../spec_helper'

RSpec.describe 'Ordering', type: :feature do
  it 'takes an order' do
    visit '/'
    click_link 'Books'
    click_link 'Add'
    within(OrderPage::FORM) { select 'UK', from: 'land' }
    OrderPage.new.pay_button.click
    expect(page).to have_css('.alert-success', text: 'accepted')
    expect(page).to have_css('.book', count: 2)
    expect(page.has_css?('.banner', wait: 0)).to be false
    expect(page).to have_link 'Log out'
    click_link 'Log out'
  end
end
";

const PAGE_OBJECT: &str = "class OrderPage
  include Capybara::DSL
  FORM = '#order'

  def pay_button
    find('#pay')
  end
end
";

#[test]
#[ignore = "needs Chromium, RSpec and Capybara"]
fn a_spec_and_its_page_object_are_repaired_and_then_pass() {
    let project = Project::new();
    let helper = set_up(&project, "capybara/rspec") + "require_relative 'support/order_page'\n";
    project.write("spec/spec_helper.rb", &helper);
    project.write("spec/support/order_page.rb", PAGE_OBJECT);
    project.write("spec/system/order_spec.rb", SPEC);
    project.follow(&old_site(), &example("record-specs"), &[]);

    let site = new_site(SUCCESS);
    project.taiti(&site, "repair spec/system --write").exits(0);
    let in_spec = [
        (
            "click_link 'Books'",
            "click_link 'Books', match: :prefer_exact",
        ),
        ("click_link 'Add'", "find(\"a[href='#/books/add']\").click"),
        ("'UK'", "'United Kingdom'"),
        ("'.alert-success'", "'p.flash-success'"),
        ("'.book'", "'li.book-item'"),
        ("have_link", "have_button"),
        ("click_link 'Log out'", "click_on 'Log out'"),
    ];
    assert_eq!(
        project.read("spec/system/order_spec.rb"),
        edited(SPEC, &in_spec)
    );
    let in_page_object = [("#order", "#order-form"), ("#pay", "#pay-now")];
    assert_eq!(
        project.read("spec/support/order_page.rb"),
        edited(PAGE_OBJECT, &in_page_object)
    );
    project.run("rspec", &site, &[]).exits(0);
}

#[test]
#[ignore = "needs Chromium, Minitest and Capybara"]
fn a_system_test_is_repaired_but_its_assertion_never_into_a_failure() {
    let test = "require 'test_helper'

class OrderTest < Minitest::Test
  include Capybara::DSL
  include Capybara::Minitest::Assertions

  def test_order
    visit '/'
    find('#pay').click
    assert_selector '.alert-success'
  end

  def test_later
    skip
  end
end
";
    let project = Project::new();
    let helper = set_up(&project, "capybara/minitest")
        + "require 'capybara/dsl'\nrequire 'minitest/autorun'\n";
    project.write("test/test_helper.rb", &helper);
    project.write("test/system/order_test.rb", test);
    project
        .taiti(&old_site(), "record test/system")
        .exits(1)
        .says("\"OrderTest#test_later\" is skipped");

    let failure = new_site("class=flash-error>Order refused");
    let output = project
        .taiti(&failure, "repair test/system --format json")
        .exits(1);
    assert_eq!(
        output.findings(),
        [
            "suggested #pay -> #pay-now",
            "declined .alert-success -> nothing"
        ]
    );
    let output = project
        .taiti(&new_site(SUCCESS), "repair test/system --format json")
        .exits(1);
    assert_eq!(
        output.findings(),
        [
            "repaired #pay -> #pay-now",
            "repaired .alert-success -> p.flash-success"
        ]
    );
}

#[test]
#[ignore = "needs Chromium, Cucumber and Capybara"]
fn a_scenario_that_stops_early_proves_nothing() {
    let feature = |ending: &str| {
        format!(
            "Feature: Paying\n  Scenario: Pay\n    Given I am on \"/\"\n    When I pay\n    Then {ending}\n"
        )
    };
    let project = Project::new();
    project.write(
        "features/step_definitions/paying.rb",
        "When(/^I pay$/) { find('#pay').click }\nThen(/^it is pending$/) { pending }\n",
    );
    project.write("features/pay.feature", &feature("the title is \"Page\""));
    project
        .taiti(&old_site(), "record features/pay.feature")
        .exits(0);
    let recording = project.stored();

    project.write("features/pay.feature", &feature("it is pending"));
    project
        .taiti(&old_site(), "record features/pay.feature")
        .exits(1)
        .says("is skipped");
    assert_eq!(project.stored(), recording);
    for ending in ["it is pending", "no step says this"] {
        project.write("features/pay.feature", &feature(ending));
        let output = project
            .taiti(
                &new_site(SUCCESS),
                "repair features/pay.feature --format json",
            )
            .exits(1);
        assert_eq!(output.findings(), ["suggested #pay -> #pay-now"]);
        assert_eq!(output.json()["tests"][0]["result"], "skipped");
    }
}

#[test]
#[ignore = "needs Chromium, Cucumber and Capybara"]
fn a_failure_does_not_quote_what_was_typed() {
    let project = Project::new();
    project.write(
        "features/leak.feature",
        "Feature: A\n  Scenario: B\n    Given I am on \"/\"\n    When I fill in \"key\" with \"qu1nce\"\n    Then the title is \"qu1nce\"\n",
    );
    let output = project
        .taiti(&page("<input id=key>"), "record features/leak.feature")
        .exits(1)
        .says("▒");
    assert!(!output.stderr.contains("qu1nce"), "{}", output.stderr);
}

#[test]
#[ignore = "needs Chromium, Cucumber and Capybara"]
fn a_capture_needs_neither_a_recent_ruby_nor_the_drivers_browser() {
    let project = Project::new();
    project
        .taiti(&project.old, "record features/bugs.feature:3")
        .exits(0);
    // Ruby 2.6 has no `filter_map`, and Playwright's driver keeps its browser private.
    project.write(
        "features/support/older.rb",
        "Array.undef_method(:filter_map)
         Capybara::Selenium::Driver.prepend(Module.new do
           def respond_to?(name, *) = name != :browser && super
           def browser = caller(1, 1).first.include?('taiti_locators') ? raise(NoMethodError) : super
         end)",
    );
    project
        .run("cucumber", &project.new, &["features/bugs.feature:3"])
        .exits(1);
    let capture = super::files(&project.folder.path().join(".taiti/locators/captures")).remove(0);
    assert!(
        std::fs::read_to_string(capture)
            .unwrap()
            .contains("\"png\":\"iVBOR")
    );
}
