//! An agent's session, whichever protocol its events arrive by.

#[cfg(test)]
mod tests;

use std::env;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::Result;
use neuralmind_memory::background::{self, Pending};
use neuralmind_memory::links::{bundle, overview};
use neuralmind_memory::privacy::Restricted;
use neuralmind_memory::recall::{self, Gathered, Question};
use neuralmind_memory::{build, lessons, safekeeping, shell_effects, worktrees};
use neuralmind_runtime::paths::expand_home;
use neuralmind_runtime::sandbox::{Failure, Limits, Turn};
use neuralmind_runtime::wit::capture::Exchange;
use neuralmind_runtime::wit::recap::ShellRun;
use neuralmind_runtime::wit::turn::{Activity, Reply, StartKind};
use neuralmind_runtime::wit::types::{Features, Request};
use neuralmind_runtime::{Project, platform, settings};

use crate::list::AGENTS;
use crate::restrict;

/// The events of a session that the model hears of together. Their context shares one budget.
pub struct Session<'a> {
    project: &'a Project,
    turn: Turn,
    request: Request,
    outcome: Outcome,
    /// Not in the outcome, whose fields were released.
    notices: Vec<String>,
    /// A command's folder is known to be where it started.
    has_starting_folders: bool,
    keep: Keep<'a>,
}

/// Takes the context and the notices.
type Keep<'a> = &'a (dyn Fn(&str, &[String]) + Sync);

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
        let Restricted { project: shown, faults } = Restricted::new(project).by_exclusions();
        let turn = shown.turn(&request, Limits::for_hook())?;
        let outcome = Outcome { faults, ..Outcome::default() };
        Ok(Self {
            project,
            turn,
            request,
            outcome,
            notices: Vec::new(),
            has_starting_folders: false,
            keep: &|_, _| {},
        })
    }

    /// Adds an agent's `rules` on reading, for the events that follow.
    pub fn restrict(&mut self, rules: Restricted) -> Result<()> {
        // They take the place of those that it has, so the exclusions must be among them.
        let has_any = rules.project.withholds();
        let Restricted { project, faults } = if has_any { rules.by_exclusions() } else { rules };
        self.outcome.faults.extend(faults);
        project.restrict(self.turn.sandbox())
    }

    /// Holds the context to `max` bytes of UTF-8 as well. Call it before any event.
    pub fn limit_bytes(&mut self, max: u32) -> Result<()> {
        self.turn.limit_bytes(max)
    }

    /// This agent reports the folder where a command started, and not the one where it ended.
    pub fn expect_starting_folders(&mut self) {
        self.has_starting_folders = true;
    }

    /// Gives `keep` the context and the notices so far whenever they grow, in case a later event hangs.
    pub(crate) fn keep_progress_with(&mut self, keep: Keep<'a>) {
        self.keep = keep;
    }

    /// The session starts.
    pub fn start(&mut self, kind: StartKind) -> Result<()> {
        self.begin(|turn| turn.start(kind))
    }

    /// The session starts in place of one that the user has just [cleared](Self::clear).
    pub fn start_cleared(&mut self) -> Result<()> {
        self.begin(|turn| turn.start_cleared(&terminal()))
    }

    /// The session goes on, but its model no longer has the blocks that it was given.
    pub fn start_unprimed(&mut self) -> Result<()> {
        self.begin(Turn::forget_shown)
    }

    /// This is a subagent's session, and its blocks belong in the log of the session `parent`.
    pub fn work_for(&mut self, parent: &str) -> Result<()> {
        self.turn.work_for(parent)
    }

    /// Gives no notice of blocks, whatever the settings say.
    pub fn hide_blocks(&mut self) -> Result<()> {
        self.turn.set(settings::SHOW_BLOCKS.name, "0")
    }

    /// The user clears the session.
    pub fn clear(&mut self) -> Result<()> {
        self.event(|turn| turn.clear(&terminal()))
    }

    /// Names the agent in what is recorded.
    pub fn run_by(&mut self, agent: &str) -> Result<()> {
        self.turn.run_by(agent)
    }

    fn begin(&mut self, start: impl FnOnce(&mut Turn) -> Result<Reply>) -> Result<()> {
        let project = self.project;
        worktrees::notice_removals(project);
        let learns = self.request.settings.features.contains(Features::LEARN);
        thread::scope(|scope| {
            // It takes as long as the recap, and has a sandbox of its own.
            let write = || thread::Builder::new().spawn_scoped(scope, || write_overview(project));
            let writing = learns.then(write);
            let started = self.event(start);
            let written = writing.map(|it| it?.join().unwrap_or_else(|why| resume_unwind(why)));
            self.outcome.faults.extend(written.and_then(Result::err));
            started
        })?;
        self.tell_of_moved_files();
        if learns {
            let imported = bundle::import_changed(project, self.turn.sandbox(), false);
            self.attempt(imported.and_then(|new| new.map_or(Ok(()), |_| write_overview(project))));
        }
        self.attempt(background::refresh_if_due(self.project));
        Ok(())
    }

    /// The agent works in the absolute path `folder`.
    pub fn work_in(&mut self, folder: &Path) -> Result<()> {
        self.project.relative(folder).map_or(Ok(()), |folder| self.turn.work_in(&folder))
    }

    /// The agent has arranged to be sent `prompts` later.
    pub fn schedule(&mut self, prompts: &[String]) -> Result<()> {
        self.event(|turn| turn.schedule(prompts))
    }

    /// Whether `message` is [one of those](Self::schedule), and so not the user's.
    pub fn is_scheduled(&mut self, message: &str) -> Result<bool> {
        self.turn.is_scheduled(message)
    }

    /// A turn begins with a `message` that is not the user's.
    pub fn pass(&mut self, message: &str) -> Result<()> {
        self.event(|turn| turn.pass(message))
    }

    /// Whether the user's `message` starts with `remember:` or the like.
    pub fn dictates(&mut self, message: &str) -> Result<bool> {
        self.turn.dictates(message)
    }

    /// Stores such a message as a lesson, and leaves a [notice](Self::notices) of what came of it.
    /// Call it before [`prompt`](Self::prompt), and only with the user's own words.
    pub fn remember(&mut self, message: &str) -> Result<()> {
        self.event(|turn| turn.remember(message))?;
        self.attempt(safekeeping::mirror(self.project));
        // Fetched now, it outlives a guest that a later event stops.
        self.notices();
        Ok(())
    }

    /// The user sends `message`.
    pub fn prompt(&mut self, message: &str) -> Result<()> {
        self.tell_of_moved_files();
        self.catch_up();
        let Gathered { ranking, sources, .. } = self.recall(message);
        self.event(|turn| turn.prompt(message, &ranking, &sources))
    }

    /// Queues a turn, or its half, for `lessons drain`, if the user has opted in.
    pub fn capture(&mut self, source: &str, user: &str, assistant: &str) {
        if settings::get(settings::CAPTURE) && !self.request.session.id.is_empty() {
            let [user, assistant, source, tail, agent, cwd] =
                [user, assistant, source, "", "", ""].map(str::to_owned);
            let exchange = Exchange { user, assistant, source, tail, agent, cwd };
            let stored =
                lessons::capture(self.project, self.turn.sandbox(), &self.request, &exchange);
            self.attempt(stored.map(drop));
        }
    }

    /// The agent is about to change the absolute path `file`.
    pub fn before_edit(&mut self, file: &Path) -> Result<()> {
        let Some(path) = self.project.relative(file) else { return Ok(()) };
        self.catch_up_for_guard();
        self.event(|turn| turn.before_edit(&path))
    }

    /// Gives the model the lessons and decisions about the absolute path `file`, which it has just
    /// [`read`](Self::read).
    pub fn after_read(&mut self, file: &Path) -> Result<()> {
        let Some(path) = self.project.relative(file) else { return Ok(()) };
        self.catch_up_for_guard();
        self.event(|turn| turn.after_read(&path))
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

    /// The agent has run a shell command in the project's root. It records the run, and
    /// [the files that it has read](Self::files_read_by).
    pub fn ran(&mut self, run: &ShellRun) -> Result<()> {
        let root = self.project.root();
        self.record_run(run, root, None)?;
        self.files_read_by(run, root)?.iter().try_for_each(|file| self.read(file))
    }

    /// The absolute paths of the project's files that a command has printed, in order.
    ///
    /// Unless [told](Self::expect_starting_folders) that it started in `folder`, this takes it to have
    /// ended there, except where its `cd` or the files that exist speak against that.
    pub fn files_read_by(&mut self, run: &ShellRun, folder: &Path) -> Result<Vec<PathBuf>> {
        let reads = self.turn.reads_of(&run.command, run.exit_code, &folder.to_string_lossy())?;
        let existing = |paths: &[String]| -> Vec<_> {
            paths.iter().map(|it| folder.join(expand_home(it))).filter(|it| it.is_file()).collect()
        };
        let mut files = existing(&reads.if_started);
        if let Some(paths) = reads.if_ended.filter(|_| !self.has_starting_folders) {
            let found = existing(&paths);
            if found.len() == paths.len() || found.len() >= files.len() {
                files = found;
            }
        }
        let inside = files.iter().filter_map(|file| self.project.relative(file));
        Ok(inside.map(|path| self.project.root().join(path)).collect())
    }

    /// [`ran`](Self::ran) without the reads: the output, the commits and the changed files. The
    /// command started or ended in `folder`, and is known to have taken `seconds`.
    pub fn record_run(
        &mut self,
        run: &ShellRun,
        folder: &Path,
        seconds: Option<f64>,
    ) -> Result<()> {
        self.event(|turn| turn.shell(run))?;
        if self.records_outcome() {
            let effects = shell_effects::gather(self.project, &run.command, folder, seconds);
            self.event(|turn| turn.after_shell(run, &effects))?;
            self.attempt(Pending::note_shell(self.project));
        }
        // It may have been a checkout or a code generator, which the next prompt should know of.
        self.attempt(background::refresh_if_due(self.project));
        Ok(())
    }

    /// The agent has ended its turn with `last_words`.
    pub fn answered(&mut self, last_words: &str) -> Result<()> {
        self.event(|turn| turn.finish(last_words))?;
        // The next session should know which files this turn's commands changed.
        if Pending::has_shell(self.project) {
            self.attempt(background::refresh(self.project));
        }
        Ok(())
    }

    /// Adds a line for the user, which the model does not see.
    pub fn notify(&mut self, notice: impl Into<String>) {
        let notice = notice.into();
        if !self.notices.contains(&notice) {
            self.notices.push(notice);
            (self.keep)(&self.outcome.context, &self.notices);
        }
    }

    /// What to tell the user of the events so far, a line each.
    pub fn notices(&mut self) -> &[String] {
        let guests = self.turn.notices();
        self.attempt(guests).into_iter().flatten().for_each(|notice| self.notify(notice));
        &self.notices
    }

    /// What the events came to.
    pub fn finish(self) -> Outcome {
        self.outcome
    }

    fn records_outcome(&self) -> bool {
        self.request.settings.features.contains(Features::RECAP | Features::LEARN)
            && settings::get(settings::RECAP_OUTCOME)
    }

    fn tell_of_moved_files(&mut self) {
        let is_users = self.request.session.sender.is_none() && !self.request.session.id.is_empty();
        for news in if is_users { safekeeping::untold(self.project) } else { Vec::new() } {
            self.notify(format!("NeuralMind {news}."));
        }
    }

    /// Indexes the lessons that a person or a pull has changed.
    fn catch_up(&mut self) {
        let caught_up = lessons::catch_up(self.project, self.turn.sandbox(), &self.request);
        self.attempt(caught_up);
    }

    fn catch_up_for_guard(&mut self) {
        if self.request.settings.features.contains(Features::GUARD | Features::LESSONS) {
            self.catch_up();
        }
    }

    /// Recall's failure costs only its own block, and a damaged index is rebuilt for the next turn.
    fn recall(&mut self, message: &str) -> Gathered {
        let question = Question::new(message, self.request.settings.max_chars);
        let outcome = recall::gather_for(self.project, &mut self.turn, &question);
        let refresh = match &outcome {
            Ok(gathered) if gathered.stale.is_empty() => background::refresh_if_due(self.project),
            Ok(gathered) => self.reindex(&gathered.stale),
            Err(error) if build::needs_rebuild(error) => background::rebuild(self.project),
            Err(_) => background::refresh(self.project),
        };
        self.attempt(refresh);
        self.attempt(outcome).unwrap_or_default()
    }

    fn reindex(&self, paths: &[String]) -> Result<()> {
        paths.iter().try_for_each(|path| Pending::add(self.project, path))?;
        background::refresh(self.project)
    }

    fn attempt<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|fault| self.outcome.faults.push(fault)).ok()
    }

    fn observe(&mut self, activity: &Activity) -> Result<()> {
        self.event(|turn| turn.observe(activity))
    }

    fn event(&mut self, tell: impl FnOnce(&mut Turn) -> Result<Reply>) -> Result<()> {
        let Reply { text, faults } = tell(&mut self.turn)?;
        self.outcome.context = text;
        (self.keep)(&self.outcome.context, &self.notices);
        self.outcome.faults.extend(faults.into_iter().map(|fault| Failure(fault).into()));
        Ok(())
    }
}

/// Tells the agent's process from others, where the system says which that is.
fn terminal() -> String {
    let stated = AGENTS.iter().find_map(|agent| agent.process_id());
    stated.or_else(platform::parent_id).map(|id| id.to_string()).unwrap_or_default()
}

fn with_home_as_tilde(file: &Path) -> String {
    match env::home_dir().and_then(|home| file.strip_prefix(home).ok()) {
        Some(inside) => format!("~/{}", inside.display()),
        None => file.display().to_string(),
    }
}

/// Brings `SYNAPSE_MEMORY.md` and the agents' copies of it up to date.
pub fn write_overview(project: &Project) -> Result<()> {
    let copies = AGENTS.iter().filter_map(|agent| agent.overview_copy(project));
    // Every agent can come upon these files, whichever one's session writes them.
    let shown = restrict::for_any_agent(project, project.root()).by_exclusions();
    overview::write(&shown.project, copies)
}
