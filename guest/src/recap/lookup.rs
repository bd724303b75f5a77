//! Answers those who ask about sessions: commands and tools. It changes nothing.

use std::collections::{BTreeMap, BTreeSet};

use super::audience::Viewer;
use super::block::{self, Occasion};
use super::choice::{self, Chosen};
use super::record::Record;
use super::search::{self, Hit};
use super::work::Work;
use super::{Asker, condense};
use crate::error::Result;
use crate::text::Room;
use crate::wit::recap::Summary;
use crate::wit::sessions::{Commit, Digest, Found};
use crate::wit::types::Timestamp;

/// What a session's record says of its prompts.
#[derive(Default)]
pub struct Prompts {
    pub agent: Option<String>,
    pub branch: Option<String>,
    pub worktree: Option<String>,
    /// As stored, by the millisecond.
    texts: BTreeMap<u64, Vec<String>>,
}

impl Prompts {
    pub fn take_last_at(&mut self, time: Timestamp) -> Option<String> {
        Some(condense::prompt(&self.texts.get_mut(&millis(time))?.pop()?).into())
    }
}

fn millis(time: Timestamp) -> u64 {
    (time * 1e3) as u64
}

impl Asker<'_> {
    /// What a new session would be told of the previous one.
    pub fn preview(&self) -> Result<Option<Summary>> {
        Ok(self.recap(None)?.map(|(summary, _)| summary))
    }

    /// The recap of the session `id`, or else the one that a new session would get.
    pub fn recap(&self, id: Option<&str>) -> Result<Option<(Summary, Digest)>> {
        let (chosen, occasion) = match id {
            _ if !self.is_on() => return Ok(None),
            None => (choice::previous(self, &self.files()?)?, Occasion::Start),
            Some(id) => (
                search::named(self, id)?.map(|work| Chosen { work, aside: None }),
                Occasion::Lookup,
            ),
        };
        let Some(chosen) = chosen else { return Ok(None) };
        let room = Room::of(self.request.settings.max_chars as usize);
        let text = block::render(&chosen, occasion, self, room).unwrap_or_default().into();
        let digest = digest(Hit { work: chosen.work.clone(), matching_prompt: None });
        let Work { last_active, branch, prompts, files, .. } = chosen.work.fit_to_show();
        let files = files.into_iter().map(|(path, _)| path).collect();
        Ok(Some((Summary { last_active, branch, prompts, files, text }, digest)))
    }

    /// The sessions that have the words of `query`; with none, the latest.
    pub fn sessions(&self, query: &str, limit: usize) -> Result<Found> {
        let (hits, total) =
            if self.is_on() { search::find(self, query, limit)? } else { (Vec::new(), 0) };
        let sessions = hits.into_iter().map(digest).collect();
        Ok(Found { sessions, total: total as u32, searched: search::has_topic(query) })
    }

    /// The ids of the sessions that have a record.
    pub fn recorded_ids(&self) -> Result<BTreeSet<String>> {
        let records = self.files()?.into_iter().map(|file| Record { name: file.name });
        Ok(records.map(|record| record.id().to_owned()).collect())
    }

    /// Those of the record `id` that this session may see.
    pub fn prompts(&self, id: &str) -> Result<Prompts> {
        let (mut found, viewer) = (Prompts::default(), Viewer::of(self.request));
        let Some(record) = Record::of(id) else { return Ok(found) };
        for line in record.lines(self.store)? {
            if let (Some(time), Some(text)) = (line.ts, line.text)
                && line.kind == "prompt"
                && viewer.may_see(line.sender.as_ref())
            {
                found.texts.entry(millis(time)).or_default().push(text);
                found.agent = line.agent.or(found.agent);
                (found.branch, found.worktree) = (line.branch, line.worktree);
            }
        }
        for name in [&mut found.agent, &mut found.branch, &mut found.worktree].into_iter().flatten()
        {
            *name = condense::name(name).into();
        }
        Ok(found)
    }
}

fn digest(Hit { work, matching_prompt }: Hit) -> Digest {
    let work = work.shortened(0).fit_to_show();
    let commit = |(id, subject)| Commit { id, subject };
    Digest {
        id: work.id,
        started: work.started,
        last_active: work.last_active,
        agent: work.agent,
        branch: work.branch,
        worktree: work.worktree,
        prompt_count: (work.prompts.len() + work.more_prompts) as u32,
        first_prompt: work.prompts.into_iter().next(),
        matching_prompt: matching_prompt.map(|text| condense::prompt(&text).into()),
        last_words: work.last_words.filter(|words| !words.is_empty()),
        commit_count: (work.commits.len() + work.more_commits) as u32,
        commits: work.commits.into_iter().rev().map(commit).collect(),
        file_count: (work.files.len() + work.more_files) as u32,
        files: work.files.into_iter().map(|(path, _)| path).collect(),
    }
}
