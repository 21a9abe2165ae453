//! The JSON of `conflicts`.

use std::sync::Arc;

use serde::Serialize;

use crate::{
    base::diagnostic::Diagnostic,
    conflicts::{
        Advice, Assessment, Conflict, ContestedFile, LeftOut, Merge, Noise, Pair, PullRequest,
        SharedFile, Start, Status, Verdict, breaks::Break,
    },
    predict::Predicted,
};

#[derive(Serialize)]
pub struct Document<'a> {
    pairs: Vec<NamedPair<'a>>,
    tasks: Vec<TaskEntry<'a>>,
    start_now: Vec<StartEntry<'a>>,
    contested: Vec<ContestedFile<'a>>,
    left_out: &'a LeftOut,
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
    folded: Option<Noise>,
    files: &'a [SharedFile],
    breaks: &'a [Break],
}

#[derive(Serialize)]
struct TaskEntry<'a> {
    name: &'a str,
    status: Status,
    owner: Option<&'a str>,
    bot: bool,
    yours: bool,
    age_days: Option<i64>,
    branch: Option<&'a str>,
    pull_request: Option<&'a PullRequest>,
    files: &'a [Predicted],
    changed: &'a [Arc<str>],
    conflicts_with_main: Option<Vec<ConflictEntry<'a>>>,
    breaks_with_main: &'a [Break],
}

#[derive(Serialize)]
struct ConflictEntry<'a> {
    path: &'a str,
    lines: &'a [[usize; 2]],
    routine: bool,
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
        let pair = |pair: &'a Pair| NamedPair {
            left: &items[pair.left].name,
            right: &items[pair.right].name,
            probability: pair.probability,
            verdict: pair.verdict,
            stop_probability: pair.stop_probability,
            merge: pair.merge,
            folded: pair.folded,
            files: &pair.files,
            breaks: &pair.breaks,
        };
        let conflict = |conflict: &'a Conflict| ConflictEntry {
            path: &conflict.path,
            lines: &conflict.lines,
            routine: conflict.is_routine,
        };
        let task = |place: usize| TaskEntry {
            name: &items[place].name,
            status: items[place].status,
            owner: assessment.owners[place].as_deref(),
            bot: assessment.authorship[place].is_bot,
            yours: assessment.authorship[place].is_yours,
            age_days: assessment.authorship[place].age_in_days(),
            branch: items[place].branch.as_deref(),
            pull_request: items[place].pull_request.as_ref(),
            files: &assessment.forecasts[place].files,
            changed: items[place]
                .task
                .as_ref()
                .map_or(&[], |task| task.changed()),
            breaks_with_main: &assessment.breaks_with_main[place],
            conflicts_with_main: assessment.against_main[place]
                .as_ref()
                .map(|conflicts| conflicts.iter().map(conflict).collect()),
        };
        let start = |start: Start<'a>| {
            let other = match start.advice {
                Advice::Talk(pair) => pair.other(start.task),
                _ => None,
            };
            StartEntry {
                name: &items[start.task].name,
                risk: start.risk,
                talk_to: other.map(|place| items[place].name.as_str()),
                owner: other.and_then(|place| assessment.owners[place].as_deref()),
                waits_for: &items[start.task].after,
            }
        };
        Self {
            pairs: assessment.pairs.iter().map(pair).collect(),
            tasks: (0..items.len()).map(task).collect(),
            start_now: assessment.start_now().into_iter().map(start).collect(),
            contested: assessment.contested_files(),
            left_out: &assessment.left_out,
            diagnostics: &assessment.diagnostics,
        }
    }
}
