//! How much memory a GPU can use, and what sets that.
//!
//! On unified memory, VRAM and GTT are two ways into the same RAM. The driver offers compute
//! programs one of them, so they are never added.

use serde::{Deserialize, Serialize};

use super::Host;
use super::pci::PciGpu;
use super::topology::DriverGpu;

pub(crate) const PAGE_BYTES: u64 = 4096;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub(crate) struct Pools {
    pub(crate) gpu: Option<String>,
    pub(crate) unified: bool,
    pub(crate) usable_bytes: Option<u64>,
    /// `vram`, `gtt`, `ttm`, `ram`, `driver` or `runtime`.
    pub(crate) limited_by: Option<String>,
    pub(crate) ram_bytes: Option<u64>,
    pub(crate) vram_bytes: Option<u64>,
    pub(crate) gtt_bytes: Option<u64>,
    pub(crate) ttm_limit_bytes: Option<u64>,
    /// What the compute driver offers, and what HIP does.
    pub(crate) driver_bytes: Option<u64>,
    pub(crate) runtime_bytes: Option<u64>,
}

/// Within a twentieth: drivers keep a little for themselves.
pub(crate) fn is_near(a: u64, b: u64) -> bool {
    a.abs_diff(b) <= a.max(b) / 20
}

impl Pools {
    pub(crate) fn of(
        host: &Host,
        gpu: &DriverGpu,
        device: &PciGpu,
        runtime_bytes: Option<u64>,
    ) -> Self {
        let ttm_limit_bytes = host
            .system
            .ttm_pages_limit
            .map(|pages| pages.saturating_mul(PAGE_BYTES));
        let (vram, gtt, driver) = (device.vram_bytes, device.gtt_bytes, gpu.pool_bytes);
        let is_from_vram = match (driver, vram) {
            _ if !gpu.is_integrated() => true,
            (Some(driver), Some(vram)) => {
                is_near(driver, vram)
                    && gtt.is_none_or(|gtt| driver.abs_diff(vram) <= driver.abs_diff(gtt))
            }
            // Current kernels offer the larger of the two.
            (None, Some(vram)) => gtt.is_some_and(|gtt| vram >= gtt),
            (_, None) => false,
        };
        // The first of several that are nearly equal is the cause: TTM's limit sizes GTT, which sizes the pool.
        let limits = match is_from_vram {
            true => vec![
                ("vram", vram),
                ("driver", driver),
                ("runtime", runtime_bytes),
            ],
            false => vec![
                ("ttm", ttm_limit_bytes),
                ("gtt", gtt),
                ("ram", host.ram_bytes),
                ("driver", driver),
                ("runtime", runtime_bytes),
            ],
        };
        // RAM or TTM's limit alone is only a bound, not a size.
        let is_known = is_from_vram || [gtt, driver, runtime_bytes].iter().any(Option::is_some);
        let usable_bytes = limits
            .iter()
            .filter_map(|(_, bytes)| *bytes)
            .min()
            .filter(|_| is_known);
        let cause = limits.iter().find(|(_, bytes)| {
            bytes
                .zip(usable_bytes)
                .is_some_and(|(bytes, usable)| is_near(bytes, usable))
        });
        Self {
            gpu: Some(gpu.label()),
            unified: gpu.is_integrated(),
            usable_bytes,
            limited_by: cause.map(|(name, _)| (*name).to_owned()),
            ram_bytes: host.ram_bytes,
            vram_bytes: vram,
            gtt_bytes: gtt,
            ttm_limit_bytes,
            driver_bytes: driver,
            runtime_bytes,
        }
    }

    pub(crate) fn limit_in_words(&self) -> &'static str {
        let is_half_of_ram = self
            .usable_bytes
            .zip(self.ram_bytes)
            .is_some_and(|(usable, ram)| is_near(usable, ram / 2));
        match self.limited_by.as_deref() {
            Some("vram") if self.unified => "the VRAM carve-out that the firmware makes",
            Some("vram") => "VRAM",
            Some("ttm" | "gtt") if is_half_of_ram => "the TTM limit, whose default is half of RAM",
            Some("ttm") => "the TTM limit",
            Some("gtt") => "the size of GTT",
            Some("ram") => "RAM, some of which the host needs",
            Some("runtime") => "what the runtime offers",
            _ => "what the driver offers",
        }
    }
}
