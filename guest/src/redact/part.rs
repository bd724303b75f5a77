//! Redacts a few lines of a file as the whole file would be, at the cost of the lines around them.

use std::ops::RangeInclusive;

use memchr::{memchr_iter, memmem};

use super::{private_key, record, redact};

/// This many lines on each side go with those shown, in case a credential crosses the cut.
const MARGIN: usize = 8;
const BLOCK_BYTES: usize = 1024;

/// Those lines of `text`, counted from 1, each ended by `\n`.
pub fn lines(text: &str, wanted: &RangeInclusive<u32>) -> String {
    let (first, last) = ((*wanted.start()).max(1) as usize - 1, *wanted.end() as usize);
    let start_of = |line| start_of(text.as_bytes(), line);
    let line_at = |offset: usize| memchr_iter(b'\n', &text.as_bytes()[..offset]).count();
    // A label reaches its value across blank lines.
    let after_text = line_at(text[..start_of(first)].trim_end().len()) + 1;
    let near = start_of(after_text.saturating_sub(MARGIN))..start_of(last.saturating_add(MARGIN));
    // A mark may be within reach of these lines, and the start of their record within reach of it.
    let far = text.floor_char_boundary(near.start.saturating_sub(2 * record::REACH))
        ..text.ceil_char_boundary(near.end.saturating_add(record::REACH));
    let around = if reaches_far(&text.as_bytes()[far.clone()]) { far } else { near };
    let skipped = line_at(around.start);
    let around = redact(&text[around]);
    let shown = around.lines().skip(first.saturating_sub(skipped)).take(last.saturating_sub(first));
    shown.flat_map(|line| [line, "\n"]).collect()
}

/// Where the text after so many lines starts. Counting a block's is much faster than finding each.
fn start_of(text: &[u8], lines: usize) -> usize {
    let Some(mut lines) = lines.checked_sub(1) else { return 0 };
    for (block, start) in text.chunks(BLOCK_BYTES).zip((0..).step_by(BLOCK_BYTES)) {
        let ends = || memchr_iter(b'\n', block);
        match lines.checked_sub(ends().count()) {
            Some(left) => lines = left,
            None => return ends().nth(lines).map_or(text.len(), |end| start + end + 1),
        }
    }
    text.len()
}

/// Whether `text` has a line that makes secrets of others far from it.
fn reaches_far(text: &[u8]) -> bool {
    record::may_have_mark(text)
        || private_key::CUES.iter().any(|cue| memmem::find(text, cue.as_bytes()).is_some())
}

#[test]
fn each_line_is_redacted_as_it_is_in_the_whole() {
    let entries: String = (0..40).map(|n| format!("  entry{n}: c2hvcC1kYi1sb2dpbg{n}\n")).collect();
    let filler = "# é\n".repeat(20_000);
    let label = ["RSA PRIVATE", "KEY"].join(" ");
    let key = "MIIEowIBAAKCAQEAx7Qk3vZp9LmN2bR8sT4uW6yA1cE5gH0jK3nP7qS9vX2zB4dF\n".repeat(40);
    for secret in [
        format!("kind: Secret\ndata:\n{entries}"),
        format!("data:\n{entries}kind: Secret\n"),
        format!("password:{}  \"c2hvcC1kYi1sb2dpbg\"\n", "\n".repeat(12)),
        format!("-----BEGIN {label}-----\n{key}-----END {label}-----\n"),
    ] {
        let text = format!("{filler}{secret}end");
        let whole = redact(&text);
        assert!(!whole.contains("c2hvc") && !whole.contains("MIIE"));
        for (line, number) in whole.lines().zip(1..).skip(19_999) {
            assert_eq!(lines(&text, &(number..=number)), format!("{line}\n"));
        }
    }
    assert_eq!(lines("a\r\nb\r\nc", &(0..=2)), "a\nb\n");
    assert_eq!(lines("a\nb", &(7..=u32::MAX)), "");
}
