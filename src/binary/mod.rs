//! The containers of GPU code: bytes in, targets out. Every read is checked.

mod bundle;
mod code_object;
mod compressed;
#[cfg(test)]
mod tests;

use crate::{Error, Target};

/// The targets in an image that `hipModuleLoadData` would take, once it is known to be whole.
///
/// That function is given no length, and crashes on most truncated images.
pub(crate) fn module_targets(image: &[u8]) -> Result<Vec<Target>, Error> {
    if image.starts_with(code_object::MAGIC) {
        Ok(vec![code_object::target(image)?])
    } else if image.starts_with(bundle::MAGIC) {
        bundle::targets(image)
    } else if image.starts_with(compressed::MAGIC) {
        bundle::targets(&compressed::inflate(image)?)
    } else {
        Err(invalid(
            0,
            "it is neither a code object nor an offload bundle",
        ))
    }
}

fn invalid(offset: usize, reason: impl Into<String>) -> Error {
    Error::InvalidCode {
        offset: offset as u64,
        reason: reason.into(),
    }
}

/// Reads little-endian fields, and says where the bytes ran out.
struct Reader<'a> {
    bytes: &'a [u8],
    offset: usize,
}

impl<'a> Reader<'a> {
    fn at(bytes: &'a [u8], offset: u64) -> Self {
        Self {
            bytes,
            offset: usize::try_from(offset).unwrap_or(usize::MAX),
        }
    }

    fn take(&mut self, length: u64, what: &str) -> Result<&'a [u8], Error> {
        let rest = self.bytes.get(self.offset..);
        let taken = rest.and_then(|rest| rest.get(..usize::try_from(length).ok()?));
        let taken =
            taken.ok_or_else(|| invalid(self.offset, format!("{what} runs past the end")))?;
        self.offset += taken.len();
        Ok(taken)
    }

    fn integer(&mut self, width: u64, what: &str) -> Result<u64, Error> {
        Ok(self
            .take(width, what)?
            .iter()
            .rev()
            .fold(0, |value, &byte| value << 8 | u64::from(byte)))
    }
}
