//! Carries out a plan so that a kill at any point leaves whole files and a way back.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Context, Result, bail};

use super::{Plan, check_way_is_clear};
use crate::history::History;
use crate::lock::Lock;
use crate::origin::Origin;
use crate::scan::Scan;
use crate::text::one_line;
use crate::tracked::{MEMORIES, TEMPORARY_PREFIX, is_memory_file};
use crate::tree::{self, Change, Id};
use crate::{platform, snapshot};

/// The context of an error that came after files began to change.
#[derive(Debug)]
pub struct PartialRestore {
    /// The version that holds the state before the restore.
    pub before: Id,
}

impl fmt::Display for PartialRestore {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("the restore stopped part-way")
    }
}

impl Plan {
    /// Returns the version that holds the state before the restore.
    pub fn apply(&self, history: &History) -> Result<Id> {
        let home = history.home();
        // The memory tool's locks come first, so that waiting for them holds up no snapshot.
        let _memory_locks = self.lock_memory_files(home)?;
        let writer = history.lock()?;
        let staging = Staging::new(history.own_directory().join("staging"))?;
        let staged = self.stage(home, &staging.0)?;

        let before = snapshot::take(&writer, self.rules, &Origin::new("before restore"))?.head;
        let before = before.context("the history was deleted meanwhile; nothing was restored")?;
        // What is about to be replaced must be both in that version and what the plan showed.
        let recorded = history.tree(&before)?;
        let scan = Scan::full(home, self.rules);
        for now in [&recorded, &scan.tree] {
            if let Some(change) = tree::changes(&self.expected, &self.target.select(now)).first() {
                bail!(
                    "{} changed after the plan was made, so nothing was restored; \
                     run the command again to see the new plan",
                    one_line(&change.path)
                );
            }
        }
        check_way_is_clear(home, &scan, &self.changes)?;

        let origin = Origin::new(&format!("restore {}", self.summary));
        self.replace_files(home, &staged)
            .and_then(|()| snapshot::take(&writer, self.rules, &origin))
            .with_context(|| PartialRestore { before: before.clone() })?;
        Ok(before)
    }

    fn lock_memory_files(&self, home: &Path) -> Result<Vec<Lock>> {
        let lock = |change: &Change| {
            platform::create_private_directory(&home.join(MEMORIES))
                .with_context(|| format!("cannot create {MEMORIES} in {}", home.display()))?;
            Lock::acquire(&home.join(format!("{}.lock", change.path)))
        };
        self.changes.iter().filter(|change| is_memory_file(&change.path)).map(lock).collect()
    }

    /// Writes every new file out of sight, so that a full disk stops the restore before it starts.
    fn stage(&self, home: &Path, staging: &Path) -> Result<Vec<(PathBuf, &str)>> {
        let mut staged = Vec::new();
        for change in &self.changes {
            let Some(new) = &change.new else { continue };
            let path = staging.join(staged.len().to_string());
            let write = || {
                let mut file = fs::File::create(&path)?;
                file.write_all(change.sides(&self.contents).1)?;
                file.sync_all()?;
                let permissions = match fs::metadata(home.join(&change.path)) {
                    Ok(replaced) if change.old.is_some() => replaced.permissions(),
                    _ if is_memory_file(&change.path) => {
                        platform::owner_only(file.metadata()?.permissions())
                    }
                    _ => file.metadata()?.permissions(),
                };
                platform::set_permissions(&path, &permissions, new.executable)
            };
            write().with_context(|| {
                format!("cannot write {}; nothing was restored", path.display())
            })?;
            staged.push((path, change.path.as_str()));
        }
        Ok(staged)
    }

    fn replace_files(&self, home: &Path, staged: &[(PathBuf, &str)]) -> Result<()> {
        let removed =
            || self.changes.iter().filter(|change| change.new.is_none()).map(|change| &change.path);
        for path in removed() {
            fs::remove_file(home.join(path))
                .with_context(|| format!("cannot remove {}", one_line(path)))?;
        }
        for (source, path) in staged {
            move_into_place(source, &home.join(path))
                .with_context(|| format!("cannot write {}", one_line(path)))?;
        }
        // Directories that the removals emptied go too, but never `skills` or `memories`.
        let parents = removed().flat_map(|path| tree::parents(path).rev());
        for parent in parents.filter(|parent| parent.contains('/')) {
            let _ = fs::remove_dir(home.join(parent));
        }
        Ok(())
    }
}

/// A directory that starts empty, whatever a killed restore left there, and goes when dropped.
struct Staging(PathBuf);

impl Staging {
    fn new(path: PathBuf) -> Result<Self> {
        let _ = fs::remove_dir_all(&path);
        fs::create_dir(&path).with_context(|| format!("cannot create {}", path.display()))?;
        Ok(Self(path))
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

fn move_into_place(source: &Path, destination: &Path) -> io::Result<()> {
    let directory = destination.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(directory)?;
    if destination.is_dir() {
        remove_empty_directories(destination)?;
    }
    match fs::rename(source, destination) {
        // `skills` or `memories` is a mount of its own, as in a container.
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
            let copy = tempfile::Builder::new().prefix(TEMPORARY_PREFIX).tempfile_in(directory)?;
            fs::copy(source, copy.path())?;
            copy.as_file().sync_all()?;
            copy.persist(destination).map(drop).map_err(io::Error::from)
        }
        outcome => outcome,
    }
}

/// Fails, rather than delete it, on anything but a directory.
fn remove_empty_directories(directory: &Path) -> io::Result<()> {
    for entry in fs::read_dir(directory)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            remove_empty_directories(&entry.path())?;
        }
    }
    fs::remove_dir(directory)
}
