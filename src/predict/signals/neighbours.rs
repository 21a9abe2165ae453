//! The second pass: a file is likelier when its neighbours are likely.

use itertools::Itertools;
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashMap;

use super::{Candidate, Past, Reach, Row, Signal, Survey, rank_rows, survey::Kin};
use crate::rails::{FileId, code::Via};

/// How candidates are related, each by its place in the list.
#[derive(Clone, Default)]
pub struct Links {
    kin: Vec<Kin>,
    /// The first uses the second, as a class, a method or a view.
    uses: Vec<(u16, u16)>,
    /// Each past task's weight and how many of `together` are its files.
    tasks: Vec<(f32, u16)>,
    together: Vec<u16>,
    /// For each candidate, the weight of the past tasks that changed it.
    weights: Vec<f32>,
}

impl Links {
    pub fn find(candidates: &[Candidate], survey: &Survey, past: &Past, reach: &Reach<'_>) -> Self {
        let mut places = vec![None; survey.rows.len()];
        (0..)
            .zip(candidates)
            .for_each(|(place, it)| _ = it.file.map(|file| places[file.index()] = Some(place)));
        let place = |file: FileId| places[file.index()];
        let (graph, app) = (&reach.graph.graph, &reach.graph.code.app);

        let named = candidates.iter().filter_map(|it| it.file).flat_map(|file| {
            survey.dependencies[file.index()]
                .iter()
                .map(move |&it| (file, it))
        });
        let walked = graph
            .edge_references()
            .filter(|it| matches!(it.weight().kind, Via::Render | Via::Call | Via::Association));
        let walked = walked
            .filter_map(|it| Some((graph[it.source()].file(app)?, graph[it.target()].file(app)?)));
        let uses = named
            .chain(walked)
            .filter(|&(from, to)| from != to && app.files[from].is_application);

        let mut links = Self {
            kin: candidates
                .iter()
                .map(|it| {
                    it.file
                        .map_or_else(|| Kin::of(&it.path), |file| survey.kin[file.index()])
                })
                .collect(),
            uses: uses
                .filter_map(|(from, to)| Some((place(from)?, place(to)?)))
                .sorted_unstable()
                .dedup()
                .collect(),
            weights: candidates
                .iter()
                .map(|it| {
                    it.file
                        .and_then(|file| past.weights.get(file.index()))
                        .copied()
                        .unwrap_or(0.0)
                })
                .collect(),
            ..Self::default()
        };
        for work in &past.tasks {
            let members = work
                .files
                .iter()
                .filter_map(|&file| place(file))
                .collect_vec();
            if members.len() > 1 {
                links.tasks.push((work.weight, members.len() as u16));
                links.together.extend(members);
            }
        }
        links
    }

    /// Each past task's weight, and the candidates that it changed.
    fn tasks(&self) -> impl Iterator<Item = (f32, &[u16])> {
        let mut rest = &self.together[..];
        self.tasks
            .iter()
            .map_while(move |&(weight, count)| Some((weight, rest.split_off(..count.into())?)))
    }

    /// Sets the signals of [`super::Topic::Neighbours`] from the first pass's probabilities.
    pub fn fill(&self, rows: &mut [Row], first: &[f32]) {
        let total: f32 = rows
            .iter()
            .zip(first)
            .map(|(row, first)| first * row[Signal::IsApplication])
            .sum();
        for (row, &first) in rows.iter_mut().zip(first) {
            (row[Signal::First], row[Signal::FirstTotal]) = (first, total);
        }
        rank_rows(
            rows,
            |row| row[Signal::First],
            Signal::FirstRank,
            Some(Signal::FirstShare),
        );

        let areas = rows
            .iter()
            .map(|row| row[Signal::Area] as u64)
            .collect_vec();
        let keys: [(Signal, &dyn Fn(usize) -> u64); 6] = [
            (Signal::Namesake, &|place| self.kin[place].name),
            (Signal::FirstInArea, &|place| areas[place]),
            (Signal::Folder, &|place| self.kin[place].folder),
            (Signal::Family, &|place| self.kin[place].family),
            (Signal::Twin, &|place| self.kin[place].twin),
            (Signal::Owner, &|place| self.kin[place].owner),
        ];
        for (signal, key) in keys {
            let mut groups: FxHashMap<u64, Group> = FxHashMap::default();
            first
                .iter()
                .enumerate()
                .for_each(|(place, &own)| groups.entry(key(place)).or_default().add(own));
            for (place, (row, &own)) in rows.iter_mut().zip(first).enumerate() {
                let group = &groups[&key(place)];
                let best_other = if own == group.best {
                    group.second
                } else {
                    group.best
                };
                row[signal] = if signal == Signal::FirstInArea {
                    own / group.best.max(1e-6)
                } else {
                    best_other
                };
                if signal == Signal::Folder {
                    row[Signal::FolderMean] = (group.sum - own) / group.count;
                }
            }
        }

        let (users, used) = (
            self.uses.iter().map(|it| it.1).counts(),
            self.uses.iter().map(|it| it.0).counts(),
        );
        for &(from, to) in &self.uses {
            rows[to as usize][Signal::UsedByLikely] +=
                first[from as usize] / (used[&from] as f32).sqrt();
            rows[from as usize][Signal::UsesLikely] +=
                first[to as usize] / (users[&to] as f32).sqrt();
        }

        for (weight, members) in self.tasks() {
            let members = members.iter().map(|&place| place as usize);
            // Squares let the few likely files speak, and not the many unlikely ones.
            let pull = |place: usize| first[place].powi(2) / (self.weights[place] + 0.5);
            let all: f32 = members.clone().map(pull).sum();
            for place in members {
                let others = weight * (all - pull(place)).max(0.0);
                rows[place][Signal::Together] += others;
                rows[place][Signal::TogetherLift] += others / (self.weights[place] + 0.5);
            }
        }
    }

    /// The likeliest candidate that `place` is related to, and how.
    pub fn strongest(&self, place: usize, first: &[f32]) -> Option<(usize, &'static str)> {
        let (own, index) = (self.kin[place], place as u16);
        let mut shared = vec![0.0; first.len()];
        for (weight, members) in self.tasks() {
            if members.contains(&index) {
                members
                    .iter()
                    .for_each(|&other| shared[other as usize] += weight);
            }
        }
        let relation = |other: usize| {
            let (kin, pair) = (self.kin[other], other as u16);
            let often = shared[other] / (self.weights[other] + 0.5);
            let relations = [
                (kin.twin == own.twin, 1.0, "goes with"),
                (shared[other] > 1.0, often * 1.5, "often changes with"),
                (kin.owner == own.owner, 0.4, "belongs with"),
                (
                    self.uses.binary_search(&(pair, index)).is_ok(),
                    0.35,
                    "is used by",
                ),
                (
                    self.uses.binary_search(&(index, pair)).is_ok(),
                    0.25,
                    "uses",
                ),
                (kin.family == own.family, 0.3, "is named like"),
            ];
            relations
                .into_iter()
                .filter(|it| it.0)
                .map(move |(_, strength, how)| (strength * first[other], other, how))
        };
        let all = (0..first.len())
            .filter(|&other| other != place)
            .flat_map(relation);
        all.max_by(|a, b| a.0.total_cmp(&b.0))
            .filter(|it| it.0 > 0.02)
            .map(|(_, other, how)| (other, how))
    }
}

#[derive(Default)]
struct Group {
    best: f32,
    second: f32,
    sum: f32,
    count: f32,
}

impl Group {
    fn add(&mut self, value: f32) {
        (self.best, self.second) = (self.best.max(value), self.second.max(self.best.min(value)));
        self.sum += value;
        self.count += 1.0;
    }
}
