//! Team memory: learned links in a file that is committed with the code.

mod bundle;
mod compose;
mod ids;

use std::collections::HashSet;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

pub(crate) use ids::Ids;

use crate::learning::{LOCK, Namespace};
use crate::project::Project;
use crate::sandbox::{Limits, Sandbox};
use crate::wit::synapses::{Layer, Link, Network};
use crate::{clock, platform, settings};
use bundle::{Bundle, Row};
use compose::{compose, unordered};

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
    let (mut sandbox, _lock) = (project.sandbox(Limits::COMMAND)?, project.lock(LOCK)?);
    let earlier = read_own(project)?.map(|bytes| parse_own(&bytes)).transpose()?;
    let networks = [dump(&mut sandbox, Layer::Personal)?, dump(&mut sandbox, Layer::Shared)?];
    let ids = Ids::load(&mut sandbox)?;
    let bundle = compose(earlier.as_ref().unwrap_or(&Bundle::empty("shared")), &networks, &ids);

    let path = project.root().join(BUNDLE);
    let changed = earlier.as_ref() != Some(&bundle);
    if changed {
        replace(&path, &bundle.render(&["personal", "shared"]))?;
    }
    let counts = Counts { synapses: bundle.links.len(), transitions: bundle.transitions.len() };
    Ok(Published { path, changed, counts, content_hash: bundle.content_hash() })
}

/// One namespace, as the text of a bundle.
pub fn export(project: &Project, namespace: Namespace) -> Result<String> {
    let (mut sandbox, _lock) = (project.sandbox(Limits::COMMAND)?, project.lock(LOCK)?);
    let (network, ids) = (dump(&mut sandbox, namespace.layer())?, Ids::load(&mut sandbox)?);
    Ok(compose(&Bundle::empty(namespace.name()), &[network], &ids).render(&[namespace.name()]))
}

/// Merges the bundle in `file` into `namespace`, or else into the one that it names.
pub fn import(project: &Project, file: &Path, namespace: Option<Namespace>) -> Result<Imported> {
    let bytes = File::open(file).and_then(read).with_context(|| {
        format!("cannot read {}; give a file that `neuralmind memory export` wrote", file.display())
    })?;
    let bundle = Bundle::parse(&bytes)
        .with_context(|| format!("{} is not a usable bundle", file.display()))?;
    let namespace = namespace.unwrap_or(match bundle.namespace.parse() {
        Ok(Namespace::Personal) => Namespace::Personal,
        _ => Namespace::Shared,
    });
    let (mut sandbox, _lock) = (project.sandbox(Limits::COMMAND)?, project.lock(LOCK)?);
    merge(&mut sandbox, &bundle, namespace)
}

/// Makes the next look at the project's bundle import it, changed or not.
pub(crate) fn forget_import(project: &Project) {
    // It is usually missing, and a folder that cannot be written has failed the build already.
    let _ = fs::remove_file(project.state_dir().join(RECEIPT));
}

/// Imports the project's bundle if it has changed, or if files that it links may have arrived. While
/// another process is changing the links, this is left to the next refresh.
pub(crate) fn import_changed(
    project: &Project,
    sandbox: &mut Sandbox,
    files_changed: bool,
) -> Result<Option<Imported>> {
    if settings::switch("TEAM_MEMORY") == Some(false) || settings::switch("NO_LEARN") == Some(true)
    {
        return Ok(None);
    }
    let Some(bytes) = read_own(project)? else { return Ok(None) };
    let hash = xxh3_64(&bytes);
    let receipt = project.read_state(RECEIPT).and_then(|text| serde_json::from_str(&text).ok());
    if receipt.is_some_and(|last: Receipt| last.hash == hash && (last.complete || !files_changed)) {
        return Ok(None);
    }
    let bundle = parse_own(&bytes)?;
    let Some(_lock) = project.try_lock(LOCK)? else { return Ok(None) };
    let imported = merge(sandbox, &bundle, Namespace::Shared)?;
    let receipt = Receipt { hash, complete: imported.skipped == 0 };
    project.write_state(RECEIPT, &serde_json::to_string(&receipt)?)?;
    Ok(Some(imported))
}

/// How many links the project's bundle has, if there is one.
///
/// # Errors
/// Says what is wrong with it.
pub fn check(project: &Project) -> Result<Option<usize>> {
    let bundle = read_own(project)?.map(|bytes| Bundle::parse(&bytes)).transpose();
    Ok(bundle.with_context(|| format!("{BUNDLE} cannot be used"))?.map(|it| it.links.len()))
}

/// Replaces a file of the user's atomically.
pub(crate) fn replace(path: &Path, text: &str) -> Result<()> {
    let write = || {
        let folder = std::path::absolute(path)?.with_file_name("");
        // Unlike a temporary file, it gets the usual permissions.
        let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        writeln!(draft, "{text}")?;
        draft.as_file().sync_data()?;
        draft.persist(path).map(drop).map_err(io::Error::from)
    };
    write().with_context(|| {
        format!("cannot write {} (check its folder and the disk's free space)", path.display())
    })
}

fn merge(sandbox: &mut Sandbox, bundle: &Bundle, namespace: Namespace) -> Result<Imported> {
    let (ids, now) = (Ids::load(sandbox)?, clock::now());
    let withdrawn = bundle.retracted.iter().map(|it| unordered((&it.source, &it.target)));
    let withdrawn: HashSet<_> = withdrawn.collect();
    let mut skipped = bundle.malformed;
    let mut resolve = |rows: &[Row]| {
        let mut links = Vec::new();
        for row in
            rows.iter().filter(|it| !withdrawn.contains(&unordered((&it.source, &it.target))))
        {
            match ids.pair(&row.source, &row.target) {
                Some((source, target)) if source == target => {}
                Some((source, target)) => {
                    let (source, target, Row { weight, count, .. }) =
                        (source.into(), target.into(), row);
                    links.push(Link {
                        source,
                        target,
                        weight: *weight,
                        count: *count,
                        last_used: now,
                    });
                }
                // The Python NeuralMind's clusters, which are no files.
                None if [&row.source, &row.target]
                    .iter()
                    .any(|it| it.starts_with("community_")) => {}
                None => skipped += 1,
            }
        }
        links
    };
    let network =
        Network { links: resolve(&bundle.links), transitions: resolve(&bundle.transitions) };
    let linked: HashSet<_> =
        network.links.iter().map(|it| unordered((&it.source, &it.target))).collect();
    // Two files stay linked while any of their symbols are.
    let retracted: Vec<_> = (withdrawn.iter())
        .filter_map(|(source, target)| ids.pair(source, target))
        .filter(|files| !linked.contains(&unordered(*files)))
        .map(|(source, target)| (source.to_owned(), target.to_owned()))
        .collect();
    sandbox.try_call(|guest, store| {
        let synapses = guest.neuralmind_memory_synapses();
        synapses.call_merge(store, namespace.layer(), &network, &retracted, now)
    })?;
    Ok(Imported {
        namespace,
        synapses: linked.len(),
        transitions: network.transitions.len(),
        skipped,
    })
}

fn dump(sandbox: &mut Sandbox, layer: Layer) -> Result<Network> {
    sandbox.try_call(|guest, store| {
        guest.neuralmind_memory_synapses().call_dump(store, layer, clock::now())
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

fn parse_own(bytes: &[u8]) -> Result<Bundle> {
    Bundle::parse(bytes).map_err(|cause| anyhow!("{BUNDLE} cannot be used: {cause}; {MEND}"))
}

fn read(file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match file.take(MAX_BYTES).read_to_end(&mut bytes)? as u64 {
        MAX_BYTES => Err(io::Error::other("it is too large to be a bundle")),
        _ => Ok(bytes),
    }
}
