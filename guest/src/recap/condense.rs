//! Makes text fit for one line of a record or a block: redacted first, and cut afterwards.

use crate::redact::{Redacted, line, redact};
use crate::text::{Fences, is_word_char, one_line};

const MAX_PROMPT_CHARS: usize = 200;
const MAX_PATH_CHARS: usize = 160;
const MAX_NAME_CHARS: usize = 80;
const MAX_SUBJECT_CHARS: usize = 100;
/// An answer opens with its result, and ends with what is still open.
const LAST_WORDS_CHARS: (usize, usize) = (280, 120);

/// More than the characters kept can take, white space included, and little enough to copy.
const WINDOW_BYTES: usize = 8192;

/// A text of more lines than this is taken for a paste, with the request at either end.
const MAX_TYPED_LINES: usize = 10;

/// How many lines at the end of a paste may belong to the request.
const MAX_REQUEST_LINES: usize = 8;

/// An error's line is kept from its start if no more bytes than this come before the error.
const MAX_LEAD_BYTES: usize = 24;

const GAP: &str = " … ";

/// A prompt's start; or, of a long paste, the words before it, its error and the words after it.
pub fn prompt(text: &str) -> Redacted<'static> {
    let text = redact(text);
    let whole = flatten(&text);
    if whole.chars().nth(MAX_PROMPT_CHARS).is_none() && text.len() <= WINDOW_BYTES {
        return whole;
    }
    let parts: Vec<_> = telling_parts(text.trim())
        .into_iter()
        .map(flatten)
        .filter(|part| !part.is_empty())
        .collect();
    let lengths: Vec<_> = parts.iter().map(|part| part.chars().count()).collect();
    let room = MAX_PROMPT_CHARS - GAP.chars().count() * parts.len().saturating_sub(1);
    // Short parts leave what they do not need to the long ones.
    let fits =
        |share: &usize| lengths.iter().map(|length| length.min(share)).sum::<usize>() <= room;
    let share = (1..=room).rev().find(fits).unwrap_or(1);
    let kept: Vec<String> = parts.iter().map(|part| part.keep_start(share).into()).collect();
    Redacted::from(kept.join(GAP).replace("… … ", "… ")).keep_start(MAX_PROMPT_CHARS)
}

/// A path's end, which holds the file's name.
pub fn path(path: &str) -> Redacted<'static> {
    redact(path).one_line().keep_end(MAX_PATH_CHARS)
}

/// Of a branch, a worktree, an agent or a commit.
pub fn name(name: &str) -> Redacted<'static> {
    line(name, MAX_NAME_CHARS)
}

/// A commit's first line.
pub fn subject(text: &str) -> Redacted<'static> {
    line(text, MAX_SUBJECT_CHARS)
}

/// Both ends of an agent's answer, without its code.
pub fn last_words(text: &str) -> Redacted<'static> {
    let (text, mut fences) = (redact(text), Fences::default());
    let prose: Vec<_> = text.lines().filter(|line| !fences.cover(line)).collect();
    let (prose, (start, end)) = (Redacted::from(one_line(&prose.join(" "))), LAST_WORDS_CHARS);
    if prose.chars().nth(start + end).is_none() {
        return prose;
    }
    let joined = format!("{} {}", prose.keep_start(start), &prose.keep_end(end)['…'.len_utf8()..]);
    Redacted::from(joined).keep_start(start + end)
}

/// The start of a text that may be huge, on one line.
fn flatten(text: &str) -> Redacted<'static> {
    one_line(&text[..text.floor_char_boundary(WINDOW_BYTES)]).into()
}

/// The opening, the error and the closing request; any of them may be empty.
fn telling_parts(text: &str) -> [&str; 3] {
    let error = error_start(text);
    let is_paste = error.is_some() || text.lines().nth(MAX_TYPED_LINES).is_some();
    let closing = is_paste.then(|| request_start(text, error.unwrap_or(0))).flatten();
    let closing = closing.or_else(|| question_start(text));
    let closing = closing.filter(|&start| error.is_none_or(|at| at < start));
    let (body, closing) = text.split_at(closing.unwrap_or(text.len()));
    let Some(error) = error else { return [body, "", closing] };
    let opening = first_line(&body[..error]);
    let opening = opening.split("Traceback (most recent").next().filter(|line| is_prose(line));
    [opening.unwrap_or_default(), first_line(&body[error..]), closing]
}

/// Where the last error message starts. In a chain of exceptions, that is the one to explain.
fn error_start(text: &str) -> Option<usize> {
    const SIGNS: &[&str] = &[
        "Error: ",
        "Error\n",
        "Exception: ",
        "Exception\n",
        "error: ",
        "error[E",
        "error TS",
        "ERROR: ",
        "fatal: ",
        "panic: ",
        "panicked at ",
        "DoesNotExist: ",
        "NotFound: ",
    ];
    let find = |sign: &&str| memchr::memmem::rfind(text.as_bytes(), sign.as_bytes());
    let pytest = || Some(memchr::memmem::find(text.as_bytes(), b"\nE   ")? + 1);
    let sign =
        python_error(text).or_else(pytest).or_else(|| SIGNS.iter().filter_map(find).max())?;
    let word = text[..sign].trim_end_matches(is_word_char).len();
    Some(Some(line_start(text, word)).filter(|line| word - line <= MAX_LEAD_BYTES).unwrap_or(word))
}

/// Whatever its class is called, Python's exception is the first line after the indented frames.
fn python_error(text: &str) -> Option<usize> {
    let start = memchr::memmem::rfind(text.as_bytes(), b"Traceback (most recent call last):")?;
    let mut lines = text[start..].match_indices('\n').map(|(at, _)| start + at + 1);
    lines.next().filter(|&frame| text[frame..].starts_with(' '))?;
    lines.find(|&line| text[line..].starts_with(char::is_alphabetic))
}

/// Where the request after a paste starts: among the closing lines of prose that follow the line of
/// `error`, at the first question, else at the first paragraph, else at the last line.
fn request_start(text: &str, error: usize) -> Option<usize> {
    let (mut question, mut paragraph, mut last) = (None, None, None);
    let (mut start, mut next_prose) = (text.len() + 1, None);
    for line in text.rsplit('\n').take(MAX_REQUEST_LINES) {
        start -= line.len() + 1;
        let line = line.trim_end();
        if line.is_empty() || line == "```" {
            paragraph = next_prose.or(paragraph);
        }
        if start <= error || !line.is_empty() && !is_prose(line) {
            break;
        }
        if !line.is_empty() {
            next_prose = Some(start);
            last = last.or(next_prose);
        }
        if line.ends_with(['?', '？']) || line.contains("? ") {
            question = Some(start);
        }
    }
    let start = question.or(paragraph).or(last)?;
    // Only the start of a long request is kept, so one that ends in its question begins there.
    let is_long = text.len() - start > MAX_PROMPT_CHARS;
    question_start(text).filter(|_| is_long).or(Some(start))
}

/// Where the question that `text` ends with starts.
fn question_start(text: &str) -> Option<usize> {
    let line_start = line_start(text, text.len());
    let line = &text[line_start..];
    let question = line.strip_suffix(['?', '？'])?;
    let sentence =
        [". ", "! ", "。"].iter().filter_map(|end| Some(question.rfind(end)? + end.len()));
    let start = line_start + sentence.max().unwrap_or(0);
    // Of a question that has no clear start, the last words are the telling ones.
    let last_words = text.ceil_char_boundary(text.len().saturating_sub(MAX_PROMPT_CHARS / 2));
    if text.len() - start <= MAX_PROMPT_CHARS {
        return Some(start);
    }
    text[last_words..].find(' ').map(|space| last_words + space + 1)
}

fn is_prose(line: &str) -> bool {
    let words = line.strip_prefix("- ").or(line.strip_prefix("> ")).unwrap_or(line);
    let words = words.strip_prefix(['`', '"', '@', '¿']).unwrap_or(words);
    words.starts_with(char::is_alphanumeric) && !line.starts_with("at ")
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |newline| newline + 1)
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_text_is_cut_at_its_end_and_a_path_at_its_start() {
        assert_eq!(&*prompt(" a\r\n## b\u{2028}\u{1b}c "), "a ## b c");
        assert_eq!(*prompt(&"é".repeat(200)), "é".repeat(200));
        assert_eq!(*prompt(&"é".repeat(201)), "é".repeat(199) + "…");
        assert_eq!(*path(&"d/".repeat(100)), format!("…/{}", "d/".repeat(79)));
    }

    #[test]
    fn a_paste_keeps_its_error_and_the_request() {
        let frames = "  File \"/app/shop/uploader.py\", line 8, in send\n    post(x)\n".repeat(7);
        let python = format!("Traceback (most recent call last):\n{frames}");
        let node = "    at send (/app/shop/uploader.js:8:3)\n".repeat(9);
        for (text, kept) in [
            (format!("{python}KeyError: 'id'\n\nwhy is that?"), "KeyError: 'id' … why is that?"),
            (
                format!("CI fails:\n```\n{python}Gone: x\n```\nfix it"),
                "CI fails: … Gone: x … fix it",
            ),
            (format!("{python}ValueError: bad"), "ValueError: bad"),
            (format!("{python}Gone: x\nwhy is that?\n\nthanks"), "Gone: x … why is that? thanks"),
            (format!("{python}Gone: x\n\n`send` is\nto blame"), "Gone: x … `send` is to blame"),
            (format!("{python}Gone: x\n\n- why?\n- fix it"), "Gone: x … - why? - fix it"),
            (format!("Uncaught TypeError: x\n{node}exit 1\nhelp"), "Uncaught TypeError: x … help"),
            (
                format!(
                    "___ test_a ___\n{node}E   assert 1 == 2\n\na.py:4: AssertionError\n===\nwhy"
                ),
                "E assert 1 == 2 … why",
            ),
            (format!("TypeError: x is null\n{node}what now?"), "TypeError: x is null … what now?"),
            (
                format!("explain this\nTypeError: x is null\n{node}"),
                "explain this … TypeError: x is null",
            ),
        ] {
            assert_eq!(&*prompt(&text), kept);
            assert_eq!(&*prompt(&text.replace('\n', "\r\n")), kept);
        }
    }

    #[test]
    fn a_question_survives_any_amount_of_text_before_it() {
        for filler in ["GET /a 200\n", "It went on. ", "word "] {
            let kept = prompt(&format!("{}why is the uploader slow?", filler.repeat(5000)));
            assert!(
                kept.starts_with(filler.trim()) && kept.ends_with(" why is the uploader slow?")
            );
            assert!(kept.chars().count() <= MAX_PROMPT_CHARS && prompt(&kept) == kept, "{kept}");
        }
    }

    #[test]
    fn a_credential_across_the_cut_leaves_nothing_behind() {
        let text = format!("{} ghp_{}", "a".repeat(185), "Zq7".repeat(12));
        assert_eq!(*prompt(&text), "a".repeat(185) + " …");
    }
}
