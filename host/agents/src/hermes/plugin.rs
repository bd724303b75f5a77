//! The plugin's folder in a Hermes home.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::install::{read, write};

const CONFIG: &str = "config.json";
const CONFIG_VERSION: u32 = 1;

/// In the order of writing, the skill first.
fn files() -> impl Iterator<Item = (&'static str, &'static str)> {
    [("SKILL.md", neuralmind_claude_plugin::SKILL)]
        .into_iter()
        .chain(neuralmind_hermes_plugin::FILES)
}

pub struct Plugin {
    pub folder: PathBuf,
}

/// `config.json`. The Python NeuralMind's has `project` too, and `python` in place of `binary`.
#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Config {
    version: u32,
    pub binary: Option<String>,
    pub project: Option<String>,
    pub rewind: bool,
    /// Whether the installer registered the MCP server, and so updates and removes it.
    pub mcp: bool,
}

impl Plugin {
    pub fn exists(&self) -> bool {
        self.folder.join("__init__.py").exists()
    }

    /// Whether `hermes plugins install` put it here: no installer's copy has either of these.
    pub fn belongs_to_hermes(&self) -> bool {
        self.exists() && [".git", "README.md"].iter().any(|name| self.folder.join(name).exists())
    }

    /// Whether it is this implementation's plugin, of any version, and not the Python NeuralMind's.
    pub fn is_ours(&self) -> bool {
        self.holds("__init__.py", |text| text.contains("from .host import"))
    }

    /// Whether it has the files that this binary would write.
    pub fn is_current(&self) -> bool {
        files().all(|(name, ours)| self.holds(name, |text| text == ours))
    }

    pub fn copy_files(&self) -> Result<()> {
        files().try_for_each(|(name, text)| write(&self.folder.join(name), text))
    }

    pub fn config(&self) -> Result<Config> {
        let file = self.folder.join(CONFIG);
        let Some(text) = read(&file)? else { return Ok(Config::default()) };
        serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .with_context(|| format!("mend or delete {} first", file.display()))
    }

    pub fn configure(&self, config: Config) -> Result<()> {
        let json = serde_json::to_string_pretty(&Config { version: CONFIG_VERSION, ..config })?;
        write(&self.folder.join(CONFIG), &format!("{json}\n"))
    }

    /// Removes the folder, or a link in its place but never what that points to.
    pub fn remove(&self) -> Result<()> {
        fs::remove_dir_all(&self.folder)
            .with_context(|| format!("cannot remove {}", self.folder.display()))
    }

    fn holds(&self, name: impl AsRef<Path>, test: impl Fn(&str) -> bool) -> bool {
        fs::read_to_string(self.folder.join(name)).is_ok_and(|text| test(&text))
    }
}
