//! What a command found: the JSON that `--json` prints. Fields may be added, and never changed.

use serde::{Deserialize, Serialize};

use crate::facts::{Facts, Libraries};
use crate::host::topology::DriverGpu;
use crate::{Agent, DeviceInfo, Finding, Probe, Status};

const SCHEMA: u32 = 1;

/// A GPU is proved when all of these pass on it.
pub(crate) const ESSENTIAL: [Probe; 3] = [Probe::Fp32, Probe::Fp16, Probe::Copy];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Verdict {
    Pass,
    Warn,
    Fail,
    /// Nothing failed, and what had to be proved was not.
    Inconclusive,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Command {
    Check,
    Info,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Report {
    schema: u32,
    /// The release of haloprobe that wrote it.
    pub(crate) version: String,
    pub(crate) command: Command,
    pub(crate) verdict: Verdict,
    pub(crate) seed: Option<u64>,
    pub(crate) runtime: Option<Libraries>,
    pub(crate) findings: Vec<Finding>,
    /// The GPUs that HIP offers, in its order.
    pub(crate) devices: Vec<DeviceInfo>,
    pub(crate) agents: Vec<Agent>,
    pub(crate) driver_gpus: Vec<DriverGpu>,
}

impl Report {
    pub(crate) fn new(
        command: Command,
        facts: Facts,
        findings: Vec<Finding>,
        seed: Option<u64>,
    ) -> Self {
        let mut report = Self {
            schema: SCHEMA,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            command,
            verdict: Verdict::Inconclusive,
            seed,
            runtime: facts.survey.libraries,
            findings,
            devices: facts.survey.devices,
            agents: facts.survey.agents,
            driver_gpus: facts.driver_gpus.into_iter().map(|(gpu, _)| gpu).collect(),
        };
        report.verdict = report.judge();
        report
    }

    /// The indices of the GPUs that were proved.
    pub(crate) fn proved(&self) -> Vec<usize> {
        (0..self.devices.len())
            .filter(|&device| proves(&self.findings, device))
            .collect()
    }

    fn judge(&self) -> Verdict {
        let any = |status| self.findings.iter().any(|finding| finding.status == status);
        if any(Status::Fail) {
            Verdict::Fail
        } else if self.command == Command::Check && self.proved().is_empty() {
            Verdict::Inconclusive
        } else if any(Status::Warn) {
            Verdict::Warn
        } else {
            Verdict::Pass
        }
    }
}

/// Whether the essential probes passed on this GPU, and nothing failed on it.
pub(crate) fn proves(findings: &[Finding], device: usize) -> bool {
    let mut of_device = findings
        .iter()
        .filter(|finding| finding.device == Some(device));
    let passed = |probe: &Probe| {
        of_device
            .clone()
            .any(|finding| finding.id == probe.id() && finding.status == Status::Pass)
    };
    ESSENTIAL.iter().all(passed) && !of_device.any(Finding::failed)
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    /// Whether everything in `saved` is in `opened`, which may have gained fields.
    fn survives(saved: &Value, opened: &Value) -> bool {
        match (saved, opened) {
            (Value::Object(saved), Value::Object(opened)) => saved
                .iter()
                .all(|(key, value)| opened.get(key).is_some_and(|other| survives(value, other))),
            (Value::Array(saved), Value::Array(opened)) => {
                saved.len() == opened.len()
                    && saved
                        .iter()
                        .zip(opened)
                        .all(|(value, other)| survives(value, other))
            }
            _ => saved == opened,
        }
    }

    /// These files are never edited: they stand for the reports that users have kept.
    #[test]
    fn every_saved_report_opens_whole() {
        let paths =
            crate::host::entries(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/saved-reports"));
        assert!(!paths.is_empty());
        for path in paths {
            let saved: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
            let report: Report = serde_json::from_value(saved.clone()).unwrap();
            assert!(
                survives(&saved, &serde_json::to_value(report).unwrap()),
                "{}",
                path.display()
            );
        }
    }
}
