//! Texture arrays.

use cna_llgl::glam::{Vec3, vec3};
use cna_llgl::*;

use crate::common::{self, assert_near, assert_refused};
use crate::shaders::Reader;

const COLORS: [Color; 3] = [Color::RED, Color::LIME, Color::BLUE];

fn middle(layer: u32) -> Vec3 {
    vec3(0.5, 0.5, layer as f32)
}

#[test]
fn each_layer_has_its_own_texels_and_levels() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let array = TextureArray::empty(device, 2, 1, 4, TextureOptions::new().with_mipmaps(true))?;
    for (layer, color) in (0..).zip(COLORS) {
        array.set_data(device, layer, &[color, Color::BLACK])?;
    }
    array.set_region(device, 2, 0, Rectangle::new(1, 0, 1, 1), &[Color::RED])?;
    array.generate_mips(device)?;
    assert_eq!(array.data::<Color>(device, 2)?, [Color::BLUE, Color::RED]);
    assert_eq!(array.data::<Color>(device, 3)?, [Color::TRANSPARENT; 2]);
    let reader = Reader::new(device, "sampler2DArray");
    reader.bind(&array, SamplerState::POINT_CLAMP);
    assert_eq!(reader.color(device, vec3(0.25, 0.5, 1.0), 0), Color::LIME);
    assert_near(reader.color(device, middle(2), 1), Color::rgb(128, 0, 128));
    assert_refused(
        array.set_data(device, 4, &[Color::RED; 2]),
        ErrorKind::OutOfRange,
        &["layer 4"],
    );
    for layers in [0, 2049] {
        let made = TextureArray::empty(device, 1, 1, layers, TextureOptions::new());
        assert_refused(made, ErrorKind::OutOfRange, &["1 to 2048"]);
    }
    Ok(())
}

#[test]
fn layers_can_be_compressed() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let options = TextureOptions::new().with_format(SurfaceFormat::Dxt1).with_mipmaps(true);
    let array = TextureArray::empty(device, 8, 4, 3, options)?;
    for (layer, color) in (0..).zip([0xF800u16, 0x07E0, 0x001F]) {
        array.set_data(device, layer, &[[color, 0, 0, 0]; 2])?;
    }
    array.set_region(device, 1, 2, None, &[0xFFFFu16, 0, 0, 0])?;
    let reader = Reader::new(device, "sampler2DArray");
    reader.bind(&array, SamplerState::POINT_CLAMP);
    assert_eq!([0, 1, 2].map(|layer| reader.color(device, middle(layer), 0)), COLORS);
    assert_eq!(reader.color(device, middle(1), 2), Color::WHITE);
    assert_eq!(array.data::<u16>(device, 2)?[0], 0x001F);
    Ok(())
}

#[test]
fn each_layer_can_be_drawn_into() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let reader = Reader::new(device, "sampler2DArray");
    for samples in [1, 4] {
        let options =
            RenderTargetOptions::new().with_depth_format(DepthFormat::Depth24).with_mipmaps(true);
        let array = RenderTargetArray::new(device, 4, 2, 3, options.with_samples(samples))?;
        for (layer, color) in (0..).zip(COLORS) {
            device.set_render_target(array.layer(layer)?)?;
            common::fill(device, 0.25, color)?;
            common::fill(device, 0.5, Color::WHITE)?;
        }
        device.set_back_buffer()?;
        reader.bind(&array, SamplerState::POINT_CLAMP);
        for level in [0, 2] {
            assert_eq!([0, 1, 2].map(|layer| reader.color(device, middle(layer), level)), COLORS);
        }
        assert_eq!(array.data::<Color>(device, 1)?, [Color::LIME; 8]);
        assert_refused(array.layer(3), ErrorKind::OutOfRange, &["layer 3"]);
    }
    Ok(())
}
