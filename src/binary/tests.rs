use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

const GFX1151: &[u8] = include_bytes!("../../kernels/prebuilt/gfx1151.hsaco");
const GFX1201: &[u8] = include_bytes!("../../kernels/prebuilt/gfx1201.hsaco");

fn plain_bundle(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut table = [bundle::MAGIC, &(entries.len() as u64).to_le_bytes()].concat();
    let mut code = Vec::new();
    for (id, bytes) in entries {
        table.extend(
            [4096 + code.len(), bytes.len(), id.len()]
                .map(|field| (field as u64).to_le_bytes())
                .concat(),
        );
        table.extend(id.bytes());
        code.extend(*bytes);
    }
    table.resize(4096, 0);
    [table, code].concat()
}

fn compressed_bundle(plain: &[u8]) -> Vec<u8> {
    let payload = zstd::encode_all(plain, 1).unwrap();
    let sizes = [32 + payload.len(), plain.len(), 0]
        .map(|field| (field as u64).to_le_bytes())
        .concat();
    [b"CCOB\x03\0\x01\0", &sizes[..], &payload].concat()
}

fn images() -> [Vec<u8>; 3] {
    let plain = plain_bundle(&[
        ("host-x86_64-unknown-linux-gnu-", b""),
        ("hipv4-amdgcn-amd-amdhsa--gfx1151", GFX1151),
        ("hip-amdgcn-amd-amdhsa-gfx1201\0", GFX1201),
        ("hip-spirv64-amd-amdhsa-unknown-amdgcnspirv", b"spirv"),
    ]);
    [GFX1201.to_vec(), compressed_bundle(&plain), plain]
}

#[test]
fn every_container_gives_its_targets() {
    let targets = images().map(|image| format!("{:?}", module_targets(&image).unwrap()));
    assert_eq!(
        targets,
        [
            "[gfx1201]",
            "[gfx1151, gfx1201, amdgcnspirv]",
            "[gfx1151, gfx1201, amdgcnspirv]"
        ]
    );
}

#[test]
fn a_whole_bundle_with_a_cut_code_object_is_refused() {
    let image = plain_bundle(&[("hipv4-amdgcn-amd-amdhsa--gfx1151", &GFX1151[..9000])]);
    assert!(matches!(
        module_targets(&image),
        Err(Error::InvalidCode { offset: 4096, .. })
    ));
}

#[test]
fn a_bundle_that_inflates_to_more_than_it_claims_is_refused() {
    let mut image = compressed_bundle(&[bundle::MAGIC, &[0; 1 << 20]].concat());
    image[16..24].copy_from_slice(&32u64.to_le_bytes());
    assert!(matches!(
        module_targets(&image),
        Err(Error::InvalidCode { offset: 32, .. })
    ));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 128, failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_truncation_is_refused(kind in 0..3usize, cut: prop::sample::Index) {
        let image = &images()[kind];
        let refused = matches!(module_targets(&image[..cut.index(image.len())]), Err(Error::InvalidCode { .. }));
        prop_assert!(refused);
    }

    #[test]
    fn damaged_headers_give_targets_or_an_error(kind in 0..3usize, damage in prop::collection::vec((0..256usize, any::<u8>()), 1..8)) {
        let mut image = images()[kind].clone();
        for (offset, byte) in damage {
            image[offset] = byte;
        }
        let answered = matches!(module_targets(&image), Ok(_) | Err(Error::InvalidCode { .. }));
        prop_assert!(answered);
    }
}
