//! Ranks the definitions within one file.

use super::{Measured, UnitScore};
use crate::index::{LONG_LINES, Unit};
use crate::recall::evidence::{Evidence, TermSet};
use crate::recall::features::{Definition, DefinitionValues, OUTRIGHT};
use crate::recall::model::shares;
use crate::text::part_count;
use crate::wit::types::SymbolKind;

pub struct RankedDefinition<'a> {
    pub unit: &'a Unit<'a>,
    pub values: DefinitionValues,
    /// Its share of the odds within its file.
    pub share: f32,
}

impl Measured<'_> {
    /// The definitions that the message bears on, best first.
    pub fn definitions(
        &self,
        evidence: &Evidence,
        weights: &DefinitionValues,
    ) -> Vec<RankedDefinition<'_>> {
        let mut ranked = self.measure_definitions(evidence);
        let shares = shares(ranked.iter().map(|it| it.values.score(weights)));
        ranked.iter_mut().zip(shares).for_each(|(it, share)| it.share = share);
        ranked.sort_by(|a, b| b.share.total_cmp(&a.share));
        ranked
    }

    fn measure_definitions(&self, evidence: &Evidence) -> Vec<RankedDefinition<'_>> {
        use Definition::*;
        let mut holders = [0.0f32; TermSet::BITS as usize];
        for unit in &self.units {
            evidence.members(unit.terms).for_each(|nth| holders[nth] += 1.0);
        }
        let singular = |nth: usize| evidence.terms[nth].weights.whole / holders[nth].sqrt();
        let mut ranked = Vec::new();
        let mut around: Vec<(u32, &UnitScore)> = Vec::new();
        for (at, (score, unit)) in self.units.iter().zip(&self.record.units).enumerate() {
            while around.pop_if(|(last_line, _)| *last_line < unit.last_line()).is_some() {}
            let class = around.last().map(|(_, class)| **class).unwrap_or_default();
            around.push((unit.last_line(), score));
            let is_match = score.is_free || score.named > 0.0 || score.is_cited;
            if unit.kind() == SymbolKind::Scope || !is_match && class.named == 0.0 {
                continue;
            }
            let lines = unit.last_line() - unit.first_line() + 1;
            let next = self.record.units.get(at + 1);
            let cover = match score.name_terms.count_ones() {
                0 => 0.0,
                held => held as f32 / part_count(unit.name()).max(1) as f32,
            };
            let values = DefinitionValues::of([
                (Text, score.text.whole),
                (Singular, evidence.members(score.terms).map(singular).sum()),
                (NameTitle, evidence.weigh(score.name_terms).title),
                (NameCover, cover.min(1.0)),
                (Named, score.named.min(1.0)),
                (Asked, OUTRIGHT * score.asked),
                (Cited, score.is_cited.into()),
                (Class, evidence.weigh(class.name_terms).overall()),
                (Lines, (lines.min(LONG_LINES) as f32).ln() / 4.0),
                (IsLong, (lines > LONG_LINES).into()),
                (HasMembers, next.is_some_and(|it| it.last_line() <= unit.last_line()).into()),
            ]);
            ranked.push(RankedDefinition { unit, values, share: 0.0 });
        }
        for feature in [Text, Singular, NameTitle, Class] {
            let best = ranked.iter().map(|it| it.values[feature]).fold(f32::MIN_POSITIVE, f32::max);
            ranked.iter_mut().for_each(|it| it.values[feature] /= best);
        }
        ranked
    }
}
