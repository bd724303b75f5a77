//! A cache of commits, so that a new one costs no walk through the whole history. The decisions and
//! the history layer of links are made from it.

mod links;
mod tree;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

pub use tree::Tree;

use crate::decisions::{self, Trailer};
use crate::error::{Error, Result};
use crate::path;
use crate::store::Store;
use crate::synapses::{self, Snapshot};
use crate::table::{self, Format, unless_damaged};
use crate::wit::history::{Commit, Difference, Rename};
use crate::wit::synapses::Layer;
use crate::wit::types::Timestamp;

const COMMITS: Format =
    Format { name: "history/commits", magic: *b"NMHI", version: 1, is_cache: true };
/// How many of the latest commits link files.
const WINDOW: usize = 2_000;
/// These bound the cache on a huge history.
const MAX_COMMITS: usize = 30_000;
const MAX_LOOSE_RENAMES: usize = 20_000;

/// What is kept of a commit.
#[derive(Deserialize, Serialize)]
pub struct Record {
    pub id: String,
    pub time: Timestamp,
    /// Its files, unless they are too many to mean anything.
    pub files: Vec<String>,
    /// Those that are too many for `files`, but still say something about each folder.
    swept: Vec<String>,
    /// Whether it changed anything in the project.
    pub touches_project: bool,
    links_files: bool,
    renames: Vec<(String, String)>,
    pub trailers: Vec<Trailer>,
    /// The hash of its first line.
    pub title: u64,
    pub reverts: Vec<String>,
    /// The hash of the first line that it quotes as reverted.
    pub reverts_title: Option<u64>,
}

impl Record {
    fn of(commit: &Commit) -> Self {
        let title = commit.message.lines().next().unwrap_or_default();
        let quoted = title.strip_prefix("Revert \"").and_then(|rest| rest.rsplit_once('"'));
        let valid = || commit.files.iter().filter(|file| path::is_valid(file)).cloned().collect();
        let (files, swept) = match commit.files.len() {
            count if count <= links::MAX_FILES => (valid(), Vec::new()),
            count if count <= links::MAX_SWEPT_FILES => (Vec::new(), valid()),
            _ => Default::default(),
        };
        Self {
            id: commit.id.chars().take_while(char::is_ascii_hexdigit).collect(),
            time: commit.time,
            files,
            swept,
            touches_project: !commit.files.is_empty(),
            links_files: commit.parents == 1,
            renames: pairs(&commit.renames).collect(),
            trailers: decisions::trailers(&commit.message),
            title: table::key(title),
            reverts: commit.reverts.clone(),
            reverts_title: quoted.map(|(title, _)| table::key(title)),
        }
    }

    fn outlives_the_window(&self) -> bool {
        let reverts = !self.reverts.is_empty() || self.reverts_title.is_some();
        reverts || !self.trailers.is_empty() || !self.renames.is_empty()
    }
}

#[derive(Default, Deserialize, Serialize)]
struct Cache {
    /// Newest first.
    commits: Vec<Record>,
    /// Renames that are in none of `commits`, newest first.
    loose_renames: Vec<(String, String)>,
}

impl Cache {
    fn load(store: &dyn Store) -> Result<Self> {
        Ok(unless_damaged(Self::read(store))?.unwrap_or_default())
    }

    fn read(store: &dyn Store) -> Result<Option<Self>> {
        COMMITS.open(store)?.map_or(Ok(None), |table| table.get(0))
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
        let commits = difference.added.iter().map(Record::of).chain(kept);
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

/// Where the last update left off, if all that it wrote is still there.
pub fn position(store: &dyn Store) -> Result<Option<String>> {
    let mut position = None;
    for format in [synapses::format(Layer::History), decisions::FORMAT, COMMITS] {
        match unless_damaged(format.open(store))? {
            Some(table) if table.is_whole()? => position = Some(table),
            _ => return Ok(None),
        }
    }
    unless_damaged(position.map(|commits| commits.about()).transpose())
}

pub fn update(store: &dyn Store, difference: &Difference) -> Result<()> {
    let mut cache = match difference.dropped {
        Some(_) => Cache::read(store)?.ok_or_else(|| Error::Damaged(COMMITS.name.into()))?,
        None => Cache::load(store)?,
    };
    cache.apply(difference);
    let tree = Tree::with(store, &cache)?;
    let newest = cache.commits.iter().map(|commit| commit.time).fold(0.0, f64::max);
    let links = Snapshot { graph: links::links(&cache.commits, &tree), ..Snapshot::default() };
    links.save(store, Layer::History, &tree, newest)?;
    decisions::catalogue(store, &cache.commits, &tree, &difference.prefix)?;
    // Last, so that an update that is cut short is made again.
    COMMITS.write(store, &difference.position, [(0, &cache)].into_iter())?;
    synapses::remove_drafts(store, path::folder(COMMITS.name))
}

fn pairs(renames: &[Rename]) -> impl Iterator<Item = (String, String)> {
    let valid = renames.iter().filter(|it| path::is_valid(&it.old) && path::is_valid(&it.new));
    valid.map(|rename| (rename.old.clone(), rename.new.clone()))
}
