//! A cache of git's commits, so that a new one costs no walk through them all.

pub mod lines;
pub mod reverts;
pub mod search;
mod squash;
pub mod trailers;
mod tree;
pub mod uncommitted;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

pub use trailers::Trailer;
pub use tree::Tree;

use crate::error::{Error, Result};
use crate::path;
use crate::store::Store;
use crate::table::{Format, unless_damaged};
use crate::text::Tokenizer;
use crate::wit::history::{Commit, Difference, Rename};
use crate::wit::types::Timestamp;

pub const FORMAT: Format =
    Format { name: "history/commits", magic: *b"NMHI", version: 3, is_cache: true };
/// A commit that changes more files is a sweep: it links only those that share a folder.
pub const MAX_FILES: usize = 30;
/// A larger sweep is an import or a reformatting, and says nothing at all.
const MAX_SWEPT_FILES: usize = 200;
/// How many of the latest commits link files.
pub const WINDOW: usize = 2_000;
/// These bound the cache on a huge history.
const MAX_COMMITS: usize = 30_000;
const MAX_LOOSE_RENAMES: usize = 20_000;

/// What is kept of a commit.
#[derive(Deserialize, Serialize)]
pub struct CachedCommit {
    pub id: String,
    pub time: Timestamp,
    /// Its files, unless they are too many to mean anything.
    pub files: Vec<String>,
    /// Those that are too many for `files`, but still say something about each folder.
    pub swept: Vec<String>,
    /// Whether it changed anything in the project.
    pub touches_project: bool,
    pub links_files: bool,
    /// Whether it has no parent, as in a shallow clone's oldest commit, and so adds every file.
    pub is_root: bool,
    renames: Vec<(String, String)>,
    pub trailers: Vec<Trailer>,
    /// Those of its message, unless it has no `files`.
    terms: Vec<search::ShortTerm>,
    /// The hash of its first line, less a pull request's number.
    pub title: u64,
    pub reverts: Vec<String>,
    /// The hash of the first line that it quotes as reverted.
    pub reverts_title: Option<u64>,
}

impl CachedCommit {
    fn of(commit: &Commit, tokenizer: &mut Tokenizer) -> Self {
        let title = commit.message.lines().next().unwrap_or_default();
        let valid = || commit.files.iter().filter(|file| path::is_valid(file)).cloned().collect();
        let (files, swept) = match commit.files.len() {
            count if count <= MAX_FILES => (valid(), Vec::new()),
            count if count <= MAX_SWEPT_FILES => (Vec::new(), valid()),
            _ => Default::default(),
        };
        let message = if files.is_empty() { "" } else { &commit.message };
        let standing = squash::standing(&commit.message);
        let stands = |id: &&String| standing.contains(*id) || !commit.message.contains(*id);
        Self {
            terms: search::terms_of(message, tokenizer),
            id: commit_id(&commit.id),
            time: commit.time,
            files,
            swept,
            touches_project: !commit.files.is_empty(),
            links_files: commit.parents == 1,
            is_root: commit.parents == 0,
            renames: pairs(&commit.renames).collect(),
            trailers: trailers::trailers(&standing),
            title: reverts::title_key(title),
            reverts: commit.reverts.iter().filter(stands).cloned().collect(),
            reverts_title: reverts::quoted_title(&standing),
        }
    }

    fn outlives_the_window(&self) -> bool {
        let reverts = !self.reverts.is_empty() || self.reverts_title.is_some();
        reverts || !self.trailers.is_empty() || !self.renames.is_empty()
    }
}

#[derive(Default, Deserialize, Serialize)]
pub struct Cache {
    /// Newest first.
    pub commits: Vec<CachedCommit>,
    /// Renames that are in none of `commits`, newest first.
    loose_renames: Vec<(String, String)>,
}

impl Cache {
    /// The stored commits, with `difference` applied.
    pub fn updated(store: &dyn Store, difference: &Difference) -> Result<Self> {
        let mut cache = match difference.dropped {
            Some(_) => Self::read(store)?.ok_or_else(|| Error::Damaged(FORMAT.name.into()))?,
            None => Self::load(store)?,
        };
        cache.apply(difference);
        Ok(cache)
    }

    pub fn save(&self, store: &dyn Store, position: &str) -> Result<()> {
        FORMAT.write(store, &position, [(0, self)].into_iter())?;
        store.remove_drafts(path::folder(FORMAT.name))
    }

    pub fn load(store: &dyn Store) -> Result<Self> {
        Ok(unless_damaged(Self::read(store))?.unwrap_or_default())
    }

    fn read(store: &dyn Store) -> Result<Option<Self>> {
        FORMAT.open(store)?.map_or(Ok(None), |table| table.get(0))
    }

    fn renames(&self) -> impl Iterator<Item = &(String, String)> {
        self.loose_renames.iter().chain(self.commits.iter().flat_map(|commit| &commit.renames))
    }

    fn apply(&mut self, difference: &Difference) {
        let dropped: Option<FxHashSet<_>> =
            difference.dropped.as_ref().map(FromIterator::from_iter);
        let (kept, gone): (Vec<_>, Vec<_>) = (std::mem::take(&mut self.commits).into_iter())
            .partition(|commit| dropped.as_ref().is_some_and(|ids| !ids.contains(&commit.id)));
        let mut seen = FxHashSet::default();
        let mut tokenizer = Tokenizer::default();
        let added = difference.added.iter().map(|commit| CachedCommit::of(commit, &mut tokenizer));
        let commits = added.chain(kept);
        self.commits = (commits.filter(|commit| seen.insert(commit.id.clone())).enumerate())
            .filter(|(age, commit)| *age < WINDOW || commit.outlives_the_window())
            .map(|(_, commit)| commit)
            .take(MAX_COMMITS)
            .collect();

        // Links that followed a rename on one branch must find their way back on another.
        let undone = gone.into_iter().flat_map(|commit| commit.renames);
        let earlier = std::mem::take(&mut self.loose_renames);
        let mut seen: FxHashSet<_> = self.renames().cloned().collect();
        self.loose_renames = (pairs(&difference.renames).chain(undone).chain(earlier))
            .filter(|rename| seen.insert(rename.clone()))
            .take(MAX_LOOSE_RENAMES)
            .collect();
    }
}

/// The leading hexadecimal digits of `text`.
pub fn commit_id(text: &str) -> String {
    text.chars().take_while(char::is_ascii_hexdigit).collect()
}

fn pairs(renames: &[Rename]) -> impl Iterator<Item = (String, String)> {
    let valid = renames.iter().filter(|it| path::is_valid(&it.old) && path::is_valid(&it.new));
    valid.map(|rename| (rename.old.clone(), rename.new.clone()))
}
