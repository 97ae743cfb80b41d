//! The body of `haloprobe info`: each HSA agent, with what HIP and the driver say of it.

use super::page::Page;
use crate::report::Report;
use crate::text::{count, size};
use crate::{Agent, AgentKind, MemoryPool};

pub(super) fn write(page: &mut Page, report: &Report) {
    for (index, agent) in report.agents.iter().enumerate() {
        let kind = match agent.kind {
            AgentKind::Cpu => "CPU",
            AgentKind::Gpu => "GPU",
            AgentKind::Npu => "NPU",
            AgentKind::Other => "other",
        };
        let product = agent
            .product_name
            .iter()
            .filter(|name| **name != agent.name);
        let names: Vec<&str> = [&agent.name]
            .into_iter()
            .chain(product)
            .chain(&agent.pci)
            .map(String::as_str)
            .collect();
        page.heading(&format!("Agent {index}: {kind}, {}", names.join(", ")));

        let units = agent.compute_units.map(|units| {
            count(
                units as usize,
                if agent.kind == AgentKind::Cpu {
                    "thread"
                } else {
                    "compute unit"
                },
            )
        });
        let units: Vec<String> = units
            .into_iter()
            .chain(agent.wave_size.map(|lanes| format!("waves of {lanes}")))
            .collect();
        let caches: Vec<String> = agent
            .caches
            .iter()
            .map(|cache| format!("L{} {}", cache.level, size(cache.bytes)))
            .collect();
        for (name, parts) in [
            ("ISAs", &agent.isas),
            ("Units", &units),
            ("Caches", &caches),
        ] {
            if !parts.is_empty() {
                page.field(name, &parts.join(", "));
            }
        }
        for (index, pool) in agent.pools.iter().enumerate() {
            page.field(if index == 0 { "Pools" } else { "" }, &describe_pool(pool));
        }
        if agent.kind == AgentKind::Gpu {
            other_views(page, report, agent);
        }
    }
}

fn describe_pool(pool: &MemoryPool) -> String {
    let mut parts = vec![format!("{} {}", size(pool.bytes), pool.segment)];
    parts.extend(pool.flags.iter().cloned());
    parts.extend((!pool.allocatable).then(|| "not allocatable".to_owned()));
    parts.join(", ")
}

fn other_views(page: &mut Page, report: &Report, agent: &Agent) {
    let is_it = |pci: &String| agent.pci.as_ref() == Some(pci);
    let hip = report
        .devices
        .iter()
        .enumerate()
        .find(|(_, device)| is_it(&device.pci))
        .map(|(index, device)| {
            let memory = if device.integrated {
                "shared with the host"
            } else {
                "of its own"
            };
            let multiprocessors = count(device.multiprocessors as usize, "multiprocessor");
            format!(
                "device {index}: {}, {multiprocessors}, {} {memory}",
                device.target,
                size(device.memory_bytes)
            )
        });
    let driver = report.driver_gpus.iter().find(|gpu| is_it(&gpu.pci));
    let driver =
        driver.map(|gpu| format!("node {}: {}, {}", gpu.node, gpu.label(), gpu.render_node));
    page.field("HIP", hip.as_deref().unwrap_or("does not offer it"));
    page.field("sysfs", driver.as_deref().unwrap_or("does not show it"));
}
