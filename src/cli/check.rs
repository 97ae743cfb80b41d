//! `haloprobe check`: which GPUs are probed, and which second runs put a failure in its place.

use std::path::Path;

use anyhow::{Result, ensure};

use super::args::CheckOptions;
use super::prove::Prover;
use super::supervisor::{Changes, Launcher};
use super::{gather, progress, scan};
use crate::facts::{Absence, Facts, Survey};
use crate::host::python;
use crate::probe::kernels;
use crate::report::{Command, Report, proves};
use crate::rules::{self, coverage, follows_from, overrides};
use crate::text::count;
use crate::{Finding, Probe, ProbeOptions, Status, Target};

pub(super) fn run(options: &CheckOptions) -> Result<Report> {
    let launcher = Launcher::new(&options.runtime)?;
    let facts = gather::facts(&launcher)?;
    let devices = &facts.survey.devices;
    // With no GPU at all, the report's reason is of more use than a complaint about the number.
    for &index in options.device.iter().filter(|_| !devices.is_empty()) {
        ensure!(
            index < devices.len(),
            "there is no --device {index}: HIP offers {}, numbered from 0",
            count(devices.len(), "GPU")
        );
    }

    let defaults = ProbeOptions::default();
    let seed = options.seed.unwrap_or(defaults.seed);
    let probe_options = ProbeOptions {
        seed,
        allocation_mib: options.allocation_mib.unwrap_or(defaults.allocation_mib),
    };
    let mut check = Check {
        launcher: &launcher,
        facts: &facts,
        selected: options
            .device
            .iter()
            .filter_map(|&index| Some(devices.get(index)?.pci.as_str()))
            .collect(),
        prover: Prover::new(&launcher, &facts, probe_options, &options.require),
    };

    let mut machine = rules::machine(&facts);
    let mut probes = match devices.is_empty() || overrides::forbid_launches(&machine) {
        true => check.not_run(&machine),
        false => check.probe_all(&facts.survey, &Changes::default())?,
    };
    check.retry_without_overrides(&mut machine, &mut probes)?;
    if !overrides::forbid_launches(&machine) {
        check.retry_without_igpu(&mut probes)?;
    }
    // Stable, so that each GPU's findings stay in the order in which they arose.
    probes.sort_by_key(|finding| finding.device);
    let probes = probes
        .into_iter()
        .map(|finding| with_driver_target(finding, &facts));
    let findings = rules::with_faults(&facts.host, machine.into_iter().chain(probes).collect());
    let mut report = Report::new(Command::Check, findings);
    report.seed = Some(seed);
    if let Some(environment) = options
        .runtime
        .runtime
        .as_ref()
        .filter(|path| python::is_environment(path))
    {
        report = add_scan(report, environment, &facts, &options.device)?;
    } else {
        report.findings.extend(rules::host::software(&facts.host));
    }
    Ok(report.with_machine(facts).concluded())
}

/// Says what a failing GPU really is, whatever an override calls it.
fn with_driver_target(finding: Finding, facts: &Facts) -> Finding {
    let device = finding
        .device
        .filter(|_| finding.failed())
        .and_then(|index| facts.survey.devices.get(index));
    match device.and_then(|device| {
        facts
            .host
            .reachable_gpus()
            .find(|gpu| gpu.pci == device.pci)
    }) {
        Some(gpu) => finding.with("driver_target", &gpu.target),
        None => finding,
    }
}

/// Our kernels passing says nothing of the environment's own.
fn add_scan(
    mut report: Report,
    environment: &Path,
    facts: &Facts,
    selected: &[usize],
) -> Result<Report> {
    let targets: Vec<Target> = selected
        .iter()
        .filter_map(|&index| Some(facts.survey.devices.get(index)?.target.clone()))
        .collect();
    let hip = facts
        .survey
        .libraries
        .as_ref()
        .and_then(|libraries| libraries.hip_version);
    let mut scanned = scan::scan(&[environment.to_owned()], &targets, hip)?;
    if hip.is_some() {
        scanned.about.hip_version_from = "the one that was loaded".to_owned();
    }
    report.findings.extend(scanned.findings);
    Ok(report.with_scan(scanned.about, scanned.files))
}

struct Check<'a> {
    launcher: &'a Launcher,
    facts: &'a Facts,
    /// The PCI addresses that `--device` named.
    selected: Vec<&'a str>,
    prover: Prover<'a>,
}

fn skip_all(cause: &[Finding]) -> impl Iterator<Item = Finding> {
    Probe::ALL.iter().map(|probe| {
        follows_from(cause, probe.id(), "not run")
            .unwrap_or_else(|| Finding::new(probe.id(), Status::Skip, "not run"))
    })
}

impl Check<'_> {
    fn is_wanted(&self, pci: &str) -> bool {
        self.selected.is_empty() || self.selected.contains(&pci)
    }

    fn not_run(&self, cause: &[Finding]) -> Vec<Finding> {
        let devices = &self.facts.survey.devices;
        let wanted = (0..devices.len()).filter(|&index| self.is_wanted(&devices[index].pci));
        match devices.is_empty() {
            true => skip_all(cause).collect(),
            false => wanted
                .flat_map(|index| skip_all(cause).map(move |finding| finding.on_hip_device(index)))
                .collect(),
        }
    }

    /// Devices are numbered as in `survey`.
    fn probe_all(&mut self, survey: &Survey, changes: &Changes) -> Result<Vec<Finding>> {
        let mut findings = Vec::new();
        for (index, device) in survey.devices.iter().enumerate() {
            if !self.is_wanted(&device.pci) {
                continue;
            }
            match coverage::judge(
                self.facts,
                &survey.devices,
                index,
                !self.selected.is_empty(),
            ) {
                None => findings.extend(self.prover.prove(changes, index, device)?),
                Some(note) if !note.failed() => findings.push(note),
                Some(failure) => {
                    let failure = [failure];
                    findings.extend(
                        failure
                            .iter()
                            .cloned()
                            .chain(skip_all(&failure).map(|finding| finding.on_hip_device(index))),
                    );
                }
            }
        }
        Ok(findings)
    }

    fn retry_without_overrides(
        &mut self,
        machine: &mut [Finding],
        probes: &mut Vec<Finding>,
    ) -> Result<()> {
        let facts = self.facts;
        let (Some(survey), Some(finding)) = (
            &facts.without_overrides,
            machine
                .iter_mut()
                .find(|finding| finding.id == overrides::ID),
        ) else {
            return Ok(());
        };
        if self.prover.has_wedged_gpu() {
            finding.summary += ". Once the GPU is reset, try without it: a GPU that has hung or faulted is not used again";
            return Ok(());
        }
        progress::show("trying again without the override");
        let without = self.probe_all(survey, &Changes::without(&facts.overrides))?;
        overrides::compare(finding, facts, probes, &without);

        // A wrong result, a crash or a hang fails, whichever run it was in.
        for failure in without
            .into_iter()
            .filter(|finding| finding.failed() && finding.id != coverage::ID)
        {
            let pci = failure.device.map(|index| &survey.devices[index].pci);
            let device = pci.and_then(|pci| facts.survey.index_of(pci));
            if !probes
                .iter()
                .any(|known| known.failed() && known.id == failure.id && known.device == device)
            {
                probes.push(Finding {
                    device,
                    summary: format!("without the override, {}", failure.summary),
                    ..failure
                });
            }
        }
        Ok(())
    }

    /// When a card fails beside an iGPU, tries it alone.
    fn retry_without_igpu(&mut self, probes: &mut Vec<Finding>) -> Result<()> {
        let facts = self.facts;
        let visible = || {
            facts
                .host
                .reachable_gpus()
                .filter(|gpu| facts.absence(gpu) != Some(Absence::Masked))
        };
        let has_failed = |pci: &str| match facts.survey.index_of(pci) {
            Some(index) => probes
                .iter()
                .any(|finding| finding.device == Some(index) && finding.failed()),
            None => true,
        };
        let mut cards = visible().filter(|gpu| {
            !gpu.is_integrated() && gpu.target.as_ref().is_some_and(kernels::exist_for)
        });
        let card = cards.find(|card| self.is_wanted(&card.pci) && has_failed(&card.pci));
        let is_safe = facts.survey.libraries.is_some()
            && !facts.survey.hung()
            && !self.prover.has_wedged_gpu();
        let (Some(card), Some(igpu), true) =
            (card, visible().find(|gpu| gpu.is_integrated()), is_safe)
        else {
            return Ok(());
        };
        let Some(mask) = facts.mask_of(|gpu| gpu == card) else {
            return Ok(());
        };

        progress::show("trying the card with the integrated GPU hidden");
        let changes = Changes::default().showing(mask);
        let survey = gather::survey(self.launcher, &changes)?;
        let Some(device) = survey.device(&card.pci) else {
            return Ok(());
        };
        if proves(&self.prover.prove(&changes, 0, device)?, 0) {
            let finding = coverage::breaks_card(facts, igpu);
            probes.retain(|note| !(note.id == coverage::ID && note.device == finding.device));
            // The card's own failures stand, but this is their fix.
            let card_index = facts.survey.index_of(&card.pci);
            probes
                .iter_mut()
                .filter(|probe| probe.device == card_index)
                .for_each(|probe| probe.fix = None);
            probes.push(finding);
        }
        Ok(())
    }
}
