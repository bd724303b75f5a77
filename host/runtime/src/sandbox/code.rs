//! Loads the guest's native code, which is part of this binary.

use std::ptr::NonNull;
use std::sync::Arc;

use anyhow::Result;
use wasmtime::component::Component;
use wasmtime::{CustomCodeMemory, Engine};

use super::config::{self, Edition};
use crate::platform;

/// Bytes that start on a page, as code must if it is to run where it lies.
#[repr(C, align(4096))]
pub struct Precompiled<Bytes: ?Sized = [u8]>(pub Bytes);

/// Copying the code takes a third of a short hook's time, so it runs in place where the system
/// allows that. Load the same bytes only once in a process.
#[allow(unsafe_code)]
pub fn load(code: &'static Precompiled, edition: Edition) -> Result<Component> {
    #[allow(unused_mut)]
    let mut config = config::for_target(env!("NEURALMIND_TARGET"), edition)?;
    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    if edition == Edition::Fast {
        config.with_host_memory(Arc::new(super::memory::HugePages));
    }
    if platform::CAN_RUN_IN_PLACE {
        let engine = Engine::new(config.clone().with_custom_code_memory(Some(Arc::new(InPlace))))?;
        // SAFETY: the build script made these bytes with this configuration, and they never change.
        let loaded = unsafe { Component::deserialize_raw(&engine, NonNull::from(&code.0)) };
        // A security policy may refuse it all the same.
        if let Ok(component) = loaded {
            return Ok(component);
        }
    }
    // SAFETY: as above.
    Ok(unsafe { Component::deserialize(&Engine::new(&config)?, &code.0) }?)
}

struct InPlace;

impl CustomCodeMemory for InPlace {
    fn required_alignment(&self) -> usize {
        align_of::<Precompiled<()>>()
    }

    #[allow(unsafe_code)]
    fn publish_executable(&self, start: *const u8, len: usize) -> wasmtime::Result<()> {
        // SAFETY: the only code that this engine loads is in an immutable static.
        Ok(unsafe { platform::allow_to_run(start, len) }?)
    }

    /// The pages were never writable, and another engine may be running them.
    fn unpublish_executable(&self, _: *const u8, _: usize) -> wasmtime::Result<()> {
        Ok(())
    }
}
