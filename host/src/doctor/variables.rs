//! Checks the `NEURALMIND_*` variables. A hook cannot complain of one, so it is done here.

use std::env;

use super::Finding;
use crate::settings;

/// What a variable's value must be.
#[derive(Clone, Copy)]
enum Kind {
    Switch,
    /// A switch that, in this position, silences a main part of the memory.
    Silencing(bool),
    Whole,
    Number,
    Text,
}

/// The same as in docs/settings.md.
const KNOWN: &[(&str, Kind)] = &[
    ("BYPASS", Kind::Silencing(true)),
    ("CAPTURE", Kind::Switch),
    ("HERMES_TIMEOUT", Kind::Number),
    ("LESSONS_INJECT", Kind::Switch),
    ("MAX_CHARS", Kind::Whole),
    ("MCP_TOOLS", Kind::Text),
    ("NO_LEARN", Kind::Silencing(true)),
    ("OUTPUT_CACHE_MAX", Kind::Whole),
    ("PROJECT", Kind::Text),
    ("PROVENANCE_INJECT", Kind::Switch),
    ("RECALL_EXCERPT", Kind::Switch),
    ("RECALL_MIN_SIMILARITY", Kind::Number),
    ("RECAP_SENDERS", Kind::Text),
    ("REUSE_FEEDBACK", Kind::Switch),
    ("SESSION_RECAP", Kind::Silencing(false)),
    ("SESSION_RECAP_MAX_AGE_DAYS", Kind::Number),
    ("STALE_GUARD", Kind::Switch),
    ("SYNAPSE_EXPORT", Kind::Switch),
    ("SYNAPSE_INJECT", Kind::Silencing(false)),
    ("TEAM_MEMORY", Kind::Switch),
    ("TRANSCRIPT_DAYS", Kind::Number),
];

/// What is amiss with this shell's variables, for an agent that is started from it.
pub fn examine() -> Option<Finding> {
    let names = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let mut problems: Vec<_> = names
        .filter_map(|name| Some(format!("{name} {}", problem(name.strip_prefix("NEURALMIND_")?)?)))
        .collect();
    problems.sort();
    let fix = "mend or unset that where the agent starts, unless you mean it";
    (!problems.is_empty()).then(|| Finding::warn(problems.join("; "), fix))
}

fn problem(name: &str) -> Option<&'static str> {
    settings::text(name)?;
    let Some(&(_, kind)) = KNOWN.iter().find(|(known, _)| *known == name) else {
        return Some("has no effect");
    };
    match (kind, settings::switch(name)) {
        (Kind::Switch | Kind::Silencing(_), None) => Some("is ignored, as it is not 0 or 1"),
        (Kind::Silencing(silent), Some(value)) if value == silent => {
            Some("turns part of the memory off")
        }
        (Kind::Whole, _) if settings::amount::<u32>(name).is_none() => {
            Some("is ignored, as it is not a whole number, such as 1500")
        }
        (Kind::Number, _) if settings::amount::<f64>(name).is_none() => {
            Some("is ignored, as it is not a number, such as 0.5")
        }
        _ => None,
    }
}
