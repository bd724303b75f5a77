//! Finds and reads what `fleet ingest` imports.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use neuralmind_runtime::wit::fleet::{File, FileKind};
use neuralmind_runtime::wit::lessons::Problem;
use walkdir::{DirEntry, WalkDir};

/// Far above a real fleet's files; it keeps a stray one from exhausting the guest's memory.
const MAX_BYTES: u64 = 256 << 20;

const DOCUMENTS: &str = "documents";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Kind {
    /// patterns.jsonl
    Patterns,
    /// discoveries.jsonl and discoveries-archive.jsonl
    Discoveries,
    /// corrections.md and pending-corrections.jsonl
    Corrections,
    /// reflect's documents/ folder
    Documents,
}

const FILES: [(&str, Kind, FileKind); 5] = [
    ("patterns.jsonl", Kind::Patterns, FileKind::Patterns),
    ("discoveries.jsonl", Kind::Discoveries, FileKind::Discoveries),
    ("discoveries-archive.jsonl", Kind::Discoveries, FileKind::ArchivedDiscoveries),
    ("corrections.md", Kind::Corrections, FileKind::Corrections),
    ("pending-corrections.jsonl", Kind::Corrections, FileKind::PendingCorrections),
];

/// The files of those `kinds` that `root` has, and the ones among them that cannot be read.
pub fn gather(root: &Path, kinds: &[Kind]) -> (Vec<File>, Vec<Problem>) {
    let wanted = FILES.iter().filter(|(_, kind, _)| kinds.contains(kind));
    let mut paths: Vec<_> = wanted.map(|(name, _, kind)| (root.join(name), *kind)).collect();
    paths.retain(|(path, _)| path.exists());
    if kinds.contains(&Kind::Documents) {
        paths.extend(documents(root).map(|path| (path, FileKind::Document)));
    }
    let (mut files, mut problems) = (Vec::new(), Vec::new());
    for (path, kind) in paths {
        let shown = path.to_string_lossy().into_owned();
        match read(&path) {
            Ok(content) => files.push(File { kind, path: shown, content }),
            Err(cause) => {
                problems.push(Problem { file: shown, line: None, reason: cause.to_string() })
            }
        }
    }
    (files, problems)
}

/// `root` may be the knowledge base, or its `documents/` itself.
fn documents(root: &Path) -> impl Iterator<Item = PathBuf> {
    let folder = if root.ends_with(DOCUMENTS) { root.to_owned() } else { root.join(DOCUMENTS) };
    let is_shown =
        |it: &DirEntry| it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b".");
    let walk = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_shown);
    walk.flatten()
        .map(|entry| entry.into_path())
        .filter(|path| path.extension().is_some_and(|it| it == "md"))
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    ensure!(metadata.is_file(), "it is not a regular file");
    ensure!(metadata.len() <= MAX_BYTES, "it is over {} MiB; split it", MAX_BYTES >> 20);
    Ok(fs::read(path)?)
}
