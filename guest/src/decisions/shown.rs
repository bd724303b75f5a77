//! Decisions as they are shown: checked against the index, redacted, and without withheld files.

use super::filed::FiledDecision;
use super::subject::Kind;
use crate::commits::trailers::MAX_SUBJECTS;
use crate::error::Result;
use crate::index::Index;
use crate::redact::redact;
use crate::store::Store;
use crate::text::code_span;
use crate::wit::decisions::{Decision, Source, Status};
use crate::withheld::Withheld;

/// How many of its files stand in for the subjects of a decision that names none.
const FILES_SHOWN: usize = 3;

pub struct Shown {
    pub decision: Decision,
    pub filed: FiledDecision,
    /// The subjects that only another checkout may have.
    absent: Vec<String>,
}

/// The first `limit` entries that may be shown.
pub fn present(store: &dyn Store, entries: Vec<FiledDecision>, limit: usize) -> Result<Vec<Shown>> {
    if entries.is_empty() { Ok(Vec::new()) } else { each(store, entries)?.take(limit).collect() }
}

/// The entries that may be shown, each checked only when it is asked for.
pub fn each(
    store: &dyn Store,
    entries: Vec<FiledDecision>,
) -> Result<impl Iterator<Item = Result<Shown>>> {
    let (index, withheld) = (Index::open(store)?, store.withheld());
    let showable = entries.into_iter().filter_map(move |entry| showable(entry, &withheld));
    Ok(showable.map(move |filed| Shown::new(filed, &index)))
}

/// The subjects of `filed` that the code no longer has.
pub fn gone(filed: &FiledDecision, index: &Index) -> Result<Vec<String>> {
    let mut gone = Vec::new();
    for subject in &filed.subjects {
        let is_unknown = subject.kind == Kind::Name && filed.standing.may_miss_symbols;
        if !is_unknown
            && !filed.standing.absent.contains(&subject.text)
            && subject.is_gone(index)?
        {
            gone.push(subject.text.clone());
        }
    }
    Ok(gone)
}

impl Shown {
    /// By today's patterns of redaction.
    pub fn new(filed: FiledDecision, index: &Index) -> Result<Self> {
        let is_new = |text: &&String| !filed.standing.excused.contains(text);
        let clean = |text: &String| redact(text).to_string();
        let gone: Vec<_> = gone(&filed, index)?.iter().filter(is_new).map(clean).collect();
        let is_orphaned = filed.is_orphaned && filed.origin.iter().any(|file| is_new(&file));
        let decision = Decision {
            rationale: clean(&filed.rationale),
            subjects: filed.subjects.iter().map(|subject| clean(&subject.text)).collect(),
            files: filed.files.clone(),
            commit: filed.commit.clone(),
            time: filed.time,
            status: match filed.is_doubted || is_orphaned || !gone.is_empty() {
                _ if filed.standing.is_retired => Status::Invalidated,
                true => Status::Stale,
                false => Status::Active,
            },
            gone,
        };
        let mut absent = Vec::new();
        for subject in &filed.subjects {
            let is_missing =
                filed.standing.absent.contains(&subject.text) && subject.is_gone(index)?;
            absent.extend(
                (is_missing || subject.kind == Kind::AbsentPath).then(|| clean(&subject.text)),
            );
        }
        Ok(Self { decision, filed, absent })
    }

    /// Its line in a block.
    pub fn line(&self) -> String {
        let Self { decision, filed, absent } = self;
        let about = match (&decision.subjects[..], &decision.files[..]) {
            ([], []) => "General".to_owned(),
            ([], files) => spans(files.iter().take(FILES_SHOWN)),
            (subjects, _) => spans(subjects.iter()),
        };
        let id = &filed.standing.id;
        let credit = match filed.standing.source {
            Source::User => format!(" (decision {id})"),
            Source::Agent => format!(" (decision {id}, recorded by an agent)"),
            _ if decision.commit.is_empty() => String::new(),
            _ => format!(" (see commit {:.7})", decision.commit),
        };
        let absent = spans(absent.iter());
        let warning = match (decision.status, &decision.gone[..]) {
            (Status::Active, _) if absent.is_empty() => String::new(),
            (Status::Active, _) => format!(" [not in this checkout: {absent}]"),
            (_, []) => " [STALE: check that it still holds]".to_owned(),
            (_, gone) => format!(" [STALE: the code no longer has {}]", spans(gone.iter())),
        };
        format!("- {about}: {}{credit}{warning}", decision.rationale)
    }
}

fn spans<'a>(texts: impl Iterator<Item = &'a String>) -> String {
    texts.take(MAX_SUBJECTS).map(|text| code_span(text)).collect::<Vec<_>>().join(", ")
}

/// `entry` without its withheld files. None if it names one, or bears on or came from no other.
pub fn showable(mut entry: FiledDecision, withheld: &Withheld) -> Option<FiledDecision> {
    let files = if entry.files.is_empty() { &entry.origin } else { &entry.files };
    let has_no_other = !files.is_empty() && files.iter().all(|file| withheld.covers(file));
    let names_one =
        entry.subjects.iter().any(|it| it.kind != Kind::Name && withheld.covers(&it.text))
            || entry.standing.mentions.iter().any(|it| it.is_withheld(withheld));
    entry.files.retain(|file| !withheld.covers(file));
    (!names_one && !has_no_other).then_some(entry)
}
