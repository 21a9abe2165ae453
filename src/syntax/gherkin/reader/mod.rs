//! Builds a feature from its lines. Valid Gherkin is read as Cucumber reads it; a fault is reported
//! and read as its author most likely meant it.

mod prose;
mod sections;

use std::mem;

use super::{
    Feature, MAX_EXPANDED_BYTES, Name, Step, StepKind,
    keywords::{Keyword, Language, Role, Spelling},
    language,
    lines::{self, Line, Shape},
    pickle::Weight,
};
use crate::base::diagnostic::Problem;

/// Reads a feature file, with any line ends.
pub fn parse(text: &str) -> Feature {
    let text = lines::normalize(text);
    let lines = lines::split(&text, 1);
    let (language, problem) = language::of_feature(&lines);
    // Cucumber places what is missing at the end on the line after the last.
    let end = || text.lines().count() as u32 + 1;
    let mut reader = Reader::new(language);
    reader.feature.problems.extend(problem);
    reader.read(&lines);
    reader.finish(end)
}

/// Reads the body of Ruby's `steps %{...}`, and skips what is no step.
pub fn parse_steps(text: &str) -> Vec<Step> {
    let text = lines::normalize(text);
    let lines = lines::split(&text, 1);
    let mut reader = Reader::new(language::of_steps(&lines));
    reader.read(&lines);
    reader
        .feature
        .scenarios
        .into_iter()
        .flat_map(|scenario| scenario.steps)
        .collect()
}

/// The last heading.
#[derive(Clone, Copy, PartialEq)]
enum Section {
    Start,
    Feature,
    Rule,
    Background,
    Scenario,
    Examples,
}

/// What the section has held so far.
#[derive(Clone, Copy, PartialEq)]
enum Content {
    Nothing,
    Description,
    StepsOrRows,
}

/// What a feature or a rule passes on to its scenarios.
#[derive(Clone, Default)]
struct Inheritance {
    tags: Vec<Name>,
    backgrounds: Vec<usize>,
    last_kind: Option<StepKind>,
    weight: Weight,
}

struct Reader {
    language: &'static Language,
    feature: Feature,
    section: Section,
    content: Content,
    has_heading: bool,
    /// The feature's share of `inherited`, from the first rule on.
    outside_rules: Option<Inheritance>,
    inherited: Inheritance,
    /// Tags that wait for their heading, and the line of the first.
    tags: Vec<Name>,
    tags_line: Option<u32>,
    last_kind: Option<StepKind>,
    /// The size of the current scenario, alone and with the tags of its current examples.
    weight: Weight,
    examples_weight: Weight,
    expanded_bytes: usize,
    /// A run of stray lines is reported once.
    straying: bool,
    open_fence: Option<u32>,
}

impl Reader {
    fn new(language: &'static Language) -> Self {
        Self {
            language,
            feature: Feature {
                line: 1,
                ..Feature::default()
            },
            section: Section::Start,
            content: Content::Nothing,
            has_heading: false,
            outside_rules: None,
            inherited: Inheritance::default(),
            tags: Vec::new(),
            tags_line: None,
            last_kind: None,
            weight: Weight::default(),
            examples_weight: Weight::default(),
            expanded_bytes: 0,
            straying: false,
            open_fence: None,
        }
    }

    fn read(&mut self, lines: &[Line]) {
        let lines: Vec<_> = lines
            .iter()
            .filter(|line| line.shape != Shape::Comment)
            .collect();
        for (index, line) in lines.iter().enumerate() {
            if self.expanded_bytes > MAX_EXPANDED_BYTES {
                break;
            }
            let understood = match line.shape {
                Shape::Tags => {
                    self.tags(line);
                    continue;
                }
                Shape::Row => self.row(line),
                Shape::DocString | Shape::OpenFence => self.doc_string(line),
                Shape::Text | Shape::Comment => self.keyword_line(line, &lines[index + 1..]),
            };
            if understood {
                self.straying = false;
            } else {
                self.prose(line);
            }
            if self.tags_line.take().is_some() {
                self.tags.clear();
                self.report(
                    line.number,
                    "the tags above belong before a feature, rule, scenario or examples",
                );
            }
            if let Some(scenario) = self.scenario() {
                scenario.last_line = scenario.last_line.max(line.last_number);
            }
        }
    }

    fn finish(mut self, end: impl Fn() -> u32) -> Feature {
        if let Some(line) = self.open_fence {
            self.report(
                end(),
                format!("the file ends inside the doc string of line {line}; close it"),
            );
        }
        if let Some(line) = self.tags_line {
            self.report(
                end(),
                format!("the file ends after the tags of line {line}; add their scenario"),
            );
        }
        self.feature.problems.sort_by_key(|problem| problem.line);
        self.feature
    }

    fn tags(&mut self, line: &Line) {
        self.tags_line.get_or_insert(line.number);
        let tags = line
            .words()
            .flat_map(|word| word.split('@').skip(1))
            .filter(|name| !name.is_empty());
        self.tags
            .extend(tags.map(|name| Name::from_iter(["@", name])));
        if line.words().any(|word| !word.starts_with('@')) {
            self.report(
                line.number,
                "a tag cannot contain spaces; join its words, or start a comment with #",
            );
        }
    }

    /// Returns whether the line has a meaning where it stands, as the next two methods do.
    fn keyword_line(&mut self, line: &Line, following: &[&Line]) -> bool {
        let next = following.first().copied();
        let Some(keyword) = self
            .language
            .keyword(line.text)
            .filter(|keyword| self.accepts(keyword, next))
        else {
            return false;
        };
        if self.continues_name(line, &keyword, following) {
            return false;
        }
        let Keyword {
            role,
            word,
            spelling,
            rest,
        } = keyword;
        let number = line.number;
        if spelling != Spelling::Exact {
            let colon = if role.is_step() { "" } else { ":" };
            self.report(
                number,
                format!("Cucumber reads this keyword only as `{word}{colon}`; write it so"),
            );
        }
        if self.section == Section::Start && role != Role::Feature && !self.straying {
            self.report(
                number,
                "there is no `Feature:` line before this one; add it",
            );
        }
        match role {
            Role::Feature => self.open_feature(number, rest),
            Role::Rule => self.open_rule(number),
            Role::Background => self.open_background(number),
            Role::Scenario => self.open_scenario(number, rest),
            Role::Examples => self.open_examples(number),
            Role::Step(kind) => self.step(number, Some(kind), rest),
            Role::Conjunction => self.step(number, None, rest),
        }
        true
    }

    fn row(&mut self, line: &Line) -> bool {
        let cells = line.cells();
        let found = cells.len();
        let expected;
        if self.section == Section::Examples {
            let is_header =
                mem::replace(&mut self.content, Content::StepsOrRows) != Content::StepsOrRows;
            if !is_header && !self.spend(line.number, self.examples_weight.filled_with(&cells)) {
                return true;
            }
            let Some(examples) = self
                .scenario()
                .and_then(|scenario| scenario.examples.last_mut())
            else {
                return false;
            };
            if is_header {
                examples.header = cells;
            } else {
                examples.rows.push((line.number, cells));
            }
            expected = examples.header.len();
        } else {
            let Some(step) = self.steps().and_then(|steps| steps.last_mut()) else {
                return false;
            };
            step.table.push(cells);
            expected = step.table[0].len();
            self.weigh(line.text);
        }
        if found != expected {
            let message = format!(
                "the table's first row has {expected} cell(s) and this one has {found}; end each cell with |, \
                 and write \\| inside one"
            );
            self.report(line.number, message);
        }
        true
    }

    fn doc_string(&mut self, line: &Line) -> bool {
        let Some(step) = self.steps().and_then(|steps| steps.last_mut()) else {
            // Fences mean nothing in a description, so they must not hide scenarios.
            let inside = lines::split(line.fenced(), line.number + 1);
            let is_heading = |line: &Line| {
                self.language
                    .exact_keyword(line.text)
                    .is_some_and(|keyword| keyword.role == Role::Scenario)
            };
            if !inside.iter().any(is_heading) {
                return false;
            }
            self.report(
                line.number,
                "this doc string has no step, and runs over a scenario; remove it",
            );
            self.read(&inside);
            return true;
        };
        if step.doc_string.is_some() {
            self.report(
                line.number,
                "a step takes one doc string; join this one to the one above",
            );
        } else if line.shape == Shape::OpenFence {
            self.open_fence.get_or_insert(line.number);
        } else {
            step.doc_string = Some(line.doc_string());
            self.weigh(line.text);
        }
        true
    }

    /// A line without a meaning is a description right after a heading, and a fault elsewhere.
    fn prose(&mut self, line: &Line) {
        if self.section != Section::Start && self.content != Content::StepsOrRows {
            self.content = Content::Description;
            if self.section == Section::Feature {
                let description = &mut self.feature.description;
                description.extend([if description.is_empty() { "" } else { "\n" }, line.text]);
            }
        } else if !mem::replace(&mut self.straying, true) && self.open_fence.is_none() {
            let expected = match self.section {
                Section::Start => "`Feature:`",
                Section::Examples => "a table row or a heading",
                _ => "a step, a table row or a heading",
            };
            self.report(
                line.number,
                format!("expected {expected}; start the line with # if it is a comment"),
            );
        }
    }

    fn report(&mut self, line: u32, message: impl Into<String>) {
        self.feature.problems.push(Problem::new(line, message));
    }
}
