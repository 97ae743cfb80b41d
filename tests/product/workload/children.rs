//! Nothing that a workload starts outlasts it.

use std::process::Stdio;
use std::thread;
use std::time::{Duration, Instant};

use super::*;

/// It makes a temporary file, starts a child in a session of its own, records both, and then `ends`.
fn untidy_python(workshop: &Workshop, ends: &str) -> PathBuf {
    let root = workshop.root().display();
    fs::create_dir(workshop.path("tmp")).unwrap();
    let body = format!(
        "mktemp\nsetsid sleep 600 &\necho $$ $! > {root}/started\nmv {root}/started {root}/pids\n{ends}"
    );
    script(workshop, "python", &body)
}

#[track_caller]
fn eventually(is_so: impl Fn() -> bool) {
    let began = Instant::now();
    while !is_so() {
        assert!(
            began.elapsed() < Duration::from_secs(60),
            "it never happened"
        );
        thread::sleep(Duration::from_millis(20));
    }
}

fn is_tidy(workshop: &Workshop) -> bool {
    let is_running = |pid: &str| {
        fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
    };
    let pids = fs::read_to_string(workshop.path("pids")).unwrap();
    !pids.split_whitespace().any(is_running)
        && fs::read_dir(workshop.path("tmp")).unwrap().count() == 0
}

#[test]
fn a_hanging_interpreter_is_a_finding_and_leaves_nothing() {
    for hang in ["exec sleep 600", "exec yes"] {
        let (workshop, rig) = (Workshop::new(), card());
        let python = untidy_python(&workshop, hang);
        let report =
            Report::of(torch(&rig, &python, "--timeout 6").env("TMPDIR", workshop.path("tmp")));
        report.assert_stopped_by("torch.gpu", "hung while starting");
        assert!(is_tidy(&workshop));
    }
}

#[test]
fn a_child_that_keeps_the_pipe_open_holds_nothing_up() {
    let (workshop, rig) = (Workshop::new(), card());
    let python = untidy_python(&workshop, "exit 3");
    let report = Report::of(torch(&rig, &python, "").env("TMPDIR", workshop.path("tmp")));
    report.assert_stopped_by("torch.gpu", "exited with status 3");
    assert!(is_tidy(&workshop));
}

#[test]
fn killing_haloprobe_ends_them_all() {
    let (workshop, rig) = (Workshop::new(), card());
    let python = untidy_python(&workshop, "exec sleep 600");
    let mut command = torch(&rig, &python, "");
    let mut haloprobe = command
        .env("TMPDIR", workshop.path("tmp"))
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    eventually(|| workshop.path("pids").exists());
    assert!(!is_tidy(&workshop));
    haloprobe.kill().unwrap();
    haloprobe.wait().unwrap();
    eventually(|| is_tidy(&workshop));
}
