use super::*;
use crate::index::testing::build;
use crate::store::MemoryStore;
use crate::testing::request;
use crate::text::Room;
use crate::wit::recall::{Findings, Source};

const FILES: &[(&str, &str)] = &[
    (
        "shop/uploader.py",
        "import shop.transport\ndef retry_upload():\n  retry the upload with backoff\n\
         def upload_size():\n  bytes sent",
    ),
    ("shop/transport.py", "def send_bytes():\n  raise Error('the peer hung up early')"),
    ("shop/invoice.py", "def total():\n  sum of lines\ndef Ledger():\n  keeps invoices"),
    ("shop/report.py", "def summary():\n  ledger ledger ledger totals for the peer, hung early"),
    ("shop/refund.py", "def total():\n  sum of lines"),
    ("app/Checkout.kt", "fun applyCoupon() = discount the basket by the coupon"),
    ("tests/test_uploader.py", "def test_retry_upload():\n  retry the upload with backoff"),
    ("docs/coupons.md", "def Coupons\n  a coupon gives the basket a discount"),
    ("CHANGES.rst", "1.0: first release"),
    ("CLAUDE.md", "retry the upload with backoff"),
];

fn project() -> MemoryStore {
    let store = MemoryStore::default();
    build(&store, FILES);
    store
}

fn ask_in(store: &MemoryStore, message: &str, min_similarity: f32) -> Findings {
    let source = |&(path, text): &(&str, &str)| Source { path: path.into(), text: text.into() };
    let (sources, weights): (Vec<_>, _) = (FILES.iter().map(source).collect(), &Weights::fitted());
    let experience = &Experience::of(store, &request("one", 0.0), "", &[]);
    let asked = Asked { message, experience, weights, min_similarity, is_traced: false };
    let changes = Changes { documents: Vec::new(), removed: Vec::new() };
    let ranking = rank(store, &asked, &changes, &Wanted { limit: 8, roles: &[] }).unwrap();
    block(message, ranking, &sources, weights, Room::of(4_000), &|_| true).findings
}

fn ask(message: &str) -> Findings {
    ask_in(&project(), message, 0.35)
}

#[test]
fn each_way_of_asking_finds_its_file() {
    for (message, file) in [
        ("why are uploads retried?", "shop/uploader.py"),
        ("what does Ledger do", "shop/invoice.py"),
        ("are the lines summed in report.py", "shop/report.py"),
        ("update the changelog", "CHANGES.rst"),
        ("where does \"the peer hung up early\" come from?", "shop/transport.py"),
        ("crash\n  File \"/srv/shop/refund.py\", line 2, in total", "shop/refund.py"),
        ("Hi,\nfix shop/refund.py", "shop/refund.py"),
        ("1. retry the upload\n2. then run the tests again please", "shop/uploader.py"),
        ("apply the coupon discount to the basket", "app/Checkout.kt"),
    ] {
        assert_eq!(ask(message).matches.first().map(|it| &*it.path), Some(file), "{message}");
    }
}

#[test]
fn a_bare_trace_points_at_the_projects_frame_under_any_number_of_others() {
    let library: String =
        (0..20).map(|n| format!("  File \"/lib/upload{n}.py\", line 1, in f\n")).collect();
    let own = "  File \"/srv/shop/refund.py\", line 2, in total";
    let trace =
        format!("Traceback (most recent call last):\n{own}\n{library}what is going wrong here?");
    assert_eq!(ask(&trace).matches[0].path, "shop/refund.py");
}

#[test]
fn the_leader_comes_with_its_symbol_and_code() {
    let text = ask("why are uploads retried?").text;
    assert!(text.contains("- shop/uploader.py: retry_upload() L2"), "{text}");
    assert!(text.contains("From shop/uploader.py, lines 2-3:"), "{text}");
    assert!(!text.contains("CLAUDE.md"), "{text}");
}

#[test]
fn definitions_that_tie_are_both_shown() {
    let findings = ask("`total` should sum the lines");
    let shown: Vec<_> = findings.excerpts.iter().map(|it| &*it.path).collect();
    assert!(shown.contains(&"shop/invoice.py") && shown.contains(&"shop/refund.py"), "{shown:?}");
}

#[test]
fn small_talk_gets_silence_unless_the_minimum_is_zero() {
    let message = "who sent the wedding flowers to my aunt?";
    assert_eq!(ask(message).text, "");
    assert_ne!(ask_in(&project(), message, 0.0).text, "");
}

#[test]
fn a_question_after_a_long_paste_is_still_read() {
    let paste = "2024-01-01 worker idle\n".repeat(20_000);
    assert_eq!(
        ask(&(paste + "why does retry_upload give up?")).matches[0].path,
        "shop/uploader.py"
    );
}

#[test]
fn any_text_is_ranked_without_a_panic() {
    let pieces =
        ["é", "::", ".", "/", "\\", "`", "\"", "\n", " ", "a.py", ":9", "File ", "upload", "名"];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..200 {
        let message: String = (0..30).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let findings = ask_in(&project(), &message, 0.0);
        assert!(findings.considered.iter().all(|file| file.score.is_finite()), "{message:?}");
    }
}
