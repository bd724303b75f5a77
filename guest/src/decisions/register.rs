//! Records decisions, and changes their status.

use super::catalogue::Catalogue;
use super::filed::FiledDecision;
use super::filing;
use super::listing::Listing;
use super::mentions;
use super::records::{self, Recorded, Records, Seen, StatusChange, id_of_words};
use super::shown::{self, Shown, present, showable};
use super::stated::redacted_together;
use crate::commits::commit_id;
use crate::error::{Error, Result};
use crate::index::Index;
use crate::path;
use crate::redact::redact;
use crate::store::Store;
use crate::text::{head, quoted};
use crate::time::finite;
use crate::wit::decisions::{Change, Doubt, Draft, Entry, Status};
use crate::wit::history::Commit;
use crate::wit::types::Timestamp;

const MAX_TITLE_CHARS: usize = 200;
const MAX_RATIONALE_CHARS: usize = 4_000;
const MAX_DETAIL_CHARS: usize = 500;
const MAX_ITEMS: usize = 100;
/// A shorter start of an id is more likely a slip than a choice.
const MIN_ID_DIGITS: usize = 4;

pub fn add(store: &dyn Store, draft: &Draft, now: Timestamp) -> Result<Entry> {
    let mut new = checked(store, draft, now)?;
    // It would never be shown.
    let withheld = store.withheld();
    let hidden = new.texts().find_map(|text| mentions::first_withheld(text, &withheld));
    hidden.map_or(Ok(()), |path| withheld.check(path))?;
    let id = id_of_words(&format!("{}\n{}\n{:?}", new.title, new.rationale, new.files));
    let (index, earlier) = (Index::open(store)?, Records::all(store)?);
    let status = earlier.changes(&id).next_back().map_or(Status::Active, |change| change.status);
    if draft.by_agent && status == Status::Invalidated {
        return Err(Error::InvalidInput(format!(
            "that is decision {id}, which was invalidated; the user can bring it back with \
             `neuralmind decisions restore {id}`"
        )));
    }
    let old = earlier.recorded.get(&id);
    if let Some(old) = old.filter(|_| draft.by_agent) {
        return as_stored(store, filing::resolve(store, &index, &id, old)?, &index);
    }
    new.time = old.map_or(new.time, |old| old.time);
    let filed = filing::resolve(store, &index, &id, &new)?;
    new.seen = seen(&filed, &index)?;
    records::tidy(store)?;
    records::write(store, &id, &new)?;
    if !draft.by_agent && earlier.changes(&id).next().is_some() {
        let (reason, commit) = ("recorded again".to_owned(), new.commit.clone());
        let change = Change { status: Status::Active, reason, commit, time: now };
        records::write_changes(store, &[(&id, stored(&change, seen(&filed, &index)?)?)])?;
    }
    as_stored(store, filed, &index)
}

pub fn set_status(store: &dyn Store, id: &str, change: &Change) -> Result<Entry> {
    let (filed, index) = (named(store, id)?, Index::open(store)?);
    let vouches = change.status == Status::Active;
    let seen = if vouches { seen(&filed, &index)? } else { Seen::default() };
    records::tidy(store)?;
    records::write_changes(store, &[(&filed.standing.id, stored(change, seen)?)])?;
    as_stored(store, filed, &index)
}

pub fn scan(store: &dyn Store, commits: &[Commit], now: Timestamp) -> Result<Vec<Doubt>> {
    let (index, records) = (Index::open(store)?, Records::all(store)?);
    let mut holding = Catalogue::open(store)?.all()?;
    holding.retain(|filed| !filed.standing.is_retired && !filed.is_doubted);
    let holding = present(store, holding, usize::MAX)?;
    let (mut doubted, mut changes) = (Vec::new(), Vec::new());
    for Shown { decision, filed, .. } in &holding {
        let id = &*filed.standing.id;
        let restored = records.changes(id).rfind(|change| change.status == Status::Active);
        let since = restored.map_or(&filed.commit, |change| &change.commit);
        let seen = restored.map(|it| &it.seen).or(records.recorded.get(id).map(|it| &it.seen));
        let is_as_seen = |digest: String| seen.is_some_and(|seen| seen.digests.contains(&digest));
        let later = commits.iter().take_while(|it| since.is_empty() || !it.id.starts_with(since));
        let first_change = |files: &[String]| {
            let mut later = later.clone().filter(|commit| commit.parents > 0);
            later.find_map(|it| {
                Some((it, files.iter().find(|file| it.files.contains(file))?.clone()))
            })
        };
        let mut differing = Vec::new();
        for file in &filed.files {
            if !digest(&index, file)?.is_some_and(is_as_seen) {
                differing.push(file.clone());
            }
        }
        let is_orphaned = filed.is_orphaned && decision.status == Status::Stale;
        let mut lost = if is_orphaned { filed.origin.clone() } else { decision.gone.clone() };
        lost.retain(|file| !store.withheld().has(file));
        if let Some((commit, file)) = first_change(&differing) {
            let (commit, status) = (commit_id(&commit.id), Status::Stale);
            let reason = format!("commit {commit:.7} changed {}", head(&file, 400));
            let change = Change { status, reason: reason.clone(), commit, time: now };
            changes.push((id, stored(&change, Seen::default())?));
            doubted.push((filed, reason));
        } else if let Some((commit, file)) = first_change(&lost) {
            doubted.push((filed, format!("commit {:.7} deleted {file}", commit_id(&commit.id))));
        }
    }
    records::write_changes(store, &changes)?;
    let listing = Listing::load(store)?;
    let doubt = |(filed, reason): (&FiledDecision, _)| {
        Ok(Doubt { entry: listed(&listing, filed.clone(), &index)?, reason })
    };
    doubted.into_iter().map(doubt).collect()
}

/// The one decision whose id starts with `id`.
fn named(store: &dyn Store, id: &str) -> Result<FiledDecision> {
    let (start, withheld) = (id.trim().to_lowercase(), store.withheld());
    let fits =
        |it: &FiledDecision| start.len() >= MIN_ID_DIGITS && it.standing.id.starts_with(&start);
    let all = Catalogue::open(store)?.all()?.into_iter();
    let mut found = all.filter(fits).filter_map(|filed| showable(filed, &withheld));
    match (found.next(), found.next()) {
        (Some(only), None) => Ok(only),
        (Some(one), Some(other)) => Err(Error::InvalidInput(format!(
            "several decisions' ids start with {start}, such as {} and {}; give more of it",
            one.standing.id, other.standing.id
        ))),
        _ => Err(Error::InvalidInput(format!(
            "no decision has the id {}; `neuralmind decisions audit` lists them with their ids",
            quoted(id)
        ))),
    }
}

/// `filed`, with what has just been written.
fn as_stored(store: &dyn Store, mut filed: FiledDecision, index: &Index) -> Result<Entry> {
    filed.files.retain(|file| !store.withheld().covers(file));
    listed(&Listing::load(store)?, filed, index)
}

fn listed(listing: &Listing, mut filed: FiledDecision, index: &Index) -> Result<Entry> {
    let id = filed.standing.id.clone();
    if let Some(recorded) = listing.records.recorded.get(&id) {
        filed.standing.excused.clone_from(&recorded.seen.gone);
    }
    listing.records.changes(&id).for_each(|change| filed.apply(change));
    Ok(listing.entry(Shown::new(filed, index)?))
}

fn seen(filed: &FiledDecision, index: &Index) -> Result<Seen> {
    let digests = filed.files.iter().filter_map(|file| digest(index, file).transpose());
    let gone = if filed.is_orphaned { filed.origin.clone() } else { shown::gone(filed, index)? };
    Ok(Seen { digests: digests.collect::<Result<_>>()?, gone })
}

fn digest(index: &Index, file: &str) -> Result<Option<String>> {
    Ok(index.file(file)?.map(|file| format!("{:016x}", file.digest)))
}

fn stored(change: &Change, seen: Seen) -> Result<StatusChange> {
    Ok(StatusChange {
        status: change.status,
        reason: clean("reason", &change.reason, MAX_DETAIL_CHARS)?,
        commit: commit_id(&change.commit),
        time: finite(change.time),
        seen,
    })
}

fn checked(store: &dyn Store, draft: &Draft, now: Timestamp) -> Result<Recorded> {
    let refuse = |cause: String| Err(Error::InvalidInput(cause));
    let Draft { files, details, .. } = draft;
    let title = clean("title", &draft.title, MAX_TITLE_CHARS)?;
    let rationale = clean("rationale", &draft.rationale, MAX_RATIONALE_CHARS)?;
    if title.is_empty() || rationale.is_empty() {
        return refuse(
            "a decision needs a title and a rationale: say what was decided, and why".into(),
        );
    }
    let (title, rationale) = redacted_together(&title, &rationale);
    if !(0.0..=1.0).contains(&details.confidence) {
        return refuse(format!("the confidence is {}; give one from 0 to 1", details.confidence));
    }
    let longest = [files, &details.rejected, &details.evidence, &details.tags].map(Vec::len);
    if longest.iter().any(|length| *length > MAX_ITEMS) {
        return refuse(format!(
            "a decision's lists have at most {MAX_ITEMS} items each; for many files, name their folder"
        ));
    }
    for file in files {
        path::check(file.strip_suffix('/').unwrap_or(file))?;
        store.withheld().check(&if file.ends_with('/') {
            format!("{file}*")
        } else {
            file.clone()
        })?;
    }
    let mut files = files.clone();
    files.sort();
    files.dedup();
    let list = |name, texts: &[String]| {
        texts.iter().map(|text| clean(name, text, MAX_DETAIL_CHARS)).collect::<Result<Vec<_>>>()
    };
    Ok(Recorded {
        title,
        rationale,
        files,
        commit: commit_id(&draft.commit),
        time: finite(now),
        by_agent: draft.by_agent,
        kind: clean("type", &details.kind, MAX_DETAIL_CHARS)?,
        confidence: details.confidence,
        rejected: list("rejected alternative", &details.rejected)?,
        evidence: list("evidence", &details.evidence)?,
        tags: list("tag", &details.tags)?,
        seen: Seen::default(),
    })
}

/// `text` redacted and on one line, unless it is too long.
fn clean(name: &str, text: &str, limit: usize) -> Result<String> {
    match text.chars().count() {
        length if length > limit => Err(Error::InvalidInput(format!(
            "the {name} has {length} characters, and the limit is {limit}; shorten it"
        ))),
        _ => Ok(redact(text.trim_start_matches('\u{feff}')).one_line().into()),
    }
}
