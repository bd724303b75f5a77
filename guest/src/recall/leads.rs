//! The files whose text helps to rank a message, and what that text then tells.

use super::evidence::{Evidence, rarity};
use super::hints::attachments;
use super::notes::{self, note};
use super::quotes::{Quotes, text_of};
use crate::error::Result;
use crate::index::{DocId, Index, Key, Traits};
use crate::lists::distinct;
use crate::role::{self, Role};
use crate::store::Store;
use crate::text::{Term, Tokenizer, head, is_word_char, words};
use crate::wit::recall::{Signal, Source};

/// These bound what a prompt reads: about a megabyte.
const MAX_FILES: usize = 64;
const MAX_TERMS: f32 = 120_000.0;
/// Of a phrase, whose rarest terms are enough to find its file.
const PHRASE_TERMS: usize = 4;
const MAX_RARE_WORDS: usize = 4;
/// They are looked for in this much of a message's start.
const RARE_WORD_CHARS: usize = 1_000;
/// A word is rare if at most one file in this many has it, or no more than [`FEW_FILES`] do.
const RARE_ONE_IN: f32 = 50.0;
const FEW_FILES: f32 = 3.0;
/// What the key of a quoted text counts for, where the rarest word counts for 1.
pub const KEY_WEIGHT: f32 = 2.0;

/// The files to read for `message`, which was typed in `folder`.
pub fn leads(store: &dyn Store, message: &str, folder: &str) -> Result<Vec<String>> {
    let mut paths = attachments(message, folder);
    paths.retain(|path| !store.withheld().has(path));
    let quotes = Quotes::of(message);
    let sought: Vec<_> = quotes.sought().collect();
    if sought.is_empty() {
        return Ok(paths);
    }
    let index = Index::open_to_show(store)?;
    let mut ids = Vec::new();
    for text in sought {
        ids.extend(holders(&index, text)?);
    }
    let mut terms_left = MAX_TERMS;
    for id in distinct(ids.into_iter()).take(MAX_FILES) {
        let terms = Traits::length(index.traits(id).length_code());
        if terms <= terms_left
            && let Some(path) = index.path_to_show(id)?
        {
            terms_left -= terms;
            paths.push(path);
        }
    }
    Ok(paths)
}

/// The files that may hold an identifier or a phrase, hand-written source first.
pub fn holders(index: &Index, text: &str) -> Result<Vec<DocId>> {
    let mut tokenizer = Tokenizer::default();
    let wholes: Vec<Term> =
        words(text).filter_map(|it| tokenizer.word(it).last().copied()).collect();
    let mut found =
        wholes.into_iter().map(|it| index.find(Key::term(it))).collect::<Result<Vec<_>>>()?;
    found.sort_by_key(|it| it.documents());
    let mut ids: Option<Vec<DocId>> = None;
    for found in found.into_iter().take(PHRASE_TERMS) {
        let mut own: Vec<_> = index.postings(found, usize::MAX)?.iter().map(|(id, _)| id).collect();
        own.retain(|id| ids.as_ref().is_none_or(|ids| ids.binary_search(id).is_ok()));
        own.sort_unstable();
        if ids.insert(own).is_empty() {
            break;
        }
    }
    let mut ids = ids.unwrap_or_default();
    ids.retain(|&id| index.is_live(id));
    ids.sort_by_key(|&id| {
        (index.traits(id).is_generated(), index.traits(id).role().map(|it| it as u8))
    });
    Ok(ids)
}

/// The key under which a file of data, such as a translation, keeps a quoted phrase.
pub fn key_of<'a>(quotes: &Quotes, lent: &'a [Source]) -> Option<&'a str> {
    let is_data = |it: &&Source| !quotes.phrases().is_empty() && role::of(&it.path) == Role::Other;
    let mut data = lent.iter().filter(is_data);
    data.find_map(|source| {
        let before = &source.text[..quotes.find_phrase(&source.text)?];
        let line = before.rsplit('\n').next()?;
        let (label, _) = line.rsplit_once(['=', ':', '>'])?;
        let is_in_key = |c: char| is_word_char(c) || "-.".contains(c);
        label.rsplit(|c| !is_in_key(c)).find(|key| key.len() > 2)
    })
}

/// What the second step needs to know of the message's words, to find and count their lines.
pub fn word_notes(
    index: &Index,
    message: &str,
    quotes: &Quotes,
    key: Option<&str>,
    evidence: &Evidence,
    lent: &[Source],
) -> Result<Vec<Signal>> {
    let (message, mut tokenizer) = (head(message, RARE_WORD_CHARS), Tokenizer::default());
    let least = rarity((evidence.files / RARE_ONE_IN).max(FEW_FILES), evidence.files);
    let rare = evidence
        .terms
        .iter()
        .filter(|it| it.rarity >= least && it.query.is_free && !it.query.is_work);
    let mut rare: Vec<_> = rare.map(|it| (it, None)).collect();
    for word in words(message).filter(|word| word.len() > 2) {
        let whole = tokenizer.word(word).last().copied();
        if let Some((_, typed)) = rare.iter_mut().find(|(it, _)| Some(it.query.term) == whole) {
            typed.get_or_insert(word);
        }
    }
    let rarest = evidence.rarest();
    let noted = rare.into_iter().filter_map(|(it, word)| Some((word?, it.rarity / rarest)));
    let noted = key.map(|key| (key, KEY_WEIGHT)).into_iter().chain(noted.take(MAX_RARE_WORDS));
    let mut all: Vec<_> =
        noted.map(|(word, value)| note([notes::WORD, word].concat(), value)).collect();
    for name in quotes.identifiers() {
        let holders = holders(index, name)?;
        let mut unread = holders.len().saturating_sub(MAX_FILES);
        for id in holders.into_iter().take(MAX_FILES) {
            let path = index.path_to_show(id)?;
            unread += usize::from(path.is_some_and(|path| text_of(lent, &path).is_none()));
        }
        all.push(note([notes::UNREAD, name].concat(), unread as f32));
    }
    Ok(all)
}
