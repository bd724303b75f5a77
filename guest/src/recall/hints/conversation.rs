//! What the session says: its earlier prompts, and the files around those that it has worked on.

use rustc_hash::FxHashMap;

use super::{Hints, Tally, scaled};
use crate::error::Result;
use crate::index::Key;
use crate::path::{self, module_path};
use crate::precedents::Precedent;
use crate::recall::features::{Feature, Need};
use crate::text::Tokenizer;

/// Each is a look-up.
const MAX_TERMS: usize = 20;
/// What is left of a prompt's weight after each later one.
const PER_PROMPT: f32 = 0.7;
const EARLIER_PROMPTS: usize = 6;
/// What the words of a file's folders count for, beside those of its name.
const FOLDER_WEIGHT: f32 = 0.25;

/// `turns` are newest first.
pub fn add(hints: &mut Hints, turns: &[Precedent]) -> Result<()> {
    let own: Vec<_> = turns.iter().filter(|turn| turn.is_own).collect();
    hints.turn[Need::TurnCount] = (own.len() as f32).ln_1p();
    if let Some(last) = own.first() {
        hints.turn[Need::LastEdited] = f32::from(!last.edited.is_empty());
    }
    if !own.is_empty() && !hints.is_detailed {
        let prompts = own.iter().take(EARLIER_PROMPTS).zip(0..);
        let terms = prompts
            .flat_map(|(turn, age)| turn.terms().map(move |term| (term, PER_PROMPT.powi(age))));
        hints.add(Feature::EarlierWords, 10, hints.matches(weightiest(terms))?);
    }
    by_names(hints)?;
    by_ties(hints)
}

/// The files that are named like the session's files, or that speak of them.
fn by_names(hints: &mut Hints) -> Result<()> {
    let experience = hints.experience;
    let names = experience.recent.iter().flat_map(|(file, weight)| {
        let module = module_path(file);
        [(path::file_name(module), *weight), (path::folder(module), weight * FOLDER_WEIGHT)]
    });
    let mut tokenizer = Tokenizer::default();
    let terms = names.chain([(experience.folder, 1.0)]).flat_map(|(name, weight)| {
        let terms: Vec<_> = tokenizer.collect(name);
        terms.into_iter().map(move |term| (Key::term(term), weight))
    });
    let terms = weightiest(terms);
    if terms.is_empty() {
        return Ok(());
    }
    let [mut in_text, mut in_path] = [(); 2].map(|()| vec![0.0; hints.index.id_limit()]);
    hints.search(terms, |id, hit, weight| {
        in_text[id] += weight * hints.lengths.saturate(hit.count(), hints.index.traits(id as u32));
        in_path[id] += weight * f32::from(hit.in_path());
    })?;
    hints.add(Feature::SessionNames, 8, Tally::Documents(scaled(in_text)));
    hints.add(Feature::SessionPath, 10, Tally::Documents(scaled(in_path)));
    Ok(())
}

/// The files that the session's files use, are used by, or change together with.
fn by_ties(hints: &mut Hints) -> Result<()> {
    let (index, experience) = (hints.index, hints.experience);
    if experience.recent.is_empty() {
        return Ok(());
    }
    let mut linked: FxHashMap<String, f32> = FxHashMap::default();
    let mut by_code = vec![0.0f32; index.id_limit()];
    for (file, weight) in &experience.recent {
        for (path, strength) in experience.linked(file) {
            *linked.entry(path).or_default() += weight * strength;
        }
        let Some(id) = index.id_of(file)? else { continue };
        for edge in index.dependencies_of(id)? {
            by_code[edge.to as usize] += weight * edge.strength();
        }
    }
    linked.values_mut().for_each(|value| *value = value.sqrt());
    hints.add(Feature::SessionLinked, 16, Tally::Paths(linked));
    hints.add(Feature::SessionCode, 14, Tally::Documents(by_code));
    Ok(())
}

/// The terms whose weights add up to most.
pub fn weightiest(terms: impl Iterator<Item = (Key, f32)>) -> Vec<(Key, f32)> {
    let mut sums: Vec<(Key, f32)> = Vec::new();
    let mut places = FxHashMap::default();
    for (term, weight) in terms {
        let at = *places.entry(term).or_insert(sums.len());
        match sums.get_mut(at) {
            Some((_, sum)) => *sum += weight,
            None => sums.push((term, weight)),
        }
    }
    sums.sort_by(|a, b| b.1.total_cmp(&a.1));
    sums.truncate(MAX_TERMS);
    sums
}
