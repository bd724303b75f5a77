//! The languages that a project gives to extensions, over those of the table.

use std::collections::BTreeMap;

use neuralmind_common::languages::{Kind, LANGUAGES, Language};
use neuralmind_common::path::file_name;
use serde_json::Value;

use crate::notices::{Notices, a_few};

/// The setting's key.
pub const KEY: &str = "languages";
const EXAMPLE: &str = "`languages: {\".tpl\": php}`";

/// A project's `languages` setting.
#[derive(Clone, Debug, Default)]
pub struct LanguageMap(BTreeMap<String, &'static Language>);

impl LanguageMap {
    /// Reads the setting `value` of the config `file`. A faulty entry is reported and left out.
    pub(crate) fn read(value: &Value, file: &str, notices: &Notices) -> Self {
        let mut map = BTreeMap::new();
        let (mut bad_keys, mut unknown) = (Vec::new(), Vec::new());
        let quoted = |text: &str| format!("`{:.40}`", text.escape_debug().to_string());
        for (key, name) in value.as_object().into_iter().flatten() {
            match (extension(key), name.as_str().and_then(language)) {
                (Some(extension), Some(language)) => drop(map.insert(extension, language)),
                (None, _) => bad_keys.push(quoted(key)),
                (_, None) => {
                    let name = name.as_str().map_or("no single name".into(), quoted);
                    unknown.push(format!("{name} for {}", quoted(key)));
                }
            }
        }
        let warn = |fault: String| {
            let is_named = |it: &&Language| {
                it.name.starts_with(char::is_uppercase) || it.kind == Kind::PlainText
            };
            let names: Vec<_> = LANGUAGES.iter().filter(is_named).map(|it| it.name).collect();
            let fix = format!("write it as in {EXAMPLE}, with one of: {}", names.join(", "));
            notices.warn(format!("`{KEY}` in {file} {fault}"), fix);
        };
        if !value.is_object() && !value.is_null() {
            warn("does nothing, as it is not a mapping from extensions to languages".into());
        }
        if !bad_keys.is_empty() {
            warn(format!("has a key that is not an extension: {}", a_few(&bad_keys)));
        }
        if !unknown.is_empty() {
            warn(format!("names no known language: it has {}", a_few(&unknown)));
        }
        Self(map)
    }

    /// The language that it gives the file at `path`. The longest ending counts: `.blade.php`
    /// before `.php`.
    pub fn language_of(&self, path: &str) -> Option<&'static Language> {
        if self.0.is_empty() {
            return None;
        }
        Self::endings(path).find_map(|ending| self.0.get(&ending).copied())
    }

    /// Each extension, in lower case and without its first dot, with the name of its language.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &'static str)> {
        self.0.iter().map(|(extension, language)| (extension.as_str(), language.name))
    }

    /// The extensions, spelled as in [`entries`](Self::entries), that could apply to `path`.
    pub fn endings(path: &str) -> impl Iterator<Item = String> {
        let name = file_name(path);
        name.match_indices('.').map(|(dot, _)| name[dot + 1..].to_lowercase())
    }
}

/// `tpl` for `tpl`, `.tpl` or `*.tpl`.
fn extension(key: &str) -> Option<String> {
    let bare = bare(key);
    let is_plain = |c: char| c.is_alphanumeric() || "_-+~".contains(c);
    bare.split('.').all(|part| !part.is_empty() && part.chars().all(is_plain)).then_some(bare)
}

/// By its name, or by one of its extensions.
fn language(name: &str) -> Option<&'static Language> {
    Language::named(name.trim()).or_else(|| Language::with_extension(&bare(name)))
}

fn bare(text: &str) -> String {
    let text = text.trim();
    text.strip_prefix("*.").or(text.strip_prefix('.')).unwrap_or(text).to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(setting: &str) -> (LanguageMap, Vec<String>) {
        let notices = Notices::default();
        let map = LanguageMap::read(&crate::yaml::parse(setting).unwrap(), "a.yaml", &notices);
        (map, notices.finish().iter().map(ToString::to_string).collect())
    }

    #[test]
    fn extensions_and_languages_have_several_spellings() {
        let (map, notices) =
            read("{.tpl: php, JSM: JavaScript, '*.h': cpp, cgi: .py, html.tpl: Plain Text}");
        assert!(notices.is_empty(), "{notices:?}");
        let name = |path| map.language_of(path).map_or("", |it| it.name);
        assert_eq!(
            ["a/b.TPL", "b.jsm", "b.h", "b.c.cgi", "b.html.tpl", "tpl", "a.tpl/b", "b.py"]
                .map(name),
            ["PHP", "JavaScript", "C++", "Python", "plain text", "", "", ""]
        );
    }

    #[test]
    fn a_faulty_entry_is_named_and_the_others_hold() {
        for (setting, cause, kept) in [
            ("{a: py, b: pyton}", "`pyton` for `b`", 1),
            ("{a: py, b: [py, c]}", "no single name for `b`", 1),
            ("{a: py, 'src/*.b': py, '.': py}", "not an extension: `src/*.b`, `.`", 1),
            ("[a, py]", "not a mapping", 0),
        ] {
            let (map, notices) = read(setting);
            assert_eq!((map.entries().count(), notices.len()), (kept, 1), "{setting}");
            assert!(notices[0].contains(cause) && notices[0].contains("C++, C#"), "{notices:?}");
        }
    }
}
