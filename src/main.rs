//! The `taiti` binary.

fn main() -> std::process::ExitCode {
    taiti::cli::main()
}
