//! Reads one file, unless it is of a kind that is not worth indexing or not safe to.

use std::collections::BTreeSet;
use std::io::{self, Read};
use std::path::Path;

use bstr::ByteSlice;
use neuralmind_runtime::platform;
pub use neuralmind_runtime::wit::index::SkipReason;

use crate::data_uris::without_data;
use crate::decode::decode;
use crate::notebook;
use crate::walk::{Stat, stat_among};

/// Larger files are data or generated code, and would dominate a build's time.
pub const MAX_FILE_BYTES: u64 = 2 << 20;
/// The limit for a notebook with its outputs. A prompt may have to read all of it.
pub const MAX_NOTEBOOK_BYTES: u64 = 32 << 20;

/// Known without opening the file. Some, like PDF, can begin with what looks like text.
#[rustfmt::skip]
const BINARY_EXTENSIONS: &[&str] = &[
    "png", "jpg", "jpeg", "gif", "ico", "webp", "bmp", "tif", "tiff", "pdf", "woff", "woff2", "ttf",
    "otf", "eot", "mp3", "mp4", "wav", "ogg", "zip", "gz", "bz2", "xz", "zst", "tar", "jar", "whl",
    "pyc", "class", "o", "so", "dylib", "dll", "exe", "wasm", "sqlite", "sqlite3",
];
const MINIFIED_ENDINGS: &[&str] = &[".min.js", ".min.mjs", ".min.css", ".js.map", ".css.map"];
#[rustfmt::skip]
const CREDENTIAL_NAMES: &[&str] = &[
    ".envrc", ".flaskenv", ".dev.vars", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass",
    ".htpasswd", ".git-credentials", ".dockercfg", ".s3cfg", ".vault-token", "credentials",
    "credentials.json", ".credentials.json", "credentials.toml", "secrets.json", "secrets.toml",
    "secrets.yaml", "secrets.yml", "kubeconfig", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519",
];
#[rustfmt::skip]
const CREDENTIAL_EXTENSIONS: &[&str] = &[
    "env", "pem", "key", "p8", "p12", "pfx", "ppk", "jks", "keystore", "kdbx", "tfvars", "tfstate",
];
/// In the name of a `.env` file, these mean that its values are placeholders.
const TEMPLATE_WORDS: &[&str] = &["example", "sample", "template", "dist", "tpl", "schema"];

/// A file's content.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text {
    /// Decoded, without a byte-order mark, with `\n` line ends. Of a notebook, only the cells'
    /// sources are here, and a large `data:` URI has `…` for its data.
    pub text: String,
    /// The XXH3 hash of the bytes on the disk.
    pub digest: u64,
}

/// The text of `entry`, which came from [`walk`](crate::walk()) or [`stat`](crate::stat).
pub fn read(root: &Path, entry: &Stat) -> Result<Text, SkipReason> {
    if let Some(reason) = reason_in_name(&entry.path) {
        return Err(reason);
    }
    let extension = neuralmind_common::path::split_extension(&entry.path).1;
    let is_notebook = extension.eq_ignore_ascii_case("ipynb");
    let limit = if is_notebook { MAX_NOTEBOOK_BYTES } else { MAX_FILE_BYTES };
    if entry.size > limit {
        return Err(SkipReason::Oversized);
    }
    let bytes = read_bytes(root, entry, limit).map_err(|_| SkipReason::Unreadable)?;
    if bytes.len() as u64 > limit {
        return Err(SkipReason::Oversized);
    }
    let digest = xxhash_rust::xxh3::xxh3_64(&bytes);
    let text = decode(bytes).ok_or(SkipReason::Binary)?;
    let cells = is_notebook.then(|| notebook::cells_as_text(&text)).flatten();
    let text = without_data(cells.unwrap_or(text));
    if is_notebook && text.len() as u64 > MAX_FILE_BYTES {
        Err(SkipReason::Oversized)
    } else if is_private_key(&text) {
        Err(SkipReason::Credentials)
    } else if is_minified(&text) {
        Err(SkipReason::Minified)
    } else {
        Ok(Text { text, digest })
    }
}

/// The text of the file at `path`, if it is one that would be indexed. A path from the guest is not
/// taken at its word: one that leaves the project gives none.
pub fn read_path(root: &Path, path: &str) -> Option<Text> {
    Reader::new(root).read(path)
}

/// Reads several files at one moment, and so checks each of their folders only once.
pub struct Reader<'a> {
    root: &'a Path,
    folders: BTreeSet<String>,
}

impl<'a> Reader<'a> {
    /// For the project at `root`.
    pub fn new(root: &'a Path) -> Self {
        Self { root, folders: BTreeSet::new() }
    }

    /// As [`read_path`].
    pub fn read(&mut self, path: &str) -> Option<Text> {
        read(self.root, &stat_among(self.root, path, &mut self.folders)?).ok()
    }
}

/// Stops one byte past the limit, since the file may have grown.
fn read_bytes(root: &Path, entry: &Stat, limit: u64) -> io::Result<Vec<u8>> {
    let file = platform::no_follow().read(true).open(root.join(&entry.path))?;
    let mut bytes = Vec::with_capacity(entry.size as usize + 1);
    file.take(limit + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn reason_in_name(path: &str) -> Option<SkipReason> {
    let name = neuralmind_common::path::file_name(path).to_ascii_lowercase();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let holds_credentials = CREDENTIAL_NAMES.contains(&&*name)
        || CREDENTIAL_EXTENSIONS.contains(&extension)
        || name.strip_prefix(".env").is_some_and(|rest| rest.starts_with(['.', '-', '_']))
        || name.ends_with(".tfstate.backup")
        || (name.starts_with("client_secret") && extension == "json");
    if holds_credentials && !name.split(['.', '-', '_']).any(|word| TEMPLATE_WORDS.contains(&word))
    {
        Some(SkipReason::Credentials)
    } else if BINARY_EXTENSIONS.contains(&extension) {
        Some(SkipReason::Binary)
    } else {
        MINIFIED_ENDINGS.iter().any(|end| name.ends_with(end)).then_some(SkipReason::Minified)
    }
}

/// A key under any name, bare or as a cloud service account's JSON.
fn is_private_key(text: &str) -> bool {
    let text = text.trim_start();
    let head = &text[..text.floor_char_boundary(400)];
    (head.starts_with("-----BEGIN ") && head.contains("PRIVATE KEY"))
        || (head.starts_with('{')
            && head.contains("\"private_key\"")
            && head.contains("-----BEGIN"))
}

/// Whether nearly all of it is in long ASCII lines with fewer spaces than prose has.
fn is_minified(text: &str) -> bool {
    /// Just under the width at which minifiers wrap, when they do.
    const LONG_LINE: usize = 480;
    /// Below this a file costs nothing to index, whatever its shape.
    const MIN_BYTES: usize = 2048;
    let is_packed = |line: &&[u8]| {
        line.len() > LONG_LINE
            && line.iter().filter(|&&byte| byte == b' ' || !byte.is_ascii()).count() * 10
                < line.len()
    };
    let mut readable = 0;
    let lines = text.as_bytes().split_str("\n");
    // Stops a fifth of the way into an ordinary file.
    text.len() > MIN_BYTES
        && lines.filter(|line| !is_packed(line)).all(|line| {
            readable += line.len() + 1;
            readable * 5 < text.len()
        })
}

#[cfg(test)]
mod tests {
    use super::SkipReason::*;
    use super::*;
    use crate::walk::stat;

    fn reason(path: &str, content: &str) -> Option<SkipReason> {
        let root = tempfile::tempdir().unwrap();
        std::fs::write(root.path().join(path), content).unwrap();
        read(root.path(), &stat(root.path(), path).unwrap()).err()
    }

    #[test]
    fn files_are_skipped_by_name() {
        for name in [".env", ".env.local", "prod.env", "id_rsa", "TLS.KEY", ".npmrc"] {
            assert_eq!(reason(name, "a"), Some(Credentials), "{name}");
        }
        for name in [".env.example", "sample.env", "credentials.py", "env.rs", "id_rsa.pub"] {
            assert_eq!(reason(name, "a"), None, "{name}");
        }
        assert_eq!(reason("jquery.min.js", "a"), Some(Minified));
        assert_eq!(reason("manual.pdf", "%PDF"), Some(Binary));
    }

    #[test]
    fn files_are_skipped_by_content() {
        let key = format!("-----BEGIN RSA {} KEY-----\nabc\n", "PRIVATE");
        assert_eq!(reason("deploy", &key), Some(Credentials));
        assert_eq!(reason("tool", "a\0\0\0b"), Some(Binary));
        assert_eq!(reason("app.js", &"var a=f(b,c);".repeat(500)), Some(Minified));
        assert_eq!(reason("big.txt", &"a\n".repeat(MAX_FILE_BYTES as usize)), Some(Oversized));
    }

    #[cfg(unix)]
    #[test]
    fn a_reader_that_knows_a_folder_still_follows_no_link_in_it() {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(root.path().join("src/real")).unwrap();
        std::fs::write(root.path().join("src/real/a.py"), "a").unwrap();
        std::os::unix::fs::symlink("real", root.path().join("src/link")).unwrap();
        let mut reader = Reader::new(root.path());
        for _ in 0..2 {
            assert_eq!(reader.read("src/real/a.py").unwrap().text, "a");
            assert_eq!(reader.read("src/link/a.py"), None);
        }
    }

    #[test]
    fn unwrapped_prose_is_not_minified() {
        assert_eq!(reason("notes.md", &"One long paragraph of words. ".repeat(500)), None);
        assert_eq!(reason("notes.md", &"一个很长的段落。".repeat(500)), None);
    }
}
