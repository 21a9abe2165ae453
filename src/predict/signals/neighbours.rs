//! The signals of the second pass: a file is likelier when its neighbours are likely.

use itertools::Itertools;
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{
    Candidate, ChangeHistory, FileStatistics, Reach, Row, Signal,
    candidates::rank_rows,
    paths::{PathTraits, RelativeKeys},
};
use crate::rails::{FileId, code::Via, layout::Area};

/// As much weight as this is added to each file's past, so that few changes prove little.
const UNSEEN_WEIGHT: f32 = 0.5;

/// How candidates are related, each by its place in the list.
#[derive(Clone, Default)]
pub struct Links {
    keys: Vec<RelativeKeys>,
    /// The first uses the second, as a class, a method or a view. In order.
    uses: Vec<(u16, u16)>,
    /// The weight of each past change, and how many of `members` are its files.
    changes: Vec<(f32, u16)>,
    members: Vec<u16>,
    /// For each candidate, the weight of its past changes.
    weights: Vec<f32>,
}

/// How one file is related to another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Relation {
    Twin,
    ChangesWith,
    SameOwner,
    UsedBy,
    Uses,
    SameResource,
    SameFolder,
}

impl Links {
    pub(super) fn find(
        candidates: &[Candidate],
        traits: &[&PathTraits],
        statistics: &FileStatistics,
        history: &ChangeHistory,
        reach: &Reach<'_>,
    ) -> Self {
        let mut places = vec![None; traits.len()];
        for (place, candidate) in (0_u16..).zip(candidates) {
            places[candidate.index] = Some(place);
        }
        let place = |file: FileId| places[file.index()];
        let (graph, app) = (&reach.graph.graph, &reach.graph.code.app);

        let files = candidates.iter().filter_map(|candidate| candidate.file);
        let named = files.flat_map(|file| {
            statistics.dependencies[file.index()]
                .iter()
                .map(move |&used| (file, used))
        });
        let walked = graph
            .edge_references()
            .filter(|edge| {
                matches!(
                    edge.weight().kind,
                    Via::Render | Via::Call | Via::Association
                )
            })
            .filter_map(|edge| {
                Some((
                    graph[edge.source()].file(app)?,
                    graph[edge.target()].file(app)?,
                ))
            });
        let uses = named
            .chain(walked)
            .filter(|&(from, to)| from != to && app.files[from].is_application)
            .filter_map(|(from, to)| Some((place(from)?, place(to)?)));

        let keys = |candidate: &Candidate| {
            let own = traits[candidate.index].keys;
            // A migration changes the schema, as a change to a file changes its spec.
            let is_new_migration = candidate.file.is_none() && candidate.area == Area::Migration;
            if is_new_migration || candidate.area == Area::Schema {
                RelativeKeys { twin: 0, ..own }
            } else {
                own
            }
        };
        let weight = |candidate: &Candidate| {
            history
                .file_weights
                .get(candidate.index)
                .copied()
                .unwrap_or(0.0)
        };
        let mut links = Self {
            keys: candidates.iter().map(keys).collect(),
            uses: uses.sorted_unstable().dedup().collect(),
            weights: candidates.iter().map(weight).collect(),
            ..Self::default()
        };
        for change in &history.changes {
            let start = links.members.len();
            links
                .members
                .extend(change.files.iter().filter_map(|&file| place(file)));
            match links.members.len() - start {
                0 | 1 => links.members.truncate(start),
                count => links.changes.push((change.weight, count as u16)),
            }
        }
        links
    }

    /// The weight of each past change, and the candidates that it changed.
    fn changes(&self) -> impl Iterator<Item = (f32, &[u16])> {
        let mut rest = &self.members[..];
        self.changes
            .iter()
            .map_while(move |&(weight, count)| Some((weight, rest.split_off(..count.into())?)))
    }

    /// Copies `rows` with the signals of [`super::Topic::Neighbours`], which are made from the first
    /// pass's probabilities.
    pub fn complete(&self, rows: &[Row], first: &[f32]) -> Vec<Row> {
        let mut rows = rows.to_vec();
        let (total, best) = (
            first.iter().sum(),
            first.iter().copied().fold(0.0, f32::max),
        );
        for (row, &own) in rows.iter_mut().zip(first) {
            row[Signal::First] = own;
            row[Signal::FirstTotal] = total;
            row[Signal::FirstBest] = best;
        }
        rank_rows(
            &mut rows,
            &[Signal::First],
            Signal::FirstRank,
            Some(Signal::FirstShare),
        );
        self.add_groups(&mut rows, first);
        self.add_uses(&mut rows, first);
        self.add_past_changes(&mut rows, first);
        rows
    }

    fn add_groups(&self, rows: &mut [Row], first: &[f32]) {
        let keys =
            |key: fn(&RelativeKeys) -> u64| groups(self.keys.iter().map(key).collect(), first);
        let relatives = [
            (Signal::Namesake, keys(|keys| keys.name)),
            (Signal::Family, keys(|keys| keys.family)),
            (Signal::Twin, keys(|keys| keys.twin)),
            (Signal::Owner, keys(|keys| keys.owner)),
        ];
        let folders = keys(|keys| keys.folder);
        let areas = groups(
            rows.iter().map(|row| row[Signal::Area] as u64).collect(),
            first,
        );
        for (place, (row, &own)) in rows.iter_mut().zip(first).enumerate() {
            for (signal, groups) in &relatives {
                row[*signal] = groups[place].best_besides(own);
            }
            row[Signal::Folder] = folders[place].best_besides(own);
            row[Signal::FolderMean] = (folders[place].sum - own) / folders[place].count;
            row[Signal::FirstInArea] = own / areas[place].best.max(f32::MIN_POSITIVE);
        }
    }

    /// A use counts for less where the likely file has many such.
    fn add_uses(&self, rows: &mut [Row], first: &[f32]) {
        let (mut used_count, mut user_count) =
            (vec![0.0_f32; rows.len()], vec![0.0_f32; rows.len()]);
        let uses = self
            .uses
            .iter()
            .map(|&(from, to)| (usize::from(from), usize::from(to)));
        for (from, to) in uses.clone() {
            used_count[from] += 1.0;
            user_count[to] += 1.0;
        }
        for (from, to) in uses {
            rows[to][Signal::UsedByLikely] += first[from] / used_count[from].sqrt();
            rows[from][Signal::UsesLikely] += first[to] / user_count[to].sqrt();
        }
    }

    fn add_past_changes(&self, rows: &mut [Row], first: &[f32]) {
        // Squares let the few likely files speak, and not the many unlikely ones.
        let pulls = first
            .iter()
            .zip(&self.weights)
            .map(|(own, weight)| own * own / (weight + UNSEEN_WEIGHT))
            .collect_vec();
        let mut pulled = vec![0.0; rows.len()];
        for (weight, members) in self.changes() {
            let members = members.iter().map(|&place| usize::from(place));
            let all: f32 = members.clone().map(|place| pulls[place]).sum();
            members.for_each(|place| pulled[place] += weight * (all - pulls[place]).max(0.0));
        }
        for ((row, pulled), weight) in rows.iter_mut().zip(pulled).zip(&self.weights) {
            row[Signal::WithLikely] = pulled;
            row[Signal::WithLikelyLift] = pulled / (weight + UNSEEN_WEIGHT);
        }
    }

    /// The likely candidate that does most to explain the one at `place`, and how they are related.
    pub fn strongest(&self, place: usize, first: &[f32]) -> Option<(usize, Relation)> {
        const LEAST_STRENGTH: f32 = 0.02;
        let own_place = place as u16;
        let mut shared = vec![0.0; first.len()];
        for (weight, members) in self
            .changes()
            .filter(|(_, members)| members.contains(&own_place))
        {
            members
                .iter()
                .for_each(|&other| shared[usize::from(other)] += weight);
        }
        let relations = |other: usize| {
            let (own, keys, other_place) = (self.keys[place], self.keys[other], other as u16);
            let often = shared[other] / (self.weights[other] + UNSEEN_WEIGHT);
            let uses = |pair| self.uses.binary_search(&pair).is_ok();
            // Each relation, whether it holds, and how much it convinces.
            let all = [
                (Relation::Twin, keys.twin == own.twin, 1.0),
                (Relation::ChangesWith, shared[other] > 1.0, often * 1.5),
                (Relation::SameOwner, keys.owner == own.owner, 0.4),
                (Relation::UsedBy, uses((other_place, own_place)), 0.35),
                (Relation::SameResource, keys.family == own.family, 0.3),
                (Relation::Uses, uses((own_place, other_place)), 0.25),
            ];
            all.into_iter()
                .filter(|&(_, holds, _)| holds)
                .map(move |(relation, _, strength)| (strength * first[other], other, relation))
        };
        let all = (0..first.len())
            .filter(|&other| other != place)
            .flat_map(relations);
        let (strength, other, relation) =
            all.max_by(|(one, ..), (other, ..)| one.total_cmp(other))?;
        (strength > LEAST_STRENGTH).then_some((other, relation))
    }
}

/// The first pass's probabilities of the candidates that share a key.
#[derive(Clone, Copy, Default)]
struct Group {
    best: f32,
    second: f32,
    sum: f32,
    count: f32,
}

/// The group of each candidate.
fn groups(keys: Vec<u64>, first: &[f32]) -> Vec<Group> {
    let mut by_key: FxHashMap<u64, Group> = FxHashMap::default();
    for (&key, &probability) in keys.iter().zip(first) {
        let group = by_key.entry(key).or_default();
        group.second = group.second.max(group.best.min(probability));
        group.best = group.best.max(probability);
        group.sum += probability;
        group.count += 1.0;
    }
    keys.iter().map(|key| by_key[key]).collect()
}

impl Group {
    fn best_besides(&self, own: f32) -> f32 {
        if own == self.best {
            self.second
        } else {
            self.best
        }
    }
}
