//! Changes the users' files, or only finds out what would change, and keeps the receipt.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use neuralmind_runtime::atomic::Owner;

use super::receipt::{Entry, Leftovers};
use super::{Journal, MARK, NAME, Part, Receipt, UserFile, read, write_as};

pub struct Edits {
    /// What was changed, or would be.
    pub changes: Vec<Change>,
    /// What else there is to say.
    pub journal: Journal,
    /// Those that did not keep the other changes from being made.
    pub failures: Vec<anyhow::Error>,
    /// Whom the next changes are for.
    pub owner: &'static str,
    /// Changes outside this folder are left out.
    confined_to: Option<PathBuf>,
    /// In a rehearsal, what the changed files would hold.
    drafts: Option<BTreeMap<PathBuf, Option<String>>>,
    receipt: Receipt,
    _lock: Option<File>,
}

pub struct Change {
    pub verb: Verb,
    /// Such as "the hooks".
    pub what: String,
    pub place: PathBuf,
}

#[derive(Clone, Copy)]
pub enum Verb {
    Install,
    Remove,
}

impl Edits {
    /// Ones that change nothing.
    pub fn rehearsal() -> Result<Self> {
        Ok(Self { drafts: Some(BTreeMap::new()), ..Self::new(None)? })
    }

    /// Ones that are made at once; with a folder, only inside it. There can be one at a time.
    pub fn real(confined_to: Option<&Path>) -> Result<Self> {
        Ok(Self { confined_to: confined_to.map(Path::to_owned), ..Self::new(Receipt::lock())? })
    }

    fn new(lock: Option<File>) -> Result<Self> {
        Ok(Self {
            changes: Vec::new(),
            journal: Journal::default(),
            failures: Vec::new(),
            owner: "",
            confined_to: None,
            drafts: None,
            receipt: Receipt::load()?,
            _lock: lock,
        })
    }

    /// Does `work`, whose failure need not stop what follows.
    pub fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) {
        let Err(cause) = work(self) else { return };
        if !self.failures.iter().any(|known| format!("{known:#}") == format!("{cause:#}")) {
            self.failures.push(cause);
        }
    }

    pub fn is_rehearsal(&self) -> bool {
        self.drafts.is_some()
    }

    /// Leaves something to the user.
    pub fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.journal.notes.contains(&note) {
            self.journal.notes.push(note);
        }
    }

    /// The text of `file` after the changes so far; none if there is no such file.
    pub fn read(&self, file: &UserFile) -> Result<Option<String>> {
        let draft = self.drafts.as_ref().zip(file.real().ok());
        match draft.and_then(|(drafts, real)| drafts.get(&real)) {
            Some(text) => Ok(text.clone()),
            None => read(&file.path),
        }
    }

    /// Whether the receipt lists `part` in `file`.
    pub fn has_added(&self, file: &UserFile, part: &Part) -> bool {
        self.entry_at(file, part).is_some()
    }

    /// Has `edit` put `part` in the text of `file`, or bring it up to date.
    pub fn add(
        &mut self,
        file: &UserFile,
        part: Part,
        what: &str,
        edit: impl FnOnce(&str) -> Result<String>,
    ) -> Result<()> {
        let old = self.read(file)?;
        let before = old.as_deref().unwrap_or_default();
        let after = edit(before).with_context(|| file.mend())?;
        if after == before || self.is_left_out(&file.path) {
            return Ok(());
        }
        let strip = |text| part.remove_from(text).with_context(|| file.mend());
        // What was there of ours, or of the Python NeuralMind's, is not brought back.
        let leftovers =
            Leftovers::between(&strip(&after)?, &strip(before)?).filter(|_| old.is_some());
        // An agent keeps a file's permissions, and puts its credentials among its servers.
        let is_private = old.is_none() && matches!(part, Part::Server(..)) && file.is_own();
        self.store(file, Some(after.clone()), if is_private { Owner::Us } else { Owner::User })?;
        if self.entry_at(file, &part).is_none() {
            let (owner, what, is_new) = (self.owner.to_owned(), what.to_owned(), old.is_none());
            self.receipt.entries.push(Entry {
                owner,
                what,
                file: file.clone(),
                part,
                is_new,
                leftovers,
            });
        }
        self.done(Verb::Install, what, &file.path);
        Ok(())
    }

    /// Writes a file that is wholly ours, unless the user has one there. `text` has the [`MARK`].
    pub fn put(&mut self, path: &Path, what: &str, text: &str) -> Result<()> {
        let file = UserFile::own(path.to_owned());
        if self.read(&file)?.is_some_and(|old| !old.contains(MARK) && !old.trim().is_empty()) {
            self.note(format!("{} is your own, and stays; delete it to get ours", path.display()));
            return Ok(());
        }
        self.add(&file, Part::Whole, what, |_| Ok(text.to_owned()))
    }

    /// Removes `part` from `file`, and the file too if that was made for it and holds nothing else.
    pub fn take_out(&mut self, file: &UserFile, part: &Part, what: &str) -> Result<()> {
        let before = self.read(file)?.unwrap_or_default();
        let stripped = part.remove_from(&before).with_context(|| file.mend())?;
        let listed = self.entry_at(file, part);
        let is_changed = stripped != before;
        if is_changed {
            let entry = listed.map(|at| &self.receipt.entries[at]);
            let is_empty = matches!(stripped.trim_start_matches('\u{feff}').trim(), "" | "{}");
            // Release 0.1.0 kept no receipt.
            let is_new = entry.is_none_or(|entry| entry.is_new) && !file.path.is_symlink();
            let restored = entry.and_then(|it| it.leftovers.as_ref()?.put_back(&stripped));
            let text = (!is_new || !is_empty).then(|| restored.unwrap_or(stripped));
            self.store(file, text, Owner::User)?;
        }
        if let Some(at) = listed {
            self.strike(at);
        }
        match is_changed {
            true => self.done(Verb::Remove, what, &file.path),
            false if listed.is_some() => self.save(),
            false => {}
        }
        Ok(())
    }

    /// Removes all that the receipt lists for the owner, wherever it is.
    pub fn take_out_listed(&mut self) {
        let listed = self.receipt.entries.iter().rev().filter(|entry| entry.owner == self.owner);
        for Entry { file, part, what, .. } in listed.cloned().collect::<Vec<_>>() {
            self.attempt(|edits| edits.take_out(&file, &part, &what));
        }
    }

    /// A change that is no edit of a text, which `act` makes at `place`.
    pub fn act(
        &mut self,
        verb: Verb,
        what: &str,
        place: &Path,
        act: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        if self.is_left_out(place) {
            return Ok(());
        }
        if !self.is_rehearsal() {
            if matches!(verb, Verb::Install) {
                self.receipt.note_folders_for(place);
            }
            act()?;
        }
        self.done(verb, what, place);
        Ok(())
    }

    /// The folders of one `kind` that the receipt lists.
    pub fn places(&self, kind: &str) -> Vec<PathBuf> {
        self.receipt.places.get(kind).into_iter().flatten().cloned().collect()
    }

    /// Has the receipt list `folder` for `uninstall` to visit, or no longer.
    pub fn list_place(&mut self, kind: &str, folder: &Path, is_listed: bool) {
        let folders = self.receipt.places.entry(kind.to_owned()).or_default();
        let is_changed = match is_listed {
            true => folders.insert(folder.to_owned()),
            false => folders.remove(folder),
        };
        if is_changed {
            self.save();
        }
    }

    fn entry_at(&self, file: &UserFile, part: &Part) -> Option<usize> {
        self.receipt.entries.iter().position(|it| it.part == *part && it.file.is_same_as(file))
    }

    /// A later part of the same file inherits the duty to delete it.
    fn strike(&mut self, at: usize) {
        let gone = self.receipt.entries.remove(at);
        let heir = self.receipt.entries.iter_mut().find(|entry| entry.file.is_same_as(&gone.file));
        heir.into_iter().for_each(|heir| heir.is_new |= gone.is_new);
    }

    fn is_left_out(&self, place: &Path) -> bool {
        self.confined_to.as_ref().is_some_and(|folder| !place.starts_with(folder))
    }

    fn store(&mut self, file: &UserFile, text: Option<String>, owner: Owner) -> Result<()> {
        file.check_writable()?;
        let real = file.real()?;
        match (&mut self.drafts, text) {
            (Some(drafts), text) => drop(drafts.insert(real, text)),
            (None, Some(text)) => {
                self.receipt.note_folders_for(&real);
                write_as(&real, &text, owner)?;
            }
            (None, None) => {
                fs::remove_file(&real)
                    .with_context(|| format!("cannot remove {}", file.path.display()))?;
                // A folder with our name is ours even without a receipt, if it is empty.
                let is_ours = |folder: &&Path| {
                    folder.iter().rev().take(2).any(|name| name == NAME) && file.is_own()
                };
                let _ = real.ancestors().skip(1).take_while(is_ours).try_for_each(fs::remove_dir);
            }
        }
        Ok(())
    }

    fn done(&mut self, verb: Verb, what: &str, place: &Path) {
        self.changes.push(Change { verb, what: what.to_owned(), place: place.to_owned() });
        self.save();
    }

    /// After each change, so that a run which is interrupted can still be undone.
    fn save(&mut self) {
        // The receipt is itself outside any project.
        if self.is_rehearsal() || self.confined_to.is_some() {
            return;
        }
        if let Err(cause) = self.receipt.save() {
            self.note(format!("`uninstall` may miss some of this: {cause:#}"));
        }
    }
}

impl Change {
    /// As something that is still to do.
    pub fn planned(&self) -> String {
        self.sentence(["Install", "Remove"])
    }

    pub fn made(&self) -> String {
        self.sentence(["Installed", "Removed"])
    }

    fn sentence(&self, [install, remove]: [&str; 2]) -> String {
        let Self { what, place, .. } = self;
        match self.verb {
            Verb::Install => format!("{install} {what} in {}", place.display()),
            Verb::Remove => format!("{remove} {what} from {}", place.display()),
        }
    }
}
