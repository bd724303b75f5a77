//! Looks a name up in a value: a class, a file, or a package.

use super::{Doubt, Meaning, Place, Reader, Value, library};
use crate::graph::{Module, folder_module};
use crate::impact::rules;
use crate::index::DocId;
use crate::path;
use crate::wit::analysis::{Binding, BindingTraits};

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
            Value::Outside => Meaning::of(Value::Stray, Doubt::None),
            Value::Stray | Value::Parts(_) => Meaning::of(Value::Stray, Doubt::Slight),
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
                let source = self.corpus.read(class.0);
                let owner = source
                    .owner(class.1)
                    .filter(|_| rules::has_detached_modules(self.family(class.0)))?;
                let package = source.qualified(owner, "/");
                self.in_package(class.0, &package, name)
            }),
            Value::File(file) => self.in_file(*file, name),
            Value::Package(from, package) if rules::has_folder_packages(self.family(*from)) => {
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
    pub(super) fn once(
        &self,
        key: (Place, &str),
        find: impl FnOnce() -> Option<Meaning>,
    ) -> Option<Meaning> {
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
            it.holder.is_none() && (is_exported || !rules::needs_exports(node.family()))
        };
        // `from . import cart` in a package's own file is about the submodule.
        let submodule = || {
            folder_module(&node.path).filter(|_| rules::has_folder_packages(node.family()))?;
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
}
