//! Device memory, allocated only where it does no harm.

use std::ffi::c_void;
use std::ptr;

use bytemuck::Pod;

use super::{Argument, Gpu, sys};
use crate::Error;
use crate::host::{Root, meminfo};
use crate::runtime::call;

/// What is risked on unified memory when /proc/meminfo cannot be read.
const BLIND_LIMIT: u64 = 256 << 20;

/// How much can be allocated now.
pub(crate) struct Room {
    pub(crate) bytes: u64,
    limited_by: &'static str,
    total: u64,
}

impl Room {
    fn admit(&self, wanted: u64) -> Result<(), Error> {
        if wanted > self.total {
            Err(Error::MemoryTooSmall {
                wanted,
                total: self.total,
            })
        } else if wanted > self.bytes {
            Err(Error::MemoryInUse {
                wanted,
                available: self.bytes,
                limited_by: self.limited_by,
            })
        } else {
            Ok(())
        }
    }
}

impl Gpu {
    pub(crate) fn room(self) -> Result<Room, Error> {
        let (mut free, mut total) = (0, 0);
        // SAFETY: it writes two integers.
        self.with(|hip| unsafe { call!(hip, hipMemGetInfo(&mut free, &mut total)) })?;
        let on_gpu = Room {
            bytes: free as u64,
            limited_by: "other use of the GPU's memory",
            total: total as u64,
        };
        if !self.unified_memory {
            return Ok(on_gpu);
        }
        // HIP's figure ignores what the host is using, and taking that would wake the OOM killer.
        let (bytes, limited_by) = match meminfo::bytes(&Root::default(), "MemAvailable") {
            Some(available) => (
                meminfo::spare(available),
                "the host's free RAM, less a reserve,",
            ),
            None => (BLIND_LIMIT, "not knowing the host's free RAM"),
        };
        Ok(if bytes < on_gpu.bytes {
            Room {
                bytes,
                limited_by,
                ..on_gpu
            }
        } else {
            on_gpu
        })
    }
}

/// An allocation on one GPU. Offsets are in bytes.
pub(crate) struct Buffer {
    gpu: Gpu,
    address: usize,
    bytes: u64,
}

impl Buffer {
    pub(crate) fn new(gpu: Gpu, bytes: u64) -> Result<Self, Error> {
        gpu.room()?.admit(bytes)?;
        let mut address = ptr::null_mut();
        // SAFETY: it writes one pointer.
        let result = gpu.with(|hip| unsafe { call!(hip, hipMalloc(&mut address, bytes as usize)) });
        if matches!(
            result,
            Err(Error::Call {
                status: sys::hipErrorOutOfMemory,
                ..
            })
        ) {
            // Another process may have got there first. If not, the runtime is at fault.
            gpu.room()?.admit(bytes)?;
        }
        result.map(|()| Self {
            gpu,
            address: address as usize,
            bytes,
        })
    }

    pub(crate) fn holding<T: Pod>(gpu: Gpu, data: &[T]) -> Result<Self, Error> {
        let buffer = Self::new(gpu, size_of_val(data) as u64)?;
        // SAFETY: the buffer is as long as the data.
        unsafe {
            buffer.copy(
                buffer.span(0, size_of_val(data)),
                data.as_ptr().cast(),
                size_of_val(data),
                sys::hipMemcpyHostToDevice,
            )
        }?;
        Ok(buffer)
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.bytes
    }

    pub(crate) fn read<T: Pod>(&self, offset: u64, data: &mut [T]) -> Result<(), Error> {
        let bytes = size_of_val(data);
        // SAFETY: `span` checks our side, and any bytes are a valid `T`.
        unsafe {
            self.copy(
                data.as_mut_ptr().cast(),
                self.span(offset, bytes),
                bytes,
                sys::hipMemcpyDeviceToHost,
            )
        }
    }

    /// The runtime's own device-to-device copy, of all of `source`.
    pub(crate) fn copy_from(&self, offset: u64, source: &Self) -> Result<(), Error> {
        let bytes = source.bytes as usize;
        // SAFETY: `span` checks both sides.
        unsafe {
            self.copy(
                self.span(offset, bytes),
                source.span(0, bytes),
                bytes,
                sys::hipMemcpyDeviceToDevice,
            )
        }
    }

    /// A kernel argument that points into the buffer.
    pub(crate) fn at(&self, offset: u64) -> Argument {
        Argument::from(self.span(offset, 0) as u64)
    }

    fn span(&self, offset: u64, bytes: usize) -> *mut c_void {
        assert!(
            offset + bytes as u64 <= self.bytes,
            "a range lies outside its buffer"
        );
        (self.address + offset as usize) as *mut c_void
    }

    /// # Safety
    /// Both pointers have `bytes` behind them, on the sides that `kind` names.
    unsafe fn copy(
        &self,
        to: *mut c_void,
        from: *const c_void,
        bytes: usize,
        kind: sys::hipMemcpyKind,
    ) -> Result<(), Error> {
        // SAFETY: as the caller promises. HIP is done with host memory when it returns.
        self.gpu
            .with(|hip| unsafe { call!(hip, hipMemcpy(to, from, bytes, kind)) })
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: the allocation is ours. HIP waits for work in flight before it frees.
        let _ = self
            .gpu
            .with(|hip| unsafe { call!(hip, hipFree(self.address as *mut c_void)) });
    }
}
