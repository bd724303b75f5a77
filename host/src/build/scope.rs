//! Which kinds of file a project's index holds.

use anyhow::Result;
use clap::ValueEnum;

use crate::project::Project;

/// Remembers the choice for later builds and refreshes.
const FILE: &str = "scope";
const PROSE: [&str; 7] = ["adoc", "markdown", "md", "mdx", "org", "rst", "txt"];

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
    pub(crate) fn choose(project: &Project, asked: Option<Self>) -> Result<Self> {
        let last = project.read_state(FILE).and_then(|name| Self::from_str(&name, true).ok());
        let (last, chosen) = (last.unwrap_or_default(), asked.or(last).unwrap_or_default());
        if chosen != last {
            project.write_state(FILE, chosen.name())?;
        }
        Ok(chosen)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::All => "all",
            Self::Code => "code",
            Self::Docs => "docs",
        }
    }

    pub(crate) fn includes(self, path: &str) -> bool {
        let is_prose = || {
            path.rsplit_once('.')
                .is_some_and(|(_, end)| PROSE.iter().any(|it| it.eq_ignore_ascii_case(end)))
        };
        self == Self::All || is_prose() == (self == Self::Docs)
    }
}
