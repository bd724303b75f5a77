//! A lesson's file, in reflect's format: front matter between `---` lines, then Markdown.

use std::ops::Range;

use super::front_matter::{self, Field};
use super::subjects;
use crate::error::{Error, Result};
use crate::hash::sha256;
use crate::lists::distinct;
use crate::redact::{Redacted, line, redact, seam};
use crate::text::{Fences, head, with_plain_line_ends};
use crate::time::parse_iso;
use crate::wit::lessons::{Draft, Lesson, Standing};
use crate::wit::types::Timestamp;

pub const DEFAULT_CATEGORY: &str = "lesson";

/// A file that has been read. Its text is as it was found: redact what you show.
pub struct Document {
    text: String,
    /// Where the YAML is, if there is front matter.
    yaml: Option<Range<usize>>,
    body_start: usize,
    fields: Vec<(String, String)>,
}

impl Document {
    /// Plain Markdown will do: its first line is the title.
    pub fn parse(mut text: String) -> Result<Self> {
        if !text.contains('\n') {
            text = text.replace('\r', "\n");
        }
        let (yaml, body_start) = split(&text)?;
        let fields = yaml.clone().map(|yaml| front_matter::parse(&text[yaml])).unwrap_or_default();
        let document = Self { text, yaml, body_start, fields };
        if document.title().is_empty() {
            return Err(Error::InvalidInput("it has no title; add one, or a line of text".into()));
        }
        Ok(document)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn body(&self) -> &str {
        self.text[self.body_start..].trim()
    }

    /// The values under a key: one for a scalar, any number for a list.
    pub fn values(&self, key: &str) -> impl Iterator<Item = &str> {
        self.fields.iter().filter(move |field| field.0 == key).map(|field| field.1.trim())
    }

    /// A field's value; empty if there is none.
    pub fn field(&self, key: &str) -> &str {
        self.values(key).next().unwrap_or_default()
    }

    pub fn title(&self) -> &str {
        let opening = self.body().lines().next().unwrap_or_default().trim_start_matches('#').trim();
        first_of([self.field("title"), opening, self.field("key_insight")])
    }

    pub fn key_insight(&self) -> &str {
        first_of([self.field("key_insight"), self.opening(), self.title()])
    }

    /// Its first line of prose.
    pub fn opening(&self) -> &str {
        opening(self.body())
    }

    pub fn tags(&self) -> impl Iterator<Item = &str> {
        self.values("tags")
            .flat_map(|tags| tags.split(','))
            .map(str::trim)
            .filter(|tag| !tag.is_empty())
    }

    /// A mistyped value counts as true, so that a slip lets nothing out.
    pub fn is_quarantined(&self) -> bool {
        self.values("quarantine").any(is_set)
    }

    /// Whether an agent wrote it, and not the user.
    pub fn is_agents(&self) -> bool {
        self.field("author").eq_ignore_ascii_case("agent")
    }

    /// The same file, out of quarantine.
    pub fn promoted(self) -> Result<Self> {
        if !self.is_quarantined() {
            return Ok(self);
        }
        let document = self.with("quarantine", Field::Flag(false))?;
        match document.field("authority") {
            "law" => Ok(document),
            _ => document.with("authority", Field::Text("promoted")),
        }
    }

    pub fn standing(&self, now: Timestamp) -> Standing {
        let has_expired = parse_iso(self.field("forget_after")).is_some_and(|end| end < now);
        if has_expired || self.values("superseded_by").any(names_something) {
            Standing::Retired
        } else if !self.is_quarantined() {
            Standing::Active
        } else if is_set(self.field("from_gateway")) {
            Standing::Withheld
        } else {
            Standing::Quarantined
        }
    }

    /// The hash of its present title and body.
    pub fn hash(&self) -> String {
        hash(self.title(), &with_plain_line_ends(self.body()))
    }

    /// Whether it is, or was before an edit, the content with this hash.
    pub fn has_hash(&self, hash: &str) -> bool {
        self.field("content_hash") == hash || self.hash() == hash
    }

    /// The same file with one field set.
    pub fn with(&self, key: &str, value: Field) -> Result<Self> {
        let line_end = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let (before, yaml, after) = match self.yaml.clone() {
            Some(Range { start, end }) => {
                (self.text[..start].into(), &self.text[start..end], self.text[end..].into())
            }
            None => (format!("---{line_end}"), "", format!("---{line_end}{line_end}{}", self.text)),
        };
        let changed =
            Self::parse(before + &front_matter::set(yaml, key, value, line_end) + &after)?;
        let expected = match value {
            Field::Text(text) => vec![text.into()],
            Field::List(items) => items.to_vec(),
            _ => vec![value.to_string()],
        };
        if !changed.values(key).eq(expected) {
            let title = &*line(self.title(), 60);
            return Err(Error::InvalidInput(format!(
                "cannot set `{key}` in {title:?}; start each key of its front matter on a line of its own"
            )));
        }
        Ok(changed)
    }

    /// The same file without a credential that is split over its fields, to show and not to store.
    pub fn screened(self) -> Self {
        let (insight, body) = screened(self.title(), self.key_insight(), self.body());
        let mut document = self;
        if body != document.body() {
            document.text.replace_range(document.body_start.., &format!("\n{body}\n"));
        }
        match insight == document.key_insight() || document.field("key_insight").is_empty() {
            true => document,
            false => document.with("key_insight", Field::Text(&insight)).unwrap_or(document),
        }
    }

    pub fn lesson(&self, id: &str, now: Timestamp) -> Lesson {
        let (insight, body) = screened(self.title(), self.key_insight(), self.body());
        Lesson {
            id: id.to_owned(),
            title: clean(self.title()).into(),
            key_insight: clean(&insight).into(),
            category: clean(self.field("category")).into(),
            tags: self.tags().map(|tag| clean(tag).into()).collect(),
            standing: self.standing(now),
            body: redact(&body).to_string(),
        }
    }
}

/// Finds the YAML, and the start of the body.
fn split(text: &str) -> Result<(Option<Range<usize>>, usize)> {
    let mut end = text.len() - text.trim_start().len();
    let mut lines = text.trim_start().split_inclusive('\n').map(|line| {
        end += line.len();
        (line.trim_end() == "---", end - line.len(), end)
    });
    let Some((true, _, start)) = lines.next() else { return Ok((None, 0)) };
    match lines.find(|(is_rule, ..)| *is_rule) {
        Some((_, end, body_start)) => Ok((Some(start..end), body_start)),
        None => Err(Error::InvalidInput("its front matter has no end; add a `---` line".into())),
    }
}

/// The first line that is neither a heading nor code.
fn opening(body: &str) -> &str {
    let mut fences = Fences::default();
    let mut prose = body.lines().filter(|line| !fences.cover(line)).map(str::trim);
    prose.find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or_default()
}

fn is_set(value: &str) -> bool {
    !["", "false", "no", "off", "0"].iter().any(|unset| unset.eq_ignore_ascii_case(value))
}

/// Whether a field that may hold an id does, as opposed to a way of saying that there is none.
fn names_something(value: &str) -> bool {
    let is_none =
        ["none", "null", "nil", "n/a", "nothing"].iter().any(|it| it.eq_ignore_ascii_case(value));
    is_set(value) && !is_none && value.contains(char::is_alphanumeric)
}

/// A lesson that is yet to be written, redacted so that neither its id nor its hash holds a secret.
pub struct Content {
    pub title: Redacted<'static>,
    key_insight: Redacted<'static>,
    /// Whether that was given, and not taken from the body.
    states_insight: bool,
    category: Redacted<'static>,
    tags: Vec<Redacted<'static>>,
    files: Vec<String>,
    body: Redacted<'static>,
}

impl Content {
    pub fn from_draft(draft: &Draft) -> Self {
        let title = redact(draft.title.trim()).into_owned();
        let body = with_plain_line_ends(draft.body.trim());
        let (insight, body) = screened(draft.title.trim(), draft.key_insight.trim(), &body);
        let body = Redacted::from(body);
        Self {
            key_insight: clean(first_of([&insight, opening(&body), &title])),
            states_insight: !draft.key_insight.trim().is_empty(),
            category: clean(first_of([draft.category.trim(), DEFAULT_CATEGORY])),
            tags: draft.tags.iter().map(|tag| clean(tag)).filter(|tag| !tag.is_empty()).collect(),
            files: Vec::new(),
            body: if body.is_empty() { title.clone() } else { body },
            title,
        }
    }

    /// The same, about these files or globs.
    pub fn about(self, files: &[String]) -> Result<Self> {
        let files: Vec<_> = files.iter().flat_map(|list| subjects::items(list)).collect();
        if files.len() > subjects::MAX_SUBJECTS {
            return Err(Error::InvalidInput(format!(
                "a lesson can name {} files at most; give their folder or a glob",
                subjects::MAX_SUBJECTS
            )));
        }
        let files = files.iter().map(|file| subjects::checked(&redact(file)));
        let files = files.collect::<Result<Vec<_>>>()?;
        Ok(Self { files: distinct(files.iter()).cloned().collect(), ..self })
    }

    pub fn hash(&self) -> String {
        hash(&self.title, &self.body)
    }

    pub fn id(&self) -> String {
        id(&self.title, &self.hash())
    }

    /// Whether `stored`, which has the same title and body, lacks an insight that this one states.
    pub fn says_more_than(&self, stored: &Document) -> bool {
        self.states_insight && clean(stored.key_insight()) != self.key_insight
    }

    /// Its hash where [another lesson](Self::says_more_than) has the usual one.
    pub fn hash_with_insight(&self) -> String {
        hash(&self.hash(), &self.key_insight)
    }

    /// `stored`, with the tags, the files and the category that this one brings.
    pub fn labelling(&self, mut stored: Document) -> Result<Document> {
        let known: Vec<_> = stored.tags().map(String::from).collect();
        let new = self.tags.iter().map(Redacted::to_string).filter(|tag| !known.contains(tag));
        let tags: Vec<_> = known.iter().cloned().chain(new).collect();
        if tags != known {
            stored = stored.with("tags", Field::List(&tags))?;
        }
        let known = subjects::declared(&stored);
        let new = self.files.iter().filter(|file| !known.contains(file));
        let files: Vec<_> = known.iter().chain(new).cloned().collect();
        if files != known {
            stored = stored.with("files", Field::List(&files))?;
        }
        if ![DEFAULT_CATEGORY, stored.field("category")].contains(&&*self.category) {
            stored = stored.with("category", Field::Text(&self.category))?;
        }
        Ok(stored)
    }

    /// The file's text, with `fields` after those that every lesson has.
    pub fn render(&self, id: &str, fields: &[(&str, Field)]) -> String {
        let tags: Vec<_> = self.tags.iter().map(Redacted::to_string).collect();
        let own = [
            ("name", Field::Text(id)),
            ("title", Field::Text(&self.title)),
            ("category", Field::Text(&self.category)),
            ("key_insight", Field::Text(&self.key_insight)),
            ("tags", Field::List(&tags)),
        ];
        let files = (!self.files.is_empty()).then_some(("files", Field::List(&self.files)));
        let yaml: String = own
            .iter()
            .chain(&files)
            .chain(fields)
            .map(|(key, value)| format!("{key}: {value}\n"))
            .collect();
        format!("---\n{yaml}---\n\n{}\n", self.body)
    }
}

/// reflect's id for a lesson: the title's words, and the start of the hash.
pub fn id(title: &str, hash: &str) -> String {
    let mut kept = first_line(title).to_lowercase();
    kept.retain(|c| c.is_alphanumeric() || c.is_whitespace());
    let slug = kept.split_whitespace().collect::<Vec<_>>().join("-");
    format!("{}-{}", first_of([head(&slug, 50), "lesson"]), &hash[..6])
}

fn hash(title: &str, body: &str) -> String {
    sha256(&format!("{title}\n{body}"))
}

fn clean(text: &str) -> Redacted<'static> {
    redact(text).one_line()
}

/// The first line that is not blank, trimmed and cut as reflect cuts it.
pub fn first_line(text: &str) -> &str {
    head(text.trim_start().lines().next().unwrap_or_default(), 120).trim_end()
}

/// The first choice that is not empty.
pub fn first_of<const N: usize>(choices: [&str; N]) -> &str {
    choices.into_iter().find(|choice| !choice.is_empty()).unwrap_or_default()
}

/// A key insight and a body, without what the fields before them show to be a credential.
fn screened(title: &str, insight: &str, body: &str) -> (String, String) {
    (seam::after(title, insight), seam::after(insight, &seam::after(title, body)))
}
