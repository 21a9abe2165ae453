//! Predictions for everyday work: from specs, from code so far and from tickets.

use serde_json::Value;

use crate::project::{Project, column, paths};

/// A shop with no history to speak of, so that only the code and the words can tell.
pub const SHOP: &str = r#"
//- config/routes.rb
Rails.application.routes.draw do
  resources :orders
  resources :products
  get "/till", to: "checkouts#show"
end
//- db/schema.rb
ActiveRecord::Schema.define(version: 1) do
  create_table "orders" do |t|
    t.integer "total"
  end
end
//- db/migrate/001_create_orders.rb
class CreateOrders < ActiveRecord::Migration[7.1]; end
//- app/models/order.rb
class Order < ApplicationRecord
  def gross_amount = total
end
//- app/models/product.rb
class Product < ApplicationRecord; end
//- app/models/supplier.rb
class Supplier < ApplicationRecord; end
//- app/models/warehouse.rb
class Warehouse < ApplicationRecord; end
//- app/services/ledger.rb
class Ledger
  def book(entry) = entry.gross_amount
end
//- app/services/stocktake.rb
class Stocktake
  def run = Product.count
end
//- app/controllers/orders_controller.rb
class OrdersController < ApplicationController
  def index; end
end
//- app/controllers/products_controller.rb
class ProductsController < ApplicationController
  def index; end
end
//- app/controllers/checkouts_controller.rb
class CheckoutsController < ApplicationController
  def show; end
end
//- app/views/orders/index.html.erb
<h1>注文の一覧</h1>
//- app/views/products/index.html.erb
<h1>商品を検索する</h1>
//- app/views/checkouts/show.html.erb
<h1>Pay</h1>
//- spec/models/order_spec.rb
RSpec.describe Order do
  it "has an amount" do
    expect(Order.new(total: 1).gross_amount).to eq 1
  end
end
//- spec/models/product_spec.rb
RSpec.describe Product do
  it("exists") { expect(Product.new).to be_valid }
end
//- spec/models/supplier_spec.rb
RSpec.describe Supplier do
  it("exists") { expect(Supplier.new).to be_valid }
end
//- spec/models/warehouse_spec.rb
RSpec.describe Warehouse do
  it("exists") { expect(Warehouse.new).to be_valid }
end
"#;

const SYSTEM_SPEC: &str = r#"
//- spec/system/paying_spec.rb
RSpec.describe "Paying" do
  before { visit "/till" }

  it "thanks the customer" do
    expect(page).to have_content "Thank you kindly"
  end

  it "offers a receipt" do
    expect(page).to have_link "Receipt"
  end
end
"#;

fn interface(project: &Project, arguments: &[&str]) -> Value {
    project.json(&[&["interface"], arguments].concat())
}

#[track_caller]
fn assert_ranks_above(answer: &Value, likelier: &str, other: &str) {
    let files = paths(&answer["files"]);
    let place = |path: &str| files.iter().position(|file| file == path);
    assert!(
        place(likelier).is_some_and(|own| place(other).is_none_or(|other| own < other)),
        "{likelier} should come before {other}: {files:?}"
    );
}

#[test]
fn a_tasks_tests_are_the_examples_that_it_adds_or_changes() {
    let project = Project::new(SHOP);
    project.branch(
        "topic",
        r#"//- spec/models/order_spec.rb
RSpec.describe Order do
  it "is discounted" do
    expect(Order.new.discount).to eq 0
  end

  it "has an amount" do
    expect(Order.new(total: 1).gross_amount).to eq 1
  end
end"#,
    );
    let answer = interface(&project, &["--task=topic"]);
    assert_eq!(column(&answer["scenarios"], "name"), ["is discounted"]);
    assert_eq!(answer["changed"][0], "spec/models/order_spec.rb");
    assert_eq!(paths(&answer["files"])[0], "app/models/order.rb");
    assert!(!paths(&answer["files"]).contains(&"spec/models/order_spec.rb".to_owned()));
}

#[test]
fn a_visit_in_the_set_up_leads_through_the_routes_to_the_view() {
    let project = Project::new(SHOP);
    project.branch("topic", SYSTEM_SPEC);
    let view = "app/views/checkouts/show.html.erb";
    let answer = interface(&project, &["--task=topic", "--top=50", "--why", view]);
    assert_ranks_above(&answer, view, "app/views/orders/index.html.erb");
    let chain = paths(&answer["why"]["chain"]);
    assert_eq!(chain[0], "spec/system/paying_spec.rb");
    assert!(chain.contains(&"config/routes.rb".to_owned()), "{chain:?}");
}

#[test]
fn minitest_is_followed_as_rspec_is() {
    let project = Project::new(SHOP);
    project.branch(
        "topic",
        r#"//- test/integration/paying_test.rb
class PayingTest < ActionDispatch::IntegrationTest
  test "is refused when closed" do
    get "/till"
    assert_response :forbidden
  end

  def test_is_quick
    get "/till"
  end
end"#,
    );
    let answer = interface(&project, &["--task=topic", "--top=50"]);
    assert_eq!(answer["scenarios"].as_array().unwrap().len(), 2);
    assert_ranks_above(
        &answer,
        "app/controllers/checkouts_controller.rb",
        "app/controllers/orders_controller.rb",
    );
}

#[test]
fn a_line_names_the_example_around_it() {
    let project = Project::new(&format!("{SHOP}{SYSTEM_SPEC}"));
    let names = |task: &str| column(&interface(&project, &["--task", task])["scenarios"], "name");
    assert_eq!(names("spec/system/paying_spec.rb:9"), ["offers a receipt"]);
    assert_eq!(names("spec/system/paying_spec.rb").len(), 2);
    project.fails(
        &["interface", "--task=spec/system/paying_spec.rb:900"],
        &["paying_spec.rb", "900"],
    );
}

#[test]
fn known_decides_which_tests_are_read() {
    let project = Project::new(SHOP);
    project.branch("topic", SYSTEM_SPEC);
    let tests = |known: &str| {
        let answer = interface(&project, &["--task=topic", "--known", known]);
        answer["scenarios"].as_array().unwrap().len()
    };
    assert_eq!(
        ["code", "tests", "cucumber", "scenarios"].map(tests),
        [2, 2, 0, 0]
    );
}

#[test]
fn a_renamed_method_points_at_its_users_and_its_spec_before_it_is_committed() {
    let project = Project::new(SHOP);
    project.git("switch -q -c topic");
    project.write(
        "//- app/models/order.rb\nclass Order < ApplicationRecord\n  def amount_due = total\nend",
    );
    let answer = interface(&project, &["--top=50"]);
    assert_ranks_above(
        &answer,
        "app/services/ledger.rb",
        "app/services/stocktake.rb",
    );
    assert_ranks_above(
        &answer,
        "spec/models/order_spec.rb",
        "spec/models/product_spec.rb",
    );
}

#[test]
fn a_new_spec_expects_its_namesake_and_the_reverse() {
    let project = Project::new(SHOP);
    let (model, spec) = ("app/models/coupon.rb", "spec/models/coupon_spec.rb");
    project.branch(
        "spec-first",
        &format!("//- {spec}\nRSpec.describe Coupon do\n  it('exists') {{ Coupon.new }}\nend"),
    );
    project.branch(
        "code-first",
        &format!("//- {model}\nclass Coupon < ApplicationRecord; end"),
    );
    for (task, expected) in [("spec-first", model), ("code-first", spec)] {
        let files = interface(&project, &["--task", task, "--top=15"])["files"].take();
        let mut all = files.as_array().unwrap().iter();
        let file = all.find(|file| file["path"] == expected);
        assert!(file.is_some_and(|file| file["new"] == true), "{files}");
    }
}

#[test]
fn a_class_that_a_gem_supplies_is_no_new_file() {
    let project = Project::new(&format!(
        "{SHOP}//- spec/factories.rb\nfactory(:order) {{ receipt {{ Rack::Upload.new }} }}"
    ));
    project.branch(
        "topic",
        "//- spec/models/coupon_use_spec.rb
describe Order do\n  it('has a code') { create(:order, coupon_code: 'A') }\nend",
    );
    let files = paths(&interface(&project, &["--task=topic", "--top=99"])["files"]);
    assert!(
        !files.iter().any(|path| path.contains("upload")),
        "{files:?}"
    );
}

#[test]
fn a_ticket_may_be_in_a_script_without_spaces() {
    let answer = interface(
        &Project::new(SHOP),
        &["--text=商品の検索を速くする", "--top=50"],
    );
    assert_ranks_above(
        &answer,
        "app/views/products/index.html.erb",
        "app/views/orders/index.html.erb",
    );
}

#[test]
fn branches_without_tests_are_never_unknown() {
    let project = Project::new(SHOP);
    project.branch("one", "//- app/models/supplier.rb\nclass Supplier; end");
    project.branch("other", "//- README.md\nHello");
    let answer = project.json(&["conflicts", "--branches"]);
    assert_eq!(column(&answer["pairs"], "verdict"), ["unlikely"]);
}

#[test]
fn a_fault_elsewhere_in_the_repository_gives_no_warning() {
    let project = Project::new(&format!("{SHOP}//- lib/unrelated/broken.rb\ndef ("));
    project.branch("topic", SYSTEM_SPEC);
    let answer = interface(&project, &["--task=topic", "--top=2"]);
    assert_eq!(answer["diagnostics"], serde_json::json!([]));
}
