//! Compiles Ruby regexes, once for the whole process.

use std::sync::{Arc, LazyLock};

use fancy_regex::{Captures, Regex, RegexBuilder};
use quick_cache::sync::Cache;

use super::{
    syntax::{Token, Tokens},
    translation::translate,
};

/// How often one match may backtrack.
const MAX_BACKTRACKS: usize = 200_000;

/// The longest regex that is compiled.
pub const MAX_PATTERN_BYTES: usize = 64 << 10;

/// How many compiled regexes are kept, which is above the step definitions of any one project.
const KEPT: usize = 4096;

pub(super) struct Compiled {
    regex: Regex,
    pub top_groups: Vec<TopGroup>,
}

/// A capturing group that is inside no other.
pub(super) struct TopGroup {
    pub number: usize,
    /// The capturing groups directly inside it.
    pub children: Vec<usize>,
}

pub(super) fn compile(source: &str, flags: &str) -> Result<Arc<Compiled>, String> {
    type Known = Cache<(String, String), Result<Arc<Compiled>, String>>;
    static KNOWN: LazyLock<Known> = LazyLock::new(|| Cache::new(KEPT));
    if source.len() > MAX_PATTERN_BYTES {
        return Err(format!(
            "the pattern is longer than {MAX_PATTERN_BYTES} bytes"
        ));
    }
    let key = (source.to_owned(), flags.to_owned());
    KNOWN.get_or_insert_with(&key, || {
        Ok::<_, String>(Compiled::new(source, flags).map(Arc::new))
    })?
}

impl Compiled {
    fn new(source: &str, flags: &str) -> Result<Self, String> {
        let regex = RegexBuilder::new(&translate(source, flags))
            .oniguruma_mode(true)
            .multi_line(true)
            .case_insensitive(flags.contains('i'))
            .dot_matches_new_line(flags.contains('m'))
            .ignore_numbered_groups_when_named_groups_exist(true)
            .backtrack_limit(MAX_BACKTRACKS)
            .build()
            .map_err(|error| format!("the pattern does not compile: {error}"))?;
        Ok(Self {
            regex,
            top_groups: top_groups(source, flags),
        })
    }

    /// The first match that starts at `from` or later.
    pub fn captures<'t>(
        &self,
        text: &'t str,
        from: usize,
    ) -> Result<Option<Captures<'t, str>>, String> {
        let found = self.regex.captures_from_pos(text, from);
        found.map_err(|_| format!("the pattern backtracks more than {MAX_BACKTRACKS} times"))
    }
}

fn top_groups(source: &str, flags: &str) -> Vec<TopGroup> {
    let is_named = |opening: &str| opening.len() > 3 && opening.ends_with(['>', '\'']);
    // In Ruby, plain groups do not capture beside named ones.
    let has_names = Tokens::new(source, flags)
        .any(|token| matches!(token, Token::Open(opening) if is_named(opening)));
    let mut groups = Vec::<TopGroup>::new();
    let mut number = 0;
    // For each open group, how many capturing groups its content is in.
    let mut depths = Vec::new();
    for token in Tokens::new(source, flags) {
        let depth = depths.last().copied().unwrap_or(0);
        match token {
            Token::Open(opening) if is_named(opening) || opening == "(" && !has_names => {
                number += 1;
                match (depth, groups.last_mut()) {
                    (0, _) => groups.push(TopGroup {
                        number,
                        children: Vec::new(),
                    }),
                    (1, Some(top)) => top.children.push(number),
                    _ => {}
                }
                depths.push(depth + 1);
            }
            Token::Open(_) => depths.push(depth),
            Token::Close => {
                depths.pop();
            }
            _ => {}
        }
    }
    groups
}
