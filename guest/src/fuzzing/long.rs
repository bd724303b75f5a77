//! Long inputs, made by repeating a part of a short one. A reader whose time grows with the square
//! of its input then runs into the fuzzer's time limit.

use super::project::{self, NOW};
use super::{Target, bundle, lesson, prompt, redact, source, texts, trailers};
use crate::index::testing::document;
use crate::lessons::{self, document::Document};
use crate::{bundles, commits, recap, shell};

pub const TARGET: Target = Target {
    name: "long",
    modules: "recap/typed.rs commits/trailers.rs redact/rules.rs shell",
    seeds,
    check,
};

/// A reader, with its seeds and the length of what it is given.
type Reader = (fn(&str), fn() -> Vec<Vec<u8>>, usize);

const KIB: usize = 1024;

const COMMANDS: &[&str] = &[
    "cd ../a && (nl -ba 'b c' | sed -n 1,9p) 2>&1; bash -lc \"gc d\\e, $(f `g`) ${h}\" # i",
    "cat <<-'END' >a\nb\nEND\nhead -n 1 <c || tail <(d) &",
];

const READERS: &[Reader] = &[
    (|text| drop(crate::redact::redact(text)), redact::TARGET.seeds, 256 * KIB),
    (|text| _ = recap::typed_text(text), prompt::TARGET.seeds, 1024 * KIB),
    // Of a longer prompt, only the ends are read.
    (|text| drop(project::ask(&project::store(), text, &[])), prompt::TARGET.seeds, 23 * KIB),
    (|text| drop(commits::trailers::trailers(text)), trailers::TARGET.seeds, 256 * KIB),
    (read_lesson, lesson::TARGET.seeds, lessons::MAX_BYTES),
    (import_bundle, bundle::TARGET.seeds, 256 * KIB),
    (show_file, source::TARGET.seeds, 128 * KIB),
    (|text| drop(shell::reads(text, 0, "/a")), || texts(COMMANDS), 256 * KIB),
];

/// A reader's number, and what comes before, in and after the part that took it too long.
const ONCE_SLOW: &[(u8, &str, &str, &str)] = &[
    (1, "", "[a] [Thread context\n[End of thread context]\n", "hi"),
    (2, "", "a.py ", ""),
    (
        5,
        r#"{"format":"neuralmind.synapse-bundle","version":1,"synapses":[{"source":""#,
        "/",
        r#"","target":"b","weight":1}]}"#,
    ),
];

fn seeds() -> Vec<Vec<u8>> {
    let of_reader = |(nth, (_, seeds, _)): (u8, &Reader)| {
        seeds().into_iter().map(move |seed| [&[nth, 0, 20][..], &seed].concat())
    };
    let once_slow = ONCE_SLOW.iter().map(|&(nth, before, part, after)| {
        let text = [before, part, after].concat();
        [&[nth, before.len() as u8, part.len() as u8], text.as_bytes()].concat()
    });
    (0..).zip(READERS).flat_map(of_reader).chain(once_slow).collect()
}

/// The first bytes choose the reader, and the start and the length of the part to repeat.
fn check(input: &[u8]) {
    let Some((&[nth, start, length], text)) = input.split_first_chunk() else { return };
    let (read, _, size) = READERS[usize::from(nth) % READERS.len()];
    // The tests only keep this target working. They have no time limit to run into.
    let size = if cfg!(test) { size / 256 } else { size };
    let (before, rest) = text.split_at(text.len().min(start.into()));
    let (part, after) = rest.split_at(rest.len().min(length.into()));
    let middle = part.repeat(size / part.len().max(1));
    read(&String::from_utf8_lossy(&[before, &middle, after].concat()));
}

fn read_lesson(text: &str) {
    drop(Document::parse(text.into()).map(|document| document.lesson("a", NOW)));
}

fn import_bundle(text: &str) {
    drop(bundles::merge(&project::store(), text, None, NOW));
}

fn show_file(text: &str) {
    let documents = [document("a.py", text)];
    project::ask(&project::store(), "add_item in a.py line 9", &documents).unwrap();
}
