//! Keeps the component's cache of commits in step with the repository.

mod log;
mod status;

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::Result;
use neuralmind_runtime::locks::{Build, Guard};
use neuralmind_runtime::wit::history::{Commit, Difference, Rename};
use neuralmind_runtime::wit::types::Error;
use neuralmind_runtime::{Failure, Project, Sandbox, git};
use xxhash_rust::xxh3::xxh3_64;

/// The latest commits, which link files. `wit/history.wit` asks for this many.
const RECENT: &str = "--max-count=2000";
/// The commits of any age that decide or revert something.
const DECISIVE: [&str; 7] = [
    "--max-count=20000",
    "--diff-merges=first-parent",
    "--regexp-ignore-case",
    "--extended-regexp",
    "--grep=^[^[:alnum:]]*decision:",
    "--grep=^This reverts commit",
    "--grep=^Revert \"",
];
/// Dropping more commits than this would leave too few of the latest ones in the cache.
const MAX_DROPPED: usize = 300;
/// Each reverted merge costs a run of git.
const MAX_REVERTED_MERGES: usize = 100;

/// What else, besides a new `HEAD`, calls for an update.
pub struct Occasion<'a> {
    /// Read the whole history again.
    pub force: bool,
    /// Files came or went, or there are new notes.
    pub outdated: bool,
    /// Files that moved without a change, by their old and new paths.
    pub renamed: &'a [(String, String)],
}

/// Updates the cache, and says whether any file may have a new name. When nothing has changed, this
/// costs one `git rev-parse`.
pub fn update(
    project: &Project,
    lock: &Guard<Build>,
    sandbox: &mut Sandbox,
    occasion: &Occasion,
) -> Result<bool> {
    let root = project.root();
    let head = project.checkout().and_then(|_| Head::of(root)).unwrap_or_default();
    let cached = sandbox.history().position()?;
    let cached = cached.filter(|_| !occasion.force);
    if cached == Some(head.position()) && !occasion.outdated {
        return Ok(false);
    }
    let rename = |(old, new): &(String, String)| Rename { old: old.clone(), new: new.clone() };
    let mut renames: Vec<_> = occasion.renamed.iter().map(rename).collect();
    if occasion.outdated && !head.id.is_empty() {
        renames.extend(log::staged_renames(root));
    }
    let mut apply = |difference: Difference| {
        let difference = Difference { renames: renames.clone(), ..difference };
        sandbox.history().update(lock, &difference)?;
        let is_undone = difference.dropped.is_none_or(|dropped| !dropped.is_empty());
        let has_renames = difference.added.iter().any(|commit| !commit.renames.is_empty());
        anyhow::Ok(is_undone || has_renames || !renames.is_empty())
    };
    match cached.and_then(|cached| head.since(root, &cached)).map(&mut apply) {
        Some(Err(cause)) if matches!(Failure::of(&cause), Some(Error::Damaged(_))) => {}
        Some(outcome) => return outcome,
        None => {}
    }
    apply(head.whole(root))
}

/// Tells the component which files are new or changed since the last commit.
pub fn note_uncommitted(
    project: &Project,
    lock: &Guard<Build>,
    sandbox: &mut Sandbox,
) -> Result<()> {
    let files = project.checkout().and_then(|it| status::uncommitted(project.root(), &it.top));
    sandbox.history().set_uncommitted(lock, &files.unwrap_or_default())
}

/// The state of a repository. Without a repository or a first commit, all of it is empty.
#[derive(Default)]
struct Head {
    id: String,
    /// The project's folder within the repository.
    prefix: String,
    /// A hash of where a shallow clone ends, since deepening it moves no branch.
    depth: u64,
}

impl Head {
    fn of(root: &Path) -> Option<Self> {
        let arguments = ["rev-parse", "--show-prefix", "--git-path", "shallow", "HEAD", "--"];
        let output = String::from_utf8(git::output(root, &arguments)?).ok()?;
        let [prefix, shallow, id, ..] = output.lines().collect::<Vec<_>>()[..] else { return None };
        let depth = fs::read(root.join(shallow)).map_or(0, |ends| xxh3_64(&ends));
        Some(Self { id: id.to_owned(), prefix: prefix.to_owned(), depth })
    }

    fn position(&self) -> String {
        format!("{} {:x} {}", self.id, self.depth, self.prefix)
    }

    /// The difference from an earlier position; none if the whole history has to be read.
    fn since(&self, root: &Path, position: &str) -> Option<Difference> {
        if position == self.position() {
            return Some(self.difference(Vec::new(), Some(Vec::new())));
        }
        let (old, rest) =
            position.split_once(' ').filter(|(old, _)| is_id(old) && is_id(&self.id))?;
        if self.position().split_once(' ')?.1 != rest {
            return None;
        }
        let dropped = ids(root, &format!("{}..{old}", self.id), MAX_DROPPED)?;
        let added = || self.commits(root, &format!("{old}..{}", self.id));
        (dropped.len() < MAX_DROPPED).then(|| Some(self.difference(added()?, Some(dropped))))?
    }

    fn whole(&self, root: &Path) -> Difference {
        match if self.id.is_empty() { Some(Vec::new()) } else { self.commits(root, &self.id) } {
            Some(commits) => self.difference(commits, None),
            // With no position, the next build tries again.
            None => Difference { position: String::new(), ..self.difference(Vec::new(), None) },
        }
    }

    fn difference(&self, added: Vec<Commit>, dropped: Option<Vec<String>>) -> Difference {
        let (position, prefix) = (self.position(), self.prefix.clone());
        Difference { position, added, dropped, renames: Vec::new(), prefix }
    }

    fn commits(&self, root: &Path, range: &str) -> Option<Vec<Commit>> {
        let only_the_project: &[&str] = if self.prefix.is_empty() { &[] } else { &["."] };
        let recent = [&[RECENT, "--no-merges", range, "--"], only_the_project].concat();
        let mut commits = log::commits(root, &recent)?;
        let known: HashSet<_> = commits.iter().map(|commit| commit.id.clone()).collect();
        let decisive = log::commits(root, &[&DECISIVE[..], &[range, "--"]].concat())?;
        commits.extend(decisive.into_iter().filter(|commit| !known.contains(&commit.id)));

        let mut merges = 0..MAX_REVERTED_MERGES;
        for commit in &mut commits {
            for (id, mainline) in reverted(&commit.message) {
                let branch = mainline.filter(|_| merges.next().is_some());
                let branch =
                    branch.and_then(|mainline| ids(root, &format!("{mainline}..{id}"), 1000));
                commit.reverts.extend(branch.unwrap_or_else(|| vec![id.to_owned()]));
            }
        }
        Some(commits)
    }
}

fn ids(root: &Path, range: &str, limit: usize) -> Option<Vec<String>> {
    let listing = git::output(root, &["rev-list", &format!("--max-count={limit}"), range, "--"])?;
    Some(String::from_utf8_lossy(&listing).lines().map(str::to_owned).collect())
}

/// The commits that a message says it reverts; for a merge, with the parent that is kept.
fn reverted(message: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    message.split("This reverts commit ").skip(1).filter_map(|rest| {
        let words =
            rest.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        match words.take(6).collect::<Vec<_>>()[..] {
            [id, "reversing", "changes", "made", "to", kept] if is_id(id) && is_id(kept) => {
                Some((id, Some(kept)))
            }
            [id, ..] if is_id(id) => Some((id, None)),
            _ => None,
        }
    })
}

fn is_id(text: &str) -> bool {
    text.len() >= 7 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
