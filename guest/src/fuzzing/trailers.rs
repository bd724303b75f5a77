//! The decisions in a commit's message.

use super::{Target, assert_no_secret, from_windows, texts, with_secrets};
use crate::commits::trailers::{other_lines, trailers};
use crate::redact::redact;
use crate::text::one_line;

pub const TARGET: Target =
    Target { name: "trailers", modules: "commits/trailers.rs", seeds: || texts(SEEDS), check };

const SEEDS: &[&str] = &[
    "Fix\n\nDecision: keep `retry_upload()` small\n  and use §\nSubjects: a, `b()`, A, §",
    "Subjects: a\nDecision: one\nSubjects: b\nDecision: two\n\nSubjects: c",
    "Squash\n\n* Decision: the password is\n  hunter22\n* Other\n\n    DECISION: two\n    prose",
    "Decision: wrapped with\n§ and, e.g.\nmore\nSigned-off-by: A\nSubjects: a,\nb\nCloses #1",
    "Decision: not in the U.S.\nEast but in\nRedis: it is capped at\n30. Steps are\n1. a\n2. b",
    "Decision: 重试放在上传器\r\nSubjects: 上传器，重试、token: abc123def456",
];

fn check(input: &[u8]) {
    let message = with_secrets(input);
    let found = trailers(&message);
    assert_no_secret(&found);
    for trailer in &found {
        for text in trailer.subjects.iter().chain([&trailer.rationale]) {
            assert!(!text.is_empty() && *text == one_line(text), "not one line: {text:?}");
        }
        let mut subjects: Vec<_> = trailer.subjects.iter().map(|it| it.to_lowercase()).collect();
        subjects.sort();
        assert!(subjects.windows(2).all(|pair| pair[0] != pair[1]), "{subjects:?}");
        if !trailer.rationale.ends_with('…') {
            assert_eq!(*redact(&trailer.rationale), trailer.rationale, "stored unredacted");
            let again = trailers(&format!("Decision: {}", trailer.rationale));
            assert_eq!(again[0].rationale, trailer.rationale);
        }
    }
    let rest = other_lines(&message).collect::<Vec<_>>().join("\n");
    assert!(rest.starts_with('\u{feff}') || trailers(&rest).is_empty(), "left in: {rest:?}");
    if let Some(message) = from_windows(&message) {
        assert_eq!(trailers(&message), found);
    }
}
