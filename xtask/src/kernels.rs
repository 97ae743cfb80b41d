//! Rebuilds the committed code objects.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use tempfile::TempDir;
use vgpu::tools;

use crate::process::run;
use crate::setup;

#[path = "../../kernels/manifest.rs"]
mod manifest;

pub fn build(check: bool) -> Result<()> {
    setup::clang()?;
    let (kernels, scratch) = (tools::workspace().join("kernels"), TempDir::new()?);
    for target in manifest::targets() {
        let (built, committed) = (
            scratch.path().join(target),
            kernels.join(manifest::code_object(target)),
        );
        let options = [
            "--no-default-config",
            "@flags.txt",
            &format!("--offload-arch={target}"),
            "kernels.hip",
            "-o",
        ];
        run(Command::new(tools::clang()?)
            .current_dir(&kernels)
            .args(options)
            .arg(&built))?;
        let bytes = fs::read(built)?;
        if check {
            let same = fs::read(&committed).is_ok_and(|committed| committed == bytes);
            ensure!(
                same,
                "{} is not what its source builds: run `cargo xtask kernels`",
                committed.display()
            );
        } else {
            fs::write(committed, bytes)?;
        }
    }
    match check {
        true => manifest::verify(&kernels)?,
        false => fs::write(manifest::path(&kernels), manifest::compute(&kernels)?)?,
    }
    eprintln!("The code objects match their source.");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn built_folder() -> TempDir {
        let folder = TempDir::new().unwrap();
        fs::create_dir(folder.path().join("prebuilt")).unwrap();
        for name in manifest::targets()
            .map(manifest::code_object)
            .chain(["a.hip".into(), "flags.txt".into()])
        {
            fs::write(folder.path().join(name), "as built").unwrap();
        }
        fs::write(
            manifest::path(folder.path()),
            manifest::compute(folder.path()).unwrap(),
        )
        .unwrap();
        manifest::verify(folder.path()).unwrap();
        folder
    }

    #[test]
    fn a_changed_or_new_file_makes_the_code_objects_stale() {
        for name in ["a.hip", "flags.txt", "new.h", "prebuilt/gfx1151.hsaco"] {
            let folder = built_folder();
            fs::write(folder.path().join(name), "edited").unwrap();
            let error = manifest::verify(folder.path()).unwrap_err();
            assert_eq!(
                error.to_string(),
                format!("changed since the last build: {name}")
            );
        }
    }

    #[test]
    fn a_removed_file_makes_them_stale() {
        for name in ["a.hip", "prebuilt/gfx1201.hsaco"] {
            let folder = built_folder();
            fs::remove_file(folder.path().join(name)).unwrap();
            assert!(
                manifest::verify(folder.path())
                    .unwrap_err()
                    .to_string()
                    .contains(name)
            );
        }
    }
}
