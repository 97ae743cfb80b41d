//! The `fp32`, `fp16` and `bf16` probes.

use bytemuck::Pod;
use half::{bf16, f16};

use super::guarded::{Input, Output};
use super::kernels::{Kernels, MatmulKernel};
use super::reference::{Case, Inputs, Shape};
use super::trouble::Trouble;
use super::{Generator, Probe, passed};
use crate::Finding;

const fn case(m: u32, n: u32, k: u32, inputs: Inputs) -> Case {
    Case {
        shape: Shape { m, n, k },
        inputs,
    }
}

const CASES: &[Case] = &[
    // Smaller than any tile.
    case(7, 13, 5, Inputs::Integers),
    // Ragged in every direction, with many trips round the main loop.
    case(131, 67, 1031, Inputs::Integers),
    // 80 blocks: more than either chip has compute units.
    case(1280, 1024, 32, Inputs::Integers),
    case(256, 256, 64, Inputs::Signed),
    case(97, 193, 77, Inputs::Signed),
];

/// The type of a matmul's inputs.
pub(super) trait Element: Pod + Into<f64> {
    const PROBE: Probe;
    const KERNEL: MatmulKernel;
    /// What does the work.
    const UNIT: &str;
    fn round(value: f32) -> Self;
}

impl Element for f32 {
    const PROBE: Probe = Probe::Fp32;
    const KERNEL: MatmulKernel = MatmulKernel {
        name: c"matmul_fp32",
        threads: 256,
        element_bytes: 4,
    };
    const UNIT: &str = "tiled";
    fn round(value: f32) -> Self {
        value
    }
}

impl Element for f16 {
    const PROBE: Probe = Probe::Fp16;
    const KERNEL: MatmulKernel = MatmulKernel {
        name: c"matmul_fp16",
        threads: 128,
        element_bytes: 2,
    };
    const UNIT: &str = "WMMA";
    fn round(value: f32) -> Self {
        Self::from_f32(value)
    }
}

impl Element for bf16 {
    const PROBE: Probe = Probe::Bf16;
    const KERNEL: MatmulKernel = MatmulKernel {
        name: c"matmul_bf16",
        ..f16::KERNEL
    };
    const UNIT: &str = "WMMA";
    fn round(value: f32) -> Self {
        Self::from_f32(value)
    }
}

pub(super) fn prove<T: Element>(
    kernels: &Kernels,
    generator: &mut Generator,
) -> Result<Finding, Trouble> {
    for &case in CASES {
        let Shape { m, n, .. } = case.shape;
        let [a, b] = [m, n].map(|lines| {
            case.draw(lines, generator)
                .into_iter()
                .map(T::round)
                .collect::<Vec<T>>()
        });
        let (a_input, b_input) = (Input::new(kernels.gpu, &a)?, Input::new(kernels.gpu, &b)?);
        let output = Output::new(kernels.gpu, case.shape.outputs())?;
        kernels.matmul(
            &T::KERNEL,
            output.place(),
            [&a_input.buffer, &b_input.buffer],
            case.shape,
        )?;

        let [a, b] = [a, b].map(|input| input.into_iter().map(T::into).collect::<Vec<f64>>());
        output.verify(&case.to_string(), &[&a_input, &b_input], |c| {
            case.compare(&a, &b, bytemuck::cast_slice(c))
        })?;
    }
    let checked: usize = CASES.iter().map(|case| case.shape.outputs()).sum();
    Ok(passed(
        T::PROBE,
        format!("{} {} matmuls match the CPU", CASES.len(), T::UNIT),
    )
    .with(
        "cases",
        CASES.iter().map(Case::to_string).collect::<Vec<_>>(),
    )
    .with("checked", checked))
}
