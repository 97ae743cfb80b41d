//! Runs the probes on one GPU after another, and goes on for as long as that is safe.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;

use super::progress;
use super::protocol::{Outcome, Request};
use super::supervisor::{Changes, Launcher, Worker};
use crate::facts::{Facts, Failure};
use crate::rules::{death, follows_from};
use crate::{DeviceInfo, Finding, Probe, ProbeOptions, Status};

/// A large allocation gets a second more for each of these, which a PCIe x1 link can still read twice.
const MIB_PER_SECOND: u64 = 64;

pub(super) struct Prover<'a> {
    launcher: &'a Launcher,
    facts: &'a Facts,
    options: ProbeOptions,
    required: &'a [Probe],
    /// The PCI addresses of GPUs that hung or faulted. Nothing more is submitted to them.
    wedged: BTreeSet<String>,
}

/// How far a failure reaches.
#[derive(Clone, Copy, PartialEq)]
enum Damage {
    None,
    WorkerDied,
    GpuWedged,
}

impl<'a> Prover<'a> {
    pub(super) fn new(
        launcher: &'a Launcher,
        facts: &'a Facts,
        options: ProbeOptions,
        required: &'a [Probe],
    ) -> Self {
        Self {
            launcher,
            facts,
            options,
            required,
            wedged: BTreeSet::new(),
        }
    }

    pub(super) fn has_wedged_gpu(&self) -> bool {
        !self.wedged.is_empty()
    }

    /// One finding per probe, numbered `index`.
    pub(super) fn prove(
        &mut self,
        changes: &Changes,
        index: usize,
        device: &DeviceInfo,
    ) -> Result<Vec<Finding>> {
        let (mut findings, mut worker) = (Vec::<Finding>::new(), None);
        for &probe in Probe::ALL {
            if self.wedged.contains(&device.pci) {
                let summary =
                    "not run: nothing more is submitted to a GPU that has hung or faulted";
                findings.push(Finding::new(probe.id(), Status::Skip, summary));
                continue;
            }
            progress::show(&format!("GPU {index} ({}): {probe}", device.label()));
            let mut current = match worker.take() {
                Some(worker) => worker,
                None => match self.prepared_worker(changes, device, probe)? {
                    Ok(worker) => worker,
                    Err(finding) => {
                        findings
                            .extend(self.none_can_start(*finding, &Probe::ALL[findings.len()..]));
                        break;
                    }
                },
            };

            let extra = Duration::from_secs(if probe == Probe::Memory {
                self.options.allocation_mib / MIB_PER_SECOND
            } else {
                0
            });
            let request = Request::Probe {
                pci: device.pci.clone(),
                probe,
                options: self.options.clone(),
            };
            let reply = current.ask_within(&request, self.launcher.timeout(extra));
            let (finding, damage) = self.interpret(
                reply,
                &mut current,
                device,
                probe,
                &format!("running {probe}"),
            );
            findings.push(self.enforce(finding, probe));
            worker = (damage == Damage::None).then_some(current);
        }
        Ok(findings
            .into_iter()
            .map(|finding| finding.on_hip_device(index))
            .collect())
    }

    fn prepared_worker(
        &mut self,
        changes: &Changes,
        device: &DeviceInfo,
        probe: Probe,
    ) -> Result<Result<Worker, Box<Finding>>> {
        // The runtime sets up every GPU that it can see, so a wedged one has to be out of sight.
        let alone = self
            .facts
            .mask_of(|gpu| gpu.pci == device.pci)
            .filter(|_| self.has_wedged_gpu());
        let mut worker = self
            .launcher
            .start(&alone.map_or_else(|| changes.clone(), |mask| changes.showing(mask)))?;
        let Some(reply) = worker
            .ask::<Option<Outcome>>(&Request::Prepare {
                pci: device.pci.clone(),
                probe,
            })
            .transpose()
        else {
            return Ok(Ok(worker));
        };
        let (finding, _) = self.interpret(
            reply,
            &mut worker,
            device,
            probe,
            "loading the kernels and making the first copy",
        );
        Ok(Err(Box::new(death::explain_first_use(finding, self.facts))))
    }

    /// `finding` is the first probe's. The others would only repeat it.
    fn none_can_start(&self, finding: Finding, probes: &[Probe]) -> Vec<Finding> {
        let first = [finding];
        let each = probes.iter().map(|&probe| {
            let skipped =
                follows_from(&first, probe.id(), "not run").filter(|_| probe.id() != first[0].id);
            skipped.unwrap_or_else(|| {
                self.enforce(
                    Finding {
                        id: probe.id().to_owned(),
                        ..first[0].clone()
                    },
                    probe,
                )
            })
        });
        each.collect()
    }

    fn interpret(
        &mut self,
        reply: Result<Outcome, Failure>,
        worker: &mut Worker,
        device: &DeviceInfo,
        probe: Probe,
        stage: &str,
    ) -> (Finding, Damage) {
        let output = worker.take_output();
        let reported_fault = death::gpu_faulted(&output);
        let dead = |failure: &Failure| death::finding(probe.id(), stage, failure, &output);
        let (finding, damage) = match reply {
            Ok(Outcome { finding, .. }) if reported_fault => (
                dead(&Failure::Error {
                    message: finding.summary,
                    status: None,
                }),
                Damage::GpuWedged,
            ),
            Ok(Outcome {
                finding,
                gpu_faulted,
            }) => (
                if finding.status == Status::Pass {
                    finding
                } else {
                    death::with_output(finding, &output)
                },
                if gpu_faulted {
                    Damage::GpuWedged
                } else {
                    Damage::None
                },
            ),
            Err(failure) if reported_fault || matches!(failure, Failure::Hang(_)) => {
                (dead(&failure), Damage::GpuWedged)
            }
            Err(failure) => (dead(&failure), Damage::WorkerDied),
        };
        if damage == Damage::GpuWedged {
            self.wedged.insert(device.pci.clone());
        }
        (finding, damage)
    }

    /// What is required may not be unavailable.
    fn enforce(&self, finding: Finding, probe: Probe) -> Finding {
        match self.required.contains(&probe)
            && matches!(finding.status, Status::Skip | Status::Warn)
        {
            true => Finding {
                status: Status::Fail,
                summary: format!("required, but {}", finding.summary),
                ..finding
            },
            false => finding,
        }
    }
}
