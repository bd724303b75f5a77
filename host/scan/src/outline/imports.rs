//! Spells each language's imports as paths: see `outline.imports` in `wit/types.wit`.
//!
//! A language's row names the method that takes in each node captured as `@module`.

use std::collections::HashSet;

use neuralmind_runtime::wit::types::{Reference, ReferenceKind};
use tree_sitter::Node;

use super::names::{self, children};

/// Longer paths name no file.
const MAX_PATH_BYTES: usize = 300;

pub struct Imports<'a> {
    path: &'a str,
    text: &'a str,
    paths: Vec<String>,
    names: Vec<Reference>,
}

impl<'a> Imports<'a> {
    pub fn new(path: &'a str, text: &'a str) -> Self {
        Self { path, text, paths: Vec::new(), names: Vec::new() }
    }

    /// For an import that is a path already.
    pub fn verbatim(&mut self, node: Node) {
        self.paths.push(self.unquoted(node).to_owned());
    }

    /// For `a.b.C`, and for `a.b.{C, D as E}`.
    pub fn dotted(&mut self, node: Node) {
        let path = self.unquoted(node).trim_start_matches("import ").replace('.', "/");
        let (prefix, listed) = path.split_once('{').unwrap_or(("", &path));
        for item in listed.trim_end_matches('}').split(',') {
            let Some(name) = item.split_whitespace().next() else { continue };
            let path = format!("{prefix}{name}");
            self.paths.push(path.trim_end_matches("/*").trim_end_matches("/_").to_owned());
        }
    }

    pub fn php(&mut self, node: Node) {
        // As in `use Shop\{Cart, Till}`.
        let group = node.parent().and_then(|clause| clause.parent());
        let prefix = group
            .filter(|it| it.kind() == "namespace_use_group")
            .and_then(|it| it.prev_named_sibling());
        let prefix = prefix.map_or(String::new(), |prefix| format!("{}\\", self.source(prefix)));
        self.paths.push(php_path(&(prefix + self.unquoted(node))));
    }

    /// The paths, each once, and the names that were imported from them.
    pub fn finish(mut self) -> (Vec<String>, Vec<Reference>) {
        let mut seen = HashSet::new();
        self.paths.retain(|path| {
            (1..=MAX_PATH_BYTES).contains(&path.len())
                && !path.contains(char::is_control)
                && seen.insert(path.clone())
        });
        (self.paths, self.names)
    }

    fn source(&self, node: Node) -> &'a str {
        Some(names::text(node, self.text)).filter(|text| text.len() <= MAX_PATH_BYTES).unwrap_or("")
    }

    fn unquoted(&self, node: Node) -> &'a str {
        self.source(node).trim_matches(['"', '\'', '`', '<', '>'])
    }

    fn field(&self, node: Node, field: &str) -> &'a str {
        node.child_by_field_name(field).map_or("", |child| self.source(child))
    }

    fn add_name(&mut self, path: &str, node: Node) {
        let name = path.rsplit('/').next().unwrap_or(path).to_owned();
        let line = node.start_position().row as u32 + 1;
        if !name.is_empty() {
            self.names.push(Reference { name, kind: ReferenceKind::Import, line });
        }
    }

    /// `statement` may also be only a module's name.
    pub fn python(&mut self, statement: Node) {
        let is_statement = statement.kind().ends_with("_statement");
        let module = if is_statement {
            self.field(statement, "module_name")
        } else {
            self.source(statement)
        };
        let base = python_folder(module);
        let imported: Vec<_> =
            statement.children_by_field_name("name", &mut statement.walk()).collect();
        if imported.is_empty() {
            let package = if module.ends_with('.') { "__init__" } else { "" };
            self.paths.push(format!("{base}{package}").trim_end_matches('/').to_owned());
        }
        for node in imported {
            let name = self.source(node.child_by_field_name("name").unwrap_or(node));
            let path = format!("{base}{}", name.replace('.', "/"));
            self.add_name(&path, node);
            self.paths.push(path);
        }
    }

    pub fn ruby(&mut self, call: Node) {
        let argument = call.child_by_field_name("arguments").and_then(|list| list.named_child(0));
        let Some(path) = argument.filter(|argument| argument.kind() == "string") else { return };
        let path = self.source(path).trim_matches(['"', '\'']);
        let is_relative = self.field(call, "method") == "require_relative";
        let prefix = if is_relative && !path.starts_with('.') { "./" } else { "" };
        self.paths.push(format!("{prefix}{path}"));
    }

    /// `item` is `mod x;`, a `use` declaration, or only the `crate`, `self` or `super` of a path.
    pub fn rust(&mut self, item: Node) {
        let ancestors = std::iter::successors(item.parent(), Node::parent);
        let inline = ancestors.filter(|outer| outer.kind() == "mod_item");
        let mut inline: Vec<_> = inline.map(|outer| self.field(outer, "name")).collect();
        inline.reverse();
        if !matches!(item.kind(), "mod_item" | "use_declaration") {
            let module = rust_path(self.path, &inline, &self.source(item).replace("::", "/"));
            let itself = || format!("./{}", neuralmind_common::path::file_name(self.path));
            return self.paths.push(module.unwrap_or_else(itself));
        }
        let Some(tree) = item.child_by_field_name("argument") else {
            let module = format!("self/{}", self.field(item, "name"));
            return self.paths.extend(rust_path(self.path, &inline, &module));
        };
        let mut pending = vec![(String::new(), tree)];
        while let Some((prefix, node)) = pending.pop() {
            let joined = |path: &str| {
                let parts = prefix.split('/').chain(path.split("::")).map(str::trim);
                parts.filter(|part| !matches!(*part, "" | "*")).collect::<Vec<_>>().join("/")
            };
            match node.kind() {
                _ if prefix.len() > MAX_PATH_BYTES => {}
                "use_list" => {
                    pending.extend(children(node).into_iter().rev().map(|use_| (joined(""), use_)));
                }
                "scoped_use_list" => {
                    let list = node.child_by_field_name("list");
                    pending.extend(list.map(|list| (joined(self.field(node, "path")), list)));
                }
                "use_as_clause" => {
                    pending.extend(node.child_by_field_name("path").map(|path| (prefix, path)));
                }
                kind => {
                    let path = joined(self.source(node));
                    let path = path.trim_end_matches("/self");
                    if kind != "use_wildcard" {
                        self.add_name(path, node);
                    }
                    self.paths.extend(rust_path(self.path, &inline, path));
                }
            }
        }
    }
}

fn upwards(levels: usize) -> String {
    if levels == 0 { "./".to_owned() } else { "../".repeat(levels) }
}

/// Where `module` is, as seen from inside the `inline` modules of `file`. None for the standard
/// library, and for the file's own items.
fn rust_path(file: &str, inline: &[&str], module: &str) -> Option<String> {
    let mut folders: Vec<_> = file.split('/').collect();
    let stem = folders.pop()?.trim_end_matches(".rs");
    let (first, rest) = module.split_once('/').unwrap_or((module, ""));
    // A `tests` folder inside `src` is an ordinary module.
    let is_own_crate = match folders[..] {
        [.., "tests" | "examples" | "benches"] => !folders.contains(&"src"),
        _ => folders.ends_with(&["bin"]),
    };
    match first {
        "std" | "core" | "alloc" => None,
        "crate" if is_own_crate => rust_path(file, &[], &format!("self/{rest}")),
        "crate" => {
            // A program with several files is in `src/bin/NAME/`.
            let is_top =
                |at: &usize| folders[*at] == "src" || folders[..*at].ends_with(&["src", "bin"]);
            Some(match (0..folders.len()).rev().position(|at| is_top(&at)) {
                Some(levels) => upwards(levels) + if rest.is_empty() { "mod" } else { rest },
                None => rest.to_owned(),
            })
        }
        "self" | "super" => {
            let is_root = matches!(stem, "mod" | "lib" | "main") || is_own_crate;
            let own: &[&str] = if is_root { &[] } else { &[stem] };
            let (mut parts, mut levels) = ([own, inline].concat(), 0);
            for part in module.split('/').filter(|part| !matches!(*part, "self" | "")) {
                match part {
                    "super" => levels += usize::from(parts.pop().is_none()),
                    part => parts.push(part),
                }
            }
            let rest = if parts.is_empty() { "mod".to_owned() } else { parts.join("/") };
            (levels > 0 || parts != own).then(|| upwards(levels) + &rest)
        }
        _ => Some(module.to_owned()),
    }
}

/// A file that is included, or a qualified name.
fn php_path(name: &str) -> String {
    if name.ends_with(".php") {
        // `__DIR__ . '/a.php'` is beside the file.
        let path = name.rsplit(['"', '\'']).next().unwrap_or(name);
        let prefix = if name.starts_with("__DIR__") { "./" } else { "" };
        return format!("{prefix}{}", path.trim_start_matches('/'));
    }
    name.trim_start_matches('\\').replace('\\', "/")
}

/// A dotted module as a folder, with its `/`.
fn python_folder(module: &str) -> String {
    let absolute = module.trim_start_matches('.');
    let mut folder = match module.len() - absolute.len() {
        0 => String::new(),
        dots => upwards(dots - 1),
    };
    folder.extend(absolute.split_terminator('.').flat_map(|part| [part, "/"]));
    folder
}
