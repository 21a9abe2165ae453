//! Finds what is sound on each of two sides, and broken once git has merged them.
//!
//! Each `side` is summarised once, from its changed files: the definitions that it loses and gains, and
//! the uses that it adds. For most pairs the summaries have no name in common, and nothing more is read.
//! Where they do, a `meeting` looks the name up (`lookup`) in each `world`: the application with one
//! side, and with both. Whatever might still supply the name keeps it from being reported.

mod duplicates;
mod finding;
mod library;
mod lookup;
mod meeting;
mod moves;
mod renames;
mod shelf;
mod side;
mod side_routes;
mod world;

use std::rc::Rc;

use anyhow::Result;
use itertools::Itertools;

pub use self::{
    finding::{Alteration, Break, Kind, Place},
    side::{Side, Tip},
};
use self::{library::Library, meeting::Standing, world::SharedWorlds};
use crate::{
    rails::layout::Layout,
    repo::{git::Change, snapshot::Snapshot, workspace::Workspace},
};

/// The search for breaks among tasks that will land on one main branch.
pub struct Search<'a> {
    library: Rc<Library<'a>>,
    worlds: SharedWorlds<'a>,
}

impl<'a> Search<'a> {
    pub fn new(workspace: &'a Workspace, main: &Snapshot, layout: Layout) -> Result<Self> {
        let library = Rc::new(Library::new(workspace, main, layout)?);
        let worlds = SharedWorlds::new(&library);
        Ok(Self { library, worlds })
    }

    /// Reads the files of many sides at once, which is quicker than one side after another.
    pub fn read_ahead<'c>(&self, changes: impl IntoIterator<Item = &'c [Change]>) {
        /// More at once would only hold more in memory on its way to the cache.
        const BATCH: usize = 2_000;
        let versions = changes
            .into_iter()
            .flat_map(side::versions_in)
            .collect_vec();
        for batch in versions.chunks(BATCH) {
            self.library.files(batch);
        }
    }

    /// Summarises the `changes` that lead to `tip`.
    pub fn side(&self, name: &str, changes: Vec<Change>, tip: impl Into<Tip>) -> Result<Side> {
        let side = Side::read(&self.library, name, changes, tip.into(), None);
        self.library.unless_failed(side)
    }

    /// As [`Self::side`], but quicker, for a side that will meet no side but `other`.
    pub fn side_facing(
        &self,
        other: &Side,
        name: &str,
        changes: Vec<Change>,
        tip: Tip,
    ) -> Result<Side> {
        let side = Side::read(&self.library, name, changes, tip, Some(other));
        self.library.unless_failed(side)
    }

    /// What breaks when both tasks land on the main branch, and not when either lands alone. For tasks
    /// that share commits, `shared` is that work, and each side is what a task has done since.
    pub fn between(&self, tasks: [&Side; 2], shared: Option<&Side>) -> Result<Vec<Break>> {
        self.worlds.make_room();
        let found = meeting::breaks(&self.worlds, tasks, Standing::Tasks { shared });
        self.library.unless_failed(found)
    }

    /// What breaks when a task lands on the main branch, which has made `main_changes` since the task's base.
    pub fn against_main(
        &self,
        task: &Side,
        main_name: &str,
        main_changes: Vec<Change>,
    ) -> Result<Vec<Break>> {
        if !task.touches_names() || main_changes.is_empty() {
            return Ok(Vec::new());
        }
        self.worlds.make_room();
        let tip = Tip::Listed(self.library.main.clone());
        let main = self.side_facing(task, main_name, main_changes, tip)?;
        let found = meeting::breaks(&self.worlds, [task, &main], Standing::TaskAndMain);
        self.library.unless_failed(found)
    }
}
