//! A suite as a Cucumber feature, with step definitions for Appium's Ruby client.

use itertools::Itertools;

use super::{
    augmented::{Augmented, Edge},
    feature::{Feature, Gesture, Oracle},
    inspection::Inspection,
    model::Input,
    walk::{Test, undone_actions},
};

/// Marks the files that it is safe to write again.
pub const MARK: &str = "# Written by `taiti mobile generate`, which overwrites it.";

/// The files of a Cucumber folder, by their paths in it.
pub fn files(app: &Augmented, tests: &[Test]) -> [(&'static str, String); 2] {
    let scenarios = (1..)
        .zip(tests)
        .map(|(number, test)| format!("\n  Scenario: Test {number}\n{}", steps(app, test)));
    let feature = format!(
        "{MARK}\n@mobile\nFeature: {}\n{}",
        one_line(&app.model.name),
        scenarios.format("")
    );
    [
        ("mobile.feature", feature),
        (
            "step_definitions/mobile_steps.rb",
            format!("{MARK}\n{}", include_str!("steps.rb")),
        ),
    ]
}

fn steps(app: &Augmented, test: &Test) -> String {
    let mut steps = vec![("Given", "the app is started".to_owned())];
    steps.extend(
        app.model
            .ignore
            .iter()
            .map(|locator| ("Given", format!("{} is ignored", quote(locator)))),
    );
    let undone = undone_actions(app, test);
    let remember = || ("When", "I remember the screen".to_owned());
    for (position, &edge) in test.iter().enumerate() {
        steps.push((
            "#",
            one_line(&format!(
                "{} on {}",
                app.label(edge),
                app.state(app.source(edge)).name
            )),
        ));
        if let Some(action) = app.action(edge) {
            let first = steps.len();
            steps.extend(action.inputs().map(input));
            if steps.len() == first && !action.automatic {
                steps.push(("When", format!("I do {}", quote(&action.name))));
            }
            if undone.contains(&position) {
                steps.insert(first.max(steps.len() - 1), remember());
            }
            let shows = &app.state(app.target(edge)).shows;
            steps.extend(
                shows
                    .iter()
                    .map(|locator| ("Then", format!("the app shows {}", quote(locator)))),
            );
        } else if let Some(Feature {
            setup,
            actions,
            oracle,
            undo,
            ..
        }) = app.feature(edge)
        {
            let state = app.state(app.source(edge));
            let mut known_failures = app.model.known_failures.iter();
            let is_known = known_failures.any(|known| known.is_about(app.label(edge), &state.name));
            // It would leave the app in no state that the later steps could rely on.
            if is_known && !app.is_back(edge) {
                steps.push(("#", "is left out, as a known failure".to_owned()));
                continue;
            }
            steps.extend(setup.iter().map(gesture));
            steps.extend(matches!(app.graph[edge], Edge::Loop { .. }).then(remember));
            for (position, action) in actions.iter().enumerate() {
                steps.push(gesture(action));
                let is_turned = position == 0 && *action == Gesture::Rotate && !app.is_back(edge);
                if is_turned && state.is_inspected_for(Inspection::Blank) {
                    steps.push(("Then", "the screen is not blank".to_owned()));
                }
            }
            steps.push(if is_known {
                ("Then", "a known failure is passed over".to_owned())
            } else {
                (
                    "Then",
                    format!("the screen {} the one remembered", relation(*oracle)),
                )
            });
            steps.extend(undo.iter().map(gesture));
        }
    }
    let mut last = "";
    let mut line = |(keyword, text): (&'static str, String)| {
        let repeats = keyword != "#" && std::mem::replace(&mut last, keyword) == keyword;
        format!("    {} {text}\n", if repeats { "And" } else { keyword })
    };
    steps.into_iter().map(&mut line).collect()
}

fn input(input: Input) -> (&'static str, String) {
    let text = match input {
        Input::Tap(locator) => format!("tap {}", quote(locator)),
        Input::Type(locator, text) => format!("type {} into {}", quote(text), quote(locator)),
        Input::TypeSecret(locator, variable) => {
            format!(
                "type the secret in {} into {}",
                quote(variable),
                quote(locator)
            )
        }
        Input::Select(locator, label) => format!("choose {} from {}", quote(label), quote(locator)),
        Input::Swipe(Some(locator), direction) => {
            format!("swipe {direction} on {}", quote(locator))
        }
        Input::Swipe(None, direction) => format!("swipe {direction}"),
        Input::Open(address) => format!("open {}", quote(address)),
    };
    ("When", format!("I {text}"))
}

fn gesture(gesture: &Gesture) -> (&'static str, String) {
    let text = match gesture {
        Gesture::Rotate => "rotate the device",
        Gesture::Kill => "kill the app",
        Gesture::Restart => "restart the app",
        Gesture::Pause => "pause the app",
        Gesture::Resume => "resume the app",
        Gesture::Back => "press Back",
        Gesture::Menu => "press Menu",
        Gesture::ZoomIn => "zoom in",
        Gesture::ZoomOut => "zoom out",
        Gesture::ScrollDown => "scroll down",
        Gesture::ScrollUp => "scroll up",
        Gesture::Tap(locator) => &format!("tap {}", quote(locator)),
        Gesture::Wait(seconds) => &format!("wait {seconds} seconds"),
        Gesture::Script(script) => &format!("run the script {}", quote(script)),
    };
    ("When", format!("I {text}"))
}

fn relation(oracle: Oracle) -> &'static str {
    match oracle {
        Oracle::Equal => "equals",
        Oracle::Subset => "is part of",
        Oracle::Superset => "includes",
        Oracle::Overlap => "overlaps",
    }
}

/// A JSON string, which the step definitions parse, so that any text stays one argument.
fn quote(text: impl ToString) -> String {
    serde_json::Value::String(text.to_string()).to_string()
}

fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}
