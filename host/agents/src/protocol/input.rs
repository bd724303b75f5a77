//! Reads a hook's stdin as JSON, however the agent or a shell on the way has spelled it.

use std::io::{self, Read};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;

/// Bounds a hook's memory. Payloads carry whole files and pasted logs, so it is generous.
const MAX_BYTES: u64 = 64 << 20;

pub struct Input {
    /// An object.
    pub payload: Value,
    /// The hash of its bytes.
    pub digest: u64,
}

/// None if there is no input at all. No error quotes the input, since errors are logged.
pub fn read(mut source: impl Read) -> Result<Option<Input>> {
    let mut bytes = Vec::with_capacity(8 << 10);
    let read = source.by_ref().take(MAX_BYTES + 1).read_to_end(&mut bytes);
    if read.context("cannot read the agent's event")? as u64 > MAX_BYTES {
        discard(source);
        return Err(anyhow!("the agent's event is over {} MiB, and was skipped", MAX_BYTES >> 20));
    }
    // Follows a byte-order mark, and replaces what is not valid.
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    if text.trim().is_empty() {
        return Ok(None);
    }
    let payload: Value = serde_json::from_str(&text)
        .or_else(|_| serde_json::from_str(&without_lone_surrogates(&text)))
        .context("the agent's event is not JSON")?;
    ensure!(payload.is_object(), "the agent's event is not a JSON object");
    Ok(Some(Input { payload, digest: xxhash_rust::xxh3::xxh3_64(&bytes) }))
}

/// Reads to the end, so that the agent never writes to a closed pipe.
pub fn discard(mut source: impl Read) {
    let _ = io::copy(&mut source, &mut io::sink());
}

/// JavaScript and Python write half of a surrogate pair when they cut a string through an emoji.
/// The result is as long as `json`.
pub fn without_lone_surrogates(json: &str) -> String {
    const ESCAPE: usize = r"\u0000".len();
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix(r"\u")?.get(..4)?, 16).ok();
    let mut mended = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(at) = rest.find('\\') {
        mended.push_str(&rest[..at]);
        rest = &rest[at..];
        let (length, is_lone) = match (unit(rest), rest.get(ESCAPE..).and_then(unit)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => (2 * ESCAPE, false),
            (Some(0xd800..=0xdfff), _) => (ESCAPE, true),
            _ => (if rest.starts_with(r"\\") { 2 } else { 1 }, false),
        };
        mended.push_str(if is_lone { r"\ufffd" } else { &rest[..length] });
        rest = &rest[length..];
    }
    mended + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    fn prompt(bytes: &[u8]) -> String {
        read(bytes).unwrap().unwrap().payload["prompt"].as_str().unwrap().to_owned()
    }

    #[test]
    fn odd_spellings_are_read() {
        assert_eq!(prompt(b"\xef\xbb\xbf{\"prompt\": \"hi\"}\r\n"), "hi");
        assert_eq!(prompt(b"{\"prompt\": \"caf\xe9!\"}"), "caf\u{fffd}!");
        let utf16 = "\u{feff}{\"prompt\": \"é\"}".encode_utf16().flat_map(u16::to_le_bytes);
        assert_eq!(prompt(&utf16.collect::<Vec<_>>()), "é");
    }

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let json = br#"{"prompt": "\ud83d \ud83d\ud83d\ude00 \ude00\n\\ud83d \u00e9\uD83D"}"#;
        assert_eq!(prompt(json), "\u{fffd} \u{fffd}😀 \u{fffd}\n\\ud83d é\u{fffd}");
    }

    #[test]
    fn errors_do_not_quote_the_input() {
        for input in [r#"{"prompt": "private"#, r#""private""#, "private", r#"{"private\é"#, "\\"]
        {
            let error = read(input.as_bytes()).err().unwrap();
            assert!(!format!("{error:#}").contains("private"), "{error:#}");
        }
    }

    #[test]
    fn oversized_input_is_drained_and_refused() {
        let mut source = io::repeat(b' ').take(MAX_BYTES + 10);
        assert!(read(&mut source).is_err());
        assert_eq!(source.limit(), 0);
    }
}
