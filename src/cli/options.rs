//! Options that several commands share.

use std::{path::Path, sync::Arc};

use anyhow::{Result, anyhow};
use clap::Args;

use super::output::Format;
use crate::{
    base::spelling::nearest,
    predict::{Method, Request, model::Model},
    rails::{App, FileId, layout::Layout},
    repo::{cache::Store, workspace::Workspace},
    study::Changes,
    task::{Known, Resolver, Scope},
};

#[derive(Clone, Copy)]
pub struct Global {
    pub format: Format,
    pub use_cache: bool,
}

impl Global {
    pub fn store(self) -> Store {
        if self.use_cache {
            Store::in_user_folder()
        } else {
            Store::default()
        }
    }

    /// The repository around the current folder.
    pub fn workspace(self) -> Result<&'static Workspace> {
        // It lives as long as the process, and freeing its facts one by one takes as long as loading them.
        Ok(Box::leak(Box::new(Workspace::open(
            Path::new("."),
            self.store(),
        )?)))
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
        self.changes
            .resolver(workspace, self.base.clone(), self.known)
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

    #[command(flatten)]
    models: ModelOptions,
}

#[derive(Args, Default)]
pub struct ModelOptions {
    /// A model that `taiti train` wrote, to use in place of the embedded one. Of several, `evaluate`
    /// takes one that never saw the repository
    #[arg(long = "model", value_name = "FILE", value_parser = read_model, hide_short_help = true)]
    chosen: Vec<Arc<Model>>,
}

fn read_model(path: &str) -> Result<Arc<Model>> {
    Ok(Arc::new(Model::from_bytes(&std::fs::read(path)?)?))
}

impl ModelOptions {
    /// There is always at least one.
    pub fn all(&self) -> Vec<Arc<Model>> {
        if self.chosen.is_empty() {
            vec![Model::shipped()]
        } else {
            self.chosen.clone()
        }
    }
}

impl MethodOptions {
    pub fn request(&self) -> Request {
        let model = self.models.all().swap_remove(0);
        Request {
            with_reasons: true,
            ..Request::new(model, self.method, self.scope)
        }
    }

    pub fn is_ranked(&self) -> bool {
        self.method == Method::Ranked
    }
}

#[derive(Args, Default)]
pub struct Revision {
    /// The commit to read [default: the work tree, or HEAD in a bare clone]
    #[arg(long, value_name = "REV")]
    rev: Option<String>,
}

impl Revision {
    pub fn app(&self, workspace: &Workspace) -> Result<Arc<App>> {
        let snapshot = workspace.at(self.rev.as_deref())?.snapshot;
        App::load(workspace, &snapshot, &Layout::of(workspace, &snapshot)?)
    }
}

/// The file that the user means by a path.
pub fn find_file(workspace: &Workspace, app: &App, typed: &str) -> Result<FileId> {
    workspace
        .readings(typed)
        .iter()
        .find_map(|path| app.files.find(path))
        .ok_or_else(|| {
            let similar =
                nearest(typed, app.files.iter().map(|(_, file)| &*file.path)).unwrap_or_default();
            anyhow!("there is no file {typed}; did you mean {similar}?")
        })
}
