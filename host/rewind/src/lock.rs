//! Exclusive file locks, which the system releases when their holder dies.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{io, thread};

use anyhow::{Context, Result, bail};

use crate::platform;

/// Longer than one git command may take, so that only a stuck holder makes us give up.
const PATIENCE: Duration = Duration::from_secs(90);
const POLL: Duration = Duration::from_millis(5);

/// Held until dropped. It is `flock` on Unix, the lock that Hermes's memory tool takes.
pub struct Lock {
    file: File,
}

impl Lock {
    pub fn acquire(path: &Path) -> Result<Self> {
        let failure = || format!("cannot lock {}", path.display());
        let file = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(path)
            .with_context(failure)?;
        let deadline = Instant::now() + PATIENCE;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self { file }),
                Err(TryLockError::WouldBlock) if Instant::now() < deadline => thread::sleep(POLL),
                Err(TryLockError::WouldBlock) => {
                    bail!("{}: another process holds it; try again", failure())
                }
                Err(TryLockError::Error(error)) => return Err(error).with_context(failure),
            }
        }
    }

    /// Keeps the lock held until `command` and all that it starts have ended too.
    pub fn share_with(&self, command: &mut Command) -> io::Result<()> {
        self.file.try_clone().map(|file| platform::pass_to_child(file, command))
    }
}
