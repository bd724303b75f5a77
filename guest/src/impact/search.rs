//! Finds the direct uses of some definitions.

use rustc_hash::FxHashSet;

use super::aliases::{Aliases, is_only_prefix};
use super::corpus::Place;
use super::findings::Findings;
use super::meaning::Reader;
use super::rules::implied_suffix;
use super::source::Source;
use super::target::Pattern;
use super::verdict::{Judge, Verdict};
use crate::graph::hashed;
use crate::index::DocId;
use crate::wit::analysis::{BindingKind, Term};
use crate::wit::navigate::Relation;

/// `targets` are definitions of `name`.
pub fn of_definitions(reader: &Reader, name: &str, targets: &[Place]) -> Findings {
    let files = reader.corpus.holders(name);
    let mut findings = Findings::default();
    add_uses(reader, name, targets, &files, &mut findings);
    let suffix = targets.iter().find_map(|it| implied_suffix(reader.corpus.node(it.0).family()));
    if let Some(short) = suffix.and_then(|it| name.strip_suffix(it)).filter(|it| !it.is_empty()) {
        add_uses(reader, short, targets, &reader.corpus.holders(short), &mut findings);
    }
    findings.count_rest(reader.corpus, &files, name);
    findings
}

/// For a name that the project does not define, such as `json.loads`: it goes by the spelling.
pub fn of_outside_name(reader: &Reader, pattern: &Pattern) -> Findings {
    let (corpus, mut findings) = (reader.corpus, Findings::default());
    let files = corpus.holders(&pattern.name);
    for &file in files.iter() {
        let Some(source) = corpus.holding(file, &pattern.name) else { continue };
        for (at, mention) in source.mentions(&pattern.name) {
            let is_own = !reader.meaning((file, at)).bindings.is_empty();
            let verdict = match pattern.qualifiers.last() {
                _ if is_own => Verdict::Other,
                Some(qualifier) if !is_qualified_by(source, at, qualifier) => Verdict::Unresolved,
                _ => Verdict::Certain,
            };
            findings.add(file, Some(mention.line), verdict, mention.relation);
            // As in `import { useState as remember }`.
            let aliases = source.bound_on(mention.line).map(|it| source.binding(it));
            for alias in aliases.filter(|it| {
                it.kind == BindingKind::Alias && it.value == Some(at) && it.name != mention.name
            }) {
                let is_alias = |at: u32| {
                    matches!(source.term(at), Term::Name(_))
                        && reader.meaning((file, at)).bindings.is_empty()
                };
                for (_, used) in source.mentions(&alias.name).filter(|it| is_alias(it.0)) {
                    findings.add(file, Some(used.line), verdict, used.relation);
                }
            }
        }
    }
    findings.count_rest(corpus, &files, &pattern.name);
    findings
}

/// Whether `qualifier` is written before the name, or in the import that gives it.
fn is_qualified_by(source: &Source, term: u32, qualifier: &str) -> bool {
    let is_qualifier = |term: u32| match source.term(term) {
        Term::Module(import) => import.rsplit(['/', ':']).take(2).any(|part| part == qualifier),
        _ => source.mention(term).is_some_and(|it| it.name == qualifier),
    };
    let is_written = |term: u32| match source.term(term) {
        Term::Member((of, _)) => is_qualifier(*of),
        _ => is_qualifier(term),
    };
    match source.term(term) {
        Term::Name((_, it)) => {
            source.named(&it.name).filter_map(|it| source.binding(it).value).any(is_written)
        }
        _ => is_written(term),
    }
}

/// Adds the uses in `files`, and those anywhere under another name.
pub fn add_uses(
    reader: &Reader,
    name: &str,
    targets: &[Place],
    files: &[DocId],
    findings: &mut Findings,
) {
    let (corpus, judge) = (reader.corpus, Judge::new(reader, name, targets));
    let target_lines = targets.iter().map(|&it| (it.0, corpus.binding(it).line));
    let target_lines: FxHashSet<_> = target_lines.collect();
    let mut aliases = Aliases::new(reader, name);
    let components = targets.iter().filter(|it| corpus.node(it.0).is_component(name));
    // A component's own file need not hold its name, and a tag may spell it as `user-card`.
    let mut unspelled: Vec<_> = components.map(|it| it.0).collect();
    if !unspelled.is_empty() {
        let users = corpus
            .modules
            .nodes()
            .filter(|(_, it)| it.facts.uses.binary_search(&hashed(name)).is_ok());
        unspelled.extend(users.map(|(id, _)| id));
    }
    let sources = unspelled.iter().map(|&it| (it, "")).chain(files.iter().map(|&it| (it, name)));
    for (file, word) in sources {
        let Some(source) = corpus.holding(file, word) else { continue };
        let mut hits = FxHashSet::default();
        for (at, mention) in source.mentions(name) {
            if is_only_prefix(corpus, (file, at)) {
                findings.add(file, Some(mention.line), Verdict::Other, mention.relation);
                continue;
            }
            let verdict = judge.verdict((file, at), mention);
            let is_hit = judge.by_meaning(&reader.meaning((file, at))).is_some();
            hits.extend(is_hit.then_some(at));
            // As in `export default function load`, and `const { load } = api`.
            let is_itself = (mention.relation == Relation::Imports || !is_hit)
                && target_lines.contains(&(file, mention.line));
            if !is_itself {
                findings.add(file, Some(mention.line), verdict, mention.relation);
            }
        }
        for at in source.named(name) {
            if let Some((verdict, relation)) = judge.of_binding((file, at)) {
                findings.add(file, Some(source.binding(at).line), verdict, relation);
            }
        }
        aliases.note(file, &hits);
    }
    aliases.follow(&judge, findings);
}
