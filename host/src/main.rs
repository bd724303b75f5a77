//! The `neuralmind` command.

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
use neuralmind_runtime::platform::huge_pages::HeadStart;

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[global_allocator]
static ALLOCATOR: HeadStart = HeadStart::new();

fn main() -> std::process::ExitCode {
    neuralmind::cli::main()
}

/// Stands in for two shared libraries, as loading one takes about a thirtieth of a short hook.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
mod linked_in {
    // The unwinder.
    #[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
    unsafe extern "C" {}

    // SAFETY: these are all that SQLite and Tokio take from libm, with its signatures.
    #[unsafe(no_mangle)]
    extern "C" fn log(x: f64) -> f64 {
        libm::log(x)
    }

    #[unsafe(no_mangle)]
    extern "C" fn pow(x: f64, y: f64) -> f64 {
        libm::pow(x, y)
    }
}
