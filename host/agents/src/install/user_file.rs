//! A file that an installer may change, and where its links lead.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

#[derive(Clone, Deserialize, Serialize)]
pub struct UserFile {
    pub path: PathBuf,
    /// The folder that it came with, which may be a clone's.
    project: Option<PathBuf>,
}

impl UserFile {
    /// One that only the user can have put there, so that its links are followed anywhere.
    pub fn own(path: PathBuf) -> Self {
        Self { path, project: None }
    }

    /// One whose links may not leave the canonical folder `project`.
    pub fn in_project(project: &Path, path: &str) -> Self {
        Self { path: project.join(path), project: Some(project.to_owned()) }
    }

    /// The file that its links lead to, which need not exist.
    pub(super) fn real(&self) -> Result<PathBuf> {
        let existing = self.path.ancestors().find(|path| path.symlink_metadata().is_ok());
        let Some(existing) = existing else { return Ok(self.path.clone()) };
        let mut real = dunce::canonicalize(existing)
            .with_context(|| format!("{} is a broken link; remove it", existing.display()))?;
        real.extend(self.path.strip_prefix(existing)?);
        Ok(real)
    }

    pub(super) fn is_own(&self) -> bool {
        self.project.is_none()
    }

    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        self.path == other.path
            || self.real().is_ok_and(|real| other.real().is_ok_and(|it| it == real))
    }

    /// Fails unless it may be replaced.
    pub(super) fn check_writable(&self) -> Result<()> {
        let (real, shown) = (self.real()?, self.path.display());
        ensure!(
            self.project.as_ref().is_none_or(|project| real.starts_with(project)),
            "{shown} is linked to {}, outside the project; remove the link",
            real.display()
        );
        let is_read_only = real.metadata().is_ok_and(|found| found.permissions().readonly());
        ensure!(!is_read_only, "cannot write {shown}: it is read-only; change its permissions");
        Ok(())
    }

    /// The context for an error in what it says.
    pub fn mend(&self) -> String {
        format!("mend {} first", self.path.display())
    }
}
