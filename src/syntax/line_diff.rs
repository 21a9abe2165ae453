//! Compares two versions of a text by their lines, whatever their order and indentation.

use itertools::Itertools;
use rustc_hash::FxBuildHasher;

/// The trimmed lines of `these` that `those` lacks, or has less often, each with its number.
pub fn lines_only_in<'a>(these: &'a str, those: &str) -> Vec<(u32, &'a str)> {
    let these = these.lines().map(str::trim).collect_vec();
    let those = those.lines().map(str::trim).collect_vec();
    // The common start and end are set aside, so that a line which occurs twice is found where
    // the edit is.
    let is_same = |(one, other): &(&&str, &&str)| one == other;
    let start = these.iter().zip(&those).take_while(is_same).count();
    let (these, those) = (&these[start..], &those[start..]);
    let end = these
        .iter()
        .rev()
        .zip(those.iter().rev())
        .take_while(is_same)
        .count();

    let those = those[..those.len() - end].iter().copied();
    let mut unmatched = those.counts_with_hasher(FxBuildHasher);
    let mut found = Vec::new();
    for (number, &line) in (start as u32 + 1..).zip(&these[..these.len() - end]) {
        match unmatched.get_mut(line) {
            Some(count) if *count > 0 => *count -= 1,
            _ if line.is_empty() => {}
            _ => found.push((number, line)),
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_line_is_found_where_it_was_added() {
        assert_eq!(
            lines_only_in("a\nsave\n  b\nsave\n", "a\r\nb\r\nsave"),
            [(2, "save")]
        );
    }

    #[test]
    fn shuffling_lines_changes_nothing() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..200 {
            let mut lines = (0..random.usize(..12))
                .map(|_| random.u8(..4).to_string())
                .collect_vec();
            let before = lines.join("\n");
            random.shuffle(&mut lines);
            lines.insert(random.usize(..=lines.len()), "new".to_owned());
            let after = lines.join("\n");
            let added = lines_only_in(&after, &before)
                .into_iter()
                .map(|(_, line)| line);
            assert_eq!(added.collect_vec(), ["new"]);
            assert_eq!(lines_only_in(&before, &after), []);
        }
    }
}
