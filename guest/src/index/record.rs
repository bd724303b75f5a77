//! What a segment keeps about each document, beside its terms.

use serde::{Deserialize, Serialize, Serializer};

use crate::wit::types::{Symbol, SymbolKind};

/// A longer definition is not one piece of logic, but a list of them.
pub const LONG_LINES: u32 = 150;

/// In the order of their stored codes.
const KINDS: [SymbolKind; 5] = [
    SymbolKind::Function,
    SymbolKind::Class,
    SymbolKind::Variable,
    SymbolKind::Scope,
    SymbolKind::Heading,
];

/// Read for every candidate of a search, so it borrows from its block.
#[derive(Serialize, Deserialize)]
pub struct Record<'a> {
    pub path: &'a str,
    pub digest: u64,
    pub text_bytes: u32,
    /// How many terms its text has.
    pub length: u32,
    pub is_generated: bool,
    #[serde(borrow)]
    pub units: Vec<Unit<'a>>,
}

/// A symbol, with its lines as small differences.
#[derive(Serialize, Deserialize)]
pub struct Unit<'a> {
    /// Checked only when it is used: a search reads thousands, and shows a few.
    #[serde(serialize_with = "in_one_piece")]
    name: &'a [u8],
    kind: u8,
    line: u32,
    lines_before: u32,
    lines_after: u32,
    /// How many terms its own text has.
    pub length: u32,
}

fn in_one_piece<S: Serializer>(bytes: &[u8], out: S) -> Result<S::Ok, S::Error> {
    out.serialize_bytes(bytes)
}

impl<'a> Unit<'a> {
    pub fn new(name: &'a str, symbol: &Symbol, length: u32) -> Self {
        Self {
            name: name.as_bytes(),
            kind: symbol.kind as u8,
            line: symbol.line,
            lines_before: symbol.line.saturating_sub(symbol.first_line),
            lines_after: symbol.last_line.saturating_sub(symbol.line),
            length,
        }
    }

    pub fn name(&self) -> &'a str {
        str::from_utf8(self.name).unwrap_or_default()
    }

    pub fn kind(&self) -> SymbolKind {
        KINDS[usize::from(self.kind) % KINDS.len()]
    }

    pub fn first_line(&self) -> u32 {
        self.line.saturating_sub(self.lines_before)
    }

    pub fn last_line(&self) -> u32 {
        self.line.saturating_add(self.lines_after)
    }

    pub fn symbol(&self) -> Symbol {
        Symbol {
            name: self.name().to_owned(),
            kind: self.kind(),
            first_line: self.first_line(),
            line: self.line,
            last_line: self.last_line(),
        }
    }
}
