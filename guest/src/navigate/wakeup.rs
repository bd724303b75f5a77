//! A short orientation in a project.

use std::cmp::Reverse;

use neuralmind_common::figures::count;

use crate::error::Result;
use crate::index::{self, FileRecord, Index};
use crate::listing::shorten;
use crate::lists::commonest;
use crate::redact::redact;
use crate::role::{self, Role};
use crate::store::Store;
use crate::text::{Fences, code_span, one_line};
use crate::wit::recall::Source;
use crate::wit::types::{Features, Request, SymbolKind};
use crate::wrappers::defuse;
use crate::{decisions, path, recap};

const FOLDERS: usize = 10;
const FILES: usize = 8;
/// How many more files are looked at, since those of one Go package count as one.
const FILES_PER_PACKAGE: usize = 8;
const SYMBOLS_PER_FILE: usize = 3;
const DECISIONS: u32 = 3;
const FILE_TYPES: usize = 3;
/// A README says what its project is within this many lines, if at all.
const README_LINES: usize = 80;

pub fn wakeup(
    store: &dyn Store,
    request: &Request,
    name: &str,
    readme: Option<&Source>,
) -> Result<String> {
    let index = Index::open_to_show(store)?;
    let paths: Vec<_> = index::paths_to_show(store)?.collect();
    let paths: Vec<_> = paths.iter().map(String::as_str).collect();
    let readme = readme.filter(|readme| !store.withheld().has(&readme.path));

    let mut parts = vec![format!("## NeuralMind wake-up: {}", code_span(&shorten(name)))];
    parts.extend(readme.and_then(|readme| introduction(&readme.text)).map(|it| format!("> {it}")));
    parts.push(figures(&paths, index.summary().symbols));
    let folders = main_folders(&paths).into_iter().map(|(folder, files)| {
        format!("- {} ({})", code_span(&format!("{folder}/")), count(files, "file"))
    });
    parts.extend(list("Main folders:", folders.collect()));
    parts.extend(list("Most used by other files:", most_used(&index)?));
    if request.settings.features.contains(Features::DECISIONS) {
        parts.push(decisions::recent(store, DECISIONS)?);
    }
    // A request cannot say whether the outcome is switched off.
    let choices = recap::Choices { outcome: false, ..Default::default() };
    parts.extend(recap::Asker { store, request, choices }.preview()?.map(|summary| summary.text));
    parts.retain(|part| !part.is_empty());
    Ok(defuse(&redact(&parts.join("\n\n"))))
}

/// The first paragraph that is prose, rather than a title, badges, markup or code.
pub(super) fn introduction(readme: &str) -> Option<String> {
    let readme = redact(readme);
    let mut fences = Fences::loose(|line| line.starts_with("```") || line.starts_with("~~~"));
    let lines = readme.lines().take(README_LINES).map(|line| {
        let is_markup = fences.cover(line)
            || line.starts_with("    ")
            || ["#", "<", "[!", "![", "|", ".. ", ":", "- ", "* "]
                .iter()
                .any(|it| line.trim_start().starts_with(it))
            || !line.contains(char::is_alphabetic);
        if is_markup { "" } else { line.trim_start_matches(['>', ' ']) }
    });
    let lines: Vec<_> = lines.collect();
    let mut paragraphs =
        lines.split(|line| line.is_empty()).map(|lines| one_line(&lines.join(" ")));
    // A title has no full stop, and is shorter than this.
    let mut text =
        shorten(&paragraphs.find(|text| text.len() > 40 || text.ends_with(['.', '。']))?);
    if let Some(stop) = text.rfind(". ").filter(|_| text.ends_with('…')) {
        text.truncate(stop + 1);
    }
    Some(text)
}

fn figures(paths: &[&str], symbols: u32) -> String {
    let sources = paths.iter().filter(|file| role::of(file) == Role::Source);
    let types = commonest(sources.map(|file| path::split_extension(file).1));
    let types: Vec<_> = types
        .iter()
        .take(FILE_TYPES)
        .map(|(extension, count)| format!("{count} .{extension}"))
        .collect();
    let total = format!("{}, {}.", count(paths.len(), "file"), count(symbols as usize, "symbol"));
    if types.is_empty() { total } else { format!("{total} Source: {}.", types.join(", ")) }
}

/// The largest top folders that are not hidden. One that holds most of the source gives way to its subfolders.
pub(super) fn main_folders<'a>(paths: &[&'a str]) -> Vec<(&'a str, usize)> {
    let next_folder = |file: &'a str, base: &str| {
        let start = if base.is_empty() { 0 } else { base.len() + 1 };
        let is_inside = base.is_empty() || path::is_below(file, base);
        Some(&file[..start + file.get(start..).filter(|_| is_inside)?.find('/')?])
    };
    let sources: Vec<_> = paths.iter().filter(|file| role::of(file) == Role::Source).collect();
    let mut opened = vec![""];
    while let Some(&base) = opened.last()
        && let Some(&(largest, count)) =
            commonest(sources.iter().filter_map(|file| next_folder(file, base))).first()
        && count * 2 > sources.len()
    {
        opened.push(largest);
    }
    let folder_of = |file: &&'a str| opened.iter().rev().find_map(|base| next_folder(file, base));
    let mut folders =
        commonest(paths.iter().filter_map(folder_of).filter(|it| !it.starts_with('.')));
    folders.truncate(FOLDERS);
    folders.sort_unstable();
    folders
}

/// The files that most others use. Go imports a whole folder, which stands for its files.
fn most_used(index: &Index) -> Result<Vec<String>> {
    let mut modules = Vec::<(String, u32, Vec<String>)>::new();
    for (file, dependents) in index.most_used(FILES * FILES_PER_PACKAGE)? {
        let folder = Some(path::folder(&file)).filter(|it| file.ends_with(".go") && !it.is_empty());
        let name = folder.map_or(file.clone(), |folder| format!("{folder}/"));
        let at = modules.iter().position(|it| it.0 == name).unwrap_or(modules.len());
        modules.extend((at == modules.len()).then_some((name, 0, Vec::new())));
        modules[at].1 += dependents;
        modules[at].2.push(file);
    }
    modules.sort_by_key(|(_, dependents, _)| Reverse(*dependents));
    let describe = |(name, _, files): &(String, u32, Vec<String>)| {
        let mut names = Vec::new();
        for file in files.iter().take(SYMBOLS_PER_FILE) {
            names.extend(index.file(file)?.iter().flat_map(largest_definitions));
        }
        names.truncate(SYMBOLS_PER_FILE);
        let colon = if names.is_empty() { "" } else { ": " };
        Ok(format!("- {}{colon}{}", code_span(name), names.join(", ")))
    };
    modules.iter().take(FILES).map(describe).collect()
}

/// The names of a file's largest top-level definitions.
fn largest_definitions(file: &FileRecord) -> Vec<String> {
    let mut end = 0;
    let mut symbols: Vec<_> = file.symbols.iter().collect();
    symbols.sort_by_key(|symbol| (symbol.first_line, Reverse(symbol.last_line)));
    symbols.retain(|symbol| {
        let is_definition = matches!(symbol.kind, SymbolKind::Function | SymbolKind::Class);
        let is_outer = symbol.last_line > end;
        end = end.max(symbol.last_line);
        let is_private = symbol.name.starts_with('_')
            || file.path.ends_with(".go") && symbol.name.starts_with(char::is_lowercase);
        is_definition && is_outer && !is_private
    });
    // A Go type's methods are outside it, and each would seem larger than it.
    let is_later = |kind| file.path.ends_with(".go") && kind != SymbolKind::Class;
    symbols
        .sort_by_key(|it| (is_later(it.kind), Reverse(it.last_line.saturating_sub(it.first_line))));
    symbols.iter().take(SYMBOLS_PER_FILE).map(|it| shorten(&it.name)).collect()
}

fn list(title: &str, items: Vec<String>) -> Option<String> {
    (!items.is_empty()).then(|| format!("{title}\n{}", items.join("\n")))
}
