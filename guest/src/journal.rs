//! Append-only files of records, which several processes write at once.
//!
//! A record is U+001E, the version, its fields after tabs, and a newline. Since both ends are marked,
//! a reader can start anywhere, and a torn write spoils no record but its own. Decode a
//! journal with `bstr`: the standard library's lossy decoding is far slower.

use bstr::ByteVec;

use crate::error::Result;
use crate::store::{Durability, Store};

/// How much counts of a journal that is only read for its latest records.
const RECENT_BYTES: usize = 16 << 10;
const START: char = '\u{1e}';
const VERSION: &str = "1\t";

/// A record of `fields`, which hold no control character.
pub fn record(fields: &[&str]) -> String {
    format!("{START}{VERSION}{}\n", fields.join("\t"))
}

/// The fields of each whole record, oldest first.
pub fn records(text: &str) -> impl Iterator<Item = Vec<&str>> {
    let lines = split(text, START as u8).skip(1).filter_map(|record| {
        record[..memchr::memchr(b'\n', record.as_bytes())?].strip_prefix(VERSION)
    });
    lines.map(|line| split(line, b'\t').collect())
}

/// Where the last record in `bytes` starts, whole or not.
pub fn last_start(bytes: &[u8]) -> Option<usize> {
    memchr::memrchr(START as u8, bytes)
}

/// `str::split` at an ASCII character, with the SIMD that the standard library lacks in WebAssembly.
fn split(text: &str, at: u8) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = memchr::memchr_iter(at, text.as_bytes()).chain([text.len()]);
    ends.map(move |end| &text[std::mem::replace(&mut start, end + 1)..end])
}

/// Adds a record to a journal of which only the [`recent`] part is read, and cuts it back to that
/// part once it is far longer.
pub fn add_recent(store: &dyn Store, name: &str, fields: &[&str]) -> Result<()> {
    if store.stat(name)?.is_some_and(|file| file.size > 8 * RECENT_BYTES as u64) {
        store.replace(name, &store.tail(name, RECENT_BYTES)?, Durability::Unsynced)?;
    }
    store.append(name, record(fields).as_bytes())
}

/// A journal's last [`RECENT_BYTES`].
pub fn recent(store: &dyn Store, name: &str) -> Result<String> {
    store.tail(name, RECENT_BYTES).map(Vec::into_string_lossy)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_torn_record_spoils_only_itself() {
        let whole = record(&["read", "a.py"]);
        for cut in 1..whole.len() {
            let text = [&whole[cut..], &whole, &whole[..cut], &whole, &whole[..cut]].concat();
            assert_eq!(records(&text).collect::<Vec<_>>(), [["read", "a.py"]; 2]);
        }
    }
}
