//! AMD GPUs on the PCI bus, whether or not a driver has taken them.

use std::fs;

use serde::Serialize;

use super::{entries, file_name, read_text};

const AMD: &str = "0x1002";
/// Display controllers, and the class of the Instinct accelerators.
const GPU_CLASSES: [&str; 2] = ["0x03", "0x12"];

#[derive(Clone, Debug, Serialize)]
pub(crate) struct PciGpu {
    pub(crate) pci: String,
    pub(crate) driver: Option<String>,
}

pub(crate) fn amd_gpus() -> Vec<PciGpu> {
    let folders = entries("/sys/bus/pci/devices")
        .into_iter()
        .filter(|folder| {
            read_text(folder.join("vendor")).as_deref() == Some(AMD)
                && read_text(folder.join("class"))
                    .is_some_and(|class| GPU_CLASSES.iter().any(|gpu| class.starts_with(gpu)))
        });
    folders
        .map(|folder| PciGpu {
            pci: file_name(&folder).to_owned(),
            driver: fs::read_link(folder.join("driver"))
                .ok()
                .map(|driver| file_name(&driver).to_owned()),
        })
        .collect()
}

/// An address such as `0000:c5:00.0`, from the packed bus, device and function that KFD and HSA give.
pub(crate) fn address(domain: u64, location: u64) -> String {
    format!(
        "{domain:04x}:{:02x}:{:02x}.{:x}",
        location >> 8 & 0xff,
        location >> 3 & 0x1f,
        location & 7
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_location_unpacks_into_bus_device_and_function() {
        assert_eq!(super::address(0x1a, 0xc5f9), "001a:c5:1f.1");
    }
}
