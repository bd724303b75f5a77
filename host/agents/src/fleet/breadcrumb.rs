//! `last-event.json`: a shim's latest failure, since its exit code may not tell.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use neuralmind_runtime::{Limits, Project, Sandbox, clock};
use serde::{Deserialize, Serialize};

use super::{Installation, mirror};

pub(super) const FILE: &str = "last-event.json";

#[derive(Deserialize, Serialize)]
pub struct LastEvent {
    pub hook: String,
    pub kind: String,
    pub detail: String,
    pub ts: f64,
}

impl fmt::Display for LastEvent {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = clock::iso(self.ts);
        write!(out, "{} at {time}: {}", self.hook, self.detail)
    }
}

/// Writes it wherever it can. A failure to do so has nowhere to go but standard error.
pub fn leave(home: Option<&Path>, project: Option<&Project>, hook: &str, kind: &str, detail: &str) {
    let event = Sandbox::start(None, Limits::for_hook())
        .and_then(|mut sandbox| sandbox.fleet().breadcrumb(hook, kind, detail, clock::now()));
    let event = event.unwrap_or_else(|cause| format!("{cause:#}\n"));
    for folder in own_folder(home, project).into_iter().chain(mirror::state_dir()) {
        let _ = mirror::replace(&folder.join(FILE), event.as_bytes());
    }
    let _ = io::stderr().write_all(event.as_bytes());
}

/// The latest failure of the shims that serve `project`.
pub fn last_event(home: Option<&Path>, project: Option<&Project>) -> Option<LastEvent> {
    let folders = [own_folder(home, project), own_folder(home, None)].into_iter().flatten();
    let events = folders
        .filter_map(|folder| serde_json::from_slice(&fs::read(folder.join(FILE)).ok()?).ok());
    events.max_by(|a: &LastEvent, b| a.ts.total_cmp(&b.ts))
}

/// Without a project it goes beside the shims: making reflect's folder would turn the mirror on.
fn own_folder(home: Option<&Path>, project: Option<&Project>) -> Option<PathBuf> {
    let beside_shims =
        || Installation::at(home).ok().filter(Installation::exists).map(|it| it.shim_dir());
    project.map(Project::state_dir).or_else(beside_shims)
}
