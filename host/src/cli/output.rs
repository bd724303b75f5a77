//! How commands print. `println!` would panic on a closed pipe; these go on quietly.
//!
//! Much of what is printed comes from a repository or a session, so no escape sequence in it may
//! reach the terminal. Our own styles travel as characters that Unicode sets aside for such use.

use std::fmt::{self, Display, Write as _};
use std::io::{self, Write};
use std::process::ExitCode;

use anstyle::AnsiColor;
use anyhow::Result;
use serde::Serialize;

/// Written `{STYLE}text{STYLE:#}`, in what this module prints.
#[derive(Clone, Copy)]
pub struct Style(char);

/// For a heading or a name.
pub const STRONG: Style = Style('\u{fdd0}');
/// For what is as it should be.
pub const GOOD: Style = Style('\u{fdd1}');
/// For what needs attention.
pub const WARNING: Style = Style('\u{fdd2}');
/// For what has failed.
pub const ERROR: Style = Style('\u{fdd3}');
const RESET: Style = Style('\u{fdd4}');

impl Display for Style {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_char(if out.alternate() { RESET.0 } else { self.0 })
    }
}

/// Prints a line. Styles are dropped unless the terminal and `NO_COLOR` allow them.
pub fn line(text: impl Display) -> Result<()> {
    unless_unread(anstream::stdout().write_all(styled_line(text).as_bytes()))
}

/// Prints one JSON value.
pub fn json(value: &impl Serialize) -> Result<()> {
    unless_unread(writeln!(io::stdout(), "{}", as_text(&serde_json::to_string_pretty(value)?)))
}

/// Prints a line on standard error.
pub fn aside(text: impl Display) {
    // With stderr gone there is nowhere left to complain.
    let _ = anstream::stderr().write_all(styled_line(text).as_bytes());
}

/// Tells the user something beside the command's result.
pub fn note(text: impl Display) {
    aside(format_args!("{WARNING}note:{WARNING:#} {text}"));
}

/// The same, of a failure that leaves the command's result standing.
pub fn note_failure(outcome: Result<()>) {
    if let Err(cause) = outcome {
        note(format_args!("{cause:#}"));
    }
}

/// Says which of the Python NeuralMind's flags were given, and mean nothing here.
pub fn ignored(flags: &[(&str, bool)]) {
    for (flag, _) in flags.iter().filter(|(_, is_given)| *is_given) {
        note(format_args!(
            "{flag} tunes a part that only the Python NeuralMind has, and is ignored"
        ));
    }
}

/// The first `max_chars` of `text`, with `…` for any more.
pub fn shortened(text: &str, max_chars: usize) -> String {
    let more = if text.chars().nth(max_chars).is_some() { "…" } else { "" };
    format!("{text:.max_chars$}{more}")
}

/// Reports the error that ended a command. A closed pipe is none, for one that streams its output.
pub fn fail(error: &anyhow::Error) -> ExitCode {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    if causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    aside(format_args!("{ERROR}error:{ERROR:#} {error:#}"));
    ExitCode::FAILURE
}

/// A reader that has left, as `head` does, must neither stop the work nor hide how it ended.
fn unless_unread(written: io::Result<()>) -> Result<()> {
    match written {
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}

fn styled_line(text: impl Display) -> String {
    let styles = [
        (STRONG, anstyle::Style::new().bold().to_string()),
        (GOOD, AnsiColor::Green.on_default().to_string()),
        (WARNING, AnsiColor::Yellow.on_default().bold().to_string()),
        (ERROR, AnsiColor::Red.on_default().bold().to_string()),
        (RESET, anstyle::Reset.to_string()),
    ];
    let text = as_text(&format!("{text}\n").replace("\r\n", "\n"));
    styles.iter().fold(text, |text, (style, sequence)| text.replace(style.0, sequence))
}

/// Spells out what could drive a terminal or reorder a line, as JSON would.
fn as_text(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        match reorders || c.is_control() && !matches!(c, '\n' | '\t') {
            true => shown += &format!("\\u{:04x}", u32::from(c)),
            false => shown.push(c),
        }
    }
    shown
}
