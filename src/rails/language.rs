//! Finds the language in which an application answers its tests, and the locale files that hold it.

use anyhow::Result;

use super::layout::{self, Layout};
use crate::{
    repo::{snapshot::Snapshot, workspace::Workspace},
    syntax::{
        Kind,
        ruby::{Expr, Ruby},
        words,
    },
};

/// Where `default_locale` may be set, in the order in which Rails runs them.
const SETTINGS: [&str; 4] = [
    "config/application.rb",
    "config/environment.rb",
    "config/environments/test.rb",
    "config/initializers/",
];

/// The last `default_locale` that the application sets, or else English.
pub fn default_language(
    workspace: &Workspace,
    snapshot: &Snapshot,
    layout: &Layout,
) -> Result<String> {
    let mut settings = Vec::new();
    for place in SETTINGS.map(|place| format!("{}{place}", layout.app)) {
        let first = snapshot
            .entries()
            .partition_point(|entry| *entry.path < *place);
        let entries = snapshot.entries()[first..]
            .iter()
            .take_while(|entry| entry.path.starts_with(&place));
        let scripts = entries.filter(|entry| entry.is_regular && entry.path.ends_with(".rb"));
        settings.extend(scripts.map(|entry| (entry.id, Kind::Text)));
    }
    // Finding a file's words is far cheaper than parsing it, and few of these files have the setting.
    let sign = words::phrase("default_locale");
    let texts = workspace.facts(&settings)?;
    let likely = settings
        .iter()
        .zip(&texts)
        .filter(|(_, text)| text.words.has_all(&sign));
    let likely: Vec<_> = likely.map(|((blob, _), _)| (*blob, Kind::Ruby)).collect();

    let mut language = "en".to_owned();
    for ruby in workspace
        .facts(&likely)?
        .iter()
        .filter_map(|facts| facts.ruby())
    {
        for body in &ruby.bodies {
            body.block.code.each_call(&mut |call| {
                if let ("default_locale=", [value]) = (call.name.as_str(), &call.arguments[..])
                    && let Some(name) = likely_text(constant_value(ruby, value).unwrap_or(value))
                {
                    name.clone_into(&mut language);
                }
            });
        }
    }
    Ok(language)
}

/// What is assigned to `expr`, if it is a constant of the same file.
fn constant_value<'a>(ruby: &'a Ruby, expr: &Expr) -> Option<&'a Expr> {
    let name = expr.class_name()?;
    let assignment = ruby
        .assignments
        .iter()
        .find(|assignment| assignment.name == name)?;
    Some(&assignment.value)
}

/// The text that `expr` gives when no environment variable is set.
fn likely_text(expr: &Expr) -> Option<&str> {
    let Expr::Call(call) = expr else {
        return expr.text();
    };
    match (call.name.as_str(), &call.arguments[..]) {
        ("freeze" | "to_s" | "to_sym", []) => likely_text(call.receiver.as_ref()?),
        ("fetch", [_, default]) | ("||", [default]) => likely_text(default),
        _ => None,
    }
}

/// Whether a locale file may hold `language`, from its path below the folder of locales or components.
///
/// It may if it is named for the language, as `devise.en.yml`, `en-US.yml` and `en/posts.yml` are,
/// or for none, as `models.yml` is.
pub fn may_be_in_language(path: &str, language: &str) -> bool {
    let (name, _extension) = path.rsplit_once('.').unwrap_or((path, ""));
    let mut parts = name.split(['/', '.']);
    parts.clone().any(|part| part == language)
        || language == "en" && ["en-US", "en-GB"].contains(&layout::stem(path))
        || !parts.any(looks_like_language)
            && !name.split(['/', '.', '_']).any(|part| part.len() == 2)
}

/// Such as `pt`, `ast`, `pt-BR` and `zh_Hant`.
fn looks_like_language(part: &str) -> bool {
    let code = part.split(['-', '_']).next().unwrap_or(part);
    (2..=3).contains(&code.len())
}
