//! A project's file: its words go into a segment and come back, and its lines into an answer.

use super::project::{self, NOW};
use super::{Target, assert_no_secret, texts, with_secrets};
use crate::index::testing::{document, listing};
use crate::index::{self, Index};
use crate::navigate;
use crate::redact::redact;
use crate::store::MemoryStore;
use crate::text::{Tokenizer, fence, whole_words};

pub const TARGET: Target = Target {
    name: "source",
    modules: "text/script.rs recall/page generated.rs listing.rs",
    seeds: || texts(SEEDS),
    check,
};

const PATH: &str = "shop/basket.py";

/// In the language of [`document`]. The first line is also the question.
const SEEDS: &[&str] = &[
    "def add_item(\"no such item here\"):\n  raise Error('no such item here')\ncall add_item",
    "# line 4 of parseHTTPHeader_v2\ndef parseHTTPHeader_v2():\n  key = '§'\n  ```\n  404 URLs\r\n",
    "def long():\n  r\"\"\"a\n b\n c\n d\n e\n f\n g\n  \"\"\"\n  return\ndef other\n.long",
    "get用户 vat_rate를\nimport shop.uploader\ndef größeÄndern\n  カ\u{3099}イト\u{3099} ที่อยู่",
];

fn check(input: &[u8]) {
    let text = with_secrets(input);
    let documents = [document(PATH, &text)];
    // A parser takes no name out of the middle of a token, as this stand-in can.
    if text.lines().any(|line| line.starts_with("def ") && line.contains("ghp_")) {
        return;
    }
    let store = MemoryStore::default();
    let batch = index::add(&store, &documents).unwrap();
    index::commit(&store, &[batch], listing(&documents), NOW).unwrap();
    let (index, mut tokenizer) = (Index::open(&store).unwrap(), Tokenizer::default());
    let redacted = redact(&text);
    for word in whole_words(&redacted).take(50) {
        for &term in tokenizer.word(word) {
            assert_eq!(index.documents_with(index::Key::term(term)).unwrap(), [0], "{word}");
        }
    }
    assert_no_secret(navigate::skeleton(&documents[0], &Default::default()).unwrap());

    let question = format!("in {PATH} {}", text.lines().next().unwrap_or_default());
    let (findings, reply) = project::ask(&store, &question, &documents).unwrap();
    assert_eq!(reply.faults, []);
    assert_no_secret((&findings, &reply));
    for excerpt in &findings.excerpts {
        assert!(excerpt.first_line > 0 && excerpt.last_line as usize <= text.lines().count());
        assert!(!excerpt.text.contains(&fence(&excerpt.text)));
    }
    assert!(!findings.text.contains(|c: char| c.is_control() && !"\n\t".contains(c)));
}
