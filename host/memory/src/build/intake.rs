//! What a build takes in besides the code: commits, the team's bundle, and the Python NeuralMind's data.

use anyhow::Result;
use neuralmind_runtime::locks::{Build, Guard, Links};
use neuralmind_runtime::{Project, Sandbox, clock};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Report;
use crate::commits::{self, Uncommitted};
use crate::links::bundle::{self, Imported};
use crate::migrate::{self, Migrated};

const SEEN: &str = "learning-seen.v1.json";

/// What a build took in besides the code.
#[derive(Debug, Default, Serialize)]
pub struct Intake {
    /// From the Python NeuralMind.
    pub migrated: Option<Migrated>,
    /// From the team's bundle.
    pub team: Option<Imported>,
}

/// Updates links and decisions for a new index.
pub fn after_build(
    project: &Project,
    lock: &Guard<Build>,
    sandbox: &mut Sandbox,
    report: &mut Report,
    force: bool,
    git_has_moved: bool,
    uncommitted: Uncommitted,
) -> Result<()> {
    let last = project.read_state(SEEN).and_then(|text| serde_json::from_str(&text).ok());
    let seen = Seen::now(sandbox, report, last)?;
    let files_changed = last.is_none_or(|last| last.paths != seen.paths);

    let migrated = migrate::run(project, lock, sandbox, force)?;
    let outdated = files_changed || migrated.is_some();
    let occasion = commits::Occasion { force, outdated, renamed: &report.renamed };
    let thorough = commits::update(project, lock, sandbox, &occasion)? || files_changed;
    let mut trouble = commits::Trouble::last(project).map(|trouble| trouble.to_string());
    if thorough || git_has_moved || last != Some(seen) {
        let files = uncommitted.get(project).unwrap_or_else(|cause| {
            // Where the history fails too, one cause most likely explains both.
            trouble.get_or_insert_with(|| format!("{cause:#}"));
            Vec::new()
        });
        sandbox.history().set_uncommitted(lock, &files)?;
    }
    report.notes.extend(trouble);
    sandbox.synapses().compact(&project.hold::<Links>()?, thorough, clock::now())?;

    let unreadable = migrated.iter().flat_map(|migrated| &migrated.unreadable);
    let retry = |file| format!("cannot read {file}; `neuralmind build --force` tries again");
    report.notes.extend(unreadable.map(retry));
    if force {
        bundle::forget_import(project);
    }
    let team = bundle::import_changed(project, sandbox, files_changed).unwrap_or_else(|cause| {
        report.notes.push(format!("{cause:#}"));
        None
    });
    report.intake = Intake { migrated, team };
    if last != Some(seen) {
        project.write_state(SEEN, &serde_json::to_string(&seen)?)?;
    }
    Ok(())
}

/// The index that links and decisions were last updated for. A build's own report cannot say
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
        let files = sandbox.index().files()?;
        let paths =
            files.iter().fold(0, |hash, file| xxh3_64_with_seed(file.path.as_bytes(), hash));
        Ok(Self { committed, paths })
    }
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
