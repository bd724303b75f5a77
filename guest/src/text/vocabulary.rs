//! The terms of the words that have been read so far. Stemming is most of a tokenizer's work, and
//! a turn or a build meets the same words again and again.

use std::cell::Cell;
use std::ops::Range;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::Term;

/// More are forgotten between two uses, which holds the memory to some megabytes.
const MAX_KEPT_WORDS: usize = 200_000;
/// Every suffix that English stemming removes or rewrites ends in one of these.
const SUFFIX_ENDS: &[u8] = b"'cdegilmnrsty";

/// Only hashes are kept, as in the index.
#[derive(Default)]
pub struct Vocabulary {
    /// Where in `terms` each word's are.
    words: FxHashMap<u64, Range<u32>>,
    terms: Vec<Term>,
    stems: Stems,
}

thread_local!(static SPARE: Cell<Option<Vocabulary>> = const { Cell::new(None) });

impl Vocabulary {
    /// The one that was last [given back](Self::give_back), or else an empty one.
    pub fn borrow() -> Self {
        SPARE.take().unwrap_or_default()
    }

    pub fn give_back(self) {
        SPARE.set(Some(self).filter(|it| it.words.len() <= MAX_KEPT_WORDS));
    }

    /// The terms of `word`, which `analyse` appends if it is new.
    #[inline]
    pub fn terms(
        &mut self,
        word: &str,
        analyse: impl FnOnce(&mut Stems, &mut Vec<Term>),
    ) -> &[Term] {
        let range = self.words.entry(xxh3_64(word.as_bytes())).or_insert_with(|| {
            let start = self.terms.len() as u32;
            analyse(&mut self.stems, &mut self.terms);
            start..self.terms.len() as u32
        });
        &self.terms[range.start as usize..range.end as usize]
    }
}

#[derive(Default)]
pub struct Stems(FxHashMap<u64, Term>);

impl Stems {
    /// The term of a word in lower case.
    pub fn of(&mut self, word: &str) -> Term {
        let hash = xxh3_64(word.as_bytes());
        if !may_have_suffix(word) {
            return hash;
        }
        *self.0.entry(hash).or_insert_with(|| xxh3_64(stem(word).as_bytes()))
    }
}

fn may_have_suffix(word: &str) -> bool {
    word.len() > 2 && word.bytes().last().is_some_and(|last| SUFFIX_ENDS.contains(&last))
}

fn stem(word: &str) -> std::borrow::Cow<'_, str> {
    Stemmer::create(Algorithm::English).stem(word)
}

#[test]
fn a_word_that_is_not_stemmed_is_its_own_stem() {
    let mut chance = fastrand::Rng::with_seed(1);
    let pieces: Vec<_> = "ing ation ness ful ly ed ies y gener sky é 7 ы".split(' ').collect();
    let (mut stems, mut changed) = (Stems::default(), 0);
    for _ in 0..20_000 {
        let piece = |_| match chance.bool() {
            true => chance.lowercase().to_string(),
            false => pieces[chance.usize(..pieces.len())].to_owned(),
        };
        let word: String = (0..=changed % 5).map(piece).collect();
        assert_eq!(stems.of(&word), xxh3_64(stem(&word).as_bytes()), "{word}");
        changed += usize::from(stem(&word) != word);
    }
    assert!(changed > 2_000);
}
