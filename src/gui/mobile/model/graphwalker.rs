//! GraphWalker's JSON: several models, joined at the vertices that share a state.

use std::io::Read;

use anyhow::{Result, bail};
use itertools::Itertools;
use json_comments::StripComments;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::Value;

use super::{Action, Direction, Model, State};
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
    #[serde(deserialize_with = "if_ours")]
    env: Option<String>,
    #[serde(deserialize_with = "if_ours")]
    select: Option<String>,
    #[serde(deserialize_with = "if_ours")]
    swipe: Option<Direction>,
    #[serde(deserialize_with = "if_ours")]
    open: Option<String>,
    /// GraphWalker's own: the element is left out of the model.
    blocked: Value,
}

/// Passes over a property of the modeller's own that only shares its name with one of ours.
fn if_ours<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    property: D,
) -> Result<Option<T>, D::Error> {
    Ok(serde_json::from_value(Value::deserialize(property)?).ok())
}

impl Element {
    fn is_blocked(&self) -> bool {
        let properties = self.properties.as_ref();
        properties
            .is_some_and(|properties| properties.blocked == true || properties.blocked == "true")
    }
}

/// The JSON of `source` with its comments blanked out, as GraphWalker allows them. `None` for YAML.
fn json_of(source: &str) -> Option<String> {
    let mut blanked = Vec::new();
    // An unclosed comment or string ends the text early, which the JSON parser then reports.
    let _ = StripComments::new(source.as_bytes()).read_to_end(&mut blanked);
    // Line ends inside comments are put back, so that messages name the right line.
    for (byte, original) in blanked.iter_mut().zip(source.bytes()) {
        if original == b'\n' {
            *byte = original;
        }
    }
    let json = String::from_utf8_lossy(&blanked).into_owned();
    // YAML's flow style opens with a brace too, but seldom quotes its first key.
    let first_key = json.trim_start().strip_prefix('{').map(str::trim_start);
    let is_quoted = first_key.is_some_and(|key| key.starts_with('"'));
    let is_json = match source.trim_start().chars().next()? {
        '/' => true,
        '#' => is_quoted && json.contains("\"models\""),
        _ => is_quoted,
    };
    is_json.then_some(json)
}

/// `None` for a file in our own format.
pub(super) fn parse(source: &str, path: &str) -> Result<Option<Model>> {
    let Some(source) = &json_of(source) else {
        return Ok(None);
    };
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
        let mut blocked = FxHashSet::default();
        for vertex in part.vertices {
            let (id, line) = (vertex.id.clone(), self.lines.take(&vertex.id));
            if vertex.is_blocked() {
                blocked.insert(id);
            } else if Some(&id) != launcher.as_ref()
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
            let ends = [&edge.source_vertex_id, &edge.target_vertex_id];
            if edge.is_blocked() || ends.into_iter().flatten().any(|id| blocked.contains(id)) {
                continue;
            }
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
            // An edge from nowhere launches the app, which every test does anyway. Older models
            // have it come from a vertex that they do not list.
            let is_nowhere = |id: &String| {
                let may_be_unlisted = is_start || id.eq_ignore_ascii_case("start");
                Some(id) == launcher.as_ref() || (may_be_unlisted && !states.contains_key(id))
            };
            let Some(source) = given(edge.source_vertex_id).filter(|id| !is_nowhere(id)) else {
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
                env,
                select,
                swipe,
                open,
                ..
            } = *edge.properties.unwrap_or_default();
            let name = given(edge.name);
            // GraphWalker runs nothing for an edge without a name.
            let automatic =
                name.is_none() && locator.is_none() && swipe.is_none() && open.is_none();
            let (name, to, guard) = (name.unwrap_or(edge.id), Some(to), edge.guard);
            let action = Action {
                name,
                from,
                to,
                locator,
                text,
                env,
                select,
                swipe,
                open,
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
            let name = feature::check_name(&self.model.features, &name)
                .map_err(|error| self.model.error(line, error.to_string()))?;
            self.model.states[index].exempt.push(name);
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
