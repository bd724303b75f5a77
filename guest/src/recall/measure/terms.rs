//! How well the message's terms match a file: its text, its path, and its best symbol.

use super::{Grounds, Measured, scale};
use crate::index::Hit;
use crate::path::{file_name, module_path};
use crate::recall::evidence::{Evidence, TermEvidence, TermSet, Views};
use crate::recall::features::Feature::*;
use crate::role::Role;
use crate::text::Tokenizer;

/// A term in a symbol's name counts as this many more in its text.
const NAME_COUNT: f32 = 2.0;
/// What a term is worth to a symbol that has it only in its path or in the name of its class.
const INHERITED: f32 = 0.6;
/// As one symbol, a file counts as having at most this many terms.
const MAX_LONE_LENGTH: u32 = 600;

pub fn measure(files: &mut [Measured], grounds: &Grounds) {
    let Grounds { index, evidence, shortlist, lengths, .. } = *grounds;
    let mut sums = vec![Sums::default(); files.len()];
    for (nth, term) in evidence.terms.iter().enumerate() {
        term.postings.iter().for_each(|(id, hit)| {
            if let Some(place) = shortlist.place(id) {
                let Sums { text, lone } = &mut sums[place];

                text.add(term.weights, lengths.saturate(hit.count(), index.traits(id)));
                if files[place].units.is_empty() {
                    let length = files[place].record.length.min(MAX_LONE_LENGTH);
                    lone.add(term.weights, saturate(hit.count(), length));
                }
                add_hit(&mut files[place], term, 1 << nth, hit);
            }
        });
    }
    for (file, Sums { text, lone }) in files.iter_mut().zip(sums) {
        let path = evidence.weigh(file.path_terms);
        let best = match file.units.is_empty() {
            true => Best::of_whole(file, lone, evidence),
            false => Best::of(file, evidence),
        };
        file.strength = text.whole;
        for (feature, value) in [
            (Text, text.whole),
            (Path, path.whole),
            (SymbolTitle, best.symbol.title),
            (SymbolProse, best.symbol.prose),
            (Name, best.name.whole),
            (ClassTitle, best.class.title),
        ] {
            file.values[feature] = value;
        }
    }
    for feature in [Text, Path, SymbolTitle, SymbolProse, Name, ClassTitle] {
        scale(files, feature, f32::MIN_POSITIVE);
    }
    by_file_name(files, evidence);
}

/// The rarest word of a file's name, as far as the title has the whole name.
fn by_file_name(files: &mut [Measured], evidence: &Evidence) {
    let mut tokenizer = Tokenizer::default();
    for file in files.iter_mut().filter(|file| file.path_terms != 0) {
        let terms = tokenizer.parts(file_name(module_path(file.record.path)));
        let held = evidence.members(evidence.set_of(&terms)).map(|nth| &evidence.terms[nth]);
        let held: Vec<_> = held.filter(|it| it.query.in_title && !it.query.is_work).collect();
        let rarest = held.iter().map(|it| it.rarity).fold(0.0, f32::max) / evidence.files.ln_1p();
        file.values[FileName] = rarest * (held.len() as f32 / terms.len().max(1) as f32).powi(2);
    }
}

#[derive(Clone, Default)]
struct Sums {
    text: Views,
    /// The text of a file without symbols, scored as one symbol's.
    lone: Views,
}

/// BM25's worth of `count` occurrences in a symbol of `length` terms, from 0 to 1.
fn saturate(count: f32, length: u32) -> f32 {
    const K1: f32 = 2.0;
    const B: f32 = 0.4;
    const TYPICAL_LENGTH: f32 = 100.0;
    count / (count + K1 * (1.0 - B + B * length as f32 / TYPICAL_LENGTH))
}

fn add_hit(file: &mut Measured, term: &TermEvidence, bit: TermSet, hit: Hit) {
    file.text_terms |= bit;
    if hit.in_path() {
        file.path_terms |= bit;
    }
    for in_unit in hit.units() {
        let at = (in_unit.unit as usize).wrapping_sub(1);
        let Some((score, unit)) = file.units.get_mut(at).zip(file.record.units.get(at)) else {
            continue;
        };
        let mut count = f32::from(in_unit.count);
        if in_unit.in_name {
            count += NAME_COUNT;
            score.name_terms |= bit;
        }
        score.text.add(term.weights, saturate(count, unit.length));
        score.terms |= bit;
        score.is_free |= term.query.is_free && !term.query.is_work;
    }
}

/// The best that any one of a file's symbols does.
#[derive(Default)]
struct Best {
    /// Its text, and what it inherits.
    symbol: Views,
    name: Views,
    /// An outermost symbol with all that is inside it.
    class: Views,
}

impl Best {
    /// A file without symbols stands as one, at a discount: it holds more words than any would.
    /// Source in a language that is not parsed must still beat the docs about it.
    fn of_whole(file: &Measured, text: Views, evidence: &Evidence) -> Self {
        let discount = if file.role == Role::Source { 0.7 } else { 0.3 };
        let path = evidence.weigh(file.path_terms);
        let mut best = Self::default();
        best.symbol.add(text, discount);
        best.symbol.add(path, discount * INHERITED);
        best.class.add(evidence.weigh(file.text_terms), discount);
        best
    }

    fn of(file: &Measured, evidence: &Evidence) -> Self {
        let mut best = Self::default();
        // Each symbol that is still open: its last line, and the terms that it hands down.
        let mut around: Vec<(u32, TermSet)> = Vec::new();
        let mut class = 0;
        for (score, unit) in file.units.iter().zip(&file.record.units) {
            while around.pop_if(|(last_line, _)| *last_line < unit.last_line()).is_some() {}
            if around.is_empty() {
                best.class = best.class.max(evidence.weigh(std::mem::take(&mut class)));
            }
            let inherited = around.last().map_or(file.path_terms, |(_, terms)| *terms);
            around.push((unit.last_line(), inherited | score.name_terms));
            if score.terms == 0 {
                continue;
            }
            class |= score.terms;
            let mut text = score.text;
            text.add(evidence.weigh(inherited & !score.terms), INHERITED);
            best.symbol = best.symbol.max(text);
            best.name = best.name.max(evidence.weigh(score.name_terms));
        }
        best.class = best.class.max(evidence.weigh(class));
        best
    }
}
