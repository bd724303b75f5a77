//! Chooses the files to name, and their symbols.

use super::needles::Needles;
use crate::recall::model::shares;
use crate::recall::quotes::text_of;
use crate::recall::{MAX_MATCHES, MAX_SYMBOLS, notes};
use crate::role::Role;
use crate::wit::recall::{Candidate, Source};

// The shares in this file were chosen on the benchmark's cases.
/// A file with less of the odds is not named.
const LEAST_SHARE: f32 = 0.0003;
/// When a brief message gives one file the first share, another needs the second to be named too.
const SURE_SHARE: f32 = 0.9;
const LEAST_SHARE_BESIDE_SURE: f32 = 0.01;
/// With this much, the definition that a message asks about is the one that it means.
const SETTLED_SHARE: f32 = 0.8;
/// The best file is wrong more often than its share says, so shares are evened out by this power.
const EVENING: f32 = 0.6;
/// A symbol needs this much of the best one's chance, unless it is its file's first.
const LEAST_OF_BEST_SYMBOL: f32 = 0.03;
/// Headings are long, and say little.
const MAX_HEADINGS: usize = 2;

/// A file that is named.
pub struct Named {
    pub file: Candidate,
    /// Its share of the odds.
    pub share: f32,
}

/// Those of the sorted `files` that have a real chance.
pub fn files(
    files: &[Candidate],
    needles: &Needles,
    sources: &[Source],
    is_brief: bool,
    is_settled: bool,
) -> Vec<Named> {
    let shares = shares(files.iter().map(|file| file.score));
    let Some((leader, &lead)) = files.first().zip(shares.first()) else { return Vec::new() };
    let is_new = notes::value(&leader.signals, notes::OPENED).is_none();
    let is_sure = is_brief && is_new && lead >= SURE_SHARE;
    let least = if is_sure { LEAST_SHARE_BESIDE_SURE } else { LEAST_SHARE };
    let is_contender = |(file, share): &(&Candidate, f32)| {
        let text = text_of(sources, &file.path).unwrap_or_default();
        *share >= least && (!is_settled || needles.has_identifier(text))
    };
    let named = files.iter().zip(shares.iter().copied()).filter(is_contender).take(MAX_MATCHES);
    named.map(|(file, share)| Named { file: file.clone(), share }).collect()
}

/// Whether the message asks about a name, and the first of `files` is surely where it is defined. The
/// files that only share a part of the name then say nothing.
pub fn is_settled(files: &[Candidate], needles: &Needles) -> bool {
    let best = files.first().and_then(|leader| leader.symbols.first());
    best.is_some_and(|symbol| needles.asks_about(&symbol.name))
        && shares(files.iter().map(|file| file.score))[0] >= SETTLED_SHARE
}

/// Keeps the likeliest few symbols of all files together. If the message is clear, each file keeps
/// its best in any case.
pub fn trim_symbols(named: &mut [Named], is_clear: bool) {
    let mut chances: Vec<_> = named.iter().flat_map(Named::symbol_chances).collect();
    chances.sort_by(|a, b| b.total_cmp(a));
    chances.truncate(MAX_SYMBOLS);
    let Some((best, last)) = chances.first().zip(chances.last()) else { return };
    let least = last.max(best * LEAST_OF_BEST_SYMBOL);
    for it in named {
        let likely = it.symbol_chances().filter(|chance| *chance >= least).count();
        it.file.symbols.truncate(match it.file.role {
            _ if !is_clear => likely.min(1),
            Role::Doc => likely.clamp(1, MAX_HEADINGS),
            _ => likely.max(1),
        });
    }
}

impl Named {
    /// The chance that it is needed, beside the other files.
    pub fn chance(&self) -> f32 {
        self.share.powf(EVENING)
    }

    /// The same for each of its symbols.
    pub fn symbol_chances(&self) -> impl Iterator<Item = f32> {
        let mut noted = notes::each(&self.file.signals, notes::SYMBOL).map(|(_, share)| share);
        // An embedder may have made the ranking itself.
        let share = move |nth| noted.next().unwrap_or(0.5f32.powi(nth));
        (1..=self.file.symbols.len() as i32).map(share).map(|share| self.chance() * share)
    }
}
