//! Embeds the committed code objects, and refuses them if they are stale against their source.

use std::path::Path;
use std::{env, fs, io};

#[path = "kernels/manifest.rs"]
mod manifest;

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=kernels");
    if let Err(error) = manifest::verify(Path::new("kernels")) {
        println!("cargo::error=kernels/prebuilt is stale ({error}): run `cargo xtask kernels`");
        return Ok(());
    }

    let row = |target| {
        let path = format!("/kernels/{}", manifest::code_object(target));
        format!("({target:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?}))),\n")
    };
    let rows: String = manifest::targets().map(row).collect();
    let folder = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("OUT_DIR is not set"))?;
    fs::write(
        Path::new(&folder).join("code_objects.rs"),
        format!("&[\n{rows}]"),
    )
}
