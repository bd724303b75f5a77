//! The one form that a project's paths take.

/// Longer than any file system allows, so a longer path names no file.
const MAX_BYTES: usize = 4096;

/// Whether `path` is relative, stays inside the project, and cannot break a line of a block.
pub fn is_valid(path: &str) -> bool {
    path.len() <= MAX_BYTES
        && !path.contains(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'))
        && path.split('/').all(|part| !matches!(part, "" | "." | ".."))
}

/// The last part of `path`.
pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// Everything before the last part; empty at the root.
pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Splits `path` before the dot of its extension, which is empty if there is none.
pub fn split_extension(path: &str) -> (&str, &str) {
    match file_name(path).rsplit_once('.') {
        Some((stem, extension)) if !stem.is_empty() => {
            (&path[..path.len() - extension.len() - 1], extension)
        }
        _ => (path, ""),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_relative_paths_are_valid() {
        assert!(is_valid("src/café au lait.py"));
        for path in ["", "/etc/passwd", "a/../b", "./a", "a//b", "a/", "a\n## b"] {
            assert!(!is_valid(path), "{path:?}");
        }
    }

    #[test]
    fn a_leading_dot_starts_no_extension() {
        assert_eq!(split_extension("a.b/c.tar.gz"), ("a.b/c.tar", "gz"));
        assert_eq!(split_extension("a.b/.profile"), ("a.b/.profile", ""));
    }
}
