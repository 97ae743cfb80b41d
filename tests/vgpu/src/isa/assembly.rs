//! Splits the text of an instruction into its mnemonic, operands and modifiers.

use super::Problem;
use super::wave::{EXEC, M0, TTMP0, VCC};

const SIGN: u32 = 1 << 31;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operand {
    /// `null` or `off`: reads as zero and swallows writes.
    Absent,
    /// Its value as a 32-bit and as a 64-bit operand, which differ for floats.
    Constant {
        narrow: u32,
        wide: u64,
    },
    Scalar {
        first: usize,
        count: usize,
    },
    Vector {
        first: usize,
        count: usize,
    },
}

/// What `-x` and `|x|` do to the bits of a float source.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct SignChange {
    clear: u32,
    flip: u32,
}

impl SignChange {
    pub(super) fn apply(self, bits: u32) -> u32 {
        bits & !self.clear ^ self.flip
    }
}

/// A family takes the modifiers that it understands; any that are left stop the run.
#[derive(Debug)]
pub(super) struct Assembly<'a> {
    /// Without the `_e32` or `_e64` that names only the encoding.
    pub(super) mnemonic: &'a str,
    pub(super) operands: Vec<Operand>,
    signs: Vec<SignChange>,
    modifiers: Vec<&'a str>,
}

impl<'a> Assembly<'a> {
    pub(super) fn parse(text: &'a str) -> Self {
        let mut words = text.split([' ', '\t', ',']).filter(|word| !word.is_empty());
        let mnemonic = words.next().unwrap_or_default();
        let mut assembly = Self {
            mnemonic: mnemonic.trim_end_matches("_e32").trim_end_matches("_e64"),
            operands: Vec::new(),
            signs: Vec::new(),
            modifiers: Vec::new(),
        };
        for word in words {
            match signed_operand(word) {
                Some((operand, sign)) => {
                    assembly.operands.push(operand);
                    assembly.signs.push(sign);
                }
                None => assembly.modifiers.push(word),
            }
        }
        assembly
    }

    /// The operands, which must be exactly `N`.
    pub(super) fn operands<const N: usize>(&self) -> Result<[Operand; N], Problem> {
        self.operands
            .as_slice()
            .try_into()
            .map_err(|_| self.odd_operands())
    }

    /// The first operand, and the rest, which must be exactly `N`.
    pub(super) fn destination_and_sources<const N: usize>(
        &self,
    ) -> Result<(Operand, [Operand; N]), Problem> {
        let (to, sources) = self
            .operands
            .split_first()
            .ok_or_else(|| self.odd_operands())?;
        Ok((*to, sources.try_into().map_err(|_| self.odd_operands())?))
    }

    /// The first register and the count of an operand that must be vector registers.
    pub(super) fn vgprs(&self, operand: Operand) -> Result<(usize, usize), Problem> {
        match operand {
            Operand::Vector { first, count } => Ok((first, count)),
            _ => Err(self.odd_operands()),
        }
    }

    pub(super) fn odd_operands(&self) -> Problem {
        Problem::NotModelled(format!("these operands of {}", self.mnemonic))
    }

    /// The sign change of operand `index`.
    pub(super) fn take_sign(&mut self, index: usize) -> SignChange {
        self.signs
            .get_mut(index)
            .map(std::mem::take)
            .unwrap_or_default()
    }

    /// The number in a modifier such as `offset:16` or `lgkmcnt(0)`.
    pub(super) fn take_number(&mut self, name: &str) -> Option<i64> {
        let (index, value) = self
            .modifiers
            .iter()
            .enumerate()
            .find_map(|(index, modifier)| {
                let value = modifier.strip_prefix(name)?.strip_prefix([':', '('])?;
                Some((index, integer(value.trim_end_matches(')'))?))
            })?;
        self.modifiers.remove(index);
        Some(value)
    }

    /// Whether the modifiers are exactly these, which are then understood.
    pub(super) fn take_modifiers(&mut self, exactly: &[&str]) -> bool {
        let are_those = self.modifiers == exactly;
        self.modifiers.retain(|_| !are_those);
        are_those
    }

    /// Drops the modifiers that steer caches, which are not modelled.
    pub(super) fn ignore_cache_policy(&mut self) {
        self.modifiers.retain(|modifier| {
            !(matches!(*modifier, "glc" | "slc" | "dlc")
                || modifier.starts_with("scope:")
                || modifier.starts_with("th:"))
        });
    }

    pub(super) fn ignore_modifiers(&mut self) {
        self.modifiers.clear();
    }

    /// Fails if anything was written that no family gave a meaning to.
    pub(super) fn check_understood(&self) -> Result<(), Problem> {
        if let Some(modifier) = self.modifiers.first() {
            return Err(Problem::NotModelled(format!("the modifier {modifier}")));
        }
        match self.signs.iter().all(|sign| *sign == SignChange::default()) {
            true => Ok(()),
            false => Err(Problem::NotModelled("a sign modifier here".to_owned())),
        }
    }
}

fn signed_operand(word: &str) -> Option<(Operand, SignChange)> {
    if let Some(operand) = operand(word) {
        return Some((operand, SignChange::default()));
    }
    let (word, flip) = word
        .strip_prefix('-')
        .map_or((word, 0), |rest| (rest, SIGN));
    let bare = word.trim_matches('|');
    let clear = if bare == word { 0 } else { SIGN };
    Some((operand(bare)?, SignChange { clear, flip }))
}

fn operand(word: &str) -> Option<Operand> {
    let scalar = |first, count| Some(Operand::Scalar { first, count });
    match word {
        "null" | "off" => Some(Operand::Absent),
        "vcc" => scalar(VCC, 2),
        "vcc_lo" => scalar(VCC, 1),
        "vcc_hi" => scalar(VCC + 1, 1),
        "exec" => scalar(EXEC, 2),
        "exec_lo" => scalar(EXEC, 1),
        "exec_hi" => scalar(EXEC + 1, 1),
        "m0" => scalar(M0, 1),
        _ => {
            let registers = |prefix| word.strip_prefix(prefix).and_then(register_range);
            (registers("v").map(|(first, count)| Operand::Vector { first, count }))
                .or_else(|| registers("s").and_then(|(first, count)| scalar(first, count)))
                .or_else(|| {
                    registers("ttmp").and_then(|(first, count)| scalar(TTMP0 + first, count))
                })
                .or_else(|| constant(word))
        }
    }
}

/// `7` or `[4:7]`, as the first register and the count.
fn register_range(text: &str) -> Option<(usize, usize)> {
    let Some(range) = text.strip_prefix('[') else {
        return Some((text.parse().ok()?, 1));
    };
    let (first, last) = range.strip_suffix(']')?.split_once(':')?;
    let (first, last): (usize, usize) = (first.parse().ok()?, last.parse().ok()?);
    Some((first, last.checked_sub(first)? + 1))
}

fn constant(word: &str) -> Option<Operand> {
    if let Some(value) = integer(word) {
        return Some(Operand::Constant {
            narrow: value as u32,
            wide: value as u64,
        });
    }
    let value: f64 = word.parse().ok().filter(|_| word.contains('.'))?;
    Some(Operand::Constant {
        narrow: (value as f32).to_bits(),
        wide: value.to_bits(),
    })
}

fn integer(word: &str) -> Option<i64> {
    let (digits, sign) = word.strip_prefix('-').map_or((word, 1), |rest| (rest, -1));
    let magnitude = match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok()?,
        None => digits.parse().ok()?,
    };
    Some((magnitude as i64).wrapping_mul(sign))
}
