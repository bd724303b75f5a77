//! Runs the component, which is built into this crate, under Wasmtime.

mod calls;
mod code;
mod config;
mod grants;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod memory;
#[cfg(test)]
mod tests;

use std::any::Any;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow};
use tokio::runtime::Runtime;
use wasmtime::component::{Instance, InstancePre, Linker};
use wasmtime::{Store, Trap};

pub use self::calls::*;
use self::code::Precompiled;
use self::config::Edition;
pub use self::grants::{Grants, Limits};
use crate::platform::{self, Deadline};
use crate::wit::Memory;
use crate::wit::types::Error;

/// The portable component, for other runtimes.
pub static COMPONENT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/guest.wasm"));

static FAST: &Precompiled =
    &Precompiled(*include_bytes!(concat!(env!("OUT_DIR"), "/fast-guest.cwasm")));
static PORTABLE: &Precompiled =
    &Precompiled(*include_bytes!(concat!(env!("OUT_DIR"), "/portable-guest.cwasm")));

/// One instance of the component, with its grants. It runs on the calling thread, which must not be
/// one of an async runtime's.
pub struct Sandbox {
    instance: Instance,
    /// The bindings that have been used. Making them all takes a tenth of a short hook.
    bound: Vec<Arc<dyn Any + Send + Sync>>,
    store: Store<Grants>,
    deadline: Deadline,
    runtime: Runtime,
}

type Bind<Bindings> = fn(&mut Store<Grants>, &Instance) -> wasmtime::Result<Bindings>;

impl Sandbox {
    /// Starts a guest that can reach `directory`, if one is given, and nothing else.
    pub fn start(directory: Option<&Path>, limits: Limits) -> Result<Self> {
        let loaded = loaded()?;
        let (mut store, deadline) = grants::grant(loaded.engine(), directory, limits)?;
        let instance = in_time(&deadline, || loaded.instantiate(&mut store))?;
        // Without a runtime at hand, WASI's calls would start one with a thread for each core.
        let runtime = tokio::runtime::Builder::new_current_thread().build()?;
        Ok(Self { instance, bound: Vec::new(), store, deadline, runtime })
    }

    /// Calls a function through its raw binding, which takes no lock; prefer the typed methods, such
    /// as those of [`index`](Self::index). After an error, which is a trap, the guest is unusable.
    pub fn call<T>(
        &mut self,
        function: impl FnOnce(&Memory, &mut Store<Grants>) -> wasmtime::Result<T>,
    ) -> Result<T> {
        self.call_in(|store, instance| Memory::new(store, instance), function)
    }

    /// Like [`call`](Self::call), for a function that can fail. Its failure gains a message that
    /// names the fix, and can be downcast to [`Failure`].
    pub fn try_call<T>(
        &mut self,
        function: impl FnOnce(&Memory, &mut Store<Grants>) -> wasmtime::Result<Result<T, Error>>,
    ) -> Result<T> {
        self.try_call_in(|store, instance| Memory::new(store, instance), function)
    }

    fn call_in<Bindings: Any + Send + Sync, T>(
        &mut self,
        bind: Bind<Bindings>,
        function: impl FnOnce(&Bindings, &mut Store<Grants>) -> wasmtime::Result<T>,
    ) -> Result<T> {
        let bindings = match self.bound.iter().find_map(|it| Arc::clone(it).downcast().ok()) {
            Some(bindings) => bindings,
            None => {
                let bindings = Arc::new(bind(&mut self.store, &self.instance)?);
                self.bound.push(bindings.clone());
                bindings
            }
        };
        let _inside = self.runtime.enter();
        let outcome = in_time(&self.deadline, || function(&bindings, &mut self.store));
        outcome.context("the sandbox stopped the guest")
    }

    fn try_call_in<Bindings: Any + Send + Sync, T>(
        &mut self,
        bind: Bind<Bindings>,
        function: impl FnOnce(&Bindings, &mut Store<Grants>) -> wasmtime::Result<Result<T, Error>>,
    ) -> Result<T> {
        self.call_in(bind, function)?.map_err(|error| Failure(error).into())
    }
}

fn in_time<T>(deadline: &Deadline, call: impl FnOnce() -> wasmtime::Result<T>) -> Result<T> {
    Ok(deadline.watch(call).unwrap_or_else(|| Err(Trap::Interrupt.into()))?)
}

/// A guest's [`Error`], worded for the user.
#[derive(Debug)]
pub struct Failure(pub Error);

impl Failure {
    /// The guest's own error in `error`, if it is one.
    pub fn of(error: &anyhow::Error) -> Option<&Error> {
        error.downcast_ref().map(|Self(error)| error)
    }
}

impl std::error::Error for Failure {}

impl std::fmt::Display for Failure {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.0 {
            Error::NotBuilt => write!(out, "the project has no index; run `neuralmind build`"),
            Error::Damaged(file) => {
                write!(out, ".neuralmind/{file} is damaged; run `neuralmind build --force`")
            }
            Error::StorageFull => write!(
                out,
                "the disk that holds .neuralmind/ is full; free some space and try again \
                 (what was stored before is intact)"
            ),
            Error::Storage(cause) => {
                write!(out, "cannot use .neuralmind/{cause}; check that file and its permissions")
            }
            Error::InvalidInput(cause) => write!(out, "{cause}"),
        }
    }
}

fn loaded() -> Result<&'static InstancePre<Grants>> {
    static LOADED: OnceLock<Result<InstancePre<Grants>>> = OnceLock::new();
    let loaded = LOADED.get_or_init(|| {
        let may_be_fast = platform::ends_overruns() && platform::address_space().is_none();
        let fast = may_be_fast.then(|| load(FAST, Edition::Fast));
        let fast = fast.and_then(|it| it.inspect_err(|why| log::debug!("{why:#}")).ok());
        fast.map_or_else(|| load(PORTABLE, Edition::Portable), Ok)
    });
    let explain =
        |cause| anyhow!("cannot load the guest, which needs executable memory: {cause:#}");
    loaded.as_ref().map_err(explain)
}

fn load(precompiled: &'static Precompiled, edition: Edition) -> Result<InstancePre<Grants>> {
    let component = code::load(precompiled, edition)?;
    let mut linker = Linker::new(component.engine());
    grants::link(&mut linker)?;
    Ok(linker.instantiate_pre(&component)?)
}
