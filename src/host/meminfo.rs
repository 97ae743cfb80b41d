//! The host's memory.

use super::Root;

/// A line of /proc/meminfo, such as `MemAvailable`, in bytes.
pub(crate) fn bytes(root: &Root, name: &str) -> Option<u64> {
    let text = root.text("/proc/meminfo")?;
    let line = text
        .lines()
        .find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))?;
    line.split_whitespace()
        .next()?
        .parse::<u64>()
        .ok()?
        .checked_mul(1024)
}
