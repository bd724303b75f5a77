//! Passwords in commands, behind words that mean a password only to certain programs.

use std::ops::Range;

use super::bytes::{BLANK, Class, DIGITS, QUOTES, after, first, holds_any, last};
use super::scan::Cue;
use super::value::{Value, is_placeholder};

/// How far before an option its program's name is looked for.
const REACH: usize = 256;

/// `mysql -pSECRET`, `sshpass -p SECRET` and the like.
pub fn password(cue: Cue) -> Option<Range<usize>> {
    let is_attached = !BLANK.ends(cue.word()) && !BLANK.starts(cue.rest());
    let programs: &[&str] = match cue.word()[2] {
        // After `mysql -p` and a space comes a database's name.
        b'p' if is_attached => &["mysql", "mariadb", "sshpass", "7z ", "unrar "],
        b'p' => &["sshpass", "mongo", " login ", "twine "],
        b'k' => &["openssl enc"],
        b'a' => &["redis-cli", "valkey-cli"],
        b'P' => &["sqlcmd", "mosquitto_", "zip "],
        _ => &["ldap"],
    };
    let value = argument(cue, BLANK.skip(cue.rest(), 4), programs)?;
    let is_port = DIGITS.and(":").all(value.sample) && value.sample.contains(&b':');
    (!is_port && !is_placeholder(value.sample)).then(|| value.span(cue))
}

/// `echo SECRET | docker login --password-stdin` and the like.
pub fn piped_password(cue: Cue) -> Option<Range<usize>> {
    const READERS: &[&str] = &["--password-stdin", "--with-token", "sudo -S", "chpasswd"];
    let line = first(cue.rest(), REACH);
    let line = &line[..memchr::memchr(b'\n', line).unwrap_or(line.len())];
    let pipe = memchr::memchr(b'|', line)?;
    READERS.iter().find(|name| memchr::memmem::find(&line[pipe..], name.as_bytes()).is_some())?;
    let text = after(cue.rest(), "-n ").unwrap_or(cue.rest());
    let value = Value::read(text)?;
    let is_last = QUOTES.and(" ").skip(value.rest(), 4).starts_with(b"|");
    (is_last && !is_placeholder(value.sample)).then(|| value.span(cue))
}

/// `curl -u user:SECRET`, and Samba's `-U user%SECRET`.
pub fn login(cue: Cue) -> Option<Range<usize>> {
    let value = argument(cue, BLANK.and("=").skip(cue.rest(), 4), &["curl", "smbclient"])?;
    let colon =
        memchr::memchr(b':', value.sample).or_else(|| memchr::memchr(b'%', value.sample))?;
    let span = value.span(cue);
    (!is_placeholder(&value.sample[colon + 1..])).then(|| span.start + colon + 1..span.end)
}

/// SQL's `CREATE USER bob IDENTIFIED BY 'SECRET'`.
pub fn sql_password(cue: Cue) -> Option<Range<usize>> {
    let is_statement = holds_any(last(cue.before(), REACH / 2), &[" user ", "grant "]);
    let value =
        Value::read(cue.rest()).filter(|_| is_statement && Class::of("'\"").starts(cue.rest()))?;
    (!is_placeholder(value.sample)).then(|| value.span(cue))
}

/// The option's argument, if the option is given to one of `programs`.
fn argument<'a>(cue: Cue<'a>, rest: &'a [u8], programs: &[&str]) -> Option<Value<'a>> {
    if Class::of("-").starts(rest) {
        return None;
    }
    let value = Value::read(rest)?;
    let before = last(&cue.text[..=cue.start], REACH);
    let start = (0..before.len()).rev().find(|&at| match before[at] {
        b'\n' => !before[..at].trim_ascii_end().ends_with(b"\\"),
        b'|' | b';' | b'&' => before.get(at + 1) == Some(&b' '),
        // A program takes the option once, so an earlier one ends the search.
        b' ' => before[at..].starts_with(cue.word()),
        _ => false,
    });
    let command = &before[start.unwrap_or(0)..];
    let holds = |name: &str| memchr::memmem::find(command, name.as_bytes());
    let program = programs.iter().filter_map(|name| holds(name)).min()?;
    // In `sshpass -e ssh -p 22`, the option is ssh's; `docker run -p` publishes a port.
    let is_anothers =
        [" ssh ", " scp ", " run "].iter().any(|name| holds(name).is_some_and(|at| at > program));
    (!is_anothers).then_some(value)
}
