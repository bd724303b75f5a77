//! The exports that are served by a [`Turn`]: one that the caller holds, or one made for the call.

use std::cell::RefCell;

use neuralmind_common::settings::OUTPUT_CACHE_MAX;

use super::{Component, store};
use crate::error::Result;
use crate::recall::{self, Wanted, Weights};
use crate::recap::Beginning;
use crate::store::Store;
use crate::turn::Turn;
use crate::wit::conversation::{GuestTurn, ShellReads};
use crate::wit::log::Report;
use crate::wit::recall::{Changes, Findings, Ranking, Role, Source};
use crate::wit::recap::{ShellRun, Summary};
use crate::wit::sessions::{Digest, Found, ShellEffects};
use crate::wit::turn::{Activity, Reply, StartKind};
use crate::wit::types::Request;
use crate::{log, shell, wit};

impl wit::conversation::Guest for Component {
    type Turn = TurnResource;
}

pub struct TurnResource(RefCell<Turn>);

impl GuestTurn for TurnResource {
    fn new(request: Request) -> Self {
        Self(Turn::new(request).into())
    }

    fn set(&self, name: String, value: String) -> Result<()> {
        self.0.borrow_mut().set(&name, value)
    }

    fn limit_bytes(&self, max: u32) {
        self.0.borrow_mut().limit_bytes(max);
    }

    fn start(&self, kind: StartKind) -> Reply {
        self.serve(|turn, store| turn.start(store, Beginning::As(kind)))
    }

    fn forget_shown(&self) -> Reply {
        self.serve(Turn::forget_shown)
    }

    fn work_for(&self, session: String) {
        self.0.borrow_mut().work_for(session);
    }

    fn run_by(&self, agent: String) {
        self.0.borrow_mut().run_by(agent);
    }

    fn clear(&self, terminal: String) -> Reply {
        self.serve(|turn, store| turn.record(store, |asker| asker.record_clearing(&terminal)))
    }

    fn start_cleared(&self, terminal: String) -> Reply {
        self.serve(|turn, store| turn.start(store, Beginning::Cleared(&terminal)))
    }

    fn work_in(&self, folder: String) -> Result<()> {
        self.0.borrow_mut().work_in(&folder)
    }

    fn leads(&self, message: String) -> Result<Vec<String>> {
        self.0.borrow().leads(&store()?, &message)
    }

    fn lend(&self, sources: Vec<Source>) {
        self.0.borrow_mut().lend(sources);
    }

    fn answer(
        &self,
        message: String,
        ranking: Ranking,
        sources: Vec<Source>,
        max_chars: u32,
    ) -> Findings {
        self.0.borrow().answer(&message, ranking, sources, max_chars as usize)
    }

    fn rank(
        &self,
        message: String,
        changes: Changes,
        limit: u32,
        roles: Vec<Role>,
    ) -> Result<Ranking> {
        self.0.borrow().rank(&store()?, &message, &changes, &Wanted { limit, roles: &roles })
    }

    fn prompt(&self, message: String, ranking: Ranking, sources: Vec<Source>) -> Reply {
        self.serve(|turn, store| turn.prompt(store, &message, ranking, sources))
    }

    fn before_edit(&self, path: String) -> Reply {
        self.serve(|turn, store| turn.before_edit(store, &path))
    }

    fn after_read(&self, path: String) -> Reply {
        // Whichever comes first gets the file's lessons and decisions.
        self.before_edit(path)
    }

    fn schedule(&self, prompts: Vec<String>) -> Reply {
        self.serve(|turn, store| turn.schedule(store, &prompts))
    }

    fn is_scheduled(&self, message: String) -> bool {
        store().is_ok_and(|store| self.0.borrow_mut().is_scheduled(&store, &message))
    }

    fn pass(&self, message: String) -> Reply {
        self.serve(|turn, store| turn.pass(store, &message))
    }

    fn dictates(&self, message: String) -> bool {
        self.0.borrow().dictates(&message)
    }

    fn remember(&self, message: String) -> Reply {
        self.serve(|turn, store| turn.remember(store, &message))
    }

    fn notices(&self) -> Vec<String> {
        self.0.borrow().notices()
    }

    fn observe(&self, activity: Activity) -> Reply {
        self.serve(|turn, store| turn.observe(store, &activity))
    }

    fn shell(&self, run: ShellRun) -> Reply {
        self.serve(|turn, store| turn.shell(store, &run))
    }

    fn after_shell(&self, run: ShellRun, effects: ShellEffects) -> Reply {
        self.serve(|turn, store| turn.record(store, |asker| asker.record_effects(&run, &effects)))
    }

    fn reads_of(&self, command: String, exit_code: i32, folder: String) -> ShellReads {
        shell::reads(&command, exit_code, &folder)
    }

    fn finish(&self, last_words: String) -> Reply {
        self.serve(|turn, store| turn.record(store, |asker| asker.record_reply(&last_words)))
    }

    fn find_sessions(&self, query: String, limit: u32) -> Result<Found> {
        self.0.borrow().asker(&store()?).sessions(&query, limit as usize)
    }

    fn recap_of(&self, session: Option<String>) -> Result<Option<(Summary, Digest)>> {
        self.0.borrow().asker(&store()?).recap(session.as_deref())
    }

    fn log(&self, session: Option<String>, limit: u32) -> Result<Report> {
        log::report(&self.0.borrow().asker(&store()?), session.as_deref(), limit as usize)
    }
}

impl TurnResource {
    fn serve(&self, event: impl FnOnce(&mut Turn, &dyn Store) -> Reply) -> Reply {
        let mut turn = self.0.borrow_mut();
        match store() {
            Ok(store) => event(&mut turn, &store),
            Err(fault) => turn.fail(fault),
        }
    }
}

impl wit::recall::Guest for Component {
    fn rank(
        request: Request,
        message: String,
        changes: Changes,
        limit: u32,
        roles: Vec<Role>,
    ) -> Result<Ranking> {
        TurnResource::new(request).rank(message, changes, limit, roles)
    }

    fn answer(message: String, ranking: Ranking, sources: Vec<Source>, max_chars: u32) -> Findings {
        recall::answer(&message, ranking, &sources, &Weights::fitted(), max_chars as usize)
    }
}

impl wit::turn::Guest for Component {
    fn start(request: Request, kind: StartKind) -> Reply {
        TurnResource::new(request).start(kind)
    }

    fn prompt(request: Request, message: String, ranking: Ranking, sources: Vec<Source>) -> Reply {
        TurnResource::new(request).prompt(message, ranking, sources)
    }

    fn before_edit(request: Request, path: String) -> Reply {
        TurnResource::new(request).before_edit(path)
    }

    fn observe(request: Request, activity: Activity) -> Reply {
        TurnResource::new(request).observe(activity)
    }

    fn shell(request: Request, run: ShellRun, max_bytes: u32) -> Reply {
        let turn = TurnResource::new(request);
        turn.set(OUTPUT_CACHE_MAX.name.into(), max_bytes.to_string())
            .expect("the option takes any whole number");
        turn.shell(run)
    }
}
