//! How the class of a receiver is told from the code around a call.

use super::*;

const RENAME: Edit<'_> = (USER, "def full_name", "def display_name");
const RENAMED: [&str; 1] = ["method full_name -> display_name"];

#[test]
fn a_receiver_is_followed_through_variables_associations_and_methods() {
    let bench = Bench::new();
    for code in [
        "boss = Post.recent.first.author; boss.full_name",
        "Post.recent.recent.map { |item| item.author.full_name }",
        "@users.each { |member| member.full_name }",
        "thing.each { |user| user.full_name }",
        "policy_scope(User).find(1).full_name",
        "boss.full_name\n  end\n  def boss\n    @boss ||= User.first",
    ] {
        bench.check(&[RENAME], &[(SERVICE, "", &service(code))], &RENAMED);
    }
    for calling in [
        (
            "test/models/user_test.rb",
            "",
            "class UserTest < ActiveSupport::TestCase\n  setup { @alice = users(:alice) }\n  test('a') { @alice.full_name }\nend",
        ),
        (
            "app/views/users/show.json.jbuilder",
            "",
            "json.extract! @user, :id, :full_name",
        ),
        (
            USER,
            "  def to_param",
            "  alias_method :name, :full_name\n\n  def to_param",
        ),
    ] {
        bench.check(&[RENAME], &[calling], &RENAMED);
    }
}

#[test]
fn a_view_has_what_its_controller_assigns() {
    let bench = Bench::new();
    for (variable, value, expected) in [
        ("@boss", "User.find(1)", &RENAMED[..]),
        ("@boss", "current_user", &RENAMED),
        ("@user", "Octokit.user", &[]),
        ("@user", "Guest.new", &[]),
    ] {
        let adding = [
            (CONTROLLER, "head :ok", &*format!("{variable} = {value}")),
            (NEW_VIEW, "", &format!("<%= {variable}.full_name %>")),
            (
                "app/models/guest.rb",
                "",
                "class Guest\n  def full_name = 'Guest'\nend",
            ),
        ];
        bench.check(&[RENAME], &adding, expected);
    }
}

#[test]
fn what_is_only_named_like_a_model_is_not_one() {
    let bench = Bench::new();
    for code in [
        "Stripe::Charge.retrieve(1).user.full_name",
        "client = Octokit::Client.new; client.user.full_name",
        "Slack::Client.new.users.each { |user| user.full_name }",
        "response.user.full_name",
        "github_user.full_name",
        "user = thing.fetch(:profile); user.full_name",
        "one = Octokit.user; one = User.first if thing; one.full_name",
        "user.full_name\n  end\n  def user\n    OpenStruct.new",
        "@user.full_name\n  end\n  def initialize\n    @user = Octokit.user",
    ] {
        bench.check(&[RENAME], &[(SERVICE, "", &service(code))], &[]);
    }
}

#[test]
fn a_forms_builder_is_not_its_record() {
    let bench = Bench::new();
    let base = Files::blog().edited(&[("db/schema.rb", "\"body\"", "\"label\"")]);
    let remove = [("db/schema.rb", "    t.text \"label\"\n", "")];
    for (field, expected) in [
        ("f.label :title", &[][..]),
        ("f.hidden_field :label, value: 1", &[]),
        ("f.text_area :label", &["column label removed"]),
        ("f.object.label", &["column label removed"]),
    ] {
        let form = format!("<%= form_with model: @post do |f| %><%= {field} %><% end %>");
        bench.check_from(&base, &remove, &[(NEW_VIEW, "", &form)], expected);
    }
}

#[test]
fn a_column_is_found_although_every_class_has_its_name() {
    let bench = Bench::new();
    let base = Files::blog().edited(&[("db/schema.rb", "\"email\"", "\"name\"")]);
    let remove = [("db/schema.rb", "    t.string \"name\"\n", "")];
    for using in [
        (
            NEW_VIEW,
            "",
            "<% @users.each do |u| %><%= u.name %><% end %>",
        ),
        (
            USER,
            "  ROLES",
            "  validates :name, presence: true\n  ROLES",
        ),
        (NEW_SPEC, "", "it { users(:alice).name }"),
    ] {
        bench.check_from(&base, &remove, &[using], &["column name removed"]);
    }
    bench.check_from(&base, &remove, &[(NEW_VIEW, "", "<%= User.name %>")], &[]);
}

#[test]
fn a_components_template_calls_the_component() {
    let card = "app/components/card_component.rb";
    let base = Files::blog().edited(&[(
        card,
        "",
        "class CardComponent < ViewComponent::Base\n  def heading = 1\nend",
    )]);
    Bench::new().check_from(
        &base,
        &[(card, "heading", "caption")],
        &[(
            "app/components/card_component.html.erb",
            "",
            "<%= heading %>",
        )],
        &["method heading -> caption"],
    );
}

#[test]
fn arguments_reach_scopes_jobs_mailers_and_service_objects() {
    let bench = Bench::new();
    let (exporter, job, mailer) = (
        "app/services/exporter.rb",
        "app/jobs/send_job.rb",
        "app/mailers/post_mailer.rb",
    );
    let base = Files::blog().edited(&[
        (
            exporter,
            "  def export",
            "  def self.call(...) = new(...).export\n\n  def export",
        ),
        (
            job,
            "",
            "class SendJob < ApplicationJob\n  def perform(post) = post\nend",
        ),
        (
            mailer,
            "",
            "class PostMailer < ApplicationMailer\n  def digest(post) = mail\nend",
        ),
    ]);
    for ((path, old, new), call, expected) in [
        ((POST, "-> {", "->(days*) {"), "Post.recent", "scope recent"),
        (
            (exporter, "(posts)", "(posts, format*)"),
            "Exporter.call([])",
            "method initialize",
        ),
        (
            (job, "(post)", "(post, user*)"),
            "SendJob.set(wait: 5).perform_later(1)",
            "method perform",
        ),
        (
            (mailer, "(post)", "(post, user*)"),
            "PostMailer.with(a: 1).digest(1)",
            "method digest",
        ),
    ] {
        let calling = [(SERVICE, "", &*service(call))];
        let [required, optional] = ["", " = nil"].map(|default| new.replace('*', default));
        bench.check_from(
            &base,
            &[(path, old, &required)],
            &calling,
            &[&format!("{expected} arguments")],
        );
        bench.check_from(&base, &[(path, old, &optional)], &calling, &[]);
    }
}

#[test]
fn a_model_may_be_named_like_a_query() {
    let order = "app/models/order.rb";
    let base = Files::blog().edited(&[(
        order,
        "",
        "class Order < ApplicationRecord\n  def total = 1\nend",
    )]);
    let bench = Bench::new();
    for code in [
        "order.total",
        "@post.order.total",
        "Order.order(:id).first.total",
    ] {
        let calling = [(
            "app/views/orders/_order.html.erb",
            "",
            &*format!("<%= {code} %>"),
        )];
        bench.check_from(
            &base,
            &[(order, "total", "amount")],
            &calling,
            &["method total -> amount"],
        );
    }
}
