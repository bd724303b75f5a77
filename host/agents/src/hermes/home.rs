//! A Hermes home. Its `config.yaml` is read here, but only Hermes's own command changes it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use neuralmind_scan::yaml;

use super::plugin::Plugin;
use super::profiles;
use super::server::Server;
use crate::install::{NAME, read, shell_word};

pub struct Home {
    pub path: PathBuf,
}

/// What `config.yaml` says about us.
pub struct Wiring {
    /// Our place in `plugins.enabled`.
    pub enabled: Option<usize>,
    /// Our place in `plugins.disabled`, which wins.
    pub disabled: Option<usize>,
    /// Whether `plugins.entries` has settings for us.
    pub has_entry: bool,
    pub server: Option<Server>,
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

    pub fn wiring(&self) -> Result<Wiring> {
        let file = self.path.join("config.yaml");
        let text = read(&file)?.unwrap_or_default();
        let config = yaml::parse(&text)
            .with_context(|| format!("mend {} first: it is not valid YAML", file.display()))?;
        let plugins = &config["plugins"];
        let place = |list: &str| plugins[list].as_array()?.iter().position(|it| it == NAME);
        Ok(Wiring {
            enabled: place("enabled"),
            disabled: place("disabled"),
            has_entry: plugins["entries"].get(NAME).is_some(),
            server: Server::read(&config["mcp_servers"][NAME]),
        })
    }

    /// Whether [`run`](Self::run) can be used.
    pub fn can_run(&self) -> bool {
        self.is_set_up() && which::which("hermes").is_ok()
    }

    /// Runs `hermes ARGS` on this home with `answers` on its stdin, and gives what it prints.
    pub fn run(&self, args: &[&str], answers: &str) -> Result<String> {
        let run = || {
            let mut hermes = Command::new(which::which("hermes")?)
                .args(self.profile_flag())
                .args(args)
                .env("HERMES_HOME", &self.path)
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()?;
            // It may end without asking anything.
            let _ = hermes.stdin.take().map(|mut stdin| stdin.write_all(answers.as_bytes()));
            let output = hermes.wait_with_output()?;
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
