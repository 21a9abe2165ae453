//! What holds of every suite, on seeded random models and GraphWalker's examples.

use std::fs;

use fastrand::Rng;
use serde_json::{Map, Value, json};
use taiti::internals::mobile::{
    augmented::Augmented,
    feature,
    generate::{Algorithm, Options, Prices, generate},
    model::{self, Model},
    suite::{self, Suite},
};

use super::{path, reference::Reference};

const UNLIMITED: usize = usize::MAX;

/// A random tree with as many random actions again. An `awkward` model also has shared screens,
/// exempt and unreachable states, and actions that overrule the back stack.
fn random_model(random: &mut Rng, size: usize, awkward: bool) -> String {
    let mut states = Map::new();
    for number in 0..size {
        let mut state = json!({});
        if awkward && random.u8(..3) == 0 {
            state["screen"] = json!(format!("s{}", random.usize(..=number)));
        }
        if awkward && random.u8(..4) == 0 {
            state["exempt"] = json!([if random.bool() { "back" } else { "rotate" }]);
        }
        states.insert(format!("s{number}"), state);
    }
    let mut links: Vec<_> = (1..size).map(|to| (random.usize(..to), to)).collect();
    links.retain(|_| !awkward || random.u8(..10) > 0);
    links.extend((0..size).map(|_| (random.usize(..size), random.usize(..size))));
    random.shuffle(&mut links);
    let action = |(number, (from, to))| {
        let back = (awkward && random.u8(..6) == 0).then(|| random.u8(..4) == 0);
        json!({"name": format!("a{number}"), "from": format!("s{from}"), "to": format!("s{to}"), "back": back})
    };
    let actions: Vec<_> = links.into_iter().enumerate().map(action).collect();
    json!({"start": "s0", "states": states, "actions": actions}).to_string()
}

fn load(source: &str, features: &[&str]) -> Augmented {
    let (mut model, _) = Model::parse(
        source,
        "model",
        &model::Options {
            start: None,
            ignore_guards: true,
        },
    )
    .unwrap();
    let names: Vec<_> = features.iter().map(|name| name.to_string()).collect();
    model.features = feature::select(&model.features, &names).unwrap();
    Augmented::new(model).unwrap()
}

fn suite(app: &Augmented, options: Options) -> Value {
    serde_json::to_value(Suite::new(app, &options, &generate(app, &options).unwrap())).unwrap()
}

/// Random features, prices and limit, on a model of at most `size` states.
fn random_case(random: &mut Rng, size: usize) -> (Augmented, Options) {
    let features = [
        &["rotate"][..],
        &["back"],
        &["rotate", "back"],
        &["rotate", "pause"],
    ][random.usize(..4)];
    let size = random.usize(1..=size);
    let app = load(&random_model(random, size, true), features);
    let least = app
        .golden_edges()
        .map(|edge| app.shortest_length(edge))
        .max()
        .unwrap_or(1);
    let [test, step] =
        [random.u8(..6), random.u8(1..3)].map(|price| price.to_string().parse().unwrap());
    let max_steps = (random.u8(..3) == 0).then(|| least + random.usize(..4));
    (
        app,
        Options {
            prices: Prices { test, step },
            max_steps,
            ..Options::default()
        },
    )
}

/// The paper's algorithm with each choice of optimisations.
fn papers(options: Options) -> [Options; 4] {
    [(true, true), (true, false), (false, true), (false, false)].map(|(prioritise, truncate)| {
        Options {
            algorithm: Algorithm::Paper,
            prioritise,
            truncate,
            ..options
        }
    })
}

#[test]
fn every_suite_is_a_walk_that_covers_each_golden_edge_and_the_default_is_cheapest() {
    let mut random = Rng::with_seed(1);
    for _ in 0..40 {
        let (app, options) = random_case(&mut random, 100);
        let best = suite(&app, options);
        let (reference, limit) = (
            Reference::new(&best["model"]),
            options.max_steps.unwrap_or(UNLIMITED),
        );
        let cost = reference.check(&best, limit);
        assert!(best["lower_bound"].as_u64().unwrap() <= cost, "{best}");
        for other in papers(options).into_iter().chain([Options {
            algorithm: Algorithm::Dfs,
            ..options
        }]) {
            let other = suite(&app, other);
            assert!(
                cost <= reference.check(&other, limit),
                "{best} is dearer than {other}"
            );
        }
    }
}

#[test]
fn on_small_models_the_default_equals_brute_force() {
    let mut random = Rng::with_seed(2);
    for _ in 0..300 {
        let (app, options) = random_case(&mut random, 5);
        let best = suite(&app, options);
        let (reference, limit) = (
            Reference::new(&best["model"]),
            options.max_steps.unwrap_or(UNLIMITED),
        );
        let cheapest = reference.cheapest(
            best["alpha"].as_u64().unwrap(),
            best["beta"].as_u64().unwrap(),
            limit,
        );
        assert_eq!(reference.check(&best, limit), cheapest, "{best}");
        assert_eq!(best["lower_bound"], cheapest, "{best}");
    }
}

#[test]
fn a_saved_suite_reads_back_the_same() {
    let mut random = Rng::with_seed(3);
    for _ in 0..40 {
        let (app, options) = random_case(&mut random, 6);
        let plan = generate(&app, &options).unwrap();
        let saved = taiti::internals::to_json(&Suite::new(&app, &options, &plan)).unwrap();
        assert_eq!(
            suite::parse(&saved, "suite").unwrap().unwrap().1,
            plan.tests
        );
    }
}

#[test]
fn a_deep_model_needs_no_deep_recursion() {
    let id = |number: usize| number.to_string();
    let edge = |to| json!({"id": format!("e{to}"), "name": "next", "sourceVertexId": id(to - 1), "targetVertexId": id(to)});
    let vertices: Vec<_> = (0..20_000)
        .map(|number| json!({"id": id(number)}))
        .collect();
    let chain = json!({"startElementId": "0", "vertices": vertices, "edges": (1..20_000).map(edge).collect::<Vec<_>>()});
    for (feature, cost) in [("back", "39999"), ("rotate", "40000")] {
        let app = load(&json!({"models": [chain]}).to_string(), &[feature]);
        assert_eq!(
            generate(&app, &Options::default())
                .unwrap()
                .cost
                .to_string(),
            cost
        );
    }
}

/// In per cent, the default's mean saving on the paper's best, and its mean excess over the lower
/// bound. With `--nocapture`, it prints the manual's figures.
fn compare(name: &str, models: &[String], features: &[&str]) -> (f64, f64) {
    let (mut saving, mut on_printed, mut gap) = (0.0, 0.0, 0.0);
    for source in models {
        let app = load(source, features);
        let best = suite(&app, Options::default());
        let reference = Reference::new(&best["model"]);
        let cost = reference.check(&best, UNLIMITED) as f64;
        let paper =
            papers(Options::default()).map(|it| reference.check(&suite(&app, it), UNLIMITED));
        let paper = paper.into_iter().min().unwrap() as f64;
        assert!(cost <= paper, "{best}");
        saving += 1.0 - cost / paper;
        on_printed += 1.0 - cost / reference.paper_without_a_stack() as f64;
        gap += cost / best["lower_bound"].as_f64().unwrap() - 1.0;
    }
    let [saving, on_printed, gap] =
        [saving, on_printed, gap].map(|sum| 100.0 * sum / models.len() as f64);
    println!(
        "{name}, {features:?}: saves {saving:.1}% ({on_printed:.1}% without a stack), {gap:.1}% over its bound"
    );
    (saving, gap)
}

#[test]
#[ignore = "needs ../shared"]
fn the_default_saves_30_percent_on_the_papers_best() {
    let read =
        |name| fs::read_to_string(path(&format!("../shared/gui-models/{name}.json"))).unwrap();
    let examples = ["Login", "SharedState", "UC01", "petClinic", "SuperLarge"].map(read);
    let mut random = Rng::with_seed(4);
    let random: Vec<_> = (0..50)
        .map(|number| random_model(&mut random, 5 + 2 * number, false))
        .collect();
    for (name, models) in [("GraphWalker", &examples[..]), ("random", &random)] {
        assert!(compare(name, models, &["rotate", "back"]).0 >= 30.0);
        // Six more features add the same steps to any suite, so the most that can be saved is less.
        assert_eq!(compare(name, models, &[]).1, 0.0);
        assert!(compare(name, models, &["rotate"]).1 < 15.0);
    }
}
