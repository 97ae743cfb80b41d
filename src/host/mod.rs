//! Reads sysfs, procfs and the environment into plain facts. Nothing here judges or loads ROCm.

pub(crate) mod maps;
pub(crate) mod meminfo;
pub(crate) mod nodes;
pub(crate) mod pci;
pub(crate) mod python;
pub(crate) mod search;
pub(crate) mod topology;
pub(crate) mod variables;
pub(crate) mod visible;

use std::fs;
use std::path::{Path, PathBuf};

/// A small text file, less the whitespace and NUL bytes that sysfs pads with.
fn read_text(path: impl AsRef<Path>) -> Option<String> {
    let bytes = fs::read(path).ok()?;
    Some(
        String::from_utf8_lossy(&bytes)
            .trim_matches(|letter: char| letter == '\0' || letter.is_whitespace())
            .to_owned(),
    )
}

/// What a folder holds, by name. An unreadable folder holds nothing.
pub(crate) fn entries(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    paths
}

/// The last part of a path, if it is text.
pub(crate) fn file_name(path: &Path) -> &str {
    path.file_name()
        .and_then(|name| name.to_str())
        .unwrap_or_default()
}
