//! Files that are generated and committed.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

/// Writes `bytes` to `path`, or with `check`, fails unless they are there. `task` would write them.
pub fn keep_or_compare(path: &Path, bytes: &[u8], check: bool, task: &str) -> Result<()> {
    if !check {
        return Ok(fs::write(path, bytes)?);
    }
    let same = fs::read(path).is_ok_and(|committed| committed == bytes);
    ensure!(
        same,
        "{} is not what its source gives: run `cargo xtask {task}`",
        path.display()
    );
    Ok(())
}
