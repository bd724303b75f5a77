//! Python's source roots, which no file lists: they are told from where its packages start.

use rustc_hash::FxHashSet;

use super::Modules;
use super::paths::join;
use crate::graph::facts::Node;
use crate::graph::manifest::Manifest;
use crate::path;
use crate::role::{self, Role};

/// The standard library's modules whose names projects also give to their own.
#[rustfmt::skip]
const STANDARD: &[&str] = &[
    "abc", "array", "ast", "asyncio", "base64", "calendar", "cmd", "code", "codecs", "collections",
    "concurrent", "contextlib", "copy", "csv", "dataclasses", "datetime", "decimal", "email", "enum",
    "functools", "gzip", "hashlib", "html", "http", "importlib", "inspect", "io", "itertools", "json",
    "locale", "logging", "math", "multiprocessing", "numbers", "operator", "os", "pathlib", "pickle",
    "platform", "profile", "queue", "random", "re", "resource", "secrets", "select", "signal", "site",
    "socket", "sqlite3", "ssl", "statistics", "string", "struct", "subprocess", "sys", "threading",
    "time", "token", "tokenize", "trace", "traceback", "types", "typing", "unittest", "urllib",
    "uuid", "warnings", "wsgiref", "xml",
];

pub struct Roots<'a> {
    /// The folders that have an `__init__.py`.
    packages: FxHashSet<&'a str>,
    /// The folders that have a `pyproject.toml` or the like.
    projects: FxHashSet<&'a str>,
}

impl<'a> Roots<'a> {
    pub fn new(modules: &'a Modules) -> Self {
        let folders = |wanted: fn(&Node) -> bool| {
            let files = modules.nodes().filter(|(_, node)| wanted(node));
            files.map(|(_, node)| path::folder(&node.path)).collect()
        };
        Self {
            packages: folders(|node| path::file_name(&node.path).starts_with("__init__.py")),
            projects: folders(|node| matches!(node.facts.manifest, Some(Manifest::Python))),
        }
    }

    /// Whether other files may import `file` from `folder`, which `is_usual` for that by its name.
    pub fn holds(&self, folder: &str, file: &str, is_usual: bool) -> bool {
        if self.packages.contains(folder) {
            return false;
        }
        let top = file[folder.len() + 1..].split_once('/').map(|(top, _)| top);
        let starts_package = top.is_some_and(|top| {
            let is_package = self.packages.contains(&file[..folder.len() + 1 + top.len()]);
            // Below a source root, a folder with no `__init__.py` is a namespace package.
            let is_namespace = folder.split('/').any(|part| part == "src");
            // A test's own packages are not installed.
            let is_source = || role::of(file) == Role::Source;
            top == path::file_name(folder) || is_package && !is_namespace && is_source()
        });
        is_usual || self.projects.contains(folder) || starts_package
    }
}

pub fn is_standard(import: &str) -> bool {
    import.split('/').next().is_some_and(|top| STANDARD.contains(&top))
}

impl Modules {
    pub(super) fn python(&self, import: &str, node: &Node) -> Option<u32> {
        let paths = self.paths();
        // In a package, `import json` is never the `json.py` beside it.
        let is_root = |folder: &str| {
            folder.is_empty() || paths.exact(node.kin(), &format!("{folder}/__init__")).is_none()
        };
        if is_standard(import) {
            let folder = Some(path::folder(&node.path)).filter(|folder| is_root(folder))?;
            return paths.exact(node.kin(), &join(folder, import)?);
        }
        paths.find(self, import, node, &is_root)
    }
}
