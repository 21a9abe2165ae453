//! Classes, constants, methods, scopes, associations and arguments.

use super::*;

const FULL_NAME: &str = "  def full_name\n    email.capitalize\n  end\n";
const RENAME: Edit<'_> = (USER, "def full_name", "def display_name");
const REMOVE: Edit<'_> = (USER, FULL_NAME, "");

#[test]
fn a_break_shows_both_places_and_the_new_name() {
    let base = Files::blog();
    let renamed = base.edited(&[RENAME]);
    let calling = base.edited(&[(NEW_VIEW, "", "<h1>New</h1>\n<%= @user.full_name %>")]);
    let found = Bench::new().between(&base, [[&base, &renamed], [&base, &calling]]);
    let expected = serde_json::json!([{
        "kind": "method", "name": "full_name", "path": NEW_VIEW, "line": 2, "task": "right",
        "change": "renamed", "owner": "User", "renamed_to": "display_name",
        "cause": {"path": USER, "line": 6, "task": "left"},
    }]);
    assert_eq!(serde_json::to_value(found).unwrap(), expected);
}

#[test]
fn a_lost_method_is_found_through_each_kind_of_receiver() {
    let bench = Bench::new();
    for call in [
        "User.find(1).full_name",
        "@user.full_name",
        "current_user&.full_name",
        "thing.author.full_name",
        "found = User.where(id: 1).first; found.full_name",
        "User.all.map(&:full_name)",
        "@users.each { |u| u.full_name }",
        "@user.send(:full_name)",
        "other_user.full_name",
    ] {
        let calling = [(SERVICE, "", &*service(call))];
        bench.check(&[RENAME], &calling, &["method full_name -> display_name"]);
        bench.check(&[REMOVE], &calling, &["method full_name removed"]);
    }
    for calling in [
        (
            USER,
            "  def to_param",
            "  def initials = full_name[0]\n\n  def to_param",
        ),
        (
            "app/models/admin.rb",
            "",
            "class Admin < User\n  validates :full_name, presence: true\nend",
        ),
        (
            POST,
            "  scope",
            "  delegate :full_name, to: :author\n  scope",
        ),
        (
            NEW_SPEC,
            "",
            "describe User do\n  let(:one) { create(:writer) }\n  it { one.full_name }\nend",
        ),
        (
            NEW_SPEC,
            "",
            "describe User do\n  it { subject.full_name }\nend",
        ),
        ("app/views/posts/new.html.haml", "", "%p= @user.full_name"),
    ] {
        bench.check(&[REMOVE], &[calling], &["method full_name removed"]);
    }
}

#[test]
fn a_receiver_that_could_be_something_else_is_not_reported() {
    let bench = Bench::new();
    for call in [
        "thing.full_name",
        "user = Octokit.user; user.full_name",
        "user = OpenStruct.new; user.full_name",
        "thing.map { |x| x.full_name }",
        "full_name = 1; full_name",
        "@user.full_name if @user.respond_to?(:full_name)",
        "@user.try(:full_name)",
        "'@user.full_name' # @user.full_name",
    ] {
        bench.check(&[RENAME], &[(SERVICE, "", &service(call))], &[]);
    }
}

#[test]
fn a_method_that_something_may_still_supply_is_not_reported() {
    let bench = Bench::new();
    let calling = [(NEW_VIEW, "", "<%= @user.full_name %>")];
    for replacement in [
        "  alias full_name email\n",
        "  alias_method :full_name, :email\n",
        "  alias_attribute :full_name, :email\n",
        "  attr_reader :full_name\n",
        "  delegate :name, to: :full, prefix: true\n",
        "  delegate_missing_to :profile\n",
        "  def method_missing(name, *) = name\n",
        "  %w[full short].each { |form| define_method(\"#{form}_name\") { form } }\n",
        "  NAMES.each { |name| define_method(name) { name } }\n",
        "  class_eval \"def full_name; end\"\n",
        "  store_accessor :settings, :full_name\n",
        "  has_person_name\n",
        "  include NameOfPerson\n",
    ] {
        bench.check(&[(USER, FULL_NAME, replacement)], &calling, &[]);
    }
    let concern = format!("module Named\n{FULL_NAME}end");
    let presenter = format!("class UserPresenter\n{FULL_NAME}end");
    for supplier in [
        &[(
            "app/models/application_record.rb",
            "  self.",
            &*format!("{FULL_NAME}  self."),
        )][..],
        &[
            ("app/models/concerns/named.rb", "", &concern),
            (USER, "  ROLES", "  include Named\n  ROLES"),
        ],
        &[("app/presenters/user_presenter.rb", "", &presenter)],
        &[(
            "db/schema.rb",
            "    t.string \"email\"",
            "    t.string \"email\"\n    t.string \"full_name\"",
        )],
    ] {
        bench.check(&[&[REMOVE], supplier].concat(), &calling, &[]);
    }
    // The side that calls it may bring it too.
    let subclass = format!("class Admin < User\n{FULL_NAME}  def title = full_name\nend");
    bench.check(&[REMOVE], &[("app/models/admin.rb", "", &subclass)], &[]);
}

#[test]
fn an_override_leaves_the_inherited_method_behind() {
    let bench = Bench::new();
    let calling = [(NEW_VIEW, "", "<%= @user.to_param %> <%= @user.full_name %>")];
    bench.check(&[(USER, "def to_param", "def slug")], &calling, &[]);
    for cause in [
        (USER, "email.capitalize", "super.capitalize"),
        (USER, "< ApplicationRecord", "< Directory::Person"),
        // The side that removes it still calls it, and its tests pass.
        (USER, "puts message", "puts full_name"),
    ] {
        let base = Files::blog().edited(&[cause]);
        let body = if cause.2.contains("super") {
            "super"
        } else {
            "email"
        };
        let method = FULL_NAME.replace("email", body);
        bench.check_from(&base, &[(USER, &method, "")], &calling, &[]);
    }
}

#[test]
fn helpers_filters_scopes_and_associations_break() {
    let bench = Bench::new();
    bench.check(
        &[("app/helpers/posts_helper.rb", "def byline", "def credit")],
        &[(NEW_VIEW, "", "<%= byline(@post) %>")],
        &["method byline -> credit"],
    );
    bench.check(
        &[(
            "app/controllers/application_controller.rb",
            "require_login",
            "authenticate",
        )],
        &[(
            CONTROLLER,
            "  def index",
            "  before_action :require_login\n  def index",
        )],
        &["method require_login -> authenticate"],
    );
    for call in [
        "Post.recent",
        "Post.where(id: 1).recent",
        "@user.posts.recent",
    ] {
        let calling = [(SERVICE, "", &*service(call))];
        bench.check(
            &[(POST, ":recent", ":latest")],
            &calling,
            &["scope recent -> latest"],
        );
        let as_method = (
            POST,
            "scope :recent, -> { order(id: :desc) }",
            "def self.recent = all",
        );
        bench.check(&[as_method], &calling, &[]);
    }
    for call in [
        "@post.author",
        "Post.includes(:author)",
        "Post.create(author: thing)",
        "@post.build_author",
    ] {
        let calling = [(SERVICE, "", &*service(call))];
        bench.check(
            &[(POST, ":author", ":writer")],
            &calling,
            &["association author -> writer"],
        );
    }
}

#[test]
fn classes_and_constants_break_as_ruby_resolves_them() {
    let bench = Bench::new();
    let exporter = "app/services/exporter.rb";
    let rename = (exporter, "class Exporter", "class Archiver");
    let using = [(SERVICE, "", &*service("Exporter.new([])"))];
    bench.check(&[rename], &using, &["class Exporter -> Archiver"]);
    bench.check(&[(exporter, "", "")], &using, &["class Exporter removed"]);
    let nest = (exporter, "class Exporter", "class Files::Exporter");
    bench.check(&[nest], &using, &["class Exporter -> Files::Exporter"]);
    bench.check(
        &[nest],
        &[(
            SERVICE,
            "",
            "module Files\n  class Zip < Exporter\n  end\nend",
        )],
        &[],
    );
    bench.check(
        &[
            rename,
            ("config/initializers/old.rb", "", "Exporter = Archiver"),
        ],
        &using,
        &[],
    );
    bench.check(
        &[(exporter, "", ""), ("Gemfile", "", "gem 'exporter'")],
        &using,
        &[],
    );
    bench.check(
        &[rename],
        &[(
            SERVICE,
            "",
            &service("Exporter.new([]) if defined?(Exporter)"),
        )],
        &[],
    );
    bench.check(
        &[rename],
        &[(SERVICE, "", &service("Csv::Exporter.new"))],
        &[],
    );

    let rename = [(USER, "ROLES", "KINDS")];
    let expected = ["constant User::ROLES -> User::KINDS"];
    bench.check(
        &rename,
        &[(SERVICE, "", &service("User::ROLES"))],
        &expected,
    );
    bench.check(
        &rename,
        &[(
            "app/models/admin.rb",
            "",
            "class Admin < User\n  ALL = ROLES\nend",
        )],
        &expected,
    );
}

#[test]
fn a_call_in_the_old_form_breaks() {
    let bench = Bench::new();
    let check = |parameters: &str, arguments: &str, expected: &[&str]| {
        let (definition, call) = (
            format!("notify({parameters})"),
            format!("@user.notify({arguments})"),
        );
        bench.check(
            &[(USER, "notify(message)", &definition)],
            &[(SERVICE, "", &service(&call))],
            expected,
        );
    };
    for parameters in ["message, channel", "message, channel:", "message:", ""] {
        check(parameters, "'hi'", &["method notify arguments"]);
        check(parameters, "*thing", &[]);
    }
    for parameters in [
        "message, channel = nil",
        "message, channel: nil",
        "*messages",
        "text, **options",
        "...",
    ] {
        check(parameters, "'hi'", &[]);
    }
    check("text:", "text: 'hi'", &[]);
    check("text:", "body: 'hi'", &["method notify arguments"]);
    // A call that never fitted is not the other side's fault.
    check("message, channel", "", &[]);
    bench.check(
        &[("app/services/exporter.rb", "(posts)", "(posts, format)")],
        &[(SERVICE, "", &service("Exporter.new([])"))],
        &["method initialize arguments"],
    );
}

#[test]
fn a_method_that_both_add_is_there_twice() {
    let bench = Bench::new();
    let early = (
        USER,
        "  def full_name",
        "  def active? = true\n\n  def full_name",
    );
    let late = |method: &str| format!("  def {method} = false\n\n  def to_param");
    bench.check(
        &[early],
        &[(USER, "  def to_param", &late("active?"))],
        &["method active? duplicated"],
    );
    bench.check(
        &[early],
        &[(USER, "  def to_param", &late("self.active?"))],
        &[],
    );
    bench.check(
        &[early],
        &[(POST, "  def self", "  def active? = true\n  def self")],
        &[],
    );
    // The same lines are merged into one, and different lines in one place are a conflict.
    bench.check(&[early], &[early, (USER, "nickname", "email")], &[]);
    bench.check(
        &[early],
        &[(
            USER,
            "  def full_name",
            "  def active? = nil\n\n  def full_name",
        )],
        &[],
    );
}

#[test]
fn associations_and_default_values_use_classes() {
    let bench = Bench::new();
    let (category, opening) = ("app/models/category.rb", "  ROLES");
    let base = Files::blog().edited(&[(category, "", "class Category < ApplicationRecord\nend")]);
    for (line, expected) in [
        ("belongs_to :category", &["class Category removed"][..]),
        ("has_many :categories", &["class Category removed"]),
        (
            "def sort(model = Category) = model",
            &["class Category removed"],
        ),
        ("belongs_to :category, class_name: 'Post'", &[]),
        ("belongs_to :category, polymorphic: true", &[]),
    ] {
        let using = [(USER, opening, &*format!("  {line}\n{opening}"))];
        bench.check_from(&base, &[(category, "", "")], &using, expected);
    }
    bench.check(
        &[(
            USER,
            "has_many :posts,",
            "has_many :articles, class_name: 'Post',",
        )],
        &[(SERVICE, "", &service("User.includes(posts: :author)"))],
        &["association posts -> articles"],
    );
}

#[test]
fn methods_in_different_blocks_are_not_the_same() {
    let bench = Bench::new();
    let concern = "app/models/concerns/findable.rb";
    let text = "module Findable\n  class_methods do\n    def first_one = 1\n  end\n\n  def a = 1\n  def b = 2\nend";
    bench.check_from(
        &Files::blog().edited(&[(concern, "", text)]),
        &[(
            concern,
            "    def first_one",
            "    def label = 1\n    def first_one",
        )],
        &[(concern, "  def b", "  def label = 2\n  def b")],
        &[],
    );
}
