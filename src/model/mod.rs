//! What a GGUF model would need of a GPU's memory, from its header alone.

mod estimate;
mod gguf;

pub(crate) use self::estimate::Estimate;
pub(crate) use self::gguf::Model;
