//! What a KTX2 file's descriptor and metadata say about its texels.

use cna_llgl::anyhow::Result;
use cna_llgl::model::ModelData;
use cna_llgl::*;
use serde_json::json;

use crate::models::textured;
use crate::{assert_refused, common};

// One block of (200, 200, 200, 60), as Basis Universal 1.16 encodes it.
const ETC1S_CODEBOOKS: &[u8] =
    b"\x02\x00\x01\x00\x2A\x00\x00\x00\x05\x00\x00\x00\x2B\x00\x00\x00\x00\x00\x00\x00\x00\x00\
    \x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00\x12\xC0\x44\x00\
    \x00\x00\x00\x00\x00\xD2\x00\x03\x98\x08\x00\x00\x00\x00\x00\x40\x32\x04\x00\x13\x00\x00\
    \x00\x00\x00\x00\x88\x00\x60\x02\x00\x00\x00\x00\x00\x00\x11\x00\x54\x55\x55\x55\x05\x00\
    \xC1\x44\x00\x00\x00\x00\x00\x00\xF2\x5F\x4D\x00\x98\x00\x00\x00\x00\x00\x00\x40\x10\x00\
    \x26\x00\x04\x00\x00\x00\x00\x10\x03\x80\x09\x00\x00\x00\x00\x00\x00\x04\x10\x00";
const ETC1S_SLICES: &[u8] = b"\x02\x00";
const UASTC_BLOCK: &[u8] = b"\x17\x19\x19\x99\xC7\x5C\x6B\x01\x00\x00\x00\x00\x00\x00\x00\x00";

/// The variants have the descriptor's channels, or the texels of an image that is two wide.
#[derive(Clone, Copy)]
enum Image<'a> {
    Etc1s([u32; 2]),
    Uastc(u32),
    Rgba(&'a [[u8; 4]]),
}

fn file(image: Image<'_>, is_premultiplied: bool, keys: &[(&str, &str)]) -> Vec<u8> {
    let (format, model, scheme, channels, codebooks, level) = match image {
        Image::Etc1s(channels) => (0, 163, 1, channels.to_vec(), ETC1S_CODEBOOKS, ETC1S_SLICES),
        Image::Uastc(channel) => (0, 166, 0, vec![channel], &[][..], UASTC_BLOCK),
        Image::Rgba(texels) => (37, 1, 0, vec![0, 1, 2, 15], &[][..], texels.as_flattened()),
    };
    let (width, height, block) = if format == 0 { (4, 4, 0x303) } else { (2, level.len() / 8, 0) };
    let length = 24 + 16 * channels.len() as u32;
    let flags = u32::from(is_premultiplied) << 24;
    let mut descriptor =
        vec![length + 4, 0, length << 16 | 2, flags | 0x1_0100 | model, block, 0, 0];
    descriptor.extend(channels.iter().flat_map(|channel| [channel << 24 | 7 << 16, 0, 0, 255]));
    let mut metadata: Vec<u8> = Vec::new();
    for (key, value) in keys {
        let pair = format!("{key}\0{value}\0");
        metadata.extend((pair.len() as u32).to_le_bytes().into_iter().chain(pair.bytes()));
        metadata.resize(metadata.len().next_multiple_of(4), 0);
    }
    let parts = [bytemuck::cast_slice(&descriptor), &metadata, codebooks, level];
    let start = |part: usize| 104 + parts[..part].concat().len();
    let header = [
        format,
        1,
        width,
        height,
        0,
        0,
        1,
        1,
        scheme,
        start(0),
        parts[0].len(),
        start(1),
        parts[1].len(),
    ];
    let unpacked = if scheme == 0 { level.len() } else { 0 };
    let index = [start(2), codebooks.len(), start(3), level.len(), unpacked];
    [
        b"\xABKTX 20\xBB\r\n\x1A\n",
        bytemuck::bytes_of(&header.map(|number| number as u32)),
        bytemuck::bytes_of(&index.map(|number| number as u64)),
        &parts.concat(),
    ]
    .concat()
}

#[test]
fn channels_follow_the_descriptor_and_the_swizzle() -> Result<()> {
    let cases = [
        (Image::Etc1s([0, 15]), "rgba", Color::rgba(200, 200, 200, 60)),
        (Image::Etc1s([3, 4]), "rgba", Color::rgb(200, 60, 0)),
        (Image::Etc1s([3, 4]), "rrrg", Color::rgba(200, 200, 200, 60)),
        (Image::Uastc(5), "rgba", Color::rgb(200, 60, 0)),
        (Image::Uastc(6), "rgba", Color::rgb(200, 200, 0)),
        (Image::Rgba(&[[10, 50, 90, 130]; 2]), "b0a1", Color::rgb(90, 0, 130)),
    ];
    let straight = ImageOptions::new().with_alpha(TextureAlpha::Straight);
    for profile in [Profile::Cna, Profile::Extended] {
        let device = &mut common::device_with(DeviceOptions::new(1, 1).with_profile(profile));
        let options = RenderTargetOptions::new();
        let target = RenderTarget2D::new(device, 1, 1, options)?;
        for (image, swizzle, expected) in cases {
            let bytes = file(image, false, &[("KTXswizzle", swizzle)]);
            let texture = Texture2D::from_bytes(device, &bytes, straight)?;
            device.set_render_target(&target)?;
            let opaque = SpriteOptions::new().with_blend(BlendState::OPAQUE);
            common::draw_sprite(device, opaque, &texture, glam::Vec2::ZERO)?;
            device.set_back_buffer()?;
            let seen: Color = target.data(device)?[0];
            assert!(common::distance(seen, expected) <= 4, "{seen:?} is not {expected:?}");
        }
        let bad = file(Image::Uastc(3), false, &[("KTXswizzle", "rgbx")]);
        assert_refused(Texture2D::from_bytes(device, &bad, straight), ErrorKind::Content, "rgbx");
    }
    Ok(())
}

#[test]
fn an_image_is_turned_upright() -> Result<()> {
    let device = &mut common::device(1, 1);
    let stored = [1, 2, 3, 4, 5, 6].map(|red| [red, 0, 0, 255]);
    for (orientation, reds) in [
        ("rd", [1, 2, 3, 4, 5, 6]),
        ("ru", [5, 6, 3, 4, 1, 2]),
        ("ld", [2, 1, 4, 3, 6, 5]),
        ("lu", [6, 5, 4, 3, 2, 1]),
    ] {
        let bytes = file(Image::Rgba(&stored), false, &[("KTXorientation", orientation)]);
        let texture = Texture2D::from_bytes(device, &bytes, ImageOptions::new())?;
        assert_eq!(texture.data::<Color>(device)?, reds.map(|red| Color::rgb(red, 0, 0)));
    }
    Ok(())
}

#[test]
fn a_premultiplied_image_stays_so_as_a_texture_and_is_straight_in_a_material() -> Result<()> {
    let device = &mut common::extended_device(1, 1);
    let bytes = file(Image::Rgba(&[[40, 20, 0, 51]; 2]), true, &[]);
    let texture = Texture2D::from_bytes(device, &bytes, ImageOptions::new())?;
    assert_eq!(texture.data::<Color>(device)?, [Color::rgba(40, 20, 0, 51); 2]);
    for (is_premultiplied, format) in [(true, SurfaceFormat::Dxt5), (false, SurfaceFormat::Color)] {
        let bytes = file(Image::Etc1s([0, 15]), is_premultiplied, &[]);
        assert_eq!(Texture2D::from_bytes(device, &bytes, ImageOptions::new())?.format(), format);
    }

    let mut gltf = textured(json!({}), json!({}));
    let view = gltf.view(&bytes);
    gltf.json["images"][0] = json!({"bufferView": view, "mimeType": "image/ktx2"});
    let data = ModelData::from_bytes(&gltf.glb(), &ModelOptions::new())?;
    let map = data.materials[0].base_color_map.as_ref().unwrap();
    assert_eq!(map.texture.pixels()?, [Color::rgba(200, 100, 0, 51); 2]);
    Ok(())
}
