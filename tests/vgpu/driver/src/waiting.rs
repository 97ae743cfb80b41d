//! HIP spins while it waits, which takes a core from the interpreter. HSA defines the choice between
//! spinning and sleeping as a mere hint, and this changes that hint and nothing else.

use std::ffi::CString;
use std::sync::OnceLock;
use std::{fs, mem};

use crate::give_up;

const SLEEP: u32 = 0;

type Wait = unsafe extern "C" fn(u64, u32, i64, u64, u32) -> i64;

/// The runtime is loaded privately, so the loader would not find it as the next definition.
fn of_the_runtime() -> Option<Wait> {
    let maps = fs::read_to_string("/proc/self/maps").ok()?;
    let line = maps
        .lines()
        .find(|line| line.contains("/libhsa-runtime64"))?;
    let path = CString::new(&line[line.find('/')?..]).ok()?;
    // SAFETY: the library is already loaded, and this is the function's type.
    unsafe {
        let library = libc::dlopen(path.as_ptr(), libc::RTLD_NOW | libc::RTLD_NOLOAD);
        (!library.is_null())
            .then(|| mem::transmute(libc::dlsym(library, c"hsa_signal_wait_scacquire".as_ptr())))?
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_signal_wait_scacquire(
    signal: u64,
    condition: u32,
    value: i64,
    timeout: u64,
    _hint: u32,
) -> i64 {
    static REAL: OnceLock<Wait> = OnceLock::new();
    let real = REAL
        .get_or_init(|| of_the_runtime().unwrap_or_else(|| give_up("cannot find the HSA runtime")));
    // SAFETY: the caller keeps HSA's contract for this function.
    unsafe { real(signal, condition, value, timeout, SLEEP) }
}
