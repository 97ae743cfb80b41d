//! The files that are mapped into this process.

use std::ffi::OsStr;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::{fs, io};

pub(crate) const PATH: &str = "/proc/self/maps";

pub(crate) struct Mapping {
    pub(crate) addresses: Range<usize>,
    pub(crate) is_code: bool,
    pub(crate) path: PathBuf,
}

pub(crate) fn read() -> io::Result<Vec<Mapping>> {
    Ok(fs::read(PATH)?
        .split(|&byte| byte == b'\n')
        .filter_map(mapping)
        .collect())
}

fn mapping(line: &[u8]) -> Option<Mapping> {
    let (fields, path) = line.split_at(line.iter().position(|&byte| byte == b'/')?);
    let mut fields = str::from_utf8(fields).ok()?.split(' ');
    let (start, end) = fields.next()?.split_once('-')?;
    Some(Mapping {
        addresses: usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?,
        is_code: fields.next()?.contains('x'),
        path: OsStr::from_bytes(path).into(),
    })
}
