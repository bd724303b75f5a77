//! Plans bringing back one deleted memory entry, keeping all the others.

use anyhow::{Context, Result, bail, ensure};

use super::{Plan, check_way_is_clear};
use crate::entries;
use crate::history::History;
use crate::scan::Scan;
use crate::text::one_line;
use crate::tracked::{MEMORY, Rules, Target, USER};
use crate::tree::{Change, Id, TreeFile};

/// How many entries an error lists when the text matches several.
const MAX_LISTED: usize = 10;

struct DeletedEntry {
    path: &'static str,
    text: String,
    /// The entries before it, in the newest version that held it.
    predecessors: Vec<String>,
}

impl Plan {
    /// Brings back the one deleted entry that holds `text`, from `version` or else from any.
    pub fn to_entry(
        history: &History,
        rules: Rules,
        version: Option<&Id>,
        target: &Target,
        text: &str,
    ) -> Result<Self> {
        let paths: Vec<_> =
            [MEMORY, USER].into_iter().filter(|path| target.contains(path)).collect();
        ensure!(
            !paths.is_empty(),
            "--entry works on memory and user; {} has no entries",
            one_line(target.name())
        );
        let mut scan = Scan::full(history.home(), rules);
        let bytes_now = |path: &str| {
            scan.tree
                .get(path)
                .and_then(|file| scan.contents.get(&file.id))
                .map_or(&[][..], Vec::as_slice)
        };

        let mut deleted = Vec::new();
        for path in paths {
            let present = entries::split(bytes_now(path));
            deleted.extend(deleted_entries(history, version, path, present)?);
        }
        let DeletedEntry { path, text, predecessors } = choose(deleted, text)?;
        str::from_utf8(bytes_now(path))
            .with_context(|| format!("{path} is not UTF-8; restore the whole file instead"))?;
        let mut kept = entries::split(bytes_now(path));
        let after = predecessors
            .iter()
            .rev()
            .find_map(|earlier| kept.iter().position(|entry| entry == earlier));
        kept.insert(after.map_or(0, |index| index + 1), text);

        let bytes = entries::join(&kept).into_bytes();
        ensure!(
            rules.fits(bytes.len() as u64),
            "{path} would be larger than max_file_kb; raise that setting first"
        );
        let old = scan.tree.get(path).cloned();
        let new = TreeFile {
            id: Id::of_blob(&bytes),
            executable: old.as_ref().is_some_and(|file| file.executable),
        };
        scan.contents.insert(new.id.clone(), bytes);
        let changes = vec![Change { path: path.to_owned(), old, new: Some(new) }];
        check_way_is_clear(history.home(), &scan, &changes)?;
        let target = Target::at(path);
        Ok(Self {
            // It becomes a commit's subject, which never quotes content.
            summary: format!("one entry of {path}"),
            expected: target.select(&scan.tree),
            target,
            changes,
            contents: scan.contents,
            left_out: Vec::new(),
            rules,
        })
    }
}

/// The entries that `path` once held and that are not among `known`, most recently held first.
fn deleted_entries(
    history: &History,
    version: Option<&Id>,
    path: &'static str,
    mut known: Vec<String>,
) -> Result<Vec<DeletedEntry>> {
    let files: Vec<TreeFile> = match version {
        Some(version) => history.tree(version)?.remove(path).into_iter().collect(),
        None => {
            let versions = history.log(&history.resolve("HEAD")?, &Target::at(path), None)?;
            let changes = versions.into_iter().flat_map(|version| version.changes);
            changes.filter_map(|change| change.new).collect()
        }
    };
    let contents = history.contents(files.iter().map(|file| &file.id))?;
    let mut deleted = Vec::new();
    for held in
        files.iter().filter_map(|file| contents.get(&file.id)).map(|bytes| entries::split(bytes))
    {
        for (index, text) in held.iter().enumerate() {
            if !known.contains(text) {
                known.push(text.clone());
                deleted.push(DeletedEntry {
                    path,
                    text: text.clone(),
                    predecessors: held[..index].to_vec(),
                });
            }
        }
    }
    Ok(deleted)
}

fn choose(mut deleted: Vec<DeletedEntry>, text: &str) -> Result<DeletedEntry> {
    let (text, lowercase) = (text.trim(), text.trim().to_lowercase());
    deleted.retain(|entry| entry.text.to_lowercase().contains(&lowercase));
    if deleted.iter().any(|entry| entry.text == text) {
        deleted.retain(|entry| entry.text == text);
    }
    if deleted.len() > 1 {
        let list: String = deleted
            .iter()
            .take(MAX_LISTED)
            .map(|entry| format!("\n  {}: {}", entry.path, one_line(&entry.text)))
            .collect();
        bail!(
            "{} deleted entries hold {text:?}; give more of the text, a version, or memory or user:{list}",
            deleted.len()
        );
    }
    deleted.pop().with_context(|| {
        format!("no deleted entry holds {text:?}; `log --grep` shows when a text came and went")
    })
}
