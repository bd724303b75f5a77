//! What a program needs to keep a debug log in the project that it serves.

use std::sync::OnceLock;

use super::Project;

static FIRST: OnceLock<Project> = OnceLock::new();

/// The first project that was opened while the log was on.
pub fn first_project() -> Option<&'static Project> {
    FIRST.get()
}

pub(super) fn follow(project: &Project) {
    if log::max_level() != log::LevelFilter::Off && FIRST.set(project.clone()).is_ok() {
        log::debug!("version {} in {}", env!("CARGO_PKG_VERSION"), project.root().display());
    }
}
