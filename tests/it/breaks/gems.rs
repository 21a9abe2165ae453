//! What gems and metaprogramming may supply, and what they are known not to.

use super::*;

/// Checks the loss of `method` from a user that has `line`, while the other side adds a call.
#[track_caller]
fn check(bench: &Bench, line: &str, method: &str, [is_removal_found, is_rename_found]: [bool; 2]) {
    let definition = format!("  def {method}\n    42\n  end\n");
    let base =
        Files::blog().edited(&[(USER, "  ROLES", &format!("  {line}\n{definition}  ROLES"))]);
    let calling = [(NEW_VIEW, "", &*format!("<%= @user.{method} %>"))];
    let renamed = definition.replace(method, "answer");
    for (new, change, is_found) in [
        ("", "removed", is_removal_found),
        (&renamed, "-> answer", is_rename_found),
    ] {
        let summary = format!("method {method} {change}");
        let expected = &[summary.as_str()][..usize::from(is_found)];
        bench.check_from(&base, &[(USER, &definition, new)], &calling, expected);
    }
}

#[test]
fn a_known_gem_supplies_only_its_own_methods() {
    let bench = Bench::new();
    for (line, supplied) in [
        (
            "devise :database_authenticatable",
            "active_for_authentication?",
        ),
        ("has_secure_password", "authenticate"),
        ("include Discard::Model", "discarded?"),
        ("acts_as_taggable_on :skills", "skill_list"),
    ] {
        check(&bench, line, supplied, [false, false]);
        check(&bench, line, "initials", [true, true]);
    }
}

#[test]
fn an_unknown_gem_may_supply_anything() {
    let bench = Bench::new();
    check(&bench, "include Personable", "initials", [false, false]);
    check(&bench, "acts_as_person", "initials", [false, true]);

    // Whoever takes away a method's calls does not expect a gem to answer them.
    let base = Files::blog().edited(&[
        (USER, "  ROLES", "  include Personable\n  ROLES"),
        (USER, "puts message", "puts full_name"),
    ]);
    bench.check_from(
        &base,
        &[
            (USER, "def full_name", "def display_name"),
            (USER, "puts full_name", "puts display_name"),
        ],
        &[(NEW_VIEW, "", "<%= @user.full_name %>")],
        &["method full_name -> display_name"],
    );
}

#[test]
fn a_gem_may_take_the_place_of_what_is_removed() {
    let bench = Bench::new();
    let controller = "app/controllers/application_controller.rb";
    let definition = "  def current_user = nil\n";
    let base = Files::blog().edited(&[(
        controller,
        "  def require",
        &format!("{definition}  def require"),
    )]);
    let (remove, calling) = (
        (controller, definition, ""),
        [(CONTROLLER, "head :ok", "current_user")],
    );
    bench.check_from(&base, &[remove], &calling, &["method current_user removed"]);
    bench.check_from(
        &base,
        &[remove, ("Gemfile", "", "gem 'doorman'")],
        &calling,
        &[],
    );
    bench.check_from(
        &base.edited(&[("Gemfile", "", "gem 'devise'")]),
        &[remove],
        &calling,
        &[],
    );
}

#[test]
fn a_rename_may_keep_the_old_name_by_metaprogramming() {
    let bench = Bench::new();
    for keeper in [
        "OLD_NAMES.each { |old, new| alias_method old, new }",
        "include Legacy::Names",
        "deprecated_alias :full_name, :display_name",
    ] {
        bench.check(
            &[
                (USER, "def full_name", "def display_name"),
                (USER, "  ROLES", &format!("  {keeper}\n  ROLES")),
            ],
            &[(NEW_VIEW, "", "<%= @user.full_name %>")],
            &[],
        );
    }
}
