//! The Hermes plugin's files, for the installer.

/// Each file's name and text, in the order of writing: a Hermes that starts meanwhile finds no module
/// before its imports.
pub const FILES: [(&str, &str); 8] = [
    ("profiles.py", include_str!("profiles.py")),
    ("host.py", include_str!("host.py")),
    ("authors.py", include_str!("authors.py")),
    ("turns.py", include_str!("turns.py")),
    ("events.py", include_str!("events.py")),
    ("rewind.py", include_str!("rewind.py")),
    ("__init__.py", include_str!("__init__.py")),
    ("plugin.yaml", include_str!("plugin.yaml")),
];
