//! The shared WebDriver client, against Chromium and against drivers that misbehave.

use std::{fs, sync::mpsc, thread, time::Duration};

use serde_json::{Value, json};
use taiti::internals::webdriver::{By, Driver, Element, Error, Screen, Settings};

use crate::server::{Response, Server};

const SCREEN: Screen = Screen::Mobile {
    width: 360,
    height: 640,
};

pub fn answer(status: u16, value: Value) -> Option<Response> {
    Some((
        status,
        "application/json",
        json!({"value": value}).to_string().into_bytes(),
    ))
}

fn settings(server: &Server) -> Settings {
    Settings {
        server: Some(server.url("wd/hub").parse().unwrap()),
        ..Settings::default()
    }
}

#[test]
fn an_absent_driver_is_named() {
    let settings = Settings {
        chromedriver: Some("no-such-driver".into()),
        ..Settings::default()
    };
    let error = Driver::browser(&settings, SCREEN)
        .err()
        .unwrap()
        .to_string();
    assert!(
        error.contains("cannot start no-such-driver") && error.contains("--chromedriver"),
        "{error}"
    );
}

#[test]
fn a_slow_driver_times_out() {
    let server = Server::new(|_| {
        thread::sleep(Duration::from_secs(5));
        None
    });
    let settings = Settings {
        timeout: Duration::from_millis(100),
        ..settings(&server)
    };
    let error = Driver::browser(&settings, SCREEN)
        .err()
        .unwrap()
        .to_string();
    assert!(error.contains("did not answer within 0.1 s"), "{error}");
}

#[test]
fn a_refusal_is_not_fatal_but_silence_is_and_the_session_is_closed() {
    let (sender, requests) = mpsc::channel();
    let server = Server::new(move |request| {
        sender
            .send(format!("{} {}", request.method, request.path))
            .unwrap();
        match request.path.rsplit('/').next().unwrap() {
            "session" => answer(200, json!({"sessionId": "1", "capabilities": {}})),
            "elements" => answer(
                400,
                json!({"error": "invalid selector", "message": request.body}),
            ),
            "source" => None,
            _ => answer(200, Value::Null),
        }
    });
    let driver = Driver::browser(&settings(&server), SCREEN).unwrap();
    let refusal = driver.find(&By::Css("[".into())).unwrap_err();
    assert_eq!(
        (refusal.code(), refusal.is_fatal()),
        (Some("invalid selector"), false)
    );
    assert!(matches!(driver.source(), Err(Error::Lost(_))));
    drop(driver);
    assert!(requests.iter().any(|it| it == "DELETE /wd/hub/session/1"));
}

#[test]
#[ignore = "needs Chromium"]
fn drives_chromium() {
    let site = tempfile::tempdir().unwrap();
    let page = r#"<meta name=viewport content="width=device-width"><input id='a"b'>
        <a href=# onclick="this.textContent = document.querySelector('input').value">Copy</a>"#;
    fs::write(site.path().join("index.html"), page).unwrap();
    let server = Server::files(site.path());
    let driver = Driver::browser(&Settings::default(), SCREEN).unwrap();
    driver.goto(&server.url("")).unwrap();
    let field = driver.find(&By::Id("a\"b".into())).unwrap().unwrap();
    driver.send_keys(&field, "tea").unwrap();
    let link = driver.find(&By::LinkText("Copy".into())).unwrap().unwrap();
    driver.click(&link).unwrap();
    assert_eq!(driver.text(&link).unwrap(), "tea");
    let next: Element = driver
        .execute("return arguments[0].nextElementSibling", &[json!(field)])
        .unwrap();
    assert_eq!(next, link);
    assert_eq!(
        driver.execute::<u32>("return innerWidth", &[]).unwrap(),
        360
    );
    assert!(driver.screenshot().unwrap().starts_with(b"\x89PNG"));
    assert!(driver.cdp("Browser.getVersion", json!({})).unwrap()["product"].is_string());
}
