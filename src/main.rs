//! The `haloprobe` command.

fn main() -> std::process::ExitCode {
    haloprobe::cli::main()
}
