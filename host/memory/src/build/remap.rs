//! Has files parsed again when the project's `languages` setting changes for their extension.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use neuralmind_runtime::Project;
use neuralmind_runtime::wit::index::File;
use neuralmind_scan::LanguageMap;

/// The name of the language that the index has each mapped extension in.
const FILE: &str = "walk.languages.v1.json";

type Names = BTreeMap<String, String>;

/// How the setting differs from the one that the index was built with.
pub struct Remap {
    wanted: Names,
    changed: BTreeSet<String>,
}

impl Remap {
    /// Compares them. Until [`finish`](Self::finish), the changed extensions are stored as in no
    /// language, since a build that is killed may or may not have committed.
    pub fn begin(project: &Project, map: &LanguageMap) -> Result<Self> {
        let stored = project.read_state(FILE).and_then(|text| serde_json::from_str(&text).ok());
        let mut stored: Names = stored.unwrap_or_default();
        let wanted: Names = map.entries().map(|(end, name)| (end.into(), name.into())).collect();
        let all = stored.keys().chain(wanted.keys());
        let changed: BTreeSet<_> =
            all.filter(|&end| stored.get(end) != wanted.get(end)).cloned().collect();
        if !changed.is_empty() {
            stored.extend(changed.iter().map(|end| (end.clone(), String::new())));
            project.write_state(FILE, &serde_json::to_string(&stored)?)?;
        }
        Ok(Self { wanted, changed })
    }

    /// Makes each affected file of `known` look changed, and gives the digests that they had.
    pub fn outdate(&self, known: &mut [File]) -> HashMap<String, u64> {
        let is_affected = |file: &&mut File| {
            !self.changed.is_empty()
                && LanguageMap::endings(&file.path).any(|end| self.changed.contains(&end))
        };
        let outdate = |file: &mut File| {
            (file.modified, file.digest) = (u64::MAX, !file.digest);
            (file.path.clone(), !file.digest)
        };
        known.iter_mut().filter(is_affected).map(outdate).collect()
    }

    /// Records that the index is in the wanted languages.
    pub fn finish(self, project: &Project) -> Result<()> {
        if self.changed.is_empty() {
            return Ok(());
        }
        project.write_state(FILE, &serde_json::to_string(&self.wanted)?)
    }
}
