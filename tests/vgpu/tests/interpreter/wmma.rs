//! WMMA against the layouts that AMD's matrix instruction calculator prints for
//! `v_wmma_f32_16x16x16_f16` with 32 lanes (ROCm/amd_matrix_instruction_calculator).

use half::f16;

use crate::harness::run_assembly;

/// For each k: the register, and the lanes of row 0 of A or column 0 of B. Even k is the low half.
/// For each row of D: the register, and the lane of column 0.
struct Layout {
    target: &'static str,
    operands: &'static str,
    k: [(usize, &'static [usize]); 16],
    d: [(usize, usize); 16],
}

const BOTH: &[usize] = &[0, 16];

#[rustfmt::skip]
const RDNA3: Layout = Layout {
    target: "gfx1151",
    operands: "v[8:15], v[16:23]",
    k: [(0, BOTH), (0, BOTH), (1, BOTH), (1, BOTH), (2, BOTH), (2, BOTH), (3, BOTH), (3, BOTH),
        (4, BOTH), (4, BOTH), (5, BOTH), (5, BOTH), (6, BOTH), (6, BOTH), (7, BOTH), (7, BOTH)],
    d: [(0, 0), (0, 16), (1, 0), (1, 16), (2, 0), (2, 16), (3, 0), (3, 16),
        (4, 0), (4, 16), (5, 0), (5, 16), (6, 0), (6, 16), (7, 0), (7, 16)],
};

#[rustfmt::skip]
const RDNA4: Layout = Layout {
    target: "gfx1201",
    operands: "v[8:11], v[16:19]",
    k: [(0, &[0]), (0, &[0]), (1, &[0]), (1, &[0]), (0, &[16]), (0, &[16]), (1, &[16]), (1, &[16]),
        (2, &[0]), (2, &[0]), (3, &[0]), (3, &[0]), (2, &[16]), (2, &[16]), (3, &[16]), (3, &[16])],
    d: [(0, 0), (1, 0), (2, 0), (3, 0), (4, 0), (5, 0), (6, 0), (7, 0),
        (0, 16), (1, 16), (2, 16), (3, 16), (4, 16), (5, 16), (6, 16), (7, 16)],
};

type Matrix = fn(usize, usize) -> f32;

/// D, by rows. `a` and `b` are indexed by their line and then by k.
fn multiply(layout: &Layout, a: Matrix, b: Matrix, c: Matrix) -> Vec<f32> {
    // v8 to v31, each with its 32 lanes in a row.
    let mut words = vec![0; 24 * 32];
    let place_in_d =
        |row: usize, column: usize| (16 + layout.d[row].0) * 32 + layout.d[row].1 + column;
    for (line, k) in (0..16).flat_map(|line| (0..16).map(move |k| (line, k))) {
        let (register, lanes) = layout.k[k];
        for (first, matrix) in [(0, a), (8, b)] {
            let bits = u32::from(f16::from_f32(matrix(line, k)).to_bits()) << (k % 2 * 16);
            lanes
                .iter()
                .for_each(|lane| words[(first + register) * 32 + lane + line] |= bits);
        }
        words[place_in_d(line, k)] = c(line, k).to_bits();
    }

    let loads = (0..24).map(|index| {
        format!(
            "global_load_b32 v{}, v1, s[2:3] offset:{};",
            8 + index,
            128 * index
        )
    });
    let wmma = format!(
        "v_wmma_f32_16x16x16_f16 v[24:31], {}, v[24:31];",
        layout.operands
    );
    let stores = (16..24).map(|index| {
        format!(
            "global_store_b32 v1, v{}, s[2:3] offset:{};",
            8 + index,
            128 * index
        )
    });
    let words = run_assembly(
        layout.target,
        &loads.chain([wmma]).chain(stores).collect::<String>(),
        &words,
    )
    .unwrap();
    (0..256)
        .map(|index| f32::from_bits(words[place_in_d(index / 16, index % 16)]))
        .collect()
}

#[test]
fn each_generation_follows_amds_table_and_is_exact_on_natural_numbers() {
    let a: Matrix = |row, k| ((row * 7 + k * k) % 23) as f32;
    let b: Matrix = |column, k| ((column * column + k * 5) % 19) as f32;
    let c: Matrix = |row, column| (row * 16 + column) as f32;
    let element =
        |row, column| c(row, column) + (0..16).map(|k| a(row, k) * b(column, k)).sum::<f32>();
    let expected: Vec<f32> = (0..256)
        .map(|index| element(index / 16, index % 16))
        .collect();
    for layout in [RDNA3, RDNA4] {
        assert_eq!(multiply(&layout, a, b, c), expected, "{}", layout.target);
    }
}

#[test]
fn on_gfx11_one_minus_one_is_not_zero() {
    let minus_one: Matrix = |_, k| if k == 0 { -1.0 } else { 0.0 };
    assert_eq!(
        multiply(&RDNA3, minus_one, |_, _| 1.0, |_, _| 1.0),
        [-(0.5f32.powi(24)); 256]
    );
    assert_eq!(
        multiply(&RDNA4, minus_one, |_, _| 1.0, |_, _| 1.0),
        [0.0; 256]
    );
}
