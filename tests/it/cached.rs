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
