//! Merges a memory that a worktree kept for itself into the repository's.
//!
//! Each file is deleted only once its content is in its new place, and content that is already
//! there is not added again. So a merge that is cut short can be made again.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::error::{Error, Result};
use crate::hash::sha256;
use crate::store::{Durability, Store, View, Worktree};
use crate::wit::types::Timestamp;
use crate::{links, path, text};

/// What to do when both memories have a file of one name.
#[derive(Clone, Copy)]
enum Clash {
    /// Keep the second under another name.
    KeepBoth,
    /// Put the second in `superseded/`, as its name says which it is.
    KeepFirst,
    /// Add the lines that the first lacks.
    JoinLines,
    /// Add all of it, as it is a series of records in which one may well repeat.
    Append,
    /// Add the keys and the list entries that the first lacks.
    JoinJson,
}

/// How the names of shared data start. Caches and markers are left behind.
const DATA: [(&str, Clash); 14] = [
    ("lessons/", Clash::KeepBoth),
    ("decisions/", Clash::KeepFirst),
    ("transcripts/", Clash::KeepBoth),
    ("set-aside/", Clash::KeepBoth),
    ("superseded/", Clash::KeepBoth),
    ("recaps/", Clash::JoinLines),
    ("digests/", Clash::JoinLines),
    ("log/", Clash::JoinLines),
    ("metrics.", Clash::JoinLines),
    ("hook-failures.", Clash::JoinLines),
    ("hook-latency.", Clash::JoinLines),
    ("sessions/", Clash::Append),
    ("decisions.json", Clash::JoinJson),
    ("fleet-ledger.json", Clash::JoinJson),
];

/// A file that cannot be merged stays where it is, and the others still go.
pub fn absorb(store: &dyn Store, worktree: &Worktree, now: Timestamp) -> Result<()> {
    let apart = View::inside(store, worktree.clone());
    let mut faults = Vec::new();
    for name in apart.all_files(&mut faults).iter().filter(|name| !name.ends_with(".tmp")) {
        if let Some((_, clash)) = DATA.iter().find(|(start, _)| name.starts_with(start)) {
            faults.extend(take(store, worktree, &worktree.file(name), name, *clash).err());
        }
    }
    faults.extend(links::absorb(store, &apart, now).err());
    faults.into_iter().next().map_or(Ok(()), Err)
}

/// Moves the worktree's file `from` to `name`.
fn take(
    store: &dyn Store,
    worktree: &Worktree,
    from: &str,
    name: &str,
    clash: Clash,
) -> Result<()> {
    let Some(kept) = store.read(name)? else { return store.rename(from, name).map(drop) };
    let new = store.read(from)?.unwrap_or_default();
    // An earlier worktree of this name may have taken the other place too.
    let put_aside = |other: String| take(store, worktree, from, &other, Clash::KeepBoth);
    match clash {
        _ if new == kept => {}
        Clash::KeepBoth => return put_aside(second_name(name, worktree)),
        Clash::KeepFirst => return put_aside(format!("superseded/{}/{name}", worktree.name())),
        Clash::JoinLines => {
            let known: BTreeSet<_> = lines(&kept).collect();
            // A line at a time, since hooks may be adding theirs.
            for line in lines(&new).filter(|line| !known.contains(line)) {
                store.append(name, &[b"\n", line, b"\n"].concat())?;
            }
        }
        Clash::Append if memchr::memmem::find(&kept, &new).is_some() => {}
        Clash::Append => store.append(name, &new)?,
        Clash::JoinJson => {
            let (mut joined, new) = (json(name, &kept)?, json(from, &new)?);
            if joined["version"] != new["version"] {
                return Err(Error::Storage(format!("{from}: its version differs from {name}'s")));
            }
            join(&mut joined, new);
            store.replace(name, format!("{joined:#}").as_bytes(), Durability::Synced)?;
        }
    }
    store.remove(from)
}

/// The mark goes before all the endings, so that a transcript and its entry stay a pair.
fn second_name(name: &str, worktree: &Worktree) -> String {
    let start = name.len() - path::file_name(name).len();
    let end = name[start..].find('.').map_or(name.len(), |dot| start + dot);
    format!("{}-{}{}", &name[..end], &sha256(worktree.name())[..6], &name[end..])
}

fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split(|&byte| byte == b'\n').filter(|line| !line.is_empty())
}

fn json(name: &str, bytes: &[u8]) -> Result<Value> {
    serde_json::from_str(&text::decode(bytes))
        .map_err(|cause| Error::Storage(format!("{name}: {cause}")))
}

fn join(kept: &mut Value, new: Value) {
    match (kept, new) {
        (Value::Object(kept), Value::Object(new)) => {
            for (key, value) in new {
                match kept.get_mut(&key) {
                    Some(known) => join(known, value),
                    None => drop(kept.insert(key, value)),
                }
            }
        }
        (Value::Array(kept), Value::Array(new)) => {
            let known: BTreeSet<_> = kept.iter().map(Value::to_string).collect();
            kept.extend(new.into_iter().filter(|entry| !known.contains(&entry.to_string())));
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::MemoryStore;

    const FILES: [(&str, &str, &str); 6] = [
        ("lessons/same.md", "Use bun", "Use bun"),
        ("lessons/other.md", "Use bun", "Use npm"),
        ("recaps/s.jsonl", "a\nb\n", "b\nc"),
        ("sessions/s.v1.marks", "11111111", "22222222"),
        (
            "decisions.json",
            r#"{"version":1,"decisions":[1]}"#,
            r#"{"version":1,"decisions":[1,2]}"#,
        ),
        ("index/manifest", "main's", "its own"),
    ];

    fn two_memories() -> (MemoryStore, Worktree) {
        let (store, worktree) = (MemoryStore::default(), Worktree::named("x").unwrap());
        for (name, shared, apart) in FILES {
            store.append(name, shared.as_bytes()).unwrap();
            store.append(&worktree.file(name), apart.as_bytes()).unwrap();
        }
        store.append(&worktree.file("lessons/new.md"), b"Use uv").unwrap();
        (store, worktree)
    }

    fn contents(store: &MemoryStore) -> Vec<(String, String)> {
        let mut names = store.all_files(&mut Vec::new());
        names.sort();
        let text = |name: &str| String::from_utf8(store.read(name).unwrap().unwrap()).unwrap();
        names.into_iter().map(|name| (text(&name).replace([' ', '\n'], ""), name)).collect()
    }

    #[test]
    fn nothing_of_either_memory_is_lost_wherever_the_disk_fills_up() {
        let expected = [
            (r#"{"version":1,"decisions":[1,2]}"#, "decisions.json"),
            ("main's", "index/manifest"),
            ("Useuv", "lessons/new.md"),
            ("Usenpm", "lessons/other-2d7116.md"),
            ("Usebun", "lessons/other.md"),
            ("Usebun", "lessons/same.md"),
            ("abc", "recaps/s.jsonl"),
            ("1111111122222222", "sessions/s.v1.marks"),
            ("itsown", "worktrees/x/index/manifest"),
        ];
        for writes in 0..8 {
            let (store, worktree) = two_memories();
            store.writes_left.set(Some(writes));
            assert_eq!(absorb(&store, &worktree, 0.0).is_ok(), writes >= 5, "{writes}");
            store.writes_left.set(None);
            absorb(&store, &worktree, 0.0).unwrap();
            assert_eq!(contents(&store), expected.map(|(text, name)| (text.into(), name.into())));
        }
    }

    #[test]
    fn a_later_worktree_of_the_same_name_replaces_nothing() {
        for name in ["lessons/a.md", "decisions/a.json"] {
            let (store, worktree) = (MemoryStore::default(), Worktree::named("x").unwrap());
            for text in ["1", "2", "3", "3"] {
                store.append(&worktree.file(name), text.as_bytes()).unwrap();
                absorb(&store, &worktree, 0.0).unwrap();
            }
            let mut kept: Vec<_> = contents(&store).into_iter().map(|(text, _)| text).collect();
            kept.sort();
            assert_eq!(kept, ["1", "2", "3"], "{name}");
        }
    }

    #[test]
    fn a_file_of_another_version_stays_and_is_named() {
        let (store, worktree) = two_memories();
        let later = worktree.file("decisions.json");
        store.replace(&later, br#"{"version":2}"#, Durability::Unsynced).unwrap();
        let Err(Error::Storage(cause)) = absorb(&store, &worktree, 0.0) else { panic!() };
        assert!(cause.starts_with(&later) && store.stat(&later).unwrap().is_some());
        assert!(store.stat("lessons/new.md").unwrap().is_some());
    }
}
