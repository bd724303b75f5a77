//! Asks git about the commits that a user names.

use std::collections::{BTreeSet, HashSet};

use anyhow::{Context, Result};
use neuralmind_runtime::wit::history::Commit;
use neuralmind_runtime::{Project, git};

use super::head::Head;
use super::log;

/// Keeps a list of ids within any system's command line.
const IDS_PER_RUN: usize = 500;

/// The id of `HEAD`; empty without a repository or a first commit.
pub fn head(project: &Project) -> Result<String> {
    Ok(Head::of(project)?.id)
}

/// The id of the commit that `revision` names.
pub fn id(project: &Project, revision: &str) -> Result<String> {
    let commit = format!("{revision}^{{commit}}");
    let id = git::run(project.root(), &["rev-parse", "--verify", "--end-of-options", &commit]);
    let id =
        id.with_context(|| format!("{revision:?} names no commit; give an id, a branch or a tag"))?;
    Ok(String::from_utf8_lossy(&id).trim().to_owned())
}

/// The commit `head`, or those that it has and `since` lacks, with the files that still differ.
pub fn changes(project: &Project, head: &str, since: Option<&str>) -> Result<Vec<Commit>> {
    let root = project.root();
    let Some(since) = since.map(|revision| id(project, revision)).transpose()? else {
        return log::commits_and_merges(root, &["--max-count=1", head, "--"]);
    };
    let range = format!("{since}..{head}");
    let mut commits = log::commits(root, &["--no-merges", "--topo-order", &range, "--"])?;
    // A rebase makes new commits of changes that were there before.
    let diff = ["diff-tree", "-r", "-z", "--name-only", "--relative", &since, head, "--"];
    let differing = String::from_utf8_lossy(&git::run(root, &diff)?).into_owned();
    let differing: HashSet<_> = differing.split('\0').collect();
    commits.iter_mut().for_each(|commit| commit.files.retain(|file| differing.contains(&**file)));
    Ok(commits)
}

/// Those of `ids`, which may be abbreviated, that no commit of the repository has.
pub fn unknown<'a>(project: &Project, ids: BTreeSet<&'a str>) -> Result<BTreeSet<&'a str>> {
    let mut unknown = BTreeSet::new();
    for some in Vec::from_iter(ids).chunks(IDS_PER_RUN) {
        let arguments = [&["rev-list", "--no-walk", "--ignore-missing"], some, &["--"]].concat();
        let known = String::from_utf8_lossy(&git::run(project.root(), &arguments)?).into_owned();
        unknown.extend(some.iter().filter(|id| !known.lines().any(|it| it.starts_with(*id))));
    }
    Ok(unknown)
}
