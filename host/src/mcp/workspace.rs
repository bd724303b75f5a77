//! Which projects the server may read, and which it may build.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use neuralmind_memory::worktrees;
use neuralmind_runtime::Project;
use neuralmind_runtime::paths::{existing_dir, expand_home, is_too_wide};

/// The folder that the server was started for.
pub struct Workspace {
    folder: PathBuf,
}

impl Workspace {
    pub fn around(folder: &Path) -> Result<Self> {
        let folder = existing_dir(folder)?;
        Ok(Self { folder })
    }

    /// The same, in the worktree that has `cwd`, if that is another one of its repository.
    pub fn seen_from(&self, cwd: Option<PathBuf>) -> Self {
        let twin = cwd.and_then(|cwd| worktrees::twin(&self.folder, &cwd));
        Self { folder: twin.unwrap_or_else(|| self.folder.clone()) }
    }

    /// Where a tool's `project_path` points. An empty one is the server's own folder.
    pub fn locate(&self, project_path: &str) -> PathBuf {
        self.folder.join(expand_home(project_path))
    }

    /// The built project at `project_path`.
    pub fn project(&self, project_path: &str) -> Result<Project> {
        let project = Project::open(&self.locate(project_path));
        Ok(project.map_err(|cause| Refusal::ProjectNotFound(format!("{cause:#}")))?)
    }

    /// The root of the project to build for `project_path`. A model chooses that argument, so it
    /// must not be able to index, and then read, whatever the user can.
    pub fn buildable(&self, project_path: &str) -> Result<PathBuf> {
        let root_of = |folder: &Path| {
            Project::find(folder, None).map_or_else(|| folder.to_owned(), |it| it.root().to_owned())
        };
        let asked = Self::around(&self.locate(project_path))
            .map_err(|cause| Refusal::ProjectNotFound(format!("{cause:#}")))?;
        let (root, own) = (root_of(&asked.folder), root_of(&self.folder));
        // Desktop clients start their servers in `/` or the home folder, which are no project.
        ensure!(
            !is_too_wide(&own) && root.starts_with(&own),
            Refusal::InvalidRequest(format!(
                "this server only builds the project that it was started for; ask the user to run \
                 `neuralmind build` in {}",
                root.display()
            ))
        );
        let is_built = Project::find(&root, None).is_some();
        if let Some(reason) = neuralmind_scan::unlike_a_project(&root).filter(|_| !is_built) {
            bail!(Refusal::InvalidRequest(format!(
                "{reason}; give one as project_path, or ask the user to run `neuralmind build` there"
            )));
        }
        Ok(root)
    }
}

/// A failure that has a code of its own.
#[derive(Debug)]
pub enum Refusal {
    InvalidRequest(String),
    ProjectNotFound(String),
}

impl Refusal {
    pub fn code(&self) -> &'static str {
        match self {
            Self::InvalidRequest(_) => "invalid_request",
            Self::ProjectNotFound(_) => "project_not_found",
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (Self::InvalidRequest(message) | Self::ProjectNotFound(message)) = self;
        out.write_str(message)
    }
}

impl std::error::Error for Refusal {}
