//! The JSON of `conflicts`.

use std::sync::Arc;

use serde::Serialize;

use crate::{
    base::diagnostic::Diagnostic,
    conflicts::{Assessment, ContestedFile, Merge, Pair, SharedFile, Start, Status, Verdict},
    predict::Predicted,
    repo::git::Conflict,
};

#[derive(Serialize)]
pub struct Document<'a> {
    pairs: Vec<NamedPair<'a>>,
    tasks: Vec<TaskEntry<'a>>,
    start_now: Vec<StartEntry<'a>>,
    contested: Vec<ContestedFile<'a>>,
    diagnostics: &'a [Diagnostic],
}

#[derive(Serialize)]
struct NamedPair<'a> {
    left: &'a str,
    right: &'a str,
    probability: Option<f64>,
    verdict: Verdict,
    stop_probability: Option<f64>,
    merge: Option<Merge>,
    files: &'a [SharedFile],
}

#[derive(Serialize)]
struct TaskEntry<'a> {
    name: &'a str,
    status: Status,
    owner: Option<&'a str>,
    files: &'a [Predicted],
    changed: &'a [Arc<str>],
    conflicts_with_main: &'a [Conflict],
}

#[derive(Serialize)]
struct StartEntry<'a> {
    name: &'a str,
    risk: Option<f64>,
    talk_to: Option<&'a str>,
    owner: Option<&'a str>,
    waits_for: &'a [String],
}

impl<'a> Document<'a> {
    pub fn new(assessment: &'a Assessment) -> Self {
        let items = &assessment.items;
        let pair = |it: &'a Pair| NamedPair {
            left: &items[it.left].name,
            right: &items[it.right].name,
            probability: it.probability,
            verdict: it.verdict,
            stop_probability: it.stop_probability,
            merge: it.merge,
            files: &it.files,
        };
        let task = |place: usize| TaskEntry {
            name: &items[place].name,
            status: items[place].status,
            owner: assessment.owners[place].as_deref(),
            files: &assessment.forecasts[place].files,
            changed: items[place].task.as_ref().map_or(&[], |task| &task.changed),
            conflicts_with_main: &assessment.against_main[place],
        };
        let start = |it: Start<'a>| {
            let other = it.worst.other(it.task);
            StartEntry {
                name: &items[it.task].name,
                risk: it.risk,
                talk_to: other.map(|place| items[place].name.as_str()),
                owner: other.and_then(|place| assessment.owners[place].as_deref()),
                waits_for: &items[it.task].after,
            }
        };
        Self {
            pairs: assessment.pairs.iter().map(pair).collect(),
            tasks: (0..items.len()).map(task).collect(),
            start_now: assessment.start_now().into_iter().map(start).collect(),
            contested: assessment.contested_files(),
            diagnostics: &assessment.diagnostics,
        }
    }
}
