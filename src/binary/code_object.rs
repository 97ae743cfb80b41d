//! A bare code object: an ELF file for one target.

use object::LittleEndian as Le;
use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader};

use super::invalid;
use crate::{Error, Target};

pub(super) const MAGIC: &[u8] = b"\x7fELF";

const FLAGS_OFFSET: usize = 48;

/// The low byte of `e_flags`, and the processor that it means.
#[rustfmt::skip]
const PROCESSORS: &[(u32, &str)] = &[
    (0x2a, "gfx803"), (0x3c, "gfx805"), (0x2b, "gfx810"),
    (0x2c, "gfx900"), (0x2d, "gfx902"), (0x2e, "gfx904"), (0x2f, "gfx906"), (0x30, "gfx908"), (0x31, "gfx909"),
    (0x3f, "gfx90a"), (0x32, "gfx90c"), (0x40, "gfx940"), (0x4b, "gfx941"), (0x4c, "gfx942"), (0x4f, "gfx950"),
    (0x33, "gfx1010"), (0x34, "gfx1011"), (0x35, "gfx1012"), (0x42, "gfx1013"),
    (0x36, "gfx1030"), (0x37, "gfx1031"), (0x38, "gfx1032"), (0x39, "gfx1033"), (0x3e, "gfx1034"),
    (0x3d, "gfx1035"), (0x45, "gfx1036"),
    (0x41, "gfx1100"), (0x46, "gfx1101"), (0x47, "gfx1102"), (0x44, "gfx1103"),
    (0x43, "gfx1150"), (0x4a, "gfx1151"), (0x55, "gfx1152"), (0x58, "gfx1153"),
    (0x48, "gfx1200"), (0x4e, "gfx1201"), (0x49, "gfx1250"), (0x5a, "gfx1251"),
    (0x51, "gfx9-generic"), (0x5f, "gfx9-4-generic"), (0x52, "gfx10-1-generic"), (0x53, "gfx10-3-generic"),
    (0x54, "gfx11-generic"), (0x62, "gfx11-7-generic"), (0x59, "gfx12-generic"), (0x5b, "gfx12-5-generic"),
    (0x63, "gfx13-generic"),
];

pub(super) fn target(image: &[u8]) -> Result<Target, Error> {
    let header = check_whole(image).map_err(|reason| invalid(0, reason))?;
    let flags = header.e_flags(Le);
    let Some((_, processor)) = PROCESSORS
        .iter()
        .find(|(number, _)| *number == flags & 0xff)
    else {
        return Err(invalid(
            FLAGS_OFFSET,
            format!("processor number {:#x} is not known", flags & 0xff),
        ));
    };
    // Code object version 3 has a bit per feature. Later ones have two: unsupported, any, off, on.
    let feature = |old_bit: u32, shift: u32| match header.e_ident.abi_version {
        ..=1 => (flags & old_bit != 0).then_some(true),
        _ => [None, None, Some(false), Some(true)][(flags >> shift & 3) as usize],
    };
    Ok(Target::new(
        *processor,
        feature(0x200, 10),
        feature(0x100, 8),
    ))
}

/// Checks that it is for an AMD GPU, and that every table, segment and section lies inside it.
pub(super) fn check_whole(image: &[u8]) -> Result<&FileHeader64<Le>, String> {
    let broken =
        |error: object::Error| format!("the code object is cut short or corrupt ({error})");
    let header = FileHeader64::<Le>::parse(image).map_err(broken)?;
    if header.e_machine(Le) != elf::EM_AMDGPU {
        return Err("it is an ELF file, but not for an AMD GPU".to_owned());
    }
    for section in header.sections(Le, image).map_err(broken)?.iter() {
        section.data(Le, image).map_err(broken)?;
    }
    match header
        .program_headers(Le, image)
        .map_err(broken)?
        .iter()
        .all(|segment| segment.data(Le, image).is_ok())
    {
        true => Ok(header),
        false => Err("a segment of the code object runs past its end".to_owned()),
    }
}
