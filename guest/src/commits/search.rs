//! The latest commits, laid out for a prompt: the files that each changed, and the words that it used.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{CachedCommit, Tree, WINDOW};
use crate::error::Result;
use crate::redact::redact;
use crate::role::{self, Role};
use crate::store::Store;
use crate::table::{self, Format, Table};
use crate::text::{Term, Tokenizer, head};

pub const FORMAT: Format =
    Format { name: "history/messages", magic: *b"NMMS", version: 1, is_cache: true };
/// The rest of a longer message is mostly lists and pasted output.
const MESSAGE_CHARS: usize = 700;
/// Sets the rows of paths apart from those of terms.
const PATH_ROW: u64 = 1 << ShortTerm::BITS;

/// A file's number among those that the commits changed.
pub type FileNumber = u32;
/// A term's hash, cut down: the messages have too few words for two to meet.
pub type ShortTerm = u32;
/// How many commits came after one.
pub type Age = u32;

/// The terms of a commit's message, each once.
pub fn terms_of(message: &str, tokenizer: &mut Tokenizer) -> Vec<ShortTerm> {
    let terms: BTreeSet<_> = tokenizer.collect(head(&redact(message), MESSAGE_CHARS));
    terms.into_iter().map(shorten).collect()
}

/// What every prompt reads, in flat lists that are quick to decode.
#[derive(Default, Deserialize, Serialize)]
struct Overview {
    /// The hash of each file's path, sorted.
    files: Vec<u32>,
    /// The files of all commits, newest first.
    changed: Vec<FileNumber>,
    commits: Vec<Summary>,
}

#[derive(Deserialize, Serialize)]
struct Summary {
    /// Where its files end in `changed`.
    end: u32,
    terms: u32,
    sources: u32,
}

#[derive(Deserialize, Serialize)]
enum Row {
    Commits(Vec<Age>),
    Path(String),
}

pub struct CommitSearch {
    table: Table,
    overview: Overview,
}

impl CommitSearch {
    /// Replaces the stored table. `commits` are newest first.
    pub fn write(store: &dyn Store, commits: &[CachedCommit], tree: &Tree) -> Result<()> {
        let changes = commits.iter().take(WINDOW).filter(|commit| commit.links_files);
        let changes: Vec<_> = changes.map(|it| (it, indexed(&it.files, tree))).collect();
        let paths: BTreeMap<_, _> =
            changes.iter().flat_map(|(_, files)| files).map(|&path| (hash(path), path)).collect();
        let mut overview =
            Overview { files: paths.keys().copied().collect(), ..Default::default() };
        let mut holders: BTreeMap<ShortTerm, Vec<Age>> = BTreeMap::new();
        for (age, (commit, files)) in (0..).zip(&changes) {
            let numbers: Vec<_> = files.iter().filter_map(|path| overview.number(path)).collect();
            overview.changed.extend(numbers);
            overview.commits.push(Summary {
                end: overview.changed.len() as u32,
                terms: commit.terms.len() as u32,
                sources: files.iter().filter(|path| role::of(path) == Role::Source).count() as u32,
            });
            commit.terms.iter().for_each(|&term| holders.entry(term).or_default().push(age));
        }
        let terms = holders.into_iter().map(|(term, ages)| (term.into(), Row::Commits(ages)));
        let paths = (PATH_ROW..).zip(paths.into_values().map(|path| Row::Path(path.into())));
        FORMAT.write(store, &overview, terms.chain(paths).collect::<Vec<_>>().into_iter())
    }

    /// None before the first build.
    pub fn open(store: &dyn Store) -> Result<Option<Self>> {
        let read = |table: Table| Ok(Self { overview: table.about()?, table });
        FORMAT.open(store)?.map(read).transpose()
    }

    pub fn commit_count(&self) -> Age {
        self.overview.commits.len() as Age
    }

    pub fn file_count(&self) -> usize {
        self.overview.files.len()
    }

    pub fn files_of(&self, age: Age) -> &[FileNumber] {
        let end = |age: Option<Age>| Some(self.overview.commits.get(age? as usize)?.end as usize);
        let range = end(age.checked_sub(1)).unwrap_or(0)..end(Some(age)).unwrap_or(0);
        self.overview.changed.get(range).unwrap_or_default()
    }

    /// How many terms a commit's message has.
    pub fn length_of(&self, age: Age) -> u32 {
        self.overview.commits.get(age as usize).map_or(0, |commit| commit.terms)
    }

    /// How many of a commit's files are source.
    pub fn sources_of(&self, age: Age) -> u32 {
        self.overview.commits.get(age as usize).map_or(0, |commit| commit.sources)
    }

    /// The commits whose message has `term`.
    pub fn saying(&self, term: Term) -> Result<Vec<Age>> {
        match self.table.get(shorten(term).into())? {
            Some(Row::Commits(ages)) => Ok(ages),
            _ => Ok(Vec::new()),
        }
    }

    pub fn number_of(&self, path: &str) -> Option<FileNumber> {
        self.overview.number(path)
    }

    pub fn path_of(&self, number: FileNumber) -> Result<Option<String>> {
        match self.table.get(PATH_ROW + u64::from(number))? {
            Some(Row::Path(path)) => Ok(Some(path)),
            _ => Ok(None),
        }
    }
}

impl Overview {
    fn number(&self, path: &str) -> Option<FileNumber> {
        self.files.binary_search(&hash(path)).ok().map(|at| at as FileNumber)
    }
}

fn shorten(term: Term) -> ShortTerm {
    term as ShortTerm
}

fn hash(path: &str) -> u32 {
    table::key(path) as u32
}

/// The present names of those `files` that may be named.
fn indexed<'a>(files: &'a [String], tree: &'a Tree) -> BTreeSet<&'a str> {
    files.iter().map(|path| tree.follow(path)).filter(|path| tree.is_indexed(path)).collect()
}
