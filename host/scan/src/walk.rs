//! Lists a project's files. Links are never followed.

use std::fs::{self, DirEntry, Metadata};
use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use neuralmind_common::path::is_valid;
use neuralmind_runtime::clock;
use rayon::prelude::*;

use crate::rules::{Folder, Rules};

/// Keeps the walk's recursion within a thread's stack.
const MAX_DEPTH: usize = 64;

/// A regular file in a project.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stat {
    /// From the project's root, joined by `/`.
    pub path: String,
    /// In bytes.
    pub size: u64,
    /// In nanoseconds since the Unix epoch.
    pub modified: u64,
}

impl Stat {
    fn new(path: String, metadata: &Metadata) -> Self {
        Self { path, size: metadata.len(), modified: metadata.modified().map_or(0, clock::nanos) }
    }
}

/// Every file under `root` that is not ignored, sorted by path.
///
/// # Errors
/// If `root` cannot be listed or its `.neuralmind.yaml` is invalid. A subfolder that cannot be
/// listed is passed over.
pub fn walk(root: &Path) -> Result<Vec<Stat>> {
    let cannot_list = || format!("cannot list {}; check the folder's permissions", root.display());
    let root = dunce::canonicalize(root).with_context(cannot_list)?;
    let listing = list(&root).with_context(cannot_list)?;
    let rules = Rules::new(&root, None)?;
    let top = rules.top(&|name| holds(&listing, name));
    let mut entries = visit(&rules, &top, listing, 0);
    entries.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    Ok(entries)
}

/// The regular file at `path`, whether or not it is ignored; none if a link leads to it.
pub fn stat(root: &Path, path: &str) -> Option<Stat> {
    if !is_valid(path) || !is_relative_on_this_system(path) {
        return None;
    }
    let metadata = fs::symlink_metadata(root.join(path)).ok().filter(Metadata::is_file)?;
    let is_folder = |end| fs::symlink_metadata(root.join(&path[..end])).is_ok_and(|at| at.is_dir());
    let is_direct = path.match_indices('/').all(|(end, _)| is_folder(end));
    is_direct.then(|| Stat::new(path.to_owned(), &metadata))
}

/// Whether [`walk`] leaves out a file at `path`, which need not exist. This reads every ignore file
/// on the way there, and asks git about a path that one of them matches.
pub fn is_ignored(root: &Path, path: &str) -> bool {
    let is_kept = || {
        let root = dunce::canonicalize(root).ok()?;
        let rules = Rules::new(&root, Some(path)).ok()?;
        let mut folder = rules.top(&|name| root.join(name).symlink_metadata().is_ok());
        for (end, _) in path.match_indices('/') {
            let (inner, location) = (&path[..end], root.join(&path[..end]));
            let standing = rules.admit_folder(&folder, inner).filter(|_| !location.is_symlink())?;
            let has = |name: &str| location.join(name).symlink_metadata().is_ok();
            folder = rules.enter(&folder, inner, standing, &has)?;
        }
        Some(rules.admits_file(&folder, path))
    };
    !is_valid(path) || path.matches('/').count() > MAX_DEPTH || is_kept() != Some(true)
}

/// On Windows, `\` and `C:` would give a plain path another meaning.
fn is_relative_on_this_system(path: &str) -> bool {
    let parts = Path::new(path).components().map(|part| part.as_os_str());
    parts.eq(path.split('/').map(std::ffi::OsStr::new)) && !Path::new(path).has_root()
}

type Listing = Vec<(String, DirEntry)>;

fn list(folder: &Path) -> io::Result<Listing> {
    let named = |entry: DirEntry| Some((entry.file_name().into_string().ok()?, entry));
    let entries = fs::read_dir(folder)?.flatten().filter_map(named);
    Ok(entries.filter(|(name, _)| is_valid(name)).collect())
}

fn holds(listing: &Listing, name: &str) -> bool {
    listing.iter().any(|(listed, _)| listed == name)
}

fn visit(rules: &Rules, folder: &Folder, listing: Listing, depth: usize) -> Vec<Stat> {
    let (mut entries, mut subfolders) = (Vec::new(), Vec::new());
    for (name, entry) in listing {
        let Ok(kind) = entry.file_type() else { continue };
        let path = folder.child(&name);
        if kind.is_dir() && depth < MAX_DEPTH {
            subfolders.extend(rules.admit_folder(folder, &path).map(|standing| (path, standing)));
        } else if kind.is_file() && rules.admits_file(folder, &path) {
            entries.extend(entry.metadata().map(|metadata| Stat::new(path, &metadata)));
        }
    }
    let below = subfolders.into_par_iter().filter_map(|(path, standing)| {
        let listing = list(&rules.locate(&path)).ok()?;
        let inner = rules.enter(folder, &path, standing, &|name| holds(&listing, name))?;
        Some(visit(rules, &inner, listing, depth + 1))
    });
    entries.extend(below.collect::<Vec<_>>().into_iter().flatten());
    entries
}

#[cfg(test)]
mod tests;
