//! Turns documents into a segment. Text is redacted before it is tokenised.

use super::write::SegmentWriter;
use crate::blocks::{BlockWriter, encode};
use crate::error::Result;
use crate::generated::is_generated;
use crate::graph::{Described, Facts};
use crate::index::key::{Key, MAX_SUFFIX_PARTS};
use crate::index::postings::{Hit, UnitHit};
use crate::index::record::{LONG_LINES, Record, Unit};
use crate::path::{self, module_path};
use crate::redact::redact;
use crate::text::{Tokenizer, one_line};
use crate::wit::types::{Document, Symbol, SymbolKind};

/// Only generated files have more. The rest of such a file is still searched as text.
const MAX_SYMBOLS: usize = 2_000;
const MAX_NAME_CHARS: usize = 120;

/// Writes a segment, and gives its bytes if `out` has no file.
pub fn write_documents(documents: &[Described], out: BlockWriter) -> Result<Vec<u8>> {
    let mut writer = SegmentWriter::new(out);
    let mut tokenizer = Tokenizer::default();
    let mut hits = Vec::new();
    // For each hit, its document and where it starts in `hits`.
    let mut places: Vec<(u32, u32)> = Vec::new();
    let mut postings = Vec::new();
    for &described in documents {
        let document = described.document;
        path::check(&document.path)?;
        let symbols = units_of(document);
        let (mut sightings, lengths) = sight(document, &symbols, &mut tokenizer);
        let units = symbols.iter().zip(&lengths[1..]);
        let record = Record {
            path: &document.path,
            digest: document.digest,
            text_bytes: document.text.len() as u32,
            length: lengths.iter().sum(),
            is_generated: is_generated(&document.path, &document.text),
            units: units.map(|(symbol, &length)| Unit::new(&symbol.name, symbol, length)).collect(),
        };
        let number = writer.document(&record, &encode(&Facts::of(described, &symbols)))?;
        sightings.sort_unstable();
        let mut units = Vec::new();
        for same_key in sightings.chunk_by(|a, b| a.key() == b.key()) {
            postings.push(Posting::new(same_key[0].key(), places.len()));
            places.push((number, hits.len() as u32));
            write_hit(&mut hits, same_key, &mut units);
        }
    }
    places.push((0, hits.len() as u32));
    postings.sort_unstable();
    let by_key = || postings.chunk_by(|a, b| a.key() == b.key());
    writer.expect_keys(by_key().count() as u64);
    let mut list = Vec::new();
    for same_key in by_key() {
        list.clear();
        list.extend(same_key.iter().map(|posting| {
            let ((document, start), (_, end)) = (places[posting.nth()], places[posting.nth() + 1]);
            (document, Hit(&hits[start as usize..end as usize]))
        }));
        writer.key(same_key[0].key(), &mut list)?;
    }
    writer.finish()
}

/// The symbols worth a unit: not what is local to a function, which counts as that function's text.
fn units_of(document: &Document) -> Vec<Symbol> {
    let mut local_until = 0;
    let symbols = document.outline.iter().flat_map(|outline| &outline.symbols).filter(|symbol| {
        let is_local = symbol.last_line <= local_until;
        let lines = symbol.last_line.saturating_sub(symbol.line);
        if !is_local && symbol.kind == SymbolKind::Function && (1..LONG_LINES).contains(&lines) {
            local_until = symbol.last_line;
        }
        !is_local
    });
    let clean = |name| one_line(&redact(name)).chars().take(MAX_NAME_CHARS).collect();
    symbols
        .take(MAX_SYMBOLS)
        .map(|symbol| Symbol { name: clean(&symbol.name), ..*symbol })
        .collect()
}

/// The bits of a packed number below its key.
const KEY_SHIFT: u32 = 64 - Key::BITS;

/// A key and the number of a hit, packed so that sorting is quick and keeps documents in order.
/// The guest's memory holds fewer hits than those bits can number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Posting(u64);

impl Posting {
    fn new(key: Key, nth: usize) -> Self {
        Self(key.0 << KEY_SHIFT | nth as u64)
    }

    fn key(self) -> Key {
        Key(self.0 >> KEY_SHIFT)
    }

    fn nth(self) -> usize {
        self.0 as usize & ((1 << KEY_SHIFT) - 1)
    }
}

#[derive(Clone, Copy)]
enum Place {
    Text,
    Name,
    Path,
}

/// A key, a unit and a [`Place`], packed so that sorting groups them in that order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Sighting(u64);

impl Sighting {
    fn new(key: Key, unit: usize, place: Place) -> Self {
        Self(key.0 << KEY_SHIFT | (unit as u64) << 2 | place as u64)
    }

    fn key(self) -> Key {
        Key(self.0 >> KEY_SHIFT)
    }

    fn unit(self) -> u32 {
        (self.0 as u32 & ((1 << KEY_SHIFT) - 1)) >> 2
    }

    fn is_in(self, place: Place) -> bool {
        self.0 & 3 == place as u64
    }
}

/// Every key of a document, and how many terms each unit has.
fn sight(
    document: &Document,
    symbols: &[Symbol],
    tokenizer: &mut Tokenizer,
) -> (Vec<Sighting>, Vec<u32>) {
    let mut sightings = Vec::with_capacity(document.text.len() / 6);
    let mut lengths = vec![0; symbols.len() + 1];
    let (mut open, mut opened) = (Vec::new(), 0);
    for (line, number) in redact(&document.text).split('\n').zip(1..) {
        while symbols.get(opened).is_some_and(|symbol| symbol.first_line <= number) {
            opened += 1;
            open.push(opened);
        }
        while open.pop_if(|unit| symbols[*unit - 1].last_line < number).is_some() {}
        let (unit, before) = (open.last().copied().unwrap_or(0), sightings.len());
        tokenizer
            .terms(line, |term| sightings.push(Sighting::new(Key::term(term), unit, Place::Text)));
        lengths[unit] += (sightings.len() - before) as u32;
    }
    for (symbol, unit) in symbols.iter().zip(1..) {
        let mut add = |key| sightings.push(Sighting::new(key, unit, Place::Name));
        tokenizer.terms(&symbol.name, |term| add(Key::term(term)));
        if symbol.is_definition() {
            add(Key::definition(&symbol.name));
        }
    }
    let module = module_path(&document.path);
    let mut add = |key| sightings.push(Sighting::new(key, 0, Place::Path));
    tokenizer.terms(module, |term| add(Key::term(term)));
    let parts: Vec<_> = module.split('/').collect();
    (0..parts.len())
        .rev()
        .take(MAX_SUFFIX_PARTS)
        .for_each(|start| add(Key::suffix(&parts[start..])));
    (sightings, lengths)
}

fn write_hit(out: &mut Vec<u8>, same_key: &[Sighting], units: &mut Vec<UnitHit>) {
    let count =
        |sightings: &[Sighting], place| sightings.iter().filter(|it| it.is_in(place)).count();
    units.clear();
    for same_unit in same_key.chunk_by(|a, b| a.unit() == b.unit()).filter(|it| it[0].unit() > 0) {
        units.push(UnitHit {
            unit: same_unit[0].unit(),
            count: count(same_unit, Place::Text).clamp(1, u16::MAX.into()) as u16,
            in_name: count(same_unit, Place::Name) > 0,
        });
    }
    let in_text = count(same_key, Place::Text).max(units.len());
    Hit::write(out, in_text, count(same_key, Place::Path) > 0, units);
}
