//! The files that users write give the same result however an editor saved them.

use std::fs;

use crate::project::{Project, column};

/// Checks that the command answers alike for each way to save `text` at `path`.
#[track_caller]
fn check(project: &Project, path: &str, text: &str, arguments: &[&str]) {
    let answer = |bytes: &[u8]| {
        fs::write(project.path.join(path), bytes).unwrap();
        project.json(arguments)
    };
    let (expected, windows) = (answer(text.as_bytes()), text.replace('\n', "\r\n"));
    let utf_16 = format!("\u{feff}{windows}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for (name, bytes) in [
        ("a byte-order mark", format!("\u{feff}{text}").into_bytes()),
        ("CRLF", windows.into_bytes()),
        ("UTF-16", utf_16),
        ("no final newline", text.trim_end().into()),
        ("trailing spaces", text.replace('\n', "  \n").into_bytes()),
    ] {
        assert_eq!(answer(&bytes), expected, "{name}");
    }
}

const SHOP: &str = "//- config/routes.rb\n//- app/models/order.rb\nclass Order; end
//- app/models/stock.rb\nclass Stock; end
//- features/steps.rb\nGiven('a café order') { Order.create(Stock.first) }
//- features/a.feature\nFeature: A\nScenario: A\nGiven a café order";

#[test]
fn a_feature() {
    let project = Project::new(SHOP);
    let text = "# language: pt\nFuncionalidade: Café\n  Cenário: Pedido\n    Dado a café order\n";
    check(
        &project,
        "features/a.feature",
        text,
        &["interface", "--method=testi", "--task=features"],
    );

    project.write(&format!(
        "//- features/a.feature\n{}",
        text.replace("a café ", "a\u{a0}café\u{a0}")
    ));
    assert_eq!(
        project.interface("testi", "features"),
        ["app/models/order.rb", "app/models/stock.rb"]
    );
}

#[test]
fn the_configuration() {
    let project = Project::new(SHOP);
    let text = "features: features\nignore:\n  - stock.rb\n";
    check(
        &project,
        ".taiti.yml",
        text,
        &["interface", "--method=testi", "--task=features"],
    );
    assert_eq!(
        project.interface("testi", "features"),
        ["app/models/order.rb"]
    );

    project.write("//- .taiti.yml\nfeatures: ''\nmain_branch: ''\nignore: ['', ' stock.rb ']");
    assert_eq!(
        project.interface("testi", "features"),
        ["app/models/order.rb"]
    );
    project.write("//- .taiti.yml\nignore: [app/models/*, '!order.rb']");
    assert_eq!(
        project.interface("testi", "features"),
        ["app/models/order.rb"]
    );
    project.write("//- .taiti.yml\n# Ours\nignore:\u{a0}vendor");
    project.fails(&["steps"], &["line 2 has a no-break space"]);
}

#[test]
fn a_backlog() {
    let project = Project::new(SHOP);
    let text = "tasks:\n- name: Later\n  after: Café order\n  task: features\n- name: Café order\n  gherkin: |\n    Scenario: B\n      Given a café order\n";
    let arguments = ["plan", "--method=testi", "--backlog=b.yml"];
    check(&project, "b.yml", text, &arguments);

    project.write(&format!(
        "//- b.yml\n{}",
        text.replace("after: Café order", "after: cafe\u{301}\u{a0}order")
    ));
    assert_eq!(
        column(&project.json(&arguments)["rounds"], "tasks"),
        [r#"["Café order"]"#, r#"["Later"]"#]
    );
}

#[test]
fn a_corpus() {
    let project = Project::new(SHOP);
    let base = project.git("rev-parse HEAD");
    let tip = project.commit("//- features/b.feature\nFeature: B\nScenario: B\nGiven a café order\n//- app/models/order.rb\nOrder = 1");
    let text = format!(
        r#"{{"tasks": [{{"repository": "project", "id": 7, "base": "{base}", "tip": "{tip}"}}]}}"#
    )
    .replace(", ", ",\n");
    check(
        &project,
        "corpus.json",
        &text,
        &["evaluate", "corpus.json", "--repos=.."],
    );
}
