//! Edits the hooks in a Claude Code settings file, and keeps the rest as it was written.

use anyhow::{Context, Result, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use super::command::{Command, HOOKS, Hook, TIMEOUT_SECONDS};
use crate::install::shell_word;

const BOM: &str = "\u{feff}";

pub struct Settings {
    has_bom: bool,
    root: CstRootNode,
    top: CstObject,
    /// The file's content when it was parsed.
    pub value: Value,
}

/// One of our commands, and its place in the file.
pub struct Entry {
    pub event: String,
    pub command: Command,
    matcher: Option<String>,
    node: CstObject,
}

impl Settings {
    /// Fails, naming the place, if the text is not JSON or its hooks have the wrong shape.
    pub fn parse(text: &str) -> Result<Self> {
        let json = text.strip_prefix(BOM).unwrap_or(text);
        let json = if json.trim().is_empty() { "{}\n" } else { json };
        // The tree's parser also takes comments and stray commas, which Claude Code does not.
        let value: Value = serde_json::from_str(json).context("it is not valid JSON")?;
        let root = CstRootNode::parse(json, &ParseOptions::default())?;
        let top = root.object_value().context("its top level is not an object")?;
        let settings = Self { has_bom: text.starts_with(BOM), root, top, value };
        settings.entries()?;
        Ok(settings)
    }

    /// Our commands, customised ones included.
    pub fn entries(&self) -> Result<Vec<Entry>> {
        let Some(hooks) = member(&self.top, "hooks", "hooks")? else { return Ok(Vec::new()) };
        let hooks = hooks.as_object().context("`hooks` is not an object")?;
        let mut entries = Vec::new();
        for event in hooks.properties().iter().filter_map(|event| event.decoded_name()) {
            let place = format!("hooks.{}", event.escape_debug());
            for (n, group) in objects(&hooks, &event, &place)?.iter().enumerate() {
                let matcher = group.get("matcher").and_then(|it| it.value()?.to_serde_value());
                let matcher = matcher.as_ref().and_then(Value::as_str).filter(|it| !it.is_empty());
                for node in objects(group, "hooks", &format!("{place}[{n}].hooks"))? {
                    entries.extend(node.to_serde_value().as_ref().and_then(Command::of).map(
                        |command| Entry {
                            event: event.clone(),
                            command,
                            matcher: matcher.map(str::to_owned),
                            node,
                        },
                    ));
                }
            }
        }
        Ok(entries)
    }

    /// Leaves exactly [`HOOKS`] registered, run by `program`. An entry that is right stays as it
    /// is, and one that the user has customised stands in for ours.
    pub fn register(&self, program: &str) -> Result<()> {
        let mut entries = self.entries()?;
        for hook in &HOOKS {
            let serves = |it: &Entry| it.event == hook.event && it.command.action == hook.action;
            if entries.iter().any(|entry| serves(entry) && entry.command.is_customised) {
                continue;
            }
            let is_right = |entry: &Entry| {
                serves(entry)
                    && entry.command.program == program
                    && entry.matcher.as_deref() == hook.matcher
                    && entry.node.get("timeout").is_some()
            };
            match entries.iter().position(is_right) {
                Some(at) => drop(entries.remove(at)),
                None => {
                    let hooks = self.top.object_value_or_set("hooks");
                    hooks.array_value_or_set(hook.event).append(group(hook, program));
                }
            }
        }
        entries.into_iter().for_each(Entry::remove);
        Ok(())
    }

    /// Removes our commands, except those that the user has customised.
    pub fn unregister(&self) -> Result<()> {
        self.entries()?.into_iter().for_each(Entry::remove);
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.top.properties().is_empty()
    }

    pub fn text(&self) -> String {
        format!("{}{}", if self.has_bom { BOM } else { "" }, self.root)
    }
}

impl Entry {
    /// Removes it, with the group, the event and the `hooks` that this leaves empty.
    fn remove(self) {
        if self.command.is_customised {
            return;
        }
        // Between an entry and the top: its list, its group, the event's list and `hooks`.
        let above: Vec<_> = self.node.ancestors().collect();
        let [list, _, group, groups, event, events, hooks, ..] = &above[..] else { return };
        let is_empty = |list: Option<CstArray>| list.is_some_and(|it| it.elements().is_empty());
        self.node.remove();
        if is_empty(list.as_array()) {
            group.clone().remove();
        }
        if is_empty(groups.as_array()) {
            event.clone().remove();
        }
        if events.as_object().is_some_and(|events| events.properties().is_empty()) {
            hooks.clone().remove();
        }
    }
}

/// The value of `name`, unless it is missing or null.
fn member(object: &CstObject, name: &str, place: &str) -> Result<Option<CstNode>> {
    let mut found = object.properties();
    found.retain(|property| property.decoded_name().as_deref() == Some(name));
    ensure!(found.len() < 2, "`{place}` is there twice");
    Ok(found.pop().and_then(|it| it.value()).filter(|value| value.as_null_keyword().is_none()))
}

/// The list of objects called `name`.
fn objects(object: &CstObject, name: &str, place: &str) -> Result<Vec<CstObject>> {
    let Some(list) = member(object, name, place)? else { return Ok(Vec::new()) };
    let list = list.as_array().with_context(|| format!("`{place}` is not a list"))?;
    let elements = list.elements().into_iter().enumerate();
    elements
        .map(|(n, it)| it.as_object().with_context(|| format!("`{place}[{n}]` is not an object")))
        .collect()
}

fn group(hook: &Hook, program: &str) -> CstInputValue {
    let line = format!("{} _hook {}", shell_word(program), hook.action);
    let entry = CstInputValue::Object(vec![
        ("type".into(), "command".into()),
        ("command".into(), line.into()),
        ("timeout".into(), TIMEOUT_SECONDS.into()),
    ]);
    let matcher = hook.matcher.map(|matcher| ("matcher".to_owned(), matcher.into()));
    let hooks = ("hooks".to_owned(), CstInputValue::Array(vec![entry]));
    CstInputValue::Object(matcher.into_iter().chain([hooks]).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::install::NAME;

    fn installed(text: &str, program: &str) -> String {
        let settings = Settings::parse(text).unwrap();
        settings.register(program).unwrap();
        settings.text()
    }

    fn uninstalled(text: &str) -> String {
        let settings = Settings::parse(text).unwrap();
        settings.unregister().unwrap();
        settings.text()
    }

    #[test]
    fn uninstalling_gives_back_the_file_as_it_was_written() {
        let theirs = r#"{"hooks": [{"type": "command", "command": "./protect-env.sh"}]}"#;
        for text in [
            "{\r\n\t\"env\": {\"WHO\": \"José\", \"B\": \"\\u00e9\\/\"},\r\n\t\"n\": 1.50\r\n}"
                .into(),
            "\u{feff}{\n    \"model\": \"opus\"\n}\n\n".into(),
            format!(
                "{{\n  \"hooks\": {{\n    \"Stop\": [\n      {theirs}\n    ]\n  }},\n  \"z\": []\n}}\n"
            ),
            format!("{{\n  \"hooks\": {{\n    \"Stop\": [{theirs}]\n  }}\n}}\n"),
            format!("{{\"hooks\":{{\"Stop\":[{theirs}]}},\"z\":1}}"),
            "{\"model\": \"opus\"}".into(),
            "{ \"model\": \"opus\" }".into(),
        ] {
            let once = installed(&text, NAME);
            assert_eq!(Settings::parse(&once).unwrap().entries().unwrap().len(), HOOKS.len());
            assert_eq!(installed(&once, NAME), once);
            assert_eq!(uninstalled(&once), text);
            if text.contains('\r') {
                assert!(once.split_inclusive('\n').all(|it| it.ends_with("\r\n") || it == "}"));
                assert!(!once.contains("  "), "{once}");
            }
        }
    }

    #[test]
    fn a_path_stays_one_word() {
        let program = "/my apps/it's $(here)/\"q\"\\/neuralmind";
        let once = installed("", program);
        let entries = Settings::parse(&once).unwrap().entries().unwrap();
        assert!(
            entries.len() == HOOKS.len() && entries.iter().all(|it| it.command.program == program)
        );
        assert_eq!(installed(&once, NAME), installed("", NAME));
    }

    #[test]
    fn a_changed_timeout_and_a_customised_line_are_kept() {
        let text =
            installed("", NAME).replace(": 10", ": 3").replace("_hook stop", "_hook stop; x");
        assert_eq!(installed(&text, NAME), text);
        let left = Settings::parse(&uninstalled(&text)).unwrap().entries().unwrap();
        assert!(matches!(&left[..], [entry] if entry.command.action == "stop"));
    }

    #[test]
    fn a_wrong_shape_is_refused_by_its_place() {
        for (text, place) in [
            ("{\n\"a\": 1,\n}", "line 3 column 1"),
            ("// why\n{}", "line 1 column 1"),
            ("[]", "top level"),
            (r#"{"hooks": []}"#, "`hooks` is not an object"),
            (r#"{"hooks": {}, "hooks": {}}"#, "`hooks` is there twice"),
            (r#"{"hooks": {"Stop": {}}}"#, "`hooks.Stop` is not a list"),
            (r#"{"hooks": {"Stop": [{}, 3]}}"#, "`hooks.Stop[1]` is not an object"),
            (r#"{"hooks": {"Stop": [{"hooks": "x"}]}}"#, "`hooks.Stop[0].hooks` is not a list"),
        ] {
            let error = format!("{:#}", Settings::parse(text).err().unwrap());
            assert!(error.contains(place), "{error}");
        }
    }

    #[test]
    fn the_plugin_registers_the_same_hooks() {
        let plugin = include_str!("../../../../claude_plugin/hooks/hooks.json");
        assert_eq!(plugin, installed("", NAME));
    }
}
