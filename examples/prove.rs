//! Refuses to go on unless the first GPU computes FP16 correctly: `cargo run --example prove`.

use std::error::Error;

use haloprobe::{Probe, ProbeOptions, Runtime, Status};

fn main() -> Result<(), Box<dyn Error>> {
    let devices = Runtime::open()?.devices()?;
    let device = devices.first().ok_or("HIP offers no GPU")?;
    let finding = device.probe(Probe::Fp16, &ProbeOptions::default());
    if finding.status != Status::Pass {
        return Err(finding.summary.into());
    }
    println!("{}: {}", device.info().name, finding.summary);
    Ok(())
}
