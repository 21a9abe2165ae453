//! The HTML page of `conflicts` and `plan`, in a real browser.

use itertools::Itertools;
use taiti::internals::webdriver::{By, Driver, Screen, Settings};

use crate::{project::Project, server::Server};

const BACKLOG: &str = "//- sprint.yml
- {name: Averages, task: T1, assignee: first}\n- {name: Low grades, task: T2, assignee: second}
- {name: <i>Sponsors</i>, task: T4, assignee: second}\n- {name: Students, task: T5, assignee: second}";

#[test]
#[ignore = "needs Chromium"]
fn the_page_shows_a_pairs_files_and_filters_by_task_and_person() {
    let project = Project::demo();
    project.write(BACKLOG);
    let page = project.text(&[
        "plan",
        "--backlog=sprint.yml",
        "--people=first,second",
        "--format=html",
    ]);
    project.write(&format!("//- risks.html\n{page}"));
    let server = Server::files(&project.path);
    let screen = Screen::Desktop {
        width: 1280,
        height: 1200,
    };
    let driver = Driver::browser(&Settings::default(), screen).unwrap();
    driver.goto(&server.url("risks.html")).unwrap();
    let shown = |selector: &str| {
        let script = format!(
            "return [...document.querySelectorAll('{selector}')]
               .filter((part) => part.checkVisibility()).map((part) => part.innerText)"
        );
        driver.execute::<Vec<String>>(&script, &[]).unwrap()
    };
    let filter = |words: &str, person: &str| {
        let script = format!(
            "const form = document.forms[0];
             [form[0].value, form[1].value] = ['{words}', '{person}'];
             form.dispatchEvent(new Event('input'));
             return true"
        );
        driver.execute::<bool>(&script, &[]).unwrap();
        shown(".task .name").into_iter().sorted().collect_vec()
    };

    assert!(shown("[popover]").is_empty());
    assert_eq!(shown(".columns h3"), ["first", "second"]);
    assert!(shown("td code").contains(&"app/models/student.rb".to_owned()));
    let cell = By::attribute("title", "<i>Sponsors</i> and Students: conflict");
    driver.click(&driver.find(&cell).unwrap().unwrap()).unwrap();
    let panels = shown("[popover]");
    assert!(
        panels.len() == 1 && panels[0].contains("app/models/student.rb:"),
        "{panels:?}"
    );

    assert_eq!(filter("SPONS", ""), ["<i>Sponsors</i>"]);
    assert_eq!(filter("", "first"), ["Averages"]);
    assert_eq!(shown(".columns h3"), ["first"]);
    assert_eq!(filter("", "").len(), 4);
}

#[test]
fn the_page_of_a_long_backlog_does_not_grow_with_its_pairs() {
    let project = Project::new("//- config/routes.rb\n//- app/models/order.rb\nclass Order; end");
    let size = |tasks: usize| {
        let task = |number| format!("- {{name: t{number}, text: order, files: order.rb}}");
        project.write(&format!("//- b.yml\n{}", (0..tasks).map(task).join("\n")));
        project
            .text(&["plan", "--backlog=b.yml", "--workers=200", "--format=html"])
            .len()
    };
    let (short, twice_as_long) = (size(70), size(140));
    assert!(twice_as_long < short * 5 / 2, "{short}, {twice_as_long}");
}
