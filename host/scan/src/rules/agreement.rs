//! How far the user has agreed to index ignored files. They are the user's own, so a config that
//! came with a clone or a pull cannot speak for them.

use std::path::Path;

use anyhow::Result;
use neuralmind_runtime::Project;
use neuralmind_runtime::git::{self, Checkout};

use super::config::Config;
use crate::notices::Notices;

const FILE: &str = "trusted-config.v1.json";

/// Agrees to the project's config as it is now, and gives the settings that this lets count.
pub fn trust_config(project: &Project) -> Result<Vec<&'static str>> {
    let (config, ..) = Config::read(project.root(), &Notices::default())?;
    record(project, &config)?;
    Ok(config.beyond(&Config::default()))
}

pub fn record(project: &Project, config: &Config) -> Result<()> {
    project.write_state(FILE, &format!("{}\n", serde_json::to_string(config)?))
}

/// What was last agreed to. A linked worktree starts with its main one's word.
pub fn agreed(project: &Project) -> Option<Config> {
    // A pull there may have brought a file that no build has set aside yet.
    let main = || project.home().read_state(FILE).filter(|_| project.committed_state().is_empty());
    serde_json::from_str(&project.read_state(FILE).or_else(main)?).ok()
}

/// Whether git tracks the project, but not its config `name`, which therefore did not come with it.
/// Without git, or before the first `git add`, the folder may be an unpacked archive.
pub fn is_users_own(root: &Path, name: &str) -> bool {
    // A pull writes the file first, and only then the index that lists it.
    if Checkout::around(root).is_none_or(|git| git.git_dir.join("index.lock").exists()) {
        return false;
    }
    let tracked = git::output(root, &["ls-files", "-z"]).unwrap_or_default();
    !tracked.is_empty()
        && !root.join(name).is_symlink()
        && !tracked.split(|&byte| byte == 0).any(|path| path.eq_ignore_ascii_case(name.as_bytes()))
}
