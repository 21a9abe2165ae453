//! A checker, a brute-force search and the paper's algorithm as printed. They work from a suite's
//! JSON and the manual's rules, and share no code with the generator.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, BinaryHeap, HashSet, VecDeque},
};

use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Edge<'a> {
    from: &'a str,
    name: &'a str,
    to: &'a str,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Stay,
    Open,
    Leave,
    Back,
    Loop,
}

pub struct Reference<'a> {
    start: &'a str,
    actions: Vec<Edge<'a>>,
    golden: Vec<Edge<'a>>,
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// What can be reached from `start` without entering `avoided`.
fn reach<'a>(start: &'a str, links: &[(&'a str, &'a str)], avoided: &str) -> BTreeSet<&'a str> {
    let (mut seen, mut open) = (BTreeSet::new(), vec![start]);
    while let Some(node) = open.pop() {
        if node != avoided && seen.insert(node) {
            open.extend(
                links[links.partition_point(|it| it.0 < node)..]
                    .iter()
                    .take_while(|it| it.0 == node)
                    .map(|it| it.1),
            );
        }
    }
    seen
}

impl Edge<'_> {
    fn is_golden(&self) -> bool {
        matches!(self.kind, Kind::Back | Kind::Loop)
    }
}

impl<'a> Reference<'a> {
    pub fn new(model: &'a Value) -> Self {
        let start = text(&model["start"]);
        let states: BTreeMap<_, _> = list(&model["states"])
            .iter()
            .map(|it| (text(&it["name"]), it))
            .collect();
        let screen = |state: &'a str| states[state]["screen"].as_str().unwrap_or(state);
        let ends = |action: &'a Value| {
            (
                text(&action["from"]),
                action["to"].as_str().unwrap_or(text(&action["from"])),
            )
        };
        let mut links: Vec<_> = list(&model["actions"]).iter().map(ends).collect();
        links.sort();
        let reachable = reach(start, &links, "");
        links.retain(|it| reachable.contains(it.0));
        let mut screens: Vec<_> = links
            .iter()
            .map(|it| (screen(it.0), screen(it.1)))
            .collect();
        screens.sort();

        let mut without = BTreeMap::new();
        let mut actions = Vec::new();
        for action in list(&model["actions"])
            .iter()
            .filter(|it| reachable.contains(ends(it).0))
        {
            let (from, to) = ends(action);
            let others = without
                .entry(screen(to))
                .or_insert_with(|| reach(screen(start), &screens, screen(to)));
            let kind = match action["back"].as_bool() {
                Some(true) => Kind::Open,
                None if screen(from) == screen(to) => Kind::Stay,
                None if action["automatic"] != true && others.contains(screen(from)) => Kind::Open,
                _ => Kind::Leave,
            };
            actions.push(Edge {
                from,
                name: text(&action["name"]),
                to,
                kind,
            });
        }
        let mut golden = BTreeSet::new();
        for feature in list(&model["features"]) {
            let name = text(&feature["name"]);
            if feature["destination"] == "previous" {
                let opens = actions.iter().filter(|it| it.kind == Kind::Open);
                golden.extend(opens.map(|it| Edge {
                    from: it.to,
                    name,
                    to: it.from,
                    kind: Kind::Back,
                }));
            } else {
                golden.extend(reachable.iter().map(|&from| Edge {
                    from,
                    name,
                    to: from,
                    kind: Kind::Loop,
                }));
            }
        }
        golden.retain(|edge| {
            !list(&states[edge.from]["exempt"])
                .iter()
                .any(|it| it == edge.name)
        });
        Self {
            start,
            actions,
            golden: golden.into_iter().collect(),
        }
    }

    /// Whether `edge` can be taken with this back stack, which it then changes.
    fn take(edge: &Edge<'a>, stack: &mut Vec<&'a str>) -> bool {
        match edge.kind {
            Kind::Open => stack.push(edge.from),
            Kind::Leave => stack.clear(),
            Kind::Back => return stack.pop() == Some(edge.to),
            Kind::Stay | Kind::Loop => {}
        }
        true
    }

    /// Panics unless the tests are walks that cover every golden edge. Gives their cost.
    pub fn check(&self, suite: &'a Value, max_steps: usize) -> u64 {
        let edges = self.actions.iter().chain(&self.golden).rev();
        let edges: BTreeMap<_, _> = edges
            .map(|it| ((it.from, it.name, it.to, it.is_golden()), it))
            .collect();
        let mut missed: BTreeSet<_> = self.golden.iter().collect();
        let mut cost = 0;
        for test in list(&suite["tests"]) {
            let (steps, mut state, mut stack) = (list(&test["steps"]), self.start, Vec::new());
            assert!((1..=max_steps).contains(&steps.len()));
            for step in steps {
                let name = step["action"]
                    .as_str()
                    .or(step["feature"].as_str())
                    .unwrap();
                let edge = edges[&(state, name, text(&step["to"]), step["feature"].is_string())];
                assert!(
                    step["from"] == state && Self::take(edge, &mut stack),
                    "{step} in {suite}"
                );
                missed.remove(edge);
                state = edge.to;
            }
            cost += suite["alpha"].as_u64().unwrap()
                + suite["beta"].as_u64().unwrap() * steps.len() as u64;
        }
        assert!(missed.is_empty(), "{missed:?} in {suite}");
        assert_eq!(suite["cost"], cost);
        cost
    }

    /// Dijkstra's search over every way to walk, with no pruning but of what it has seen.
    pub fn cheapest(&self, alpha: u64, beta: u64, max_steps: usize) -> u64 {
        let mut queue = BinaryHeap::from([Reverse((alpha, self.start, Vec::new(), 0_u32, 0))]);
        let mut seen = HashSet::new();
        while let Some(Reverse((cost, state, stack, covered, length))) = queue.pop() {
            if covered.count_ones() as usize == self.golden.len() {
                return if covered == 0 { 0 } else { cost };
            }
            if !seen.insert((state, stack.clone(), covered, length)) {
                continue;
            }
            queue.push(Reverse((cost + alpha, self.start, Vec::new(), covered, 0)));
            let golden = self
                .golden
                .iter()
                .enumerate()
                .map(|(index, edge)| (1 << index, edge));
            for (bit, edge) in self.actions.iter().map(|edge| (0, edge)).chain(golden) {
                let mut stack = stack.clone();
                if edge.from == state && length < max_steps && Self::take(edge, &mut stack) {
                    let length = if max_steps == usize::MAX {
                        0
                    } else {
                        length + 1
                    };
                    queue.push(Reverse((
                        cost + beta,
                        edge.to,
                        stack,
                        covered | bit,
                        length,
                    )));
                }
            }
        }
        unreachable!("every golden edge can be reached")
    }

    /// The cost at α = β = 1 of Algorithm 2 with both optimisations, where Back may go to any parent.
    pub fn paper_without_a_stack(&self) -> u64 {
        let mut golden: Vec<_> = self.golden.iter().collect();
        golden.sort_by_key(|edge| edge.kind);
        let mut untaken: BTreeMap<_, VecDeque<_>> = BTreeMap::new();
        golden
            .into_iter()
            .chain(&self.actions)
            .for_each(|edge| untaken.entry(edge.from).or_default().push_back(edge));
        let mut order = vec![(self.start, Vec::<&Edge>::new())];
        let mut next = 0;
        while let Some((state, path)) = order.get(next).cloned() {
            for edge in self.actions.iter().filter(|edge| edge.from == state) {
                if order.iter().all(|it| it.0 != edge.to) {
                    order.push((edge.to, [&path[..], &[edge]].concat()));
                }
            }
            next += 1;
        }
        let mut cost = 0;
        for (state, path) in order {
            while untaken.get(state).is_some_and(|edges| !edges.is_empty()) {
                let mut test = path.clone();
                while let Some(edge) = untaken
                    .entry(test.last().map_or(self.start, |it| it.to))
                    .or_default()
                    .pop_front()
                {
                    test.push(edge);
                }
                cost += test
                    .iter()
                    .rposition(|edge| edge.is_golden())
                    .map_or(0, |last| last as u64 + 2);
            }
        }
        cost
    }
}
