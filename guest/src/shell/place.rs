//! A path as a command line reaches it, from a folder that is not known.

#[derive(Clone, Default)]
pub struct Place {
    /// `/`, `~/` or a drive. Empty for a path from the folder where the line started.
    root: String,
    /// How many folders it goes up, before it goes down through `names`.
    ups: usize,
    names: Vec<String>,
}

impl Place {
    /// Bounds the work for a line of many `cd`s.
    const MAX_NAMES: usize = 64;

    /// Where `path` leads from `folder`, if that can be told.
    pub fn reach(folder: Option<&Self>, path: &str) -> Option<Self> {
        let mut parts = path.split(['/', '\\']).peekable();
        let is_root = |it: &&str| matches!(it.as_bytes(), b"" | b"~" | [_, b':']);
        let mut place = match parts.next_if(is_root) {
            _ if path.is_empty() => return None,
            Some(root) => Self { root: format!("{root}/"), ..Self::default() },
            None => folder?.clone(),
        };
        for part in parts {
            match part {
                "" | "." => {}
                ".." => place.ups += usize::from(place.names.pop().is_none()),
                name => place.names.push(name.into()),
            }
        }
        (place.ups + place.names.len() <= Self::MAX_NAMES).then_some(place)
    }

    /// Whether it can be the absolute path `folder`.
    pub fn may_be(&self, folder: &str) -> bool {
        let mut names = folder.rsplit(['/', '\\']).filter(|name| !name.is_empty());
        self.names.iter().rev().all(|name| names.next() == Some(name))
    }

    /// The way here from `other`. None if it leads through a folder that `other` has left, and whose
    /// name is therefore lost.
    pub fn seen_from(&self, other: Option<&Self>) -> Option<Self> {
        if !self.root.is_empty() {
            return Some(self.clone());
        }
        let other = other.filter(|other| other.root.is_empty())?;
        let further = self.ups.checked_sub(other.ups)?;
        let pairs = self.names.iter().zip(&other.names);
        let shared = pairs.take_while(|(one, other)| further == 0 && one == other).count();
        let ups = other.names.len() - shared + further;
        Some(Self { root: String::new(), ups, names: self.names[shared..].to_vec() })
    }

    pub fn spelled(&self) -> String {
        format!("{}{}{}", self.root, "../".repeat(self.ups), self.names.join("/"))
    }
}
