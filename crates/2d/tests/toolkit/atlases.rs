//! JSON sheets, loose images and animations.

use cna_llgl::anyhow::Result;
use cna_llgl::glam::{Vec2, vec2};
use cna_llgl::model::ImageData;
use cna_llgl::*;
use cna_llgl_2d::*;

use crate::support::*;

/// `a` is `RGB WYC`, rotated clockwise and trimmed from `UNTRIMMED`. It touches `b`.
const SHEET: &str = "WRMM YGMM CBMM";
const UNTRIMMED: &str = "........ ........ ....RGB. ....WYC. ........ ........ ........";
pub const FRAMES: &str = r#"{"frames": {
    "b.png": {"frame": {"x": 2, "y": 0, "w": 2, "h": 3}},
    "a.png": {"frame": {"x": 0, "y": 0, "w": 3, "h": 2}, "rotated": true, "trimmed": true, "pivot": {"x": 0.5, "y": 1},
              "spriteSourceSize": {"x": 4, "y": 2, "w": 3, "h": 2}, "sourceSize": {"w": 8, "h": 7}}},
    "animations": {"both": ["a.png", "b.png", "a.png"]}, "meta": {"image": "sheet.png"}}"#;

fn load_sheet(device: &mut GraphicsDevice, json: &str) -> Result<Atlas> {
    load(device, &[("sheet.json", json.as_bytes()), ("sheet.png", &png(SHEET))])
}

fn names(animation: &Animation) -> String {
    animation.frames().iter().map(Frame::name).collect()
}

#[test]
fn a_trimmed_and_rotated_frame_draws_as_its_own_texture_would_under_linear_sampling() -> Result<()>
{
    with_device(|device| {
        let atlas = load_sheet(device, FRAMES)?;
        assert_eq!(names(atlas.animation("both")?), "a.pngb.pnga.png");
        assert_eq!(
            (atlas.frames()[0].name(), atlas.frame("a")?.pivot()),
            ("b.png", vec2(4.0, 7.0))
        );
        assert_eq!(atlas.frame("a")?.source().size(), glam::ivec2(5, 4));
        let at = Sprite::at(vec2(20.25, 21.75)).with_origin(vec2(3.0, 1.0));
        let sprites = [
            at.with_scale(vec2(3.0, 2.0)),
            at.with_size(vec2(19.0, 13.0)).with_effects(SpriteEffects::FlipHorizontally),
            at.with_scale(Vec2::splat(2.5))
                .with_rotation(0.7)
                .with_effects(SpriteEffects::FlipBoth),
            at.with_scale(vec2(-3.0, 2.0)),
            at.with_scale(vec2(2.0, -3.0)).with_effects(SpriteEffects::FlipVertically),
        ];
        for (name, width, own) in [("a", 8, UNTRIMMED), ("b", 2, "MM MM MM")] {
            let own = colors(own);
            let own = Texture2D::new(device, width, own.len() as u32 / width, &own)?;
            for sprite in sprites {
                let got = render(device, [48, 48], SpriteOptions::new(), |batch| {
                    atlas.frame(name)?.draw(batch, sprite)
                })?;
                let want = render(device, [48, 48], SpriteOptions::new(), |batch| {
                    Ok(batch.draw(&own, sprite)?)
                })?;
                assert!(want.iter().any(|pixel| pixel.a == 255));
                assert_near(&got, &want, 3);
            }
        }
        let part = Sprite::at(Vec2::ZERO).with_source(Rectangle::new(5, 1, 3, 2));
        assert_eq!(
            picture(device, [3, 2], |batch| atlas.frame("a")?.draw(batch, part))?,
            "... GB."
        );
        Ok(())
    })
}

#[test]
fn tags_play_in_their_directions_and_stop_after_their_repeats() -> Result<()> {
    let frames = [(0, 100), (1, 200), (2, 100), (3, 300)].map(|(number, duration)| {
        format!(r#"{{"filename": "{number}", "frame": {{"x": 0, "y": 0, "w": 4, "h": 3}}, "duration": {duration}}}"#)
    });
    let json = format!(
        r#"{{"frames": [{}], "meta": {{"image": "C:\\art\\sheet.png", "frameTags": [
        {{"name": "back", "from": 1, "to": 3, "direction": "reverse"}},
        {{"name": "swing", "from": 0, "to": 3, "direction": "pingpong"}},
        {{"name": "twice", "from": 0, "to": 2, "direction": "pingpong_reverse", "repeat": "2"}}],
        "slices": [{{"name": "hit", "data": "3", "keys": [
            {{"frame": 1, "bounds": {{"x": 1, "y": 1, "w": 2, "h": 2}}, "center": {{"x": 1, "y": 0, "w": 1, "h": 1}}}},
            {{"frame": 3, "bounds": {{"x": 0, "y": 0, "w": 0, "h": 0}}}}]}}]}}}}"#,
        frames.join(",")
    );
    with_device(|device| {
        let atlas = load_sheet(device, &json)?;
        let at = |animation: &Animation, times: &[f32]| -> String {
            times.iter().map(|&time| animation.frame_at(time).name()).collect()
        };
        assert_eq!(at(&atlas.sequence("")?, &[-1.0, 0.099, 0.1, 0.3, 0.4, 0.7, 7.1]), "0012301");
        assert_eq!(
            (&*names(atlas.animation("back")?), &*names(atlas.animation("swing")?)),
            ("321", "012321")
        );
        let twice = atlas.animation("twice")?;
        assert_eq!(
            (&*at(twice, &[0.0, 0.1, 0.3, 0.4, 0.6, 99.0]), twice.duration()),
            ("210122", 0.7)
        );
        assert_eq!(at(&atlas.animation("back")?.clone().with_looping(false), &[0.0, 0.65]), "31");

        let mut animator = Animator::new(twice);
        for (frame, is_finished) in [("1", false), ("1", false), ("2", true)] {
            animator.update(0.25)?;
            animator.play(twice);
            assert_eq!((animator.frame().name(), animator.is_finished()), (frame, is_finished));
        }
        animator.play(atlas.animation("back")?);
        assert_eq!((animator.frame().name(), animator.is_finished()), ("3", false));
        assert_refused(animator.update(f32::NAN), &["NaN"]);

        let hits = atlas.frames().iter().map(|frame| Ok(atlas.slice("hit", frame)?.is_some()));
        assert_eq!(hits.collect::<Result<Vec<bool>>>()?, [false, true, true, false]);
        let hit = &atlas.slices()[0];
        assert_eq!((&*hit.user_data, hit.center), ("3", Some(Rectangle::new(1, 0, 1, 1))));
        assert_eq!(picture(device, [2, 2], |batch| hit.image.draw(batch, Vec2::ZERO))?, "GM BM");
        assert_refused(
            atlas.slice("hit", &device.white_texture().into()),
            &["does not belong to this atlas"],
        );
        assert_refused(atlas.animation("Back"), &["\"Back\"", "\"swing\""]);
        Ok(())
    })
}

#[test]
fn loose_images_and_sheets_of_several_pages_become_one_atlas() -> Result<()> {
    let frame = |name: &str| {
        format!(r#"[{{"filename": "{name}", "frame": {{"x": 0, "y": 0, "w": 1, "h": 1}}}}]"#)
    };
    let (ten, two) = (frame("run_10"), frame("run_2"));
    let sheets = [
        r#"{"images": ["run_10.png", "run_2.png"]}"#.to_owned(),
        format!(
            r#"{{"textures": [{{"image": "run_10.png", "frames": {ten}}}, {{"image": "run_2.png", "frames": {two}}}]}}"#
        ),
        format!(
            r#"{{"frames": {ten}, "meta": {{"image": "run_10.png", "related_multi_packs": ["run_2.json"]}}}}"#
        ),
    ];
    let related = format!(r#"{{"frames": {two}}}"#);
    with_device(|device| {
        for sheet in sheets {
            let files: &Files<'_> = &[
                ("art/all.json", sheet.as_bytes()),
                ("art/run_10.png", &png("R")),
                ("art/run_2.png", &png("G")),
                ("art/run_2.json", related.as_bytes()),
            ];
            let run = load::<Atlas>(device, files)?.sequence("run_")?;
            let drawn = picture(device, [2, 1], |batch| {
                run.frame_at(0.0)
                    .draw(batch, Vec2::ZERO)
                    .and(run.frame_at(0.1).draw(batch, Vec2::X))
            });
            assert_eq!(drawn?, "GR");
        }
        Ok(())
    })
}

#[test]
fn thousands_of_images_are_packed_with_none_on_another() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut sizes: Vec<[u32; 2]> =
        (0..3000).map(|_| [random.u32(1..12), random.u32(1..12)]).collect();
    sizes.extend([[5000, 2], [1, 16384]]);
    let color = |number: usize| Color::rgb(number as u8, (number >> 8) as u8, 7);
    let images = sizes.iter().enumerate().map(|(number, &[width, height])| {
        Ok((
            number.to_string(),
            ImageData::new(width, height, &vec![color(number); (width * height) as usize])?,
        ))
    });
    let images = images.collect::<Result<Vec<_>>>()?;
    with_device(|device| {
        let atlas = Atlas::pack(device, images)?;
        let page = atlas.frames()[0].texture();
        let texels: Vec<Color> = page.data(device)?;
        for (number, frame) in atlas.frames().iter().enumerate() {
            assert_eq!(
                (frame.source().size().as_uvec2().to_array(), frame.texture() == page),
                (sizes[number], number < 3000)
            );
            let area = frame.source().inflated(glam::IVec2::ONE);
            let rows = (area.y..area.bottom()).filter(|_| number < 3000);
            let mut own = rows.flat_map(|y| {
                &texels[(y * page.width() as i32 + area.x) as usize..][..area.width as usize]
            });
            assert!(own.all(|&texel| texel == color(number)), "frame {number}");
        }
        let wide = ImageData::new(16385, 1, &[Color::RED; 16385])?;
        assert_refused(Atlas::pack(device, [("wide", wide)]), &["\"wide\"", "16385", "16384"]);
        Ok(())
    })
}

#[test]
fn a_bad_sheet_is_refused_with_its_cause() -> Result<()> {
    with_device(|device| {
        for (from, to, cause) in [
            (r#""x": 2"#, r#""x": 3"#, "\"b.png\": the rectangle at [3, 0]"),
            (r#""w": 8"#, r#""w": 99999"#, "99999, not an integer from 1 to 16384"),
            (r#"["a.png","#, r#"["c.png","#, "unknown frame \"c.png\""),
            (r#""x": 0.5"#, r#""x": null"#, "\"a.png\": `pivot`: `x` or `y` is missing"),
            (
                r#""meta": {"#,
                r#""meta": {"frameTags": [{"from": 0, "to": 1, "direction": "FORWARD"}], "#,
                "\"FORWARD\" is not forward, reverse, pingpong or pingpong_reverse",
            ),
            ("sheet.png", "gone.png", "gone.png"),
            (r#""rotated""#, r#""triangles": [], "rotated""#, "polygon"),
            (r#""frames""#, r#""farms""#, "not a sprite sheet"),
            (
                r#""meta": {"#,
                r#""meta": {"frameTags": [{"from": 0, "to": 2}], "#,
                "frames 0 to 2, but there are 2",
            ),
        ] {
            assert_refused(load_sheet(device, &FRAMES.replace(from, to)), &["sheet.json", cause]);
        }
        assert_refused(Animation::new([], 10.0), &["at least one frame"]);
        assert_refused(
            Animation::new([device.white_texture().into()], 0.0),
            &["0 frames a second"],
        );
        Ok(())
    })
}

#[test]
fn frame_names_match_however_their_accents_are_encoded() -> Result<()> {
    let sheet = r#"{"frames": {"e\u0301pe\u0301e1.png": {"frame": {"x": 0, "y": 0, "w": 2, "h": 2}}},
        "animations": {"swing": ["\u00e9pe\u0301e1.png"]}, "meta": {"image": "tiles.png"}}"#;
    with_device(|device| {
        let atlas: Atlas =
            load(device, &[("a.json", sheet.as_bytes()), ("tiles.png", &png(TILES))])?;
        for name in ["\u{e9}p\u{e9}e", "e\u{301}pe\u{301}e"] {
            assert_eq!(atlas.frame(&format!("{name}1"))?, &atlas.animation("swing")?.frames()[0]);
            assert_eq!(atlas.sequence(name)?.frames().len(), 1);
        }
        Ok(())
    })
}
