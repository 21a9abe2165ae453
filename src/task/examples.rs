//! The examples of RSpec and Minitest as tests. Each line of an example's code is a step.

use std::{hash::BuildHasher, sync::Arc};

use anyhow::{Result, ensure};
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::test::{Entry, Step, Test};
use crate::syntax::ruby::{Body, Role, Ruby};

/// Of a longer set-up, only this many lines before an example count as its steps.
const MAX_SET_UP_STEPS: usize = 60;

/// Every example of a file whose source is `text`.
pub fn tests(path: &Arc<str>, ruby: &Ruby, text: &str) -> Vec<Test> {
    tests_where(path, ruby, text, |_| true)
}

/// The examples that hold one of `lines`. As in RSpec, another line of a group selects all of it.
pub fn tests_at(path: &Arc<str>, ruby: &Ruby, text: &str, lines: &[u32]) -> Result<Vec<Test>> {
    let can_be_selected = |body: &&Body| {
        body.example_title().is_some()
            || matches!(body.role, Role::Group { .. })
            || body.role == Role::Scope && body.scope != 0
    };
    let mut selected = Vec::new();
    for line in lines {
        let around = ruby
            .bodies
            .iter()
            .filter(can_be_selected)
            .filter(|body| body.lines.contains(line));
        let innermost = around.min_by_key(|body| body.lines.end() - body.lines.start());
        let examples = ruby
            .bodies
            .iter()
            .filter(|body| body.example_title().is_some());
        ensure!(
            innermost.is_some(),
            "{path}:{line}: this line is in no example; examples start on these lines: {}",
            examples.map(|example| example.lines.start()).join(", ")
        );
        selected.extend(innermost);
    }
    Ok(tests_where(path, ruby, text, |example| {
        selected.iter().any(|body| body.holds(example))
    }))
}

fn tests_where(
    path: &Arc<str>,
    ruby: &Ruby,
    text: &str,
    keep: impl Fn(&Body) -> bool,
) -> Vec<Test> {
    let source = text.lines().map(str::trim).collect_vec();
    let set_up = ruby
        .set_up_blocks()
        .map(|(_, block, owner)| (owner, steps(block, &source)))
        .collect_vec();
    let test = |example: &Body| {
        let name = example.example_title().filter(|_| keep(example))?;
        let own_steps = steps(example, &source);
        let before = set_up.iter().filter(|(owner, _)| owner.holds(example));
        let before = before.flat_map(|(_, steps)| steps).tail(MAX_SET_UP_STEPS);
        let group = group_title(ruby, example);
        let code = own_steps.iter().map(|step| &step.text).collect_vec();
        // Many examples of different groups read the same, such as `it { is_expected.to be_valid }`.
        let content = FxBuildHasher.hash_one((&group, name, code));
        Some(Test {
            path: path.clone(),
            line: *example.lines.start(),
            name: name.to_owned(),
            group,
            tags: Vec::new(),
            steps: before.cloned().chain(own_steps).collect(),
            dropped_steps: Vec::new(),
            is_added: true,
            content,
        })
    };
    ruby.bodies.iter().filter_map(test).collect()
}

/// The name of the class around an example, and the titles of its groups from the outside in.
fn group_title(ruby: &Ruby, example: &Body) -> String {
    let groups = ruby
        .groups_around(example)
        .filter_map(|group| match &group.role {
            Role::Group { title, .. } => Some(title),
            _ => None,
        });
    let titles = groups
        .chain([&ruby.scopes[example.scope].name])
        .collect_vec();
    titles
        .into_iter()
        .rev()
        .filter(|title| !title.is_empty())
        .join(" ")
}

fn steps(body: &Body, source: &[&str]) -> Vec<Step> {
    let (first, is_set_up) = (*body.lines.start(), body.is_set_up());
    let step = |line: u32| {
        let text = *source.get(line as usize - 1)?;
        let opens_block = text.ends_with(" do") || text.starts_with("def ");
        let is_title = line == first && opens_block && !is_set_up;
        let says_nothing =
            text == "end" || text.starts_with('#') || !text.contains(char::is_alphanumeric);
        (!is_title && !says_nothing).then(|| Step {
            line,
            text: text.to_owned(),
            cells: Vec::new(),
            attachment: None,
            is_set_up,
            is_check: ["expect", "assert", "refute", "should", "must_"]
                .iter()
                .any(|word| text.contains(word)),
            entry: Entry::Code { body_line: first },
            is_new: !is_set_up,
        })
    };
    body.lines.clone().filter_map(step).collect()
}
