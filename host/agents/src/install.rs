//! What the agents' installers share.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use neuralmind_runtime::atomic::{self, Owner};

/// The command's name, and the name of our plugin and MCP server in each agent.
pub const NAME: &str = "neuralmind";

/// What an installer has to tell the user, even if it fails later.
#[derive(Default)]
pub struct Journal {
    /// What it did, or found done.
    pub steps: Vec<String>,
    /// What is left to the user.
    pub notes: Vec<String>,
}

/// This binary's full path. PATH's spelling comes first, as a link there outlasts an upgrade.
pub fn binary() -> Result<String> {
    let path = match which::which(NAME).ok().filter(|found| is_this_binary(found)) {
        Some(found) => std::path::absolute(found)?,
        None => env::current_exe().context("cannot find this program's own path")?,
    };
    utf8(&path).map(str::to_owned)
}

/// Whether `program`, a path or a name on PATH, starts this binary.
pub fn is_this_binary(program: impl AsRef<Path>) -> bool {
    let real = |path: PathBuf| dunce::canonicalize(path).ok();
    let found = which::which(program.as_ref()).ok().and_then(real);
    found.is_some() && found == env::current_exe().ok().and_then(real)
}

/// `path` as one shell word, for a command that a person or an agent will run.
pub fn shell_word(path: impl AsRef<Path>) -> String {
    let path = path.as_ref().to_string_lossy();
    // Only a NUL cannot be quoted, and no path holds one.
    shlex::try_quote(&path).unwrap_or_default().into_owned()
}

pub(crate) fn utf8(path: &Path) -> Result<&str> {
    path.to_str().with_context(|| {
        format!("{} is not valid UTF-8, which the agent's settings need; rename it", path.display())
    })
}

/// A file's text; none if there is no such file.
pub(crate) fn read(path: &Path) -> Result<Option<String>> {
    let shown = path.display();
    match fs::read_to_string(path) {
        Ok(text) => Ok(Some(text)),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) if cause.kind() == ErrorKind::InvalidData => {
            Err(cause).context(format!("cannot read {shown} (save it as UTF-8)"))
        }
        Err(cause) => Err(cause).context(format!("cannot read {shown} (check its permissions)")),
    }
}

/// Replaces a file of the user's, in a new folder if need be, unless they have made it read-only.
pub(crate) fn write(path: &Path, text: &str) -> Result<()> {
    let replace = || {
        if fs::symlink_metadata(path).is_ok_and(|old| old.is_file() && old.permissions().readonly())
        {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
        }
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        atomic::replace(path, text, Owner::User)
    };
    replace().with_context(|| atomic::cannot_write(path))
}
