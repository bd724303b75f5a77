//! A lesson's file, and its front matter.

use super::project::{NOW, put};
use super::{Target, assert_no_secret, from_windows, texts, with_secrets};
use crate::error::{Error, Result};
use crate::lessons::document::{Content, Document};
use crate::lessons::{self, Field};
use crate::session::Marks;
use crate::store::MemoryStore;
use crate::text::Room;
use crate::text::with_plain_line_ends;
use crate::wit::lessons::{Draft, Lesson, TeamFile, TeamFolder};

pub const TARGET: Target = Target {
    name: "lesson",
    modules: "lessons/front_matter.rs lessons/document.rs lessons/subjects.rs lessons/team.rs",
    seeds: || texts(SEEDS),
    check,
};

const SEEDS: &[&str] = &[
    "---\ntitle: use bun\ntags: [npm, \"b\\u00e9\"]\nquarantine: true\n---\n\nSet §.\n",
    "---\nTitle: 'a\n  b'\ntags:\n- x\n- §\nfix: null\nprovenance: {source_path: p}\n---\nbody",
    "---\ntitle: Rule: `bun`\n# mine\nquarantine:yes\nforget_after: 2020-01-01T00:00:00Z\n---\n",
    "---\nkey_insight: |\n  one\n  two\na: &x !!str >-\n  b\nc: *x\n? d\n: e\n...\n---\n# Title\n",
    "---\nfiles: [*.{py,md}, '!b/', ./a/[x]?]\n---\n- Mind **a/b.py** and §\n- README, *.md",
    "# Plain Markdown\r\n\r\n```sh\r\nnpm i\r\n```\r\nprose",
];

fn check(input: &[u8]) {
    let text = with_secrets(input);
    if text.len() > lessons::MAX_BYTES / 8 {
        return;
    }
    assert!(matches!(read(input), Ok(_) | Err(Error::InvalidInput(_))));
    let lesson = read(text.as_bytes());
    assert_no_secret(&lesson);
    if let Some(saved) = from_windows(&text) {
        let utf16: Vec<_> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(read(saved.as_bytes()), lesson);
        assert_eq!(read(&utf16), lesson);
    }
    check_promotion(&text);
    check_as_the_teams(&text);
    check_round_trip(&with_plain_line_ends(&text));
    // Nothing that follows the line can undo it.
    if let Ok(held) = Document::parse(format!("---\nquarantine: true\n{text}\n---\nbody")) {
        assert!(held.is_quarantined());
    }
}

fn read(bytes: &[u8]) -> Result<Lesson> {
    let store = MemoryStore::default();
    put(&store, "lessons/a.md", bytes);
    let lesson = lessons::read(&store, "a")?.unwrap().lesson("a", NOW);
    Ok(Lesson { body: with_plain_line_ends(&lesson.body).into(), ..lesson })
}

/// Whatever a repository's lesson holds, it is one labelled line.
fn check_as_the_teams(text: &str) {
    let store = MemoryStore::default();
    let files = vec![TeamFile { name: "a.md".into(), content: text.into() }];
    lessons::team::take(&store, &TeamFolder { stamp: 1, files, left_out: vec![] }, NOW).unwrap();
    let about_file = lessons::for_file(&store, "a/b.py", &Marks::default(), NOW, Room::of(9_500));
    for block in [about_file, lessons::for_prompt(&store, text, None, NOW, Room::of(9_500))] {
        let Some(block) = block.unwrap().text() else { continue };
        assert_no_secret(&block);
        let items: Vec<_> = block.lines().skip(3).collect();
        assert!(matches!(items[..], [one] if one.starts_with("- Lesson from the repository's")));
    }
}

/// Lifting a quarantine is refused, or changes nothing else.
fn check_promotion(text: &str) {
    let Some(before) = Document::parse(text.into()).ok().filter(Document::is_quarantined) else {
        return;
    };
    let Ok(after) = before.with("quarantine", Field::Flag(false)) else { return };
    assert!(!after.is_quarantined());
    assert_eq!(after.body(), before.body());
}

/// What is written of a draft is read back, whatever its fields hold.
fn check_round_trip(text: &str) {
    let mut fields = text.split('|').map(String::from);
    let [title, key_insight, category, body] = [(); 4].map(|()| fields.next().unwrap_or_default());
    let content =
        Content::from_draft(&Draft { title, key_insight, category, body, tags: fields.collect() });
    if content.title.is_empty() {
        return;
    }
    let written = content.render(&content.id(), &[("quarantine", Field::Flag(true))]);
    assert_no_secret(&written);
    let document = Document::parse(written).unwrap();
    assert_eq!((document.title(), document.hash()), (&*content.title, content.hash()));
    assert!(document.is_quarantined());
}
