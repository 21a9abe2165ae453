//! Matches step text to the patterns of step definitions, as Ruby and Cucumber do.
//!
//! Every pattern becomes a Ruby regex (`expression`). Compiling one costs far more than matching
//! it, so it is compiled (`compiled`) only once some text holds its required literals (`filter`).

mod compiled;
mod expression;
mod filter;
mod substitution;
mod syntax;
mod translation;
mod turnip;

use std::{
    collections::BTreeMap,
    sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError},
};

use quick_cache::sync::Cache;

pub use self::{
    compiled::MAX_PATTERN_BYTES, expression::custom_parameters, substitution::replace,
    turnip::DEFAULT_PLACEHOLDER,
};
use self::{
    compiled::{Compiled, compile},
    filter::{Filter, Index, Subject},
};

/// A step on which this many patterns pass the limit on backtracking is tried against no more.
const MAX_RUNAWAYS: usize = 3;

/// A step definition's pattern, as written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// In Ruby's syntax, with `flags` out of `imx`.
    Regex { source: String, flags: String },
    /// A Cucumber expression, or an old string pattern with `$name`.
    Text(String),
    /// The description of one of Turnip's steps, with `:name` for a placeholder.
    Turnip(String),
}

/// What `{name}` stands for in a Cucumber expression.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ParameterType {
    pub name: String,
    pub regexes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Match {
    /// Into the sources.
    pub index: usize,
    /// One for each top-level group or parameter. `{string}` comes without its quotes.
    pub arguments: Vec<Option<String>>,
}

/// The patterns of a snapshot's step definitions.
pub struct Patterns {
    table: Arc<Table>,
    /// By the index of the source. Some are found only when a text is tried.
    faults: Mutex<BTreeMap<usize, String>>,
}

/// What the sources alone decide, which snapshots with the same step definitions share.
struct Table {
    /// In the order of their sources. A text may have two readings.
    readings: Vec<Reading>,
    index: Index,
    faults: BTreeMap<usize, String>,
}

struct Reading {
    index: usize,
    source: String,
    flags: String,
    is_expression: bool,
    filter: Filter,
    compiled: OnceLock<Result<Arc<Compiled>, String>>,
}

impl Table {
    fn new(sources: Vec<Source>, types: &[ParameterType]) -> Self {
        let mut readings = Vec::with_capacity(sources.len());
        let mut faults = BTreeMap::new();
        for (index, source) in sources.into_iter().enumerate() {
            let mut add = |source: String, flags: String, is_expression| {
                let filter = Filter::new(&source, &flags);
                readings.push(Reading {
                    index,
                    source,
                    flags,
                    is_expression,
                    filter,
                    compiled: OnceLock::new(),
                });
            };
            match source {
                Source::Regex { source, flags } => add(source, flags, false),
                Source::Turnip(description) => match turnip::to_regex(&description, types) {
                    Ok(source) => add(source, String::new(), true),
                    Err(cause) => {
                        faults.insert(index, cause.to_owned());
                    }
                },
                // Which kind a text is depends on Cucumber's version, so it is read both ways.
                Source::Text(text) => {
                    let old = expression::old_string_to_regex(&text);
                    let has_parameter = text.contains('{');
                    match expression::to_regex(&text, types) {
                        Ok(source) if has_parameter || source == old => {
                            add(source, String::new(), true);
                            continue;
                        }
                        Ok(source) => add(source, String::new(), true),
                        Err(cause) if has_parameter => {
                            faults.insert(index, cause.to_owned());
                        }
                        Err(_) => {}
                    }
                    add(old, String::new(), false);
                }
            }
        }
        Self {
            index: Index::new(readings.iter().map(|reading| &reading.filter)),
            readings,
            faults,
        }
    }
}

impl Patterns {
    /// Compiles nothing. A parameter type that is neither built in nor in `types` matches anything.
    pub fn new(sources: Vec<Source>, types: &[ParameterType]) -> Self {
        const TABLES_KEPT: usize = 32;
        type Inputs = (Vec<Source>, Vec<ParameterType>);
        static KNOWN: LazyLock<Cache<Inputs, Arc<Table>>> =
            LazyLock::new(|| Cache::new(TABLES_KEPT));
        let inputs = (sources, types.to_vec());
        let table = KNOWN.get(&inputs).unwrap_or_else(|| {
            let table = Arc::new(Table::new(inputs.0.clone(), types));
            KNOWN.insert(inputs, table.clone());
            table
        });
        Self {
            faults: Mutex::new(table.faults.clone()),
            table,
        }
    }

    /// Every pattern that matches, in the order of the sources.
    pub fn matches(&self, text: &str) -> Vec<Match> {
        let subject = Subject::new(text);
        let (mut matches, mut runaways) = (Vec::<Match>::new(), 0);
        let places = self.table.index.candidates(&subject);
        let candidates = places.map(|place| &self.table.readings[place]);
        for reading in candidates.filter(|reading| reading.filter.admits(&subject)) {
            let index = reading.index;
            if matches.last().is_some_and(|last| last.index == index) {
                continue;
            }
            let compiled = reading
                .compiled
                .get_or_init(|| compile(&reading.source, &reading.flags));
            let cause = match compiled
                .as_ref()
                .map(|compiled| reading.arguments(compiled, text))
            {
                Ok(Ok(arguments)) => {
                    matches.extend(arguments.map(|arguments| Match { index, arguments }));
                    continue;
                }
                Ok(Err(cause)) => {
                    runaways += 1;
                    cause
                }
                Err(cause) => cause.clone(),
            };
            self.faults
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .entry(index)
                .or_insert(cause);
            if runaways == MAX_RUNAWAYS {
                break;
            }
        }
        matches
    }

    /// The patterns found so far not to compile or to pass the limit on backtracking, with the cause.
    pub fn faults(&self) -> Vec<(usize, String)> {
        self.faults
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
            .into_iter()
            .collect()
    }
}

impl Reading {
    fn arguments(
        &self,
        compiled: &Compiled,
        text: &str,
    ) -> Result<Option<Vec<Option<String>>>, String> {
        let Some(captures) = compiled.captures(text, 0)? else {
            return Ok(None);
        };
        let group = |index: usize| captures.get(index).map(|found| found.as_str());
        let arguments = compiled.top_groups.iter().map(|top| {
            let whole = group(top.number)?;
            let inner = top.children.iter().filter_map(|&child| group(child));
            Some(if self.is_expression {
                expression::argument(whole, inner)
            } else {
                whole.to_owned()
            })
        });
        Ok(Some(arguments.collect()))
    }
}

/// Matches one Ruby regex, as `when /re/` does: the whole match, then `$1` and so on.
pub fn captures(source: &str, flags: &str, text: &str) -> Option<Vec<Option<String>>> {
    if !Filter::new(source, flags).admits(&Subject::new(text)) {
        return None;
    }
    let captures = compile(source, flags).ok()?.captures(text, 0).ok()??;
    Some(
        captures
            .iter()
            .map(|group| group.map(|found| found.as_str().to_owned()))
            .collect(),
    )
}
