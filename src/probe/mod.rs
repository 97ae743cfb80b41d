//! The probes. Each runs kernels on a GPU, and passes only if the output matches the CPU's.

mod bandwidth;
mod compile;
mod copy;
mod guarded;
pub(crate) mod kernels;
mod matmul;
mod memory;
mod pattern;
mod reference;
mod trouble;

use std::fmt;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

pub use self::bandwidth::CopyBench;
use self::kernels::Kernels;
use self::trouble::Trouble;
use crate::runtime::Buffer;
use crate::{Device, Finding, Status};

/// A generator whose output for a seed never changes, so that a printed seed repeats a run.
type Generator = Xoshiro256PlusPlus;

/// Something that a GPU can be shown to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Probe {
    /// FP32 matrix multiplication on the vector units.
    Fp32,
    /// FP16 matrix multiplication on the matrix units.
    Fp16,
    /// BF16 matrix multiplication on the matrix units.
    Bf16,
    /// Copies within device memory, and their bandwidth where it can be measured quickly.
    Copy,
    /// One large allocation, every word of which is written and read back.
    Memory,
    /// A kernel that hiprtc compiles on the spot.
    Compile,
}

impl Probe {
    /// Every probe, in the order that `haloprobe check` runs them.
    pub const ALL: &[Self] = &[
        Self::Fp32,
        Self::Fp16,
        Self::Bf16,
        Self::Copy,
        Self::Memory,
        Self::Compile,
    ];

    /// The id of its finding.
    pub fn id(self) -> &'static str {
        match self {
            Self::Fp32 => "fp32",
            Self::Fp16 => "fp16",
            Self::Bf16 => "bf16",
            Self::Copy => "copy",
            Self::Memory => "memory",
            Self::Compile => "compile",
        }
    }
}

impl fmt::Display for Probe {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.id())
    }
}

/// How to run a probe. Start from the default and change fields.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ProbeOptions {
    /// Decides every input. The default is a new one each time.
    pub seed: u64,
    /// The size of [`Probe::Memory`]'s allocation. The default is 256 MiB.
    pub allocation_mib: u64,
}

impl Default for ProbeOptions {
    fn default() -> Self {
        // Short enough to retype, and exact in any JSON reader.
        Self {
            seed: rand::random::<u32>().into(),
            allocation_mib: 256,
        }
    }
}

impl Device {
    /// Runs a probe in this process. Only [`Status::Pass`] means that the GPU was proved.
    pub fn probe(&self, probe: Probe, options: &ProbeOptions) -> Finding {
        let generator = &mut Generator::seed_from_u64(options.seed ^ (probe as u64) << 56);
        let outcome = Kernels::load(self)
            .map_err(Trouble::from)
            .and_then(|kernels| match probe {
                Probe::Fp32 => matmul::prove::<f32>(&kernels, generator),
                Probe::Fp16 => matmul::prove::<half::f16>(&kernels, generator),
                Probe::Bf16 => matmul::prove::<half::bf16>(&kernels, generator),
                Probe::Copy => copy::prove(self, &kernels, generator),
                Probe::Memory => memory::prove(&kernels, options.allocation_mib, generator),
                Probe::Compile => compile::prove(self, generator),
            });
        self.label(outcome.unwrap_or_else(|trouble| trouble.into_finding(probe)))
            .with("seed", options.seed)
    }

    /// Takes the first steps that all probes share. If they fail, `probe` gets the finding, and
    /// there is no point in trying the others.
    pub(crate) fn prepare(&self, probe: Probe) -> Option<Finding> {
        let started = Kernels::load(self)
            .and_then(|kernels| Buffer::holding(kernels.gpu, &[0u8; 64])?.read(0, &mut [0u8; 64]));
        Some(self.label(Trouble::from(started.err()?).into_finding(probe)))
    }

    /// Whether the runtime has reported a fault of this GPU.
    pub(crate) fn has_faulted(&self) -> bool {
        self.gpu().is_ok_and(|gpu| gpu.has_faulted())
    }

    fn label(&self, finding: Finding) -> Finding {
        let info = self.info();
        finding
            .on_hip_device(self.index())
            .with("target", &info.target)
            .with("driver_target", &info.driver_target)
    }
}

fn passed(probe: Probe, summary: impl Into<String>) -> Finding {
    Finding::new(probe.id(), Status::Pass, summary)
}
