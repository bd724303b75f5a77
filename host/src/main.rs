//! The `neuralmind` command.

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
use neuralmind_runtime::platform::huge_pages::HeadStart;

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[global_allocator]
static ALLOCATOR: HeadStart = HeadStart::new();

fn main() -> std::process::ExitCode {
    neuralmind::cli::main()
}

// Loading the unwinder as a shared library takes longer than most of a hook's steps.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
#[allow(unsafe_code)]
unsafe extern "C" {}
