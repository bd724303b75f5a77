//! The state of the tracked files, in git's terms.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use serde::{Deserialize, Serialize};
use sha1::{Digest, Sha1};

/// Files by their path from the Hermes home, with `/` between the parts.
pub type Tree = BTreeMap<String, TreeFile>;

/// The bytes of files, by their id.
pub type Contents = HashMap<Id, Vec<u8>>;

/// A file as a tree holds it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TreeFile {
    pub id: Id,
    pub executable: bool,
}

/// A git object's name: 40 hexadecimal digits.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Id(String);

/// One path's difference between two trees. At least one side is there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub path: String,
    pub old: Option<TreeFile>,
    pub new: Option<TreeFile>,
}

/// The changes that turn `old` into `new`, sorted by path.
pub fn changes(old: &Tree, new: &Tree) -> Vec<Change> {
    let removed = old.keys().filter(|path| !new.contains_key(*path));
    let written =
        new.iter().filter(|(path, file)| old.get(*path) != Some(file)).map(|(path, _)| path);
    let mut changes: Vec<_> = removed
        .chain(written)
        .map(|path| Change {
            path: path.clone(),
            old: old.get(path).cloned(),
            new: new.get(path).cloned(),
        })
        .collect();
    changes.sort_by(|left, right| left.path.cmp(&right.path));
    changes
}

/// Whether `path` is `ancestor` or lies under it.
pub fn is_within(path: &str, ancestor: &str) -> bool {
    path.strip_prefix(ancestor).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The directories above `path`, outermost first.
pub fn parents(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}

impl Id {
    pub fn parse(text: &str) -> Option<Self> {
        (text.len() == 40 && text.bytes().all(|byte| byte.is_ascii_hexdigit()))
            .then(|| Self(text.to_owned()))
    }

    /// The name that git gives these bytes. Knowing it spares a git process when nothing changed.
    pub fn of_blob(bytes: &[u8]) -> Self {
        let digest = Sha1::new()
            .chain_update(format!("blob {}\0", bytes.len()))
            .chain_update(bytes)
            .finalize();
        let digits = digest.iter().flat_map(|byte| [byte >> 4, byte & 0xf]);
        Self(digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn short(&self) -> &str {
        self.0.get(..10).unwrap_or(&self.0)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl TreeFile {
    /// `None` for anything but a regular file, such as a link in a history that we did not write.
    pub fn from_git(mode: &str, id: &str) -> Option<Self> {
        let id = Id::parse(id).filter(|_| mode.starts_with("100"))?;
        Some(Self { id, executable: mode == "100755" })
    }

    pub fn git_mode(&self) -> &'static str {
        if self.executable { "100755" } else { "100644" }
    }
}

impl Change {
    /// The letter that git shows for it.
    pub fn status(&self) -> char {
        match (&self.old, &self.new) {
            (None, _) => 'A',
            (_, None) => 'D',
            _ => 'M',
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = &Id> {
        self.old.iter().chain(&self.new).map(|file| &file.id)
    }

    /// The bytes before and after; an absent file is empty.
    pub fn sides<'a>(&self, contents: &'a Contents) -> (&'a [u8], &'a [u8]) {
        let bytes = |file: &Option<TreeFile>| {
            file.as_ref().and_then(|file| contents.get(&file.id)).map_or(&[][..], Vec::as_slice)
        };
        (bytes(&self.old), bytes(&self.new))
    }
}
