//! Chooses what to say from a ranking, and says it in as much room as there is.

mod excerpt;
mod named;
mod needles;
mod text;

use self::excerpt::{Extent, Passage};
use self::named::Named;
use self::needles::{Listing, Needles};
use super::connected::MAX_CONNECTED;
use super::features::{Feature, Values};
use super::model::{Features, Weights};
use super::quotes::{Quoted, Quotes, text_of};
use super::{CLEAR, MAX_DOCS, is_good_reading, notes};
use crate::redact::redact;
use crate::text::Room;
use crate::wit::recall::{Candidate, Excerpt, Findings, Ranking, Source};
use crate::wrappers::defuse;

/// In a file with less of the odds, a rare word of the message is chance.
const LIKELY_SHARE: f32 = 0.1;
const MAX_BLOCK_CHARS: usize = 4_000;
/// In a block, code is shown if its chance times the confidence reaches this. It and the next were
/// chosen on the benchmark's cases, where code costs most of a block's length.
const LEAST_CHANCE: f32 = 0.1;
/// The confidence falls this steeply with the similarity, which is generous by design.
const CAUTION: i32 = 4;

/// What a page says.
pub struct Said {
    pub findings: Findings,
    /// The single lines that it shows besides its excerpts.
    pub lines: Vec<Excerpt>,
    /// How many of its matches, at their end, are on its line of docs.
    pub docs: usize,
}

/// How much code to show.
struct Appetite {
    /// The least chance that a definition is the one needed.
    least_chance: f32,
    /// The least that a further definition's chance may be of the first one's.
    closeness: f32,
    passages: usize,
    extent: Extent,
}

/// A turn's block. It has code only where it is confident, and `shows` agrees to it.
pub fn block(
    message: &str,
    ranking: Ranking,
    sources: &[Source],
    weights: &Weights,
    room: Room,
    shows: &dyn Fn(&Excerpt) -> bool,
) -> Said {
    let clarity = notes::value(&ranking.signals, notes::CLARITY).unwrap_or(1.0);
    let least_chance = LEAST_CHANCE / (clarity * ranking.similarity.powi(CAUTION));
    let extent = Extent { lines: 50, chars: 1_800 };
    let appetite = Appetite { least_chance, closeness: 0.25, passages: 3, extent };
    Page::new(message, ranking, sources, weights)
        .fill(&appetite, shows)
        .fit(room.at_most_chars(MAX_BLOCK_CHARS))
}

/// A question's answer: the same files, with the code of as many definitions as fit.
pub fn answer(
    message: &str,
    ranking: Ranking,
    sources: &[Source],
    weights: &Weights,
    room: usize,
) -> Findings {
    let extent = Extent { lines: 80, chars: 4_000 };
    let appetite = Appetite { least_chance: 0.0, closeness: 0.0, passages: 8, extent };
    Page::new(message, ranking, sources, weights)
        .fill(&appetite, &|_| true)
        .fit(Room::of(room))
        .findings
}

struct Page<'a> {
    sources: &'a [Source],
    needles: Needles,
    is_clear: bool,
    considered: Vec<Candidate>,
    matches: Vec<Named>,
    passages: Vec<Passage>,
    listing: Listing,
    connected: Vec<Candidate>,
    docs: Vec<Candidate>,
}

impl<'a> Page<'a> {
    fn new(message: &str, ranking: Ranking, sources: &'a [Source], weights: &Weights) -> Self {
        let Ranking { matches: mut considered, mut connected, signals, .. } = ranking;
        let is_read = |file: &Candidate| {
            crate::path::is_valid(&file.path) && text_of(sources, &file.path).is_some()
        };
        considered.retain(is_read);
        let quotes = Quotes::of(message);
        let clarity = notes::value(&signals, notes::CLARITY).unwrap_or(1.0);
        rescore(&mut considered, &quotes, sources, &weights.ranking(clarity));
        let needles = Needles::of(&quotes, &signals);

        let is_brief = !message.contains('\n');
        let is_settled = named::is_settled(&considered, &needles);
        let mut matches = named::files(&considered, &needles, sources, is_brief, is_settled);
        let is_clear = clarity >= CLEAR && !matches.is_empty();
        named::trim_symbols(&mut matches, is_clear);
        let is_named = |file: &Candidate| matches.iter().any(|it| it.file.path == file.path);
        connected.retain(|file| !matches.is_empty() && is_read(file) && !is_named(file));
        if is_settled {
            // Only a file that was ranked has signals. The others are here for a tie of their own.
            let holds_name =
                |path: &str| needles.has_identifier(text_of(sources, path).unwrap_or_default());
            connected.retain(|file| file.signals.is_empty() || holds_name(&file.path));
        }
        connected.truncate(MAX_CONNECTED);
        let docs = considered.iter().filter(|file| {
            let symbol_title = notes::value(&file.signals, Feature::SymbolTitle.name());
            is_clear && !is_named(file) && is_good_reading(file.role, symbol_title.unwrap_or(0.0))
        });
        let docs = docs.filter(|doc| connected.iter().all(|it| it.path != doc.path));
        let docs = docs.take(MAX_DOCS).cloned().collect();
        let (passages, listing) = (Vec::new(), Listing::default());
        Self { sources, needles, is_clear, considered, matches, passages, listing, connected, docs }
    }

    /// Adds the code: the likeliest definitions, then the lines with the message's words.
    fn fill(mut self, appetite: &Appetite, shows: &dyn Fn(&Excerpt) -> bool) -> Self {
        let mut places: Vec<_> = self.matches.iter().flat_map(excerpt::places).collect();
        places.sort_by(|a, b| b.chance.total_cmp(&a.chance));
        let best = places.first().map_or(0.0, |place| place.chance);
        let least = appetite.least_chance.max(best * appetite.closeness);
        let mut passages: Vec<Passage> = Vec::new();
        for place in places.iter().take_while(|place| place.chance >= least) {
            let text = text_of(self.sources, &place.file.path).unwrap_or_default();
            let passage = excerpt::of(place, text, &self.needles, &appetite.extent);
            passages.extend(passage.filter(|new| !passages.iter().any(|old| old.overlaps(new))));
            if passages.len() == appetite.passages {
                break;
            }
        }
        let lead = self.matches.first().map_or(0.0, |first| first.share);
        if self.is_clear && self.needles.has_exact() || lead > 2.0 * appetite.least_chance {
            let named = self.matches.iter().map(|it| (&it.file, it.share >= LIKELY_SHARE));
            let named = named.chain(self.connected.iter().map(|file| (file, false)));
            self.listing = self.needles.list(named, self.sources, &passages);
        }
        passages.retain(|passage| passage.pieces.iter().all(shows));
        self.listing.retain(shows);
        Self { passages, ..self }
    }

    /// Drops what matters least until the text fits.
    fn fit(mut self, room: Room) -> Said {
        let mut text = String::new();
        while !self.matches.is_empty() {
            text = defuse(&redact(&self.text()));
            if room.fits(&text) {
                break;
            }
            text.clear();
            let _ = self.passages.len() > 1 && self.passages.pop().is_some()
                || self.listing.shorten()
                || self.passages.pop().is_some()
                || self.docs.pop().is_some()
                || self.connected.pop().is_some()
                || self.matches.pop().is_some();
        }
        let Self { considered, matches, passages, connected, docs, listing, .. } = self;
        let doc_count = docs.len();
        let matches = matches.into_iter().map(|it| it.file).chain(docs).collect();
        let excerpts = passages.into_iter().flat_map(|passage| passage.pieces).collect();
        let findings = Findings { matches, connected, considered, excerpts, text };
        Said { findings, lines: listing.shown, docs: doc_count }
    }
}

/// Raises the files that hold a quoted phrase, unless the first step has had the text to do so.
fn rescore(files: &mut [Candidate], quotes: &Quotes, sources: &[Source], weights: &Values) {
    let is_done = |file: &Candidate| {
        [Feature::Quoted, Feature::QuotedAlone]
            .iter()
            .any(|it| notes::value(&file.signals, it.name()).is_some())
    };
    if files.iter().any(is_done) {
        return;
    }
    let texts = files.iter().filter_map(|file| sources.iter().find(|it| it.path == file.path));
    for Quoted { path, feature, value } in quotes.measure(texts.collect::<Vec<_>>()) {
        let values = Values::of([(feature, value)]);
        for file in files.iter_mut().filter(|file| file.path == path) {
            file.score += values.score(weights);
            file.signals.extend(values.signals(weights));
        }
    }
    files.sort_by(|a, b| b.score.total_cmp(&a.score));
}
