//! What TestI and TestIDep reach, on small examples of Rails code.

use crate::project::{Project, column, paths};

const BLOG: &str = r#"
//- config/routes.rb
Rails.application.routes.draw do
  resources :posts
  resources :comments
  namespace(:admin) { resources :users }
end
//- app/controllers/application_controller.rb
class ApplicationController; end
//- app/controllers/posts_controller.rb
class PostsController < ApplicationController
  def index = Report.run
end
//- app/controllers/comments_controller.rb
class CommentsController < ApplicationController; end
//- app/controllers/admin/users_controller.rb
class Admin::UsersController < ApplicationController
  def index = render("admin/users/list")
end
//- app/views/admin/users/list.html.erb
Users
//- app/views/posts/index.html.erb
Posts
//- app/models/post.rb
class Post
  def publish(date); end
end
//- app/models/comment.rb
class Comment
  def publish; end
end
//- app/models/report.rb
class Report
  def publish(date); end
end
//- features/a.feature
Feature: A
  Scenario: One
    When I go to the posts page
"#;

/// Runs the scenario of [`BLOG`] with `body` as its step's code.
#[track_caller]
fn check(body: &str, files: &str, expected: &[&str]) {
    let project = Project::new(&format!(
        "{BLOG}//- features/step_definitions/steps.rb\nWhen(/^I go to (.+)$/) do |page|\n{body}\nend\n{}",
        files.trim_start()
    ));
    assert_eq!(project.interface("testi", "features/a.feature"), expected);
}

const POSTS_PAGE: [&str; 2] = [
    "app/controllers/posts_controller.rb",
    "app/views/posts/index.html.erb",
];

#[test]
fn a_call_goes_by_class_then_by_the_receivers_name_then_by_arity() {
    check("Report.publish(1)", "", &["app/models/report.rb"]);
    check("@post.publish(1)", "", &["app/models/post.rb"]);
    check(
        "@thing.publish(1)",
        "",
        &["app/models/post.rb", "app/models/report.rb"],
    );
}

#[test]
fn a_visit_reaches_the_controller_and_its_view_but_not_what_the_controller_calls() {
    check("visit posts_path", "", &POSTS_PAGE);
    check("visit \"/posts?page=#{rand}\"", "", &POSTS_PAGE);
    check(
        "visit admin_users_url",
        "",
        &[
            "app/controllers/admin/users_controller.rb",
            "app/views/admin/users/list.html.erb",
        ],
    );
}

#[test]
fn captured_text_picks_one_branch_of_paths() {
    let paths = |arms: &str| {
        format!(
            "//- features/support/paths.rb\nmodule Paths\n  def path_to(name)\n    case name\n    when /comments/ then comments_path\n{arms}\n    end\n  end\nend\nWorld(Paths)"
        )
    };
    check(
        "visit path_to(page)",
        &paths("when /the (\\w+) page/ then \"/#{$1}\"\nelse admin_users_path"),
        &POSTS_PAGE,
    );
    let fallback = "else\nbegin\nname =~ /^the (.*) page$/\nparts = $1.split(/\\s+/)\nself.send(parts.push('path').join('_').to_sym)\nrescue NoMethodError\nraise 'no'\nend";
    check("visit path_to(page)", &paths(fallback), &POSTS_PAGE);
}

#[test]
fn nested_steps_run_in_every_spelling() {
    let inner = "//- features/step_definitions/inner.rb\nWhen(/^I open (\\w+)$/) { |name| visit \"/#{name}\" }";
    for nested in [
        r#"step "I open #{page.split[1]}""#,
        "steps %{\n  When I open posts\n}",
        r#"Given "I open posts""#,
        "steps <<~TEXT\n  When I open posts\nTEXT",
    ] {
        check(nested, inner, &POSTS_PAGE);
    }
}

#[test]
fn hooks_and_page_objects_are_followed() {
    let support = "//- features/support/pages.rb\nBefore { Comment.all }\nBefore('@other') { Report.all }\nclass PostsPage\n  def open = visit(posts_path)\nend";
    check(
        "PostsPage.new.open",
        support,
        &[POSTS_PAGE[0], "app/models/comment.rb", POSTS_PAGE[1]],
    );
}

#[test]
fn factories_lead_to_their_classes() {
    let factories = "//- spec/factories/all.rb\nFactoryBot.define do\n  factory :article, class: 'Post'\n  factory :draft, parent: :article\nend";
    check("create(:draft)", factories, &["app/models/post.rb"]);
    check("Factory(:comment)", "", &["app/models/comment.rb"]);
    check(
        "Report.make",
        "//- spec/blueprints.rb\nReport.blueprint { Post.first }",
        &["app/models/post.rb", "app/models/report.rb"],
    );
}

#[test]
fn views_lead_to_forms_partials_helpers_and_variables_in_each_language() {
    let rest = "//- app/views/posts/_row.html.erb\n<%= badge %>\n//- app/helpers/badge_helper.rb\nmodule BadgeHelper\n  def badge; end\nend";
    for (extension, view) in [
        (
            "erb",
            "<%= render 'row' %>\n<%= form_for @comment do |f| %><% end %>\n<%= render 'a_gems/partial' %>",
        ),
        (
            "haml",
            "%ul= render 'row'\n= form_for @comment do |f|\n  = f.submit",
        ),
        (
            "slim",
            "ul == render 'row'\n= form_for @comment do |f|\n  = f.submit",
        ),
    ] {
        let own = format!("app/views/posts/new.html.{extension}");
        let expected = [
            "app/controllers/comments_controller.rb",
            POSTS_PAGE[0],
            "app/helpers/badge_helper.rb",
            "app/models/comment.rb",
            "app/views/posts/_row.html.erb",
            &own,
        ];
        check(
            "visit new_post_path",
            &format!("//- {own}\n{view}\n{rest}"),
            &expected,
        );
    }
}

#[test]
fn objects_and_components_are_rendered() {
    let files =
        "//- app/views/posts/new.html.erb\n<%= render @comments %><%= render CardComponent.new %>
//- app/views/comments/_comment.html.erb\nHi
//- app/components/card_component.rb\nclass CardComponent < ViewComponent::Base; end
//- app/components/card_component.html.erb\nCard";
    let expected = [
        "app/components/card_component.html.erb",
        "app/components/card_component.rb",
        POSTS_PAGE[0],
        "app/models/comment.rb",
        "app/views/comments/_comment.html.erb",
        "app/views/posts/new.html.erb",
    ];
    check("visit new_post_path", files, &expected);
}

#[test]
fn links_are_followed_once() {
    let files = "//- app/views/posts/new.html.erb\n<%= link_to 'All', comments_path %>\n//- app/views/comments/index.html.erb\n<a href=\"/admin/users\">Users</a>";
    let expected = [
        "app/controllers/comments_controller.rb",
        POSTS_PAGE[0],
        "app/views/comments/index.html.erb",
        "app/views/posts/new.html.erb",
    ];
    check("visit new_post_path", files, &expected);
}

#[test]
fn code_that_runs_in_circles_ends() {
    let files = "//- features/support/loop.rb\ndef again(text) = again(text + 'a') || again(text + 'b')
//- app/views/posts/index.html.erb\n<%= render 'self' %>\n//- app/views/posts/_self.html.erb\n<%= render 'self' %>
//- app/models/post.rb\nclass Post < Report; end\n//- app/models/report.rb\nclass Report < Post; end";
    let expected = [
        POSTS_PAGE[0],
        "app/models/post.rb",
        "app/views/posts/_self.html.erb",
        POSTS_PAGE[1],
    ];
    check(
        "step \"I go to #{page}\"\nagain('')\nPost.missing\nvisit posts_path",
        files,
        &expected,
    );
}

#[test]
fn testidep_adds_direct_dependencies_only() {
    let project = Project::new(&format!(
        "{BLOG}//- features/step_definitions/steps.rb\nWhen(/^I go/) {{ visit posts_path }}\n//- app/models/report.rb\nclass Report\n  Post\nend"
    ));
    let expected = [
        "app/controllers/application_controller.rb",
        POSTS_PAGE[0],
        "app/models/report.rb",
        POSTS_PAGE[1],
    ];
    assert_eq!(
        project.interface("testidep", "features/a.feature"),
        expected
    );

    let why = &project.json(&[
        "interface",
        "--method=testidep",
        "--task=features/a.feature",
        "--why=app/models/report.rb",
    ])["why"];
    let places = [
        "features/a.feature",
        "features/step_definitions/steps.rb",
        "features/step_definitions/steps.rb",
        "config/routes.rb",
        POSTS_PAGE[0],
    ];
    assert_eq!(paths(&why["chain"]), places);
    assert_eq!(column(&why["chain"], "line"), ["3", "1", "1", "2", "2"]);
}

#[test]
fn a_broken_file_has_its_place_and_the_rest_is_analysed() {
    let project = Project::new(&format!(
        "{BLOG}    And I dance\n//- features/step_definitions/steps.rb\nWhen(/^I go/) {{ visit posts_path }}\n//- app/controllers/posts_controller.rb\nclass PostsController\n  x = = )\nend"
    ));
    let answer = project.json(&["interface", "--method=testi", "--task=features/a.feature"]);
    assert_eq!(paths(&answer["files"]), POSTS_PAGE);
    assert_eq!(
        column(&answer["diagnostics"], "kind"),
        ["syntax", "undefined_step"]
    );
    assert_eq!(column(&answer["diagnostics"], "line"), ["2", "4"]);
}

#[test]
fn an_empty_prediction_says_why() {
    let project = Project::new(&format!(
        "{BLOG}//- features/step_definitions/steps.rb\nWhen(/^I go/) {{ sleep 1 }}"
    ));
    let answer = project.json(&["interface", "--method=testi", "--task=features/a.feature"]);
    assert_eq!(
        (
            paths(&answer["files"]),
            column(&answer["diagnostics"], "kind")
        ),
        (vec![], vec!["empty".to_owned()])
    );
}

#[test]
fn the_demo_tells_the_papers_story() {
    let project = Project::demo();
    let shared = |method, a, b| {
        let other = project.interface(method, b);
        project
            .interface(method, a)
            .into_iter()
            .filter(|path| other.contains(path))
            .collect::<Vec<_>>()
    };
    assert!(
        shared("testi", "T1", "T2").contains(&"app/controllers/classes_controller.rb".to_owned())
    );
    assert_eq!(
        [
            shared("testi", "T3", "T1"),
            shared("testi", "T3", "T2"),
            shared("testi", "T4", "T5")
        ],
        [[""; 0]; 3]
    );
    assert!(shared("testidep", "T4", "T5").contains(&"app/models/student.rb".to_owned()));
}
