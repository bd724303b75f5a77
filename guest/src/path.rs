//! A project's paths: their one form, and how code names them.

pub use neuralmind_common::path::{file_name, folder, is_valid, split_extension};

use crate::error::{Error, Result};
use crate::text::quoted;

/// Refuses a path that is not [valid](is_valid).
pub fn check(path: &str) -> Result<&str> {
    if is_valid(path) {
        return Ok(path);
    }
    Err(Error::InvalidInput(format!("{} is not a path inside the project", quoted(path))))
}

/// A path as code names it: without its extension, or as the folder that the file stands for.
pub fn module_path(file: &str) -> &str {
    let (stem, _) = split_extension(file);
    match (folder(stem), file_name(stem)) {
        ("", _) => stem,
        (folder, "__init__" | "index" | "mod") => folder,
        _ => stem,
    }
}

/// Whether `path` is somewhere below `folder`.
pub fn is_below(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_that_leaves_the_project_is_refused() {
        assert!(check("a/b").is_ok());
        assert!(matches!(check("a/../b"), Err(Error::InvalidInput(_))));
    }

    #[test]
    fn a_refusal_repeats_only_the_start_of_a_long_path() {
        let Err(Error::InvalidInput(message)) = check(&"x".repeat(5000)) else { panic!() };
        assert_eq!(message.matches('x').count(), 200);
    }
}
