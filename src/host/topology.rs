//! The GPUs that the kernel's compute driver knows. No variable can disguise these.

use std::collections::HashMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{entries, file_name, pci, read_text};
use crate::Target;

const NODES: &str = "/sys/devices/virtual/kfd/kfd/topology/nodes";

/// A bit of `capability`.
const SRAM_ECC: u64 = 1 << 26;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct DriverGpu {
    /// Its number in the topology, which counts CPUs too.
    pub(crate) node: u64,
    pub(crate) pci: String,
    /// Kernels before 5.15 do not say.
    pub(crate) target: Option<Target>,
    pub(crate) render_node: String,
    #[serde(skip)]
    pub(crate) has_sram_ecc: bool,
    /// A serial number, which no report may hold.
    #[serde(skip)]
    pub(crate) unique_id: u64,
}

impl DriverGpu {
    /// "gfx1151 at 0000:c5:00.0".
    pub(crate) fn label(&self) -> String {
        format!(
            "{} at {}",
            self.target.as_ref().map_or("the GPU", Target::processor),
            self.pci
        )
    }

    pub(crate) fn is_integrated(&self) -> bool {
        self.target.as_ref().is_some_and(Target::is_integrated)
    }
}

/// In the driver's order. A container cannot read the nodes of GPUs that it was not given.
pub(crate) fn gpus() -> Vec<DriverGpu> {
    let mut gpus: Vec<DriverGpu> = entries(NODES)
        .iter()
        .filter_map(|folder| gpu(folder))
        .collect();
    gpus.sort_by_key(|gpu| gpu.node);
    gpus
}

fn gpu(folder: &Path) -> Option<DriverGpu> {
    let text = read_text(folder.join("properties"))?;
    let pairs = text.lines().filter_map(|line| line.split_once(' '));
    let properties: HashMap<&str, u64> = pairs
        .filter_map(|(key, value)| Some((key, value.trim().parse().ok()?)))
        .collect();
    let positive = |key: &str| properties.get(key).copied().filter(|&value| value > 0);

    positive("simd_count")?;
    Some(DriverGpu {
        node: file_name(folder).parse().ok()?,
        pci: pci::address(
            positive("domain").unwrap_or(0),
            *properties.get("location_id")?,
        ),
        target: positive("gfx_target_version").map(|version| {
            Target::from_version(version / 10_000, version / 100 % 100, version % 100)
        }),
        render_node: format!("/dev/dri/renderD{}", positive("drm_render_minor")?),
        has_sram_ecc: positive("capability").is_some_and(|bits| bits & SRAM_ECC != 0),
        unique_id: positive("unique_id").unwrap_or(0),
    })
}
