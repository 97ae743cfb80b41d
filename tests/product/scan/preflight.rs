use std::process::Command;

use haloprobe::{Error, Preflight, Version, preflight, preflight_process};

use super::*;
use crate::workshop::Workshop;

#[test]
fn a_gfx906_library_on_a_gfx1030() {
    inside(
        || rig(Rocm::V6_3, "gfx1030", ""),
        &[],
        || {
            let workshop = Workshop::new();
            let path = workshop.library_for("libtorch_hip.so", "gfx906");
            let Err(Error::NoBinaryForGpu {
                library,
                device,
                bundled,
                ..
            }) = preflight(&path)
            else {
                panic!()
            };
            assert_eq!(
                (library, format!("{device} {bundled:?}")),
                (Some(path), "gfx1030 [gfx906]".to_owned())
            );
            preflight(workshop.library_for("libgood.so", "gfx1030")).unwrap();
            assert!(
                !std::fs::read_to_string("/proc/self/maps")
                    .unwrap()
                    .contains("libamdhip64")
            );
        },
    );
}

#[test]
fn the_running_process_is_judged_by_what_it_has_loaded() {
    inside(
        || rig(Rocm::V6_3, "gfx1030", ""),
        &[],
        || {
            let workshop = Workshop::new();
            let hip = Rocm::V6_3.libraries().join("libamdhip64.so.6");
            let path = workshop.library("libold.so", &[("gfx906", "")], &[hip.to_str().unwrap()]);
            preflight_process().unwrap();
            // SAFETY: its initialiser only registers its code with HIP.
            std::mem::forget(unsafe { libloading::Library::new(&path) }.unwrap());
            assert!(
                matches!(preflight_process(), Err(Error::NoBinaryForGpu { library, .. }) if library == path.canonicalize().ok())
            );
        },
    );
}

#[test]
fn what_was_not_judged_is_never_ok() {
    inside(
        || rig(Rocm::V6_3, "", ""),
        &[],
        || {
            let workshop = Workshop::new();
            let path = workshop.library_for("libx.so", "gfx11-generic");
            assert!(matches!(preflight(&path), Err(Error::NoGpu { .. })));

            let gate = |version| {
                Preflight::new()
                    .target("gfx1151".parse().unwrap())
                    .hip_version(version)
            };
            gate(Version::new(6, 4)).check(&path).unwrap();
            assert!(
                gate(Version::new(6, 3))
                    .check(&path)
                    .unwrap_err()
                    .to_string()
                    .contains("HIP 6.3 is too old for generic code")
            );
            assert!(matches!(
                gate(Version::new(6, 4)).check(workshop.path("absent")),
                Err(Error::Unreadable { offset: None, .. })
            ));
            workshop.write("cut.so", &std::fs::read(&path).unwrap()[..9000]);
            assert!(matches!(
                gate(Version::new(6, 4)).check(workshop.root()),
                Err(Error::Unreadable {
                    offset: Some(_),
                    ..
                })
            ));
        },
    );
}

#[test]
fn the_gate_example_runs() {
    let workshop = Workshop::new();
    let library = std::fs::read(workshop.library_for("libx.so", "gfx1201")).unwrap();
    let wheel = workshop.wheel("x.whl", &[("x/libx.so", &library)]);
    let gate = |targets: &[&str]| {
        Command::new(Path::new(HALOPROBE).with_file_name("examples/gate"))
            .arg(&wheel)
            .args(targets)
            .output()
            .unwrap()
    };
    assert!(gate(&["gfx1201"]).status.success());
    let refused = gate(&["gfx1201", "gfx1151"]);
    assert!(
        !refused.status.success()
            && String::from_utf8_lossy(&refused.stderr)
                .contains("x.whl!x/libx.so has no code that gfx1151 can load")
    );
}
