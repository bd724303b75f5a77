//! Says how to install the component's target if it is missing.

use std::path::Path;
use std::process::Command;
use std::{env, io};

const TARGET: &str = "wasm32-wasip2";

fn main() -> io::Result<()> {
    let printed = Command::new(env::var_os("RUSTC").expect("Cargo sets RUSTC"))
        .args(["--print", "target-libdir", "--target", TARGET])
        .output()?;
    let libraries = String::from_utf8_lossy(&printed.stdout);
    let libraries = libraries.trim();
    println!("cargo::rerun-if-changed={libraries}");
    println!("cargo::rustc-env=GUEST_TARGET={TARGET}");
    // Removing a target can leave its folder, empty.
    if !Path::new(libraries).read_dir().is_ok_and(|mut files| files.next().is_some()) {
        let choice = env::var("RUSTUP_TOOLCHAIN").map(|name| format!(" --toolchain {name}"));
        let choice = choice.unwrap_or_default();
        println!(
            "cargo::error=Rust's {TARGET} target is missing. Run: rustup target add {TARGET}{choice}"
        );
    }
    Ok(())
}
