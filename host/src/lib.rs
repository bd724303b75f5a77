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

#![warn(missing_docs)]

pub mod build;
#[doc(hidden)]
pub mod cli;
mod clock;
mod doctor;
mod fleet;
mod git;
mod history;
mod hook;
mod install;
pub mod learning;
mod lessons;
mod mcp;
mod migrate;
pub mod navigate;
mod platform;
mod preview;
pub mod project;
pub mod recall;
pub mod sandbox;
pub mod scan;
pub mod session;
pub mod settings;
pub mod team;
pub mod wit;
