//! A file's outline as text.

use neuralmind_common::figures::count;

use crate::error::Result;
use crate::listing::Listing;
use crate::path;
use crate::wit::navigate::FileSkeleton;
use crate::wit::types::{Document, SymbolKind};
use crate::withheld::Withheld;

pub fn skeleton(document: &Document, withheld: &Withheld) -> Result<FileSkeleton> {
    let path = path::check(&document.path)?;
    withheld.check(path)?;
    let symbols = document.outline.as_ref().map_or(&[][..], |outline| &outline.symbols);
    let listing = Listing::new(path, &document.text, symbols);
    let definitions = listing.definitions(|_| true);

    let length = count(listing.line_count(), "line");
    let remark = if definitions.is_empty() { ", no definitions found" } else { "" };
    let mut text = format!("{path} ({length}{remark})");
    let mut shown_line = 0;
    for definition in &definitions {
        // The line of `class Cart(val owner: String)` has shown its property.
        let is_repeat = std::mem::replace(&mut shown_line, definition.symbol.line) == shown_line;
        if is_repeat && definition.symbol.kind == SymbolKind::Variable {
            continue;
        }
        let indent = "  ".repeat(definition.parents.len());
        let (line, last) = (definition.symbol.line, definition.symbol.last_line);
        let end = if last > line { format!("-{last}") } else { String::new() };
        text += &format!("\n{indent}L{line}{end} {}", definition.signature);
    }
    Ok(FileSkeleton { definitions, text })
}
