//! The lessons about each of very many files. Unlike `by_file`, it reads every lesson, but only once.

use rustc_hash::FxHashMap;

use super::catalogue::details;
use super::document::Document;
use super::shelf::Shelf;
use super::subjects;
use crate::error::Result;
use crate::lists::distinct;
use crate::store::Store;
use crate::text::Term;
use crate::wit::lessons::{Details, Standing};
use crate::wit::types::Timestamp;

/// Bounds the work for a file that very many lessons may name.
const MAX_TRIED: usize = 40;

/// The active lessons: the user's, then the team's.
#[derive(Default)]
pub struct Coverage {
    lessons: Vec<Active>,
    by_key: FxHashMap<Term, Vec<u32>>,
}

struct Active {
    details: Details,
    document: Document,
    /// Those of its words that may be files, so that a long lesson is not read again for each.
    names: String,
}

impl Coverage {
    pub fn load(store: &dyn Store, now: Timestamp) -> Result<Self> {
        let mut coverage = Self::default();
        for shelf in Shelf::ALL {
            for file in shelf.files(store)? {
                let document = shelf.read_to_show(store, &file.name);
                if let Some(document) = document.filter(|it| it.standing(now) == Standing::Active) {
                    coverage.add(details(shelf, &file.name, &document, now), document);
                }
            }
        }
        Ok(coverage)
    }

    /// The positions of the lessons about `path`, the most particular first.
    pub fn about(&self, path: &str) -> Vec<u32> {
        let keys = subjects::keys_of_path(path);
        let candidates = keys.iter().filter_map(|key| self.by_key.get(key)).flatten().copied();
        let is_about = |number: &u32| {
            let Active { document, names, .. } = &self.lessons[*number as usize];
            subjects::declares(document, path) || subjects::is_named(names, path)
        };
        distinct(candidates).take(MAX_TRIED).filter(is_about).collect()
    }

    pub fn into_lessons(self) -> Vec<Details> {
        self.lessons.into_iter().map(|it| it.details).collect()
    }

    fn add(&mut self, details: Details, document: Document) {
        for key in subjects::keys_of_lesson(&document) {
            self.by_key.entry(key).or_default().push(self.lessons.len() as u32);
        }
        let prose = subjects::prose(&document);
        let names = prose.split_whitespace().filter(|word| !subjects::names(word).is_empty());
        let names = distinct(names).collect::<Vec<_>>().join(" ");
        self.lessons.push(Active { details, document, names });
    }
}
