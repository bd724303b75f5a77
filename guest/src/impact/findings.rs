//! What one search found, line by line.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::corpus::Corpus;
use super::verdict::Verdict;
use crate::index::DocId;
use crate::text::has_whole_word;
use crate::wit::graph::Doubt;
use crate::wit::navigate::Relation;

#[derive(Default)]
pub struct Findings {
    /// By file and line. An import of a whole file has no line.
    pub uses: BTreeMap<(DocId, Option<u32>), (Verdict, Relation)>,
    /// The other lines that hold the name, unless it is known to mean something else there.
    pub matches: Vec<(Doubt, DocId, u32)>,
    /// Whether some names were not followed.
    pub is_partial: bool,
}

impl Findings {
    pub fn add(&mut self, file: DocId, line: Option<u32>, verdict: Verdict, relation: Relation) {
        let known = self.uses.entry((file, line)).or_insert((verdict, relation));
        if (verdict, relation as u8) < (known.0, known.1 as u8) {
            *known = (verdict, relation);
        }
    }

    /// Sets aside the uses that are not listed, and adds the lines of `files` that hold `word`.
    pub fn count_rest(&mut self, corpus: &Corpus, files: &[DocId], word: &str) {
        for &file in files {
            let Some(source) = corpus.holding(file, word) else { continue };
            let is_unparsed = !source.is_parsed() && corpus.node(file).code_family().is_some();
            let bound: FxHashSet<_> =
                source.named(word).map(|it| source.binding(it).line).collect();
            for (_, line) in source.text.lines().zip(1..).filter(|it| has_whole_word(it.0, word)) {
                let doubt = match self.uses.get(&(file, Some(line))) {
                    Some((Verdict::Unresolved, _)) => Doubt::Unresolved,
                    Some(_) => continue,
                    None if bound.contains(&line) => continue,
                    None if is_unparsed => Doubt::Unparsed,
                    None => Doubt::Text,
                };
                self.matches.push((doubt, file, line));
            }
        }
        self.uses.retain(|_, (verdict, _)| *verdict <= Verdict::Possible);
    }
}
