//! Compiles the generated Gherkin parser.

fn main() {
    let folder = "src/facts/gherkin/grammar/src";
    println!("cargo::rerun-if-changed={folder}");
    cc::Build::new().std("c11").include(folder).file(format!("{folder}/parser.c")).compile("gherkin");
}
