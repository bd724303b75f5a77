//! Turns a file's bytes into text with `\n` line ends.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use memchr::{memchr, memmem};

/// How much of a file shows whether it is text. Git looks as far.
const SAMPLE_BYTES: usize = 8000;

/// None if the bytes are not text.
pub fn decode(bytes: Vec<u8>) -> Option<String> {
    let text = match unicode_by_mark(&bytes) {
        Some(text) => text,
        None if memchr(0, sample(&bytes)).is_some() => {
            unmarked_utf16(sample(&bytes))?.decode_without_bom_handling(&bytes).0.into_owned()
        }
        None => match String::from_utf8(bytes) {
            Ok(text) => text,
            Err(invalid) => legacy(invalid.as_bytes())?,
        },
    };
    if memchr(0, sample(text.as_bytes())).is_some() {
        return None;
    }
    Some(match memchr(b'\r', text.as_bytes()) {
        Some(_) => text.replace("\r\n", "\n").replace('\r', "\n"),
        None => text,
    })
}

fn sample(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.len().min(SAMPLE_BYTES)]
}

fn unicode_by_mark(bytes: &[u8]) -> Option<String> {
    let utf32 = |rest: &[u8], unit: fn([u8; 4]) -> u32| {
        let units = rest.as_chunks().0.iter().map(|&bytes| char::from_u32(unit(bytes)));
        units.map(|unit| unit.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
    };
    match bytes {
        [0xff, 0xfe, 0, 0, rest @ ..] => Some(utf32(rest, u32::from_le_bytes)),
        [0, 0, 0xfe, 0xff, rest @ ..] => Some(utf32(rest, u32::from_be_bytes)),
        _ => Some(Encoding::for_bom(bytes)?.0.decode_with_bom_removal(bytes).0.into_owned()),
    }
}

/// Source code in UTF-16 is nearly all ASCII, each character beside a zero.
fn unmarked_utf16(sample: &[u8]) -> Option<&'static Encoding> {
    let units = sample.as_chunks::<2>().0;
    let is_mostly_ascii = |unit: fn([u8; 2]) -> u16| {
        let ascii = units.iter().filter(|&&bytes| matches!(unit(bytes), 9 | 10 | 13 | 32..127));
        ascii.count() * 4 > units.len() * 3
    };
    let little = is_mostly_ascii(u16::from_le_bytes).then_some(UTF_16LE);
    little.or_else(|| is_mostly_ascii(u16::from_be_bytes).then_some(UTF_16BE))
}

fn legacy(bytes: &[u8]) -> Option<String> {
    let controls = sample(bytes).iter().filter(|byte| matches!(byte, 1..=8 | 14..=26 | 28..=31));
    if controls.count() * 50 > sample(bytes).len() {
        return None;
    }
    let encoding = declared(bytes).unwrap_or_else(|| guess(bytes));
    Some(encoding.decode_without_bom_handling(bytes).0.into_owned())
}

/// The encoding that a file names near its top, as Python, Ruby, XML, HTML and gettext do.
fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = &bytes[..bytes.len().min(1024)];
    let after = |key: &'static str| memmem::find_iter(head, key).map(move |at| at + key.len());
    let mut named = after("coding").chain(after("charset")).filter_map(|at| {
        let [b':' | b'=', rest @ ..] = &head[at..] else { return None };
        let is_label = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_".contains(byte);
        let label = rest.split(|byte| !is_label(byte)).find(|label| !label.is_empty())?;
        Encoding::for_label_no_replacement(label)
    });
    // The bytes are known not to be UTF-8, whatever they claim.
    named.find(|encoding| *encoding != UTF_8 && encoding.is_ascii_compatible())
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let high = bytes.iter().filter(|byte| !byte.is_ascii()).count();
    let stray: usize = bytes.utf8_chunks().map(|chunk| chunk.invalid().len()).sum();
    if stray * 5 <= high {
        return UTF_8;
    }
    // Western text has an accent here and there; other scripts come in runs.
    let adjacent = bytes.windows(2).filter(|pair| !pair[0].is_ascii() && !pair[1].is_ascii());
    if adjacent.count() * 3 <= high {
        return WINDOWS_1252;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Deny)
}

#[cfg(test)]
mod tests {
    use encoding_rs::{GBK, KOI8_R, SHIFT_JIS, WINDOWS_1251};

    use super::*;

    #[test]
    fn legacy_encodings_are_recognised() {
        for (encoding, text) in [
            (WINDOWS_1252, "def café():\n    return 'größe'\n"),
            (WINDOWS_1251, "# Проверяет, что пользователь вошёл в систему\n"),
            (SHIFT_JIS, "// ユーザーがログインしているかどうかを確認します\n"),
            (GBK, "// 检查用户是否已经登录到这个系统\n"),
            (KOI8_R, "# -*- coding: koi8-r -*-\nx = 'я'\n"),
        ] {
            assert_eq!(decode(encoding.encode(text).0.into_owned()).as_deref(), Some(text));
        }
    }

    #[test]
    fn unicode_is_read_with_or_without_a_mark() {
        for text in ["let é = 1;\n", "\u{feff}let é = 1;\n"] {
            let little = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for bytes in [text.into(), little, big] {
                assert_eq!(decode(bytes).as_deref(), Some("let é = 1;\n"));
            }
        }
        let utf32 = "\u{feff}é".chars().flat_map(|c| u32::from(c).to_le_bytes());
        assert_eq!(decode(utf32.collect()).as_deref(), Some("é"));
    }

    #[test]
    fn one_bad_byte_does_not_spoil_utf8() {
        let bytes = ["größe größe ".as_bytes(), b"\xff"].concat();
        assert_eq!(decode(bytes).as_deref(), Some("größe größe \u{fffd}"));
    }

    #[test]
    fn line_ends_become_newlines() {
        assert_eq!(decode(b"a\r\nb\rc\n\r".into()).as_deref(), Some("a\nb\nc\n\n"));
    }

    #[test]
    fn binary_data_is_not_text() {
        for bytes in [&b"\x7fELF\x02\x01\0\0\0\0"[..], b"\0", b"\x01\x02\x9c\x03\xfe\x05"] {
            assert_eq!(decode(bytes.into()), None);
        }
    }
}
