//! An agent's session, whichever protocol its events arrive by.

use std::env;
use std::path::Path;

use anyhow::Result;

use crate::build::{self, Pending};
use crate::learning;
use crate::lessons;
use crate::project::Project;
use crate::recall::{self, Gathered, Question};
use crate::sandbox::{Failure, Limits, Sandbox};
use crate::settings;
use crate::wit::capture::Exchange;
use crate::wit::recap::ShellRun;
use crate::wit::turn::{Activity, Reply, StartKind};
use crate::wit::types::{Features, Request};

/// The events of one moment in a session. Their context is gathered within one budget.
pub struct Session<'a> {
    project: &'a Project,
    sandbox: Sandbox,
    request: Request,
    outcome: Outcome,
}

/// What the events came to.
#[derive(Default)]
pub struct Outcome {
    /// The text for the model; empty when there is nothing to say.
    pub context: String,
    /// Parts that failed and were left out.
    pub faults: Vec<anyhow::Error>,
}

impl<'a> Session<'a> {
    /// Starts a guest, under a hook's limits, for the session that `request` names.
    pub fn join(project: &'a Project, request: Request) -> Result<Self> {
        let sandbox = project.sandbox(Limits::HOOK)?;
        Ok(Self { project, sandbox, request, outcome: Outcome::default() })
    }

    /// The session starts.
    pub fn start(&mut self, kind: StartKind) -> Result<()> {
        let reply = self.sandbox.call(|guest, store| {
            guest.neuralmind_memory_turn().call_start(store, &self.request, kind)
        })?;
        self.take(reply);
        if self.request.settings.features.contains(Features::LEARN) {
            self.outcome.faults.extend(learning::at_session_start(self.project, &mut self.sandbox));
        }
        self.attempt(build::refresh_if_due(self.project));
        Ok(())
    }

    /// The user sends `message`.
    pub fn prompt(&mut self, message: &str) -> Result<()> {
        let caught_up = lessons::catch_up(self.project, &mut self.sandbox, &self.request);
        self.attempt(caught_up);
        let Gathered { ranking, sources, .. } = self.recall(message);
        let reply = self.sandbox.call(|guest, store| {
            guest.neuralmind_memory_turn().call_prompt(
                store,
                &self.request,
                message,
                &ranking,
                &sources,
            )
        })?;
        self.take(reply);
        Ok(())
    }

    /// Queues a turn, or its half, for `lessons drain`, if the user has opted in.
    pub fn capture(&mut self, source: &str, user: &str, assistant: &str) {
        if lessons::is_capturing() && !self.request.session.id.is_empty() {
            let [user, assistant, source, tail, agent, cwd] =
                [user, assistant, source, "", "", ""].map(str::to_owned);
            let turn = Exchange { user, assistant, source, tail, agent, cwd };
            let stored = lessons::capture(self.project, &mut self.sandbox, &self.request, &turn);
            self.attempt(stored.map(drop));
        }
    }

    /// The agent is about to change the absolute path `file`.
    pub fn before_edit(&mut self, file: &Path) -> Result<()> {
        let Some(path) = self.project.relative(file) else { return Ok(()) };
        let reply = self.sandbox.call(|guest, store| {
            guest.neuralmind_memory_turn().call_before_edit(store, &self.request, &path)
        })?;
        self.take(reply);
        Ok(())
    }

    /// The agent has changed the absolute path `file`.
    pub fn edited(&mut self, file: &Path) -> Result<()> {
        match self.project.relative(file) {
            Some(path) => {
                self.observe(&Activity::Edit(path.clone()))?;
                self.reindex(&[path])
            }
            None => self.observe(&Activity::EditOutside(with_home_as_tilde(file))),
        }
    }

    /// The agent has read the absolute path `file`.
    pub fn read(&mut self, file: &Path) -> Result<()> {
        self.project.relative(file).map_or(Ok(()), |path| self.observe(&Activity::Read(path)))
    }

    /// The agent has run a shell command.
    pub fn ran(&mut self, run: &ShellRun) -> Result<()> {
        const USUAL_MAX_BYTES: u32 = 2 << 20;
        let max_bytes = settings::amount("OUTPUT_CACHE_MAX").unwrap_or(USUAL_MAX_BYTES);
        let reply = self.sandbox.call(|guest, store| {
            guest.neuralmind_memory_turn().call_shell(store, &self.request, run, max_bytes)
        })?;
        self.take(reply);
        // It may have been a checkout or a code generator, which the next prompt should know of.
        self.attempt(build::refresh_if_due(self.project));
        Ok(())
    }

    /// Ends the moment.
    pub fn finish(self) -> Outcome {
        self.outcome
    }

    /// Recall's failure costs only its own block, and a damaged index is rebuilt for the next turn.
    fn recall(&mut self, message: &str) -> Gathered {
        let question = Question::new(message, self.request.settings.max_chars);
        let outcome = recall::gather(self.project, &mut self.sandbox, &self.request, &question);
        let refresh = match &outcome {
            Ok(gathered) if gathered.stale.is_empty() => build::refresh_if_due(self.project),
            Ok(gathered) => self.reindex(&gathered.stale),
            Err(error) => build::start_refresh(self.project, build::needs_rebuild(error)),
        };
        self.attempt(refresh);
        self.attempt(outcome).unwrap_or_default()
    }

    fn reindex(&self, paths: &[String]) -> Result<()> {
        paths.iter().try_for_each(|path| Pending::add(self.project, path))?;
        build::refresh_in_background(self.project)
    }

    fn attempt<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|fault| self.outcome.faults.push(fault)).ok()
    }

    fn observe(&mut self, activity: &Activity) -> Result<()> {
        let reply = self.sandbox.call(|guest, store| {
            guest.neuralmind_memory_turn().call_observe(store, &self.request, activity)
        })?;
        self.take(reply);
        Ok(())
    }

    fn take(&mut self, reply: Reply) {
        const BETWEEN_BLOCKS: &str = "\n\n";
        self.outcome.faults.extend(reply.faults.into_iter().map(|fault| Failure(fault).into()));
        if reply.text.is_empty() {
            return;
        }
        if !self.outcome.context.is_empty() {
            self.outcome.context.push_str(BETWEEN_BLOCKS);
        }
        self.outcome.context.push_str(&reply.text);
        let spent = reply.text.encode_utf16().count() + BETWEEN_BLOCKS.len();
        let room = &mut self.request.settings.max_chars;
        *room = room.saturating_sub(spent as u32);
    }
}

fn with_home_as_tilde(file: &Path) -> String {
    match env::home_dir().and_then(|home| file.strip_prefix(home).ok()) {
        Some(inside) => format!("~/{}", inside.display()),
        None => file.display().to_string(),
    }
}
