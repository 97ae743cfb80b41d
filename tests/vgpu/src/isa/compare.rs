//! Scalar and vector comparisons, whose mnemonics spell a relation and a type.

use std::array;
use std::cmp::Ordering;

use super::assembly::{Assembly, Operand};
use super::wave::EXEC;
use super::{Translation, register_step};

pub(super) fn translate(assembly: &mut Assembly<'_>) -> Translation {
    let parts: Vec<&str> = assembly.mnemonic.split('_').collect();
    let [unit, form @ ("cmp" | "cmpk" | "cmpx"), relation, kind] = parts[..] else {
        return Ok(None);
    };
    let (Some(holds), Some(order)) = (relation_named(relation), order_of(kind)) else {
        return Ok(None);
    };
    let wide = kind.ends_with("64");
    let test = move |a: u64, b: u64| order(a, b).is_some_and(holds);

    let (to, [a, b]) = match (unit, form) {
        ("v", "cmp") => assembly.destination_and_sources()?,
        _ => (
            Operand::Scalar {
                first: EXEC,
                count: 2,
            },
            assembly.operands()?,
        ),
    };
    let [a, b] = [a, b].map(|operand| match (operand, form, kind) {
        // A literal is sign-extended to the width of a signed comparison.
        (Operand::Constant { narrow, .. }, "cmpk", "i32") => constant(narrow as i16 as u64),
        (Operand::Constant { narrow, .. }, _, "i64") => constant(narrow as i32 as u64),
        (Operand::Constant { narrow, .. }, ..) if !wide => constant(narrow.into()),
        _ => operand,
    });
    match unit {
        "s" => register_step(move |wave| wave.scc = test(wave.scalar64(a), wave.scalar64(b))),
        _ => register_step(move |wave| {
            for half in wave.halves() {
                let (a, b) = (wave.lanes64(a, half), wave.lanes64(b, half));
                wave.set_mask(to, half, array::from_fn(|lane| test(a[lane], b[lane])));
            }
        }),
    }
}

fn constant(wide: u64) -> Operand {
    Operand::Constant {
        narrow: wide as u32,
        wide,
    }
}

fn relation_named(name: &str) -> Option<fn(Ordering) -> bool> {
    Some(match name {
        "eq" => Ordering::is_eq,
        "ne" | "lg" => Ordering::is_ne,
        "lt" => Ordering::is_lt,
        "le" => Ordering::is_le,
        "gt" => Ordering::is_gt,
        "ge" => Ordering::is_ge,
        _ => return None,
    })
}

fn order_of(kind: &str) -> Option<fn(u64, u64) -> Option<Ordering>> {
    Some(match kind {
        "u32" => |a, b| (a as u32).partial_cmp(&(b as u32)),
        "i32" => |a, b| (a as i32).partial_cmp(&(b as i32)),
        "u64" => |a, b| a.partial_cmp(&b),
        "i64" => |a, b| (a as i64).partial_cmp(&(b as i64)),
        "f32" => |a, b| f32::from_bits(a as u32).partial_cmp(&f32::from_bits(b as u32)),
        _ => return None,
    })
}
