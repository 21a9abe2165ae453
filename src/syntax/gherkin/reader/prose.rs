//! Tells a keyword from prose that happens to start with one.

use super::{Content, Reader, Section};
use crate::syntax::gherkin::{
    StepKind,
    keywords::{Keyword, Role, Spelling},
    lines::{Line, Shape},
};

/// How far to look for a scenario's first step.
const WRAPPED_LINES: usize = 20;

impl Reader {
    /// Whether a keyword is one here, or only the first word of some prose.
    pub(super) fn accepts(&self, keyword: &Keyword, next: Option<&Line>) -> bool {
        let exact = keyword.spelling == Spelling::Exact;
        let in_scenario = matches!(self.section, Section::Scenario | Section::Examples);
        let after_prose =
            self.content == Content::Description || self.section == Section::Start && self.straying;
        let before_step = || {
            let keyword = next.and_then(|line| self.language.exact_keyword(line.text));
            keyword.is_some_and(|keyword| keyword.role.is_step())
        };
        match keyword.role {
            Role::Step(_) | Role::Conjunction => match self.section {
                Section::Feature | Section::Rule => false,
                Section::Examples => self.content == Content::StepsOrRows,
                _ => exact || !after_prose || keyword.role != Role::Conjunction,
            },
            Role::Feature if keyword.spelling == Spelling::NoColon => {
                self.section == Section::Start
            }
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
    /// The scenario's first correctly spelled step shows whether such a line is prose or a step in lower
    /// case. If it does not, the doubt is reported.
    pub(super) fn continues_name(
        &mut self,
        line: &Line,
        keyword: &Keyword,
        following: &[&Line],
    ) -> bool {
        let in_lower_case =
            keyword.spelling == Spelling::Loose && line.text.starts_with(char::is_lowercase);
        if !in_lower_case || self.section == Section::Start || self.content == Content::StepsOrRows
        {
            return false;
        }
        let mut nearby = following
            .iter()
            .take(WRAPPED_LINES)
            .take_while(|line| line.shape == Shape::Text);
        let Some(Role::Step(next)) =
            nearby.find_map(|line| Some(self.language.exact_keyword(line.text)?.role))
        else {
            return false;
        };
        match (keyword.role, next) {
            (Role::Conjunction | Role::Step(StepKind::When | StepKind::Then), StepKind::Given) => {
                true
            }
            (Role::Conjunction | Role::Step(StepKind::Then), StepKind::When)
            | (Role::Step(StepKind::When), StepKind::When) => {
                let word = keyword.word.trim_end();
                let message = format!(
                    "Cucumber reads this line as a description; write `{word}` if it is a step"
                );
                self.report(line.number, message);
                true
            }
            _ => false,
        }
    }
}
