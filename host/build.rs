//! Compiles the guest from source to a component, and precompiles that for the host's target.

#[path = "src/sandbox/config.rs"]
mod config;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use wasmtime::Engine;

const GUEST_TARGET: &str = "wasm32-wasip2";

fn main() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let probe = "host/src/sandbox/probe.rs";
    for input in [neuralmind_guest::SOURCE_DIR, neuralmind_wit::DIR, "Cargo.lock", probe] {
        println!("cargo::rerun-if-changed={input}");
    }
    check_guest_target()?;
    fs::write(out.join("bindings.rs"), format!("bindings!({:?});", neuralmind_wit::DIR))?;

    let target = env::var("TARGET")?;
    println!("cargo::rustc-env=NEURALMIND_TARGET={target}");
    let engine = Engine::new(&config::for_target(&target)?)?;
    let component = build_guest(&out)?;
    fs::write(out.join("guest.cwasm"), engine.precompile_component(&component)?)?;
    fs::write(out.join("guest.wasm"), component)?;

    // Only the sandbox's tests embed the probe. They cannot compile it: the host has no compiler.
    let wasm = out.join("probe.wasm");
    let flags = ["--edition=2024", "-Copt-level=s", "-Cstrip=symbols", "--target", GUEST_TARGET];
    run(Command::new(env::var("RUSTC")?).args(flags).arg(probe).arg("-o").arg(&wasm))?;
    fs::write(out.join("probe.cwasm"), engine.precompile_component(&fs::read(wasm)?)?)?;
    Ok(())
}

fn check_guest_target() -> Result<()> {
    let libraries = Command::new(env::var("RUSTC")?)
        .args(["--print", "target-libdir", "--target", GUEST_TARGET])
        .output()?;
    ensure!(
        Path::new(String::from_utf8_lossy(&libraries.stdout).trim()).is_dir(),
        "Rust's {GUEST_TARGET} target is not installed. Run: rustup target add {GUEST_TARGET}"
    );
    Ok(())
}

/// Builds the guest in a workspace of its own, which works the same from a checkout and from
/// packaged crates, and writes to neither.
fn build_guest(out: &Path) -> Result<Vec<u8>> {
    let workspace = out.join("guest");
    fs::create_dir_all(&workspace)?;
    fs::write(workspace.join("lib.rs"), "")?;
    fs::copy("Cargo.lock", workspace.join("Cargo.lock"))?;
    let manifest = format!(
        r#"
        package = {{ name = "guest-build", edition = "2024" }}
        workspace = {{}}
        lib.path = "lib.rs"
        dependencies.neuralmind-guest.path = {guest:?}
        patch.crates-io.neuralmind-wit.path = {wit:?}
        profile.guest = {{ inherits = "release", lto = true, codegen-units = 1, strip = true }}
        "#,
        guest = neuralmind_guest::SOURCE_DIR,
        wit = neuralmind_wit::DIR,
    );
    fs::write(workspace.join("Cargo.toml"), manifest)?;

    // Above OUT_DIR, so that `cargo check`, `clippy` and `build` share one compilation.
    let target = out.ancestors().nth(3).context("OUT_DIR is too shallow")?.join("guest");
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo
        .args(["rustc", "--package=neuralmind-guest", "--lib", "--crate-type=cdylib"])
        .args(["--profile=guest", "--target", GUEST_TARGET])
        .arg("--manifest-path")
        .arg(workspace.join("Cargo.toml"))
        .env("CARGO_TARGET_DIR", &target)
        .env("CARGO_BUILD_BUILD_DIR", &target)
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
