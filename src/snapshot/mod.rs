//! Snapshots: a report with the machine's facts, saved so that it can be judged and compared later.

pub(crate) mod diff;
pub(crate) mod file;
pub(crate) mod privacy;
