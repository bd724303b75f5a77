//! Reads `.neuralmind.yaml`.

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::patterns::Patterns;
use crate::language_map::{self, LanguageMap};
use crate::notices::{Notices, a_few};
use crate::{exclusions, rule_file, yaml};

/// The first that exists is read.
pub const NAMES: [&str; 2] = [".neuralmind.yaml", ".neuralmind.yml"];
const SETTINGS: [&str; 2] = ["respect_gitignore", "include_ignored"];
/// The Python NeuralMind's keys for parts that we do not have.
const PYTHON_KEYS: [&str; 4] = ["mode", "graph_source", "stale_after", "backend"];
/// Its keys that keep files out, on which someone may rely.
const PYTHON_FILTERS: [&str; 2] = ["include", "exclude"];

/// The settings that need the user's trust. Both can only add to what is indexed.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub struct Config {
    pub respect_gitignore: bool,
    pub include_ignored: Vec<String>,
}

impl Default for Config {
    fn default() -> Self {
        Self { respect_gitignore: true, include_ignored: Vec::new() }
    }
}

impl Config {
    /// The settings, the languages, and the name of their file.
    pub fn read(root: &Path, notices: &Notices) -> Result<(Self, LanguageMap, &'static str)> {
        for name in NAMES {
            let path = root.join(name);
            let Some(text) = rule_file::text(&path)? else { continue };
            let invalid = || format!("{} is invalid; mend it", path.display());
            // YAML takes `*.tpl` for an alias, and its error speaks only of an unknown anchor.
            let has_bare_glob = [" *.", "{*.", "[*."].iter().any(|it| text.contains(it));
            let hint = if has_bare_glob { ", with quotes around what starts with `*`" } else { "" };
            let document = yaml::parse(&text).with_context(|| invalid() + hint)?;
            report_other_keys(name, &document, notices);
            let languages = LanguageMap::read(&document[language_map::KEY], name, notices);
            return Ok((Self::from_document(&document).with_context(invalid)?, languages, name));
        }
        Ok((Self::default(), LanguageMap::default(), NAMES[0]))
    }

    fn from_document(document: &Value) -> Result<Self> {
        let [choice, globs] = SETTINGS.map(|key| &document[key]);
        let respect_gitignore = match choice.as_str().map(str::to_lowercase).as_deref() {
            None if choice.is_null() => true,
            // With YAML 1.1's spellings, which Python reads as booleans.
            Some("true" | "yes" | "on") => true,
            Some("false" | "no" | "off") => false,
            _ => bail!("`respect_gitignore` must be true or false"),
        };
        let globs = match globs {
            Value::Null => &[],
            Value::Array(globs) => globs.as_slice(),
            glob => std::slice::from_ref(glob),
        };
        let globs: Option<_> = globs.iter().map(|it| it.as_str().map(str::to_owned)).collect();
        let include_ignored = globs.context("`include_ignored` must be a list of quoted globs")?;
        Ok(Self { respect_gitignore, include_ignored })
    }

    /// `include_ignored`, numbered by entry.
    pub fn included(&self) -> Result<Patterns> {
        let rules = exclusions::plain_rules(self.include_ignored.iter().map(String::as_str));
        Ok(Patterns::numbered(&rules.context("cannot use `include_ignored`")?))
    }

    /// The settings in which this may bring in a file that `other` does not.
    pub fn beyond(&self, other: &Self) -> Vec<&'static str> {
        let (own, known) = (&self.include_ignored, &other.include_ignored);
        // Among exceptions, dropping or moving a glob can widen too.
        let has_exceptions = known.iter().any(|glob| glob.trim_start().starts_with('!'));
        let is_subset = || !has_exceptions && own.iter().all(|glob| known.contains(glob));
        let settings = [
            ("`respect_gitignore: false`", other.respect_gitignore && !self.respect_gitignore),
            ("`include_ignored`", !(own.is_empty() || own == known || is_subset())),
        ];
        settings.into_iter().filter(|(_, is_wider)| *is_wider).map(|(name, _)| name).collect()
    }
}

/// The project's `languages`; none if its config cannot be used, which a build reports.
pub fn languages(root: &Path) -> LanguageMap {
    Config::read(root, &Notices::default()).map(|(_, languages, _)| languages).unwrap_or_default()
}

fn report_other_keys(name: &str, document: &Value, notices: &Notices) {
    const FIX: &str = "its settings are `respect_gitignore`, `include_ignored` and `languages`";
    let Value::Object(keys) = document else {
        if !document.is_null() {
            notices.warn(format!("{name} does nothing, as it has no `key: value` lines"), FIX);
        }
        return;
    };
    let listed = |belongs: &dyn Fn(&str) -> bool| {
        let quote = |key: &String| format!("`{:.40}`", key.escape_debug().to_string());
        let keys: Vec<_> = keys.keys().filter(|key| belongs(key)).map(quote).collect();
        (!keys.is_empty()).then(|| a_few(&keys))
    };
    if let Some(keys) = listed(&|key| PYTHON_KEYS.contains(&key)) {
        let detail = format!("only the Python NeuralMind reads {keys} in {name}");
        notices.remark(detail, "nothing need be done");
    }
    let filters = |key: &str| keys[key].as_array().is_none_or(|globs| !globs.is_empty());
    if let Some(keys) = listed(&|key| PYTHON_FILTERS.contains(&key) && filters(key)) {
        let detail =
            format!("only the Python NeuralMind reads {keys} in {name}, so that keeps nothing out");
        notices.warn(detail, format!("list what must stay out in {}", exclusions::FILE));
    }
    let known = [&SETTINGS[..], &[language_map::KEY], &PYTHON_KEYS, &PYTHON_FILTERS].concat();
    if let Some(keys) = listed(&|key| !known.contains(&key)) {
        notices.warn(format!("nothing reads {keys} in {name}"), FIX);
    }
}
