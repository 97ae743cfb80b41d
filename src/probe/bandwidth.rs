//! Timed copies within device memory.

use std::fmt;
use std::time::{Duration, Instant};

use super::kernels::{CELL_BYTES, Kernels};
use super::pattern::Pattern;
use super::trouble::Trouble;
use crate::chip::CHIPS;
use crate::runtime::{Buffer, Event};
use crate::text::{MIB, size};
use crate::{Device, Error};

const TRIAL_BYTES: u64 = 8 * MIB;
/// A buffer should be this many times the last-level cache, and must be at least the second.
const IDEAL_CACHES: u64 = 16;
const LEAST_CACHES: u64 = 4;
/// Two of these leave the runtime its share of the 1 GiB that a default check may use.
const LARGEST_BUFFER: u64 = 384 * MIB;
/// Clocks take time to ramp up.
const WARM_UP: Duration = Duration::from_millis(200);
const SAMPLES: usize = 7;
/// The samples, with the fills and the first copy, have to fit this.
const BUDGET: Duration = Duration::from_secs(1);

/// A copy kernel and two buffers in device memory, ready to be timed.
pub struct CopyBench {
    kernels: Kernels,
    from: Buffer,
    to: Buffer,
    pattern: Pattern,
}

impl CopyBench {
    /// Allocates two buffers of `bytes`, rounded up to a multiple of 16, and fills them differently.
    pub fn new(device: &Device, bytes: u64) -> Result<Self, Error> {
        let kernels = Kernels::load(device)?;
        let bytes = bytes
            .max(1)
            .checked_next_multiple_of(CELL_BYTES)
            .unwrap_or(u64::MAX);
        let pattern = Pattern {
            key: rand::random(),
        };
        let filled = |pattern| {
            let buffer = Buffer::new(kernels.gpu, bytes)?;
            kernels.fill(&buffer, pattern)?;
            // Until it is touched, it may not count against the memory that is left.
            kernels.gpu.synchronize().map(|()| buffer)
        };
        let (from, to) = (filled(pattern)?, filled(pattern.inverse())?);
        Ok(Self {
            kernels,
            from,
            to,
            pattern,
        })
    }

    /// The bytes that one copy reads plus those that it writes.
    pub fn bytes_moved(&self) -> u64 {
        2 * self.from.bytes()
    }

    /// How long `copies` copies in a row take, by the GPU's own clock.
    pub fn time(&self, copies: u64) -> Result<Duration, Error> {
        let start = Event::record(self.kernels.gpu)?;
        for _ in 0..copies {
            self.kernels.copy((&self.to, 0), &self.from)?;
        }
        Event::record(self.kernels.gpu)?.since(&start)
    }

    /// Checks on the CPU that the timed copies really copied. Call it after [`time`](Self::time).
    pub fn verify(&self) -> Result<(), Error> {
        self.check().map_err(|trouble| match trouble {
            Trouble::Error(error) => error,
            Trouble::Wrong(mismatch) => Error::WrongResult {
                description: mismatch.describe(),
            },
            Trouble::Unavailable(description) => Error::WrongResult { description },
        })
    }

    fn check(&self) -> Result<(), Trouble> {
        self.pattern.verify(
            &format!("a timed copy of {}", size(self.to.bytes())),
            &self.to,
        )
    }
}

impl fmt::Debug for CopyBench {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("CopyBench")
            .field("bytes", &self.from.bytes())
            .finish_non_exhaustive()
    }
}

pub(super) enum Bandwidth {
    Measured { gb_per_s: f64, buffer_bytes: u64 },
    NotMeasured(&'static str),
}

/// The copy bandwidth, if buffers far above the cache fit both the memory and the time. A figure
/// from smaller ones would be the cache's.
pub(super) fn measure(device: &Device) -> Result<Bandwidth, Trouble> {
    match try_measure(device) {
        Err(Trouble::Error(Error::MemoryInUse { .. })) => Ok(NO_ROOM),
        outcome => outcome,
    }
}

const NO_ROOM: Bandwidth =
    Bandwidth::NotMeasured("buffers far above the cache do not fit the free memory");

fn try_measure(device: &Device) -> Result<Bandwidth, Trouble> {
    let chip = CHIPS
        .iter()
        .find(|chip| chip.target == device.info().target.processor());
    let cache = chip.map_or(LARGEST_BUFFER, |chip| chip.cache_mib * MIB);
    // The two buffers take at most half of what is free.
    let buffer_bytes = (IDEAL_CACHES * cache)
        .min(LARGEST_BUFFER)
        .min(device.gpu()?.room()?.bytes / 4 / MIB * MIB);
    if buffer_bytes < LEAST_CACHES * cache {
        return Ok(NO_ROOM);
    }

    let trial = CopyBench::new(device, TRIAL_BYTES)?;
    let fastest = trial.time(1)?.min(trial.time(1)?);
    trial.check()?;
    drop(trial);
    let passes = (SAMPLES + 3) as f64 * buffer_bytes as f64 / TRIAL_BYTES as f64;
    if fastest.as_secs_f64() * passes > BUDGET.as_secs_f64() {
        return Ok(Bandwidth::NotMeasured(
            "buffers far above the cache would take too long",
        ));
    }

    let bench = CopyBench::new(device, buffer_bytes)?;
    let began = Instant::now();
    while began.elapsed() < WARM_UP {
        bench.time(1)?;
    }
    let mut samples = (0..SAMPLES)
        .map(|_| bench.time(1))
        .collect::<Result<Vec<_>, Error>>()?;
    bench.check()?;
    samples.sort_unstable();
    Ok(match samples[SAMPLES / 2].as_secs_f64() {
        0.0 => Bandwidth::NotMeasured("the GPU's clock did not advance"),
        seconds => Bandwidth::Measured {
            gb_per_s: bench.bytes_moved() as f64 / seconds / 1e9,
            buffer_bytes,
        },
    })
}
