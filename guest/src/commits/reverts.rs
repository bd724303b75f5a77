//! Which commits are undone.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::CachedCommit;
use super::lines::is_number;
use crate::table;

/// The reverts that are in force. One that is itself reverted undoes nothing.
pub struct Reverts<'a> {
    /// By the id of what is undone, which is abbreviated at will if that commit is not cached.
    undoers: FxHashMap<&'a str, &'a str>,
}

impl<'a> Reverts<'a> {
    /// `commits` are newest first, but for merges, which may come after the rest.
    pub fn among(commits: &'a [CachedCommit]) -> Self {
        let targets = targets(commits);
        // A revert is settled once all those that aim at it are.
        let mut unsettled = vec![0u32; commits.len()];
        targets.iter().flatten().for_each(|&target| unsettled[target] += 1);
        let mut settled: Vec<_> = (0..commits.len()).filter(|&at| unsettled[at] == 0).collect();
        let mut undoers = FxHashMap::default();
        while let Some(at) = settled.pop() {
            let CachedCommit { id, reverts, .. } = &commits[at];
            if !undoers.contains_key(&**id) {
                let cached = targets[at].iter().map(|&target| &commits[target].id);
                undoers.extend(cached.chain(reverts).map(|target| (&**target, &**id)));
            }
            for &target in &targets[at] {
                unsettled[target] -= 1;
                settled.extend((unsettled[target] == 0).then_some(target));
            }
        }
        Self { undoers }
    }

    /// The commit that undid the one with this whole `id`.
    pub fn undoer(&self, id: &str) -> Option<&'a str> {
        (1..=id.len()).find_map(|end| self.undoers.get(id.get(..end)?)).copied()
    }
}

/// For each commit, the places of those that it reverts.
fn targets(commits: &[CachedCommit]) -> Vec<Vec<usize>> {
    let places: BTreeMap<&str, usize> = commits.iter().map(|it| &*it.id).zip(0..).collect();
    let place = |id: &String| {
        places.range(&**id..).next().and_then(|(found, at)| found.starts_with(id).then_some(*at))
    };
    let mut targets = vec![Vec::new(); commits.len()];
    let mut titles = FxHashMap::default();
    for (at, commit) in commits.iter().enumerate().rev() {
        targets[at].extend(commit.reverts.iter().filter_map(place));
        // A rebase changes ids, and a forge's revert may name none: the title is then all there is.
        if targets[at].is_empty() {
            targets[at].extend(commit.reverts_title.and_then(|title| titles.get(&title)));
        }
        titles.insert(commit.title, at);
    }
    targets
}

/// The hash of a title. A revert's quotation may lack the number that a forge added to it.
pub fn title_key(title: &str) -> u64 {
    let numbered = title.trim_end().strip_suffix(')').and_then(|rest| rest.rsplit_once(" ("));
    let bare = numbered.filter(|(_, end)| end.strip_prefix(['#', '!']).is_some_and(is_number));
    table::key(bare.map_or(title.trim_end(), |(bare, _)| bare))
}

/// The [key](title_key) of the title that `message` says it reverts.
pub fn quoted_title(message: &str) -> Option<u64> {
    let title = message.lines().next()?;
    let quoted = |verb: &str| Some(title.strip_prefix(verb)?.rsplit_once('"')?.0);
    let reapplied = || quoted("Reapply \"").map(|it| title_key(&format!("Revert \"{it}\"")));
    // As `revert.reference` writes it: `This reverts commit ID (TITLE, DATE).`
    let referred = || {
        let line = message.lines().find_map(|line| line.strip_prefix("This reverts commit "))?;
        Some(line.split_once(" (")?.1.strip_suffix(").")?.rsplit_once(", ")?.0)
    };
    quoted("Revert \"").or_else(referred).map(title_key).or_else(reapplied)
}
