//! Small indexes for tests.

use xxhash_rust::xxh3::xxh3_64;

use crate::store::Store;
use crate::wit::index::File;
use crate::wit::types::{Document, Outline, Reference, ReferenceKind, Symbol, SymbolKind};

/// A document in which `def NAME` starts a function that runs to the next one, `import PATH` is an
/// import, `call NAME` a bare call and `.NAME` a member's.
pub fn document(path: &str, text: &str) -> Document {
    let mut outline = Outline { symbols: Vec::new(), imports: Vec::new(), references: Vec::new() };
    for (content, line) in text.lines().zip(1..) {
        if let Some(name) =
            content.strip_prefix("def ").and_then(|rest| crate::text::words(rest).next())
        {
            let kind = SymbolKind::Function;
            outline.symbols.push(Symbol {
                name: name.into(),
                kind,
                first_line: line,
                line,
                last_line: line,
            });
        } else if let Some(symbol) = outline.symbols.last_mut() {
            symbol.last_line = line;
        }
        outline.imports.extend(content.strip_prefix("import ").map(str::to_owned));
        for (prefix, kind) in [("call ", ReferenceKind::Call), (".", ReferenceKind::MemberCall)] {
            let name = content.strip_prefix(prefix);
            outline.references.extend(name.map(|name| Reference { name: name.into(), kind, line }));
        }
    }
    Document {
        path: path.into(),
        text: text.into(),
        digest: xxh3_64(text.as_bytes()),
        outline: Some(outline),
    }
}

pub fn listing(documents: &[Document]) -> Vec<File> {
    let file = |it: &Document| File {
        path: it.path.clone(),
        size: it.text.len() as u64,
        modified: 1,
        digest: it.digest,
        skipped: None,
    };
    documents.iter().map(file).collect()
}

/// Indexes one file whose language only its first line tells.
#[cfg(test)]
pub fn build_script(store: &dyn Store, path: &str) {
    use crate::wit::analysis::Parsed;

    let document = document(path, "#!/usr/bin/env python3\ndef run");
    let (files, language) = (listing(std::slice::from_ref(&document)), Some("Python".into()));
    let batch = super::add(store, &[Parsed { document, language, package: None, structure: None }]);
    super::commit(store, &[batch.unwrap()], files, 0.0).unwrap();
}

/// Indexes files given as path and text.
pub fn build(store: &dyn Store, files: &[(&str, &str)]) {
    let documents: Vec<_> = files.iter().map(|(path, text)| document(path, text)).collect();
    let batch = super::add(store, &documents).unwrap();
    super::commit(store, &[batch], listing(&documents), 0.0).unwrap();
}
