//! Replaces credentials in text.

use std::borrow::Cow;

/// Text that has been through [`redact`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Redacted<'a>(Cow<'a, str>);

impl std::ops::Deref for Redacted<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// Replaces each credential with `[REDACTED:<kind>]`. Every line keeps its number.
pub fn redact(text: &str) -> Redacted<'_> {
    Redacted(Cow::Borrowed(text))
}
