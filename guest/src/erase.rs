//! Deletes all that was stored of prompts, turns and shell commands, wherever in the store it lies.

use neuralmind_common::state::WORKTREES;

use crate::store::Store;
use crate::wit::recap::Erasure;

/// Each has a folder for each occasion or worktree, with files under their usual names.
const SHELVES: [&str; 3] = ["set-aside", "superseded", WORKTREES];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Record,
    Transcript,
    ShellOutput,
    /// What is kept beside those, or may quote them.
    Other,
    Lesson,
    /// The Python NeuralMind's, which may quote queries. Its owner may be bound to keep it.
    AuditLog,
}

/// How names start, and what they are then. A draft's name starts like its file's.
const KINDS: [(&str, Kind); 18] = [
    ("recaps/", Kind::Record),
    ("transcripts/", Kind::Transcript),
    ("last_output.json", Kind::ShellOutput),
    ("digests/", Kind::Other),
    ("log/", Kind::Other),
    // It would bring erased sessions back, with the files that their commands changed.
    ("shell-runs", Kind::Other),
    ("shell-unclaimed", Kind::Other),
    ("sessions/turns", Kind::Other),
    ("recall-trace.", Kind::Other),
    ("hook-failures.", Kind::Other),
    ("debug.", Kind::Other),
    ("last-event.json", Kind::Other),
    ("view.", Kind::Other),
    // The host's drafts.
    (".tmp", Kind::Other),
    // The Python NeuralMind's logs of queries.
    ("recent_queries.", Kind::Other),
    ("memory/query_events.", Kind::Other),
    ("audit_events.", Kind::AuditLog),
    ("lessons/", Kind::Lesson),
];

/// A file that cannot be deleted is reported, and the rest still go.
pub fn erase(store: &dyn Store) -> Erasure {
    let mut done = Erasure {
        records: 0,
        transcripts: 0,
        shell_outputs: 0,
        other_files: 0,
        lessons: 0,
        left: Vec::new(),
        faults: Vec::new(),
    };
    for name in store.all_files(&mut done.faults) {
        let count = match kind(&name) {
            None => continue,
            Some(Kind::Lesson) => {
                done.lessons += 1;
                continue;
            }
            Some(Kind::AuditLog) => {
                done.left.push(name);
                continue;
            }
            Some(Kind::Record) => &mut done.records,
            Some(Kind::Transcript) => &mut done.transcripts,
            Some(Kind::ShellOutput) => &mut done.shell_outputs,
            Some(Kind::Other) => &mut done.other_files,
        };
        match store.remove(&name) {
            Ok(()) => *count += 1,
            Err(fault) => done.faults.push(fault),
        }
    }
    done
}

fn kind(mut name: &str) -> Option<Kind> {
    while let [shelf, _occasion, inside] = name.splitn(3, '/').collect::<Vec<_>>()[..]
        && SHELVES.contains(&shelf)
    {
        name = inside;
    }
    let (_, kind) = KINDS.into_iter().find(|(start, _)| name.starts_with(start))?;
    let is_beside = name.ends_with(".tmp") || name.ends_with(".entry.json");
    Some(if is_beside && kind != Kind::AuditLog { Kind::Other } else { kind })
}
