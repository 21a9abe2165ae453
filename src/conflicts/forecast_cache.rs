//! Keeps a branch's forecast for as long as its commits stay the same.

use std::{hash::BuildHasher, sync::Arc};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3DefaultBuilder;

use super::{Forecast, Item, forecast::Chance};
use crate::{
    base::diagnostic::Diagnostic,
    predict::{Cut, Predicted, Reason, Request, overlap::Profile},
    repo::{
        cache::{Encoded, Key},
        workspace::Workspace,
    },
};

/// A forecast as it is stored. Its files have another form here than in JSON.
#[derive(Serialize, Deserialize)]
struct Stored {
    files: Vec<StoredFile>,
    chances: Vec<Chance>,
    profile: Option<Profile>,
    is_analysed: bool,
    is_partial: bool,
    diagnostics: Vec<Diagnostic>,
}

/// The fields of a [`Predicted`], in their order.
type StoredFile = (Arc<str>, Option<f64>, bool, Vec<Reason>);

/// The key holds all that a forecast depends on. `None` for a task that is not just its commits.
pub fn key(workspace: &Workspace, item: &Item, request: &Request) -> Option<Key> {
    let of_task = item.task.as_ref().ok()?.key()?;
    if request.cut != Cut::default() {
        return None;
    }
    let of_program = (
        env!("TAITI_PREDICTION_FINGERPRINT"),
        request.model.fingerprint,
    );
    let of_request = (request.method, request.scope, request.with_reasons);
    let of_workspace = (
        Xxh3DefaultBuilder.hash_one(&workspace.config.source),
        &workspace.prefix,
    );
    Some(Key::of(&(
        of_program,
        of_request,
        of_workspace,
        of_task,
        &item.files,
    )))
}

/// The forecast that is stored under each of `keys`, if any.
pub fn read(workspace: &Workspace, keys: &[Option<Key>]) -> Vec<Option<Forecast>> {
    let forecast =
        |stored: Stored| Forecast {
            files: Vec::from_iter(stored.files.into_iter().map(
                |(path, probability, new, reasons)| Predicted {
                    path,
                    probability,
                    new,
                    reasons,
                },
            )),
            chances: stored.chances,
            profile: stored.profile,
            is_analysed: stored.is_analysed,
            is_partial: stored.is_partial,
            diagnostics: stored.diagnostics,
        };
    workspace.history_store().reading(|get| {
        keys.iter()
            .map(|&key| get(key?)?.decode().map(forecast))
            .collect()
    })
}

pub fn encode(workspace: &Workspace, key: Key, forecast: &Forecast) -> Option<Encoded> {
    let files = forecast.files.iter();
    let stored = Stored {
        files: files
            .map(|file| {
                (
                    file.path.clone(),
                    file.probability,
                    file.new,
                    file.reasons.clone(),
                )
            })
            .collect(),
        chances: forecast.chances.clone(),
        profile: forecast.profile.clone(),
        is_analysed: forecast.is_analysed,
        is_partial: forecast.is_partial,
        diagnostics: forecast.diagnostics.clone(),
    };
    workspace.history_store().encode(key, &stored)
}
