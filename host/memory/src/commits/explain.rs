//! Carries commits from git to the guest's search for those that explain something.

use std::path::Path;

use anyhow::Result;
use neuralmind_runtime::wit::history::{CodePlace, Commit, Explanations};
use neuralmind_runtime::{Limits, Project};

use super::head::Head;
use super::log;

/// Git reads about this many in a second.
const MAX_SEARCHED: usize = 50_000;
/// Of one file's or symbol's commits, the latest.
const PER_PLACE: &str = "--max-count=60";

/// Up to `limit` commits, and why there may be others.
pub fn search(
    project: &Project,
    question: &str,
    limit: u32,
) -> Result<(Explanations, Vec<String>)> {
    let (root, head, mut notes) = (project.root(), Head::of(project)?, Vec::new());
    if head.id.is_empty() {
        return Ok((nothing(), notes));
    }
    if head.is_shallow() {
        let note = "this is a shallow clone, so older commits were not searched; \
                    `git fetch --unshallow` brings them";
        notes.push(note.to_owned());
    }
    let count = format!("--max-count={}", MAX_SEARCHED + 1);
    let mut all = log::run(root, &[&[&count, &head.id, "--"], head.only_the_project()].concat())?;
    if all.len() > MAX_SEARCHED {
        all.truncate(MAX_SEARCHED);
        notes.push(format!(
            "only the latest {MAX_SEARCHED} commits were searched; `git log -i --grep WORD` reads the rest"
        ));
    }
    let mut sandbox = project.sandbox(Limits::COMMAND)?;
    let shortlist = sandbox.history().shortlist_for(question, &all)?;
    let listed = match with_files(root, &shortlist.commits) {
        // A clone without trees still has the messages, but cannot tell whose files are withheld.
        Err(_) if !project.withholds() => {
            all.into_iter().filter(|commit| shortlist.commits.contains(&commit.id)).collect()
        }
        listed => listed?,
    };
    let mut at_places = Vec::new();
    for place in &shortlist.places {
        match changing(root, &head.id, place) {
            Ok(commits) => at_places.extend(commits),
            Err(cause) => {
                notes.push(format!("the changes to {} were not read: {cause:#}", place.path))
            }
        }
    }
    let found = sandbox.history().explain(question, &shortlist, &listed, &at_places, limit)?;
    Ok((found, notes))
}

pub fn nothing() -> Explanations {
    Explanations { commits: Vec::new(), text: String::new() }
}

fn with_files(root: &Path, ids: &[String]) -> Result<Vec<Commit>> {
    let ids: Vec<_> = ids.iter().map(String::as_str).filter(|id| log::is_id(id)).collect();
    match ids.is_empty() {
        true => Ok(Vec::new()),
        false => {
            log::commits_and_merges(root, &[&["--no-walk=unsorted"], &ids[..], &["--"]].concat())
        }
    }
}

/// The commits that changed a file, or else how often it has a symbol's name.
fn changing(
    root: &Path,
    head: &str,
    CodePlace { path, symbol }: &CodePlace,
) -> Result<Vec<Commit>> {
    let (file, pickaxe) =
        (format!(":(literal){path}"), symbol.as_ref().map(|it| format!("-S{it}")));
    let select = |more: &[&str]| {
        let plain = [PER_PLACE, "--no-merges", "--no-ext-diff", "--no-textconv"];
        log::run(root, &[&plain, more, &[head, "--", &file]].concat())
    };
    // A partial clone lacks the contents that these two compare.
    let thorough: Vec<_> = pickaxe.as_deref().into_iter().chain(["--follow"]).collect();
    let commits = select(&thorough).or_else(|cause| match symbol {
        None => select(&[]),
        Some(_) => Err(cause),
    })?;
    with_files(root, &commits.into_iter().map(|commit| commit.id).collect::<Vec<_>>())
}
