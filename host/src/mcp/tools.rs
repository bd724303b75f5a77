//! The tools. Each is the struct of its arguments, whose doc comments the model reads.

use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use neuralmind_memory::reading::Reading;
use neuralmind_memory::{build, decisions, navigate, recall, related, stats};
use neuralmind_runtime::Project;
use rmcp::model::{self, ToolAnnotations};
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::place::Place;
use super::workspace::{Refusal, Workspace};
use crate::json as answers;

/// Keeps the answer about a popular symbol within what clients pass on to a model.
const MAX_DEPENDENTS: usize = 100;

pub struct Tool {
    pub definition: model::Tool,
    /// Whether it is listed by default. Any tool can be called.
    pub is_listed: bool,
    pub call: fn(&Workspace, Value) -> Result<Vec<Value>>,
}

pub fn all() -> Vec<Tool> {
    let unlisted = |tool| Tool { is_listed: false, ..tool };
    let mut build = tool::<Build>("build");
    build.definition.annotations = Some(local().destructive(false).idempotent(true));
    vec![
        tool::<Query>("query"),
        tool::<Wakeup>("wakeup"),
        tool::<Skeleton>("skeleton"),
        tool::<Search>("search"),
        tool::<Impact>("impact"),
        tool::<QueryDecisions>("query_decisions"),
        unlisted(tool::<NextLikely>("next_likely")),
        unlisted(tool::<SynapticNeighbors>("synaptic_neighbors")),
        unlisted(build),
        unlisted(tool::<Stats>("stats")),
    ]
}

trait Call: DeserializeOwned + JsonSchema {
    fn answer(self, place: &mut Place) -> Result<Value>;
}

fn tool<T: Call>(name: &str) -> Tool {
    let mut schema = schemars::schema_for!(T);
    let description = schema.remove("description").unwrap_or_default();
    let description = description.as_str().unwrap_or_default().replace('\n', " ");
    let mut properties = schema.remove("properties").unwrap_or(json!({}));
    properties["project_path"] =
        json!({ "type": "string", "description": "The project's folder, if not the current one." });
    let required = schema.remove("required").unwrap_or(json!([]));
    let input = rmcp::object!({ "type": "object", "properties": properties, "required": required });
    let definition = model::Tool::new(format!("neuralmind_{name}"), description, input);
    let definition = definition.with_annotations(local().read_only(true));
    Tool { definition, is_listed: true, call: call::<T> }
}

fn local() -> ToolAnnotations {
    ToolAnnotations::new().open_world(false)
}

fn call<T: Call>(workspace: &Workspace, mut arguments: Value) -> Result<Vec<Value>> {
    #[derive(Deserialize)]
    struct Common {
        #[serde(default)]
        project_path: String,
    }
    // Some models spell an argument that they leave out as null.
    if let Some(arguments) = arguments.as_object_mut() {
        arguments.retain(|_, value| !value.is_null());
        arguments.values_mut().for_each(respell_whole_number);
    }
    let Common { project_path } = parse(&arguments)?;
    let mut place = Place::new(workspace, project_path);
    let answer = parse::<T>(&arguments)?.answer(&mut place)?;
    Ok(place.with_notes(answer))
}

/// To JSON Schema, `1.0` and `1e3` are integers.
fn respell_whole_number(value: &mut Value) {
    if let Some(number) = value.as_f64().filter(|number| *number == f64::from(*number as u32)) {
        *value = json!(number as u32);
    }
}

fn parse<T: DeserializeOwned>(arguments: &Value) -> Result<T, Refusal> {
    serde_path_to_error::deserialize(arguments)
        .map_err(|cause| Refusal::InvalidRequest(format!("{cause}; see the tool's input schema")))
}

fn filled<'a>(name: &str, text: &'a str) -> Result<&'a str> {
    let advice = format!("`{name}` is empty; say what to look for");
    ensure!(!text.trim().is_empty(), Refusal::InvalidRequest(advice));
    Ok(text)
}

fn count<const N: u32>() -> NonZeroU32 {
    const { NonZeroU32::new(N).unwrap() }
}

/// Returns the code that a question is about, with paths and lines. Prefer it to searching and
/// reading whole files.
#[derive(Deserialize, JsonSchema)]
struct Query {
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
struct Wakeup {}

impl Call for Wakeup {
    fn answer(self, place: &mut Place) -> Result<Value> {
        let Reading { project, summary, refreshed, .. } = place.with_history()?;
        let context = navigate::wakeup(&project)?;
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
struct Skeleton {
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
struct Search {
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

/// Lists what calls, imports or inherits from a symbol. Use it before changing one. It goes by
/// names and imports, not types: check places that are not `certain`.
#[derive(Deserialize, JsonSchema)]
struct Impact {
    /// `name`, `Class.name`, `path/to/file:Class.name`, or a file's path.
    symbol: String,
    /// How many steps of dependents to follow.
    #[serde(default = "count::<1>")]
    depth: NonZeroU32,
}

impl Call for Impact {
    fn answer(self, place: &mut Place) -> Result<Value> {
        let symbol = filled("symbol", &self.symbol)?;
        let impact = navigate::impact(&place.fresh()?.project, symbol, self.depth.get())?;
        Ok(answers::impact(&impact, MAX_DEPENDENTS))
    }
}

/// Finds why the code is as it is: the recorded `decisions` about a file, a symbol or a topic, and
/// the `commits` whose messages explain it. A commit is history, not a decision.
#[derive(Deserialize, JsonSchema)]
struct QueryDecisions {
    /// A file, a symbol, a topic or a question.
    query: String,
    /// The most decisions to return, and the most commits.
    #[serde(default = "count::<5>")]
    limit: NonZeroU32,
}

impl Call for QueryDecisions {
    fn answer(self, place: &mut Place) -> Result<Value> {
        let query = filled("query", &self.query)?;
        let mut found = decisions::why(&place.with_history()?.project, query, self.limit.get())?;
        place.notes.append(&mut found.notes);
        Ok(json!({ "query": found.query, "decisions": found.decisions, "commits": found.commits }))
    }
}

/// Lists the files that sessions usually turn to after a file.
#[derive(Deserialize, JsonSchema)]
struct NextLikely {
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
struct SynapticNeighbors {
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
struct Build {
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
struct Stats {}

impl Call for Stats {
    fn answer(self, place: &mut Place) -> Result<Value> {
        let (stats, note) = stats::promptly(&place.fresh()?.project)?;
        place.notes.extend(note);
        Ok(json!(stats))
    }
}
