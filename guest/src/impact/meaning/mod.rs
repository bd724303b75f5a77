//! Works out what a name means: by scopes, by imports, and by the types that are in sight.
//!
//! This is no type checker. Where it cannot tell, it says so, and never guesses.

mod library;
mod members;
mod names;
mod values;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use neuralmind_common::languages::Family;
use rustc_hash::FxHashMap;

pub use self::library::is_everyday;
use super::corpus::Corpus;
use crate::index::DocId;
use crate::wit::analysis::{BindingKind, Term};
use crate::wit::navigate::Relation;

/// Keeps the recursion within the guest's stack.
const MAX_DEPTH: u32 = 160;
/// Something that may be more things than this is as good as unknown.
const MAX_VALUES: usize = 16;

/// A file, and the position of one of its bindings, scopes or terms.
pub type Place = (DocId, u32);

/// What a term may stand for.
#[derive(Clone, PartialEq)]
pub enum Value {
    /// A function, a class or its instance, an object, or a namespace; by its scope.
    Body(Place),
    File(DocId),
    /// A package, as this file sees it. It may be only the start of a package's name.
    Package(DocId, Rc<str>),
    Collection(Rc<[Value]>),
    Parts(Rc<[Vec<Value>]>),
    /// Something from outside the project.
    Outside,
    /// What that gives, which is only rarely the project's own.
    Stray,
    Unknown,
}

/// How likely a name is to mean something of the project's that was not found.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    #[default]
    None,
    Slight,
    Full,
}

#[derive(Clone, Default)]
pub struct Meaning {
    /// None of them is an alias.
    pub bindings: Vec<Place>,
    /// What else it may stand for.
    pub values: Vec<Value>,
    pub doubt: Doubt,
}

impl Meaning {
    fn of(value: Value, doubt: Doubt) -> Self {
        Self { bindings: Vec::new(), values: vec![value], doubt }
    }

    fn unknown() -> Self {
        Self::of(Value::Unknown, Doubt::Full)
    }

    /// None if there are none.
    fn union(meanings: impl IntoIterator<Item = Self>) -> Option<Self> {
        meanings.into_iter().reduce(|mut all, other| {
            for binding in other.bindings {
                all.bindings.extend((!all.bindings.contains(&binding)).then_some(binding));
            }
            all.values = distinct(all.values.into_iter().chain(other.values));
            Self { doubt: all.doubt.max(other.doubt), ..all }
        })
    }
}

fn distinct(values: impl IntoIterator<Item = Value>) -> Vec<Value> {
    let mut kept = Vec::new();
    for value in values {
        if !kept.contains(&value) {
            kept.push(value);
        }
        if kept.len() > MAX_VALUES {
            return vec![Value::Unknown];
        }
    }
    kept
}

/// One reading of the files that have arrived so far.
pub struct Reader<'a> {
    pub corpus: &'a Corpus,
    /// By term; none while it is being worked out.
    meanings: RefCell<FxHashMap<Place, Option<Meaning>>>,
    /// By class or file, and name.
    members: RefCell<FxHashMap<(Place, String), Option<Meaning>>>,
    depth: Cell<u32>,
}

impl<'a> Reader<'a> {
    pub fn new(corpus: &'a Corpus) -> Self {
        let (meanings, members, depth) = Default::default();
        Self { corpus, meanings, members, depth }
    }

    pub fn meaning(&self, term: Place) -> Meaning {
        if let Some(known) = self.meanings.borrow().get(&term) {
            return known.clone().unwrap_or_else(Meaning::unknown);
        }
        let worked_out = self.deeper(|| {
            self.meanings.borrow_mut().insert(term, None);
            let meaning = self.work_out(term);
            self.meanings.borrow_mut().insert(term, Some(meaning.clone()));
            Some(meaning)
        });
        worked_out.unwrap_or_else(Meaning::unknown)
    }

    fn work_out(&self, (file, at): Place) -> Meaning {
        let (mut meaning, mention) = match self.corpus.read(file).term(at) {
            Term::Name((scope, mention)) => (self.name((file, *scope), mention), mention),
            Term::Member((of, mention)) => (self.member((file, *of), &mention.name), mention),
            Term::Module(import) => return self.module(import, file),
            term => return Meaning { values: self.computed(file, term), ..Meaning::default() },
        };
        // Where a field and a method can share a name, only the method is called.
        let fits = |&(file, at): &Place| {
            let is_function = self.corpus.read(file).binding(at).kind == BindingKind::Function;
            mention.relation == Relation::Imports
                || is_function == (mention.relation == Relation::Calls)
        };
        if has_fields_apart(self.family(file)) && meaning.bindings.iter().any(fits) {
            meaning.bindings.retain(fits);
        }
        meaning
    }

    /// None at too great a depth.
    fn deeper<T>(&self, work: impl FnOnce() -> Option<T>) -> Option<T> {
        let depth = self.depth.get();
        self.depth.set(depth + 1);
        let outcome = (depth < MAX_DEPTH).then(work).flatten();
        self.depth.set(depth);
        outcome
    }

    /// What some bindings of one file mean, with each alias followed; none if there are none.
    fn followed(&self, file: DocId, bindings: impl IntoIterator<Item = u32>) -> Option<Meaning> {
        let source = self.corpus.read(file);
        Meaning::union(bindings.into_iter().map(|at| match source.binding(at) {
            it if it.kind != BindingKind::Alias => {
                Meaning { bindings: vec![(file, at)], ..Meaning::default() }
            }
            alias => alias.value.map_or_else(Meaning::unknown, |it| self.meaning((file, it))),
        }))
    }

    fn family(&self, file: DocId) -> Family {
        self.corpus.node(file).family()
    }
}

/// Whether a method can use its class's members by their bare names.
pub fn has_implicit_receiver(family: Family) -> bool {
    use Family::*;
    matches!(family, C | CSharp | Dart | Elixir | Jvm | Ruby | Swift)
}

/// Whether a field and a method of one name are two things.
pub fn has_fields_apart(family: Family) -> bool {
    matches!(family, Family::Jvm | Family::Php | Family::Rust)
}

/// Whether a file can use what another defines without naming that file.
pub fn has_global_names(family: Family) -> bool {
    !matches!(family, Family::JavaScript | Family::Python | Family::Rust)
}

/// Whether a dotted name that starts with no known name may be a package's.
fn has_packages(family: Family) -> bool {
    matches!(family, Family::C | Family::CSharp | Family::Elixir | Family::Jvm | Family::Php)
}
