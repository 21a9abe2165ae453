//! Measures the search for breaks on real projects.
//!
//! ```text
//! cargo run --release --example breaks -- plant PLACES REPOSITORY...
//! cargo run --release --example breaks -- replay MERGES REPOSITORY...
//! cargo run --release --example breaks -- syntax REPOSITORY...
//! ```
//!
//! `plant` makes each kind of break at `PLACES` seeded places of each project's newest commit, each with a
//! harmless twin. `replay` searches up to `MERGES` of each project's real clean merges. `syntax` lists the
//! Ruby files of the newest commit that cannot be parsed. None writes to a repository. Set `SEED` to draw another sample.

mod draft;
mod plant;
mod replay;
mod syntax;

use std::{env, path::PathBuf};

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let seed = env::var("SEED").map_or(Ok(1), |seed| seed.parse())?;
    let folders = |names: &[String]| names.iter().map(PathBuf::from).collect::<Vec<_>>();
    match &arguments[..] {
        [command, count, rest @ ..] if command == "plant" => {
            plant::run(&folders(rest), count.parse()?, seed)
        }
        [command, count, rest @ ..] if command == "replay" => {
            replay::run(&folders(rest), count.parse()?, seed)
        }
        [command, rest @ ..] if command == "syntax" => syntax::run(&folders(rest)),
        _ => bail!("usage: breaks (plant PLACES | replay MERGES | syntax) REPOSITORY..."),
    }
}
