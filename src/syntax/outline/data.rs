//! The names in files that are not Ruby: features, locales, fixtures, `structure.sql` and lists of gems.

use std::sync::LazyLock;

use granit_parser::{Event, Parser};
use itertools::Itertools;
use regex::Regex;

use super::{COMPUTED, Defined, Used, receiver::is_identifier, writer::Writer};
use crate::syntax::{gherkin, locale::without_syck_habits};

/// Keys nested deeper than this are not read, since each definition repeats its whole key.
const DEEPEST_KEY: usize = 32;

pub fn read_feature(text: &str, out: &mut Writer<'_>) {
    let feature = gherkin::parse(text);
    let pickles = feature
        .scenarios
        .iter()
        .flat_map(|scenario| feature.pickles(scenario));
    let steps = pickles.flat_map(|pickle| pickle.steps);
    for step in steps.unique_by(|step| (step.line, step.text.clone())) {
        out.add_use(&step.text, Used::Step, step.line);
    }
}

/// A mapping of a locale file that is being read.
#[derive(Default)]
struct Mapping {
    /// The key whose value comes next, with its line, once it has been read.
    key: Option<(String, u32)>,
}

/// Unlike [`crate::syntax::locale`], this lists the keys that hold other keys, and keeps languages apart.
pub fn read_locale(text: &str, out: &mut Writer<'_>) {
    let mut mappings: Vec<Mapping> = Vec::new();
    let mut depth_in_list = 0;
    for event in Parser::new_from_str(&without_syck_habits(text)) {
        let (Ok((event, span)), true) = (event, mappings.len() <= DEEPEST_KEY) else {
            out.is_whole = false;
            return;
        };
        match event {
            Event::SequenceStart { .. } => depth_in_list += 1,
            Event::SequenceEnd { .. } if depth_in_list > 1 => depth_in_list -= 1,
            Event::SequenceEnd { .. } => {
                depth_in_list = 0;
                finish_key(&mut mappings, Defined::LocaleKey { is_leaf: true }, out);
            }
            _ if depth_in_list > 0 => {}
            Event::MappingStart { .. } => mappings.push(Mapping::default()),
            Event::MappingEnd { .. } => {
                mappings.pop();
                finish_key(&mut mappings, Defined::LocaleKey { is_leaf: false }, out);
            }
            Event::Alias { .. } | Event::UnresolvedAlias { .. } => {
                finish_key(&mut mappings, Defined::LocaleAlias, out);
            }
            Event::Scalar { value, .. } => match mappings.last_mut() {
                Some(Mapping { key: key @ None }) => {
                    *key = Some((
                        value.trim_start_matches(':').into(),
                        span.start.line() as u32,
                    ));
                }
                // A symbol stands for another key, with all that is below it.
                _ if value.starts_with(':') => finish_key(&mut mappings, Defined::LocaleAlias, out),
                _ => finish_key(&mut mappings, Defined::LocaleKey { is_leaf: true }, out),
            },
            _ => {}
        }
    }
}

/// Defines the key whose value has just been read.
fn finish_key(mappings: &mut [Mapping], what: Defined, out: &mut Writer<'_>) {
    let keys = mappings.iter().filter_map(|mapping| mapping.key.as_ref());
    let (mut path, lines): (Vec<_>, Vec<u32>) =
        keys.map(|(key, line)| (key.as_str(), *line)).unzip();
    let is_merge = path.pop_if(|key| *key == "<<").is_some();
    if let (Some((language, key)), Some(&line)) = (path.split_first(), lines.last()) {
        let what = if is_merge { Defined::LocaleAlias } else { what };
        out.define(&key.join("."), language, what, line);
    }
    if let Some(mapping) = mappings.last_mut() {
        mapping.key = None;
    }
}

/// Fixtures may hold ERB and so need not be valid YAML. They are read by their indentation.
pub fn read_fixtures(text: &str, out: &mut Writer<'_>) {
    let mut field_indentation = None;
    for (line, content) in (1..).zip(text.lines()) {
        let indentation = content.len() - content.trim_start().len();
        let Some((key, value)) = content.trim().split_once(':') else {
            continue;
        };
        let key = key.trim_matches(['"', '\'']);
        if key.contains("<%=") && value.trim().is_empty() {
            let start = key.split("<%").next().unwrap_or_default();
            out.define(&format!("{start}{COMPUTED}"), "", Defined::Fixture, line);
        } else if !is_identifier(key) {
            continue;
        } else if indentation == 0 {
            out.define(key, "", Defined::Fixture, line);
            field_indentation = None;
        } else if *field_indentation.get_or_insert(indentation) == indentation {
            out.add_use(key, Used::FixtureField, line);
            if is_identifier(value.trim()) {
                out.add_use(value.trim(), Used::Fixture { set: key.into() }, line);
            }
        }
    }
}

/// Reads the `CREATE TABLE` statements that PostgreSQL and MySQL dump, with one column on each line.
pub fn read_structure(text: &str, out: &mut Writer<'_>) {
    let unquoted = |word: &'_ str| word.trim_matches(['"', '`', '(']).to_owned();
    let mut table = None;
    for (line, content) in (1..).zip(text.lines()) {
        if let Some(heading) = content.strip_prefix("CREATE TABLE ") {
            let heading = heading.trim_start_matches("IF NOT EXISTS ");
            let qualified = heading.split(' ').next().unwrap_or_default();
            let name = unquoted(qualified.rsplit('.').next().unwrap_or_default());
            out.define(&name, "", Defined::Table, line);
            // SQLite writes a whole table on one line.
            out.is_whole &= heading.trim_end().ends_with('(');
            table = Some(name);
        } else if !content.starts_with([' ', '\t']) {
            table = None;
        } else if let (Some(table), Some(word)) = (&table, content.split_whitespace().next())
            && word.contains(|letter: char| letter.is_lowercase())
        {
            out.define(&unquoted(word), table, Defined::Column, line);
        }
    }
}

pub fn read_gems(text: &str, out: &mut Writer<'_>) {
    static GEM: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)^\s*gem[ (]+["']([\w.-]+)|^    ([\w.-]+) \("#)
            .expect("the pattern is valid")
    });
    for (line, content) in (1..).zip(text.lines()) {
        if let Some(found) = GEM.captures(content) {
            let (_, [name]) = found.extract();
            out.define(name, "", Defined::Gem, line);
        }
    }
}
