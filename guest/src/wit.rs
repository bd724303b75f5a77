//! The types of the WIT package, by interface.

pub use bindings::exports::neuralmind::memory::*;
pub use bindings::neuralmind::memory::types;

impl types::Symbol {
    /// Whether code can refer to it by its name, as it cannot to a heading or a scope.
    pub fn is_definition(&self) -> bool {
        !matches!(self.kind, types::SymbolKind::Heading | types::SymbolKind::Scope)
    }
}

#[allow(unsafe_code, clippy::all, clippy::undocumented_unsafe_blocks)]
pub(crate) mod bindings {
    macro_rules! bindings {
        ($dir:literal) => {
            wit_bindgen::generate!({
                path: $dir,
                world: "memory",
                additional_derives: [PartialEq],
                pub_export_macro: true,
                default_bindings_module: "crate::wit::bindings",
            });
        };
    }
    include!(concat!(env!("OUT_DIR"), "/bindings.rs"));
}
