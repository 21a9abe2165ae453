//! Runs tree-sitter, which reuses what it can of another version of the same file.
//!
//! A team's branches hold many versions of a few long files, and those are three quarters of all that
//! a run parses. The earlier version only saves time: the tree is the one that the text has by itself.

use std::{
    cell::RefCell,
    hash::BuildHasher,
    sync::{Arc, LazyLock},
};

use itertools::Itertools;
use quick_cache::{Weighter, sync::Cache};
use rustc_hash::FxBuildHasher;
use similar::{Algorithm, DiffTag, capture_diff_slices};
use tree_sitter::{InputEdit, Parser, Point, Tree};

/// A shorter text is parsed too quickly for its tree to be worth keeping.
const SHORTEST_KEPT: usize = 2_000;
/// How much text is kept with its trees, which are some forty times as large.
const BYTES_KEPT: u64 = 1_200_000;
/// How many letters of its code a file is recognised by. They usually reach the name of its class.
const OPENING_LETTERS: usize = 80;

struct Version {
    text: String,
    tree: Tree,
}

/// The latest version of a file, or `None` while only one has been seen. Most files have no second
/// version, and their trees would only take memory.
type Latest = Option<Arc<Version>>;

#[derive(Clone)]
struct ByLength;

impl Weighter<u64, Latest> for ByLength {
    fn weight(&self, _: &u64, latest: &Latest) -> u64 {
        latest
            .as_ref()
            .map_or(size_of::<Latest>(), |version| version.text.len()) as u64
    }
}

pub fn parse(text: &str) -> Tree {
    static LATEST: LazyLock<Cache<u64, Latest, ByLength>> = LazyLock::new(|| {
        let count = BYTES_KEPT as usize / (4 * SHORTEST_KEPT);
        Cache::with_weighter(count, BYTES_KEPT, ByLength)
    });
    if text.len() < SHORTEST_KEPT {
        return run_parser(text, None);
    }
    let opening = opening_of(text);
    let Some(latest) = LATEST.get(&opening) else {
        LATEST.insert(opening, None);
        return run_parser(text, None);
    };
    let revised = latest.and_then(|other| other.revised(text));
    let tree = revised.unwrap_or_else(|| run_parser(text, None));
    if !tree.root_node().has_error() {
        let (text, tree) = (text.to_owned(), tree.clone());
        LATEST.insert(opening, Some(Arc::new(Version { text, tree })));
    }
    tree
}

/// A hash that the versions of one file nearly always share. It leaves out comments, which many
/// files start with, and digits, which change at the top of every schema.
fn opening_of(text: &str) -> u64 {
    let code = text.lines().filter(|line| !line.starts_with('#'));
    let letters = code.flat_map(str::bytes).filter(u8::is_ascii_alphabetic);
    FxBuildHasher.hash_one(letters.take(OPENING_LETTERS).collect_vec())
}

fn run_parser(text: &str, edited: Option<&Tree>) -> Tree {
    thread_local! {
        static PARSER: RefCell<Parser> = RefCell::new({
            let mut parser = Parser::new();
            parser
                .set_language(&tree_sitter_ruby::LANGUAGE.into())
                .expect("the grammar suits the runtime");
            parser
        });
    }
    PARSER
        .with_borrow_mut(|parser| parser.parse(text, edited))
        .expect("nothing cancels a parse")
}

impl Version {
    /// The tree of `text`. `None` if it has an error, since recovery depends on what is reused.
    fn revised(&self, text: &str) -> Option<Tree> {
        let mut tree = self.tree.clone();
        if self.text == text {
            return Some(tree);
        }
        for edit in edits(&self.text, text) {
            tree.edit(&edit);
        }
        Some(run_parser(text, Some(&tree))).filter(|tree| !tree.root_node().has_error())
    }
}

/// The runs of lines that differ, each as an edit of the text that those before it have made.
fn edits(old: &str, new: &str) -> Vec<InputEdit> {
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect_vec());
    let (mut edits, mut start) = (Vec::new(), (0, Point::default()));
    for run in capture_diff_slices(Algorithm::Myers, &old, &new) {
        let new_end = place_after(start, &new[run.new_range()]);
        if run.tag() != DiffTag::Equal {
            let old_end = place_after(start, &old[run.old_range()]);
            edits.push(InputEdit {
                start_byte: start.0,
                old_end_byte: old_end.0,
                new_end_byte: new_end.0,
                start_position: start.1,
                old_end_position: old_end.1,
                new_end_position: new_end.1,
            });
        }
        start = new_end;
    }
    edits
}

/// The offset and the point at which `lines` end, if they begin at `start`.
fn place_after(start: (usize, Point), lines: &[&str]) -> (usize, Point) {
    lines.iter().fold(start, |(offset, point), line| {
        let point = match line.ends_with('\n') {
            true => Point::new(point.row + 1, 0),
            false => Point::new(point.row, point.column + line.len()),
        };
        (offset + line.len(), point)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every node's kind and place, in the order of a walk.
    fn nodes(tree: &Tree) -> Vec<(u16, tree_sitter::Range)> {
        let (mut found, mut pending) = (Vec::new(), vec![tree.root_node()]);
        while let Some(node) = pending.pop() {
            found.push((node.kind_id(), node.range()));
            pending.extend(node.children(&mut node.walk()));
        }
        found
    }

    #[test]
    fn a_revised_tree_is_the_one_that_the_text_has_by_itself() {
        #[rustfmt::skip]
        const STATEMENTS: [&str; 16] = [
            "save", "total = price -\n  discount", "  .where(a: 1)", "puts <<~TEXT\n  a #{b}\nTEXT",
            "send <<A, <<B\none\nA\ntwo\nB", "def a(b)\n  b / 2\nend", "=begin\nnote\n=end", "# a note",
            "it \"works\" do\n  visit root_path\nend", "list = %w[\n  a\n  b\n]", "", "a ? b : c",
            "if a\n  b\nelse\n  c\nend", "render json: {\n  a: 1,\n}", "[1, 2].sum", "x = \"é\n\"",
        ];
        let mut random = fastrand::Rng::with_seed(11);
        let mut compared = 0;
        for _ in 0..1500 {
            let statements = (0..12).map(|_| STATEMENTS[random.usize(..STATEMENTS.len())]);
            let old = statements.collect_vec().join("\n");
            let mut lines = old.lines().collect_vec();
            for _ in 0..random.usize(1..4) {
                let start = random.usize(..=lines.len());
                let end = (start + random.usize(..2)).min(lines.len());
                lines.splice(start..end, random.choice(STATEMENTS));
            }
            let (new, tree) = (lines.join("\n"), run_parser(&old, None));
            let version = Version { text: old, tree };
            if let Some(revised) = version
                .revised(&new)
                .filter(|_| !version.tree.root_node().has_error())
            {
                let alone = run_parser(&new, None);
                assert!(
                    nodes(&revised) == nodes(&alone),
                    "{}\n-- became --\n{new}",
                    version.text
                );
                compared += 1;
            }
        }
        assert!(compared > 300, "{compared}");
    }
}
