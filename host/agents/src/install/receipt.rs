//! The record of what was installed on this machine, which lets `uninstall` find and undo it all.
//!
//! Settings can hold credentials, so it keeps no copy of a file.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use neuralmind_runtime::atomic::Owner;
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag};
use xxhash_rust::xxh3::xxh3_64;

use super::{NAME, Part, UserFile, folder_in_home, read, write_as};

const VERSION: u32 = 1;
/// Another installer holds the lock for a few writes. After this long, it is some other program.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Receipt {
    version: u32,
    /// Folders that `uninstall` must visit, by their kind.
    pub(super) places: BTreeMap<String, BTreeSet<PathBuf>>,
    /// Oldest first.
    pub(super) entries: Vec<Entry>,
    /// The folders that were made for them, and for the receipt.
    folders: Vec<PathBuf>,
}

/// One thing that was added to one file.
#[derive(Clone, Deserialize, Serialize)]
pub(super) struct Entry {
    /// The agent or client that it is for.
    pub owner: String,
    /// What it is called in messages.
    pub what: String,
    pub file: UserFile,
    pub part: Part,
    /// Whether the file was made for it.
    pub is_new: bool,
    pub leftovers: Option<Leftovers>,
}

/// What removing a part would not give back, such as the user's own empty `"hooks": {}`.
#[derive(Clone, Deserialize, Serialize)]
pub(super) struct Leftovers {
    /// The hash of the text that they fit.
    digest: String,
    /// Each is the start and end of a range of characters, and what goes in its place.
    splices: Vec<(usize, usize, String)>,
}

impl Receipt {
    pub fn file() -> Result<PathBuf> {
        let folder = match cfg!(windows) {
            true => folder_in_home("LOCALAPPDATA", r"AppData\Local"),
            false => folder_in_home("XDG_STATE_HOME", ".local/state"),
        };
        Ok(folder?.join(NAME).join("installed.json"))
    }

    /// Keeps other installers out until it is dropped. It locks the home folder, as a file would have
    /// to be left behind; where a folder cannot be locked, there is none.
    pub(super) fn lock() -> Option<File> {
        let (home, started) = (File::open(env::home_dir()?).ok()?, Instant::now());
        while matches!(home.try_lock(), Err(TryLockError::WouldBlock))
            && started.elapsed() < PATIENCE
        {
            thread::sleep(Duration::from_millis(10));
        }
        Some(home)
    }

    pub fn load() -> Result<Self> {
        let Ok(file) = Self::file() else { return Ok(Self::default()) };
        let Some(text) = read(&file)? else { return Ok(Self::default()) };
        let receipt: Self = serde_json::from_str(&text)
            .with_context(|| format!("mend or delete {} first", file.display()))?;
        let shown = file.display();
        ensure!(receipt.version <= VERSION, "{shown} is from a later release; upgrade {NAME}");
        Ok(receipt)
    }

    /// Stores it, or deletes it once it lists nothing. Folders of ours go as they become empty.
    pub(super) fn save(&mut self) -> Result<()> {
        let file = Self::file()?;
        self.places.retain(|_, folders| !folders.is_empty());
        if self.entries.is_empty() && self.places.is_empty() {
            if file.exists() {
                fs::remove_file(&file)
                    .with_context(|| format!("cannot remove {}", file.display()))?;
            }
            self.remove_empty_folders();
            return Ok(());
        }
        self.remove_empty_folders();
        self.note_folders_for(&file);
        self.version = VERSION;
        write_as(&file, &format!("{}\n", serde_json::to_string_pretty(self)?), Owner::Us)
    }

    /// Call it before `file` is written.
    pub(super) fn note_folders_for(&mut self, file: &Path) {
        let missing = file.ancestors().skip(1).take_while(|it| it.symlink_metadata().is_err());
        self.folders.extend(missing.map(Path::to_owned));
    }

    fn remove_empty_folders(&mut self) {
        // A folder sorts before those in it.
        self.folders.sort_unstable_by(|a, b| b.cmp(a));
        self.folders.dedup();
        self.folders.retain(|folder| fs::remove_dir(folder).is_err() && folder.exists());
    }
}

impl Leftovers {
    /// What turns `stripped` into `original`; none if they are the same.
    pub fn between(stripped: &str, original: &str) -> Option<Self> {
        (stripped != original).then(|| {
            let [old, new] = [stripped, original].map(|text| text.chars().collect::<Vec<_>>());
            let steps = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
            let splices = steps.iter().filter(|step| step.tag() != DiffTag::Equal).map(|step| {
                let place = step.old_range();
                (place.start, place.end, new[step.new_range()].iter().collect())
            });
            Self { digest: digest(stripped), splices: splices.collect() }
        })
    }

    /// None if the file has been changed since, so that they have no place in it.
    pub fn put_back(&self, stripped: &str) -> Option<String> {
        (self.digest == digest(stripped)).then_some(())?;
        let old: Vec<_> = stripped.chars().collect();
        let (mut text, mut done) = (String::new(), 0);
        for (start, end, inserted) in &self.splices {
            text.extend(old.get(done..*start)?);
            text += inserted;
            done = *end;
        }
        text.extend(old.get(done..)?);
        Some(text)
    }
}

fn digest(text: &str) -> String {
    format!("{:016x}", xxh3_64(text.as_bytes()))
}
