//! The `taiti` binary.

/// Parsing allocates a great deal, in Rust and in C, and the system's allocator took a fifth of a run.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    taiti::main()
}
