//! Compiles the generated Gherkin parser, and fingerprints the code that makes cached values.

use std::{
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    path::Path,
};

fn main() {
    let folder = "src/syntax/gherkin/grammar/src";
    println!("cargo::rerun-if-changed={folder}");
    cc::Build::new()
        .std("c11")
        .include(folder)
        .file(format!("{folder}/parser.c"))
        .compile("gherkin");

    let of_facts = [
        "Cargo.lock",
        "queries",
        "src/base/text.rs",
        "src/syntax",
        "src/repo/cache.rs",
        "src/repo/facts.rs",
        "src/repo/git/renames.rs",
        "src/repo/history",
        "src/repo/git",
        "src/conflicts/landing",
        "src/conflicts/squashed.rs",
        "src/conflicts/staleness.rs",
    ];
    fingerprint("TAITI_FINGERPRINT", &of_facts);
    // Forecasts and breaks are cached too. They have a fingerprint of their own, so that a change to a signal
    // does not make every file be parsed again.
    let of_forecasts = [
        "src/base/diagnostic.rs",
        "src/conflicts/breakage.rs",
        "src/conflicts/breaks",
        "src/conflicts/forecast.rs",
        "src/conflicts/forecast_cache.rs",
        "src/graph",
        "src/predict",
        "src/rails",
        "src/repo",
        "src/study/paper.rs",
        "src/task",
    ];
    fingerprint("TAITI_PREDICTION_FINGERPRINT", &of_forecasts);
}

/// Gives the crate a hash of all the files at or under `paths`, as an environment variable.
fn fingerprint(variable: &str, paths: &[&str]) {
    let mut hasher = DefaultHasher::new();
    for path in paths {
        println!("cargo::rerun-if-changed={path}");
        hash(Path::new(path), &mut hasher);
    }
    println!("cargo::rustc-env={variable}={:x}", hasher.finish());
}

fn hash(path: &Path, hasher: &mut DefaultHasher) {
    fs::read(path).ok().hash(hasher);
    let entries = fs::read_dir(path).into_iter().flatten().flatten();
    let mut children: Vec<_> = entries.map(|entry| entry.path()).collect();
    children.sort();
    children.iter().for_each(|child| hash(child, hasher));
}
