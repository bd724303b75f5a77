//! Paths as users give them.

use std::env;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail, ensure};

/// No shell has expanded the `~` in a `.env` file, a model's argument or `--flag=~/folder`.
pub fn expand_home(path: impl AsRef<Path>) -> PathBuf {
    let (path, inside) = (path.as_ref(), path.as_ref().strip_prefix("~").ok());
    inside.and_then(|inside| Some(env::home_dir()?.join(inside))).unwrap_or_else(|| path.into())
}

/// An absolute path joined by `/`, with a drive as its first folder: `/C/Users`.
pub fn slashed(path: &Path) -> String {
    let parts = path.components().filter(|part| *part != Component::RootDir);
    let names = parts.map(|it| it.as_os_str().to_string_lossy().trim_end_matches(':').to_owned());
    format!("/{}", names.collect::<Vec<_>>().join("/"))
}

/// The canonical path of a folder that is meant to be a project's.
pub fn existing_dir(path: &Path) -> Result<PathBuf> {
    const FIX: &str = "give the path of a project's folder";
    let Ok(folder) = dunce::canonicalize(path) else {
        bail!("{} does not exist; {FIX}", path.display());
    };
    ensure!(folder.is_dir(), "{} is not a folder; {FIX}", path.display());
    Ok(folder)
}

/// Whether the canonical path `folder` is the home folder or above it, and so is no project unless
/// the user insists.
pub fn is_too_wide(folder: &Path) -> bool {
    let home = env::home_dir().and_then(|home| dunce::canonicalize(home).ok());
    folder.parent().is_none() || home.is_some_and(|home| home.starts_with(folder))
}
