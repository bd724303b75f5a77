//! Finds the commits whose messages explain what a question asks about. Only `why` shows them.
//!
//! It takes two steps, since git is quick to give every message and slow to give their files.

mod message;
mod rank;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashSet;

use super::mentions;
use super::paths::Paths;
use crate::commits::reverts::{Reverts, title_key};
use crate::commits::{Cache, commit_id};
use crate::error::Result;
use crate::index::{self, Index};
use crate::redact::{self, redact};
use crate::store::Store;
use crate::text::{self, code_span, head};
use crate::wit::history::{CodePlace, Commit, Explanation, Explanations, Shortlist};
use crate::withheld::Withheld;
use crate::wrappers::defuse;
use crate::{path, time};
use message::Message;
use rank::{MAX_QUESTION_CHARS, Question, merit};

const HEADING: &str = "## Commits that may explain it\n\n\
    These are commit messages, not recorded decisions. Later work may have overtaken them.\n";
/// Leaves room for those that turn out to be withheld, reverted or repeated.
const SHORTLISTED: usize = 60;
/// Each costs a run of git.
const MAX_PLACES: usize = 3;
/// What a commit's relevance gains by changing the file or the symbol that was asked about.
const AT_PLACE: f32 = 0.3;
const REVERTED: f32 = 0.5;
/// A merge mostly repeats what a commit of its branch says.
const MERGE: f32 = 0.8;
/// A commit with a smaller share of the best one's score is left out.
const MIN_SHARE_OF_BEST: f32 = 0.2;
const MAX_SUBJECT_CHARS: usize = 200;
const MAX_EXCERPT_CHARS: usize = 600;
const FILES_LISTED: usize = 10;
const FILES_SHOWN: usize = 3;

pub fn shortlist(store: &dyn Store, question: &str, commits: &[Commit]) -> Result<Shortlist> {
    let mut asked = Question::new(question);
    let tallies: Vec<_> = commits.iter().map(|it| asked.tally(&Message::of(&it.message))).collect();
    let weights = asked.weights(&tallies);
    let mean_length = tallies.iter().map(|it| it.length).sum::<f32>() / tallies.len().max(1) as f32;
    let mut scored: Vec<_> = (commits.iter().zip(&tallies))
        .filter(|(_, tally)| tally.covers(&weights))
        .map(|(commit, tally)| {
            (tally.relevance(&weights, mean_length) * merit(&Message::of(&commit.message)), commit)
        })
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let commits = scored.iter().take(SHORTLISTED).map(|(_, it)| it.id.clone()).collect();
    Ok(Shortlist { commits, places: places(store, question)?, weights, mean_length })
}

pub fn explain(
    store: &dyn Store,
    question: &str,
    Shortlist { weights, mean_length, .. }: &Shortlist,
    listed: &[Commit],
    at_places: &[Commit],
    limit: usize,
) -> Result<Explanations> {
    let (cache, withheld) = (Cache::load(store)?, store.withheld());
    let (reverts, mut asked) = (Reverts::among(&cache.commits), Question::new(question));
    let hidden_names = hidden_names(store, &withheld)?;
    let decided = super::find(store, question, limit)?.decisions;
    let placed: FxHashSet<_> = at_places.iter().map(|commit| &commit.id).collect();
    let (mut scored, mut seen) = (Vec::new(), FxHashSet::default());
    for commit in listed.iter().chain(at_places).filter(|commit| seen.insert(&commit.id)) {
        // Scored again once it is redacted, so that no search finds a commit by a credential.
        let text = redact(&commit.message);
        let message = Message::of(&text);
        let tally = asked.tally(&message);
        let is_placed = placed.contains(&commit.id) && commit.parents > 0;
        let is_about_it = tally.covers(weights) || is_placed && !message.passages.is_empty();
        let is_decision =
            decided.iter().any(|it| it.commit == commit.id) && message.passages.is_empty();
        if !is_about_it || is_decision || is_withheld(commit, &withheld, &hidden_names) {
            continue;
        }
        let reverted_by = reverts.undoer(&commit.id).map(str::to_owned);
        let score = (tally.relevance(weights, *mean_length)
            + if is_placed { AT_PLACE } else { 0.0 })
            * merit(&message)
            * if reverted_by.is_some() { REVERTED } else { 1.0 }
            * if commit.parents > 1 { MERGE } else { 1.0 };
        let files = commit.files.iter().filter(|file| path::is_valid(file) && !withheld.has(file));
        let explanation = Explanation {
            commit: commit_id(&commit.id),
            time: commit.time,
            subject: quotable(&message.title, MAX_SUBJECT_CHARS),
            excerpt: quotable(&excerpt(&message, &mut asked, weights), MAX_EXCERPT_CHARS),
            files: files.take(FILES_LISTED).cloned().collect(),
            reverted_by,
        };
        scored.push((score, explanation));
    }
    let commits = best(scored, limit);
    let lines: String = commits.iter().map(lines).collect();
    let text = if lines.is_empty() { lines } else { format!("{HEADING}{}", defuse(&lines)) };
    Ok(Explanations { commits, text })
}

/// Up to `limit`, less those that only repeat a better one, as a merge or a cherry-pick does.
fn best(mut scored: Vec<(f32, Explanation)>, limit: usize) -> Vec<Explanation> {
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.time.total_cmp(&a.1.time)));
    let floor = scored.first().map_or(0.0, |(score, _)| score * MIN_SHARE_OF_BEST);
    let mut kept: Vec<Explanation> = Vec::new();
    for (_, new) in scored.into_iter().filter(|(score, _)| *score >= floor) {
        let repeats = |old: &Explanation| {
            title_key(&old.subject) == title_key(&new.subject)
                && (new.excerpt.is_empty() || new.excerpt == old.excerpt)
        };
        if kept.len() < limit && !kept.iter().any(repeats) {
            kept.push(new);
        }
    }
    kept
}

/// The files that `question` names, or else those that define a name in it.
fn places(store: &dyn Store, question: &str) -> Result<Vec<CodePlace>> {
    let question = text::nfc(head(question, MAX_QUESTION_CHARS)).replace('\\', "/");
    let paths = Paths::of(&question);
    let named = index::paths_to_show(store)?.filter(|file| paths.name(file));
    let mut places: Vec<_> = named.map(|path| CodePlace { path, symbol: None }).collect();
    let index = Index::open_to_show(store)?;
    let is_alone = text::whole_words(&question).count() == 1;
    let names = text::whole_words(&question).filter(|word| is_alone || text::is_compound(word));
    for name in names.take(if places.is_empty() { MAX_PLACES } else { 0 }) {
        let place = |path| CodePlace { path, symbol: Some(name.to_owned()) };
        places.extend(index.definers(name)?.into_iter().map(|file| place(file.path)));
    }
    places.truncate(MAX_PLACES);
    Ok(places)
}

/// The file names that only withheld files have.
fn hidden_names(store: &dyn Store, withheld: &Withheld) -> Result<FxHashSet<String>> {
    let (hidden, shown): (Vec<_>, Vec<_>) = index::paths(store)?.partition(|it| withheld.has(it));
    let mut names: FxHashSet<_> = hidden.iter().map(|it| path::file_name(it).to_owned()).collect();
    shown.iter().for_each(|file| _ = names.remove(path::file_name(file)));
    Ok(names)
}

/// Whether the commit changed only withheld files, or its message names one.
fn is_withheld(commit: &Commit, withheld: &Withheld, hidden_names: &FxHashSet<String>) -> bool {
    let hidden: Vec<_> = commit.files.iter().filter(|file| withheld.has(file)).collect();
    !hidden.is_empty() && hidden.len() == commit.files.len()
        || hidden.iter().any(|file| commit.message.contains(path::file_name(file)))
        || mentions::first_withheld(&commit.message, withheld).is_some()
        || mentions::words(&commit.message).any(|it| hidden_names.contains(path::file_name(it)))
}

/// The body, from the sentence that has most of the question if it is too long to show whole.
fn excerpt(message: &Message, asked: &mut Question, weights: &[f32]) -> String {
    let sentences: Vec<_> =
        message.passages.iter().flat_map(|it| it.split_inclusive(". ")).collect();
    let in_title = asked.weight_in(&message.title, weights);
    let found: Vec<_> = sentences.iter().map(|it| asked.weight_in(it, weights)).collect();
    let most = found.iter().copied().fold(0.0, f32::max);
    // A body goes on from its title, so if that fits best the reason is at the start.
    let best = found.iter().position(|it| *it == most && most > in_title).unwrap_or(0);
    let length = |sentences: &[&str]| sentences.iter().map(|it| text::chars(it) + 1).sum::<usize>();
    let fits = |start: &usize| {
        length(&sentences[*start..(best + 2).min(sentences.len())]) <= MAX_EXCERPT_CHARS
    };
    let start = (0..best).find(fits).unwrap_or(best);
    format!("{}{}", if start > 0 { "…" } else { "" }, sentences[start..].join(" "))
}

fn quotable(text: &str, limit: usize) -> String {
    defuse(&redact::line(text, limit))
}

fn lines(found: &Explanation) -> String {
    let Explanation { commit, subject, excerpt, .. } = found;
    let files = found.files.iter().take(FILES_SHOWN).map(|file| format!(", {}", code_span(file)));
    let more = if found.files.len() > FILES_SHOWN { ", …" } else { "" };
    let (date, files) = (time::iso(found.time), files.collect::<String>());
    let mut text = format!("\n- commit {commit:.7} ({date:.10}{files}{more}): {subject}");
    text.extend(found.reverted_by.iter().map(|id| format!(" [REVERTED by commit {id:.7}]")));
    text.extend((!excerpt.is_empty()).then(|| format!("\n  > {excerpt}")));
    text
}
