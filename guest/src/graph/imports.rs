//! Finds the file that an import names.

use std::cmp::Reverse;

use neuralmind_common::languages::{Family, Kind, Language};
use rustc_hash::FxHashMap;

use crate::path::{self, module_path};

/// Folders that imports start from, wherever the importing file is.
const SOURCE_ROOTS: &[&str] = &["", "app", "include", "java", "lib", "src"];

/// The files that can import each other.
#[derive(Clone, Copy, PartialEq)]
pub struct Kin<'a> {
    pub family: Family,
    /// The language or the extension, where the family alone does not say.
    name: &'a str,
}

impl<'a> Kin<'a> {
    pub fn of(file: &'a str) -> Self {
        let extension = path::split_extension(file).1;
        let (family, name) = match Language::with_extension(extension).map(|it| it.kind) {
            Some(Kind::Code(family)) if family != Family::Unknown => (family, ""),
            _ => (Family::Unknown, extension),
        };
        Self { family, name }
    }

    /// Whether a name can mean a definition in a file that is not itself imported. `is_passed_on`
    /// says that a package around that file is.
    pub fn sees(self, is_bare: bool, is_passed_on: bool) -> bool {
        match self.family {
            Family::JavaScript | Family::Python => is_passed_on,
            // Here a method looks like any other definition outside a class.
            Family::Rust => is_bare && is_passed_on,
            _ => is_bare,
        }
    }
}

/// The folder that `file` stands for, as `__init__.py` does, if it does.
pub fn package(file: &str) -> Option<&str> {
    let folder = path::folder(file);
    (module_path(file) == folder || path::file_name(file) == "lib.rs").then_some(folder)
}

/// Documents by the last part of their module path.
pub struct Modules<'a>(FxHashMap<&'a str, Vec<Module<'a>>>);

struct Module<'a> {
    id: u32,
    file: &'a str,
    path: &'a str,
    kin: Kin<'a>,
}

impl<'a> Modules<'a> {
    pub fn new(files: impl Iterator<Item = (u32, &'a str)>) -> Self {
        let mut modules = FxHashMap::<_, Vec<_>>::default();
        for (id, file) in files {
            let module = Module { id, file, path: module_path(file), kin: Kin::of(file) };
            modules.entry(path::file_name(module.path)).or_default().push(module);
        }
        Self(modules)
    }

    pub fn resolve(&self, import: &str, importer: &str) -> Option<u32> {
        let kin = Kin::of(importer);
        let is_relative = import.starts_with("./") || import.starts_with("../");
        let full =
            if is_relative { join(path::folder(importer), import)? } else { import.to_owned() };
        let (mut wanted, extension) = match Kin::of(&full) == kin {
            true => (module_path(&full), path::split_extension(&full).1),
            false => (full.as_str(), ""),
        };
        // The last parts may be a name in the module, and a member of that.
        for _ in 0..3 {
            let named =
                self.0.get(path::file_name(wanted)).into_iter().flatten().filter(|module| {
                    // TypeScript imports `x.ts` as `x.js`, but C means the very file.
                    module.kin == kin
                        && (kin.family != Family::C || module.file.ends_with(extension))
                });
            let fitting = named.filter(|module| match module.path.strip_suffix(wanted) {
                Some("") => true,
                Some(root) if !is_relative => root.strip_suffix('/').is_some_and(|folder| {
                    // In a Python package, `import json` is never the `json.py` beside it.
                    let is_above = importer.starts_with(root)
                        && (kin.family != Family::Python || !self.is_python_package(folder));
                    is_above || SOURCE_ROOTS.contains(&path::file_name(folder))
                }),
                _ => false,
            });
            let shared = |file: &str| {
                file.split('/').zip(importer.split('/')).take_while(|(a, b)| a == b).count()
            };
            if let Some(nearest) = fitting
                .min_by_key(|module| (Reverse(shared(module.file)), module.file.len(), module.file))
            {
                return Some(nearest.id);
            }
            wanted = wanted.rsplit_once('/')?.0;
        }
        None
    }

    fn is_python_package(&self, folder: &str) -> bool {
        let mut named = self.0.get(path::file_name(folder)).into_iter().flatten();
        named.any(|module| module.path == folder && module.file.ends_with("/__init__.py"))
    }
}

/// None if `relative` leaves the project.
fn join(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => parts.truncate(parts.len().checked_sub(1)?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
