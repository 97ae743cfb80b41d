//! The user's own PyTorch and llama.cpp: how each is found and run, and what its output says.

mod job;
pub(crate) mod llama;
pub(crate) mod program;
pub(crate) mod torch;

use serde::{Deserialize, Serialize};

pub(crate) use self::job::{Job, Ran};
use self::llama::{Llama, RanOn};
use self::torch::{Feature, Torch};
use crate::{Finding, Status};

/// What was tested.
#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum Workload {
    Torch(Torch),
    Llama(Llama),
}

impl Workload {
    pub(crate) fn is_proved(&self, findings: &[Finding]) -> bool {
        match self {
            Self::Torch(_) => Feature::ESSENTIAL.iter().all(|feature| {
                findings
                    .iter()
                    .any(|finding| finding.id == feature.id() && finding.status == Status::Pass)
            }),
            Self::Llama(Llama { builds, .. }) => {
                !builds.is_empty() && builds.iter().all(|build| build.ran_on == Some(RanOn::Gpu))
            }
        }
    }
}
