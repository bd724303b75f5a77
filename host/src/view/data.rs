//! What the page shows, as the JSON that `page/types.d.ts` describes.

use anyhow::Result;
use neuralmind_memory::reading::Reading;
use neuralmind_memory::{commits, turn_log};
use neuralmind_runtime::Limits;
use neuralmind_runtime::wit::atlas::File;
use neuralmind_runtime::wit::decisions::{Entry, Source, Status};
use neuralmind_runtime::wit::lessons::{Author, Details};
use neuralmind_runtime::wit::recall::Role;
use neuralmind_runtime::wit::types::Features;
use serde_json::{Value, json};

/// Keeps the page to a few megabytes of turns.
const MAX_TURNS: u32 = 2_000;

pub fn gather(Reading { project, notes, .. }: &mut Reading) -> Result<Value> {
    let request = project.request("", None);
    let mut sandbox = project.sandbox(Limits::COMMAND)?;
    let uncommitted = match project.checkout() {
        Some(_) => commits::uncommitted(project).unwrap_or_else(|cause| {
            notes.push(format!("{cause:#}"));
            Vec::new()
        }),
        // Without git, the files' own times are all there is to go by.
        None => sandbox.index().files()?.into_iter().map(|file| file.path).collect(),
    };
    let atlas = sandbox.atlas().survey(&uncommitted, request.now)?;
    let mut decisions = sandbox.decisions().entries(None)?;
    decisions.retain(|entry| entry.decision.status != Status::Invalidated);
    let log = turn_log::read(project, &request, None, MAX_TURNS)?;
    // All else has come through the guest.
    let mut redact = |text: &str| sandbox.redact().text(text).map(|it| it.text);
    let notes = notes.iter().map(|note| redact(note)).collect::<Result<Vec<_>>>()?;
    Ok(json!({
        "name": redact(&project.root().file_name().unwrap_or_default().to_string_lossy())?,
        "branch": request.session.branch.as_deref().map(redact).transpose()?,
        "time": request.now,
        "notes": notes,
        "is_recording": request.settings.features.contains(Features::RECAP | Features::LEARN),
        "commits": atlas.commits,
        "files": Value::from_iter(atlas.files.iter().map(file)),
        "decisions": Value::from_iter(decisions.iter().map(decision)),
        "lessons": Value::from_iter(atlas.lessons.iter().map(lesson)),
        "log": log,
    }))
}

fn file(file: &File) -> Value {
    json!({
        "path": file.path,
        "size": file.size,
        "role": match file.role {
            Role::Source => "source",
            Role::Test => "test",
            Role::Doc => "doc",
            Role::Example => "example",
            Role::Other => "other",
        },
        "commits": file.commits,
        "committed": file.committed,
        "uncommitted": file.uncommitted,
        "uses": file.uses,
        "changes_with": file.changes_with,
        "lessons": file.lessons,
    })
}

fn decision(entry: &Entry) -> Value {
    json!({
        "title": entry.title,
        "rationale": entry.rationale,
        "files": entry.decision.files,
        "commit": entry.decision.commit,
        "time": entry.decision.time,
        "is_stale": entry.decision.status == Status::Stale,
        "by_agent": entry.source == Source::Agent,
    })
}

fn lesson(Details { lesson, author, .. }: &Details) -> Value {
    json!({
        "title": lesson.title,
        "insight": lesson.key_insight,
        "author": match author {
            Author::User => "user",
            Author::Agent => "agent",
            Author::Team => "team",
        },
    })
}
