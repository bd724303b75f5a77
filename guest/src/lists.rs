//! Small steps over lists that the standard library lacks.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::Hash;

use rustc_hash::FxHashSet;

/// `items` in their order, each only where it first comes.
pub fn distinct<T: Copy + Eq + Hash>(items: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
    let mut seen = FxHashSet::default();
    items.filter(move |item| seen.insert(*item))
}

/// Each of `items` with how often it comes: the commonest first, and equals by name.
pub fn commonest<T: Ord>(items: impl Iterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts
}
