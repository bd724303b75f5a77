//! Git: the program, for builds and refreshes, and a few of its files, for hooks.

mod running;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use anyhow::{Context, Result, bail, ensure};

pub use self::running::{Listed, Run};

/// Enough for git's reason and the command that it suggests.
const MAX_CAUSE_CHARS: usize = 600;

/// The annex that says where the main worktree is, when git's folder is not in it.
pub(crate) const MAIN: &str = "main-worktree";

/// Every git command is made here, without the settings that would run programs or alter output.
fn command(directory: &Path) -> Command {
    let mut git = Command::new("git");
    git.arg("-C").arg(directory).args(["--no-pager", "--no-optional-locks"]);
    for setting in [
        "core.fsmonitor=false",
        "core.hooksPath=/dev/null",
        "core.quotePath=false",
        "log.showSignature=false",
        "i18n.logOutputEncoding=UTF-8",
        "color.ui=false",
    ] {
        git.args(["-c", setting]);
    }
    // Set when we are run from one of git's own hooks, perhaps of another repository.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"] {
        git.env_remove(variable);
    }
    git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_TERMINAL_PROMPT", "0");
    // An older git fetches what a partial clone lacks all the same, unless it may use no protocol.
    git.env("GIT_ALLOW_PROTOCOL", "none");
    git.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    git
}

/// What git prints. The error quotes git's own reason.
pub fn run(directory: &Path, args: &[&str]) -> Result<Vec<u8>> {
    let (child, _listed) = start(directory, args)?;
    checked(child.wait_with_output()?)
}

/// Starts git with both of its outputs piped.
pub fn start(directory: &Path, args: &[&str]) -> Result<(Child, Listed)> {
    log::debug!("git {}", args.join(" "));
    let child = command(directory).args(args).spawn();
    let child = child.context("cannot start git (is it installed, and on PATH?)")?;
    let listed = Listed::new(&child, args);
    Ok((child, listed))
}

/// Like [`run`], where a failure is an answer too, as it is outside a repository.
pub fn output(directory: &Path, args: &[&str]) -> Option<Vec<u8>> {
    run(directory, args).ok()
}

/// The standard output of a git that has succeeded, or else its complaint on one line.
pub fn checked(Output { status, stdout, stderr }: Output) -> Result<Vec<u8>> {
    if status.success() {
        return Ok(stdout);
    }
    let complaint = String::from_utf8_lossy(&stderr);
    let words = complaint.split(|c: char| c.is_whitespace() || c.is_control());
    let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    log::debug!("git ended with {status}: {line:.MAX_CAUSE_CHARS$}");
    ensure!(!line.is_empty(), "git ended with {status}");
    bail!("git says \"{line:.MAX_CAUSE_CHARS$}\"")
}

/// A working tree, found without running git.
#[derive(Clone, Debug)]
pub struct Checkout {
    /// Its top folder.
    pub top: PathBuf,
    /// Where its `HEAD` and `index` are.
    pub git_dir: PathBuf,
}

impl Checkout {
    /// The nearest one at or above `directory`.
    pub fn around(directory: &Path) -> Option<Self> {
        directory.ancestors().find_map(Self::at)
    }

    /// The one whose top folder is `top`.
    pub fn at(top: &Path) -> Option<Self> {
        let dot_git = top.join(".git");
        let git_dir = match fs::metadata(&dot_git).ok()?.is_dir() {
            true => dot_git,
            false => top.join(fs::read_to_string(dot_git).ok()?.strip_prefix("gitdir:")?.trim()),
        };
        Some(Self { top: top.to_owned(), git_dir })
    }

    /// The branch that is checked out, if one is.
    pub fn branch(&self) -> Option<String> {
        let head = fs::read_to_string(self.git_dir.join("HEAD")).ok()?;
        let branch = head.trim().strip_prefix("ref: refs/heads/")?;
        // A repository that keeps its refs in a reftable has this placeholder.
        (branch != ".invalid").then(|| branch.to_owned())
    }

    /// Whether this is a linked worktree.
    pub fn is_linked(&self) -> bool {
        self.git_dir != self.top.join(".git") && self.git_dir.join("commondir").exists()
    }

    /// Git's folder for the whole repository.
    pub fn common_dir(&self) -> Option<PathBuf> {
        let git_dir = dunce::canonicalize(&self.git_dir).ok()?;
        let Ok(common) = fs::read_to_string(git_dir.join("commondir")) else {
            return Some(git_dir);
        };
        let common = dunce::canonicalize(git_dir.join(common.trim())).ok()?;
        // An unpacked archive could claim any repository; only one that lists it is believed.
        let listed = git_dir.join(fs::read_to_string(git_dir.join("gitdir")).ok()?.trim());
        let is_listed = git_dir.starts_with(&common)
            && dunce::canonicalize(listed).ok()? == self.top.join(".git");
        is_listed.then_some(common)
    }

    /// A place of ours in git's folder, for the project at `root` and its twins in other worktrees.
    pub fn annex(&self, purpose: &str, root: &Path) -> Option<PathBuf> {
        let name = match &*crate::paths::slashed(root.strip_prefix(&self.top).ok()?) {
            "/" => purpose.to_owned(),
            inside => format!("{purpose}-{:016x}", xxhash_rust::xxh3::xxh3_64(inside.as_bytes())),
        };
        Some(self.common_dir()?.join("neuralmind").join(name))
    }

    /// For a linked worktree, the top folder of the repository's main one, unless it is bare.
    pub fn main_worktree(&self) -> Option<PathBuf> {
        let common = self.is_linked().then(|| self.common_dir())??;
        // A `.git` file beside a bare repository makes its folder look like a checkout.
        let config = fs::read_to_string(common.join("config")).unwrap_or_default();
        config.lines().all(|line| line.replace([' ', '\t'], "") != "bare=true").then_some(())?;
        let noted = || fs::read_to_string(self.annex(MAIN, &self.top)?).ok().map(PathBuf::from);
        let is_main = |top: &PathBuf| {
            Self::at(top)
                .is_some_and(|it| !it.is_linked() && it.common_dir() == Some(common.clone()))
        };
        common.parent().map(Path::to_owned).filter(is_main).or_else(|| noted().filter(is_main))
    }

    /// For a linked worktree, where its `path` is in the main one.
    pub fn in_main_worktree(&self, path: &Path) -> Option<PathBuf> {
        Some(self.main_worktree()?.join(path.strip_prefix(&self.top).ok()?))
    }

    /// Whether part of the index is kept in a second file.
    pub fn has_split_index(&self) -> bool {
        let mut entries = fs::read_dir(&self.git_dir).into_iter().flatten().flatten();
        entries.any(|entry| entry.file_name().to_string_lossy().starts_with("sharedindex."))
    }

    /// Whether this is a submodule, and so part of the tree around it.
    pub fn is_submodule(&self) -> bool {
        self.git_dir != self.top.join(".git") && !self.git_dir.join("commondir").exists()
    }
}
