//! Compares two versions of a text by their lines, whatever their order.

use rustc_hash::FxHashMap;

/// The trimmed lines of `these` that `those` lacks, or has less often.
pub fn lines_only_in<'a>(these: &'a str, those: &str) -> Vec<&'a str> {
    let mut counts: FxHashMap<&str, i32> = FxHashMap::default();
    those
        .lines()
        .for_each(|line| *counts.entry(line.trim()).or_default() += 1);
    let is_extra = |line: &&str| {
        counts
            .get_mut(*line)
            .is_none_or(|count| std::mem::replace(count, *count - 1) <= 0)
    };
    these
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .filter(is_extra)
        .collect()
}
