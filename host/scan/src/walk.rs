//! Lists a project's files. Links are never followed.

mod left_out;

use std::collections::BTreeSet;
use std::fs::{self, DirEntry, Metadata};
use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use neuralmind_common::path::is_valid;
use neuralmind_runtime::paths::is_too_wide;
use neuralmind_runtime::project::STATE_DIR;
use neuralmind_runtime::{Project, clock};
use rayon::prelude::*;

use self::left_out::LeftOut;
use crate::exclusions;
use crate::language_map::LanguageMap;
use crate::nesting::unlike_a_project;
use crate::notices::{Notice, Notices};
use crate::rules::{Folder, Learned, Rules, Standing, report_misplaced};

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
/// If `root` cannot be listed, or its `.neuralmindignore` or `.neuralmind.yaml` cannot be used. A
/// subfolder that cannot be listed is passed over.
pub fn walk(root: &Path) -> Result<Vec<Stat>> {
    Ok(Survey::of(root)?.files)
}

/// A [`walk`], with what else it found.
pub struct Survey {
    /// Sorted by path.
    pub files: Vec<Stat>,
    /// Warnings first.
    pub notices: Vec<Notice>,
    /// The languages that the project gives to extensions.
    pub languages: LanguageMap,
    learned: Learned,
}

impl Survey {
    /// Walks `root`, and writes nothing.
    pub fn of(root: &Path) -> Result<Self> {
        let cannot_list =
            || format!("cannot list {}; check the folder's permissions", root.display());
        let root = dunce::canonicalize(root).with_context(cannot_list)?;
        let listing = list(&root).with_context(cannot_list)?;
        let notices = Notices::default();
        let rules = Rules::new(&root, None, &notices)?;
        let names: Vec<_> = listing.iter().map(|(name, _)| name.as_str()).collect();
        report_misplaced(&root, &names, &notices);
        report_nesting(&root, &notices);
        let top = rules.top(&|name| holds(&listing, name));
        let left_out = LeftOut::default();
        let mut files = visit(&rules, &notices, &left_out, &top, listing, 0);
        files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        left_out.report(&root, &files, &notices);
        let languages = rules.languages.clone();
        let learned = rules.finish();
        Ok(Self { files, notices: notices.finish(), languages, learned })
    }

    /// For a build: stores the notices and what [`is_ignored`] goes by, and gives the files and the
    /// warnings.
    pub fn keep(self, project: &Project) -> Result<(Vec<Stat>, Vec<String>)> {
        self.learned.keep(project, &self.notices)?;
        let warnings = self.notices.iter().filter(|notice| !notice.is_remark);
        Ok((self.files, warnings.map(Notice::to_string).collect()))
    }
}

fn report_nesting(root: &Path, notices: &Notices) {
    let Some(reason) = unlike_a_project(root) else { return };
    let detail = format!("{reason}, and a session below it can be shown any of its files");
    let state = root.join(STATE_DIR);
    let fix = format!("if that is not meant, delete {} and build each project", state.display());
    if is_too_wide(root) { notices.warn(detail, fix) } else { notices.remark(detail, fix) }
}

/// The regular file at `path`, whether or not it is ignored; none if a link leads to it.
pub fn stat(root: &Path, path: &str) -> Option<Stat> {
    stat_among(root, path, &mut BTreeSet::new())
}

/// Like [`stat`], for several files. `folders` gathers those that were found to be no links.
pub fn stat_among(root: &Path, path: &str, folders: &mut BTreeSet<String>) -> Option<Stat> {
    if !is_valid(path) || !is_relative_on_this_system(path) {
        return None;
    }
    let metadata = fs::symlink_metadata(root.join(path)).ok().filter(Metadata::is_file)?;
    for folder in path.match_indices('/').map(|(end, _)| &path[..end]) {
        if !folders.contains(folder) {
            fs::symlink_metadata(root.join(folder)).ok().filter(Metadata::is_dir)?;
            folders.insert(folder.to_owned());
        }
    }
    Some(Stat::new(path.to_owned(), &metadata))
}

/// Whether [`walk`] leaves out a file at `path`, which need not exist. This reads every ignore file
/// on the way there, and asks git about a path that one of them matches. In a built project, git's
/// configuration counts as the last build found it.
pub fn is_ignored(root: &Path, path: &str) -> bool {
    let is_kept = || {
        let root = dunce::canonicalize(root).ok()?;
        let notices = Notices::default();
        let rules = Rules::new(&root, Some(path), &notices).ok()?;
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

fn visit(
    rules: &Rules,
    notices: &Notices,
    left_out: &LeftOut,
    folder: &Folder,
    listing: Listing,
    depth: usize,
) -> Vec<Stat> {
    let lose = |path: &str, cause: io::Error| {
        // It may have been deleted since its folder was listed.
        if cause.kind() != io::ErrorKind::NotFound {
            let fix = format!("mend that, or name it in {}", exclusions::FILE);
            notices.warn(format!("{path} is left out ({cause})"), fix);
        }
    };
    let (mut entries, mut subfolders) = (Vec::new(), Vec::new());
    for (name, entry) in listing {
        let path = folder.child(&name);
        if name == exclusions::FILE && depth > 0 {
            let fix = format!("move its rules to the {name} in the project's root");
            notices.warn(format!("{path} is not read"), fix);
        }
        match entry.file_type() {
            Ok(kind) if kind.is_dir() => {
                let standing = rules.admit_folder(folder, &path);
                if standing != Some(Standing::Source)
                    && rules.standing_in_source(folder, &path) == Some(Standing::Ignored)
                {
                    left_out.ignored(path.clone());
                }
                subfolders.extend(standing.map(|it| (path, it)));
            }
            Ok(kind) if kind.is_symlink() => {
                if rules.standing_in_source(folder, &path) == Some(Standing::Source) {
                    left_out.link(path);
                }
            }
            Ok(kind) if kind.is_file() && rules.admits_file(folder, &path) => {
                match entry.metadata() {
                    Ok(metadata) => entries.push(Stat::new(path, &metadata)),
                    Err(cause) => lose(&path, cause),
                }
            }
            Ok(_) => {}
            Err(cause) => lose(&path, cause),
        }
    }
    let below = subfolders.into_par_iter().filter_map(|(path, standing)| {
        let listed = match depth < MAX_DEPTH {
            true => list(&rules.locate(&path)),
            false => Err(io::Error::other(format!("it is over {MAX_DEPTH} folders deep"))),
        };
        let listing = match listed {
            Ok(listing) => listing,
            // Such as a container's volume, which is only entered for `include_ignored`.
            Err(_) if standing != Standing::Source => return None,
            Err(cause) => {
                lose(&format!("{path}/"), cause);
                return None;
            }
        };
        let inner = rules.enter(folder, &path, standing, &|name| holds(&listing, name))?;
        Some(visit(rules, notices, left_out, &inner, listing, depth + 1))
    });
    entries.extend(below.collect::<Vec<_>>().into_iter().flatten());
    entries
}

#[cfg(all(test, unix))]
mod against_git;
#[cfg(test)]
mod tests;
