//! The edges that leave each kind of node.

use itertools::Itertools;

use super::{Code, Edge, Expansion, INLINING, MissingKind, Node, Value, Via, evaluate::Evaluation};
use crate::{
    rails::{BodyId, ConstantId, FileId, Match, layout::Area, routes::UNKNOWN},
    syntax::{
        ruby::{Block, Call, Expr, Role},
        words,
    },
};

pub type Edges = Vec<(Edge, Node)>;

impl Code {
    pub(super) fn expand(&self, node: &Node, inlining: u8) -> Expansion {
        let mut expansion = Expansion::default();
        let edges = match node {
            Node::Step(text) => self.definitions(text),
            Node::Code(body, arguments) => {
                expansion = Evaluation::run(self, *body, arguments, inlining);
                [
                    std::mem::take(&mut expansion.edges),
                    self.surroundings(*body),
                ]
                .concat()
            }
            Node::Block(body, line) => {
                if let Some(block) = self.block_on_line(*body, *line) {
                    expansion = Evaluation::run_block(self, *body, block, &[], inlining);
                }
                let file = edge(Via::File, *line, Node::File(body.file));
                [std::mem::take(&mut expansion.edges), vec![file]].concat()
            }
            Node::Class(class) => self.class(*class),
            Node::Action(action) => self.action(action),
            Node::Method(name, arity) => {
                let fits = |&&method: &&BodyId| {
                    self.app.files[method.file].is_product()
                        && self.app.files.body(method).accepts(*arity)
                };
                self.app
                    .methods(name)
                    .iter()
                    .filter(fits)
                    .map(|&method| edge(Via::Guess, 0, code(method)))
                    .collect()
            }
            Node::Label(text) => self.label(text),
            Node::Start { .. } | Node::File(_) | Node::Missing(..) => Vec::new(),
        };
        expansion.edges = edges
            .into_iter()
            .unique_by(|(edge, node)| (edge.kind, edge.label.clone(), node.clone()))
            .collect();
        if matches!(node, Node::Method(..) | Node::Label(_)) {
            let kinds = expansion.edges.iter().map(|(edge, _)| edge.kind).counts();
            expansion
                .edges
                .iter_mut()
                .for_each(|(edge, _)| edge.choices = kinds[&edge.kind] as u32);
        }
        expansion
    }

    fn definitions(&self, text: &str) -> Edges {
        let argument =
            |text: Option<String>| text.map_or(Value::Nil, |text| Value::Text(text.into()));
        // A nested step that is all interpolation would match any loose pattern.
        let matches = if text.trim_matches([UNKNOWN, ' ']).is_empty() {
            Vec::new()
        } else {
            self.app.steps.matches(text)
        };
        // Text that is pasted from a tracker has no-break spaces, which its author cannot see.
        if matches.is_empty() && text.contains('\u{a0}') {
            return self.definitions(&text.replace('\u{a0}', " "));
        }
        if matches.is_empty() && !text.contains(UNKNOWN) {
            let undefined = (!self.app.steps.is_from_gem(text)).then(|| {
                edge(
                    Via::Missing,
                    0,
                    Node::Missing(MissingKind::Step, text.into()),
                )
            });
            // With no definition to read, the step's own words may still name a link or button.
            let presses = ["follow", "press", "click"]
                .iter()
                .any(|verb| text.contains(verb));
            let label = words::quoted(text)
                .next()
                .filter(|_| presses)
                .map(|label| edge(Via::Press, 0, Node::Label(label.into())));
            return undefined.into_iter().chain(label).collect();
        }
        let definition = |found: Match| {
            Node::Code(
                found.body,
                found.arguments.into_iter().map(argument).collect(),
            )
        };
        matches
            .into_iter()
            .map(|found| edge(Via::Definition, 0, definition(found)))
            .collect()
    }

    /// What a body implies without saying: its file, and a factory's class and parent.
    fn surroundings(&self, id: BodyId) -> Edges {
        let body = self.app.files.body(id);
        let line = *body.lines.start();
        let mut edges = vec![edge(Via::File, line, Node::File(id.file))];
        if let Role::Factory { parent, .. } = &body.role {
            edges.extend(
                self.factory_class(id)
                    .map(|class| edge(Via::Constant, line, Node::Class(class))),
            );
            edges.extend(
                parent
                    .as_ref()
                    .and_then(|name| self.app.factory(name))
                    .map(|parent| edge(Via::Factory, line, code(parent))),
            );
        }
        edges
    }

    pub(super) fn factory_class(&self, factory: BodyId) -> Option<ConstantId> {
        const MAX_PARENTS: usize = 20;
        let app = &self.app;
        let parts = |id| {
            if let Role::Factory {
                names,
                class,
                parent,
            } = &app.files.body(id).role
            {
                Some((names, class, parent))
            } else {
                None
            }
        };
        let line = std::iter::successors(parts(factory), |(_, _, parent)| {
            parts(app.factory(parent.as_ref()?)?)
        })
        .take(MAX_PARENTS)
        .collect_vec();
        let name = line
            .iter()
            .find_map(|(_, class, _)| class.as_ref())
            .or(line.last()?.0.first())?;
        app.constants
            .by_file_name(&name.trim_start_matches(':').replace("::", "/"))
    }

    /// The calls in a class's own body, such as `has_many`, each with its place.
    pub(super) fn macros(&self, class: ConstantId) -> Vec<(FileId, usize, &Call)> {
        let mut found = Vec::new();
        for &(file, scope) in self.app.constants.openings(class) {
            let bodies = self.app.files[file]
                .facts
                .ruby()
                .iter()
                .flat_map(|ruby| &ruby.bodies)
                .collect_vec();
            for body in bodies
                .into_iter()
                .filter(|body| body.scope == scope && body.role == Role::Scope)
            {
                body.block
                    .code
                    .each_call(&mut |call| found.push((file, scope, call)));
            }
        }
        found
    }

    /// The block or lambda that one of [`Self::macros`] is given.
    pub(super) fn block_of_macro(&self, file: FileId, scope: usize, call: &Call) -> Option<Node> {
        let lambdas = call.arguments.iter().filter_map(|argument| match argument {
            Expr::Call(lambda) => Some(&**lambda),
            _ => None,
        });
        let line = [call]
            .into_iter()
            .chain(lambdas)
            .find(|call| call.block.is_some())?
            .line;
        let mut bodies = self.app.files[file].facts.ruby()?.bodies.iter();
        let index = bodies.position(|body| body.scope == scope && body.role == Role::Scope)?;
        Some(Node::Block(BodyId { file, index }, line))
    }

    fn block_on_line(&self, body: BodyId, line: u32) -> Option<&Block> {
        let mut first = None;
        self.app.files.body(body).block.code.each_call(&mut |call| {
            first = first.or(call.block.as_deref().filter(|_| call.line == line));
        });
        first
    }

    fn class(&self, class: ConstantId) -> Edges {
        let app = &self.app;
        let Some(home) = app.constants.home(class) else {
            return Vec::new();
        };
        let opening = app
            .constants
            .openings(class)
            .iter()
            .find(|(file, _)| *file == home);
        let line = opening
            .and_then(|&(_, scope)| Some(app.files[home].facts.ruby()?.scopes[scope].line))
            .unwrap_or(1);
        let mut edges = vec![edge(Via::File, line, Node::File(home))];
        edges.extend(
            app.constants
                .parents(class)
                .iter()
                .map(|&parent| edge(Via::Inherit, line, Node::Class(parent))),
        );
        for (file, scope, call) in self.macros(class) {
            let rendered = [
                self.slot_contents(file, scope, call),
                self.broadcast_partials(class, call),
            ];
            let place = if file == home { call.line } else { line };
            edges.extend(
                rendered
                    .concat()
                    .into_iter()
                    .map(|node| edge(Via::Render, place, node)),
            );
            if let ("belongs_to" | "has_one" | "has_many" | "has_and_belongs_to_many", Some(name)) =
                (&*call.name, call.arguments.first().and_then(Expr::text))
            {
                let named = call
                    .option("class_name")
                    .and_then(Expr::class_name)
                    .map_or_else(|| app.inflector.classify(name), str::to_owned);
                let other = app.constants.resolve(&app.files, file, scope, &named);
                edges.extend(other.map(|other| edge(Via::Association, place, Node::Class(other))));
            }
        }
        edges
    }

    /// The views that show a link or button with this text, and where it leads.
    fn label(&self, text: &str) -> Edges {
        const MAX_VIEWS: usize = 60;
        let app = &self.app;
        let occurrences = self.occurrences(text);
        let mut candidates = occurrences.files.clone();
        candidates.retain(|&id| {
            let file = &app.files[id];
            let is_component =
                file.path.contains("app/components/") || file.path.contains("app/views/");
            matches!(file.area, Area::View | Area::Helper) || is_component
        });
        candidates.sort_by_key(|&id| app.files[id].facts.lines);

        let mut edges = Vec::new();
        for &id in candidates.iter().take(MAX_VIEWS) {
            for index in 0..app.files[id]
                .facts
                .ruby()
                .map_or(0, |ruby| ruby.bodies.len())
            {
                let expansion = self.expansion(&code(BodyId { file: id, index }), INLINING);
                for (_, target) in expansion
                    .edges
                    .iter()
                    .filter(|(edge, _)| edge.label.eq_ignore_ascii_case(text))
                {
                    edges.extend([
                        edge(Via::Press, 0, target.clone()),
                        edge(Via::File, 0, Node::File(id)),
                    ]);
                }
            }
        }
        match candidates.len() {
            _ if !edges.is_empty() || words::phrase(text).is_empty() => edges,
            0 if occurrences.locales.is_empty() => {
                vec![edge(
                    Via::Missing,
                    0,
                    Node::Missing(MissingKind::Label, text.into()),
                )]
            }
            // The text is in these few views, though not in a link that could be followed.
            0..=3 => candidates
                .iter()
                .map(|&id| edge(Via::File, 0, Node::File(id)))
                .collect(),
            _ => edges,
        }
    }
}

pub fn edge(kind: Via, line: u32, target: Node) -> (Edge, Node) {
    (Edge::new(kind, line), target)
}

pub fn code(body: BodyId) -> Node {
    Node::Code(body, Vec::new())
}
