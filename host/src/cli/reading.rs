//! Opens a project for a command that only reads, and says why its answer may be incomplete.

use std::path::Path;

use anyhow::Result;
use neuralmind_agents::restrict;
use neuralmind_memory::privacy::Restricted;
use neuralmind_memory::reading::Reading;
use neuralmind_memory::safekeeping;
use neuralmind_runtime::Project;

use super::output;

/// The project that `path` is in, refreshed if it can be.
pub fn fresh(path: &Path) -> Result<Project> {
    Ok(told(begin(path)?).project)
}

/// Like [`fresh`], for an answer that comes from git's history.
pub fn with_history(path: &Path) -> Result<Project> {
    Ok(told(begin(path)?.of_history()).project)
}

/// `project` as it is, without what may not be shown.
pub fn restricted(project: &Project) -> Project {
    let Restricted { project, faults } = restrict::for_command(project).by_exclusions();
    faults.iter().for_each(|fault| output::note(format_args!("{fault:#}")));
    project
}

pub fn begin(path: &Path) -> Result<Reading> {
    Reading::begin(restrict::for_command(&open(path)?))
}

/// The project that `path` is in. Opening it may set files aside, which the user is told.
pub fn open(path: &Path) -> Result<Project> {
    let project = Project::open(path)?;
    safekeeping::untold(&project).into_iter().for_each(output::note);
    Ok(project)
}

pub fn told(reading: Reading) -> Reading {
    reading.notes.iter().for_each(output::note);
    reading
}
