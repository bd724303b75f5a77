//! The `NEURALMIND_*` variables, read in one place.

use std::env;
use std::str::FromStr;

use crate::wit::types::{Features, Sender, Settings};

/// The variable, without its prefix, that turns each feature off with `0`.
const SWITCHES: [(&str, Features); 7] = [
    ("SESSION_RECAP", Features::RECAP),
    ("SYNAPSE_INJECT", Features::RECALL),
    ("RECALL_EXCERPT", Features::EXCERPT),
    ("PROVENANCE_INJECT", Features::DECISIONS),
    ("LESSONS_INJECT", Features::LESSONS),
    ("REUSE_FEEDBACK", Features::LINK_EDITS),
    ("STALE_GUARD", Features::GUARD),
];

/// The settings when no variable is set.
pub fn defaults() -> Settings {
    Settings {
        features: Features::all(),
        min_similarity: 0.35,
        max_chars: 9_500,
        recap_max_age_days: 14.0,
        shared_senders: None,
    }
}

/// The settings that the environment asks for. A value that makes no sense counts as unset.
pub fn from_env() -> Settings {
    let mut settings = defaults();
    for (name, feature) in SWITCHES {
        if switch(name) == Some(false) {
            settings.features &= !feature;
        }
    }
    if switch("NO_LEARN") == Some(true) {
        settings.features &= !Features::LEARN;
    }
    Settings {
        min_similarity: amount("RECALL_MIN_SIMILARITY").unwrap_or(settings.min_similarity),
        max_chars: amount("MAX_CHARS")
            .map_or(settings.max_chars, |cap| settings.max_chars.min(cap)),
        recap_max_age_days: amount("SESSION_RECAP_MAX_AGE_DAYS")
            .unwrap_or(settings.recap_max_age_days),
        shared_senders: text("RECAP_SENDERS").map(|list| senders(&list)),
        ..settings
    }
}

/// The trimmed value of `NEURALMIND_<name>`, unless it is unset or empty.
pub(crate) fn text(name: &str) -> Option<String> {
    let value = env::var(format!("NEURALMIND_{name}")).ok()?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// `NEURALMIND_<name>` as on or off.
pub(crate) fn switch(name: &str) -> Option<bool> {
    match text(name)?.to_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Some(true),
        "0" | "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

/// `NEURALMIND_<name>` as a number that is not negative.
pub(crate) fn amount<T: FromStr + PartialOrd + Default>(name: &str) -> Option<T> {
    text(name)?.parse().ok().filter(|amount| *amount >= T::default())
}

/// Reads `telegram:123,discord:456`. Anything else, such as `none`, names nobody.
fn senders(list: &str) -> Vec<Sender> {
    list.split(',')
        .filter_map(|sender| sender.split_once(':'))
        .map(|(platform, id)| Sender { platform: platform.trim().into(), id: id.trim().into() })
        .collect()
}
