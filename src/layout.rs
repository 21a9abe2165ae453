//! Where a repository keeps its application and its tests, and so what each path is.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use globset::GlobSet;

use crate::{config::Config, git::Repo, snapshot::Snapshot};

/// Every folder here ends in a slash, and the repository's top is the empty string.
#[derive(Clone, Default)]
pub struct Layout {
    pub app: String,
    /// The application, and the engines and packs within it, deepest first.
    roots: Vec<String>,
    cucumber: Vec<String>,
    ignore: GlobSet,
}

/// What a file is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
    /// Finds the layout. Of several applications, the one that holds the folder `near` wins.
    pub fn find(snapshot: &Snapshot, config: &Config, near: &str) -> Result<Self> {
        let telling = snapshot.paths().filter(|path| path.ends_with(".rb") || is_feature(path));
        let paths = telling.filter(|path| config.ignore.is_empty() || !config.ignore.is_match(path));
        let mut roots = BTreeSet::new();
        let mut applications = BTreeSet::new();
        for path in paths.clone() {
            let before = |marker| folder_before(path, marker).filter(|folder| !is_foreign(folder));
            roots.extend(before("app/").filter(|_| !is_feature(path)));
            if folder(path).ends_with("config/") {
                applications
                    .extend(["config/application.rb", "config/environment.rb"].into_iter().find_map(before));
                roots.extend(before("config/routes.rb"));
            }
        }
        // Packs and engines may have no application around them.
        let candidates = if applications.is_empty() { &roots } else { &applications };
        let best = candidates
            .iter()
            .min_by_key(|it| (!near.starts_with(**it), !folder_has_features(paths.clone(), it), it.len()));
        let app = match (&config.app, best) {
            (Some(app), _) if roots.iter().any(|root| root.starts_with(app)) => app.clone(),
            (Some(app), _) => bail!(
                ".taiti.yml: `app` is `{app}`, which has no app/ folder or config/routes.rb; correct it"
            ),
            (None, Some(app)) => (*app).to_owned(),
            (None, None) => bail!(
                "this is no Rails repository: it has no config/routes.rb and no Ruby in an app/ folder. \
                 Run taiti in a Rails repository, or name one with -C"
            ),
        };
        let is_other_app = |path: &str| {
            !path.starts_with(&app)
                && applications.iter().any(|it| !app.starts_with(it) && path.starts_with(it))
        };
        let inner = roots.iter().filter(|root| root.starts_with(&app));
        let mut roots: Vec<_> = inner.map(|root| (*root).to_owned()).chain([app.clone()]).collect();
        roots.sort_by(|a, b| (b.len(), b).cmp(&(a.len(), a)));
        roots.dedup();
        let cucumber = if config.features.is_empty() {
            cucumber_folders(paths.filter(|path| !is_other_app(path)), &app)
        } else {
            config.features.clone()
        };
        Ok(Self { app, roots, cucumber, ignore: config.ignore.clone() })
    }

    /// Adds to Cucumber's folders what their symbolic links lead to, since git knows files by their real paths.
    pub fn with_linked_tests(mut self, repo: &Repo, snapshot: &Snapshot) -> Result<Self> {
        let mut links: Vec<_> =
            snapshot.entries().iter().filter(|it| it.is_link).map(|it| &*it.path).collect();
        while let Some(index) = links.iter().position(|link| self.is_cucumber(&format!("{link}/"))) {
            let Some(target) = snapshot.follow(repo, links.remove(index))? else { continue };
            let target = if snapshot.get(&target).is_some() { target } else { target + "/" };
            let is_product = self.is_application(&target) || self.is_application(&format!("{target}/.rb"));
            if !is_product && !is_shared(&target, &self.app) {
                self.cucumber.push(target);
            }
        }
        Ok(self)
    }

    pub fn is_ignored(&self, path: &str) -> bool {
        !self.ignore.is_empty() && self.ignore.is_match(path)
    }

    /// Whether `path` is in Cucumber's folder.
    pub fn is_cucumber(&self, path: &str) -> bool {
        self.cucumber.iter().any(|folder| path.starts_with(folder)) || is_feature(path) && !path.contains('/')
    }

    /// Whether `path` is one of the paper's application files: Ruby under `app/` and `lib/`, and HTML views.
    pub fn is_application(&self, path: &str) -> bool {
        let is_code = |rest: &str| rest.starts_with("app/") || rest.starts_with("lib/");
        (path.ends_with(".rb") || is_html_view(path))
            && self.roots.iter().any(|root| path.strip_prefix(root.as_str()).is_some_and(is_code))
            && !self.is_ignored(path)
    }

    /// Splits `path` into the application, engine or pack that holds it, and the rest.
    pub fn split<'a>(&self, path: &'a str) -> Option<(&'a str, &'a str)> {
        self.roots.iter().find(|root| path.starts_with(root.as_str())).map(|root| path.split_at(root.len()))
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
        let Some((_, rest)) = self.split(path) else { return Area::Other };
        let (top, inner) = rest.split_once('/').unwrap_or(("", rest));
        let second = inner.split('/').next().unwrap_or_default();
        match (top, second) {
            ("app" | "lib", _) if is_template(path) && !matches!(second, "assets" | "javascript") => {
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
            ("spec" | "test", "support" | "factories" | "factories.rb" | "fabricators" | "blueprints.rb")
                if is_ruby =>
            {
                Area::TestSupport
            }
            ("spec" | "test", _) => Area::Test,
            _ => Area::Other,
        }
    }
}

impl Area {
    pub fn is_test_code(self) -> bool {
        matches!(self, Self::Steps | Self::TestSupport)
    }
}

pub fn is_feature(path: &str) -> bool {
    path.ends_with(".feature")
}

pub fn file_name(path: &str) -> &str {
    &path[path.bytes().rposition(|byte| byte == b'/').map_or(0, |slash| slash + 1)..]
}

/// The folder of `path`, with its final slash.
pub fn folder(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}

/// `path` without any of its extensions.
pub fn stem(path: &str) -> &str {
    &path[..file_name(path).find('.').map_or(path.len(), |dot| folder(path).len() + dot)]
}

fn is_template(path: &str) -> bool {
    [".erb", ".haml", ".slim", ".rhtml"].iter().any(|extension| path.ends_with(extension))
}

/// ERB makes any kind of text, so it must say `html` or name no format. Haml and Slim make HTML unless they say otherwise.
fn is_html_view(path: &str) -> bool {
    const OTHER_FORMATS: [&str; 9] = ["js", "json", "xml", "text", "atom", "rss", "svg", "jst", "pdf"];
    let mut formats =
        file_name(path).split('.').skip(1).filter(|it| !["erb", "haml", "slim", "rhtml"].contains(it));
    let is_other = |format| path.ends_with(".erb") || OTHER_FORMATS.contains(&format);
    is_template(path) && (formats.clone().any(|it| it.starts_with("html")) || !formats.any(is_other))
}

/// The folder in which `path` goes on with `marker`.
fn folder_before<'a>(path: &'a str, marker: &str) -> Option<&'a str> {
    let mut starts = path.match_indices(marker).map(|(start, _)| &path[..start]);
    starts.find(|before| before.is_empty() || before.ends_with('/'))
}

/// Whether a folder holds somebody else's code, or an application that exists only for tests.
fn is_foreign(folder: &str) -> bool {
    let foreign = ["vendor", "node_modules", "spec", "test", "tmp", "templates", "fixtures", "features"];
    folder.split('/').any(|part| foreign.contains(&part))
}

fn folder_has_features<'a>(mut paths: impl Iterator<Item = &'a str>, folder: &str) -> bool {
    paths.any(|path| is_feature(path) && path.starts_with(folder))
}

fn cucumber_folders<'a>(paths: impl Iterator<Item = &'a str>, app: &str) -> Vec<String> {
    let mut folders = BTreeSet::from([format!("{app}features/")]);
    let is_ours =
        |path: &&str| folder_before(path, "vendor/").or(folder_before(path, "node_modules/")).is_none();
    for path in paths.filter(|path| is_feature(path) || path.contains("step_definitions/")).filter(is_ours) {
        let named = path.find("features/").map(|start| &path[..start + "features/".len()]);
        let found = named
            .or(folder_before(path, "step_definitions/").filter(|it| !is_shared(it, app)))
            .unwrap_or(folder(path));
        if !folders.iter().any(|known| path.starts_with(known)) {
            folders.insert(if is_shared(found, app) { path } else { found }.to_owned());
        }
    }
    folders.into_iter().collect()
}

/// Whether a folder holds more than Cucumber's files, so that what a task changes there must stay unseen.
fn is_shared(folder: &str, app: &str) -> bool {
    app.starts_with(folder)
        || ["spec", "test", "app", "lib"].contains(&file_name(folder.trim_end_matches('/')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_templates_that_make_html_are_html_views() {
        assert!(
            ["a.html.erb", "a.de.html.erb", "_a.erb", "a.haml", "a.mobile.haml"]
                .into_iter()
                .all(is_html_view)
        );
        assert!(!["a.js.erb", "a.svg.erb", "a.pdf.haml", "a.json.jbuilder"].into_iter().any(is_html_view));
    }
}
