//! The kinds of thing that we add to a file, and how each is taken out again.

use std::path::Path;

use anyhow::{Context, Result};
use neuralmind_scan::yaml;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::hook_file::HookFile;
use super::json_text::JsonText;
use super::server::is_neuralmind;
use super::{MARK, toml_text, yaml_text};

/// The receipt stores these, so a released one keeps its name and meaning.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    /// The whole file, while it has our [`MARK`].
    Whole,
    /// Our commands among hooks in Claude Code's shape.
    Hooks,
    /// The value at a path of names.
    Member(Format, Vec<String>),
    /// An MCP server's entry at a path of names, while it starts NeuralMind.
    Server(Format, Vec<String>),
    /// A command of ours at `path`, in place of the user's `old` one.
    Replaced { format: Format, path: Vec<String>, old: String, new: String },
    /// A text in the list at a path of names, in YAML.
    Item(Vec<String>, String),
    /// Whole lines that follow each other.
    Lines(Vec<String>),
}

impl Part {
    pub fn member(format: Format, path: &[&str]) -> Self {
        Self::Member(format, owned(path))
    }

    pub fn server(format: Format, path: &[&str]) -> Self {
        Self::Server(format, owned(path))
    }

    pub fn item(path: &[&str], item: &str) -> Self {
        Self::Item(owned(path), item.to_owned())
    }

    /// `text` without it, and without any list or table that held nothing else.
    pub(super) fn remove_from(&self, text: &str) -> Result<String> {
        match self {
            Self::Whole => Ok(if text.contains(MARK) { "" } else { text }.to_owned()),
            Self::Hooks => {
                let mut file = HookFile::parse(text)?;
                let count = file.registrations.len();
                file.unregister()?;
                Ok(if file.registrations.len() == count { text.to_owned() } else { file.text() })
            }
            Self::Member(format, path) => format.remove(text, &borrowed(path)),
            Self::Server(format, path) => {
                let (settings, path) = (format.parse(text)?, borrowed(path));
                let command = at(&settings, &path).map(|entry| &entry["command"]);
                match command
                    .and_then(|it| it.as_str().or(it[0].as_str()))
                    .is_some_and(is_neuralmind)
                {
                    true => format.remove(text, &path),
                    false => Ok(text.to_owned()),
                }
            }
            Self::Replaced { format, path, old, new } => {
                match at(&format.parse(text)?, &borrowed(path)) == Some(&json!(new)) {
                    true => format.set(text, &borrowed(path), &json!(old)),
                    false => Ok(text.to_owned()),
                }
            }
            Self::Item(path, item) => yaml_text::remove_item(text, &borrowed(path), item),
            Self::Lines(lines) => {
                let spelled = |newline| lines.join(newline) + newline;
                Ok(text.replace(&spelled("\r\n"), "").replace(&spelled("\n"), ""))
            }
        }
    }
}

pub(super) fn owned(path: &[&str]) -> Vec<String> {
    path.iter().map(ToString::to_string).collect()
}

fn borrowed(path: &[String]) -> Vec<&str> {
    path.iter().map(String::as_str).collect()
}

/// A language of settings. An edit changes no byte outside the value that it is about.
#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// With comments and trailing commas, as editors write it.
    Json,
    Toml,
    Yaml,
}

impl Format {
    /// The settings in `file`; empty ones if there is no such file.
    pub fn load(self, file: &Path) -> Result<Value> {
        let text = super::read(file)?.unwrap_or_default();
        self.parse(&text).with_context(|| format!("mend {} first", file.display()))
    }

    pub fn parse(self, text: &str) -> Result<Value> {
        match self {
            _ if text.trim().is_empty() => Ok(json!({})),
            Self::Json => JsonText::new(text).value(),
            Self::Toml => toml_text::parse(text),
            Self::Yaml => yaml::parse(text).context("it is not valid YAML"),
        }
    }

    /// Replaces the value at `path`, or adds it with the tables that lead to it.
    pub fn set(self, text: &str, path: &[&str], value: &Value) -> Result<String> {
        match self {
            _ if at(&self.parse(text)?, path) == Some(value) => Ok(text.to_owned()),
            Self::Json => {
                let mut json = JsonText::new(text);
                json.set(path, value).map(|()| json.text())
            }
            Self::Toml => toml_text::set(text, path, value),
            Self::Yaml => yaml_text::set(text, path, value),
        }
    }

    /// Also removes the tables that held nothing else.
    pub fn remove(self, text: &str, path: &[&str]) -> Result<String> {
        match self {
            _ if at(&self.parse(text)?, path).is_none() => Ok(text.to_owned()),
            Self::Json => {
                let mut json = JsonText::new(text);
                json.remove_with_empty_parents(path).map(|()| json.text())
            }
            Self::Toml => toml_text::remove(text, path),
            Self::Yaml => yaml_text::remove(text, path),
        }
    }
}

/// The value at a `path` of names, and of indexes written out.
pub(super) fn at<'a>(value: &'a Value, path: &[&str]) -> Option<&'a Value> {
    path.iter().try_fold(value, |value, step| match value {
        Value::Array(list) => list.get(step.parse::<usize>().ok()?),
        _ => value.get(step),
    })
}
