//! The engine's configuration, shared with the build script: precompiled code loads only under the
//! configuration that made it.

use wasmtime::Config;

/// Which of the two copies of the guest's native code.
#[derive(Clone, Copy, Hash, PartialEq)]
pub enum Edition {
    /// Never checks the time, reserves all 4 GiB that it can address, and on x86-64 needs AVX2.
    Fast,
    /// Can be interrupted, and runs on any processor and under `ulimit -v`.
    Portable,
}

/// Naming the target keeps the builder's CPU features out of the binary.
pub fn for_target(target: &str, edition: Edition) -> wasmtime::Result<Config> {
    let mut config = Config::new();
    config.target(target)?;
    config.epoch_interruption(edition == Edition::Portable);
    config.generate_address_map(false);
    // An image to share between instances is a file that each process would write first, in vain.
    config.memory_init_cow(false);
    // Registering unwind tables is a large part of loading, and nothing unwinds through the guest.
    config.native_unwind_info(target.contains("windows"));
    if edition == Edition::Portable {
        config.memory_reservation(0).memory_reservation_for_growth(64 << 20);
        config.memory_guard_size(64 << 10);
    }
    Ok(config)
}
