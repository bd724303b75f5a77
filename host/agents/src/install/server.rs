//! Our MCP server's entry in a client's settings.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::hook_line::is_called;
use super::part::{at, owned};
use super::{Edits, Format, NAME, Part, UserFile, binary, is_this_binary, runs_stranger, utf8};

const WHAT: &str = "the MCP server";
/// The same as `neuralmind mcp`, under the name that the Python NeuralMind's entries use.
const ALIAS: &str = "neuralmind-mcp";

pub struct Server {
    pub file: UserFile,
    pub format: Format,
    /// The way to the table of servers.
    pub table: &'static [&'static str],
    /// What to add. Its `command` is the program, or a list that starts with it.
    pub entry: Value,
}

impl Server {
    /// In the usual shape, in a file of the user's own. A desktop program has a PATH of its own, so
    /// the path is given in full.
    pub fn for_user(file: PathBuf, format: Format, table: &'static [&'static str]) -> Result<Self> {
        Ok(Self { file: UserFile::own(file), format, table, entry: entry(&binary()?)? })
    }

    /// The same in a JSON file that a team may commit, by name if that starts this binary.
    pub fn for_project(root: &Path, path: &str) -> Result<Self> {
        let entry = entry(&if is_this_binary(NAME) { NAME.to_owned() } else { binary()? })?;
        let file = UserFile::in_project(root, path);
        Ok(Self { file, format: Format::Json, table: &["mcpServers"], entry })
    }

    /// Adds it. An entry that is there keeps all but a command that starts another NeuralMind.
    pub fn add(&self, edits: &mut Edits) -> Result<()> {
        let text = edits.read(&self.file)?.unwrap_or_default();
        let settings = self.format.parse(&text).with_context(|| self.file.mend())?;
        let set = |text: &str, path: &[&str], value| self.format.set(text, path, &value);
        let (old, new) = match self.program_in(&settings) {
            _ if !self.is_in(&settings) => {
                let add = |text: &str| set(text, &self.path(), self.entry.clone());
                return edits.add(&self.file, self.part(), WHAT, add);
            }
            Some(program) if starts_us(program) => return Ok(()),
            Some(program) if is_called(program, NAME) => (program, self.our_program().to_owned()),
            Some(program) if is_called(program, ALIAS) => {
                (program, alias_beside(self.our_program())?)
            }
            _ => {
                let file = self.file.path.display();
                edits.note(format!("{file} has a server of yours that is called {NAME}; it stays"));
                return Ok(());
            }
        };
        let (format, path) = (self.format, self.program_path());
        // Of an entry that someone else has added, only the command becomes ours.
        let part = match edits.has_added(&self.file, &self.part()) {
            true => self.part(),
            false => {
                Part::Replaced { format, path: owned(&path), old: old.into(), new: new.clone() }
            }
        };
        edits.add(&self.file, part, "the MCP server's command", |text| set(text, &path, json!(new)))
    }

    /// Removes it, whoever added it.
    pub fn remove(&self, edits: &mut Edits) -> Result<()> {
        edits.take_out(&self.file, &self.part(), WHAT)
    }

    /// After an uninstall, says so if there is still an entry of that name.
    pub fn note_if_left(&self, edits: &mut Edits) {
        let text = edits.read(&self.file).ok().flatten().unwrap_or_default();
        if self.format.parse(&text).is_ok_and(|settings| self.is_in(&settings)) {
            let file = self.file.path.display();
            edits.note(format!("{file} has a server called {NAME} that this program is not known to have added; it stays"));
        }
    }

    /// All that is in its file; nothing if there is no such file.
    pub fn settings(&self) -> Result<Value> {
        self.format.load(&self.file.path)
    }

    /// Whether its file has an entry of that name.
    pub fn exists(&self) -> bool {
        self.settings().is_ok_and(|settings| self.is_in(&settings))
    }

    /// What is wrong, if its entry starts a NeuralMind that is not this one.
    pub fn stranger(&self) -> Option<String> {
        self.stranger_in(&self.settings().ok()?)
    }

    /// The same, by [`settings`](Self::settings) that have been read.
    pub fn stranger_in(&self, settings: &Value) -> Option<String> {
        let program = self.program_in(settings).filter(|it| is_neuralmind(it) && !starts_us(it))?;
        Some(runs_stranger(self.file.path.display(), program))
    }

    /// The entry alone, in its file's format.
    pub fn snippet(&self) -> Result<String> {
        self.format.set("", &self.path(), &self.entry)
    }

    /// Whether `settings` have an entry of that name.
    pub fn is_in(&self, settings: &Value) -> bool {
        at(settings, &self.path()).is_some_and(|entry| !entry.is_null())
    }

    fn part(&self) -> Part {
        Part::server(self.format, &self.path())
    }

    fn path(&self) -> Vec<&'static str> {
        [self.table, &[NAME]].concat()
    }

    fn program_path(&self) -> Vec<&'static str> {
        let index = self.entry["command"].is_array().then_some("0");
        self.path().into_iter().chain(["command"]).chain(index).collect()
    }

    fn program_in<'a>(&self, settings: &'a Value) -> Option<&'a str> {
        at(settings, &self.program_path())?.as_str()
    }

    fn our_program(&self) -> &str {
        let inside = &self.program_path()[self.table.len() + 1..];
        at(&self.entry, inside).and_then(Value::as_str).unwrap_or(NAME)
    }
}

/// The usual entry.
pub fn entry(program: &str) -> Result<Value> {
    let is_variable =
        |rest: &str| rest.starts_with(|c: char| c.is_alphabetic() || "{_".contains(c));
    ensure!(
        !program.split('$').skip(1).any(is_variable),
        "agents take the `$` in {program} for a variable; move the program to another folder"
    );
    Ok(json!({"command": program, "args": ["mcp"]}))
}

/// Whether `program` is this one, or another NeuralMind.
pub(super) fn is_neuralmind(program: &str) -> bool {
    is_called(program, NAME) || is_called(program, ALIAS) || is_this_binary(program)
}

fn starts_us(program: &str) -> bool {
    let beside = |alias: PathBuf| Some(fs::canonicalize(alias).ok()?.with_file_name(NAME));
    let is_our_alias = || which::which(program).ok().and_then(beside).is_some_and(is_this_binary);
    is_this_binary(program) || is_called(program, ALIAS) && is_our_alias()
}

fn alias_beside(program: &str) -> Result<String> {
    let name = format!("{ALIAS}{}", env::consts::EXE_SUFFIX);
    let near = Path::new(program).with_file_name(&name);
    // A link on PATH may have been made for the main program alone.
    let found =
        if starts_us(utf8(&near)?) { near } else { env::current_exe()?.with_file_name(name) };
    utf8(&found).map(str::to_owned)
}
