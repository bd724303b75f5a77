//! The host's own files in `.neuralmind/`: its locks, logs and markers.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result};

use super::{Project, STATE_DIR};
use crate::atomic::{self, Owner, cannot_write};
use crate::locks::{Guard, Lock};
use crate::platform;

impl Project {
    /// Waits for the lock `L`.
    pub fn hold<L: Lock>(&self) -> Result<Guard<L>> {
        self.lock(L::NAME).map(Guard::new)
    }

    /// Like [`hold`](Self::hold), but gives none if it is held.
    pub fn try_hold<L: Lock>(&self) -> Result<Option<Guard<L>>> {
        Ok(self.try_lock(L::NAME)?.map(Guard::new))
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
        let path = self.state_dir().join(format!("{name}.lock"));
        let file = platform::no_follow().write(true).create(true).open(&path);
        file.with_context(|| format!("cannot open {}", path.display()))
    }

    /// A file directly in `.neuralmind/`; none if it cannot be read.
    #[doc(hidden)]
    pub fn read_state(&self, name: &str) -> Option<String> {
        read_text(&self.state_dir().join(name)).ok()
    }

    /// Replaces such a file.
    #[doc(hidden)]
    pub fn write_state(&self, name: &str, text: &str) -> Result<()> {
        let path = self.state_dir().join(name);
        atomic::replace(&path, text, Owner::Us).with_context(|| cannot_write(&path))
    }

    /// Adds to such a file in one write, and gives its new size.
    #[doc(hidden)]
    pub fn append_state(&self, name: &str, text: &str) -> Result<u64> {
        let path = self.state_dir().join(name);
        let append = || {
            let mut file = platform::no_follow().append(true).create(true).open(&path)?;
            file.write_all(text.as_bytes())?;
            io::Result::Ok(file.metadata()?.len())
        };
        append().with_context(|| cannot_write(&path))
    }
}

pub(super) fn read_text(path: &Path) -> io::Result<String> {
    /// Far above any of the host's files, one of which is read before the folder is trusted.
    const MAX_BYTES: u64 = 16 << 20;
    let mut bytes = Vec::new();
    platform::no_follow().read(true).open(path)?.take(MAX_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
