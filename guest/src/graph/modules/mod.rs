//! Finds what an import names, by the rules of its language.
//!
//! Every look-up takes a few hashes or a binary search, however many files share a name.

mod packages;
mod paths;
mod python;
mod script;
mod script_files;

use std::cell::OnceCell;

use neuralmind_common::languages::Family;
use nodejs_built_in_modules::is_nodejs_builtin_module;
use rustc_hash::FxHashSet;

use self::packages::Packages;
use self::paths::{Paths, join};
use self::script::Scripts;
use super::facts::{Name, Node, hashed};
use crate::path;

/// What an import names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Module {
    File(u32),
    /// A package of any number of files: see [`Node::package`].
    Package(String),
}

impl Module {
    pub fn into_package(self) -> Option<String> {
        if let Self::Package(package) = self { Some(package) } else { None }
    }
}

/// A project's files, by document number. `None` stands for a dead document.
pub struct Modules {
    nodes: Vec<Option<Node>>,
    paths: OnceCell<Paths>,
    packages: OnceCell<Packages>,
    scripts: OnceCell<Scripts>,
    /// The hashed names of all folders, and of all files without their extensions.
    names: OnceCell<FxHashSet<Name>>,
}

impl Modules {
    pub fn new(nodes: Vec<Option<Node>>) -> Self {
        let (paths, packages, scripts, names) = Default::default();
        Self { nodes, paths, packages, scripts, names }
    }

    /// `id` must be a live document's.
    pub fn node(&self, id: u32) -> &Node {
        self.get(id).expect("only live documents are handed out")
    }

    pub fn get(&self, id: u32) -> Option<&Node> {
        self.nodes.get(id as usize)?.as_ref()
    }

    pub fn id_limit(&self) -> usize {
        self.nodes.len()
    }

    pub fn nodes(&self) -> impl Iterator<Item = (u32, &Node)> {
        (0..).zip(&self.nodes).filter_map(|(id, node)| Some((id, node.as_ref()?)))
    }

    /// What exactly `import` names in the file `from`.
    pub fn resolve(&self, import: &str, from: u32) -> Option<Module> {
        let node = self.node(from);
        let file = match node.family() {
            Family::JavaScript => self.script(import, node),
            Family::Python => self.python(import, node),
            Family::Go => return self.go_package(import, node).map(Module::Package),
            Family::Rust => self.rust(import, node),
            Family::Dart => self.dart(import, node),
            Family::Jvm | Family::CSharp | Family::Php if self.has_package(node, import) => {
                return Some(Module::Package(import.to_owned()));
            }
            // `"$HERE/lib.sh"` is somewhere near.
            Family::Shell => {
                let parts = import.rsplit('/').take_while(|part| !part.contains(['$', ')', '}']));
                let tail = import.len() + 1 - parts.map(|part| part.len() + 1).sum::<usize>();
                let tail = import.get(tail..)?;
                self.by_path(tail, node)
                    .or_else(|| self.by_path(tail.trim_start_matches("./"), node))
            }
            _ => self.by_path(import, node),
        };
        file.map(Module::File)
    }

    /// What `import` names, whose last parts may be a name in that module and a member of the name.
    pub fn imported(&self, mut import: &str, from: u32) -> Option<Module> {
        let node = self.node(from);
        let names = match node.family() {
            Family::C | Family::Dart | Family::Go | Family::JavaScript => 0,
            Family::Lua | Family::Ruby | Family::Shell => 0,
            Family::Python => 1,
            _ => 2,
        };
        for _ in 0..=names {
            let definer = || self.qualified_definer(import, node).map(Module::File);
            if let Some(found) = definer().or_else(|| self.resolve(import, from)) {
                return Some(found);
            }
            import = import.rsplit_once('/')?.0;
        }
        None
    }

    /// Whether `import`, which was not resolved, surely names nothing in the project.
    pub fn is_outside(&self, import: &str, from: u32) -> bool {
        let node = self.node(from);
        match node.family() {
            Family::Go => self.packages().is_in_go_module(&node.path) || self.is_foreign(import),
            // Any other name may be an alias in a bundler's config.
            Family::JavaScript => is_nodejs_builtin_module(import) || self.is_published(import),
            Family::Python => self.is_foreign(import) || python::is_standard(import),
            Family::Rust => self.is_foreign(import),
            _ => false,
        }
    }

    /// Whether `import` starts with a name that no file or folder has.
    fn is_foreign(&self, import: &str) -> bool {
        let key = |name: &str| hashed(&name.replace('-', "_"));
        let names = self.names.get_or_init(|| {
            let stems = self.nodes().map(|(_, it)| path::split_extension(&it.path).0);
            stems.flat_map(|stem| stem.split('/')).map(key).collect()
        });
        let first = import.split('/').next().unwrap_or_default();
        first.starts_with(char::is_alphabetic) && !names.contains(&key(first))
    }

    /// All that the file `from` imports from the project.
    pub fn imports_of(&self, from: u32) -> impl Iterator<Item = Module> {
        self.node(from).facts.imports.iter().filter_map(move |import| self.imported(import, from))
    }

    /// The files that define `name` outside any class, and that `beside` could import.
    pub fn definers(
        &self,
        name: Name,
        beside: &Node,
    ) -> impl ExactSizeIterator<Item = u32> + Clone {
        self.packages().definers(beside.kin(), name, None)
    }

    /// Those of them that are in `package`.
    pub fn definers_in(
        &self,
        package: &str,
        name: Name,
        beside: &Node,
    ) -> impl ExactSizeIterator<Item = u32> + Clone {
        self.packages().definers(beside.kin(), name, Some(package))
    }

    /// Whether a file that `beside` could import is in `package`.
    pub fn has_package(&self, beside: &Node, package: &str) -> bool {
        self.first_in_package(beside, package).is_some()
    }

    /// A file of `package`, and no test if it has another.
    pub fn first_in_package(&self, beside: &Node, package: &str) -> Option<u32> {
        self.packages().first(beside.kin(), package)
    }

    /// The file that defines `com/shop/Cart`, in a language that imports names and not files.
    fn qualified_definer(&self, import: &str, node: &Node) -> Option<u32> {
        let (package, name) = match node.family() {
            Family::Jvm | Family::CSharp | Family::Php => {
                import.rsplit_once('/').map(|(package, name)| (package, hashed(name)))?
            }
            Family::Elixir => ("", hashed(&import.replace('/', "."))),
            _ => return None,
        };
        self.definers_in(package, name, node).next()
    }

    /// `crate`, `self` and `super` have been spelled as relative paths.
    fn rust(&self, import: &str, node: &Node) -> Option<u32> {
        let find = |path: &str| self.paths().exact(node.kin(), path);
        if paths::is_relative(import) {
            let path = join(path::folder(&node.path), import)?;
            // A folder's own module has one of several names.
            let folder = if path::file_name(&path) == "mod" { path::folder(&path) } else { &path };
            return find(&path).or_else(|| find(folder)).or_else(|| self.crate_root(folder, node));
        }
        let (first, rest) = import.split_once('/').unwrap_or((import, ""));
        let Some(root) = self.packages().crate_root(first, &node.path) else {
            return self.by_path(import, node);
        };
        if rest.is_empty() { find(root) } else { find(&join(path::folder(root), rest)?) }
    }

    /// Of a folder's `lib.rs` and `main.rs`, the one whose crate `node` is in.
    fn crate_root(&self, folder: &str, node: &Node) -> Option<u32> {
        let [library, program] =
            ["lib", "main"].map(|it| self.paths().exact(node.kin(), &join(folder, it)?));
        let inside = node.path.get(folder.len()..).unwrap_or_default().trim_start_matches('/');
        let top = format!("./{}", inside.split(['/', '.']).next().unwrap_or_default());
        let declares =
            |root: Option<u32>| root.is_some_and(|it| self.node(it).facts.imports.contains(&top));
        let is_in_program = top == "./main" || declares(program) && !declares(library);
        program.filter(|_| is_in_program).or(library).or(program)
    }

    fn dart(&self, import: &str, node: &Node) -> Option<u32> {
        let path = match import.strip_prefix("package:") {
            Some(inside) => {
                let (package, rest) = inside.split_once('/')?;
                join(self.packages().dart_folder(package, &node.path)?, &format!("lib/{rest}"))
            }
            None => join(path::folder(&node.path), import),
        };
        self.paths().exact(node.kin(), &path?)
    }

    fn go_package(&self, import: &str, node: &Node) -> Option<String> {
        let is_package = |folder: &String| self.has_package(node, folder);
        let splits = import.match_indices('/').map(|(at, _)| (&import[..at], &import[at + 1..]));
        let mut splits = splits.chain([(import, "")]);
        if self.packages().is_in_go_module(&node.path) {
            let within =
                |(module, rest)| join(self.packages().go_folder(module, &node.path)?, rest);
            return splits.rev().filter_map(within).find(is_package);
        }
        // With no `go.mod`, the project's own path is not known.
        splits.find_map(|(module, rest)| {
            let is_own = module.contains('.') && !rest.is_empty() || rest.contains('/');
            Some(rest.to_owned()).filter(|folder| is_own && is_package(folder))
        })
    }

    fn by_path(&self, import: &str, node: &Node) -> Option<u32> {
        self.paths().find(self, import, node, &|_| true)
    }

    fn paths(&self) -> &Paths {
        self.paths.get_or_init(|| Paths::new(self))
    }

    fn packages(&self) -> &Packages {
        self.packages.get_or_init(|| Packages::new(self))
    }
}
