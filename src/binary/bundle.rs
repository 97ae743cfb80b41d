//! Clang's offload bundle: a table of entries, each with an ID and a code object.

use super::{Reader, code_object, invalid};
use crate::{Error, Target};

pub(super) const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";

/// The targets of the entries that HIP would consider.
pub(super) fn targets(bundle: &[u8]) -> Result<Vec<Target>, Error> {
    let mut table = Reader::at(bundle, MAGIC.len() as u64);
    let mut targets = Vec::new();
    for _ in 0..table.integer(8, "the entry count")? {
        let offset = table.integer(8, "the entry table")?;
        let size = table.integer(8, "the entry table")?;
        let id_length = table.integer(8, "the entry table")?;
        let id_offset = table.offset;
        let id = String::from_utf8_lossy(table.take(id_length, "an entry's ID")?);
        let code = Reader::at(bundle, offset).take(size, "an entry's code")?;

        let Some(target) = target_id(&id) else {
            continue;
        };
        let target: Target = target
            .parse()
            .map_err(|error: Error| invalid(id_offset, error.to_string()))?;
        if target.processor().starts_with("gfx") {
            code_object::check_whole(code).map_err(|reason| invalid(offset as usize, reason))?;
        }
        targets.push(target);
    }
    Ok(targets)
}

/// An ID is `kind-arch-vendor-os-environment-target`. The environment may be empty, old compilers
/// leave it out, and the target may hold hyphens.
fn target_id(id: &str) -> Option<&str> {
    let (kind, rest) = id.trim_end_matches('\0').split_once('-')?;
    let (_, rest) = rest
        .split_once("-amd-amdhsa-")
        .filter(|_| matches!(kind, "hip" | "hipv4" | "hcc"))?;
    Some(if rest.starts_with("gfx") {
        rest
    } else {
        rest.split_once('-').map_or(rest, |(_, target)| target)
    })
}
