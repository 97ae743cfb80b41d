//! `haloprobe workload`.

mod bound;
mod keeper;
mod llama;
mod torch;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::Subcommand;

use super::args::RuntimeOptions;
use super::supervisor::Launcher;
use super::{gather, progress};
use crate::host::{Host, Root};
use crate::report::Report;

#[derive(Subcommand)]
pub(super) enum Options {
    /// Run PyTorch's main features on the GPU, and compare each with the CPU
    Torch(torch::Options),
    /// Generate tokens with llama.cpp, and check that every layer is on the GPU
    Llama(llama::Options),
    #[command(hide = true, name = "__keep")]
    Keep,
    #[command(hide = true, name = "__exec")]
    Exec {
        keeper: i32,
        program: PathBuf,
        arguments: Vec<OsString>,
    },
}

pub(super) fn run(options: &Options) -> Result<Report> {
    match options {
        Options::Torch(options) => torch::run(options),
        Options::Llama(options) => llama::run(options),
        Options::Keep => {
            keeper::serve()?;
            std::process::exit(0)
        }
        Options::Exec {
            keeper,
            program,
            arguments,
        } => match keeper::exec(*keeper, program, arguments)? {},
    }
}

fn host(timeout: Option<Duration>) -> Result<Host> {
    progress::show("opening the device nodes");
    let options = RuntimeOptions {
        timeout,
        ..RuntimeOptions::default()
    };
    gather::host(&Launcher::new(&options)?, &Root::default())
}
