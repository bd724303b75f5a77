//! What is known besides the message: the conversation so far, and earlier work.

use crate::commits::search::CommitSearch;
use crate::commits::uncommitted;
use crate::links::Links;
use crate::lists::distinct;
use crate::precedents::Precedents;
use crate::session::{Fact, Marks, Session};
use crate::store::Store;
use crate::wit::recall::Source;
use crate::wit::types::Request;

/// How many of the session's files say where it is working.
const RECENT_FILES: usize = 10;
/// What a file that was only read counts for, beside one that was edited.
const READ_WEIGHT: f32 = 0.5;

pub struct Experience<'a> {
    /// The files that the session touched last, newest first, each with a weight up to 1.
    pub recent: Vec<(String, f32)>,
    /// The folder that it works in; empty at the project's root.
    pub folder: &'a str,
    /// The files that the caller has read for the message's [leads](super::leads).
    pub lent: &'a [Source],
    pub precedents: Precedents,
    pub commits: Option<CommitSearch>,
    pub uncommitted: Vec<String>,
    marks: Marks,
    links: Option<Links>,
}

impl<'a> Experience<'a> {
    /// Recall works without any part that cannot be read; the next build mends or reports it.
    pub fn of(store: &dyn Store, request: &Request, folder: &'a str, lent: &'a [Source]) -> Self {
        let session = Session::of(store, request);
        let trail = session.trail().unwrap_or_default();
        let weighed = |(path, place): (&String, u8)| {
            let is_edited = trail.iter().any(|visit| visit.is_edit && visit.path == *path);
            let weight = if is_edited { 1.0 } else { READ_WEIGHT };
            (path.clone(), weight / (1.0 + f32::from(place) / 3.0))
        };
        let recent = distinct(trail.iter().map(|visit| &visit.path)).take(RECENT_FILES);
        Self {
            recent: recent.zip(0..).map(weighed).collect(),
            folder,
            lent,
            precedents: Precedents::read(store, request).unwrap_or_default(),
            commits: CommitSearch::open(store).ok().flatten(),
            uncommitted: uncommitted::get(store).unwrap_or_default(),
            marks: session.marks().unwrap_or_default(),
            links: Links::open(store, request.now).ok(),
        }
    }

    pub fn has_commits(&self) -> bool {
        self.commits.as_ref().is_some_and(|commits| commits.file_count() > 0)
    }

    /// Whether the agent has read or edited the file since its last compaction.
    pub fn has_opened(&self, path: &str) -> bool {
        self.marks.has(Fact::Opened(path))
    }

    /// Whether recall has named the file to this session before.
    pub fn was_told(&self, path: &str) -> bool {
        self.marks.has(Fact::Named(path))
    }

    /// The files that are worked on together with one, strongest first, from 1 down to 0.
    pub fn linked(&self, path: &str) -> impl Iterator<Item = (String, f32)> {
        let files = self.links.iter().flat_map(|links| links.linked(path).unwrap_or_default());
        files.map(|file| (file.path, file.weight as f32))
    }
}
