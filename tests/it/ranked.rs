//! The default method: its cut, its reasons, what it must never see, and the cache.

use std::fs;

use serde_json::Value;

use crate::project::{Project, column, paths};

fn probabilities(files: &Value) -> Vec<f64> {
    files
        .as_array()
        .unwrap()
        .iter()
        .map(|file| file["probability"].as_f64().unwrap())
        .collect()
}

#[test]
fn files_come_best_first_with_reasons() {
    let project = Project::demo();
    for known in ["tests", "cucumber", "scenarios"] {
        let files = &project.json(&["interface", "--task=T1", "--known", known])["files"];
        assert!(
            paths(files).contains(&"app/controllers/classes_controller.rb".to_owned()),
            "{files}"
        );
        assert!(probabilities(files).is_sorted_by(|a, b| a >= b));
        assert!(!column(files, "reasons").contains(&"[]".to_owned()));
    }
}

#[test]
fn options_override_the_cut_and_the_scope() {
    let project = Project::demo();
    let files = |options: &[&str]| {
        project.json(&[&["interface", "--task=T1", "--known=tests"], options].concat())["files"]
            .take()
    };
    assert_eq!(paths(&files(&["--top=30"])).len(), 30);
    assert!(
        probabilities(&files(&["--min-probability=0.2"]))
            .iter()
            .all(|&it| it >= 0.2)
    );
    assert!(paths(&files(&["--top=60"])).contains(&"config/routes.rb".to_owned()));
    assert!(
        paths(&files(&["--top=60", "--scope=app"]))
            .iter()
            .all(|it| it.starts_with("app/"))
    );
    project.fails(&["interface", "--min-probability=20"], &["from 0 to 1"]);
}

#[test]
fn why_explains_a_file_that_was_left_out() {
    let why = Project::demo().json(&[
        "interface",
        "--task=T3",
        "--top=1",
        "--why=app/models/student.rb",
    ])["why"]
        .take();
    assert_eq!(why["predicted"], false);
    assert!(
        why["reasons"][0]
            .as_str()
            .unwrap()
            .contains("below the cut"),
        "{why}"
    );
}

#[test]
fn specs_and_scripts_are_found_by_their_words() {
    let project = Project::demo();
    let files = ["spec/one_spec.rb", "app/javascript/one.js"];
    for path in files {
        project.write(&format!("//- {path}\nit('renews an overdue library loan')"));
        project.write(&format!(
            "//- {}\nit('does something else')",
            path.replace("one", "other")
        ));
    }
    let ranked = paths(
        &project.json(&[
            "interface",
            "--text=Renew an overdue library loan",
            "--top=999",
        ])["files"],
    );
    let place = |path: &str| ranked.iter().position(|it| it == path).unwrap();
    assert!(
        files
            .iter()
            .all(|path| place(path) < place(&path.replace("one", "other"))),
        "{ranked:?}"
    );
}

#[test]
fn a_ticket_is_enough_and_is_marked_as_less_certain() {
    let answer = Project::demo().json(&[
        "interface",
        "--text=Pin important notices to the top of the news feed",
    ]);
    assert!(paths(&answer["files"])[0].contains("notice"), "{answer}");
    assert_eq!(column(&answer["diagnostics"], "kind"), ["less_certain"]);
}

#[test]
fn missing_files_are_named_by_convention_even_with_no_commit_yet() {
    let project = Project::new("//- README.md\nHello");
    project.git("switch -q --orphan first");
    project.write(
        "//- config/routes.rb\nRails.application.routes.draw { resources :invoices }
//- app/models/customer.rb\nclass Customer; end
//- features/invoices.feature\nFeature: Invoices\n  Scenario: Listing invoices\n    Given an invoice for a customer\n    When I list the invoices
//- features/step_definitions/steps.rb\nGiven('an invoice for a customer') { Invoice.create(customer: Customer.create) }\nWhen('I list the invoices') { visit invoices_path }",
    );
    let files = project.json(&["interface", "--top=15"])["files"].take();
    let new: Vec<_> = paths(&files)
        .into_iter()
        .zip(column(&files, "new"))
        .filter(|it| it.1 == "true")
        .map(|it| it.0)
        .collect();
    for path in [
        "app/models/invoice.rb",
        "app/controllers/invoices_controller.rb",
        "db/migrate/TIMESTAMP_create_",
    ] {
        assert!(new.iter().any(|new| new.starts_with(path)), "{files}");
    }
}

/// Every file's probability depends on every signal, so equal answers mean that no signal peeked.
#[test]
fn a_prediction_sees_neither_the_tasks_code_nor_its_messages_nor_later_history() {
    let project = Project::demo();
    let base = project.git("rev-parse main");
    let answers = |tip: &str| {
        let task = format!("--task={base}..{tip}");
        let runs = ["cucumber", "scenarios"]
            .into_iter()
            .flat_map(|known| ["ranked", "testi", "testidep"].map(|method| (known, method)));
        let answer = |(known, method)| {
            project.json(&[
                "interface",
                &task,
                "--known",
                known,
                "--method",
                method,
                "--min-probability=0",
            ])
        };
        runs.map(answer)
            .map(|mut it| {
                ["scenarios", "files", "changed", "diagnostics"].map(|field| it[field].take())
            })
            .collect::<Vec<_>>()
    };
    let before = answers("T1");

    project.git("switch -q -c rewritten T1~1");
    project.git("commit -q --amend -m 'Rework notices, principals and the news feed'");
    project.commit(
        "//- app/models/notice.rb\nclass Notice\n  def class_average_grade; end\nend\n//- app/models/student.rb deleted
//- config/routes.rb\nRails.application.routes.draw {}\n//- engines/grades/app/models/average.rb\nclass Average; end\n//- spec/factories/extra.rb\nfactory :average",
    );
    project.git("switch -q main");
    project.git("merge -q --no-ff --no-edit rewritten");
    project.commit("//- features/later.feature\nFeature: Class averages\n//- app/models/principal.rb\nclass Principal; end");
    assert_eq!(answers("rewritten"), before);
}

#[test]
fn under_the_papers_protocol_the_edits_are_the_answer_and_stay_unread() {
    let project = Project::demo();
    let arguments = [
        "interface",
        "--task=T1",
        "--changes=paper",
        "--min-probability=0",
    ];
    let mut before = project.json(&arguments);
    project.git("switch -q T1");
    let notice = fs::read_to_string(project.path.join("app/models/notice.rb")).unwrap();
    project.commit(&format!(
        "//- app/models/notice.rb\n{}",
        notice.replacen('\n', " \n", 1)
    ));
    let mut after = project.json(&arguments);
    assert_ne!(after["changed"].take(), before["changed"].take());
    assert_eq!(after, before);
}

#[test]
fn no_state_of_the_cache_changes_the_answer() {
    let project = Project::demo();
    let arguments = [
        "interface",
        "--task=T4",
        "--min-probability=0",
        "--format=json",
    ];
    let expected = project.text(&[&arguments[..], &["--no-cache"]].concat());
    let cache = project.scratch.path().join("cache");
    assert!(!cache.exists());

    std::thread::scope(|scope| {
        (0..4).for_each(|_| _ = scope.spawn(|| assert_eq!(project.text(&arguments), expected)))
    });
    assert_eq!(project.text(&arguments), expected);
    let store = cache.join("cache.sqlite");
    let whole = fs::read(&store).unwrap();
    let scrambled = whole
        .iter()
        .enumerate()
        .map(|(place, byte)| if place % 997 == 996 { !byte } else { *byte })
        .collect();
    for damaged in [
        whole[..whole.len() / 2].to_vec(),
        b"not a database".to_vec(),
        scrambled,
    ] {
        fs::write(&store, damaged).unwrap();
        assert_eq!(
            [project.text(&arguments), project.text(&arguments)],
            [expected.as_str(); 2]
        );
    }
    fs::remove_dir_all(&cache).unwrap();
    fs::write(&cache, "a file where the folder should be").unwrap();
    assert_eq!(project.text(&arguments), expected);
}
