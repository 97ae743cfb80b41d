//! Everything that `haloprobe bench` measures on a GPU, timed with device events.
//!
//! Within VRAM, throughput counts bytes read plus bytes written, in units of 10⁹. Sizes that fit the
//! GPU's last-level cache show the cache's bandwidth. For a matmul, an element is one operation.

use criterion::{BenchmarkId, Criterion, Throughput};
use haloprobe::{Benchmark, Device, Error, Measure, Runtime};

/// The copy is timed at each, and the rest at the last.
const SIZES_MIB: [u64; 5] = [1, 16, 64, 256, 1024];
/// An emulator would take hours over the rest.
const EMULATED_SIZES: usize = 1;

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
    let mut group = criterion.benchmark_group(format!("GPU {}: {}", device.index(), info.name));
    let sizes = if info.emulated {
        &SIZES_MIB[..EMULATED_SIZES]
    } else {
        &SIZES_MIB
    };
    for &measure in Measure::ALL {
        for mib in if measure == Measure::Copy {
            sizes
        } else {
            &sizes[sizes.len() - 1..]
        } {
            let mut bench = match Benchmark::on_gpu(device, measure, mib << 20) {
                Err(
                    error @ (Error::NoBinaryForGpu { .. }
                    | Error::Unavailable { .. }
                    | Error::MemoryInUse { .. }
                    | Error::MemoryTooSmall { .. }),
                ) => {
                    eprintln!(
                        "GPU {}: {measure} is not measured at {mib} MiB: {error}.",
                        device.index()
                    );
                    break;
                }
                bench => bench?,
            };
            // A figure for work that is not done must never be printed.
            bench.time(1)?;
            bench.verify()?;
            let amount = bench.amount();
            group.throughput(if measure.moves_bytes() {
                Throughput::BytesDecimal(amount)
            } else {
                Throughput::Elements(amount)
            });
            group.bench_function(
                BenchmarkId::new(measure.id(), format!("{mib} MiB")),
                |bencher| {
                    bencher.iter_custom(|runs| bench.time(runs).expect("the GPU stopped working"));
                },
            );
            bench.verify()?;
        }
    }
    group.finish();
    Ok(())
}
