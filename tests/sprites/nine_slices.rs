//! Panels whose corners keep their size.

use std::f32::consts::FRAC_PI_2;

use cna_llgl::glam::{Vec2, vec2};
use cna_llgl::*;

use crate::common::{self, assert_refused};
use crate::{BLACK, BLUE, GREEN, RED, WHITE, letters, sharp};

#[test]
fn the_middle_is_stretched_or_tiled_between_the_borders() -> Result<()> {
    let device = &mut *common::device(8, 1);
    let bar = Texture2D::new(device, 4, 1, &[RED, GREEN, WHITE, BLUE])?;
    let wide = |width: f32| Sprite::at(Vec2::ZERO).with_size(vec2(width, 1.0));
    for (fill, sprite, expected) in [
        (SliceFill::Stretch, wide(8.0), "RGGGWWWB"),
        (SliceFill::Tile, wide(8.0), "RGWGWGWB"),
        (SliceFill::Tile, wide(7.0), "RGWGWGB."),
        (SliceFill::TileToFit, wide(6.0), "RGWGWB.."),
        (SliceFill::TileToFit, wide(4.8), "RGWWB..."),
        (SliceFill::Tile, wide(2.0), "RB......"),
        (SliceFill::Stretch, wide(1.0).with_scale(vec2(4.0, 1.0)), "RRBB...."),
        (SliceFill::Tile, wide(4.0).with_scale(vec2(2.0, 1.0)), "RRGGWWBB"),
        (SliceFill::Tile, wide(7.0).with_effects(SpriteEffects::FlipHorizontally), "BGWGWGR."),
        (
            SliceFill::Stretch,
            wide(6.0).with_origin(vec2(4.0, 0.0)).with_scale(vec2(-1.0, 1.0)),
            "BWWGGR..",
        ),
        (SliceFill::Stretch, wide(5.0).with_source(Rectangle::new(1, 0, 3, 1)), "GWWWB..."),
    ] {
        device.clear(BLACK)?;
        let mut batch = SpriteBatch::begin(device, sharp())?;
        batch.draw_nine_slice(&bar, NineSlice::new(1, 0, 1, 0).with_fill(fill, fill), sprite)?;
        batch.end()?;
        assert_eq!(letters(device), expected, "{fill:?}, {sprite:?}");
    }
    Ok(())
}

#[test]
fn no_slice_bleeds_into_another_under_linear_sampling() -> Result<()> {
    let device = &mut *common::device(6, 8);
    let texels = [RED, GREEN, BLUE, GREEN, WHITE, GREEN, BLUE, GREEN, RED];
    let panel = Texture2D::new(device, 3, 3, &texels)?;
    let turned = Sprite::at(vec2(6.0, 0.0)).with_size(vec2(4.0, 3.0)).with_rotation(FRAC_PI_2);
    for fill in [SliceFill::Stretch, SliceFill::Tile, SliceFill::TileToFit] {
        device.clear(BLACK)?;
        let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
        let slices = NineSlice::uniform(1).with_fill(fill, fill);
        batch.draw_nine_slice(&panel, slices, turned.with_scale(Vec2::splat(2.0)))?;
        batch.end()?;
        assert_eq!(
            letters(device),
            "BBGGRR BBGGRR GGWWGG GGWWGG GGWWGG GGWWGG RRGGBB RRGGBB",
            "{fill:?}"
        );
    }
    Ok(())
}

#[test]
fn bad_panels_are_refused() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let panel = Texture2D::new(device, 3, 3, &[RED; 9])?;
    let mut batch = SpriteBatch::begin(device, sharp())?;
    let tiled = NineSlice::uniform(1).with_fill(SliceFill::Tile, SliceFill::Tile);
    for (slices, size, kind, word) in [
        (NineSlice::new(2, 0, 1, 0), 9.0, ErrorKind::OutOfRange, "borders"),
        (tiled, -1.0, ErrorKind::OutOfRange, "[-1, -1]"),
        (tiled, 1e30, ErrorKind::OutOfRange, "4194304"),
        (tiled, f32::NAN, ErrorKind::InvalidArgument, "NaN"),
    ] {
        let sprite = Sprite::at(Vec2::ZERO).with_size(Vec2::splat(size));
        assert_refused(batch.draw_nine_slice(&panel, slices, sprite), kind, &[word]);
    }
    batch.end()?;
    assert_eq!(letters(device), ".");
    Ok(())
}
