//! Follows what depends on a target for several steps. The caller reads the files for each.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::impact::{impact, leads};
use super::listing::qualified;
use crate::error::{Error, Result};
use crate::store::Store;
use crate::wit::navigate::{Definition, Dependent, Dependents, Relation, Trail};
use crate::wit::tracing::{Impact, Resolution};
use crate::wit::types::Document;

/// Each target takes a search of the project, and their number can multiply at every step.
const MAX_INDIRECT_TARGETS: usize = 100;

/// A breadth-first search in progress.
#[derive(Default)]
pub struct Trace {
    target: String,
    is_file: bool,
    depth: u32,
    /// How many steps are complete.
    distance: u32,
    /// This step's remaining targets, each with whether the way to it is certain.
    waiting: VecDeque<(String, bool)>,
    /// What this step has found so far.
    places: Vec<Dependent>,
    listed: FxHashSet<(String, Option<u32>)>,
    followed: FxHashSet<String>,
    /// None until the target is known to be defined or used.
    impact: Option<Impact>,
}

impl Trace {
    pub fn new(target: String, is_file: bool, depth: u32) -> Self {
        let waiting = [(target.clone(), true)].into();
        Self { target, is_file, depth, waiting, ..Self::default() }
    }

    /// The files to read next; none when the search is over.
    pub fn leads(&self, store: &dyn Store) -> Result<Option<Trail>> {
        self.waiting.front().map(|(target, _)| leads(store, target)).transpose()
    }

    pub fn follow(&mut self, store: &dyn Store, documents: &[Document]) -> Result<()> {
        let Some((target, is_certain)) = self.waiting.front() else {
            return Err(Error::InvalidInput("the search is over; call `finish`".into()));
        };
        let Dependents { definitions, places, unattributed } = impact(store, target, documents)?;
        let doubted = |it: Dependent| Dependent { certain: it.certain && *is_certain, ..it };
        self.places.extend(places.into_iter().map(doubted));
        if self.distance == 0 {
            let resolution = resolution(&definitions, self.is_file);
            let is_known = resolution != Resolution::External || !self.places.is_empty();
            let (dependents, truncated) = (Vec::new(), false);
            let impact = Impact { resolution, definitions, dependents, unattributed, truncated };
            self.impact = is_known.then_some(impact);
        }
        self.waiting.pop_front();
        if self.waiting.is_empty() && self.distance < self.depth {
            self.complete_step();
        }
        Ok(())
    }

    pub fn finish(&self) -> Result<Impact> {
        if !self.waiting.is_empty() {
            return Err(Error::InvalidInput("the search is not over; call `leads`".into()));
        }
        self.impact.clone().ok_or_else(|| {
            Error::InvalidInput(format!(
                "{:?} is neither defined nor used in this project; find its name with `search`",
                self.target
            ))
        })
    }

    /// Lists the places that are new, and makes them the next step's targets.
    fn complete_step(&mut self) {
        let Some(impact) = &mut self.impact else { return };
        self.distance += 1;
        for place in self.places.drain(..) {
            if place.path == self.target || !self.listed.insert((place.path.clone(), place.line)) {
                continue;
            }
            if let Some(next) = as_target(&place).filter(|_| self.distance < self.depth) {
                if self.followed.len() == MAX_INDIRECT_TARGETS {
                    impact.truncated = true;
                } else if self.followed.insert(next.clone()) {
                    self.waiting.push_back((next, place.certain));
                }
            }
            impact.dependents.push((self.distance, place));
        }
    }
}

fn resolution(definitions: &[Definition], is_file: bool) -> Resolution {
    let is_same = |a: &Definition, b: &Definition| a.path == b.path && qualified(a) == qualified(b);
    match definitions {
        [] if is_file => Resolution::File,
        [] => Resolution::External,
        [first, rest @ ..] if rest.iter().all(|other| is_same(first, other)) => Resolution::Exact,
        _ => Resolution::Ambiguous,
    }
}

/// What to ask about next, so as to find what depends on `place`.
fn as_target(place: &Dependent) -> Option<String> {
    match (&place.inside, place.line) {
        (_, None) => Some(place.path.clone()),
        (Some(inside), _) if place.relation != Relation::Imports => {
            Some(format!("{}:{inside}", place.path))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::index::testing::{build, document};
    use crate::store::MemoryStore;

    fn trace(files: &[(&str, &str)], target: &str, depth: u32) -> Result<Impact> {
        let store = MemoryStore::default();
        build(&store, files);
        let is_file = files.iter().any(|(path, _)| *path == target);
        let mut trace = Trace::new(target.into(), is_file, depth);
        assert!(trace.finish().is_err());
        while let Some(trail) = trace.leads(&store)? {
            let read = files.iter().filter(|(path, _)| trail.files.iter().any(|it| it == path));
            let documents: Vec<_> = read.map(|(path, text)| document(path, text)).collect();
            trace.follow(&store, &documents)?;
        }
        assert!(trace.follow(&store, &[]).is_err());
        trace.finish()
    }

    /// Each dependent's distance and file, and `?` if it is uncertain.
    fn places(files: &[(&str, &str)], target: &str, depth: u32) -> Vec<String> {
        let place = |(distance, it): &(u32, Dependent)| {
            format!("{distance} {}{}", it.path, if it.certain { "" } else { "?" })
        };
        trace(files, target, depth).unwrap().dependents.iter().map(place).collect()
    }

    #[test]
    fn a_cycle_is_followed_once_and_to_the_depth_asked_for() {
        let files =
            [("cart.py", "import web"), ("shop.py", "import cart"), ("web.py", "import shop")];
        assert_eq!(places(&files, "cart.py", 0), [""; 0]);
        assert_eq!(places(&files, "cart.py", 1), ["1 shop.py"]);
        assert_eq!(places(&files, "cart.py", u32::MAX), ["1 shop.py", "2 web.py"]);
    }

    #[test]
    fn doubt_is_passed_on() {
        let files = [
            ("cart.py", "def add_item"),
            ("shop.py", "def buy\ncall add_item"),
            ("web.py", "import shop\ndef post\ncall buy"),
        ];
        assert_eq!(places(&files, "buy", 2), ["1 web.py"]);
        assert_eq!(places(&files, "add_item", 2), ["1 shop.py?", "2 web.py?"]);
    }

    #[test]
    fn a_target_is_told_by_its_definitions() {
        let files =
            [("cart.py", "def total\ndef total\ndef save\ncall dumps"), ("db.py", "def save")];
        let told = |target| trace(&files, target, 1).map(|impact| impact.resolution);
        use Resolution::*;
        assert_eq!(
            ["total", "save", "db.py", "dumps"].map(told),
            [Exact, Ambiguous, File, External].map(Ok)
        );
        assert!(
            matches!(told("absent"), Err(Error::InvalidInput(why)) if why.contains("nor used"))
        );
    }

    #[test]
    fn too_many_dependents_are_listed_but_not_all_followed() {
        let paths: Vec<_> = (0..=MAX_INDIRECT_TARGETS).map(|n| format!("user{n}.py")).collect();
        let mut files = vec![("cart.py", "")];
        files.extend(paths.iter().map(|path| (&**path, "import cart")));
        for (files, depth, truncated) in
            [(&files[..], 1, false), (&files[..], 2, true), (&files[..paths.len()], 2, false)]
        {
            let impact = trace(files, "cart.py", depth).unwrap();
            assert_eq!((impact.dependents.len(), impact.truncated), (files.len() - 1, truncated));
        }
    }
}
