//! The 16 × 16 × 16 matrix instructions with FP32 sums, for waves of 32.

use std::array;

use super::assembly::{Assembly, Operand};
use super::rounding::{self, Factor};
use super::wave::{LANES, Lanes, Wave};
use super::{Flow, Generation, Problem, Translation, step};

const TILE: usize = 16;

/// A row of A or a column of B.
type Line = [Factor; TILE];

pub(super) fn translate(assembly: &mut Assembly<'_>, generation: Generation) -> Translation {
    let factor = match assembly.mnemonic {
        "v_wmma_f32_16x16x16_f16" => Factor::fp16,
        "v_wmma_f32_16x16x16_bf16" => Factor::bf16,
        _ => return Ok(None),
    };
    let [d, a, b, c] = assembly.operands()?;
    let ((d, 8), (a, _), (b, _)) = (assembly.vgprs(d)?, assembly.vgprs(a)?, assembly.vgprs(b)?)
    else {
        return Err(Problem::NotModelled("WMMA in a wave of 64".to_owned()));
    };
    step(move |context| {
        let wave = &mut *context.wave;
        if wave.exec(0) != u32::MAX {
            return Err(Problem::PartialExec);
        }
        let (rows, columns) = (
            lines(wave, a, generation, factor)?,
            lines(wave, b, generation, factor)?,
        );
        let results: [Lanes; 8] = array::from_fn(|register| {
            let sums = match c {
                Operand::Vector { first, .. } => wave.vgprs[0][first + register],
                constant => wave.lanes(constant, 0),
            };
            array::from_fn(|lane| {
                let (row, column) = (
                    &rows[row_of_sum(generation, register, lane)],
                    &columns[lane % TILE],
                );
                dot(generation, f32::from_bits(sums[lane]), row, column).to_bits()
            })
        });
        wave.vgprs[0][d..d + 8].copy_from_slice(&results);
        Ok(Flow::Next)
    })
}

fn row_of_sum(generation: Generation, register: usize, lane: usize) -> usize {
    match generation {
        Generation::Gfx12 => 8 * (lane / TILE) + register,
        _ => 2 * register + lane / TILE,
    }
}

fn lines(
    wave: &Wave,
    first: usize,
    generation: Generation,
    factor: fn(u16) -> Factor,
) -> Result<[Line; TILE], Problem> {
    let registers = &wave.vgprs[0][first..];
    let interleaved = generation == Generation::Gfx12;
    if !interleaved
        && registers[..8]
            .iter()
            .any(|register| register[..TILE] != register[TILE..LANES])
    {
        return Err(Problem::UnequalHalfWaves);
    }
    Ok(array::from_fn(|line| {
        array::from_fn(|k| {
            // gfx12 deals k to the half-waves four at a time.
            let (element, lane) = if interleaved {
                (k / 8 * 4 + k % 4, k / 4 % 2 * TILE + line)
            } else {
                (k, line)
            };
            factor((registers[element / 2][lane] >> (element % 2 * 16)) as u16)
        })
    }))
}

fn dot(generation: Generation, sum: f32, row: &Line, column: &Line) -> f32 {
    match generation {
        // gfx12 rounds once per four products. Its truncation of the terms is not modelled.
        Generation::Gfx12 => row
            .chunks(4)
            .zip(column.chunks(4))
            .fold(sum, |sum, (a, b)| {
                a.iter()
                    .zip(b)
                    .fold(f64::from(sum), |sum, (a, b)| sum + a.value * b.value)
                    as f32
            }),
        _ => (row.as_chunks().0.iter().zip(column.as_chunks().0))
            .fold(sum, |sum, (a, b)| rounding::add_pair(sum, *a, *b)),
    }
}
