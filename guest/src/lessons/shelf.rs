//! The two places that lessons are read from. Each has a folder and an index of its own.

use super::document::Document;
use super::{EXTENSION, MAX_BYTES, id_of, shared, too_long};
use crate::error::Result;
use crate::store::{FileInfo, Store};
use crate::text::decode;
use crate::wit::lessons::Author;

/// Where the team's lessons are in the project.
pub const TEAM_FOLDER: &str = ".neuralmind-lessons";

#[derive(Clone, Copy, PartialEq)]
pub enum Shelf {
    /// The user's data.
    Own,
    /// A checkout's copy of the project's committed lessons.
    Team,
}

impl Shelf {
    pub const ALL: [Self; 2] = [Self::Own, Self::Team];

    pub const fn folder(self) -> &'static str {
        match self {
            Self::Own => "lessons",
            Self::Team => "team-lessons",
        }
    }

    pub const fn index(self) -> &'static str {
        match self {
            Self::Own => "lessons.index",
            Self::Team => "team-lessons.index",
        }
    }

    /// A lesson's name in the store.
    pub fn file(self, id: &str) -> String {
        format!("{}/{id}{EXTENSION}", self.folder())
    }

    /// Where a person finds it, from the project's root.
    pub fn path(self, id: &str) -> String {
        match self {
            Self::Own => format!(".neuralmind/{}", self.file(id)),
            Self::Team => format!("{TEAM_FOLDER}/{id}{EXTENSION}"),
        }
    }

    /// Whose words a lesson is. Nothing in a repository's file has a say in that.
    pub fn author(self, document: &Document) -> Author {
        match self {
            Self::Team => Author::Team,
            Self::Own if document.is_agents() => Author::Agent,
            Self::Own => Author::User,
        }
    }

    /// Whether the lesson is a copy of a file that the agent may not read.
    pub fn withholds(self, store: &dyn Store, id: &str) -> bool {
        self == Self::Team && store.withheld().has(&self.path(id))
    }

    /// A lesson's document, if there is such a file. One that is no lesson is `InvalidInput`.
    pub fn read(self, store: &dyn Store, id: &str) -> Result<Option<Document>> {
        let Some(opened) = store.open(&self.file(id))? else { return Ok(None) };
        if opened.size() > MAX_BYTES as u64 {
            return Err(too_long());
        }
        let text = decode(&opened.read_all()?).into_owned();
        Document::parse(text).map(Some)
    }

    /// Like [`read`](Self::read), for a block: what cannot be read, or may not be, is passed over.
    pub fn read_to_show(self, store: &dyn Store, id: &str) -> Option<Document> {
        let document = self.read(store, id).ok()??;
        (!self.withholds(store, id) && !self.hides(store, &document)).then(|| document.screened())
    }

    /// Whether the lesson is the user's copy of one that this checkout has from the team.
    pub fn hides(self, store: &dyn Store, document: &Document) -> bool {
        self == Self::Own && shared::stands_back(store, document)
    }

    /// The lessons' files, named by id and in its order.
    pub fn files(self, store: &dyn Store) -> Result<Vec<FileInfo>> {
        let mut files = store.list(self.folder())?;
        files.retain_mut(|file| {
            id_of(&file.name).map(str::len).inspect(|length| file.name.truncate(*length)).is_some()
        });
        files.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(files)
    }
}
