//! Looks a name up in a value: a class and its bases, a file, or a package.

use neuralmind_common::languages::Family;

use super::{Doubt, Meaning, Place, Reader, Value, library};
use crate::graph::{Module, folder_module};
use crate::impact::rules::{has_implicit_receiver, has_open_classes};
use crate::index::DocId;
use crate::path;
use crate::wit::analysis::{Binding, BindingKind, BindingTraits, ScopeKind, Term};

/// The most other files that are read for the members which they may add to one class.
const MAX_EXTENDERS: usize = 24;
/// No real class has more ancestors.
const MAX_ANCESTORS: usize = 64;

impl Reader<'_> {
    /// `name` in what the term `of` stands for.
    pub(super) fn member(&self, of: Place, name: &str) -> Meaning {
        let values = self.values(of);
        let found: Vec<_> = values.iter().map(|value| self.find(value, name)).collect();
        // Of several types, those without the member have been ruled out by then.
        let is_narrowed = found.iter().any(Option::is_some);
        let meanings = values.iter().zip(found).filter_map(|(value, found)| match value {
            Value::Body(_) | Value::Outside | Value::Collection(_) if is_narrowed => found,
            _ => found.or_else(|| Some(self.missing(value, name, of.0))),
        });
        Meaning::union(meanings).unwrap_or_else(Meaning::unknown)
    }

    /// For a name that `value` is not known to have, as the file `from` uses it.
    fn missing(&self, value: &Value, name: &str, from: DocId) -> Meaning {
        match value {
            Value::Body(_) if library::gives_itself(name, self.family(from)) => {
                Meaning::of(value.clone(), Doubt::Slight)
            }
            Value::Body(class) => self.lacking(*class, name),
            Value::Package(from, package) => {
                let inner = format!("{package}/{name}");
                Meaning::of(
                    Value::Package(*from, inner.trim_start_matches('/').into()),
                    Doubt::Slight,
                )
            }
            // What Python's `with` takes from a generator is its item.
            Value::Collection(items) if !library::is_everyday(name) => {
                let found = Meaning::union(items.iter().filter_map(|item| self.find(item, name)));
                Meaning {
                    doubt: Doubt::Slight,
                    ..found.unwrap_or_else(|| library::of_collection(items, name))
                }
            }
            Value::Collection(items) => library::of_collection(items, name),
            // Go has no generic methods, by which a library could hand back the project's types.
            Value::Outside if self.family(from) == Family::Go => {
                Meaning::of(Value::Outside, Doubt::None)
            }
            Value::Outside | Value::Parts(_) => Meaning::of(Value::Stray, Doubt::None),
            Value::Stray => Meaning::of(Value::Stray, Doubt::Slight),
            Value::File(_) | Value::Unknown => Meaning::unknown(),
        }
    }

    /// The member may be inherited from outside the project, or be a subclass's.
    fn lacking(&self, class: Place, name: &str) -> Meaning {
        let mut outside = self.ancestors(class).into_iter().flat_map(|it| self.bases(it));
        match outside.find(|base| !matches!(base, Value::Body(_))) {
            Some(Value::Collection(items)) => {
                Meaning { doubt: Doubt::Slight, ..library::of_collection(&items, name) }
            }
            None | Some(Value::Unknown) => Meaning::unknown(),
            Some(_) => Meaning::of(Value::Stray, Doubt::Slight),
        }
    }

    /// None if `value` is not known to have such a member.
    pub(super) fn find(&self, value: &Value, name: &str) -> Option<Meaning> {
        match value {
            Value::Body(class) => self.in_class(*class, name).or_else(|| {
                // Elixir's `Shop.Cart` need not be written inside `Shop`.
                let source = self.corpus.read(class.0);
                let owner =
                    source.owner(class.1).filter(|_| self.family(class.0) == Family::Elixir)?;
                let package = [source.parents(owner), vec![&owner.name]].concat().join("/");
                self.in_package(class.0, &package, name)
            }),
            Value::File(file) => self.in_file(*file, name),
            Value::Package(from, package) if self.family(*from) == Family::Python => {
                let module = self.corpus.modules.resolve(&format!("{package}/{name}"), *from)?;
                Some(self.of_module(module, *from))
            }
            Value::Package(from, package) => self.in_package(*from, package, name),
            _ => None,
        }
    }

    pub(super) fn find_in_any(&self, term: Place, name: &str) -> Option<Meaning> {
        Meaning::union(self.values(term).iter().filter_map(|value| self.find(value, name)))
    }

    /// Each look-up is made once, and finds nothing in itself.
    fn once(&self, key: (Place, &str), find: impl FnOnce() -> Option<Meaning>) -> Option<Meaning> {
        let key = (key.0, key.1.to_owned());
        if let Some(known) = self.members.borrow().get(&key) {
            return known.clone();
        }
        self.deeper(|| {
            self.members.borrow_mut().insert(key.clone(), None);
            let found = find();
            self.members.borrow_mut().insert(key, found.clone());
            found
        })
    }

    fn in_file(&self, file: DocId, name: &str) -> Option<Meaning> {
        let (node, source) = (self.corpus.node(file), self.corpus.source(file)?);
        let is_public = |it: &Binding| {
            let is_exported = it.traits.contains(BindingTraits::EXPORTED);
            it.holder.is_none() && (is_exported || node.family() != Family::JavaScript)
        };
        // `from . import cart` in a package's own file is about the submodule.
        let submodule = || {
            folder_module(&node.path).filter(|_| node.family() == Family::Python)?;
            Some(self.of_module(self.corpus.modules.resolve(&format!("./{name}"), file)?, file))
        };
        let own = self.once(((file, 0), name), || {
            let bound = source.bound(0, name, 0).filter(|&it| is_public(source.binding(it)));
            let is_circular = |it: &Meaning| it.bindings.is_empty() && it.doubt == Doubt::Full;
            let own = self.followed(file, bound);
            let own = own.map(|it| is_circular(&it).then(submodule).flatten().unwrap_or(it));
            own.or_else(submodule)
                .or_else(|| {
                    let whole = self.whole(file);
                    match name {
                        "default" => whole.or(Some(Meaning::of(Value::File(file), Doubt::Slight))),
                        _ => whole.and_then(|it| {
                            self.all_values(it).iter().find_map(|it| self.find(it, name))
                        }),
                    }
                })
                .or_else(|| self.opened((file, 0), name))
                .or_else(|| {
                    // What a Python module makes as it runs, its stub may declare.
                    let stub = format!("./{}i", path::file_name(&node.path));
                    let stub = node
                        .path
                        .ends_with(".py")
                        .then(|| self.corpus.modules.resolve(&stub, file));
                    let Module::File(stub) = stub.flatten()? else { return None };
                    self.in_file(stub, name)
                })
        });
        own.or_else(submodule)
    }

    pub(super) fn in_class(&self, class: Place, name: &str) -> Option<Meaning> {
        self.once((class, name), || {
            let (file, source) = (class.0, self.corpus.read(class.0));
            let kind = source.scope(class.1).kind;
            let is_member = |it: &Binding| {
                let is_lexical =
                    it.kind == BindingKind::Alias && self.family(file) == Family::Elixir;
                it.holder.is_none() && !is_lexical && self.can_be_member(it, class)
            };
            let bound = source.bound(class.1, name, 0).filter(|_| kind != ScopeKind::Function);
            let own = self.followed(file, bound.filter(|&it| is_member(source.binding(it))));
            // A C++ method is declared in its class, and often defined elsewhere.
            let far = (own.is_none() || self.family(file) == Family::C)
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
            && has_implicit_receiver(self.family(file))
            && self.corpus.read(file).owner(class).is_some_and(is_namesake);
        binding.kind != BindingKind::TypeParameter && !is_constructor
    }

    /// The other files that may give `class` a member called `name`.
    fn extenders(&self, (file, scope): Place, name: &str) -> Vec<DocId> {
        let node = self.corpus.node(file);
        let is_open = has_open_classes(node.family());
        let Some(owner) = self.corpus.read(file).owner(scope).filter(|_| is_open) else {
            return Vec::new();
        };
        let (definers, holders) = (self.corpus.definers(name), self.corpus.holders(&owner.name));
        let may_extend = |id: &DocId| {
            let other = self.corpus.node(*id);
            let is_beside = node.family() != Family::Go
                || path::folder(&other.path) == path::folder(&node.path);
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
        let is_reopened = |it: &Binding| {
            let can_reopen = matches!(self.family(file), Family::CSharp | Family::Ruby)
                && self.corpus.node(file).package() == self.corpus.node(class.0).package()
                && (file, it.scope) != class
                && source.is_member(it);
            let owner = home.owner(class.1).filter(|_| can_reopen);
            owner.is_some_and(|owner| {
                source.parents(it) == [home.parents(owner), vec![&owner.name]].concat()
            })
        };
        let is_added = |it: &Binding| match source.holder(it) {
            _ if !self.can_be_member(it, class) => false,
            Some(holder) if matches!(source.term(holder), Term::Module(_)) => false,
            Some(holder) => self.values((file, holder)).contains(&Value::Body(class)),
            None => is_reopened(it),
        };
        self.followed(file, source.named(name).filter(|&it| is_added(source.binding(it))))
    }

    pub(super) fn bases(&self, (file, scope): Place) -> Vec<Value> {
        let source = self.corpus.read(file);
        let own = source.scope(scope).bases.iter();
        // What an `impl` or an extension in the same file makes it conform to.
        let can_extend = matches!(self.family(file), Family::Rust | Family::Swift);
        let extensions =
            source.scopes.iter().take(if can_extend { usize::MAX } else { 0 }).filter(|it| {
                let extended = it.extends.filter(|_| !it.bases.is_empty());
                extended
                    .is_some_and(|it| self.values((file, it)).contains(&Value::Body((file, scope))))
            });
        own.chain(extensions.flat_map(|it| &it.bases))
            .flat_map(|&it| self.values((file, it)))
            .collect()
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
        let holders = source.holder(binding).into_iter().flat_map(|it| self.values((file, it)));
        let holders =
            holders.filter_map(|it| if let Value::Body(class) = it { Some(class) } else { None });
        let is_in_class = binding.holder.is_none() && source.is_member(binding);
        holders.chain(is_in_class.then_some((file, binding.scope))).collect()
    }

    /// Whether `class` has a member called `name`, of its own or inherited.
    pub fn has_member(&self, class: Place, name: &str) -> bool {
        self.in_class(class, name).is_some()
    }
}
