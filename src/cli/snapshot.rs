//! `haloprobe snapshot` and `haloprobe diff`.

use std::path::Path;
use std::time::SystemTime;

use anyhow::{Context, Result};

use super::args::{CheckOptions, GpuOptions, SnapshotOptions};
use super::{check, host, render};
use crate::report::{Command, Report};
use crate::rules;
use crate::snapshot::privacy::Names;
use crate::snapshot::{diff, file};

pub(super) fn run(options: SnapshotOptions) -> Result<Report> {
    let output = options.destination();
    let report = match &options.from {
        Some(path) => judge_again(read(path)?),
        None => take(options)?,
    };
    if let Some(path) = output {
        file::write(&path, &render::as_json(&report)?)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(report)
}

fn take(options: SnapshotOptions) -> Result<Report> {
    let root = host::root(options.host.sysroot.as_deref())?;
    let mut report = match options.no_probes || !root.is_this_machine() {
        true => host::run(&options.host)?,
        false => check::run(&CheckOptions {
            gpus: GpuOptions {
                runtime: options.host.runtime,
                ..GpuOptions::default()
            },
            ..CheckOptions::default()
        })?,
    };
    report.taken_at = SystemTime::UNIX_EPOCH
        .elapsed()
        .ok()
        .map(|since| since.as_secs());
    let mut value = serde_json::to_value(report)?;
    Names::of(&root).scrub(&mut value);
    Ok(serde_json::from_value(value)?)
}

fn read(path: &Path) -> Result<Report> {
    let report = file::read(path)?;
    anyhow::ensure!(
        report.host.is_some(),
        "{} is a report with no facts of a machine, not a snapshot",
        path.display()
    );
    Ok(report)
}

/// Today's rules on the saved facts. What only the runtime could show stands as it was saved.
fn judge_again(mut report: Report) -> Report {
    let Some(host) = &report.host else {
        return report;
    };
    let findings = match report.command {
        Command::Host => rules::host::all(host),
        _ => {
            let results = report
                .findings
                .iter()
                .filter(|finding| !rules::host::owns(&finding.id))
                .cloned();
            rules::with_faults(
                host,
                rules::host::access(host)
                    .into_iter()
                    .chain(results)
                    .collect(),
            )
        }
    };
    report.findings = findings;
    report.concluded()
}

pub(super) fn compare(before: &Path, after: &Path) -> Result<Report> {
    let mut report = Report::new(Command::Diff, Vec::new());
    report.changes = Some(diff::changes(&read(before)?, &read(after)?));
    Ok(report.concluded())
}
