//! Answers that come from the cache, or from work shared between branches, equal those made from
//! nothing.

use serde_json::Value;

use crate::{everyday::SHOP, project::Project};

const FILES: [&str; 5] = [
    "app/models/order.rb",
    "app/models/product.rb",
    "app/models/coupon.rb",
    "app/services/ledger.rb",
    "spec/models/order_spec.rb",
];
const NAMES: [&str; 4] = ["gross_amount", "discount", "book", "restock"];

fn random_edit(random: &mut fastrand::Rng) -> String {
    let path = random.choice(FILES).unwrap();
    let [defined, used] = [(); 2].map(|()| random.choice(NAMES).unwrap());
    let name = path.rsplit('/').next().unwrap().trim_end_matches(".rb");
    let class = name[..1].to_uppercase() + &name[1..];
    if path.starts_with("spec/") {
        format!("//- {path}\ndescribe Order do\n  it('{defined}') {{ Order.new.{used} }}\nend")
    } else {
        format!("//- {path}\nclass {class}\n  def {defined} = Order.new.{used}\nend")
    }
}

#[test]
fn no_answer_depends_on_what_was_asked_before() {
    for seed in 0..2 {
        let mut random = fastrand::Rng::with_seed(seed);
        let project = Project::new(SHOP);
        for name in ["one", "two", "three"] {
            project.branch(name, &random_edit(&mut random));
            project.commit(&random_edit(&mut random));
        }
        for _ in 0..5 {
            let branch = random.choice(["main", "one", "two", "three"]).unwrap();
            project.git(&format!("switch -q {branch}"));
            if random.u8(..5) == 0 {
                let ignored = random.choice(FILES).unwrap();
                project.write(&format!("//- .taiti.yml\nignore_conflicts: [{ignored}]"));
            }
            project.commit(&random_edit(&mut random));
            project.write(&random_edit(&mut random));
            for command in [&["check"][..], &["conflicts", "--branches"], &["interface"]] {
                let from_nothing = project.json(&[command, &["--no-cache"]].concat());
                assert_eq!(project.json(command), from_nothing, "seed {seed}");
            }
            project.git("add -A");
            project.git("reset -q --hard");
        }

        let together = project.json(&["conflicts", "--branches"]);
        for task in together["tasks"].as_array().unwrap() {
            let name = task["name"].as_str().unwrap();
            let alone: Value = project.json(&["interface", "--no-cache", "--task", name]);
            assert_eq!(task["files"], alone["files"], "seed {seed}, {name}");
        }
    }
}

/// One of the files that shape the routes or the steps, or a test that follows them.
fn random_wiring(random: &mut fastrand::Rng) -> String {
    let [one, other] = [(); 2].map(|()| random.choice(["orders", "products"]).unwrap());
    match random.u8(..4) {
        0 => format!("//- lib/home.rb\nmodule Home\n  TARGET = '{one}#index'\nend"),
        1 => format!(
            "//- config/routes.rb\nRails.application.routes.draw do\n  \
             get '/home', to: Home::TARGET\n  get '/{one}', to: '{other}#index'\nend"
        ),
        2 => format!(
            "//- features/step_definitions/shop.rb\nWhen('I open the {one}') {{ visit '/home' }}\n\
             When(/^I list (.+)$/) {{ visit '/{other}' }}"
        ),
        _ => format!(
            "//- config/initializers/inflections.rb\n\
             ActiveSupport::Inflector.inflections {{ |rules| rules.uncountable '{one}' }}"
        ),
    }
}

#[test]
fn branches_share_only_the_routes_and_steps_that_they_have_in_common() {
    let mut random = fastrand::Rng::with_seed(5);
    let project = Project::new(SHOP);
    for _ in 0..12 {
        project.commit(&random_wiring(&mut random));
    }
    for number in 0..8 {
        let feature = format!(
            "//- features/visit_{number}.feature\nFeature: Visit\n  Scenario: Look around\n    \
             When I open the orders\n    And I open the products\n"
        );
        project.git("switch -q main");
        project.branch(
            &format!("visit-{number}"),
            &(feature + &random_wiring(&mut random)),
        );
    }
    for method in ["--method=testi", "--method=ranked"] {
        let together = project.json(&["conflicts", "--branches", method]);
        let tasks = together["tasks"].as_array().unwrap();
        assert!(tasks.iter().any(|task| task["files"] != tasks[0]["files"]));
        for task in tasks {
            let name = task["name"].as_str().unwrap();
            let alone = project.json(&["interface", "--no-cache", method, "--task", name]);
            assert_eq!(task["files"], alone["files"], "{method}, {name}");
        }
    }
}
