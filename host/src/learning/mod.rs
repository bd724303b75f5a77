//! What a project has learned: its upkeep, and the questions that can be put to it.

mod namespace;
mod overview;
mod questions;
mod stats;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub use crate::migrate::Migrated;
pub use namespace::Namespace;
pub use questions::{Decision, Decisions, Linked, Next, Step, decisions, neighbours, next};
pub use stats::{Stats, stats};

use crate::build::Report;
use crate::project::Project;
use crate::sandbox::Sandbox;
use crate::team::{self, Imported};
use crate::{clock, history, migrate};

/// Held around the exclusive calls of the `synapses` interface.
pub(crate) const LOCK: &str = "synapses";
const SEEN: &str = "learning-seen.v1.json";

/// What a build took in besides the code.
#[derive(Debug, Default, Serialize)]
pub struct Intake {
    /// From the Python NeuralMind.
    pub migrated: Option<Migrated>,
    /// From the team's bundle.
    pub team: Option<Imported>,
}

/// Brings links and decisions level with a new index. The caller holds the `build` lock.
pub(crate) fn after_build(
    project: &Project,
    sandbox: &mut Sandbox,
    report: &mut Report,
    force: bool,
) -> Result<()> {
    let last = project.read_state(SEEN).and_then(|text| serde_json::from_str(&text).ok());
    let seen = Seen::now(sandbox, report, last)?;
    let files_changed = last.is_none_or(|last| last.paths != seen.paths);

    let migrated = migrate::run(project, sandbox, force)?;
    let outdated = files_changed || migrated.is_some();
    let occasion = history::Occasion { force, outdated, renamed: &report.renamed };
    let thorough = history::update(project, sandbox, &occasion)? || files_changed;
    let lock = project.lock(LOCK)?;
    sandbox.try_call(|guest, store| {
        guest.neuralmind_memory_synapses().call_compact(store, thorough, clock::now())
    })?;
    drop(lock);

    let unreadable = migrated.iter().flat_map(|migrated| &migrated.unreadable);
    let retry = |file| format!("cannot read {file}; `neuralmind build --force` tries again");
    report.notes.extend(unreadable.map(retry));
    if force {
        team::forget_import(project);
    }
    let team = team::import_changed(project, sandbox, files_changed).unwrap_or_else(|cause| {
        report.notes.push(format!("{cause:#}"));
        None
    });
    report.intake = Intake { migrated, team };
    if last != Some(seen) {
        project.write_state(SEEN, &serde_json::to_string(&seen)?)?;
    }
    Ok(())
}

/// The index that links and decisions were last brought level with. A build's own report cannot say
/// whether files came or went since then, as the build before may have been killed halfway.
#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
struct Seen {
    /// In microseconds.
    committed: u64,
    /// A hash of its paths.
    paths: u64,
}

impl Seen {
    fn now(sandbox: &mut Sandbox, report: &Report, last: Option<Self>) -> Result<Self> {
        let committed = (report.summary.committed * 1e6) as u64;
        if let Some(last) = last.filter(|last| last.committed == committed) {
            return Ok(last);
        }
        let files =
            sandbox.try_call(|guest, store| guest.neuralmind_memory_index().call_files(store))?;
        let paths =
            files.iter().fold(0, |hash, file| xxh3_64_with_seed(file.path.as_bytes(), hash));
        Ok(Self { committed, paths })
    }
}

/// Takes in the team's bundle and writes `SYNAPSE_MEMORY.md`. Gives what failed.
pub(crate) fn at_session_start(project: &Project, sandbox: &mut Sandbox) -> Vec<anyhow::Error> {
    let imported = team::import_changed(project, sandbox, false).err();
    imported.into_iter().chain(overview::write(project, sandbox).err()).collect()
}

impl Intake {
    /// A sentence for each thing taken in.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        let migrated = self.migrated.iter().map(|it| {
            format!(
                "Carried over from the Python NeuralMind, whose files are untouched: recaps {}, \
                 links {}, transitions {}, decisions {}.",
                it.recaps, it.links, it.transitions, it.decisions
            )
        });
        migrated.chain(self.team.iter().map(Imported::to_string))
    }
}
