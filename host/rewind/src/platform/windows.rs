use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::UNIX_EPOCH;

use super::Stamp;

pub const HAS_EXECUTABLE_BIT: bool = false;

/// Characters that a file name from the history must not hold.
pub const RESERVED_IN_NAMES: &[char] = &['\0', '\\', ':'];

/// Directories have none: not every Windows file system dates a change to their entries.
pub fn stamp(metadata: &Metadata) -> Option<Stamp> {
    let since_epoch = metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
    let modified = (since_epoch.as_secs().try_into().ok()?, since_epoch.subsec_nanos().into());
    metadata.is_file().then_some(Stamp {
        size: metadata.len(),
        identity: 0,
        modified,
        changed: modified,
    })
}

pub struct Directory(PathBuf);

impl Directory {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self(path.to_owned()))
    }

    /// What [`stamp`] gives for `path`, without following a link.
    pub fn stamp(&self, path: &str) -> io::Result<Option<Stamp>> {
        Ok(stamp(&fs::symlink_metadata(self.0.join(path))?))
    }
}

pub fn is_executable(_: &Metadata) -> bool {
    false
}

pub fn set_permissions(path: &Path, base: &Permissions, _executable: bool) -> io::Result<()> {
    fs::set_permissions(path, base.clone())
}

/// Access follows from the Hermes home's own access list.
pub fn owner_only(permissions: Permissions) -> Permissions {
    permissions
}

pub fn create_private_directory(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

/// A lock belongs to one process here, so an open file would give the child nothing.
pub fn pass_to_child(_: File, _: &mut Command) {}
