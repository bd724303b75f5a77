//! A project: a folder, and the `.neuralmind/` in it.

mod trust;
mod worktree;

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

pub use trust::Claim;

use crate::git::Checkout;
use crate::sandbox::{Limits, Sandbox};
use crate::wit::types::{Request, Sender, Session};
use crate::{clock, platform, settings};

/// The folder that holds all that is stored for a project.
pub const STATE_DIR: &str = ".neuralmind";

/// A project whose `.neuralmind/` this user's build has stamped.
#[derive(Clone, Debug)]
pub struct Project {
    root: PathBuf,
    checkout: Option<Checkout>,
}

impl Project {
    /// The built project that `path` is in.
    ///
    /// # Errors
    /// Says how to build one if there is none.
    pub fn open(path: &Path) -> Result<Self> {
        let path = existing_dir(path)?;
        Self::locate(&path, None).with_context(|| {
            format!(
                "{} is not in a built project; run `neuralmind build` in its root",
                path.display()
            )
        })
    }

    /// The project to serve from `start`: [`find`](Self::find)'s, or a linked worktree of a built
    /// one. Files that a pull has put in its `.neuralmind/` are set aside first.
    pub fn locate(start: &Path, launch_dir: Option<&Path>) -> Option<Self> {
        let project = worktree::find_or_make(start, launch_dir)?;
        if crate::build::git_has_moved(&project) && !project.committed_state().is_empty() {
            trust::claim(&project, false).ok()?;
        }
        Some(project)
    }

    /// The nearest built project at or above `start`. The search ends at the top of a repository,
    /// so that a clone is not served as the folder it sits in, unless it is below `launch_dir`.
    pub fn find(start: &Path, launch_dir: Option<&Path>) -> Option<Self> {
        let start = dunce::canonicalize(start).ok()?;
        let launch_dir = launch_dir.and_then(|dir| dunce::canonicalize(dir).ok());
        for folder in start.ancestors() {
            if trust::is_stamped(folder) {
                return Some(Self::at(folder));
            }
            let below_launch =
                launch_dir.as_ref().is_some_and(|dir| folder != dir && folder.starts_with(dir));
            if Checkout::at(folder)
                .is_some_and(|checkout| !checkout.is_submodule() && !below_launch)
            {
                break;
            }
        }
        None
    }

    /// Makes `root` a project, or opens it if it is one. What a clone may have brought along in
    /// `.neuralmind/` is set aside, unless `adopt` vouches for it.
    pub fn claim(root: &Path, adopt: bool) -> Result<(Self, Claim)> {
        let project = Self::at(&existing_dir(root)?);
        let claim = trust::claim(&project, adopt)?;
        Ok((project, claim))
    }

    fn at(root: &Path) -> Self {
        Self { root: root.to_owned(), checkout: Checkout::around(root) }
    }

    /// Its folder, as a canonical path.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Its `.neuralmind/`.
    pub fn state_dir(&self) -> PathBuf {
        self.root.join(STATE_DIR)
    }

    pub(crate) fn checkout(&self) -> Option<&Checkout> {
        self.checkout.as_ref()
    }

    /// Starts a guest on this project's `.neuralmind/`.
    pub fn sandbox(&self, limits: Limits) -> Result<Sandbox> {
        Sandbox::start(Some(&self.state_dir()), limits)
    }

    /// A request made now, under the environment's settings. An empty `session` records nothing.
    pub fn request(&self, session: &str, sender: Option<Sender>) -> Request {
        let branch = self.checkout().and_then(Checkout::branch);
        Request {
            session: Session { id: session.to_owned(), sender, branch },
            now: clock::now(),
            settings: settings::from_env(),
        }
    }

    /// The absolute `path` as the component spells it, if it is inside the project and is not our
    /// own state or git's. The file need not exist.
    pub fn relative(&self, path: &Path) -> Option<String> {
        let existing = path.ancestors().find_map(|folder| {
            Some(dunce::canonicalize(folder).ok()?.join(path.strip_prefix(folder).ok()?))
        })?;
        let parts = existing.strip_prefix(&self.root).ok()?.components().map(|part| match part {
            Component::Normal(name) if name != STATE_DIR && name != ".git" => name.to_str(),
            _ => None,
        });
        let relative = parts.collect::<Option<Vec<_>>>()?.join("/");
        is_plain_path(&relative).then_some(relative)
    }

    /// Waits for the lock called `name`, and holds it until the file is dropped.
    pub fn lock(&self, name: &str) -> Result<File> {
        let file = self.lock_file(name)?;
        file.lock().with_context(|| format!("cannot lock {STATE_DIR}/{name}.lock"))?;
        Ok(file)
    }

    /// Like [`lock`](Self::lock), but gives none if it is held.
    pub fn try_lock(&self, name: &str) -> Result<Option<File>> {
        let file = self.lock_file(name)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => {
                Err(cause).with_context(|| format!("cannot lock {STATE_DIR}/{name}.lock"))
            }
        }
    }

    fn lock_file(&self, name: &str) -> Result<File> {
        let path = self.state_dir().join(format!("{name}.lock"));
        let file = platform::no_follow().write(true).create(true).open(&path);
        file.with_context(|| format!("cannot open {}", path.display()))
    }

    /// One of the host's own files, directly in `.neuralmind/`; none if it cannot be read.
    pub(crate) fn read_state(&self, name: &str) -> Option<String> {
        read_text(&self.state_dir().join(name)).ok()
    }

    /// Replaces one of the host's own files atomically.
    pub(crate) fn write_state(&self, name: &str, text: &str) -> Result<()> {
        let path = self.state_dir().join(name);
        let write = || {
            let mut draft =
                tempfile::Builder::new().suffix(".tmp").tempfile_in(self.state_dir())?;
            draft.write_all(text.as_bytes())?;
            draft.persist(&path).map(drop).map_err(io::Error::from)
        };
        write().with_context(|| cannot_write(&path))
    }

    /// Adds to one of the host's own files in one write, and gives its new size.
    pub(crate) fn append_state(&self, name: &str, text: &str) -> Result<u64> {
        let path = self.state_dir().join(name);
        let append = || {
            let mut file = platform::no_follow().append(true).create(true).open(&path)?;
            file.write_all(text.as_bytes())?;
            io::Result::Ok(file.metadata()?.len())
        };
        append().with_context(|| cannot_write(&path))
    }
}

/// Whether the canonical path `folder` is the home folder or above it, and so is no project unless
/// the user insists.
pub(crate) fn is_too_wide(folder: &Path) -> bool {
    let home = std::env::home_dir().and_then(|home| dunce::canonicalize(home).ok());
    folder.parent().is_none() || home.is_some_and(|home| home.starts_with(folder))
}

/// Whether the component takes `path`: see `path` in `wit/types.wit`.
pub(crate) fn is_plain_path(path: &str) -> bool {
    !path.contains(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'))
        && path.split('/').all(|part| !matches!(part, "" | "." | ".."))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {} (check the disk's free space and permissions)", path.display())
}

fn read_text(path: &Path) -> io::Result<String> {
    /// Far above any of the host's files, one of which is read before the folder is trusted.
    const MAX_BYTES: u64 = 16 << 20;
    let mut bytes = Vec::new();
    platform::no_follow().read(true).open(path)?.take(MAX_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

pub(crate) fn existing_dir(path: &Path) -> Result<PathBuf> {
    let Ok(folder) = dunce::canonicalize(path) else {
        bail!("{} does not exist; give the path of a project's folder", path.display());
    };
    let is_dir = fs::metadata(&folder).is_ok_and(|metadata| metadata.is_dir());
    ensure!(is_dir, "{} is not a folder; give the path of a project's folder", path.display());
    Ok(folder)
}
