//! `haloprobe workload`.

mod bound;
pub(super) mod keeper;
mod llama;
mod torch;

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
}

pub(super) fn run(options: &Options) -> Result<Report> {
    match options {
        Options::Torch(options) => torch::run(options),
        Options::Llama(options) => llama::run(options),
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
