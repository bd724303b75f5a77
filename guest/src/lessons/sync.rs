//! Keeps the index in step with the files, reading only those that have changed.

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::index::{self, File, Index, Posting, Postings};
use super::relevance::indexed_terms;
use super::search::domain_term;
use super::shelf::Shelf;
use super::{everyday, freshness, shared, subjects, telling};
use crate::clock::Clock;
use crate::error::Result;
use crate::store::{FileInfo, Store};
use crate::table::unless_damaged;
use crate::text::{Term, Tokenizer};
use crate::wit::lessons::Standing;
use crate::wit::types::Timestamp;

/// Seconds within which a second edit could leave a file's modification time as it is.
const CLOCK_STEP: Timestamp = 2.0;
/// A word of each kind that the tokenizer treats in a way of its own.
const SAMPLE: &str = "parseHTTPHeader_v2 URLs 404 3d 1234567 größeÄndern re\u{301}sume\u{301} \
    vat_rate를 배포는 \u{1112}\u{1161}\u{11ab} 安装依赖 ガイドを直して ติดตั้ง развёртывание نشر तैनाती \
    src/shop/cart.py";

/// Reads at most `max_reads` files, and says whether the index is then complete. A changed file that
/// is not reached keeps its old terms.
pub fn sync(store: &dyn Store, now: Timestamp, max_reads: u32) -> Result<bool> {
    let is_complete = update(store, Shelf::Own, now, max_reads)?;
    freshness::mark_synced(store, now, is_complete);
    Ok(is_complete)
}

/// Indexes the lessons that a command has just changed. The index keeps the time of its writing:
/// dated `now`, it would be older than they are, and the next prompt would sync again.
pub fn reindex(store: &dyn Store, now: Timestamp) -> Result<()> {
    update(store, Shelf::Own, now, u32::MAX).map(drop)
}

pub fn update(store: &dyn Store, shelf: Shelf, now: Timestamp, max_reads: u32) -> Result<bool> {
    let present = shelf.files(store)?;
    if present.is_empty() {
        return store.remove(shelf.index()).map(|()| true);
    }
    let mut tokenizer = Tokenizer::default();
    let everyday = everyday::terms(&mut tokenizer);
    let recipe = recipe(&mut tokenizer, &everyday);
    let (mut files, mut postings) = unless_damaged(load(store, shelf, recipe))?;
    let mut unread = to_read(&files, &present);
    if unread.is_empty() && files.len() == present.len() {
        return Ok(true);
    }
    let is_complete = unread.len() <= max_reads as usize;
    unread.truncate(max_reads as usize);

    let mut kept: FxHashSet<_> = present.iter().map(|entry| &*entry.name).collect();
    unread.iter().for_each(|entry| _ = kept.remove(&*entry.name));
    retain(&mut files, &mut postings, &kept);
    // A lesson that a wrong clock retires here would stay unfound until its file changed.
    let surely = Clock::read(store, now)?.surely();
    for entry in unread {
        // A file that is no lesson is listed without terms; `all` reports it.
        if let Ok(Some(document)) = shelf.read(store, &entry.name)
            && let standing @ (Standing::Active | Standing::Quarantined) = document.standing(surely)
        {
            let terms = indexed_terms(&document, &mut tokenizer, &everyday);
            let domain = domain_term(document.field("domain")).map(|term| (term, (false, 0.0)));
            let is_active = standing == Standing::Active;
            let keys = if is_active { subjects::keys_of_lesson(&document) } else { Vec::new() };
            let shared = shared::twin(&document).map(|_| shared::KEY);
            let keys = keys.into_iter().chain(shared).map(|key| (key, (false, 0.0)));
            for (term, (in_headline, mass)) in terms.into_iter().chain(domain).chain(keys) {
                let posting = Posting::new(files.len(), mass, is_active, in_headline);
                postings.entry(term).or_default().push(posting);
            }
        }
        let FileInfo { size, modified, .. } = *entry;
        let was_recent = (now - modified).abs() <= CLOCK_STEP;
        files.push(File { id: entry.name.clone(), size, modified, was_recent });
    }
    index::write(store, shelf, &files, &postings, &everyday, recipe)?;
    Ok(is_complete)
}

/// Changes when the tokenizer or the keys of files do, so that an index is made again rather than
/// searched with terms that it cannot have.
fn recipe(tokenizer: &mut Tokenizer, everyday: &[Term]) -> u64 {
    let sample = telling::in_lesson(SAMPLE);
    let terms = tokenizer.collect::<Vec<_>>(&sample).into_iter().chain(everyday.iter().copied());
    let terms = terms.chain(subjects::keys_of_path("a/b/c/D.e"));
    xxh3_64(&terms.flat_map(Term::to_le_bytes).collect::<Vec<_>>())
}

/// The whole index, which is also how a damaged block comes to light.
fn load(store: &dyn Store, shelf: Shelf, recipe: u64) -> Result<(Vec<File>, Postings)> {
    match Index::open(store, shelf)?.filter(|index| index.recipe() == recipe) {
        Some(index) => Ok((index.all_files()?, index.all_postings()?)),
        None => Ok(Default::default()),
    }
}

/// The files that are new or changed, then those that may have changed.
fn to_read<'a>(indexed: &[File], present: &'a [FileInfo]) -> Vec<&'a FileInfo> {
    let indexed: FxHashMap<_, _> = indexed.iter().map(|file| (&*file.id, file)).collect();
    let (mut changed, mut doubtful) = (Vec::new(), Vec::new());
    for entry in present {
        match indexed.get(&*entry.name) {
            Some(file) if (file.size, file.modified) == (entry.size, entry.modified) => {
                doubtful.extend(file.was_recent.then_some(entry));
            }
            _ => changed.push(entry),
        }
    }
    [changed, doubtful].concat()
}

/// Drops the files that are not `kept`, and numbers the others anew.
fn retain(files: &mut Vec<File>, postings: &mut Postings, kept: &FxHashSet<&str>) {
    let mut count = 0..;
    let numbers: Vec<_> = files
        .iter()
        .map(|file| if kept.contains(&*file.id) { count.next() } else { None })
        .collect();
    files.retain(|file| kept.contains(&*file.id));
    for postings in postings.values_mut() {
        postings.retain_mut(|posting| {
            let number = numbers.get(posting.number()).copied().flatten();
            number.inspect(|number| *posting = posting.renumbered(*number)).is_some()
        });
    }
}
