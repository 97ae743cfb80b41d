//! Scalar arithmetic.

use super::assembly::Assembly;
use super::wave::EXEC;
use super::{Translation, register_step};

/// A result, and the new SCC if the instruction sets it.
type Outcome<T> = (T, Option<bool>);

pub(super) fn translate(assembly: &mut Assembly<'_>) -> Translation {
    let asm = &*assembly;
    match asm.mnemonic {
        "s_mov_b32" => op32(asm, |[a], _| (a, None)),
        "s_mov_b64" => op64(asm, |[a], _| (a, None)),
        "s_movk_i32" => op32(asm, |[k], _| (short(k), None)),
        "s_cselect_b32" => op32(asm, |[a, b], scc| (if scc { a } else { b }, None)),
        "s_cselect_b64" => op64(asm, |[a, b], scc| (if scc { a } else { b }, None)),

        "s_add_u32" | "s_add_co_u32" => op32(asm, |[a, b], _| flagged(a.overflowing_add(b))),
        "s_sub_u32" | "s_sub_co_u32" => op32(asm, |[a, b], _| flagged(a.overflowing_sub(b))),
        "s_addc_u32" | "s_add_co_ci_u32" => {
            op32(asm, |[a, b], scc| flagged(a.carrying_add(b, scc)))
        }
        "s_subb_u32" | "s_sub_co_ci_u32" => {
            op32(asm, |[a, b], scc| flagged(a.borrowing_sub(b, scc)))
        }
        "s_add_i32" | "s_add_co_i32" => op32(asm, |[a, b], _| signed(i32::overflowing_add, a, b)),
        "s_sub_i32" | "s_sub_co_i32" => op32(asm, |[a, b], _| signed(i32::overflowing_sub, a, b)),
        "s_addk_i32" | "s_addk_co_i32" => in_place(asm, |a, k| signed(i32::overflowing_add, a, k)),
        "s_mulk_i32" => in_place(asm, |a, k| (a.wrapping_mul(k), None)),
        "s_add_nc_u64" => op64(asm, |[a, b], _| (a.wrapping_add(b), None)),
        "s_sub_nc_u64" => op64(asm, |[a, b], _| (a.wrapping_sub(b), None)),
        "s_mul_i32" => op32(asm, |[a, b], _| (a.wrapping_mul(b), None)),
        "s_mul_hi_u32" => op32(asm, |[a, b], _| (a.carrying_mul(b, 0).1, None)),
        "s_mul_u64" => op64(asm, |[a, b], _| (a.wrapping_mul(b), None)),
        "s_min_u32" => op32(asm, |[a, b], _| (a.min(b), Some(a < b))),
        "s_max_u32" => op32(asm, |[a, b], _| (a.max(b), Some(a >= b))),

        "s_not_b32" => op32(asm, |[a], _| tested(!a)),
        "s_and_b32" => op32(asm, |[a, b], _| tested(a & b)),
        "s_and_b64" => op64(asm, |[a, b], _| tested(a & b)),
        "s_or_b32" => op32(asm, |[a, b], _| tested(a | b)),
        "s_or_b64" => op64(asm, |[a, b], _| tested(a | b)),
        "s_xor_b32" => op32(asm, |[a, b], _| tested(a ^ b)),
        "s_xor_b64" => op64(asm, |[a, b], _| tested(a ^ b)),
        "s_and_not1_b32" | "s_andn2_b32" => op32(asm, |[a, b], _| tested(a & !b)),
        "s_and_not1_b64" | "s_andn2_b64" => op64(asm, |[a, b], _| tested(a & !b)),
        "s_or_not1_b32" | "s_orn2_b32" => op32(asm, |[a, b], _| tested(a | !b)),
        "s_lshl_b32" => op32(asm, |[a, b], _| tested(a.wrapping_shl(b))),
        "s_lshl_b64" => op64(asm, |[a, b], _| tested(a.wrapping_shl(b as u32))),
        "s_lshr_b32" => op32(asm, |[a, b], _| tested(a.wrapping_shr(b))),
        "s_lshr_b64" => op64(asm, |[a, b], _| tested(a.wrapping_shr(b as u32))),
        "s_ashr_i32" => op32(asm, |[a, b], _| tested((a as i32).wrapping_shr(b) as u32)),
        "s_bcnt1_i32_b32" => op32(asm, |[a], _| tested(a.count_ones())),
        "s_ctz_i32_b32" | "s_ff1_i32_b32" => op32(asm, |[a], _| {
            (if a == 0 { u32::MAX } else { a.trailing_zeros() }, None)
        }),

        "s_and_saveexec_b32" => save_exec(asm, 1, |mask, exec| mask & exec),
        "s_and_saveexec_b64" => save_exec(asm, 2, |mask, exec| mask & exec),
        "s_or_saveexec_b32" => save_exec(asm, 1, |mask, exec| mask | exec),
        "s_and_not1_saveexec_b32" | "s_andn2_saveexec_b32" => {
            save_exec(asm, 1, |mask, exec| mask & !exec)
        }
        _ => Ok(None),
    }
}

/// A 16-bit immediate, sign-extended.
fn short(k: u32) -> u32 {
    k as i16 as u32
}

fn flagged((value, flag): (u32, bool)) -> Outcome<u32> {
    (value, Some(flag))
}

fn tested<T: Default + PartialEq>(value: T) -> Outcome<T> {
    let nonzero = value != T::default();
    (value, Some(nonzero))
}

fn signed(operation: fn(i32, i32) -> (i32, bool), a: u32, b: u32) -> Outcome<u32> {
    let (value, overflow) = operation(a as i32, b as i32);
    (value as u32, Some(overflow))
}

fn op32<const N: usize>(
    assembly: &Assembly<'_>,
    compute: fn([u32; N], bool) -> Outcome<u32>,
) -> Translation {
    let (to, sources) = assembly.destination_and_sources::<N>()?;
    register_step(move |wave| {
        let (value, scc) = compute(sources.map(|source| wave.word(source, 0)), wave.scc);
        wave.set_word(to, 0, value);
        wave.scc = scc.unwrap_or(wave.scc);
    })
}

fn op64<const N: usize>(
    assembly: &Assembly<'_>,
    compute: fn([u64; N], bool) -> Outcome<u64>,
) -> Translation {
    let (to, sources) = assembly.destination_and_sources::<N>()?;
    register_step(move |wave| {
        let (value, scc) = compute(sources.map(|source| wave.scalar64(source)), wave.scc);
        wave.set_scalar64(to, value);
        wave.scc = scc.unwrap_or(wave.scc);
    })
}

/// The destination is also the first source, and the second is a 16-bit immediate.
fn in_place(assembly: &Assembly<'_>, compute: fn(u32, u32) -> Outcome<u32>) -> Translation {
    let [to, immediate] = assembly.operands()?;
    register_step(move |wave| {
        let (value, scc) = compute(wave.word(to, 0), short(wave.word(immediate, 0)));
        wave.set_word(to, 0, value);
        wave.scc = scc.unwrap_or(wave.scc);
    })
}

fn save_exec(assembly: &Assembly<'_>, words: usize, compute: fn(u32, u32) -> u32) -> Translation {
    let [saved, mask] = assembly.operands()?;
    register_step(move |wave| {
        wave.scc = false;
        for word in 0..words {
            let old = wave.exec(word);
            let new = compute(wave.word(mask, word), old);
            wave.set_word(saved, word, old);
            wave.sgprs[EXEC + word] = new;
            wave.scc |= new != 0;
        }
    })
}
