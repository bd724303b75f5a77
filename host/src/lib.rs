//! The neuralmind host: it gathers a project's files and an agent's events, and hands them to the
//! sandboxed component, which decides what to store and what to say.
//!
//! ```
//! use neuralmind::project::Project;
//! use neuralmind::session::Session;
//! use neuralmind::wit::turn::StartKind;
//! use neuralmind::{build, recall};
//!
//! # let folder = tempfile::tempdir()?;
//! # let root = folder.path();
//! std::fs::write(root.join("uploader.py"), "def retry_upload(file):\n    return send(file)\n")?;
//! let (project, _) = Project::claim(root, false)?;
//! build::run(&project, &build::Options::default())?;
//!
//! // Ask a question.
//! let findings = recall::query(&project, "where is an upload retried?", 4_000)?;
//! assert_eq!(findings.matches[0].path, "uploader.py");
//!
//! // Give an agent's turn its context, which also records the prompt.
//! let mut turn = Session::join(&project, project.request("monday", None))?;
//! turn.prompt("make retry_upload back off")?;
//! assert!(turn.finish().context.contains("uploader.py"));
//!
//! // The next session starts with a recap of that one.
//! let mut next = Session::join(&project, project.request("tuesday", None))?;
//! next.start(StartKind::Fresh)?;
//! assert!(next.finish().context.contains("make retry_upload back off"));
//! # anyhow::Ok(())
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | Open or create a project | [`project::Project`] |
//! | Index it, or bring its index up to date | [`build::run`] |
//! | Serve an agent's turns | [`session::Session`] |
//! | Ask about the code | [`recall`], [`navigate`] and [`learning`] |
//! | Call any function of the component | [`sandbox::Sandbox`] and [`wit`] |
//! | Walk, decode and parse files, with no sandbox | [`scan`] |
//!
//! Every call blocks, and none may be made on a thread of an async runtime. The library starts no
//! background refresh: call [`build::run`] when files may have changed.
//!
//! To run the component without the parsers, use the `neuralmind-runtime` crate instead.

#![warn(missing_docs)]

#[doc(hidden)]
pub mod cli;
mod doctor;
mod json;
mod mcp;
mod preview;
mod view;

pub use neuralmind_runtime::{locks, project, sandbox, settings, wit};

/// Brings a project's index up to date, reading only what has changed.
pub mod build {
    pub use neuralmind_memory::background::refresh as refresh_in_background;
    pub use neuralmind_memory::build::{Options, Plan, Report, Scope, pending, run};
}

/// What a project has learned, and the questions that can be put to it.
pub mod learning {
    pub use neuralmind_memory::build::Intake;
    pub use neuralmind_memory::decisions::{Decision, Decisions, find as decisions};
    pub use neuralmind_memory::links::Namespace;
    pub use neuralmind_memory::migrate::Migrated;
    pub use neuralmind_memory::related::{Linked, Next, Step, neighbours, next};
    pub use neuralmind_memory::stats::{Stats, stats};
}

/// Questions about a project's structure.
pub mod navigate {
    pub use neuralmind_memory::navigate::{
        Impact, Resolution, impact, open_fresh, search, skeleton, wakeup,
    };
}

/// Asks about a message, and checks every file that would be named against the disk.
pub mod recall {
    pub use neuralmind_memory::recall::{
        CANDIDATES, Gathered, Question, ask, gather, query, to_json,
    };
}

/// Reading a project: which files are indexed, their text, and their structure.
pub mod scan {
    pub use neuralmind_scan::{
        MAX_FILE_BYTES, Parser, SkipReason, Stat as Entry, Text, is_ignored, read, stat, walk,
    };
}

/// An agent's session, whichever protocol its events arrive by.
pub mod session {
    pub use neuralmind_agents::session::{Outcome, Session};
}

/// Team memory: learned links in a file that is committed with the code.
pub mod team {
    pub use neuralmind_memory::links::bundle::{
        BUNDLE, Counts, Imported, MEND, Published, check, export, import, publish,
    };
}
