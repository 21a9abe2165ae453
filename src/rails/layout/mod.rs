//! Where a repository keeps its application and its tests, and so what each path is.

mod cucumber;
mod find;
mod path;

use path::is_template;
pub use path::{file_name, folder, holds_examples, is_feature, is_html_view, stem};

use crate::repo::config::PathPatterns;

/// Every folder here ends in a slash, and the repository's top is the empty string.
#[derive(Clone, Default)]
pub struct Layout {
    pub app: String,
    /// The application, and the engines and packs within it, deepest first.
    roots: Vec<String>,
    cucumber: Vec<String>,
    ignore: PathPatterns,
}

/// What a file is for.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub enum Area {
    Controller,
    Model,
    Helper,
    /// Other Ruby under `app/`.
    Service,
    Library,
    View,
    Asset,
    Routes,
    Locale,
    Config,
    Schema,
    Migration,
    Gemfile,
    Feature,
    /// Step definitions and the rest of Cucumber's Ruby.
    Steps,
    /// Factories and helpers that Cucumber shares with other tests.
    TestSupport,
    Test,
    Other,
}

impl Layout {
    pub fn is_ignored(&self, path: &str) -> bool {
        !self.ignore.is_empty() && self.ignore.is_match(path)
    }

    /// Whether `path` is in Cucumber's folder.
    pub fn is_cucumber(&self, path: &str) -> bool {
        self.cucumber.iter().any(|folder| path.starts_with(folder))
            || is_feature(path) && !path.contains('/')
    }

    /// Whether `path` belongs to the tests of any framework, with their helpers and fixtures.
    pub fn is_test(&self, path: &str) -> bool {
        let is_in_tests =
            |(_, inner): (&str, &str)| inner.starts_with("spec/") || inner.starts_with("test/");
        self.is_cucumber(path) || self.split(path).is_some_and(is_in_tests)
    }

    /// Whether `path` is one of the paper's application files: Ruby under `app/` and `lib/`, and HTML views.
    pub fn is_application(&self, path: &str) -> bool {
        let is_code = |rest: &str| rest.starts_with("app/") || rest.starts_with("lib/");
        (path.ends_with(".rb") || is_html_view(path))
            && self
                .roots
                .iter()
                .any(|root| path.strip_prefix(root.as_str()).is_some_and(is_code))
            && !self.is_ignored(path)
    }

    /// Splits `path` into the application, engine or pack that holds it, and the rest.
    pub fn split<'a>(&self, path: &'a str) -> Option<(&'a str, &'a str)> {
        self.roots
            .iter()
            .find(|root| path.starts_with(root.as_str()))
            .map(|root| path.split_at(root.len()))
    }

    pub fn area(&self, path: &str) -> Area {
        let is_ruby = path.ends_with(".rb");
        if self.is_cucumber(path) {
            return if is_feature(path) {
                Area::Feature
            } else if is_ruby {
                Area::Steps
            } else {
                Area::Other
            };
        }
        let Some((_, rest)) = self.split(path) else {
            return Area::Other;
        };
        let (top, inner) = rest.split_once('/').unwrap_or(("", rest));
        let second = inner.split('/').next().unwrap_or_default();
        match (top, second) {
            ("app" | "lib", _)
                if is_template(path) && !matches!(second, "assets" | "javascript") =>
            {
                Area::View
            }
            ("app", "controllers") if is_ruby => Area::Controller,
            ("app", "models") if is_ruby => Area::Model,
            ("app", "helpers") if is_ruby => Area::Helper,
            ("app", _) if is_ruby => Area::Service,
            ("app", "views") => Area::View,
            ("app" | "public", _) | ("lib" | "vendor", "assets") => Area::Asset,
            ("lib", _) => Area::Library,
            ("config", "routes.rb" | "routes") => Area::Routes,
            ("config", "locales") => Area::Locale,
            ("config", _) => Area::Config,
            ("db", "schema.rb" | "structure.sql") => Area::Schema,
            ("db", _) => Area::Migration,
            ("", "Gemfile" | "Gemfile.lock") => Area::Gemfile,
            ("factories", _) if is_ruby => Area::TestSupport,
            (
                "spec" | "test",
                "support" | "factories" | "factories.rb" | "fabricators" | "blueprints.rb",
            ) if is_ruby => Area::TestSupport,
            ("spec" | "test", _) => Area::Test,
            _ => Area::Other,
        }
    }
}

impl Area {
    /// Every area, in the order of their numbers. A model records their names.
    pub const ALL: [Self; 18] = [
        Self::Controller,
        Self::Model,
        Self::Helper,
        Self::Service,
        Self::Library,
        Self::View,
        Self::Asset,
        Self::Routes,
        Self::Locale,
        Self::Config,
        Self::Schema,
        Self::Migration,
        Self::Gemfile,
        Self::Feature,
        Self::Steps,
        Self::TestSupport,
        Self::Test,
        Self::Other,
    ];

    pub fn is_test_code(self) -> bool {
        matches!(self, Self::Steps | Self::TestSupport | Self::Test)
    }
}
