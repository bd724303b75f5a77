//! Tells of source that a walk passes over and a user may expect: linked folders and ignored clones.

use std::collections::VecDeque;
use std::fs;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use neuralmind_common::languages::{Kind, Language};
use neuralmind_common::path::{file_name, is_valid};

use super::Stat;
use crate::exclusions;
use crate::notices::{Notices, a_few};
use crate::rules::{checkout_at, is_cache, marks_a_cache};

/// How many links, and how many ignored folders, are looked at. Every build does this.
const MAX_CANDIDATES: usize = 100;
/// How many entries are looked at in each.
const MAX_ENTRIES: usize = 200;
/// How many entries are looked at in all of them.
const MAX_ALL_ENTRIES: usize = 2000;
/// Tools fill these, with clones too.
#[rustfmt::skip]
const FILLED_BY_TOOLS: &[&str] = &[
    "build", "_build", "target", "dist", "out", "deps", "_deps", "vendor", "Pods", "tmp", "venv",
];

/// Gathers candidates from the walk's threads.
#[derive(Default)]
pub struct LeftOut {
    links: Mutex<Vec<String>>,
    ignored: Mutex<Vec<String>>,
}

impl LeftOut {
    /// Takes a link that no rule names.
    pub fn link(&self, path: String) {
        self.links.lock().unwrap_or_else(PoisonError::into_inner).push(path);
    }

    /// Takes a folder that git ignores.
    pub fn ignored(&self, path: String) {
        self.ignored.lock().unwrap_or_else(PoisonError::into_inner).push(path);
    }

    /// `files` is the walk's result, sorted by path.
    pub fn report(self, root: &Path, files: &[Stat], notices: &Notices) {
        let mut probe = Probe { root, files, room: MAX_ALL_ENTRIES };
        let silence = format!("to hear no more of it, name it in {}", exclusions::FILE);
        let links: Vec<_> = first(self.links).filter(|path| probe.is_linked_source(path)).collect();
        if !links.is_empty() {
            notices.remark(
                format!("links are not followed, so the source in {} is left out", shown(&links)),
                format!(
                    "build the folder that a link leads to as a project of its own, or, {silence}"
                ),
            );
        }
        probe.room = MAX_ALL_ENTRIES;
        let ignored =
            first(self.ignored).filter(|path| !FILLED_BY_TOOLS.contains(&file_name(path)));
        let clones: Vec<_> = ignored.flat_map(|path| probe.clones(path)).collect();
        if !clones.is_empty() {
            notices.remark(
                format!("a nested clone that git ignores is left out: {}", shown(&clones)),
                format!("add it to `include_ignored` in .neuralmind.yaml, or, {silence}"),
            );
        }
    }
}

/// The shallowest paths, in a fixed order.
fn first(paths: Mutex<Vec<String>>) -> impl Iterator<Item = String> {
    let mut paths = paths.into_inner().unwrap_or_else(PoisonError::into_inner);
    paths.sort_by_cached_key(|path| (path.matches('/').count(), path.clone()));
    paths.into_iter().take(MAX_CANDIDATES)
}

fn shown(folders: &[String]) -> String {
    a_few(&folders.iter().map(|path| format!("{path}/")).collect::<Vec<_>>())
}

struct Probe<'a> {
    root: &'a Path,
    files: &'a [Stat],
    /// How many more entries may be listed.
    room: usize,
}

impl Probe<'_> {
    /// Whether the link at `path` leads to a folder of source that is not indexed.
    fn is_linked_source(&mut self, path: &str) -> bool {
        let link = self.root.join(path);
        let target = link.is_dir().then(|| dunce::canonicalize(link).ok()).flatten();
        let Some(target) = target.filter(|target| !self.root.starts_with(target)) else {
            return false;
        };
        // The project itself may be anywhere, even in a cache.
        let shared = self.root.iter().zip(&target).take_while(|(a, b)| a == b).count();
        let way: Vec<_> = target.iter().skip(shared).map(|it| it.to_string_lossy()).collect();
        if way.iter().any(|name| is_cache(name))
            || (target.starts_with(self.root) && self.is_indexed(&way.join("/")))
        {
            return false;
        }
        let (mut pending, floor) =
            (VecDeque::from([target]), self.room.saturating_sub(MAX_ENTRIES));
        while let Some(folder) = pending.pop_front().filter(|_| self.room > floor) {
            for (name, is_dir) in self.list(&folder) {
                if is_dir {
                    pending.push_back(folder.join(name));
                } else if Language::of(&name).is_some_and(|it| matches!(it.kind, Kind::Code(_))) {
                    return true;
                }
            }
        }
        false
    }

    /// The ignored folder `path` if it is a clone, or else the clones directly in it.
    fn clones(&mut self, path: String) -> Vec<String> {
        let location = self.root.join(&path);
        let mut folders = vec![path.clone()];
        if checkout_at(&location).is_none() {
            let inner = self.list(&location).into_iter().filter(|(_, is_dir)| *is_dir);
            folders = inner.map(|(name, _)| format!("{path}/{name}")).collect();
        }
        // A linked worktree is a copy of what is here, and a hidden folder is some tool's.
        folders.retain(|folder| {
            !folder.split('/').any(|name| name.starts_with('.'))
                && checkout_at(&self.root.join(folder)).is_some_and(|clone| !clone.is_linked())
                && !self.is_indexed(folder)
        });
        folders
    }

    /// Some of a folder's names, sorted, and whether each is a folder's. A cache has none.
    fn list(&mut self, folder: &Path) -> Vec<(String, bool)> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let named = |it: fs::DirEntry| {
            Some((it.file_name().into_string().ok()?, it.file_type().ok()?.is_dir()))
        };
        let mut names: Vec<_> =
            entries.take(self.room.min(MAX_ENTRIES)).filter_map(named).collect();
        self.room = self.room.saturating_sub(names.len() + 1);
        if names.iter().any(|(name, _)| marks_a_cache(name)) {
            return Vec::new();
        }
        names.retain(|(name, _)| is_valid(name) && !name.starts_with('.') && !is_cache(name));
        names.sort();
        names
    }

    fn is_indexed(&self, folder: &str) -> bool {
        let prefix = format!("{folder}/");
        let first = self.files.partition_point(|file| file.path < prefix);
        self.files.get(first).is_some_and(|file| file.path.starts_with(&prefix))
    }
}
