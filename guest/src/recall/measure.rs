//! Measures each shortlisted file on every feature that the index can tell.

use super::Experience;
use super::evidence::{Evidence, TermEvidence, rarity, repeats};
use super::features::{Feature, Values};
use super::mentions::Kind;
use super::shortlist::Shortlist;
use crate::error::Result;
use crate::index::role::Role;
use crate::index::{DocId, Index, Record, StoredRecord, module_path};
use crate::path;
use crate::text::Tokenizer;
use crate::wit::recall::Candidate;
use crate::wit::types::{Symbol, SymbolKind};

/// Both agents put these in every prompt already.
const INJECTED: [&str; 3] = ["AGENTS.md", "CLAUDE.md", "SOUL.md"];
const MAX_SYMBOLS: usize = 3;
const VIEWS: usize = 3;
type Views = [f32; VIEWS];

pub struct Measured<'a> {
    pub id: DocId,
    pub record: Record<'a>,
    pub role: Role,
    pub values: Values,
    pub score: f32,
    pub units: Vec<UnitScore>,
    /// The evidence's terms that its path has, a bit each.
    pub path_terms: u128,
    pub text_terms: u128,
}

#[derive(Clone, Copy, Default)]
pub struct UnitScore {
    text: Views,
    name: Views,
    /// How directly the message points at it, by name or by line.
    pointed: f32,
    /// The evidence's terms that its text and its name have, a bit each.
    pub terms: u128,
    pub name_terms: u128,
    /// Some term of it is in the message outside a path.
    is_free: bool,
}

pub fn all<'a>(
    index: &Index,
    evidence: &Evidence,
    shortlist: &Shortlist,
    records: &'a [StoredRecord],
    experience: &Experience,
) -> Result<Vec<Measured<'a>>> {
    let mut files = Vec::new();
    for (&id, stored) in shortlist.ids.iter().zip(records) {
        let record = stored.decode()?;
        let role = index.traits(id).role().unwrap_or(Role::Other);
        let units = vec![UnitScore::default(); record.units.len()];
        files.push(Measured {
            id,
            record,
            role,
            values: Values::default(),
            score: 0.0,
            units,
            path_terms: 0,
            text_terms: 0,
        });
    }
    by_terms(&mut files, index, evidence, shortlist);
    by_names(&mut files, index, evidence, shortlist);
    by_mentions(&mut files, evidence, shortlist);
    by_nature(&mut files, index, evidence);
    for (&id, age) in shortlist.recent.iter().zip(1u8..) {
        if let Some(place) = shortlist.place(id) {
            files[place].values[Feature::Recent] = 1.0 / f32::from(age);
        }
    }
    by_links(&mut files, index, shortlist, experience)?;
    let weights = Values::weights();
    files.iter_mut().for_each(|file| file.score = file.values.score(&weights));
    files.retain(|file| !is_injected(file.record.path));
    Ok(files)
}

fn views(term: &TermEvidence) -> Views {
    if term.query.is_pair {
        return [0.0, super::lab("PAIR", 0.5), 0.0];
    }
    [term.weight(), f32::from(u8::from(term.query.in_title)), repeats(term.query.in_prose)]
        .map(|w| w * term.salience)
}

fn add(sum: &mut Views, weights: Views, amount: f32) {
    sum.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight * amount);
}

fn by_terms(files: &mut [Measured], index: &Index, evidence: &Evidence, shortlist: &Shortlist) {
    use Feature::*;
    let (k1, b, typical) = (super::lab("UK", 1.2), super::lab("UB", 0.6), super::lab("UL", 100.0));
    let mut sums = vec![[[0.0; VIEWS]; 4]; files.len()];
    let mut tokenizer = Tokenizer::new();
    let mut hits = Vec::new();
    let mut path_rarities = Vec::new();
    for (nth, term) in evidence.terms.iter().enumerate() {
        let (weights, bit) = (views(term), 1u128 << nth);
        let TermEvidence { in_paths, in_names, in_sources, .. } = *term;
        hits.clear();
        term.postings.iter().for_each(|(id, hit)| {
            hits.extend(shortlist.place(id).map(|place| (place, hit)));
        });
        let sources = evidence.sources;
        let (un, nk) = (super::lab("UN", 2.0), super::lab("NK", 1.0));
        let mix = super::lab("MIX", 0.0);
        let term_rarity = term.rarity * (1.0 - mix) + mix * rarity(in_sources, sources);
        let fm = super::lab("FM", 1.0);
        let (path_rarity, name_rarity) = (
            fm * rarity(in_paths, sources) + (1.0 - fm) * term_rarity,
            fm * rarity(in_names, sources) + (1.0 - fm) * term_rarity,
        );
        path_rarities.push(path_rarity);
        for &(place, hit) in &hits {
            let (file, [text, path, names, _]) = (&mut files[place], &mut sums[place]);
            let amount = term_rarity * shortlist.saturate(hit.count(), index.traits(file.id));
            add(text, weights, amount);
            file.text_terms |= bit;
            if term.query.is_pair {
                file.values[Pairs] += amount;
            }
            if hit.in_path() {
                add(path, weights, path_rarity);
                file.path_terms |= bit;
            }
            let mut named = 0.0;
            for in_unit in hit.units() {
                let at = (in_unit.unit as usize).wrapping_sub(1);
                let (Some(score), Some(unit)) = (file.units.get_mut(at), file.record.units.get(at))
                else {
                    continue;
                };
                let count = f32::from(in_unit.count) + un * f32::from(u8::from(in_unit.in_name));
                add(
                    &mut score.text,
                    weights,
                    term_rarity * count
                        / (count + k1 * (1.0 - b + b * unit.length as f32 / typical)),
                );
                score.terms |= bit;
                score.is_free |= term.query.is_free;
                if in_unit.in_name {
                    named += 1.0;
                    add(&mut score.name, weights, name_rarity);
                    score.name_terms |= bit;
                }
            }
            add(
                names,
                weights,
                name_rarity * named / (named + nk * (0.5 + 0.5 * file.units.len() as f32 / 30.0)),
            );
        }
    }
    for (file, [text, path, names, file_name]) in files.iter_mut().zip(&mut sums) {
        let name = path::file_name(module_path(file.record.path));
        let mut own = Vec::new();
        tokenizer.terms(name, |term| own.push(term));
        for (term, rarity) in evidence.terms.iter().zip(&path_rarities) {
            if own.contains(&term.query.term) {
                add(file_name, views(term), rarity / own.len() as f32);
            }
        }
        let best = |of: fn(&UnitScore) -> Views| {
            std::array::from_fn(|view| {
                file.units.iter().map(|unit| of(unit)[view]).fold(0.0, f32::max)
            })
        };
        let mut symbol: Views = best(|unit| unit.text);
        if file.units.is_empty() {
            symbol = text.map(|score| score * 0.5);
        }
        let groups = [
            ([Text, TextTitle, TextProse], *text),
            ([Path, PathTitle, PathProse], *path),
            ([Names, NamesTitle, NamesProse], *names),
            ([FileName, FileNameTitle, FileNameProse], *file_name),
            ([Symbol, SymbolTitle, SymbolProse], symbol),
            ([BestName, BestNameTitle, BestNameProse], best(|unit| unit.name)),
        ];
        for (features, values) in groups {
            features
                .into_iter()
                .zip(values)
                .for_each(|(feature, value)| file.values[feature] = value);
        }
        let mut top: Vec<_> = file.units.iter().map(|unit| unit.text[0]).collect();
        top.sort_by(|a, b| b.total_cmp(a));
        file.values[Symbols3] = top.iter().take(3).sum();
    }
    for feature in [
        Text,
        TextTitle,
        TextProse,
        Path,
        PathTitle,
        PathProse,
        Names,
        NamesTitle,
        NamesProse,
        FileName,
        FileNameTitle,
        FileNameProse,
        Symbol,
        SymbolTitle,
        SymbolProse,
        BestName,
        BestNameTitle,
        BestNameProse,
        Symbols3,
        Pairs,
    ] {
        scale(files, feature, super::lab("FLOOR", 0.0));
    }
}

/// Divides by the best source file's value, or by `floor` if that is more.
fn scale(files: &mut [Measured], feature: Feature, floor: f32) {
    let aside = super::lab("ASIDE", 0.7);
    let best = files
        .iter()
        .map(|file| file.values[feature] * if file.role == Role::Source { 1.0 } else { aside })
        .fold(floor.max(f32::MIN_POSITIVE), f32::max);
    files.iter_mut().for_each(|file| file.values[feature] /= best);
}

fn by_names(files: &mut [Measured], index: &Index, evidence: &Evidence, shortlist: &Shortlist) {
    use Feature::*;
    for (name, postings) in &evidence.names {
        let weight = |id| match index.traits(id).role() {
            Some(Role::Source) => 1.0,
            Some(_) => 0.1,
            None => 0.0,
        };
        let share = 1.0
            / postings
                .iter()
                .map(|(id, _)| weight(id))
                .sum::<f32>()
                .max(1.0)
                .powf(super::lab("DP", 1.0));
        for (id, hit) in postings.iter() {
            let Some(file) = shortlist.place(id).map(|place| &mut files[place]) else { continue };
            let is_capital = name.text.starts_with(char::is_uppercase);
            let strong = name.is_code || is_capital;
            let mut has_owner = false;
            let mut only_variables = true;
            for at in hit
                .units()
                .map(|unit| (unit.unit as usize).wrapping_sub(1))
                .filter(|at| *at < file.record.units.len())
            {
                let unit = &file.record.units[at];
                only_variables &= unit.kind() == SymbolKind::Variable;
                let owner = name.owner.map(|owner| evidence.names[owner].0.text.as_str());
                let is_owned = owner.is_some_and(|owner| {
                    path::file_name(module_path(file.record.path)) == owner
                        || file.record.units[..at].iter().any(|outer| {
                            outer.name.eq_ignore_ascii_case(owner)
                                && outer.last_line() >= unit.last_line()
                        })
                });
                has_owner |= is_owned;
                let directness = if is_owned {
                    1.0
                } else if strong {
                    0.3 + 0.4 * share
                } else {
                    0.1 * share
                };
                file.units[at].pointed += directness * if name.in_title { 1.0 } else { 0.3 };
            }
            let share = if only_variables { share * super::lab("DV", 1.0) } else { share };
            file.values[DefinesMember] += f32::from(u8::from(has_owner));
            let counted = [
                (Defines, name.is_code),
                (DefinesTitle, strong && name.in_title),
                (DefinesProse, name.is_code && name.in_prose),
                (DefinesWord, !strong),
                (DefinesCapital, !name.is_code && is_capital),
            ];
            counted
                .into_iter()
                .filter(|it| it.1)
                .for_each(|(feature, _)| file.values[feature] += share);
        }
    }
    for feature in [Defines, DefinesTitle, DefinesProse, DefinesWord, DefinesCapital, DefinesMember]
    {
        scale(files, feature, 1.0);
    }
}

fn by_mentions(files: &mut [Measured], evidence: &Evidence, shortlist: &Shortlist) {
    let mut depth = 0.0;
    for (mention, ids) in &evidence.mentions {
        let share = 1.0 / ids.len() as f32;
        depth += f32::from(u8::from(mention.kind == Kind::Frame));
        for place in ids.iter().filter_map(|&id| shortlist.place(id)) {
            let file = &mut files[place];
            let mut raise =
                |feature, value: f32| file.values[feature] = file.values[feature].max(value);
            match mention.kind {
                Kind::Path if mention.in_title => raise(Feature::NamedPathTitle, share),
                Kind::Path => raise(Feature::NamedPath, share),
                Kind::Module => raise(Feature::NamedModule, share),
                Kind::Frame => {
                    raise(Feature::Frame, share / depth);
                    raise(Feature::AnyFrame, share);
                }
            }
            let holds = |line| {
                file.record
                    .units
                    .iter()
                    .rposition(|unit| (unit.first_line()..=unit.last_line()).contains(&line))
            };
            if let Some(at) = mention.line.and_then(holds) {
                file.units[at].pointed += 1.0;
            }
        }
    }
}

fn by_nature(files: &mut [Measured], index: &Index, evidence: &Evidence) {
    let mut tokenizer = Tokenizer::new();
    let mut asks = |words: &str| {
        let mut found = false;
        tokenizer.terms(words, |term| {
            found |= evidence
                .terms
                .iter()
                .map(|it| &it.query)
                .chain(&evidence.unknown)
                .any(|it| it.in_title && it.term == term)
        });
        found
    };
    let asked = [
        false,
        asks("tests"),
        asks("docs documentation guide tutorial readme changelog"),
        asks("example benchmark"),
        asks("config workflow dependency template"),
    ];
    for file in files {
        let values = &mut file.values;
        values[Feature::Size] = (file.record.length as f32 + 20.0).ln() / 4.0;
        values[Feature::SymbolCount] = (file.units.len() as f32).ln_1p() / 4.0;
        values[Feature::NoSymbols] = f32::from(u8::from(file.units.is_empty()));
        values[Feature::Dependents] = (index.traits(file.id).dependents() as f32).ln_1p() / 4.0;
        values[Feature::Depth] = file.record.path.matches('/').count() as f32 / 4.0;
        values[Feature::AskedRole] = f32::from(u8::from(asked[file.role as usize]));
        match file.role {
            Role::Source => {}
            Role::Test => values[Feature::IsTest] = 1.0,
            Role::Doc => values[Feature::IsDoc] = 1.0,
            Role::Example => values[Feature::IsExample] = 1.0,
            Role::Other => values[Feature::IsOther] = 1.0,
        }
    }
}

fn by_links(
    files: &mut [Measured],
    index: &Index,
    shortlist: &Shortlist,
    experience: &Experience,
) -> Result<()> {
    let strength = |file: &Measured| {
        file.values[Feature::Text]
            + file.values[Feature::Symbol]
            + 0.5
                * (file.values[Feature::TextTitle]
                    + file.values[Feature::SymbolTitle]
                    + file.values[Feature::Defines]
                    + file.values[Feature::DefinesTitle])
    };
    let mut order: Vec<_> = (0..files.len()).collect();
    order.sort_by(|&a, &b| strength(&files[b]).total_cmp(&strength(&files[a])));
    for role in [Role::Source, Role::Test] {
        let voters: Vec<_> = order
            .iter()
            .copied()
            .filter(|&at| files[at].role == role)
            .take(super::lab("VOTERS", 4.0) as usize)
            .collect();
        for (&voter, rank) in voters.iter().zip(1u8..) {
            let weight = 1.0 / f32::from(rank);
            for link in index.links_of(files[voter].id)? {
                let Some(place) = shortlist.place(link.to) else { continue };
                let feature = match (role, link.is_outgoing()) {
                    (Role::Test, _) => Feature::TestVote,
                    (_, true) => Feature::UsedByMatch,
                    (_, false) => Feature::UsesMatch,
                };
                files[place].values[feature] += weight * link.strength();
            }
            if role == Role::Test {
                let test = files[voter].record.path;
                for file in files.iter_mut().filter(|file| file.role == Role::Source) {
                    let name =
                        path::file_name(module_path(file.record.path)).trim_start_matches('_');
                    if name.len() > 2 && test.contains(name) {
                        file.values[Feature::TestName] +=
                            weight * if path::file_name(test).contains(name) { 1.0 } else { 0.5 };
                    }
                }
            }
        }
    }
    let strengths: Vec<_> = files.iter().map(strength).collect();
    let top = strengths.iter().copied().fold(0.0, f32::max);
    let sharp = super::lab("SH", 1.5);
    for at in 0..files.len() {
        let folder = path::folder(files[at].record.path);
        let others = (0..files.len()).filter(|&o| {
            o != at && files[o].role == Role::Source && path::folder(files[o].record.path) == folder
        });
        files[at].values[Feature::Siblings] =
            others.map(|o| (sharp * (strengths[o] - top)).exp()).sum::<f32>().ln_1p();
    }
    if let Some(&leader) = order.first() {
        for (path, strength) in (experience.linked)(files[leader].record.path) {
            files
                .iter_mut()
                .filter(|file| file.record.path == path)
                .for_each(|file| file.values[Feature::Learned] = strength);
        }
    }
    Ok(())
}

impl Measured<'_> {
    /// Its best-matching symbols, best first.
    pub fn symbols(&self) -> Vec<Symbol> {
        let best = |view: usize| {
            self.units.iter().map(|unit| unit.text[view]).fold(f32::MIN_POSITIVE, f32::max)
        };
        let (whole, title) = (best(0), best(1));
        let matching = self.units.iter().zip(&self.record.units).filter(|(score, unit)| {
            (score.is_free || score.pointed > 0.0) && unit.kind() != SymbolKind::Scope
        });
        let mut scored: Vec<_> = matching
            .map(|(score, unit)| {
                (score.text[0] / whole + score.text[1] / title + 1.5 * score.pointed, unit)
            })
            .collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let floor = scored.first().map_or(0.0, |(best, _)| best / 2.0);
        scored
            .iter()
            .take(MAX_SYMBOLS)
            .filter(|(score, _)| *score >= floor)
            .map(|(_, unit)| unit.symbol())
            .collect()
    }

    pub fn candidate(&self) -> Candidate {
        Candidate {
            path: self.record.path.to_owned(),
            digest: self.record.digest,
            role: self.role,
            score: self.score,
            symbols: self.symbols(),
            signals: self.values.signals(&Values::weights()),
        }
    }
}

pub fn is_injected(file: &str) -> bool {
    INJECTED.contains(&path::file_name(file))
}

/// Whether a document matches about as well as the best code does.
pub fn is_good_reading(signals: &[crate::wit::recall::Signal]) -> bool {
    let telling = [Feature::TextTitle.name(), Feature::SymbolTitle.name()];
    signals.iter().filter(|it| telling.contains(&it.name.as_str())).map(|it| it.value).sum::<f32>()
        >= 1.6
}
