use std::fs::{self, DirBuilder, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use rustix::fs::{AtFlags, statat};
use rustix::io::{FdFlags, fcntl_setfd};

use super::Stamp;

pub const HAS_EXECUTABLE_BIT: bool = true;

/// Characters that a file name from the history must not hold.
pub const RESERVED_IN_NAMES: &[char] = &['\0'];

/// The change time moves even when a program puts the modification time back.
pub fn stamp(metadata: &Metadata) -> Option<Stamp> {
    Some(Stamp {
        size: metadata.size(),
        identity: metadata.ino(),
        modified: (metadata.mtime(), metadata.mtime_nsec()),
        changed: (metadata.ctime(), metadata.ctime_nsec()),
    })
}

/// An open directory. Looking a path up from here is a third quicker than from the root.
pub struct Directory(File);

impl Directory {
    pub fn open(path: &Path) -> io::Result<Self> {
        File::open(path).map(Self)
    }

    /// What [`stamp`] gives for `path`, without following a link.
    #[allow(clippy::unnecessary_cast, reason = "the fields' types differ between systems")]
    pub fn stamp(&self, path: &str) -> io::Result<Option<Stamp>> {
        let stat = statat(&self.0, path, AtFlags::SYMLINK_NOFOLLOW)?;
        Ok(Some(Stamp {
            size: stat.st_size as u64,
            identity: stat.st_ino as u64,
            modified: (stat.st_mtime as i64, stat.st_mtime_nsec as i64),
            changed: (stat.st_ctime as i64, stat.st_ctime_nsec as i64),
        }))
    }
}

pub fn is_executable(metadata: &Metadata) -> bool {
    metadata.mode() & 0o100 != 0
}

/// Gives `path` the permissions `base`, executable by all of its readers or by nobody.
pub fn set_permissions(path: &Path, base: &Permissions, executable: bool) -> io::Result<()> {
    let plain = base.mode() & 0o666;
    let execute = if executable { 0o100 | (plain & 0o444) >> 2 } else { 0 };
    fs::set_permissions(path, Permissions::from_mode(plain | execute))
}

pub fn owner_only(_: Permissions) -> Permissions {
    Permissions::from_mode(0o600)
}

pub fn create_private_directory(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Leaves `file` open in `command`'s process, and in none that another thread starts meanwhile.
#[allow(unsafe_code)]
pub fn pass_to_child(file: File, command: &mut Command) {
    // SAFETY: between fork and exec, the closure only calls `fcntl`, which is async-signal-safe.
    unsafe { command.pre_exec(move || Ok(fcntl_setfd(&file, FdFlags::empty())?)) };
}
