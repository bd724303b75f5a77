//! Compares a project with its index, by size and time, without reading a file.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Result, ensure};
use neuralmind_runtime::wit::index::File;
use neuralmind_scan::{self as scan, SkipReason, Stat};

use super::Scope;

/// Ten times the Linux kernel. The index's links are worked out in the guest's 32-bit memory.
const MAX_FILES: usize = 1_000_000;

/// What a build has to look at.
pub struct Plan<'a> {
    /// Known files that have not been touched.
    pub settled: Vec<&'a File>,
    /// Files that are new or may have changed, sorted by path.
    pub suspects: Vec<Suspect<'a>>,
    /// Known files that are no longer there.
    pub gone: Vec<&'a File>,
}

/// A file to read.
pub struct Suspect<'a> {
    /// As it is now.
    pub entry: Stat,
    /// As the index has it.
    pub known: Option<&'a File>,
}

impl<'a> Plan<'a> {
    /// `edited` files are suspects whatever their size and time.
    pub fn make(root: &Path, scope: Scope, known: &'a [File], edited: &[String]) -> Result<Self> {
        Self::of(scan::walk(root)?, root, scope, known, edited)
    }

    /// Like [`make`](Self::make), from a walk that has been made.
    #[doc(hidden)]
    pub fn of(
        entries: Vec<Stat>,
        root: &Path,
        scope: Scope,
        known: &'a [File],
        edited: &[String],
    ) -> Result<Self> {
        ensure!(
            entries.len() <= MAX_FILES,
            "{} has {} files, and the limit is {MAX_FILES}; list some folders in .neuralmindignore",
            root.display(),
            entries.len(),
        );
        let mut known: HashMap<_, _> =
            known.iter().map(|file| (file.path.as_str(), file)).collect();
        let edited: HashSet<_> = edited.iter().collect();
        let (mut settled, mut suspects) = (Vec::new(), Vec::new());
        for entry in entries.into_iter().filter(|entry| scope.includes(&entry.path)) {
            match known.remove(entry.path.as_str()) {
                // A change of permissions changes neither size nor time.
                Some(file)
                    if (file.size, file.modified) == (entry.size, entry.modified)
                        && file.skipped != Some(SkipReason::Unreadable)
                        && !edited.contains(&file.path) =>
                {
                    settled.push(file)
                }
                known => suspects.push(Suspect { entry, known }),
            }
        }
        Ok(Self { settled, suspects, gone: known.into_values().collect() })
    }

    /// How many files really differ. Reads the suspects that the index knows.
    pub fn differences(&self, root: &Path) -> usize {
        self.differing(root).count()
    }

    /// The paths of those files.
    pub fn differing(&self, root: &Path) -> impl Iterator<Item = &str> {
        let differs = |suspect: &&Suspect| {
            suspect.known.is_none_or(|known| {
                scan::read(root, &suspect.entry).map(|text| text.digest)
                    != known.skipped.map_or(Ok(known.digest), Err)
            })
        };
        let changed = self.suspects.iter().filter(differs).map(|suspect| &*suspect.entry.path);
        self.gone.iter().map(|file| &*file.path).chain(changed)
    }
}
