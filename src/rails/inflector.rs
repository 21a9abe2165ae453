//! Turns words between singular and plural, and between file and class names, as Rails does.
//!
//! The English rules are a table of endings, so only a project's own patterns cost a regex.

use std::ops::Range;

use regex::Regex;

use crate::syntax::{
    Name,
    ruby::{Expr, Ruby},
};

#[derive(Clone, Debug, Default)]
pub struct Inflector {
    /// In the order declared. Later ones win, and all win over the English rules.
    plurals: Vec<Custom>,
    singulars: Vec<Custom>,
    /// Words declared uncountable, or countable again. The last mention of a word holds.
    uncountables: Vec<(Name, bool)>,
    acronyms: Vec<Name>,
}

#[derive(Clone, Debug)]
enum Custom {
    Irregular { other: Name, wanted: Name },
    Pattern { pattern: Regex, replacement: String },
}

impl Inflector {
    /// Takes up the rules that a project declares, usually in `config/initializers/inflections.rb`.
    pub fn learn(&mut self, ruby: &Ruby) {
        ruby.top_level().each_call(&mut |call| {
            let locale = call.arguments.first().and_then(Expr::text);
            if let Some(block) = &call.block
                && call.name == "inflections"
                && locale.is_none_or(|locale| locale == "en")
            {
                block
                    .code
                    .each_call(&mut |rule| self.declare(&rule.name, &rule.arguments));
            }
        });
    }

    pub fn pluralize(&self, word: &str) -> String {
        self.inflect(word, &self.plurals, IRREGULAR.iter().copied(), PLURALS)
    }

    pub fn singularize(&self, word: &str) -> String {
        self.inflect(
            word,
            &self.singulars,
            IRREGULAR.iter().map(|&(one, many)| (many, one)),
            SINGULARS,
        )
    }

    /// `admin/blog_post` becomes `Admin::BlogPost`.
    pub fn camelize(&self, term: &str) -> String {
        let mut result = String::with_capacity(term.len() + 2);
        let opening = term.find(|c: char| !c.is_ascii_lowercase() && !c.is_ascii_digit());
        let (first, mut rest) = term.split_at(opening.unwrap_or(term.len()));
        self.push_capitalized(first, &mut result);
        while let Some(separator) = rest.find(['_', '/']) {
            result.push_str(&rest[..separator]);
            if rest[separator..].starts_with('/') {
                result.push_str("::");
            }
            rest = &rest[separator + 1..];
            let end = rest
                .find(|c: char| !c.is_ascii_alphanumeric())
                .unwrap_or(rest.len());
            self.push_capitalized(&rest[..end], &mut result);
            rest = &rest[end..];
        }
        result + rest
    }

    /// `Admin::BlogPost` becomes `admin/blog_post`.
    pub fn underscore(&self, name: &str) -> String {
        if !name.contains(|c: char| c.is_ascii_uppercase() || c == '-' || c == ':') {
            return name.to_owned();
        }
        let name = self.lower_acronyms(name.replace("::", "/"));
        let bytes = name.as_bytes();
        let mut result = String::with_capacity(name.len() + 4);
        for (index, letter) in name.char_indices() {
            if letter.is_ascii_uppercase() && index > 0 {
                let before = bytes[index - 1];
                let opens_word = bytes.get(index + 1).is_some_and(u8::is_ascii_lowercase);
                if before.is_ascii_alphanumeric() && (opens_word || !before.is_ascii_uppercase()) {
                    result.push('_');
                }
            }
            result.extend(if letter == '-' { '_' } else { letter }.to_lowercase());
        }
        result
    }

    /// The class of a table or an association: `blog_posts` becomes `BlogPost`.
    pub fn classify(&self, table: &str) -> String {
        self.camelize(&self.singularize(table.rsplit('.').next().unwrap_or(table)))
    }

    fn declare(&mut self, kind: &str, arguments: &[Expr]) {
        let words: Vec<Name> = arguments
            .iter()
            .flat_map(Expr::items)
            .filter_map(Expr::text)
            .map(Name::from)
            .collect();
        match (kind, &words[..], arguments) {
            ("acronym", [word], _) => {
                self.acronyms
                    .retain(|known| !known.eq_ignore_ascii_case(word));
                self.acronyms.push(word.clone());
            }
            ("irregular", [one, many], _) => {
                self.plurals.push(Custom::Irregular {
                    other: one.clone(),
                    wanted: many.clone(),
                });
                self.singulars.push(Custom::Irregular {
                    other: many.clone(),
                    wanted: one.clone(),
                });
            }
            ("plural", _, [rule, replacement]) => {
                self.plurals.extend(Custom::pattern(rule, replacement))
            }
            ("singular", _, [rule, replacement]) => {
                self.singulars.extend(Custom::pattern(rule, replacement))
            }
            _ => {}
        }
        if matches!(kind, "uncountable" | "irregular" | "plural" | "singular") {
            self.uncountables.extend(
                words
                    .iter()
                    .map(|word| (word.to_lowercase(), kind == "uncountable")),
            );
        }
    }

    fn inflect<'a>(
        &self,
        word: &str,
        custom: &[Custom],
        irregulars: impl Iterator<Item = (&'a str, &'a str)>,
        rules: &[Rule],
    ) -> String {
        if word.is_empty() || self.is_uncountable(word) {
            return word.to_owned();
        }
        let by_ending = || {
            let (range, replacement) = rules
                .iter()
                .find_map(|rule| Some((locate(rule, word)?, rule.2)))?;
            Some([&word[..range.start], replacement, &word[range.end..]].concat())
        };
        (custom.iter().rev().find_map(|rule| rule.apply(word)))
            .or_else(|| {
                irregulars
                    .into_iter()
                    .find_map(|(other, wanted)| irregular(word, other, wanted))
            })
            .or_else(by_ending)
            .unwrap_or_else(|| word.to_owned())
    }

    fn is_uncountable(&self, word: &str) -> bool {
        let ends_word = |ending: &str| {
            without(word, ending)
                .is_some_and(|stem| !stem.ends_with(|c: char| c == '_' || c.is_alphanumeric()))
        };
        let is_still_uncountable = |ending: &str| {
            self.uncountables
                .iter()
                .rfind(|(declared, _)| declared == ending)
                .is_none_or(|&(_, is_uncountable)| is_uncountable)
        };
        let declared = self.uncountables.iter().map(|(ending, _)| ending.as_str());
        UNCOUNTABLE
            .iter()
            .copied()
            .chain(declared)
            .any(|ending| ends_word(ending) && is_still_uncountable(ending))
    }

    fn push_capitalized(&self, word: &str, result: &mut String) {
        let is_lowercase = || !word.contains(|c: char| c.is_ascii_uppercase());
        match self
            .acronyms
            .iter()
            .find(|acronym| acronym.eq_ignore_ascii_case(word) && is_lowercase())
        {
            Some(acronym) => result.push_str(acronym),
            None => result.extend(word.char_indices().map(|(index, letter)| match index {
                0 => letter.to_ascii_uppercase(),
                _ => letter.to_ascii_lowercase(),
            })),
        }
    }

    /// Makes each acronym an ordinary word, so that its capitals do not split it.
    fn lower_acronyms(&self, name: String) -> String {
        if self.acronyms.is_empty() {
            return name;
        }
        let mut result = String::with_capacity(name.len() + 2);
        let mut rest = name.as_str();
        while let Some(letter) = rest.chars().next() {
            let fits = |acronym: &&Name| {
                let after = rest
                    .strip_prefix(acronym.as_str())
                    .filter(|_| !acronym.is_empty());
                after.is_some_and(|after| !after.starts_with(|c: char| c.is_ascii_lowercase()))
            };
            match self
                .acronyms
                .iter()
                .find(fits)
                .filter(|_| !result.ends_with('_'))
            {
                Some(acronym) => {
                    if result.ends_with(|c: char| c.is_ascii_alphanumeric()) {
                        result.push('_');
                    }
                    result.push_str(&acronym.to_lowercase());
                    rest = &rest[acronym.len()..];
                }
                None => {
                    result.push(letter);
                    rest = &rest[letter.len_utf8()..];
                }
            }
        }
        result
    }
}

impl Custom {
    fn pattern(rule: &Expr, replacement: &Expr) -> Option<Self> {
        let source = match rule {
            Expr::Regex(regex) => {
                let source: String = regex.parts.iter().map(Expr::text).collect::<Option<_>>()?;
                let flags = if regex.flags.contains('i') {
                    "(?i)"
                } else {
                    ""
                };
                format!("{flags}{}", source.replace("\\Z", "\\z"))
            }
            other => regex::escape(other.text()?),
        };
        let replacement = (0..10).fold(replacement.text()?.replace('$', "$$"), |text, group| {
            text.replace(&format!("\\{group}"), &format!("${{{group}}}"))
        });
        Some(Self::Pattern {
            pattern: Regex::new(&source).ok()?,
            replacement,
        })
    }

    fn apply(&self, word: &str) -> Option<String> {
        match self {
            Self::Irregular { other, wanted } => irregular(word, other, wanted),
            Self::Pattern {
                pattern,
                replacement,
            } => pattern
                .is_match(word)
                .then(|| pattern.replace(word, replacement).into_owned()),
        }
    }
}

/// Makes a word that ends in either form end in `wanted`, keeping the case of that form's initial.
fn irregular(word: &str, other: &str, wanted: &str) -> Option<String> {
    let stem = without(word, wanted).or_else(|| without(word, other))?;
    let mut letters = wanted.chars();
    let initial = letters.next()?;
    let is_capital = word[stem.len()..].starts_with(char::is_uppercase);
    let initial = if is_capital {
        initial.to_ascii_uppercase()
    } else {
        initial.to_ascii_lowercase()
    };
    Some(format!("{stem}{initial}{}", letters.as_str()))
}

/// `word` without `ending`, in any letter case.
fn without<'a>(word: &'a str, ending: &str) -> Option<&'a str> {
    let (stem, end) = word.split_at_checked(word.len().checked_sub(ending.len())?)?;
    end.eq_ignore_ascii_case(ending).then_some(stem)
}

/// The part of `word` that `rule` replaces.
fn locate((stem, endings, _): &Rule, word: &str) -> Option<Range<usize>> {
    endings.iter().find_map(|ending| {
        let end = if let Opens(opening) = stem {
            opening.len() + ending.len()
        } else {
            word.len()
        };
        let before = without(word.get(..end)?, ending)?;
        let fits = match stem {
            Any => true,
            Ends(stems) => stems.iter().any(|stem| without(before, stem).is_some()),
            Is(stems) => stems.iter().any(|stem| before.eq_ignore_ascii_case(stem)),
            Opens(opening) => before.eq_ignore_ascii_case(opening),
            Not(letters) => before.ends_with(|c: char| !letters.contains(c.to_ascii_lowercase())),
        };
        fits.then_some(before.len()..end)
    })
}

/// What must come before, the endings that are replaced, and their replacement.
type Rule = (Stem, &'static [&'static str], &'static str);

enum Stem {
    Any,
    Ends(&'static [&'static str]),
    Is(&'static [&'static str]),
    /// Opens the word, and anything may follow the ending.
    Opens(&'static str),
    /// Ends in a letter other than these.
    Not(&'static str),
}
use Stem::{Any, Ends, Is, Not, Opens};

const UNCOUNTABLE: &[&str] = &[
    "equipment",
    "fish",
    "information",
    "jeans",
    "money",
    "police",
    "rice",
    "series",
    "sheep",
    "species",
];

const IRREGULAR: &[(&str, &str)] = &[
    ("child", "children"),
    ("man", "men"),
    ("move", "moves"),
    ("person", "people"),
    ("sex", "sexes"),
    ("zombie", "zombies"),
];

/// The first rule that fits is used.
const PLURALS: &[Rule] = &[
    (Ends(&["quiz"]), &[""], "zes"),
    (Is(&["oxen"]), &[""], ""),
    (Is(&["ox"]), &[""], "en"),
    (Is(&["m", "l"]), &["ice", "ouse"], "ice"),
    (Ends(&["matr", "vert", "ind"]), &["ix", "ex"], "ices"),
    (
        Ends(&["x", "ch", "ss", "sh", "alias", "status"]),
        &[""],
        "es",
    ),
    (Not("aeiouy"), &["y"], "ies"),
    (Ends(&["qu"]), &["y"], "ies"),
    (Not("f"), &["fe"], "ves"),
    (Ends(&["l", "r"]), &["f"], "ves"),
    (Any, &["sis"], "ses"),
    (Ends(&["t", "i"]), &["a", "um"], "a"),
    (Ends(&["buffal", "tomat"]), &["o"], "oes"),
    (Ends(&["bu"]), &["s"], "ses"),
    (Ends(&["octop", "vir"]), &["i", "us"], "i"),
    (Is(&["ax", "test"]), &["is"], "es"),
    (Any, &["s", ""], "s"),
];

const SINGULARS: &[Rule] = &[
    (Ends(&["database"]), &["s"], ""),
    (Ends(&["quiz"]), &["zes"], ""),
    (Ends(&["matr"]), &["ices"], "ix"),
    (Ends(&["vert", "ind"]), &["ices"], "ex"),
    (Opens("ox"), &["en"], ""),
    (Ends(&["alias", "status", "bus"]), &["es", ""], ""),
    (Ends(&["octop", "vir"]), &["us", "i"], "us"),
    (Is(&["a"]), &["xis", "xes"], "xis"),
    (Ends(&["cris", "test"]), &["is", "es"], "is"),
    (Ends(&["shoe"]), &["s"], ""),
    (Ends(&["o", "x", "ch", "ss", "sh"]), &["es"], ""),
    (Is(&["m", "l"]), &["ice"], "ouse"),
    (Ends(&["m"]), &["ovies"], "ovie"),
    (Ends(&["s"]), &["eries"], "eries"),
    (Not("aeiouy"), &["ies"], "y"),
    (Ends(&["qu"]), &["ies"], "y"),
    (Ends(&["l", "r"]), &["ves"], "f"),
    (Ends(&["tive", "hive"]), &["s"], ""),
    (Not("f"), &["ves"], "fe"),
    (
        Ends(&[
            "analy", "ba", "diagno", "parenthe", "progno", "synop", "the",
        ]),
        &["sis", "ses"],
        "sis",
    ),
    (Ends(&["t", "i"]), &["a"], "um"),
    (Ends(&["n"]), &["ews"], "ews"),
    (Ends(&["ss"]), &[""], ""),
    (Any, &["s"], ""),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn english() {
        let inflector = Inflector::default();
        for (one, many) in [
            ("post", "posts"),
            ("Person", "People"),
            ("query", "queries"),
            ("fish", "fish"),
        ] {
            assert_eq!(inflector.pluralize(one), many);
            assert_eq!(inflector.singularize(many), one);
        }
        assert_eq!(inflector.classify("public.order_statuses"), "OrderStatus");
        assert_eq!(
            inflector.underscore("Admin::HTMLPage2Go"),
            "admin/html_page2_go"
        );
    }

    #[test]
    fn a_project_adds_rules_for_english_only() {
        let mut inflector = Inflector::default();
        inflector.learn(&Ruby::parse(
            "ActiveSupport::Inflector.inflections do |inflect|
               inflect.acronym 'ORM'
               inflect.irregular 'fish', 'fishes'
               inflect.uncountable %w[staff]
               inflect.plural(/(criteri)on$/i, '\\1a')
             end
             ActiveSupport::Inflector.inflections(:es) { |inflect| inflect.irregular 'post', 'postes' }",
        ));
        assert_eq!(inflector.camelize("orm/private"), "ORM::Private");
        assert_eq!(inflector.underscore("ORM::Private"), "orm/private");
        let plurals = ["fish", "staff", "criterion", "post"].map(|word| inflector.pluralize(word));
        assert_eq!(plurals, ["fishes", "staff", "criteria", "posts"]);
    }
}
