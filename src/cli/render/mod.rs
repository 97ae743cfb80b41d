//! Prints a report, for people or as JSON. Nothing else writes to stdout.

mod agents;
mod findings;
mod matrix;
mod page;

use std::collections::HashSet;
use std::io::{self, Write};

use self::page::Page;
use crate::report::{Command, Report, Verdict};
use crate::text::{count, is_unprintable, list};
use crate::{Finding, Status};

pub(super) fn print(report: &Report, json: bool) -> io::Result<()> {
    let text = if json {
        as_json(report)?
    } else {
        as_text(report)
    };
    // This drops the colours unless stdout is a terminal that wants them.
    let mut stdout = anstream::stdout().lock();
    stdout.write_all(text.as_bytes())?;
    stdout.flush()
}

/// JSON requires escapes for only some of the characters that a terminal acts on.
fn as_json(report: &Report) -> io::Result<String> {
    let escape = |letter: char| match letter != '\n' && is_unprintable(letter) {
        true => format!("\\u{:04x}", u32::from(letter)),
        false => letter.to_string(),
    };
    Ok(serde_json::to_string_pretty(report)?
        .chars()
        .chain(['\n'])
        .map(escape)
        .collect())
}

fn as_text(report: &Report) -> String {
    let mut page = Page::for_stdout();
    let seed = report
        .seed
        .map(|seed| format!(", seed {seed}"))
        .unwrap_or_default();
    page.line(&format!("haloprobe {}{seed}", report.version));
    if let Some(runtime) = &report.runtime {
        page.heading(&format!("Runtime, found through {}", runtime.found_through));
        page.field("HIP", &runtime.hip);
        page.field("HSA", &runtime.hsa);
    }
    if report.command == Command::Info {
        agents::write(&mut page, report);
    }

    let of = |device| {
        report
            .findings
            .iter()
            .filter(|finding| finding.device == device)
            .collect::<Vec<_>>()
    };
    let (of_files, of_machine): (Vec<_>, Vec<_>) = of(None)
        .into_iter()
        .partition(|finding| report.is_about_files(finding));
    if !of_machine.is_empty() {
        page.heading("Machine");
        findings::write(&mut page, &of_machine);
    }
    for (index, device) in report
        .devices
        .iter()
        .enumerate()
        .filter(|(index, _)| !of(Some(*index)).is_empty())
    {
        page.heading(&format!(
            "GPU {index}: {}, {}, {}",
            device.label(),
            device.name,
            device.pci
        ));
        findings::write(&mut page, &of(Some(index)));
    }
    if let Some(scan) = &report.scan {
        matrix::write(&mut page, scan, &report.files);
        if !of_files.is_empty() {
            page.heading("Findings");
            findings::write(&mut page, &of_files);
        }
    }
    page.verdict(report.verdict, &conclusion(report));
    page.finish()
}

fn conclusion(report: &Report) -> String {
    let ids = |status| {
        let named = |finding: &Finding| match finding.device.filter(|_| report.devices.len() > 1) {
            Some(device) => format!("{} on GPU {device}", finding.id),
            None => finding.id.clone(),
        };
        let mut seen = HashSet::new();
        list(
            report
                .findings
                .iter()
                .filter(|finding| finding.status == status)
                .map(named)
                .filter(|name| seen.insert(name.clone())),
        )
    };
    let proved = report.proved();
    let gpus = list(proved.iter().map(|&index| {
        let device = &report.devices[index];
        format!(
            "GPU {index} ({}{})",
            if device.emulated { "an emulated " } else { "" },
            device.label()
        )
    }));
    let good = match report.command {
        Command::Info => format!(
            "{} listed, and nothing run. `haloprobe check` runs kernels.",
            count(report.devices.len(), "GPU")
        ),
        Command::Scan if report.files.is_empty() => {
            "there is no GPU code here, so none is missing.".to_owned()
        }
        Command::Scan if report.verdict == Verdict::Warn => {
            "no code that is known to be needed is missing.".to_owned()
        }
        Command::Scan => format!(
            "the runtime will find code for {}.",
            list(report.scan.iter().flat_map(|scan| &scan.targets))
        ),
        Command::Check => format!(
            "{gpus} compute{} correctly.",
            if proved.len() == 1 { "s" } else { "" }
        ),
    };
    match report.verdict {
        Verdict::Pass => good,
        Verdict::Warn => format!("{good} See {}.", ids(Status::Warn)),
        Verdict::Fail if proved.is_empty() => format!("{} failed.", ids(Status::Fail)),
        Verdict::Fail => format!("{} failed. {good}", ids(Status::Fail)),
        Verdict::Inconclusive if report.command == Command::Scan => {
            "ROCm would see no GPU here, so this is only a list. --target names one.".to_owned()
        }
        Verdict::Inconclusive => "nothing failed, but no GPU was proved.".to_owned(),
    }
}
