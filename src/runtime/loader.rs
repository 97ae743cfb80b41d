//! Loads the runtime's libraries, and finds out which files the dynamic loader really chose.

use std::collections::HashSet;
use std::error::Error as _;
use std::ffi::{OsStr, c_void};
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
use object::elf::{DT_NEEDED, DT_RPATH, DT_RUNPATH, FileHeader64};
use object::read::elf::{Dyn, FileHeader, ProgramHeader};
use object::{LittleEndian as Le, ReadCache, ReadRef};

use super::hip::Hip;
use super::hsa::Hsa;
use super::search::{self, Location};
use crate::Error;

/// The library stays mapped after its last handle is gone.
const RTLD_NODELETE: i32 = 0x1000;

pub(super) fn hip_and_hsa(location: &Location) -> Result<(Hip, Hsa), Error> {
    let hip = open(&location.hip, location)?;
    // A look-up in HIP also searches what HIP is linked to, so this finds the HSA that it will call.
    let bound = file_defining(&hip, "hsa_init");
    let hip = Hip::new(hip, real_path(&location.hip))?;
    let path = bound
        .or_else(|| location.sibling(search::HSA))
        .ok_or_else(|| Error::LibraryNotFound {
            library: search::HSA,
            searched: vec![location.hip.clone(), location.folder().to_owned()],
        })?;
    Ok((hip, Hsa::new(open(&path, location)?, real_path(&path))?))
}

pub(super) fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// Loads a library of the runtime at `location`.
pub(super) fn open(path: &Path, location: &Location) -> Result<Library, Error> {
    open_with_siblings(path, !location.on_loader_path, &mut HashSet::new())
}

/// A library with no search path of its own relies on its launcher to put its folder on the
/// loader's path. Loading its neighbours first has the same effect.
fn open_with_siblings(
    path: &Path,
    as_launcher: bool,
    opened: &mut HashSet<PathBuf>,
) -> Result<Library, Error> {
    let refuse = |reason: String| Error::LibraryUnusable {
        path: path.to_owned(),
        reason,
    };
    let file = File::open(path).map_err(|error| refuse(error.to_string()))?;
    let needs = Needs::read(&ReadCache::new(file)).map_err(refuse)?;
    if as_launcher && !needs.has_search_path {
        for sibling in needs.libraries.iter().map(|name| path.with_file_name(name)) {
            if sibling.is_file() && opened.insert(sibling.clone()) {
                open_with_siblings(&sibling, true, opened)?;
            }
        }
    }
    // SAFETY: loading runs the library's initialisers, which is what the caller asks for. With
    // RTLD_NODELETE its finalisers never run while its threads do.
    unsafe { Library::open(Some(path), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE) }
        .map_err(|error| unusable(path, &error))
}

pub(super) fn unusable(path: &Path, error: &libloading::Error) -> Error {
    let reason = error
        .source()
        .map_or_else(|| error.to_string(), ToString::to_string);
    Error::LibraryUnusable {
        path: path.to_owned(),
        reason,
    }
}

#[derive(Default)]
struct Needs {
    libraries: Vec<PathBuf>,
    has_search_path: bool,
}

impl Needs {
    /// Also refuses a file that is cut short, on which the loader would raise SIGBUS.
    fn read<'a>(file: impl ReadRef<'a>) -> Result<Self, String> {
        let header =
            FileHeader64::<Le>::parse(file).map_err(|_| "it is not a 64-bit ELF library")?;
        let length = file.len().unwrap_or(0);
        let is_inside = |(offset, size): (u64, u64)| offset.saturating_add(size) <= length;
        if !header.program_headers(Le, file).is_ok_and(|segments| {
            segments
                .iter()
                .all(|segment| is_inside(segment.file_range(Le)))
        }) {
            return Err("the file is cut short".to_owned());
        }
        // The loader needs no section table, so a library without one is still worth loading.
        Ok(Self::from_sections(header, file).unwrap_or_default())
    }

    fn from_sections<'a>(header: &FileHeader64<Le>, file: impl ReadRef<'a>) -> Option<Self> {
        let sections = header.sections(Le, file).ok()?;
        let (entries, strings) = sections.dynamic(Le, file).ok()??;
        let strings = sections.strings(Le, file, strings).ok()?;
        let needed = entries
            .iter()
            .filter(|entry| entry.tag32(Le) == Some(DT_NEEDED));
        Some(Self {
            libraries: needed
                .filter_map(|entry| {
                    Some(OsStr::from_bytes(strings.get(entry.val32(Le)?).ok()?).into())
                })
                .collect(),
            has_search_path: entries
                .iter()
                .any(|entry| matches!(entry.tag32(Le), Some(DT_RPATH | DT_RUNPATH))),
        })
    }
}

/// The file that is mapped where `symbol` lies.
fn file_defining(library: &Library, symbol: &str) -> Option<PathBuf> {
    // SAFETY: only the address is used.
    let address = *unsafe { library.get::<*const c_void>(symbol) }.ok()? as usize;
    fs::read("/proc/self/maps")
        .ok()?
        .split(|&byte| byte == b'\n')
        .find_map(|line| {
            let range = str::from_utf8(line.split(|&byte| byte == b' ').next()?).ok()?;
            let (start, end) = range.split_once('-')?;
            let range =
                usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?;
            let path = &line[line.iter().position(|&byte| byte == b'/')?..];
            range
                .contains(&address)
                .then(|| OsStr::from_bytes(path).into())
        })
}
