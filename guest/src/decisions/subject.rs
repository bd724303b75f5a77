//! What a decision's subjects stand for in the project as it is now.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::mentions::{self, Mention};
use crate::commits::{CachedCommit, Tree};
use crate::error::Result;
use crate::index::Index;
use crate::path::{self, ends_in};
use crate::redact::redact;
use crate::role::{self, Role};
use crate::text::{self, nfc};

/// A name that more files have, or define, does not say which is meant.
const MAX_NAMESAKES: usize = 3;
/// A name that more files have gives none of them away.
const MAX_MENTIONED: usize = 20;

#[derive(Clone, Deserialize, Serialize)]
pub struct Subject {
    pub text: String,
    pub kind: Kind,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
pub enum Kind {
    /// A file or a folder of the project.
    Path,
    /// A file that the project no longer has.
    LostPath,
    /// A symbol or a topic.
    Name,
    /// A file or a folder that this checkout is not known to have had. Another one may.
    AbsentPath,
}

impl Subject {
    /// `from_file` for `Config.from_file`; none for a path, or a phrase such as `rate limits`.
    pub fn identifier(&self) -> Option<&str> {
        let is_part = |c: char| text::is_word_char(c) || matches!(c, '.' | ':' | '#');
        let is_name = self.kind == Kind::Name && self.text.chars().all(is_part);
        text::whole_words(&self.text).last().filter(|_| is_name)
    }

    /// Whether it names code that is no longer there. A plain word may be a topic, and never is.
    pub fn is_gone(&self, index: &Index) -> Result<bool> {
        let Some(name) = self.identifier().filter(|name| name.is_ascii()) else {
            return Ok(self.kind == Kind::LostPath);
        };
        let is_code = name != self.text || name.contains(|c: char| c == '_' || c.is_uppercase());
        if !is_code || !index.definers(name)?.is_empty() {
            return Ok(false);
        }
        // A changelog goes on mentioning what was removed.
        Ok(index.mentioning(name)?.iter().all(|file| role::of(file) == Role::Doc))
    }
}

/// Finds the files that subjects stand for. Its keys are [composed](nfc), and its values as stored.
pub struct Resolver<'a> {
    tree: &'a Tree,
    index: &'a Index,
    prefix: &'a str,
    by_name: FxHashMap<Cow<'a, str>, Vec<&'a str>>,
    folders: FxHashMap<Cow<'a, str>, &'a str>,
    former_names: FxHashSet<Cow<'a, str>>,
    commits: &'a [CachedCommit],
    /// Whether any code may be missing from the index.
    lacks_code: bool,
    /// What may be paths, and was not found.
    missed: RefCell<BTreeSet<String>>,
}

impl<'a> Resolver<'a> {
    pub fn new(
        tree: &'a Tree,
        index: &'a Index,
        commits: &'a [CachedCommit],
        prefix: &'a str,
        is_sparse: bool,
    ) -> Self {
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut folders = FxHashMap::default();
        for file in tree.files() {
            by_name.entry(nfc(path::file_name(file))).or_default().push(file);
            folders
                .extend(file.match_indices('/').map(|(end, _)| (nfc(&file[..end]), &file[..end])));
        }
        by_name.values_mut().for_each(|files| files.sort_unstable());
        let changed = commits.iter().flat_map(|commit| &commit.files);
        let former_names = changed.map(|file| nfc(path::file_name(file))).collect();
        let is_code = |file| tree.is_indexed(file) && role::of(file) == Role::Source;
        let (lacks_code, missed) = (is_sparse || !tree.files().any(is_code), RefCell::default());
        Self { tree, index, prefix, by_name, folders, former_names, commits, lacks_code, missed }
    }

    pub fn into_missed(self) -> BTreeSet<String> {
        self.missed.into_inner()
    }

    /// Whether a symbol of a decision that was made in `files` may be where the index does not see it.
    pub fn may_miss_symbols(&self, files: &[String]) -> bool {
        let is_unseen = |file: &str| {
            let is_code = matches!(role::of(file), Role::Source | Role::Test | Role::Example);
            is_code && self.tree.has(file) && !self.tree.is_indexed(file)
        };
        self.lacks_code || files.iter().any(|file| is_unseen(self.tree.follow(file)))
    }

    /// Like [`subject`](Self::subject), for what is known to be a whole path.
    pub fn path(&self, text: &str) -> (Subject, Vec<String>) {
        let path = self.as_stored(text.trim_end_matches('/'));
        let folder = self.folders.get(&*nfc(path)).map(|&folder| folder.to_owned());
        let mut changed = self.commits.iter().flat_map(|it| it.files.iter().chain(&it.swept));
        let (kind, file) = match folder.or_else(|| self.followed(path)) {
            Some(present) => (Kind::Path, Some(present)),
            None if changed.any(|file| file == path || path::is_below(file, path)) => {
                (Kind::LostPath, None)
            }
            None => (Kind::AbsentPath, Some(path.to_owned())),
        };
        (Subject { text: text.to_owned(), kind }, file.into_iter().collect())
    }

    fn miss(&self, path: &str) {
        let names = self.tree.names(path).filter(|name| path::is_valid(name));
        self.missed.borrow_mut().extend(names.map(str::to_owned));
    }

    /// The present name of a file, by the renames that are known.
    fn followed(&self, path: &str) -> Option<String> {
        let followed = self.tree.follow(path);
        if self.tree.has(followed) {
            return Some(followed.to_owned());
        }
        self.miss(path);
        None
    }

    /// The present name of a file that once existed, even if it moved in a commit that is not cached.
    pub fn file(&self, path: &str) -> Option<String> {
        self.followed(path).or_else(|| match self.namesakes(path) {
            [moved] if path::folder(path).ends_with(path::file_name(path::folder(moved))) => {
                Some((*moved).to_owned()).filter(|moved| moved.contains('/'))
            }
            _ => None,
        })
    }

    pub fn mentions<'t>(&self, texts: impl Iterator<Item = &'t String>) -> Vec<Mention> {
        let texts: Vec<_> = texts.map(|text| redact(text)).collect();
        let words: BTreeSet<_> = texts.iter().flat_map(|text| mentions::words(text)).collect();
        let mention = |word: &str| {
            let files = Some(self.namesakes(word)).filter(|it| it.len() <= MAX_MENTIONED);
            let namesakes = files.into_iter().flatten().map(|file| (*file).to_owned()).collect();
            Mention { word: word.to_owned(), namesakes }
        };
        words.into_iter().map(mention).collect()
    }

    /// What `text` is, and its files or folder. `changed` are the files of the decision's commit.
    /// A decision that `is_recorded` may name a file that is yet to come.
    pub fn subject(
        &self,
        text: &str,
        changed: &[String],
        is_recorded: bool,
    ) -> Result<(Subject, Vec<String>)> {
        let named = |kind| Subject { text: text.to_owned(), kind };
        let path = text.strip_prefix(self.prefix).unwrap_or(text);
        let path = path.trim_start_matches("./").trim_end_matches('/');
        if let Some(&folder) = self.folders.get(&*nfc(path)).filter(|_| text.contains('/')) {
            return Ok((named(Kind::Path), vec![folder.to_owned()]));
        }
        let path = self.as_stored(path);
        if path.contains(['/', '.']) || self.tree.has(path) {
            let mut files = self.files_at(path, changed);
            if files.is_empty() && !is_recorded {
                files.extend(self.file(path));
            }
            if !files.is_empty() {
                return Ok((named(Kind::Path), files));
            }
            let is_file_path = path::is_valid(path)
                && path.contains('/')
                && !path.contains(['*', ':', ' '])
                && path::split_extension(path).1.starts_with(char::is_alphabetic);
            if is_file_path && is_recorded {
                let (subject, files) = self.path(path);
                return Ok((named(subject.kind), files));
            }
            if is_file_path || self.former_names.contains(&*nfc(path::file_name(path))) {
                self.miss(path);
                return Ok((named(Kind::LostPath), Vec::new()));
            }
        }
        self.miss(path);
        let subject = named(Kind::Name);
        let definers = subject.identifier().map(|name| self.index.definers(name)).transpose()?;
        let definers = definers.into_iter().flatten().map(|file| file.path).collect();
        Ok((subject, self.likeliest(definers, changed)))
    }

    fn namesakes(&self, path: &str) -> &[&'a str] {
        self.by_name.get(&*nfc(path::file_name(path))).map_or(&[], Vec::as_slice)
    }

    /// `path`, with its accents as the project's file has them.
    fn as_stored<'p>(&'p self, path: &'p str) -> &'p str {
        let stored = self.namesakes(path).iter().find(|file| nfc(file) == nfc(path));
        stored.filter(|_| !self.tree.has(path)).map_or(path, |file| file)
    }

    /// The files whose paths are, were or end in `path`.
    fn files_at(&self, path: &str, changed: &[String]) -> Vec<String> {
        if self.tree.has(self.tree.follow(path)) {
            return vec![self.tree.follow(path).to_owned()];
        }
        let own = changed.iter().filter(|file| ends_in(file, path));
        let own: Vec<_> = own.filter_map(|file| self.file(file)).collect();
        let namesakes = self.namesakes(path).iter();
        let others = namesakes.filter(|file| ends_in(file, path)).map(|file| (*file).to_owned());
        if own.is_empty() { others.take(MAX_NAMESAKES).collect() } else { own }
    }

    fn likeliest(&self, files: Vec<String>, changed: &[String]) -> Vec<String> {
        let (own, others): (Vec<_>, Vec<_>) = (files.into_iter())
            .partition(|file| changed.iter().any(|other| self.tree.follow(other) == file));
        if own.is_empty() && others.len() <= MAX_NAMESAKES { others } else { own }
    }
}
