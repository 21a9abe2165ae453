//! Lists the Ruby files that get a syntax warning, so that each can be put to `ruby -c`.

use std::path::PathBuf;

use anyhow::Result;
use taiti::internals::{
    breaks::Snapshot,
    rails::{Store, Workspace},
    ruby::Ruby,
};

pub fn run(repositories: &[PathBuf]) -> Result<()> {
    let (mut read, mut warned) = (0, 0);
    for folder in repositories {
        let repo = Workspace::open(folder, Store::default())?.repo;
        let newest = Snapshot::of_commit(&repo, Some(repo.resolve("HEAD")?))?;
        for entry in newest.entries().iter().filter(|entry| entry.is_regular) {
            let extension = entry.path.rsplit('.').next();
            if !matches!(extension, Some("rb" | "rake" | "jbuilder" | "builder")) {
                continue;
            }
            read += 1;
            let text = repo.text(entry.id)?.unwrap_or_default();
            if let Some(problem) = Ruby::parse(&text).problems.first() {
                warned += 1;
                println!("{} {} {problem:?}", folder.display(), entry.path);
            }
        }
    }
    println!("{warned} of {read} files get a warning");
    Ok(())
}
