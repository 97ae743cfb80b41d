//! Runs every shell example in the README and the docs, on a healthy virtual machine.
//!
//! Commands that would change the system, and the user's own programs, are stand-ins. The `cargo`
//! lines are xtask's to test.

use std::collections::BTreeSet;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs};

use vgpu::{Rig, Rocm, Vulkan, tools};

use crate::model::{F16, model};
use crate::support::*;
use crate::workload::script;
use crate::workshop::Workshop;

const FAILURE: &str = "HIP error: invalid device function";

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(tools::workspace().join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    docs.filter(|path| path.extension().is_some_and(|end| end == "md"))
        .chain([tools::workspace().join("README.md")])
        .collect()
}

fn examples(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let blocks = text
        .split("```sh\n")
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap());
    let commands = blocks
        .flat_map(str::lines)
        .map(|line| line.split(" # ").next().unwrap().trim());
    commands
        .filter(|command| !command.is_empty() && !command.starts_with("cargo "))
        .map(str::to_owned)
        .collect()
}

/// A home folder with every file that an example names.
fn home(target: &str, rocm: Rocm) -> Workshop {
    let home = Workshop::new();
    let library = fs::read(home.library_for("libtorch_hip.so", "gfx1151,gfx1201")).unwrap();
    home.wheel(
        "dist/example-1-py3-none-any.whl",
        &[("example/kernels.so", &library)],
    );
    home.write("model.gguf", model("llama", 2, F16));
    home.write("error.log", FAILURE);
    for entry in fs::read_dir(rocm.libraries()).unwrap().flatten() {
        // HIP 7.14's wheel has a rocFFT with no code for these GPUs.
        let name = entry.file_name().into_string().unwrap();
        if !name.contains("fft") {
            symlink(entry.path(), home.path(&format!("venv/lib/{name}"))).unwrap();
        }
    }
    symlink(HALOPROBE, home.path("bin/haloprobe")).unwrap();
    script(&home, "bin/python", &format!("echo '{FAILURE}'"));
    script(&home, "venv/bin/python", "exit 1");
    for name in ["sudo", "amd-ttm"] {
        script(&home, &format!("bin/{name}"), "");
    }
    for build in ["build-hip", "build-vulkan"] {
        crate::workload::llama::canned(&home, build, ("ROCm0", target), "cat");
    }
    home
}

fn run_examples(target: &str, rocm: Rocm, is_its_page: fn(&Path) -> bool) {
    let mut machine = machine(target, "");
    // So little that no benchmark takes long.
    (machine.vulkan, machine.available_mib) = (Vulkan::Gpu, Some(1400));
    let (rig, home) = (Rig::new(machine, rocm).unwrap(), home(target, rocm));
    let mut seen = BTreeSet::new();
    let lines = pages()
        .into_iter()
        .filter(|page| is_its_page(page))
        .flat_map(|page| examples(&page));
    for line in lines.filter(|line| seen.insert(line.clone())) {
        let mut shell = command(&rig, "bash");
        shell
            .args(["-c", &line])
            .env("HOME", home.root())
            .env("USER", "someone")
            .current_dir(home.root());
        let output = shell
            .env(
                "PATH",
                format!(
                    "{}:{}",
                    home.path("bin").display(),
                    env::var("PATH").unwrap()
                ),
            )
            .output()
            .unwrap();
        // The log shows a failure, and the stand-in for Python has no torch.
        let is_meant_to_fail =
            line.contains("workload torch") || line.contains("explain") && !line.contains("dmesg");
        assert_eq!(
            output.status.code(),
            Some(is_meant_to_fail.into()),
            "{line}\n{}{}",
            stdout(&output),
            String::from_utf8_lossy(&output.stderr)
        );
    }
    assert!(seen.len() >= 5, "{seen:?}");
}

#[test]
fn the_examples_run_on_an_rx_9070_xt() {
    run_examples("gfx1201", Rocm::V6_3, |page| {
        !page.ends_with("strix-halo.md")
    });
}

#[test]
#[ignore = "needs `cargo xtask test --all`"]
fn the_guide_for_strix_halo_runs_on_one() {
    run_examples("gfx1151", Rocm::V7_14, |page| {
        page.ends_with("strix-halo.md")
    });
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| -> String {
        let words = heading
            .trim_start_matches(['#', ' '])
            .to_lowercase()
            .replace(' ', "-");
        words
            .chars()
            .filter(|letter| letter.is_alphanumeric() || *letter == '-')
            .collect()
    };
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        for link in text
            .split("](")
            .skip(1)
            .map(|rest| rest.split(')').next().unwrap())
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                page.clone()
            } else {
                page.with_file_name(file)
            };
            let there = fs::read_to_string(&target)
                .unwrap_or_else(|_| panic!("{} links to {link}", page.display()));
            let mut headings = there
                .lines()
                .filter(|line| line.starts_with('#'))
                .map(anchor);
            assert!(
                heading.is_empty() || headings.any(|found| found == heading),
                "{} links to {link}",
                page.display()
            );
        }
    }
}
