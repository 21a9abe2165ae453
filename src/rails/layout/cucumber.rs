//! Finds the folders and files that belong to Cucumber or Turnip.
//!
//! A folder belongs to them as a whole only if it holds nothing else. Otherwise its features and its
//! steps are taken one by one, so that the source or the specs beside them stay what they are.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;

use super::{file_name, find::folder_before, folder, is_feature};

/// Where Cucumber looks for its profiles, below the application's root.
pub const PROFILES: [&str; 6] = [
    "cucumber.yml",
    "cucumber.yaml",
    ".config/cucumber.yml",
    ".config/cucumber.yaml",
    "config/cucumber.yml",
    "config/cucumber.yaml",
];

/// How the files end that show a folder to hold the product's source.
#[rustfmt::skip]
const SOURCE: [&str; 13] = [
    ".coffee", ".css", ".erb", ".haml", ".js", ".jsx", ".rb", ".scss", ".slim", ".svelte", ".ts", ".tsx", ".vue",
];

/// The folders in which Cucumber, Turnip and Spinach keep their Ruby.
const STEP_FOLDERS: [&str; 3] = ["step_definitions/", "steps/", "support/"];

/// Each place is a folder with its final slash, or a file.
pub fn places<'a>(paths: impl Iterator<Item = &'a str>, app: &str) -> Vec<String> {
    let is_ours = |path: &&str| {
        let foreign = ["vendor/", "node_modules/"];
        foreign
            .into_iter()
            .all(|name| folder_before(path, name).is_none())
    };
    let mut paths: Vec<_> = paths.filter(is_ours).collect();
    paths.sort_unstable();
    let mut places = BTreeSet::from([format!("{app}features/")]);
    let mut mixed_folders = BTreeSet::new();
    for &path in &paths {
        let is_telling =
            is_feature(path) || path.ends_with(".rb") && path.contains("step_definitions/");
        if !is_telling || is_within(&places, path) {
            continue;
        }
        let named = path
            .find("features/")
            .map(|start| &path[..start + "features/".len()]);
        let home = named
            .or(folder_before(path, "step_definitions/").filter(|home| !is_shared(home, app)))
            .unwrap_or(folder(path));
        if !mixed_folders.contains(home)
            && !is_shared(home, app)
            && !holds_other_work(under(&paths, home), home)
        {
            places.insert(home.to_owned());
        } else {
            mixed_folders.insert(home);
            places.insert(path.to_owned());
        }
    }
    // Turnip's steps, and those beside features in a folder of specs, are apart from the features.
    for tests in ["spec/", "test/", "turnip/"].map(|name| format!("{app}{name}")) {
        let files = under(&paths, &tests);
        if files.iter().any(|path| is_feature(path)) {
            let steps = files
                .iter()
                .filter(|path| holds_steps(path) && !is_within(&places, path));
            let steps: Vec<_> = steps.map(|&path| path.to_owned()).collect();
            places.extend(steps);
        }
    }
    places.into_iter().collect()
}

/// The paths that the profiles of `cucumber.yml` load with `--require`. The file is ERB within
/// YAML, so only its text is searched.
pub fn required_paths(profiles: &str) -> impl Iterator<Item = &str> {
    static REQUIRE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"[\s"'\[](?:--require[\s="',]+|-r[\s"',]*)(?:\./)?([[:word:]./-]+)"#)
            .expect("the pattern is valid")
    });
    let lines = profiles
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'));
    lines
        .flat_map(|line| REQUIRE.captures_iter(line))
        .filter_map(|found| Some(found.get(1)?.as_str().trim_end_matches('/')))
}

/// Whether a folder holds more than Cucumber's files in any project.
pub fn is_shared(folder: &str, app: &str) -> bool {
    app.starts_with(folder)
        || ["spec", "test", "app", "lib"].contains(&file_name(folder.trim_end_matches('/')))
}

/// Whether the files of the folder `home` include specs, or source and no step definitions.
fn holds_other_work(files: &[&str], home: &str) -> bool {
    let is_source = |path: &&str| {
        let inner = &path[home.len()..];
        let is_steps = STEP_FOLDERS
            .into_iter()
            .any(|name| folder_before(inner, name).is_some());
        !is_steps
            && !path.ends_with("steps.rb")
            && SOURCE.into_iter().any(|ending| path.ends_with(ending))
    };
    let has_definitions = files.iter().any(|path| path.contains("step_definitions/"));
    files.iter().any(|path| is_spec(path)) || !has_definitions && files.iter().any(is_source)
}

/// Whether a file among specs holds steps, by its name or its folder.
fn holds_steps(path: &str) -> bool {
    let in_support = folder_before(path, "features/support/").is_some();
    let is_named = path.ends_with("_steps.rb") || file_name(path) == "turnip_helper.rb";
    let is_placed = in_support || folder_before(path, "steps/").is_some();
    path.ends_with(".rb") && !is_spec(path) && (is_named || is_placed)
}

fn is_spec(path: &str) -> bool {
    path.ends_with("_spec.rb") || path.ends_with("_test.rb")
}

fn is_within(places: &BTreeSet<String>, path: &str) -> bool {
    path.match_indices('/')
        .any(|(slash, _)| places.contains(&path[..=slash]))
}

/// Those of the sorted `paths` that are in `folder`.
fn under<'a, 'b>(paths: &'a [&'b str], folder: &str) -> &'a [&'b str] {
    let from_first = &paths[paths.partition_point(|path| *path < folder)..];
    &from_first[..from_first.partition_point(|path| path.starts_with(folder))]
}
