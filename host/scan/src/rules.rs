//! Decides which of a project's files are indexed, a folder at a time.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use neuralmind_common::path::file_name;
use neuralmind_runtime::git::{self, Checkout};
use neuralmind_runtime::platform;
use serde_json::Value;

use crate::decode::decode;
use crate::yaml;

const CONFIG: &str = ".neuralmind.yaml";
/// Far above any real ignore file; compiling patterns takes time in proportion.
const MAX_RULES_BYTES: u64 = 1 << 20;

/// Version control's files and our own, as a file or as a folder.
const NEVER: &[&str] =
    &[".git", ".hg", ".svn", ".jj", ".neuralmind", ".neuralmind-team-memory.json"];
/// Folders that only ever hold dependencies or a tool's cache.
#[rustfmt::skip]
const CACHES: &[&str] = &[
    "node_modules", "bower_components", ".pnpm-store", ".venv", "__pycache__", "__pypackages__",
    ".tox", ".nox", ".eggs", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis",
    ".ipynb_checkpoints", ".cache", ".gradle", ".next", ".nuxt", ".svelte-kit", ".turbo",
    ".parcel-cache", ".terraform", "CMakeFiles", "cmake-build-debug", "cmake-build-release",
    "graphify-out",
];
/// Files that mark their folder as a cache or an environment, whatever it is called.
const CACHE_MARKERS: &[&str] = &["CACHEDIR.TAG", "pyvenv.cfg", "conda-meta"];
/// Beside one of these, `build/` is output. Elsewhere it is a module like any other.
#[rustfmt::skip]
const MANIFESTS: &[&str] = &[
    "package.json", "Cargo.toml", "pyproject.toml", "setup.py", "pom.xml", "build.gradle",
    "build.gradle.kts", "build.sbt", "CMakeLists.txt", "meson.build", "pubspec.yaml",
];

/// What it takes for a file to be indexed, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// Nothing.
    Source,
    /// Git tracks it, or `include_ignored` names it.
    Ignored,
    /// `include_ignored` names it.
    Generated,
}

/// A folder that has been entered.
pub struct Folder {
    path: String,
    standing: Standing,
    is_package: bool,
    /// Git's rules, the weakest first.
    ignores: Vec<Arc<Gitignore>>,
}

impl Folder {
    /// The project-relative path of `name` in this folder.
    pub fn child(&self, name: &str) -> String {
        if self.path.is_empty() { name.to_owned() } else { [&self.path, "/", name].concat() }
    }
}

/// Says whether a folder has an entry of this name.
type Has<'a> = &'a dyn Fn(&str) -> bool;

/// One project's rules. Paths are relative to its root.
pub struct Rules<'a> {
    root: &'a Path,
    respect_gitignore: bool,
    excluded: Gitignore,
    included: Gitignore,
    only: Option<&'a str>,
    tracked: OnceLock<Vec<String>>,
}

impl<'a> Rules<'a> {
    /// `root` is canonical. With `only`, the rules are right for that path alone.
    pub fn new(root: &'a Path, only: Option<&'a str>) -> Result<Self> {
        let (respect_gitignore, included) = config(&read_rules(&root.join(CONFIG)))
            .with_context(|| format!("{} is invalid; mend it", root.join(CONFIG).display()))?;
        Ok(Self {
            root,
            respect_gitignore,
            excluded: compile(root, read_rules(&root.join(".neuralmindignore")).lines()),
            included: compile(root, included.iter().map(String::as_str)),
            only,
            tracked: OnceLock::new(),
        })
    }

    /// Where `path` is on the disk.
    pub fn locate(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    /// The project's root.
    pub fn top(&self, has: Has) -> Folder {
        let mut ignores = Vec::new();
        if let Some(checkout) = Checkout::around(self.root).filter(|_| self.respect_gitignore) {
            ignores = repository_rules(&checkout);
            let inside = self.root.ancestors().take_while(|folder| *folder != checkout.top);
            for folder in inside.collect::<Vec<_>>().into_iter().rev() {
                ignores.extend(folder.parent().map(gitignore_in));
                // A project that the repository around it ignores is no part of that repository.
                if is_gitignored(&ignores, folder, true) {
                    ignores.clear();
                    break;
                }
            }
        }
        if self.respect_gitignore && has(".gitignore") {
            ignores.push(gitignore_in(self.root));
        }
        Folder { path: String::new(), standing: Standing::Source, is_package: true, ignores }
    }

    /// Judges a subfolder by its name; none if it need not even be listed.
    pub fn admit_folder(&self, parent: &Folder, path: &str) -> Option<Standing> {
        let name = file_name(path);
        if CACHES.contains(&name) || name.ends_with(".egg-info") {
            return None;
        }
        self.standing(parent, path, true).filter(|&standing| self.may_hold_files(path, standing))
    }

    /// Judges an admitted subfolder by its contents, and reads its rules.
    pub fn enter(
        &self,
        parent: &Folder,
        path: &str,
        standing: Standing,
        has: Has,
    ) -> Option<Folder> {
        if CACHE_MARKERS.iter().any(|marker| has(marker)) {
            return None;
        }
        let standing = standing.max(output_standing(parent, file_name(path), has));
        if !self.may_hold_files(path, standing) {
            return None;
        }
        let mut ignores = parent.ignores.clone();
        if let Some(checkout) = has(".git").then(|| Checkout::at(&self.locate(path))).flatten() {
            // A linked worktree is a second copy of files that are already here.
            if checkout.git_dir.join("commondir").exists() {
                return None;
            }
            if self.respect_gitignore {
                ignores = repository_rules(&checkout);
            }
        }
        if self.respect_gitignore && has(".gitignore") {
            ignores.push(gitignore_in(&self.locate(path)));
        }
        let is_package = MANIFESTS.iter().any(|manifest| has(manifest));
        Some(Folder { path: path.to_owned(), standing, is_package, ignores })
    }

    /// Whether the file at `path`, in `folder`, is indexed.
    pub fn admits_file(&self, folder: &Folder, path: &str) -> bool {
        let is_included = || self.included.matched_path_or_any_parents(self.locate(path), false);
        match self.standing(folder, path, false) {
            None => false,
            Some(Standing::Source) => true,
            Some(_) if is_included().is_ignore() => true,
            Some(Standing::Ignored) => self.first_tracked_from(path) == Some(path),
            Some(Standing::Generated) => false,
        }
    }

    fn standing(&self, parent: &Folder, path: &str, is_dir: bool) -> Option<Standing> {
        let location = self.locate(path);
        if NEVER.iter().any(|name| name.eq_ignore_ascii_case(file_name(path)))
            || self.excluded.matched(&location, is_dir).is_ignore()
        {
            return None;
        }
        Some(match parent.standing {
            Standing::Source if is_gitignored(&parent.ignores, &location, is_dir) => {
                Standing::Ignored
            }
            inherited => inherited,
        })
    }

    fn may_hold_files(&self, folder: &str, standing: Standing) -> bool {
        let holds_tracked = || {
            let prefix = format!("{folder}/");
            self.first_tracked_from(&prefix).is_some_and(|path| path.starts_with(&prefix))
        };
        standing == Standing::Source
            || !self.included.is_empty()
            || (standing == Standing::Ignored && holds_tracked())
    }

    /// Git is run once, and only when something is ignored.
    fn first_tracked_from(&self, path: &str) -> Option<&str> {
        let tracked = self.tracked.get_or_init(|| {
            let args = ["--literal-pathspecs", "ls-files", "-z", "--", self.only.unwrap_or(".")];
            let listing = Checkout::around(self.root).and_then(|_| git::output(self.root, &args));
            let listing = listing.unwrap_or_default();
            String::from_utf8_lossy(&listing).split_terminator('\0').map(str::to_owned).collect()
        });
        tracked.get(tracked.partition_point(|tracked| tracked.as_str() < path)).map(String::as_str)
    }
}

/// Recognises build output and vendored dependencies that no ignore file names.
fn output_standing(parent: &Folder, name: &str, has: Has) -> Standing {
    let may_be_output = || parent.is_package && !has("__init__.py") && !has("mod.rs");
    match name {
        // People commit their build scripts in `build/`, but their bundles in `dist/`.
        "build" | "target" | "venv" if may_be_output() => Standing::Ignored,
        "dist" if may_be_output() => Standing::Generated,
        "vendor" if has("modules.txt") || has("autoload.php") => Standing::Generated,
        _ if has("CMakeCache.txt") => Standing::Ignored,
        _ => Standing::Source,
    }
}

/// `respect_gitignore` and `include_ignored`. Other keys are the Python NeuralMind's.
fn config(text: &str) -> Result<(bool, Vec<String>)> {
    let document = yaml::parse(text)?;
    let choice = &document["respect_gitignore"];
    let respect_gitignore = match choice.as_str().map(str::to_lowercase).as_deref() {
        None if choice.is_null() => true,
        // With YAML 1.1's spellings, which Python reads as booleans.
        Some("true" | "yes" | "on") => true,
        Some("false" | "no" | "off") => false,
        _ => bail!("`respect_gitignore` must be true or false"),
    };
    let globs = match &document["include_ignored"] {
        Value::Null => &[],
        Value::Array(globs) => globs.as_slice(),
        glob => std::slice::from_ref(glob),
    };
    let globs = globs.iter().map(|glob| glob.as_str().map(str::to_owned)).collect::<Option<_>>();
    Ok((respect_gitignore, globs.context("`include_ignored` must be a list of quoted globs")?))
}

/// The user's global excludes, then the repository's own.
fn repository_rules(checkout: &Checkout) -> Vec<Arc<Gitignore>> {
    let common = read_rules(&checkout.git_dir.join("commondir"));
    let exclude = read_rules(&checkout.git_dir.join(common.trim()).join("info/exclude"));
    let global = GitignoreBuilder::new(&checkout.top).build_global().0;
    vec![Arc::new(global), Arc::new(compile(&checkout.top, exclude.lines()))]
}

fn gitignore_in(folder: &Path) -> Arc<Gitignore> {
    Arc::new(compile(folder, read_rules(&folder.join(".gitignore")).lines()))
}

fn is_gitignored(ignores: &[Arc<Gitignore>], location: &Path, is_dir: bool) -> bool {
    let mut verdicts = ignores.iter().rev().map(|rules| rules.matched(location, is_dir));
    verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
}

fn compile<'a>(folder: &Path, lines: impl Iterator<Item = &'a str>) -> Gitignore {
    let mut builder = GitignoreBuilder::new(folder);
    for line in lines {
        // As in git, a malformed pattern matches nothing.
        builder.add_line(None, line).ok();
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

/// Empty if the file is missing, a link, or not text.
fn read_rules(path: &Path) -> String {
    let mut bytes = Vec::new();
    let file = platform::no_follow().read(true).open(path);
    let read = file.and_then(|file| file.take(MAX_RULES_BYTES).read_to_end(&mut bytes));
    read.ok().and_then(|_| decode(bytes)).unwrap_or_default()
}
