//! Removes what a killed git left in the repository.
//!
//! Our own git holds the writer's lock, so none is running now. But the memory-rewind plugin,
//! `hermes import` and the user take no lock: a file that they may be using goes only when old.
//! A file that cannot be removed is passed over; if it matters, git's own error names it.

use std::fs::{self, Metadata};
use std::thread;
use std::time::{Duration, Instant};

use super::{Writer, files_under};
use crate::text::matches_any;

/// A `.keep` file exempts its pack from compaction, and stops `fast-import` from making the same
/// pack again. Git needs none here, as it spares recent objects anyway. A `.tmp` file is a draft
/// of our own.
const NEVER_NEEDED: &[&str] = &["objects/pack/*.keep", "fast_import_crash_*", "*.tmp"];

/// Git disregards a `gc.pid` only if the host has the same name and the process id is free.
const TEMPORARY: &[&str] =
    &["*.lock", "gc.pid", "objects/*/tmp_*", "info/refs_*", "objects/info/packs_*"];

/// Far longer than we or the memory-rewind plugin let a git command run.
const ABANDONED_AFTER: Duration = Duration::from_secs(10 * 60);

/// These stop the next write. Git holds each for one small write, so a short wait tells.
const BRIEF_LOCKS: &[&str] = &["refs/heads/main.lock", "HEAD.lock", "gc.pid.lock"];
const BRIEF_LOCK_PATIENCE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(20);

impl Writer<'_> {
    /// Call it before git writes.
    pub(super) fn remove_leftovers(&self) {
        let repository = &self.history.repository;
        for (path, metadata) in files_under(repository) {
            if matches_any(NEVER_NEEDED, &path)
                || (matches_any(TEMPORARY, &path) && is_abandoned(&metadata))
            {
                let _ = fs::remove_file(repository.join(path));
            }
        }
        let mut locks: Vec<_> = BRIEF_LOCKS.iter().map(|name| repository.join(name)).collect();
        let deadline = Instant::now() + BRIEF_LOCK_PATIENCE;
        loop {
            locks.retain(|lock| lock.exists());
            if locks.is_empty() || Instant::now() >= deadline {
                break;
            }
            thread::sleep(POLL);
        }
        for lock in locks {
            let _ = fs::remove_file(lock);
        }
    }

    /// Removes a pack without its index, and the reverse. Call it only after `gc` has succeeded,
    /// which proves that no version needs them: in a damaged history one may be the only copy.
    pub(super) fn remove_incomplete_packs(&self) {
        let directory = self.history.pack_directory();
        for (name, metadata) in files_under(&directory) {
            let path = directory.join(&name);
            let complete = ["pack", "idx"].iter().all(|part| path.with_extension(part).exists());
            if matches_any(&["pack-*", ".tmp-*"], &name) && !complete && is_abandoned(&metadata) {
                let _ = fs::remove_file(path);
            }
        }
    }
}

fn is_abandoned(file: &Metadata) -> bool {
    file.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > ABANDONED_AFTER))
}
