//! Running other programs.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, io};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use vgpu::tools;

/// Cargo, in the workspace.
pub fn cargo(arguments: &[&str]) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    command.args(arguments).current_dir(tools::workspace());
    command
}

pub fn run(command: &mut Command) -> Result<()> {
    let status = command
        .status()
        .with_context(|| format!("cannot run {}", command.get_program().display()))?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(())
}

/// Leaves stdout to the command that the user asked for.
pub fn run_aside(command: &mut Command) -> Result<()> {
    run(command.stdout(io::stderr()))
}

/// Builds haloprobe as a user would, and says where cargo put it.
pub fn build_release_binary() -> Result<PathBuf> {
    let mut build = cargo(&[
        "build",
        "--release",
        "--bin",
        "haloprobe",
        "--message-format=json-render-diagnostics",
    ]);
    let output = build
        .stderr(Stdio::inherit())
        .output()
        .context("cannot run cargo")?;
    ensure!(output.status.success(), "haloprobe did not build");
    let messages = serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter::<Value>()
        .flatten();
    let programs = messages.filter_map(|message| message["executable"].as_str().map(PathBuf::from));
    programs.last().context("cargo named no executable")
}
