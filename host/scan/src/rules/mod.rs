//! Decides which of a project's files are indexed, a folder at a time.

mod agreement;
mod config;
mod gitignore;
mod memo;
mod misplaced;
mod patterns;

use std::path::{Path, PathBuf};
use std::sync::PoisonError;

use anyhow::Result;
use gix_ignore::glob::pattern::Case;
use neuralmind_common::path::file_name;
use neuralmind_runtime::Project;

pub use self::agreement::trust_config;
use self::config::Config;
pub use self::config::languages;
pub use self::gitignore::checkout_at;
use self::gitignore::{Git, Ignores};
use self::memo::Memo;
pub use self::memo::{ignores_case, last_notices};
pub use self::misplaced::report_misplaced;
use self::patterns::Patterns;
use crate::exclusions;
use crate::language_map::LanguageMap;
use crate::nesting::MANIFESTS;
use crate::notices::{Notice, Notices, a_few, build_command, on_lines};

/// Version control's files and our own, as a file or as a folder.
const NEVER: &[&str] = &[
    ".git",
    ".hg",
    ".svn",
    ".jj",
    ".neuralmind",
    ".neuralmind-lessons",
    ".neuralmind-team-memory.json",
];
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
    /// Empty at the root, and otherwise with a final `/`.
    prefix: String,
    standing: Standing,
    /// Here `build/` is output. Elsewhere it is a module like any other.
    is_package: bool,
    ignores: Ignores,
    /// Whether case counts in our own rules: as it does for git at the project's root.
    case: Case,
}

impl Folder {
    /// The project-relative path of `name` in this folder.
    pub fn child(&self, name: &str) -> String {
        [&self.prefix, name].concat()
    }
}

/// Says whether a folder has an entry of this name.
type Has<'a> = &'a dyn Fn(&str) -> bool;

/// One project's rules. Paths are relative to its root.
pub struct Rules<'a> {
    /// The config's `languages`, which choose no file.
    pub languages: LanguageMap,
    git: Git<'a>,
    excluded: Patterns,
    included: Patterns,
    /// If the config asks for more than the user has agreed to, a file must be in this too.
    agreed: Option<Patterns>,
    /// A config that turned out to be the user's own.
    own_config: Option<Config>,
}

/// What a build keeps of a walk.
pub struct Learned {
    memo: Memo,
    own_config: Option<Config>,
}

impl<'a> Rules<'a> {
    /// `root` is canonical. With `only`, the rules are right for that path alone, and git is not
    /// asked for what the last build found out.
    pub fn new(root: &'a Path, only: Option<&'a str>, notices: &'a Notices) -> Result<Self> {
        let excluded = Patterns::numbered(&exclusions::numbered(root)?);
        let (config, languages, name) = match Config::read(root, notices) {
            // A config only adds files, so one file can safely be judged without it.
            Err(_) if only.is_some() => Default::default(),
            read => read?,
        };
        let project = Project::built_at(root);
        let memo = project.as_ref().and_then(Memo::read);
        let widens = config != Config::default();
        let agreed = project.filter(|_| widens).and_then(|it| agreement::agreed(&it));
        let agreed = agreed.unwrap_or_default();
        let unagreed = config.beyond(&agreed).join(" and ");
        let may_ask_git = only.is_none() || memo.is_none();
        let is_own = !unagreed.is_empty() && may_ask_git && agreement::is_users_own(root, name);
        let is_trusted = unagreed.is_empty() || is_own;
        if !is_trusted {
            notices.warn(
                format!(
                    "{name} may have come with the project, so its {unagreed} cannot add your \
                     ignored files to the index"
                ),
                format!("if you want them there, run {}", build_command(root, " --trust-config")),
            );
        }
        let git = Git {
            root,
            only,
            respect_gitignore: config.respect_gitignore
                || (!is_trusted && agreed.respect_gitignore),
            notices,
            remembered: memo.unwrap_or_default().repositories,
            found: Default::default(),
        };
        Ok(Self {
            languages,
            git,
            excluded,
            included: config.included()?,
            agreed: (!is_trusted).then(|| agreed.included()).transpose()?,
            own_config: is_own.then_some(config),
        })
    }

    /// Where `path` is on the disk.
    pub fn locate(&self, path: &str) -> PathBuf {
        self.git.root.join(path)
    }

    /// The project's root.
    pub fn top(&self, has: Has) -> Folder {
        let mut ignores = self.git.around_root();
        if has(".gitignore") {
            self.git.add_gitignore(&mut ignores, "");
        }
        let (prefix, case) = (String::new(), ignores.case());
        Folder { prefix, standing: Standing::Source, is_package: true, ignores, case }
    }

    /// Judges a subfolder by its name; none if it need not even be listed.
    pub fn admit_folder(&self, parent: &Folder, path: &str) -> Option<Standing> {
        let (standing, name) = (self.standing(parent, path, true)?, file_name(path));
        (!is_cache(name) && self.may_hold_files(parent, path, standing)).then_some(standing)
    }

    /// How a folder at `path` would stand by its name; none for a cache, for what is excluded, and
    /// inside a folder that is not source.
    pub fn standing_in_source(&self, parent: &Folder, path: &str) -> Option<Standing> {
        let is_in_source = parent.standing == Standing::Source && !is_cache(file_name(path));
        is_in_source.then(|| self.standing(parent, path, true))?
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
        let mut standing = standing.max(output_standing(parent, file_name(path), has));
        if !self.may_hold_files(parent, path, standing) {
            return None;
        }
        let (prefix, mut ignores) = (format!("{path}/"), parent.ignores.clone());
        if let Some(checkout) = has(".git").then(|| checkout_at(&self.locate(path))).flatten() {
            // A linked worktree is a second copy of files that are already here.
            if checkout.is_linked() {
                return None;
            }
            // A submodule is tracked. What an ignored clone tracks is ignored all the same.
            if standing == Standing::Ignored && self.git.tracks(&parent.ignores, path) {
                standing = Standing::Source;
            }
            if standing == Standing::Source {
                ignores = self.git.nested(&checkout, &prefix);
            }
        }
        if standing == Standing::Source && has(".gitignore") {
            self.git.add_gitignore(&mut ignores, &prefix);
        }
        let is_package = MANIFESTS.iter().any(|manifest| has(manifest));
        Some(Folder { prefix, standing, is_package, ignores, case: parent.case })
    }

    /// Whether the file at `path`, in `folder`, is indexed.
    pub fn admits_file(&self, folder: &Folder, path: &str) -> bool {
        let reaches = |patterns: &Patterns| patterns.reaches(path, folder.case);
        match self.standing(folder, path, false) {
            None => false,
            Some(Standing::Source) => true,
            Some(_) if reaches(&self.included) && self.agreed.as_ref().is_none_or(reaches) => true,
            Some(Standing::Ignored) => self.git.tracks(&folder.ignores, path),
            Some(Standing::Generated) => false,
        }
    }

    /// Ends a whole walk: reports the rules that it had no use for.
    pub fn finish(self) -> Learned {
        let Git { notices, found, respect_gitignore, .. } = self.git;
        if let idle @ [_, ..] = &*self.excluded.idle_lines() {
            notices.remark(
                format!("{} has no effect today in {}", exclusions::FILE, on_lines(idle)),
                "check the spelling, and note that `!` cannot reach into an excluded folder",
            );
        }
        let idle = self.included.idle_lines();
        if !idle.is_empty() && self.agreed.is_none() && respect_gitignore {
            notices.remark(
                format!("`include_ignored` adds nothing today by entry {}", a_few(&idle)),
                "check the spelling, and note that caches such as node_modules/ always stay out",
            );
        }
        let repositories = found.into_inner().unwrap_or_else(PoisonError::into_inner);
        Learned { memo: Memo { repositories, notices: Vec::new() }, own_config: self.own_config }
    }

    fn standing(&self, parent: &Folder, path: &str, is_dir: bool) -> Option<Standing> {
        if self.excluded.verdict(path, is_dir, parent.case) == Some(true)
            || NEVER.iter().any(|name| name.eq_ignore_ascii_case(file_name(path)))
        {
            return None;
        }
        Some(match parent.standing {
            Standing::Source if parent.ignores.name(path, is_dir) => Standing::Ignored,
            inherited => inherited,
        })
    }

    fn may_hold_files(&self, parent: &Folder, path: &str, standing: Standing) -> bool {
        standing == Standing::Source
            || !(self.included.is_empty() || self.agreed.as_ref().is_some_and(Patterns::is_empty))
            || (standing == Standing::Ignored && self.git.tracks_within(&parent.ignores, path))
    }
}

impl Learned {
    /// Stores it for the prompts and builds to come.
    pub fn keep(mut self, project: &Project, notices: &[Notice]) -> Result<()> {
        self.memo.notices = notices.to_vec();
        self.memo.write(project)?;
        // So that it still counts once the user has committed it.
        self.own_config.map_or(Ok(()), |config| agreement::record(project, &config))
    }
}

/// Whether a folder of this name holds dependencies or a tool's cache.
pub fn is_cache(name: &str) -> bool {
    CACHES.contains(&name) || name.ends_with(".egg-info")
}

/// Whether an entry of this name makes its folder a cache or an environment.
pub fn marks_a_cache(name: &str) -> bool {
    CACHE_MARKERS.contains(&name)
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
