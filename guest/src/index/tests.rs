use std::collections::BTreeMap;

use super::testing::{build, build_script, document, listing};
use super::*;
use crate::error::Error;
use crate::role::Role;
use crate::store::{Durability, MemoryStore};
use crate::wit::recall::Changes;
use crate::wit::types::Document;

fn random_document(random: &mut fastrand::Rng, path: &str, words: usize) -> Document {
    let body: Vec<_> = (0..words).map(|_| format!("word{}", random.u32(..40_000))).collect();
    let text = format!(
        "import m{}\ndef f{}\n  common {}",
        random.u32(..40),
        random.u32(..30),
        body.join(" ")
    );
    document(path, &text)
}

impl Index {
    /// The files that `path` is most strongly tied to, each with the strength.
    fn dependencies(&self, path: &str) -> Result<Vec<(String, f32)>> {
        let Some(id) = self.id_of(path)? else { return Ok(Vec::new()) };
        let edges = self.dependencies_of(id)?;
        edges.iter().map(|edge| Ok((self.path_of(edge.to)?, edge.strength()))).collect()
    }
}

/// All that a reader can learn about the names that `random_document` uses.
fn contents(index: &Index) -> Vec<String> {
    let mut facts = index.mentioning("common").unwrap();
    for n in 0..40 {
        let definers = index.definers(&format!("f{n}")).unwrap();
        facts.extend(definers.iter().map(|file| format!("{} {:?}", file.path, file.symbols)));
        facts.push(format!("{:?}", index.dependencies(&format!("m{n}.py")).unwrap()));
        facts.push(format!("{:?}", index.mentioning(&format!("word{n}")).unwrap()));
    }
    facts
}

#[test]
fn updates_give_what_a_clean_build_gives() {
    // The larger project keeps its base, and has keys with several runs.
    for (files, words, most_segments) in [(30, 5, 1), (1_500, 250, 2)] {
        let mut random = fastrand::Rng::with_seed(files);
        let store = MemoryStore::default();
        let mut project = BTreeMap::new();
        let mut segments = 0;
        for round in 0..5 {
            let mut changed = BTreeMap::new();
            for n in 0..if round == 0 { files } else { 6 } {
                let path = format!("m{}.py", if round == 0 { n } else { random.u64(..40) });
                changed.insert(path.clone(), random_document(&mut random, &path, words));
            }
            project.remove(&format!("m{}.py", random.u32(..40)));
            project.extend(changed.clone());
            let changed: Vec<_> = changed.into_values().collect();
            let batches: Vec<_> =
                changed.chunks(4).map(|batch| add(&store, batch).unwrap()).collect();
            commit(&store, &batches, listing(&project.values().cloned().collect::<Vec<_>>()), 0.0)
                .unwrap();
            segments = segments.max(store.list("index").unwrap().len() - 1);
        }
        let (clean, documents) =
            (MemoryStore::default(), project.into_values().collect::<Vec<_>>());
        commit(&clean, &[add(&clean, &documents).unwrap()], listing(&documents), 0.0).unwrap();
        assert_eq!(
            contents(&Index::open(&store).unwrap()),
            contents(&Index::open(&clean).unwrap())
        );
        assert_eq!(super::files(&store), super::files(&clean));
        assert_eq!(segments, most_segments);
    }
}

#[test]
fn changes_hide_what_they_replace_and_keep_its_links() {
    let store = MemoryStore::default();
    build(&store, &[("a.py", "import b\ndef old"), ("b.py", "def kept"), ("c.py", "def gone")]);
    let mut index = Index::open(&store).unwrap();
    index
        .apply(&Changes {
            documents: vec![document("a.py", "\n\ndef new")],
            removed: vec!["c.py".into()],
        })
        .unwrap();
    assert!(index.definers("old").unwrap().is_empty() && !index.contains("c.py").unwrap());
    assert_eq!(index.definers("new").unwrap()[0].symbols[0].line, 3);
    assert_eq!(index.dependencies("b.py").unwrap()[0].0, "a.py");
}

#[test]
fn a_script_that_is_edited_stays_source() {
    let store = MemoryStore::default();
    build_script(&store, "bin/deploy");
    let mut index = Index::open(&store).unwrap();
    let documents = ["bin/deploy", "bin/unknown"].map(|path| document(path, "def new")).into();
    index.apply(&Changes { documents, removed: Vec::new() }).unwrap();
    let role = |path| index.traits(index.id_of(path).unwrap().unwrap()).role();
    assert_eq!(["bin/deploy", "bin/unknown"].map(role), [Role::Source, Role::Other].map(Some));
}

#[test]
fn any_damaged_byte_is_reported_or_harmless() {
    let store = MemoryStore::default();
    build(&store, &[("a.py", "import b\ndef alpha"), ("b.py", "def beta")]);
    let read = || {
        let index = Index::open(&store)?;
        Ok((
            index.definers("alpha")?.pop().map(|file| file.symbols),
            index.dependencies("a.py")?,
            files(&store)?,
        ))
    };
    let whole: Result<_> = read();
    for entry in store.list("index").unwrap() {
        let name = format!("index/{}", entry.name);
        let bytes = store.read(&name).unwrap().unwrap();
        for at in 0..bytes.len() {
            let mut flipped = bytes.clone();
            flipped[at] ^= 0x55;
            for damaged in [&flipped[..], &bytes[..at]] {
                store.replace(&name, damaged, Durability::Unsynced).unwrap();
                let outcome = read();
                assert!(
                    outcome == whole || matches!(outcome, Err(Error::Damaged(_))),
                    "{name} at {at}"
                );
            }
        }
        store.replace(&name, &bytes, Durability::Unsynced).unwrap();
    }
}

#[test]
fn a_full_disk_leaves_the_old_index() {
    for writes in 0..3 {
        let store = MemoryStore::default();
        build(&store, &[("a.py", "def alpha")]);
        store.writes_left.set(Some(writes));
        let documents = [document("a.py", "def alpha"), document("b.py", "def beta")];
        let outcome = add(&store, &documents[1..])
            .and_then(|batch| commit(&store, &[batch], listing(&documents), 0.0));
        assert_eq!(outcome, Err(Error::StorageFull));
        assert_eq!(Index::open(&store).unwrap().definers("alpha").unwrap().len(), 1);
    }
}

#[test]
fn a_commit_refuses_files_that_were_not_added() {
    let outcome = commit(&MemoryStore::default(), &[], listing(&[document("a.py", "")]), 0.0);
    assert!(matches!(outcome, Err(Error::InvalidInput(why)) if why.contains("a.py")));
}
