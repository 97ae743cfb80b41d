//! How gfx11's matrix unit adds, which is not IEEE arithmetic.
//!
//! The rules are those measured on a gfx1151 in ROCm/rocm-systems issue 12056 and adopted by AMD's
//! own simulator. Products enter two at a time. Every term is cut to a whole number of one common
//! unit, and a term whose sign differs from the accumulator's is negated by inverting its bits,
//! which leaves it one unit too large. So signed sums are inexact even on small integers.

const F32_FRACTION_BITS: i32 = 23;
/// The unit lies at least this far below the exponent sum of a product…
const BELOW_PRODUCT: i32 = 24;
/// …and at least this far below the leading bit of any term.
const BELOW_LEADING_BIT: i32 = 26;

/// One element of A or B.
#[derive(Clone, Copy)]
pub(super) struct Factor {
    pub(super) value: f64,
    /// The exponent that its encoding holds; far below any other for zero.
    exponent: i32,
}

impl Factor {
    pub(super) fn fp16(bits: u16) -> Self {
        Self::new(half::f16::from_bits(bits).to_f64(), -14)
    }

    pub(super) fn bf16(bits: u16) -> Self {
        Self::new(half::bf16::from_bits(bits).to_f64(), -126)
    }

    fn new(value: f64, least_exponent: i32) -> Self {
        let exponent = if value == 0.0 {
            -2000
        } else {
            exponent_of(value).max(least_exponent)
        };
        Self { value, exponent }
    }
}

/// `sum + a[0]·b[0] + a[1]·b[1]`, as gfx11 computes it.
pub(super) fn add_pair(sum: f32, a: [Factor; 2], b: [Factor; 2]) -> f32 {
    // Products of 16-bit floats are exact in f64.
    let terms = [
        f64::from(sum),
        a[0].value * b[0].value,
        a[1].value * b[1].value,
    ];
    let exact: f64 = terms.iter().sum();
    let largest = terms
        .iter()
        .fold(0.0, |largest, term| term.abs().max(largest));
    if !exact.is_finite() || largest == 0.0 {
        return exact as f32 + 0.0;
    }

    let product_exponent = (a[0].exponent + b[0].exponent).max(a[1].exponent + b[1].exponent);
    let unit = (product_exponent - BELOW_PRODUCT).max(exponent_of(largest) - BELOW_LEADING_BIT);
    let units: i64 = terms
        .iter()
        .map(|term| {
            let magnitude = (term.abs() * power_of_two(-unit)) as i64;
            if term.is_sign_negative() == sum.is_sign_negative() {
                magnitude
            } else {
                !magnitude
            }
        })
        .sum();
    let result = ((units as f64 * power_of_two(unit)) as f32) * 1f32.copysign(sum);
    // Results below the normal range are flushed to +0.
    if result.abs().to_bits() >> F32_FRACTION_BITS == 0 {
        0.0
    } else {
        result
    }
}

fn exponent_of(value: f64) -> i32 {
    (value.to_bits() >> 52 & 0x7ff) as i32 - 1023
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}
