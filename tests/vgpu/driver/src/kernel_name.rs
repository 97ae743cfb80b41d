//! Finds a kernel's name from the address of its descriptor.
//!
//! The loader copies a code object's segments whole, so its ELF header and dynamic symbols lie in
//! GPU memory before the descriptor.

use vgpu::isa::Memory;

use crate::memory::View;

const PT_DYNAMIC: u32 = 2;
const DT_HASH: u64 = 4;
const DT_STRTAB: u64 = 5;
const DT_SYMTAB: u64 = 6;
const PROGRAM_HEADER_BYTES: u64 = 56;
const SYMBOL_BYTES: u64 = 24;

/// `None` for ROCr's own kernels, which are bare code.
pub fn of(view: &mut View, descriptor: u64) -> Option<String> {
    let first_page = view.start_of(descriptor)? / 4096;
    let mut pages = (first_page..=descriptor / 4096)
        .rev()
        .map(|page| page * 4096);
    let base = pages.find(|&page| view.array(page) == Ok(*b"\x7fELF"))?;
    let mut image = Image { view, base };

    let (headers, count) = (image.wide(32)?, image.word(56)? & 0xffff);
    let mut each_header = (0..u64::from(count)).map(|index| headers + index * PROGRAM_HEADER_BYTES);
    let header = each_header.find(|&header| image.word(header) == Some(PT_DYNAMIC))?;
    let dynamic = image.wide(header + 16)?;
    let (hash, strings, symbols) = (
        image.tag(dynamic, DT_HASH)?,
        image.tag(dynamic, DT_STRTAB)?,
        image.tag(dynamic, DT_SYMTAB)?,
    );

    let mut each_symbol =
        (0..u64::from(image.word(hash + 4)?)).map(|index| symbols + index * SYMBOL_BYTES);
    let symbol = each_symbol.find(|&symbol| image.wide(symbol + 8) == Some(descriptor - base))?;
    let start = base + strings + u64::from(image.word(symbol)?);
    let letters =
        (start..).map_while(|address| image.view.array(address).ok().filter(|&[byte]| byte != 0));
    let name: String = letters.map(|[byte]| char::from(byte)).collect();
    name.strip_suffix(".kd").map(str::to_owned)
}

struct Image<'a> {
    view: &'a mut View,
    base: u64,
}

impl Image<'_> {
    fn word(&mut self, offset: u64) -> Option<u32> {
        self.view
            .array(self.base + offset)
            .ok()
            .map(u32::from_le_bytes)
    }

    fn wide(&mut self, offset: u64) -> Option<u64> {
        self.view
            .array(self.base + offset)
            .ok()
            .map(u64::from_le_bytes)
    }

    fn tag(&mut self, dynamic: u64, wanted: u64) -> Option<u64> {
        let entries = (dynamic..)
            .step_by(16)
            .map_while(|entry| Some((self.wide(entry)?, self.wide(entry + 8)?)));
        entries
            .take_while(|&(tag, _)| tag != 0)
            .find(|&(tag, _)| tag == wanted)
            .map(|(_, value)| value)
    }
}
