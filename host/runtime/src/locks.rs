//! Every lock of a project. WASI has none, so the host keeps the guest's *exclusive* calls apart.
//!
//! Each is a file in `.neuralmind/`, which the system unlocks when its holder dies. One that is
//! higher on this page is taken first. Each checkout has its own [`Refresh`] and [`Build`], and all
//! the worktrees of a repository share the others.

use std::fmt;
use std::fs::File;
use std::marker::PhantomData;

/// One of the locks below.
pub trait Lock {
    /// Its file's name, without `.lock`.
    const NAME: &str;
}

/// Proves that `L` is held, until it is dropped.
#[must_use]
pub struct Guard<L: Lock>(File, PhantomData<L>);

impl<L: Lock> Guard<L> {
    pub(crate) fn new(locked: File) -> Self {
        Self(locked, PhantomData)
    }

    /// The locked file. A process that inherits it holds the lock too.
    pub fn into_file(self) -> File {
        self.0
    }
}

/// A lock that was still held after a wait.
#[derive(Debug)]
pub struct Busy {
    pub(crate) name: &'static str,
    /// The process that last took it.
    pub(crate) holder: Option<u32>,
}

impl Busy {
    /// Who holds which lock.
    pub fn detail(&self) -> String {
        let holder = self.holder.map_or("another process".into(), |id| format!("process {id}"));
        format!("{holder} holds .neuralmind/{}.lock", self.name)
    }

    /// What to do about it.
    pub fn fix(&self) -> String {
        let command = self.holder.map(|id| format!(" (`kill -9 {id}`)")).unwrap_or_default();
        format!("let it finish, or end it if it is stopped{command}, which loses nothing")
    }
}

impl fmt::Display for Busy {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}; {}", self.detail(), self.fix())
    }
}

impl std::error::Error for Busy {}

macro_rules! locks {
    ($($(#[$doc:meta])+ $lock:ident = $name:literal;)*) => { $(
        $(#[$doc])+
        pub enum $lock {}

        impl Lock for $lock {
            const NAME: &str = $name;
        }
    )* };
}

locks! {
    /// Held by the one background refresh, from before it starts.
    Refresh = "refresh";
    /// Held by the one drain of the queue, for as long as it runs.
    Drain = "drain";
    /// Held while the index or the cache of commits changes.
    Build = "build";
    /// Held while `.neuralmind/` is stamped, and while what a clone brought is set aside.
    Claim = "claim";
    /// Held while learned links are read whole, merged or compacted.
    Links = "synapses";
    /// Held while a recorded decision is written or changes its status.
    Decisions = "decisions";
    /// Held while the lessons or their index change.
    Lessons = "lessons";
    /// Held while a transcript or its entry changes, and never while a drain waits for an answer.
    Queue = "queue";
    /// Held while the copies of lessons and decisions in git's folder change.
    Safekeeping = "kept";
}
