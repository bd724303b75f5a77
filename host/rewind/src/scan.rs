//! Reads the tracked files as they are now, following no link.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::path::Path;
use std::time::SystemTime;
use std::{fmt, io};

use crate::cache::Seen;
use crate::platform;
use crate::tracked::{MEMORIES, Rules, SKILLS, SOUL, Target};
use crate::tree::{Contents, Id, Tree, TreeFile};

#[derive(Default)]
pub struct Scan {
    pub tree: Tree,
    /// The bytes of each file that had to be read.
    pub contents: Contents,
    /// Paths that would be recorded, going by their names, but are not.
    pub skipped: Vec<(String, SkipReason)>,
    pub seen: Vec<(String, Seen)>,
}

#[derive(Debug)]
pub enum SkipReason {
    TooLarge,
    NotRegular,
    Repository,
    NameNotUnicode,
    Unreadable(io::ErrorKind),
}

impl Scan {
    /// Reads every tracked file.
    pub fn full(home: &Path, rules: Rules) -> Self {
        Self::since(home, rules, &Tree::new(), &HashMap::new())
    }

    /// Takes a file from `recorded` when it is as it was `last_seen`, or cannot be read:
    /// a passing failure must not look like a deletion.
    pub fn since(
        home: &Path,
        rules: Rules,
        recorded: &Tree,
        last_seen: &HashMap<&str, Seen>,
    ) -> Self {
        let mut walk = Walk {
            home,
            rules,
            recorded,
            last_seen,
            start: SystemTime::now(),
            scan: Self::default(),
        };
        for (root, tracked) in
            [(MEMORIES, true), (SOUL, rules.track_soul), (SKILLS, rules.track_skills)]
        {
            if tracked {
                walk.visit(root.to_owned(), fs::symlink_metadata(home.join(root)));
            }
        }
        walk.scan.skipped.sort_by(|left, right| left.0.cmp(&right.0));
        walk.scan
    }
}

struct Walk<'a> {
    home: &'a Path,
    rules: Rules,
    recorded: &'a Tree,
    last_seen: &'a HashMap<&'a str, Seen>,
    start: SystemTime,
    scan: Scan,
}

impl Walk<'_> {
    /// The metadata is taken before the content, so a write in between shows up next time.
    fn visit(&mut self, path: String, metadata: io::Result<Metadata>) {
        let outcome = metadata.and_then(|metadata| {
            let seen = Seen::new(&metadata, self.start);
            let skip = if metadata.is_dir() {
                self.directory(&path)?
            } else {
                self.file(&path, &metadata, seen)?
            };
            self.scan.skipped.extend(skip.map(|skip| (path.clone(), skip)));
            Ok(seen)
        });
        let seen = match outcome {
            Ok(seen) => seen,
            Err(error) if error.kind() == io::ErrorKind::NotFound => Seen::Absent,
            Err(error) => {
                self.scan.tree.extend(Target::at(&path).select(self.recorded));
                self.scan.skipped.push((path.clone(), SkipReason::Unreadable(error.kind())));
                Seen::Unsettled
            }
        };
        self.scan.seen.push((path, seen));
    }

    fn directory(&mut self, path: &str) -> io::Result<Option<SkipReason>> {
        let entries = fs::read_dir(self.home.join(path))?.collect::<io::Result<Vec<_>>>()?;
        // A user may keep all of `skills/` in git; only a repository further down is another's.
        if path.contains('/') && entries.iter().any(|entry| entry.file_name() == ".git") {
            return Ok(Some(SkipReason::Repository));
        }
        for entry in entries {
            let name = entry.file_name();
            let child = format!("{path}/{}", name.to_string_lossy());
            if !self.rules.admits(&child) {
                continue;
            }
            match name.to_str() {
                Some(_) => self.visit(child, entry.metadata()),
                None => self.scan.skipped.push((child, SkipReason::NameNotUnicode)),
            }
        }
        Ok(None)
    }

    fn file(
        &mut self,
        path: &str,
        metadata: &Metadata,
        seen: Seen,
    ) -> io::Result<Option<SkipReason>> {
        if !metadata.is_file() || path == MEMORIES || path == SKILLS {
            return Ok(Some(SkipReason::NotRegular));
        }
        if !self.rules.fits(metadata.len()) {
            return Ok(Some(SkipReason::TooLarge));
        }
        let untouched = seen != Seen::Unsettled && self.last_seen.get(path) == Some(&seen);
        let file = match self.recorded.get(path) {
            Some(file) if untouched => file.clone(),
            _ => {
                let bytes = fs::read(self.home.join(path))?;
                let id = Id::of_blob(&bytes);
                self.scan.contents.insert(id.clone(), bytes);
                TreeFile { id, executable: platform::is_executable(metadata) }
            }
        };
        self.scan.tree.insert(path.to_owned(), file);
        Ok(None)
    }
}

impl fmt::Display for SkipReason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge => formatter.write_str("larger than max_file_kb"),
            Self::NotRegular => formatter.write_str("a link or a special file"),
            Self::Repository => formatter.write_str("a git repository"),
            Self::NameNotUnicode => formatter.write_str("its name is not Unicode"),
            Self::Unreadable(cause) => write!(formatter, "unreadable: {cause}"),
        }
    }
}
