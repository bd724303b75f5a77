//! Which paths under a Hermes home are recorded, judged by name alone.

use std::path::Path;

use anyhow::ensure;
use serde::{Deserialize, Serialize};

use crate::platform;
use crate::text::{UserError, matches_any, one_line, shell_word};
use crate::tree::{self, Change, Id, Tree, is_within};

pub const MEMORIES: &str = "memories";
pub const MEMORY: &str = "memories/MEMORY.md";
pub const USER: &str = "memories/USER.md";
pub const SOUL: &str = "SOUL.md";
pub const SKILLS: &str = "skills";

/// Starts the name of a file that a restore has not yet moved into place.
pub const TEMPORARY_PREFIX: &str = ".rewind-tmp-";

/// Hermes's own records directly under `skills/`. They change on every use of a skill, and
/// `.hub` holds quarantined skills, which must never become restorable.
const BOOKKEEPING: &[&str] = &[
    ".hub",
    ".locks",
    ".usage.json*",
    ".usage_*.tmp",
    ".curator_*",
    ".bundled_manifest*",
    ".termux_bundled_sync_stamp",
];

const SECRETS_AND_DATABASES: &[&str] = &[
    ".env",
    ".env.*",
    "auth.json",
    "credentials*.json",
    "id_rsa*",
    "id_dsa*",
    "id_ecdsa*",
    "id_ed25519*",
    "*.pem",
    "*.key",
    "*.crt",
    "*.cer",
    "*.p12",
    "*.pfx",
    "*.jks",
    "*.keystore",
    "*.db",
    "*.db-wal",
    "*.db-shm",
    "*.db-journal",
    "*.sqlite*",
];

const CACHES_AND_TOOLING: &[&str] = &[
    ".git",
    "__pycache__",
    "node_modules",
    ".venv",
    "venv",
    ".cache",
    ".mypy_cache",
    ".pytest_cache",
    ".ruff_cache",
    ".tox",
    ".nox",
    ".ds_store",
    "thumbs.db",
];

/// The settings that decide what is recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rules {
    pub track_skills: bool,
    pub track_soul: bool,
    pub max_file_kb: u64,
}

impl Default for Rules {
    fn default() -> Self {
        Self { track_skills: true, track_soul: true, max_file_kb: 1024 }
    }
}

impl Rules {
    /// Whether a file at `path` is recorded, and so may be restored.
    pub fn tracks(&self, path: &str) -> bool {
        let below_root = tree::parents(path).skip(1);
        below_root.chain([path]).all(|path| self.admits(path))
    }

    /// Like `tracks`, for a walk that has already admitted the directories above `path`.
    pub fn admits(&self, path: &str) -> bool {
        match path.rsplit_once('/') {
            Some((parent, name)) if is_within(parent, SKILLS) => {
                self.track_skills && is_skill_content(name, parent == SKILLS)
            }
            _ => is_memory_file(path) || (path == SOUL && self.track_soul),
        }
    }

    pub fn fits(&self, bytes: u64) -> bool {
        bytes <= self.max_file_kb.saturating_mul(1024)
    }
}

pub fn is_memory_file(path: &str) -> bool {
    path == MEMORY || path == USER
}

fn is_skill_content(name: &str, at_top: bool) -> bool {
    let name = name.to_ascii_lowercase();
    let among = |patterns: &[&str]| matches_any(patterns, &name);
    !(matches!(name.as_str(), "" | "." | "..")
        || name.contains(platform::RESERVED_IN_NAMES)
        || name.starts_with(TEMPORARY_PREFIX)
        || among(SECRETS_AND_DATABASES)
        || CACHES_AND_TOOLING.contains(&name.as_str())
        || (at_top && among(BOOKKEEPING)))
}

/// The file or directory that a command is about; by default, everything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Target(Option<String>);

impl Target {
    /// Takes a shortcut, or a path from `home` or inside it.
    pub fn parse(word: Option<&str>, home: &Path) -> Result<Self, UserError> {
        let Some(word) = word else {
            return Ok(Self::default());
        };
        let relative =
            Path::new(word).strip_prefix(home).ok().and_then(Path::to_str).unwrap_or(word);
        let relative = relative.replace(std::path::MAIN_SEPARATOR, "/");
        let path = relative.trim_start_matches("./").trim_end_matches('/');
        let path = match path.to_ascii_lowercase().as_str() {
            "memory" | "memory.md" => MEMORY,
            "user" | "user.md" => USER,
            "soul" | "soul.md" => SOUL,
            _ => path,
        };
        if path == SKILLS || path == MEMORIES || Rules::default().tracks(path) {
            return Ok(Self::at(path));
        }
        Err(UserError(format!(
            "{word:?} is not something that the history records; use memory, user, soul or skills/<path>"
        )))
    }

    pub fn at(path: &str) -> Self {
        Self(Some(path.to_owned()))
    }

    /// The narrowest target that holds all of `changes`.
    pub fn around(changes: &[Change]) -> Self {
        let first = changes.first().map(|change| change.path.as_str());
        let mut outwards =
            first.into_iter().chain(first.into_iter().flat_map(|path| tree::parents(path).rev()));
        let holds_all = |path: &&str| changes.iter().all(|change| is_within(&change.path, path));
        outwards.find(holds_all).map(Self::at).unwrap_or_default()
    }

    pub fn path(&self) -> Option<&str> {
        self.0.as_deref()
    }

    pub fn contains(&self, path: &str) -> bool {
        self.path().is_none_or(|target| is_within(path, target))
    }

    /// The files of `tree` that it contains.
    pub fn select(&self, tree: &Tree) -> Tree {
        let inside = tree.iter().filter(|(path, _)| self.contains(path));
        inside.map(|(path, file)| (path.clone(), file.clone())).collect()
    }

    /// Catches a mistyped path, which would otherwise look unchanged since `version`.
    pub fn ensure_exists(&self, now: &Tree, then: &Tree, version: &Id) -> anyhow::Result<()> {
        ensure!(
            self.path().is_none() || now.keys().chain(then.keys()).any(|path| self.contains(path)),
            "{} exists neither now nor in version {}; `log` lists the recorded paths",
            one_line(self.name()),
            version.short()
        );
        Ok(())
    }

    pub fn name(&self) -> &str {
        self.path().unwrap_or("everything")
    }

    /// The end of a command line that names this target, with its leading space.
    pub fn as_argument(&self) -> String {
        self.path().map(|path| format!(" {}", shell_word(path))).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn targets_take_shortcuts_and_the_usual_spellings() {
        for (word, path) in [
            ("memory", MEMORY),
            ("USER.md", USER),
            ("soul", SOUL),
            ("./skills/a/b/", "skills/a/b"),
            ("/hermes/skills/.archive/a", "skills/.archive/a"),
        ] {
            assert_eq!(Target::parse(Some(word), Path::new("/hermes")).unwrap(), Target::at(path));
        }
    }

    #[test]
    fn targets_outside_the_tracked_paths_are_refused() {
        for word in [
            "",
            ".",
            "config.yaml",
            "/skills/a",
            "skills/../.env",
            "skills/.hub/x",
            "skills/a/.env",
            "skillset",
        ] {
            assert!(Target::parse(Some(word), Path::new("/hermes")).is_err(), "{word}");
        }
    }

    #[test]
    fn a_target_does_not_contain_a_longer_name() {
        assert!(Target::at("skills/a").contains("skills/a/SKILL.md"));
        assert!(!Target::at("skills/a").contains("skills/ab/SKILL.md"));
    }
}
