//! The neuralmind WASI component: every decision about what is recalled, recapped and redacted.
//!
//! The logic is plain Rust over `store::Store`, so its tests run natively. Programs use it through
//! the WIT interface, never as a Rust library.

#![cfg(any(test, fuzzing, target_arch = "wasm32"))]
// The tests are built without the exports, so only the component's build can tell what is unused.
#![cfg_attr(any(test, fuzzing), allow(dead_code, unused_imports))]

mod absorb;
mod atlas;
mod blocks;
mod bundles;
mod capture;
mod clock;
mod commits;
#[cfg(target_arch = "wasm32")]
mod component;
mod decisions;
mod erase;
mod error;
mod fleet;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod generated;
mod graph;
mod hash;
mod impact;
mod index;
mod journal;
mod lessons;
mod links;
mod listing;
mod lists;
mod log;
mod navigate;
mod path;
mod precedents;
mod recall;
mod recap;
mod redact;
mod role;
mod session;
mod shell;
mod store;
mod table;
#[cfg(any(test, fuzzing))]
mod testing;
#[cfg(test)]
mod tests;
mod text;
mod time;
mod turn;
mod upkeep;
mod wit;
mod withheld;
mod wrappers;
