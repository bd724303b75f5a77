//! Turns a file's bytes into text with `\n` line ends.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use memchr::memchr;

/// How much of a file shows whether it is text. Git looks as far.
const SAMPLE_BYTES: usize = 8000;

/// By its byte-order mark, else as UTF-8, else by the detector's guess. None if it is not text.
pub fn decode(bytes: Vec<u8>) -> Option<String> {
    let text = match Encoding::for_bom(&bytes) {
        Some((encoding, _)) => encoding.decode_with_bom_removal(&bytes).0.into_owned(),
        None if has_nul(&bytes) => return None,
        None => String::from_utf8(bytes).or_else(|other| guess(other.as_bytes()).ok_or(())).ok()?,
    };
    if has_nul(text.as_bytes()) {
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

fn has_nul(bytes: &[u8]) -> bool {
    memchr(0, sample(bytes)).is_some()
}

/// None for binary data, which any legacy encoding would take for text.
fn guess(bytes: &[u8]) -> Option<String> {
    let controls = sample(bytes).iter().filter(|byte| matches!(byte, 1..=8 | 14..=26 | 28..=31));
    if controls.count() * 50 > sample(bytes).len() {
        return None;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    Some(detector.guess(None, Utf8Detection::Deny).decode(bytes).0.into_owned())
}

#[cfg(test)]
mod tests {
    use encoding_rs::{GBK, KOI8_R, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

    use super::*;

    #[test]
    fn legacy_encodings_are_recognised() {
        for (encoding, text) in [
            (WINDOWS_1252, "def café():\n    return 'größe'\n"),
            (WINDOWS_1251, "# Проверяет, что пользователь вошёл в систему\n"),
            (SHIFT_JIS, "// ユーザーがログインしているかどうかを確認します\n"),
            (GBK, "// 检查用户是否已经登录到这个系统\n"),
            (KOI8_R, "# Возвращает список заказов этого покупателя\n"),
        ] {
            assert_eq!(decode(encoding.encode(text).0.into_owned()).as_deref(), Some(text));
        }
    }

    #[test]
    fn unicode_is_read_by_its_mark() {
        let (text, marked) = ("let é = 1;\n", "\u{feff}let é = 1;\n");
        let little = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [text.into(), marked.into(), little, big] {
            assert_eq!(decode(bytes).as_deref(), Some(text));
        }
    }

    #[test]
    fn one_bad_byte_spoils_no_ascii_name_or_line() {
        let text = decode(b"# \xff\ndef total(): ...\n".into()).unwrap();
        assert_eq!(text.lines().nth(1), Some("def total(): ..."));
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
