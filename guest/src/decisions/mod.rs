//! Why the code is as it is: decisions, shown when they bear on the work, and commits that explain.

mod catalogue;
mod explain;
mod filed;
mod filing;
mod keys;
mod listing;
mod mentions;
mod notes;
mod paths;
mod query;
mod records;
mod register;
mod shown;
mod stated;
mod subject;
#[cfg(test)]
mod tests;

pub use catalogue::FORMAT;
pub use explain::{explain, shortlist};
pub use filing::{catalogue, faults, is_outdated, set_unindexed, sought};
pub use listing::{entries, id_of};
pub use notes::keep;
pub use register::{add, scan, set_status};

use crate::error::Result;
use crate::path::folders_above;
use crate::session::{Fact, Marks};
use crate::store::Store;
use crate::text::{Room, nfc};
use crate::wit::decisions::{Entry, Provenance};
use crate::wrappers::defuse;
use catalogue::Catalogue;
use filed::FiledDecision;
use listing::Listing;
use query::{Asker, Query};
use shown::{Shown, present};

const HEADING: &str = "## NeuralMind decision provenance\n";
const PER_TURN: usize = 5;
/// Bounds the work of a hook, which passes over those that the session was shown.
const PER_FILE: usize = 50;

/// Decisions as a turn shows them.
#[derive(Default)]
pub struct Block {
    lines: Vec<String>,
    pub ids: Vec<String>,
}

impl Block {
    /// Empty when there is no decision.
    pub fn text(&self) -> String {
        let lines = self.lines.join("\n");
        if lines.is_empty() { lines } else { format!("{HEADING}\n{}", defuse(&lines)) }
    }

    /// What a session knows once it has been shown the block.
    pub fn facts(&self) -> impl Iterator<Item = Fact<'_>> {
        self.lines.iter().map(|line| Fact::Decision(line))
    }

    /// The first few `entries` that the session was not shown, and that fit `room`.
    fn of(
        store: &dyn Store,
        entries: Vec<FiledDecision>,
        known: &Marks,
        room: Room,
    ) -> Result<Self> {
        let mut block = Self::default();
        let mut room = room.less(HEADING);
        if entries.is_empty() {
            return Ok(block);
        }
        for shown in shown::each(store, entries)? {
            let shown = shown?;
            let line = shown.line();
            if !known.has(Fact::Decision(&line)) && room.take_line(&defuse(&line)) {
                block.lines.push(line);
                block.ids.push(shown.filed.standing.id);
            }
            if block.lines.len() == PER_TURN {
                break;
            }
        }
        Ok(block)
    }
}

/// The decisions that a prompt is about. `leading` is the file that recall put first.
pub fn for_prompt(
    store: &dyn Store,
    message: &str,
    leading: Option<&str>,
    known: &Marks,
    room: Room,
) -> Result<Block> {
    Block::of(store, matching(store, message, Asker::Prompt(leading))?, known, room)
}

/// The decisions about a file, then those about the folders that it is in.
pub fn for_file(store: &dyn Store, path: &str, known: &Marks, room: Room) -> Result<Block> {
    let catalogue = Catalogue::open(store)?;
    let places = [path].into_iter().chain(folders_above(path).filter(|it| !it.is_empty()));
    let mut entries: Vec<FiledDecision> = Vec::new();
    for place in places {
        let is_here = |it: &&FiledDecision| it.files.iter().any(|file| nfc(file) == nfc(place));
        let mut here: Vec<_> = catalogue.recent().filter(is_here).cloned().collect();
        let key = keys::path(place);
        if entries.len() < PER_FILE && catalogue.may_have(key) {
            let numbers = catalogue.numbers(key)?.into_iter();
            let stored = numbers.filter_map(|number| catalogue.entry(number).transpose());
            here.extend(stored.take(PER_FILE - entries.len()).collect::<Result<Vec<_>>>()?);
        }
        here.retain(|new| entries.iter().all(|old| old.standing.id != new.standing.id));
        here.sort_by(FiledDecision::by_age);
        entries.extend(here);
    }
    Block::of(store, entries, known, room)
}

/// Searches the decisions.
pub fn find(store: &dyn Store, query: &str, limit: usize) -> Result<Provenance> {
    let (found, text) = search(store, query, limit)?;
    Ok(Provenance { text, decisions: found.into_iter().map(|shown| shown.decision).collect() })
}

pub fn find_entries(store: &dyn Store, query: &str, limit: usize) -> Result<(Vec<Entry>, String)> {
    let ((found, text), listing) = (search(store, query, limit)?, Listing::load(store)?);
    Ok((found.into_iter().map(|shown| listing.entry(shown)).collect(), text))
}

/// The newest decisions, as a block; empty if there are none.
pub fn recent(store: &dyn Store, limit: u32) -> Result<String> {
    let entries = Catalogue::open(store)?.newest(limit as usize)?;
    Ok(Block::of(store, entries, &Marks::default(), Room::of(usize::MAX))?.text())
}

pub fn count(store: &dyn Store) -> Result<u32> {
    Ok(Catalogue::open(store)?.count())
}

fn search(store: &dyn Store, query: &str, limit: usize) -> Result<(Vec<Shown>, String)> {
    let found = present(store, matching(store, query, Asker::Search)?, limit)?;
    let text = Block { lines: found.iter().map(Shown::line).collect(), ids: Vec::new() }.text();
    Ok((found, text))
}

fn matching(store: &dyn Store, message: &str, asker: Asker) -> Result<Vec<FiledDecision>> {
    match Catalogue::open(store)? {
        catalogue if catalogue.count() == 0 => Ok(Vec::new()),
        catalogue => Query::new(message, asker).matches(&catalogue),
    }
}
