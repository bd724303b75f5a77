//! The component's exports, a file for each interface. They only pass calls on.

mod capture;
mod decisions;
mod fleet;
mod history;
mod index;
mod lessons;
mod navigate;
mod recall;
mod recap;
mod redact;
mod synapses;
mod turn;

use crate::error::Result;
use crate::store::WasiStore;

struct Component;

fn store() -> Result<WasiStore> {
    WasiStore::preopened()
}

#[allow(unsafe_code, clippy::undocumented_unsafe_blocks)]
mod exports {
    use super::Component;

    crate::wit::bindings::export!(Component);
}
