//! Where the message points outright: at a definition by its name, or at a file.

use super::{Measured, scale};
use crate::index::{Index, Record};
use crate::path::{self, module_path};
use crate::recall::evidence::Evidence;
use crate::recall::features::{Feature, OUTRIGHT};
use crate::recall::mentions::Kind;
use crate::recall::shortlist::{Shortlist, is_hand_written_source};

/// Enough for the error's own message, and a question such as "why does this happen?".
const MAX_TERMS_BESIDE_A_TRACE: usize = 5;

pub fn by_names(files: &mut [Measured], index: &Index, evidence: &Evidence, shortlist: &Shortlist) {
    let in_title = evidence.names.iter().filter(|(name, _)| name.in_title).count() as f32;
    for (name, definers) in &evidence.names {
        // A test's stand-in with the same name takes little away from the real definition.
        let weight = |(id, _)| match index.traits(id).role() {
            _ if is_hand_written_source(index.traits(id)) => 1.0,
            Some(_) => 0.1,
            None => 0.0,
        };
        let share = 1.0 / definers.iter().map(weight).sum::<f32>().max(1.0);
        let is_name = name.is_code || name.text.starts_with(char::is_uppercase);
        let owner = name.owner.map(|owner| evidence.names[owner].0.text.as_str());
        for (id, hit) in definers.iter() {
            let Some(file) = shortlist.place(id).map(|place| &mut files[place]) else { continue };
            for at in hit.units().map(|unit| (unit.unit as usize).wrapping_sub(1)) {
                let Some(unit) = file.units.get_mut(at) else { continue };
                let directness = match owner {
                    Some(owner) if is_member(&file.record, at, owner) => 1.0,
                    _ if is_name => 0.3 + 0.4 * share,
                    _ => 0.1 * share,
                };
                unit.named += directness;
                if name.in_title {
                    unit.asked += 1.0 / (in_title * in_title);
                }
            }
            if name.in_title {
                file.values[Feature::DefinesTitle] += share / (in_title * in_title);
            }
            if name.is_code {
                file.values[Feature::Defines] += share;
            }
        }
    }
    scale(files, Feature::Defines, 1.0);
}

/// Whether `owner` names the module of the unit `at`, or a symbol around it.
fn is_member(record: &Record, at: usize, owner: &str) -> bool {
    let last_line = record.units[at].last_line();
    path::file_name(module_path(record.path)) == owner
        || record.units[..at]
            .iter()
            .any(|outer| outer.last_line() >= last_line && outer.name().eq_ignore_ascii_case(owner))
}

pub fn by_mentions(files: &mut [Measured], evidence: &Evidence, shortlist: &Shortlist) {
    let said = evidence.terms.iter().filter(|it| it.query.in_prose > 0 && !it.query.is_work);
    let is_only_a_trace = said.count() <= MAX_TERMS_BESIDE_A_TRACE;
    let mut depth = 0.0;
    for (mention, ids) in &evidence.mentions {
        let share = 1.0 / ids.len() as f32;
        depth += f32::from(mention.kind == Kind::Frame);
        for place in ids.iter().filter_map(|&id| shortlist.place(id)) {
            let Measured { values, record, units, cited_line, .. } = &mut files[place];
            let mut raise = |feature, value: f32| values[feature] = values[feature].max(value);
            match mention.kind {
                Kind::Path | Kind::Convention if mention.in_title => {
                    raise(Feature::NamedTitle, OUTRIGHT * share)
                }
                Kind::Path | Kind::Convention => raise(Feature::Named, share),
                Kind::Frame if is_only_a_trace => {
                    raise(Feature::FrameAlone, OUTRIGHT * share / depth)
                }
                Kind::Frame => raise(Feature::Frame, share / depth),
                // Being shortlisted is all that it gains: its parts match as terms of the path.
                Kind::Module => {}
            }
            let holder = mention.line.and_then(|line| {
                let mut lines =
                    record.units.iter().map(|unit| unit.first_line()..=unit.last_line());
                lines.rposition(|lines| lines.contains(&line))
            });
            if let Some(at) = holder {
                units[at].is_cited = true;
            }
            *cited_line = cited_line.or(mention.line);
        }
    }
}
