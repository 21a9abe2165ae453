//! GraphWalker's JSON: several models, joined at the vertices that share a state.

use anyhow::{Result, bail};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, de::IgnoredAny};

use super::{Action, Model, State};
use crate::{
    base::document,
    gui::mobile::{feature, locator::Locator},
};

#[derive(Deserialize)]
struct File {
    name: Option<String>,
    models: Option<Vec<Part>>,
    // These two tell our other JSON files from GraphWalker's.
    states: Option<IgnoredAny>,
    tests: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Part {
    name: Option<String>,
    start_element_id: Option<String>,
    #[serde(default)]
    vertices: Vec<Element>,
    #[serde(default)]
    edges: Vec<Element>,
}

/// A vertex or an edge.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Element {
    #[serde(default)]
    id: String,
    name: Option<String>,
    shared_state: Option<String>,
    source_vertex_id: Option<String>,
    target_vertex_id: Option<String>,
    guard: Option<String>,
    properties: Option<Box<Properties>>,
}

/// GraphWalker lets an element carry any properties. These mean what they do in our own format.
#[derive(Default, Deserialize)]
// Some of its editors write `[]` for none.
#[serde(default)]
struct Properties {
    locator: Option<Locator>,
    text: Option<String>,
    back: Option<bool>,
    screen: Option<String>,
    shows: Option<Locator>,
    exempt: Option<Vec<String>>,
}

/// `None` for a file in our own format.
pub(super) fn parse(source: &str, path: &str) -> Result<Option<Model>> {
    // YAML's flow style opens with a brace too, but seldom quotes its first key.
    let opening = source.trim_start().strip_prefix('{');
    if !opening.is_some_and(|rest| rest.trim_start().starts_with('"')) {
        return Ok(None);
    }
    let file: File = document::from_json(source, path)?;
    let parts = match file.models {
        Some(parts) => parts,
        None if file.states.is_some() => return Ok(None),
        None if file.tests.is_some() => {
            bail!("{path}: this is a suite, not a model; give it to `mobile run`")
        }
        None => {
            bail!(
                "{path}:1: this is not a model: it has neither GraphWalker's `models` nor our `states`"
            )
        }
    };
    let name = file
        .name
        .or_else(|| parts.first()?.name.clone())
        .unwrap_or_default();
    let mut joiner = Joiner {
        model: Model {
            name,
            path: path.to_owned(),
            features: feature::library([]),
            ..Model::default()
        },
        lines: Lines::new(source),
        shared: FxHashMap::default(),
        names: FxHashMap::default(),
    };
    for part in parts {
        joiner.add(part)?;
    }
    Ok(Some(joiner.model))
}

struct Joiner<'a> {
    model: Model,
    lines: Lines<'a>,
    /// The index of each shared state.
    shared: FxHashMap<String, usize>,
    /// How often each name has been given out.
    names: FxHashMap<String, u32>,
}

impl Joiner<'_> {
    fn add(&mut self, part: Part) -> Result<()> {
        let start = given(part.start_element_id);
        let launcher = launcher(&part.vertices, &part.edges);
        let mut states = FxHashMap::default();
        for vertex in part.vertices {
            let (id, line) = (vertex.id.clone(), self.lines.take(&vertex.id));
            if Some(&id) != launcher.as_ref()
                && states
                    .insert(id.clone(), self.state(vertex, line)?)
                    .is_some()
            {
                return Err(self
                    .model
                    .error(line, format!("two vertices have the id `{id}`")));
            }
        }
        let mut first = start.as_ref().and_then(|id| states.get(id)).cloned();
        for edge in part.edges {
            let line = self.lines.take(&edge.id);
            let end = |id: &str| {
                let message = || {
                    format!(
                        "the edge `{}` joins `{id}`, which is no vertex of its model",
                        edge.id
                    )
                };
                states
                    .get(id)
                    .cloned()
                    .ok_or_else(|| self.model.error(line, message()))
            };
            let Some(target) = given(edge.target_vertex_id) else {
                return Err(self.model.error(
                    line,
                    format!("the edge `{}` has no `targetVertexId`", edge.id),
                ));
            };
            let to = end(&target)?;
            let is_start = start.as_ref() == Some(&edge.id);
            // An edge from nowhere launches the app, which every test does anyway.
            let Some(source) =
                given(edge.source_vertex_id).filter(|it| Some(it) != launcher.as_ref())
            else {
                if is_start || (first.is_none() && start.is_some() && start == launcher) {
                    first = Some(to);
                }
                continue;
            };
            let from = end(&source)?;
            if is_start {
                first = Some(from.clone());
            }
            let Properties {
                locator,
                text,
                back,
                ..
            } = *edge.properties.unwrap_or_default();
            let name = given(edge.name);
            // GraphWalker runs nothing for an edge without a name.
            let automatic = name.is_none() && locator.is_none();
            let (name, to, guard) = (name.unwrap_or(edge.id), Some(to), edge.guard);
            let action = Action {
                name,
                from,
                to,
                locator,
                text,
                back,
                automatic,
                guard,
                line,
                fill: Vec::new(),
            };
            self.model.actions.push(action);
        }
        if self.model.start.is_empty() {
            self.model.start = first.unwrap_or_default();
        }
        Ok(())
    }

    /// The name of the state that `vertex` stands for.
    fn state(&mut self, vertex: Element, line: Option<u32>) -> Result<String> {
        let next = self.model.states.len();
        let index = given(vertex.shared_state)
            .map_or(next, |name| *self.shared.entry(name).or_insert(next));
        if index == next {
            let name = self.unique(given(vertex.name).unwrap_or(vertex.id));
            self.model.states.push(State {
                name,
                line,
                ..State::default()
            });
        }
        let Properties {
            screen,
            shows,
            exempt,
            ..
        } = *vertex.properties.unwrap_or_default();
        for name in exempt.unwrap_or_default() {
            let features = &self.model.features;
            let feature = feature::position(features, &name);
            let feature = feature.map_err(|error| self.model.error(line, error.to_string()))?;
            self.model.states[index]
                .exempt
                .push(features[feature].name.clone());
        }
        let state = &mut self.model.states[index];
        state.screen = state.screen.take().or(screen);
        state.shows = state.shows.take().or(shows);
        Ok(state.name.clone())
    }

    /// GraphWalker's names may repeat, so later ones become `name#2` and so on.
    fn unique(&mut self, mut name: String) -> String {
        loop {
            let count = self.names.entry(name.clone()).or_default();
            *count += 1;
            if *count == 1 {
                return name;
            }
            name = format!("{name}#{count}");
        }
    }
}

/// The id of the vertex that older models start from, which is no state of the app.
fn launcher(vertices: &[Element], edges: &[Element]) -> Option<String> {
    let is_start = |it: &&Element| {
        it.name
            .as_deref()
            .unwrap_or(&it.id)
            .eq_ignore_ascii_case("start")
    };
    let id = Some(vertices.iter().find(is_start)?.id.clone());
    let only_edge = edges
        .iter()
        .filter(|edge| edge.source_vertex_id == id)
        .exactly_one()
        .is_ok();
    id.clone()
        .filter(|_| only_edge && edges.iter().all(|edge| edge.target_vertex_id != id))
}

fn given(text: Option<String>) -> Option<String> {
    text.filter(|it| !it.is_empty())
}

/// The lines on which ids are defined, which a JSON parser does not keep.
struct Lines<'a>(FxHashMap<&'a str, Vec<u32>>);

impl<'a> Lines<'a> {
    fn new(source: &'a str) -> Self {
        let mut lines: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let (mut line, mut counted) = (1, 0);
        for (offset, key) in source.match_indices("\"id\"") {
            line += source[counted..offset]
                .bytes()
                .filter(|&byte| byte == b'\n')
                .count() as u32;
            counted = offset;
            if let Some(id) = source[offset + key.len()..].split('"').nth(1) {
                lines.entry(id).or_default().push(line);
            }
        }
        lines.values_mut().for_each(|lines| lines.reverse());
        Self(lines)
    }

    /// Models may reuse an id, so each call gives the next line that has it.
    fn take(&mut self, id: &str) -> Option<u32> {
        self.0.get_mut(id)?.pop()
    }
}
