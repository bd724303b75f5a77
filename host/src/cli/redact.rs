//! `neuralmind redact`.

use std::io::{self, BufRead, BufReader, IsTerminal, Write};
use std::time::Duration;

use anyhow::{Context, Result};
use neuralmind_runtime::{Limits, Sandbox};

use super::output;

/// Copy standard input to standard output without its credentials
///
/// Each one becomes [REDACTED:<kind>]. All other bytes pass as they are, line by line, so it can
/// follow a running program. It needs no project.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  neuralmind redact < build.log > shareable.log
  kubectl logs -f api | neuralmind redact")]
pub struct Args {}

/// A followed log can stay open for months.
const LIMITS: Limits = Limits { time: Duration::from_secs(10 * 365 * 86_400), ..Limits::COMMAND };

const READ_BYTES: usize = 256 << 10;

/// A longer line is redacted in parts, which keeps it within the guest's memory.
const MAX_LINE_BYTES: usize = 256 << 20;

pub fn run(Args {}: Args) -> Result<()> {
    if io::stdin().is_terminal() {
        output::note("reading from the terminal; to redact a file, run `neuralmind redact < FILE`");
    }
    let mut sandbox = Sandbox::start(None, LIMITS)?;
    let mut input = BufReader::with_capacity(READ_BYTES, io::stdin().lock());
    let mut out = io::stdout().lock();
    let mut held = Vec::new();
    loop {
        let fresh = input.fill_buf().context("cannot read standard input")?;
        let (length, ends_line) = (fresh.len(), fresh.contains(&b'\n'));
        held.extend_from_slice(fresh);
        input.consume(length);
        let more = length > 0 && held.len() < MAX_LINE_BYTES;
        if more && !ends_line {
            continue;
        }
        let piece = sandbox.redact().filter(&held, more)?;
        let written = out.write_all(&piece.output).and_then(|()| out.flush());
        written.context("cannot write to standard output")?;
        held.drain(..piece.consumed as usize);
        if length == 0 {
            return Ok(());
        }
    }
}
