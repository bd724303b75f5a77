//! Questions for the user. They go to standard error, so that standard output is only the result.

use std::io::{self, IsTerminal, Write};

use anyhow::Result;

/// Whether a person can be asked.
pub fn is_possible() -> bool {
    io::stdin().is_terminal()
}

/// The answer, trimmed; none at the end of the input.
pub fn line(question: &str) -> Result<Option<String>> {
    write!(io::stderr(), "{question} ")?;
    let answer = io::stdin().lines().next().transpose()?;
    if answer.is_none() {
        writeln!(io::stderr())?;
    }
    Ok(answer.map(|answer| answer.trim().to_owned()))
}

/// Asks until the answer is clear. An empty one is `usual`, and the end of the input is no.
pub fn confirm(question: &str, usual: bool) -> Result<bool> {
    let question = format!("{question} {}", if usual { "[Y/n]" } else { "[y/N]" });
    while let Some(answer) = line(&question)? {
        match &*answer.to_lowercase() {
            "" => return Ok(usual),
            "y" | "yes" => return Ok(true),
            "n" | "no" => break,
            _ => {}
        }
    }
    Ok(false)
}
