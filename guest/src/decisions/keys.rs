//! The keys under which a decision is filed, and looked for.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::filed::FiledDecision;
use super::subject::Kind;
use crate::path;
use crate::text::{Term, Tokenizer, nfc};

/// Bounds what every prompt reads. Past some 10,000 keys, the filter only saves fewer look-ups.
const MAX_FILTER_BYTES: usize = 8192;

/// A file or a folder, by its whole path.
pub fn path(path: &str) -> u64 {
    xxh3_64_with_seed(nfc(path).as_bytes(), 1)
}

/// A file or a folder, by the last part of its path.
pub fn file_name(path: &str) -> u64 {
    xxh3_64_with_seed(nfc(path::file_name(path.trim_end_matches('/'))).as_bytes(), 2)
}

/// A decision, by its id.
pub fn id(id: &str) -> u64 {
    xxh3_64_with_seed(id.as_bytes(), 5)
}

/// A subject, by its last term.
pub fn subject(term: Term) -> u64 {
    xxh3_64_with_seed(&term.to_le_bytes(), 3)
}

/// Each character of lower-case `text` that is not ASCII, alone and with the next one. Many scripts
/// have no spaces, or glue endings to words, so such a subject is found by how it starts.
pub fn fragments(text: &str) -> impl Iterator<Item = [u64; 2]> {
    let next = text.chars().skip(1).chain([' ']);
    let key = |first: char, second: char| {
        xxh3_64_with_seed(&(u64::from(first) << 32 | u64::from(second)).to_le_bytes(), 4)
    };
    let pairs = text.chars().zip(next).filter(|(first, _)| !first.is_ascii());
    pairs.map(move |(first, second)| [key(first, ' '), key(first, second)])
}

/// The terms of a decision's rationale and subjects.
pub fn words(entry: &FiledDecision, tokenizer: &mut Tokenizer) -> BTreeSet<Term> {
    let subjects = entry.subjects.iter().map(|subject| match subject.kind {
        Kind::Name => &subject.text,
        Kind::Path | Kind::LostPath | Kind::AbsentPath => stem(&subject.text),
    });
    subjects.chain([&*entry.rationale]).flat_map(|text| tokenizer.collect::<Vec<_>>(text)).collect()
}

/// The terms that only a search goes by: those of its files' names, and of its details.
pub fn search_words(entry: &FiledDecision, tokenizer: &mut Tokenizer) -> BTreeSet<Term> {
    let of_files = entry.files.iter().flat_map(|file| tokenizer.collect::<Vec<_>>(stem(file)));
    of_files.chain(entry.standing.more_words.iter().copied()).collect()
}

pub fn of_entry(entry: &FiledDecision, tokenizer: &mut Tokenizer) -> BTreeSet<u64> {
    let mut keys = words(entry, tokenizer);
    keys.extend(search_words(entry, tokenizer));
    keys.extend(entry.files.iter().flat_map(|file| [path(file), file_name(file)]));
    for named in &entry.subjects {
        if named.kind == Kind::Name {
            keys.extend(tokenizer.collect::<Vec<_>>(&named.text).pop().map(subject));
            keys.extend(fragments(&nfc(&named.text).to_lowercase()).next().map(|[_, pair]| pair));
        } else {
            keys.insert(file_name(&named.text));
        }
    }
    keys
}

fn stem(file: &str) -> &str {
    path::file_name(path::split_extension(file.trim_end_matches('/')).0)
}

/// A Bloom filter, so that the many words of a prompt that no decision has cost no read.
#[derive(Deserialize, Serialize)]
pub struct Filter(Vec<u8>);

impl Filter {
    pub fn of(keys: impl ExactSizeIterator<Item = u64>) -> Self {
        let mut filter = Self(vec![0; (2 * keys.len()).clamp(1, MAX_FILTER_BYTES)]);
        for key in keys {
            filter.places(key).into_iter().for_each(|(byte, bit)| filter.0[byte] |= bit);
        }
        filter
    }

    pub fn may_have(&self, key: u64) -> bool {
        self.places(key).iter().all(|(byte, bit)| self.0.get(*byte).is_some_and(|it| it & bit != 0))
    }

    fn places(&self, key: u64) -> [(usize, u8); 2] {
        let place = |half: u32| ((half >> 3) as usize % self.0.len().max(1), 1 << (half & 7));
        [place(key as u32), place((key >> 32) as u32)]
    }
}
