//! Dependencies between files, from their imports, calls and inheritance.
//!
//! A name alone connects two files only when nothing else could be meant, so a call to `.get()`
//! never leads to some class that happens to define `get`.

pub(crate) mod imports;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::path;
use crate::redact::redact;
use crate::role::Role;
use crate::wit::types::{Document, ReferenceKind, Symbol, SymbolKind};
use imports::{Kin, Modules};

/// Of each direction, for one file.
const MAX_DEPENDENCIES: usize = 12;

/// What the graph needs of a document. Names are hashes.
#[derive(Default, Serialize, Deserialize)]
pub struct Facts {
    imports: Vec<String>,
    /// What it defines outside any class.
    defines: Vec<Name>,
    /// What it calls by a bare name, inherits from or imports.
    uses: Vec<Name>,
    /// What it only calls through something else.
    members: Vec<Name>,
}

type Name = [u8; 4];

impl Facts {
    pub fn of(document: &Document, symbols: &[Symbol]) -> Self {
        let Some(outline) = &document.outline else { return Self::default() };
        let hash = |name: &str| (xxh3_64(name.as_bytes()) as u32).to_le_bytes();
        let mut facts = Self::default();
        let mut class_end = 0;
        for symbol in symbols {
            if symbol.last_line > class_end && symbol.is_definition() {
                facts.defines.push(hash(&symbol.name));
            }
            if symbol.kind == SymbolKind::Class {
                class_end = class_end.max(symbol.last_line);
            }
        }
        for reference in &outline.references {
            let is_member = reference.kind == ReferenceKind::MemberCall;
            if is_member { &mut facts.members } else { &mut facts.uses }
                .push(hash(&reference.name));
        }
        for names in [&mut facts.defines, &mut facts.uses, &mut facts.members] {
            names.sort_unstable();
            names.dedup();
        }
        facts.uses.retain(|name| facts.defines.binary_search(name).is_err());
        facts.members.retain(|name| facts.uses.binary_search(name).is_err());
        // An import may be a URL, with a token in it.
        facts.imports = outline.imports.iter().map(|import| redact(import).to_string()).collect();
        facts
    }
}

pub struct Node {
    pub path: String,
    pub role: Role,
    pub facts: Facts,
}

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

/// Connects the documents; `None` stands for a dead one.
pub fn connect(nodes: &[Option<&Node>]) -> Graph {
    let live: Vec<_> = (0u32..).zip(nodes).filter_map(|(id, node)| Some((id, (*node)?))).collect();
    let by_id: FxHashMap<_, _> = live.iter().copied().collect();
    let modules = Modules::new(live.iter().map(|&(id, node)| (id, &*node.path)));
    let mut definers = Vec::new();
    for &(id, node) in &live {
        definers.extend(node.facts.defines.iter().map(|&name| (u32::from_le_bytes(name), id)));
    }
    definers.sort_unstable();
    let resolver = Resolver { nodes: &by_id, modules, definers };

    let mut graph = Graph {
        dependencies: vec![Vec::new(); nodes.len()],
        dependents: vec![0; nodes.len()],
        pairs: 0,
    };
    for &(from, node) in &live {
        for (to, uses) in resolver.used_by(node).into_iter().filter(|&(to, _)| to != from) {
            let uses = uses.min(127) as u8 * 2;
            graph.dependencies[from as usize].push(Dependency { to, uses });
            graph.dependencies[to as usize].push(Dependency { to: from, uses: uses + 1 });
            graph.dependents[to as usize] += u32::from(node.role == Role::Source);
            graph.pairs += 1;
        }
    }
    for dependencies in &mut graph.dependencies {
        dependencies.sort_by_cached_key(|edge| {
            (std::cmp::Reverse(edge.uses >> 1), &by_id[&edge.to].path, edge.uses)
        });
        // Tests are counted apart, or they would crowd out the sources that use a popular file.
        let mut kept = [0; 3];
        dependencies.retain(|edge| {
            let (group, limit) = match edge.is_outgoing() {
                true => (0, MAX_DEPENDENCIES),
                false if by_id[&edge.to].role == Role::Source => (1, MAX_DEPENDENCIES),
                false => (2, MAX_DEPENDENCIES / 4),
            };
            kept[group] += 1;
            kept[group] <= limit
        });
    }
    graph
}

struct Resolver<'a> {
    nodes: &'a FxHashMap<u32, &'a Node>,
    modules: Modules<'a>,
    /// Each name with a document that defines it, sorted.
    definers: Vec<(u32, u32)>,
}

impl Resolver<'_> {
    /// The documents that `node` uses, with how many of their names.
    fn used_by(&self, node: &Node) -> FxHashMap<u32, u32> {
        /// A name that more files define is too common to say anything.
        const MAX_DEFINERS: usize = 32;
        let kin = Kin::of(&node.path);
        let resolve = |import: &String| self.modules.resolve(import, &node.path);
        let imported: Vec<_> = node.facts.imports.iter().filter_map(resolve).collect();
        let mut used: FxHashMap<_, _> = imported.iter().map(|&id| (id, 1)).collect();
        let packages: Vec<_> =
            imported.iter().filter_map(|id| imports::package(&self.nodes[id].path)).collect();

        let bare = node.facts.uses.iter().map(|name| (name, true));
        for (name, is_bare) in bare.chain(node.facts.members.iter().map(|name| (name, false))) {
            let name = u32::from_le_bytes(*name);
            let from = &self.definers[self.definers.partition_point(|&(other, _)| other < name)..];
            let all = from
                .iter()
                .take(MAX_DEFINERS + 1)
                .take_while(|&&(other, _)| other == name)
                .map(|&(_, id)| id);
            if all.clone().count() > MAX_DEFINERS {
                continue;
            }
            let is_visible = |id: &u32| {
                let definer = self.nodes[id];
                let is_passed_on = packages.iter().any(|it| path::is_below(&definer.path, it));
                let is_near = definer.role == Role::Source
                    || path::folder(&definer.path) == path::folder(&node.path);
                is_near && kin.sees(is_bare, is_passed_on) && Kin::of(&definer.path) == kin
            };
            let definer = only(all.clone().filter(|id| imported.contains(id)))
                .or_else(|| only(all.filter(is_visible)));
            if let Some(id) = definer {
                *used.entry(id).or_default() += 1;
            }
        }
        used
    }
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
