//! `mobile explore`, on small sites in real Chromium.

use std::sync::{Arc, Mutex};

use itertools::Itertools;
use serde_json::Value;

use super::{Folder, SECRET, web::HEAD};
use crate::{
    docs::companions::example,
    server::{Request, Server},
};

/// A site that records each request, as "METHOD path". A page that is only an address redirects to it.
struct Site {
    server: Server,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Site {
    fn new(page: impl Fn(&Request) -> Option<String> + Send + Sync + 'static) -> Self {
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = requests.clone();
        let server = Server::new(move |request| {
            log.lock()
                .unwrap()
                .push(format!("{} {}", request.method, request.path));
            Some(match page(request) {
                Some(_) if request.path.ends_with(".csv") => (200, "text/csv", b"a,b".to_vec()),
                Some(place) if place.starts_with("http") => {
                    let headers = format!("text/html\r\nLocation: {place}");
                    (302, &*headers.leak(), Vec::new())
                }
                Some(body) => (
                    200,
                    "text/html",
                    format!("{HEAD}<title>Library</title>{body}").into_bytes(),
                ),
                None => (404, "text/html", b"Not found".to_vec()),
            })
        });
        Self { server, requests }
    }

    fn requests(&self) -> String {
        self.requests.lock().unwrap().iter().unique().join("\n")
    }
}

/// A library behind a login, with a link to `other`, a site of another origin.
fn library(other: String) -> Site {
    Site::new(move |request| {
        let rows = |link: &dyn Fn(&str) -> String, names: &[&str]| {
            format!(
                "<ul>{}</ul>",
                names
                    .iter()
                    .map(|name| format!("<li>{}", link(name)))
                    .join("")
            )
        };
        let menu =
            "<nav><a href=/books>Books</a> <a href=/authors>Authors</a> <a href=/leave>Sign out</a>
            <a href=/help hidden>Help</a></nav>";
        let body = match request.path.split('/').skip(1).collect_vec()[..] {
            [""] => {
                let form = "<form method=post action=/session><input name=email><input type=password name=password><button>Enter</button></form>";
                return Some(format!("<h1>Sign in</h1>{form}"));
            }
            ["session"] if request.body.contains("password=tea") => return Some("<script>location.replace('/desk')</script>".into()),
            ["session"] => return Some("<script>location.replace('/')</script>".into()),
            ["desk"] => format!(
                "<h1>Desk</h1><a href={other}>Partner</a> <a href=/loans.csv>Export</a> <a href=/gone>Old</a>
                 <form method=post action=/loans><input name=book><button>Lend</button></form>"
            ),
            ["books"] => {
                let links = |id: &str| format!("<a href=/books/{id}>Volume {id}</a> <a href=/books/{id}/delete>x</a> <a href=/books/{id}/z data-turbo-method=delete>z</a>");
                format!("<h1>Books</h1>{}<a href=?page=2>Next</a>", rows(&links, &["1", "2", "3"]))
            }
            ["books", id] => format!("<h1>Volume {id}</h1><p id=blurb>About volume {id}"),
            ["authors"] => {
                let link = |name: &str| format!("<a href=/authors/{name}>{name}</a>");
                format!("<h1>Authors</h1>{}", rows(&link, &["ann", "bo", "cy", "di", "ed", "flo"]))
            }
            ["authors", name] => format!("<h1>{name}</h1><p class=life>The life of {name}"),
            ["help"] => "<h1>Help</h1>".into(),
            ["loans.csv"] => String::new(),
            _ => return None,
        };
        Some(format!("{menu}{body}"))
    })
}

fn states(exploration: &Value) -> Vec<&str> {
    let states = exploration["model"]["states"].as_array().unwrap();
    states
        .iter()
        .map(|state| state["name"].as_str().unwrap())
        .collect()
}

#[test]
#[ignore = "needs Chromium"]
fn a_crawl_signs_in_follows_only_safe_links_and_gives_a_model_that_runs() {
    let other = Site::new(|_| Some(String::new()));
    let site = library(other.server.url(""));
    let folder = Folder::new(&[]);
    let (url, password) = (site.server.url(""), format!("TAITI_PASSWORD='{SECRET}'"));
    let replacements = [
        ("http://localhost:3000", &*url),
        ("TAITI_PASSWORD='the password'", &password),
    ];
    folder
        .follow(&example("explore"), &replacements)
        .expect(0, &[]);

    let model = folder.read("library.yml");
    assert!(
        model.contains("env: TAITI_PASSWORD") && model.contains("open: /help"),
        "{model}"
    );
    // Nothing in the model is the password, or names one record.
    for absent in [SECRET, "Volume", "books/1", "authors/ann", "text=ann"] {
        assert!(!model.contains(absent), "{absent} is in:\n{model}");
    }
    let requests = site.requests();
    for absent in [
        "/leave",
        "/delete",
        "/z",
        "POST /loans",
        "/books/2",
        "/authors/flo",
    ] {
        assert!(!requests.contains(absent), "{absent} is in:\n{requests}");
    }
    assert_eq!(other.requests(), "");

    let again = folder.mobile(&format!("explore --url {url} -o library.yml"));
    again.expect(2, &["library.yml exists", "--force"]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_wrong_password_writes_no_model_and_a_budget_is_kept() {
    let site = library("/desk".into());
    let (folder, url) = (Folder::new(&[]), site.server.url(""));
    let mut wrong = folder.command(&format!("explore --url {url} --login ann -o app.yml"));
    let answer = super::Answer::from(wrong.env("TAITI_PASSWORD", "coffee").output().unwrap());
    answer.expect(2, &["did not accept the login"]);
    assert!(!folder.path("app.yml").exists());

    let exploration = folder.json(&format!(
        "explore --url {url}desk --max-states 2 --avoid ^/books"
    ));
    assert_eq!(states(&exploration), ["desk", "authors"]);
    assert!(exploration["untried"].as_u64().unwrap() > 0);
}

#[test]
#[ignore = "needs Chromium"]
fn buttons_and_forms_are_used_when_asked_for_but_never_one_that_deletes() {
    let site = Site::new(|request| {
        Some(match &*request.path {
            "/notes" => "<h1>Saved</h1>".into(),
            _ => "<h1>Notes</h1><button onclick='box.showModal()'>About</button>
                <dialog id=box><a href=/>Home</a></dialog> <button onclick='fetch(`/all`)'>Delete all</button>
                <form method=post action=/notes><input name=title required><button>Add</button></form>
                <form method=post action=/notes/1><input type=hidden name=_method value=delete><button>Done</button></form>"
                .into(),
        })
    });
    let exploration = Folder::new(&[]).json(&format!(
        "explore --buttons --forms --url {}",
        site.server.url("")
    ));
    assert_eq!(
        states(&exploration),
        ["home", "home-about", "notes"],
        "{exploration:#}"
    );
    let model = &exploration["model"];
    assert_eq!(model["states"][1]["screen"], "home");
    assert_eq!(model["actions"][1]["fill"][0]["locator"], "name=title");
    let requests = site.requests();
    assert!(
        !requests.contains("/all") && !requests.contains("/notes/1"),
        "{requests}"
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_redirect_to_another_origin_is_not_followed_and_the_apps_own_folder_is_not_unsafe() {
    let other = Site::new(|_| Some(String::new()));
    let elsewhere = other.server.url("");
    let site = Site::new(move |request| match &*request.path {
        "/clear-skies/" => Some("<h1>Today</h1><a href=week>Week</a> <a href=map>Map</a>".into()),
        "/clear-skies/week" => Some("<h1>This week</h1>".into()),
        "/clear-skies/map" => Some(elsewhere.clone()),
        _ => None,
    });
    let url = site.server.url("clear-skies/");
    let exploration = Folder::new(&[]).json(&format!("explore --url {url}"));
    assert_eq!(states(&exploration), ["home", "week"], "{exploration:#}");
    assert_eq!(exploration["left_out"][0]["reason"], "elsewhere");
    assert_eq!(other.requests(), "");
}

#[test]
#[ignore = "needs Chromium"]
fn a_server_that_does_not_answer_is_named_as_the_cause() {
    let server = Server::new(|_| None);
    Folder::new(&[])
        .mobile(&format!("explore --url {}", server.url("")))
        .expect(
            2,
            &["cannot start the app: its page gave ERR_", "check --url"],
        );
}
