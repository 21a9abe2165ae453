//! The step definitions of a snapshot, and which of them a step means.

use std::cell::Cell;

use itertools::Itertools;

use super::{
    constants::Constants,
    files::{BodyId, Files},
    step_patterns::{Place, WILDCARD},
};
use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    rails::layout::Area,
    syntax::{
        patterns::{self, ParameterType, Patterns, Source},
        ruby::{Expr, Role},
    },
};

/// Gems that bring steps, whose code is not in the repository: what is required, and how the steps begin.
const GEM_STEPS: [(&str, &str); 7] = [
    ("axe-cucumber-steps", "^the page should (not )?be axe clean"),
    (
        "axe/cucumber",
        "^the page should (not )?be (accessible|axe clean)",
    ),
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
    /// Whether it may match more here than it does in Ruby: part of its pattern is a wildcard, or
    /// Turnip loads it for some scenarios only.
    is_guessed: bool,
}

pub struct Match {
    pub body: BodyId,
    pub arguments: Vec<Option<String>>,
    pub is_guessed: bool,
}

impl StepDefinitions {
    pub fn index(files: &Files, constants: &Constants) -> Self {
        let (mut bodies, mut sources, mut types) = (Vec::new(), Vec::new(), Vec::new());
        for (id, body) in files
            .bodies()
            .filter(|(id, _)| matches!(files[id.file].area, Area::Steps | Area::TestSupport))
        {
            let room = &Cell::new(patterns::MAX_PATTERN_BYTES);
            let place = Place::new(files, constants, id.file, body.scope, room);
            match &body.role {
                Role::Step { pattern } => {
                    if let Some(source) = place.source(pattern) {
                        bodies.push(id);
                        sources.push(source);
                    }
                }
                Role::ParameterType {
                    name: Some(name),
                    pattern,
                } => types.push(ParameterType {
                    name: name.to_string(),
                    regexes: place.regexes(pattern),
                }),
                _ => {}
            }
        }
        let is_vague =
            |defined: &&ParameterType| defined.regexes.iter().any(|regex| regex.contains(WILDCARD));
        let vague_types = types
            .iter()
            .filter(is_vague)
            .map(|defined| defined.name.as_str())
            .collect_vec();
        let definition = |(body, source): (BodyId, &Source)| {
            let is_guessed = match source {
                Source::Regex { source, .. } => source.contains(WILDCARD),
                Source::Text(text) => patterns::custom_parameters(text).any(|name| {
                    vague_types.contains(&name) || types.iter().all(|defined| defined.name != name)
                }),
                Source::Turnip(text) => {
                    is_for_some_scenarios(files, body)
                        || vague_types.iter().any(|name| text.contains(name))
                }
            };
            Definition { body, is_guessed }
        };
        let definitions = bodies.into_iter().zip(&sources).map(definition).collect();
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
                        .filter(|(gem, _)| required.is_some_and(|path| path.starts_with(gem)))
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
        let found = self.patterns.matches(text).into_iter().map(|found| {
            let Definition { body, is_guessed } = self.definitions[found.index];
            Match {
                body,
                arguments: found.arguments,
                is_guessed,
            }
        });
        found.min_set_by_key(|found| found.is_guessed)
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

/// Whether a step of Turnip's is in a module, or in a file that has `steps_for`.
fn is_for_some_scenarios(files: &Files, step: BodyId) -> bool {
    let statements = files.body(step.file.top_level()).block.code.items();
    let is_group =
        |statement: &Expr| matches!(statement, Expr::Call(call) if call.name == "steps_for");
    files.body(step).scope != 0 || statements.iter().any(is_group)
}
