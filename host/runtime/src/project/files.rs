//! The host's own files in `.neuralmind/`: its locks, logs and markers.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{process, thread};

use anyhow::{Context, Result};
use neuralmind_common::state::is_per_checkout;

use super::{Project, STATE_DIR};
use crate::atomic::{self, Owner, cannot_write};
use crate::locks::{Busy, Guard, Lock, Refresh};
use crate::platform;

impl Project {
    /// Waits for the lock `L`.
    pub fn hold<L: Lock>(&self) -> Result<Guard<L>> {
        self.lock(L::NAME).map(signed)
    }

    /// Like [`hold`](Self::hold), but fails with [`Busy`] once `patience` has passed.
    pub fn hold_within<L: Lock>(&self, patience: Duration) -> Result<Guard<L>> {
        let deadline = Instant::now() + patience;
        loop {
            if let Some(guard) = self.try_hold()? {
                return Ok(guard);
            }
            if Instant::now() >= deadline {
                let holder = self.read_state(&format!("{}.lock", L::NAME));
                let holder = holder.and_then(|id| id.trim().parse().ok());
                return Err(Busy { name: L::NAME, holder }.into());
            }
            thread::sleep(Duration::from_millis(10));
        }
    }

    /// Like [`hold`](Self::hold), but gives none if it is held.
    pub fn try_hold<L: Lock>(&self) -> Result<Option<Guard<L>>> {
        Ok(self.try_lock(L::NAME)?.map(signed))
    }

    /// Waits for the lock called `name`, and holds it until the file is dropped. For one of
    /// neuralmind's own, use [`hold`](Self::hold).
    pub fn lock(&self, name: &str) -> Result<File> {
        let file = self.lock_file(name)?;
        file.lock().with_context(|| format!("cannot lock {STATE_DIR}/{name}.lock"))?;
        Ok(file)
    }

    /// Like [`lock`](Self::lock), but gives none if it is held.
    pub fn try_lock(&self, name: &str) -> Result<Option<File>> {
        let file = self.lock_file(name)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => {
                Err(cause).with_context(|| format!("cannot lock {STATE_DIR}/{name}.lock"))
            }
        }
    }

    fn lock_file(&self, name: &str) -> Result<File> {
        let name = format!("{name}.lock");
        let path = self.state_file(&name);
        if is_per_checkout(&name) && !path.exists() {
            self.make_own_dir()?;
        }
        let file = platform::no_follow().write(true).create(true).open(&path).or_else(|cause| {
            // Readers take locks too, and a file that is only open for reading can be locked.
            let is_read_only =
                matches!(cause.kind(), ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied);
            let opened = is_read_only.then(|| platform::no_follow().read(true).open(&path).ok());
            opened.flatten().ok_or(cause)
        });
        file.with_context(|| format!("cannot open {}", path.display()))
    }

    /// Where this checkout finds the file or folder `name`.
    #[doc(hidden)]
    pub fn state_file(&self, name: &str) -> PathBuf {
        if is_per_checkout(name) { self.own_dir().join(name) } else { self.state.join(name) }
    }

    /// A file directly in `.neuralmind/`; none if it cannot be read.
    #[doc(hidden)]
    pub fn read_state(&self, name: &str) -> Option<String> {
        read_text(&self.state_file(name)).ok()
    }

    /// Replaces such a file.
    #[doc(hidden)]
    pub fn write_state(&self, name: &str, text: &str) -> Result<()> {
        let path = self.state_file(name);
        atomic::replace(&path, text, Owner::Us).with_context(|| cannot_write(&path))
    }

    /// Adds to such a file in one write, and gives its new size.
    #[doc(hidden)]
    pub fn append_state(&self, name: &str, text: &str) -> Result<u64> {
        let path = self.state_file(name);
        let append = || {
            let mut file = platform::no_follow().append(true).create(true).open(&path)?;
            file.write_all(text.as_bytes())?;
            io::Result::Ok(file.metadata()?.len())
        };
        append().with_context(|| cannot_write(&path))
    }
}

/// Leaves this process's id in a lock's file, for whoever has to wait. That is only a courtesy.
fn signed<L: Lock>(mut locked: File) -> Guard<L> {
    // That one is handed on to another process.
    if L::NAME != Refresh::NAME {
        let _ = locked.write_all(format!("{:10}", process::id()).as_bytes());
    }
    Guard::new(locked)
}

pub(super) fn read_text(path: &Path) -> io::Result<String> {
    /// Far above any of the host's files, one of which is read before the folder is trusted.
    const MAX_BYTES: u64 = 16 << 20;
    let mut bytes = Vec::new();
    platform::no_follow().read(true).open(path)?.take(MAX_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
