//! What git says: which files changed lately, and which changed under messages like this one.

use super::{Hints, Tally, leaders, said_before, scaled};
use crate::commits::search::{Age, CommitSearch};
use crate::recall::evidence::{Evidence, Views, rarity};
use crate::recall::features::{Feature, Need};

/// Each is a look-up.
const MAX_TERMS: usize = 28;
/// Of the words that the code lacks.
const MAX_UNKNOWN_TERMS: usize = 8;
const VOTING_COMMITS: usize = 20;
/// BM25's length factor is 1 for a message of this many terms.
const TYPICAL_TERMS: f32 = 15.0;
/// A commit this far back counts half towards a file's rate of change.
const HALF_RATE_COMMITS: f32 = 150.0;

pub fn add(hints: &mut Hints, evidence: &Evidence) {
    let experience = hints.experience;
    let uncommitted = experience.uncommitted.iter().map(|path| (path.clone(), freshness(0)));
    hints.add(Feature::LastChange, 8, Tally::Paths(uncommitted.collect()));
    let Some(commits) = experience.commits.as_ref().filter(|it| it.file_count() > 0) else {
        return;
    };

    let [mut last, mut rates, mut totals] = [(); 3].map(|()| vec![0.0f32; commits.file_count()]);
    for age in 0..commits.commit_count() {
        let size = commits.files_of(age).len() as f32;
        let rate = 1.0 / (size.sqrt() * (1.0 + (age as f32 / HALF_RATE_COMMITS).powi(2)));
        credit(commits, age, |file, share| {
            if last[file] == 0.0 {
                last[file] = freshness(age);
            }
            rates[file] += rate;
            totals[file] += share;
        });
    }
    hints.add(Feature::LastChange, 12, Tally::Numbers(last));
    let rates = rates.into_iter().map(|rate| rate.ln_1p() / 2.0);
    hints.add(Feature::ChangeRate, 10, Tally::Numbers(rates.collect()));
    by_messages(hints, commits, evidence, &totals);
}

/// `totals` has each file's shares of all its commits.
fn by_messages(hints: &mut Hints, commits: &CommitSearch, evidence: &Evidence, totals: &[f32]) {
    let [mut matches, mut shared] = [(); 2].map(|()| vec![0.0; commits.commit_count() as usize]);
    let [mut text, mut uses, mut votes] = [(); 3].map(|()| vec![0.0f32; totals.len()]);
    let known = evidence.terms.iter().map(|it| &it.query).take(MAX_TERMS);
    for term in known.chain(evidence.unknown.iter().take(MAX_UNKNOWN_TERMS)) {
        let ages = commits.saying(term.term).unwrap_or_default();
        let rarity = rarity(ages.len() as f32, matches.len() as f32);
        let weight = Views::of(term, rarity).overall();
        let mut touched = Vec::new();
        for &age in &ages {
            let Some(score) = matches.get_mut(age as usize) else { continue };
            let length = 0.6 + 0.4 * commits.length_of(age) as f32 / TYPICAL_TERMS;
            *score += weight / length;
            shared[age as usize] += f32::from(!term.is_work) / length / (ages.len() as f32).sqrt();
            credit(commits, age, |file, share| {
                touched.extend((uses[file] == 0.0).then_some(file));
                uses[file] += share;
            });
        }
        for file in touched {
            let uses = std::mem::take(&mut uses[file]);
            text[file] += weight * uses / (uses + 0.5 + totals[file] / 20.0);
        }
    }
    hints.turn[Need::SaidBefore] = shared.iter().copied().fold(0.0, f32::max).ln_1p();
    let mut rare = vec![0.0f32; totals.len()];
    for age in leaders((0..).zip(shared.iter().map(|it| it - 1.0)), VOTING_COMMITS) {
        credit(commits, age, |file, share| rare[file] += share * (shared[age as usize] - 1.0));
    }
    let rare = rare.into_iter().map(|words| said_before(words, evidence));
    hints.add(Feature::SaidBefore, 4, Tally::Numbers(rare.collect()));
    let matches = scaled(matches);
    for age in leaders((0..).zip(matches.iter().copied()), VOTING_COMMITS) {
        credit(commits, age, |file, share| votes[file] += share * matches[age as usize].powi(2));
    }
    hints.add(Feature::MessageVote, 8, Tally::Numbers(votes.into_iter().map(f32::ln_1p).collect()));
    hints.add(Feature::MessageText, 8, Tally::Numbers(scaled(text)));
}

/// From 1 for the latest commit down to nearly 0 for the oldest.
fn freshness(age: Age) -> f32 {
    1.0 - (age as f32).ln_1p() / 8.0
}

/// Calls `each` with every file of a commit, and its share of the commit. The tests and docs that
/// came along take little away from the source.
fn credit(commits: &CommitSearch, age: Age, mut each: impl FnMut(usize, f32)) {
    let files = commits.files_of(age);
    let numbers = files.iter().map(|&file| file as usize).filter(|&it| it < commits.file_count());
    let parts = (commits.sources_of(age) as f32).max(files.len() as f32 / 4.0).max(1.0);
    numbers.for_each(|file| each(file, 1.0 / parts));
}
