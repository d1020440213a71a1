//! The mipmaps of images with straight alpha.

use cna_llgl::anyhow::Result;
use cna_llgl::glam::Vec2;
use cna_llgl::model::*;
use cna_llgl::*;

use crate::common;

/// The base colour map of a model with this image.
fn texture(
    device: &mut GraphicsDevice,
    image: &ImageData,
    mode: AlphaMode,
    cutoff: f32,
) -> Result<Texture2D> {
    let mut material = MaterialData::default();
    (material.alpha_mode, material.alpha_cutoff) = (mode, cutoff);
    material.base_color_map = Some(MaterialMap::new(image.clone()));
    let model =
        Model::new(device, &ModelData::from_shape(PrimitiveData::plane(Vec2::ONE)?, material))?;
    Ok(model.materials()[0].base_color_map.as_ref().unwrap().texture.clone())
}

/// Orange where `is_solid`, and elsewhere a blue that nobody should see.
fn pixels(width: u32, height: u32, is_solid: impl Fn(u32, u32) -> bool) -> Vec<Color> {
    let texel = |index: u32| match is_solid(index % width, index / width) {
        true => Color::rgb(255, 128, 0),
        false => Color::rgba(0, 0, 255, 0),
    };
    (0..width * height).map(texel).collect()
}

#[test]
fn every_level_of_a_cut_out_passes_as_much_as_the_top_in_each_half() -> Result<()> {
    let device = &mut common::device(1, 1);
    for (width, height, cutoff) in [(256, 256, 0.5), (256, 64, 0.9), (200, 131, 0.1)] {
        // Thin wires on the left, and a sheet with thin slits on the right.
        let top = pixels(width, height, |x, y| (x % 8 == 0 || y % 16 == 0) == (x < width / 2));
        let texture =
            texture(device, &ImageData::new(width, height, &top)?, AlphaMode::Mask, cutoff)?;
        let shares = |texels: &[Color], width: usize| {
            [0, width - width / 2].map(|start| {
                let half = texels.chunks(width).flat_map(|row| &row[start..][..width / 2]);
                let passed =
                    half.clone().filter(|texel| f32::from(texel.a) / 255.0 >= cutoff).count();
                (passed as f32 / half.clone().count() as f32, half.count() as f32)
            })
        };
        assert!(texture.level_count() >= 5);
        for level in 1..texture.level_count() {
            let texels: Vec<Color> = texture.region(device, level, None)?;
            assert!(texels.len() >= 16 && texels.iter().all(|t| (t.r, t.g, t.b) == (255, 128, 0)));
            let halves = shares(&texels, (width >> level) as usize)
                .into_iter()
                .zip(shares(&top, width as usize));
            for ((share, count), (expected, _)) in halves {
                assert!(
                    (share - expected).abs() < 0.03 + 1.5 / count,
                    "{share}, not {expected}, at level {level} of {width}"
                );
            }
        }
    }
    Ok(())
}

#[test]
fn the_edge_of_a_solid_shape_stays_straight() -> Result<()> {
    let device = &mut common::device(1, 1);
    let image = ImageData::new(64, 64, &pixels(64, 64, |x, _| x < 27))?;
    let texels: Vec<Color> =
        texture(device, &image, AlphaMode::Mask, 0.5)?.region(device, 3, None)?;
    // Three of the fourth texel's eight columns are solid.
    assert!(
        texels
            .chunks(8)
            .all(|row| row.iter().map(|texel| texel.a).eq([255, 255, 255, 96, 0, 0, 0, 0]))
    );
    Ok(())
}

#[test]
fn blended_levels_take_no_colour_from_unseen_texels_but_opaque_ones_do() -> Result<()> {
    let device = &mut common::device(1, 1);
    let stripes = pixels(8, 8, |x, _| x % 4 == 0);
    let image = ImageData::new(8, 8, &stripes)?;
    let path = crate::folder("straight-mipmaps").join("stripes.png");
    Texture2D::new(device, 8, 8, &stripes)?.save_png(device, &path, TextureAlpha::Straight)?;
    let options = ImageOptions::new().with_alpha(TextureAlpha::Straight).with_mipmaps(true);
    for texture in [
        texture(device, &image, AlphaMode::Blend, 0.5)?,
        Texture2D::from_file(device, &path, options)?,
    ] {
        assert_eq!(
            texture.region::<Color>(device, 1, None)?[..2],
            [128, 0].map(|a| Color::rgba(255, 128, 0, a))
        );
        assert_eq!(texture.region::<Color>(device, 3, None)?, [Color::rgba(255, 128, 0, 64)]);
    }
    let ignored: Vec<Color> =
        texture(device, &image, AlphaMode::Opaque, 0.5)?.region(device, 3, None)?;
    common::assert_near(ignored[0], Color::rgba(64, 32, 191, 64));
    Ok(())
}
