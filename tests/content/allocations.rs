//! What each frame does must not touch the heap.

use cna_llgl::anyhow::Result;
use cna_llgl::glam::{Mat4, Vec2, Vec3};
use cna_llgl::math::Ray;
use cna_llgl::model::{AnimationPlayer, ClipData, StyledModel};
use cna_llgl::text::{LayoutOptions, TextLayout};
use cna_llgl::{Model, Sprite, SpriteBatch, SpriteFont, SpriteOptions};

use crate::heap::HEAP;
use crate::{animation, common, deformation, models};

/// The first frame must allocate, which shows that the counter works, and the third must not.
fn assert_settles(mut frame: impl FnMut() -> Result<()>) -> Result<()> {
    let mut counts = [0; 3];
    for count in &mut counts {
        let before = HEAP.get().0;
        frame()?;
        *count = HEAP.get().0 - before;
    }
    assert!(counts[0] > 0 && counts[2] == 0, "allocations in each frame: {counts:?}");
    Ok(())
}

#[test]
fn drawing_cached_text_allocates_nothing() -> Result<()> {
    let device = &mut common::device(32, 32);
    let font = SpriteFont::built_in(24.0)?;
    assert_settles(|| {
        let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
        let text = "Score: 120\nmissing 😀";
        batch.draw_string(&font, text, Sprite::at(Vec2::ZERO).with_origin(font.measure(text)?))?;
        Ok(batch.end()?)
    })
}

#[test]
fn latin_text_that_changes_allocates_nothing() -> Result<()> {
    let device = &mut common::device(32, 32);
    let font = SpriteFont::from_file("/usr/share/fonts/truetype/noto/NotoSans-Regular.ttf", 24.0)?;
    let mut layout = TextLayout::new(&font, "", LayoutOptions::new().with_width(Some(1e4)))?;
    let mut letters: Vec<char> = ('!'..='~').chain("  é—’".chars()).collect();
    let mut random = fastrand::Rng::with_seed(2);
    let mut text = String::with_capacity(200);
    assert_settles(|| {
        random.shuffle(&mut letters);
        text.clear();
        text.extend(&letters);
        layout.set_text(&text)?;
        let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
        batch.draw_layout(&layout, Vec2::ZERO)?;
        batch.draw_string(&font, &text, Vec2::ZERO)?;
        // This is shaped. HarfRust allocates only for a mark that has no letter of its own in the font.
        text.push_str("e\u{301}");
        batch.draw_string(&font, &text, Vec2::ZERO)?;
        Ok(batch.end()?)
    })
}

#[test]
fn animating_and_drawing_a_model_allocates_nothing() -> Result<()> {
    let device = &mut common::device(8, 8);
    let model = models::load(device, &animation::skinned_square())?;
    let (rest, mut pose, effect) = (model.rest_pose(), model.rest_pose(), models::front_view());
    assert_settles(|| {
        pose.sample(&model.clips()[0], 0.5)?;
        pose.blend(&rest, 0.5)?;
        Ok(model.draw(device, &pose, &effect)?)
    })
}

#[test]
fn morphing_styling_fading_and_picking_allocate_nothing() -> Result<()> {
    let device = &mut common::device(8, 8);
    let mut data = deformation::creature(100, 8, 3)?;
    data.clips = vec![ClipData::default(); 2];
    let model = Model::new(device, &data)?;
    let (mut player, mut hero) = (AnimationPlayer::new(&model), StyledModel::new(&model));
    assert_settles(|| {
        model.clips().iter().try_for_each(|clip| player.play(clip, 1.0))?;
        player.advance(0.1)?;
        hero.material_mut(0)?.roughness *= 0.9;
        hero.set_visible(1, !hero.is_visible(1)?)?;
        hero.bounds(player.pose())?;
        hero.intersect(player.pose(), Mat4::IDENTITY, Ray::new(Vec3::ZERO, Vec3::X))?;
        Ok(hero.draw(device, player.pose(), &models::front_view())?)
    })
}
