//! The component's functions and types, by interface. `wit/` documents them.

pub use bindings::Memory;
pub use bindings::exports::neuralmind::memory::*;
pub use bindings::neuralmind::memory::types;

#[allow(missing_docs, unsafe_code, clippy::undocumented_unsafe_blocks)]
mod bindings {
    macro_rules! bindings {
        ($dir:literal) => {
            wasmtime::component::bindgen!({ path: $dir, world: "memory", additional_derives: [PartialEq] });
        };
    }
    include!(concat!(env!("OUT_DIR"), "/bindings.rs"));
}
