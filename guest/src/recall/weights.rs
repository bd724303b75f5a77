//! Written by `python -m bench fit`.

pub const RANKING: &[(&str, f32)] = &[
    ("asked-role", 3.4),
    ("class-title", 1.6),
    ("defines", 0.7),
    ("defines-title", 3.4),
    ("frame", 1.9),
    ("is-doc", -4.3),
    ("is-example", -2.2),
    ("is-other", -0.9),
    ("is-test", -4.4),
    ("name", 1.8),
    ("named", 1.6),
    ("named-title", 4.7),
    ("path", 1.2),
    ("path-title", 0.6),
    ("quoted", 1.0),
    ("symbol-count", -0.6),
    ("symbol-prose", 2.6),
    ("symbol-title", 1.8),
    ("test-name", 0.4),
    ("text", 1.6),
    ("text-prose", 0.9),
    ("used-by-match", 1.2),
];

pub const SIMILARITY: &[(&str, f32)] = &[
    ("bias", -4.0),
    ("identifier", 4.2),
    ("in-a-file", 2.8),
    ("in-a-name", 2.9),
    ("in-a-path", 2.2),
    ("in-a-symbol", 4.5),
    ("length", -2.2),
    ("not-in-names", -0.6),
    ("share-in-names", 2.1),
    ("share-unknown", -1.2),
];
