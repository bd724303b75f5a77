//! A prompt, through a whole turn: its wrapping, its paths, quotes and traces, and its record.

use super::project::{self, DOCUMENTS, QUESTION};
use super::{Target, assert_no_secret, from_windows, texts, with_secrets};
use crate::recap::typed_text;
use crate::text::chars;
use crate::wit::recall::Findings;

pub const TARGET: Target = Target {
    name: "prompt",
    modules: "recap/typed.rs recap/notices.rs recap/filler.rs recall/query.rs recall/mentions.rs \
              recall/quotes.rs recall/lines.rs recall/hints fuzzing/project.rs",
    seeds: || texts(SEEDS),
    check,
};

const SEEDS: &[&str] = &[
    QUESTION,
    "Hi,\nuse § in @shop/transport.py#L2, shop.invoice.Ledger and shop::uploader, see the changelog",
    "Traceback (most recent call last):\n  File \"/srv/shop/uploader.py\", line 2, in retry_upload\n\
     ValueError: the peer hung up early\nwhat is going wrong here?",
    "```\n  at send (C:\\srv\\app\\(shop)\\Checkout.kt:1:7)\n```\nopen a pull request I can review",
    "请修改设计.md和docs/release\\ notes.md的“重试放在 上传器” re\u{301}sume\u{301}",
    "[Replying to: \"a\"]\n\n<ide_selection>a</ide_selection>\nfix the error page\n\n\
     --- Attached Context ---\nKeyError: x",
    "<system_instruction>a</system_instruction>total it\n<system-note a=b>c</system-note>",
    "A message arrived from a:\n<channel source=\"a\">b</channel><agent-message>c</agent-message>",
    "[Bob] [Thread context]\nAnn: hi\n[End of thread context]\n[Ann] a\n\n[New message]\nupload_size",
    "[IMPORTANT: The \"a\" skill is auto-loaded.]\n\n[Skill directory: /a]\n\nretry the upload",
    "[IMPORTANT: The user has invoked the \"a\" skill bundle, so]\nUser instruction: total it",
    "[IMPORTANT: The user has invoked the a instruction alongside the skill invocation: coupon",
];

fn check(input: &[u8]) {
    let message = with_secrets(input);
    let store = project::store();
    let (findings, reply) = project::ask(&store, &message, &[]).unwrap();
    assert_eq!(reply.faults, []);
    assert!(chars(&findings.text) <= project::ANSWER_CHARS);
    assert_no_secret((&findings, &reply));
    for (_, bytes) in project::files(&store).iter().filter(|file| file.0.starts_with("recaps/")) {
        assert_no_secret(str::from_utf8(bytes).unwrap());
    }
    assert!(findings.considered.iter().all(|file| file.score.is_finite()), "{findings:?}");
    for excerpt in &findings.excerpts {
        let file = DOCUMENTS.iter().find(|it| it.path == excerpt.path).unwrap();
        let lines = file.text.lines().take(excerpt.last_line as usize);
        assert!(lines.skip(excerpt.first_line as usize - 1).eq(excerpt.text.lines()));
    }

    let Some(typed) = typed_text(&message) else { return assert_eq!(reply.text, "") };
    assert!(!typed.is_empty() && typed == typed.trim() && message.contains(typed));
    // An agent's wrapping has line ends of its own, so only a bare prompt can come from Windows.
    if let Some(pasted) = from_windows(&message).filter(|_| typed == message.trim()) {
        let (same, _) = project::ask(&project::store(), &pasted, &[]).unwrap();
        assert_eq!(named(&same), named(&findings));
    }
}

fn named(findings: &Findings) -> Vec<&str> {
    findings.matches.iter().map(|file| &*file.path).collect()
}
