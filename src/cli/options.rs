//! Options that several commands share.

use std::path::Path;

use anyhow::Result;
use clap::Args;

use super::output::Format;
use crate::{
    cache::Store,
    interface::{Method, Request},
    rails::App,
    snapshot::Snapshot,
    task::{Changes, Known, Resolver, Scope},
    workspace::Workspace,
};

#[derive(Clone, Copy)]
pub struct Global {
    pub format: Format,
    pub use_cache: bool,
}

impl Global {
    pub fn store(self) -> Store {
        if self.use_cache { Store::in_user_folder() } else { Store::default() }
    }

    /// The repository around the current folder.
    pub fn workspace(self) -> Result<&'static Workspace> {
        // It lives as long as the process, and freeing its facts one by one takes as long as loading them.
        Ok(Box::leak(Box::new(Workspace::open(Path::new("."), self.store())?)))
    }
}

/// How a TASK is read.
#[derive(Args, Default)]
pub struct TaskOptions {
    /// Where branches start from, and the commit at which feature files, tags and tickets are read
    /// [default: the main branch, and the work tree]
    #[arg(long, value_name = "REV")]
    base: Option<String>,

    /// How much of the task's work the prediction may read
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    known: Known,

    /// What counts as changed by a task
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    changes: Changes,
}

impl TaskOptions {
    pub fn resolver<'a>(&self, workspace: &'a Workspace) -> Resolver<'a> {
        Resolver::new(workspace, self.base.clone(), self.known, self.changes)
    }
}

/// How files are predicted.
#[derive(Args, Default)]
pub struct MethodOptions {
    /// How to predict
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    method: Method,

    /// Which files to predict; testi and testidep always use `app`
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    scope: Scope,
}

impl MethodOptions {
    pub fn request(&self) -> Request {
        Request {
            method: self.method,
            scope: self.method.scope(self.scope),
            with_reasons: true,
            ..Request::default()
        }
    }
}

#[derive(Args, Default)]
pub struct Revision {
    /// The commit to read [default: the work tree, or HEAD in a bare clone]
    #[arg(long, value_name = "REV")]
    rev: Option<String>,
}

impl Revision {
    pub fn app(&self, workspace: &Workspace) -> Result<std::sync::Arc<App>> {
        let snapshot = match &self.rev {
            Some(revision) => Snapshot::of_commit(&workspace.repo, Some(workspace.repo.resolve(revision)?))?,
            None => workspace.current()?.0,
        };
        App::load(workspace, &snapshot, &workspace.layout(&snapshot)?)
    }
}

/// "1 file" or "3 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Never rounds a doubt to 0% or 100%.
pub fn percent(probability: f64) -> String {
    match probability {
        0.0 | 1.0 => format!("{:.0}%", probability * 100.0),
        ..0.005 => "<1%".to_owned(),
        _ => format!("{:.0}%", (probability * 100.0).min(99.0)),
    }
}
