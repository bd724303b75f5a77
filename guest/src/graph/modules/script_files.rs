//! The index as a file system for the resolver: the project as if it were installed and built.
//!
//! Each package of a workspace is in `/node_modules`, and a build's output stands for its source.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix_ignore::glob::wildmatch;
use gix_ignore::glob::wildmatch::Mode;
use oxc_resolver::{FileMetadata, FileSystem, ResolveError};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::Modules;
use super::paths::join;
use crate::graph::manifest::Manifest;
use crate::path::{self, folders_above};
use crate::role::{self, Role};

/// In the order in which an import without one tries them.
pub const EXTENSIONS: &[&str] = &[
    ".ts", ".tsx", ".js", ".jsx", ".d.ts", ".mts", ".mjs", ".cts", ".cjs", ".vue", ".svelte",
    ".json",
];
const BUILT_EXTENSIONS: &[&str] = &[".d.ts", ".d.mts", ".d.cts", ".js", ".jsx", ".mjs", ".cjs"];
/// The resolver follows `extends` and `references` by recursion.
const MAX_CHAIN: usize = 100;
const OUTPUT_FOLDERS: &[&str] = &["build", "cjs", "dist", "es", "esm", "lib", "out", "types"];

#[derive(Clone, Default)]
pub struct Files(Arc<Contents>);

#[derive(Default)]
struct Contents {
    ids: FxHashMap<String, u32>,
    folders: FxHashSet<String>,
    /// The manifests' JSON.
    texts: FxHashMap<u32, String>,
    /// The folders that have a `package.json`.
    packages: FxHashSet<String>,
    /// The folder of each package that others can import by name.
    links: FxHashMap<String, String>,
    /// The packages that come from a registry.
    published: FxHashSet<String>,
}

impl Files {
    pub fn new(modules: &Modules) -> Self {
        let mut all = Contents::default();
        let (mut named, mut workspaces) = (Vec::new(), FxHashMap::<_, Vec<_>>::default());
        for (id, node) in modules.nodes() {
            let folder = path::folder(&node.path);
            match &node.facts.manifest {
                Some(Manifest::Package { name, json, workspaces: globs, dependencies }) => {
                    all.texts.insert(id, json.clone());
                    all.packages.insert(folder.to_owned());
                    all.published.extend(dependencies.iter().cloned());
                    named.extend(path::is_valid(name).then_some((folder, name)));
                    workspaces.entry(folder).or_default().extend(globs);
                }
                Some(Manifest::Workspace(globs)) => {
                    workspaces.entry(folder).or_default().extend(globs)
                }
                Some(Manifest::Compiler(json)) => drop(all.texts.insert(id, json.clone())),
                Some(Manifest::Broken) => continue,
                _ => {}
            }
            all.ids.insert(node.path.clone(), id);
            for folder in folders_above(&node.path) {
                if !all.folders.insert(folder.to_owned()) {
                    break;
                }
            }
        }
        workspaces.retain(|_, globs| !globs.is_empty());
        let ranked = named.into_iter().filter_map(|(folder, name)| {
            let is_member = is_in_workspace(folder, &workspaces);
            // Outside a workspace, a fixture or a copy may have a published package's name.
            let is_own = || role::of(&format!("{folder}/a.js")) == Role::Source;
            let is_linked = is_member || !all.published.contains(name) && is_own();
            is_linked.then_some((!is_member, folder.len(), folder, name))
        });
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort_unstable();
        for (.., folder, name) in ranked {
            all.links.entry(name.clone()).or_insert_with(|| folder.to_owned());
        }
        all.texts.extend(all.too_deep(modules));
        Self(all.into())
    }

    /// The project's file that the resolver knows as `path`.
    pub fn id(&self, path: &Path) -> Option<u32> {
        let path = self.in_project(path)?;
        self.0.ids.get(&path).copied().or_else(|| self.source_of(&path))
    }

    pub fn is_package(&self, folder: &str) -> bool {
        self.0.packages.contains(folder)
    }

    pub fn is_published(&self, import: &str) -> bool {
        self.0.published.contains(split_package(import).0)
    }

    /// The folder of the project's package that `import` starts with, and the rest of `import`.
    pub fn linked<'a>(&self, import: &'a str) -> Option<(&str, &'a str)> {
        self.0.linked(import)
    }

    fn in_project(&self, path: &Path) -> Option<String> {
        let path = path.to_str()?.strip_prefix('/')?;
        let (folder, inside) = match path.strip_prefix("node_modules/") {
            Some(import) => self.linked(import)?,
            None => ("", path),
        };
        join(folder, inside)
    }

    /// The file that `PACKAGE/dist/a.js` would be built from.
    fn source_of(&self, output: &str) -> Option<u32> {
        let stem = BUILT_EXTENSIONS.iter().find_map(|extension| output.strip_suffix(extension))?;
        let package = folders_above(stem).find(|folder| self.is_package(folder))?;
        let mut inside = stem[package.len()..].trim_start_matches('/');
        while let Some((_, rest)) =
            inside.split_once('/').filter(|it| OUTPUT_FOLDERS.contains(&it.0))
        {
            inside = rest;
            let stems = [format!("src/{inside}"), format!("src/{inside}/index"), inside.to_owned()];
            let stems = stems.iter().filter_map(|stem| join(package, stem));
            let mut sources =
                stems.flat_map(|stem| EXTENSIONS.iter().map(move |it| stem.clone() + it));
            if let Some(id) = sources.find_map(|source| self.0.ids.get(&source)) {
                return Some(*id);
            }
        }
        None
    }
}

impl Contents {
    /// The configs that start too long a chain of others, or a cycle; each without its links.
    fn too_deep(&self, modules: &Modules) -> Vec<(u32, String)> {
        let linked = |(&id, text): (&u32, &String)| {
            let mut config: Value = serde_json::from_str(text).ok()?;
            let [extends, references] =
                ["extends", "references"].map(|key| config.as_object_mut()?.remove(key));
            let links = [extends, references].into_iter().flatten().flat_map(|it| match it {
                Value::Array(all) => all,
                one => vec![one],
            });
            let folder = path::folder(&modules.node(id).path);
            let others = links.filter_map(|link| {
                let link = link.as_str().or(link["path"].as_str())?;
                let (folder, link) = self.linked(link).unwrap_or((folder, link));
                let named = |end| self.ids.get(&join(folder, &format!("{link}{end}"))?);
                ["", ".json", "/tsconfig.json"].into_iter().find_map(named).copied()
            });
            Some((id, (others.collect::<Vec<_>>(), config)))
        };
        let mut deep: FxHashMap<_, _> = self.texts.iter().filter_map(linked).collect();
        for _ in 0..MAX_CHAIN {
            let left: FxHashSet<_> = deep.keys().copied().collect();
            deep.retain(|_, (others, _)| others.iter().any(|other| left.contains(other)));
        }
        deep.into_iter().map(|(id, (_, config))| (id, config.to_string())).collect()
    }

    fn linked<'a>(&self, import: &'a str) -> Option<(&str, &'a str)> {
        let (name, inside) = split_package(import);
        Some((self.links.get(name)?, inside))
    }
}

/// `@acme/money/round` as `@acme/money` and `round`.
fn split_package(import: &str) -> (&str, &str) {
    let slash = import.match_indices('/').nth(import.starts_with('@').into());
    slash.map_or((import, ""), |(at, _)| (&import[..at], &import[at + 1..]))
}

fn is_in_workspace(folder: &str, workspaces: &FxHashMap<&str, Vec<&String>>) -> bool {
    folders_above(folder).any(|top| {
        let inside = folder[top.len()..].trim_start_matches('/');
        let matches = |glob: &str| {
            let glob = glob.trim_start_matches("./").trim_end_matches('/');
            wildmatch(glob.into(), inside.into(), Mode::NO_MATCH_SLASH_LITERAL)
        };
        let globs = || workspaces.get(top).into_iter().flatten();
        globs().any(|glob| matches(glob))
            && !globs().filter_map(|it| it.strip_prefix('!')).any(matches)
    })
}

impl FileSystem for Files {
    fn new() -> Self {
        Self::default()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        self.id(path)
            .and_then(|id| self.0.texts.get(&id).cloned())
            .ok_or(ErrorKind::NotFound.into())
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let installed = path.to_str().and_then(|path| path.strip_prefix("/node_modules"));
        let holds_packages = installed.is_some_and(|rest| {
            rest.is_empty() || rest.strip_prefix("/@").is_some_and(|scope| !scope.contains('/'))
        });
        let is_file = self.id(path).is_some();
        let is_folder = || self.in_project(path).is_some_and(|it| self.0.folders.contains(&it));
        match is_file || holds_packages || is_folder() {
            true => Ok(FileMetadata::new(is_file, !is_file, false)),
            false => Err(ErrorKind::NotFound.into()),
        }
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.metadata(path)
    }

    fn read_link(&self, _: &Path) -> Result<PathBuf, ResolveError> {
        Err(io::Error::from(ErrorKind::InvalidInput).into())
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.to_owned())
    }
}
