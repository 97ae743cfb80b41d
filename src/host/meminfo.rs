//! The host's free memory.

/// MemAvailable, in bytes.
pub(crate) fn available() -> Option<u64> {
    let text = super::read_text("/proc/meminfo")?;
    let line = text
        .lines()
        .find_map(|line| line.strip_prefix("MemAvailable:"))?;
    line.split_whitespace()
        .next()?
        .parse::<u64>()
        .ok()?
        .checked_mul(1024)
}
