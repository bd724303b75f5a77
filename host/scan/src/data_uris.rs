//! Drops the data of large `data:` URIs, which has no words and would make its file look minified.

use memchr::memmem;

/// Shorter data stays, so that an excerpt shows most lines as they are.
const MIN_BYTES: usize = 256;
/// Room for a media type and its parameters.
const MAX_HEADER_BYTES: usize = 120;
/// Tools wrap base64 at 64 or 76 columns. No word is this long.
const MIN_WRAPPED_BYTES: usize = 60;

/// `text` with `…` for the data of each large URI, on the same lines.
pub fn without_data(text: String) -> String {
    let (mut kept, mut copied, mut passed) = (String::new(), 0, 0);
    for at in memmem::find_iter(text.as_bytes(), b"data:") {
        if at < passed {
            continue;
        }
        let Some((start, length)) = data(text.as_bytes(), at) else { continue };
        passed = start + length;
        if length >= MIN_BYTES {
            kept.extend([&text[copied..start], "…"]);
            kept.extend(text[start..passed].matches('\n'));
            copied = passed;
        }
    }
    if copied == 0 { text } else { kept + &text[copied..] }
}

/// The start and the length of the data, if the `data:` at `at` starts a URI.
fn data(text: &[u8], at: usize) -> Option<(usize, usize)> {
    let rest = &text[at + "data:".len()..];
    let in_header = |byte: &u8| byte.is_ascii_alphanumeric() || b"/+-.;=_".contains(byte);
    let header = &rest[..run(&rest[..rest.len().min(MAX_HEADER_BYTES)], in_header)];
    let data = rest[header.len()..].strip_prefix(b",")?;
    let length = if header.ends_with(b";base64") {
        base64_length(data)
    } else if header.contains(&b'/') {
        // Percent-encoded. An SVG may have `'` and brackets in it, unless those enclose the URI.
        let closer = match text[..at].last() {
            Some(b'(') => b')',
            Some(b'\'') => b'\'',
            _ => b'"',
        };
        run(data, |byte| byte.is_ascii_graphic() && *byte != closer && !b"\"`<>\\${".contains(byte))
    } else {
        return None;
    };
    Some((text.len() - data.len(), length))
}

fn base64_length(data: &[u8]) -> usize {
    let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=%-_".contains(byte);
    let mut length = run(data, is_digit);
    loop {
        let rest = &data[length..];
        let gap = match rest.starts_with(b"&#10;") {
            true => "&#10;".len(),
            false => run(rest, u8::is_ascii_whitespace),
        };
        let more = run(&rest[gap..], is_digit);
        let is_last = matches!(rest.get(gap + more), Some(b'"' | b'\'' | b')'));
        if more == 0 || (more < MIN_WRAPPED_BYTES && !is_last) {
            return length;
        }
        length += gap + more;
    }
}

fn run(bytes: &[u8], belongs: impl Fn(&u8) -> bool) -> usize {
    bytes.iter().position(|byte| !belongs(byte)).unwrap_or(bytes.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_large_data_goes_and_every_line_stays() {
        let (blob, row) = ("iVBOR+/w0K".repeat(40), "A".repeat(76));
        for (text, kept) in [
            (
                format!("<img src=\"data:image/png;base64,{blob}==\"> é"),
                "<img src=\"data:image/png;base64,…\"> é",
            ),
            (
                format!("url(data:;base64,{blob}) url(data:a/b,{blob}) b"),
                "url(data:;base64,…) url(data:a/b,…) b",
            ),
            (format!("\"data:image/svg+xml,%3Ca%20b='{blob}'\";"), "\"data:image/svg+xml,…\";"),
            (
                format!("'data:a/b;base64,{row}\n {row}\n {row}\n {row}\n AA=='\nb"),
                "'data:a/b;base64,…\n\n\n\n'\nb",
            ),
            (
                format!("[a]: data:a/b;base64,{blob}\n\nNext words"),
                "[a]: data:a/b;base64,…\n\nNext words",
            ),
        ] {
            assert_eq!(without_data(text), kept);
        }
        for text in
            ["'data:image/gif;base64,R0lGOD'".to_owned(), format!("{{data:a,{blob}}} data:")]
        {
            assert_eq!(without_data(text.clone()), text);
        }
    }
}
