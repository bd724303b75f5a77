//! Finds what depends on a symbol or a file, for any number of steps. The caller reads the files.

mod aliases;
mod corpus;
mod file;
mod findings;
mod meaning;
mod report;
mod rules;
mod search;
mod sketch;
mod source;
mod target;
#[cfg(test)]
mod tests;
mod verdict;

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use self::corpus::Corpus;
use self::findings::Findings;
use self::meaning::Reader;
use self::report::Pages;
use self::target::Target;
use self::verdict::Verdict;
use crate::error::{Error, Result};
use crate::graph::Module;
use crate::index::{self, DocId};
use crate::listing::qualified;
use crate::role::Role;
use crate::store::Store;
use crate::text::quoted;
use crate::wit::analysis::Parsed;
use crate::wit::graph::{Doubt, TextMatch};
use crate::wit::navigate::{Definition, Dependent, Dependents, Relation, Trail};
use crate::wit::tracing::{Impact, Resolution};
use crate::wit::types::Document;

/// Each target takes a search of the project, and their number can multiply at every step.
const MAX_INDIRECT_TARGETS: usize = 100;

/// A breadth-first search in progress.
#[derive(Default)]
pub struct Inquiry {
    target: String,
    is_file: bool,
    depth: u32,
    /// Files that the index may not have, or not as they are now.
    given: Vec<Document>,
    /// None until the first call of `leads`.
    corpus: Option<Corpus>,
    /// The remaining targets, each with its distance and whether the way to it is certain.
    waiting: VecDeque<(Target, u32, bool)>,
    listed: FxHashSet<(DocId, Option<u32>)>,
    followed: FxHashSet<(DocId, Option<String>)>,
    matches: Vec<(Doubt, DocId, u32)>,
    notes: Vec<String>,
    /// None until the first target has been searched for.
    impact: Option<Impact>,
}

impl Inquiry {
    pub fn new(target: String, is_file: bool, depth: u32) -> Self {
        Self { target, is_file, depth, ..Self::default() }
    }

    /// The files to read next; none when the search is over.
    pub fn leads(&mut self, store: &dyn Store) -> Result<Option<Trail>> {
        let mut corpus = match self.corpus.take() {
            Some(corpus) => corpus,
            None => {
                let (corpus, target) = open(store, &self.target, std::mem::take(&mut self.given))?;
                self.waiting.push_back((target, 1, true));
                corpus
            }
        };
        let trail = self.advance(&mut corpus, store);
        self.corpus = Some(corpus);
        trail
    }

    pub fn follow(&mut self, files: Vec<Parsed>) -> Result<()> {
        let name = match self.waiting.front() {
            Some((Target::Symbol(pattern), ..)) => &pattern.name,
            _ => "",
        };
        match self.corpus.as_mut().map(|corpus| corpus.take(files, name)).transpose()? {
            Some(true) => Ok(()),
            _ => {
                Err(Error::InvalidInput("no files were asked for; call `leads` or `finish`".into()))
            }
        }
    }

    pub fn finish(&self) -> Result<Impact> {
        let Some(impact) = self.impact.as_ref().filter(|_| self.waiting.is_empty()) else {
            return Err(Error::InvalidInput("the search is not over; call `leads`".into()));
        };
        let is_seen = impact.unattributed > 0 || !self.listed.is_empty();
        if impact.resolution == Resolution::External && !is_seen {
            let unseen: String = self.notes.iter().map(|note| format!("; {note}")).collect();
            return Err(Error::InvalidInput(format!(
                "no indexed file defines or uses {}{unseen}; find its name with `search`",
                quoted(&self.target)
            )));
        }
        let mut impact = impact.clone();
        impact.dependents.retain(|(distance, _)| *distance <= self.depth);
        impact.dependents.sort_by_key(|(distance, place)| (*distance, !place.certain));
        Ok(impact)
    }

    pub fn matches(&self, limit: usize) -> Vec<TextMatch> {
        let Some(corpus) = &self.corpus else { return Vec::new() };
        let pages = Pages::new(corpus);
        let described = |&(doubt, file, line): &(Doubt, DocId, u32)| TextMatch {
            path: corpus.node(file).path.clone(),
            line,
            text: pages.line(file, line),
            doubt,
        };
        self.matches.iter().take(limit).map(described).collect()
    }

    pub fn notes(&self) -> Vec<String> {
        self.notes.clone()
    }

    /// Searches until a file is missing.
    fn advance(&mut self, corpus: &mut Corpus, store: &dyn Store) -> Result<Option<Trail>> {
        loop {
            if let Some(trail) = corpus.trail() {
                return Ok(Some(trail));
            }
            let Some((target, distance, is_certain)) = self.waiting.front().cloned() else {
                return Ok(None);
            };
            let Some((definitions, findings)) = search(corpus, &target)? else { continue };
            self.waiting.pop_front();
            if distance == 1 {
                self.begin(corpus, &target, definitions, &findings);
                let mut skipped = index::files(store)?;
                skipped.retain(|file| file.skipped.is_some() && !store.withheld().has(&file.path));
                let definitions = self.impact.as_ref().map_or(&[][..], |it| &it.definitions);
                self.notes = report::notes(corpus, &target, definitions, &skipped);
            }
            self.list(corpus, findings, distance, is_certain);
        }
    }

    fn begin(
        &mut self,
        corpus: &Corpus,
        target: &Target,
        definitions: Vec<Definition>,
        findings: &Findings,
    ) {
        if let Target::File(file) = target {
            self.listed.insert((*file, None));
        }
        self.matches.clone_from(&findings.matches);
        self.matches.sort_by_key(|&(doubt, file, line)| (doubt as u8, order(corpus, file), line));
        self.impact = Some(Impact {
            resolution: resolution(&definitions, self.is_file || matches!(target, Target::File(_))),
            definitions,
            dependents: Vec::new(),
            unattributed: self.matches.len() as u32,
            truncated: false,
        });
    }

    /// Lists the places that are new, and makes them the next step's targets.
    fn list(&mut self, corpus: &Corpus, findings: Findings, distance: u32, is_certain: bool) {
        let Some(impact) = &mut self.impact else { return };
        impact.truncated |= findings.is_partial || !corpus.unread.borrow().is_empty();
        let pages = Pages::new(corpus);
        let mut uses = Vec::from_iter(findings.uses);
        uses.sort_by_key(|&((file, line), (verdict, _))| (verdict, order(corpus, file), line));
        for ((file, line), (verdict, relation)) in uses {
            if !self.listed.insert((file, line)) {
                continue;
            }
            let (inside, around) = line.and_then(|line| pages.around(file, line)).unzip();
            let certain = is_certain && verdict == Verdict::Certain;
            let next = match line {
                None => Some(Target::File(file)),
                Some(_) => around.filter(|_| relation != Relation::Imports),
            };
            if let Some(next) = next.filter(|_| distance < self.depth) {
                if self.followed.len() == MAX_INDIRECT_TARGETS {
                    impact.truncated = true;
                } else if self.followed.insert((file, inside.clone())) {
                    self.waiting.push_back((next, distance + 1, certain));
                }
            }
            let text = line.map(|line| pages.line(file, line)).unwrap_or_default();
            let path = corpus.node(file).path.clone();
            impact
                .dependents
                .push((distance, Dependent { path, line, text, inside, relation, certain }));
        }
    }
}

/// The first files of an inquiry, for a caller that makes a single step of it.
pub fn leads(store: &dyn Store, target: &str) -> Result<Trail> {
    let (corpus, target) = open(store, target, Vec::new())?;
    let (word, ids) = match target {
        Target::Symbol(pattern) => (pattern.name.clone(), corpus.holders(&pattern.name).to_vec()),
        Target::File(file) => {
            let package = Module::Package(corpus.node(file).package().into());
            (
                String::new(),
                [corpus.importers(&Module::File(file)), corpus.importers(&package)].concat(),
            )
        }
    };
    corpus.is_content()?;
    let shown = ids.into_iter().filter(|&id| corpus.may_show(id));
    let mut files: Vec<_> = shown.map(|id| corpus.node(id).path.clone()).collect();
    files.sort();
    files.dedup();
    Ok(Trail { word, files })
}

/// One step, among `documents` alone.
pub fn among(store: &dyn Store, target: &str, documents: &[Document]) -> Result<Dependents> {
    let mut inquiry =
        Inquiry { given: documents.to_vec(), ..Inquiry::new(target.to_owned(), false, 1) };
    while let Some(Trail { files, .. }) = inquiry.leads(store)? {
        let files = FxHashSet::from_iter(files);
        let asked = documents.iter().filter(|it| files.contains(&it.path));
        inquiry.follow(asked.cloned().map(unanalysed).collect())?;
    }
    let given: FxHashSet<_> = documents.iter().map(|it| &it.path).collect();
    let Impact { definitions, dependents, unattributed, .. } =
        inquiry.impact.expect("the first target has been searched for");
    let places = dependents.into_iter().map(|(_, place)| place);
    let places = places.filter(|it| given.contains(&it.path)).collect();
    Ok(Dependents { definitions, places, unattributed })
}

/// A document of which only the outline is known.
pub fn unanalysed(document: Document) -> Parsed {
    Parsed { document, language: None, package: None, structure: None }
}

fn open(store: &dyn Store, target: &str, given: Vec<Document>) -> Result<(Corpus, Target)> {
    // A bare word may be a symbol that is named like a withheld folder.
    let file = target.split(':').next().filter(|file| file.contains('/'));
    file.map_or(Ok(()), |file| store.withheld().check(file))?;
    let corpus = Corpus::open(store, given)?;
    let target = Target::parse(&corpus.index, target)?;
    Ok((corpus, target))
}

/// None if files are missing.
fn search(corpus: &Corpus, target: &Target) -> Result<Option<(Vec<Definition>, Findings)>> {
    let reader = Reader::new(corpus);
    let (definitions, findings) = match target {
        Target::File(file) => (Vec::new(), file::dependents(&reader, *file)),
        Target::Symbol(pattern) => match pattern.definitions(corpus) {
            _ if !corpus.is_content()? => return Ok(None),
            none if none.is_empty() => (none, search::of_outside_name(&reader, pattern)),
            found => {
                let targets = pattern.with_twins(corpus, &found);
                let findings = search::of_definitions(&reader, &pattern.name, &targets);
                (found, findings)
            }
        },
    };
    let pages = Pages::new(corpus);
    let described = || definitions.into_iter().map(|it| pages.definition(it)).collect();
    Ok(corpus.is_content()?.then(|| (described(), findings)))
}

/// Source before tests, then by path.
fn order(corpus: &Corpus, file: DocId) -> (bool, &str) {
    let node = corpus.node(file);
    (node.role != Role::Source, &node.path)
}

fn resolution(definitions: &[Definition], is_file: bool) -> Resolution {
    let is_same = |a: &Definition, b: &Definition| a.path == b.path && qualified(a) == qualified(b);
    match definitions {
        [] if is_file => Resolution::File,
        [] => Resolution::External,
        [first, rest @ ..] if rest.iter().all(|other| is_same(first, other)) => Resolution::Exact,
        _ => Resolution::Ambiguous,
    }
}
