//! The HTML page of `conflicts`, in a real browser.

use taiti::internals::webdriver::{By, Driver, Screen, Settings};

use crate::{project::Project, server::Server};

#[test]
#[ignore = "needs Chromium"]
fn a_click_on_a_cell_shows_its_files() {
    let project = Project::demo();
    project.write(&format!(
        "//- risks.html\n{}",
        project.text(&[
            "conflicts",
            "--task",
            "T1",
            "T2",
            "T3",
            "T4",
            "T5",
            "--format=html"
        ])
    ));
    let server = Server::files(&project.path);
    let driver = Driver::browser(
        &Settings::default(),
        Screen::Desktop {
            width: 1280,
            height: 800,
        },
    )
    .unwrap();
    driver.goto(&server.url("risks.html")).unwrap();

    let visible = || {
        driver
            .execute::<String>("return document.body.innerText", &[])
            .unwrap()
    };
    assert!(!visible().contains("T4 and T5"));
    driver
        .click(
            &driver
                .find(&By::attribute("title", "T4 and T5: conflict"))
                .unwrap()
                .unwrap(),
        )
        .unwrap();
    assert!(
        visible().contains("T4 and T5")
            && visible().contains("app/models/student.rb:")
            && !visible().contains("T1 and T2"),
        "{}",
        visible()
    );
}
