//! `fleet recall` and `fleet capture`. They are hooks: they end in time, and never fail the turn.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};
use std::{process, thread};

use anyhow::{Result, anyhow};
use neuralmind_memory::lessons;
use neuralmind_memory::privacy::Restricted;
use neuralmind_runtime::settings::variable;
use neuralmind_runtime::wit::capture::Exchange;
use neuralmind_runtime::wit::fleet::Measurement;
use neuralmind_runtime::wit::types::Features;
use neuralmind_runtime::{Limits, Project, platform, settings};
use serde_json::Value;

use super::{Search, breadcrumb, mirror};
use crate::protocol::{self, input};

const BACKEND: &str = "FLEET_MEMORY_BACKEND";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a breadcrumb may take: the disk that held up the shim may hold it up too.
const GRACE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub enum Shim {
    Recall,
    Capture,
}

/// `FLEET_MEMORY_BACKEND`: `bank` does nothing, `reflect` prints, and anything else only measures.
pub fn mode() -> String {
    variable(BACKEND).map_or_else(|| "shadow".into(), |mode| mode.to_lowercase())
}

/// Whether the environment names a backend other than the fleet's own.
pub fn has_backend() -> bool {
    variable(BACKEND).is_some() && mode() != "bank"
}

/// What the thread that does the work tells the one that keeps the time.
enum News {
    Block(String),
    Fault(&'static str, anyhow::Error),
    Done,
}

impl Shim {
    /// Serves the envelope on standard input, for the shims that are installed under `home`.
    pub fn run(self, home: Option<PathBuf>) {
        if matches!(self, Self::Recall) && mode() == "bank" {
            return;
        }
        let started = Instant::now();
        let timeout = variable("REFLECT_FLEET_TIMEOUT")
            .and_then(|seconds| Duration::try_from_secs_f64(seconds.parse().ok()?).ok())
            .map_or(DEFAULT_TIMEOUT, |timeout| timeout.min(Limits::COMMAND.time));
        platform::keep_new_files_private();
        // This thread keeps the time, and must be the one to choose the exit code.
        platform::end_overruns_with(|| {});
        let (sender, news) = mpsc::channel();
        let project = Arc::new(OnceLock::new());
        let work =
            Work { home: home.clone(), project: project.clone(), news: sender, started, timeout };
        // A thread that cannot start drops its sender, as one that panics does.
        let _ = thread::Builder::new().spawn(move || work.run(self));

        let mut fault = None;
        loop {
            match news.recv_timeout(timeout.saturating_sub(started.elapsed())) {
                Ok(News::Block(text)) => _ = io::stdout().write_all(text.as_bytes()),
                Ok(News::Fault(kind, cause)) => fault = Some((kind, cause)),
                Ok(News::Done) => break,
                Err(silence) => {
                    fault = Some(match silence {
                        mpsc::RecvTimeoutError::Timeout => (
                            "TimeoutExpired",
                            anyhow!(
                                "it did not end within {timeout:?}; raise REFLECT_FLEET_TIMEOUT"
                            ),
                        ),
                        _ => ("Crash", anyhow!("it crashed, which is a bug; please report it")),
                    });
                    break;
                }
            }
        }
        if let Some((kind, cause)) = fault {
            let _ = thread::Builder::new().spawn(|| {
                thread::sleep(GRACE);
                process::exit(0)
            });
            self.report(home.as_deref(), project.get(), kind, &cause);
        }
    }

    fn report(
        self,
        home: Option<&Path>,
        project: Option<&Project>,
        kind: &str,
        cause: &anyhow::Error,
    ) {
        let hook = match self {
            Self::Recall => "pre_llm_recall",
            Self::Capture => "post_llm_capture",
        };
        let found = project.cloned().or_else(|| Search::new(home, None).project().ok());
        breadcrumb::leave(home, found.as_ref(), hook, kind, &format!("{cause:#}"));
    }
}

struct Work {
    home: Option<PathBuf>,
    /// Shared as soon as it is known, so that a breadcrumb lands in it.
    project: Arc<OnceLock<Project>>,
    news: mpsc::Sender<News>,
    started: Instant,
    timeout: Duration,
}

impl Work {
    fn run(self, shim: Shim) {
        if settings::get(settings::BYPASS) {
            input::discard(io::stdin().lock());
        } else if let Some(Some(input)) =
            self.attempt("BadEnvelope", input::read(io::stdin().lock()))
        {
            let outcome = match shim {
                Shim::Recall => self.recall(&input.payload),
                Shim::Capture => self.capture(&input.payload),
            };
            let has_project = self.project.get().is_some();
            self.attempt(if has_project { "StorageError" } else { "ProjectNotBuilt" }, outcome);
        }
        self.tell(News::Done);
    }

    fn recall(&self, envelope: &Value) -> Result<()> {
        let [prompt, agent, domain] =
            ["prompt", "agent_id", "domain_hint"].map(|key| text(envelope, key));
        if prompt.trim().is_empty() {
            return Ok(());
        }
        let project = self.project(envelope)?;
        let request = project.request("", None);
        let shown = Restricted::new(project).by_exclusions().project;
        let mut sandbox = shown.sandbox(Limits { time: self.timeout + GRACE, ..Limits::HOOK })?;
        self.attempt("StorageError", lessons::catch_up(project, &mut sandbox, &request));
        let context = sandbox.fleet().recall(&prompt, &domain, request.now)?;
        let latency_ms = self.started.elapsed().as_secs_f64() * 1e3;
        let measurement = Measurement {
            hits: context.hits,
            tokens: context.tokens,
            latency_ms,
            agent,
            mode: mode(),
        };
        if measurement.mode == "reflect" {
            self.tell(News::Block(context.text));
        }
        if !request.settings.features.contains(Features::LEARN) {
            return Ok(());
        }
        mirror::metrics(&sandbox.fleet().log_recall(&measurement, request.now)?)
    }

    fn capture(&self, envelope: &Value) -> Result<()> {
        let keys = ["last_user_msg", "last_assistant_msg", "transcript_tail", "agent_id", "cwd"];
        let [user, assistant, tail, agent, cwd] = keys.map(|key| text(envelope, key));
        if [&user, &assistant, &tail].iter().all(|text| text.trim().is_empty()) {
            return Ok(());
        }
        let project = self.project(envelope)?;
        let request = project.request(&text(envelope, "session_id"), protocol::sender(envelope));
        let cwd = if cwd.is_empty() { project.root().display().to_string() } else { cwd };
        let exchange = Exchange { user, assistant, tail, source: "hermes".into(), agent, cwd };
        let mut sandbox = project.sandbox(Limits { time: self.timeout + GRACE, ..Limits::HOOK })?;
        // On a host with only the shims, no build would ever come by to do it.
        self.attempt("StorageError", lessons::expire(project, &mut sandbox));
        let receipt = lessons::capture(project, &mut sandbox, &request, &exchange)?;
        receipt.as_ref().map_or(Ok(()), mirror::turn)
    }

    fn project(&self, envelope: &Value) -> Result<&Project> {
        let project = Search::new(self.home.as_deref(), envelope["cwd"].as_str()).project()?;
        Ok(self.project.get_or_init(|| project))
    }

    /// Reports a failure, and lets the work go on.
    fn attempt<T>(&self, kind: &'static str, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|cause| self.tell(News::Fault(kind, cause))).ok()
    }

    fn tell(&self, news: News) {
        // Nobody listens once the time is up.
        let _ = self.news.send(news);
    }
}

/// A field as text: a string, a number, or the text parts of a message that has an image too.
fn text(envelope: &Value, key: &str) -> String {
    match &envelope[key] {
        Value::Array(parts) => {
            let texts = parts.iter().filter_map(|part| {
                [part, &part["text"], &part["content"]].into_iter().find_map(Value::as_str)
            });
            texts.collect::<Vec<_>>().join("\n")
        }
        other => protocol::scalar(other),
    }
}
