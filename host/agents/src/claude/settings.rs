//! Edits the hooks in a Claude Code settings file, and keeps the rest as it was written.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::command::{Command, HOOKS, Hook, TIMEOUT_SECONDS};
use super::json_text::JsonText;
use crate::install::shell_word;

const BOM: &str = "\u{feff}";

pub struct Settings {
    has_bom: bool,
    json: JsonText,
    pub value: Value,
    /// Our commands in the file's order, customised ones included.
    pub registrations: Vec<Registration>,
}

/// One of our commands, at `hooks[event][group].hooks[index]`.
#[derive(Clone)]
pub struct Registration {
    pub command: Command,
    event: String,
    group: usize,
    index: usize,
}

impl Settings {
    /// Fails, naming the place, if the text is not JSON or its hooks have the wrong shape.
    pub fn parse(text: &str) -> Result<Self> {
        let json = text.strip_prefix(BOM).unwrap_or(text);
        let json = if json.trim().is_empty() { "{}\n" } else { json };
        let value: Value = serde_json::from_str(json).context("it is not valid JSON")?;
        let registrations = registrations(&value)?;
        Ok(Self {
            has_bom: text.starts_with(BOM),
            json: JsonText(json.to_owned()),
            value,
            registrations,
        })
    }

    /// Leaves exactly [`HOOKS`] registered, run by `program`. An entry that is right stays as it
    /// is, and one that the user has customised stands in for ours.
    pub fn register(&mut self, program: &str) -> Result<()> {
        let mut unwanted = self.registrations.clone();
        for hook in &HOOKS {
            if unwanted.iter().any(|entry| entry.serves(hook) && entry.command.is_customised) {
                continue;
            }
            let is_right = |entry: &Registration| {
                let group = &self.value["hooks"][&entry.event][entry.group];
                entry.serves(hook)
                    && entry.command.program == program
                    && group["matcher"].as_str() == hook.matcher
                    && group["hooks"][entry.index]["timeout"].is_number()
            };
            match unwanted.iter().position(is_right) {
                Some(at) => drop(unwanted.remove(at)),
                None => self.add(hook, program)?,
            }
        }
        unwanted.iter().rev().try_for_each(|entry| self.remove(entry))
    }

    /// Removes our commands, except those that the user has customised.
    pub fn unregister(&mut self) -> Result<()> {
        self.registrations.clone().iter().rev().try_for_each(|entry| self.remove(entry))
    }

    pub fn is_empty(&self) -> bool {
        self.value == json!({})
    }

    pub fn text(&self) -> String {
        format!("{}{}", if self.has_bom { BOM } else { "" }, self.json.0)
    }

    fn add(&mut self, hook: &Hook, program: &str) -> Result<()> {
        let line = format!("{} _hook {}", shell_word(program), hook.action);
        let hooks = json!([{"type": "command", "command": line, "timeout": TIMEOUT_SECONDS}]);
        let group = match hook.matcher {
            Some(matcher) => json!({"matcher": matcher, "hooks": hooks}),
            None => json!({"hooks": hooks}),
        };
        match self.value.get("hooks").map(|events| events.get(hook.event)) {
            Some(Some(_)) => self.json.append(&["hooks", hook.event], None, &group),
            Some(None) => self.json.append(&["hooks"], Some(hook.event), &json!([group])),
            None => self.json.append(&[], Some("hooks"), &json!({hook.event: [group]})),
        }?;
        self.reread()
    }

    /// Removes an entry, with the group, the event and the `hooks` that this would leave empty.
    fn remove(&mut self, entry: &Registration) -> Result<()> {
        if entry.command.is_customised {
            return Ok(());
        }
        let events = &self.value["hooks"];
        let groups = &events[&entry.event];
        let has_others = |list: &Value| list.as_array().is_some_and(|list| list.len() > 1);
        let depth = if has_others(&groups[entry.group]["hooks"]) {
            5
        } else if has_others(groups) {
            3
        } else if events.as_object().is_some_and(|events| events.len() > 1) {
            2
        } else {
            1
        };
        let (group, index) = (entry.group.to_string(), entry.index.to_string());
        self.json.remove(&["hooks", &entry.event, &group, "hooks", &index][..depth])?;
        self.reread()
    }

    fn reread(&mut self) -> Result<()> {
        *self = Self::parse(&self.text())?;
        Ok(())
    }
}

impl Registration {
    pub fn serves(&self, hook: &Hook) -> bool {
        self.event == hook.event && self.command.action == hook.action
    }
}

fn registrations(settings: &Value) -> Result<Vec<Registration>> {
    ensure!(settings.is_object(), "its top level is not an object");
    let Some(events) = settings.get("hooks") else { return Ok(Vec::new()) };
    let mut registrations = Vec::new();
    for (event, groups) in events.as_object().context("`hooks` is not an object")? {
        let place = format!("hooks.{}", event.escape_debug());
        for (group, members) in objects(groups, &place)?.iter().enumerate() {
            let Some(hooks) = members.get("hooks") else { continue };
            let hooks = objects(hooks, &format!("{place}[{group}].hooks"))?.iter().enumerate();
            registrations.extend(hooks.filter_map(|(index, hook)| {
                Some(Registration {
                    command: Command::of(hook)?,
                    event: event.clone(),
                    group,
                    index,
                })
            }));
        }
    }
    Ok(registrations)
}

fn objects<'a>(list: &'a Value, place: &str) -> Result<&'a [Value]> {
    let list = list.as_array().with_context(|| format!("`{place}` is not a list"))?;
    for (n, element) in list.iter().enumerate() {
        ensure!(element.is_object(), "`{place}[{n}]` is not an object");
    }
    Ok(list)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::install::NAME;

    fn installed(text: &str, program: &str) -> String {
        let mut settings = Settings::parse(text).unwrap();
        settings.register(program).unwrap();
        settings.text()
    }

    fn uninstalled(text: &str) -> String {
        let mut settings = Settings::parse(text).unwrap();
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
            assert_eq!(Settings::parse(&once).unwrap().registrations.len(), HOOKS.len());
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
        let registrations = Settings::parse(&once).unwrap().registrations;
        assert!(
            registrations.len() == HOOKS.len()
                && registrations.iter().all(|it| it.command.program == program)
        );
        assert_eq!(installed(&once, NAME), installed("", NAME));
    }

    #[test]
    fn a_changed_timeout_and_a_customised_line_are_kept() {
        let text =
            installed("", NAME).replace(": 10", ": 3").replace("_hook stop", "_hook stop; x");
        assert_eq!(installed(&text, NAME), text);
        let left = Settings::parse(&uninstalled(&text)).unwrap().registrations;
        assert!(matches!(&left[..], [entry] if entry.command.action == "stop"));
    }

    #[test]
    fn a_wrong_shape_is_refused_by_its_place() {
        for (text, place) in [
            ("{\n\"a\": 1,\n}", "line 3 column 1"),
            ("// why\n{}", "line 1 column 1"),
            ("[]", "top level"),
            (r#"{"hooks": []}"#, "`hooks` is not an object"),
            (r#"{"hooks": {"Stop": {}}}"#, "`hooks.Stop` is not a list"),
            (r#"{"hooks": {"Stop": [{}, 3]}}"#, "`hooks.Stop[1]` is not an object"),
            (r#"{"hooks": {"Stop": [{"hooks": "x"}]}}"#, "`hooks.Stop[0].hooks` is not a list"),
        ] {
            let error = format!("{:#}", Settings::parse(text).err().unwrap());
            assert!(error.contains(place), "{error}");
        }
    }

    #[test]
    fn a_name_that_is_there_twice_is_refused() {
        let mut settings = Settings::parse(r#"{"hooks": {}, "hooks": {}}"#).unwrap();
        assert_eq!(settings.register(NAME).unwrap_err().to_string(), "`hooks` is there twice");
    }

    #[test]
    fn the_plugin_registers_the_same_hooks() {
        assert_eq!(neuralmind_claude_plugin::HOOKS, installed("", NAME));
    }
}
