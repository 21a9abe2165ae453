//! Collects the definitions and uses of one file, and ties each to the text of its line.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Defined, Definition, Outline, Scope, Use, Used, key::hash, last_segment};
use crate::syntax::Name;

/// A fingerprint covers this many lines of a definition at most.
const FINGERPRINT_LINES: usize = 30;

/// A hash covers this many characters of a line at most, since one line may hold thousands of names.
const LONGEST_LINE: usize = 400;

pub struct Writer<'a> {
    lines: Vec<&'a str>,
    pub scopes: Vec<Scope>,
    /// The scope that is being read.
    pub scope: usize,
    pub is_whole: bool,
    definitions: Vec<Definition>,
    uses: Vec<Use>,
    /// Names that the file tests for before it uses them, as `defined?` and `respond_to?` do.
    optional: Vec<Name>,
}

impl<'a> Writer<'a> {
    pub fn new(text: &'a str) -> Self {
        let shortened = |line: &'a str| &line[..line.floor_char_boundary(LONGEST_LINE)];
        Self {
            lines: text.lines().map(shortened).collect(),
            scopes: vec![Scope::default()],
            scope: 0,
            is_whole: true,
            definitions: Vec::new(),
            uses: Vec::new(),
            optional: Vec::new(),
        }
    }

    pub fn define(&mut self, name: &str, owner: &str, what: Defined, line: u32) {
        let fingerprint = match what {
            Defined::Value(_) => 0,
            _ => self.fingerprint(name, line),
        };
        self.definitions.push(Definition {
            scope: self.scope,
            fingerprint,
            ..Definition::new(name, owner, what, line)
        });
    }

    /// Defines a member of the class or module that is being read.
    pub fn define_member(&mut self, name: &str, what: Defined, line: u32) {
        let owner = self.scopes[self.scope].name.clone();
        self.define(name, &owner, what, line);
    }

    pub fn add_use(&mut self, name: &str, what: Used, line: u32) {
        self.uses.push(Use {
            scope: self.scope,
            ..Use::new(name, what, line, self.text_of(line))
        });
    }

    pub fn lines_with_constants(&self) -> FxHashSet<u32> {
        let constants = self.uses.iter().filter(|used| used.what == Used::Constant);
        constants.map(|used| used.line).collect()
    }

    pub fn mark_optional(&mut self, name: &str) {
        self.optional.push(name.into());
    }

    /// Whether the scope that starts on `line` is a module.
    pub fn opens_module(&self, line: u32) -> bool {
        self.text_of(line).trim_start().starts_with("module ")
    }

    /// Whether the method that starts on `line` is written with `def`.
    pub fn opens_method(&self, line: u32) -> bool {
        let text = self.text_of(line).trim_start();
        !text.starts_with("scope") && !text.starts_with("named_scope")
    }

    pub fn finish(mut self) -> Outline {
        self.optional.sort();
        self.uses
            .retain(|used| self.optional.binary_search(&used.name).is_err());
        self.definitions.shrink_to_fit();
        Outline {
            scopes: self.scopes,
            definitions: self.definitions,
            use_keys: self
                .uses
                .iter()
                .map(|used| used.key)
                .sorted_unstable()
                .dedup()
                .collect(),
            uses: self.uses.into(),
            is_whole: self.is_whole,
        }
    }

    fn text_of(&self, line: u32) -> &'a str {
        self.lines_from(line).first().copied().unwrap_or_default()
    }

    fn lines_from(&self, line: u32) -> &[&'a str] {
        let first = (line as usize).saturating_sub(1);
        self.lines.get(first..).unwrap_or_default()
    }

    /// Hashes the definition's first line without its name, and the lines indented below it.
    fn fingerprint(&self, name: &str, line: u32) -> u32 {
        let Some((first, rest)) = self.lines_from(line).split_first() else {
            return 0;
        };
        let indentation = |text: &str| text.len() - text.trim_start().len();
        let body = rest
            .iter()
            .take(FINGERPRINT_LINES)
            .filter(|text| !text.trim().is_empty())
            .take_while(|text| indentation(text) > indentation(first));
        let own_name = last_segment(name).rsplit('.').next().unwrap_or(name);
        let first_line = first.trim();
        let heading = first_line
            .split_once(name)
            .or_else(|| first_line.split_once(own_name));
        body.fold(hash(&heading), |sum, text| hash(&(sum, text.trim()))) as u32
    }
}
