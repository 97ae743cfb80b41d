//! Matmul inputs, the float64 reference, and how far a GPU may stray from it.
//!
//! gfx11's matrix unit is inexact even on small signed integers, so one exact test would fail
//! healthy hardware, and one tolerant test would miss a dropped term at large K. There are two.

use std::fmt;

use rand::RngExt;
use serde_json::Value;

use super::Generator;
use super::trouble::{Cause, Mismatch};

/// C is `m` × `n`, and each of its elements is a sum of `k` products.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub(super) m: u32,
    pub(super) n: u32,
    pub(super) k: u32,
}

impl Shape {
    /// Elements from one line of an input to the next. The kernels load 16 bytes at a time.
    pub(super) fn stride(self) -> u32 {
        self.k.next_multiple_of(8)
    }

    pub(super) fn outputs(self) -> usize {
        self.m as usize * self.n as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Inputs {
    /// From 1 to 8. Every sum is exact, so an error of a half is a dropped term or a wrong layout.
    Integers,
    /// Both signs and every fraction bit, to show lost precision. K must be modest.
    Signed,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Case {
    pub(super) shape: Shape,
    pub(super) inputs: Inputs,
}

impl fmt::Display for Case {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Shape { m, n, k } = self.shape;
        let inputs = if self.inputs == Inputs::Integers {
            "integers"
        } else {
            "signed values"
        };
        write!(formatter, "{m}x{n}x{k} matmul of {inputs}")
    }
}

impl Case {
    /// `lines` lines of an input. The padding is NaN, so a kernel that reads it cannot pass.
    pub(super) fn draw(self, lines: u32, generator: &mut Generator) -> Vec<f32> {
        let (k, stride) = (self.shape.k, self.shape.stride());
        let element = |index: u32| match self.inputs {
            _ if index % stride >= k => f32::NAN,
            Inputs::Integers => generator.random_range(1..=8u8).into(),
            // The error bound holds for normal numbers only.
            Inputs::Signed => {
                generator.random_range(0.0625..1.0f32) * if generator.random() { 1.0 } else { -1.0 }
            }
        };
        (0..lines * stride).map(element).collect()
    }

    /// The first element of `c` that is too far from A times B. The inputs are as the GPU got
    /// them, already rounded.
    pub(super) fn compare(self, a: &[f64], b: &[f64], c: &[f32]) -> Option<Mismatch> {
        let expected = self.product(a, b);
        let tolerances = match self.inputs {
            Inputs::Integers => vec![0.5; c.len()],
            // From AMD's empirical models of the matrix unit: 2(K+8) · 2^-24 · Σ|a·b|.
            Inputs::Signed => {
                let [a, b] =
                    [a, b].map(|input| input.iter().map(|value| value.abs()).collect::<Vec<f64>>());
                let factor = 2.0 * f64::from(self.shape.k + 8) / f64::from(1 << 24);
                self.product(&a, &b)
                    .into_iter()
                    .map(|magnitude| factor * magnitude)
                    .collect()
            }
        };
        // A NaN is not near anything.
        let is_near =
            |index: usize| (f64::from(c[index]) - expected[index]).abs() < tolerances[index];
        let mut wrong = (0..c.len()).filter(|&index| !is_near(index));
        let (first, columns) = (wrong.next()?, self.shape.n as usize);
        Some(Mismatch {
            case: self.to_string(),
            cause: Cause::WrongValues,
            place: format!("row {}, column {}", first / columns, first % columns),
            expected: number(expected[first] as f32),
            actual: number(c[first]),
            wrong: 1 + wrong.count() as u64,
            checked: c.len() as u64,
        })
    }

    fn product(self, a: &[f64], b: &[f64]) -> Vec<f64> {
        let [m, n, k, stride] = [
            self.shape.m,
            self.shape.n,
            self.shape.k,
            self.shape.stride(),
        ]
        .map(|length| length as usize);
        assert!(a.len() == m * stride && b.len() == n * stride);
        let mut c = vec![0.0; m * n];
        let (line, row) = (stride as isize, n as isize);
        // SAFETY: A has m lines and B has n, each at least k long, and C has m rows of n.
        unsafe {
            matrixmultiply::dgemm(
                m,
                k,
                n,
                1.0,
                a.as_ptr(),
                line,
                1,
                b.as_ptr(),
                1,
                line,
                0.0,
                c.as_mut_ptr(),
                row,
                1,
            )
        };
        c
    }
}

/// With an `f32`'s digits. JSON has no NaN or infinity, so those become text.
fn number(value: f32) -> Value {
    let text = value.to_string();
    serde_json::from_str(&text).unwrap_or(Value::String(text))
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    /// Judges a GPU that sums `term(k, a, b)` in FP32, in order.
    fn judge(k: u32, inputs: Inputs, term: impl Fn(usize, f32, f32) -> f32) -> Option<Mismatch> {
        let (case, generator) = (
            Case {
                shape: Shape { m: 5, n: 7, k },
                inputs,
            },
            &mut Generator::seed_from_u64(1),
        );
        let (a, b, stride) = (
            case.draw(5, generator),
            case.draw(7, generator),
            case.shape.stride() as usize,
        );
        let dot = |a: &[f32], b: &[f32]| (0..k as usize).map(|k| term(k, a[k], b[k])).sum::<f32>();
        let c: Vec<f32> = a
            .chunks(stride)
            .flat_map(|a| b.chunks(stride).map(move |b| dot(a, b)))
            .collect();
        let [a, b] = [a, b].map(|input| input.into_iter().map(f64::from).collect::<Vec<_>>());
        case.compare(&a, &b, &c)
    }

    #[test]
    fn honest_fp32_arithmetic_passes_both_tests() {
        assert!(judge(4099, Inputs::Integers, |_, a, b| a * b).is_none());
        assert!(judge(77, Inputs::Signed, |_, a, b| a * b).is_none());
    }

    #[test]
    fn integers_catch_one_dropped_term_in_every_sum_at_large_k() {
        let mismatch = judge(
            4099,
            Inputs::Integers,
            |k, a, b| if k == 4098 { 0.0 } else { a * b },
        )
        .unwrap();
        assert_eq!(
            (mismatch.wrong, mismatch.place.as_str()),
            (35, "row 0, column 0")
        );
    }

    #[test]
    fn signed_values_catch_lost_precision_and_lost_signs() {
        assert!(
            judge(77, Inputs::Signed, |_, a, b| half::f16::from_f32(a)
                .to_f32()
                * b)
            .is_some()
        );
        assert!(judge(77, Inputs::Signed, |_, a, b| (a * b).abs()).is_some());
    }

    #[test]
    fn nan_fails_and_is_named() {
        for inputs in [Inputs::Integers, Inputs::Signed] {
            assert_eq!(judge(3, inputs, |_, _, _| f32::NAN).unwrap().actual, "NaN");
        }
    }
}
