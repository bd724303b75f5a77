//! Wires the agents to this binary, and tells how they are wired.

pub mod claude;
pub mod fleet;
pub mod hermes;

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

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

fn utf8(path: &Path) -> Result<&str> {
    path.to_str().with_context(|| {
        format!("{} is not valid UTF-8, which the agent's settings need; rename it", path.display())
    })
}

/// A file's text; none if there is no such file.
fn read(path: &Path) -> Result<Option<String>> {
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

/// Replaces a file atomically, and keeps its permissions. A link is replaced, not followed.
fn write(path: &Path, text: &str) -> Result<()> {
    let replace = || {
        let folder = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut draft =
            tempfile::Builder::new().make_in(folder, |draft| fs::File::create_new(draft))?;
        if let Some(old) = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file) {
            if old.permissions().readonly() {
                return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
            }
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.write_all(text.as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist(path).map(drop).map_err(io::Error::from)
    };
    replace().with_context(|| {
        format!("cannot write {} (check its permissions and the free space)", path.display())
    })
}
