//! Small projects, sessions and histories for tests.

use neuralmind_common::settings::MAX_CHARS;

use crate::store::Store;
use crate::wit::history::{Commit, Difference, Rename};
use crate::wit::types::{Features, Request, Session, Settings, Timestamp};
use crate::{index, upkeep};

pub fn request(session: &str, now: Timestamp) -> Request {
    Request {
        session: Session { id: session.into(), sender: None, branch: None },
        now,
        settings: Settings {
            features: Features::all(),
            min_similarity: 0.35,
            max_chars: MAX_CHARS.default,
            recap_max_age_days: 14.0,
            shared_senders: None,
        },
    }
}

/// Indexes files whose text does not matter.
pub fn index_files(store: &dyn Store, paths: &[&str]) {
    index::testing::build(store, &paths.iter().map(|path| (*path, *path)).collect::<Vec<_>>());
}

/// A commit whose id and time are `number`. A file written `old>new` is renamed.
pub fn commit(number: u32, message: &str, files: &[&str]) -> Commit {
    let rename = |(old, new): (&str, &str)| Rename { old: old.into(), new: new.into() };
    Commit {
        id: format!("{number:07x}abc"),
        time: number.into(),
        message: message.into(),
        parents: 1,
        files: files.iter().filter_map(|file| file.rsplit('>').next()).map(Into::into).collect(),
        renames: files.iter().filter_map(|file| file.split_once('>')).map(rename).collect(),
        reverts: Vec::new(),
    }
}

/// A whole history, given oldest first.
pub fn whole(mut commits: Vec<Commit>) -> Difference {
    commits.reverse();
    let (position, prefix) = ("head".into(), String::new());
    Difference { position, added: commits, dropped: None, renames: Vec::new(), prefix }
}

pub fn set_history(store: &dyn Store, commits: Vec<Commit>) {
    upkeep::update(store, &whole(commits)).unwrap();
}
