//! A release gate, which needs no GPU: `cargo run --example gate -- WHEEL gfx1151 gfx1201`.

use std::process::ExitCode;

use haloprobe::{Error, Preflight};

fn check(path: &str, targets: &[String]) -> Result<(), Error> {
    let mut preflight = Preflight::new();
    for target in targets {
        preflight = preflight.target(target.parse()?);
    }
    preflight.check(path)
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments
        .split_first()
        .map(|(path, targets)| check(path, targets))
    {
        Some(Ok(())) => return ExitCode::SUCCESS,
        Some(Err(error)) => eprintln!("Do not ship this: {error}"),
        None => eprintln!("usage: gate PATH [TARGET...]"),
    }
    ExitCode::FAILURE
}
