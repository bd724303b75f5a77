//! Carries the team's bundle, a file that is committed with the code, to the guest and back.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use neuralmind_runtime::atomic::{self, Owner};
use neuralmind_runtime::locks::Links;
use neuralmind_runtime::wit::bundles::Merged;
use neuralmind_runtime::wit::types::Error;
use neuralmind_runtime::{Failure, Limits, Project, Sandbox, clock, platform, settings};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Namespace, files};

/// The bundle's name in a project's root.
pub const BUNDLE: &str = ".neuralmind-team-memory.json";
/// What to do about a bundle that cannot be read.
pub const MEND: &str = "restore a whole version of it with git (after a merge, either side will do), \
    then run `neuralmind memory publish`";
/// Says which bundle was imported last.
const RECEIPT: &str = "team-import.v1.json";
/// Several times the largest bundle that is ever published.
const MAX_BYTES: u64 = 16 << 20;

/// What a bundle brought.
#[derive(Debug, Serialize)]
pub struct Imported {
    /// Where it went.
    pub namespace: Namespace,
    /// The pairs of files that it links.
    pub synapses: usize,
    /// Its transitions between files.
    pub transitions: usize,
    /// Its rows that are malformed, or about files that the project does not have.
    pub skipped: usize,
}

impl Imported {
    fn of(Merged { layer, counts, skipped }: Merged) -> Self {
        let [synapses, transitions, skipped] =
            [counts.links, counts.transitions, skipped].map(|count| count as usize);
        Self { namespace: layer.into(), synapses, transitions, skipped }
    }
}

impl fmt::Display for Imported {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { namespace, synapses, transitions, skipped } = self;
        let name = namespace.name();
        write!(out, "Imported into {name} memory: links {synapses}, transitions {transitions}")?;
        match skipped {
            0 => write!(out, "."),
            _ => {
                write!(out, " (left out {skipped} with no weight, or no such file in the project).")
            }
        }
    }
}

/// What [`publish`] did.
#[derive(Debug, Serialize)]
pub struct Published {
    /// The bundle.
    pub path: PathBuf,
    /// Whether the file was written; it is not when there is nothing new.
    pub changed: bool,
    /// What it holds.
    pub counts: Counts,
    /// Its `content_hash`.
    pub content_hash: String,
}

/// The rows of a bundle.
#[derive(Debug, Serialize)]
pub struct Counts {
    /// Its links.
    pub synapses: usize,
    /// Its transitions.
    pub transitions: usize,
}

#[derive(Deserialize, Serialize)]
struct Receipt {
    /// Of the file's bytes. Its own hash survives a merge by hand, and proves nothing.
    hash: u64,
    /// Whether all its rows found their files.
    complete: bool,
}

/// Adds the user's links to the project's bundle.
///
/// # Errors
/// A bundle that cannot be read is left as it is.
pub fn publish(project: &Project) -> Result<Published> {
    let (tracked, deleted) = files::tracked_and_deleted(project.root());
    let (mut sandbox, lock) = (project.sandbox(Limits::COMMAND)?, project.hold::<Links>()?);
    let earlier = read_own(project)?.map(|bytes| decode(&bytes));
    let made =
        sandbox.bundles().publish(&lock, earlier.as_deref(), &tracked, &deleted, clock::now());
    let bundle = made.map_err(|error| blame(error, unusable))?;
    let path = project.root().join(BUNDLE);
    if bundle.changed {
        write(&path, &bundle.text)?;
    }
    let (synapses, transitions) =
        (bundle.counts.links as usize, bundle.counts.transitions as usize);
    let counts = Counts { synapses, transitions };
    Ok(Published { path, changed: bundle.changed, counts, content_hash: bundle.content_hash })
}

/// One namespace, as the text of a bundle.
pub fn export(project: &Project, namespace: Namespace) -> Result<String> {
    let (mut sandbox, lock) = (project.sandbox(Limits::COMMAND)?, project.hold::<Links>()?);
    Ok(sandbox.bundles().of_layer(&lock, namespace.layer(), clock::now())?.text)
}

/// Merges the bundle in `file` into `namespace`, or else into the one that it names.
pub fn import(project: &Project, file: &Path, namespace: Option<Namespace>) -> Result<Imported> {
    let shown = file.display();
    let bytes = File::open(file).and_then(read).with_context(|| {
        format!("cannot read {shown}; give a file that `neuralmind memory export` wrote")
    })?;
    let (mut sandbox, lock) = (project.sandbox(Limits::COMMAND)?, project.hold::<Links>()?);
    let layer = namespace.map(Namespace::layer);
    let merged = sandbox.bundles().merge(&lock, &decode(&bytes), layer, clock::now());
    let explain = |cause: &str| format!("cannot import {shown}: {cause}");
    merged.map(Imported::of).map_err(|error| blame(error, explain))
}

/// Makes the next look at the project's bundle import it, changed or not.
pub(crate) fn forget_import(project: &Project) {
    // It is usually missing, and a folder that cannot be written has failed the build already.
    let _ = fs::remove_file(project.state_file(RECEIPT));
}

/// Keeps the project's bundle, as it is now, from being imported unasked.
pub(super) fn count_as_imported(project: &Project) -> Result<()> {
    // One that cannot be read is not imported either.
    let Ok(Some(bytes)) = read_own(project) else { return Ok(()) };
    let receipt = Receipt { hash: xxh3_64(&bytes), complete: true };
    project.write_state(RECEIPT, &serde_json::to_string(&receipt)?)
}

/// Imports the project's bundle if it has changed, or if files that it links may have arrived. While
/// another process is changing the links, this is left to the next refresh.
pub fn import_changed(
    project: &Project,
    sandbox: &mut Sandbox,
    files_changed: bool,
) -> Result<Option<Imported>> {
    if !settings::get(settings::TEAM_MEMORY) || settings::get(settings::NO_LEARN) {
        return Ok(None);
    }
    let Some(bytes) = read_own(project)? else { return Ok(None) };
    let hash = xxh3_64(&bytes);
    let receipt = project.read_state(RECEIPT).and_then(|text| serde_json::from_str(&text).ok());
    if receipt.is_some_and(|last: Receipt| last.hash == hash && (last.complete || !files_changed)) {
        return Ok(None);
    }
    let Some(lock) = project.try_hold::<Links>()? else { return Ok(None) };
    let layer = Some(Namespace::Shared.layer());
    let merged = sandbox.bundles().merge(&lock, &decode(&bytes), layer, clock::now());
    let imported = Imported::of(merged.map_err(|error| blame(error, unusable))?);
    let receipt = Receipt { hash, complete: imported.skipped == 0 };
    project.write_state(RECEIPT, &serde_json::to_string(&receipt)?)?;
    Ok(Some(imported))
}

/// How many links the project's bundle has, if there is one.
///
/// # Errors
/// Says what is wrong with it.
pub fn check(project: &Project) -> Result<Option<usize>> {
    let Some(bytes) = read_own(project)? else { return Ok(None) };
    let counts = Sandbox::start(None, Limits::COMMAND)?.bundles().inspect(&decode(&bytes));
    Ok(Some(counts.with_context(|| format!("{BUNDLE} cannot be used"))?.links as usize))
}

/// Writes a bundle's text to `path`.
pub fn write(path: &Path, text: &str) -> Result<()> {
    atomic::replace(path, format!("{text}\n"), Owner::User).with_context(|| {
        format!("cannot write {} (check its folder and the disk's free space)", path.display())
    })
}

/// A repository can commit a link to any of the user's files, so none is followed.
fn read_own(project: &Project) -> Result<Option<Vec<u8>>> {
    match platform::no_follow().read(true).open(project.root().join(BUNDLE)).and_then(read) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => bail!("cannot read {BUNDLE}: {cause}; it must be a plain file, not a link"),
    }
}

/// UTF-8, or the UTF-16 that PowerShell's `>` makes.
fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// The guest says what is wrong with a bundle, but does not know which file that is.
fn blame(error: anyhow::Error, explain: impl FnOnce(&str) -> String) -> anyhow::Error {
    match Failure::of(&error) {
        Some(Error::InvalidInput(cause)) => anyhow!(explain(cause)),
        _ => error,
    }
}

fn unusable(cause: &str) -> String {
    format!("{BUNDLE} cannot be used: {cause}; {MEND}")
}

fn read(file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match file.take(MAX_BYTES).read_to_end(&mut bytes)? as u64 {
        MAX_BYTES => Err(io::Error::other("it is too large to be a bundle")),
        _ => Ok(bytes),
    }
}
