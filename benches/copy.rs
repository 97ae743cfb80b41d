//! VRAM copy bandwidth over several sizes, timed with device events.
//!
//! Throughput counts bytes read plus bytes written, in units of 10⁹. Sizes that fit the GPU's
//! last-level cache show the cache's bandwidth, not the memory's.

use criterion::{BenchmarkId, Criterion, Throughput};
use haloprobe::{CopyBench, Device, Error, Runtime};

const SIZES_MIB: [u64; 5] = [1, 16, 64, 256, 1024];
/// An emulator would take hours over the rest.
const EMULATED_SIZES: usize = 2;

fn main() -> Result<(), Error> {
    let devices = match Runtime::open().and_then(|runtime| runtime.devices()) {
        Ok(devices) if devices.is_empty() => Err("HIP offers no GPU".to_owned()),
        devices => devices.map_err(|error| error.to_string()),
    };
    match devices {
        Err(reason) => {
            eprintln!("There is nothing to measure: {reason}. `haloprobe` names the cause.")
        }
        Ok(devices) => {
            let mut criterion = Criterion::default().sample_size(20).configure_from_args();
            devices
                .iter()
                .try_for_each(|device| measure(&mut criterion, device))?;
            criterion.final_summary();
        }
    }
    Ok(())
}

fn measure(criterion: &mut Criterion, device: &Device) -> Result<(), Error> {
    let info = device.info();
    let mut group = criterion.benchmark_group(format!(
        "copy, read+write, GPU {}: {}",
        device.index(),
        info.name
    ));
    let sizes = if info.emulated {
        &SIZES_MIB[..EMULATED_SIZES]
    } else {
        &SIZES_MIB
    };
    for mib in sizes {
        let bench = match CopyBench::new(device, mib << 20) {
            Err(
                error @ (Error::NoBinaryForGpu { .. }
                | Error::MemoryInUse { .. }
                | Error::MemoryTooSmall { .. }),
            ) => {
                eprintln!(
                    "GPU {} is not measured from {mib} MiB on: {error}.",
                    device.index()
                );
                break;
            }
            bench => bench?,
        };
        // A figure for a copy that does not copy must never be printed.
        bench.time(1)?;
        bench.verify()?;
        group.throughput(Throughput::BytesDecimal(bench.bytes_moved()));
        group.bench_function(
            BenchmarkId::from_parameter(format!("{mib} MiB")),
            |bencher| {
                bencher.iter_custom(|copies| bench.time(copies).expect("the GPU stopped working"));
            },
        );
        bench.verify()?;
    }
    group.finish();
    Ok(())
}
