//! Opens a runtime and lists what it sees: `cargo run --example list [PATH]`.

use haloprobe::{Error, Runtime};

fn main() -> Result<(), Error> {
    let runtime = match std::env::args_os().nth(1) {
        Some(path) => Runtime::open_at(path)?,
        None => Runtime::open()?,
    };
    println!(
        "HIP {} from {}",
        runtime.hip_version()?,
        runtime.hip_library().display()
    );
    for agent in runtime.agents()? {
        println!("agent: {:?} {} {:?}", agent.kind, agent.name, agent.isas);
    }
    for device in runtime.devices()? {
        println!(
            "device {}: {} at {}",
            device.index(),
            device.info().target,
            device.info().pci
        );
    }
    Ok(())
}
