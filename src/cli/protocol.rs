//! What the supervisor and a worker say to each other: a line of JSON each way, over a socket that
//! is the worker's stdin. Its stdout and stderr are left to the runtime, which prints to both.

use std::ffi::OsString;

use serde::{Deserialize, Serialize};

use crate::{Finding, Probe, ProbeOptions};

/// Each is answered with a `Result<T, Failure>` of the type named here.
#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    /// `Access`
    OpenNode(OsString),
    /// `[String; 2]`, the paths of HIP and HSA.
    Load,
    /// `(Version, Vec<Agent>)`
    Agents,
    /// `Version`
    HipVersion,
    /// `Vec<DeviceInfo>`
    Devices,
    /// `Option<Outcome>`, if the steps that all probes share went wrong.
    Prepare { pci: String, probe: Probe },
    /// `Outcome`
    Probe {
        pci: String,
        probe: Probe,
        options: ProbeOptions,
    },
}

#[derive(Serialize, Deserialize)]
pub(super) struct Outcome {
    pub(super) finding: Finding,
    pub(super) gpu_faulted: bool,
}
