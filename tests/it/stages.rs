//! Pull requests as `mine` finds them and `evaluate` replays them, at each stage.

use serde_json::{Value, json};

use crate::{
    everyday::SHOP,
    project::{Project, column},
};

const TITLE: &str = "Give orders a discount";
const FIRST_COMMIT: &str =
    "//- app/models/order.rb\nclass Order < ApplicationRecord\n  def discount = 0\nend";
const SPEC: &str = "//- spec/models/order_spec.rb
RSpec.describe Order do\n  it('is discounted') { Order.new.discount }\nend";

/// Commits each of `commits` on a new branch, and merges it with `message`.
fn land(project: &Project, commits: &[(&str, &str)], message: &str) {
    project.git("switch -q -C topic main");
    for (subject, files) in commits {
        project.write(files);
        project.git("add -A");
        project.git(&format!("commit -q -m '{subject}'"));
    }
    project.git("switch -q main");
    project.git(&format!("merge -q --no-ff topic -m \"{message}\""));
}

fn github_message() -> String {
    format!("Merge pull request #7 from shop/topic\n\n{TITLE}")
}

/// What `evaluate` says of the oldest task at one stage.
fn replayed(project: &Project, stage: &str) -> Value {
    let report = project.json(&["evaluate"]);
    let mut stages = report["stages"].as_array().unwrap().iter();
    let own = stages.find(|own| own["stage"] == stage).unwrap();
    own["tasks"].as_array().unwrap().last().unwrap().clone()
}

#[test]
fn titles_come_from_the_merge_messages_of_github_and_gitlab() {
    let project = Project::new(SHOP);
    land(&project, &[("Start", FIRST_COMMIT)], &github_message());
    land(
        &project,
        &[
            ("Start", "//- app/models/product.rb\nclass Product; end"),
            ("Go on", SPEC),
        ],
        "Merge branch 'topic' into 'main'\n\nPlain products\n\nCloses #3\n\nSee merge request shop/shop!8",
    );
    project.write("//- lib/tax.rb\nmodule Tax; end");
    project.git("add -A");
    project.git("commit -q -m 'Work out the tax (#9)'");
    project.commit("//- README.md\nHello");

    let mined = project.json(&["mine"]);
    assert_eq!(
        column(&mined["tasks"], "title"),
        ["Work out the tax", "Plain products", TITLE]
    );
    let went_on = |place: usize| mined["tasks"][place]["first"].is_object();
    assert_eq!([0, 1, 2].map(went_on), [false, true, false]);
    assert_eq!(mined["dropped"], json!({ "no_application_files": 1 }));
}

#[test]
fn the_report_opens_with_the_answer_the_dates_and_the_share_of_work() {
    let project = Project::new(SHOP);
    let commits = [("Start", FIRST_COMMIT), ("Test it", SPEC)];
    land(&project, &commits, &github_message());
    project.commit("//- README.md\nHello");
    let text = project.text(&["evaluate"]);
    assert!(text.starts_with("From a pull request's title, taiti finds"));
    for part in [
        "1 pull request that landed from 2025-06-15",
        "50% of the work",
        "namesakes",
    ] {
        assert!(text.contains(part), "{text}");
    }
}

/// Two histories agree up to a stage's cut, and differ in all else. Every file's probability depends
/// on every signal, so equal answers mean that no signal looked past the cut.
#[test]
fn nothing_after_a_stages_cut_changes_its_answer() {
    let other_code = "//- app/services/stocktake.rb\nclass Stocktake\n  def discount; end\nend
//- app/models/supplier.rb deleted\n//- app/models/rebate.rb\nclass Rebate; end";
    let other_spec = "//- spec/models/rebate_spec.rb\ndescribe(Rebate) { it('is') { Ledger.new } }";
    let usual = [("Start", FIRST_COMMIT), ("Test it", SPEC)];
    let another_title = "Merge pull request #8 from shop/stock\n\nCount the warehouse".to_owned();
    let stages = [
        (
            "title",
            [("Stock", other_code), ("Rebates", other_spec)],
            github_message(),
        ),
        (
            "tests",
            [("Stock", other_code), ("Rebates", SPEC)],
            another_title.clone(),
        ),
        (
            "started",
            [("Start", FIRST_COMMIT), ("Stock", other_code)],
            another_title,
        ),
    ];
    for (stage, commits, message) in stages {
        let (one, other) = (Project::new(SHOP), Project::new(SHOP));
        land(&one, &usual, &github_message());
        land(&other, &commits, &message);
        other.commit("//- app/models/product.rb\nclass Product\n  def discount; end\nend");

        let (expected, found) = (replayed(&one, stage), replayed(&other, stage));
        assert_ne!(found["actual"], expected["actual"]);
        assert_ne!(expected["predicted"]["ranked"], json!([]));
        assert_eq!(
            found["predicted"]["ranked"], expected["predicted"]["ranked"],
            "{stage}"
        );

        let probabilities = |project: &Project| {
            let mined = project.json(&["mine"]);
            let task = mined["tasks"].as_array().unwrap().last().unwrap();
            let commit = |value: &Value| value.as_str().unwrap().to_owned();
            let (base, tip) = (commit(&task["base"]), commit(&task["tip"]));
            let options = match stage {
                "title" => [format!("--base={base}"), format!("--text={TITLE}")],
                "tests" => [format!("--task={base}..{tip}"), "--known=tests".into()],
                _ => [
                    format!("--task={base}..{}", commit(&task["first"]["tip"])),
                    "--known=code".into(),
                ],
            };
            let arguments = ["interface", "--min-probability=0", &options[0], &options[1]];
            project.json(&arguments)["files"].take()
        };
        assert_eq!(probabilities(&other), probabilities(&one), "{stage}");
    }
}

#[test]
fn a_predicted_migration_is_right_when_the_task_adds_one() {
    let project = Project::new(SHOP);
    let commits = [
        (
            "Add coupons",
            "//- app/models/coupon.rb\nclass Coupon < ApplicationRecord; end
//- db/schema.rb\nActiveRecord::Schema.define(version: 2) { create_table 'coupons' }",
        ),
        (
            "Migrate",
            "//- db/migrate/20250101_make_coupons.rb\nclass MakeCoupons; end",
        ),
    ];
    land(&project, &commits, &github_message());
    let task = replayed(&project, "started");
    assert_eq!(
        task["actual"],
        json!(["db/migrate/20250101_make_coupons.rb"])
    );
    assert_eq!(task["scores"]["ranked"]["recall"], 1.0, "{task}");
}
