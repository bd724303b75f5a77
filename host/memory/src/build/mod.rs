//! Brings a project's index up to date, reading only what has changed.

mod batches;
mod intake;
mod plan;
mod remap;
mod scope;
mod status;

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use neuralmind_runtime::locks::{Build, Guard};
use neuralmind_runtime::project::{Project, Visit};
use neuralmind_runtime::wit::index::{File, Summary};
use neuralmind_runtime::wit::sessions::ChangedFile;
use neuralmind_runtime::wit::types::Error;
use neuralmind_runtime::{Failure, Limits, Sandbox, clock};
use neuralmind_scan::{SkipReason, Survey, unparsed_source};

use self::batches::Added;
pub use self::intake::Intake;
pub use self::plan::Plan;
use self::plan::Suspect;
use self::remap::Remap;
pub use self::scope::Scope;
pub(crate) use self::status::BACKEND;
use crate::background::{INTERVAL_SECONDS, Pending};
use crate::commits::Uncommitted;
use crate::{lessons, safekeeping, shell_effects, worktrees};

/// Only a walk finds an editor's new file. Walks may take this share of the time between them.
const WALKING_SHARE: f64 = 0.02;

/// How to build.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// Read every file again.
    pub force: bool,
    /// Which files to index from now on; none keeps the last choice.
    pub scope: Option<Scope>,
    /// Told how many files have been read, and of how many, from any thread.
    pub progress: Option<&'a (dyn Fn(usize, usize) + Sync)>,
}

/// What a build did.
pub struct Report {
    /// The index as it now is.
    pub summary: Summary,
    /// Files that are new to the index.
    pub added: usize,
    /// Files whose content changed.
    pub updated: usize,
    /// Files that left it.
    pub removed: usize,
    /// The old and new path of each file that moved unchanged.
    pub renamed: Vec<(String, String)>,
    /// The project's files that are not indexed, by reason.
    pub skipped: Vec<(SkipReason, Vec<String>)>,
    /// Which files are indexed.
    pub scope: Scope,
    /// What it took in besides the code.
    pub intake: Intake,
    /// What else the user should know.
    pub notes: Vec<String>,
    /// How long it took.
    pub took: Duration,
}

/// Builds, after any build that is already running. Stopped at any point, it leaves the old index.
pub fn run(project: &Project, options: &Options) -> Result<Report> {
    run_holding(project, project.hold::<Build>()?, options)
}

pub(crate) fn run_holding(
    project: &Project,
    lock: Guard<Build>,
    options: &Options,
) -> Result<Report> {
    let started = Instant::now();
    let git = project.git_state();
    let git_has_moved = project.git_has_moved();
    if git_has_moved {
        project.reclaim()?;
    }
    Pending::take(project)?;
    let scope = Scope::choose(project, options.scope)?;
    let mut sandbox = project.sandbox(Limits::COMMAND)?;
    let mut update =
        |force| update_index(project, &lock, &mut sandbox, scope, &Options { force, ..*options });
    let (mut report, uncommitted) = match update(options.force) {
        Err(error) if needs_rebuild(&error) => update(true)?,
        outcome => outcome?,
    };
    report.notes.extend(safekeeping::restore(project).unwrap_or_else(noted));
    report.notes.extend(worktrees::tidy(project, &mut sandbox).err().and_then(noted));
    let synced = lessons::sync(project, &mut sandbox);
    if let Err(cause) = synced.and_then(|()| lessons::expire(project, &mut sandbox)) {
        report.notes.push(format!("the lessons were not indexed: {cause:#}"));
    }
    intake::after_build(
        project,
        &lock,
        &mut sandbox,
        &mut report,
        options.force,
        git_has_moved,
        uncommitted,
    )?;
    report.took = started.elapsed();
    status::write(project, &report)?;
    // A build that indexed something says nothing of what a bare walk costs.
    let walk = if report.has_changes() { 0.0 } else { report.took.as_secs_f64() };
    let interval = (walk / WALKING_SHARE).clamp(*INTERVAL_SECONDS.start(), *INTERVAL_SECONDS.end());
    project.record_visit(&Visit { due: clock::now() + interval, git })?;
    Pending::settle(project)?;
    report.notes.extend(safekeeping::mirror(project).err().and_then(noted));
    Ok(report)
}

fn noted(cause: anyhow::Error) -> Option<String> {
    Some(format!("{cause:#}"))
}

/// How many files differ from the index.
pub fn pending(project: &Project) -> Result<usize> {
    let known = known_files(&mut project.sandbox(Limits::COMMAND)?)?;
    Ok(Plan::make(project.root(), Scope::choose(project, None)?, &known, &[])?
        .differences(project.root()))
}

/// Whether `error` is one that indexing every file again will cure.
pub fn needs_rebuild(error: &anyhow::Error) -> bool {
    matches!(Failure::of(error), Some(Error::Damaged(_) | Error::NotBuilt))
}

/// Calls `read`, and once more after a rebuild if the index is damaged or another release's.
/// `read` must hold no lock when it returns.
pub fn mending<T>(project: &Project, mut read: impl FnMut() -> Result<T>) -> Result<T> {
    match read() {
        Err(error) if needs_rebuild(&error) => {
            run(project, &Options { force: true, ..Options::default() })?;
            read()
        }
        outcome => outcome,
    }
}

/// Whether `error` came of an index that another release wrote.
pub fn is_of_another_release(project: &Project, error: &anyhow::Error) -> bool {
    matches!(Failure::of(error), Some(Error::NotBuilt))
        && project.own_dir().join("index/manifest").is_file()
}

/// The files of the last commit, if its index is whole.
pub fn known_files(sandbox: &mut Sandbox) -> Result<Vec<File>> {
    sandbox.index().describe()?;
    sandbox.index().files()
}

fn update_index(
    project: &Project,
    lock: &Guard<Build>,
    sandbox: &mut Sandbox,
    scope: Scope,
    options: &Options,
) -> Result<(Report, Uncommitted)> {
    let mut known = if options.force { Vec::new() } else { known_files(sandbox)? };
    let edited = Pending::read(project);
    let mut survey = Survey::of(project.root())?;
    let in_scope = survey.files.iter().filter(|file| scope.includes(&file.path));
    survey.notices.extend(unparsed_source(project.root(), in_scope, &survey.languages));
    let remap = Remap::begin(project, &survey.languages)?;
    let remapped = remap.outdate(&mut known);
    let (entries, warnings) = survey.keep(project)?;
    let plan = Plan::of(entries, project.root(), scope, &known, &edited)?;
    let Added { batches, mut files, unparsed } =
        batches::add(project, lock, &plan.suspects, options.progress)?;
    let is_unchanged = batches.is_empty()
        && plan.gone.is_empty()
        && files.iter().map(Some).eq(plan.suspects.iter().map(|suspect| suspect.known));
    let mut report = compare(&plan, &files, scope);
    report.notes = warnings;
    report.notes.extend(unparsed.iter().map(|path| {
        format!(
            "{path} took too long to parse, so it is found by its words but may lack its symbols; \
             if it is generated, name it in .neuralmindignore"
        )
    }));
    if !known.is_empty() {
        let mut changed = changed_otherwise(&plan, &files, &edited);
        changed.retain(|file| remapped.get(&file.path) != Some(&file.digest));
        let attributed = changed.first().map(|_| sandbox.sessions().attribute(&changed));
        report.notes.extend(attributed.and_then(Result::err).and_then(noted));
    }
    let mut uncommitted = Uncommitted::default();
    report.summary = if is_unchanged && !options.force {
        sandbox.index().describe()?
    } else {
        // The commit leaves all cores but one idle.
        uncommitted = Uncommitted::begin(project);
        files.extend(plan.settled.iter().copied().cloned());
        sandbox.index().commit(lock, &batches, &files, clock::now())?
    };
    remap.finish(project)?;
    Ok((report, uncommitted))
}

/// The files with new content that no agent's file tool is known to have written.
fn changed_otherwise(plan: &Plan, read: &[File], edited: &[String]) -> Vec<ChangedFile> {
    let edited: HashSet<_> = edited.iter().collect();
    let is_changed = |(suspect, file): &(&Suspect, &File)| {
        file.skipped.is_none()
            && suspect.known.is_none_or(|old| old.digest != file.digest)
            && !edited.contains(&file.path)
    };
    let changed = plan.suspects.iter().zip(read).filter(is_changed);
    changed.map(|(suspect, file)| shell_effects::described(&suspect.entry, file.digest)).collect()
}

/// `read` has an entry for each of the plan's suspects.
fn compare(plan: &Plan, read: &[File], scope: Scope) -> Report {
    let is_indexed = |file: &&File| file.skipped.is_none();
    let mut report = Report {
        summary: Summary {
            files: 0,
            symbols: 0,
            links: 0,
            text_bytes: 0,
            index_bytes: 0,
            committed: 0.0,
        },
        added: 0,
        updated: 0,
        removed: plan.gone.iter().copied().filter(is_indexed).count(),
        renamed: Vec::new(),
        skipped: Vec::new(),
        scope,
        intake: Intake::default(),
        notes: Vec::new(),
        took: Duration::ZERO,
    };
    // Of several files with one content, such as empty ones, none can be told to have moved.
    let mut gone = HashMap::new();
    for file in plan.gone.iter().copied().filter(is_indexed).filter(|file| file.size > 0) {
        gone.entry(file.digest).and_modify(|only| *only = None).or_insert(Some(&file.path));
    }
    for (suspect, file) in plan.suspects.iter().zip(read) {
        match (suspect.known.filter(is_indexed), is_indexed(&file)) {
            (Some(old), true) => report.updated += usize::from(old.digest != file.digest),
            (Some(_), false) => report.removed += 1,
            (None, true) => {
                report.added += 1;
                let from = gone.remove(&file.digest).flatten();
                report.renamed.extend(from.map(|from| (from.clone(), file.path.clone())));
            }
            (None, false) => {}
        }
    }
    let all = plan.settled.iter().copied().chain(read);
    let mut skipped: Vec<_> = all.filter_map(|file| Some((file.skipped?, &file.path))).collect();
    skipped.sort_by_key(|&(reason, path)| (reason as u8, path));
    for same in skipped.chunk_by(|a, b| a.0 == b.0) {
        report.skipped.push((same[0].0, same.iter().map(|(_, path)| (*path).clone()).collect()));
    }
    report
}
