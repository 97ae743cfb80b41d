//! Says on stderr what is being done: one changing line on a terminal, a line per step elsewhere.

use std::io::{self, IsTerminal, Write};

const ERASE_LINE: &str = "\r\x1b[K";

fn can_redraw() -> bool {
    io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|terminal| terminal != "dumb")
}

pub(super) fn show(step: &str) {
    let line = if can_redraw() {
        format!("{ERASE_LINE}{step}...")
    } else {
        format!("haloprobe: {step}\n")
    };
    // Progress that cannot be shown is no reason to stop.
    let _ = io::stderr().write_all(line.as_bytes());
}

pub(super) fn clear() {
    if can_redraw() {
        let _ = io::stderr().write_all(ERASE_LINE.as_bytes());
    }
}
