//! Under a runtime, small buffers share pages and a stray read goes unseen. Here it cannot.

use std::fs;

use vgpu::tools;

use crate::harness::*;

fn image(target: &str) -> Vec<u8> {
    fs::read(tools::workspace().join(format!("kernels/prebuilt/{target}.hsaco"))).unwrap()
}

#[test]
fn matmuls_touch_nothing_beyond_their_matrices() {
    let kernels: [(&str, u32, &[u8]); 3] = [
        ("matmul_fp32", 256, &1f32.to_le_bytes()),
        ("matmul_fp16", 128, &[0x00, 0x3c]),
        ("matmul_bf16", 128, &[0x80, 0x3f]),
    ];
    for target in TARGETS {
        for (kernel, threads, one) in kernels {
            for [m, n, k] in [[1u32, 1, 1], [129, 3, 15], [2, 130, 17], [16, 16, 16]] {
                let (mut buffers, stride) = (Buffers::default(), k.next_multiple_of(8));
                let c = buffers.add(vec![0; (4 * m * n) as usize]);
                // The last line has no padding.
                let [a, b] = [m, n]
                    .map(|lines| buffers.add(one.repeat(((lines - 1) * stride + k) as usize)));
                let arguments = [
                    [c, a, b].map(u64::to_le_bytes).concat(),
                    bytes_of(&[m, n, k, stride]),
                ]
                .concat();
                buffers
                    .launch(
                        target,
                        (&image(target), kernel),
                        [n.div_ceil(128), m.div_ceil(128)],
                        threads,
                        arguments,
                    )
                    .unwrap();
                assert_eq!(
                    buffers.words(c),
                    vec![(k as f32).to_bits(); (m * n) as usize],
                    "{target} {kernel} {m}x{n}x{k}"
                );
            }
        }
    }
}

#[test]
fn memory_kernels_touch_nothing_beyond_their_cells() {
    for target in TARGETS {
        for cells in [1u32, 769, 1023, 1024, 1025] {
            let mut buffers = Buffers::default();
            let [from, to] = [0; 2].map(|zero| buffers.add(vec![zero; 16 * cells as usize]));
            for (kernel, leading) in [
                ("fill_pattern", &[from, 1, 0][..]),
                ("copy_cells", &[to, from]),
            ] {
                let arguments = leading
                    .iter()
                    .flat_map(|value| value.to_le_bytes())
                    .chain(bytes_of(&[cells, 0]))
                    .collect();
                buffers
                    .launch(
                        target,
                        (&image(target), kernel),
                        [cells.div_ceil(1024), 1],
                        256,
                        arguments,
                    )
                    .unwrap();
            }
            assert!(
                buffers.words(to) == buffers.words(from) && !buffers.words(to).contains(&0),
                "{target} {cells}"
            );
        }
    }
}
