//! The child process that touches the driver and the runtime, and may not survive it.

use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::Path;

use anyhow::{Result, ensure};
use rustix::process::{self, Pid, Resource, Rlimit, Signal};
use serde_json::{Value, json};

use super::protocol::{Outcome, Request};
use crate::facts::Failure;
use crate::host::nodes;
use crate::{Device, Finding, Runtime};

/// What every child does first. Both settings last through an exec.
pub(super) fn bind_to(parent: i32) -> Result<()> {
    // However the supervisor ends, this process ends with it.
    process::set_parent_process_death_signal(Some(Signal::KILL))?;
    ensure!(
        process::getppid() == Pid::from_raw(parent.max(0)),
        "the supervisor has gone"
    );
    // A crash is an expected result here. It must not leave a core file, or ROCr's dump of the GPU.
    process::setrlimit(
        Resource::Core,
        Rlimit {
            current: Some(0),
            maximum: Some(0),
        },
    )?;
    Ok(())
}

/// Answers requests until the supervisor hangs up. Without `library`, it finds its own runtime.
pub(super) fn serve(parent: i32, library: Option<&Path>) -> Result<()> {
    bind_to(parent)?;
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    for line in BufReader::new(&socket).lines() {
        let reply = answer(serde_json::from_str(&line?)?, library);
        (&socket).write_all(format!("{}\n", json!(reply)).as_bytes())?;
    }
    Ok(())
}

fn answer(request: Request, library: Option<&Path>) -> Result<Value, Failure> {
    let runtime = || library.map_or_else(Runtime::open, Runtime::open_at);
    let outcome = |device: &Device, finding: Finding| Outcome {
        finding,
        gpu_faulted: device.has_faulted(),
    };
    Ok(match request {
        Request::OpenNode(path) => json!(nodes::open(Path::new(&path))),
        Request::Load => {
            let runtime = runtime()?;
            json!([
                runtime.hip_library().to_string_lossy(),
                runtime.hsa_library().to_string_lossy()
            ])
        }
        Request::Agents => json!((runtime()?.hsa_version()?, runtime()?.agents()?)),
        Request::HipVersion => json!(runtime()?.hip_version()?),
        Request::Devices => json!(
            runtime()?
                .devices()?
                .iter()
                .map(Device::info)
                .collect::<Vec<_>>()
        ),
        Request::Prepare { pci, probe } => {
            let device = device_at(&runtime()?, &pci)?;
            json!(
                device
                    .prepare(probe)
                    .map(|finding| outcome(&device, finding))
            )
        }
        Request::Probe {
            pci,
            probe,
            options,
        } => {
            let device = device_at(&runtime()?, &pci)?;
            json!(outcome(&device, device.probe(probe, &options)))
        }
    })
}

/// By address, since numbers shift when the supervisor hides a GPU.
fn device_at(runtime: &Runtime, pci: &str) -> Result<Device, Failure> {
    let device = runtime
        .devices()?
        .into_iter()
        .find(|device| device.info().pci == pci);
    device.ok_or_else(|| Failure::Error {
        message: format!("HIP no longer offers the GPU at {pci}"),
        status: None,
    })
}
