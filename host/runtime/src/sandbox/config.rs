//! The engine's configuration, shared with the build script: precompiled code loads only under the
//! configuration that made it.

use wasmtime::Config;

/// Naming the target keeps the builder's CPU features out of the binary.
pub fn for_target(target: &str) -> wasmtime::Result<Config> {
    let mut config = Config::new();
    config.target(target)?;
    config.epoch_interruption(true);
    config.generate_address_map(false);
    // An image to share between instances is a file that each process would write first, in vain.
    config.memory_init_cow(false);
    // Registering unwind tables is a large part of loading, and nothing unwinds through the guest.
    config.native_unwind_info(target.contains("windows"));
    Ok(config)
}
