//! The interpreter, against machine code that we did not write: AMD's own fill and copy kernels.

use libloading::Library;
use vgpu::trace::Event;
use vgpu::{Rig, Rocm};

use crate::support::*;

on_both_runtimes!(fills_and_copies_on_gfx1151, fills_and_copies_on_gfx1201);

fn fills_and_copies_on_gfx1151(rocm: Rocm) {
    fills_and_copies(|| rig(rocm, "gfx1151", ""));
}

fn fills_and_copies_on_gfx1201(rocm: Rocm) {
    fills_and_copies(|| rig(rocm, "gfx1201", ""));
}

fn fills_and_copies(rig: impl FnOnce() -> Rig) {
    // Without the copy engine, transfers to and from the host are kernels too.
    let Some(rig) = inside(rig, &[("HSA_ENABLE_SDMA", "0")], mirror_on_the_cpu) else {
        return;
    };
    let ran: Vec<Event> = submissions(&rig)
        .into_iter()
        .map(|record| record.event)
        .collect();
    let rocrs_own = Event::Dispatch(None);
    for event in [
        dispatch_of("__amd_rocclr_fillBufferAligned"),
        dispatch_of("__amd_rocclr_copyBuffer"),
        rocrs_own,
    ] {
        assert!(ran.contains(&event), "{event:?} never ran");
    }
}

fn mirror_on_the_cpu() {
    const BYTES: usize = 1 << 20;
    // SAFETY: it is HIP, which the library has already loaded.
    let hip = unsafe { Library::new(haloprobe::Runtime::open().unwrap().hip_library()) }.unwrap();
    let call = |name: &str, [a, b, c, d]: [usize; 4]| {
        // SAFETY: each of these functions takes at most four integers or pointers, in registers.
        let status = unsafe {
            hip.get::<unsafe extern "C" fn(usize, usize, usize, usize) -> i32>(name)
                .unwrap()(a, b, c, d)
        };
        assert_eq!(status, 0, "{name}");
    };
    let (to_device, to_host, within_device) = (1, 2, 3);
    let mut expected: Vec<u8> = (0..BYTES)
        .map(|index| (index * 7 + index / 251) as u8)
        .collect();
    let mut device = 0usize;
    call(
        "hipMalloc",
        [(&raw mut device).expose_provenance(), BYTES, 0, 0],
    );
    call(
        "hipMemcpy",
        [
            device,
            expected.as_ptr().expose_provenance(),
            BYTES,
            to_device,
        ],
    );

    for (function, width, offset, count) in [
        ("hipMemsetD8", 1, 3, 70_001),
        ("hipMemsetD16", 2, 80_002, 333),
        ("hipMemsetD32", 4, 90_000, 4099),
    ] {
        let value = 0x1234_5678usize >> (32 - 8 * width);
        call(function, [device + offset, value, count, 0]);
        expected[offset..][..count * width]
            .chunks_mut(width)
            .for_each(|element| element.copy_from_slice(&value.to_le_bytes()[..width]));
    }
    for (to, from, length) in [
        (600_000, 60_000, 100_000),
        (800_001, 200_002, 33_333),
        (900_004, 300_008, 7),
    ] {
        call(
            "hipMemcpy",
            [device + to, device + from, length, within_device],
        );
        expected.copy_within(from..from + length, to);
    }

    let mut actual = vec![0u8; BYTES];
    call(
        "hipMemcpy",
        [
            actual.as_mut_ptr().expose_provenance(),
            device,
            BYTES,
            to_host,
        ],
    );
    assert_eq!(
        actual
            .iter()
            .zip(&expected)
            .position(|(actual, expected)| actual != expected),
        None
    );
}
