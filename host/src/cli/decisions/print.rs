//! Decisions for a person to read.

use anyhow::Result;
use neuralmind_common::figures::count;
use neuralmind_memory::decisions::{Entry, Scan};

use crate::cli::output::{self, GOOD, STRONG, WARNING};

/// Says what has just been `done` to a decision.
pub fn changed(done: &str, entry: &Entry, as_json: bool) -> Result<()> {
    match as_json {
        true => output::json(entry),
        false => output::line(format!("{done} decision {}: {}", entry.id, entry.title)),
    }
}

pub fn entries(entries: &[Entry], if_none: &str) -> Result<()> {
    match entries {
        [] => output::line(if_none),
        _ => output::line(entries.iter().map(paragraph).collect::<Vec<_>>().join("\n\n")),
    }
}

pub fn scan(Scan { commit, stale, .. }: &Scan) -> Result<()> {
    if commit.is_empty() {
        return output::line("There is no commit to scan.");
    }
    if stale.is_empty() {
        return output::line(format!("No decision has become stale, up to commit {commit:.7}."));
    }
    output::line(format!("{} may no longer hold:", count(stale.len(), "decision")))?;
    for doubt in stale {
        output::line(format!("- {} {} ({})", doubt.id, doubt.title, doubt.reason))?;
    }
    output::line(
        "Keep one with `neuralmind decisions restore ID`, or retire it with `invalidate ID`.",
    )
}

fn paragraph(entry: &Entry) -> String {
    let Entry { id, title, status, commit_sha, created_at, .. } = entry;
    let style = if *status == "ACTIVE" { GOOD } else { WARNING };
    let mut lines = vec![format!("- {STRONG}{id}{STRONG:#} {style}[{status}]{style:#} {title}")];
    lines.extend((entry.rationale != *title).then(|| entry.rationale.clone()));
    let lists = [
        ("Files", &entry.files_affected, ", "),
        ("No longer in the code", &entry.gone, ", "),
        ("Rejected", &entry.rejected_alternatives, "; "),
        ("Evidence", &entry.evidence, "; "),
        ("Tags", &entry.tags, ", "),
    ];
    for (label, items, between) in lists.into_iter().filter(|(_, items, _)| !items.is_empty()) {
        lines.push(format!("{label}: {}", items.join(between)));
    }
    let origin = match entry.source {
        "commit" => "Stated in a commit message",
        "imported" => "Recorded in the Python NeuralMind",
        "agent" => "Recorded by an agent",
        _ => "Recorded",
    };
    let at =
        if commit_sha.is_empty() { String::new() } else { format!(" (commit {commit_sha:.7})") };
    lines.push(format!("{origin} on {created_at:.10}{at}"));
    if let Some(change) = entry.changes.last() {
        let what = match change.status {
            "ACTIVE" => "Restored",
            "STALE" => "Marked stale",
            _ => "Invalidated",
        };
        let colon = if change.reason.is_empty() { "" } else { ": " };
        lines.push(format!("{what} on {:.10}{colon}{}", change.created_at, change.reason));
    }
    lines.join("\n  ")
}
