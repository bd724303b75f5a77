//! Our copy of `SYNAPSE_MEMORY.md` among Claude Code's own memories of a project.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::scope::{config_dir, main_checkout};
use crate::install::{Edits, Verb};

const FILE: &str = "synapse-activations.md";
/// A longer name is cut here, and gains a hash.
const MAX_NAME: usize = 200;

/// Where the copy for the project at `root` goes; none if Claude Code has no memories of it.
pub fn overview_copy(root: &Path) -> Option<PathBuf> {
    Some(folders(&main_checkout(root).unwrap_or_else(|| root.to_owned())).next()?.join(FILE))
}

pub fn remove_copies(root: &Path, edits: &mut Edits) -> Result<()> {
    // Release 0.1.0 went by the project's own folder.
    let places = [Some(root.to_owned()), main_checkout(root)];
    let mut copies: Vec<_> = places.iter().flatten().flat_map(|place| folders(place)).collect();
    copies.sort_unstable();
    copies.dedup();
    for copy in copies.iter().map(|folder| folder.join(FILE)).filter(|copy| copy.is_file()) {
        edits.act(Verb::Remove, "the copy of the learned links", &copy, || {
            fs::remove_file(&copy).with_context(|| format!("cannot remove {}", copy.display()))
        })?;
    }
    Ok(())
}

/// The memory folders that exist for `place`. Claude Code names one by the path, with a dash for all
/// but letters and digits; the Python NeuralMind replaced only the separators.
fn folders(place: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let projects = config_dir().map(|folder| folder.join("projects"));
    let path = place.to_string_lossy();
    let dashed = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric);
    let name: String =
        path.encode_utf16().map(|it| char::from(dashed(it).unwrap_or(b'-'))).collect();
    let names = [name, path.replace(['/', '\\', ':'], "-")];
    let named = projects.into_iter().flat_map(move |projects| {
        let [own, old] = &names;
        let own = if own.len() > MAX_NAME { cut_name(&projects, own) } else { Some(own.into()) };
        own.into_iter().chain([old.into()]).map(move |name: PathBuf| projects.join(name))
    });
    named.map(|folder| folder.join("memory")).filter(|folder| folder.is_dir())
}

/// The one folder with memories whose name starts as `name` does.
fn cut_name(projects: &Path, name: &str) -> Option<PathBuf> {
    let start = format!("{}-", &name[..MAX_NAME]);
    let mut fitting = fs::read_dir(projects).ok()?.flatten().filter(|entry| {
        entry.file_name().to_string_lossy().starts_with(&start)
            && entry.path().join("memory").is_dir()
    });
    fitting.next().filter(|_| fitting.next().is_none()).map(|entry| entry.path())
}
