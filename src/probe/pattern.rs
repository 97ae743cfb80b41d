//! Values that depend on their address. A constant would pass on two pages that are really one.

use super::trouble::{Cause, Mismatch, Trouble};
use crate::runtime::Buffer;

/// This repeats kernels/memory.hip.
const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
/// The host reads this many words at a time, so its own use stays small on unified memory.
const CHUNK_WORDS: usize = 1 << 20;

#[derive(Clone, Copy)]
pub(super) struct Pattern {
    pub(super) key: u64,
}

impl Pattern {
    /// The pattern with every bit flipped.
    pub(super) fn inverse(self) -> Self {
        Self { key: !self.key }
    }

    fn word(self, index: u64) -> u64 {
        index.wrapping_mul(SPREAD) ^ self.key
    }

    /// Reads all of `buffer` back, and compares it on the CPU.
    pub(super) fn verify(self, case: &str, buffer: &Buffer) -> Result<(), Trouble> {
        let words = buffer.bytes() / 8;
        let mut room = vec![0u64; CHUNK_WORDS.min(words as usize)];
        let (mut first, mut wrong) = (None, 0);
        for start in (0..words).step_by(CHUNK_WORDS) {
            let chunk = &mut room[..CHUNK_WORDS.min((words - start) as usize)];
            buffer.read(8 * start, chunk)?;
            for (index, &actual) in (start..).zip(chunk.iter()) {
                if actual != self.word(index) {
                    first.get_or_insert((index, actual));
                    wrong += 1;
                }
            }
        }
        let Some((index, actual)) = first else {
            return Ok(());
        };
        Err(Trouble::from(Mismatch {
            case: case.to_owned(),
            cause: Cause::WrongValues,
            place: format!("byte {}", 8 * index),
            expected: format!("{:#018x}", self.word(index)).into(),
            actual: format!("{actual:#018x}").into(),
            wrong,
            checked: words,
        }))
    }
}
