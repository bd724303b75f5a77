//! Puts the two shims where fleet hooks already call reflect's, with a skill beside them.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use neuralmind_runtime::platform;
use serde_json::{Value, json};

use super::breadcrumb;
use crate::install::{Edits, Journal, NAME, Verb, binary, utf8, write};

const SHIM: &str = include_str!("shim.py");
const SKILL: &str = include_str!("SKILL.md");

const CONFIG: &str = "shim/neuralmind.json";
const CONFIG_VERSION: u32 = 1;
const SHIMS: [&str; 2] = ["shim/pre_llm_recall.py", "shim/post_llm_capture.py"];
const SKILL_FILE: &str = "SKILL.md";

/// A file is ours if it has one of these lines.
const MARKS: [&str; 3] =
    ["managed_by: neuralmind", "# managed_by: neuralmind", r#""managed_by": "neuralmind","#];

/// The kind of place that such a folder is in the receipt.
const FOLDERS: &str = "fleet";

/// reflect's folder among Hermes's skills.
pub struct Installation {
    folder: PathBuf,
}

impl Installation {
    /// `home` is a user's home folder, as for reflect's installer, or else a Hermes home itself.
    pub fn at(home: Option<&Path>) -> Result<Self> {
        let Some(home) = home else {
            let home = env::home_dir().context("cannot find your home folder; pass --home")?;
            return Ok(Self::within(&home.join(".hermes")));
        };
        let home = std::path::absolute(home).context("--home must name a folder")?;
        let nested = home.join(".hermes");
        let is_hermes_home = home.ends_with(".hermes")
            || !nested.is_dir()
                && ["config.yaml", "skills"].iter().any(|name| home.join(name).exists());
        Ok(Self::within(if is_hermes_home { &home } else { &nested }))
    }

    fn within(hermes_home: &Path) -> Self {
        Self { folder: hermes_home.join("skills").join("reflect") }
    }

    pub fn shim_dir(&self) -> PathBuf {
        self.folder.join("shim")
    }

    /// Whether both shims are there, and are ours.
    pub fn exists(&self) -> bool {
        SHIMS.iter().all(|name| is_ours(&self.folder.join(name)))
    }

    /// The project that the shims were installed for.
    pub fn pin(&self) -> Option<PathBuf> {
        let config: Value =
            serde_json::from_slice(&fs::read(self.folder.join(CONFIG)).ok()?).ok()?;
        config["project"].as_str().map(PathBuf::from)
    }

    /// Writes all the files or, if one that is not ours is in the way without `force`, none.
    pub fn install(
        &self,
        pin: Option<&Path>,
        force: bool,
        dry_run: bool,
        journal: &mut Journal,
    ) -> Result<()> {
        let config = json!({
            "managed_by": NAME,
            "version": CONFIG_VERSION,
            "binary": binary()?,
            "project": pin.map(utf8).transpose()?,
        });
        let config = format!("{config:#}\n");
        let files = [(CONFIG, &*config), (SHIMS[0], SHIM), (SHIMS[1], SHIM), (SKILL_FILE, SKILL)]
            .map(|(name, text)| (self.folder.join(name), text));
        let foreign: Vec<_> =
            files.iter().map(|(path, _)| path).filter(|path| is_foreign(path)).collect();
        ensure!(
            force || foreign.is_empty(),
            "neuralmind does not manage {}; pass --force to replace what is there, and keep a copy",
            foreign.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ")
        );
        let verb = |done: &'static str, planned: &'static str| if dry_run { planned } else { done };
        for path in foreign {
            let copy = (1..)
                .map(|number| copy_of(path, number))
                .find(|copy| !is_there(copy))
                .unwrap_or_default();
            if !dry_run {
                rename(path, &copy)?;
            }
            journal.steps.push(format!(
                "{} {} to {}",
                verb("Moved", "Would move"),
                path.display(),
                copy.display()
            ));
        }
        for (path, text) in files {
            let is_current = fs::read(&path).is_ok_and(|found| found == text.as_bytes());
            if !dry_run && !is_current {
                write(&path, text)?;
            }
            if !dry_run && text == SHIM {
                platform::make_executable(&path)
                    .with_context(|| format!("cannot make {} executable", path.display()))?;
            }
            let verb = if is_current { "Kept" } else { verb("Wrote", "Would write") };
            journal.steps.push(format!("{verb} {}", path.display()));
        }
        Ok(())
    }

    /// Has the receipt list it, or no longer, so that `neuralmind uninstall` finds it in any home.
    pub fn list(&self, is_listed: bool) -> Result<()> {
        Edits::real(None).map(|mut edits| edits.list_place(FOLDERS, &self.folder, is_listed))
    }

    /// Uninstalls the usual one, and those that the receipt lists.
    pub fn uninstall_all(edits: &mut Edits) -> Result<()> {
        let mut folders = edits.places(FOLDERS);
        folders.extend(Self::at(None).map(|it| it.folder).ok().filter(|it| !folders.contains(it)));
        for shims in folders.into_iter().map(|folder| Self { folder }) {
            if is_ours(&shims.folder.join(CONFIG)) {
                let remove = || shims.uninstall(false, &mut Journal::default());
                edits.act(Verb::Remove, "the shims", &shims.folder, remove)?;
            }
            edits.list_place(FOLDERS, &shims.folder, false);
        }
        Ok(())
    }

    /// Removes our files, and puts back what they replaced.
    pub fn uninstall(&self, dry_run: bool, journal: &mut Journal) -> Result<()> {
        let paths = [SHIMS[0], SHIMS[1], SKILL_FILE, CONFIG].map(|name| self.folder.join(name));
        for path in paths.iter().filter(|path| is_ours(path)) {
            let latest =
                (1..).map(|number| copy_of(path, number)).take_while(|copy| is_there(copy)).last();
            let verb = match (latest, dry_run) {
                (Some(_), true) => "Would restore",
                (None, true) => "Would remove",
                (Some(copy), false) => rename(&copy, path).map(|()| "Restored")?,
                (None, false) => fs::remove_file(path).map(|()| "Removed").with_context(|| {
                    format!("cannot remove {} (check its permissions)", path.display())
                })?,
            };
            journal.steps.push(format!("{verb} {}", path.display()));
        }
        if journal.steps.is_empty() {
            journal.steps.push(format!("Nothing of neuralmind's is in {}", self.folder.display()));
        } else if !dry_run {
            // Each fails, as it should, unless there is nothing else to keep.
            let _ = fs::remove_file(self.shim_dir().join(breadcrumb::FILE));
            let _ = fs::remove_dir(self.shim_dir()).and_then(|()| fs::remove_dir(&self.folder));
        }
        Ok(())
    }
}

fn is_there(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn is_ours(path: &Path) -> bool {
    let has_mark = |text: String| text.lines().any(|line| MARKS.contains(&line.trim()));
    path.symlink_metadata().is_ok_and(|found| found.is_file())
        && fs::read_to_string(path).is_ok_and(has_mark)
}

fn is_foreign(path: &Path) -> bool {
    is_there(path) && !is_ours(path)
}

fn copy_of(path: &Path, number: u32) -> PathBuf {
    path.with_added_extension(format!("replaced-{number}"))
}

fn rename(from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to)
        .with_context(|| format!("cannot move {} (check its permissions)", from.display()))
}
