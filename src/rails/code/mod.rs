//! The code graph: what a step, a method or a view leads to.
//!
//! Edges are worked out on demand and remembered, since a task reaches a small part of an
//! application. TestI, TestIDep and the ranked signals are different walks over the same edges.

mod actions;
mod calls;
mod chain;
mod components;
mod evaluate;
mod examples;
mod expand;
mod gaps;
mod layouts;
mod locale_keys;
mod methods;
mod pages;
mod rendering;
mod test_calls;
mod value;
mod views;
mod walk;

use std::{
    hash::Hash,
    sync::{Arc, RwLock},
};

pub use chain::Hop;
use rustc_hash::FxHashMap;
pub use value::Value;
pub use walk::TaskGraph;

use crate::{
    rails::{App, BodyId, ConstantId, FileId, TextOccurrences, layout::Area},
    syntax::Name,
};

pub struct Code {
    pub app: Arc<App>,
    /// By node, and by how many calls deep its value may still be worked out.
    expansions: RwLock<FxHashMap<(Node, u8), Arc<Expansion>>>,
    texts: RwLock<FxHashMap<Name, Arc<TextOccurrences>>>,
    /// By controller or mailer.
    view_lookups: RwLock<FxHashMap<Option<ConstantId>, Arc<views::ViewLookup>>>,
    /// Whether a body renders something that the rendering controller may have its own of.
    relative_renders: RwLock<FxHashMap<BodyId, Arc<bool>>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// A place where a walk starts, such as the line of a step.
    Start {
        path: Arc<str>,
        line: u32,
    },
    Step(Name),
    /// A body, with the arguments that reach it. Only test code keeps its arguments. A view or an
    /// inherited action may have a [`Value::RenderedBy`] in their place.
    Code(BodyId, Vec<Value>),
    /// The block that starts on a line of a class's own body, such as that of a `before_action`.
    Block(BodyId, u32),
    Class(ConstantId),
    Action(Arc<Action>),
    /// Whichever method has this name and takes this many arguments.
    Method(Name, usize),
    /// Whichever link or button has this text.
    Label(Name),
    File(FileId),
    /// What the code asks for and the application lacks.
    Missing(MissingKind, Name),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Action {
    pub controller: Name,
    pub name: Name,
    /// The file and line of the route that leads here.
    pub route: Option<(FileId, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MissingKind {
    Step,
    Route,
    Controller,
    Action,
    View,
    Class,
    Method,
    Factory,
    Label,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub kind: Via,
    /// In the file of the node that the edge leaves, or 0.
    pub line: u32,
    /// The text of a link or button.
    pub label: Name,
    /// How many candidates a guess had. The code means only one of them.
    pub choices: u32,
}

/// How one node leads to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Via {
    Step,
    Definition,
    Hook,
    Call,
    /// A call on a receiver of unknown class, and from there to each method that fits.
    Guess,
    Constant,
    /// A variable named after a class.
    Variable,
    Factory,
    Visit,
    Link,
    Form,
    /// A route helper, whatever becomes of the path.
    Path,
    Redirect,
    /// A test that follows a link or presses a button, and from its label onwards.
    Press,
    Controller,
    Filter,
    Render,
    Layout,
    Association,
    Inherit,
    Translation,
    Route,
    /// From code to the file that holds it.
    File,
    Missing,
}

#[derive(Default)]
struct Expansion {
    edges: Vec<(Edge, Node)>,
    value: Value,
    /// How many calls were read to work it out, with those in the helpers whose results it uses.
    work: usize,
}

/// How many calls deep a test helper's result is worked out.
const INLINING: u8 = 3;

/// Past this many calls, the results of further helpers are unknown.
const MAX_WORK: usize = 5_000;

impl Code {
    pub fn new(app: Arc<App>) -> Self {
        Self {
            app,
            expansions: RwLock::default(),
            texts: RwLock::default(),
            view_lookups: RwLock::default(),
            relative_renders: RwLock::default(),
        }
    }

    /// Whether some step definition matches `step`.
    pub fn defines(&self, step: &str) -> bool {
        self.expansion(&Node::Step(step.into()), INLINING)
            .edges
            .iter()
            .all(|(edge, _)| edge.kind != Via::Missing)
    }

    /// Where the application has `text`.
    pub fn occurrences(&self, text: &str) -> Arc<TextOccurrences> {
        remembered(&self.texts, text.into(), || self.app.occurrences(text))
    }

    fn expansion(&self, node: &Node, inlining: u8) -> Arc<Expansion> {
        remembered(&self.expansions, (node.clone(), inlining), || {
            self.expand(node, inlining)
        })
    }
}

/// No lock is held while `work` runs, since it may ask for more.
fn remembered<K: Eq + Hash, V>(
    memory: &RwLock<FxHashMap<K, Arc<V>>>,
    key: K,
    work: impl FnOnce() -> V,
) -> Arc<V> {
    let known = memory.read().expect("no writer panics").get(&key).cloned();
    known.unwrap_or_else(|| {
        let value = Arc::new(work());
        memory
            .write()
            .expect("no writer panics")
            .insert(key, value.clone());
        value
    })
}

impl Edge {
    pub fn new(kind: Via, line: u32) -> Self {
        Self {
            kind,
            line,
            label: Name::default(),
            choices: 1,
        }
    }
}

impl Node {
    pub fn body(&self) -> Option<BodyId> {
        if let Self::Code(body, _) | Self::Block(body, _) = self {
            Some(*body)
        } else {
            None
        }
    }

    /// What the file is for that holds this node's code.
    pub fn area(&self, app: &App) -> Option<Area> {
        self.body().map(|body| app.files[body.file].area)
    }

    /// The file in which the node's edges are written.
    pub fn file(&self, app: &App) -> Option<FileId> {
        match self {
            Self::Code(body, _) | Self::Block(body, _) => Some(body.file),
            Self::Class(class) => app.constants.home(*class),
            Self::Action(action) => action.route.map(|(file, _)| file),
            Self::File(file) => Some(*file),
            _ => None,
        }
    }
}
