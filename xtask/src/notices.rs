//! The licences of the crates that are linked into the binary, which a package has to carry.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::process::{cargo, output};

/// Each text once, under the crates that have it.
pub fn of_dependencies() -> Result<String> {
    let tree = output(&mut cargo(&[
        "tree",
        "--locked",
        "--package",
        "haloprobe",
        "--edges",
        "normal,no-proc-macro",
        "--prefix",
        "none",
    ]))?;
    let metadata = output(&mut cargo(&[
        "metadata",
        "--locked",
        "--format-version",
        "1",
        "--filter-platform",
        "x86_64-unknown-linux-gnu",
    ]))?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let mut crates_by_text = BTreeMap::<String, Vec<String>>::new();
    for package in metadata["packages"]
        .as_array()
        .context("cargo lists no packages")?
    {
        let field = |name: &str| package[name].as_str().unwrap_or_default();
        let name = format!("{} v{}", field("name"), field("version"));
        if package["source"].is_null()
            || !tree
                .lines()
                .any(|line| line.trim_end_matches(" (*)") == name)
        {
            continue;
        }
        let mut texts = licence_texts(&Path::new(field("manifest_path")).with_file_name(""))?;
        if texts.is_empty() {
            texts.push(format!("Under {}.\n", field("license")));
        }
        for text in texts {
            crates_by_text.entry(text).or_default().push(name.clone());
        }
    }
    Ok(crates_by_text
        .iter()
        .map(|(text, crates)| format!("\n\n==== {} ====\n\n{text}", crates.join(", ")))
        .collect())
}

fn licence_texts(folder: &Path) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for entry in fs::read_dir(folder)? {
        let (path, name) = entry.map(|entry| {
            (
                entry.path(),
                entry.file_name().to_string_lossy().to_uppercase(),
            )
        })?;
        if path.is_file()
            && ["LICEN", "COPYING", "NOTICE"]
                .iter()
                .any(|start| name.starts_with(start))
        {
            texts.push(String::from_utf8_lossy(&fs::read(path)?).into_owned());
        }
    }
    Ok(texts)
}
