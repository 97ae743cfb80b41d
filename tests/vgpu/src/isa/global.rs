//! Loads and stores of device memory, and how their bytes lie in registers.

use super::assembly::{Assembly, Operand};
use super::wave::Wave;
use super::{Flow, Translation, step};

/// How the bytes of one lane's access map to vector registers.
#[derive(Clone, Copy)]
pub(super) struct Transfer {
    pub(super) bytes: usize,
    signed: bool,
    /// For a `d16` access, the shift of the half of the register that it uses.
    half_shift: Option<u32>,
}

impl Transfer {
    /// From what follows `load_` or `store_` in a mnemonic.
    pub(super) fn named(name: &str) -> Option<Self> {
        let half_shift = name
            .contains("d16")
            .then(|| if name.contains("_hi") { 16 } else { 0 });
        let width = name
            .split('_')
            .find(|part| !matches!(*part, "d16" | "hi"))?;
        let bytes = match width {
            "b8" | "u8" | "i8" | "byte" | "ubyte" => 1,
            "b16" | "u16" | "i16" | "short" | "ushort" => 2,
            "b32" | "dword" => 4,
            "b64" | "dwordx2" => 8,
            "b96" | "dwordx3" => 12,
            "b128" | "dwordx4" => 16,
            _ => return None,
        };
        let plain = name
            .split('_')
            .filter(|part| !matches!(*part, "d16" | "hi"))
            .count()
            == 1;
        plain.then_some(Self {
            bytes,
            signed: width.starts_with('i'),
            half_shift,
        })
    }

    /// Puts loaded bytes into the registers from `first` on.
    pub(super) fn unpack(
        self,
        data: &[u8; 16],
        wave: &mut Wave,
        first: usize,
        half: usize,
        lane: usize,
    ) {
        let words = data
            .as_chunks()
            .0
            .iter()
            .map(|word| u32::from_le_bytes(*word));
        for (register, word) in wave.vgprs[half][first..]
            .iter_mut()
            .zip(words)
            .take(self.bytes.div_ceil(4))
        {
            let unused = 32 - 8 * self.bytes.min(4);
            let value = match self.signed {
                true => ((word << unused) as i32 >> unused) as u32,
                false => word << unused >> unused,
            };
            register[lane] = match self.half_shift {
                Some(shift) => register[lane] & !(0xffff << shift) | (value & 0xffff) << shift,
                None => value,
            };
        }
    }

    /// The bytes to store from the registers from `first` on.
    pub(super) fn pack(self, wave: &Wave, first: usize, half: usize, lane: usize) -> [u8; 16] {
        let mut data = [0; 16];
        let words = data.as_chunks_mut().0.iter_mut();
        for (word, register) in words
            .zip(&wave.vgprs[half][first..])
            .take(self.bytes.div_ceil(4))
        {
            *word = (register[lane] >> self.half_shift.unwrap_or(0)).to_le_bytes();
        }
        data
    }
}

pub(super) fn translate(assembly: &mut Assembly<'_>) -> Translation {
    match assembly.mnemonic.splitn(3, '_').collect::<Vec<_>>()[..] {
        ["s", "load", width] if width.starts_with(['b', 'd']) => scalar_load(assembly),
        // A flat address that points into LDS or scratch is unmapped here, and stops the run.
        ["global" | "flat", direction @ ("load" | "store"), width] => {
            match Transfer::named(width) {
                Some(transfer) => vector_access(assembly, direction == "load", transfer),
                None => Ok(None),
            }
        }
        _ => Ok(None),
    }
}

fn take_offset(assembly: &mut Assembly<'_>) -> u64 {
    assembly.ignore_cache_policy();
    assembly.take_number("offset").unwrap_or(0) as u64
}

fn scalar_load(assembly: &mut Assembly<'_>) -> Translation {
    let offset = take_offset(assembly);
    let [to @ Operand::Scalar { count, .. }, base, displacement] = assembly.operands()? else {
        return Err(assembly.odd_operands());
    };
    step(move |context| {
        let wave = &mut *context.wave;
        let address = wave
            .scalar64(base)
            .wrapping_add(wave.scalar64(displacement))
            .wrapping_add(offset);
        let mut data = [0; 64];
        context.memory.read(address & !3, &mut data[..4 * count])?;
        for (index, word) in data.as_chunks().0[..count].iter().enumerate() {
            wave.set_word(to, index, u32::from_le_bytes(*word));
        }
        Ok(Flow::Next)
    })
}

fn vector_access(assembly: &mut Assembly<'_>, load: bool, transfer: Transfer) -> Translation {
    let offset = take_offset(assembly);
    let (first, second, base) = match assembly.operands[..] {
        [first, second] => (first, second, Operand::Absent),
        [first, second, base] => (first, second, base),
        _ => return Err(assembly.odd_operands()),
    };
    let (data, address) = if load {
        (first, second)
    } else {
        (second, first)
    };
    let (register, _) = assembly.vgprs(data)?;
    step(move |context| {
        let wave = &mut *context.wave;
        let base = wave.scalar64(base).wrapping_add(offset);
        for half in wave.halves() {
            let addresses = wave.lanes64(address, half);
            for lane in wave.active_lanes(half) {
                let address = base.wrapping_add(addresses[lane]);
                if load {
                    let mut data = [0; 16];
                    context.memory.read(address, &mut data[..transfer.bytes])?;
                    transfer.unpack(&data, wave, register, half, lane);
                } else {
                    let data = transfer.pack(wave, register, half, lane);
                    context.memory.write(address, &data[..transfer.bytes])?;
                }
            }
        }
        Ok(Flow::Next)
    })
}
