//! Finds a file by its path, or by the end of its path.

use std::cmp::Reverse;

use neuralmind_common::languages::Family;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Modules, python};
use crate::graph::facts::Node;
use crate::path::{self, folders_above};

/// Folders that imports start from, wherever the importing file is.
const SOURCE_ROOTS: &[&str] = &["app", "include", "java", "kotlin", "lib", "lua", "scala", "src"];

/// Files by a hash of their kin and of a way to spell them.
pub struct Paths {
    exact: FxHashMap<u64, u32>,
    /// Spelled from a source root; each list in order of path.
    rooted: FxHashMap<u64, Vec<u32>>,
}

impl Paths {
    pub fn new(modules: &Modules) -> Self {
        let is_importable =
            |node: &Node| node.code_family().is_some() && !node.path.ends_with(".ipynb");
        let mut files: Vec<_> = modules.nodes().filter(|(_, node)| is_importable(node)).collect();
        // Of `a.py` and `a.pyi`, the first is meant.
        files.sort_by_key(|(_, node)| &node.path);
        let mut paths = Self { exact: FxHashMap::default(), rooted: FxHashMap::default() };
        for &(id, node) in &files {
            for spelling in spellings(node) {
                paths.exact.entry(key(node.kin(), spelling)).or_insert(id);
            }
        }
        let python_roots = python::Roots::new(modules);
        for &(id, node) in &files {
            let folders = node.path.match_indices('/').map(|(end, _)| &node.path[..end]);
            let is_root = |folder: &&str| {
                let is_usual = SOURCE_ROOTS.contains(&path::file_name(folder));
                match node.family() {
                    Family::Python => python_roots.holds(folder, &node.path, is_usual),
                    _ => is_usual,
                }
            };
            for root in folders.filter(is_root) {
                let own = spellings(node).filter(|it| paths.exact[&key(node.kin(), it)] == id);
                for spelling in own.filter_map(|it| it.get(root.len() + 1..)) {
                    paths.rooted.entry(key(node.kin(), spelling)).or_default().push(id);
                }
            }
        }
        paths
    }

    pub fn exact(&self, kin: u64, path: &str) -> Option<u32> {
        self.exact.get(&key(kin, path)).copied()
    }

    /// The nearest file that `import` can name: from a folder above `node` that `is_root`, or from a
    /// source root.
    pub fn find(
        &self,
        modules: &Modules,
        import: &str,
        node: &Node,
        is_root: &dyn Fn(&str) -> bool,
    ) -> Option<u32> {
        let (kin, importer) = (node.kin(), &*node.path);
        if is_relative(import) {
            return self.exact(kin, &join(path::folder(importer), import)?);
        }
        let mut above = folders_above(importer).filter(|folder| is_root(folder));
        let above = above.find_map(|folder| self.exact(kin, &join(folder, import)?));
        // In a sorted list, a path shares most with one of its neighbours.
        let rooted = self.rooted.get(&key(kin, import)).map_or(&[][..], Vec::as_slice);
        let place = rooted.partition_point(|&id| *modules.node(id).path < *importer);
        let neighbours = rooted.iter().skip(place.saturating_sub(1)).take(2).copied();
        above.into_iter().chain(neighbours).min_by_key(|&id| {
            let file = &modules.node(id).path;
            (Reverse(shared_parts(file, importer)), file.len(), file)
        })
    }
}

fn key(kin: u64, spelling: &str) -> u64 {
    xxh3_64_with_seed(spelling.as_bytes(), kin)
}

/// The ways in which an import can spell the file's whole path.
fn spellings(node: &Node) -> impl Iterator<Item = &str> {
    let stem = path::split_extension(&node.path).0;
    let own_name = match node.family() {
        Family::JavaScript => "index",
        Family::Lua => "init",
        Family::Python => "__init__",
        Family::Rust => "mod",
        _ => "",
    };
    let folder = (path::file_name(stem) == own_name).then(|| path::folder(stem));
    // C means the very file.
    let stem = (node.family() != Family::C).then_some(stem);
    [Some(&*node.path), stem, folder].into_iter().flatten()
}

pub fn is_relative(import: &str) -> bool {
    matches!(import.split('/').next(), Some("." | ".."))
}

pub fn shared_parts(a: &str, b: &str) -> usize {
    a.split('/').zip(b.split('/')).take_while(|(a, b)| a == b).count()
}

/// None if `relative` leaves the project.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let mut path = String::with_capacity(folder.len() + relative.len() + 1);
    path.push_str(folder);
    for part in relative.split('/') {
        match part {
            "" | "." => {}
            ".." if path.is_empty() => return None,
            ".." => path.truncate(path.rfind('/').unwrap_or(0)),
            _ if path.is_empty() => path.push_str(part),
            _ => path.extend(["/", part]),
        }
    }
    Some(path)
}
