//! What the last scan saw, so that the next can tell from metadata alone that nothing changed.
//!
//! Losing the cache, or finding one in another format, only costs reading every file again.

use std::collections::HashMap;
use std::fs::Metadata;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::num::NonZero;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{io, thread};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::platform::{self, Directory, Stamp};
use crate::tracked::Rules;
use crate::tree::{Id, Tree};

/// Raise it when the layout changes, or the names that `tracked` excludes.
const FORMAT: &[u8] = b"neuralmind-rewind cache 1\n";

/// Two writes within one tick of the file system's clock get the same time.
const FINE_TICK: Duration = Duration::from_millis(100);
const WHOLE_SECONDS_TICK: Duration = Duration::from_secs(3);

/// Fewer paths than this are checked faster than a thread starts.
const PATHS_PER_THREAD: usize = 400;

/// What a scan found at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Seen {
    Absent,
    Settled([u8; 8]),
    /// It could change again and keep its stamp, so it has to be read again.
    Unsettled,
}

impl Seen {
    pub fn new(metadata: &Metadata, scan_start: SystemTime) -> Self {
        let settled = |stamp: &Stamp| {
            let (seconds, nanoseconds) = stamp.changed;
            let tick = if nanoseconds == 0 { WHOLE_SECONDS_TICK } else { FINE_TICK };
            let changed =
                Duration::new(seconds.try_into().unwrap_or(0), nanoseconds.try_into().unwrap_or(0));
            scan_start.duration_since(UNIX_EPOCH).is_ok_and(|now| changed + tick < now)
        };
        platform::stamp(metadata)
            .filter(settled)
            .map_or(Self::Unsettled, |stamp| Self::Settled(digest(&stamp)))
    }

    fn still_holds(&self, home: &Directory, path: &str) -> bool {
        match (self, home.stamp(path)) {
            (Self::Absent, Err(error)) => error.kind() == io::ErrorKind::NotFound,
            (Self::Settled(last), Ok(Some(stamp))) => digest(&stamp) == *last,
            _ => false,
        }
    }
}

/// Quicker to decode than the fields. A compiler that hashes differently costs one full scan.
fn digest(stamp: &Stamp) -> [u8; 8] {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(stamp).to_le_bytes()
}

/// A scan's findings, valid while `head` is the newest version. It borrows the file's bytes.
#[derive(Serialize, Deserialize)]
pub struct Cache<'a> {
    head: &'a str,
    rules: Rules,
    /// Directories too: while their stamps hold, no file was added.
    #[serde(borrow)]
    seen: Vec<(&'a str, Seen)>,
    /// The files of `head`, left encoded until something has changed.
    tree: &'a [u8],
}

impl<'a> Cache<'a> {
    pub fn decode(bytes: &'a [u8], head: &Id) -> Option<Self> {
        let cache: Self = postcard::from_bytes(bytes.strip_prefix(FORMAT)?).ok()?;
        (cache.head == head.as_str()).then_some(cache)
    }

    pub fn encode(
        head: &Id,
        rules: Rules,
        seen: &[(String, Seen)],
        tree: &Tree,
    ) -> Result<Vec<u8>> {
        let cache = Cache {
            head: head.as_str(),
            rules,
            seen: seen.iter().map(|(path, seen)| (path.as_str(), *seen)).collect(),
            tree: &postcard::to_allocvec(tree)?,
        };
        Ok(postcard::to_extend(&cache, FORMAT.to_vec())?)
    }

    /// Whether a scan would find just what the last one did. It reads no file or directory.
    pub fn is_current(&self, home: &Path, rules: Rules) -> bool {
        let Ok(home) = Directory::open(home) else {
            return false;
        };
        let all_hold =
            |paths: &[(&str, Seen)]| paths.iter().all(|(path, seen)| seen.still_holds(&home, path));
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let mut shares = self.seen.chunks(self.seen.len().div_ceil(cores).max(PATHS_PER_THREAD));
        self.rules == rules
            && thread::scope(|scope| {
                let own = shares.next().unwrap_or_default();
                let others: Vec<_> =
                    shares.map(|share| scope.spawn(move || all_hold(share))).collect();
                all_hold(own) && others.into_iter().all(|other| other.join().unwrap_or(false))
            })
    }

    pub fn tree(&self) -> Option<Tree> {
        postcard::from_bytes(self.tree).ok()
    }

    pub fn seen(&self) -> HashMap<&'a str, Seen> {
        self.seen.iter().copied().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_is_trusted_only_once_the_clock_has_moved_on() {
        let file = tempfile::tempfile().unwrap();
        let metadata = file.metadata().unwrap();
        let written = metadata.modified().unwrap();
        assert_eq!(Seen::new(&metadata, written + FINE_TICK / 2), Seen::Unsettled);
        assert!(matches!(Seen::new(&metadata, written + 2 * WHOLE_SECONDS_TICK), Seen::Settled(_)));
    }

    #[cfg(unix)]
    #[test]
    fn an_untouched_file_is_current_and_a_rewritten_one_is_not() {
        let home = tempfile::tempdir().unwrap();
        let soul = home.path().join("SOUL.md");
        std::fs::write(&soul, "calm").unwrap();
        let seen = Seen::new(&soul.metadata().unwrap(), SystemTime::now() + 2 * WHOLE_SECONDS_TICK);
        let mut paths = vec![("skills", Seen::Absent); 2 * PATHS_PER_THREAD];
        paths.push(("SOUL.md", seen));
        let cache = Cache { head: "", rules: Rules::default(), seen: paths, tree: &[] };
        assert!(cache.is_current(home.path(), Rules::default()));
        std::fs::write(&soul, "louder").unwrap();
        assert!(!cache.is_current(home.path(), Rules::default()));
    }

    #[test]
    fn a_cut_cache_or_another_versions_is_not_used() {
        let head = Id::of_blob(b"head");
        let bytes = Cache::encode(
            &head,
            Rules::default(),
            &[("SOUL.md".into(), Seen::Absent)],
            &Tree::new(),
        )
        .unwrap();
        assert!(Cache::decode(&bytes, &head).is_some());
        assert!(Cache::decode(&bytes, &Id::of_blob(b"other")).is_none());
        assert!((0..bytes.len()).all(|end| Cache::decode(&bytes[..end], &head).is_none()));
    }
}
