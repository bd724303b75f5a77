//! Sorts a log's entries into turns, and scores each as `bench/scores.py` scores a real one.

use std::mem;

use neuralmind_common::figures::tokens;
use rustc_hash::FxHashMap;

use super::entry::{self, Before, Entry, Given, Named, Occasion, Touch};
use crate::error::Result;
use crate::recall::Silence;
use crate::store::Store;
use crate::wit::log::Figures;
use crate::wit::types::Timestamp;

/// A needed file counts as named if it is among so many.
const LEADING: usize = 5;

pub struct Block {
    pub time: Timestamp,
    pub occasion: Occasion,
    pub given: Given,
}

impl Block {
    pub fn tokens(&self) -> u32 {
        tokens(self.given.chars as usize) as u32
    }
}

/// From one prompt to the next.
#[derive(Default)]
pub struct Turn {
    pub time: Timestamp,
    pub last_active: Timestamp,
    pub sender: Option<String>,
    /// Its prompt's is among them even if it is empty.
    pub blocks: Vec<Block>,
    /// Each file once, as it stood when the turn first touched it.
    pub touches: Vec<Touch>,
    places: FxHashMap<String, usize>,
}

/// The turns of the log `id`, oldest first. A recap that nothing followed reached no model, and is in none.
pub fn read(store: &dyn Store, id: &str) -> Result<Vec<Turn>> {
    let (mut turns, mut recaps) = (Vec::<Turn>::new(), Vec::new());
    for (time, entry) in entry::read(store, id)? {
        let (occasion, sender) = match &entry {
            Entry::Block { occasion, sender, .. } => (Some(*occasion), sender.clone()),
            Entry::Touch(_) => (None, None),
        };
        if occasion == Some(Occasion::Prompt)
            || turns.is_empty() && occasion != Some(Occasion::Recap)
        {
            turns.push(Turn { time, sender, blocks: mem::take(&mut recaps), ..Turn::default() });
        }
        match (entry, turns.last_mut()) {
            (Entry::Block { occasion: occasion @ Occasion::Recap, given, .. }, _) => {
                recaps.push(Block { time, occasion, given });
            }
            (entry, Some(turn)) => turn.add(time, entry),
            (_, None) => {}
        }
    }
    Ok(turns)
}

impl Turn {
    fn add(&mut self, time: Timestamp, entry: Entry) {
        self.last_active = self.last_active.max(time);
        match entry {
            Entry::Block { occasion, given, .. } => {
                self.blocks.push(Block { time, occasion, given })
            }
            Entry::Touch(touch) => match self.places.get(&touch.path) {
                Some(&at) => self.touches[at].is_edit |= touch.is_edit,
                None => {
                    self.places.insert(touch.path.clone(), self.touches.len());
                    self.touches.push(touch);
                }
            },
        }
    }

    fn answer(&self) -> Option<&Given> {
        self.blocks.iter().find(|it| it.occasion == Occasion::Prompt).map(|it| &it.given)
    }

    /// What recall named for its prompt.
    pub fn named(&self) -> &[Named] {
        self.answer().map_or(&[], |given| &given.files)
    }

    /// The code of the reason why that is nothing.
    pub fn silence(&self) -> Option<&str> {
        self.answer().map_or(Some(Silence::Untyped.code()), |given| given.silence.as_deref())
    }

    pub fn is_typed(&self) -> bool {
        let silence = self.silence().and_then(Silence::from_code);
        !matches!(silence, Some(Silence::Untyped | Silence::Scheduled))
    }

    pub fn touch_of(&self, path: &str) -> Option<&Touch> {
        self.places.get(path).map(|&at| &self.touches[at])
    }

    pub fn figures(&self) -> Figures {
        let tokens = self.blocks.iter().map(Block::tokens).fold(0, u32::saturating_add);
        if !self.is_typed() {
            return Figures { tokens, ..Figures::NONE };
        }
        let (named, is_idle) = (self.named(), self.touches.is_empty());
        let is_needed = |touch: &Touch| touch.is_edit && touch.before == Before::Unopened;
        let is_used = |file: &Named| !file.was_open && self.touch_of(&file.path).is_some();
        let mut leading = named.iter().take(LEADING).filter_map(|file| self.touch_of(&file.path));
        Figures {
            turns: 1,
            blocks: (!named.is_empty()).into(),
            useful_blocks: named.iter().any(is_used).into(),
            turns_needing_file: self.touches.iter().any(is_needed).into(),
            turns_named_needed: leading.any(is_needed).into(),
            idle_turns: is_idle.into(),
            quiet_turns: (is_idle && named.is_empty()).into(),
            tokens,
        }
    }
}
