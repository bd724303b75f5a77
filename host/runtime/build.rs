//! Compiles the guest from source to a component, and precompiles that for the host's target.

#[path = "src/sandbox/config.rs"]
mod config;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use neuralmind_toolchain::GUEST_TARGET;
use wasmtime::Engine;

use self::config::Edition;

/// The level x86-64-v3. With less, some of the guest's vector instructions are calls into the host.
const X86_64_V3: &str = "sse3 ssse3 sse41 sse42 popcnt avx avx2 fma bmi1 bmi2 lzcnt";
/// The deep end of the stack, and two huge pages. The allocator marks the heap's end in a small one
/// after them, so that a usual hook touches only the first.
const GUEST_MEMORY: usize = 5 << 20;

fn main() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let probe = "src/sandbox/probe.rs";
    let guest = env::var("DEP_NEURALMIND_GUEST_SOURCE")?;
    for input in [&guest, neuralmind_wit::DIR, probe] {
        println!("cargo::rerun-if-changed={input}");
    }
    fs::write(out.join("bindings.rs"), format!("bindings!({:?});", neuralmind_wit::DIR))?;

    let target = env::var("TARGET")?;
    println!("cargo::rustc-env=NEURALMIND_TARGET={target}");
    let lock = lock_file()?;
    // Above OUT_DIR, so that `cargo check`, `clippy`, `test` and `build` share the slow work.
    let shared = out.ancestors().nth(3).context("OUT_DIR is too shallow")?.join("guest");
    let component = build_guest(&guest, &lock, &out, &shared)?;

    // Only the sandbox's tests embed the probe. They cannot compile it: the host has no compiler.
    let wasm = out.join("probe.wasm");
    let flags = ["--edition=2024", "-Copt-level=s", "-Cstrip=symbols", "--target", GUEST_TARGET];
    run(Command::new(env::var("RUSTC")?).args(flags).arg(probe).arg("-o").arg(&wasm))?;
    let probe = fs::read(wasm)?;
    for (name, edition) in [("fast", Edition::Fast), ("portable", Edition::Portable)] {
        for (what, wasm) in [("guest", &component), ("probe", &probe)] {
            let name = format!("{name}-{what}.cwasm");
            let native =
                precompile(wasm, &target, edition, &lock, &shared.join("native").join(&name))?;
            fs::write(out.join(name), native)?;
        }
    }
    Ok(fs::write(out.join("guest.wasm"), component)?)
}

/// The workspace's `Cargo.lock` in a checkout, and this crate's own in a package.
fn lock_file() -> Result<Vec<u8>> {
    let here = env::current_dir()?;
    let lock = here.ancestors().map(|it| it.join("Cargo.lock")).find(|it| it.exists());
    let Some(lock) = lock else { return Ok(Vec::new()) };
    println!("cargo::rerun-if-changed={}", lock.display());
    Ok(fs::read(lock)?)
}

/// The native code for `component`. The last is kept in `folder`, named after all that shaped it.
#[allow(unsafe_code)]
fn precompile(
    component: &[u8],
    target: &str,
    edition: Edition,
    lock: &[u8],
    folder: &Path,
) -> Result<Vec<u8>> {
    let mut key = DefaultHasher::new();
    let settings = (X86_64_V3, include_str!("src/sandbox/config.rs"));
    (component, target, edition, lock, settings).hash(&mut key);
    let kept = folder.join(format!("{:x}.cwasm", key.finish()));
    if !kept.exists() {
        let mut config = config::for_target(target, edition)?;
        if edition == Edition::Fast && target.starts_with("x86_64") {
            for feature in X86_64_V3.split(' ') {
                // SAFETY: Wasmtime refuses to load the code on a processor that lacks one.
                unsafe { config.cranelift_flag_enable(&format!("has_{feature}")) };
            }
        }
        let engine = Engine::new(&config)?;
        let _ = fs::remove_dir_all(folder);
        fs::create_dir_all(folder)?;
        fs::write(folder.join("draft"), engine.precompile_component(component)?)?;
        fs::rename(folder.join("draft"), &kept)?;
    }
    Ok(fs::read(kept)?)
}

/// Builds the guest in a workspace of its own, which works the same from a checkout and from
/// packaged crates, and writes to neither.
fn build_guest(guest: &str, lock: &[u8], out: &Path, target: &Path) -> Result<Vec<u8>> {
    let workspace = out.join("guest");
    fs::create_dir_all(&workspace)?;
    fs::write(workspace.join("lib.rs"), "")?;
    fs::write(workspace.join("Cargo.lock"), lock)?;
    let manifest = format!(
        r#"
        package = {{ name = "guest-build", edition = "2024" }}
        workspace = {{}}
        lib.path = "lib.rs"
        dependencies.neuralmind-guest.path = {guest:?}
        patch.crates-io.neuralmind-common.path = {common:?}
        patch.crates-io.neuralmind-toolchain.path = {toolchain:?}
        patch.crates-io.neuralmind-wit.path = {wit:?}
        profile.guest = {{ inherits = "release", lto = true, codegen-units = 1, strip = true }}
        "#,
        common = neuralmind_common::SOURCE_DIR,
        toolchain = neuralmind_toolchain::SOURCE_DIR,
        wit = neuralmind_wit::DIR,
    );
    fs::write(workspace.join("Cargo.toml"), manifest)?;

    let mut cargo = Command::new(env::var("CARGO")?);
    cargo
        .args(["rustc", "--package=neuralmind-guest", "--lib", "--crate-type=cdylib"])
        .args(["--profile=guest", "--target", GUEST_TARGET])
        .arg("--manifest-path")
        .arg(workspace.join("Cargo.toml"))
        .args(["--", &format!("-Clink-arg=--initial-memory={GUEST_MEMORY}")])
        .env("CARGO_TARGET_DIR", target)
        .env("CARGO_BUILD_BUILD_DIR", target)
        // The outer build's flags are for another target.
        .env("CARGO_ENCODED_RUSTFLAGS", "-Ctarget-feature=+simd128");
    for outer in ["RUSTFLAGS", "RUSTC_WRAPPER", "RUSTC_WORKSPACE_WRAPPER"] {
        cargo.env_remove(outer);
    }
    run(&mut cargo)?;
    Ok(fs::read(target.join(GUEST_TARGET).join("guest/neuralmind_guest.wasm"))?)
}

fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{:?} failed; its output is above", command.get_program());
    Ok(())
}
