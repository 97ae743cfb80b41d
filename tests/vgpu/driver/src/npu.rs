//! Enough of the amdxdna driver for ROCr to list Strix Halo's NPU. Nothing runs on it.

use std::ffi::c_void;
use std::ptr;

use crate::{Errno, nodes};

const CLOSE_BUFFER: u8 = 0x09;
const CREATE_BUFFER: u8 = 0x43;
const DESCRIBE_BUFFER: u8 = 0x44;
const QUERY: u8 = 0x47;

#[repr(C)]
struct CreateBuffer {
    flags: u64,
    address: u64,
    bytes: u64,
    kind: u32,
    handle: u32,
}

#[repr(C)]
struct DescribeBuffer {
    extension: [u64; 2],
    handle: u32,
    mmap_offset: u64,
}

#[repr(C)]
struct Query {
    what: u32,
    bytes: u32,
    buffer: *mut u8,
}

/// # Safety
/// `argument` points to what ioctl `number` takes.
pub unsafe fn ioctl(number: u8, argument: *mut c_void) -> Result<(), Errno> {
    // SAFETY: each arm casts to its ioctl's struct, and writes no more than the caller has room for.
    unsafe {
        match number {
            CLOSE_BUFFER => {}
            CREATE_BUFFER => {
                let create = &mut *argument.cast::<CreateBuffer>();
                create.handle = (nodes::reserve(create.bytes) / 4096) as u32;
            }
            DESCRIBE_BUFFER => {
                let describe = &mut *argument.cast::<DescribeBuffer>();
                describe.mmap_offset = u64::from(describe.handle) * 4096;
            }
            QUERY => {
                let query = &*argument.cast::<Query>();
                let answer: &[u32] = match query.what {
                    // The array: bytes per column, 8 columns of 6 rows, its version, 4 rows of cores.
                    1 => &[504, 6 << 16 | 8, 1, 1, 4],
                    // Its version alone.
                    2 => &[1, 1],
                    _ => return Err(libc::EINVAL),
                };
                let bytes = size_of_val(answer).min(query.bytes as usize);
                ptr::copy_nonoverlapping(answer.as_ptr().cast(), query.buffer, bytes);
            }
            _ => return Err(libc::EINVAL),
        }
    }
    Ok(())
}
