//! Credentials whose label is in one field, such as a title, and whose value opens the next.

use super::redact;

/// `text` without what the field before it shows to be a credential. It still needs a redaction of
/// its own.
pub fn after(label: &str, text: &str) -> String {
    // A body may repeat the title as its first line.
    let rest = match text.strip_prefix(label) {
        Some(rest) if rest.starts_with(['\r', '\n']) => rest.trim_start(),
        None => text,
        Some(_) => return text.into(),
    };
    let (start, end) = (text.len() - rest.len(), rest.find("\n\n").unwrap_or(rest.len()));
    let bare = label.trim_end_matches([':', '=', ' ']);
    let leads = [format!("{label}\n"), format!("{label} "), format!("{bare}: ")];
    let (value, alone) = (&rest[..end], redact(&rest[..end]));
    let joined = leads.iter().find_map(|lead| {
        let joined = redact(&format!("{lead}{value}")).strip_prefix(&*redact(lead))?.to_owned();
        (joined != *alone).then_some(joined)
    });
    [&text[..start], joined.as_deref().unwrap_or(value), &rest[end..]].concat()
}
