//! The files that differ from the last commit, as the caller last saw them.

use super::MAX_FILES;
use crate::error::Result;
use crate::path;
use crate::store::Store;
use crate::table::{Format, unless_damaged};

const FORMAT: Format =
    Format { name: "history/uncommitted", magic: *b"NMUN", version: 1, is_cache: true };
/// How the paths start that our own commands write. Setting the memory up is not the work in hand.
const OWN_FILES: [&str; 4] = [".neuralmind", ".claude/settings", ".cursor/mcp.json", ".mcp.json"];

/// Replaces the list. Like a sweeping commit, a long one singles out no file.
pub fn set(store: &dyn Store, files: &[String]) -> Result<()> {
    let is_work = |file: &&String| !OWN_FILES.iter().any(|own| file.starts_with(own));
    let mut files: Vec<_> =
        files.iter().filter(is_work).filter(|file| path::is_valid(file)).cloned().collect();
    if files.len() > MAX_FILES {
        files.clear();
    }
    if files == get(store)? && !is_damaged(store)? {
        return Ok(());
    }
    FORMAT.write(store, &files, std::iter::empty::<(u64, ())>())
}

pub fn is_damaged(store: &dyn Store) -> Result<bool> {
    let is_sound = FORMAT.open(store).and_then(|table| table.map_or(Ok(true), |it| it.is_sound()));
    Ok(!unless_damaged(is_sound)?)
}

pub fn get(store: &dyn Store) -> Result<Vec<String>> {
    let read = || FORMAT.open(store)?.map_or(Ok(Vec::new()), |table| table.about());
    unless_damaged(read())
}

#[test]
fn what_setting_up_wrote_is_no_work() {
    let store = crate::store::MemoryStore::default();
    let files =
        [".claude/settings.json", ".cursor/mcp.json", ".mcp.json", ".neuralmindignore", "mcp.py"];
    set(&store, &files.map(String::from)).unwrap();
    assert_eq!(get(&store).unwrap(), ["mcp.py"]);
}
