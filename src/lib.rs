//! Proves that an AMD GPU computes correctly through ROCm, or names the layer that broke.
//!
//! The library loads `libamdhip64` and `libhsa-runtime64` at run time, so building it needs no
//! ROCm. It launches precompiled kernels and compares their output with the CPU's.
//!
//! ```no_run
//! # #[cfg(feature = "runtime")]
//! # fn main() -> Result<(), haloprobe::Error> {
//! use haloprobe::{Probe, ProbeOptions, Runtime};
//!
//! for device in Runtime::open()?.devices()? {
//!     let finding = device.probe(Probe::Fp16, &ProbeOptions::default());
//!     println!("{}: {} ({})", device.info().target, finding.status, finding.summary);
//! }
//! # Ok(()) }
//! # #[cfg(not(feature = "runtime"))] fn main() {}
//! ```
//!
//! [`preflight`] predicts missing GPU code from the files alone. It starts no runtime, and is there
//! with `default-features = false`.
//!
//! The other calls run in your process, and a broken runtime can crash or hang it. The `haloprobe`
//! binary makes the same calls in child processes with deadlines.

// Without the binary, some of what the modules share with it has no caller.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod binary;
mod chip;
mod error;
mod finding;
mod host;
mod scan;
mod target;
mod text;
mod version;

#[cfg(feature = "runtime")]
mod bench;
#[cfg(feature = "runtime")]
#[doc(hidden)]
pub mod compute;
#[cfg(feature = "runtime")]
mod probe;
#[cfg(feature = "runtime")]
mod runtime;

#[cfg(feature = "cli")]
mod board;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
mod facts;
#[cfg(feature = "cli")]
mod log;
#[cfg(feature = "cli")]
mod model;
#[cfg(feature = "cli")]
mod report;
#[cfg(feature = "cli")]
mod rules;
#[cfg(feature = "cli")]
mod snapshot;
#[cfg(feature = "cli")]
mod vulkan;
#[cfg(feature = "cli")]
mod workload;

#[cfg(feature = "runtime")]
pub use bench::{Benchmark, DdrMeasure, Measure};
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct ReadmeExamples;

pub use error::Error;
pub use finding::{Finding, Fix, Status};
#[cfg(feature = "runtime")]
pub use probe::{Probe, ProbeOptions};
#[cfg(feature = "runtime")]
pub use runtime::{Agent, AgentKind, Cache, Device, DeviceInfo, MemoryPool, Module, Runtime};
pub use scan::{Preflight, preflight, preflight_process};
pub use target::Target;
pub use version::Version;
