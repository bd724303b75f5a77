//! Everything that a guest is allowed.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use neuralmind_os::Deadline;
use wasmtime::component::{Linker, ResourceTable};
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
    /// left for telling what it has so far.
    pub fn for_hook() -> Self {
        Self { time: crate::settings::hook_timeout() * 3 / 4, ..Self::HOOK }
    }
}

/// The host's state for one guest.
pub struct Grants {
    wasi: WasiCtx,
    table: ResourceTable,
    limits: StoreLimits,
}

/// Grants one directory at most, within `limits`: no network, environment, arguments or stdio.
pub fn grant(
    engine: &Engine,
    directory: Option<&Path>,
    limits: Limits,
) -> Result<(Store<Grants>, Deadline)> {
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
    let timed = engine.clone();
    let deadline = Deadline::after(limits.time, move || timed.increment_epoch())?;
    let grants = Grants {
        wasi: wasi.build(),
        table: ResourceTable::new(),
        limits: StoreLimitsBuilder::new().memory_size(limits.memory).build(),
    };
    let mut store = Store::new(engine, grants);
    store.limiter(|grants| &mut grants.limits);
    store.set_epoch_deadline(1);
    // Guests share the engine's epoch, so a tick may be another guest's deadline.
    store.epoch_deadline_callback(move |_| match Instant::now() < deadline.at {
        true => Ok(UpdateDeadline::Continue(1)),
        false => Err(Trap::Interrupt.into()),
    });
    Ok((store, deadline))
}

/// Gives guests the parts of WASI that Rust's library imports. Sockets are not among them.
pub fn link(linker: &mut Linker<Grants>) -> wasmtime::Result<()> {
    use wasmtime_wasi::cli::{WasiCli, WasiCliView};
    use wasmtime_wasi::filesystem::{WasiFilesystem, WasiFilesystemView};
    use wasmtime_wasi::p2::bindings::{cli, filesystem, random, sync};
    use wasmtime_wasi::random::{WasiRandom, WasiRandomView};

    // Streams, clocks and random numbers.
    wasmtime_wasi::p2::add_to_linker_proxy_interfaces_sync(linker)?;
    random::insecure_seed::add_to_linker::<_, WasiRandom>(linker, Grants::random)?;
    filesystem::preopens::add_to_linker::<_, WasiFilesystem>(linker, Grants::filesystem)?;
    sync::filesystem::types::add_to_linker::<_, WasiFilesystem>(linker, Grants::filesystem)?;
    [
        cli::environment::add_to_linker::<_, WasiCli>,
        cli::exit::add_to_linker::<_, WasiCli>,
        cli::terminal_input::add_to_linker::<_, WasiCli>,
        cli::terminal_output::add_to_linker::<_, WasiCli>,
        cli::terminal_stdin::add_to_linker::<_, WasiCli>,
        cli::terminal_stdout::add_to_linker::<_, WasiCli>,
        cli::terminal_stderr::add_to_linker::<_, WasiCli>,
    ]
    .into_iter()
    .try_for_each(|add| add(linker, Grants::cli))
}

impl WasiView for Grants {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}
