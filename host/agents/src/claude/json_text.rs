//! Adds to and removes from a JSON text without changing any other byte of it.
//!
//! jsonc-parser's own editor lays out again a list or an object that was on one line, so only its
//! positions are used.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Value, json};

/// Valid JSON. A path into it is a list of names, and of indexes written out.
pub struct JsonText(pub String);

impl JsonText {
    /// Adds `value` at the end of the list at `path`, or with a `name` to the object there, laid
    /// out like its neighbours.
    pub fn append(&mut self, path: &[&str], name: Option<&str>, value: &Value) -> Result<()> {
        let (inside, members) = self.container(path)?;
        let newline = if self.0.contains("\r\n") { "\r\n" } else { "\n" };
        let label = name.map(|name| format!("{}: ", json!(name))).unwrap_or_default();
        let step = self.0.lines().map(indent_of).find(|it| !it.is_empty()).unwrap_or("  ");
        let mut pretty = Vec::new();
        let formatter = PrettyFormatter::with_indent(step.as_bytes());
        value.serialize(&mut Serializer::with_formatter(&mut pretty, formatter))?;
        let pretty = format!("\n{label}{}", String::from_utf8(pretty)?);
        let on_new_lines = |indent: &str| pretty.replace('\n', &format!("{newline}{indent}"));

        let (place, text) = match members.last() {
            Some(last) if self.0[inside.start..members[0].start].contains('\n') => {
                (last.end..last.end, format!(",{}", on_new_lines(self.indent_at(last.start))))
            }
            Some(last) => (last.end..last.end, format!(", {label}{value}")),
            None => {
                let indent = self.indent_at(inside.start);
                (inside, format!("{}{newline}{indent}", on_new_lines(&format!("{indent}{step}"))))
            }
        };
        self.0.replace_range(place, &text);
        Ok(())
    }

    /// Removes what is at `path`, with its comma: the exact reverse of an `append`.
    pub fn remove(&mut self, path: &[&str]) -> Result<()> {
        let (inside, members) = self.container(&path[..path.len().saturating_sub(1)])?;
        let end = self.container(path)?.0.end;
        let at = members.partition_point(|member| member.end < end);
        let place = match (at.checked_sub(1), members.get(at + 1)) {
            (Some(previous), _) => members[previous].end..members[at].end,
            (None, Some(next)) => members[at].start..next.start,
            (None, None) => inside,
        };
        self.0.replace_range(place, "");
        Ok(())
    }

    /// What is between the brackets of the list or object at `path`, and where its members are.
    fn container(&self, path: &[&str]) -> Result<(Range<usize>, Vec<Range<usize>>)> {
        let parsed = jsonc_parser::parse_to_ast(&self.0, &Default::default(), &Default::default())?;
        let mut node = parsed.value.as_ref().context("it is empty")?;
        for step in path {
            let found: Vec<_> = match node {
                Node::Object(object) => {
                    let named = object.properties.iter().filter(|it| it.name.as_str() == *step);
                    named.map(|property| &property.value).collect()
                }
                Node::Array(list) => {
                    list.elements.get(step.parse::<usize>()?).into_iter().collect()
                }
                _ => Vec::new(),
            };
            ensure!(found.len() < 2, "`{step}` is there twice");
            node = found.first().with_context(|| format!("it has no `{step}`"))?;
        }
        let members = match node {
            Node::Object(object) => {
                object.properties.iter().map(|it| it.start()..it.end()).collect()
            }
            Node::Array(list) => list.elements.iter().map(|it| it.start()..it.end()).collect(),
            _ => Vec::new(),
        };
        Ok((node.start() + 1..node.end() - 1, members))
    }

    /// The indentation of the line that holds the byte `at`.
    fn indent_at(&self, at: usize) -> &str {
        indent_of(&self.0[self.0[..at].rfind('\n').map_or(0, |newline| newline + 1)..])
    }
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
