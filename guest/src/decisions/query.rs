//! Which decisions a message is about.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::catalogue::Catalogue;
use super::filed::FiledDecision;
use super::keys;
use super::paths::Paths;
use super::subject::{Kind, Subject};
use crate::error::Result;
use crate::text::{Term, Tokenizer, both_ends, nfc};

/// Of a pasted log, only this much of each end is read.
const END_BYTES: usize = 1500;
/// How many decisions may come only from the file that recall put first.
const MAX_BY_RECALL: usize = 2;

/// Words so common in talk about any program that, as a subject, they need more than a mention.
const EVERYDAY: &str = "add api app application base bug build call change check class cli client code \
    command common config context core create data db default delete doc error event file fix function \
    get handler helper id index init input item job key lib line list load log main make manager message \
    method mode model module name new object option output page path process project read request \
    response result run save send server service set setting setup src start state status string system \
    task test text time tool type ui update use user util value version view work write";

/// Who is asking, which sets how much evidence a decision needs.
#[derive(Clone, Copy, PartialEq)]
pub enum Asker<'a> {
    /// A prompt, which did not ask for decisions, with the file that recall put first.
    Prompt(Option<&'a str>),
    /// A search for decisions.
    Search,
    /// A search in which any shared word is enough.
    Listing,
}

/// Why a decision is shown. More of an earlier field outranks any of a later one.
#[derive(Eq, Ord, PartialEq, PartialOrd)]
struct Evidence {
    subjects: usize,
    names_its_file: bool,
    words: usize,
}

pub struct Query<'a> {
    asker: Asker<'a>,
    text: String,
    lower: String,
    paths: Paths,
    terms: BTreeSet<Term>,
    everyday: BTreeSet<Term>,
    tokenizer: Tokenizer,
}

impl<'a> Query<'a> {
    pub fn new(message: &str, asker: Asker<'a>) -> Self {
        // A terminal escapes the spaces of a path that is dropped on it.
        let text = nfc(&both_ends(message, END_BYTES)).replace("\\ ", " ").replace('\\', "/");
        let mut tokenizer = Tokenizer::default();
        let terms = tokenizer.collect(&text);
        Self {
            asker,
            lower: text.to_lowercase(),
            paths: Paths::of(&text),
            text,
            terms,
            everyday: BTreeSet::new(),
            tokenizer,
        }
    }

    /// The decisions that it is about, best first, then newest first.
    pub fn matches(self, catalogue: &Catalogue) -> Result<Vec<FiledDecision>> {
        let mut entries: Vec<_> = catalogue.recent().cloned().collect();
        for number in self.candidates(catalogue)? {
            entries.extend(catalogue.entry(number)?);
        }
        Ok(self.among(entries))
    }

    /// Like [`matches`](Self::matches), among `entries`.
    pub fn among(mut self, entries: Vec<FiledDecision>) -> Vec<FiledDecision> {
        if !entries.is_empty() && matches!(self.asker, Asker::Prompt(_)) {
            self.everyday = self.tokenizer.collect(EVERYDAY);
        }
        let files = entries.iter().flat_map(|entry| &entry.files);
        self.paths.settle(&files.map(String::as_str).collect::<Vec<_>>());
        let (mut found, mut by_recall) = (Vec::new(), Vec::new());
        for entry in entries {
            match self.evidence(&entry) {
                Some(evidence) => found.push((evidence, entry)),
                None if self.is_recalled(&entry) => by_recall.push(entry),
                None => {}
            }
        }
        found.sort_by(|a, b| b.0.cmp(&a.0).then(a.1.by_age(&b.1)));
        by_recall.truncate(MAX_BY_RECALL);
        found.into_iter().map(|(_, entry)| entry).chain(by_recall).collect()
    }

    /// The numbers of the decisions that share most keys with it. The limits bound a prompt's reads.
    fn candidates(&self, catalogue: &Catalogue) -> Result<Vec<u32>> {
        let (leading, max_keys, max_candidates, min_votes) = match self.asker {
            Asker::Prompt(leading) => (leading, 48, 16, 2),
            Asker::Search | Asker::Listing => (None, 1000, 1000, 1),
        };
        let names = (self.paths.iter().map(keys::file_name))
            .chain(self.terms.iter().copied().map(keys::subject))
            .chain(keys::fragments(&self.lower).flatten());
        let mut seen = BTreeSet::new();
        let keys = (names.map(|key| (key, 4)))
            .chain(leading.map(|file| (keys::path(file), 2)))
            .chain(self.terms.iter().map(|term| (*term, 1)))
            .filter(|(key, _)| catalogue.may_have(*key) && seen.insert(*key));
        let mut votes: BTreeMap<u32, u32> = BTreeMap::new();
        for (key, weight) in keys.take(max_keys) {
            for number in catalogue.numbers(key)? {
                *votes.entry(number).or_default() += weight;
            }
        }
        let mut votes: Vec<_> =
            votes.into_iter().filter(|(_, votes)| *votes >= min_votes).collect();
        votes.sort_by_key(|(_, votes)| Reverse(*votes));
        Ok(votes.into_iter().take(max_candidates).map(|(number, _)| number).collect())
    }

    fn evidence(&mut self, entry: &FiledDecision) -> Option<Evidence> {
        let mut own = keys::words(entry, &mut self.tokenizer);
        if !matches!(self.asker, Asker::Prompt(_)) {
            own.extend(keys::search_words(entry, &mut self.tokenizer));
        }
        let words = own.intersection(&self.terms).filter(|it| !self.everyday.contains(it)).count();
        let has_its_words = match self.asker {
            Asker::Prompt(_) => words >= 2 && 3 * words >= own.len().min(self.terms.len()),
            Asker::Search => words > 0 && 3 * words >= self.terms.len(),
            Asker::Listing => words > 0,
        };
        let subjects = entry.subjects.iter().filter(|it| self.mentions(it, words > 0)).count();
        let names_its_file = entry.files.iter().any(|file| self.paths.name(file));
        (subjects > 0 || names_its_file || has_its_words).then_some(Evidence {
            subjects,
            names_its_file,
            words,
        })
    }

    /// A decision about a symbol or a topic does not bear on all of that symbol's file.
    fn is_recalled(&self, entry: &FiledDecision) -> bool {
        let Asker::Prompt(Some(leading)) = self.asker else { return false };
        entry.files.iter().any(|file| file == leading)
            && entry.subjects.iter().all(|subject| subject.kind != Kind::Name)
    }

    fn mentions(&mut self, subject: &Subject, shares_a_word: bool) -> bool {
        if subject.kind != Kind::Name {
            return self.paths.name(subject.text.trim_end_matches('/'));
        }
        if !subject.text.is_ascii() && self.lower.contains(&nfc(&subject.text).to_lowercase()) {
            return true;
        }
        let terms: Vec<_> = self.tokenizer.collect(&subject.text);
        let Some(last) = terms.last().filter(|last| self.terms.contains(last)) else {
            return false;
        };
        let is_whole = terms.iter().all(|term| self.terms.contains(term));
        match subject.identifier().filter(|name| name.is_ascii()) {
            Some(_) if !self.everyday.contains(last) => true,
            Some(name) => is_whole && (shares_a_word || self.writes_as_code(name)),
            None => is_whole,
        }
    }

    /// Whether `name` is in backticks, called, or joined to another by a dot.
    fn writes_as_code(&self, name: &str) -> bool {
        self.text.match_indices(name).any(|(at, _)| {
            let (before, after) = (&self.text[..at], &self.text[at + name.len()..]);
            let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
            let is_code = before.ends_with(['`', '.'])
                || after.starts_with('(')
                || after.strip_prefix('.').is_some_and(|member| member.starts_with(is_word));
            is_code && !before.ends_with(is_word) && !after.starts_with(is_word)
        })
    }
}
