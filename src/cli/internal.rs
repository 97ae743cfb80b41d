//! The commands that haloprobe gives its own children, and its packaging. They are parsed apart, so
//! that neither the help nor the completions show them.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use super::args::Arguments;
use super::worker;
use super::workload::keeper;

#[derive(Parser)]
pub(super) enum Internal {
    #[command(name = "__worker")]
    Worker {
        parent: i32,
        library: Option<PathBuf>,
    },
    #[command(name = "__keep")]
    Keep,
    #[command(name = "__exec")]
    Exec {
        keeper: i32,
        program: PathBuf,
        arguments: Vec<OsString>,
    },
    /// Writes a man page for each command
    #[command(name = "__manual")]
    Manual { folder: PathBuf },
}

impl Internal {
    pub(super) fn from_process() -> Option<Self> {
        env::args_os()
            .nth(1)?
            .as_encoded_bytes()
            .starts_with(b"__")
            .then(Self::parse)
    }

    pub(super) fn run(self) -> Result<()> {
        match self {
            Self::Worker { parent, library } => worker::serve(parent, library.as_deref()),
            Self::Keep => keeper::serve(),
            Self::Exec {
                keeper,
                program,
                arguments,
            } => match keeper::exec(keeper, &program, &arguments)? {},
            Self::Manual { folder } => Ok(clap_mangen::generate_to(Arguments::command(), folder)?),
        }
    }
}
