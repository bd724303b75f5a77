//! Edits the hooks in a file of Claude Code's shape, and keeps the rest as it was written.

use std::fmt::Display;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::hook_line::{Command, Hook, Launch};
use super::json_text::JsonText;
use super::{Edits, Part, UserFile, is_this_binary, read, runs_stranger};

const WHAT: &str = "the hooks";

/// Leaves exactly `hooks` registered in `file`.
pub fn install(file: &UserFile, hooks: &[Hook], launch: &Launch, edits: &mut Edits) -> Result<()> {
    edits.add(file, Part::Hooks, WHAT, |text| {
        let mut parsed = HookFile::parse(text)?;
        parsed.register(hooks, launch).map(|()| parsed.text())
    })
}

pub fn uninstall(file: &UserFile, edits: &mut Edits) -> Result<()> {
    edits.take_out(file, &Part::Hooks, WHAT)?;
    if !HookFile::parse(&edits.read(file)?.unwrap_or_default())?.registrations.is_empty() {
        let file = file.path.display();
        edits.note(format!("{file} still runs neuralmind in a command that you wrote"));
    }
    Ok(())
}

/// Whether `text`, which need not be valid JSON, may hold a command of ours.
pub(crate) fn may_be_wired(text: &str) -> bool {
    text.contains("_hook")
}

/// The problem when `hook` is not registered.
pub(crate) fn missing(hook: &Hook) -> String {
    format!("the {} hook `{}` is missing", hook.event, hook.action)
}

pub struct HookFile {
    json: JsonText,
    pub value: Value,
    /// Our commands in the file's order, customised ones included.
    pub registrations: Vec<Registration>,
}

/// One of our commands, at `hooks[event][group].hooks[index]`.
#[derive(Clone)]
pub struct Registration {
    pub command: Command,
    pub event: String,
    pub group: usize,
    pub index: usize,
}

impl HookFile {
    /// An empty one if there is no such file.
    pub fn load(file: &UserFile) -> Result<Self> {
        Self::parse(&read(&file.path)?.unwrap_or_default()).with_context(|| file.mend())
    }

    /// Fails, naming the place, if the text is not JSON or its hooks have the wrong shape. Agents
    /// drop such a file if it has a comment.
    pub fn parse(text: &str) -> Result<Self> {
        let json = JsonText::new(text);
        let value: Value = serde_json::from_str(&json.json).context("it is not valid JSON")?;
        let registrations = registrations(&value)?;
        Ok(Self { json, value, registrations })
    }

    /// Leaves exactly `hooks` registered. An entry that is right stays as it is, and one that the
    /// user has customised stands in for ours.
    pub fn register(&mut self, hooks: &[Hook], launch: &Launch) -> Result<()> {
        let mut unwanted = self.registrations.clone();
        for hook in hooks {
            if unwanted.iter().any(|entry| entry.serves(hook) && entry.command.is_customised) {
                continue;
            }
            let wanted = launch.entry(hook.action);
            // Mended in place, it keeps the user's time-out, and no other hook moves: Codex's
            // consent goes by a hook's position.
            let fits = |it: &Registration| {
                let group = &self.value["hooks"][&it.event][it.group];
                let entry = &group["hooks"][it.index];
                it.serves(hook)
                    && (group["matcher"].as_str() == hook.matcher)
                    && entry["args"].is_null() == wanted["args"].is_null()
                    && entry["timeout"].is_number()
            };
            match unwanted.iter().position(fits) {
                Some(at) => self.update(&unwanted.remove(at), &wanted)?,
                None => self.add(hook, wanted)?,
            }
        }
        unwanted.iter().rev().try_for_each(|entry| self.remove(entry))
    }

    /// Removes our commands, except those that the user has customised.
    pub fn unregister(&mut self) -> Result<()> {
        self.registrations.clone().iter().rev().try_for_each(|entry| self.remove(entry))
    }

    /// What is wrong, unless this file, which the user knows as `place`, runs this binary alone
    /// and for all of `hooks`.
    pub(crate) fn problem(&self, hooks: &[Hook], place: impl Display) -> Option<String> {
        let ours = &self.registrations;
        match ours.iter().map(|it| &it.command.program).find(|it| !is_this_binary(it)) {
            Some(program) => Some(runs_stranger(place, program)),
            None => hooks.iter().find(|hook| !ours.iter().any(|it| it.serves(hook))).map(missing),
        }
    }

    pub fn text(&self) -> String {
        self.json.text()
    }

    fn update(&mut self, entry: &Registration, wanted: &Value) -> Result<()> {
        let (group, index) = (entry.group.to_string(), entry.index.to_string());
        let old = &self.value["hooks"][&entry.event][entry.group]["hooks"][entry.index];
        for key in ["command", "args"].into_iter().filter(|key| old[key] != wanted[key]) {
            self.json.set(&["hooks", &entry.event, &group, "hooks", &index, key], &wanted[key])?;
        }
        self.reread()
    }

    fn add(&mut self, hook: &Hook, entry: Value) -> Result<()> {
        let hooks = json!([entry]);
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
    use crate::install::hook_line::Shell;

    const HOOKS: [Hook; 3] = [
        Hook { event: "SessionStart", matcher: None, action: "session-start" },
        Hook { event: "PostToolUse", matcher: Some("Read"), action: "compress-read" },
        Hook { event: "Stop", matcher: None, action: "stop" },
    ];

    fn launch(program: &str) -> Launch<'_> {
        Launch { program, agent: "claude", shell: Shell::Posix, per_second: 1 }
    }

    fn installed(text: &str, program: &str) -> String {
        let mut settings = HookFile::parse(text).unwrap();
        settings.register(&HOOKS, &launch(program)).unwrap();
        settings.text()
    }

    fn uninstalled(text: &str) -> String {
        let mut settings = HookFile::parse(text).unwrap();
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
            assert_eq!(HookFile::parse(&once).unwrap().registrations.len(), HOOKS.len());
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
        let registrations = HookFile::parse(&once).unwrap().registrations;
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
        let left = HookFile::parse(&uninstalled(&text)).unwrap().registrations;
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
            let error = format!("{:#}", HookFile::parse(text).err().unwrap());
            assert!(error.contains(place), "{error}");
        }
    }

    #[test]
    fn a_name_that_is_there_twice_is_refused() {
        let mut settings = HookFile::parse(r#"{"hooks": {}, "hooks": {}}"#).unwrap();
        let error = settings.register(&HOOKS, &launch(NAME)).unwrap_err();
        assert_eq!(error.to_string(), "`hooks` is there twice");
    }
}
