//! Finds the code that a message needs.
//!
//! [`rank`] works from the index: it shortlists files by their terms and by hints from the
//! conversation and the history, measures each, and adds the measures up with fitted weights.
//! [`block`] and [`answer`] then look into the text of the best few, and write the result.

mod clarity;
mod connected;
mod evidence;
mod experience;
mod features;
mod hints;
mod leads;
mod lines;
mod measure;
mod mentions;
mod model;
mod need;
mod notes;
mod page;
mod query;
mod quotes;
mod shortlist;
mod silence;
#[cfg(test)]
mod tests;
pub mod trace;

pub use experience::Experience;
pub use hints::attachments;
pub use leads::leads;
pub use model::Weights;
pub use page::{Said, answer, block};
pub use silence::Silence;

use self::evidence::Evidence;
use self::features::{Feature, Values};
use self::hints::Hints;
use self::measure::{Grounds, Measured};
use self::model::{Features, sigmoid};
use self::need::Outlook;
use self::notes::note;
use self::query::Query;
use self::quotes::Quotes;
use self::shortlist::Lengths;
use crate::error::Result;
use crate::index::Index;
use crate::role::Role;
use crate::store::Store;
use crate::wit::recall::{Candidate, Changes, Ranking};

/// How many documents are kept however the code scores, for the block's line of docs.
const MAX_DOCS: usize = 2;
const MAX_MATCHES: usize = 5;
const MAX_SYMBOLS: usize = 5;
/// From this clarity on, the words of a message are taken to be about the code.
const CLEAR: f32 = 0.5;

impl Ranking {
    pub fn empty() -> Self {
        Self { similarity: 0.0, signals: Vec::new(), matches: Vec::new(), connected: Vec::new() }
    }
}

/// A message, and how to judge it.
pub struct Asked<'a> {
    pub message: &'a str,
    pub experience: &'a Experience<'a>,
    pub weights: &'a Weights,
    pub min_similarity: f32,
    pub is_traced: bool,
}

/// How many files to keep, and of which roles; of any if there are none.
pub struct Wanted<'a> {
    pub limit: u32,
    pub roles: &'a [Role],
}

/// The best files for a message, and the best docs beside them.
pub fn rank(
    store: &dyn Store,
    asked: &Asked,
    changes: &Changes,
    wanted: &Wanted,
) -> Result<Ranking> {
    let Asked { message, experience, weights, .. } = *asked;
    let index = &mut Index::open_to_show(store)?;
    index.apply(changes)?;
    let query = Query::parse(hints::delegated(message, experience).as_deref().unwrap_or(message));
    let (quotes, lengths) = (Quotes::of(message), &Lengths::new());
    let evidence = &Evidence::gather(index, &query)?;
    let hints = &Hints::gather(index, message, evidence, experience, lengths)?;
    let quoted = &quotes.measure(experience.lent);
    let shortlist = &shortlist::choose(index, evidence, hints, lengths, quoted)?;
    let grounds = Grounds { index, evidence, experience, hints, lengths, shortlist, quoted };
    let mut files = measure::all(&grounds, &shortlist.records)?;
    files.retain(|file| wanted.roles.is_empty() || wanted.roles.contains(&file.role));
    // The agent has an attached document already, and needs the code that it speaks of.
    let attached = attachments(message, experience.folder);
    files.retain(|it| it.role != Role::Doc || attached.iter().all(|path| path != it.record.path));
    // History alone is no answer to anything.
    if experience.recent.is_empty() && !files.iter().any(Measured::has_to_do_with_message) {
        let signals = vec![Silence::of_words(evidence).note()];
        return Ok(Ranking { signals, ..Ranking::empty() });
    }

    sort(&mut files, &weights.clear);
    let clarity_values = clarity::measure(&query, evidence, &files);
    let clarity = sigmoid(clarity_values.score(&weights.clarity));
    let file_weights = weights.ranking(clarity);
    let known: Vec<_> = files.extract_if(.., |file| is_known(file, asked, clarity)).collect();
    sort(&mut files, &file_weights);
    let outlook = Outlook::of(asked, evidence, hints, &clarity_values, &files, &known);
    if asked.is_traced {
        trace::start(store, asked, evidence, &clarity_values, &outlook, &files)?;
    }
    let Outlook { basis, similarity, mut signals, .. } = outlook;
    if similarity < asked.min_similarity || files.is_empty() {
        signals.push(Silence::of_files(basis, evidence, &files, &known).note());
    }
    if similarity < asked.min_similarity {
        return Ok(Ranking { similarity, signals, ..Ranking::empty() });
    }
    signals.push(note(notes::CLARITY, clarity));
    let key = leads::key_of(&quotes, experience.lent);
    signals.extend(leads::word_notes(index, message, &quotes, key, evidence, experience.lent)?);

    let (best, rest) = files.split_at(files.len().min(wanted.limit as usize));
    let is_reading =
        |file: &&Measured| is_good_reading(file.role, file.values[Feature::SymbolTitle]);
    let docs_wanted = MAX_DOCS.saturating_sub(best.iter().filter(is_reading).count());
    let kept = best.iter().chain(rest.iter().filter(is_reading).take(docs_wanted));
    let describe = |file: &Measured| candidate(file, &file_weights, asked, evidence);
    let matches: Vec<_> = kept.map(describe).collect();
    let leader = matches.first().filter(|_| clarity >= CLEAR);
    let connected = connected::find(index, experience, &files, leader, key, &describe)?;
    Ok(Ranking { similarity, signals, matches, connected })
}

/// Whether a candidate has any of its message's words, or was not measured at all.
pub fn holds_words(file: &Candidate) -> bool {
    let has = |feature: Feature| notes::value(&file.signals, feature.name()).is_some();
    file.signals.is_empty()
        || [Feature::Text, Feature::Path, Feature::NamedTitle].into_iter().any(has)
}

fn sort(files: &mut [Measured], weights: &Values) {
    files.iter_mut().for_each(|file| file.score = file.values.score(weights));
    files
        .sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| a.record.path.cmp(b.record.path)));
}

/// Whether the agent has the file already, and the message neither names nor asks about it.
fn is_known(file: &Measured, asked: &Asked, clarity: f32) -> bool {
    use Feature::*;
    let values = &file.values;
    let is_named = [NamedTitle, FrameAlone, QuotedAlone].iter().any(|&it| values[it] > 0.0)
        || values[Defines] > 0.5 && values[DefinesTitle] > 0.0
        || values[DefinesTitle] > 0.5
        || file.cited_line.is_some();
    let is_best_answer = clarity >= CLEAR && values[SymbolTitle] >= 1.0 && values[Text] >= 0.8;
    let is_asked_about = is_best_answer && asked.message.contains(['?', '？']);
    !is_named && !is_asked_about && asked.experience.has_opened(file.record.path)
}

/// Whether a file is a document that matches the title about as well as the best file does.
fn is_good_reading(role: Role, symbol_title: f32) -> bool {
    role == Role::Doc && symbol_title >= 0.8
}

fn candidate(file: &Measured, weights: &Values, asked: &Asked, evidence: &Evidence) -> Candidate {
    let mut definitions = file.definitions(evidence, &asked.weights.definition);
    definitions.truncate(MAX_SYMBOLS);
    let mut signals = file.values.signals(weights);
    let shares = definitions.iter().zip(0..);
    signals.extend(shares.map(|(it, place)| note(format!("{}{place}", notes::SYMBOL), it.share)));
    signals.extend(file.cited_line.map(|line| note(notes::CITED_LINE, line as f32)));
    signals.extend(asked.experience.has_opened(file.record.path).then(|| note(notes::OPENED, 1.0)));
    Candidate {
        path: file.record.path.to_owned(),
        digest: file.record.digest,
        role: file.role,
        score: file.score,
        symbols: definitions.iter().map(|it| it.unit.symbol()).collect(),
        signals,
    }
}
