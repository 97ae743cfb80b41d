//! Every finding id, and where the knowledge behind its rule comes from.

const OBSERVED: &str = "observed directly";

/// `ROCm n` is issue n of the ROCm/ROCm repository, and likewise for the others.
pub(crate) const FINDINGS: &[(&str, &str)] = &[
    ("host.driver", "observed directly; for WSL, librocdxg 34"),
    ("host.kfd", "observed directly; ROCm-docker 116"),
    ("host.render-node", "observed directly; ROCm-docker 116"),
    (
        "host.wave-save",
        "TheRock 2991 and ROCm 5853, confirmed by AMD",
    ),
    ("host.firmware", "ROCm 5724 and ROCm 6298, confirmed by AMD"),
    ("host.dkms", "users' reports: ROCm 6146, lemonade 1852"),
    ("host.memory", "users' reports: ROCm 5444, ROCm 5595"),
    ("host.pcie", OBSERVED),
    ("env.override", "observed directly; rocm-systems 3531"),
    ("env.visibility", OBSERVED),
    ("env.tuning", OBSERVED),
    ("runtime.hsa", OBSERVED),
    ("runtime.hip", OBSERVED),
    ("runtime.copies", "users' reports: TheRock 474"),
    ("runtime.agents", OBSERVED),
    ("code.coverage", OBSERVED),
    ("code.file", OBSERVED),
    ("code.dependency", OBSERVED),
    ("code.blas-data", "users' reports: ollama 11555"),
    ("code.attention-data", OBSERVED),
    ("code.miopen-data", OBSERVED),
    (
        "python.tracks",
        "TheRock 1262 and TheRock 7839, confirmed by AMD",
    ),
    ("fp32", OBSERVED),
    ("fp16", OBSERVED),
    ("bf16", OBSERVED),
    ("copy", OBSERVED),
    ("memory", OBSERVED),
    ("compile", OBSERVED),
    ("bench.vram", OBSERVED),
    ("bench.transfer", OBSERVED),
    ("bench.matmul", OBSERVED),
    ("bench.ddr", OBSERVED),
    ("bench.plot", OBSERVED),
    ("vulkan.driver", OBSERVED),
    ("vulkan.compare", OBSERVED),
    ("bench.normal", "other people's figures"),
    ("memory.fit", "an estimate"),
    ("model.file", OBSERVED),
    ("torch.gpu", OBSERVED),
    ("torch.fp32", OBSERVED),
    ("torch.fp16", OBSERVED),
    ("torch.bf16", OBSERVED),
    ("torch.conv", OBSERVED),
    ("torch.attention", OBSERVED),
    ("torch.flash", OBSERVED),
    ("torch.compile", OBSERVED),
    ("torch.memory", OBSERVED),
    ("llama.run", OBSERVED),
    ("llama.offload", OBSERVED),
    ("log.no-binary", "the log"),
    ("log.blas-data", "the log"),
    ("log.memory-fault", "the log"),
    ("log.hang", "the log"),
    ("log.permission", "the log"),
    ("log.runtime-crash", "the log"),
];

/// In a test build, every report passes through here, so an id that is not listed fails its test.
pub(crate) fn source_of(id: &str) -> &'static str {
    let source = FINDINGS
        .iter()
        .find(|(known, _)| *known == id)
        .map(|(_, source)| *source);
    debug_assert!(source.is_some(), "{id} is not in the catalogue");
    source.unwrap_or(OBSERVED)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    #[test]
    fn the_docs_describe_exactly_these_findings() {
        let page = include_str!("../../docs/findings.md");
        let table = page
            .lines()
            .skip_while(|line| !line.starts_with("| Id |"))
            .skip(2)
            .take_while(|line| line.starts_with('|'));
        let documented: BTreeSet<&str> = table
            .flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2))
            .collect();
        assert_eq!(
            documented,
            super::FINDINGS.iter().map(|(id, _)| *id).collect()
        );
    }
}
