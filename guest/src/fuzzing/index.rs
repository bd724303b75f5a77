//! The files of blocks: the index's manifest and segments, and the lessons' index.

use std::sync::LazyLock;

use super::Target;
use super::damage::{Parts, Question, Subject, shown};
use super::project::{self, DOCUMENTS, NOW, QUESTION, UPLOADER};
use crate::error::{Error, Result};
use crate::index::testing::{document, listing};
use crate::index::{self, Index};
use crate::store::MemoryStore;
use crate::testing::request;
use crate::{impact, lessons, navigate};

pub const TARGET: Target = Target { name: "index", modules: "", seeds: || SUBJECT.seeds(), check };

static SUBJECT: LazyLock<Subject> =
    LazyLock::new(|| Subject::new(|name| name.contains("index"), Parts::of_blocks, QUESTIONS));

const QUESTIONS: &[Question] = &[
    look_up,
    update,
    |store| shown(project::ask(store, QUESTION, &[]).map(|(findings, _)| findings)),
    |store| {
        let changed = [document(UPLOADER, "def retry_upload():\n  again")];
        shown(project::ask(store, "fix shop/uploader.py:2 upload", &changed).map(|it| it.0))
    },
    |store| shown(impact::among(store, "send_bytes", &DOCUMENTS[..2])),
    |store| navigate::wakeup(store, &request("next", NOW), "shop", None),
    |store| shown(lessons::block(store, "npm install", NOW, 4_000)),
    |store| {
        project::put(store, "lessons/new.md", b"pin npm");
        lessons::freshness(store, NOW);
        lessons::sync(store, NOW, u32::MAX)?;
        shown(lessons::block(store, "npm install", NOW, 4_000))
    },
];

fn check(input: &[u8]) {
    let Some(outcome) = SUBJECT.damage(input) else { return };
    assert!(outcome.is_answer_or_damaged(), "{:?}", outcome.answer);
    // The lessons' readers do without a damaged index, and may then say less.
    if !outcome.is_mended && outcome.file.starts_with("index/") {
        let is_reported = matches!(outcome.answer, Err(Error::Damaged(_)));
        assert!(outcome.is_right || is_reported, "damage went unseen: {:?}", outcome.answer);
    }
    let written: usize = project::files(&outcome.store).iter().map(|file| file.1.len()).sum();
    assert!(written < 100_000, "a small project grew to {written} bytes");
}

fn look_up(store: &MemoryStore) -> Result<String> {
    let index = Index::open(store)?;
    let definers = index.definers("retry_upload")?;
    let symbols: Vec<_> = definers.into_iter().map(|file| (file.path, file.symbols)).collect();
    let files = (index.mentioning("upload")?, index.most_used(3)?, index::files(store)?);
    // The summary has the files' sizes, which harmless damage may change.
    shown(Ok((symbols, files, index.summary().files)))
}

/// Changes one file, which merges the stored segment with a new one.
fn update(store: &MemoryStore) -> Result<String> {
    let mut documents = DOCUMENTS.clone();
    documents[3] = document(&documents[3].path, "def upload_coupon");
    let batch = index::add(store, &documents[3..4])?;
    index::commit(store, &[batch], listing(&documents), NOW)?;
    look_up(store)
}
