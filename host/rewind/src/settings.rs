//! The history's settings, read from the profile's `config.yaml`.
//!
//! Hermes 0.19.0 gives plugins no access to their settings, so the file is read directly.

use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result, bail};
use neuralmind_agents::hermes::rewind::OTHER_PLUGIN;
use neuralmind_common::settings::Value as _;
use neuralmind_scan::yaml;
use serde_json::Value;

use crate::tracked::{Rules, USER};

const SECTION: &str = "plugins.entries.neuralmind.settings";

#[derive(Debug)]
pub struct Settings {
    /// Whether hooks record versions.
    pub enabled: bool,
    /// Whether Hermes loads our plugin.
    pub plugin_enabled: bool,
    /// The memory-rewind plugin is enabled, and records into the same history.
    pub other_plugin_records: bool,
    pub rules: Rules,
    config: Value,
}

impl Settings {
    pub fn load(home: &Path) -> Result<Self> {
        let path = home.join("config.yaml");
        match fs::read(&path) {
            Ok(bytes) => Self::parse(&String::from_utf8_lossy(&bytes)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Self::parse(""),
            Err(error) => Err(error.into()),
        }
        .with_context(|| format!("cannot use {}", path.display()))
    }

    /// How many characters Hermes lets a memory file hold.
    pub fn character_limit(&self, path: &str) -> usize {
        let (key, default) =
            if path == USER { ("user_char_limit", 1375) } else { ("memory_char_limit", 2200) };
        self.config["memory"][key].as_str().and_then(|text| text.parse().ok()).unwrap_or(default)
    }

    fn parse(text: &str) -> Result<Self> {
        let config = yaml::parse(text)?;
        let section = SECTION.split('.').fold(&config, |value, key| &value[key]);
        let is_listed = |plugin: &str, list: &str| {
            config["plugins"][list]
                .as_array()
                .is_some_and(|names| names.iter().any(|name| name == plugin))
        };
        let is_loaded = |plugin| is_listed(plugin, "enabled") && !is_listed(plugin, "disabled");
        let defaults = Rules::default();
        Ok(Self {
            enabled: switch(section, "enabled")?.unwrap_or(true),
            plugin_enabled: is_loaded("neuralmind"),
            other_plugin_records: is_loaded(OTHER_PLUGIN),
            rules: Rules {
                track_skills: switch(section, "track_skills")?.unwrap_or(defaults.track_skills),
                track_soul: switch(section, "track_soul")?.unwrap_or(defaults.track_soul),
                max_file_kb: kibibytes(section, "max_file_kb")?.unwrap_or(defaults.max_file_kb),
            },
            config,
        })
    }
}

/// Whether `install-hermes-plugin --rewind` was run for this profile.
pub fn opted_in(home: &Path) -> bool {
    let plugin = fs::read(home.join("plugins/neuralmind/config.json")).unwrap_or_default();
    let plugin = plugin.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&plugin);
    serde_json::from_slice::<Value>(plugin).is_ok_and(|config| config["rewind"] == true)
}

fn switch(section: &Value, key: &str) -> Result<Option<bool>> {
    setting(section, key, "true or false", bool::parse)
}

fn kibibytes(section: &Value, key: &str) -> Result<Option<u64>> {
    setting(section, key, "a whole number above 0, such as 1024", |text| {
        let digits = text.strip_suffix(".0").unwrap_or(text).replace('_', "");
        digits.parse().ok().filter(|size| *size > 0)
    })
}

fn setting<T>(
    section: &Value,
    key: &str,
    expected: &str,
    parse: fn(&str) -> Option<T>,
) -> Result<Option<T>> {
    let value = &section[key];
    match value.as_str().and_then(|text| parse(text.trim())) {
        None if !value.is_null() => bail!("{SECTION}.{key} is {value}; set it to {expected}"),
        parsed => Ok(parsed),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(settings: &str) -> Result<Settings> {
        Settings::parse(&format!(
            "plugins:\n  entries:\n    neuralmind:\n      settings: {{{settings}}}\n"
        ))
    }

    #[test]
    fn absent_and_empty_settings_have_defaults() {
        for settings in [
            Settings::parse(""),
            Settings::parse("plugins:\n"),
            with("enabled: , track_soul: null"),
        ] {
            let settings = settings.unwrap();
            assert!(settings.enabled && !settings.other_plugin_records);
            assert_eq!(settings.rules, Rules::default());
        }
    }

    #[test]
    fn values_are_read_as_hermes_reads_them() {
        let settings =
            with("enabled: No, track_skills: off, track_soul: 'false', max_file_kb: 2_048")
                .unwrap();
        assert!(!settings.enabled);
        assert_eq!(
            settings.rules,
            Rules { track_skills: false, track_soul: false, max_file_kb: 2048 }
        );
    }

    #[test]
    fn a_hand_edited_file_may_repeat_keys_and_use_anchors() {
        let text = "\u{feff}quiet: &quiet {enabled: false, track_soul: false}\r\nplugins: {}\r\n\
                    plugins: {entries: {neuralmind: {settings: {track_soul: true, <<: *quiet}}}}\r\n";
        let settings = Settings::parse(text).unwrap();
        assert!(!settings.enabled && settings.rules.track_soul);
    }

    #[test]
    fn a_bad_value_names_its_key_and_the_fix() {
        for bad in ["max_file_kb: 1MB", "max_file_kb: 0", "enabled: maybe", "track_soul: [a]"] {
            let message = with(bad).unwrap_err().to_string();
            assert!(
                message.contains(bad.split(':').next().unwrap()) && message.contains("set it to"),
                "{message}"
            );
        }
    }

    #[test]
    fn a_disabled_memory_rewind_plugin_does_not_count() {
        let aside = |plugins| Settings::parse(plugins).unwrap().other_plugin_records;
        assert!(aside("plugins: {enabled: [neuralmind, memory-rewind]}"));
        assert!(!aside("plugins: {enabled: [memory-rewind], disabled: [memory-rewind]}"));
    }
}
