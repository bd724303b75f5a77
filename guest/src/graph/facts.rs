//! What the index keeps of each document, so that the graph can be drawn without reading a file.

use neuralmind_common::languages::{Family, Kind, Language};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::manifest::Manifest;
use crate::path;
use crate::redact::redact;
use crate::role::{self, Role};
use crate::text::head;
use crate::wit::analysis::Parsed;
use crate::wit::types::{Document, ReferenceKind, Symbol, SymbolKind};

const MAX_PACKAGE_CHARS: usize = 300;

#[derive(Default, Serialize, Deserialize)]
pub struct Facts {
    /// Where its extension does not tell.
    language: Option<String>,
    /// The package that it declares; empty if none.
    pub package: String,
    pub manifest: Option<Manifest>,
    pub imports: Vec<String>,
    /// What it defines outside any class.
    pub defines: Vec<Name>,
    /// What it calls by a bare name, inherits from or imports.
    pub uses: Vec<Name>,
    /// What it only calls through something else.
    pub members: Vec<Name>,
}

/// A name's hash.
pub type Name = [u8; 4];

pub fn hashed(name: &str) -> Name {
    (xxh3_64(name.as_bytes()) as u32).to_le_bytes()
}

/// A document, with what its parser said of it as a whole.
#[derive(Clone, Copy)]
pub struct Described<'a> {
    pub document: &'a Document,
    pub language: Option<&'a str>,
    pub package: Option<&'a str>,
}

impl<'a> From<&'a Document> for Described<'a> {
    fn from(document: &'a Document) -> Self {
        Self { document, language: None, package: None }
    }
}

impl<'a> From<&'a Parsed> for Described<'a> {
    fn from(Parsed { document, language, package, .. }: &'a Parsed) -> Self {
        Self { document, language: language.as_deref(), package: package.as_deref() }
    }
}

impl Facts {
    pub fn of(Described { document, language, package }: Described, symbols: &[Symbol]) -> Self {
        let by_path = Language::of(&document.path);
        let language = language.and_then(Language::named).filter(|it| by_path != Some(it));
        let mut facts = Self {
            language: language.map(|it| it.name.to_owned()),
            package: head(&redact(package.unwrap_or_default()), MAX_PACKAGE_CHARS).into(),
            manifest: Manifest::of(&document.path, &document.text),
            ..Self::default()
        };
        let Some(outline) = &document.outline else { return facts };
        let mut class_end = 0;
        for symbol in symbols {
            if symbol.last_line > class_end && symbol.is_definition() {
                facts.defines.push(hashed(&symbol.name));
            }
            if symbol.kind == SymbolKind::Class {
                class_end = class_end.max(symbol.last_line);
            }
        }
        for reference in &outline.references {
            let is_member = reference.kind == ReferenceKind::MemberCall;
            if is_member { &mut facts.members } else { &mut facts.uses }
                .push(hashed(&reference.name));
        }
        let component = language.or(by_path).and_then(|it| it.component_name(&document.path));
        facts.defines.extend(component.as_deref().map(hashed));
        for names in [&mut facts.defines, &mut facts.uses, &mut facts.members] {
            names.sort_unstable();
            names.dedup();
        }
        facts.uses.retain(|name| facts.defines.binary_search(name).is_err());
        facts.members.retain(|name| facts.uses.binary_search(name).is_err());
        // An import may be a URL, with a token in it.
        facts.imports = outline.imports.iter().map(|import| redact(import).to_string()).collect();
        facts
    }
}

/// An indexed file.
pub struct Node {
    pub path: String,
    pub role: Role,
    pub language: Option<&'static Language>,
    pub facts: Facts,
}

impl Node {
    pub fn new(path: &str, facts: Facts) -> Self {
        let told = facts.language.as_deref().and_then(Language::named);
        let role = told.map_or_else(|| role::of(path), |it| role::in_language(path, Some(it)));
        Self { path: path.to_owned(), role, language: told.or_else(|| Language::of(path)), facts }
    }

    /// None if it is not source.
    pub fn code_family(&self) -> Option<Family> {
        match self.language?.kind {
            Kind::Code(family) => Some(family),
            _ => None,
        }
    }

    pub fn family(&self) -> Family {
        self.code_family().unwrap_or(Family::Unknown)
    }

    /// The same for all files that can import each other.
    pub fn kin(&self) -> u64 {
        match self.family() {
            Family::Unknown => xxh3_64(path::split_extension(&self.path).1.as_bytes()),
            family => family as u64,
        }
    }

    /// The files with this package see each other's names without an import.
    pub fn package(&self) -> &str {
        match self.family() {
            Family::Go => path::folder(&self.path),
            _ => &self.facts.package,
        }
    }

    pub fn component_name(&self) -> Option<String> {
        self.language?.component_name(&self.path)
    }

    /// Whether the file as a whole is the component called `name`.
    pub fn is_component(&self, name: &str) -> bool {
        self.component_name().is_some_and(|own| own == name)
    }
}
