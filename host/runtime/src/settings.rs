//! Reads the settings from the environment's `NEURALMIND_*` variables.

use std::env;
use std::time::Duration;

#[doc(hidden)]
pub use neuralmind_common::settings::*;

use crate::wit::types::{Features, Sender, Settings};

/// The settings when no variable is set.
pub fn defaults() -> Settings {
    resolve(|_| None)
}

/// The settings that the environment asks for. A value that makes no sense counts as unset.
pub fn from_env() -> Settings {
    resolve(written)
}

/// The value that the environment gives `setting`.
#[doc(hidden)]
pub fn get<T: Value>(setting: Setting<T>) -> T {
    let text = written(setting.name);
    setting.read(text.as_deref())
}

/// The trimmed text of the setting called `name`, unless it is unset or empty.
#[doc(hidden)]
pub fn written(name: &str) -> Option<String> {
    variable(&format!("{PREFIX}{name}"))
}

/// The trimmed text of any variable, unless it is unset or empty.
#[doc(hidden)]
pub fn variable(name: &str) -> Option<String> {
    Some(env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}

/// The names and values to [`set`](crate::sandbox::Turn::set) on a turn, from the environment.
pub fn options() -> impl Iterator<Item = (&'static str, String)> {
    ROWS.iter().filter(|row| row.marks.contains(&Mark::ForGuest)).filter_map(|row| {
        Some((row.name, written(row.name).filter(|text| (row.objection)(text).is_none())?))
    })
}

/// How long a hook may take in all.
pub fn hook_timeout() -> Duration {
    const LONGEST_SECONDS: f64 = 3600.0;
    let seconds = Some(get(HOOK_TIMEOUT)).filter(|seconds| *seconds > 0.0);
    Duration::from_secs_f64(seconds.unwrap_or(HOOK_TIMEOUT.default).min(LONGEST_SECONDS))
}

/// The settings that are fields of the WIT's record. It is frozen: a new setting is an option.
fn resolve(written: fn(&str) -> Option<String>) -> Settings {
    let is_on = |switch: Setting<bool>| switch.read(written(switch.name).as_deref());
    let number = |setting: Setting<f64>| setting.read(written(setting.name).as_deref());
    let features = [
        (Features::RECAP, is_on(SESSION_RECAP)),
        (Features::RECALL, is_on(SYNAPSE_INJECT)),
        (Features::EXCERPT, is_on(RECALL_EXCERPT)),
        (Features::DECISIONS, is_on(PROVENANCE_INJECT)),
        (Features::LESSONS, is_on(LESSONS_INJECT)),
        (Features::LEARN, !is_on(NO_LEARN)),
        (Features::LINK_EDITS, is_on(REUSE_FEEDBACK)),
        (Features::GUARD, is_on(STALE_GUARD)),
    ];
    Settings {
        features: features.iter().filter(|it| it.1).fold(Features::empty(), |all, it| all | it.0),
        min_similarity: number(RECALL_MIN_SIMILARITY) as f32,
        max_chars: MAX_CHARS.read(written(MAX_CHARS.name).as_deref()).min(MAX_CHARS.default),
        recap_max_age_days: number(SESSION_RECAP_MAX_AGE_DAYS),
        shared_senders: written(RECAP_SENDERS.name).map(|list| senders(&list)),
    }
}

/// Reads `telegram:123,discord:456`. Anything else, such as `none`, names nobody.
#[doc(hidden)]
pub fn senders(list: &str) -> Vec<Sender> {
    list.split(',')
        .filter_map(|sender| sender.split_once(':'))
        .map(|(platform, id)| Sender { platform: platform.trim().into(), id: id.trim().into() })
        .collect()
}
