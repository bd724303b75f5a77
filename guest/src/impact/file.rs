//! Finds what depends directly on a file: by importing it, or by using its names without an import.

use std::collections::BTreeMap;

use neuralmind_common::languages::Family;
use rustc_hash::FxHashSet;

use super::findings::Findings;
use super::meaning::Reader;
use super::rules::has_global_names;
use super::search::add_uses;
use super::target::is_definition;
use super::verdict::Verdict;
use crate::graph::Module;
use crate::index::DocId;
use crate::path;
use crate::wit::analysis::BindingKind;
use crate::wit::navigate::Relation;

/// The most names of one file whose users are looked for.
const MAX_NAMES: usize = 200;

pub fn dependents(reader: &Reader, file: DocId) -> Findings {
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
    // The imports of another file of the same name are accounted for.
    let is_namesake = |module: Module| match module {
        Module::File(other) => path::file_name(&corpus.node(other).path) == name,
        Module::Package(_) => false,
    };
    let mut naming = corpus.holders(name).to_vec();
    naming.retain(|it| !users.contains(it) && !corpus.modules.imports_of(*it).any(is_namesake));
    findings.count_rest(corpus, &naming, name);
    findings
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
