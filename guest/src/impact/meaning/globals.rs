//! Looks a name up outside its file: in packages, among global names, and through imports.

use neuralmind_common::languages::Family;

use super::{Doubt, Meaning, Place, Reader, Value};
use crate::graph::Module;
use crate::impact::rules;
use crate::index::DocId;
use crate::path;
use crate::role::Role;
use crate::wit::analysis::{Binding, BindingKind, BindingTraits, Term};

/// A global name that more files define cannot be told.
const MAX_DEFINERS: usize = 32;
/// Of the files that reopen a Ruby module, these stand for all.
const MAX_REOPENINGS: usize = 8;

impl Reader<'_> {
    /// In the file's own package, where that comes before what the file imports whole.
    pub(super) fn beside(&self, file: DocId, name: &str) -> Option<Meaning> {
        let mut packages = rules::packages_in_sight(self.corpus.node(file));
        packages.find_map(|package| self.in_package(file, package, name))
    }

    pub(super) fn global(&self, file: DocId, name: &str) -> Option<Meaning> {
        let (node, modules) = (self.corpus.node(file), &self.corpus.modules);
        let package = node.package();
        match node.family() {
            Family::Go => self.in_package(file, package, name).or_else(|| {
                // A package's name need not be the last part of its path.
                let is_named = |package: &String| {
                    let first = modules.first_in_package(node, package);
                    first.is_some_and(|it| modules.node(it).facts.package == name)
                };
                let mut imported = modules.imports_of(file).filter_map(Module::into_package);
                let package = imported.find(is_named)?;
                Some(Meaning::of(Value::Package(file, package.into()), Doubt::None))
            }),
            Family::CSharp => {
                // A file of `global using`s holds for its project, and so may the project's own file.
                let is_usings = |id: &&DocId| {
                    let other = self.corpus.node(**id);
                    let folder = path::folder(&other.path).trim_end_matches("/Properties");
                    other.kin() == node.kin()
                        && other.facts.defines.is_empty()
                        && (folder.is_empty() || path::is_below(&node.path, folder))
                };
                let holders = self.corpus.holders("global");
                let mut usings = holders
                    .iter()
                    .filter(is_usings)
                    .filter(|&&id| self.corpus.source(id).is_some());
                usings.find_map(|&id| self.opened((id, 0), name)).or_else(|| {
                    let anywhere =
                        self.among(file, &self.corpus.definers(name), name, &|_, _| true)?;
                    Some(Meaning { doubt: anywhere.doubt.max(Doubt::Slight), ..anywhere })
                })
            }
            Family::Jvm | Family::Elixir => self.in_package(file, package, name),
            Family::Php => [package, ""].iter().find_map(|it| self.in_package(file, it, name)),
            Family::Rust => modules.resolve(name, file).map(|it| self.of_module(it, file)),
            // A script that is no module defines globals, for whatever page loads it.
            Family::JavaScript => {
                let mut scripts = self.corpus.definers(name).to_vec();
                scripts.retain(|&it| self.corpus.node(it).facts.imports.is_empty());
                let is_export =
                    |it: &Binding| it.scope == 0 && it.traits.contains(BindingTraits::EXPORTED);
                let is_script = |it, _: &_| !self.corpus.read(it).bindings.iter().any(is_export);
                let found = self.among(file, &scripts, name, &is_script)?;
                let is_declared = |it: &Place| self.corpus.node(it.0).path.ends_with(".d.ts");
                let doubt = if found.bindings.iter().all(is_declared) {
                    found.doubt
                } else {
                    Doubt::Slight
                };
                Some(Meaning { doubt, ..found })
            }
            family if rules::has_global_names(family) => {
                let mut definers = self.corpus.definers(name).to_vec();
                if rules::prefers_imported_definer(family) && definers.len() > 1 {
                    let imported: Vec<_> = modules.imports_of(file).collect();
                    let is_imported = |id: &DocId| imported.contains(&Module::File(*id));
                    if definers.iter().any(is_imported) {
                        definers.retain(is_imported);
                    }
                }
                if rules::reopens_constants(family) && name.starts_with(char::is_uppercase) {
                    definers.sort_by_key(|&it| self.corpus.node(it).role != Role::Source);
                    definers.retain(|&it| self.family(it) == family);
                    definers.truncate(MAX_REOPENINGS);
                }
                self.among(file, &definers, name, &|home, it| {
                    it.holder.is_none() && !self.is_private(home, it, file)
                })
            }
            _ => None,
        }
    }

    /// Whether a top-level binding of the file `home` is hidden from the file `user`.
    fn is_private(&self, home: DocId, binding: &Binding, user: DocId) -> bool {
        let node = self.corpus.node(home);
        match node.family() {
            Family::Lua => !binding.traits.contains(BindingTraits::EXPORTED),
            Family::C => {
                let is_header = path::split_extension(&node.path).1.starts_with(['h', 'i']);
                self.corpus.read(home).is_static(binding)
                    && !is_header
                    && !self.corpus.modules.imports_of(user).any(|it| it == Module::File(home))
            }
            _ => false,
        }
    }

    /// A name at the top level of any file of `package`.
    pub(super) fn in_package(&self, from: DocId, package: &str, name: &str) -> Option<Meaning> {
        let user = self.corpus.node(from);
        let last = path::file_name(package);
        match user.family() {
            Family::Elixir if !package.is_empty() => {
                let definers = self.corpus.definers(&format!("{package}/{name}").replace('/', "."));
                self.among(from, &definers, name, &|file, it| {
                    let holder = it.holder.map(|holder| self.corpus.read(file).term(holder));
                    matches!(holder, Some(Term::Module(own)) if own == package)
                })
            }
            Family::C => self.among(from, &self.corpus.definers(name), name, &|file, it| {
                self.corpus.read(file).parents(it).last().copied().unwrap_or_default() == last
            }),
            family => {
                let definers =
                    self.corpus.modules.definers_in(package, crate::graph::hashed(name), user);
                // A Go folder may hold its package's tests as a package of their own.
                let is_seen = |id: &DocId| {
                    let definer = self.corpus.node(*id);
                    let is_test = definer.path.ends_with("_test.go");
                    !is_test
                        || user.package() == package && definer.facts.package == user.facts.package
                };
                let definers: Vec<_> = definers.take(MAX_DEFINERS + 1).filter(is_seen).collect();
                self.among(from, &definers, name, &|_, it| {
                    rules::imports_extensions(family) || it.holder.is_none()
                })
            }
        }
    }

    /// The top-level bindings of `name` in `files` that `fit`.
    fn among(
        &self,
        from: DocId,
        files: &[DocId],
        name: &str,
        fit: &dyn Fn(DocId, &Binding) -> bool,
    ) -> Option<Meaning> {
        let user = self.corpus.node(from);
        let kin = files.iter().copied().filter(|&id| self.corpus.node(id).kin() == user.kin());
        let files: Vec<_> = kin.take(MAX_DEFINERS + 1).collect();
        if files.len() > MAX_DEFINERS {
            return Some(Meaning::unknown());
        }
        let found = |file: DocId| {
            let Some(source) = self.corpus.source(file) else { return Some(Meaning::unknown()) };
            let is_global = |it: &Binding| {
                let is_own = it.kind != BindingKind::Alias && source.is_top_level(it);
                is_own && fit(file, it)
            };
            self.followed(file, source.named(name).filter(|&it| is_global(source.binding(it))))
        };
        // Source does not use what only tests and examples define, if it has a choice.
        let is_apart =
            |id: &DocId| user.role == Role::Source && self.corpus.node(*id).role != Role::Source;
        let (apart, near): (Vec<_>, Vec<_>) = files.into_iter().partition(is_apart);
        [near, apart]
            .into_iter()
            .find_map(|files| Meaning::union(files.into_iter().filter_map(found)))
    }

    /// What an import names.
    pub(super) fn module(&self, import: &str, from: DocId) -> Meaning {
        let (modules, node) = (&self.corpus.modules, self.corpus.node(from));
        let is_name = rules::imports_by_name(node.family()) && !import.contains('.');
        let resolved = match is_name {
            true => modules.has_package(node, import).then(|| Module::Package(import.to_owned())),
            false => modules.resolve(import, from),
        };
        if let Some(module) = resolved {
            return self.of_module(module, from);
        }
        // Its last part may be a name in a module.
        let ends_in_name = is_name || rules::imports_from_modules(node.family());
        let (outer, name) = import.rsplit_once('/').unwrap_or(("", import));
        let inner = || {
            let outer = self.all_values(self.module(outer, from));
            outer.iter().find_map(|value| self.find(value, name))
        };
        let has_outer = ends_in_name && !name.is_empty() && (is_name || !outer.is_empty());
        has_outer.then(|| self.deeper(inner)).flatten().unwrap_or_else(|| {
            match (modules.is_outside(import, from), ends_in_name) {
                (true, _) => Meaning::of(Value::Outside, Doubt::None),
                (_, true) => Meaning::of(Value::Package(from, import.into()), Doubt::Slight),
                _ => Meaning::of(Value::Stray, Doubt::Slight),
            }
        })
    }

    pub(super) fn of_module(&self, module: Module, from: DocId) -> Meaning {
        match module {
            Module::Package(name) => Meaning::of(Value::Package(from, name.into()), Doubt::None),
            Module::File(file) => {
                let whole = self.whole(file).filter(|it| !it.bindings.is_empty());
                whole.unwrap_or_else(|| Meaning::of(Value::File(file), Doubt::None))
            }
        }
    }

    /// What a file gives as a whole.
    pub(super) fn whole(&self, file: DocId) -> Option<Meaning> {
        let can_give = rules::has_file_values(self.family(file));
        let source = can_give.then(|| self.corpus.source(file)).flatten()?;
        self.followed(file, source.named("="))
    }
}
