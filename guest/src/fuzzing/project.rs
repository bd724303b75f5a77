//! A small project with every kind of stored file, and a whole turn in it.

use std::sync::LazyLock;

use crate::error::Result;
use crate::index::testing::document;
use crate::recall::Wanted;
use crate::recap::Beginning;
use crate::store::{Durability, MemoryStore, Store};
use crate::testing::{commit, request, whole};
use crate::turn::Turn;
use crate::wit::bundles::Bundle;
use crate::wit::history::Difference;
use crate::wit::lessons::Draft;
use crate::wit::recall::{Changes, Findings, Source};
use crate::wit::synapses::Layer;
use crate::wit::turn::{Activity, Reply, StartKind};
use crate::wit::types::{Document, Timestamp};
use crate::{bundles, commits, index, journal, lessons, links, upkeep};

pub const NOW: Timestamp = 1_800_000_000.0;
/// Little enough that some answers must be cut to fit.
pub const ANSWER_CHARS: usize = 600;
pub const SESSION: &str = "today";
pub const UPLOADER: &str = "shop/uploader.py";
pub const TRANSPORT: &str = "shop/transport.py";
pub const QUESTION: &str = "why does `retry_upload` say \"the peer hung up early\" under npm?";

const FILES: &[(&str, &str)] = &[
    (
        UPLOADER,
        "import shop.transport\ndef retry_upload():\n  retry the upload with backoff\n\
         call send_bytes\ndef upload_size():\n  bytes of the upload",
    ),
    (TRANSPORT, "def send_bytes():\n  raise Error('the peer hung up early')"),
    ("shop/invoice/__init__.py", "def total():\n  sum of lines\ndef Ledger():\n  keeps invoices"),
    ("app/(shop)/Checkout.kt", "fun applyCoupon() = discount the basket by the coupon"),
    ("tests/test_uploader.py", "import shop.uploader\ndef test_retry():\ncall retry_upload"),
    ("docs/release notes.md", "def Coupons\n  a coupon gives the basket a discount"),
    ("docs/设计.md", "def 上传\n  重试放在上传器 re\u{301}sume\u{301}"),
    ("CHANGES.rst", "1.0: first release"),
];

/// Enough for a word of theirs to have its postings outside its bucket.
const FILLERS: usize = 16;

pub static DOCUMENTS: LazyLock<Vec<Document>> = LazyLock::new(|| {
    let filler = |n| {
        let words: String = (0..12).map(|word| format!(" w{n}x{word}")).collect();
        document(&format!("lib/part{n}.py"), &format!("def part{n}():\n  upload{words}"))
    };
    FILES.iter().map(|(path, text)| document(path, text)).chain((0..FILLERS).map(filler)).collect()
});

/// The name and the bytes of each stored file.
pub static STORED: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| files(&worked_in()));

/// A copy of the project's store.
pub fn store() -> MemoryStore {
    let store = MemoryStore::default();
    store.now.set(NOW - 100.0);
    STORED.iter().for_each(|(name, bytes)| put(&store, name, bytes));
    store.now.set(NOW);
    store
}

pub fn put(store: &MemoryStore, name: &str, bytes: &[u8]) {
    store.replace(name, bytes, Durability::Unsynced).unwrap();
}

pub fn files(store: &MemoryStore) -> Vec<(String, Vec<u8>)> {
    let mut names = store.all_files(&mut Vec::new());
    names.sort();
    names.into_iter().map(|name| (name.clone(), store.read(&name).unwrap().unwrap())).collect()
}

pub fn history() -> Difference {
    let decision = "Retry uploads\n\nDecision: `retry_upload` backs off\nSubjects: uploads";
    whole(vec![
        commit(1, "Send bytes", &["shop/sender.py", TRANSPORT]),
        commit(2, "Name the uploader", &["shop/sender.py>shop/uploader.py", TRANSPORT]),
        commit(3, decision, &[UPLOADER, TRANSPORT, "tests/test_uploader.py"]),
        commit(4, "Total the invoice", &["shop/invoice/__init__.py", "CHANGES.rst"]),
    ])
}

pub fn publish(store: &MemoryStore, earlier: Option<&str>) -> Result<Bundle> {
    let tracked = DOCUMENTS.iter().map(|it| it.path.clone()).collect();
    bundles::publish(store, earlier, tracked, vec!["shop/sender.py".into()], NOW)
}

pub fn turn() -> Turn {
    Turn::new(request(SESSION, NOW))
}

/// Serves a prompt in the host's order of calls. Gives what a question would get too.
pub fn ask(store: &MemoryStore, message: &str, changed: &[Document]) -> Result<(Findings, Reply)> {
    let source = |path: &String| {
        let found = changed.iter().chain(&*DOCUMENTS).find(|it| it.path == *path)?;
        Some(Source { path: path.clone(), text: found.text.clone() })
    };
    let mut turn = turn();
    turn.lend(turn.leads(store, message)?.iter().filter_map(source).collect());
    let changes = Changes { documents: changed.to_vec(), removed: Vec::new() };
    let ranking = turn.rank(store, message, &changes, &Wanted { limit: 8, roles: &[] })?;
    let named = ranking.matches.iter().chain(&ranking.connected);
    let sources: Vec<_> = named.filter_map(|file| source(&file.path)).collect();
    let findings = turn.answer(message, ranking.clone(), sources.clone(), ANSWER_CHARS);
    Ok((findings, turn.prompt(store, message, ranking, sources)))
}

fn worked_in() -> MemoryStore {
    let store = MemoryStore::default();
    store.now.set(NOW - 100.0);
    let batch = index::add(&store, &DOCUMENTS).unwrap();
    index::commit(&store, &[batch], index::testing::listing(&DOCUMENTS), NOW).unwrap();
    upkeep::update(&store, &history()).unwrap();
    commits::uncommitted::set(&store, &[TRANSPORT.into()]).unwrap();
    let [title, key_insight, category, body] = ["use bun not npm", "", "", ""].map(String::from);
    let draft = Draft { title, key_insight, category, tags: Vec::new(), body };
    lessons::add(&store, &draft, false, NOW).unwrap();

    let work = |prompt, paths: [&str; 2]| {
        ask(&store, prompt, &[]).unwrap();
        for path in paths {
            assert_eq!(turn().observe(&store, &Activity::Edit(path.into())).faults, []);
        }
    };
    work("retry the upload", [UPLOADER, TRANSPORT]);
    links::compact(&store, true, NOW).unwrap();
    let learned = links::dump(&store, Layer::Personal, NOW).unwrap();
    links::merge(&store, Layer::Shared, &learned, &[], NOW).unwrap();
    // A file that the session has open would get no excerpt.
    turn().start(&store, Beginning::As(StartKind::Compacted));
    work("update the changelog", ["CHANGES.rst", "lib/part0.py"]);
    let work = r#"{"id":"old","prompts":["retry the upload"],"files":[["a.py",true]]}"#;
    let fields = ["1799999000", "old", "", "work", "main", "", "0000000 ", work];
    put(&store, "digests/2976.v1", journal::record(&fields).as_bytes());
    let fields = ["old", "", "1799998000", "1799999000", r#"{"1799997300":[2,1,1,1,0,1,1,90]}"#];
    put(&store, "log/figures/2976.v1", journal::record(&fields).as_bytes());
    store
}
