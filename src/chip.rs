//! The chips that haloprobe has kernels for.
//!
//! To add one, add a row and run `cargo xtask kernels`. The build script and xtask include this
//! file too, so it depends on nothing.

pub(crate) struct Chip {
    /// LLVM's name for it.
    pub(crate) target: &'static str,
    /// The last-level cache, which a bandwidth measurement has to dwarf.
    pub(crate) cache_mib: u64,
}

pub(crate) const CHIPS: &[Chip] = &[
    Chip {
        target: "gfx1151",
        cache_mib: 32,
    },
    Chip {
        target: "gfx1201",
        cache_mib: 64,
    },
];
