//! A Hermes home, and Hermes's own command on it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::plugin::Plugin;
use super::profiles;
use crate::install::{Format, NAME, UserFile, shell_word};

pub struct Home {
    pub path: PathBuf,
}

/// What `config.yaml` says about us.
pub struct Wiring {
    pub is_enabled: bool,
    /// That wins.
    pub is_disabled: bool,
    pub has_server: bool,
}

impl Home {
    /// `explicit`, or else the home that a plain `hermes` uses. It need not exist.
    pub fn resolve(explicit: Option<&Path>) -> Result<Self> {
        profiles::resolve(explicit).map(|path| Self { path })
    }

    pub fn profile(&self) -> Option<&str> {
        profiles::profile_name(&self.path)
    }

    pub fn plugin(&self) -> Plugin {
        Plugin { folder: self.path.join("plugins").join(NAME) }
    }

    /// Whether Hermes has been run here. Elsewhere, its command would make a half-empty home.
    pub fn is_set_up(&self) -> bool {
        ["config.yaml", ".env", "state.db"].iter().any(|file| self.path.join(file).exists())
    }

    pub fn config_file(&self) -> UserFile {
        UserFile::own(self.path.join("config.yaml"))
    }

    pub fn wiring(&self) -> Result<Wiring> {
        let config = Format::Yaml.load(&self.config_file().path)?;
        let plugins = |list: &str| config["plugins"][list].as_array().into_iter().flatten();
        Ok(Wiring {
            is_enabled: plugins("enabled").any(|it| it == NAME),
            is_disabled: plugins("disabled").any(|it| it == NAME),
            has_server: config["mcp_servers"][NAME].is_object(),
        })
    }

    /// Whether [`run`](Self::run) can be used.
    pub fn can_run(&self) -> bool {
        self.is_set_up() && which::which("hermes").is_ok()
    }

    /// Runs `hermes ARGS` on this home, and gives what it prints.
    pub fn run(&self, args: &[&str]) -> Result<String> {
        let run = || {
            let output = Command::new(which::which("hermes")?)
                .args(self.profile_flag())
                .args(args)
                .env("HERMES_HOME", &self.path)
                .stdin(Stdio::null())
                .output()?;
            let printed = String::from_utf8_lossy(&output.stdout).into_owned();
            let said = format!("{printed}\n{}", String::from_utf8_lossy(&output.stderr));
            ensure!(
                output.status.success(),
                "{}",
                said.trim().lines().last().unwrap_or("no output")
            );
            Ok(printed)
        };
        run().with_context(|| format!("`{}` failed", self.command_line(args)))
    }

    /// The same command, for the user to run.
    pub fn command_line(&self, args: &[&str]) -> String {
        let is_usual = Self::resolve(None).is_ok_and(|usual| usual.path == self.path);
        let mut words = vec!["hermes".to_owned()];
        if !is_usual {
            words.insert(0, format!("HERMES_HOME={}", shell_word(&self.path)));
            words.extend(self.profile_flag().iter().map(shell_word));
        }
        words.extend(args.iter().map(shell_word));
        words.join(" ")
    }

    /// In a root that selects a profile, Hermes would act on that profile.
    fn profile_flag(&self) -> &'static [&'static str] {
        if self.path.join("active_profile").exists() { &["-p", "default"] } else { &[] }
    }
}
