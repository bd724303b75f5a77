//! Look-ups in what was learned, in the shapes that `--json` and the MCP server give.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;

use super::Namespace;
use crate::project::Project;
use crate::sandbox::Limits;
use crate::wit::decisions::Status;
use crate::{clock, navigate, recall};

/// The files likely to follow one.
#[derive(Debug, Serialize)]
pub struct Next {
    /// That file, from the project's root.
    pub from_node: String,
    /// The namespace that was asked, or `merged` for all.
    pub namespace: &'static str,
    /// Likeliest first.
    pub next: Vec<Step>,
}

/// A file that may come next.
#[derive(Debug, Serialize)]
pub struct Step {
    /// Its path.
    pub to_node: String,
    /// Its share among all the files that may.
    pub probability: f64,
}

/// A file that learned links lead to.
#[derive(Debug, Serialize)]
pub struct Linked {
    /// Its path.
    pub node_id: String,
    /// How strongly, from 0 to 1.
    pub activation: f64,
}

/// The decisions that a search found.
#[derive(Debug, Serialize)]
pub struct Decisions {
    /// What was searched for.
    pub query: String,
    /// Best first.
    pub decisions: Vec<Decision>,
    /// The same as a Markdown block; empty if there are none.
    pub context: String,
}

/// A recorded decision, redacted.
#[derive(Debug, Serialize)]
pub struct Decision {
    /// What was decided, and why.
    pub rationale: String,
    /// What it names.
    pub subjects: Vec<String>,
    /// Those of them that the project no longer has.
    pub gone: Vec<String>,
    /// The files that it bears on.
    pub files_affected: Vec<String>,
    /// Its commit; empty if it has none.
    pub commit_sha: String,
    /// When it was made, in ISO 8601.
    pub created_at: String,
    /// `ACTIVE` or `STALE`.
    pub status: &'static str,
}

/// Up to `limit` files likely to follow `file`, which is absolute, relative to the project's root
/// or to the working directory, or else the end of a path.
pub fn next(
    project: &Project,
    file: &Path,
    namespace: Option<Namespace>,
    limit: usize,
) -> Result<Next> {
    let places = [project.root().join(file), std::path::absolute(file).unwrap_or_default()];
    let mut sandbox = project.sandbox(Limits::COMMAND)?;
    let mut existing = places.iter().filter(|it| it.exists()).find_map(|it| project.relative(it));
    if existing.is_none() {
        existing = navigate::file_named(project, &mut sandbox, &file.to_string_lossy())?;
    }
    let from_node = existing.or_else(|| project.relative(&places[0])).with_context(|| {
        format!("{} is outside {}; give one of its files", file.display(), project.root().display())
    })?;
    let layer = namespace.map(Namespace::layer);
    let files = sandbox.try_call(|guest, store| {
        guest.neuralmind_memory_synapses().call_next(store, &from_node, layer, clock::now())
    })?;
    let steps =
        files.into_iter().map(|it| Step { to_node: it.path, probability: rounded(it.weight) });
    let namespace = namespace.map_or("merged", Namespace::name);
    Ok(Next { from_node, namespace, next: steps.take(limit).collect() })
}

/// Up to `limit` files within `depth` learned links of the file at `query`, or else of the files that
/// match it best.
pub fn neighbours(project: &Project, query: &str, depth: u32, limit: usize) -> Result<Vec<Linked>> {
    const SEEDS: usize = 2;
    const ROOM: u32 = 4_000;
    let file = Some(project.root().join(query)).filter(|file| file.is_file());
    let seeds = match file.and_then(|file| project.relative(&file)) {
        Some(path) => vec![path],
        None => {
            let matches = recall::query(project, query, ROOM)?.matches;
            matches.into_iter().take(SEEDS).map(|file| file.path).collect()
        }
    };
    let files = project.sandbox(Limits::COMMAND)?.try_call(|guest, store| {
        guest.neuralmind_memory_synapses().call_neighbours(store, &seeds, depth, clock::now())
    })?;
    let linked =
        files.into_iter().map(|it| Linked { node_id: it.path, activation: rounded(it.weight) });
    Ok(linked.take(limit).collect())
}

/// Up to `limit` decisions about the files, symbols or words in `query`.
pub fn decisions(project: &Project, query: &str, limit: u32) -> Result<Decisions> {
    let found = project.sandbox(Limits::COMMAND)?.try_call(|guest, store| {
        guest.neuralmind_memory_decisions().call_find(store, query, limit)
    })?;
    let decisions = found.decisions.into_iter().map(|it| Decision {
        rationale: it.rationale,
        subjects: it.subjects,
        gone: it.gone,
        files_affected: it.files,
        commit_sha: it.commit,
        created_at: clock::iso(it.time),
        status: if it.status == Status::Active { "ACTIVE" } else { "STALE" },
    });
    Ok(Decisions { query: query.to_owned(), decisions: decisions.collect(), context: found.text })
}

pub(super) fn rounded(share: f64) -> f64 {
    (share * 1e4).round() / 1e4
}
