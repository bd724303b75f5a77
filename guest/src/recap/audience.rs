//! Who may see whose prompts. The desk and a gateway's senders see each other's, as far as the
//! settings share them; one sender never sees another's.

use super::record::short_hash;
use crate::wit::types::{Request, Sender, Session};

/// The hash that marks a session's lines; none for the desk.
pub fn author(session: &Session) -> Option<String> {
    let sender = session.sender.as_ref()?;
    // Senders without an id may be different people, so each of their sessions counts as one.
    Some(hash(sender, if sender.id.is_empty() { &session.id } else { "" }))
}

/// The one who is asking.
pub struct Viewer {
    author: Option<String>,
    /// The senders who share with the desk; none means all.
    shared: Option<Vec<String>>,
}

impl Viewer {
    pub fn of(request: &Request) -> Self {
        let shared = request.settings.shared_senders.as_ref();
        Self {
            author: author(&request.session),
            shared: shared.map(|senders| senders.iter().map(|sender| hash(sender, "")).collect()),
        }
    }

    /// The agent's answers to the desk may quote any sender, so a sender gets only their own.
    pub fn may_hear(&self, author: Option<&String>) -> bool {
        self.author.is_none() || self.author.as_ref() == author
    }

    pub fn may_see(&self, author: Option<&String>) -> bool {
        match (self.author.as_ref(), author) {
            (Some(sender), None) | (None, Some(sender)) => {
                self.shared.as_ref().is_none_or(|shared| shared.contains(sender))
            }
            (viewer, author) => viewer == author,
        }
    }
}

fn hash(sender: &Sender, session: &str) -> String {
    short_hash(&format!("{}\0{}\0{session}", sender.platform.to_lowercase(), sender.id))
}
