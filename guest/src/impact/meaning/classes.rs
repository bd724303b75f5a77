//! A class's members: its own, those that are added to it from outside, and its bases'.

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Meaning, Place, Reader, Value};
use crate::impact::rules;
use crate::index::DocId;
use crate::wit::analysis::{Binding, BindingKind, ScopeKind, Term};

/// The most other files that are read for the members which they may add to one class.
const MAX_EXTENDERS: usize = 24;
/// Of one file's assignments to one field, these stand for all.
const MAX_ADDED: usize = 32;
/// No real class has more ancestors.
const MAX_ANCESTORS: usize = 64;

/// Positions in one file, by the class that they belong to.
pub type ByClass = FxHashMap<Place, Vec<u32>>;

/// One file's bindings of one name that may be members of a class that is defined elsewhere.
#[derive(Default)]
pub struct Additions {
    by_class: ByClass,
    /// Where a class can be opened again: by its dotted name.
    by_path: FxHashMap<String, Vec<u32>>,
}

impl Reader<'_> {
    pub(super) fn in_class(&self, class: Place, name: &str) -> Option<Meaning> {
        self.once((class, name), || {
            let (file, source) = (class.0, self.corpus.read(class.0));
            let kind = source.scope(class.1).kind;
            let is_member = |it: &Binding| {
                let is_lexical =
                    it.kind == BindingKind::Alias && rules::has_lexical_aliases(self.family(file));
                it.holder.is_none() && !is_lexical && self.can_be_member(it, class)
            };
            let bound = source.bound(class.1, name, 0).filter(|_| kind != ScopeKind::Function);
            let own = self.followed(file, bound.filter(|&it| is_member(source.binding(it))));
            let far = (own.is_none() || rules::defines_methods_apart(self.family(file)))
                .then(|| self.extenders(class, name));
            let files = [file].into_iter().chain(far.into_iter().flatten());
            let added = files.filter_map(|it| self.added(class, it, name));
            Meaning::union(own.into_iter().chain(added))
                .or_else(|| self.bases(class).iter().find_map(|base| self.find(base, name)))
                .or_else(|| {
                    (kind == ScopeKind::Namespace).then(|| self.opened(class, name)).flatten()
                })
        })
    }

    /// A constructor that has its class's name is reached through the class.
    fn can_be_member(&self, binding: &Binding, (file, class): Place) -> bool {
        let is_namesake =
            |owner: &Binding| owner.name == binding.name && owner.kind == BindingKind::Class;
        let is_constructor = binding.kind == BindingKind::Function
            && rules::has_implicit_receiver(self.family(file))
            && self.corpus.read(file).owner(class).is_some_and(is_namesake);
        binding.kind != BindingKind::TypeParameter && !is_constructor
    }

    /// The other files that may give `class` a member called `name`.
    fn extenders(&self, (file, scope): Place, name: &str) -> Vec<DocId> {
        let node = self.corpus.node(file);
        let is_open = rules::has_open_classes(node.family());
        let Some(owner) = self.corpus.read(file).owner(scope).filter(|_| is_open) else {
            return Vec::new();
        };
        let (definers, holders) = (self.corpus.definers(name), self.corpus.holders(&owner.name));
        let may_extend = |id: &DocId| {
            let other = self.corpus.node(*id);
            let is_beside =
                !rules::extends_within_package(node.family()) || other.package() == node.package();
            *id != file
                && other.kin() == node.kin()
                && is_beside
                && holders.binary_search(id).is_ok()
        };
        definers.iter().copied().filter(may_extend).take(MAX_EXTENDERS).collect()
    }

    /// The members called `name` that `file` adds to `class` from outside its body.
    fn added(&self, class: Place, file: DocId, name: &str) -> Option<Meaning> {
        let (source, home) = (self.corpus.source(file)?, self.corpus.read(class.0));
        let additions =
            cached(&self.additions, (file, name.to_owned()), || self.additions(file, name));
        let owner = home
            .owner(class.1)
            .filter(|_| self.corpus.node(file).package() == self.corpus.node(class.0).package());
        let path = owner.map(|owner| home.qualified(owner, "."));
        let reopened = path.and_then(|path| additions.by_path.get(&path));
        let added = additions.by_class.get(&class).into_iter().chain(reopened).flatten().copied();
        self.followed(
            file,
            added.filter(|&it| self.can_be_member(source.binding(it), class)).take(MAX_ADDED),
        )
    }

    fn additions(&self, file: DocId, name: &str) -> Additions {
        let (source, mut additions) = (self.corpus.read(file), Additions::default());
        let can_reopen = rules::reopens_classes(self.family(file));
        for at in source.named(name) {
            let binding = source.binding(at);
            match source.holder(binding) {
                Some(holder) if matches!(source.term(holder), Term::Module(_)) => {}
                Some(holder) => self
                    .bodies((file, holder))
                    .for_each(|it| additions.by_class.entry(it).or_default().push(at)),
                None if can_reopen && source.is_member(binding) => {
                    additions
                        .by_path
                        .entry(source.parents(binding).join("."))
                        .or_default()
                        .push(at);
                }
                None => {}
            }
        }
        additions
    }

    /// The classes that a term may stand for.
    fn bodies(&self, term: Place) -> impl Iterator<Item = Place> {
        self.values(term)
            .into_iter()
            .filter_map(|it| if let Value::Body(class) = it { Some(class) } else { None })
    }

    /// With those that an `impl` or an extension in its own file gives it.
    pub(super) fn bases(&self, (file, scope): Place) -> Vec<Value> {
        let source = self.corpus.read(file);
        let conformances = cached(&self.conformances, file, || {
            let mut all = ByClass::default();
            for extension in source.scopes.iter().filter(|it| !it.bases.is_empty()) {
                let classes = extension.extends.into_iter().flat_map(|it| self.bodies((file, it)));
                classes.for_each(|it| all.entry(it).or_default().extend(&extension.bases));
            }
            all
        });
        let bases = source
            .scope(scope)
            .bases
            .iter()
            .chain(conformances.get(&(file, scope)).into_iter().flatten());
        bases.take(MAX_ANCESTORS).flat_map(|&it| self.values((file, it))).collect()
    }

    /// `class`, and all that it inherits from in the project.
    pub fn ancestors(&self, class: Place) -> Vec<Place> {
        let (mut found, mut next) = (vec![class], 0);
        while let Some(&class) = found.get(next).filter(|_| next < MAX_ANCESTORS) {
            for base in self.bases(class) {
                match base {
                    Value::Body(base) if !found.contains(&base) => found.push(base),
                    _ => {}
                }
            }
            next += 1;
        }
        found
    }

    /// The classes that the binding is a member of. An `impl` or an extension counts as one too.
    pub fn classes_of(&self, (file, at): Place) -> Vec<Place> {
        let source = self.corpus.read(file);
        let binding = source.binding(at);
        let holders = source.holder(binding).into_iter().flat_map(|it| self.bodies((file, it)));
        let is_in_class = binding.holder.is_none() && source.is_member(binding);
        holders.chain(is_in_class.then_some((file, binding.scope))).collect()
    }

    /// Whether `class` has a member called `name`, of its own or inherited.
    pub fn has_member(&self, class: Place, name: &str) -> bool {
        self.in_class(class, name).is_some()
    }
}

/// The entry is empty while it is being made.
fn cached<K: Clone + Eq + Hash, V: Default>(
    cache: &RefCell<FxHashMap<K, Rc<V>>>,
    key: K,
    make: impl FnOnce() -> V,
) -> Rc<V> {
    if let Some(known) = cache.borrow().get(&key) {
        return Rc::clone(known);
    }
    cache.borrow_mut().insert(key.clone(), Rc::default());
    let made = Rc::new(make());
    cache.borrow_mut().insert(key, Rc::clone(&made));
    made
}
