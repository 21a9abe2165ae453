//! What one file says, from its bytes alone. Nothing here knows of another file, or even a path.

pub mod gherkin;
pub mod line_diff;
pub mod locale;
pub mod outline;
mod packed;
pub mod patterns;
pub mod ruby;
pub mod template;
pub mod words;

use serde::{Deserialize, Serialize};

use self::{
    gherkin::Feature,
    locale::Locale,
    ruby::{Role, Ruby},
    template::Language,
};
use crate::{
    base::{diagnostic::Problem, text::with_line_feeds},
    syntax::words::{Bag, Term},
};

/// A short string, which needs no allocation.
pub type Name = compact_str::CompactString;

/// How to read a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Ruby,
    /// Step definitions, hooks, factories and other helpers of tests.
    TestRuby,
    /// A file of RSpec or Minitest.
    Examples,
    Erb,
    Haml,
    Slim,
    Gherkin,
    Locale,
    /// Only its words count.
    Text,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    pub content: Content,
    /// Every word of the text.
    pub words: Bag,
    /// The words of declared names, of a view's visible text, or a feature's steps by [`Term::of_step`].
    pub names: Bag,
    pub lines: u32,
    pub problems: Vec<Problem>,
    /// Whether this clone lacks the file's content, so that another may give another answer.
    #[serde(skip)]
    pub is_absent: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub enum Content {
    #[default]
    Unread,
    Text,
    /// A Ruby file, or the code of a view.
    Ruby(Ruby),
    Feature(Feature),
    /// With the words of each entry's text.
    Locale(Locale, Vec<Bag>),
}

impl Facts {
    pub fn extract(kind: Kind, text: &str) -> Self {
        // Editors on Windows, and old ones on the Mac, must not change what a string or a heredoc holds.
        let text = &with_line_feeds(text);
        let (content, names, problems) = match kind {
            Kind::Ruby => code(Ruby::parse(text)),
            Kind::TestRuby => code(Ruby::parse_test(text)),
            Kind::Examples => code(Ruby::parse_examples(text)),
            Kind::Erb => view(Language::Erb, text),
            Kind::Haml => view(Language::Haml, text),
            Kind::Slim => view(Language::Slim, text),
            Kind::Gherkin => feature(gherkin::parse(text)),
            Kind::Text => (Content::Text, Bag::default(), Vec::new()),
            Kind::Locale => {
                let locale = locale::parse(text);
                let texts = locale
                    .entries
                    .iter()
                    .map(|entry| Bag::of(&entry.text))
                    .collect();
                let problems = locale.problems.clone();
                (Content::Locale(locale, texts), Bag::default(), problems)
            }
        };
        Self {
            content,
            words: Bag::of(text),
            names,
            lines: text.lines().count() as u32,
            problems,
            is_absent: false,
        }
    }

    pub fn unread(why: String) -> Self {
        Self {
            problems: vec![Problem::new(1, why)],
            ..Self::default()
        }
    }

    /// Why the file, or the rest of a feature, was not read at all.
    pub fn why_unread(&self) -> Option<&Problem> {
        match &self.content {
            Content::Unread => self.problems.first(),
            Content::Feature(feature) => feature.cut_short.as_ref(),
            _ => None,
        }
    }

    pub fn ruby(&self) -> Option<&Ruby> {
        if let Content::Ruby(ruby) = &self.content {
            Some(ruby)
        } else {
            None
        }
    }

    pub fn feature(&self) -> Option<&Feature> {
        if let Content::Feature(feature) = &self.content {
            Some(feature)
        } else {
            None
        }
    }
}

fn code(ruby: Ruby) -> (Content, Bag, Vec<Problem>) {
    let methods = ruby.bodies.iter().filter_map(|body| {
        if let Role::Method { name, .. } = &body.role {
            Some(name)
        } else {
            None
        }
    });
    let names = methods
        .chain(ruby.scopes.iter().map(|scope| &scope.name))
        .flat_map(|name| words::terms(name))
        .collect();
    let problems = ruby.problems.clone();
    (Content::Ruby(ruby), names, problems)
}

fn view(language: Language, text: &str) -> (Content, Bag, Vec<Problem>) {
    let template = template::split(language, text);
    let ruby = Ruby::parse(&template.ruby);
    let visible = template
        .texts
        .iter()
        .map(|(_, text)| text)
        .chain(&template.names)
        .flat_map(|text| words::terms(text));
    let problems = [template.problems.clone(), ruby.problems.clone()].concat();
    (Content::Ruby(ruby), visible.collect(), problems)
}

fn feature(feature: Feature) -> (Content, Bag, Vec<Problem>) {
    let steps = feature
        .backgrounds
        .iter()
        .flat_map(|it| &it.steps)
        .chain(feature.scenarios.iter().flat_map(|it| &it.steps));
    let names = steps.flat_map(|step| Term::of_step(&step.text)).collect();
    let problems = feature.problems.clone();
    (Content::Feature(feature), names, problems)
}
