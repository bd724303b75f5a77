//! Finds what depends directly on some definitions or on a file.

use std::collections::BTreeMap;

use neuralmind_common::languages::Family;
use rustc_hash::FxHashSet;

use super::corpus::Corpus;
use super::meaning::{Place, Reader, has_global_names};
use super::source::Source;
use super::target::{Pattern, is_definition};
use super::verdict::{Judge, Verdict};
use crate::graph::{Module, folder_module, hashed};
use crate::index::DocId;
use crate::path;
use crate::text::has_whole_word;
use crate::wit::analysis::{Binding, BindingKind, BindingTraits, Term};
use crate::wit::graph::Doubt;
use crate::wit::navigate::Relation;

/// The most names of one file whose users are looked for, and the most aliases of one name.
const MAX_NAMES: usize = 200;

/// What one search found.
#[derive(Default)]
pub struct Findings {
    /// By file and line. An import of a whole file has no line.
    pub uses: BTreeMap<(DocId, Option<u32>), (Verdict, Relation)>,
    /// The other lines that hold the name, unless it is known to mean something else there.
    pub matches: Vec<(Doubt, DocId, u32)>,
    /// Whether some names were not followed.
    pub is_partial: bool,
}

impl Findings {
    fn add(&mut self, file: DocId, line: Option<u32>, verdict: Verdict, relation: Relation) {
        let known = self.uses.entry((file, line)).or_insert((verdict, relation));
        if (verdict, relation as u8) < (known.0, known.1 as u8) {
            *known = (verdict, relation);
        }
    }

    /// Sets aside the uses that are not listed, and adds the lines of `files` that hold `word`.
    fn count_rest(&mut self, corpus: &Corpus, files: &[DocId], word: &str) {
        for &file in files {
            let Some(source) = corpus.holding(file, word) else { continue };
            let is_unparsed = !source.is_parsed() && corpus.node(file).code_family().is_some();
            let bound: FxHashSet<_> =
                source.named(word).map(|it| source.binding(it).line).collect();
            for (_, line) in source.text.lines().zip(1..).filter(|it| has_whole_word(it.0, word)) {
                let doubt = match self.uses.get(&(file, Some(line))) {
                    Some((Verdict::Unresolved, _)) => Doubt::Unresolved,
                    Some(_) => continue,
                    None if bound.contains(&line) => continue,
                    None if is_unparsed => Doubt::Unparsed,
                    None => Doubt::Text,
                };
                self.matches.push((doubt, file, line));
            }
        }
        self.uses.retain(|_, (verdict, _)| *verdict <= Verdict::Possible);
    }
}

/// `targets` are definitions of `name`.
pub fn of_definitions(reader: &Reader, name: &str, targets: &[Place]) -> Findings {
    let files = reader.corpus.holders(name);
    let mut findings = Findings::default();
    add_uses(reader, name, targets, &files, &mut findings);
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

pub fn of_file(reader: &Reader, file: DocId) -> Findings {
    let (corpus, mut findings) = (reader.corpus, Findings::default());
    let node = corpus.node(file);
    let is_in_go_package = node.family() == Family::Go && !node.path.ends_with("_test.go");
    let module =
        if is_in_go_package { Module::Package(node.package().into()) } else { Module::File(file) };
    let importers =
        corpus.importers(&module).iter().filter(|&&it| it != file && corpus.may_show(it));
    importers.for_each(|&it| findings.add(it, None, Verdict::Certain, Relation::Imports));

    // What a header declares is used through its `#include`.
    let is_header = node.family() == Family::C && !findings.uses.is_empty();
    let is_used_unnamed =
        has_global_names(node.family()) && !is_header && node.code_family().is_some();
    let mut users: FxHashSet<_> = findings.uses.keys().map(|it| it.0).chain([file]).collect();
    if is_used_unnamed || node.component_name().is_some() {
        let by_name = users_of_names(reader, file, &users);
        findings.is_partial = by_name.is_partial;
        // One place for each file: its first certain use, or else its first.
        for wanted in [Verdict::Certain, Verdict::Possible] {
            let uses = by_name.uses.iter().filter(|(_, (verdict, _))| *verdict == wanted);
            findings.uses.extend(uses.filter(|((user, _), _)| users.insert(*user)));
        }
    }
    let name = path::file_name(&node.path);
    let naming: Vec<_> =
        corpus.holders(name).iter().copied().filter(|it| !users.contains(it)).collect();
    // The imports of another file of the same name are accounted for.
    let is_namesake = |it: Module| matches!(it, Module::File(it) if path::file_name(&corpus.node(it).path) == name);
    let naming: Vec<_> =
        naming.into_iter().filter(|&it| !corpus.modules.imports_of(it).any(is_namesake)).collect();
    let listed = std::mem::take(&mut findings.uses);
    findings.count_rest(corpus, &naming, name);
    Findings { uses: listed, ..findings }
}

/// The uses of what `file` defines, in files that are not `known` to depend on it.
fn users_of_names(reader: &Reader, file: DocId, known: &FxHashSet<DocId>) -> Findings {
    let (corpus, mut findings) = (reader.corpus, Findings::default());
    let (node, Some(source)) = (corpus.node(file), corpus.source(file)) else { return findings };
    let mut names = BTreeMap::<_, Vec<_>>::new();
    for (binding, at) in source.bindings.iter().zip(0..) {
        let is_public = match node.component_name() {
            Some(component) => binding.name == component,
            // A Ruby class is often inside the modules that name it.
            None => source.is_top_level(binding) || binding.kind == BindingKind::Class,
        };
        let is_namespace = binding.kind == BindingKind::Namespace
            || node.family() == Family::Ruby && corpus.definers(&binding.name).len() > 1;
        if is_public && !is_namespace && is_definition(corpus, (file, at)) {
            names.entry(&*binding.name).or_default().push((file, at));
        }
    }
    findings.is_partial = names.len() > MAX_NAMES;
    let may_use = |id: &DocId| {
        let user = corpus.node(*id);
        let is_in_reach = node.family() != Family::Go || user.package() == node.package();
        is_in_reach && user.kin() == node.kin() && !known.contains(id)
    };
    for (name, targets) in names.into_iter().take(MAX_NAMES) {
        let files: Vec<_> = corpus.holders(name).iter().copied().filter(may_use).collect();
        add_uses(reader, name, &targets, &files, &mut findings);
    }
    findings
}

/// Another name for the targets, and the file that gives it.
#[derive(Clone, PartialEq)]
struct Alias {
    file: DocId,
    name: String,
    is_importable: bool,
}

fn add_uses(
    reader: &Reader,
    name: &str,
    targets: &[Place],
    files: &[DocId],
    findings: &mut Findings,
) {
    let (corpus, judge) = (reader.corpus, Judge::new(reader, name, targets));
    let mut aliases = Vec::new();
    let components = targets.iter().filter(|it| corpus.node(it.0).component_name().is_some());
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
            let verdict = judge.verdict((file, at), mention);
            hits.extend(judge.by_meaning(&reader.meaning((file, at))).map(|_| at));
            // As in `export default function load`.
            let is_here = |it: &Place| it.0 == file && source.binding(it.1).line == mention.line;
            let is_itself = mention.relation == Relation::Imports && targets.iter().any(is_here);
            if !is_itself {
                findings.add(file, Some(mention.line), verdict, mention.relation);
            }
        }
        for at in source.named(name).filter(|&it| source.binding(it).kind == BindingKind::Function)
        {
            if judge.is_overridden_by((file, at)) {
                findings.add(
                    file,
                    Some(source.binding(at).line),
                    Verdict::Certain,
                    Relation::Inherits,
                );
            }
        }
        note_aliases(corpus, file, &hits, |it| it.name != name, &mut aliases);
    }
    let mut next = 0;
    while let Some(alias) = aliases.get(next).cloned().filter(|_| next < 8 * MAX_NAMES) {
        follow_alias(reader, &judge, &alias, name, &mut aliases, findings);
        next += 1;
    }
    findings.is_partial |= next < aliases.len();
}

fn follow_alias(
    reader: &Reader,
    judge: &Judge,
    alias: &Alias,
    first_name: &str,
    aliases: &mut Vec<Alias>,
    findings: &mut Findings,
) {
    let corpus = reader.corpus;
    // Whoever imports one of these gives it a name of their own.
    let is_unnamed = matches!(&*alias.name, "default" | "=");
    let importers = match is_unnamed {
        true => corpus.importers(&Module::File(alias.file)).to_vec(),
        false if alias.is_importable => importers_of_name(corpus, alias),
        false => Vec::new(),
    };
    let (name, word) = if is_unnamed { ("default", "") } else { (&*alias.name, &*alias.name) };
    for file in [alias.file].into_iter().chain(importers) {
        let Some(source) = corpus.holding(file, word) else { continue };
        let mut hits = FxHashSet::default();
        let named = source.mentions(name).map(|(at, it)| (at, it.line, it.relation));
        let required =
            source.bindings.iter().filter(|it| alias.name == "=" && it.kind == BindingKind::Alias);
        let is_whole = |(value, ..): &(u32, _, _)| match source.term(*value) {
            Term::Module(import) => {
                corpus.modules.resolve(import, file) == Some(Module::File(alias.file))
            }
            _ => false,
        };
        let required = required
            .filter_map(|it| Some((it.value?, it.line, Relation::Imports)))
            .filter(is_whole);
        for (at, line, relation) in named.chain(required) {
            if let Some(verdict) = judge.by_meaning(&reader.meaning((file, at))) {
                findings.add(file, Some(line), verdict, relation);
                hits.insert(at);
            }
        }
        if is_unnamed && file != alias.file {
            for line in lazy_imports(corpus, file, alias.file) {
                findings.add(file, Some(line), Verdict::Possible, Relation::Imports);
            }
        }
        let is_new = |it: &Binding| it.name != first_name && (is_unnamed || it.name != name);
        note_aliases(corpus, file, &hits, is_new, aliases);
    }
}

/// The lines of `file` with an `import("…")` of `other`, as routes and lazy components have.
fn lazy_imports(corpus: &Corpus, file: DocId, other: DocId) -> Vec<u32> {
    let imports = &corpus.node(file).facts.imports;
    let is_other = |it: &&String| corpus.modules.resolve(it, file) == Some(Module::File(other));
    let imports: Vec<_> = imports.iter().filter(is_other).collect();
    let is_lazy =
        |text: &str| text.contains("=> import(") && imports.iter().any(|it| text.contains(*it));
    corpus.read(file).text.lines().zip(1..).filter(|it| is_lazy(it.0)).map(|it| it.1).collect()
}

/// Adds the `wanted` aliases in `file` whose value is one of `terms`.
fn note_aliases(
    corpus: &Corpus,
    file: DocId,
    terms: &FxHashSet<u32>,
    wanted: impl Fn(&Binding) -> bool,
    aliases: &mut Vec<Alias>,
) {
    let bindings =
        corpus.read(file).bindings.iter().take(if terms.is_empty() { 0 } else { usize::MAX });
    let is_alias = |it: &&Binding| {
        it.kind == BindingKind::Alias && it.value.is_some_and(|it| terms.contains(&it))
    };
    for binding in bindings.filter(is_alias).filter(|it| wanted(it)) {
        let is_importable = match corpus.node(file).family() {
            Family::JavaScript => binding.traits.contains(BindingTraits::EXPORTED),
            family => binding.scope == 0 && !has_global_names(family),
        };
        let alias = Alias { file, name: binding.name.clone(), is_importable };
        aliases.extend((!aliases.contains(&alias)).then_some(alias));
    }
}

/// The files that hold the alias's name and import its file, or a file that may pass the name on.
fn importers_of_name(corpus: &Corpus, alias: &Alias) -> Vec<DocId> {
    let passes_on = |id: DocId| {
        let node = corpus.node(id);
        let names_it = node.facts.uses.binary_search(&hashed(&alias.name)).is_ok();
        names_it || node.facts.defines.is_empty() || folder_module(&node.path).is_some()
    };
    let (mut pending, mut seen) = (vec![alias.file], FxHashSet::from_iter([alias.file]));
    while let Some(file) = pending.pop() {
        let importers = corpus.importers(&Module::File(file)).iter().copied();
        pending.extend(importers.filter(|&it| seen.insert(it) && passes_on(it)));
    }
    corpus
        .holders(&alias.name)
        .iter()
        .copied()
        .filter(|it| *it != alias.file && seen.contains(it))
        .collect()
}
