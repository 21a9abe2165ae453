//! Finds the application, its engines and packs, and Cucumber's folders among the paths of a snapshot.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::{
    Area, Layout,
    cucumber::{self, is_shared},
    folder, is_feature,
};
use crate::{
    base::text::with_line_feeds,
    repo::{config::Config, git::Repo, snapshot::Snapshot, workspace::Workspace},
};

impl Layout {
    /// The layout of a snapshot, as the repository's configuration and the user's folder direct.
    pub fn of(workspace: &Workspace, snapshot: &Snapshot) -> Result<Self> {
        Self::find(snapshot.paths(), &workspace.config, &workspace.prefix)?
            .with_required_steps(&workspace.repo, snapshot)?
            .with_linked_tests(&workspace.repo, snapshot)
    }

    /// Finds the layout. Of several applications, the one that holds the folder `near` wins.
    pub fn find<'a>(
        paths: impl Iterator<Item = &'a str> + Clone,
        config: &Config,
        near: &str,
    ) -> Result<Self> {
        let is_kept = |path: &&str| config.ignore.is_empty() || !config.ignore.is_match(path);
        let all_paths = paths.clone();
        let paths = paths
            .filter(|path| path.ends_with(".rb") || is_feature(path))
            .filter(is_kept);
        let mut roots = BTreeSet::new();
        let mut applications = BTreeSet::new();
        for path in paths.clone() {
            let before = |marker| folder_before(path, marker).filter(|folder| !is_foreign(folder));
            roots.extend(before("app/").filter(|_| !is_feature(path)));
            if folder(path).ends_with("config/") {
                applications.extend(
                    ["config/application.rb", "config/environment.rb"]
                        .into_iter()
                        .find_map(before),
                );
                roots.extend(before("config/routes.rb"));
            }
        }
        // Packs and engines may have no application around them.
        let candidates = if applications.is_empty() {
            &roots
        } else {
            &applications
        };
        let best = candidates.iter().min_by_key(|root| {
            (
                !near.starts_with(**root),
                !folder_has_features(paths.clone(), root),
                root.len(),
            )
        });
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
                && applications
                    .iter()
                    .any(|other| !app.starts_with(other) && path.starts_with(other))
        };
        let inner = roots.iter().filter(|root| root.starts_with(&app));
        let mut roots: Vec<_> = inner
            .map(|root| (*root).to_owned())
            .chain([app.clone()])
            .collect();
        roots.sort_by(|a, b| (b.len(), b).cmp(&(a.len(), a)));
        roots.dedup();
        let cucumber = if config.features.is_empty() {
            cucumber::places(
                all_paths.filter(is_kept).filter(|path| !is_other_app(path)),
                &app,
            )
        } else {
            config.features.clone()
        };
        Ok(Self {
            app,
            roots,
            cucumber,
            ignore: config.ignore.clone(),
        })
    }

    /// Adds to Cucumber's folders those that `cucumber.yml` requires.
    fn with_required_steps(mut self, repo: &Repo, snapshot: &Snapshot) -> Result<Self> {
        let mut profiles = cucumber::PROFILES
            .into_iter()
            .filter_map(|name| snapshot.get(&format!("{}{name}", self.app)));
        let Some(profiles) = profiles.find(|entry| entry.is_regular) else {
            return Ok(self);
        };
        let Some(profiles) = repo.text(profiles.id)? else {
            return Ok(self);
        };
        for required in cucumber::required_paths(&with_line_feeds(&profiles)) {
            let path = format!("{}{required}", self.app);
            let (place, area) = if path.ends_with(".rb") {
                (path.clone(), self.area(&path))
            } else {
                (format!("{path}/"), self.area(&format!("{path}/steps.rb")))
            };
            // The application, its settings and the helpers that all tests share stay what they are.
            if matches!(area, Area::Library | Area::Test | Area::Other)
                && !is_shared(&place, &self.app)
            {
                self.cucumber.push(place);
            }
        }
        Ok(self)
    }

    /// Adds to Cucumber's folders what their symbolic links lead to, since git knows files by their real paths.
    pub fn with_linked_tests(mut self, repo: &Repo, snapshot: &Snapshot) -> Result<Self> {
        let mut links: Vec<_> = snapshot
            .entries()
            .iter()
            .filter(|entry| entry.is_link)
            .map(|entry| &*entry.path)
            .collect();
        while let Some(index) = links
            .iter()
            .position(|link| self.is_cucumber(&format!("{link}/")))
        {
            let Some(target) = snapshot.follow(repo, links.remove(index))? else {
                continue;
            };
            let target = if snapshot.get(&target).is_some() {
                target
            } else {
                target + "/"
            };
            let is_product =
                self.is_application(&target) || self.is_application(&format!("{target}/.rb"));
            if !is_product && !is_shared(&target, &self.app) {
                self.cucumber.push(target);
            }
        }
        Ok(self)
    }
}

/// The folder in which `path` goes on with `marker`.
pub(super) fn folder_before<'a>(path: &'a str, marker: &str) -> Option<&'a str> {
    let mut starts = path.match_indices(marker).map(|(start, _)| &path[..start]);
    starts.find(|before| before.is_empty() || before.ends_with('/'))
}

/// Whether a folder holds somebody else's code, or an application that exists only for tests.
fn is_foreign(folder: &str) -> bool {
    let foreign = [
        "vendor",
        "node_modules",
        "spec",
        "test",
        "tmp",
        "templates",
        "fixtures",
        "features",
    ];
    folder.split('/').any(|part| foreign.contains(&part))
}

fn folder_has_features<'a>(mut paths: impl Iterator<Item = &'a str>, folder: &str) -> bool {
    paths.any(|path| is_feature(path) && path.starts_with(folder))
}
