//! Searches real merges that git makes without a conflict, and prints every break for reading.

use std::path::{Path, PathBuf};

use anyhow::Result;
use taiti::internals::{
    breaks::{Break, Search, Snapshot},
    git,
    rails::{Store, Workspace, layout::Layout},
};

pub fn run(repositories: &[PathBuf], most: usize, seed: u64) -> Result<()> {
    let (mut all_replayed, mut all_flagged) = (0, 0);
    for folder in repositories {
        let workspace = Workspace::open(folder, Store::in_user_folder())?;
        let merger = Merger::new(folder)?;
        let log = git::command(folder)
            .args(["log", "--min-parents=2", "--max-parents=2", "--format=%H"])
            .output()?;
        let log = String::from_utf8(log.stdout)?;
        let mut merges: Vec<_> = log.lines().collect();
        fastrand::Rng::with_seed(seed).shuffle(&mut merges);
        let (mut replayed, mut flagged) = (0, 0);
        for merge in merges {
            if replayed == most {
                break;
            }
            let Some(found) = replay(&workspace, &merger, merge)? else {
                continue;
            };
            replayed += 1;
            flagged += usize::from(!found.is_empty());
            for one in found {
                println!(
                    "  {} {merge} {}",
                    folder.display(),
                    serde_json::to_string(&one)?
                );
            }
        }
        println!("{}: {flagged} of {replayed} flagged", folder.display());
        all_replayed += replayed;
        all_flagged += flagged;
    }
    println!("all: {all_flagged} of {all_replayed} flagged");
    Ok(())
}

/// `None` for a merge that conflicts, in which a side has changed nothing, or that has no Rails application.
fn replay(workspace: &Workspace, merger: &Merger<'_>, merge: &str) -> Result<Option<Vec<Break>>> {
    let repo = &workspace.repo;
    let parents = repo.commit(repo.resolve(merge)?)?.parents;
    let (main, task) = (parents[0], parents[1]);
    let Some(base) = repo.merge_base(main, &[task])? else {
        return Ok(None);
    };
    let (main_changes, task_changes) = (
        repo.changes(Some(base), main)?,
        repo.changes(Some(base), task)?,
    );
    if main_changes.is_empty()
        || task_changes.is_empty()
        || !merger.is_clean([main, task].map(|id| id.to_string()))?
    {
        return Ok(None);
    }
    let main_files = Snapshot::of_commit(repo, Some(main))?;
    let Ok(layout) = Layout::of(workspace, &main_files) else {
        return Ok(None);
    };
    let search = Search::new(workspace, &main_files, layout)?;
    let task_files = main_files.edited(repo.edits(Some(main), Some(task))?);
    let side = search.side("second parent", task_changes, &task_files)?;
    search
        .against_main(&side, "first parent", main_changes)
        .map(Some)
}

/// Asks git for merges, whose objects go to a scratch folder.
struct Merger<'a> {
    folder: &'a Path,
    objects: String,
    scratch: tempfile::TempDir,
}

impl<'a> Merger<'a> {
    fn new(folder: &'a Path) -> Result<Self> {
        let objects = git::command(folder)
            .args([
                "rev-parse",
                "--path-format=absolute",
                "--git-path",
                "objects",
            ])
            .output()?;
        Ok(Self {
            folder,
            objects: String::from_utf8(objects.stdout)?.trim().to_owned(),
            scratch: tempfile::tempdir()?,
        })
    }

    fn is_clean(&self, parents: [String; 2]) -> Result<bool> {
        let merge = git::command(self.folder)
            .env("GIT_OBJECT_DIRECTORY", self.scratch.path())
            .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", &self.objects)
            .args(["merge-tree", "--write-tree"])
            .args(parents)
            .output()?;
        Ok(merge.status.success())
    }
}
