//! The host's memory bandwidth, on one thread and on all. Throughput counts bytes read plus bytes
//! written, in units of 10⁹.

use std::thread;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use haloprobe::{Benchmark, DdrMeasure, Error};

const ARRAY_BYTES: u64 = 512 << 20;

fn main() -> Result<(), Error> {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    let mut group = criterion.benchmark_group("ddr");
    group.sampling_mode(SamplingMode::Flat);
    let mut thread_counts = vec![1, thread::available_parallelism().map_or(1, usize::from)];
    thread_counts.dedup();
    for &measure in DdrMeasure::ALL {
        for &threads in &thread_counts {
            let mut bench = Benchmark::on_cpu(measure, threads, ARRAY_BYTES)?;
            bench.time(1)?;
            bench.verify()?;
            group.throughput(Throughput::BytesDecimal(bench.amount()));
            group.bench_function(
                BenchmarkId::new(measure.id(), format!("{threads} threads")),
                |bencher| {
                    bencher
                        .iter_custom(|runs| bench.time(runs).expect("the threads stopped working"));
                },
            );
        }
    }
    group.finish();
    criterion.final_summary();
    Ok(())
}
