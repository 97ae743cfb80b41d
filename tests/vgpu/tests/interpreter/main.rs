//! The interpreter alone, with no runtime: buffers are exact, so one stray byte stops a kernel.

mod budgets;
mod harness;
mod instructions;
mod planted_bugs;
mod shipped_kernels;
mod wmma;
