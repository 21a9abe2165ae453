//! Traces a finder's locator back to where it is written: a Ruby literal or a Gherkin step.

use std::{collections::HashMap, path::Path, rc::Rc};

use anyhow::{Context, Result};
use serde::Deserialize;
use tree_sitter::{Parser, Tree};

use super::{feature, ruby::Line};
use crate::gui::locators::source::{COMPUTED, File, SHARED, Source};

/// A line of the project's own Ruby on the way to the finder.
#[derive(Deserialize)]
pub struct Frame {
    path: String,
    line: u32,
}

/// The Gherkin step that is running. An outline's has the line of its example row too.
#[derive(Deserialize)]
pub struct Step {
    path: String,
    lines: Vec<u32>,
}

pub struct Origin {
    pub source: Source,
    /// Whether the line that finds the element also does something with it.
    pub is_acted_on: bool,
}

/// Each file is read and parsed once.
#[derive(Default)]
pub struct Files {
    files: HashMap<String, Rc<File>>,
    trees: HashMap<String, Tree>,
}

impl Files {
    /// Nothing, where no line of the project leads to the finder.
    pub fn trace(
        &mut self,
        locator: &str,
        frames: &[Frame],
        step: Option<&Step>,
    ) -> Result<Option<Origin>> {
        let mut origin: Option<Origin> = None;
        let (mut is_passed_on, mut is_from_step, mut takes_any_text) = (true, false, false);
        for frame in frames.iter().filter(|it| Path::new(&it.path).is_file()) {
            let (file, tree) = self.ruby(&frame.path)?;
            let line = Line::new(&file, &tree, frame.line);
            let fixed = |why| Source::fixed(&file, frame.line, why);
            let origin = origin.get_or_insert_with(|| Origin {
                source: fixed(COMPUTED),
                is_acted_on: line.acts(),
            });
            // Once it is a step's argument, only a nested step can have given it. The lines between
            // are those of helpers that yield, such as `with_scope`.
            if is_from_step && !line.runs_a_step() {
                continue;
            }
            if let Some((range, quoting)) = line.literal(locator) {
                origin.source = Source::at(&file, range, quoting);
            } else if let Some(parameter) = line.parameter() {
                (is_from_step, takes_any_text) = (
                    parameter.is_from_step,
                    parameter.takes_any_text && !is_from_step,
                );
                if !parameter.is_shared {
                    continue;
                }
                origin.source = fixed(SHARED);
            }
            is_passed_on = false;
            break;
        }
        if let (Some(origin), Some(step), true) = (&mut origin, step, is_passed_on && is_from_step)
            && step.path.ends_with(".feature")
            && let Some(source) = feature::find(
                &self.file(&step.path)?,
                &step.lines,
                locator,
                takes_any_text,
            )
        {
            origin.source = source;
        }
        Ok(origin)
    }

    fn file(&mut self, path: &str) -> Result<Rc<File>> {
        if !self.files.contains_key(path) {
            self.files.insert(path.into(), File::read(Path::new(path))?);
        }
        Ok(self.files[path].clone())
    }

    fn ruby(&mut self, path: &str) -> Result<(Rc<File>, Tree)> {
        let file = self.file(path)?;
        if !self.trees.contains_key(path) {
            let mut parser = Parser::new();
            parser.set_language(&tree_sitter_ruby::LANGUAGE.into())?;
            self.trees.insert(
                path.into(),
                parser
                    .parse(&file.text, None)
                    .with_context(|| format!("cannot parse {path}"))?,
            );
        }
        Ok((file, self.trees[path].clone()))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use itertools::Itertools;

    use super::*;

    /// `ruby` marks the finder's line with `#1`, its caller's with `#2`. The step is the feature's first line.
    fn check(
        ruby: &str,
        feature: &str,
        lines: &[u32],
        locator: &str,
    ) -> Result<String, &'static str> {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, text| {
            fs::write(folder.path().join(name), text).unwrap();
            folder.path().join(name).to_string_lossy().into_owned()
        };
        let path = write("steps.rb", ruby);
        let marked = |mark| ruby.lines().position(|it| it.ends_with(mark));
        let frames = ["#1", "#2"]
            .into_iter()
            .filter_map(marked)
            .map(|row| Frame {
                path: path.clone(),
                line: row as u32 + 1,
            });
        let step = Step {
            path: write("a.feature", feature),
            lines: lines.into(),
        };
        let source = Files::default()
            .trace(locator, &frames.collect_vec(), Some(&step))
            .unwrap()
            .unwrap()
            .source;
        let span = source.span?;
        let mut text = source.file.text.clone();
        text.replace_range(
            span.range,
            &span.quoting.quote("it's").unwrap_or("?".into()),
        );
        Ok(text
            .lines()
            .nth(source.line as usize - 1)
            .unwrap()
            .trim()
            .into())
    }

    fn in_ruby(ruby: &str, locator: &str) -> Result<String, &'static str> {
        check(ruby, &format!("When I use \"{locator}\""), &[1], locator)
    }

    const FOLLOW: &str = "When(/^I follow (.+)$/) do |name|\n  click_link name #1\nend";

    #[test]
    fn a_ruby_literal_is_edited_and_a_value_never() {
        assert_eq!(
            in_ruby("fill_in 'Name', with: 'Name' #1", "Name").unwrap(),
            r"fill_in 'it\'s', with: 'Name' #1"
        );
        assert_eq!(
            in_ruby("select 'A', from: \"A\" #1", "A").unwrap(),
            "select 'A', from: \"it's\" #1"
        );
        assert_eq!(
            in_ruby("expect(find('b').text).to eq('b') #1", "b").unwrap(),
            r"expect(find('it\'s').text).to eq('b') #1"
        );
        assert_eq!(
            in_ruby("find( #1\n  %q(a[b='c'])\n).click", "a[b='c']").unwrap(),
            "%q(it's)"
        );
        assert_eq!(
            in_ruby(r#"find("a[b=\"c\"]") #1"#, "a[b=\"c\"]").unwrap(),
            "find(\"it's\") #1"
        );
        assert_eq!(
            in_ruby("check :terms #1", "terms").unwrap(),
            r"check 'it\'s' #1"
        );
        assert_eq!(
            in_ruby("def go(to)\n click_on to #1\nend\ngo \"Home\" #2", "Home").unwrap(),
            "go \"it's\" #2"
        );
        let nested = format!("{FOLLOW}\nstep %(I follow \"Home\") #2");
        assert_eq!(
            in_ruby(&nested, "Home").unwrap(),
            "step %(I follow \"it's\") #2"
        );
    }

    #[test]
    fn a_computed_locator_is_not_edited_even_where_the_step_has_its_text() {
        for call in [
            "find(\"#{name}\")",
            "click_on name.strip",
            "click_on HOME",
            "click_on 'Ho' + 'me'",
        ] {
            assert_eq!(
                in_ruby(&format!("When(/x/) do |name|\n  {call} #1\nend"), "Home"),
                Err(COMPUTED),
                "{call}"
            );
        }
        let checked =
            "When(/x/) do |name|\n  click_on name #1\n  expect(page).to have_title(name)\nend";
        assert_eq!(in_ruby(checked, "Home"), Err(SHARED));
    }

    #[test]
    fn a_step_argument_is_edited_in_the_feature() {
        let edit = |feature, lines: &[u32]| check(FOLLOW, feature, lines, "Home");
        assert_eq!(
            edit("When I follow \"Home\" in \"My Home page\"", &[1]).unwrap(),
            "When I follow \"it's\" in \"My Home page\""
        );
        assert_eq!(
            edit("When I follow Home\r\n", &[1]).unwrap(),
            "When I follow it's"
        );
        assert_eq!(
            edit("When I follow:\n  | a | Home |\n", &[1]).unwrap(),
            "| a | it's |"
        );
        assert_eq!(
            edit("When I follow:\n| a |\n\n# b\n| Home |\n\n", &[1]).unwrap(),
            "| it's |"
        );
        assert!(edit("When I follow \"Home\" to \"Home\"", &[1]).is_err());
        let scoped =
            format!("{FOLLOW}\ndef with_scope(at)\n  at ? within(at) {{ yield }} : yield #2\nend");
        assert_eq!(
            check(&scoped, "When I follow \"Home\"", &[1], "Home").unwrap(),
            "When I follow \"it's\""
        );
        let old_style = "When /^(?:|I )follow \"([^\"]*)\"(?: in (.+))?$/ do |link, at|\n  with_scope(at) do #2\n    click_link(link) #1\n  end\nend";
        assert_eq!(
            check(old_style, "When I follow \"Home\"", &[1], "Home").unwrap(),
            "When I follow \"it's\""
        );
        let outline = "Outline: a\n  When I follow \"<link>\"\n  Then I see \"<title>\"\n  Examples:\n  | link | title |\n  | Home | Home |";
        assert_eq!(edit(outline, &[2, 6]).unwrap(), "| it's | Home |");
        assert_eq!(
            check(
                FOLLOW,
                &outline.replace("<title>", "<link>"),
                &[2, 6],
                "Home"
            ),
            Err(SHARED)
        );
    }
}
