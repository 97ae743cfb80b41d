//! What only a real GPU can show: races, caches and rounding. `cargo xtask hardware` runs these.

use haloprobe::compute::{Engine, Settings};
use haloprobe::{Device, Error, Measure, Probe, ProbeOptions, Runtime, Status};

/// Those that haloprobe has kernels for.
fn devices() -> Vec<Device> {
    let mut devices = Runtime::open().unwrap().devices().unwrap();
    devices.retain(|device| !matches!(Engine::of(device), Err(Error::NoBinaryForGpu { .. })));
    assert!(!devices.is_empty(), "there is no GPU to test");
    devices
}

#[test]
fn the_matmuls_pass_on_many_seeds() {
    for device in devices() {
        for seed in 0..if device.info().emulated { 1 } else { 100 } {
            let mut options = ProbeOptions::default();
            options.seed = seed;
            for probe in [Probe::Fp32, Probe::Fp16, Probe::Bf16] {
                let finding = device.probe(probe, &options);
                assert_eq!(finding.status, Status::Pass, "{finding:#?}");
            }
        }
    }
}

#[test]
fn every_variant_of_every_stream_is_right_on_a_ragged_buffer() {
    for device in devices() {
        let bytes = if device.info().emulated {
            1 << 16
        } else {
            256 << 20
        };
        let settings = Settings {
            bytes: Some(bytes + 4112),
            quick: true,
        };
        for measure in [Measure::Copy, Measure::Read, Measure::Write, Measure::Triad] {
            Engine::of(&device)
                .unwrap()
                .verify_every_variant(measure, settings)
                .unwrap();
        }
    }
}
