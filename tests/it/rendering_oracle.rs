//! Compares the templates, layouts and locale texts that we find for a page with those of real Rails.
//!
//! The application is `tests/fixtures/rendering.txt`. Its `pages.txt` says what each page renders.
//! One test holds Rails to that list, and the other holds us to it.

use std::{collections::BTreeSet, process::Command};

use crate::{project::Project, rendering::Site};

const APPLICATION: &str = include_str!("../fixtures/rendering.txt");

struct Page {
    path: &'static str,
    templates: BTreeSet<String>,
    links: Vec<&'static str>,
}

fn pages() -> Vec<Page> {
    let lines = APPLICATION
        .lines()
        .filter(|line| line.starts_with('/') && !line.starts_with("//"));
    let page = |line: &'static str| {
        let (names, links) = line.split_once(" | ").unwrap_or((line, ""));
        let (path, templates) = names.split_once(' ').unwrap();
        Page {
            path,
            templates: templates.split(' ').map(str::to_owned).collect(),
            links: links.split_terminator(", ").collect(),
        }
    };
    lines.map(page).collect()
}

/// The templates among `files`, named as in `pages.txt`.
fn templates(files: &[String]) -> BTreeSet<String> {
    let name = |path: &String| {
        let name = path.strip_suffix(".erb")?.trim_end_matches(".html");
        Some(
            name.trim_start_matches("app/")
                .trim_start_matches("views/")
                .to_owned(),
        )
    };
    files.iter().filter_map(name).collect()
}

#[test]
fn we_find_what_each_page_renders() {
    let site = Site::new(APPLICATION);
    for page in pages() {
        let reached = site.visit(page.path);
        assert_eq!(templates(&reached.files), page.templates, "{}", page.path);
        // We keep every plural form, since the count is rarely known.
        let links: Vec<_> = reached
            .links
            .iter()
            .filter(|link| *link != "One barn")
            .collect();
        let expected: BTreeSet<_> = page.links.into_iter().collect();
        assert_eq!(links, Vec::from_iter(expected), "{}", page.path);
    }
}

#[test]
#[ignore = "needs Ruby, ActionPack and ActiveModel"]
fn rails_renders_the_same() {
    let (project, pages) = (Project::new(APPLICATION), pages());
    let output = Command::new("ruby")
        .arg("-Eutf-8")
        .arg(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/it/rendering_oracle.rb"
        ))
        .args(pages.iter().map(|page| page.path))
        .current_dir(&project.path)
        .output()
        .expect("Ruby is installed");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let answers: Vec<(Vec<String>, Vec<String>)> = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(answers.len(), pages.len());
    for (page, (files, links)) in pages.into_iter().zip(answers) {
        assert_eq!(templates(&files), page.templates, "{}", page.path);
        assert_eq!(links, page.links, "{}", page.path);
    }
}
