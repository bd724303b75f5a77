//! The `neuralmind` command.

fn main() -> std::process::ExitCode {
    neuralmind::cli::main()
}
