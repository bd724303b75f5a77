//! Decides whether one use of a name is a use of the definitions that were asked about.

use std::cell::RefCell;

use neuralmind_common::languages::Family;
use rustc_hash::{FxHashMap, FxHashSet};

use super::corpus::Place;
use super::meaning::{Doubt, Meaning, Reader, is_everyday};
use super::rules::{has_implicit_receiver, has_overloads, is_constructor};
use super::source::Source;
use crate::graph::Module;
use crate::index::DocId;
use crate::text::{has_whole_word, is_compound};
use crate::wit::analysis::{BindingKind, Mention, ScopeKind, Term};
use crate::wit::navigate::Relation;

/// With more definitions than this, comparing each with each use would take too long.
const MAX_COMPARED: usize = 16;
/// How many bindings away the parameters of a method, or the other methods of an interface, may be.
const MAX_NEIGHBOURS: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Certain,
    Possible,
    /// Nothing speaks for the target, and too little against it.
    Unresolved,
    /// Something else is meant.
    Other,
}

/// The definitions of one name that were asked about.
pub struct Judge<'a> {
    reader: &'a Reader<'a>,
    name: &'a str,
    targets: &'a [Place],
    all: FxHashSet<Place>,
    /// Whether the project has no other definition of the name.
    is_sole: bool,
    is_fixture: bool,
    /// By file and target, whether the file names the target's class or imports its file.
    in_sight: RefCell<FxHashMap<(DocId, Place), bool>>,
}

impl<'a> Judge<'a> {
    pub fn new(reader: &'a Reader<'a>, name: &'a str, targets: &'a [Place]) -> Self {
        let (corpus, all) = (reader.corpus, FxHashSet::from_iter(targets.iter().copied()));
        let kins: FxHashSet<_> = targets.iter().map(|it| corpus.node(it.0).kin()).collect();
        let is_target = |&file: &DocId| {
            !kins.contains(&corpus.node(file).kin())
                || corpus.holding(file, name).is_some_and(|source| {
                    let mut defined = source
                        .named(name)
                        .filter(|&it| source.symbol_of(source.binding(it)).is_some());
                    defined.all(|it| all.contains(&(file, it)))
                })
        };
        let definers = corpus.definers(name);
        let is_sole =
            definers.len() <= targets.len() + MAX_COMPARED && definers.iter().all(is_target);
        let targets = &targets[..targets.len().min(MAX_COMPARED)];
        let is_fixture = targets.iter().any(|&(file, at)| {
            let source = corpus.read(file);
            let before =
                source.text.get(..source.binding(at).declaration.0 as usize).unwrap_or_default();
            let mut decorators =
                before.rsplit('\n').skip(1).take_while(|line| line.trim_start().starts_with('@'));
            corpus.node(file).family() == Family::Python
                && decorators.any(|it| has_whole_word(it, "fixture"))
        });
        Self { reader, name, targets, all, is_sole, is_fixture, in_sight: RefCell::default() }
    }

    /// Only by what the term is found to mean; none if that is not a target.
    pub fn by_meaning(&self, meaning: &Meaning) -> Option<Verdict> {
        let hits = meaning.bindings.iter().filter(|it| self.all.contains(it)).count();
        let is_certain = hits == meaning.bindings.len() && meaning.doubt == Doubt::None;
        (hits > 0).then_some(if is_certain { Verdict::Certain } else { Verdict::Possible })
    }

    pub fn verdict(&self, term: Place, mention: &Mention) -> Verdict {
        let meaning = self.reader.meaning(term);
        if let Some(verdict) = self.by_meaning(&meaning) {
            return verdict;
        }
        let corpus = self.reader.corpus;
        let targets =
            self.targets.iter().filter(|it| corpus.node(it.0).kin() == corpus.node(term.0).kin());
        let may_mean = |&target: &Place| {
            meaning.bindings.iter().any(|&it| self.stands_in_for(target, it))
                || self.is_hinted(target, term, mention, meaning.doubt)
        };
        let is_through_value = matches!(corpus.read(term.0).term(term.1), Term::Member(_));
        let could_be_behind =
            |&it: &Place| is_through_value && (self.extends_outside(it) || self.is_in_object(it));
        let is_overload = |&target: &Place| {
            has_overloads(corpus.node(term.0).family())
                && meaning
                    .bindings
                    .iter()
                    .any(|&it| self.overrides(it, target) && !self.has_same_arity(it, target))
        };
        match meaning.doubt {
            _ if targets.clone().any(may_mean) => Verdict::Possible,
            _ if targets.clone().any(is_overload) => Verdict::Unresolved,
            Doubt::None if !targets.clone().any(could_be_behind) => Verdict::Other,
            _ => Verdict::Unresolved,
        }
    }

    /// For another definition of the name, which may depend on a target without using it.
    pub fn of_binding(&self, other: Place) -> Option<(Verdict, Relation)> {
        let corpus = self.reader.corpus;
        let source = corpus.read(other.0);
        let binding = source.binding(other.1);
        if self.all.contains(&other)
            || is_constructor(self.name)
            || binding.kind == BindingKind::Alias
        {
            return None;
        }
        let kin = corpus.node(other.0).kin();
        let mut targets = self.targets.iter().copied().filter(|it| corpus.node(it.0).kin() == kin);
        let is_assignment = binding.kind == BindingKind::Variable && binding.holder.is_some();
        if !source.is_member(binding) {
            // pytest hands a fixture to each parameter of its name.
            let is_parameter = binding.kind == BindingKind::Variable
                && source.scope(binding.scope).kind == ScopeKind::Function;
            (is_parameter && self.is_fixture).then_some((Verdict::Possible, Relation::Uses))
        } else if !is_assignment
            && targets.clone().any(|it| self.overrides(other, it) && self.has_same_arity(other, it))
        {
            Some((Verdict::Certain, Relation::Inherits))
        } else {
            (self.is_in_object(other) && targets.any(|it| corpus.is_member(it)))
                .then_some((Verdict::Unresolved, Relation::Uses))
        }
    }

    /// True in a language where that makes no difference.
    fn has_same_arity(&self, a: Place, b: Place) -> bool {
        let corpus = self.reader.corpus;
        let arity = |(file, at): Place| {
            let source = corpus.read(file);
            let body = source.binding(at).body?;
            let next = source.bindings[at as usize + 1..].iter().take(MAX_NEIGHBOURS);
            Some(next.filter(|it| it.scope == body && it.kind == BindingKind::Variable).count())
        };
        !has_overloads(corpus.node(a.0).family())
            || arity(a).zip(arity(b)).is_none_or(|(a, b)| a == b)
    }

    fn overrides(&self, method: Place, base: Place) -> bool {
        let bases = self.reader.classes_of(base);
        let own = self.reader.classes_of(method);
        let ancestors = own.iter().flat_map(|&it| self.reader.ancestors(it));
        ancestors.filter(|it| !own.contains(it)).any(|it| bases.contains(&it))
    }

    /// Whether a call of the method `called` can run `target`.
    fn stands_in_for(&self, target: Place, called: Place) -> bool {
        let (corpus, reader) = (self.reader.corpus, self.reader);
        let source = corpus.read(called.0);
        let method = source.binding(called.1);
        // A Go type implements an interface by having its methods.
        let is_go_interface = corpus.node(called.0).family() == Family::Go
            && method.kind == BindingKind::Function
            && method.scope > 0
            && corpus.binding(target).holder.is_some();
        let implements = |class: Place| {
            let mut required = source.bindings
                [(called.1 as usize).saturating_sub(MAX_NEIGHBOURS)..]
                .iter()
                .take(2 * MAX_NEIGHBOURS)
                .filter(|it| it.scope == method.scope);
            required.all(|it| reader.has_member(class, &it.name))
        };
        source.is_member(method)
            && (self.overrides(target, called)
                || method.kind == BindingKind::Variable && self.overrides(called, target)
                || is_go_interface && reader.classes_of(target).into_iter().any(implements))
    }

    /// Whether the target is added to a type from outside the project, as an extension of `String` is.
    fn extends_outside(&self, target: Place) -> bool {
        let source = self.reader.corpus.read(target.0);
        let binding = source.binding(target.1);
        let own_scope = (target.0, binding.scope);
        source.holder(binding).is_some_and(|it| !matches!(source.term(it), Term::Module(_)))
            && self.reader.classes_of(target).iter().all(|it| *it == own_scope)
    }

    /// Whether the target is in an object that is written in place, and so may be of any type.
    fn is_in_object(&self, (file, at): Place) -> bool {
        let source = self.reader.corpus.read(file);
        let binding = source.binding(at);
        let is_class = source.owner(binding.scope).is_some_and(|it| it.kind == BindingKind::Class);
        source.is_member(binding)
            && source.holder(binding).is_none()
            && !is_class
            && self.reader.corpus.node(file).family() != Family::Go
    }

    /// For a use whose meaning is in doubt: whether anything around it points to `target`.
    fn is_hinted(&self, target: Place, (file, at): Place, mention: &Mention, doubt: Doubt) -> bool {
        let corpus = self.reader.corpus;
        let (source, home, family) =
            (corpus.read(file), corpus.read(target.0), corpus.node(file).family());
        let binding = home.binding(target.1);
        let is_member = home.is_member(binding);
        let is_everyday = is_everyday(self.name);
        let is_distinctive = is_compound(self.name) && !is_everyday;
        let receiver = match source.term(at) {
            Term::Member((receiver, _)) => Some(*receiver),
            _ if doubt != Doubt::Full || source.named(self.name).next().is_some() => None,
            // A name that nothing declares: a global, or what a framework imports by itself.
            _ if !is_member => {
                let is_component = corpus.node(target.0).is_component(self.name);
                return is_component || is_distinctive && home.is_top_level(binding);
            }
            _ => None,
        };
        if is_member && receiver.is_none() && !has_implicit_receiver(family) {
            return false;
        }
        let is_import = mention.relation == Relation::Imports;
        match doubt {
            Doubt::None => is_distinctive && receiver.is_some() && self.extends_outside(target),
            _ if is_member && is_import => false,
            _ if is_distinctive && self.is_sole => is_member || home.is_top_level(binding),
            // An outline does not say which name an import gives to a module.
            _ if !is_member => {
                let is_undeclared = |term: u32| match source.term(term) {
                    Term::Name((_, it)) => source.named(&it.name).next().is_none(),
                    _ => false,
                };
                source.is_sketch
                    && receiver.is_some_and(is_undeclared)
                    && self.imports(file, target.0)
            }
            _ => {
                let owner = home.parents(binding).pop().unwrap_or_default();
                let is_like_owner = receiver.is_some_and(|it| resembles(source, it, owner));
                let is_in_sight = || {
                    *self.in_sight.borrow_mut().entry((file, target)).or_insert_with(|| {
                        file == target.0
                            || has_whole_word(&source.text, owner)
                            || self.imports(file, target.0)
                    })
                };
                is_like_owner
                    || doubt == Doubt::Full && !is_everyday && (self.is_sole || is_in_sight())
            }
        }
    }

    fn imports(&self, file: DocId, other: DocId) -> bool {
        let package = self.reader.corpus.node(other).package();
        self.reader.corpus.modules.imports_of(file).any(|module| match module {
            Module::File(imported) => imported == other,
            Module::Package(imported) => imported == package,
        })
    }
}

/// Whether a receiver is named after the class, as `request_headers` is after `Headers`.
fn resembles(source: &Source, receiver: u32, class: &str) -> bool {
    let receiver = if let Term::Call(callee) = source.term(receiver) { *callee } else { receiver };
    let plain = |name: &str| name.replace(['_', '@', '#', '$'], "").to_lowercase();
    let (name, class) = (source.mention(receiver).map(|it| plain(&it.name)), plain(class));
    name.is_some_and(|name| {
        name.len().min(class.len()) > 2 && (name.ends_with(&class) || class.ends_with(&name))
    })
}
