//! The neuralmind WASI component: every decision about what is recalled, recapped and redacted.
//!
//! The logic is plain Rust over [`store::Store`], so its tests run natively. Programs use it through
//! the WIT interface, never as a Rust library.

pub mod capture;
#[cfg(target_arch = "wasm32")]
mod component;
pub mod decisions;
pub mod error;
pub mod fleet;
pub mod graph;
mod hash;
pub mod history;
pub mod index;
mod journal;
pub mod lessons;
pub mod navigate;
pub mod path;
pub mod recall;
pub mod recap;
pub mod redact;
pub mod session;
pub mod store;
pub mod synapses;
mod table;
pub mod text;
pub mod turn;
pub mod wit;

/// The folder of this crate's source, from which the host's build script compiles the component.
pub const SOURCE_DIR: &str = env!("CARGO_MANIFEST_DIR");
