pub fn of(table: &[(&str, f32)], name: &str) -> f32 {
    table.iter().find(|(other, _)| *other == name).map_or(0.0, |(_, weight)| *weight)
}
pub const RANKING: &[(&str, f32)] = &[
    ("text", 3.0),
    ("text-title", 1.5),
    ("symbol", 3.0),
    ("symbol-title", 1.5),
    ("path", 1.0),
    ("path-title", 1.0),
    ("names", 1.0),
    ("defines", 1.0),
    ("defines-title", 1.0),
    ("named-path", 2.0),
    ("named-path-title", 4.0),
    ("frame", 2.0),
    ("is-test", -4.0),
    ("is-doc", -4.0),
    ("is-example", -4.0),
    ("is-other", -4.0),
    ("quoted", 2.0),
    ("recent", 1.0),
];
pub const SIMILARITY: &[(&str, f32)] =
    &[("bias", -3.0), ("coverage", 4.0), ("identifier", 4.0), ("length", 0.5)];
