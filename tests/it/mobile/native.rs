//! What Appium's drivers really do, met by `mobile run` and by the generated Ruby steps alike.

use serde_json::json;

use super::{
    Answer,
    phone::{Process, Rig},
};

/// Runs `app.yml` on a platform with some features.
type Runner = fn(&Rig, &str, &str) -> Answer;

fn taiti(rig: &Rig, platform: &str, features: &str) -> Answer {
    rig.folder
        .mobile(&rig.run(platform, &format!("--features {features}")))
}

fn cucumber(rig: &Rig, platform: &str, features: &str) -> Answer {
    let (options, capabilities) = (format!("--features {features}"), format!("{platform}.yml"));
    rig.folder
        .cucumber(&options, &capabilities, &rig.server.url(""))
}

/// Makes two tests of each function that takes a [`Runner`].
macro_rules! with_each_runner {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            #[test]
            fn in_taiti() {
                super::$name(super::taiti);
            }

            #[test]
            #[ignore = "needs Cucumber and selenium-webdriver"]
            fn in_cucumber() {
                super::$name(super::cucumber);
            }
        }
    )*};
}

with_each_runner!(
    the_session_launches_the_app_and_ios_relaunches_it_with_the_same_arguments,
    an_app_that_is_slow_to_end_is_launched_all_the_same,
    a_portrait_only_app_is_skipped_and_turned_back,
    a_screen_that_is_blank_in_landscape_fails,
    back_on_ios_taps_no_other_button,
    a_kill_that_kills_nothing_is_skipped,
    a_system_dialog_is_not_taken_for_the_app,
    options_swipes_and_deep_links_are_actions,
    a_secret_is_typed_but_never_shown,
);

const ONE_SCREEN: &str = "{start: list, states: {list: }}";
const TWO_SCREENS: &str = "
start: list
states: { list: , note: }
actions: [{ from: list, name: open, locator: id=note, to: note }]";

fn rig(model: &str) -> Rig {
    let rig = Rig::new(|_, _| None);
    rig.folder.write("app.yml", model);
    rig
}

fn the_session_launches_the_app_and_ios_relaunches_it_with_the_same_arguments(run: Runner) {
    let rig = rig(ONE_SCREEN);
    let process = "{args: [-UITesting], env: {API: staging}}";
    let options =
        format!("{{bundleId: notes, language: de, locale: de_AT, processArguments: {process}}}");
    rig.folder.write(
        "ios.yml",
        &format!("{{platformName: iOS, noReset: true, 'appium:options': {options}}}"),
    );
    rig.phone().process = Process::Foreground;
    rig.phone().screens.push("left-over".into());
    run(&rig, "ios", "kill").expect(0, &["1 passed"]);
    let phone = rig.phone();
    let launch = json!({
        "bundleId": "notes",
        "arguments": ["-UITesting", "-AppleLanguages", "(de)", "-NSLanguages", "(de)", "-AppleLocale", "de_AT"],
        "environment": {"API": "staging"},
    });
    let launches: Vec<_> = phone
        .log
        .iter()
        .filter(|command| command.contains("launchApp"))
        .collect();
    assert_eq!(launches, [&format!("mobile: launchApp {launch}")]);
    assert!(phone.screens.is_empty());
}

fn an_app_that_is_slow_to_end_is_launched_all_the_same(run: Runner) {
    let rig = rig(TWO_SCREENS);
    rig.folder
        .write("android.yml", "{platformName: Android, autoLaunch: false}");
    run(&rig, "android", "back").expect(0, &["1 passed"]);
    assert!(rig.phone().process == Process::Foreground);
    assert_eq!(
        rig.phone().capabilities["appium:settings[waitForIdleTimeout]"],
        100
    );
}

fn a_portrait_only_app_is_skipped_and_turned_back(run: Runner) {
    for platform in ["android", "ios"] {
        let rig = rig(ONE_SCREEN);
        rig.phone().is_portrait_only = true;
        run(&rig, platform, "rotate,pause")
            .expect(0, &["keeps this screen in one orientation", "1 passed"]);
        let phone = rig.phone();
        assert_eq!((phone.is_landscape, phone.count("start")), (false, 1));
    }
}

fn a_screen_that_is_blank_in_landscape_fails(run: Runner) {
    let rig = rig(ONE_SCREEN);
    rig.phone().is_blank_in_landscape = true;
    run(&rig, "android", "rotate").expect(1, &["once turned, the screen is blank"]);
    assert!(!rig.phone().is_landscape);
}

fn back_on_ios_taps_no_other_button(run: Runner) {
    let rig = rig(TWO_SCREENS);
    rig.phone().bar_button = Some("Delete");
    let answer = run(&rig, "ios", "back");
    assert!(
        answer.stdout.contains("has no back button"),
        "{}",
        answer.stdout
    );
    assert_eq!(rig.phone().log, ["start", "tap note"]);
}

fn a_kill_that_kills_nothing_is_skipped(run: Runner) {
    let rig = rig(ONE_SCREEN);
    rig.phone().has_foreground_service = true;
    run(&rig, "android", "kill,pause").expect(0, &["the system did not end the app", "1 passed"]);
}

fn a_system_dialog_is_not_taken_for_the_app(run: Runner) {
    for (platform, printed) in [("Android", "passed"), ("iOS", "set appPackage or bundleId")] {
        let rig = rig(ONE_SCREEN);
        rig.folder.write(
            "phone.yml",
            &format!("{{platformName: {platform}, app: notes.zip}}"),
        );
        rig.phone().asks_permission = true;
        run(&rig, "phone", "pause,scroll").expect(0, &[printed]);
        let phone = rig.phone();
        assert!(!phone.log.concat().contains("com."), "{:?}", phone.log);
        let resumptions = phone.count(r#"mobile: activateApp {"appId":"notes"}"#);
        assert_eq!(resumptions, usize::from(platform == "Android"));
    }
}

fn options_swipes_and_deep_links_are_actions(run: Runner) {
    let rig = rig("
start: a
states: { a: { exempt: [menu] }, b: { exempt: [menu] }, c: { exempt: [menu], screen: b }, d: }
actions:
  - { from: a, to: b, name: link, open: 'notes://app/note' }
  - { from: b, to: c, name: flick, swipe: left, locator: id=row }
  - { from: c, to: d, name: sort, locator: id=order, select: Newest }
");
    run(&rig, "android", "menu").expect(0, &["1 passed"]);
    let link = r#"mobile: deepLink {"url":"notes://app/note","package":"notes"}"#;
    assert_eq!(
        rig.phone().log[1..5],
        [link, "actions", "tap order", "tap Newest"]
    );
}

fn a_secret_is_typed_but_never_shown(run: Runner) {
    // The app shows what was typed, and changes it when the menu opens.
    let rig = Rig::new(|phone, command| {
        phone
            .title
            .extend(command.contains("pressKey").then_some('!'));
        None
    });
    let model = "
start: a
states: { a: { exempt: [menu] }, b: { screen: a } }
actions: [{ from: a, to: b, name: enter, locator: id=code, env: TAITI_TEST_SECRET }]";
    rig.folder.write("app.yml", model);
    let answer = run(&rig, "android", "menu");
    answer.expect(1, &["list[secret]!"]);
    assert!(!answer.stdout.contains(super::SECRET));
    // One Back closes the keyboard, and nothing else is pressed for that.
    assert_eq!(
        rig.phone().log[1..3],
        [format!("type \"{}\" in code", super::SECRET), "back".into()]
    );
}

#[test]
fn a_secret_reaches_no_file_and_a_missing_one_stops_the_run_before_it_starts() {
    let rig = Rig::new(|phone, command| {
        phone
            .title
            .extend(command.contains("pressKey").then_some('!'));
        None
    });
    let model = "
start: a
states: { a: { exempt: [menu] }, b: { screen: a } }
actions: [{ from: a, to: b, name: enter, fill: [{ locator: id=code, env: TAITI_TEST_SECRET }] }]";
    rig.folder.write("app.yml", model);
    let run = rig.run(
        "android",
        "--features menu --html report.html --junit junit.xml --format json",
    );
    let without = rig
        .folder
        .command(&run)
        .env_remove("TAITI_TEST_SECRET")
        .output()
        .unwrap();
    Answer::from(without).expect(
        2,
        &["app.yml:4: the environment variable TAITI_TEST_SECRET holds no text"],
    );
    assert_eq!(rig.phone().count("start"), 0);

    rig.folder
        .mobile("generate app.yml -o suite.json --gherkin .")
        .expect(0, &[]);
    let answer = rig.folder.mobile(&run);
    answer.expect(1, &["[secret]"]);
    let files = ["suite.json", "mobile.feature", "report.html", "junit.xml"]
        .map(|name| rig.folder.read(name));
    assert!(!(files.concat() + &answer.stdout).contains(super::SECRET));

    // The element that shows the secret fills the phone's white screen.
    let (_, picture) = files[2].split_once("base64,").unwrap();
    let png = base64::Engine::decode(
        &base64::prelude::BASE64_STANDARD,
        picture.split('"').next().unwrap(),
    );
    let picture = image::load_from_memory(&png.unwrap()).unwrap().into_rgb8();
    assert!(picture.iter().all(|&channel| channel == 0));
}

#[test]
fn a_server_without_the_deprecated_route_still_rotates() {
    let rig = rig(ONE_SCREEN);
    rig.phone().lacks_old_orientation_route = true;
    taiti(&rig, "android", "rotate").expect(0, &["1 passed, 0 failed\n"]);
    assert_eq!(rig.phone().count("rotate"), 2);
}

#[test]
fn a_long_wait_keeps_the_session_alive() {
    let rig = rig(
        "{start: a, states: {a: }, features: [{name: idle, actions: [wait: 5], oracle: equal}]}",
    );
    taiti(&rig, "android", "idle").expect(0, &["1 passed"]);
    assert!(rig.phone().count("timeouts") > 0);
}
