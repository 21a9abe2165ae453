//! Follows each test from page to page, as a browser would. A step that expects something new
//! points at the page that is open just then.

use std::rc::Rc;

use itertools::Itertools;
use petgraph::visit::EdgeRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Columns, Signal};
use crate::{
    graph::NodeId,
    rails::{
        FileId,
        code::{Node, TaskGraph, Via},
        layout::Area,
    },
    syntax::words,
    task::{Step, Task, Test},
};

/// A label that could mean more pages than this, and is not on the open one, leads nowhere known.
const MOST_CHOICES: usize = 3;
/// The dearest path from an action to a file that is still part of its page.
const PAGE_LIMIT: u32 = 8;
/// What is left of a file's centrality after each unit of cost from the action.
const CENTRALITY_KEPT: f32 = 0.75;
/// What is left of a page's credit for each later page that the same step opens.
const CREDIT_KEPT: f32 = 0.7;
/// The weight of a page that is open during the shared set-up.
const SET_UP_WEIGHT: f32 = 0.1;
/// The weight of a page that lacks an expected text which the application has elsewhere.
const ELSEWHERE_WEIGHT: f32 = 0.4;

pub struct Pages {
    pub columns: Columns,
    /// The files of each page that lacks a text which a new step expects, with that text.
    pub lacking: Vec<(FileId, String)>,
}

#[derive(Default)]
struct Page {
    /// Each with how central it is to the page: 1 for the controller, and less for each partial.
    files: Vec<(FileId, f32)>,
    /// The code that builds it, where its links are.
    nodes: Vec<NodeId>,
}

struct Browser<'g, 'a> {
    graph: &'g mut TaskGraph<'a>,
    opened: FxHashMap<Vec<NodeId>, Rc<Page>>,
    /// The step definitions and helpers that the task changed.
    changed: Vec<NodeId>,
    found: Pages,
}

/// What one step did.
#[derive(Default)]
struct Trip {
    /// The page that it started on, and each that it opened.
    pages: Vec<Rc<Page>>,
    /// Those on which it looked for a link or button that is nowhere.
    lacking: Vec<Rc<Page>>,
    runs_changed_code: bool,
}

/// `graph` must already hold the task's test code.
pub fn follow(graph: &mut TaskGraph<'_>, task: &Task) -> Pages {
    let starts = task.start_at_definitions(graph);
    let changed = starts
        .iter()
        .flat_map(|&start| graph.graph.neighbors(start))
        .collect_vec();
    let found = Pages {
        columns: Columns::new(graph.code.app.files.count()),
        lacking: Vec::new(),
    };
    let mut browser = Browser {
        graph,
        opened: FxHashMap::default(),
        changed,
        found,
    };
    task.all_tests().for_each(|test| browser.run(test));
    for definition in browser.changed.clone() {
        let trip = browser.trip(definition, &Rc::default());
        browser.credit(Signal::PageOfDefinition, &trip.pages, 1.0);
        browser.credit(Signal::PageLacking, &trip.lacking, 1.0);
    }
    browser.found
}

impl Browser<'_, '_> {
    fn run(&mut self, test: &Test) {
        let mut open = Rc::default();
        let mut quoted_before = FxHashSet::default();
        for step in &test.steps {
            let Some(start) = test.start_at(step, self.graph) else {
                continue;
            };
            let trip = self.trip(start, &open);
            open = trip.pages.last().cloned().unwrap_or_default();
            let weight = if step.is_set_up { SET_UP_WEIGHT } else { 1.0 };
            self.credit(
                Signal::PageOfAny,
                &trip.pages,
                weight / test.steps.len() as f32,
            );
            // A text that an earlier step gave is the test's own data.
            let expected = words::quoted(&step.text)
                .filter(|&text| quoted_before.insert(text))
                .collect_vec();
            if step.is_new || trip.runs_changed_code {
                self.credit_new_step(step, &trip, expected.first().copied());
            }
        }
        self.credit(Signal::PageAtEnd, &[open], 1.0);
    }

    fn credit_new_step(&mut self, step: &Step, trip: &Trip, expected: Option<&str>) {
        let signal = if step.is_check {
            Signal::PageOfCheck
        } else {
            Signal::PageOfAction
        };
        self.credit(signal, &trip.pages, 1.0);
        self.credit(Signal::PageLacking, &trip.lacking, 1.0);
        let page = &trip.pages[0];
        let is_telling =
            |text: &&str| step.is_new && !page.files.is_empty() && !words::phrase(text).is_empty();
        let Some(text) = expected.filter(is_telling) else {
            return;
        };
        let occurrences = self.graph.code.occurrences(text);
        let files = page.files.iter().map(|&(file, _)| file);
        let holders = files
            .clone()
            .filter(|file| occurrences.files.contains(file))
            .collect_vec();
        for file in &holders {
            self.found.columns.each(Signal::PageHolding)[file.index()] +=
                1.0 / holders.len() as f32;
        }
        if holders.is_empty() && trip.pages.len() == 1 {
            let weight = if occurrences.files.is_empty() {
                1.0
            } else {
                ELSEWHERE_WEIGHT
            };
            self.credit(Signal::PageLacking, &trip.pages, weight);
            self.found
                .lacking
                .extend(files.map(|file| (file, text.to_owned())));
        }
    }

    /// Runs the test code behind `start` in the order in which it is written.
    fn trip(&mut self, start: NodeId, open: &Rc<Page>) -> Trip {
        let mut trip = Trip {
            pages: vec![open.clone()],
            ..Trip::default()
        };
        let (mut pending, mut seen) = (vec![(Via::Step, start)], FxHashSet::default());
        while let Some((kind, node)) = pending.pop() {
            let (graph, app) = (&self.graph.graph, &self.graph.code.app);
            match (kind, &graph[node]) {
                (Via::Visit | Via::Render, _) => trip.pages.push(self.open(vec![node])),
                (Via::Press, Node::Label(label)) => {
                    let open = trip.pages.last().cloned().unwrap_or_default();
                    let targets = self.targets_of_label(node, label, &open);
                    if graph
                        .edges(node)
                        .any(|edge| edge.weight().kind == Via::Missing)
                    {
                        trip.lacking.push(open);
                    }
                    trip.pages.extend(targets.map(|targets| self.open(targets)));
                }
                (_, Node::Code(body, _)) if !app.files[body.file].area.is_test_code() => {}
                (_, found @ (Node::Start { .. } | Node::Step(_) | Node::Code(..)))
                    if seen.insert(node) =>
                {
                    let is_changed = |body| {
                        self.changed
                            .iter()
                            .any(|&changed| graph[changed].body() == Some(body))
                    };
                    trip.runs_changed_code |= found.body().is_some_and(is_changed);
                    // petgraph lists the last edge first, which is the order for a stack.
                    let edges = graph
                        .edges(node)
                        .map(|edge| (edge.weight().kind, edge.target()));
                    pending.extend(edges.filter(|(kind, _)| {
                        matches!(
                            kind,
                            Via::Step
                                | Via::Definition
                                | Via::Call
                                | Via::Visit
                                | Via::Render
                                | Via::Press
                        )
                    }));
                }
                _ => {}
            }
        }
        trip
    }

    /// Where pressing a label leads: to its target on the open page, or else anywhere, or else to
    /// that page's forms.
    fn targets_of_label(&self, node: NodeId, label: &str, open: &Page) -> Option<Vec<NodeId>> {
        let graph = &self.graph.graph;
        let on_page = open.nodes.iter().flat_map(|&node| graph.edges(node));
        let here = on_page
            .clone()
            .filter(|edge| edge.weight().label.eq_ignore_ascii_case(label));
        let anywhere = graph
            .edges(node)
            .filter(|edge| edge.weight().kind == Via::Press);
        let forms = on_page
            .filter(|edge| edge.weight().kind == Via::Form)
            .take(MOST_CHOICES);
        [
            here.collect_vec(),
            anywhere.collect_vec(),
            forms.collect_vec(),
        ]
        .into_iter()
        .map(|edges| edges.iter().map(EdgeRef::target).unique().collect_vec())
        .find(|targets| (1..=MOST_CHOICES).contains(&targets.len()))
    }

    fn open(&mut self, mut actions: Vec<NodeId>) -> Rc<Page> {
        actions.sort_unstable();
        let graph = &mut *self.graph;
        let page = self.opened.entry(actions).or_insert_with_key(|actions| {
            let app = &*graph.code.app;
            let starts = actions.iter().map(|&action| (action, 0)).collect_vec();
            let paths = graph.walk(&starts, PAGE_LIMIT, |graph, edge| {
                cost_within_page(edge.weight().kind, graph[edge.source()].area(app))
            });
            let files = graph
                .files(&paths)
                .map(|(file, _, cost)| (file, CENTRALITY_KEPT.powi(cost as i32)));
            Rc::new(Page {
                files: files.collect(),
                nodes: paths.reached().map(|(node, _)| node).collect(),
            })
        });
        page.clone()
    }

    /// Later pages count for more, and each credit adds less than the one before.
    fn credit(&mut self, signal: Signal, pages: &[Rc<Page>], weight: f32) {
        for (before_last, page) in (0..).zip(pages.iter().rev()) {
            for (file, centrality) in &page.files {
                let value = &mut self.found.columns.each(signal)[file.index()];
                *value = value.hypot(weight * centrality * CREDIT_KEPT.powi(before_last));
            }
        }
    }
}

/// What it costs to follow an edge from code in `area`, if that stays on the same page.
fn cost_within_page(kind: Via, area: Option<Area>) -> Option<u32> {
    match (kind, area) {
        (Via::File | Via::Controller, _) => Some(0),
        (Via::Render, _) | (Via::Redirect, Some(Area::Controller)) => Some(1),
        (Via::Call | Via::Constant | Via::Variable, Some(Area::Controller | Area::View)) => Some(3),
        (Via::Layout | Via::Translation, _) => Some(5),
        _ => None,
    }
}
