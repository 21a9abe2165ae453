//! Measures the search for breaks on real projects.
//!
//! ```text
//! cargo run --release --example breaks -- plant PLACES REPOSITORY...
//! cargo run --release --example breaks -- replay MERGES REPOSITORY...
//! ```
//!
//! `plant` makes each kind of break at `PLACES` seeded places of each project's newest commit, each with a
//! harmless twin. `replay` searches up to `MERGES` of each project's real clean merges. Neither writes to
//! a repository. Set `SEED` to draw another sample.

mod draft;
mod plant;
mod replay;

use std::{env, path::PathBuf};

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let seed = env::var("SEED").map_or(Ok(1), |seed| seed.parse())?;
    let [command, count, repositories @ ..] = &arguments[..] else {
        bail!("usage: breaks plant|replay COUNT REPOSITORY...");
    };
    let repositories: Vec<_> = repositories.iter().map(PathBuf::from).collect();
    match command.as_str() {
        "plant" => plant::run(&repositories, count.parse()?, seed),
        "replay" => replay::run(&repositories, count.parse()?, seed),
        other => bail!("`{other}` is neither `plant` nor `replay`"),
    }
}
