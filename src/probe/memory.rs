//! The `memory` probe. An allocation that succeeds proves nothing until every page has been used.

use rand::RngExt;

use super::kernels::Kernels;
use super::pattern::Pattern;
use super::trouble::Trouble;
use super::{Generator, Probe, passed};
use crate::Finding;
use crate::runtime::Buffer;
use crate::text::{MIB, size};

pub(super) fn prove(
    kernels: &Kernels,
    mib: u64,
    generator: &mut Generator,
) -> Result<Finding, Trouble> {
    if mib == 0 {
        return Err(Trouble::Unavailable(
            "an allocation of 0 MiB proves nothing".to_owned(),
        ));
    }
    let buffer = Buffer::new(kernels.gpu, mib.saturating_mul(MIB))?;
    let (pattern, bytes) = (
        Pattern {
            key: generator.random(),
        },
        buffer.bytes(),
    );
    // Both ways, so that every bit has to hold both values, and no earlier run's leftovers can pass.
    for pattern in [pattern, pattern.inverse()] {
        kernels.fill(&buffer, pattern)?;
        kernels.gpu.synchronize()?;
        pattern.verify(&format!("an allocation of {}", size(bytes)), &buffer)?;
    }
    Ok(passed(
        Probe::Memory,
        format!("{} written and read back, twice", size(bytes)),
    )
    .with("bytes", bytes))
}
