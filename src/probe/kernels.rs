//! The embedded code objects, and a typed launch for each of their kernels.

use std::ffi::CStr;

use super::pattern::Pattern;
use super::reference::Shape;
use crate::runtime::{Argument, Buffer, Gpu};
use crate::{Device, Error, Module, Target};

/// Each target and its code object. The build script has checked them against their source.
const CODE_OBJECTS: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/code_objects.rs"));

/// These repeat kernels/matmul.h and kernels/memory.hip.
const MATMUL_BLOCK_TILE: u32 = 128;
pub(super) const CELL_BYTES: u64 = 16;
const MEMORY_THREADS: u32 = 256;
const CELLS_PER_BLOCK: u32 = 4 * MEMORY_THREADS;

/// One launch moves no more than this, to stay far from the driver's watchdog.
const BYTES_PER_LAUNCH: u64 = 1 << 30;

/// The targets that haloprobe has kernels for.
pub(crate) fn targets() -> Vec<Target> {
    CODE_OBJECTS
        .iter()
        .map(|(processor, _)| Target::new(*processor, None, None))
        .collect()
}

pub(crate) fn exist_for(target: &Target) -> bool {
    code_for(target).is_some()
}

fn code_for(target: &Target) -> Option<&'static [u8]> {
    CODE_OBJECTS
        .iter()
        .find(|(processor, _)| *processor == target.processor())
        .map(|(_, code)| *code)
}

pub(super) struct MatmulKernel {
    pub(super) name: &'static CStr,
    pub(super) threads: u32,
    pub(super) element_bytes: u64,
}

/// The kernels, loaded on one GPU. Launches return before the kernel has run.
pub(super) struct Kernels {
    pub(super) gpu: Gpu,
    module: Module,
}

impl Kernels {
    pub(super) fn load(device: &Device) -> Result<Self, Error> {
        let (gpu, target) = (device.gpu()?, &device.info().target);
        let code = code_for(target).ok_or_else(|| Error::NoBinaryForGpu {
            library: None,
            device: target.clone(),
            bundled: targets(),
            reason: None,
        })?;
        Ok(Self {
            gpu,
            module: device.load_module(code)?,
        })
    }

    /// Writes A times B at `offset` in `c`. kernels/matmul.h gives the layout.
    pub(super) fn matmul(
        &self,
        kernel: &MatmulKernel,
        (c, offset): (&Buffer, u64),
        [a, b]: [&Buffer; 2],
        shape: Shape,
    ) -> Result<(), Error> {
        let (Shape { m, n, k }, stride) = (shape, shape.stride());
        let line_bytes = u64::from(stride) * kernel.element_bytes;
        assert!(a.bytes() >= u64::from(m) * line_bytes && b.bytes() >= u64::from(n) * line_bytes);
        assert!(c.bytes() >= offset + 4 * shape.outputs() as u64);
        let arguments = [
            c.at(offset),
            a.at(0),
            b.at(0),
            m.into(),
            n.into(),
            k.into(),
            stride.into(),
        ];
        let blocks = [n, m].map(|length| length.div_ceil(MATMUL_BLOCK_TILE));
        // SAFETY: these are every matmul's parameters, and the buffers were checked above.
        unsafe {
            self.module
                .launch(kernel.name, blocks, kernel.threads, &arguments)
        }
    }

    /// Copies all of `from` to `offset` in `to`.
    pub(super) fn copy(&self, (to, offset): (&Buffer, u64), from: &Buffer) -> Result<(), Error> {
        assert!(to.bytes() >= offset + from.bytes());
        // SAFETY: these are the kernel's leading parameters, and `to` was checked above.
        unsafe {
            self.over_cells(c"copy_cells", from.bytes(), |start| {
                vec![to.at(offset + start), from.at(start)]
            })
        }
    }

    pub(super) fn fill(&self, buffer: &Buffer, pattern: Pattern) -> Result<(), Error> {
        // SAFETY: these are the kernel's leading parameters, and it covers the buffer exactly.
        unsafe {
            self.over_cells(c"fill_pattern", buffer.bytes(), |start| {
                vec![buffer.at(start), (start / 8).into(), pattern.key.into()]
            })
        }
    }

    /// Launches a kernel whose last parameter is a count of cells, as often as `bytes` takes.
    ///
    /// # Safety
    /// `leading` gives the kernel's other arguments for the part that begins at a given byte.
    unsafe fn over_cells(
        &self,
        name: &CStr,
        bytes: u64,
        leading: impl Fn(u64) -> Vec<Argument>,
    ) -> Result<(), Error> {
        assert!(bytes.is_multiple_of(CELL_BYTES));
        for start in (0..bytes).step_by(BYTES_PER_LAUNCH as usize) {
            let cells = ((bytes - start).min(BYTES_PER_LAUNCH) / CELL_BYTES) as u32;
            let arguments = [leading(start), vec![cells.into()]].concat();
            // SAFETY: as the caller promises.
            unsafe {
                self.module.launch(
                    name,
                    [cells.div_ceil(CELLS_PER_BLOCK), 1],
                    MEMORY_THREADS,
                    &arguments,
                )
            }?;
        }
        Ok(())
    }
}
