//! What is left of a path when texts are matched by their words.
//!
//! An extension or a folder such as `src` is that of many files, so it says nothing of the subject.

use crate::path::{self, is_name_char};
use crate::role;
use crate::text::is_glued;

const COMMON_FOLDERS: [&str; 22] = [
    "app", "apps", "bin", "cmd", "crates", "doc", "docs", "examples", "home", "include",
    "internal", "lib", "libs", "main", "packages", "pkg", "scripts", "source", "spec", "src",
    "test", "tests",
];
/// Of files that are in no language which is indexed.
const OTHER_EXTENSIONS: [&str; 12] =
    ["cfg", "conf", "csv", "ini", "jpg", "lock", "log", "pdf", "png", "svg", "txt", "xml"];

/// A lesson that names a file is about that file, and not about the others in its folders.
pub fn in_lesson(text: &str) -> String {
    shortened(text, false)
}

/// A prompt about `migrations/1.sql` is about migrations too.
pub fn in_prompt(text: &str) -> String {
    shortened(text, true)
}

fn shortened(text: &str, keeps_folders: bool) -> String {
    let ends_word = |c| is_glued(c) || !is_name_char(c) && !"/\\*".contains(c);
    let mut kept = String::with_capacity(text.len());
    for piece in text.split_inclusive(ends_word) {
        let word = piece.trim_end_matches(ends_word).trim_end_matches(['.', '*']);
        match word.contains(['.', '/', '\\']) {
            true => kept += &parts(&word.replace('\\', "/"), keeps_folders).join("/"),
            false => kept += word,
        }
        kept += &piece[word.len()..];
    }
    kept
}

fn parts(word: &str, keeps_folders: bool) -> Vec<&str> {
    let extension = path::split_extension(word).1.to_lowercase();
    let is_file = word.contains('/') && !extension.is_empty()
        || role::is_known_extension(&extension)
        || OTHER_EXTENSIONS.contains(&&*extension);
    let (folders, name) = match is_file.then(|| path::module_path(word)) {
        Some(file) if keeps_folders => (path::folder(file), path::file_name(file)),
        Some(file) => ("", path::file_name(file)),
        None => (word, ""),
    };
    let is_telling = |it: &&str| !COMMON_FOLDERS.iter().any(|other| other.eq_ignore_ascii_case(it));
    folders.split('/').chain([name]).filter(is_telling).collect()
}
