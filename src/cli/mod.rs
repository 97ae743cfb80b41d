//! The `haloprobe` binary. Not part of the library's API.
//!
//! Data flows one way: `gather` collects facts, `rules` judge them, `check` proves the GPUs, and
//! `render` prints. This process never loads ROCm: `worker` children do, under a `supervisor`.

mod args;
mod check;
mod gather;
mod progress;
mod protocol;
mod prove;
mod render;
mod supervisor;
mod worker;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};

use self::args::{Arguments, Task};
use self::supervisor::Launcher;
use crate::report::{Command, Report, Verdict};
use crate::rules;
use crate::text::printable;

const FAILED: u8 = 1;
const WRONG_USAGE: u8 = 2;

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let arguments = Arguments::from_process();
    match run(arguments.json, arguments.into_task()) {
        Ok(Verdict::Pass | Verdict::Warn) => ExitCode::SUCCESS,
        Ok(Verdict::Fail | Verdict::Inconclusive) => ExitCode::from(FAILED),
        Err(error) => {
            progress::clear();
            let _ = writeln!(io::stderr(), "error: {}", printable(&format!("{error:#}")));
            ExitCode::from(WRONG_USAGE)
        }
    }
}

fn run(json: bool, task: Task) -> Result<Verdict> {
    let report = match task {
        Task::Worker { parent, library } => {
            return worker::serve(parent, library.as_deref()).map(|()| Verdict::Pass);
        }
        Task::Check(options) => check::run(&options)?,
        Task::Info(options) => {
            let facts = gather::facts(&Launcher::new(&options)?)?;
            let findings = rules::machine(&facts);
            Report::new(Command::Info, facts, findings, None)
        }
    };
    progress::clear();
    match render::print(&report, json) {
        // The reader has seen all that it wants, and the verdict stands.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
        printed => printed.context("cannot write the report")?,
    }
    Ok(report.verdict)
}
