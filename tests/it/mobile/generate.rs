//! Models in, suites out, through the command.

use super::Folder;

const PAPER: &str = "generate timer.yml --features rotate,back --algorithm paper";

#[test]
fn the_papers_algorithm_gives_table_iii() {
    let folder = Folder::new(&[]);
    let dials = "hoursUp, hoursDown, minutesUp, minutesDown, secondsUp, secondsDown";
    let plain = format!(
        "Test 1: {dials}, infoMenu, textBack, prefMenu, [back], donateMenu, textNo, startStop, startStop, [rotate]
Test 2: infoMenu, [back]
Test 3: infoMenu, [rotate]
Test 4: prefMenu, [rotate]
Test 5: donateMenu, [back]
Test 6: donateMenu, [rotate]
Test 7: startStop, [rotate]

7 tests, 27 steps, 8 golden edges. Cost 34,"
    );
    folder
        .mobile(&format!("{PAPER} --no-prioritisation --no-truncation"))
        .expect(0, &[&plain]);
    let first = format!(
        "Test 1: [rotate], {dials}, infoMenu, [back], prefMenu, [back], donateMenu, [back], startStop, [rotate]"
    );
    let prioritised = format!(
        "{first}, startStop
Test 2: infoMenu, [rotate], textBack
Test 3: prefMenu, [rotate]
Test 4: donateMenu, [rotate], textNo

4 tests, 24 steps, 8 golden edges. Cost 28,"
    );
    folder
        .mobile(&format!("{PAPER} --no-truncation"))
        .expect(0, &[&prioritised]);
    folder.mobile(PAPER).expect(
        0,
        &[
            &format!("{first}\n"),
            "4 tests, 21 steps, 8 golden edges. Cost 25,",
        ],
    );
}

#[test]
fn the_default_gives_the_optimum() {
    let suite = Folder::new(&[]).json("generate timer.yml --features back,rotate");
    assert_eq!(
        [&suite["schema"], &suite["cost"], &suite["lower_bound"]],
        [1, 13, 13]
    );
    assert_eq!(suite["tests"].as_array().unwrap().len(), 1);
    assert_eq!(suite["tests"][0]["steps"].as_array().unwrap().len(), 12);
}

#[test]
fn prices_and_the_limit_on_steps_shape_the_suite() {
    let folder = Folder::new(&[]);
    let generate = |options: &str| folder.mobile(&format!("generate timer.yml {options}"));
    generate("--features rotate --alpha 0.25 --beta 2")
        .expect(0, &["4 tests, 9 steps", "Cost 19,"]);
    generate("--features rotate --alpha 10").expect(0, &["1 test, 12 steps"]);
    generate("--features rotate,back --max-steps 3").expect(0, &["4 tests, 12 steps"]);
    generate("--max-steps 1").expect(2, &["--max-steps must be at least 2"]);
    generate("--beta 0").expect(2, &["--beta must be above 0"]);
    generate("--features spin").expect(
        2,
        &["no feature is called `spin`; choose from back, rotate"],
    );
}

#[test]
fn a_model_adds_features_and_exempts_states() {
    let model = "
start: list
states:
  list: { exempt: [Shake] }
  item: { exempt: [zoom_in] }
actions:
  - { from: list, name: open, to: item }
features:
  - { name: shake, actions: [script: 'mobile: shake', wait: 1, tap: text=Cancel], oracle: equal }
";
    let answer =
        Folder::new(&[("app.yml", model)]).mobile("generate app.yml --features shake,zoom-in");
    answer.expect(0, &["Test 1: [zoom-in], open, [shake]\n"]);
}

#[test]
fn unreachable_states_and_ambiguous_actions_are_reported() {
    let model = "start: a
states:
  a:
  b:
  lost:
actions:
  - { from: a, name: go, to: b, locator: id=go }
  - { from: a, name: go }
  - { from: a, name: stay, locator: id=go }
";
    Folder::new(&[("app.yml", model)])
        .mobile("generate app.yml")
        .expect(
            0,
            &[
                "app.yml:5: no actions lead from a to lost",
                "app.yml:8: go from a leads to a and also to b",
                "app.yml:9: stay from a leads to a and also, as go, to b",
            ],
        );
}

#[test]
fn a_broken_model_gets_its_line_and_cause() {
    let head = "start: home\nstates:\n  home:\n";
    let feature = "actions: [back], oracle: equal";
    let vertex = "{\"models\": [{\"vertices\": [{\"id\": \"n0\"}],\n\"edges\": [\n";
    for (model, messages) in [
        (
            format!("{head}actions:\n- {{from: hom, name: a}}"),
            ["app:5: no state is called `hom`", "`home`?"],
        ),
        (
            format!("{head}actions:\n- {{from: home, name: a, locator: go}}"),
            ["line 5", "must start with one of id="],
        ),
        (
            format!("{head}actions:\n- {{from: home, name: a, too: home}}"),
            ["line 5", "unknown field `too`"],
        ),
        (
            format!("{head}actions:\n- {{from: home, name: a, text: b}}"),
            ["app:5: ", "no `locator`"],
        ),
        (
            format!("{head}  away: {{exempt: [spin]}}"),
            ["app:4: ", "no feature is called `spin`"],
        ),
        (
            format!("{head}features:\n- {{name: a-b, {feature}}}\n- {{name: A-B, {feature}}}"),
            ["app:6: ", "defined twice"],
        ),
        (format!("{head}  home:"), ["line 4", "duplicate"]),
        (format!("{head}schema: 2"), ["app: ", "schema: 1"]),
        ("states: {home: }".into(), ["app: ", "--start home"]),
        (
            format!("{head}name: {}", "[".repeat(100_000)),
            ["app: ", "line 4"],
        ),
        (" \n".into(), ["app: ", "empty"]),
        (
            r#"{"name": "Not a model"}"#.into(),
            ["app:1: ", "not a model"],
        ),
        (vertex.into(), ["line 3", "EOF"]),
        (
            format!(r#"{vertex}{{"id": "e0", "targetVertexId": "n9"}}]}}]}}"#),
            ["app:3: ", "`n9`, which is no vertex"],
        ),
    ] {
        Folder::new(&[("app", &model)])
            .mobile("generate app")
            .expect(2, &messages);
    }
}

const GRAPHWALKER: &str = r#"{"models": [
  {"startElementId": "e0",
   "vertices": [{"id": "n0", "name": "v_Home"}, {"id": "n1", "name": "v_Cart", "sharedState": "CART"}],
   "edges": [{"id": "e0", "name": "e_Launch", "targetVertexId": "n0"},
             {"id": "e1", "name": "e_Cart", "sourceVertexId": "n0", "targetVertexId": "n1", "guard": "true"}]},
  {"vertices": [{"id": "n0", "name": "v_Basket", "sharedState": "CART"}, {"id": "n1", "name": "v_Home"}],
   "edges": [{"id": "e1", "name": "e_Pay", "sourceVertexId": "n0", "targetVertexId": "n1", "guard": "items > 0"}]}
]}"#;

#[test]
fn graphwalker_models_join_at_shared_states_and_guards_are_refused() {
    let folder = Folder::new(&[("shop.json", GRAPHWALKER)]);
    let generate =
        |options: &str| folder.mobile(&format!("generate shop.json --features back {options}"));
    generate("").expect(
        2,
        &[
            "shop.json:7: cannot honour the guard `items > 0` on e_Pay",
            "--ignore-guards",
        ],
    );
    generate("--ignore-guards").expect(
        0,
        &[
            "Test 1: e_Cart, e_Pay, [back], [back]\n",
            "ignored the guard",
        ],
    );
    generate("--ignore-guards --start v_Cart --format csv")
        .expect(0, &["1,2,feature,back,v_Home#2,v_Cart"]);
    let run = folder.mobile("run shop.json --ignore-guards --url timer.yml");
    run.expect(
        2,
        &["shop.json:5: e_Cart from v_Home cannot be run; give it a `locator`"],
    );
}

#[test]
fn graphwalkers_comments_blocked_elements_and_unlisted_start_are_honoured() {
    let model = r#"/*-
 * A licence, with "quotes".
 */
// The shop.
{"models": [{"startElementId": "launch", # Gson takes these too
  "vertices": [{"id": "home"}, {"id": "cart", "properties": {"blocked": false, "open": true}},
               {"id": "beta", "properties": {"blocked": true}},
               {"id": "help"}],
  "edges": [{"id": "launch", "sourceVertexId": "Start", "targetVertexId": "home"},
            {"id": "1", "name": "http://buy", "sourceVertexId": "home", "targetVertexId": "cart"},
            {"id": "2", "name": "try", "sourceVertexId": "home", "targetVertexId": "beta", "guard": "on"},
            {"id": "3", "name": "leave", "sourceVertexId": "beta", "targetVertexId": "help"},
            {"id": "4", "name": "ask", "sourceVertexId": "home", "targetVertexId": "help", "properties": {"blocked": true}}]
}]}"#;
    let answer =
        Folder::new(&[("shop.json", model)]).mobile("generate shop.json --features rotate");
    answer.expect(
        0,
        &[
            "Test 1: [rotate], http://buy, [rotate]\n\n1 test",
            "shop.json:8: no actions lead from home to help",
        ],
    );
}

#[test]
fn windows_files_give_the_same_suite() {
    let folder = Folder::new(&[]);
    for source in [&folder.read("timer.yml"), GRAPHWALKER] {
        let windows = format!("\u{feff}\r\n{}", source.replace('\n', "\r\n"));
        let [plain, windows] = [source, &windows].map(|source| {
            Folder::new(&[("app", source)]).json("generate app --ignore-guards")["tests"].clone()
        });
        assert_eq!(plain, windows);
    }
}

#[test]
fn dot_shows_the_golden_edges() {
    let dot = Folder::new(&[])
        .mobile("generate timer.yml --features rotate,back --format dot")
        .stdout;
    assert_eq!(
        (dot.matches("->").count(), dot.matches("dashed").count()),
        (13 + 8, 8)
    );
}

#[test]
fn nothing_of_the_users_is_overwritten() {
    let folder = Folder::new(&[("mobile.feature", "Feature: mine")]);
    folder
        .mobile("generate timer.yml -o ./timer.yml")
        .expect(2, &["named twice"]);
    folder
        .mobile("generate timer.yml --gherkin .")
        .expect(2, &["was not written by taiti"]);
    assert_eq!(folder.read("mobile.feature"), "Feature: mine");
    for _ in 0..2 {
        folder
            .mobile("generate timer.yml --gherkin features")
            .expect(0, &[]);
    }
}

#[test]
fn a_suite_that_cannot_be_walked_is_refused() {
    let mut suite = Folder::new(&[]).json("generate timer.yml --features back");
    suite["tests"][0]["steps"].as_array_mut().unwrap().remove(0);
    let answer =
        Folder::new(&[("suite.json", &suite.to_string())]).mobile("run suite.json --url timer.yml");
    answer.expect(
        2,
        &["step 1 of test 1, from info to mainTimers, cannot follow the steps before it"],
    );
}
