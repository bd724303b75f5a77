//! Reads the entries of the five fleet files.

use serde_json::Value;

use crate::lessons::document::{first_line, first_of};
use crate::redact::redact;
use crate::text::Fences;
use crate::wit::lessons::Draft;

/// Each word that a tag or an agent's name may hold, and the domain that it gives.
const DOMAINS: [(&str, &str); 7] = [
    ("personal", "personal"),
    ("research", "research"),
    ("devops", "ops"),
    ("infra", "ops"),
    ("ops", "ops"),
    ("security", "security"),
    ("writing", "writing"),
];

pub struct FleetLesson {
    pub draft: Draft,
    pub domain: &'static str,
    pub supersedes: String,
}

pub enum Reading {
    Lesson(FleetLesson),
    Retracted,
    /// With the reason.
    Skipped(String),
}

/// One of the three shapes of JSON entry.
pub struct Shape {
    category: &'static str,
    untitled: &'static str,
    /// Gives its title, body and key insight.
    read: fn(&Value) -> [String; 3],
}

pub const PATTERN: Shape =
    Shape { category: "fleet-pattern", untitled: "Untitled pattern", read: pattern };
pub const DISCOVERY: Shape =
    Shape { category: "fleet-discovery", untitled: "Untitled discovery", read: discovery };
pub const CORRECTION: Shape =
    Shape { category: "fleet-correction", untitled: "Untitled correction", read: correction };

/// Each line that is not blank, with its number.
pub fn json_lines(text: &str, shape: &Shape) -> Vec<(u32, Reading)> {
    // Files that were joined with `cat` have byte-order marks in the middle.
    let lines = (1..).zip(text.lines().map(|line| line.trim_start_matches('\u{feff}').trim()));
    let read = |line| match serde_json::from_str(line) {
        Ok(json @ Value::Object(_)) if json["retracted"] == true => Reading::Retracted,
        Ok(json @ Value::Object(_)) => entry(
            shape,
            (shape.read)(&json),
            tags(&json),
            &value(&json, &["agent"]),
            value(&json, &["supersedes"]),
        ),
        Ok(_) => Reading::Skipped("it is not a JSON object".into()),
        Err(cause) => {
            Reading::Skipped(format!("it is not valid JSON at column {}", cause.column()))
        }
    };
    lines.filter(|(_, line)| !line.is_empty()).map(|(number, line)| (number, read(line))).collect()
}

/// Each heading outside a code fence, with its line's number and the text under it.
pub fn markdown(text: &str) -> Vec<(u32, Reading)> {
    let text = redact(text);
    let mut sections = vec![(1, "", String::new())];
    let mut fences = Fences::default();
    for (number, line) in (1..).zip(text.lines()) {
        if !fences.cover(line) && line.starts_with('#') && !line.starts_with("#!") {
            sections.push((number, line.trim_start_matches('#').trim(), String::new()));
        } else if let Some((.., body)) = sections.last_mut() {
            body.extend([line, "\n"]);
        }
    }
    sections.retain(|(_, title, body)| !title.is_empty() || !body.trim().is_empty());
    let read = |(number, title, body): (u32, &str, String)| {
        let texts = [first_of([title, first_line(&body)]), body.trim(), first_line(&body)];
        (number, entry(&CORRECTION, texts.map(str::to_owned), Vec::new(), "", String::new()))
    };
    sections.into_iter().map(read).collect()
}

fn entry(
    shape: &Shape,
    texts: [String; 3],
    tags: Vec<String>,
    agent: &str,
    supersedes: String,
) -> Reading {
    if texts.iter().all(String::is_empty) {
        return Reading::Skipped("it has none of the fields that hold an entry's text".into());
    }
    let [title, body, key_insight] = texts;
    let title = first_of([&title, shape.untitled]).to_owned();
    let key_insight = first_of([&*key_insight, &title]).to_owned();
    let hints = format!("{} {agent}", tags.join(" ")).to_lowercase();
    let domain = DOMAINS.iter().find(|(word, _)| hints.contains(word)).map_or("coding", |it| it.1);
    let draft = Draft { title, key_insight, category: shape.category.into(), tags, body };
    Reading::Lesson(FleetLesson { draft, domain, supersedes })
}

fn pattern(json: &Value) -> [String; 3] {
    let description = value(json, &["description", "pattern", "body"]);
    [
        or_first_line(value(json, &["title", "name", "pattern"]), &description),
        body(&description, json, ["Rationale", "Example", "Context"]),
        or_first_line(value(json, &["key_insight", "insight", "summary"]), &description),
    ]
}

fn discovery(json: &Value) -> [String; 3] {
    [
        or_first_line(value(json, &["title"]), &value(json, &["problem"])),
        body("", json, ["Problem", "Context", "Solution"]),
        or_first_line(value(json, &["key_insight"]), &value(json, &["solution"])),
    ]
}

fn correction(json: &Value) -> [String; 3] {
    let body = value(json, &["body", "correction", "solution"]);
    let title = or_first_line(value(json, &["title", "correction", "problem"]), &body);
    let key_insight = or_first_line(value(json, &["key_insight"]), &body);
    [title, body, key_insight]
}

/// `opening`, then a section for each heading whose lower-case key has a value.
fn body(opening: &str, json: &Value, headings: [&str; 3]) -> String {
    let sections = headings.into_iter().filter_map(|heading| {
        let text = value(json, &[&heading.to_lowercase()]);
        (!text.is_empty()).then(|| format!("\n\n## {heading}\n\n{text}"))
    });
    sections.fold(opening.to_owned(), |body, section| body + &section).trim_start().to_owned()
}

fn or_first_line(value: String, text: &str) -> String {
    if value.is_empty() { first_line(text).to_owned() } else { value }
}

/// The first of `keys` that has a value, redacted before anything can cut it.
fn value(json: &Value, keys: &[&str]) -> String {
    let mut values = keys.iter().map(|key| as_text(&json[key]));
    values.find(|text| !text.is_empty()).map(|text| redact(&text).to_string()).unwrap_or_default()
}

fn as_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.trim().to_owned(),
        Value::Array(items) => items.iter().map(as_text).collect::<Vec<_>>().join("\n"),
        other => {
            // The text decides a lesson's id, which the order of keys must not.
            let mut sorted = other.clone();
            sorted.sort_all_objects();
            sorted.to_string()
        }
    }
}

fn tags(json: &Value) -> Vec<String> {
    as_text(&json["tags"]).split([',', '\n']).map(|tag| tag.trim().to_owned()).collect()
}
