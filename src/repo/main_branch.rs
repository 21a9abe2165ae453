//! The branch on which tasks land.

use anyhow::{Context, Result};

use super::{git::Id, workspace::Workspace};

impl Workspace {
    pub fn main_branch(&self) -> Result<String> {
        self.config
            .main_branch
            .clone()
            .map_or_else(|| self.repo.default_branch(), Ok)
    }

    /// The newest commit of the main branch. Where the local branch and the origin's have parted,
    /// it is the origin's, since tasks land there.
    pub fn main_tip(&self) -> Result<Id> {
        let name = self.main_branch()?;
        match self.repo.tips_of(&name)[..] {
            [local, remote] if !self.repo.contains(local, remote)? => Ok(remote),
            [tip, ..] => Ok(tip),
            [] => self
                .repo
                .resolve(&name)
                .context(".taiti.yml: `main_branch`"),
        }
    }
}
