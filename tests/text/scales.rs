//! Text on a target whose physical pixels differ from its logical pixels.

use cna_llgl::glam::Mat4;

use crate::*;

/// At 10 pixels, `A` advances by 7 and is a box of 4 by 8 that starts 2 from its origin.
fn box_font() -> Result<SpriteFont> {
    let glyph = BoxGlyph { character: 'A', advance: 70, ink: [20, 0, 60, 80] };
    Ok(SpriteFont::from_bytes(&ttf::font(&[glyph], Kerning::None), 10.0)?)
}

fn zoomed(zoom: f32) -> SpriteOptions {
    SpriteOptions::new().with_transform(Mat4::from_scale(Vec2::splat(zoom).extend(1.0)))
}

/// Presents a frame, and returns the bytes of texels and sprites that it has uploaded.
fn frame(device: &mut GraphicsDevice, font: &SpriteFont, options: SpriteOptions) -> Result<u64> {
    let mut batch = SpriteBatch::begin(device, options)?;
    batch.draw_string(font, "AA", ORIGIN)?;
    batch.end()?;
    device.present()?;
    Ok(device.statistics().bytes_uploaded)
}

#[test]
fn edges_fall_on_real_pixels_whatever_scales_the_text() -> Result<()> {
    let (device, font) = (&mut common::device(32, 32), box_font()?);
    let (plain, at) = (SpriteOptions::new, Sprite::at(vec2(1.0, 3.0)));
    let doubled = white_boxes(&[[6, 6, 8, 16], [20, 6, 8, 16]]);
    let scaled = Sprite::at(vec2(2.3, 5.8)).with_scale(Vec2::splat(2.0));
    assert_eq!(render(device, &font, "AA", scaled)?, doubled);
    assert_eq!(render_with(device, zoomed(2.0), &font, "AA", at)?, doubled);
    // The text starts at (1.5, 4.5), and its second glyph 10.5 further on.
    let between = white_boxes(&[[5, 5, 6, 12], [16, 5, 6, 12]]);
    assert_eq!(render_with(device, zoomed(1.5), &font, "AA", at)?, between);
    let flipped = at.with_effects(SpriteEffects::FlipBoth);
    let mirrored = white_boxes(&[[3, 8, 6, 12], [14, 8, 6, 12]]);
    assert_eq!(render_with(device, zoomed(1.5), &font, "AA", flipped)?, mirrored);
    let turned = Sprite::at(vec2(15.0, 1.0)).with_rotation(std::f32::consts::FRAC_PI_2);
    let upright = white_boxes(&[[11, 5, 12, 6], [11, 16, 12, 6]]);
    assert_eq!(render_with(device, zoomed(1.5), &font, "AA", turned)?, upright);

    device.set_presentation_mode(PresentationMode::Stretch);
    device.set_virtual_size(Some([16, 16].into()))?;
    assert_eq!(render(device, &font, "AA", at)?, doubled);
    assert_eq!(render_with(device, zoomed(0.75), &font, "AA", at)?, between);
    let point = plain().with_sampler(SamplerState::POINT_CLAMP);
    assert_eq!(render_with(device, point, &font, "AA", at)?, doubled);
    assert_eq!(font.measure("AA")?, vec2(14.0, 10.0));
    device.set_virtual_size(Some([16, 32].into()))?;
    assert_eq!(render(device, &font, "AA", at)?, white_boxes(&[[6, 3, 8, 8], [20, 3, 8, 8]]));
    Ok(())
}

#[test]
fn bars_of_half_a_pixel_do_not_blur_it() -> Result<()> {
    let options = DeviceOptions::new(32, 32).with_presentation_mode(PresentationMode::Letterbox);
    let device = &mut common::device_with(options.with_virtual_size(32, 31));
    let drawn = render(device, &box_font()?, "A", Sprite::at(vec2(1.0, 3.0)))?;
    assert_eq!(drawn[32..31 * 32], white_boxes(&[[3, 4, 4, 8]])[32..31 * 32]);
    Ok(())
}

#[test]
fn unscaled_text_keeps_the_fraction_of_its_position() -> Result<()> {
    let drawn = render(&mut common::device(32, 32), &box_font()?, "A", vec2(0.5, 0.0).into())?;
    common::assert_near(drawn[2], Color::rgb(128, 128, 255));
    assert_eq!(drawn[3..6], [Color::WHITE; 3]);
    Ok(())
}

#[test]
fn a_glyph_and_its_outline_are_those_of_a_font_of_the_real_size() -> Result<()> {
    let device = &mut common::device(60, 60);
    let emoji = Typeface::from_file("/usr/share/fonts/truetype/noto/NotoColorEmoji.ttf")?;
    let font_of = |scale: f32| -> Result<SpriteFont> {
        let mut font = SpriteFont::built_in(12.0 * scale)?;
        font.add_fallback(&emoji)?;
        font.set_outline(scale, Color::RED)?;
        Ok(font)
    };
    let ink = |pixels: Vec<Color>| Vec::from_iter(pixels.into_iter().filter(|&c| c != Color::BLUE));
    let (font, at) = (font_of(1.0)?, Sprite::at(Vec2::splat(4.0)));
    for (side, text) in [(48, "g"), (40, "&"), (30, "@"), (80, "R"), (24, "😀")] {
        device.set_virtual_size(None)?;
        let expected = ink(render(device, &font_of(60.0 / side as f32)?, text, at)?);
        device.set_virtual_size(Some([side, side].into()))?;
        let drawn = ink(render(device, &font, text, at)?);
        let brightness = |ink: &[Color]| Vec::from_iter(ink.iter().map(|c| c.g).filter(|&g| g > 0));
        assert_eq!(brightness(&drawn), brightness(&expected), "{text} in {side}");
        let red = |ink: &[Color]| ink.iter().map(|c| f32::from(c.r)).sum::<f32>();
        assert!((red(&drawn) / red(&expected) - 1.0).abs() < 0.005, "{text} in {side}");
    }
    Ok(())
}

#[test]
fn joined_letters_keep_their_distances() -> Result<()> {
    let device = &mut common::device(160, 64);
    let arabic = Typeface::from_file("/usr/share/fonts/truetype/noto/NotoSansArabic-Regular.ttf")?;
    let (small, large) = (SpriteFont::new(&arabic, 16.0)?, SpriteFont::new(&arabic, 24.0)?);
    assert_eq!(small.ascent() * 1.5, large.ascent());
    let expected = render(device, &large, "مستشفى", ORIGIN)?;
    let drawn = render_with(device, zoomed(1.5), &small, "مستشفى", ORIGIN)?;
    // Either may round an edge to the next quarter of a pixel.
    let worst = drawn.iter().zip(&expected).map(|(&a, &b)| common::distance(a, b)).max();
    assert!(expected.contains(&Color::WHITE) && worst <= Some(66), "{worst:?}");
    Ok(())
}

#[test]
fn a_point_sampler_shows_the_texels_that_the_game_magnifies() -> Result<()> {
    let (device, font) = (&mut common::device(32, 32), SpriteFont::built_in(8.0)?);
    let small = render(device, &font, "a", ORIGIN)?;
    let point = zoomed(3.0).with_sampler(SamplerState::POINT_CLAMP);
    let expected = Vec::from_iter((0..1024).map(|i| small[i / 96 * 32 + i % 32 / 3]));
    assert_eq!(render_with(device, point, &font, "a", ORIGIN)?, expected);
    Ok(())
}

#[test]
fn text_that_an_effect_places_follows_only_the_virtual_size() -> Result<()> {
    let device = &mut common::device_with(DeviceOptions::new(32, 32).with_virtual_size(16, 16));
    let mut effect = BasicEffect::default();
    // The viewport is one unit wide.
    effect.projection = Mat4::from_translation(glam::vec3(-1.0, 1.0, 0.0))
        * Mat4::from_scale(glam::vec3(2.0, -2.0, 1.0));
    let (options, small) =
        (SpriteOptions::new().with_stock_effect(effect), Vec2::splat(1.0 / 16.0));
    let drawn = render_with(device, options, &box_font()?, "A", ORIGIN.with_scale(small))?;
    assert_eq!(drawn, white_boxes(&[[4, 0, 8, 16]]));
    Ok(())
}

#[test]
fn a_window_that_keeps_changing_its_size_keeps_few_atlases() -> Result<()> {
    let device = &mut common::device_with(DeviceOptions::new(32, 32).with_virtual_size(16, 16));
    let (font, mut live) = (box_font()?, Vec::new());
    for side in 33..113 {
        device.resize(side, side)?;
        frame(device, &font, SpriteOptions::new())?;
        live.push(device.statistics().live_resources);
    }
    assert!(live[79] <= live[0] + 18 && live[79] == live[40], "{live:?}");
    device.resize(32, 32)?;
    assert_eq!(render(device, &font, "A", ORIGIN)?, white_boxes(&[[4, 0, 8, 16]]));
    for _ in 0..602 {
        frame(device, &font, SpriteOptions::new())?;
    }
    assert_eq!(device.statistics().live_resources, live[0]);
    Ok(())
}

#[test]
fn an_animated_zoom_reuses_a_few_sizes_and_is_sharp_once_it_stops() -> Result<()> {
    let (device, font) = (&mut common::device(32, 32), box_font()?);
    frame(device, &font, zoomed(1.0))?;
    // No zoom comes twice, and the matrix is new in every frame.
    let pulse = (0..).map(|step| 1.5 + (step as f32 * 0.37).sin() / 2.0);
    let uploads: Vec<u64> =
        pulse.take(90).map(|zoom| frame(device, &font, zoomed(zoom))).collect::<Result<_>>()?;
    let least = *uploads.iter().min().unwrap();
    assert!(uploads[0] > least + 4 * 4 * 8 && uploads[30..] == [least; 60], "{uploads:?}");
    for _ in 0..4 {
        frame(device, &font, zoomed(1.5))?;
    }
    assert_eq!(
        render_with(device, zoomed(1.5), &font, "A", ORIGIN)?,
        white_boxes(&[[3, 0, 6, 12]])
    );
    Ok(())
}

#[test]
fn any_zoom_draws_and_a_great_one_rasterises_only_what_shows() -> Result<()> {
    let device = &mut common::device(32, 32);
    let letters: String = ('Ā'..).take(400).collect();
    let font = cell_font(&letters);
    // The view is inside the box of the 201st letter.
    let inside = ORIGIN.with_origin(vec2(2002.0, 2.0));
    for zoom in [40.0, 1e4] {
        for effects in [SpriteEffects::None, SpriteEffects::FlipHorizontally] {
            let shift = if effects == SpriteEffects::None { 0.0 } else { -4.0 * zoom };
            let sprite = Sprite::at(vec2(shift, 0.0)).with_origin(vec2(2002.0, 2.0));
            let sprite = sprite.with_scale(Vec2::splat(zoom)).with_effects(effects);
            assert_eq!(render(device, &font, &letters, sprite)?, [Color::WHITE; 1024]);
            device.present()?;
            assert!(device.statistics().sprites <= 5, "{:?}", device.statistics());
        }
    }
    for zoom in [0.0, 1e-30, 1e-6] {
        let sprite = inside.with_scale(Vec2::splat(zoom));
        assert_eq!(render(device, &font, &letters, sprite)?, white_boxes(&[]));
    }
    let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
    let outcome = batch.draw_string(&font, &letters, ORIGIN.with_scale(Vec2::NAN));
    assert_refused(outcome, ErrorKind::InvalidArgument, "finite");
    Ok(())
}
