//! How commands print. `println!` would panic on a closed pipe; these end quietly.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use serde::Serialize;

/// For a heading or a name.
pub const STRONG: Style = Style::new().bold();
/// For what needs attention.
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
/// For what has failed.
pub const ERROR: Style = AnsiColor::Red.on_default().bold();

/// Prints a line. Styles are dropped unless the terminal and `NO_COLOR` allow them.
pub fn line(text: impl Display) -> Result<()> {
    Ok(writeln!(anstream::stdout(), "{text}")?)
}

/// Prints one JSON value.
pub fn json(value: &impl Serialize) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", serde_json::to_string_pretty(value)?)?)
}

/// Tells the user something beside the command's result.
pub fn note(text: impl Display) {
    // With stderr gone there is nowhere left to complain.
    let _ = writeln!(anstream::stderr(), "{WARNING}note:{WARNING:#} {text}");
}

/// Says which of the Python NeuralMind's flags were given, and mean nothing here.
pub fn ignored(flags: &[(&str, bool)]) {
    for (flag, _) in flags.iter().filter(|(_, is_given)| *is_given) {
        note(format_args!(
            "{flag} tunes a part that only the Python NeuralMind has, and is ignored"
        ));
    }
}

/// Reports the error that ended a command.
pub fn fail(error: &anyhow::Error) -> ExitCode {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    if causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let _ = writeln!(anstream::stderr(), "{ERROR}error:{ERROR:#} {error:#}");
    ExitCode::FAILURE
}
