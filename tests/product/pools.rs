//! `haloprobe memory`: the usable figure, and how to raise it.

use serde_json::json;
use vgpu::Rocm;

use crate::support::*;
use crate::sysroot::*;

pub fn memory(machine: &Sysroot, options: &str) -> Report {
    Report::of(&mut machine.command(&format!("memory {options}")))
}

#[test]
fn one_pool_is_usable_and_the_others_are_never_added() {
    let usable = |machine: Sysroot| {
        let report = memory(&machine, "");
        json!([
            report.json["memory"]["usable_bytes"],
            report.json["memory"]["limited_by"],
            report.json["verdict"]
        ])
    };
    assert_eq!(
        usable(Sysroot::strix_halo()),
        json!([125 * GIB / 2, "ttm", "pass"])
    );
    assert_eq!(
        usable(Sysroot::card_and_igpu()),
        json!([16_695_296_u64 << 10, "vram", "pass"])
    );
    assert_eq!(usable(Sysroot::bare()), json!([null, null, "inconclusive"]));
}

#[test]
fn the_runtime_is_asked_too() {
    let report = run(&rig(Rocm::V6_3, "gfx1201", ""), "memory --timeout 300");
    report.assert_verdict("pass", 0);
    assert_eq!(
        report.json["memory"]["runtime_bytes"],
        report.json["memory"]["usable_bytes"]
    );
}

#[test]
fn a_wanted_size_gets_amd_ttm_first_and_leaves_room_for_the_host() {
    let strix = Sysroot::strix_halo();
    memory(&strix, "--want 60").assert_verdict("pass", 0);
    let fix = |machine: &Sysroot, size: &str| {
        let report = memory(machine, &format!("--want {size}"));
        report.assert_verdict("warn", 0);
        report.finding("memory.fit")["fix"].clone()
    };
    let raise = fix(&strix, "100GiB");
    assert_eq!(
        [&raise["commands"][0], &raise["undo"][0]],
        ["amd-ttm --set 100", "amd-ttm --clear"]
    );
    assert_says(&raise["commands"][1], "=ttm.pages_limit=26214400");
    assert_says(&fix(&strix, "124")["summary"], "at most 117 GiB");
    assert_eq!(fix(&Sysroot::rx_9070_xt(), "20")["commands"], json!([]));
    assert_says(
        &fix(&strix.with("sys/module/amdttm/refcnt", 1), "100")["commands"][1],
        "amdttm.pages_limit=",
    );
}
