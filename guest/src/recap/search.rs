//! Finds earlier sessions, among the records and the digests.

use memchr::memmem::Finder;
use rustc_hash::FxHashMap;

use super::Asker;
use super::digest::{self, Unread};
use super::record::Record;
use super::work::Work;
use crate::error::{Error, Result};
use crate::lists::distinct;
use crate::text::{Term, Tokenizer, head, quoted, words};
use crate::wit::types::Timestamp;

/// Words that ask for sessions, and say nothing of which.
const ASKING: &str = "ago before day did earlier happen last month previous recent recently session \
                      time today week work yesterday";
const MAX_QUERY_CHARS: usize = 2000;
/// Each term is a bit of a `u64`.
const MAX_TERMS: usize = 64;
/// A session that scores less than this share of the best one is left out.
const MIN_SHARE: f64 = 0.5;

pub struct Hit {
    pub work: Work,
    /// The prompt that has most of the query's words, unless it is the first.
    pub matching_prompt: Option<String>,
}

/// All that is stored of one session.
#[derive(Default)]
struct Stored {
    recorded: Option<Box<Work>>,
    digests: Vec<Unread>,
    last_active: Timestamp,
    /// A bit for each of the query's terms that it has.
    held: u64,
}

impl Stored {
    fn work(self, asker: &Asker) -> Option<Work> {
        digest::joined(&self.digests, self.recorded.map(|it| *it), asker)
    }
}

/// Up to `limit` sessions, best first, and how many there are. Without words, the latest come first.
pub fn find(asker: &Asker, query: &str, limit: usize) -> Result<(Vec<Hit>, usize)> {
    let terms = terms_of(query);
    let sessions: Vec<_> = gather(asker, &terms, |_| true)?.into_values().collect();
    let rarity = |nth: usize| {
        let holders = sessions.iter().filter(|it| it.held >> nth & 1 == 1).count();
        (1.0 + sessions.len() as f64 / holders.max(1) as f64).ln()
    };
    let rarities: Vec<_> = (0..terms.len()).map(rarity).collect();
    let score = |held: u64| {
        rarities.iter().enumerate().filter(|(nth, _)| held >> nth & 1 == 1).map(|it| it.1).sum()
    };
    let mut scored: Vec<(f64, _, _)> =
        sessions.into_iter().map(|it| (score(it.held), it.last_active, it)).collect();
    let least = scored.iter().map(|it| it.0 * MIN_SHARE).fold(f64::MIN_POSITIVE, f64::max);
    scored.retain(|it| terms.is_empty() || it.0 >= least);
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.total_cmp(&a.1)));

    let total = scored.len();
    let works = scored.into_iter().filter_map(|(_, _, stored)| stored.work(asker));
    let hit = |work: Work| Hit { matching_prompt: matching_prompt(&work, &terms), work };
    Ok((works.take(limit).map(hit).collect(), total))
}

/// The session called `id`, or else the only one whose id starts with it.
pub fn named(asker: &Asker, id: &str) -> Result<Option<Work>> {
    let Some(record) = Record::of(id.trim()) else { return Ok(None) };
    let mut found = gather(asker, &[], |stored| stored.starts_with(record.id()))?;
    match found.remove(record.id()) {
        None if found.len() > 1 => Err(ambiguous(id, found.len())),
        exact => Ok(exact.or(found.into_values().next()).and_then(|stored| stored.work(asker))),
    }
}

/// The refusal of an id's `start` that so many sessions share.
pub fn ambiguous(start: &str, sessions: usize) -> Error {
    let start = quoted(start);
    Error::InvalidInput(format!(
        "{sessions} sessions have an id that starts with {start}; give more of it"
    ))
}

/// The session whose record has exactly this `id`.
pub fn exactly(asker: &Asker, id: &str) -> Result<Option<Work>> {
    Ok(gather(asker, &[], |stored| stored == id)?.remove(id).and_then(|it| it.work(asker)))
}

fn gather(
    asker: &Asker,
    terms: &[Term],
    is_wanted: impl Fn(&str) -> bool,
) -> Result<FxHashMap<String, Stored>> {
    let mut sessions: FxHashMap<String, Stored> = FxHashMap::default();
    let spellings: Vec<_> = terms.iter().copied().map(digest::spelled).collect();
    let finders: Vec<_> = spellings.iter().map(Finder::new).collect();
    digest::scan(asker, 0.0, u64::MAX, |digest| {
        if is_wanted(digest.id) {
            let stored = sessions.entry(digest.id.to_owned()).or_default();
            stored.held |=
                bits(finders.iter().map(|it| it.find(digest.terms.as_bytes()).is_some()));
            stored.last_active = stored.last_active.max(digest.last_active);
            stored.digests.push(digest.rest);
        }
    })?;
    let mut tokenizer = Tokenizer::default();
    for (record, modified) in Record::among(&asker.files()?, asker.request.now) {
        if is_wanted(record.id())
            && let Some(work) = Work::read(asker, &record, modified)?
        {
            let own = terms.first().map(|_| digest::terms_of(&work, &mut tokenizer));
            let stored = sessions.entry(work.id.clone()).or_default();
            stored.held |= own.map_or(0, |own| bits(terms.iter().map(|term| own.contains(term))));
            stored.last_active = stored.last_active.max(work.last_active);
            stored.recorded = Some(work.into());
        }
    }
    Ok(sessions)
}

fn bits(flags: impl Iterator<Item = bool>) -> u64 {
    flags.enumerate().map(|(nth, flag)| u64::from(flag) << nth).sum()
}

/// Whether `query` has anything to search for.
pub fn has_topic(query: &str) -> bool {
    !terms_of(query).is_empty()
}

/// A question of several words is searched for its topic, which may be `session` if that is all, or
/// if it is what the question is "about".
fn terms_of(query: &str) -> Vec<Term> {
    let (query, mut tokenizer) = (head(query, MAX_QUERY_CHARS), Tokenizer::default());
    let mut asking: Vec<_> = match query.split_whitespace().nth(2) {
        Some(_) => tokenizer.collect(ASKING),
        None => Vec::new(),
    };
    let topic = words(query).skip_while(|word| *word != "about").nth(1).unwrap_or_default();
    asking.retain(|term| !tokenizer.word(topic).contains(term));
    let mut terms: Vec<_> = tokenizer.collect(query);
    terms.extend(words(query).filter_map(digest::commit_term));
    distinct(terms.into_iter()).filter(|term| !asking.contains(term)).take(MAX_TERMS).collect()
}

fn matching_prompt(work: &Work, terms: &[Term]) -> Option<String> {
    let mut tokenizer = Tokenizer::default();
    let mut shared = |prompt: &str| {
        let own: Vec<_> = tokenizer.collect(prompt);
        terms.iter().filter(|term| own.contains(term)).count()
    };
    let prompts = work.prompts.iter().enumerate().rev().filter(|_| !terms.is_empty());
    let (nth, prompt) = prompts.max_by_key(|(_, prompt)| shared(prompt))?;
    (nth > 0).then(|| prompt.clone())
}
