//! One checkout's decisions, in a table keyed by their subjects, files and words.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use serde::{Deserialize, Serialize};

use super::filed::{FiledDecision, Standing};
use super::keys::{self, Filter};
use super::mentions::{self, Mention};
use super::records::{Recorded, Records, id_of_words};
use super::stated::Stated;
use super::subject::{Kind, Resolver};
use crate::commits::Tree;
use crate::error::Result;
use crate::index::Index;
use crate::store::Store;
use crate::table::{Format, Table, unless_damaged};
use crate::text::Tokenizer;

pub const FORMAT: Format =
    Format { name: "history/decisions", magic: *b"NMDE", version: 4, is_cache: true };
/// These lack ids and records, and serve until the next refresh.
const EARLIER: [Format; 2] = [Format { version: 2, ..FORMAT }, Format { version: 1, ..FORMAT }];
/// Bounds one look-up. The newest decisions under a key are kept.
const MAX_PER_KEY: usize = 200;
/// With a decision's number added, the key of its origin.
const ORIGINS: u64 = 1 << 32;
const BASIS: u64 = 1 << 33;

#[derive(Deserialize, Serialize)]
enum Row {
    Earlier(FiledDecision),
    Numbers(Vec<u32>),
    Origin(Vec<String>),
    /// Its key is its number: those that hold come first, and of those the newest.
    Decision(FiledDecision, Standing),
    Basis(Basis),
}

#[derive(Deserialize, Serialize)]
struct About {
    /// How many decisions hold.
    count: u32,
    keys: Filter,
}

/// What the table was made from, besides the commits and the index.
#[derive(Default, Deserialize, Serialize)]
pub struct Basis {
    pub prefix: String,
    /// Of the stored decisions.
    pub fingerprint: u64,
    pub faults: Vec<String>,
    /// What the caller is asked to look for; none if there is no decision.
    pub sought: Option<Vec<String>>,
    /// Likewise, each as the commit of its decision and its name.
    pub missing_symbols: Vec<(String, String)>,
    /// Whether it has looked for just that.
    pub is_answered: bool,
    pub unindexed: Vec<String>,
    pub is_sparse: bool,
    pub absent_symbols: Vec<(String, String)>,
}

impl Basis {
    pub fn load(store: &dyn Store) -> Result<Self> {
        match unless_damaged(FORMAT.open(store).and_then(|it| row(it.as_ref(), BASIS)))? {
            Some(Row::Basis(basis)) => Ok(basis),
            _ => Ok(Self::default()),
        }
    }
}

/// The table, and what has been recorded or has changed its status since that was made.
pub struct Catalogue {
    table: Option<Table>,
    about: About,
    recent: Vec<FiledDecision>,
    /// The numbers of the entries that are out of date.
    replaced: BTreeSet<u32>,
}

impl Catalogue {
    pub fn open(store: &dyn Store) -> Result<Self> {
        let (table, (about, logged)) = match FORMAT.open(store) {
            Ok(None) => (None, (About { count: 0, keys: Filter::of([].into_iter()) }, 0)),
            Ok(Some(table)) => table.about().map(|about| (Some(table), about))?,
            Err(cause) => {
                let table = EARLIER.iter().find_map(|it| it.open(store).ok()?).ok_or(cause)?;
                table.about().map(|about| (Some(table), (about, 0)))?
            }
        };
        let mut catalogue = Self { table, about, recent: Vec::new(), replaced: BTreeSet::new() };
        catalogue.catch_up(store, &Records::since(store, logged)?)?;
        Ok(catalogue)
    }

    /// Replaces the table. `logged` is how far the log of records had come before they were read.
    pub fn write(
        store: &dyn Store,
        mut entries: Vec<FiledDecision>,
        basis: Basis,
        logged: u64,
    ) -> Result<()> {
        entries.sort_by(|a, b| a.standing.is_retired.cmp(&b.standing.is_retired).then(a.by_age(b)));
        let count = entries.partition_point(|entry| !entry.standing.is_retired);
        let mut tokenizer = Tokenizer::default();
        let mut numbers: BTreeMap<u64, Vec<u32>> = BTreeMap::new();
        for (number, entry) in (0..).zip(&entries[..count]) {
            for key in keys::of_entry(entry, &mut tokenizer) {
                let numbers = numbers.entry(key).or_default();
                if numbers.len() < MAX_PER_KEY {
                    numbers.push(number);
                }
            }
        }
        let about = About { count: count as u32, keys: Filter::of(numbers.keys().copied()) };
        let mut rows = vec![(BASIS, Row::Basis(basis))];
        rows.extend(numbers.into_iter().map(|(key, numbers)| (key, Row::Numbers(numbers))));
        for (number, mut entry) in (0u32..).zip(entries) {
            let (origin, standing) = (mem::take(&mut entry.origin), mem::take(&mut entry.standing));
            if !origin.is_empty() {
                rows.push((ORIGINS + u64::from(number), Row::Origin(origin)));
            }
            rows.push((keys::id(&standing.id), Row::Numbers(vec![number])));
            rows.push((number.into(), Row::Decision(entry, standing)));
        }
        FORMAT.write(store, &(about, logged), rows.into_iter())
    }

    /// How many decisions hold.
    pub fn count(&self) -> u32 {
        let replaced = self.replaced.range(..self.about.count).count() as u32;
        (self.about.count - replaced).saturating_add(self.recent().count() as u32)
    }

    /// Whether `key` is worth looking up. This reads nothing.
    pub fn may_have(&self, key: u64) -> bool {
        self.about.keys.may_have(key)
    }

    pub fn numbers(&self, key: u64) -> Result<Vec<u32>> {
        match row(self.table.as_ref(), key)? {
            Some(Row::Numbers(numbers)) => Ok(numbers),
            _ => Ok(Vec::new()),
        }
    }

    /// None if it is out of date.
    pub fn entry(&self, number: u32) -> Result<Option<FiledDecision>> {
        if self.replaced.contains(&number) { Ok(None) } else { self.stored(number) }
    }

    /// The decisions that hold, and that no key leads to. Newest first.
    pub fn recent(&self) -> impl Iterator<Item = &FiledDecision> {
        self.recent.iter().filter(|entry| !entry.standing.is_retired)
    }

    /// Up to `limit` of those that hold, newest first.
    pub fn newest(&self, limit: usize) -> Result<Vec<FiledDecision>> {
        let stored = (0..self.about.count).filter(|number| !self.replaced.contains(number));
        let stored = stored.take(limit).filter_map(|number| self.stored(number).transpose());
        let mut entries =
            stored.chain(self.recent().cloned().map(Ok)).collect::<Result<Vec<_>>>()?;
        entries.sort_by(FiledDecision::by_age);
        entries.truncate(limit);
        Ok(entries)
    }

    /// Every decision, even if it is retired. Newest first.
    pub fn all(self) -> Result<Vec<FiledDecision>> {
        let mut entries = Vec::new();
        for number in 0.. {
            let Some(entry) = self.stored(number)? else { break };
            entries.extend((!self.replaced.contains(&number)).then_some(entry));
        }
        entries.extend(self.recent);
        entries.sort_by(FiledDecision::by_age);
        Ok(entries)
    }

    fn stored(&self, number: u32) -> Result<Option<FiledDecision>> {
        let table = self.table.as_ref();
        let mut entry = match row(table, number.into())? {
            Some(Row::Decision(entry, standing)) => FiledDecision { standing, ..entry },
            Some(Row::Earlier(mut entry)) => {
                (entry.standing.id, entry.standing.place) = (id_of_words(&entry.rationale), number);
                let mention = |word: &str| Mention { word: word.into(), namesakes: Vec::new() };
                entry.standing.mentions = mentions::words(&entry.rationale).map(mention).collect();
                entry
            }
            _ => return Ok(None),
        };
        if entry.files.is_empty()
            && let Some(Row::Origin(origin)) = row(table, ORIGINS + u64::from(number))?
        {
            entry.origin = origin;
        }
        Ok(Some(entry))
    }

    fn catch_up(&mut self, store: &dyn Store, news: &Records) -> Result<()> {
        let no_tree = Tree::default();
        let index = (!news.recorded.is_empty()).then(|| Index::open(store)).transpose()?;
        let resolver = index.as_ref().map(|index| Resolver::new(&no_tree, index, &[], "", true));
        for id in news.ids() {
            let number = self.numbers(keys::id(id))?.pop();
            let entry = match news.recorded.get(id).zip(resolver.as_ref()) {
                Some((recorded, resolver)) => Some(on_trust(id, recorded, resolver)?),
                None => number.map(|number| self.stored(number)).transpose()?.flatten(),
            };
            let Some(mut entry) = entry else { continue };
            news.changes(id).for_each(|change| entry.apply(change));
            self.replaced.extend(number);
            self.recent.push(entry);
        }
        self.recent.sort_by(FiledDecision::by_age);
        Ok(())
    }
}

/// A decision whose paths are taken to exist, since a prompt may not list the project's files.
fn on_trust(id: &str, recorded: &Recorded, resolver: &Resolver) -> Result<FiledDecision> {
    let mut entry = Stated::recorded(id, recorded).resolve(resolver)?;
    for subject in entry.subjects.iter_mut().filter(|subject| subject.kind != Kind::Name) {
        entry.files.extend((subject.kind == Kind::LostPath).then(|| subject.text.clone()));
        subject.kind = Kind::Path;
    }
    Ok(entry)
}

fn row(table: Option<&Table>, key: u64) -> Result<Option<Row>> {
    table.map_or(Ok(None), |table| table.get(key))
}
