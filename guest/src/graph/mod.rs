//! Dependencies between files, from their imports, calls and inheritance.
//!
//! A name alone connects two files only when nothing else could be meant, so a call to `.get()`
//! never leads to some class that happens to define `get`.

mod facts;
mod manifest;
mod modules;
#[cfg(test)]
mod tests;

use neuralmind_common::languages::Family;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub use self::facts::{Described, Facts, Node, hashed};
pub use self::manifest::Manifest;
pub use self::modules::{Module, Modules};
use crate::path::{self, module_path};
use crate::role::Role;

/// Of each direction, for one file.
const MAX_DEPENDENCIES: usize = 12;
/// A name that more files define is too common to say anything, outside its package.
const MAX_DEFINERS: usize = 32;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Dependency {
    pub to: u32,
    /// The number of uses, doubled; odd when it is the other file that uses this one.
    uses: u8,
}

impl Dependency {
    /// From 0 to 1.
    pub fn strength(self) -> f32 {
        let uses = f32::from(self.uses >> 1);
        uses / (uses + 2.0)
    }

    /// Whether this file uses the other.
    pub fn is_outgoing(self) -> bool {
        self.uses & 1 == 0
    }
}

/// By document number.
pub struct Graph {
    pub dependencies: Vec<Vec<Dependency>>,
    /// How many source files use each.
    pub dependents: Vec<u32>,
    pub pairs: u32,
}

pub fn connect(modules: &Modules) -> Graph {
    let mut graph = Graph {
        dependencies: vec![Vec::new(); modules.id_limit()],
        dependents: vec![0; modules.id_limit()],
        pairs: 0,
    };
    for (from, node) in modules.nodes() {
        for (to, uses) in used_by(modules, from).into_iter().filter(|&(to, _)| to != from) {
            let uses = uses.min(127) as u8 * 2;
            graph.dependencies[from as usize].push(Dependency { to, uses });
            graph.dependencies[to as usize].push(Dependency { to: from, uses: uses + 1 });
            graph.dependents[to as usize] += u32::from(node.role == Role::Source);
            graph.pairs += 1;
        }
    }
    for dependencies in &mut graph.dependencies {
        dependencies.sort_by_cached_key(|edge| {
            (std::cmp::Reverse(edge.uses >> 1), &modules.node(edge.to).path, edge.uses)
        });
        // Tests are counted apart, or they would crowd out the sources that use a popular file.
        let mut kept = [0; 3];
        dependencies.retain(|edge| {
            let (group, limit) = match edge.is_outgoing() {
                true => (0, MAX_DEPENDENCIES),
                false if modules.node(edge.to).role == Role::Source => (1, MAX_DEPENDENCIES),
                false => (2, MAX_DEPENDENCIES / 4),
            };
            kept[group] += 1;
            kept[group] <= limit
        });
    }
    graph
}

/// The documents that `from` uses, with how many of their names.
fn used_by(modules: &Modules, from: u32) -> FxHashMap<u32, u32> {
    let (node, mut used, mut packages) = (modules.node(from), FxHashMap::default(), Vec::new());
    for module in modules.imports_of(from) {
        match module {
            Module::File(id) => drop(used.insert(id, 1)),
            Module::Package(package) => packages.push(package),
        }
    }
    let imported = used.clone();
    let folders = imported.keys().filter_map(|&id| folder_module(&modules.node(id).path));
    let folders: Vec<_> = folders.collect();
    let is_near = |id: &u32| {
        let definer = modules.node(*id);
        definer.role == Role::Source || path::folder(&definer.path) == path::folder(&node.path)
    };

    let bare = node.facts.uses.iter().map(|&name| (name, true));
    for (name, is_bare) in bare.chain(node.facts.members.iter().map(|&name| (name, false))) {
        let all = Some(modules.definers(name, node)).filter(|all| all.len() <= MAX_DEFINERS);
        let all = all.into_iter().flatten();
        let within = |package| modules.definers_in(package, name, node).take(MAX_DEFINERS);
        let own = (is_bare && !node.package().is_empty()).then(|| within(node.package()));
        // In Go an import names a package, and elsewhere it opens one.
        let is_opened = is_bare != (node.family() == Family::Go);
        let opened = packages.iter().filter(|_| is_opened).flat_map(|package| within(package));
        let is_visible = |id: &u32| {
            let is_passed_on = folders.iter().any(|it| path::is_below(&modules.node(*id).path, it));
            match node.family() {
                Family::JavaScript => {
                    is_passed_on || is_bare && modules.node(*id).component_name().is_some()
                }
                Family::Python => is_passed_on,
                // Here a method looks like any other definition outside a class.
                Family::Rust => is_bare && is_passed_on,
                Family::Go => is_bare && modules.node(*id).package() == node.package(),
                _ => is_bare,
            }
        };
        let definer = only(all.clone().filter(|id| imported.contains_key(id)))
            .or_else(|| only(own.into_iter().flatten().filter(is_near)))
            .or_else(|| only(opened.filter(is_near)))
            .or_else(|| only(all.filter(is_near).filter(is_visible)));
        if let Some(id) = definer {
            *used.entry(id).or_default() += 1;
        }
    }
    used
}

/// The folder that `file` stands for, as `__init__.py` does, if it does.
pub fn folder_module(file: &str) -> Option<&str> {
    let folder = path::folder(file);
    (module_path(file) == folder || path::file_name(file) == "lib.rs").then_some(folder)
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
