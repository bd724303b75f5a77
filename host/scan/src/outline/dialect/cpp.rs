//! Tells a C++ header from a C one, and hides the export macros that C++'s grammar cannot read.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::pattern;

/// A class's head with more than one word after the keyword.
static HEAD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) ^[\ \t]* (?: template\s*<[^\n;{]*>\s* | (?:export|typedef)\s+ )?
        (class|struct|union) \s+
        ( (?: [A-Z_a-z]\w* (?:\([^()\n]*\))? \s+ ){1,4} [A-Z_a-z]\w* ) \s* ([:{<;])",
    )
});
static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"\w+(?:\([^()\n]*\))?"));

/// Whether a `.h` file is in C++.
pub fn is_header(text: &str) -> bool {
    #[rustfmt::skip]
    let openings = [
        "class ", "namespace ", "template <", "template<", "public:", "private:", "protected:",
        "using ", "virtual ",
    ];
    let is_cpp = |line: &str| {
        openings.iter().any(|word| line.starts_with(word))
            || line.strip_prefix("struct ").is_some_and(|rest| {
                let head = rest.split(['{', '/', ';', '(', '=']).next().unwrap_or(rest);
                head.contains(':') || head.split(' ').next().is_some_and(says_export)
            })
    };
    text.lines().map(str::trim_start).any(is_cpp)
}

/// `text` with spaces for the macro in each `class POTTERY_API Kiln`.
pub fn without_export_macros(text: &str) -> Cow<'_, str> {
    let mut code = Cow::Borrowed(text);
    for head in HEAD.captures_iter(text.as_bytes()) {
        let Some(words) = head.get(2) else { continue };
        let place = |it: regex::bytes::Match| words.start() + it.start()..words.start() + it.end();
        let words: Vec<_> = WORD.find_iter(words.as_bytes()).map(place).collect();
        for word in macros(text, &words, &head[1] == b"class", head[3][0]) {
            code.to_mut().replace_range(word.clone(), &" ".repeat(word.len()));
        }
    }
    code
}

/// Those of a head's `words` that are macros. `next` is the mark that follows them.
fn macros(text: &str, words: &[Range<usize>], is_class: bool, next: u8) -> Vec<Range<usize>> {
    let word = |range: &Range<usize>| &text[range.clone()];
    let words: Vec<_> = words.iter().filter(|it| word(it) != "final").cloned().collect();
    let is_final = |it: &str| it == "sealed" || it == "FINAL" || it.ends_with("_FINAL");
    let Some(at) = words.iter().rposition(|it| !is_final(word(it))) else { return Vec::new() };
    let (before, name) = (&words[..at], word(&words[at]));
    let is_upper = |it: &str| !it.split('(').next().unwrap_or(it).contains(char::is_lowercase);
    // `struct stat info {};` and `struct POINT origin;` declare variables.
    let is_head = before.iter().any(|it| says_export(word(it)))
        || next == b':'
        || (next != b';'
            && (is_class
                || name.starts_with(char::is_uppercase)
                    && before.iter().all(|it| is_upper(word(it)))));
    if is_head { [before, &words[at + 1..]].concat() } else { Vec::new() }
}

fn says_export(word: &str) -> bool {
    let parts = ["API", "EXPORT", "EXPORTS", "DLL", "DLLEXPORT", "PUBLIC", "DECL"];
    parts.contains(&word.rsplit('_').next().unwrap_or(word))
}
