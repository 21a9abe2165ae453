//! Builds a feature from its lines. Valid Gherkin is read as Cucumber reads it; a fault is reported
//! and read as its author most likely meant it.

use std::mem;

use super::{
    Background, Examples, Feature, MAX_EXPANDED_BYTES, Name, Scenario, Step, StepKind,
    keywords::{Keyword, Language, Role, Spelling},
    language,
    lines::{self, Line, Shape},
    pickle::Weight,
};
use crate::diagnostic::Problem;

/// How far to look for a scenario's first step.
const WRAPPED_LINES: usize = 20;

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
    reader.feature.scenarios.into_iter().flat_map(|scenario| scenario.steps).collect()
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
    /// Of the current scenario, and of that with its current examples' tags.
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
            feature: Feature { line: 1, ..Feature::default() },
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
        let lines: Vec<_> = lines.iter().filter(|line| line.shape != Shape::Comment).collect();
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
            self.report(end(), format!("the file ends inside the doc string of line {line}; close it"));
        }
        if let Some(line) = self.tags_line {
            self.report(end(), format!("the file ends after the tags of line {line}; add their scenario"));
        }
        self.feature.problems.sort_by_key(|problem| problem.line);
        self.feature
    }

    fn tags(&mut self, line: &Line) {
        self.tags_line.get_or_insert(line.number);
        let tags = line.words().flat_map(|word| word.split('@').skip(1)).filter(|name| !name.is_empty());
        self.tags.extend(tags.map(|name| Name::from_iter(["@", name])));
        if line.words().any(|word| !word.starts_with('@')) {
            self.report(
                line.number,
                "a tag cannot contain spaces; join its words, or start a comment with #",
            );
        }
    }

    /// This and the next two return whether the line has a meaning where it stands.
    fn keyword_line(&mut self, line: &Line, following: &[&Line]) -> bool {
        let next = following.first().copied();
        let Some(keyword) = self.language.keyword(line.text).filter(|it| self.accepts(it, next)) else {
            return false;
        };
        if self.continues_name(line, &keyword, following) {
            return false;
        }
        let Keyword { role, word, spelling, rest } = keyword;
        let number = line.number;
        if spelling != Spelling::Exact {
            let colon = if role.is_step() { "" } else { ":" };
            self.report(number, format!("Cucumber reads this keyword only as `{word}{colon}`; write it so"));
        }
        if self.section == Section::Start && role != Role::Feature && !self.straying {
            self.report(number, "there is no `Feature:` line before this one; add it");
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
            let is_header = mem::replace(&mut self.content, Content::StepsOrRows) != Content::StepsOrRows;
            if !is_header && !self.spend(line.number, self.examples_weight.filled_with(&cells)) {
                return true;
            }
            let Some(examples) = self.scenario().and_then(|it| it.examples.last_mut()) else { return false };
            if is_header {
                examples.header = cells;
            } else {
                examples.rows.push((line.number, cells));
            }
            expected = examples.header.len();
        } else {
            let Some(step) = self.steps().and_then(|steps| steps.last_mut()) else { return false };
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
                self.language.exact_keyword(line.text).is_some_and(|it| it.role == Role::Scenario)
            };
            if !inside.iter().any(is_heading) {
                return false;
            }
            self.report(line.number, "this doc string has no step, and runs over a scenario; remove it");
            self.read(&inside);
            return true;
        };
        if step.doc_string.is_some() {
            self.report(line.number, "a step takes one doc string; join this one to the one above");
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

    /// Whether a keyword is one here, or only the first word of some prose.
    fn accepts(&self, keyword: &Keyword, next: Option<&Line>) -> bool {
        let exact = keyword.spelling == Spelling::Exact;
        let in_scenario = matches!(self.section, Section::Scenario | Section::Examples);
        let after_prose =
            self.content == Content::Description || self.section == Section::Start && self.straying;
        let before_step = || {
            let keyword = next.and_then(|line| self.language.exact_keyword(line.text));
            keyword.is_some_and(|it| it.role.is_step())
        };
        match keyword.role {
            Role::Step(_) | Role::Conjunction => match self.section {
                Section::Feature | Section::Rule => false,
                Section::Examples => self.content == Content::StepsOrRows,
                _ => exact || !after_prose || keyword.role != Role::Conjunction,
            },
            Role::Feature if keyword.spelling == Spelling::NoColon => self.section == Section::Start,
            Role::Feature => !self.has_heading || exact && self.content == Content::StepsOrRows,
            Role::Examples if keyword.spelling == Spelling::NoColon => {
                in_scenario && next.is_some_and(|line| line.shape == Shape::Row)
            }
            Role::Examples => in_scenario,
            Role::Rule => keyword.spelling != Spelling::NoColon,
            Role::Background | Role::Scenario if keyword.spelling == Spelling::NoColon => {
                (!in_scenario || self.content == Content::StepsOrRows) && before_step()
            }
            Role::Background | Role::Scenario => true,
        }
    }

    /// A long name often wraps onto a line that starts with `and` or `when`, which is valid Gherkin.
    /// The first true step tells that from a step in lower case, or else the doubt is reported.
    fn continues_name(&mut self, line: &Line, keyword: &Keyword, following: &[&Line]) -> bool {
        let in_lower_case = keyword.spelling == Spelling::Loose && line.text.starts_with(char::is_lowercase);
        if !in_lower_case || self.section == Section::Start || self.content == Content::StepsOrRows {
            return false;
        }
        let mut nearby = following.iter().take(WRAPPED_LINES).take_while(|line| line.shape == Shape::Text);
        let Some(Role::Step(next)) = nearby.find_map(|it| Some(self.language.exact_keyword(it.text)?.role))
        else {
            return false;
        };
        match (keyword.role, next) {
            (Role::Conjunction | Role::Step(StepKind::When | StepKind::Then), StepKind::Given) => true,
            (Role::Conjunction | Role::Step(StepKind::Then), StepKind::When)
            | (Role::Step(StepKind::When), StepKind::When) => {
                let word = keyword.word.trim_end();
                let message =
                    format!("Cucumber reads this line as a description; write `{word}` if it is a step");
                self.report(line.number, message);
                true
            }
            _ => false,
        }
    }

    fn open(&mut self, section: Section) {
        self.section = section;
        self.content = Content::Nothing;
        self.last_kind = self.inherited.last_kind;
    }

    fn open_feature(&mut self, line: u32, name: &str) {
        if mem::replace(&mut self.has_heading, true) {
            self.report(line, "a file holds one feature; move this one to a file of its own");
        } else {
            self.feature.line = line;
            self.feature.name = name.to_owned();
        }
        self.outside_rules = None;
        self.inherited = Inheritance::default();
        self.inherit_tags();
        self.open(Section::Feature);
    }

    fn open_rule(&mut self, line: u32) {
        self.inherited = self.outside_rules.get_or_insert_with(|| self.inherited.clone()).clone();
        self.spend(line, self.inherited.weight.filled_with(&[]));
        self.inherit_tags();
        self.open(Section::Rule);
    }

    fn open_background(&mut self, line: u32) {
        if !matches!(self.section, Section::Start | Section::Feature | Section::Rule) {
            self.report(line, "a feature or rule has one background, before its scenarios; move these steps");
        }
        self.inherited.backgrounds.push(self.feature.backgrounds.len());
        self.inherited.weight.add("");
        self.feature.backgrounds.push(Background { line, steps: Vec::new() });
        self.open(Section::Background);
    }

    fn open_scenario(&mut self, line: u32, name: &str) {
        let first_line = self.tags_line.unwrap_or(line);
        self.weight = self.inherited.weight;
        let own_tags = self.take_tags(|reader| &mut reader.weight);
        self.feature.scenarios.push(Scenario {
            name: name.to_owned(),
            line,
            first_line,
            last_line: line,
            tags: self.inherited.tags.iter().cloned().chain(own_tags).collect(),
            backgrounds: self.inherited.backgrounds.clone(),
            steps: Vec::new(),
            examples: Vec::new(),
        });
        self.open(Section::Scenario);
        self.spend(line, self.weight.filled_with(&[]));
    }

    fn open_examples(&mut self, line: u32) {
        self.examples_weight = self.weight;
        let tags = self.take_tags(|reader| &mut reader.examples_weight);
        if let Some(scenario) = self.scenario() {
            scenario.examples.push(Examples { line, tags, header: Vec::new(), rows: Vec::new() });
        }
        self.open(Section::Examples);
    }

    /// A conjunction has no `kind` of its own.
    fn step(&mut self, line: u32, kind: Option<StepKind>, text: &str) {
        if self.section == Section::Examples {
            self.report(line, "a step cannot follow examples; add a `Scenario:` line before it");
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
            steps.push(Step { line, kind, text: text.to_owned(), table: Vec::new(), doc_string: None });
        }
    }

    fn scenario(&mut self) -> Option<&mut Scenario> {
        let is_open = matches!(self.section, Section::Scenario | Section::Examples);
        self.feature.scenarios.last_mut().filter(|_| is_open)
    }

    fn steps(&mut self) -> Option<&mut Vec<Step>> {
        match self.section {
            Section::Background => self.feature.backgrounds.last_mut().map(|it| &mut it.steps),
            Section::Scenario => self.feature.scenarios.last_mut().map(|it| &mut it.steps),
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

    fn weigh(&mut self, text: &str) {
        match self.section {
            Section::Background => self.inherited.weight.add(text),
            _ => self.weight.add(text),
        }
    }

    /// Counts `bytes` against the limit, and returns whether they fit.
    fn spend(&mut self, line: u32, bytes: usize) -> bool {
        self.expanded_bytes = self.expanded_bytes.saturating_add(bytes);
        let fits = self.expanded_bytes <= MAX_EXPANDED_BYTES;
        if !fits {
            let limit = MAX_EXPANDED_BYTES >> 20;
            let message =
                format!("the scenarios expand to over {limit} MiB, so the rest is unread; split the file");
            self.feature.cut_short = Some(Problem::new(line, &message));
            self.report(line, message);
        }
        fits
    }

    fn report(&mut self, line: u32, message: impl Into<String>) {
        self.feature.problems.push(Problem::new(line, message));
    }
}
