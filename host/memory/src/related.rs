//! The files that learned links lead to, in the shapes that `--json` and the MCP server give.

use std::path::Path;

use anyhow::{Context, Result};
use neuralmind_common::figures::rounded;
use neuralmind_runtime::{Limits, Project, clock};
use serde::Serialize;

use crate::links::Namespace;
use crate::{navigate, recall};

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
    let files = sandbox.synapses().next(&from_node, layer, clock::now())?;
    let steps =
        files.into_iter().map(|it| Step { to_node: it.path, probability: rounded(it.weight, 4) });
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
    let files =
        project.sandbox(Limits::COMMAND)?.synapses().neighbours(&seeds, depth, clock::now())?;
    let linked =
        files.into_iter().map(|it| Linked { node_id: it.path, activation: rounded(it.weight, 4) });
    Ok(linked.take(limit).collect())
}
