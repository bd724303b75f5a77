//! Code in Markdown: marking it, and telling where it is.

/// A code fence that nothing in `text` can close.
pub fn fence(text: &str) -> String {
    "`".repeat((longest_ticks(text) + 1).max(3))
}

/// `text`, which is on one line, as a code span that nothing in it can close.
pub fn code_span(text: &str) -> String {
    let longest = longest_ticks(text);
    let (ticks, pad) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

fn longest_ticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// Follows code fences, line by line. By default they pair up as CommonMark says.
#[derive(Default)]
pub struct Fences {
    /// The character and length of the run that opened the present one.
    open: Option<(char, usize)>,
    is_loose_fence: Option<fn(&str) -> bool>,
}

impl Fences {
    /// For text that need not be well formed: any line that `is_fence` opens or closes one.
    pub fn loose(is_fence: fn(&str) -> bool) -> Self {
        Self { open: None, is_loose_fence: Some(is_fence) }
    }

    /// Whether the next line is a fence or is inside one.
    pub fn cover(&mut self, line: &str) -> bool {
        let mark = line.trim().chars().next().filter(|mark| matches!(mark, '`' | '~'));
        let Some(mark) = mark else { return self.open.is_some() };
        let rest = line.trim().trim_start_matches(mark);
        let run = line.trim().len() - rest.len();
        let is_fence = match (self.is_loose_fence, self.open) {
            (Some(is_fence), _) => is_fence(line),
            (None, Some((opener, length))) => opener == mark && run >= length && rest.is_empty(),
            (None, None) => run >= 3 && !rest.contains('`'),
        };
        if is_fence {
            self.open = self.open.xor(Some((mark, run)));
        }
        is_fence || self.open.is_some()
    }
}

#[test]
fn a_backtick_stays_inside_its_span() {
    assert_eq!(code_span("a.py"), "`a.py`");
    assert_eq!(code_span("a`b"), "`` a`b ``");
}

#[test]
fn only_a_loose_fence_is_closed_by_any_other() {
    let lines = ["`a`", "````", "b", "``` c", "d", "````", "e"];
    let covered = |mut fences: Fences| lines.map(|line| u8::from(fences.cover(line)));
    assert_eq!(covered(Fences::default()), [0, 1, 1, 1, 1, 1, 0]);
    assert_eq!(covered(Fences::loose(|line| line.starts_with("```"))), [0, 1, 1, 1, 0, 1, 1]);
}
