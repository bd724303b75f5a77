//! The `fleet-context/v1` block.

use neuralmind_common::figures::CHARS_PER_TOKEN;

use crate::error::Result;
use crate::lessons::document::first_of;
use crate::lessons::search::{Hit, Query, search};
use crate::recap::typed_text;
use crate::redact::line;
use crate::store::Store;
use crate::text::head;
use crate::wit::fleet::Context;
use crate::wit::lessons::Author;
use crate::wit::types::Timestamp;

const HEADING: &str = "## Reflect Recall (fleet memory, advisory) <!-- fleet-context/v1 -->";

/// Each `authority`, and its section's heading.
const SECTIONS: [(&str, &str); 4] = [
    ("law", "Law (binding)"),
    ("promoted", "Promoted memory"),
    ("advisory", "Advisory memory"),
    ("archived", "Archived (historical)"),
];
const ADVISORY: usize = 2;

const MAX_ITEMS: usize = 5;
const MAX_TOKENS: usize = 2_000;
/// Any one item then fits in the block.
const MAX_FIELD: usize = 2_000;

pub fn recall(store: &dyn Store, prompt: &str, domain: &str, now: Timestamp) -> Result<Context> {
    // A turn that nobody typed, such as a cron job's, gets its lessons too.
    let prompt = typed_text(prompt).unwrap_or(prompt);
    let query = Query { prompt, domain, with_quarantined: true, limit: MAX_ITEMS, now };
    let mut items: Vec<_> = search(store, &query)?.iter().take(MAX_ITEMS).map(item).collect();
    while !items.is_empty() {
        let text = render(prompt, &items);
        let chars = text.chars().count();
        if chars <= MAX_TOKENS * CHARS_PER_TOKEN {
            let tokens = (chars / CHARS_PER_TOKEN) as u32;
            return Ok(Context { text, hits: items.len() as u32, tokens });
        }
        items.pop();
    }
    Ok(Context { text: String::new(), hits: 0, tokens: 0 })
}

/// The section that a lesson goes in, and its two lines.
fn item(Hit { shelf, id, document, gist, score }: &Hit) -> (usize, String) {
    let (authority, source) = match shelf.author(document) {
        Author::Team => ("", format!("the repository's {}, not the user", shelf.path(id))),
        Author::Agent => ("", "noted by an agent, not by the user".into()),
        Author::User => {
            let [own, nested] =
                ["source_path", "provenance.source_path"].map(|it| document.field(it));
            (document.field("authority"), first_of([own, nested, "(unknown)"]).into())
        }
    };
    let section = SECTIONS.iter().position(|(name, _)| name.eq_ignore_ascii_case(authority));
    let [title, insight, source] =
        [&gist.title, &gist.insight, &source].map(|text| line(text, MAX_FIELD));
    let lines = format!("- **{title}** — {insight}\n  source: {source} · score: {score:.3}\n");
    (section.unwrap_or(ADVISORY), lines)
}

fn render(prompt: &str, items: &[(usize, String)]) -> String {
    // Far more than is shown is redacted, so that no secret is cut in half first.
    let query = line(head(prompt.trim_start(), 4_000), 4_000);
    let mut text = format!("{HEADING}\n_Query: {}_\n", head(&query, 80));
    for (section, (_, heading)) in SECTIONS.iter().enumerate() {
        let lines: String =
            items.iter().filter(|item| item.0 == section).map(|item| &*item.1).collect();
        if !lines.is_empty() {
            text += &format!("\n### {heading}\n{lines}");
        }
    }
    text
}
