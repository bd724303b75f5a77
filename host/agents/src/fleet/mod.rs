//! The edge towards fleet harnesses: reflect's envelopes, variables and folders stop here.

mod breadcrumb;
mod files;
mod installation;
pub mod mirror;
mod shim;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use neuralmind_runtime::paths::expand_home;
use neuralmind_runtime::{Project, settings};

pub use self::breadcrumb::{LastEvent, last_event};
pub use self::files::{Kind, gather};
pub use self::installation::Installation;
pub use self::shim::{Shim, has_backend, mode};

/// The folders in which the fleet's project is looked for, each with what names it.
pub struct Search(Vec<(&'static str, PathBuf)>);

impl Search {
    /// `home` is the one that the shims were installed for, and `cwd` is an envelope's.
    pub fn new(home: Option<&Path>, cwd: Option<&str>) -> Self {
        let places = [
            ("NEURALMIND_PROJECT", settings::get(settings::PROJECT).map(expand_home)),
            ("the pin", Installation::at(home).ok().and_then(|shims| shims.pin())),
            ("the envelope's cwd", cwd.filter(|cwd| !cwd.is_empty()).map(expand_home)),
            ("the current directory", env::current_dir().ok()),
        ];
        Self(places.into_iter().filter_map(|(origin, path)| Some((origin, path?))).collect())
    }

    /// The first that is built.
    pub fn project(&self) -> Result<Project> {
        self.0.iter().find_map(|(_, path)| Project::find(path, None)).ok_or_else(|| {
            anyhow!(
                "no project is built at {}; run `neuralmind build` in one, and pin it with \
                 `neuralmind fleet install PATH`",
                self.passed_over().join(" or ")
            )
        })
    }

    /// The places that come before the project, and are not built.
    pub fn passed_over(&self) -> Vec<String> {
        let unbuilt = self.0.iter().take_while(|(_, path)| Project::find(path, None).is_none());
        unbuilt.map(|(origin, path)| format!("{} ({origin})", path.display())).collect()
    }
}

/// The project that a command is about: the given one, or the one that the shims would use.
pub fn project(given: Option<&Path>) -> Result<Project> {
    given.map_or_else(|| Search::new(None, None).project(), Project::open)
}
