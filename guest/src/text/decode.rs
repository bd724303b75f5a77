//! A file's bytes as text.

use std::borrow::Cow;

/// A file's text, however an editor saved it. Line ends are left as they are.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<_> = rest.as_chunks().0.iter().copied().map(unit).collect();
        Cow::Owned(String::from_utf16_lossy(&units))
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => match str::from_utf8(rest) {
            Ok(text) => text.into(),
            Err(_) => rest.utf8_chunks().flat_map(with_latin1).collect(),
        },
    }
}

fn with_latin1(chunk: std::str::Utf8Chunk<'_>) -> impl Iterator<Item = char> {
    chunk.valid().chars().chain(chunk.invalid().iter().copied().map(char::from))
}

/// `text` with `\n` for each CRLF or lone CR.
pub fn with_plain_line_ends(text: &str) -> Cow<'_, str> {
    match text.contains('\r') {
        true => text.replace("\r\n", "\n").replace('\r', "\n").into(),
        false => text.into(),
    }
}

#[test]
fn every_usual_encoding_gives_the_same_text() {
    let utf16: Vec<u8> = "\u{feff}café".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in ["café".as_bytes(), "\u{feff}café".as_bytes(), b"caf\xe9", &utf16] {
        assert_eq!(decode(bytes), "café");
    }
}
