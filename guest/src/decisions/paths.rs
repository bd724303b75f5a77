//! The files and folders that a message may name.

use crate::path::{self, MAX_EARLIER_STARTS, ends_in};
use crate::text::is_glued;

/// For each place in a message that looks like a path's end, the paths that may end there.
pub struct Paths(Vec<Vec<String>>);

impl Paths {
    /// `text` has `/` between folders.
    pub fn of(text: &str) -> Self {
        let (mut places, mut budget) = (Vec::new(), MAX_EARLIER_STARTS);
        let has_parts = |run: &str| run.trim_end_matches('.').contains(['.', '/']);
        for run in text.split(|c: char| !path::is_name_char(c) && !matches!(c, '/' | '@')) {
            let whole = run.ends_with(is_glued).then_some(run);
            for piece in run.split(is_glued).chain(whole) {
                if !piece.contains(['.', '/']) && !piece.starts_with(char::is_uppercase) {
                    continue;
                }
                let start = piece.as_ptr() as usize - text.as_ptr() as usize;
                let mut starts = Vec::new();
                if has_parts(piece) && budget > 0 {
                    starts = path::earlier_starts(&text[..start]);
                    // The folder before a name says which file of that name is meant.
                    starts.retain(|&at| !text[..at].ends_with('/'));
                    starts.truncate(budget);
                    budget -= starts.len();
                }
                let paths = ([start].into_iter().chain(starts))
                    .map(|at| &text[at..start + piece.len()])
                    .map(|path| path.trim_start_matches("./").trim_start_matches('@'))
                    .map(|path| path.trim_end_matches(['.', '/']))
                    .filter(|path| !path.is_empty());
                places.push(paths.map(str::to_owned).collect());
            }
        }
        Self(places)
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flatten().map(String::as_str)
    }

    /// Keeps the longest name that one of `files` has: `release notes.md` is then not `notes.md`.
    pub fn settle(&mut self, files: &[&str]) {
        let length = |path: &String| path::file_name(path).len();
        for paths in self.0.iter_mut().filter(|paths| paths.len() > 1) {
            let known = paths.iter().filter(|path| files.iter().any(|file| fits(path, file)));
            let longest = known.map(length).max().unwrap_or(0);
            paths.retain(|path| length(path) >= longest);
        }
    }

    pub fn name(&self, file: &str) -> bool {
        self.iter().any(|path| fits(path, file))
    }
}

fn fits(path: &str, file: &str) -> bool {
    ends_in(file, path) || ends_in(path, file)
}
