//! Joins the page's source files and its data into one document.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use sha2::{Digest, Sha256};

macro_rules! joined {
    ($($name:literal),*) => { concat!($(include_str!(concat!("page/", $name))),*) };
}

const TITLE: &str = "<title>neuralmind</title>";
const BODY: &str = include_str!("page/body.html");
const STYLE: &str =
    joined!("theme.css", "shell.css", "parts.css", "map.css", "sessions.css", "figures.css");
/// The scripts share one scope, and each uses only those before it.
#[rustfmt::skip]
const SCRIPT: &str = joined!(
    "words.js", "dom.js", "project.js", "route.js", "theme.js", "scales.js", "measures.js", "layout.js",
    "paint.js", "panel.js", "map.js", "search.js", "sessions.js", "chart.js", "figures.js", "main.js"
);

/// The page for `data`. Its policy lets it run its own script and style, and load nothing.
pub fn with(data: &Value) -> String {
    let policy = format!(
        "default-src 'none'; script-src '{}'; style-src '{}'; base-uri 'none'; form-action 'none'; \
         require-trusted-types-for 'script'",
        hash(SCRIPT),
        hash(STYLE),
    );
    // In JSON a `<` can only be in a string, and without one nothing can end or change the element.
    let data = data.to_string().replace('<', "\\u003c");
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
{TITLE}
<style>{STYLE}</style>
{BODY}<script type="application/json" id="data">{data}</script>
<script type="module">{SCRIPT}</script>
</html>
"#
    )
}

/// Whether `file` holds such a page, or nothing at all.
pub fn is_replaceable(file: &Path) -> io::Result<bool> {
    let mut head = Vec::new();
    File::open(file)?.take(1024).read_to_end(&mut head)?;
    Ok(head.is_empty() || String::from_utf8_lossy(&head).lines().any(|line| line == TITLE))
}

fn hash(text: &str) -> String {
    format!("sha256-{}", BASE64_STANDARD.encode(Sha256::digest(text)))
}
