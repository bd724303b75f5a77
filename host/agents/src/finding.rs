//! What one of `doctor`'s checks found.

use serde::Serialize;

#[derive(Serialize)]
pub struct Finding {
    pub status: Status,
    pub detail: String,
    /// Empty when there is nothing to do.
    pub fix: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    Warn,
    Fail,
}

impl Finding {
    pub fn ok(detail: impl Into<String>) -> Self {
        Self { status: Status::Ok, detail: detail.into(), fix: String::new() }
    }

    /// It works, and could do more.
    pub fn advise(detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { status: Status::Ok, detail: detail.into(), fix: fix.into() }
    }

    /// Something is lost, but the memory works.
    pub fn warn(detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { status: Status::Warn, detail: detail.into(), fix: fix.into() }
    }

    /// The memory does not work until this is mended.
    pub fn fail(detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { status: Status::Fail, detail: detail.into(), fix: fix.into() }
    }

    /// The check itself could not be made.
    pub fn unable(cause: &anyhow::Error) -> Self {
        Self::warn(format!("{cause:#}"), "mend that, and check again")
    }
}
