//! A ranking of files as a list of definitions.

use crate::error::Result;
use crate::index::Index;
use crate::listing::Listing;
use crate::recall;
use crate::store::Store;
use crate::text::whole_words;
use crate::wit::navigate::Hit;
use crate::wit::recall::{Ranking, Source};
use crate::wit::types::Symbol;

/// A file's second symbol counts for this share of its first, and so on, so that a clear leader
/// shows several and close rivals take turns.
const NEXT_SYMBOL: f32 = 0.8;

pub fn search(
    store: &dyn Store,
    query: &str,
    ranking: &Ranking,
    sources: &[Source],
    limit: usize,
) -> Result<Vec<Hit>> {
    let index = Index::open_to_show(store)?;
    // A query that is one name, qualified or not, asks for its definition.
    let name = whole_words(query).last().filter(|_| !query.trim().contains(char::is_whitespace));
    let is_named = |symbol: &Symbol| Some(&*symbol.name) == name;
    let worst = ranking.matches.iter().map(|file| file.score).fold(0.0, f32::min);

    let mut hits = Vec::new();
    // A file that only the history speaks for is no hit.
    for file in ranking.matches.iter().filter(|file| recall::holds_words(file)) {
        let Some(source) = sources.iter().find(|source| source.path == file.path) else { continue };
        // Only the whole list shows nesting, and only if the file has not changed since.
        let indexed = index.file(&file.path)?.filter(|indexed| indexed.digest == file.digest);
        let mut symbols = indexed.map_or_else(|| file.symbols.clone(), |indexed| indexed.symbols);
        symbols.sort_by_key(|symbol| symbol.first_line);
        let place = |symbol: &Symbol| file.symbols.iter().position(|best| best == symbol);
        let listing = Listing::new(&file.path, &source.text, &symbols);
        let found = listing.definitions(|symbol| is_named(symbol) || place(symbol).is_some());

        let hit = |definition| Hit { path: file.path.clone(), definition, score: file.score };
        if found.is_empty() {
            hits.push((false, file.score - worst, hit(None)));
        }
        for definition in found {
            let share = NEXT_SYMBOL.powi(place(&definition.symbol).unwrap_or(0) as i32);
            let is_exact = is_named(&definition.symbol);
            hits.push((is_exact, (file.score - worst) * share, hit(Some(definition))));
        }
    }
    hits.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
    Ok(hits.into_iter().take(limit).map(|(_, _, hit)| hit).collect())
}
