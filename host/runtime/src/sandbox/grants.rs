//! Everything that a guest is allowed.

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use wasmtime::component::ResourceTable;
use wasmtime::{Engine, Store, StoreLimits, StoreLimitsBuilder, Trap, UpdateDeadline};
use wasmtime_wasi::{FsPerms, WasiCtx, WasiCtxView, WasiView};

/// How much a guest may use before it is stopped.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The size of its memory in bytes.
    pub memory: usize,
    /// The time from its start.
    pub time: Duration,
}

impl Limits {
    /// For a hook, which a user is waiting on.
    pub const HOOK: Self = Self { memory: 256 << 20, time: Duration::from_secs(3) };
    /// For a build or any other command.
    pub const COMMAND: Self = Self { memory: 3 << 30, time: Duration::from_secs(3600) };

    /// [`HOOK`](Self::HOOK), with its time following the user's setting. The rest of a hook's time is
    /// left for what the guest's deadline cannot interrupt.
    pub fn for_hook() -> Self {
        Self { time: crate::settings::hook_timeout() * 3 / 4, ..Self::HOOK }
    }
}

/// The host's state for one guest.
pub struct Grants {
    wasi: WasiCtx,
    table: ResourceTable,
    limits: StoreLimits,
    /// Dropping it ends the timer's thread.
    _timer: mpsc::Sender<()>,
}

/// Grants one directory at most, within `limits`: no network, environment, arguments or stdio.
pub fn grant(engine: &Engine, directory: Option<&Path>, limits: Limits) -> Result<Store<Grants>> {
    let mut wasi = WasiCtx::builder();
    wasi.allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false);
    // Must precede the preopen, or every read is handed to another thread.
    wasi.allow_blocking_current_thread(true);
    if let Some(directory) = directory {
        // The runtime refuses links that leave a preopen, but follows one that is the preopen.
        ensure!(!directory.is_symlink(), "{} is a symbolic link", directory.display());
        wasi.preopened_dir(directory, "/", FsPerms::ReadWrite)
            .map_err(anyhow::Error::from)
            .with_context(|| format!("cannot open {}", directory.display()))?;
    }
    let deadline = Instant::now() + limits.time;
    let grants = Grants {
        wasi: wasi.build(),
        table: ResourceTable::new(),
        limits: StoreLimitsBuilder::new().memory_size(limits.memory).build(),
        _timer: start_timer(engine, limits.time)?,
    };
    let mut store = Store::new(engine, grants);
    store.limiter(|grants| &mut grants.limits);
    store.set_epoch_deadline(1);
    // Guests share the engine's epoch, so a tick may be another guest's deadline.
    store.epoch_deadline_callback(move |_| match Instant::now() < deadline {
        true => Ok(UpdateDeadline::Continue(1)),
        false => Err(Trap::Interrupt.into()),
    });
    Ok(store)
}

fn start_timer(engine: &Engine, time: Duration) -> Result<mpsc::Sender<()>> {
    let (keep_alive, dropped) = mpsc::channel();
    let engine = engine.clone();
    thread::Builder::new().spawn(move || {
        if dropped.recv_timeout(time) == Err(RecvTimeoutError::Timeout) {
            engine.increment_epoch();
        }
    })?;
    Ok(keep_alive)
}

impl WasiView for Grants {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}
