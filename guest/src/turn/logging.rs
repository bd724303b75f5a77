//! What a turn tells the log and the user of its blocks.

use neuralmind_common::settings::SHOW_BLOCKS;

use super::Turn;
use crate::error::{Error, Result};
use crate::index::Index;
use crate::log::{self, Before, Given, Log, Named, Occasion};
use crate::recall::Silence;
use crate::session::{Fact, Marks};
use crate::store::Store;
use crate::wit::recall::{Findings, Ranking};
use crate::wit::types::Features;

impl Turn {
    /// Logs all that a prompt or a task was given. It has `files`, or else a `silence`.
    pub(super) fn log_prompt(
        &mut self,
        store: &dyn Store,
        files: Vec<Named>,
        silence: Option<Silence>,
    ) {
        let occasion = if self.parent.is_some() { Occasion::Task } else { Occasion::Prompt };
        let silence = silence.map(|why| why.code().to_owned());
        let given = Given { files, silence, ..self.draft.take_given() };
        self.log_block(store, occasion, &given);
    }

    pub(super) fn log_block(&mut self, store: &dyn Store, occasion: Occasion, given: &Given) {
        if given.chars == 0 && occasion != Occasion::Prompt {
            return;
        }
        let id = self.parent.as_ref().unwrap_or(&self.request.session.id);
        let logged = Log::of(self.asker(store), id).map(|log| log.block(occasion, given));
        self.draft.attempt(logged.transpose());
        if self.options.read(SHOW_BLOCKS)
            && let Some(notice) = log::notice(occasion, given)
        {
            self.draft.notify(&notice);
        }
    }

    /// A subagent's reads are left out: it was not given its parent's blocks.
    pub(super) fn log_touch(
        &self,
        store: &dyn Store,
        path: &str,
        was_open: bool,
        is_edit: bool,
    ) -> Result<()> {
        let log = Log::of(self.asker(store), &self.request.session.id);
        let Some(log) = log.filter(|_| self.parent.is_none()) else { return Ok(()) };
        let is_missing = || Index::open(store).and_then(|it| it.contains(path)) == Ok(false);
        let before = match was_open {
            true => Before::Open,
            false if is_edit && is_missing() => Before::Missing,
            false => Before::Unopened,
        };
        log.touch(path, before, is_edit)
    }

    /// Why `ranking` has no matches; none if it has some.
    pub(super) fn why_unranked(&self, store: &dyn Store, ranking: &Ranking) -> Option<Silence> {
        // A caller whose call to rank has failed passes an empty ranking, with no reason in it.
        let failure = || match Index::open(store) {
            Err(Error::NotBuilt) => Silence::NoIndex,
            _ => Silence::Fault,
        };
        let is_on = self.request.settings.features.contains(Features::RECALL);
        ranking.matches.is_empty().then(|| match is_on {
            true if self.dictated.is_some() => Silence::Dictated,
            true => Silence::noted_in(ranking).unwrap_or_else(failure),
            false => Silence::Off,
        })
    }
}

/// The files of a block in its own order. The last `docs` of its matches are on its last line.
pub fn named(findings: &Findings, docs: usize, known: &Marks) -> Vec<Named> {
    let (matches, docs) = findings.matches.split_at(findings.matches.len() - docs);
    let kinds = [(matches, "match"), (&findings.connected[..], "connected"), (docs, "doc")];
    let files =
        kinds.into_iter().flat_map(|(files, kind)| files.iter().map(move |it| (&it.path, kind)));
    files.map(|(path, kind)| Named::new(path, kind, known.has(Fact::Opened(path)))).collect()
}
