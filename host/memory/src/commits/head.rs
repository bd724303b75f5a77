//! Where a repository stands, and the commits that brought it there.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use neuralmind_runtime::wit::history::{Commit, Difference};
use neuralmind_runtime::{Project, git};
use xxhash_rust::xxh3::xxh3_64;

use super::log::{self, FILES_OF_MERGES, ids, is_id};
use super::reverts;
use super::trouble::{Loss, Trouble};

/// The latest commits, which link files. `wit/history.wit` asks for this many.
const RECENT: &str = "--max-count=2000";
/// The commits of any age that decide or revert something.
const DECISIVE: [&str; 8] = [
    "--max-count=20000",
    "--regexp-ignore-case",
    "--extended-regexp",
    "--grep=^[^[:alnum:]]*decision:",
    "--grep=^This reverts (commit|merge request) ",
    "--grep=^(Revert|Reapply) \"",
    "--grep=^Reverts [^ ]*(#|/pull/)[0-9]",
    "--grep=^Merge pull request #[0-9]+ from [^ ]*/revert-[0-9]",
];
/// Dropping more commits than this would leave too few of the latest ones in the cache.
const MAX_DROPPED: usize = 300;

/// The state of a repository. Without a repository or a first commit, all of it is empty.
#[derive(Default)]
pub struct Head {
    pub id: String,
    /// The project's folder within the repository.
    prefix: String,
    /// A hash of where a shallow clone ends, since deepening it moves no branch.
    depth: u64,
}

/// What git gave, and why that is not all.
pub struct Read {
    pub difference: Difference,
    pub trouble: Option<Trouble>,
}

impl Head {
    pub fn of(project: &Project) -> Result<Self> {
        if project.checkout().is_none() {
            return Ok(Self::default());
        }
        // Before the first commit, `--revs-only` drops `HEAD` where git would otherwise fail.
        let arguments =
            ["rev-parse", "--show-prefix", "--git-path", "shallow", "--revs-only", "HEAD"];
        let output = git::run(project.root(), &arguments)?;
        let output = String::from_utf8_lossy(&output);
        let mut lines = output.lines();
        let (prefix, shallow) =
            lines.next().zip(lines.next()).context("git named no repository")?;
        let Some(id) = lines.next() else {
            // It drops a branch that is broken too, and `log` is the one to say so.
            if git::output(project.root(), &["symbolic-ref", "-q", "HEAD"]).is_none() {
                git::run(project.root(), &["log", "-0"])?;
            }
            return Ok(Self::default());
        };
        let depth = fs::read(project.root().join(shallow)).map_or(0, |ends| xxh3_64(&ends));
        Ok(Self { id: id.to_owned(), prefix: prefix.to_owned(), depth })
    }

    pub fn is_shallow(&self) -> bool {
        self.depth != 0
    }

    /// What limits a log to the commits that change the project.
    pub fn only_the_project(&self) -> &'static [&'static str] {
        if self.prefix.is_empty() { &[] } else { &["."] }
    }

    pub fn position(&self) -> String {
        format!("{} {:x} {}", self.id, self.depth, self.prefix)
    }

    /// The difference that keeps the cache at its `position`, or empties one that has none.
    pub fn unchanged(position: Option<&str>) -> Difference {
        let prefix = position.and_then(|it| it.splitn(3, ' ').nth(2)).unwrap_or_default();
        Difference {
            position: position.unwrap_or_default().to_owned(),
            added: Vec::new(),
            dropped: position.map(|_| Vec::new()),
            renames: Vec::new(),
            prefix: prefix.to_owned(),
        }
    }

    /// The difference from an earlier position; none if the whole history has to be read.
    pub fn since(&self, root: &Path, position: &str) -> Option<Read> {
        if position == self.position() {
            return Some(Read { difference: Self::unchanged(Some(position)), trouble: None });
        }
        let (old, rest) =
            position.split_once(' ').filter(|(old, _)| is_id(old) && is_id(&self.id))?;
        if self.position().split_once(' ')?.1 != rest {
            return None;
        }
        let dropped = ids(root, &format!("{}..{old}", self.id), MAX_DROPPED)?;
        let dropped = Some(dropped).filter(|dropped| dropped.len() < MAX_DROPPED)?;
        self.read(root, &format!("{old}..{}", self.id), Some(dropped)).ok()
    }

    pub fn whole(&self, root: &Path) -> Result<Read> {
        if self.id.is_empty() {
            return Ok(Read { difference: self.difference(Vec::new(), None), trouble: None });
        }
        self.read(root, &self.id, None)
    }

    fn difference(&self, added: Vec<Commit>, dropped: Option<Vec<String>>) -> Difference {
        let (position, prefix) = (self.position(), self.prefix.clone());
        Difference { position, added, dropped, renames: Vec::new(), prefix }
    }

    fn read(&self, root: &Path, range: &str, dropped: Option<Vec<String>>) -> Result<Read> {
        let decisive = [&DECISIVE[..], &[range, "--"]].concat();
        // A clone without trees still has the messages.
        let (mut commits, trouble) = match self.commits(root, range, &decisive) {
            Ok(found) => found,
            Err(cause) if is_partial_clone(root) => {
                (log::run(root, &decisive)?, Some(Trouble::new(Loss::Files, &cause)))
            }
            Err(cause) => return Err(cause),
        };
        reverts::resolve(root, &self.id, &mut commits);
        Ok(Read { difference: self.difference(commits, dropped), trouble })
    }

    /// The latest commits in `range`, and then those that the arguments `decisive` select.
    fn commits(
        &self,
        root: &Path,
        range: &str,
        decisive: &[&str],
    ) -> Result<(Vec<Commit>, Option<Trouble>)> {
        let recent = [&[RECENT, "--no-merges", range, "--"], self.only_the_project()].concat();
        let mut commits = log::commits(root, &recent)?;
        let (older, trouble) = match log::commits(root, &[&[FILES_OF_MERGES], decisive].concat()) {
            Ok(older) => (older, None),
            Err(cause) if cause.to_string().contains("diff-merges") => {
                (log::commits(root, decisive)?, Some(Trouble::new(Loss::FilesOfMerges, &cause)))
            }
            Err(cause) => return Err(cause),
        };
        let known: HashSet<_> = commits.iter().map(|commit| commit.id.clone()).collect();
        commits.extend(older.into_iter().filter(|commit| !known.contains(&commit.id)));
        Ok((commits, trouble))
    }
}

fn is_partial_clone(root: &Path) -> bool {
    let marks = r"^(extensions\.partialclone|remote\..*\.promisor)$";
    git::output(root, &["config", "--get-regexp", marks]).is_some()
}
