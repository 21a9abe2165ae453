//! The branch on which tasks land.

use anyhow::Result;

use super::{git::Id, workspace::Workspace};

impl Workspace {
    pub fn main_branch(&self) -> Result<String> {
        self.config
            .main_branch
            .clone()
            .map_or_else(|| self.repo.main_branch(), Ok)
    }

    /// The newest commit of the main branch, here or on `origin`, or HEAD where there is no such branch.
    pub fn main_tip(&self) -> Result<Id> {
        match self
            .main_branch()
            .map(|name| self.repo.tips_of(&name))
            .as_deref()
        {
            Ok(&[local, remote]) if self.repo.merge_base(local, &[remote])? == Some(local) => {
                Ok(remote)
            }
            Ok(&[tip, ..]) => Ok(tip),
            _ => self
                .repo
                .resolve(self.config.main_branch.as_deref().unwrap_or("HEAD")),
        }
    }
}
