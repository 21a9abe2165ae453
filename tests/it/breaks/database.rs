//! Columns, tables and migrations.

use super::*;

const SCHEMA: &str = "db/schema.rb";
const EARLIER: &str = "db/migrate/20260101000000_one.rb";
const LATER: &str = "db/migrate/20260202000000_two.rb";

fn migration(class: &str, statements: &str) -> String {
    format!(
        "class {class} < ActiveRecord::Migration[7.1]\n  def change\n    {statements}\n  end\nend"
    )
}

#[test]
fn a_renamed_column_breaks_each_kind_of_use() {
    let bench = Bench::new();
    let renaming = migration("One", "rename_column :posts, :title, :heading");
    let rename = [
        (EARLIER, "", &*renaming),
        (SCHEMA, "\"title\"", "\"heading\""),
    ];
    let expected = ["column title -> heading"];
    for code in [
        "@post.title",
        "@post.title = 'a'",
        "@post.title_changed?",
        "Post.find_by_title('a')",
        "Post.where(title: 'a')",
        "Post.recent.order(:title)",
        "Post.where('id > 1 AND LOWER(title) = :title', title: 1)",
        "Post.where('title LIKE ?', thing)",
        "User.joins(:posts).where(posts: { title: 'a' })",
        "User.joins(:posts).order('posts.title')",
    ] {
        bench.check(&rename, &[(SERVICE, "", &service(code))], &expected);
    }
    for using in [
        (
            POST,
            "  scope",
            "  validates :title, presence: true\n  scope",
        ),
        (
            NEW_VIEW,
            "",
            "<%= form_with model: @post do |f| %><%= f.text_field :title %><% end %>",
        ),
        (
            "spec/factories/posts.rb",
            "",
            "FactoryBot.define do\n  factory :post do\n    title { 'a' }\n  end\nend",
        ),
        ("test/fixtures/posts.yml", "", "first:\n  title: a"),
        (
            LATER,
            "",
            &migration("Two", "add_index :posts, [:author_id, :title]"),
        ),
        (
            LATER,
            "",
            &migration("Two", "change_table(:posts) { |t| t.change :title, :text }"),
        ),
        (
            LATER,
            "",
            &migration("Two", "remove_column :posts, :title, :string"),
        ),
    ] {
        bench.check(&rename, &[using], &expected);
    }
    // A migration is enough, where its author has not run it.
    bench.check(
        &rename[..1],
        &[(NEW_VIEW, "", "<%= @post.title %>")],
        &expected,
    );
}

#[test]
fn another_title_is_not_the_lost_column() {
    let bench = Bench::new();
    let remove = (SCHEMA, "    t.string \"title\"\n", "");
    let using = (NEW_VIEW, "", "<%= @post.title %>");
    bench.check(&[remove], &[using], &["column title removed"]);
    for supplier in [
        "alias_attribute :title, :body",
        "def title = body",
        "translates :title",
    ] {
        bench.check(
            &[remove, (POST, "  scope", &format!("  {supplier}\n  scope"))],
            &[using],
            &[],
        );
    }
    for harmless in [
        (
            NEW_VIEW,
            "",
            "<%= @tag.title %> <%= page.title %> <%= link_to 'a', '#', title: 'b' %>",
        ),
        (LATER, "", &migration("Two", "add_index :tags, :title")),
        (
            LATER,
            "",
            &migration("Two", "remove_column :posts, :title, if_exists: true"),
        ),
        (
            LATER,
            "",
            &migration(
                "Two",
                "add_index :posts, :title if column_exists?(:posts, :title)",
            ),
        ),
    ] {
        bench.check(&[remove], &[harmless], &[]);
    }
}

#[test]
fn a_lost_table_breaks_migrations_and_sql() {
    let bench = Bench::new();
    let renaming = migration("One", "rename_table :tags, :labels");
    let rename = [
        (EARLIER, "", &*renaming),
        (SCHEMA, "\"tags\"", "\"labels\""),
    ];
    for using in [
        (
            LATER,
            "",
            &*migration("Two", "add_column :tags, :colour, :string"),
        ),
        (
            LATER,
            "",
            &migration("Two", "add_foreign_key :posts, :tags"),
        ),
        (SERVICE, "", &service("Post.joins('JOIN tags ON true')")),
        (
            "app/models/topic.rb",
            "",
            "class Topic < ApplicationRecord\n  self.table_name = 'tags'\nend",
        ),
    ] {
        bench.check(&rename, &[using], &["table tags -> labels"]);
    }
    bench.check(
        &rename,
        &[(
            LATER,
            "",
            &migration("Two", "add_column :posts, :tags, :text"),
        )],
        &[],
    );
}

#[test]
fn structure_sql_serves_as_the_schema() {
    let sql =
        "CREATE TABLE public.posts (\n    id bigint NOT NULL,\n    title text,\n    body text\n);";
    let base = Files::blog().edited(&[(SCHEMA, "", ""), ("db/structure.sql", "", sql)]);
    let remove = [("db/structure.sql", "    title text,\n", "")];
    Bench::new().check_from(
        &base,
        &remove,
        &[(NEW_VIEW, "", "<%= @post.title %>")],
        &["column title removed"],
    );
}

#[test]
fn what_two_migrations_both_add_is_there_twice() {
    let bench = Bench::new();
    let check = |one: &str, other: &str, expected: &[&str]| {
        bench.check(
            &[(EARLIER, "", &migration("One", one))],
            &[(LATER, "", &migration("Two", other))],
            expected,
        );
    };
    let add = "add_column :posts, :editor_id, :integer";
    check(
        add,
        "add_reference :posts, :editor",
        &["column editor_id duplicated"],
    );
    check(add, "add_reference :users, :editor", &[]);
    check(
        add,
        "add_column :posts, :editor_id, :integer, if_not_exists: true",
        &[],
    );
    let create = "create_table(:likes) { |t| t.timestamps }";
    check(create, create, &["table likes duplicated"]);

    let first = (EARLIER, "", &*migration("One", add));
    let same_version = (
        "db/migrate/20260101000000_two.rb",
        "",
        &*migration("Two", create),
    );
    bench.check(
        &[first],
        &[same_version],
        &["migration 20260101000000 duplicated"],
    );
    bench.check(&[first], &[first], &[]);
}

#[test]
fn a_dropped_table_breaks_its_model_and_foreign_keys() {
    let bench = Bench::new();
    let drop = [(EARLIER, "", &*migration("One", "drop_table :tags"))];
    let model = (
        "app/models/tag.rb",
        "",
        "class Tag < ApplicationRecord\nend",
    );
    let expected = ["table tags removed"];
    bench.check(&drop, &[model], &expected);
    let counting = [(SERVICE, "", &*service("Tag.count"))];
    bench.check_from(&Files::blog().edited(&[model]), &drop, &counting, &expected);
    for (statement, expected) in [
        (
            "add_reference :posts, :tag, foreign_key: true",
            &expected[..],
        ),
        (
            "create_table(:votes) { |t| t.references :topic, foreign_key: { to_table: :tags } }",
            &expected,
        ),
        ("add_reference :posts, :tag", &[]),
    ] {
        bench.check(
            &drop,
            &[(LATER, "", &migration("Two", statement))],
            expected,
        );
    }
}

#[test]
fn a_migration_that_the_main_branch_has_run_is_not_broken_by_a_later_one() {
    let (bench, base) = (Bench::new(), Files::blog());
    let indexing = (EARLIER, "", &*migration("One", "add_index :posts, :title"));
    let removing = base.edited(&[
        (LATER, "", &migration("Two", "remove_column :posts, :title")),
        (SCHEMA, "    t.string \"title\"\n", ""),
    ]);
    let indexed = base.edited(&[indexing]);
    assert_eq!(bench.against_main(&base, &removing, &indexed), []);
    // The other way round, the column is gone from each database that is in use.
    let expected = ["column title removed"];
    assert_eq!(
        summaries(&bench.against_main(&base, &indexed, &removing)),
        expected
    );
    // A schema that keeps the index cannot be loaded.
    let listed = indexed.edited(&[(SCHEMA, "\"body\"\n", "\"body\"\n    t.index [\"title\"]\n")]);
    assert_eq!(
        summaries(&bench.against_main(&base, &removing, &listed)),
        expected
    );
}
