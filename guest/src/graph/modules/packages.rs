//! Which files make up each package and define each name, and where the manifests put each module.

use neuralmind_common::languages::Family;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Modules;
use super::paths::{join, shared_parts};
use crate::graph::facts::Name;
use crate::graph::manifest::Manifest;
use crate::path::{self, folders_above};
use crate::role::Role;

#[derive(Default)]
pub struct Packages {
    /// A name with its kin, a package with its kin, and a file; sorted.
    definitions: Vec<(u32, u32, u32)>,
    /// One file of each package.
    firsts: FxHashMap<u64, u32>,
    /// By the name that a manifest declares, where it leads: sorted paths.
    declared: FxHashMap<(Family, String), Vec<String>>,
    go_modules: FxHashSet<String>,
    /// A manifest's folder and its name for a crate, with that crate's own name.
    renamed: FxHashMap<(String, String), String>,
}

impl Packages {
    pub fn new(modules: &Modules) -> Self {
        let mut all = Self::default();
        for (id, node) in modules.nodes() {
            let (kin, package) = (node.kin(), package_key(node.kin(), node.package()));
            let defined = node.facts.defines.iter();
            all.definitions.extend(defined.map(|&name| (name_key(kin, name), package as u32, id)));
            let first = all.firsts.entry(package).or_insert(id);
            if modules.node(*first).role == Role::Test {
                *first = id;
            }
            if let Some(manifest) = &node.facts.manifest {
                all.declare(manifest, path::folder(&node.path));
            }
        }
        all.definitions.sort_unstable();
        all.declared.values_mut().for_each(|places| places.sort_unstable());
        all
    }

    fn declare(&mut self, manifest: &Manifest, folder: &str) {
        let (family, name, place) = match manifest {
            Manifest::Go(module) => {
                self.go_modules.insert(folder.to_owned());
                (Family::Go, module, "")
            }
            Manifest::Dart(package) => (Family::Dart, package, ""),
            Manifest::Crate { name, root, renamed } => {
                let placed = |(given, own): (String, String)| ((folder.to_owned(), given), own);
                self.renamed.extend(renamed.iter().cloned().map(placed));
                (Family::Rust, name, &**root)
            }
            _ => return,
        };
        self.declared.entry((family, name.clone())).or_default().extend(join(folder, place));
    }

    pub fn definers(
        &self,
        kin: u64,
        name: Name,
        package: Option<&str>,
    ) -> impl ExactSizeIterator<Item = u32> + Clone + use<'_> {
        let (name, package) = (name_key(kin, name), package.map(|it| package_key(kin, it) as u32));
        let before = |bound| {
            self.definitions.partition_point(|&(name, package, _)| bound > (name, package.into()))
        };
        let (first, last) = package.map_or((0, u32::MAX), |it| (it, it));
        let found = before((name, u64::from(first)))..before((name, u64::from(last) + 1));
        self.definitions[found].iter().map(|&(.., id)| id)
    }

    pub fn first(&self, kin: u64, package: &str) -> Option<u32> {
        self.firsts.get(&package_key(kin, package)).copied()
    }

    pub fn is_in_go_module(&self, file: &str) -> bool {
        folders_above(file).any(|folder| self.go_modules.contains(folder))
    }

    pub fn go_folder(&self, module: &str, importer: &str) -> Option<&str> {
        self.nearest(Family::Go, module, importer)
    }

    pub fn dart_folder(&self, package: &str, importer: &str) -> Option<&str> {
        self.nearest(Family::Dart, package, importer)
    }

    /// The first file of the crate that `importer` knows as `name`.
    pub fn crate_root(&self, name: &str, importer: &str) -> Option<&str> {
        let renamed = |folder: &str| self.renamed.get(&(folder.to_owned(), name.to_owned()));
        let own = folders_above(importer).filter(|_| !self.renamed.is_empty()).find_map(renamed);
        self.nearest(Family::Rust, own.map_or(name, String::as_str), importer)
    }

    /// Examples and fixtures often share one name.
    fn nearest(&self, family: Family, name: &str, importer: &str) -> Option<&str> {
        let places = self.declared.get(&(family, name.to_owned()))?;
        let place = places.partition_point(|it| **it < *importer);
        let neighbours = places.iter().skip(place.saturating_sub(1)).take(2);
        neighbours.rev().max_by_key(|it| shared_parts(it, importer)).map(String::as_str)
    }
}

fn name_key(kin: u64, name: Name) -> u32 {
    u32::from_le_bytes(name) ^ kin as u32
}

fn package_key(kin: u64, package: &str) -> u64 {
    xxh3_64_with_seed(package.as_bytes(), kin)
}
