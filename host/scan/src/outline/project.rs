//! Makes a parser follow a project's `languages` setting.

use std::path::{Path, PathBuf};

use neuralmind_common::languages::Language;

use super::Parser;
use crate::language_map::LanguageMap;
use crate::rules;

impl Parser {
    /// One that follows the `languages` setting of the project at `root`. This is cheap too: the
    /// setting is read, once, when the first file is outlined.
    pub fn for_project(root: &Path) -> Self {
        Self::new().in_project(root)
    }

    /// This one, as [`for_project`](Self::for_project) would make it.
    #[doc(hidden)]
    pub fn in_project(mut self, root: &Path) -> Self {
        self.languages.unread = Some(root.to_owned());
        self
    }
}

/// The setting, read when it is first needed.
#[derive(Default)]
pub struct Languages {
    /// The project's root, until then.
    unread: Option<PathBuf>,
    map: LanguageMap,
}

impl Languages {
    /// The language that the project gives the file at `path`.
    pub fn of(&mut self, path: &str) -> Option<&'static Language> {
        if let Some(root) = self.unread.take() {
            self.map = rules::languages(&root);
        }
        self.map.language_of(path)
    }
}
