//! The component's functions and types, by interface. `wit/` documents them.

use std::fmt;

pub use bindings::Memory;
pub use bindings::exports::neuralmind::memory::*;
pub use bindings::neuralmind::memory::types;

/// As an adjective: "3 binary".
impl fmt::Display for index::SkipReason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Binary => "binary",
            Self::Minified => "minified",
            Self::Oversized => "oversized",
            Self::Credentials => "holding credentials",
            Self::Unreadable => "unreadable",
        })
    }
}

#[allow(missing_docs, unsafe_code, clippy::undocumented_unsafe_blocks)]
mod bindings {
    macro_rules! bindings {
        ($dir:literal) => {
            wasmtime::component::bindgen!({ path: $dir, world: "memory", additional_derives: [PartialEq] });
        };
    }
    include!(concat!(env!("OUT_DIR"), "/bindings.rs"));
}
