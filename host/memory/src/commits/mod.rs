//! Keeps the component's cache of commits in step with the repository.

pub(crate) mod explain;
mod head;
mod log;
mod reverts;
pub(crate) mod revisions;
mod status;
mod trouble;
mod unindexed;

use anyhow::Result;
use neuralmind_runtime::locks::{Build, Guard};
use neuralmind_runtime::wit::history::{Difference, Rename};
use neuralmind_runtime::wit::types::Error;
use neuralmind_runtime::{Failure, Project, Sandbox};

use self::head::{Head, Read};
pub(crate) use self::status::Uncommitted;
pub use self::status::uncommitted;
use self::trouble::Loss;
pub use self::trouble::Trouble;

/// What else, besides a new `HEAD`, calls for an update.
pub(crate) struct Occasion<'a> {
    /// Read the whole history again.
    pub force: bool,
    /// Files came or went, or there are new notes.
    pub outdated: bool,
    /// Files that moved without a change, by their old and new paths.
    pub renamed: &'a [(String, String)],
}

/// Updates the cache, and says whether any file may have a new name. When nothing has changed, this
/// costs one `git rev-parse`. When git fails, the cache keeps its commits, and [`Trouble`] says why.
pub(crate) fn update(
    project: &Project,
    lock: &Guard<Build>,
    sandbox: &mut Sandbox,
    occasion: &Occasion,
) -> Result<bool> {
    let (root, head) = (project.root(), Head::of(project));
    let (cached, last) = (sandbox.history().position()?, Trouble::last(project));
    let has_failed = last.as_ref().is_some_and(|trouble| trouble.loss == Loss::Commits);
    let trusted = cached.as_ref().filter(|_| !occasion.force && !has_failed);
    let has_stood_still = head.as_ref().is_ok_and(|head| trusted == Some(&head.position()));
    if has_stood_still && !occasion.outdated && !sandbox.history().is_outdated()? {
        return Ok(false);
    }
    let rename = |(old, new): &(String, String)| Rename { old: old.clone(), new: new.clone() };
    let mut renames: Vec<_> = occasion.renamed.iter().map(rename).collect();
    if occasion.outdated && head.as_ref().is_ok_and(|head| !head.id.is_empty()) {
        renames.extend(log::staged_renames(root));
    }
    let mut apply = |difference: Difference| {
        let difference = Difference { renames: renames.clone(), ..difference };
        sandbox.history().update(lock, &difference)?;
        if let Some(sought) = sandbox.history().sought()? {
            sandbox.history().set_unindexed(lock, &unindexed::among(project, &sought))?;
        }
        let is_undone = difference.dropped.is_none_or(|dropped| !dropped.is_empty());
        let has_renames = difference.added.iter().any(|commit| !commit.renames.is_empty());
        anyhow::Ok(is_undone || has_renames || !renames.is_empty())
    };
    let is_damaged = |cause: &anyhow::Error| matches!(Failure::of(cause), Some(Error::Damaged(_)));

    let since = head.as_ref().ok().zip(trusted).and_then(|(head, old)| head.since(root, old));
    if let Some(Read { difference, trouble }) = since {
        // What an earlier reading lost is still missing.
        let worst = trouble.into_iter().chain(last.clone()).max_by_key(|it| it.loss);
        worst.map_or(Ok(()), |worst| Trouble::record(project, Some(&worst)))?;
        match apply(difference) {
            Err(cause) if is_damaged(&cause) => {}
            outcome => return outcome,
        }
    }
    let Read { difference, trouble } =
        head.and_then(|head| head.whole(root)).unwrap_or_else(|cause| {
            let trouble = Some(Trouble::new(Loss::Commits, &cause));
            Read { difference: Head::unchanged(cached.as_deref()), trouble }
        });
    if trouble.is_some() {
        Trouble::record(project, trouble.as_ref())?;
    }
    let outcome = match apply(difference) {
        Err(cause) if is_damaged(&cause) => apply(Head::unchanged(None)),
        outcome => outcome,
    }?;
    if trouble.is_none() && last.is_some() {
        Trouble::record(project, None)?;
    }
    Ok(outcome)
}

/// What keeps the history from being read now, or else what kept the last build from it.
pub fn examine(project: &Project) -> Option<Trouble> {
    let now = Head::of(project).err().map(|cause| Trouble::new(Loss::Commits, &cause));
    now.or_else(|| Trouble::last(project))
}
