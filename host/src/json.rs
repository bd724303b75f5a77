//! The answers as JSON, the same for a command and for its MCP tool.

use neuralmind_common::figures;
use neuralmind_memory::navigate::{Impact, Inquiry, Resolution};
use neuralmind_runtime::wit::graph::{Doubt, TextMatch};
use neuralmind_runtime::wit::navigate::{Definition, FileSkeleton, Hit, Relation};
use neuralmind_runtime::wit::recall::{Candidate, Findings};
use neuralmind_runtime::wit::types::{Symbol, SymbolKind};
use serde_json::{Value, json};

/// Keeps the answer about a popular symbol within what clients pass on to a model.
pub const MAX_PLACES: u32 = 100;

pub fn skeleton(path: &str, skeleton: &FileSkeleton) -> Value {
    let chars = skeleton.text.chars().count();
    json!({ "file": path, "skeleton": skeleton.text, "chars": chars, "indexed": true })
}

pub fn hits(hits: &[Hit]) -> Value {
    let hit = |hit: &Hit| {
        let whole =
            || json!({ "id": hit.path, "label": hit.path, "kind": "file", "path": hit.path });
        let mut value = hit.definition.as_ref().map_or_else(whole, definition);
        value["score"] = json!(rounded(hit.score));
        value
    };
    hits.iter().map(hit).collect()
}

/// Lists the first `limit` dependents, and counts all.
pub fn impact(Inquiry { impact, matches, .. }: &Inquiry, limit: usize) -> Value {
    let text_match = |it: &TextMatch| json!({ "path": it.path, "line": it.line, "reason": doubt(it.doubt), "text": it.text });
    let dependents = impact.dependents.iter().take(limit).map(|(depth, place)| {
        let id = place.inside.as_ref().map(|inside| format!("{}:{inside}", place.path));
        json!({
            "id": id.as_ref().unwrap_or(&place.path),
            "path": place.path,
            "line": place.line,
            "relation": relation(place.relation),
            "certain": place.certain,
            "depth": depth,
            "text": place.text,
        })
    });
    let mut relations: Vec<_> =
        impact.dependents.iter().map(|it| relation(it.1.relation)).collect();
    relations.sort_unstable();
    relations.dedup();
    let (resolution, node) = match impact.resolution {
        Resolution::Exact => ("exact", impact.definitions.first().map(id)),
        Resolution::Ambiguous => ("ambiguous", None),
        Resolution::File => ("file", Some(impact.target.clone())),
        Resolution::External => ("external", None),
    };
    json!({
        "symbol": impact.target,
        "depth": impact.depth,
        "relations": relations,
        "resolution": resolution,
        "resolved_node": node,
        "definitions": impact.definitions.iter().take(limit).map(definition).collect::<Value>(),
        "dependents": dependents.collect::<Value>(),
        "count": impact.dependents.len(),
        "unattributed": impact.unattributed,
        "text_matches": matches.iter().map(text_match).collect::<Value>(),
        "truncated": impact.truncated || impact.dependents.len().max(impact.definitions.len()) > limit,
    })
}

/// How many of an impact's unattributed lines to list, if `limit` places may be.
pub fn text_matches(impact: &Impact, are_asked_for: bool, limit: u32) -> u32 {
    /// Enough to show what kind of place they are in.
    const UNASKED: u32 = 20;
    match are_asked_for {
        true => limit,
        false if impact.dependents.is_empty() => limit.min(UNASKED),
        false => 0,
    }
}

pub fn doubt(doubt: Doubt) -> &'static str {
    match doubt {
        Doubt::Unresolved => "unresolved",
        Doubt::Unparsed => "unparsed",
        Doubt::Text => "text",
    }
}

/// Which lines of each file an answer rests on.
pub fn relevance(findings: &Findings) -> Value {
    let file = |file: &Candidate| {
        let node = |symbol: &Symbol| {
            json!({
                "node_id": format!("{}:{}", file.path, symbol.name),
                "label": symbol.name,
                "score": rounded(file.score),
                "lines": [symbol.first_line, symbol.last_line],
            })
        };
        let nodes: Value = file.symbols.iter().map(node).collect();
        (file.path.clone(), json!({ "max_score": rounded(file.score), "nodes": nodes }))
    };
    json!({ "version": 1, "files": findings.matches.iter().map(file).collect::<Value>() })
}

pub fn wakeup(context: &str) -> Value {
    let tokens = figures::tokens(context.chars().count());
    json!({ "type": "wakeup", "tokens": tokens, "context": context })
}

pub fn relation(relation: Relation) -> &'static str {
    match relation {
        Relation::Calls => "calls",
        Relation::Imports => "imports",
        Relation::Inherits => "inherits",
        Relation::Uses => "uses",
    }
}

/// In the form that `impact` takes as its target.
fn id(definition: &Definition) -> String {
    let parents: String = definition.parents.iter().flat_map(|parent| [parent, "."]).collect();
    format!("{}:{parents}{}", definition.path, definition.symbol.name)
}

fn rounded(score: f32) -> f64 {
    figures::rounded(score.into(), 3)
}

fn definition(definition: &Definition) -> Value {
    let kind = match definition.symbol.kind {
        SymbolKind::Function => "function",
        SymbolKind::Class => "class",
        SymbolKind::Variable => "variable",
        SymbolKind::Scope => "scope",
        SymbolKind::Heading => "heading",
    };
    json!({
        "id": id(definition),
        "label": definition.symbol.name,
        "kind": kind,
        "path": definition.path,
        "line": definition.symbol.line,
        "last_line": definition.symbol.last_line,
        "signature": definition.signature,
    })
}
