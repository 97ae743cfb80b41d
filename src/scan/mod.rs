//! Predicts whether the runtime will find GPU code in files, without loading or running any of them.
//!
//! An [`Inventory`] is what the files hold. A [`Question`] names the GPUs and the HIP version.
//! [`judge`] puts the two together, with no more I/O.

mod inventory;
pub(crate) mod judge;
mod kpack;
pub(crate) mod loadable;
pub(crate) mod names;
mod needed;
mod place;
mod preflight;
pub(crate) mod question;
mod sets;
pub(crate) mod side;
mod walk;

pub(crate) use self::inventory::{File, Inventory};
pub(crate) use self::judge::{Coverage, Judged, Weight};
pub(crate) use self::place::Place;
pub use self::preflight::{Preflight, preflight, preflight_process};
pub(crate) use self::question::Question;
