//! The project that one call is about, as its caller may see it.

use std::path::PathBuf;

use anyhow::Result;
use neuralmind_agents::protocol::caller::Caller;
use neuralmind_agents::{AGENTS, restrict};
use neuralmind_memory::privacy::Restricted;
use neuralmind_memory::reading::Reading;
use neuralmind_runtime::Project;
use neuralmind_runtime::wit::types::Request;
use serde_json::{Value, json};

use super::workspace::Workspace;

pub struct Place {
    workspace: Workspace,
    /// What the client calls itself.
    client: String,
    caller: Caller,
    project_path: String,
    /// Why the answer may be incomplete.
    pub notes: Vec<String>,
}

impl Place {
    pub fn new(
        workspace: &Workspace,
        project_path: String,
        client: String,
        caller: Caller,
    ) -> Self {
        Self {
            workspace: workspace.seen_from(caller.cwd()),
            client,
            caller,
            project_path,
            notes: Vec::new(),
        }
    }

    /// A request in the caller's name, for what depends on who may see whose sessions.
    pub fn request(&self, project: &Project) -> Request {
        let is_desk = AGENTS.iter().any(|agent| agent.is_running_us() && !agent.has_gateway());
        self.caller.request(project, is_desk)
    }

    pub fn folder(&self) -> PathBuf {
        self.workspace.locate(&self.project_path)
    }

    pub fn buildable(&self) -> Result<PathBuf> {
        self.workspace.buildable(&self.project_path)
    }

    /// The project, refreshed if it can be.
    pub fn fresh(&mut self) -> Result<Reading> {
        Reading::begin(self.restricted()?).map(|reading| self.noted(reading))
    }

    /// Like [`fresh`](Self::fresh), for an answer that comes from git's history.
    pub fn with_history(&mut self) -> Result<Reading> {
        Reading::begin(self.restricted()?).map(|reading| self.noted(reading.of_history()))
    }

    /// The project, for a question that the index does not answer.
    pub fn as_it_is(&self) -> Result<Project> {
        let Restricted { project, faults } = self.restricted()?.by_exclusions();
        faults.into_iter().next().map_or(Ok(project), Err)
    }

    /// The parts of a tool's result. A list has no place for notes, so they follow it.
    pub fn with_notes(self, mut answer: Value) -> Vec<Value> {
        match answer.as_object_mut() {
            _ if self.notes.is_empty() => {}
            Some(object) => drop(object.insert("notes".into(), json!(self.notes))),
            None => return vec![answer, json!({ "notes": self.notes })],
        }
        vec![answer]
    }

    fn restricted(&self) -> Result<Restricted> {
        let project = self.workspace.project(&self.project_path)?;
        Ok(restrict::for_client(&self.client, &project, &self.workspace.locate("")))
    }

    fn noted(&mut self, mut reading: Reading) -> Reading {
        self.notes.append(&mut reading.notes);
        reading
    }
}
