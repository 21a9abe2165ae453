//! Opens each section of a feature, passes on what it inherits, and counts what it will expand to.

use std::mem;

use super::{Content, Inheritance, Reader, Section};
use crate::{
    base::diagnostic::Problem,
    syntax::{
        Name,
        gherkin::{
            Background, Examples, MAX_EXPANDED_BYTES, Scenario, Step, StepKind, pickle::Weight,
        },
    },
};

impl Reader {
    fn open(&mut self, section: Section) {
        self.section = section;
        self.content = Content::Nothing;
        self.last_kind = self.inherited.last_kind;
    }

    pub(super) fn open_feature(&mut self, line: u32, name: &str) {
        if mem::replace(&mut self.has_heading, true) {
            self.report(
                line,
                "a file holds one feature; move this one to a file of its own",
            );
        } else {
            self.feature.line = line;
            self.feature.name = name.to_owned();
        }
        self.outside_rules = None;
        self.inherited = Inheritance::default();
        self.inherit_tags();
        self.open(Section::Feature);
    }

    pub(super) fn open_rule(&mut self, line: u32) {
        self.inherited = self
            .outside_rules
            .get_or_insert_with(|| self.inherited.clone())
            .clone();
        self.spend(line, self.inherited.weight.filled_with(&[]));
        self.inherit_tags();
        self.open(Section::Rule);
    }

    pub(super) fn open_background(&mut self, line: u32) {
        if !matches!(
            self.section,
            Section::Start | Section::Feature | Section::Rule
        ) {
            self.report(
                line,
                "a feature or rule has one background, before its scenarios; move these steps",
            );
        }
        self.inherited
            .backgrounds
            .push(self.feature.backgrounds.len());
        self.inherited.weight.add("");
        self.feature.backgrounds.push(Background {
            line,
            steps: Vec::new(),
        });
        self.open(Section::Background);
    }

    pub(super) fn open_scenario(&mut self, line: u32, name: &str) {
        let first_line = self.tags_line.unwrap_or(line);
        self.weight = self.inherited.weight;
        let own_tags = self.take_tags(|reader| &mut reader.weight);
        self.feature.scenarios.push(Scenario {
            name: name.to_owned(),
            line,
            first_line,
            last_line: line,
            tags: self
                .inherited
                .tags
                .iter()
                .cloned()
                .chain(own_tags)
                .collect(),
            backgrounds: self.inherited.backgrounds.clone(),
            steps: Vec::new(),
            examples: Vec::new(),
        });
        self.open(Section::Scenario);
        self.spend(line, self.weight.filled_with(&[]));
    }

    pub(super) fn open_examples(&mut self, line: u32) {
        self.examples_weight = self.weight;
        let tags = self.take_tags(|reader| &mut reader.examples_weight);
        if let Some(scenario) = self.scenario() {
            scenario.examples.push(Examples {
                line,
                tags,
                header: Vec::new(),
                rows: Vec::new(),
            });
        }
        self.open(Section::Examples);
    }

    /// A conjunction has no `kind` of its own.
    pub(super) fn step(&mut self, line: u32, kind: Option<StepKind>, text: &str) {
        if self.section == Section::Examples {
            self.report(
                line,
                "a step cannot follow examples; add a `Scenario:` line before it",
            );
        }
        if self.steps().is_none() {
            self.open_scenario(line, "");
        }
        self.content = Content::StepsOrRows;
        self.last_kind = kind.or(self.last_kind);
        if self.section == Section::Background {
            self.inherited.last_kind = self.last_kind;
        }
        let kind = self.last_kind.unwrap_or(StepKind::Unknown);
        self.weigh(text);
        if let Some(steps) = self.steps() {
            steps.push(Step {
                line,
                kind,
                text: text.to_owned(),
                table: Vec::new(),
                doc_string: None,
            });
        }
    }

    pub(super) fn scenario(&mut self) -> Option<&mut Scenario> {
        let is_open = matches!(self.section, Section::Scenario | Section::Examples);
        self.feature.scenarios.last_mut().filter(|_| is_open)
    }

    pub(super) fn steps(&mut self) -> Option<&mut Vec<Step>> {
        match self.section {
            Section::Background => self
                .feature
                .backgrounds
                .last_mut()
                .map(|background| &mut background.steps),
            Section::Scenario => self
                .feature
                .scenarios
                .last_mut()
                .map(|scenario| &mut scenario.steps),
            _ => None,
        }
    }

    fn inherit_tags(&mut self) {
        let tags = self.take_tags(|reader| &mut reader.inherited.weight);
        self.inherited.tags.extend(tags);
    }

    fn take_tags(&mut self, weight: impl Fn(&mut Self) -> &mut Weight) -> Vec<Name> {
        self.tags_line = None;
        let tags = mem::take(&mut self.tags);
        tags.iter().for_each(|tag| weight(self).add(tag));
        tags
    }

    pub(super) fn weigh(&mut self, text: &str) {
        match self.section {
            Section::Background => self.inherited.weight.add(text),
            _ => self.weight.add(text),
        }
    }

    /// Counts `bytes` against the limit, and returns whether they fit.
    pub(super) fn spend(&mut self, line: u32, bytes: usize) -> bool {
        self.expanded_bytes = self.expanded_bytes.saturating_add(bytes);
        let fits = self.expanded_bytes <= MAX_EXPANDED_BYTES;
        if !fits {
            let limit = MAX_EXPANDED_BYTES >> 20;
            let message = format!(
                "the scenarios expand to over {limit} MiB, so the rest is unread; split the file"
            );
            self.feature.cut_short = Some(Problem::new(line, &message));
            self.report(line, message);
        }
        fits
    }
}
