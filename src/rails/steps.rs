//! The step definitions of a snapshot, and which of them a step means.

use std::cell::Cell;

use itertools::Itertools;

use super::{
    constants::Constants,
    files::{BodyId, FileId, Files},
};
use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    rails::layout::Area,
    syntax::{
        patterns::{self, ParameterType, Patterns, Source},
        ruby::{Expr, Role},
    },
};

/// How many constants may stand in one another within a pattern.
const MAX_INTERPOLATION: usize = 4;

/// Stands for interpolated text that cannot be worked out.
const WILDCARD: &str = "(?:.*?)";

/// Gems that bring steps, whose code is not in the repository: what is required, and how the steps begin.
const GEM_STEPS: [(&str, &str); 5] = [
    ("json_spec/cucumber", "^(I keep )?the (JSON|json)"),
    (
        "cucumber/timecop",
        r"^(it is currently |time is frozen at |(I|we) jump in our Delorean)",
    ),
    (
        "factory_girl/step_definitions",
        r"^(the following .+ exists?:?$|(an?|\d+) .+ exists?( with an? .+ of |$))",
    ),
    (
        "aruba/cucumber",
        "^(I (successfully )?run `|the (exit status|output|stdout|stderr|file) |an? (file|directory) named )",
    ),
    (
        "spreewald/",
        r#"^(I (should (not )?see|fill in|press|follow|select|(un)?check|choose|click on) ["'/]|I (am on|go to|should be on) )"#,
    ),
];

pub struct StepDefinitions {
    definitions: Vec<Definition>,
    patterns: Patterns,
    /// How the steps begin that required gems define.
    from_gems: Vec<&'static str>,
}

struct Definition {
    body: BodyId,
    /// Whether part of the pattern is a wildcard, so that it may match more than it does in Ruby.
    is_guessed: bool,
}

pub struct Match {
    pub body: BodyId,
    pub arguments: Vec<Option<String>>,
    pub is_guessed: bool,
}

impl StepDefinitions {
    pub fn index(files: &Files, constants: &Constants) -> Self {
        let (mut definitions, mut sources, mut types) = (Vec::new(), Vec::new(), Vec::new());
        for (id, body) in files
            .bodies()
            .filter(|(id, _)| files[id.file].area == Area::Steps)
        {
            let room = &Cell::new(patterns::MAX_PATTERN_BYTES);
            let place = Place {
                files,
                constants,
                file: id.file,
                scope: body.scope,
                depth: 0,
                room,
            };
            match &body.role {
                Role::Step { pattern } => {
                    let Some(source) = place.source(pattern) else {
                        continue;
                    };
                    let is_guessed = matches!(&source, Source::Regex { source, .. } if source.contains(WILDCARD));
                    definitions.push(Definition {
                        body: id,
                        is_guessed,
                    });
                    sources.push(source);
                }
                Role::ParameterType {
                    name: Some(name),
                    pattern,
                } => {
                    let regexes = pattern
                        .items()
                        .iter()
                        .map(|it| place.fragment(it))
                        .collect();
                    types.push(ParameterType {
                        name: name.to_string(),
                        regexes,
                    });
                }
                _ => {}
            }
        }
        let mut from_gems = Vec::new();
        for (_, ruby) in files
            .ruby()
            .filter(|(id, _)| files[*id].area == Area::Steps)
        {
            ruby.top_level().each_call(&mut |call| {
                let required = call
                    .arguments
                    .first()
                    .and_then(Expr::text)
                    .filter(|_| call.name == "require");
                from_gems.extend(
                    GEM_STEPS
                        .iter()
                        .filter(|(gem, _)| required.is_some_and(|it| it.starts_with(gem)))
                        .map(|(_, start)| start),
                );
            });
        }
        Self {
            definitions,
            patterns: Patterns::new(sources, &types),
            from_gems,
        }
    }

    /// Whether a gem that the tests require has a step that begins like `text`.
    pub fn is_from_gem(&self, text: &str) -> bool {
        self.from_gems
            .iter()
            .any(|start| patterns::captures(start, "", text).is_some())
    }

    /// The definitions that match. One that matches only by a wildcard gives way to any that surely does.
    pub fn matches(&self, text: &str) -> Vec<Match> {
        let found = self.patterns.matches(text).into_iter().map(|it| {
            let Definition { body, is_guessed } = self.definitions[it.index];
            Match {
                body,
                arguments: it.arguments,
                is_guessed,
            }
        });
        found.min_set_by_key(|it| it.is_guessed)
    }

    /// The patterns that were tried and could not be used.
    pub fn diagnostics(&self, files: &Files) -> Vec<Diagnostic> {
        let diagnostic = |(index, why): (usize, String)| {
            let body = self.definitions[index].body;
            Diagnostic::new(DiagnosticKind::StepPattern, why)
                .at(&*files[body.file].path, *files.body(body).lines.start())
        };
        self.patterns.faults().into_iter().map(diagnostic).collect()
    }
}

/// Where a pattern, or a constant within it, is written.
#[derive(Clone, Copy)]
struct Place<'a> {
    files: &'a Files,
    constants: &'a Constants,
    file: FileId,
    scope: usize,
    depth: usize,
    /// How many more bytes constants may put into the pattern.
    room: &'a Cell<usize>,
}

impl<'a> Place<'a> {
    fn source(self, pattern: &'a Expr) -> Option<Source> {
        let (place, pattern) = self.follow(pattern)?;
        match pattern {
            Expr::Regex(regex) => Some(Source::Regex {
                source: place.join(&regex.parts),
                flags: regex.flags.to_string(),
            }),
            Expr::String(text) => Some(Source::Text(text.to_string())),
            Expr::Interpolated(parts) => {
                let text = |part| {
                    place
                        .follow(part)
                        .and_then(|(_, value)| value.text())
                        .unwrap_or("{}")
                };
                Some(Source::Text(parts.iter().map(text).collect()))
            }
            _ => None,
        }
    }

    fn join(self, parts: &'a [Expr]) -> String {
        parts.iter().map(|part| self.fragment(part)).collect()
    }

    /// What `#{expr}` puts into a regular expression.
    fn fragment(self, expr: &'a Expr) -> String {
        match self.follow(expr) {
            Some((_, Expr::String(text) | Expr::Symbol(text) | Expr::Number(text))) => {
                text.to_string()
            }
            Some((place, Expr::Interpolated(parts))) => place.join(parts),
            Some((place, Expr::Regex(regex))) => {
                // A `Transform` drops its anchors when it is interpolated.
                let source = place.join(&regex.parts);
                format!(
                    "(?{}:{})",
                    regex.flags.replace(['o', 'u', 'n'], ""),
                    source.trim_start_matches('^').trim_end_matches('$')
                )
            }
            _ => WILDCARD.to_owned(),
        }
    }

    /// The literal behind a constant, a top-level variable or `.freeze`.
    fn follow(self, expr: &'a Expr) -> Option<(Self, &'a Expr)> {
        let depth = self.depth + 1;
        match expr {
            Expr::Constant(_) | Expr::Variable(_)
                if depth > MAX_INTERPOLATION || self.room.get() == 0 =>
            {
                None
            }
            Expr::Constant(constant) => {
                let id = self
                    .constants
                    .resolve(self.files, self.file, self.scope, &constant.0)?;
                let (file, scope, value) = self.constants.value(self.files, id)?;
                Self {
                    file,
                    scope,
                    depth,
                    ..self
                }
                .follow(value)
            }
            Expr::Variable(name) => self.files[self.file]
                .facts
                .ruby()?
                .top_level()
                .items()
                .iter()
                .find_map(|it| match it {
                    Expr::Assign(assignment) if assignment.0 == name => {
                        Self { depth, ..self }.follow(&assignment.1)
                    }
                    _ => None,
                }),
            Expr::Call(call) if ["freeze", "source", "to_s"].contains(&call.name.as_str()) => {
                self.follow(call.receiver.as_ref()?)
            }
            literal => {
                let size = match literal {
                    Expr::Interpolated(parts) => parts.len() * WILDCARD.len(),
                    Expr::Regex(regex) => regex.parts.len() * WILDCARD.len(),
                    other => other.text().map_or(0, str::len),
                };
                self.room.set(self.room.get().saturating_sub(size));
                Some((self, literal))
            }
        }
    }
}
