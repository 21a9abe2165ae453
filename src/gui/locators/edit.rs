//! Shows edits as a diff, or writes them.

use std::{fs, io::Write, ops::Range, path::Path, rc::Rc};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use similar::TextDiff;
use tempfile::NamedTempFile;

use super::source::File;

/// Replaces a few characters: a locator, or a part of the call that takes it.
#[derive(Clone, Debug)]
pub struct Edit {
    pub file: Rc<File>,
    pub range: Range<usize>,
    pub text: String,
    /// Whether the file is as it was when the locator was recorded.
    pub is_as_recorded: bool,
}

impl Edit {
    /// Whether the two edits want different things for the same characters.
    pub fn clashes_with(&self, other: &Self) -> bool {
        let is_same = self.range == other.range && self.text == other.text;
        let overlaps = self.range.start < other.range.end && other.range.start < self.range.end;
        self.file.path == other.file.path && overlaps && !is_same
    }
}

/// The edits in the order of their places, each once.
pub fn in_order(edits: &[Edit]) -> Vec<&Edit> {
    let place = |edit: &&Edit| (edit.file.path.clone(), edit.range.start, edit.range.end);
    edits.iter().sorted_by_key(place).unique_by(place).collect()
}

/// Each file, with its text after the edits. No two edits may clash.
pub fn apply(edits: &[Edit]) -> Vec<(&File, String)> {
    let edited_text = |edits: &[&Edit]| {
        let old = &edits[0].file.text;
        let (mut new, mut copied) = (String::new(), 0);
        for edit in edits {
            new.extend([&old[copied..edit.range.start], &edit.text]);
            copied = edit.range.end;
        }
        new + &old[copied..]
    };
    in_order(edits)
        .chunk_by(|left, right| left.file.path == right.file.path)
        .map(|edits| (&*edits[0].file, edited_text(edits)))
        .collect()
}

/// A unified diff, for `git apply` or `patch -p1`.
pub fn diff(edits: &[Edit]) -> String {
    let one_file = |(file, new): (&File, String)| {
        // A tab tells `patch` where a name with spaces ends.
        let name = |side| {
            format!(
                "{side}/{}{}",
                file.path,
                if file.path.contains(' ') { "\t" } else { "" }
            )
        };
        TextDiff::from_lines(&file.text, &new)
            .unified_diff()
            .header(&name("a"), &name("b"))
            .to_string()
    };
    apply(edits).into_iter().map(one_file).collect()
}

/// Writes no file until every one is ready, and then replaces each in one step.
pub fn write(edits: &[Edit]) -> Result<()> {
    if let Some(edit) = edits.iter().find(|edit| !edit.is_as_recorded) {
        anyhow::bail!(
            "{} has changed since it was recorded, so nothing was written; leave out --write and apply the diff \
             yourself, or record again on the working version",
            edit.file.path
        );
    }
    let mut ready = Vec::new();
    for (file, new) in apply(edits) {
        let failure = || format!("cannot write {}, so nothing was written", file.path);
        ensure!(
            fs::read(&file.path).with_context(failure)? == file.text.as_bytes(),
            "{} changed while the tests ran, so nothing was written; run the repair again",
            file.path
        );
        let permissions = fs::metadata(&file.path)
            .with_context(failure)?
            .permissions();
        ensure!(
            !permissions.readonly(),
            "{} is read-only, so nothing was written",
            file.path
        );
        let draft = draft(Path::new(&file.path), &new).with_context(failure)?;
        draft
            .as_file()
            .set_permissions(permissions)
            .with_context(failure)?;
        ready.push((draft, &file.path));
    }
    for (draft, path) in ready {
        draft
            .persist(path)
            .with_context(|| format!("cannot replace {path}"))?;
    }
    Ok(())
}

/// Writes one of taiti's own files in one step, with its folder.
pub fn save(path: &Path, text: &str) -> Result<()> {
    let save = || {
        fs::create_dir_all(folder(path))?;
        draft(path, text)?.persist(path)?;
        anyhow::Ok(())
    };
    save().with_context(|| format!("cannot write {}", path.display()))
}

fn draft(path: &Path, text: &str) -> Result<NamedTempFile> {
    // Made as any file is, where a temporary one would be private to its owner.
    let mut draft =
        tempfile::Builder::new().make_in(folder(path), |path| fs::File::create_new(path))?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

fn folder(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit(path: &Path, old: &str, text: &str) -> Edit {
        let file = File::read(path).unwrap();
        let start = file.text.find(old).unwrap();
        Edit {
            file,
            range: start..start + old.len(),
            text: text.into(),
            is_as_recorded: true,
        }
    }

    #[test]
    fn only_the_locators_change_and_one_refusal_stops_every_file() {
        let folder = tempfile::tempdir().unwrap();
        let [a, b] = ["a", "b"].map(|name| folder.path().join(name));
        fs::write(&a, "\u{feff}one\r\ntwo  \r\nthree").unwrap();
        fs::write(&b, "four").unwrap();
        let edits = [
            edit(&a, "two", "2"),
            edit(&a, "one", "1"),
            edit(&a, "two", "2"),
            edit(&b, "four", "4"),
        ];

        fs::write(&b, "four!").unwrap();
        assert!(
            write(&edits)
                .unwrap_err()
                .to_string()
                .contains("changed while the tests ran")
        );
        assert_eq!(
            fs::read_to_string(&a).unwrap(),
            "\u{feff}one\r\ntwo  \r\nthree"
        );
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);

        write(&edits[..3]).unwrap();
        assert_eq!(fs::read_to_string(&a).unwrap(), "\u{feff}1\r\n2  \r\nthree");
    }
}
