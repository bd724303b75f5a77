//! The titles of the decisions and lessons that a log refers to, as they are now.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::lessons::shelf::Shelf;
use crate::redact::line;
use crate::store::Store;
use crate::{decisions, lessons};

const MAX_CHARS: usize = 100;
const UNKNOWN: &str = "(gone or withheld)";

/// Stands for a lesson's name in the store, which has its words and would outlive `lessons forget`.
pub fn lesson_key(name: &str) -> String {
    format!("{:016x}", xxh3_64(name.as_bytes()))
}

/// A log is worth reading even while they cannot be, so a failure only costs titles.
pub struct Titles<'a> {
    store: &'a dyn Store,
    by_decision: OnceCell<FxHashMap<String, String>>,
    lesson_names: OnceCell<FxHashMap<String, String>>,
}

impl<'a> Titles<'a> {
    pub fn new(store: &'a dyn Store) -> Self {
        Self { store, by_decision: OnceCell::new(), lesson_names: OnceCell::new() }
    }

    pub fn of_decision(&self, id: &str) -> String {
        let titles = self.by_decision.get_or_init(|| {
            let entries = decisions::entries(self.store, None).unwrap_or_default().into_iter();
            entries
                .map(|it| (it.id, if it.title.is_empty() { it.rationale } else { it.title }))
                .collect()
        });
        shown(titles.get(id).map(String::as_str))
    }

    pub fn of_lesson(&self, key: &str) -> String {
        let names = self.lesson_names.get_or_init(|| {
            let names = Shelf::ALL.into_iter().flat_map(|shelf| {
                let files = shelf.files(self.store).unwrap_or_default();
                files.into_iter().map(move |file| shelf.file(&file.name))
            });
            names.map(|name| (lesson_key(&name), name)).collect()
        });
        shown(names.get(key).and_then(|name| lessons::title(self.store, name)).as_deref())
    }
}

fn shown(title: Option<&str>) -> String {
    line(title.unwrap_or(UNKNOWN), MAX_CHARS).into()
}
