//! The GPUs that can be emulated.
//!
//! The figures for gfx1151, gfx1201 and gfx1036 are composites of what owners of several machines
//! have posted. The others, and any figure that nobody posted, are plausible stand-ins.

/// One kind of GPU, as the kernel driver describes it.
#[derive(Debug)]
pub struct Model {
    /// LLVM's name for the chip.
    pub target: &'static str,
    /// The driver's `gfx_target_version`.
    pub target_version: u32,
    /// The PCI device id.
    pub device_id: u16,
    /// Whether it shares the host's memory.
    pub integrated: bool,
    /// Whether an NPU comes with it.
    pub npu: bool,
    /// The memory that the driver offers to compute programs.
    pub memory_bytes: u64,
    pub(crate) compute_units: u32,
    pub(crate) shader_arrays: u32,
    pub(crate) sdma_engines: u32,
    /// L1, L2 and, where there is one, L3.
    pub(crate) caches_kib: &'static [u32],
    pub(crate) control_stack_bytes: u32,
    pub(crate) wave_save_bytes: u32,
}

const STRIX_HALO: Model = Model {
    target: "gfx1151",
    target_version: 110501,
    device_id: 0x1586,
    integrated: true,
    npu: true,
    memory_bytes: 130_023_424_000,
    compute_units: 40,
    shader_arrays: 4,
    sdma_engines: 1,
    caches_kib: &[32, 2048, 32768],
    control_stack_bytes: 16384,
    wave_save_bytes: 19_185_664,
};

const RX_9070_XT: Model = Model {
    target: "gfx1201",
    target_version: 120001,
    device_id: 0x7550,
    integrated: false,
    npu: false,
    memory_bytes: 16_695_296 << 10,
    compute_units: 64,
    shader_arrays: 8,
    sdma_engines: 2,
    caches_kib: &[32, 8192, 65536],
    control_stack_bytes: 28672,
    wave_save_bytes: 30_699_520,
};

const DESKTOP_IGPU: Model = Model {
    target: "gfx1036",
    target_version: 100306,
    device_id: 0x13c0,
    integrated: true,
    npu: false,
    memory_bytes: 8 << 30,
    compute_units: 2,
    shader_arrays: 1,
    sdma_engines: 1,
    caches_kib: &[16, 256],
    control_stack_bytes: 4096,
    wave_save_bytes: 700_416,
};

/// Every GPU that can be emulated.
pub const MODELS: &[Model] = &[
    STRIX_HALO,
    RX_9070_XT,
    DESKTOP_IGPU,
    Model {
        target: "gfx1030",
        target_version: 100300,
        device_id: 0x73bf,
        ..RX_9070_XT
    },
    Model {
        target: "gfx1100",
        target_version: 110000,
        device_id: 0x744c,
        ..RX_9070_XT
    },
    Model {
        target: "gfx1150",
        target_version: 110500,
        device_id: 0x150e,
        npu: false,
        ..STRIX_HALO
    },
    Model {
        target: "gfx1031",
        target_version: 100301,
        device_id: 0x73df,
        ..RX_9070_XT
    },
    Model {
        target: "gfx1032",
        target_version: 100302,
        device_id: 0x73ff,
        ..RX_9070_XT
    },
    Model {
        target: "gfx1101",
        target_version: 110001,
        device_id: 0x747e,
        ..RX_9070_XT
    },
    Model {
        target: "gfx1102",
        target_version: 110002,
        device_id: 0x7480,
        ..RX_9070_XT
    },
    Model {
        target: "gfx1103",
        target_version: 110003,
        device_id: 0x15bf,
        ..DESKTOP_IGPU
    },
    Model {
        target: "gfx1200",
        target_version: 120000,
        device_id: 0x7590,
        ..RX_9070_XT
    },
    // haloprobe has no kernels for the rest.
    Model {
        target: "gfx1034",
        target_version: 100304,
        device_id: 0x743f,
        ..RX_9070_XT
    },
    Model {
        target: "gfx1035",
        target_version: 100305,
        device_id: 0x1681,
        ..DESKTOP_IGPU
    },
    Model {
        target: "gfx1153",
        target_version: 110503,
        device_id: 0x1902,
        ..DESKTOP_IGPU
    },
];

impl Model {
    /// The model that LLVM calls `target`.
    pub fn named(target: &str) -> Result<&'static Self, String> {
        MODELS
            .iter()
            .find(|model| model.target == target)
            .ok_or_else(|| {
                let known: Vec<_> = MODELS.iter().map(|model| model.target).collect();
                format!(
                    "no virtual GPU is called {target:?}; there are {}",
                    known.join(", ")
                )
            })
    }

    /// The name that the runtimes report.
    pub fn product_name(&self) -> String {
        format!("Emulated {} (no hardware)", self.target)
    }
}
