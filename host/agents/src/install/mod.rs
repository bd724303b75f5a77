//! What the agents' installers share: every change to a file of the user's goes through [`Edits`].

mod edits;
pub mod hook_file;
pub mod hook_line;
mod json_text;
mod part;
mod receipt;
pub mod server;
mod toml_text;
mod user_file;
pub(crate) mod yaml_text;

use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use neuralmind_runtime::atomic::{self, Owner};

pub use self::edits::{Change, Edits, Verb};
pub use self::part::{Format, Part};
pub use self::receipt::Receipt;
pub use self::user_file::UserFile;

/// The command's name, and the name of our plugin and MCP server in each agent.
pub const NAME: &str = "neuralmind";

/// Marks a file that is wholly ours. Without it, a file in the same place is the user's.
pub const MARK: &str = "Managed by `neuralmind init`";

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

/// The problem when `place` names a `program` for which [`is_this_binary`] does not hold.
pub(crate) fn runs_stranger(place: impl Display, program: &str) -> String {
    format!("{place} runs `{program}`, which is not this binary")
}

/// The folder that `variable` names, or else `usual` in the user's home.
pub(crate) fn folder_in_home(variable: &str, usual: &str) -> Result<PathBuf> {
    let named = env::var_os(variable).filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let folder = named.or_else(|| Some(env::home_dir()?.join(usual)));
    let folder = folder.with_context(|| format!("cannot find your home folder; set {variable}"))?;
    Ok(std::path::absolute(folder)?)
}

/// The fix for an `agent` that is not wired as it should be, in the project at `root`.
pub(crate) fn rewire(agent: &str, root: &Path) -> String {
    format!("run `{NAME} init {} --agent {agent}`", shell_word(root))
}

/// Puts the skill among an agent's own, in `folder`.
pub(crate) fn add_skill(folder: &Path, edits: &mut Edits) -> Result<()> {
    let skill = neuralmind_claude_plugin::SKILL;
    let text = format!("{skill}\n<!-- {MARK}. Delete this line to keep your own changes. -->\n");
    edits.put(&skill_file(folder), "the skill", &text)
}

pub(crate) fn remove_skill(folder: &Path, edits: &mut Edits) -> Result<()> {
    edits.take_out(&UserFile::own(skill_file(folder)), &Part::Whole, "the skill")
}

fn skill_file(folder: &Path) -> PathBuf {
    folder.join("skills").join(NAME).join("SKILL.md")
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
    write_as(path, text, Owner::User)
}

fn write_as(path: &Path, text: &str, owner: Owner) -> Result<()> {
    let replace = || {
        if fs::symlink_metadata(path).is_ok_and(|old| old.is_file() && old.permissions().readonly())
        {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
        }
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        atomic::replace(path, text, owner)
    };
    replace().with_context(|| atomic::cannot_write(path))
}
