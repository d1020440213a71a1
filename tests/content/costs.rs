//! Small files that declare huge amounts of data. Each must cost in proportion to its size, or be rejected.
//!
//! Nothing is timed. The work is counted by the bytes that it allocates.

use cna_llgl::anyhow::Result;
use cna_llgl::*;
use serde_json::json;

use crate::builder::{self, FLOAT, Gltf};
#[cfg(target_os = "linux")]
use crate::common::child::passed_in_child;
use crate::heap::ALLOCATED;
use crate::models::load;
use crate::{assert_refused, common};

const UNSIGNED_INT: u32 = 5125;

/// Loads a file, and fails if that allocates more than 100 bytes for each of the file's.
fn load_cheaply(device: &mut GraphicsDevice, gltf: &Gltf) -> Result<Model> {
    let (file, before) = (gltf.glb(), ALLOCATED.get());
    let model = Model::from_bytes(device, &file, &ModelOptions::new())?;
    let allocated = ALLOCATED.get() - before;
    assert!(allocated <= 100 * file.len(), "{allocated} bytes for a file of {}", file.len());
    Ok(model)
}

#[test]
fn primitives_that_share_one_long_sparse_array() -> Result<()> {
    let device = &mut common::device(8, 8);
    let mut gltf = Gltf::with_square(json!({}));
    let places = gltf.view(&(0..200_000u32).collect::<Vec<u32>>());
    let values = gltf.view(&vec![[1f32; 3]; 200_000]);
    let indices = json!({"bufferView": places, "componentType": UNSIGNED_INT});
    let sparse = json!({"count": 200_000, "indices": indices, "values": {"bufferView": values}});
    let long = json!({"componentType": FLOAT, "count": 1 << 27, "type": "VEC3", "sparse": sparse});
    let (long, indices) =
        (gltf.push("accessors", long), gltf.accessor(UNSIGNED_INT, &[[0], [1], [99_999_999u32]]));
    let primitive = json!({"attributes": {"POSITION": long}, "indices": indices});
    gltf.json["meshes"][0]["primitives"] = vec![primitive; 1000].into();
    assert_eq!(load_cheaply(device, &gltf)?.triangle_count(), 1000);
    Ok(())
}

#[test]
fn channels_that_share_their_keys_and_primitives_that_share_their_indices() -> Result<()> {
    let device = &mut common::device(8, 8);
    let mut gltf = Gltf::with_square(json!({}));
    let times: Vec<f32> = (0..100_000).map(|key| key as f32).collect();
    gltf.clip((0, "translation"), "LINEAR", &times, &vec![[0f32; 3]; times.len()]);
    let channel = gltf.json["animations"][0]["channels"][0].clone();
    gltf.json["animations"][0]["channels"] = vec![channel; 1000].into();
    assert_eq!(load_cheaply(device, &gltf)?.clips()[0].duration(), 99_999.0);

    gltf.primitive(0)["indices"] =
        gltf.accessor(builder::UNSIGNED_BYTE, &vec![[0u8]; 300_000]).into();
    gltf.json["meshes"][0]["primitives"] = vec![gltf.primitive(0).clone(); 3000].into();
    let before = ALLOCATED.get();
    assert_refused(load(device, &gltf), ErrorKind::OutOfRange, "900000000 indices");
    assert!(
        ALLOCATED.get() - before < 1 << 28,
        "it was refused only after its indices had been read"
    );
    Ok(())
}

#[cfg(target_os = "linux")]
#[test]
fn what_does_not_fit_under_a_memory_cap_is_an_error() -> Result<()> {
    unsafe extern "C" {
        fn setrlimit(resource: i32, limit: &[u64; 2]) -> i32;
    }
    const ADDRESS_SPACE: i32 = 9;
    if passed_in_child(&[("MALLOC_ARENA_MAX", "1")]) {
        return Ok(());
    }
    let device = &mut common::device(8, 8);
    let pages = std::fs::read_to_string("/proc/self/statm")?;
    let used = pages.split(' ').next().unwrap().parse::<u64>()? * 4096;
    // SAFETY: the limit is two numbers, and this process runs no other test.
    assert_eq!(unsafe { setrlimit(ADDRESS_SPACE, &[used + (400 << 20); 2]) }, 0);

    let header = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x40, 0, 0x40, 32, 8];
    assert_refused(
        Texture2D::from_bytes(device, &header, ImageOptions::new()),
        ErrorKind::OutOfMemory,
        "bytes",
    );
    let mut gltf = Gltf::with_square(json!({}));
    for count in [13_000_000, 3_000_000] {
        let zeros =
            gltf.push("accessors", json!({"componentType": FLOAT, "count": count, "type": "VEC3"}));
        *gltf.primitive(0) = json!({"attributes": {"POSITION": zeros}});
        assert_refused(load(device, &gltf), ErrorKind::OutOfMemory, "bytes");
    }
    let buffers = (0..99).map(|_| IndexBuffer::<u32>::empty(device, 1 << 24));
    assert_refused(buffers.collect::<cna_llgl::Result<Vec<_>>>(), ErrorKind::OutOfMemory, "memory");
    Ok(())
}
