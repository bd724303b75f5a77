//! Why git's history could not be read whole. It is kept, since later builds may not ask git again.

use std::{fmt, fs};

use anyhow::Result;
use neuralmind_runtime::Project;
use serde::{Deserialize, Serialize};

const FILE: &str = "git-trouble.v1.json";

#[derive(Clone, Deserialize, Serialize)]
pub struct Trouble {
    pub loss: Loss,
    /// In git's own words.
    pub cause: String,
}

/// What is missing, from least to most.
#[derive(Clone, Copy, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    FilesOfMerges,
    Files,
    Commits,
}

impl Trouble {
    pub fn new(loss: Loss, cause: &anyhow::Error) -> Self {
        Self { loss, cause: format!("{cause:#}") }
    }

    /// As the last build left it.
    pub fn last(project: &Project) -> Option<Self> {
        serde_json::from_str(&project.read_state(FILE)?).ok()
    }

    pub(super) fn record(project: &Project, trouble: Option<&Self>) -> Result<()> {
        match trouble {
            Some(trouble) => project.write_state(FILE, &serde_json::to_string(trouble)?),
            None => Ok(fs::remove_file(project.state_file(FILE))?),
        }
    }

    pub fn detail(&self) -> String {
        let loss = match self.loss {
            Loss::FilesOfMerges => "a merge commit's decisions are not tied to its files",
            Loss::Files => {
                "commits are read without their files, so links and some decisions are missing"
            }
            Loss::Commits => "new commits and their decisions are not read",
        };
        format!("{loss}: {}", self.cause)
    }

    pub fn fix(&self) -> &'static str {
        match self.loss {
            Loss::FilesOfMerges => "install git 2.31 or later, and run `neuralmind build --force`",
            Loss::Files => {
                "in a clone without trees, run `git fetch --refetch --filter=blob:none origin`, and \
                 then `neuralmind build --force`"
            }
            Loss::Commits => "mend that, so that `git log` works here, and run `neuralmind build`",
        }
    }
}

impl fmt::Display for Trouble {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}; {}", self.detail(), self.fix())
    }
}
