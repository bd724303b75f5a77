//! The tools that answer from the index and the links.

use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::Result;
use neuralmind_memory::reading::Reading;
use neuralmind_memory::{build, navigate, recall, related, stats};
use neuralmind_runtime::Project;
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Call, Place, count, filled};
use crate::json::{self as answers, MAX_PLACES};

/// Returns the code that a question is about, with paths and lines. Prefer it to searching and
/// reading whole files.
#[derive(Deserialize, JsonSchema)]
pub struct Query {
    /// A question, an identifier, an error message or a whole issue.
    question: String,
    /// The most tokens of code and text to return.
    #[serde(default = "count::<2000>")]
    max_tokens: NonZeroU32,
    /// Also list the files with their scores.
    #[serde(default)]
    include_relevance: bool,
}

impl Call for Query {
    fn answer(self, place: &mut Place) -> Result<Value> {
        let question = filled("question", &self.question)?;
        let Reading { project, summary, refreshed, .. } = place.fresh()?;
        let max_chars = self.max_tokens.get().saturating_mul(recall::CHARS_PER_TOKEN as u32);
        let findings = recall::query(&project, question, max_chars)?;
        let full = recall::to_json(question, &findings, summary.text_bytes);
        // The rest repeats the question and the context, at the model's expense.
        let mut answer = json!({
            "context": full["context"],
            "tokens": full["tokens"],
            "reduction_ratio": full["reduction_ratio"],
            "layers": full["layers"],
            "communities_loaded": [],
            "search_hits": findings.matches.len(),
            "freshness": freshness(refreshed),
        });
        if self.include_relevance {
            answer["relevance"] = answers::relevance(&findings);
        }
        Ok(answer)
    }
}

/// Gives a short orientation: what the project is, its main folders and most-used files, recent
/// decisions, and what the last session did.
#[derive(Deserialize, JsonSchema)]
pub struct Wakeup {}

impl Call for Wakeup {
    fn answer(self, place: &mut Place) -> Result<Value> {
        let Reading { project, summary, refreshed, .. } = place.with_history()?;
        let context = navigate::wakeup_for(&project, &place.request(&project))?;
        let mut answer = answers::wakeup(&context);
        answer["reduction_ratio"] = json!(summary.text_bytes / context.len().max(1) as u64);
        answer["layers"] = json!(["orientation"]);
        answer["freshness"] = freshness(refreshed);
        Ok(answer)
    }
}

/// How many files the call took in before it answered.
fn freshness(refreshed: Option<usize>) -> Value {
    let status = if refreshed.is_some() { "fresh" } else { "stale" };
    json!({ "status": status, "refreshed": refreshed.unwrap_or(0) })
}

/// Outlines a file: each definition's signature, nesting and lines. Use it to choose which lines
/// to read.
#[derive(Deserialize, JsonSchema)]
pub struct Skeleton {
    /// Absolute, or from the project's root.
    file_path: PathBuf,
}

impl Call for Skeleton {
    fn answer(self, place: &mut Place) -> Result<Value> {
        let (project, folder) = (place.as_it_is()?, place.folder());
        let (path, skeleton) = navigate::skeleton(&project, &folder, &self.file_path)?;
        Ok(answers::skeleton(&path, &skeleton))
    }
}

/// Lists the definitions that best match some words or a name, with their signatures and lines.
#[derive(Deserialize, JsonSchema)]
pub struct Search {
    /// Words, or a symbol's name.
    query: String,
    /// The most results to return.
    #[serde(default = "count::<10>")]
    n: NonZeroU32,
}

impl Call for Search {
    fn answer(self, place: &mut Place) -> Result<Value> {
        let query = filled("query", &self.query)?;
        Ok(answers::hits(&navigate::search(&place.fresh()?.project, query, self.n.get())?))
    }
}

/// Lists what uses a symbol or a file. Use it before changing one. Check places that are not
/// `certain`; `unattributed` counts other lines that hold the name.
#[derive(Deserialize, JsonSchema)]
pub struct Impact {
    /// `name`, `Class.name`, `path/to/file:Class.name`, or a file's path.
    symbol: String,
    /// How many steps of dependents to follow.
    #[serde(default = "count::<1>")]
    depth: NonZeroU32,
    /// Also list the unattributed lines.
    #[serde(default)]
    text: bool,
}

impl Call for Impact {
    fn answer(self, place: &mut Place) -> Result<Value> {
        let symbol = filled("symbol", &self.symbol)?;
        let wanted = |impact: &_| answers::text_matches(impact, self.text, MAX_PLACES);
        let inquiry = navigate::inquire(&place.fresh()?.project, symbol, self.depth.get(), wanted)?;
        place.notes.extend_from_slice(&inquiry.notes);
        Ok(answers::impact(&inquiry, MAX_PLACES as usize))
    }
}

/// Lists the files that sessions usually turn to after a file.
#[derive(Deserialize, JsonSchema)]
pub struct NextLikely {
    /// The file's path.
    from_node: PathBuf,
    /// The most files to return.
    #[serde(default = "count::<5>")]
    top_k: NonZeroU32,
}

impl Call for NextLikely {
    fn answer(self, place: &mut Place) -> Result<Value> {
        let limit = self.top_k.get() as usize;
        let found = related::next(&place.with_history()?.project, &self.from_node, None, limit)?;
        Ok(json!({ "enabled": true, "from_node": found.from_node, "next": found.next }))
    }
}

/// Lists the files that earlier work has linked to a file or a topic.
#[derive(Deserialize, JsonSchema)]
pub struct SynapticNeighbors {
    /// A file's path, or words.
    query: String,
    /// How many links to follow.
    #[serde(default = "count::<2>")]
    depth: NonZeroU32,
    /// The most files to return.
    #[serde(default = "count::<10>")]
    top_k: NonZeroU32,
}

impl Call for SynapticNeighbors {
    fn answer(self, place: &mut Place) -> Result<Value> {
        let (query, limit) = (filled("query", &self.query)?, self.top_k.get() as usize);
        let linked =
            related::neighbours(&place.with_history()?.project, query, self.depth.get(), limit)?;
        Ok(json!({ "query": query, "neighbors": linked }))
    }
}

/// Indexes the current project. Only the first build is needed: the other tools keep it fresh.
#[derive(Deserialize, JsonSchema)]
pub struct Build {
    /// Read every file again.
    #[serde(default)]
    force: bool,
}

impl Call for Build {
    fn answer(self, place: &mut Place) -> Result<Value> {
        let root = place.buildable()?;
        let (project, claim) = Project::claim(&root, false)?;
        let options = build::Options { force: self.force, ..Default::default() };
        let mut answer = build::run(&project, &options)?.to_json(&project);
        answer["set_aside"] = json!(claim.set_aside);
        Ok(answer)
    }
}

/// Gives the index's size and what has been learned, in figures.
#[derive(Deserialize, JsonSchema)]
pub struct Stats {}

impl Call for Stats {
    fn answer(self, place: &mut Place) -> Result<Value> {
        let project = place.fresh()?.project;
        let (stats, note) = stats::promptly(&project, &place.request(&project))?;
        place.notes.extend(note);
        Ok(json!(stats))
    }
}
