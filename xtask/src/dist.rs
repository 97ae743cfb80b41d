//! Builds a tarball and a .deb, and holds the binary to what they promise.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use object::Endianness;
use object::read::elf::{Dyn, ElfFile64};
use tempfile::TempDir;
use vgpu::tools;

use crate::notices;
use crate::process::{self, output, run, run_aside};

const LARGEST_BINARY: usize = 8 << 20;
/// Ubuntu 22.04's, the oldest that ROCm supports.
const OLDEST_GLIBC: u32 = 35;
const LIBRARIES: [&str; 3] = ["libc.so.6", "libgcc_s.so.1", "ld-linux-x86-64.so.2"];
const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "share/bash-completion/completions/haloprobe"),
    ("zsh", "share/zsh/vendor-completions/_haloprobe"),
    ("fish", "share/fish/vendor_completions.d/haloprobe.fish"),
];

/// Gives the tarball and the .deb.
pub fn build() -> Result<[PathBuf; 2]> {
    let binary = process::build(&["build", "--locked", "--release", "--bin", "haloprobe"])?;
    check_portable(&fs::read(&binary)?)?;
    let banner = output(Command::new(&binary).arg("--version"))?;
    let version = banner
        .split_whitespace()
        .last()
        .context("haloprobe gave no version")?;
    let (stage, folder) = (TempDir::new()?, tools::workspace().join("target/dist"));
    fs::create_dir_all(&folder)?;

    let name = format!("haloprobe-{version}-x86_64-linux");
    lay_out(&binary, &stage.path().join(&name))?;
    let tarball = folder.join(format!("{name}.tar.gz"));
    run(Command::new("tar")
        .args(["--owner=0", "--group=0", "--sort=name", "-czf"])
        .arg(&tarball)
        .arg(&name)
        .current_dir(&stage))?;

    let (root, deb) = (
        stage.path().join("deb"),
        folder.join(format!("haloprobe_{version}_amd64.deb")),
    );
    write(&root.join("DEBIAN/control"), control(version))?;
    fs::rename(stage.path().join(&name), root.join("usr"))?;
    run(Command::new("chmod").args(["-R", "u=rwX,go=rX"]).arg(&root))?;
    // Every dpkg reads xz.
    run_aside(
        Command::new("dpkg-deb")
            .args(["--root-owner-group", "-Zxz", "--build"])
            .arg(&root)
            .arg(&deb),
    )?;
    eprintln!("Built {} and {}", tarball.display(), deb.display());
    Ok([tarball, deb])
}

fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    fs::create_dir_all(path.parent().context("a path has no folder")?)?;
    fs::write(path, contents).with_context(|| format!("cannot write {}", path.display()))
}

/// As under /usr or ~/.local.
fn lay_out(binary: &Path, prefix: &Path) -> Result<()> {
    write(&prefix.join("bin/haloprobe"), fs::read(binary)?)?;
    fs::set_permissions(prefix.join("bin/haloprobe"), Permissions::from_mode(0o755))?;
    for (shell, path) in COMPLETIONS {
        write(
            &prefix.join(path),
            output(Command::new(binary).args(["completions", shell]))?,
        )?;
    }
    let manual = prefix.join("share/man/man1");
    fs::create_dir_all(&manual)?;
    run(Command::new(binary).arg("__manual").arg(&manual))?;
    run(Command::new("gzip").arg("-9nr").arg(&manual))?;

    let docs = prefix.join("share/doc/haloprobe");
    write(
        &docs.join("copyright"),
        fs::read_to_string(tools::workspace().join("LICENSE"))? + &notices::of_dependencies()?,
    )?;
    run(Command::new("cp")
        .args(["-r", "README.md", "docs"])
        .arg(&docs)
        .current_dir(tools::workspace()))
}

fn control(version: &str) -> String {
    format!(
        "Package: haloprobe\nVersion: {version}\nArchitecture: amd64\nMaintainer: The haloprobe authors\nSection: utils\n\
         Priority: optional\nDepends: libc6 (>= 2.{OLDEST_GLIBC}), libgcc-s1\nSuggests: libvulkan1, mesa-vulkan-drivers\n\
         Description: proves that an AMD GPU computes correctly through ROCm\n \
         It runs kernels, compares them with the CPU, measures bandwidth, and names\n the layer that broke.\n"
    )
}

fn check_portable(binary: &[u8]) -> Result<()> {
    ensure!(
        binary.len() < LARGEST_BINARY,
        "the binary has {} bytes, which is over 8 MiB",
        binary.len()
    );
    let elf = ElfFile64::<Endianness>::parse(binary)?;
    let (endian, sections) = (elf.endian(), elf.elf_section_table());
    let (entries, strings) = sections
        .dynamic(endian, binary)?
        .context("the binary is not dynamic")?;
    let strings = sections.strings(endian, binary, strings)?;
    for entry in entries
        .iter()
        .filter(|entry| entry.tag32(endian) == Some(object::elf::DT_NEEDED))
    {
        let library = str::from_utf8(entry.string(endian, strings)?)?;
        ensure!(LIBRARIES.contains(&library), "the binary needs {library}");
    }

    let (mut needs, _) = sections
        .gnu_verneed(endian, binary)?
        .context("the binary names no symbol versions")?;
    while let Some((_, mut versions)) = needs.next()? {
        while let Some(version) = versions.next()? {
            let name = str::from_utf8(version.name(endian, strings)?)?;
            ensure!(
                is_old_enough(name),
                "the binary needs {name}, which Ubuntu 22.04 lacks: build it on an older system"
            );
        }
    }
    Ok(())
}

fn is_old_enough(version: &str) -> bool {
    let minor = |number: &str| {
        number
            .strip_prefix("2.")?
            .split('.')
            .next()?
            .parse::<u32>()
            .ok()
    };
    version
        .strip_prefix("GLIBC_")
        .is_none_or(|number| minor(number).is_some_and(|minor| minor <= OLDEST_GLIBC))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_newer_glibc_is_refused() {
        let versions = [
            "GLIBC_2.2.5",
            "GLIBC_2.35",
            "GCC_4.2.0",
            "GLIBC_2.36",
            "GLIBC_ABI_DT_RELR",
        ];
        assert_eq!(
            versions.map(is_old_enough),
            [true, true, true, false, false]
        );
    }

    #[test]
    fn a_binary_with_another_library_is_refused() {
        let error = check_portable(&fs::read("/bin/bash").unwrap()).unwrap_err();
        assert!(error.to_string().contains("needs lib"), "{error}");
    }
}
