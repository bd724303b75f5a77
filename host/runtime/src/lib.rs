//! The small host: it runs neuralmind's component in a sandbox, on one project's `.neuralmind/`.
//!
//! It has no parser, database, agent or command line. The caller hands it text; for a walk, outlines
//! and refreshes as well, use the `neuralmind` crate.
//!
//! ```
//! use neuralmind_runtime::locks::Build;
//! use neuralmind_runtime::wit::index::File;
//! use neuralmind_runtime::wit::recall::{Changes, Source};
//! use neuralmind_runtime::wit::types::Document;
//! use neuralmind_runtime::{Limits, Project, clock};
//!
//! # let folder = tempfile::tempdir()?;
//! let (project, _) = Project::claim(folder.path(), false)?;
//! let mut sandbox = project.sandbox(Limits::COMMAND)?;
//! let (path, text) = ("uploader.py", "def retry_upload(file):\n    return send(file)\n");
//!
//! // Index one file. A call that must not overlap another takes its lock.
//! let lock = project.hold::<Build>()?;
//! let document = Document { path: path.into(), text: text.into(), digest: 1, outline: None };
//! let file = File { path: path.into(), size: 0, modified: 0, digest: 1, skipped: None };
//! let batch = sandbox.index().add(&lock, &[document])?;
//! sandbox.index().commit(&lock, &[batch], &[file], clock::now())?;
//!
//! // Give a prompt its context.
//! let message = "make retry_upload in uploader.py back off";
//! let mut turn = sandbox.into_turn(&project.request("monday", None))?;
//! let ranking = turn.rank(message, &Changes { documents: vec![], removed: vec![] }, 8, &[])?;
//! let sources = [Source { path: path.into(), text: text.into() }];
//! assert!(turn.prompt(message, &ranking, &sources)?.text.contains("- uploader.py"));
//! # anyhow::Ok(())
//! ```
//!
//! Every call blocks, and none may be made on a thread of an async runtime. Items that are hidden
//! from these pages serve neuralmind's other crates, and may change in any release.

#![warn(missing_docs)]

#[doc(hidden)]
pub mod atomic;
pub mod clock;
#[doc(hidden)]
pub mod git;
pub mod locks;
#[doc(hidden)]
pub mod paths;
pub mod project;
pub mod sandbox;
pub mod settings;
pub mod wit;

pub use locks::Guard;
#[doc(hidden)]
pub use neuralmind_os as platform;
pub use project::Project;
pub use sandbox::{Failure, Limits, Sandbox};
