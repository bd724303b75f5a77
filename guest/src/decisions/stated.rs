//! Decisions as they were written down, in commits, notes and records.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::filed::{FiledDecision, Standing};
use super::notes::Note;
use super::records::{Recorded, Records, id_of_words};
use super::subject::{Kind, Resolver};
use crate::commits::reverts::Reverts;
use crate::commits::{CachedCommit, Trailer, commit_id};
use crate::error::Result;
use crate::path;
use crate::redact::{redact, seam};
use crate::text::Tokenizer;
use crate::wit::decisions::{Source, Status};
use crate::wit::types::Timestamp;

pub struct Stated<'a> {
    trailer: Trailer,
    /// What listings show of it, and `trailer` may lack.
    texts: Vec<&'a String>,
    /// Subjects that are known to be whole paths.
    paths: &'a [String],
    changed: &'a [String],
    /// Its commit's files, if they say too little to be `changed`.
    swept: &'a [String],
    commit: &'a str,
    time: Timestamp,
    status: Status,
    standing: Standing,
}

impl<'a> Stated<'a> {
    pub fn recorded(id: &str, recorded: &'a Recorded) -> Self {
        let Recorded { title, rationale, files, commit, time, .. } = recorded;
        let (title, rationale) = &redacted_together(title, rationale);
        let details = [rationale].into_iter().chain(&recorded.tags).chain(&recorded.rejected);
        let (mut tokenizer, mut words) = (Tokenizer::default(), BTreeSet::new());
        details.for_each(|text| tokenizer.terms(&redact(text), |term| _ = words.insert(term)));
        Self {
            trailer: Trailer::new(&titled(title, rationale), []),
            texts: recorded.texts().collect(),
            paths: files,
            changed: &[],
            swept: &[],
            commit,
            time: *time,
            status: Status::Active,
            standing: Standing {
                id: id.to_owned(),
                source: if recorded.by_agent { Source::Agent } else { Source::User },
                excused: recorded.seen.gone.clone(),
                more_words: words.into_iter().collect(),
                ..Standing::default()
            },
        }
    }

    fn noted(note: &'a Note) -> Self {
        let Note { title, rationale, files, commit, time, status } = note;
        let words = redacted_together(title, rationale);
        Self {
            trailer: Trailer::new(&titled(&words.0, &words.1), files.iter().map(String::as_str)),
            texts: vec![title, rationale],
            paths: &[],
            changed: files,
            swept: &[],
            commit,
            time: *time,
            status: *status,
            standing: Standing {
                id: id_of_words(&titled(title, rationale)),
                source: Source::Imported,
                ..Standing::default()
            },
        }
    }

    fn committed(trailer: &Trailer, commit: &'a CachedCommit, status: Status) -> Self {
        // A root adds every file, whichever of them its author changed.
        let singles_out_files = !commit.is_root || commit.files.len() == 1;
        let all = if commit.files.is_empty() { &commit.swept } else { &commit.files };
        Self {
            trailer: trailer.clone(),
            texts: Vec::new(),
            paths: &[],
            changed: if singles_out_files { &commit.files } else { &[] },
            swept: if singles_out_files { &commit.swept } else { all },
            commit: &commit.id,
            time: commit.time,
            status,
            standing: Standing { id: id_of_words(&trailer.rationale), ..Standing::default() },
        }
    }

    pub fn resolve(self, resolver: &Resolver) -> Result<FiledDecision> {
        let paths =
            self.paths.iter().filter(|it| path::is_valid(it.strip_suffix('/').unwrap_or(it)));
        let mut found: Vec<_> = paths.map(|path| resolver.path(path)).collect();
        let near = if self.paths.is_empty() { self.changed } else { self.paths };
        for text in self.trailer.subjects.iter().filter(|text| !self.paths.contains(text)) {
            found.push(resolver.subject(text, near, self.standing.is_recorded())?);
        }
        let (subjects, files): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        let mut files: BTreeSet<_> = files.into_iter().flatten().collect();
        let present: Vec<_> = self.changed.iter().filter_map(|file| resolver.file(file)).collect();
        if files.is_empty() && subjects.iter().all(|subject| subject.kind == Kind::Name) {
            files.extend(present);
        }
        let may_miss_symbols = resolver.may_miss_symbols(near);
        let texts = self.texts.into_iter().chain([&self.trailer.rationale]);
        let mentions = resolver.mentions(texts);
        let mut filed = FiledDecision {
            rationale: self.trailer.rationale,
            is_orphaned: subjects.is_empty() && files.is_empty() && !self.changed.is_empty(),
            origin: if files.is_empty() { [self.changed, self.swept].concat() } else { Vec::new() },
            subjects,
            files: files.into_iter().collect(),
            commit: commit_id(self.commit),
            time: self.time,
            is_doubted: false,
            standing: Standing { may_miss_symbols, mentions, ..self.standing },
        };
        filed.set_status(self.status);
        Ok(filed)
    }
}

/// A title and a reason as one text.
pub fn titled(title: &str, rationale: &str) -> String {
    match rationale.starts_with(title.trim_end_matches(['.', '…'])) {
        true => rationale.to_owned(),
        false => format!("{title}: {rationale}"),
    }
}

/// A title and a reason, less a credential that only shows when one is read after the other. Each
/// still needs a redaction of its own.
pub fn redacted_together(title: &str, rationale: &str) -> (String, String) {
    (title.to_owned(), seam::after(title, rationale))
}

/// Each decision whose commit stands, once. `commits` are newest first.
pub fn all<'a>(
    commits: &'a [CachedCommit],
    notes: &'a [Note],
    records: &'a Records,
    prefix: &str,
) -> Vec<Stated<'a>> {
    let repeats = Repeats::among(notes);
    let (reverts, mut repeated) = (Reverts::among(commits), FxHashSet::default());
    let mut stated: Vec<_> =
        records.recorded.iter().map(|(id, it)| Stated::recorded(id, it)).collect();
    for commit in commits.iter().filter(|commit| !commit.trailers.is_empty()) {
        let stands = reverts.undoer(&commit.id).is_none();
        for trailer in &commit.trailers {
            let is_ours = prefix.is_empty()
                || commit.touches_project
                || trailer.subjects.iter().any(|subject| subject.starts_with(prefix));
            // A note that only repeats a trailer goes the way of that trailer's commit.
            let note = repeats.of(trailer, &commit.id);
            repeated.extend(note.map(|note| note.rationale.to_lowercase()));
            let status = note.map_or(Status::Active, |note| note.status);
            stated.extend((stands && is_ours).then(|| Stated::committed(trailer, commit, status)));
        }
    }
    let own = notes.iter().filter(|note| !repeated.contains(&note.rationale.to_lowercase()));
    stated.extend(own.map(Stated::noted));
    let mut seen = FxHashSet::default();
    stated.retain(|it| !it.trailer.rationale.is_empty() && seen.insert(it.standing.id.clone()));
    stated.iter_mut().zip(0..).for_each(|(it, place)| it.standing.place = place);
    stated
}

/// Finds the note that the Python NeuralMind made of a trailer.
struct Repeats<'a> {
    by_words: FxHashMap<String, &'a Note>,
    by_commit: FxHashMap<&'a str, Vec<&'a Note>>,
}

impl<'a> Repeats<'a> {
    fn among(notes: &'a [Note]) -> Self {
        let mut by_commit: FxHashMap<_, Vec<_>> = FxHashMap::default();
        notes.iter().for_each(|note| by_commit.entry(&*note.commit).or_default().push(note));
        let by_words = notes.iter().map(|note| (note.rationale.to_lowercase(), note)).collect();
        Self { by_words, by_commit }
    }

    fn of(&self, trailer: &Trailer, commit: &str) -> Option<&'a Note> {
        // Of a trailer that is wrapped without indentation, its note has only the first line.
        let is_start = |note: &&&Note| {
            !note.rationale.is_empty() && trailer.rationale.starts_with(&note.rationale)
        };
        let whole = self.by_words.get(&trailer.rationale.to_lowercase());
        whole.or_else(|| self.by_commit.get(commit)?.iter().find(is_start)).copied()
    }
}
