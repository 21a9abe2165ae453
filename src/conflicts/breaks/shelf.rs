//! Sorts files by what they may define, so that a question reads only the files that can answer it.

use crate::{
    rails::{
        layout::{self, Area, Layout},
        view_name,
    },
    syntax::outline::{Defined, Definition, Format},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shelf {
    /// Ruby that the application may load.
    Code,
    Views,
    /// Routes, and the inflections that shape them.
    Routes,
    Locales,
    Schema,
    Migrations,
    /// What tests share: helpers, factories and step definitions.
    Support,
    Fixtures,
    /// Tests and seeds, whose definitions no other file uses.
    Tests,
    Gems,
}

impl Shelf {
    pub const COUNT: usize = Self::Gems as usize + 1;

    /// The shelf of `path`, and how to read it unless only its path matters. `None` for a file that the
    /// search has no use for. Of the locale files, only those that may hold `language` are read.
    pub fn of(path: &str, layout: &Layout, language: &str) -> Option<(Self, Option<Format>)> {
        let (_, inner) = layout.split(path)?;
        let extension = path.rsplit('.').next()?;
        let is_generator_template = inner.starts_with("lib/") && inner.contains("/templates/");
        if is_generator_template || inner.starts_with("vendor/") || path.contains("node_modules/") {
            return None;
        }
        let (shelf, format) = match (layout.area(path), extension) {
            (Area::View, "erb" | "rhtml") => (Self::Views, Format::Erb),
            (Area::View, "haml") => (Self::Views, Format::Haml),
            (Area::View, "slim") => (Self::Views, Format::Slim),
            (Area::View, "jbuilder" | "builder" | "ruby") => (Self::Views, Format::Ruby),
            (Area::View, _) => return Some((Self::Views, None)),
            (Area::Routes, "rb") => (Self::Routes, Format::Ruby),
            (Area::Config, "rb") if path.contains("inflections") => (Self::Routes, Format::Ruby),
            (Area::Locale, "yml" | "yaml") if may_hold(inner, language) => {
                (Self::Locales, Format::Locale)
            }
            (Area::Schema, "rb") => (Self::Schema, Format::DatabaseRuby),
            (Area::Schema, _) => (Self::Schema, Format::Sql),
            (Area::Migration, "rb") if inner.starts_with("db/migrate/") => {
                (Self::Migrations, Format::DatabaseRuby)
            }
            (Area::Migration, "rb") => (Self::Tests, Format::Ruby),
            (Area::Gemfile, _) => (Self::Gems, Format::Gems),
            (Area::Feature, _) => (Self::Tests, Format::Gherkin),
            (Area::Test, _) if path.contains("/fixtures/files/") => {
                return Some((Self::Fixtures, None));
            }
            (Area::Test, "yml") if path.contains("/fixtures/") => {
                (Self::Fixtures, Format::Fixtures)
            }
            (Area::Test, _) if path.contains("/fixtures/") => return None,
            (Area::Test, "rb") if path.ends_with("_spec.rb") || path.ends_with("_test.rb") => {
                (Self::Tests, Format::Examples)
            }
            (Area::Test | Area::TestSupport | Area::Steps, "rb") => {
                (Self::Support, Format::TestRuby)
            }
            (_, "rb" | "rake") => (Self::Code, Format::Ruby),
            _ => return None,
        };
        Some((shelf, Some(format)))
    }

    /// What a file on this shelf defines by its path alone.
    pub fn definition_by_path(self, path: &str) -> Option<Definition> {
        let (name, owner, what) = match self {
            Self::Views if layout::file_name(path).starts_with('_') => {
                (view_name(path)?, "", Defined::Partial)
            }
            Self::Views => (view_name(path)?, "", Defined::View),
            Self::Fixtures => (
                path.split_once("/fixtures/files/")?.1,
                "",
                Defined::FixtureFile,
            ),
            Self::Migrations => {
                let (version, _) = layout::file_name(path).split_once('_')?;
                version.parse::<u64>().ok()?;
                (version, layout::folder(path), Defined::Migration)
            }
            _ => return None,
        };
        Some(Definition::new(name, owner, what, 1))
    }
}

/// False for a locale file that is named for another language than `language` or English, its usual fallback.
fn may_hold(path: &str, language: &str) -> bool {
    let is_language = |part: &&str| {
        let code = part.split(['-', '_']).next().unwrap_or(part);
        code.len() == 2
            && !["ui", "db", "js", "ai", "go"].contains(&code)
            && (part.len() == 2 || part.contains(char::is_uppercase))
    };
    let mut languages = path.split(['/', '.']).filter(is_language).peekable();
    languages.peek().is_none() || languages.any(|named| named == language || named == "en")
}
