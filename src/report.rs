//! What a command found: the JSON that `--json` prints. Fields may be added, and never changed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::facts::{Facts, Libraries};
use crate::host::Host;
use crate::host::pools::Pools;
use crate::host::topology::DriverGpu;
use crate::model::Estimate;
use crate::rules::catalogue;
use crate::scan::question::HipSource;
use crate::scan::{Coverage, Inventory, Judged, Question, Weight};
use crate::snapshot::diff::Change;
use crate::workload::Workload;
use crate::{Agent, DeviceInfo, Finding, Probe, Status, Target, Version};

pub(crate) const SCHEMA: u32 = 1;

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
    Scan,
    Host,
    Memory,
    Explain,
    Diff,
    Workload,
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
    #[serde(default)]
    pub(crate) scan: Option<ScanReport>,
    /// Those that hold or refer to GPU code, or could not be read.
    #[serde(default)]
    pub(crate) files: Vec<FileReport>,
    pub(crate) host: Option<Host>,
    pub(crate) memory: Option<MemoryReport>,
    pub(crate) workload: Option<Workload>,
    pub(crate) changes: Option<Vec<Change>>,
    /// Of a snapshot, in seconds since 1970.
    pub(crate) taken_at: Option<u64>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct MemoryReport {
    #[serde(flatten)]
    pub(crate) pools: Pools,
    pub(crate) model: Option<Estimate>,
}

/// What a scan was judged for.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ScanReport {
    pub(crate) targets: Vec<Target>,
    pub(crate) targets_from: String,
    pub(crate) hip_version: Version,
    pub(crate) hip_version_from: String,
    pub(crate) files_examined: usize,
}

impl ScanReport {
    pub(crate) fn new(inventory: &Inventory, question: &Question) -> Self {
        Self {
            targets: question.gpus.iter().map(|gpu| gpu.name.clone()).collect(),
            targets_from: if question.machine.is_empty() {
                "as given"
            } else {
                "this machine"
            }
            .to_owned(),
            hip_version: question.hip,
            hip_version_from: match &question.hip_source {
                HipSource::Given => "as given".to_owned(),
                HipSource::Scanned(path) => format!("the scanned {path}"),
                HipSource::System(path) => format!("this machine's {path}"),
                HipSource::Assumed => "assumed; --hip-version names another".to_owned(),
            },
            files_examined: inventory.examined,
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct FileReport {
    pub(crate) path: String,
    pub(crate) bundles: usize,
    /// For each target, how many bundles hold it.
    pub(crate) targets: BTreeMap<Target, usize>,
    pub(crate) coverage: BTreeMap<Target, Coverage>,
    /// The per-target alternatives that it is judged with.
    pub(crate) set: Option<String>,
    pub(crate) weight: Weight,
}

impl FileReport {
    pub(crate) fn new(judged: &Judged<'_>, question: &Question) -> Self {
        let file = judged.file;
        Self {
            path: file.place.to_string(),
            bundles: file
                .contents
                .bundles
                .iter()
                .filter(|bundle| !bundle.targets.is_empty())
                .count(),
            targets: file
                .target_counts()
                .into_iter()
                .map(|(target, count)| (target.clone(), count))
                .collect(),
            coverage: question
                .gpus
                .iter()
                .zip(&judged.outcomes)
                .map(|(gpu, outcome)| (gpu.name.clone(), outcome.coverage))
                .collect(),
            set: judged.set.clone(),
            weight: judged.weight,
        }
    }
}

impl Report {
    /// It has no verdict until it is [`concluded`](Self::concluded).
    pub(crate) fn new(command: Command, findings: Vec<Finding>) -> Self {
        Self {
            schema: SCHEMA,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            command,
            verdict: Verdict::Inconclusive,
            seed: None,
            runtime: None,
            findings,
            devices: Vec::new(),
            agents: Vec::new(),
            driver_gpus: Vec::new(),
            scan: None,
            files: Vec::new(),
            host: None,
            memory: None,
            workload: None,
            changes: None,
            taken_at: None,
        }
    }

    pub(crate) fn with_host(self, host: Host) -> Self {
        Self {
            driver_gpus: host
                .driver_gpus
                .iter()
                .map(|(gpu, _)| gpu.clone())
                .collect(),
            host: Some(host),
            ..self
        }
    }

    pub(crate) fn with_machine(self, facts: Facts) -> Self {
        Self {
            runtime: facts.survey.libraries,
            devices: facts.survey.devices,
            agents: facts.survey.agents,
            ..self.with_host(facts.host)
        }
    }

    pub(crate) fn with_scan(self, scan: ScanReport, files: Vec<FileReport>) -> Self {
        Self {
            scan: Some(scan),
            files,
            ..self
        }
    }

    pub(crate) fn concluded(mut self) -> Self {
        for finding in self
            .findings
            .iter_mut()
            .filter(|finding| !finding.evidence.contains_key("source"))
        {
            finding.evidence.insert(
                "source".to_owned(),
                catalogue::source_of(&finding.id).into(),
            );
        }
        Self {
            verdict: self.judge(),
            ..self
        }
    }

    /// What a report from a file must satisfy to be printed.
    pub(crate) fn check_consistency(&self) -> Result<(), &'static str> {
        let has_device = |finding: &Finding| {
            finding
                .device
                .is_none_or(|index| index < self.devices.len())
        };
        let covers = |file: &FileReport| {
            self.scan
                .iter()
                .flat_map(|scan| &scan.targets)
                .all(|target| file.coverage.contains_key(target))
        };
        match self.findings.iter().all(has_device) && self.files.iter().all(covers) {
            true => Ok(()),
            false => Err("the snapshot is corrupt: a result names a GPU that it does not list"),
        }
    }

    /// A scan that only lists has nothing to prove, and a check has.
    pub(crate) fn is_success(&self) -> bool {
        match self.verdict {
            Verdict::Pass | Verdict::Warn => true,
            Verdict::Inconclusive => !matches!(self.command, Command::Check | Command::Workload),
            Verdict::Fail => false,
        }
    }

    pub(crate) fn is_about_files(&self, finding: &Finding) -> bool {
        self.scan.is_some()
            && (self.command == Command::Scan
                || ["code.", "python."]
                    .iter()
                    .any(|start| finding.id.starts_with(start)))
    }

    /// The indices of the GPUs that were proved.
    pub(crate) fn proved(&self) -> Vec<usize> {
        (0..self.devices.len())
            .filter(|&device| proves(&self.findings, device))
            .collect()
    }

    fn judge(&self) -> Verdict {
        let any = |status| self.findings.iter().any(|finding| finding.status == status);
        let is_unsettled = match self.command {
            Command::Check => self.proved().is_empty(),
            Command::Info | Command::Host | Command::Diff => false,
            Command::Workload => self
                .workload
                .as_ref()
                .is_none_or(|workload| !workload.is_proved(&self.findings)),
            Command::Explain => self.findings.is_empty(),
            Command::Memory => self
                .memory
                .as_ref()
                .is_none_or(|memory| memory.pools.usable_bytes.is_none()),
            Command::Scan => self
                .scan
                .as_ref()
                .is_none_or(|scan| scan.targets.is_empty()),
        };
        if any(Status::Fail) {
            Verdict::Fail
        } else if is_unsettled {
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
