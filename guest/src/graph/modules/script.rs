//! Resolves the imports of JavaScript and TypeScript, as their compiler and bundlers do.

use std::cell::RefCell;

use oxc_resolver::{ResolveOptions, ResolverGeneric, TsconfigDiscovery};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Modules;
use super::paths::{is_relative, join};
use super::script_files::{EXTENSIONS, Files};
use crate::graph::facts::Node;
use crate::path::{self, folders_above};

/// Source before what is built from it.
const CONDITIONS: &[&str] = &["source", "development", "svelte", "import", "require", "node"];
const MAIN_FIELDS: &[&str] = &["source", "module", "main", "types"];
/// TypeScript imports `a.ts` as `a.js`.
const COMPILED: &[(&str, &[&str])] = &[
    (".js", &[".ts", ".tsx", ".js", ".jsx", ".d.ts"]),
    (".jsx", &[".tsx", ".jsx"]),
    (".mjs", &[".mts", ".mjs", ".d.mts"]),
    (".cjs", &[".cts", ".cjs", ".d.cts"]),
];
/// What frameworks set in a config that is code, or that is generated; with the folders meant.
const USUAL_ALIASES: &[(&str, &[&str])] = &[
    ("@/", &["src", "app", ""]),
    ("~/", &["src", "app", ""]),
    ("~~/", &[""]),
    ("#/", &["src"]),
    ("$lib", &["src/lib"]),
];

pub struct Scripts {
    files: Files,
    resolver: ResolverGeneric<Files>,
    /// By a hash of the folder and the import.
    known: RefCell<FxHashMap<u64, Option<u32>>>,
}

impl Scripts {
    fn new(modules: &Modules) -> Self {
        let owned = |words: &[&str]| words.iter().map(|&word| word.to_owned()).collect::<Vec<_>>();
        let options = ResolveOptions {
            tsconfig: Some(TsconfigDiscovery::Auto),
            condition_names: owned(CONDITIONS),
            main_fields: owned(MAIN_FIELDS),
            extensions: owned(EXTENSIONS),
            extension_alias: COMPILED
                .iter()
                .map(|(from, to)| ((*from).into(), owned(to)))
                .collect(),
            symlinks: false,
            node_path: false,
            ..ResolveOptions::default()
        };
        let files = Files::new(modules);
        let resolver = ResolverGeneric::new_with_file_system(files.clone(), options);
        Self { files, resolver, known: RefCell::default() }
    }

    fn configured(&self, import: &str, importer: &str) -> Option<u32> {
        let found = self.resolver.resolve_file(format!("/{importer}"), import).or_else(|_| {
            // A config that cannot be loaded does not spoil the imports that do without it.
            self.resolver.resolve(format!("/{}", path::folder(importer)), import)
        });
        self.files.id(found.ok()?.path())
    }

    /// `inside` as an import from the project's `folder`.
    fn within(&self, folder: &str, inside: &str) -> Option<u32> {
        self.files.id(self
            .resolver
            .resolve("/", &format!("./{}", join(folder, inside)?))
            .ok()?
            .path())
    }

    /// For what no readable config explains.
    fn conventional(&self, import: &str, importer: &str) -> Option<u32> {
        let aliased = |(alias, folders): &(&str, &[&str])| {
            let inside = import.strip_prefix(alias)?;
            let is_top = |folder: &&str| folder.is_empty() || self.files.is_package(folder);
            let package = folders_above(importer).find(is_top)?;
            folders.iter().find_map(|folder| self.within(&join(package, folder)?, inside))
        };
        USUAL_ALIASES.iter().find_map(aliased).or_else(|| {
            // A workspace's package whose `exports` name only what has not been built.
            let (folder, inside) = self.files.linked(import)?;
            self.within(&join(folder, "src")?, inside)
        })
    }
}

impl Modules {
    pub(super) fn is_published(&self, import: &str) -> bool {
        let files = &self.scripts.get_or_init(|| Scripts::new(self)).files;
        files.is_published(import) && files.linked(import).is_none()
    }

    pub(super) fn script(&self, import: &str, node: &Node) -> Option<u32> {
        let scripts = self.scripts.get_or_init(|| Scripts::new(self));
        let folder = path::folder(&node.path);
        let key = xxh3_64_with_seed(import.as_bytes(), xxh3_64(folder.as_bytes()));
        *scripts.known.borrow_mut().entry(key).or_insert_with(|| {
            let found = scripts.configured(import, &node.path);
            if found.is_some() || is_relative(import) {
                return found;
            }
            // A bundler may be told to look in the source folder. A bare name would match by chance.
            let is_own = || import.contains('/') && !scripts.files.is_published(import);
            let by_path = || is_own().then(|| self.by_path(import, node)).flatten();
            scripts.conventional(import, &node.path).or_else(by_path)
        })
    }
}
