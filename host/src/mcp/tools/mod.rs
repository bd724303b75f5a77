//! The tools. Each is the struct of its arguments, whose doc comments the model reads.

mod code;
mod memory;

use std::num::NonZeroU32;

use anyhow::{Result, ensure};
use neuralmind_agents::protocol::caller::Caller;
use rmcp::model::{self, ToolAnnotations};
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::place::Place;
use super::workspace::{Refusal, Workspace};

pub struct Tool {
    pub definition: model::Tool,
    /// Whether it is listed by default. Any tool can be called.
    pub is_listed: bool,
    /// It takes the name that the client gives itself, and the arguments.
    pub call: fn(&Workspace, String, Value) -> Result<Vec<Value>>,
}

pub fn all() -> Vec<Tool> {
    let unlisted = |tool| Tool { is_listed: false, ..tool };
    let writing = |mut tool: Tool| {
        let annotations = local().read_only(false).destructive(false).idempotent(true);
        tool.definition.annotations = Some(annotations);
        tool
    };
    vec![
        tool::<code::Query>("query"),
        tool::<code::Wakeup>("wakeup"),
        tool::<code::Skeleton>("skeleton"),
        tool::<code::Search>("search"),
        tool::<code::Impact>("impact"),
        tool::<memory::QueryDecisions>("query_decisions"),
        tool::<memory::Sessions>("sessions"),
        writing(tool::<memory::Remember>("remember")),
        unlisted(tool::<code::NextLikely>("next_likely")),
        unlisted(tool::<code::SynapticNeighbors>("synaptic_neighbors")),
        unlisted(writing(tool::<code::Build>("build"))),
        unlisted(tool::<code::Stats>("stats")),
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

fn call<T: Call>(
    workspace: &Workspace,
    client: String,
    mut arguments: Value,
) -> Result<Vec<Value>> {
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
    let mut place = Place::new(workspace, project_path, client, Caller::of(&arguments));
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
