//! The bundle's JSON, which the Python NeuralMind reads and writes too.

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::clock;

const FORMAT: &str = "neuralmind.synapse-bundle";
const VERSION: u32 = 1;

/// A link or a transition, between ids.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub source: String,
    pub target: String,
    pub weight: f64,
    pub count: u32,
}

/// A pair that the team has withdrawn.
#[derive(Clone, Debug, PartialEq)]
pub struct Retraction {
    pub source: String,
    pub target: String,
    pub at: Value,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bundle {
    pub namespace: String,
    pub links: Vec<Row>,
    pub transitions: Vec<Row>,
    pub retracted: Vec<Retraction>,
    /// How many of the file's rows lack a source, a target or a weight above 0.
    pub malformed: usize,
}

impl Bundle {
    pub fn empty(namespace: &str) -> Self {
        Self { namespace: namespace.to_owned(), ..Self::default() }
    }

    /// Reads UTF-8, or the UTF-16 that PowerShell's `>` makes. Rows that make no sense are left out.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let text = encoding_rs::UTF_8.decode(bytes).0;
        if let Some(line) = text.lines().position(|line| line.starts_with("<<<<<<<")) {
            bail!("it has merge conflict markers at line {}", line + 1);
        }
        let bundle: Value = match serde_json::from_str(&text) {
            Ok(bundle) => bundle,
            Err(cause) => bail!("it is not valid JSON ({cause})"),
        };
        ensure!(bundle["format"] == FORMAT, "its \"format\" is not \"{FORMAT}\"");
        ensure!(
            bundle["version"].as_f64() == Some(VERSION.into()),
            "its \"version\" is {}, and this release reads {VERSION}",
            bundle["version"]
        );
        let list = |name: &str| match &bundle[name] {
            Value::Array(rows) => Ok(&rows[..]),
            Value::Null => Ok(&[][..]),
            _ => bail!("its \"{name}\" is not a list"),
        };
        let mut malformed = 0;
        let mut rows = |all: &[Value], count| {
            let rows: Vec<_> = all.iter().filter_map(|it| row(it, count)).collect();
            malformed += all.len() - rows.len();
            rows
        };
        let retraction = |it: &Value| {
            let (source, target) = ends(it)?;
            Some(Retraction { source, target, at: it["retracted_at"].clone() })
        };
        Ok(Self {
            namespace: bundle["namespace"].as_str().unwrap_or("shared").to_owned(),
            links: rows(list("synapses")?, "activation_count"),
            transitions: rows(list("transitions")?, "count"),
            retracted: list("retracted")?.iter().filter_map(retraction).collect(),
            malformed,
        })
    }

    /// The file's text. `sources` are the namespaces that it was made from.
    pub fn render(&self, sources: &[&str]) -> String {
        let rows = |rows: &[Row], kind: &str, count: &str| -> Vec<Value> {
            let row = |it: &Row| json!({"source": it.source, "target": it.target, "weight": it.weight, "kind": kind, count: it.count});
            rows.iter().map(row).collect()
        };
        let mut bundle = json!({
            "format": FORMAT,
            "version": VERSION,
            "namespace": self.namespace,
            "synapses": rows(&self.links, "co_activation", "activation_count"),
            "transitions": rows(&self.transitions, "transition", "count"),
            "counts": {"synapses": self.links.len(), "transitions": self.transitions.len()},
            "content_hash": self.content_hash(),
            "provenance": {
                "tool": "neuralmind",
                "tool_version": env!("CARGO_PKG_VERSION"),
                "created_at": clock::iso(clock::now()),
                "source_namespaces": sources,
            },
        });
        if !self.retracted.is_empty() {
            let retraction = |it: &Retraction| json!({"source": it.source, "target": it.target, "retracted_at": it.at});
            bundle["retracted"] = self.retracted.iter().map(retraction).collect();
        }
        format!("{bundle:#}")
    }

    /// The token by which the Python NeuralMind knows a bundle that it has imported.
    pub fn content_hash(&self) -> String {
        let rounded = |weight: f64| (weight * 1e6).round() / 1e6;
        let mut rows = Vec::new();
        for (kind, list) in [("S", &self.links), ("T", &self.transitions)] {
            rows.extend(list.iter().map(|it| (kind, &it.source, &it.target, rounded(it.weight))));
        }
        rows.extend(self.retracted.iter().map(|it| ("R", &it.source, &it.target, 0.0)));
        rows.sort_by_key(|&(kind, source, target, _)| (kind, source, target));
        Sha256::digest(json!(rows).to_string()).iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

fn ends(row: &Value) -> Option<(String, String)> {
    Some((row["source"].as_str()?.to_owned(), row["target"].as_str()?.to_owned()))
}

fn row(row: &Value, count: &str) -> Option<Row> {
    let (source, target) = ends(row)?;
    let weight = row["weight"].as_f64().filter(|weight| *weight > 0.0)?;
    Some(Row { source, target, weight, count: row[count].as_f64().unwrap_or(1.0) as u32 })
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = include_str!("sample.json");

    #[test]
    fn the_python_neuralminds_bundle_keeps_its_rows_and_its_hash() {
        let bundle = Bundle::parse(SAMPLE.as_bytes()).unwrap();
        assert_eq!((bundle.links.len(), bundle.transitions.len()), (3, 2));
        assert!(SAMPLE.contains(&bundle.content_hash()));
        assert_eq!(Bundle::parse(bundle.render(&[]).as_bytes()).unwrap(), bundle);
        let utf16: Vec<_> =
            format!("\u{feff}{SAMPLE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(Bundle::parse(&utf16).unwrap(), bundle);
    }

    #[test]
    fn what_is_wrong_with_a_bundle_is_named() {
        let cases = [
            (format!("{{\n<<<<<<< HEAD\n{SAMPLE}"), "conflict markers at line 2"),
            (SAMPLE[..99].to_owned(), "not valid JSON"),
            ("[]".to_owned(), "\"format\""),
            (SAMPLE.replace("\"version\": 1", "\"version\": 2"), "\"version\""),
            (SAMPLE.replacen("\"synapses\": [", "\"synapses\": 1, \"x\": [", 1), "not a list"),
        ];
        for (text, cause) in cases {
            assert!(
                Bundle::parse(text.as_bytes()).unwrap_err().to_string().contains(cause),
                "{cause}"
            );
        }
    }
}
