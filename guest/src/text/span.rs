//! Inline code in Markdown.

/// `text`, which is on one line, as a code span that nothing in it can close.
pub fn code_span(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (ticks, pad) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

#[test]
fn a_backtick_stays_inside_its_span() {
    assert_eq!(code_span("a.py"), "`a.py`");
    assert_eq!(code_span("a`b"), "`` a`b ``");
}
