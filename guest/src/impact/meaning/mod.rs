//! Works out what a name means: by scopes, by imports, and by the types that are in sight.
//!
//! This is no type checker. Where it cannot tell, it says so, and never guesses.

mod classes;
mod globals;
mod library;
mod members;
mod names;
mod values;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use neuralmind_common::languages::Family;
use rustc_hash::FxHashMap;

use self::classes::{Additions, ByClass};
pub use self::library::is_everyday;
use super::corpus::{Corpus, Place};
use super::rules::has_functions_apart;
use crate::index::DocId;
use crate::wit::analysis::{BindingKind, Mention, Term};
use crate::wit::navigate::Relation;

/// Keeps the recursion within the guest's stack.
const MAX_DEPTH: u32 = 160;
/// Something that may be more things than this is as good as unknown.
const MAX_VALUES: usize = 16;
/// So is a value of more parts than this. Tuples of tuples could otherwise double at each line.
const MAX_SIZE: usize = 64;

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

impl Value {
    fn size(&self) -> usize {
        1 + match self {
            Self::Collection(items) => items.iter().map(Self::size).sum(),
            Self::Parts(parts) => parts.iter().flatten().map(Self::size).sum(),
            _ => 0,
        }
    }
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
    /// By file and name.
    additions: RefCell<FxHashMap<(DocId, String), Rc<Additions>>>,
    /// By file and class, the bases that the file's extensions give it.
    conformances: RefCell<FxHashMap<DocId, Rc<ByClass>>>,
    depth: Cell<u32>,
}

impl<'a> Reader<'a> {
    pub fn new(corpus: &'a Corpus) -> Self {
        let (meanings, members, additions, conformances, depth) = Default::default();
        Self { corpus, meanings, members, additions, conformances, depth }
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
        match self.corpus.read(file).term(at) {
            Term::Name((scope, mention)) => self.name((file, *scope), mention),
            Term::Member((of, mention)) => {
                let found = self.member((file, *of), &mention.name);
                self.fitting(&found, file, mention).unwrap_or(found)
            }
            Term::Module(import) => self.module(import, file),
            term => {
                let simple = |it: Value| if it.size() > MAX_SIZE { Value::Unknown } else { it };
                let values = self.computed(file, term).into_iter().map(simple).collect();
                Meaning { values, ..Meaning::default() }
            }
        }
    }

    /// The part of `found` that can stand where `mention` does; none if no binding can.
    fn fitting(&self, found: &Meaning, file: DocId, mention: &Mention) -> Option<Meaning> {
        let fits = |it: &Place| match self.corpus.binding(*it).kind {
            BindingKind::Function | BindingKind::Variable if mention.is_type => false,
            _ if mention.relation == Relation::Imports
                || !has_functions_apart(self.family(file)) =>
            {
                true
            }
            BindingKind::Function => mention.relation == Relation::Calls,
            BindingKind::Variable => mention.relation != Relation::Calls,
            _ => true,
        };
        let bindings: Vec<_> = found.bindings.iter().copied().filter(fits).collect();
        (!bindings.is_empty() || found.bindings.is_empty())
            .then(|| Meaning { bindings, ..found.clone() })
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
            alias => {
                let meanings = source.choices(alias).iter().map(|&it| match source.term(it) {
                    Term::Unknown => Meaning::unknown(),
                    _ => self.meaning((file, it)),
                });
                Meaning::union(meanings).unwrap_or_else(Meaning::unknown)
            }
        }))
    }

    fn family(&self, file: DocId) -> Family {
        self.corpus.node(file).family()
    }
}
