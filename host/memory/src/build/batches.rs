//! Reads, parses and indexes files on every core, each with a guest of its own.

use std::num::NonZero;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use neuralmind_runtime::locks::{Build, Guard};
use neuralmind_runtime::wit::analysis::Parsed;
use neuralmind_runtime::wit::index::{Batch, File};
use neuralmind_runtime::{Limits, Project, clock};
use neuralmind_scan::{self as scan, Parser};

use super::plan::Suspect;

/// Small batches share the work out evenly; large ones leave less to merge.
const BATCHES_PER_CORE: u64 = 8;
const BATCH_BYTES: std::ops::RangeInclusive<u64> = 256 << 10..=16 << 20;
/// The coarsest file times (FAT's). A file this new may change again without its time changing.
const CLOCK_GRAIN: Duration = Duration::from_secs(2);

/// What came of the suspects.
#[derive(Default)]
pub struct Added {
    pub batches: Vec<Batch>,
    /// An entry for every suspect, in order.
    pub files: Vec<File>,
    /// The paths of those that the parser gave up on.
    pub unparsed: Vec<String>,
}

/// Adds the suspects that have changed.
pub fn add(
    project: &Project,
    lock: &Guard<Build>,
    suspects: &[Suspect],
    progress: Option<&(dyn Fn(usize, usize) + Sync)>,
) -> Result<Added> {
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let groups = split(suspects, cores as u64);
    let settled_before = clock::nanos(SystemTime::now() - CLOCK_GRAIN);
    let (next_group, files_read) = (AtomicUsize::new(0), AtomicUsize::new(0));

    let work = || {
        let mut sandbox = project.sandbox(Limits::COMMAND)?;
        let (mut parser, mut done) = (Parser::for_project(project.root()), Vec::new());
        loop {
            let at = next_group.fetch_add(1, Relaxed);
            let Some(group) = groups.get(at) else { return anyhow::Ok(done) };
            let (mut documents, mut added) = (Vec::new(), Added::default());
            for suspect in *group {
                let (file, document) = read(project, suspect, &mut parser);
                let modified = if file.modified < settled_before { file.modified } else { 0 };
                if document.is_some() && parser.ran_out_of_time() {
                    added.unparsed.push(file.path.clone());
                }
                added.files.push(File { modified, ..file });
                documents.extend(document);
                progress.inspect(|tell| tell(files_read.fetch_add(1, Relaxed) + 1, suspects.len()));
            }
            let add = || sandbox.graph().add(lock, &documents);
            let batch = (!documents.is_empty()).then(add).transpose();
            // The other workers need not go on.
            added.batches.extend(batch.inspect_err(|_| next_group.store(groups.len(), Relaxed))?);
            done.push((at, added));
        }
    };
    let mut done = Vec::new();
    thread::scope(|scope| {
        let workers: Vec<_> = (0..cores.min(groups.len())).map(|_| scope.spawn(work)).collect();
        workers.into_iter().try_for_each(|worker| {
            let outcome = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            outcome.map(|groups| done.extend(groups))
        })
    })?;
    done.sort_by_key(|(at, _)| *at);
    let mut all = Added::default();
    for (_, Added { batches, files, unparsed }) in done {
        all.batches.extend(batches);
        all.files.extend(files);
        all.unparsed.extend(unparsed);
    }
    Ok(all)
}

/// The file as it is, and its document if the index does not have that content.
fn read(project: &Project, suspect: &Suspect, parser: &mut Parser) -> (File, Option<Parsed>) {
    let scan::Stat { path, size, modified } = suspect.entry.clone();
    let file = File { path, size, modified, digest: 0, skipped: None };
    match scan::read(project.root(), &suspect.entry) {
        Err(reason) => (File { skipped: Some(reason), ..file }, None),
        Ok(text) => {
            let file = File { digest: text.digest, ..file };
            let is_known =
                suspect.known.is_some_and(|old| old.skipped.is_none() && old.digest == text.digest);
            let document = (!is_known).then(|| parser.parsed(&file.path, text));
            (file, document)
        }
    }
}

fn split<'a, 'b>(mut suspects: &'a [Suspect<'b>], cores: u64) -> Vec<&'a [Suspect<'b>]> {
    let size = |suspect: &Suspect| suspect.entry.size.min(scan::MAX_FILE_BYTES);
    let mut left: u64 = suspects.iter().map(size).sum();
    let even = left / (cores * BATCHES_PER_CORE);
    let mut groups = Vec::new();
    while !suspects.is_empty() {
        // The last ones shrink, so that the cores finish together.
        let limit = even.min(left / (2 * cores)).clamp(*BATCH_BYTES.start(), *BATCH_BYTES.end());
        let mut bytes = 0;
        let fills = |suspect| {
            bytes += size(suspect);
            bytes >= limit
        };
        let (group, rest) = suspects
            .split_at(suspects.iter().position(fills).map_or(suspects.len(), |last| last + 1));
        groups.push(group);
        (suspects, left) = (rest, left - bytes);
    }
    groups
}
