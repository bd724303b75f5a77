//! A prompt that starts with `remember:`, which becomes a lesson at once.

use super::keep;
use super::passages::without_bullet;
use crate::error::{Error, Result};
use crate::recap::{split_sender, typed_text};
use crate::redact::{line, redact};
use crate::store::Store;
use crate::text::with_plain_line_ends;
use crate::wit::lessons::{Draft, Lesson, Origin, Standing};
use crate::wit::types::{Features, Request};

/// What may stand between `remember` and its colon.
const FILLERS: [&str; 7] =
    ["", "this", "that", "for later", "this for later", "for next time", "this for next time"];
/// Longer than any opening that these make.
const MAX_OPENING_BYTES: usize = 48;
/// More is a pasted document, which no block could show.
const MAX_CHARS: usize = 4_000;
const MAX_TITLE: usize = 120;
/// How agents open and close other people's text that they quote before the user's words. If a
/// closing also comes after `remember:`, the first was forged, and `remember:` is inside the quotation.
const WRAPPERS: [(&str, &str); 7] = [
    ("[Replying to", "\"]\n\n"),
    ("[The user ", "]\n\n"),
    ("[System note: ", "]\n\n"),
    ("[Thread context", "[End of thread context]"),
    ("<ide_selection>", "</ide_selection>"),
    ("<ide_opened_file>", "</ide_opened_file>"),
    ("<system-reminder>", "</system-reminder>"),
];

/// What came of it.
pub struct Receipt {
    /// The lesson, if there now is one.
    pub id: Option<String>,
    /// For the user.
    pub notice: String,
    /// For the model.
    pub block: String,
    pub fault: Option<Error>,
}

/// What the user asks to have remembered, if `message` is such a request. It may be empty.
pub fn dictated<'a>(message: &'a str, request: &Request) -> Option<&'a str> {
    let is_gateway = request.session.sender.is_some();
    let typed = typed_text(message)?;
    let named = split_sender(typed).filter(|_| is_gateway);
    let text = after_opening(named.map_or(typed, |(_, rest)| rest))?;

    // Only what comes before `typed` can hide the start of text that is not the user's.
    let (before, after) = message.split_at(typed.as_ptr().addr() - message.as_ptr().addr());
    let closes = |end: &str| after.contains(end) || after.trim_end().ends_with(end.trim_end());
    let is_quoted = before.contains("The user has invoked the ")
        || before.contains("--- Attached Context ---")
        || before.contains("[New message]") && !is_gateway
        || WRAPPERS.iter().any(|(opening, closing)| before.contains(opening) && closes(closing));
    (!is_quoted).then_some(text)
}

/// Stores `text`. It only writes that lesson's own file, so it needs no lock and never waits; the
/// index follows with the next sync.
pub fn remember(store: &dyn Store, request: &Request, text: &str) -> Receipt {
    let features = request.settings.features;
    let refusal = if !features.contains(Features::LEARN) {
        "learning is switched off by NEURALMIND_NO_LEARN".into()
    } else if !features.contains(Features::LESSONS) {
        "lessons are switched off by NEURALMIND_LESSONS_INJECT".into()
    } else if !text.contains(char::is_alphanumeric) {
        "write the lesson after `remember:`, in the same message".into()
    } else if text.chars().nth(MAX_CHARS).is_some() {
        format!("it is over {MAX_CHARS} characters; shorten it, or use `neuralmind lessons add`")
    } else {
        return match write(store, request, text) {
            Ok(lesson) => stored(lesson),
            Err(fault) => Receipt { fault: Some(fault.clone()), ..refused(&cause(fault)) },
        };
    };
    refused(&refusal)
}

fn after_opening(text: &str) -> Option<&str> {
    let start = &text[..text.floor_char_boundary(MAX_OPENING_BYTES)];
    let (at, colon) = start.match_indices([':', '：']).next()?;
    let opening = text[..at].to_lowercase();
    let mut words = opening.split_whitespace().peekable();
    words.next_if(|word| word.trim_end_matches(',') == "please");
    let is_opening =
        words.next()? == "remember" && FILLERS.contains(&&*words.collect::<Vec<_>>().join(" "));
    let rest = &text[at + colon.len()..];
    // `remember::new()` is code.
    (is_opening && !rest.starts_with(':')).then(|| rest.trim())
}

fn write(store: &dyn Store, request: &Request, text: &str) -> Result<Lesson> {
    let body = redact(&with_plain_line_ends(text)).to_string();
    let first = body.lines().find(|it| it.contains(char::is_alphanumeric)).unwrap_or_default();
    let title = line(without_bullet(first), MAX_TITLE).into();
    let (key_insight, category) = (String::new(), String::new());
    let draft = Draft { title, key_insight, category, tags: Vec::new(), body };
    let origin = if request.session.sender.is_some() { Origin::GATEWAY } else { Origin::empty() };
    let (id, document) = keep(store, &draft, &[], origin, request.now)?;
    Ok(document.lesson(&id, request.now))
}

fn stored(Lesson { id, title, standing, .. }: Lesson) -> Receipt {
    let notice = match standing {
        Standing::Active => format!(
            "NeuralMind stored the lesson \"{title}\". `neuralmind lessons forget {id}` undoes that."
        ),
        Standing::Quarantined | Standing::Withheld => format!(
            "NeuralMind stored the lesson \"{title}\", but it is withheld until the project's \
             owner runs `neuralmind lessons promote {id}`."
        ),
        Standing::Retired => format!(
            "NeuralMind has the lesson \"{title}\" already, but it is retired. To use it again, \
             remove `superseded_by` or `forget_after` from {id}.md."
        ),
    };
    let block = block(&notice, "Do not store it again, with any tool or in any file.");
    Receipt { id: Some(id), notice, block, fault: None }
}

fn refused(why: &str) -> Receipt {
    let notice = format!("NeuralMind stored no lesson: {why}.");
    let block = block(&notice, "Do not say that NeuralMind will remember it.");
    Receipt { id: None, notice, block, fault: None }
}

fn block(notice: &str, advice: &str) -> String {
    format!(
        "## NeuralMind: the user's `remember:`\n\n{notice}\n{advice} Tell the user in a few words."
    )
}

fn cause(fault: Error) -> String {
    match fault {
        Error::StorageFull => "the disk is full; free some space and send it again".into(),
        Error::InvalidInput(why) => why,
        _ => ".neuralmind/lessons cannot be written; `neuralmind doctor` says why".into(),
    }
}
