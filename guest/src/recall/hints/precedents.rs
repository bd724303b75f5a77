//! What earlier turns say: which files sessions tend to open, and what followed similar prompts.

use rustc_hash::FxHashMap;

use super::{Hints, Tally, said_before};
use crate::index::Key;
use crate::precedents::Precedent;
use crate::recall::evidence::Evidence;
use crate::recall::features::{Feature, Need};

/// What is left of a session's weight after each later one.
const PER_SESSION: f32 = 0.85;

/// `turns` are newest first.
pub fn add(hints: &mut Hints, evidence: &Evidence, turns: &[Precedent]) {
    let others = || turns.iter().filter(|turn| !turn.is_own);
    let [mut habits, mut followers] = [(); 2].map(|()| FxHashMap::<&str, f32>::default());
    for turn in others() {
        for file in &turn.opened {
            *habits.entry(file).or_default() += PER_SESSION.powi(turn.sessions_ago as i32);
        }
    }
    // A prompt and the edits after it are much like a commit's message and its files.
    let editing: Vec<_> = others().filter(|turn| !turn.edited.is_empty()).collect();
    for (turn, shared) in editing.iter().zip(shared_words(evidence, &editing)) {
        hints.turn[Need::SaidBefore] = hints.turn[Need::SaidBefore].max(shared.ln_1p());
        for file in turn.edited.iter().filter(|_| shared > 1.0) {
            *followers.entry(file).or_default() += (shared - 1.0) / turn.edited.len() as f32;
        }
    }
    let habits = habits.into_iter().map(|(path, count)| (path.into(), count.ln_1p()));
    hints.add(Feature::Habit, 14, Tally::Paths(habits.collect()));
    let followers =
        followers.into_iter().map(|(path, it)| (path.into(), said_before(it, evidence)));
    hints.add(Feature::SaidBefore, 4, Tally::Paths(followers.collect()));
}

/// How many words each turn's prompt shares with the message. One counts in full if neither the code
/// nor another prompt has it.
fn shared_words(evidence: &Evidence, turns: &[&Precedent]) -> Vec<f32> {
    let rarest = evidence.rarest();
    let known = evidence.terms.iter().map(|it| (&it.query, it.rarity / rarest));
    let all = known.chain(evidence.unknown.iter().map(|term| (term, 1.0)));
    let telling = all.filter(|(term, _)| !term.is_work);
    let mut terms: FxHashMap<_, _> =
        telling.map(|(term, rarity)| (Key::term(term.term), (rarity, Vec::new()))).collect();
    for (at, turn) in turns.iter().enumerate() {
        for key in turn.terms() {
            terms.entry(key).and_modify(|(_, holders)| holders.push(at));
        }
    }
    let mut shared = vec![0.0; turns.len()];
    for (rarity, holders) in terms.values() {
        holders.iter().for_each(|&at| shared[at] += rarity / (holders.len() as f32).sqrt());
    }
    shared
}
