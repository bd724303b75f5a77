//! Runs the probe under the grants that the real guest gets.

use std::fs;
use std::net::TcpListener;
use std::sync::LazyLock;
use std::time::Duration;

use tempfile::TempDir;
use wasmtime::Trap;
use wasmtime::component::Component;
use wasmtime_wasi::p2::bindings::sync::Command;

use super::*;

macro_rules! compiled {
    ($file:literal, $edition:expr) => {{
        static CODE: &Precompiled = &Precompiled(*include_bytes!(concat!(env!("OUT_DIR"), $file)));
        LazyLock::new(|| code::load(CODE, $edition).unwrap())
    }};
}

static FAST: LazyLock<Component> = compiled!("/fast-probe.cwasm", Edition::Fast);
static PORTABLE: LazyLock<Component> = compiled!("/portable-probe.cwasm", Edition::Portable);

/// A project with a `secret` beside the granted `.neuralmind/`.
fn project() -> TempDir {
    let project = TempDir::new().unwrap();
    fs::create_dir(project.path().join(".neuralmind")).unwrap();
    fs::write(project.path().join("secret"), "private").unwrap();
    project
}

fn probe(code: &Component, project: &TempDir, task: &str, limits: Limits) -> Result<String> {
    let directory = project.path().join(".neuralmind");
    fs::write(directory.join("task"), task)?;
    // With all of WASI, which it needs to try the network. The real guest is given less still.
    let mut linker = Linker::new(code.engine());
    wasmtime_wasi::p2::add_to_linker_sync(&mut linker)?;
    let loaded = linker.instantiate_pre(code)?;
    let (mut store, _deadline) = grants::grant(loaded.engine(), Some(&directory), limits)?;
    let instance = loaded.instantiate(&mut store)?;
    let exit = Command::new(&mut store, &instance)?.wasi_cli_run().call_run(&mut store)?;
    assert_eq!(exit, Ok(()), "{task}");
    Ok(fs::read_to_string(directory.join("outcome"))?)
}

fn outcome(project: &TempDir, task: &str) -> String {
    probe(&FAST, project, task, Limits::COMMAND).unwrap()
}

#[test]
fn files_are_reachable_only_inside_the_directory() {
    let project = project();
    assert_eq!(outcome(&project, "write /note"), "allowed");
    assert_eq!(outcome(&project, "read /note"), "allowed");
    let secret = project.path().join("secret");
    for path in ["../secret", "/../secret", secret.to_str().unwrap()] {
        assert_eq!(outcome(&project, &format!("read {path}")), "refused", "{path}");
        assert_eq!(outcome(&project, &format!("write {path}")), "refused", "{path}");
    }
    assert_eq!(fs::read_to_string(secret).unwrap(), "private");
}

#[cfg(unix)]
#[test]
fn links_do_not_lead_out() {
    use std::os::unix::fs::symlink;
    let project = project();
    symlink("../secret", project.path().join(".neuralmind/link")).unwrap();
    assert_eq!(outcome(&project, "read /link"), "refused");
    assert_eq!(outcome(&project, "write /link"), "refused");

    let linked = project.path().join("linked");
    symlink(project.path(), &linked).unwrap();
    let refusal = Sandbox::start(Some(&linked), Limits::HOOK).err().unwrap();
    assert!(refusal.to_string().contains("symbolic link"));
}

#[test]
fn there_is_no_network_environment_or_argument() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let connect = format!("connect {}", listener.local_addr().unwrap());
    for task in [&connect, "listen 127.0.0.1:0", "udp 127.0.0.1:0", "surroundings"] {
        assert_eq!(outcome(&project(), task), "refused", "{task}");
    }
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());
}

#[test]
fn a_guest_that_asks_for_sockets_does_not_start() {
    let mut linker = Linker::new(FAST.engine());
    grants::link(&mut linker).unwrap();
    let refusal = linker.instantiate_pre(&FAST).err().unwrap();
    assert!(refusal.to_string().contains("wasi:sockets"), "{refusal}");
}

#[test]
fn memory_ends_where_the_guests_does() {
    assert_eq!(outcome(&project(), "overrun -1"), "allowed");
    for (code, past) in
        [0, 2 << 20, i32::MAX].into_iter().flat_map(|it| [(&FAST, it), (&PORTABLE, it)])
    {
        let stopped =
            probe(code, &project(), &format!("overrun {past}"), Limits::HOOK).unwrap_err();
        assert_eq!(stopped.downcast_ref(), Some(&Trap::MemoryOutOfBounds), "{stopped:?}");
    }
}

#[test]
fn an_endless_loop_is_stopped() {
    let limits = Limits { time: Duration::from_millis(200), ..Limits::HOOK };
    let stopped = probe(&PORTABLE, &project(), "spin", limits).unwrap_err();
    assert_eq!(stopped.downcast_ref(), Some(&Trap::Interrupt), "{stopped:?}");
}

#[test]
fn a_runaway_allocation_is_stopped() {
    let limits = Limits { time: Duration::from_secs(600), ..Limits::HOOK };
    assert_eq!(probe(&FAST, &project(), "allocate 8", limits).unwrap(), "allowed");
    let stopped = probe(&FAST, &project(), "allocate 300", limits).unwrap_err();
    assert_eq!(stopped.downcast_ref(), Some(&Trap::UnreachableCodeReached), "{stopped:?}");
}
