//! Finds the lessons about a file. The index proposes; the lesson, as it is now, decides.

use super::document::Document;
use super::index::Index;
use super::passages::passages;
use super::search::{Gist, Hit, MAX_RULES, PROMPT_END_BYTES, with_index};
use super::shelf::Shelf;
use super::subjects;
use crate::error::Result;
use crate::index::{self as code, Key, MAX_SUFFIX_PARTS};
use crate::lists::distinct;
use crate::path;
use crate::store::Store;
use crate::text::both_ends;
use crate::wit::lessons::Standing;
use crate::wit::types::Timestamp;

/// Bounds a hook's reads for a file that very many lessons name.
const MAX_OPENED: usize = 40;
/// How many of a prompt's names are looked up, and how many files one of them may fit.
const MAX_NAMES: usize = 8;
const MAX_FITTING: usize = 4;

/// The active lessons about any of `paths`: the user's, then the team's.
pub fn about(store: &dyn Store, paths: &[String], now: Timestamp) -> Result<Vec<Hit>> {
    let withheld = store.withheld();
    let paths: Vec<_> = paths.iter().map(String::as_str).filter(|it| !withheld.has(it)).collect();
    let mut hits = Vec::new();
    for shelf in Shelf::ALL.into_iter().filter(|_| !paths.is_empty()) {
        for id in with_index(store, shelf, |index| candidates(index, &paths))? {
            let document = shelf.read_to_show(store, &id);
            if let Some(document) = document.filter(|it| it.standing(now) == Standing::Active)
                && let Some(gist) = paths.iter().find_map(|path| gist(&document, path))
            {
                hits.push(Hit { shelf, id, document, gist, score: 1.0 });
            }
        }
    }
    Ok(hits)
}

/// The paths that a prompt names: as they were typed, and as the project has them.
pub fn named_in(store: &dyn Store, prompt: &str) -> Vec<String> {
    let mut names = subjects::names(&both_ends(prompt, PROMPT_END_BYTES));
    names.retain(|name| path::is_valid(name) && !name.contains('*'));
    names.truncate(MAX_NAMES);
    let has_lessons = |shelf: Shelf| store.stat(shelf.index()).is_ok_and(|it| it.is_some());
    if names.is_empty() || !Shelf::ALL.into_iter().any(has_lessons) {
        return Vec::new();
    }
    // Recall reports an index that cannot be read.
    let Ok(index) = code::Index::open_to_show(store) else { return names };
    let paths = |name: String| match fitting(&index, &name) {
        Ok(paths) if !paths.is_empty() => paths,
        _ => vec![name],
    };
    names.into_iter().flat_map(paths).collect()
}

/// The files that `name` is the end of, or that end it, unless there are many.
fn fitting(index: &code::Index, name: &str) -> Result<Vec<String>> {
    let parts: Vec<_> = path::module_path(name).split('/').collect();
    for start in parts.len().saturating_sub(MAX_SUFFIX_PARTS)..parts.len() {
        let ids = index.documents_with(Key::suffix(&parts[start..]))?;
        if (1..=MAX_FITTING).contains(&ids.len()) {
            let paths = ids.into_iter().filter_map(|id| index.path_to_show(id).transpose());
            let mut paths = paths.collect::<Result<Vec<_>>>()?;
            paths.retain(|path| path::ends_in(path, name) || path::ends_in(name, path));
            return Ok(paths);
        }
    }
    Ok(Vec::new())
}

fn candidates(index: &Index, paths: &[&str]) -> Result<Vec<String>> {
    let mut numbers = Vec::new();
    for key in distinct(paths.iter().flat_map(|path| subjects::keys_of_path(path))) {
        numbers.extend(index.postings(key)?.iter().rev().map(|posting| posting.number()));
    }
    distinct(numbers.into_iter()).take(MAX_OPENED).map(|it| Ok(index.file(it)?.id)).collect()
}

/// What a lesson has to say about a file: the rules that name it, or else its insight.
fn gist(document: &Document, path: &str) -> Option<Gist> {
    let is_declared = subjects::declares(document, path);
    if !is_declared && !subjects::is_named(&subjects::prose(document), path) {
        return None;
    }
    let names_it = |text: &str| subjects::is_named(text, path);
    let passages = passages(document);
    let sections = passages.chunk_by(|a, b| a.heading == b.heading);
    let naming = sections.flat_map(|section| {
        let is_about_it = names_it(&section[0].heading);
        section.iter().filter(move |passage| is_about_it || names_it(&passage.text))
    });
    let naming: Vec<_> = naming.collect();
    let rules: Vec<_> = naming.iter().copied().filter(|it| it.is_rule).take(MAX_RULES).collect();
    if !rules.is_empty() {
        return Some(Gist::of(document, &rules));
    }
    let is_headline = is_declared || names_it(document.title()) || names_it(document.key_insight());
    Some(Gist::with(document, naming.first().copied().filter(|_| !is_headline)))
}
