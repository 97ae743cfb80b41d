//! The `copy` probe.

use rand::RngExt;

use super::bandwidth::{self, Bandwidth};
use super::guarded::{Input, Output, compare_words};
use super::kernels::{CELL_BYTES, Kernels};
use super::trouble::Trouble;
use super::{Generator, Probe, passed};
use crate::text::size;
use crate::{Device, Finding};

/// One cell, part of a block, and many blocks with a ragged end.
const CELLS: [u64; 3] = [1, 777, 65_536 + 1031];

pub(super) fn prove(
    device: &Device,
    kernels: &Kernels,
    generator: &mut Generator,
) -> Result<Finding, Trouble> {
    for bytes in CELLS.map(|cells| cells * CELL_BYTES) {
        let words: Vec<u32> = (0..bytes / 4).map(|_| generator.random()).collect();
        let input = Input::new(kernels.gpu, &words)?;
        for by_kernel in [true, false] {
            let output = Output::new(kernels.gpu, words.len())?;
            let (buffer, offset) = output.place();
            match by_kernel {
                true => kernels.copy((buffer, offset), &input.buffer)?,
                false => buffer.copy_from(offset, &input.buffer)?,
            }
            let case = format!(
                "a copy of {bytes} bytes by {}",
                if by_kernel { "a kernel" } else { "hipMemcpy" }
            );
            output.verify(&case, &[&input], |actual| {
                compare_words(&case, &words, actual)
            })?;
        }
    }

    Ok(match bandwidth::measure(device)? {
        Bandwidth::NotMeasured(reason) => {
            passed(Probe::Copy, format!("copies match; no GB/s, as {reason}"))
                .with("not_measured", reason)
        }
        Bandwidth::Measured {
            gb_per_s,
            buffer_bytes,
        } => {
            let (what, key) = match device.info().emulated {
                true => (" on an emulator, not a GPU's speed", "emulator_gb_per_s"),
                false => ("", "gb_per_s"),
            };
            passed(
                Probe::Copy,
                format!(
                    "copies match; {gb_per_s:.0} GB/s read+write{what} ({} buffers)",
                    size(buffer_bytes)
                ),
            )
            .with(key, gb_per_s)
            .with("convention", "read+write")
            .with("buffer_bytes", buffer_bytes)
        }
    })
}
