//! Picks the session that a new one's recap is about.

use neuralmind_common::state::{JOINED, WORKTREES};

use super::record::Record;
use super::work::Work;
use super::{Asker, condense, digest};
use crate::error::Result;
use crate::store::FileInfo;
use crate::time::DAY;
use crate::wit::types::Timestamp;

/// How much older a session on this branch may be, and still beat one on another.
const SAME_BRANCH_LEAD: f64 = 3.0 * DAY;
/// Up to this many records, each one's last line is looked at, in case the file's time is wrong. That
/// would cost a busy project's every start a millisecond.
const FEW_RECORDS: usize = 12;
/// Some two hundred sessions.
const DIGEST_BYTES: u64 = 256 << 10;

pub struct Chosen {
    pub work: Work,
    /// The latest side question that came after it.
    pub aside: Option<Work>,
}

/// Of two sessions, the greater is recapped.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Rank {
    /// Not in another linked worktree that is still in use.
    is_near: bool,
    is_substantial: bool,
    /// In this checkout or on this branch.
    is_here: bool,
    time: Timestamp,
}

impl Rank {
    fn of_work(work: &Work, asker: &Asker) -> Self {
        let (branch, worktree) = (work.branch.as_deref(), work.worktree.as_deref());
        Self::of(work.last_active, work.is_substantial(), branch, worktree, asker)
    }

    fn of(
        last_active: Timestamp,
        is_substantial: bool,
        branch: Option<&str>,
        worktree: Option<&str>,
        asker: &Asker,
    ) -> Self {
        let own_branch = asker.request.session.branch.as_deref().map(condense::name);
        let place = Place::of(worktree, last_active, asker);
        // What was done in a worktree that is gone is the main checkout's latest work.
        let has_come_home = matches!(place, Place::Gone(_)) && asker.store.worktree().is_none();
        let is_same_place = place == Place::Here || has_come_home;
        let is_same_branch = match (branch, own_branch.as_deref()) {
            (Some(branch), Some(own)) => branch == own || has_come_home,
            _ => is_same_place,
        };
        let is_here = is_same_place || is_same_branch;
        let time = last_active + if is_same_branch { SAME_BRANCH_LEAD } else { 0.0 };
        Self {
            is_near: is_here || !matches!(place, Place::Linked(_)),
            is_substantial,
            is_here,
            time,
        }
    }

    /// The best that a session can be which was last active at `time`.
    fn at_most(time: Timestamp) -> Self {
        Self { is_near: true, is_substantial: true, is_here: true, time: time + SAME_BRANCH_LEAD }
    }
}

/// Where a session was, as the one who asks sees it.
#[derive(Clone, Copy, PartialEq)]
pub enum Place<'a> {
    Here,
    Main,
    Linked(&'a str),
    /// That worktree has been removed, though a new one may have its name.
    Gone(&'a str),
}

impl<'a> Place<'a> {
    pub fn of(worktree: Option<&'a str>, last_active: Timestamp, asker: &Asker) -> Self {
        let own = asker.store.worktree().map(condense::name);
        let Some(name) = worktree else {
            return if own.is_none() { Self::Here } else { Self::Main };
        };
        let stat = |path: String| asker.store.stat(&path).ok().flatten();
        let is_there = match stat(format!("{WORKTREES}/{name}/{JOINED}")) {
            Some(joined) => joined.modified <= last_active,
            None => stat(format!("{WORKTREES}/{name}")).is_some(),
        };
        match is_there {
            true if own.as_deref() == Some(name) => Self::Here,
            true => Self::Linked(name),
            false => Self::Gone(name),
        }
    }
}

/// The last real work in this checkout, or the nearest thing to it, unless that is too old.
/// `files` are those in the records' folder.
pub fn previous(asker: &Asker, files: &[FileInfo]) -> Result<Option<Chosen>> {
    let (store, now) = (asker.store, asker.request.now);
    let (own, oldest) = (Record::of(&asker.request.session.id), asker.oldest_recap());
    let mut records = Record::among(files, now);
    records.sort_by(|a, b| b.1.total_cmp(&a.1).then_with(|| b.0.name.cmp(&a.0.name)));

    let (mut best, mut aside): (Option<(Rank, Work)>, Option<Work>) = (None, None);
    let could_win = |best: &Option<(Rank, Work)>, rank| best.as_ref().is_none_or(|it| rank > it.0);
    for (record, modified) in &records {
        // What the asker may see of a record can be older than its last line, but not newer.
        let is_due = |time| time >= oldest && could_win(&best, Rank::at_most(time));
        let last_line = || record.last_time(store, now).ok().flatten();
        let is_doubted = records.len() <= FEW_RECORDS || *modified == 0.0;
        let is_due = is_due(*modified) || is_doubted && last_line().is_some_and(is_due);
        if !is_due || Some(record) == own.as_ref() {
            continue;
        }
        // One record that cannot be read must not cost every later session its recap.
        let work = Work::read(asker, record, *modified).ok().flatten();
        let Some(work) = work.filter(|work| work.last_active >= oldest) else { continue };
        let rank = Rank::of_work(&work, asker);
        let is_latest = aside.as_ref().is_none_or(|it| work.last_active > it.last_active);
        if rank.is_here && !rank.is_substantial && is_latest {
            aside = Some(work.clone());
        }
        if could_win(&best, rank) {
            best = Some((rank, work));
        }
    }

    // Digests are older than most records, so they matter only if none of those is a good answer.
    if could_win(&best, Rank::at_most(oldest - SAME_BRANCH_LEAD)) {
        digest::scan(asker, oldest, DIGEST_BYTES, |it| {
            let rank = Rank::of(it.last_active, it.is_substantial, it.branch, it.worktree, asker);
            let is_own = own.as_ref().is_some_and(|own| own.id() == it.id);
            if could_win(&best, rank) && !is_own {
                best = it.rest.work(asker).map(|work| (rank, work)).or(best.take());
            }
        })?;
    }
    Ok(best.map(|(_, work)| {
        let aside = aside.filter(|it| it.last_active > work.last_active);
        Chosen { work, aside }
    }))
}
