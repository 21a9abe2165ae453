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

    let mut hasher = DefaultHasher::new();
    for path in [
        "Cargo.lock",
        "queries",
        "src/base/text.rs",
        "src/syntax",
        "src/repo/cache.rs",
        "src/repo/facts.rs",
        "src/repo/git",
        "src/repo/history",
        "src/conflicts/landing",
        "src/conflicts/squashed.rs",
    ] {
        println!("cargo::rerun-if-changed={path}");
        hash(Path::new(path), &mut hasher);
    }
    println!("cargo::rustc-env=TAITI_FINGERPRINT={:x}", hasher.finish());
}

fn hash(path: &Path, hasher: &mut DefaultHasher) {
    fs::read(path).ok().hash(hasher);
    let mut children: Vec<_> = fs::read_dir(path)
        .into_iter()
        .flatten()
        .flatten()
        .map(|it| it.path())
        .collect();
    children.sort();
    children.iter().for_each(|child| hash(child, hasher));
}
