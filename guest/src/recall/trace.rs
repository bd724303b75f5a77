//! All that recall measured for the last prompt, for `bench/fit.py`: a line of JSON for each step.

use serde_json::{Map, Value, json};

use super::Asked;
use super::evidence::Evidence;
use super::features::ClarityValues;
use super::measure::{Measured, RankedDefinition};
use super::model::feature_names;
use super::need::Outlook;
use crate::error::Result;
use crate::store::{Durability, Store};
use crate::wit::recall::{Candidate, Findings};

const FILE: &str = "recall-trace.jsonl";
/// The definitions of this many of the best files are written.
const DETAILED_FILES: usize = 12;

/// `files` is sorted, best first.
pub fn start(
    store: &dyn Store,
    asked: &Asked,
    evidence: &Evidence,
    clarity: &ClarityValues,
    outlook: &Outlook,
    files: &[Measured],
) -> Result<()> {
    let definition = |RankedDefinition { unit, values, .. }: RankedDefinition<'_>| {
        let lines = [unit.symbol().line, unit.last_line()];
        json!({"name": unit.name(), "lines": lines, "values": object(values.named())})
    };
    let file = |(place, file): (usize, &Measured)| {
        let definitions = match place < DETAILED_FILES {
            true => file.definitions(evidence, &asked.weights.definition),
            false => Vec::new(),
        };
        let definitions: Value = definitions.into_iter().map(definition).collect();
        json!({
            "path": file.record.path,
            "opened": asked.experience.has_opened(file.record.path),
            "values": object(file.values.named()),
            "definitions": definitions,
        })
    };
    let line = json!({
        "features": Map::from_iter(feature_names().map(|(model, names)| (model.into(), names.into()))),
        "clarity": object(clarity.named()),
        "basis": format!("{:?}", outlook.basis),
        "need": object(outlook.values.named()),
        "files": files.iter().enumerate().map(file).collect::<Value>(),
    });
    store.replace(FILE, format!("{line}\n").as_bytes(), Durability::Unsynced)
}

/// Adds the features of the files whose text was looked into.
pub fn finish(store: &dyn Store, findings: &Findings) -> Result<()> {
    let file = |Candidate { path, signals, .. }: &Candidate| {
        (path.clone(), object(signals.iter().map(|it| (&*it.name, it.value))))
    };
    let line = Value::Object(findings.considered.iter().map(file).collect());
    store.append(FILE, format!("{line}\n").as_bytes())
}

fn object<'a>(values: impl Iterator<Item = (&'a str, f32)>) -> Value {
    let rounded = |value: f32| neuralmind_common::figures::rounded(value.into(), 4);
    Value::Object(values.map(|(name, value)| (name.into(), rounded(value).into())).collect())
}
