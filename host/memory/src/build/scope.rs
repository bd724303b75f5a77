//! Which kinds of file a project's index holds.

use anyhow::Result;
use clap::ValueEnum;
use neuralmind_common::languages::{Kind, Language};
use neuralmind_runtime::Project;

/// Remembers the choice for later builds and refreshes.
const FILE: &str = "scope";

/// Which files to index.
#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum)]
pub enum Scope {
    /// Every text file
    #[default]
    All,
    /// All but prose
    Code,
    /// Only prose: Markdown, reStructuredText and plain text
    #[value(alias = "content")]
    Docs,
}

impl Scope {
    /// `asked`, which is then remembered, or else the last choice.
    #[doc(hidden)]
    pub fn choose(project: &Project, asked: Option<Self>) -> Result<Self> {
        let last = project.read_state(FILE).and_then(|name| Self::from_str(&name, true).ok());
        let (last, chosen) = (last.unwrap_or_default(), asked.or(last).unwrap_or_default());
        if chosen != last {
            project.write_state(FILE, chosen.name())?;
        }
        Ok(chosen)
    }

    #[doc(hidden)]
    pub fn name(self) -> &'static str {
        match self {
            Self::All => "all",
            Self::Code => "code",
            Self::Docs => "docs",
        }
    }

    pub(crate) fn includes(self, path: &str) -> bool {
        let is_prose = || {
            Language::of(path).is_some_and(|it| matches!(it.kind, Kind::Prose(_) | Kind::PlainText))
        };
        self == Self::All || is_prose() == (self == Self::Docs)
    }
}
