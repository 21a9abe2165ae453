//! Constructs of real projects that lead from a step to a file, beyond those that TestI follows.

use crate::project::{Project, column, paths};

const LIBRARY: &str = r#"
//- config/routes.rb
Rails.application.routes.draw do
  resources :books
  resources :loans
end
//- app/controllers/books_controller.rb
class BooksController; end
//- app/controllers/loans_controller.rb
class LoansController; end
//- app/views/books/index.html.erb
Books
//- features/step_definitions/steps.rb
Given(/^I am on the books page$/) { visit books_path }
When(/^I follow "(.*)"$/) { |label| click_link(label) }
When(/^I press "(.*)"$/) { |label| click_button(label) }
"#;

/// Checks that the chain from `steps` to `file` has a hop that says `hop`.
#[track_caller]
fn check(steps: &str, files: &str, file: &str, hop: &str) {
    let project = Project::new(&format!(
        "{LIBRARY}//- features/a.feature\nFeature: A\nScenario: A\n{steps}\n{}",
        files.trim_start()
    ));
    let answer = project.json(&["interface", "--task=features/a.feature", "--why", file]);
    let chain = column(&answer["why"]["chain"], "text");
    assert!(chain.iter().any(|it| it.contains(hop)), "{chain:?}");
}

const BOOKS: &str = "Given I am on the books page";
const LOANS: &str = "app/controllers/loans_controller.rb";

#[test]
fn a_label_names_a_link_or_button_directly_or_through_a_locale() {
    let locale = "//- config/locales/en.yml\nen:\n  lend: Borrow\n  books:\n    index:\n      take: Take home";
    for (step, view) in [
        (
            "follow \"My loans\"",
            "<%= link_to 'My loans', loans_path %>",
        ),
        (
            "follow \"Borrow\"",
            "<%= link_to t('lend'), new_loan_path %>",
        ),
        (
            "follow \"Take home\"",
            "<%= link_to t('.take'), new_loan_path %>",
        ),
        (
            "press \"Take home\"",
            "<%= form_tag loans_path do %><%= submit_tag t('.take') %><% end %>",
        ),
    ] {
        let files = format!("{locale}\n//- app/views/books/index.html.erb\n{view}");
        check(&format!("When I {step}"), &files, LOANS, "leads to loans#");
    }
}

#[test]
fn a_controller_leads_on_through_filters_and_redirects() {
    let files = "//- app/controllers/books_controller.rb
class BooksController
  include Guarded
  before_filter :check_card, only: :index
  def index = redirect_to(loans_path)
end
//- app/controllers/concerns/guarded.rb\nmodule Guarded\n  def check_card; end\nend";
    check(
        BOOKS,
        files,
        "app/controllers/concerns/guarded.rb",
        "runs the filter Guarded#check_card",
    );
    check(BOOKS, files, LOANS, "redirects to loans#index");
}

#[test]
fn a_model_leads_on_through_associations_and_mixins() {
    let files = "//- features/support/book.rb\nGiven('a book') { Book.create }
//- app/models/book.rb\nclass Book\n  include Shelved\n  belongs_to :author, class_name: 'Person'\n  has_many :copies\nend
//- app/models/person.rb\nclass Person; end
//- app/models/copy.rb\nclass Copy; end
//- app/models/concerns/shelved.rb\nmodule Shelved; end";
    check(
        "Given a book",
        files,
        "app/models/person.rb",
        "association with Person",
    );
    check(
        "Given a book",
        files,
        "app/models/copy.rb",
        "association with Copy",
    );
    check(
        "Given a book",
        files,
        "app/models/concerns/shelved.rb",
        "inherits from Shelved",
    );
}

#[test]
fn a_collection_is_rendered_with_its_partial() {
    let files = "//- app/views/books/index.html.erb\n<%= render partial: 'shared/row', collection: @books %>
//- app/views/shared/_row.html.erb\nRow";
    check(
        BOOKS,
        files,
        "app/views/shared/_row.html.erb",
        "renders shared/_row",
    );
}

#[test]
fn old_factories_are_called_through_factory_girl() {
    let files = "//- features/support/book.rb\nGiven('a reader') { FactoryGirl.create(:reader) }
//- spec/factories.rb\nFactoryGirl.define { factory :reader, :class => Person }
//- app/models/person.rb\nclass Person; end";
    check(
        "Given a reader",
        files,
        "app/models/person.rb",
        "builds the factory reader",
    );
}

#[test]
fn features_may_be_in_a_folder_with_another_name() {
    let files = format!("{LIBRARY}//- features/a.feature\nFeature: A\nScenario: A\n{BOOKS}");
    let project = Project::new(&files.replace("features/", "capybara_features/"));
    let answer = project.json(&["interface", "--method=testi", "--task=capybara_features"]);
    assert_eq!(
        paths(&answer["files"]),
        [
            "app/controllers/books_controller.rb",
            "app/views/books/index.html.erb"
        ]
    );
}
