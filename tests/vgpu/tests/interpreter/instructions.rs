//! Semantics, checked against what the compiler meant by them.

use crate::harness::*;

#[test]
fn compiled_expressions_give_what_the_cpu_gives() {
    type Expression = (&'static str, fn(u32, u32) -> u32);
    let expressions: [Expression; 7] = [
        ("(a & 0xffff) * (b >> 20) + 3", |a, b| {
            ((a & 0xffff) * (b >> 20)).wrapping_add(3)
        }),
        ("(u64(a) * b + (u64(b) << 31)) >> 29", |a, b| {
            ((u64::from(a) * u64::from(b)).wrapping_add(u64::from(b) << 31) >> 29) as u32
        }),
        ("((u64(a) << 7) - b) >> 32", |a, b| {
            ((u64::from(a) << 7).wrapping_sub(b.into()) >> 32) as u32
        }),
        ("int(a) < int(b) ? int(a) >> 3 : a ^ b", |a, b| {
            if (a as i32) < b as i32 {
                (a as i32 >> 3) as u32
            } else {
                a ^ b
            }
        }),
        ("a / 7 + (b >> 5 & 63)", |a, b| a / 7 + (b >> 5 & 63)),
        ("a << 5 | b >> 27", |a, b| a << 5 | b >> 27),
        (
            "__builtin_bit_cast(u32, __builtin_fmaf(-float(a), float(int(b)), 0.5f))",
            |a, b| (-(a as f32)).mul_add(b as i32 as f32, 0.5).to_bits(),
        ),
    ];
    let words: Vec<u32> = (0..80u32)
        .map(|index| index.wrapping_mul(0x9e37_79b9) >> (index % 3 * 13))
        .collect();
    for target in TARGETS {
        for (source, meaning) in expressions {
            // 40 threads leave the second wave partly idle.
            let actual = run_hip(
                target,
                &format!("u32 a = data[i], b = data[i + 40]; data[i] = {source};"),
                40,
                &words,
            );
            let expected = (0..40)
                .map(|i| meaning(words[i], words[i + 40]))
                .chain(words[40..].iter().copied());
            assert_eq!(actual, Ok(expected.collect()), "{source}");
        }
    }
}

#[test]
fn both_parts_of_a_dual_instruction_read_before_either_writes() {
    let swap = "v_mov_b32 v2, 5; v_mov_b32 v3, 9; v_dual_mov_b32 v2, v3 :: v_dual_mov_b32 v3, v2";
    let lines = format!("{swap}; v_lshl_or_b32 v2, v2, 4, v3; global_store_b32 v1, v2, s[2:3]");
    assert_eq!(
        run_assembly("gfx1201", &lines, &[0; 32]),
        Ok(vec![0x95; 32])
    );
}

#[test]
fn narrow_loads_extend_or_keep_the_other_half() {
    for (load, expected) in [
        ("u8", 0x81),
        ("i8", 0xffff_ff81),
        ("i16", 0xffff_9281),
        ("d16_b16", 0x1111_9281),
        ("d16_hi_u8", 0x0081_2222),
    ] {
        let lines = format!(
            "v_mov_b32 v2, 0x11112222; global_load_{load} v2, v1, s[2:3]; global_store_b32 v1, v2, s[2:3]"
        );
        assert_eq!(
            run_assembly("gfx1151", &lines, &[0xb4a3_9281; 32]),
            Ok(vec![expected; 32]),
            "{load}"
        );
    }
}

#[test]
fn a_permutation_picks_bytes_signs_and_constants() {
    for (selectors, expected) in [(0x0700_0402, 0x8811_5533), (0x0d0c_0b08, 0xff00_ff00u32)] {
        let lines = format!(
            "v_mov_b32 v2, 0x88776655; v_mov_b32 v3, 0x44332211; v_perm_b32 v2, v2, v3, {selectors}; global_store_b32 v1, v2, s[2:3]"
        );
        assert_eq!(
            run_assembly("gfx1151", &lines, &[0; 32]),
            Ok(vec![expected; 32])
        );
    }
}
