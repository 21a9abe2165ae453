//! Traces a finder's locator back to where it is written: a Ruby literal or a Gherkin step.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    rc::Rc,
};

use anyhow::{Context, Result};
use itertools::Itertools;
use serde::Deserialize;
use tree_sitter::Parser;

use super::{
    definitions::{self, Spot},
    feature,
    framework::files_at,
    ruby::{Line, RubyFile},
};
use crate::gui::locators::{
    locator::Locator,
    source::{COMPUTED, File, SHARED, Source},
};

/// Where page objects and helpers are kept. The application's own code is never edited.
const TEST_FOLDERS: [&str; 3] = ["features", "spec", "test"];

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
    /// Whether the test does something with the element that it finds.
    pub is_acted_on: bool,
}

/// Each file is read and parsed once.
#[derive(Default)]
pub struct Files {
    texts: HashMap<PathBuf, Rc<File>>,
    parsed: HashMap<PathBuf, Rc<RubyFile>>,
    /// The Ruby files in the test folders, once they have been needed.
    test_code: Option<Vec<PathBuf>>,
}

impl Files {
    /// Nothing, where no line of the project leads to the finder.
    pub fn trace(
        &mut self,
        locator: &Locator,
        frames: &[Frame],
        step: Option<&Step>,
    ) -> Result<Option<Origin>> {
        let frames = frames
            .iter()
            .filter(|frame| Path::new(&frame.path).is_file());
        let frames: Vec<_> = frames
            .map(|frame| {
                self.ruby(Path::new(&frame.path))
                    .map(|ruby| (ruby, frame.line))
            })
            .try_collect()?;
        let lines = frames
            .iter()
            .map(|(ruby, line)| Line::new(ruby, *line, locator))
            .collect_vec();
        let (Some((ruby, number)), Some(finder)) = (frames.first(), lines.first()) else {
            return Ok(None);
        };
        let source = self.source(locator, &frames, &lines, step)?;
        let source = source.unwrap_or_else(|| Source::fixed(&ruby.file, *number, COMPUTED));
        Ok(Some(Origin {
            source: Source {
                call: finder.call(),
                ..source
            },
            is_acted_on: finder.acts()
                || (finder.returns_element() && lines.get(1).is_some_and(Line::acts)),
        }))
    }

    /// Follows the locator outwards through the calls that pass it on, to where it is written.
    fn source(
        &mut self,
        locator: &Locator,
        frames: &[(Rc<RubyFile>, u32)],
        lines: &[Line],
        step: Option<&Step>,
    ) -> Result<Option<Source>> {
        let (mut is_from_step, mut takes_any_text) = (false, false);
        for ((ruby, number), line) in frames.iter().zip(lines) {
            // Once it is a step's argument, only a nested step can have given it. The lines between
            // are those of helpers that yield, such as `with_scope`.
            if is_from_step && !line.runs_a_step() {
                continue;
            }
            if let Some((range, quoting)) = line.literal() {
                return Ok(Some(Source::at(&ruby.file, range, quoting)));
            }
            let names = line
                .names()
                .into_iter()
                .map(|node| Spot { ruby, node })
                .collect_vec();
            let project = self.that_mention(&names, locator, frames)?;
            if let Some(source) = definitions::find(names, &project, locator) {
                return Ok(Some(source));
            }
            let Some(parameter) = line.parameter() else {
                return Ok(None);
            };
            if parameter.is_shared {
                return Ok(Some(Source::fixed(&ruby.file, *number, SHARED)));
            }
            takes_any_text = parameter.takes_any_text && !is_from_step;
            is_from_step = parameter.is_from_step;
        }
        let Some(step) = step.filter(|step| is_from_step && step.path.ends_with(".feature")) else {
            return Ok(None);
        };
        let file = self.text(Path::new(&step.path))?;
        Ok(feature::find(
            &file,
            &step.lines,
            &locator.text,
            takes_any_text,
        ))
    }

    /// The frames' files, and the test code that says one of the names or may hold the locator.
    fn that_mention(
        &mut self,
        names: &[Spot],
        locator: &Locator,
        frames: &[(Rc<RubyFile>, u32)],
    ) -> Result<Vec<Rc<RubyFile>>> {
        let mut files = frames.iter().map(|(ruby, _)| ruby.clone()).collect_vec();
        // Quotes may be escaped in a literal, so only the text between them is looked for.
        let pieces = locator.text.split(['"', '\'', '\\', '#']).collect_vec();
        let list = || {
            TEST_FOLDERS
                .iter()
                .flat_map(|folder| ruby_files(Path::new(folder)))
                .collect()
        };
        for path in self.test_code.get_or_insert_with(list).clone() {
            let text = &self.text(&path)?.text;
            let has_name = names
                .iter()
                .any(|name| text.contains(name.ruby.text(name.node)));
            if has_name || pieces.iter().all(|piece| text.contains(piece)) {
                files.push(self.ruby(&path)?);
            }
        }
        Ok(files
            .into_iter()
            .unique_by(|ruby| ruby.file.path.clone())
            .collect())
    }

    fn text(&mut self, path: &Path) -> Result<Rc<File>> {
        if !self.texts.contains_key(path) {
            self.texts.insert(path.into(), File::read(path)?);
        }
        Ok(self.texts[path].clone())
    }

    fn ruby(&mut self, path: &Path) -> Result<Rc<RubyFile>> {
        if !self.parsed.contains_key(path) {
            let file = self.text(path)?;
            let mut parser = Parser::new();
            parser.set_language(&tree_sitter_ruby::LANGUAGE.into())?;
            let tree = parser.parse(&file.text, None);
            let tree = tree.with_context(|| format!("cannot parse {}", path.display()))?;
            self.parsed
                .insert(path.into(), Rc::new(RubyFile { file, tree }));
        }
        Ok(self.parsed[path].clone())
    }
}

fn ruby_files(folder: &Path) -> Vec<PathBuf> {
    files_at(folder)
        .into_iter()
        .filter(|file| file.extension().is_some_and(|end| end == "rb"))
        .collect()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::gui::locators::locator::Dialect;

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
        let marked = |mark| ruby.lines().position(|line| line.ends_with(mark));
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
        let (kind, text) = locator.split_once(": ").unwrap_or(("link", locator));
        let locator = Locator {
            dialect: Dialect::Capybara,
            kind: kind.into(),
            text: text.into(),
        };
        let source = Files::default()
            .trace(&locator, &frames.collect_vec(), Some(&step))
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
    fn a_literal_is_edited_where_a_name_holds_it() {
        let cases = [
            (
                "SAVE = '#a'.freeze\nfind(Page::SAVE) #1",
                r"SAVE = 'it\'s'.freeze",
            ),
            (
                "ALL = {\nsave: '#a',\nother: '#a' }\nfind(ALL[:save]) #1",
                r"save: 'it\'s',",
            ),
            (
                "def go\n  at = \"#a\"\n  find(at) #1\nend\ndef other\n  at = '#a'\nend",
                "at = \"it's\"",
            ),
            (
                "let(:save) { \"#a\" }\nit { find(save) } #1",
                "let(:save) { \"it's\" }",
            ),
            (
                "element :save, \"#a\"\n@page.save.click #1",
                "element :save, \"it's\"",
            ),
            (
                "def selector_for(name)\ncase name\nwhen '#a' then \"#a\"\nend\nend\n\
                 def with_scope(at)\n  within(*selector_for(at)) { yield } #1\nend",
                "when '#a' then \"it's\"",
            ),
            (
                "A = \"#a\"\ndef save = A\ndef go(to)\n find to #1\nend\ngo save #2",
                "A = \"it's\"",
            ),
            (
                "expect(page).to( #1\n  have_css(\"#a\", text: '#a'))",
                "have_css(\"it's\", text: '#a'))",
            ),
        ];
        for (ruby, edited) in cases {
            assert_eq!(in_ruby(ruby, "css: #a").as_deref(), Ok(edited), "{ruby}");
        }
        assert_eq!(
            in_ruby("select \"A\", from: 'A' #1", "option: A").unwrap(),
            "select \"it's\", from: 'A' #1"
        );
    }

    #[test]
    fn a_name_that_is_also_an_expected_value_is_not_edited() {
        let ruby = "HOME = 'Home'\nclick_link HOME #1\n";
        assert!(in_ruby(ruby, "Home").is_ok());
        for other_use in [
            "expect(page).to have_title(HOME)",
            "fill_in 'a', with: HOME",
        ] {
            assert_eq!(in_ruby(&format!("{ruby}{other_use}"), "Home"), Err(SHARED));
        }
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
