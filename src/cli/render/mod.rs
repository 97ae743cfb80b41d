//! Prints a report, for people or as JSON. Nothing else writes to stdout.

mod agents;
mod findings;
mod host;
mod markdown;
mod matrix;
mod page;
mod workload;

use std::collections::HashSet;
use std::io::{self, Write};

use self::page::Page;
use crate::report::{Command, Report, Verdict};
use crate::text::{count, is_unprintable, list, size};
use crate::{Finding, Status};

#[derive(Clone, Copy)]
pub(super) enum Format {
    Text,
    Json,
    Markdown,
}

pub(super) fn print(report: &Report, format: Format) -> io::Result<()> {
    let text = match format {
        Format::Text => as_text(report),
        Format::Json => as_json(report)?,
        Format::Markdown => markdown::render(report),
    };
    // This drops the colours unless stdout is a terminal that wants them.
    let mut stdout = anstream::stdout().lock();
    stdout.write_all(text.as_bytes())?;
    stdout.flush()
}

/// JSON requires escapes for only some of the characters that a terminal acts on.
pub(super) fn as_json(report: &Report) -> io::Result<String> {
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

    write_facts(&mut page, report);
    workload::write(&mut page, report);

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
        match report.command {
            Command::Check | Command::Info => {
                page.heading("Machine");
                findings::write_briefly(&mut page, &of_machine);
            }
            _ => {
                page.heading("Findings");
                findings::write(&mut page, &of_machine);
            }
        }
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

fn write_facts(page: &mut Page, report: &Report) {
    let facts = report
        .host
        .as_ref()
        .filter(|_| report.command == Command::Host);
    let mut sections =
        Vec::from_iter(facts.map(|facts| ("Machine".to_owned(), host::facts(facts))));
    if let Some(memory) = &report.memory {
        let title = memory
            .pools
            .gpu
            .as_ref()
            .map_or("Memory".to_owned(), |gpu| format!("Memory of {gpu}"));
        sections.extend(
            [(title, host::pools(memory))]
                .into_iter()
                .chain(host::estimate(memory)),
        );
    }
    for (title, fields) in sections.iter().filter(|(_, fields)| !fields.is_empty()) {
        page.heading(title);
        fields
            .iter()
            .for_each(|(name, value)| page.field(name, value));
    }
    if let Some(changes) = report
        .changes
        .as_ref()
        .filter(|changes| !changes.is_empty())
    {
        page.heading("Changes");
        changes
            .iter()
            .for_each(|change| page.line(&format!("  {}", host::change(change))));
    }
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
        Command::Host if report.verdict == Verdict::Warn => {
            "nothing is known to be broken.".to_owned()
        }
        Command::Host => {
            "no known fault was found, and nothing was run. `haloprobe check` runs kernels."
                .to_owned()
        }
        Command::Memory => {
            let usable = report
                .memory
                .as_ref()
                .and_then(|memory| memory.pools.usable_bytes);
            format!("{} is usable.", size(usable.unwrap_or_default()))
        }
        Command::Workload => workload::conclusion(report),
        Command::Explain => "the log shows no failure.".to_owned(),
        Command::Diff => match report.changes.as_ref().map_or(0, Vec::len) {
            0 => "nothing changed.".to_owned(),
            changes => format!("{}.", count(changes, "change")),
        },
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
        Verdict::Inconclusive if report.command == Command::Explain => {
            "nothing in the log is known. `haloprobe check` tests the machine itself.".to_owned()
        }
        Verdict::Inconclusive if report.command == Command::Memory => {
            "the GPU's usable memory is not known.".to_owned()
        }
        Verdict::Inconclusive => "nothing failed, but no GPU was proved.".to_owned(),
    }
}
