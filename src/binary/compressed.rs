//! A compressed offload bundle: a header, then one plain bundle under zlib or zstd.

use std::io::Read;

use super::{Reader, bundle, invalid};
use crate::Error;

pub(super) const MAGIC: &[u8] = b"CCOB";

/// Well above any real bundle, so that a lying header cannot exhaust memory.
const LARGEST_BUNDLE: u64 = 4 << 30;

pub(super) fn inflate(image: &[u8]) -> Result<Vec<u8>, Error> {
    let mut header = Reader::at(image, MAGIC.len() as u64);
    let (version, method) = (
        header.integer(2, "the header")?,
        header.integer(2, "the header")?,
    );
    let size_width = match version {
        2 => 4,
        3 => 8,
        1 => {
            return Err(invalid(
                4,
                "a compressed bundle of version 1 has no length, and crashes HIP",
            ));
        }
        _ => {
            return Err(invalid(
                4,
                format!("compressed bundles of version {version} are not known"),
            ));
        }
    };
    let total = header.integer(size_width, "the header")?;
    let inflated_size = header.integer(size_width, "the header")?;
    header.take(8, "the header")?;
    if inflated_size > LARGEST_BUNDLE {
        return Err(invalid(
            8,
            "the bundle claims to inflate to more than 4 GiB",
        ));
    }

    let start = header.offset;
    let payload = header.take(total.saturating_sub(start as u64), "the compressed bundle")?;
    let corrupt = |error| invalid(start, format!("the bundle does not inflate: {error}"));
    let decoder: Box<dyn Read> = match method {
        0 => Box::new(flate2::bufread::ZlibDecoder::new(payload)),
        1 => Box::new(zstd::Decoder::with_buffer(payload).map_err(corrupt)?),
        _ => {
            return Err(invalid(
                6,
                format!("compression method {method} is not known"),
            ));
        }
    };
    let mut plain = Vec::new();
    decoder
        .take(inflated_size + 1)
        .read_to_end(&mut plain)
        .map_err(corrupt)?;
    if plain.len() as u64 != inflated_size || !plain.starts_with(bundle::MAGIC) {
        return Err(invalid(
            start,
            "it does not inflate to the bundle that its header describes",
        ));
    }
    Ok(plain)
}
