//! How maps are drawn and changed.

use cna_llgl::anyhow::Result;
use cna_llgl::glam::{IVec2, Mat4, Vec2, ivec2, vec2};
use cna_llgl::*;
use cna_llgl_2d::*;

use crate::support::*;

const ONE_CELL: &str = r#"width="1" height="1""#;

#[test]
fn all_eight_orientations_of_a_tile_show() -> Result<()> {
    let ids: Vec<String> = (0..8_u32).map(|flips| (flips << 29 | 5).to_string()).collect();
    with_device(|device| {
        let map = load_map(device, &tmx("width='8' height='1'", &layer("", &ids.join(","))))?;
        // None, diagonal, vertical and both of these, and then the same with the horizontal flip.
        assert_eq!(map_picture(device, [16, 2], &map)?, "RGRBBWGWGRBRWBWG BWGWRGRBWBWGGRBR");
        Ok(())
    })
}

#[test]
fn no_seam_shows_at_any_position_zoom_or_angle() -> Result<()> {
    // The white tile lies between others in its sheet, and is drawn in all orientations.
    let sheet: Vec<Color> = (0..48 * 48)
        .map(|at| ivec2(at % 48, at / 48) / 16)
        .map(|tile| if tile == IVec2::ONE { Color::WHITE } else { Color::RED })
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    let ids: Vec<String> = (0..64 * 64).map(|_| (random.u32(0..8) << 29 | 5).to_string()).collect();
    let chunk = |corner: i32| {
        format!("<chunk x='{corner}' y='{corner}' width='64' height='64'>{}</chunk>", ids.join(","))
    };
    let text = format!(
        "<map width='1' height='1' tilewidth='16' tileheight='16' infinite='1'>
        <tileset firstgid='1' tilewidth='16' tileheight='16'><image source='tiles.png'/></tileset>
        <layer offsetx='0.3' offsety='-7.77' parallaxx='0.9999'><data encoding='csv'>{}{}</data></layer></map>",
        chunk(-32),
        chunk(4064)
    );
    with_profile(Profile::Extended, |device| {
        let map: TileMap =
            load(device, &[("map.tmx", text.as_bytes()), ("tiles.png", &png_of(48, &sheet))])?;
        for samples in [1, 4] {
            let target = RenderTarget2D::new(
                device,
                64,
                48,
                RenderTargetOptions::new().with_samples(samples),
            )?;
            for step in 0..120 {
                let middle = if step % 2 == 0 { 0.0 } else { 65536.0 };
                let mut camera = Camera2D::at(vec2(random.f32(), random.f32()) * 64.0 + middle);
                camera.zoom = if samples == 1 { 0.11 } else { 0.34 } * 40_f32.powf(random.f32());
                camera.rotation = if step % 5 == 0 { random.f32() } else { 0.0 };
                device.set_render_target(&target)?;
                device.clear(Color::BLUE)?;
                let sampler = if step % 3 == 0 {
                    SamplerState::POINT_CLAMP
                } else {
                    SamplerState::LINEAR_CLAMP
                };
                let options = SpriteOptions::new().with_transform(camera.matrix(device.viewport()));
                let mut batch = SpriteBatch::begin(device, options.with_sampler(sampler))?;
                map.draw(&mut batch, MapOptions::new())?;
                batch.end()?;
                device.set_back_buffer()?;
                let wrong = target
                    .data::<Color>(device)?
                    .into_iter()
                    .filter(|&pixel| pixel != Color::WHITE);
                assert_eq!(wrong.count(), 0, "{camera:?} with {samples} samples");
            }
        }
        Ok(())
    })
}

#[test]
fn no_seam_shows_between_diamonds_or_hexagons() -> Result<()> {
    let grids = [
        "'isometric'",
        "'staggered' staggeraxis='y'",
        "'hexagonal' staggeraxis='y' hexsidelength='8'",
        "'hexagonal' staggeraxis='x' hexsidelength='16'",
    ];
    let mut random = fastrand::Rng::with_seed(3);
    with_profile(Profile::Extended, |device| {
        for grid in grids {
            let ids: Vec<String> = (0..96 * 96).map(|_| random.u32(1..=3).to_string()).collect();
            let text = format!(
                "<map width='96' height='96' tilewidth='32' tileheight='16' orientation={grid}>
                <tileset firstgid='1' tilewidth='32' tileheight='16'><image source='tiles.png'/></tileset>
                {}</map>",
                layer("offsetx='0.3'", &ids.join(","))
            );
            let mut load_with = |sheet: &[Color]| -> Result<TileMap> {
                load(device, &[("map.tmx", text.as_bytes()), ("tiles.png", &png_of(96, sheet))])
            };
            // Each texel belongs to the cell that its centre lies in, so the tiles fit exactly.
            let cells = load_with(&[Color::WHITE; 96 * 16])?.layer(0)?.grid();
            let cell = ivec2(4, 4);
            let sheet = (0..96 * 16).map(|at| {
                let texel = vec2((at % 32) as f32 + 0.51, (at / 96) as f32 + 0.5);
                let is_inside = cells.cell_at(cells.cell_corner(cell) + texel) == cell;
                if is_inside { Color::WHITE } else { Color::TRANSPARENT }
            });
            let map = load_with(&sheet.collect::<Vec<_>>())?;
            let [min, max] = map.bounds();
            for step in 0..72 {
                let options = RenderTargetOptions::new().with_samples([1, 1, 4][step % 3]);
                let target = RenderTarget2D::new(device, 64, 48, options)?;
                let mut camera = Camera2D::at(min.midpoint(max).round() + vec2(0.3, 0.0));
                if step < 24 {
                    // Pixel centres lie exactly between texels.
                    camera.position += vec2(0.5, 0.5) * (step / 12) as f32;
                    camera.zoom = [0.5, 1.0][step / 12];
                } else {
                    camera.position += vec2(random.f32(), random.f32()) * 32.0;
                    camera.zoom = 0.2 * 30_f32.powf(random.f32());
                    camera.rotation = if step % 5 == 0 { random.f32() } else { 0.0 };
                }
                let sampler = [SamplerState::POINT_CLAMP, SamplerState::LINEAR_CLAMP][step % 2];
                let tint = [Color::WHITE, Color::WHITE * 0.5][step / 6 % 2];
                device.set_render_target(&target)?;
                device.clear(Color::BLACK)?;
                let options = SpriteOptions::new().with_transform(camera.matrix(device.viewport()));
                let mut batch = SpriteBatch::begin(device, options.with_sampler(sampler))?;
                map.draw(&mut batch, MapOptions::new().with_color(tint))?;
                batch.end()?;
                device.set_back_buffer()?;
                // Up to four tiles are blended into a pixel, and each is rounded to 8 bits.
                let pixels = target.data::<Color>(device)?;
                let worst = pixels.iter().map(|pixel| pixel.r.abs_diff(tint.r)).max();
                assert!(worst <= Some(3), "{worst:?} in {grid} at step {step}, {camera:?}");
            }
        }
        Ok(())
    })
}

#[test]
fn any_view_shows_what_the_whole_map_has_there() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(2);
    let ids =
        (0..40 * 40).map(|_| if random.u8(0..4) == 0 { random.u32(0..16) << 28 | 1 } else { 0 });
    let cells = layer(
        "offsetx='3' offsety='-2'",
        &ids.map(|id| id.to_string()).collect::<Vec<_>>().join(","),
    );
    let objects = "<objectgroup><object gid='1' x='70' y='70' width='24' height='8' rotation='90'/></objectgroup>";
    with_device(|device| {
        for orientation in [
            "'orthogonal' renderorder='left-up'",
            "'orthogonal'",
            "'isometric'",
            "'oblique' skewx='-2' skewy='1'",
            "'staggered' staggeraxis='x'",
            "'staggered' staggeraxis='y'",
        ] {
            let text = format!(
                "<map width='40' height='40' tilewidth='4' tileheight='4' orientation={orientation}>
                <tileset firstgid='1' tilewidth='12' tileheight='2'><tileoffset x='-5' y='7'/><image source='tile.png'/></tileset>
                {cells}{objects}</map>"
            );
            let map: TileMap = load(
                device,
                &[("map.tmx", text.as_bytes()), ("tile.png", &png("RGBWYCMKRGBW KMCYWBGRKMCY"))],
            )?;
            let everything = MapOptions::new().with_view(Vec2::splat(-1e6), Vec2::splat(1e6));
            let whole =
                render(device, [160, 160], point_sampled(), |batch| map.draw(batch, everything))?;
            assert!(whole.iter().filter(|pixel| pixel.a > 0).count() > 2000);
            for _ in 0..30 {
                let (x, y) = (random.usize(0..150), random.usize(0..150));
                let view = looking_from(vec2(x as f32, y as f32));
                let got =
                    render(device, [10, 10], view, |batch| map.draw(batch, MapOptions::new()))?;
                let want: Vec<Color> =
                    (y..y + 10).flat_map(|y| whole[y * 160 + x..][..10].to_vec()).collect();
                assert_eq!(letters(&got, 10), letters(&want, 10), "{orientation} at {x}, {y}");
            }
        }
        Ok(())
    })
}

#[test]
fn tiles_that_overlap_are_drawn_in_tileds_order() -> Result<()> {
    with_device(|device| {
        let mut draw = |attributes: &str, size: [u32; 2]| {
            let text = format!(
                "<map width='2' height='2' {attributes}>{TILESET}{}</map>",
                layer("", "1,2,3,4")
            );
            let map = load_map(device, &text)?;
            map_picture(device, size, &map)
        };
        let small = "tilewidth='1' tileheight='1' renderorder";
        assert_eq!(draw(&format!("{small}='right-down'"), [3, 2])?, "BWW BWW");
        assert_eq!(draw(&format!("{small}='left-down'"), [3, 2])?, "BBW BBW");
        assert_eq!(draw(&format!("{small}='right-up'"), [3, 2])?, "RGG BWW");
        assert_eq!(draw(&format!("{small}='left-up'"), [3, 2])?, "RRG BBW");
        let size = "tilewidth='2' tileheight='2'";
        assert_eq!(
            draw(&format!("{size} orientation='isometric'"), [4, 4])?,
            ".RR. BBGG BWWG .WW."
        );
        let staggered =
            format!("{size} orientation='staggered' staggeraxis='x' staggerindex='even'");
        assert_eq!(draw(&staggered, [3, 5])?, ".GG RRG RWW BBW BB.");
        Ok(())
    })
}

#[test]
fn a_frame_of_a_large_map_has_the_sprites_of_a_small_one_and_allocates_nothing() -> Result<()> {
    with_device(|device| {
        for side in [64_usize, 640] {
            let data = base64(&zlib(&[1, 0, 0, 0].repeat(side * side)));
            let cells =
                format!("<layer><data encoding='base64' compression='zlib'>{data}</data></layer>");
            let text = tmx(&format!("width='{side}' height='{side}'"), &cells);
            let (mut content, mut map) =
                (content(&[("map.tmx", text.as_bytes()), ("tiles.png", &png(TILES))]), None);
            let memory =
                allocation_counter::measure(|| map = Some(content.load::<TileMap>(device, "map")));
            let map = map.expect("it has been loaded")?;
            assert!(side < 640 || memory.bytes_current < 5 * 640 * 640, "{memory:?}");
            let mut frame = || {
                let mut batch = SpriteBatch::begin(device, looking_from(vec2(59.0, 61.0)))?;
                map.draw(&mut batch, MapOptions::new())?;
                batch.end()?;
                anyhow::Ok(device.present()?)
            };
            (0..3).try_for_each(|_| frame())?;
            assert_eq!(allocation_counter::measure(|| frame().unwrap()).count_total, 0);
            assert_eq!((device.statistics().sprites, device.statistics().draws), (9 * 9, 1));
        }
        Ok(())
    })
}

#[test]
fn a_changed_tile_shows_in_that_clone_alone() -> Result<()> {
    with_device(|device| {
        let layers = layer("name='ground' offsetx='1'", "1,2") + "<objectgroup name='things'/>";
        let original = load_map(device, &tmx("width='2' height='1'", &layers))?;
        let mut map = original.clone();
        let turned = Tile::new(0, 4)?.with_diagonal_flip(true).with_horizontal_flip(true);
        map.set_tile("ground", ivec2(0, 0), None)?;
        map.set_tile("ground", ivec2(2, 0), Some(turned))?;
        map.set_tile(0, ivec2(-1_000_000, 1_000_000), Some(turned))?;
        assert_refused(map.set_tile(0, IVec2::X, Some(Tile::new(0, 5)?)), &["no tile 5"]);
        assert_refused(map.set_tile(0, IVec2::X, Some(Tile::new(1, 0)?)), &["no tileset 1"]);
        assert_refused(map.set_tile(0, IVec2::MAX, None), &["2147483647", "1048576"]);
        assert_refused(map.set_tile("things", IVec2::X, None), &["not Tiles"]);
        assert_refused(map.set_tile("sky", IVec2::X, None), &["\"sky\"", "\"ground\""]);
        assert_eq!(map_picture(device, [7, 2], &map)?, "...GGBR ...GGWG");
        assert_eq!(map_picture(device, [7, 2], &original)?, ".RRGG.. .RRGG..");
        let ground = map.layer("ground")?;
        let found = [2.99, 3.0, 5.0, f32::NAN].map(|x| ground.tile_at(vec2(x, 1.0)));
        assert_eq!(
            (found, ground.tiles().count()),
            ([None, Some(Tile::new(0, 1)?), Some(turned), None], 3)
        );
        Ok(())
    })
}

#[test]
fn a_games_sprites_go_between_layers_and_groups_pass_on_their_settings() -> Result<()> {
    let (white, green) =
        (layer("opacity='0.5' tintcolor='#ffff00'", "4,0"), layer("name='front'", "0,2"));
    let layers = format!(
        "{}<group name='mist' opacity='0.5' tintcolor='#00ffff'>{white}</group>{green}",
        layer("", "1,1")
    );
    with_device(|device| {
        let mut map = load_map(device, &tmx("width='2' height='1'", &layers))?;
        let (front, options) = (map.layer_index("front")?, MapOptions::new());
        let mist = render(device, [3, 1], point_sampled(), |batch| {
            map.draw_layer(batch, "mist", options)
        })?;
        assert_near(&mist, &[Color::LIME * 0.25, Color::LIME * 0.25, Color::TRANSPARENT], 1);
        map.layer_mut("mist")?.set_visible(false);
        let drawn = picture(device, [4, 1], |batch| {
            map.draw_layers(batch, ..front, options)?;
            batch.fill_rectangle(Rectangle::new(1, 0, 2, 1), Color::BLUE)?;
            assert_refused(map.draw_layers(batch, 2..9, options), &["4 layers"]);
            map.draw_layers(batch, front.., options)
        });
        assert_eq!(drawn?, "RBGG");

        map.layer_mut(0)?.set_color(Color::WHITE * 0.5);
        let sorted = point_sampled().with_sort_mode(SpriteSortMode::BackToFront);
        let drawn = render(device, [2, 1], sorted, |batch| {
            batch.fill_rectangle(Rectangle::new(0, 0, 1, 1), Color::BLUE)?;
            map.draw(batch, options.with_depth(0.5).with_color(Color::WHITE * 0.5))
        });
        assert_near(&drawn?, &[Color::BLUE, Color::RED * 0.25], 1);
        Ok(())
    })
}

#[test]
fn tiles_animate_and_layers_scroll_by_their_parallax() -> Result<()> {
    let frames = "<tile id='0'><animation><frame tileid='1' duration='100'/><frame tileid='2' duration='200'/></animation></tile>";
    with_device(|device| {
        let text =
            tmx(ONE_CELL, &layer("", "1")).replace("</tileset>", &format!("{frames}</tileset>"));
        let map = load_map(device, &text)?;
        for (seconds, want) in [(0.0, "G"), (0.1, "B"), (0.29, "B"), (30.0, "G")] {
            assert_eq!(
                picture(device, [1, 1], |batch| map
                    .draw(batch, MapOptions::new().with_time(seconds)))?,
                want
            );
        }

        let layers =
            format!("<group parallaxx='0.5'>{}</group>", layer("parallaxx='0.5' offsetx='1'", "1"));
        let map = load_map(device, &tmx(ONE_CELL, &layers))?;
        // The view's middle is at 4 and then at 8, so the tile moves by three quarters of that.
        for (left, parallax, want) in
            [(0.0, true, "....RR.."), (4.0, true, "...RR..."), (0.0, false, ".RR.....")]
        {
            let options = MapOptions::new().with_parallax(parallax);
            let drawn = render(device, [8, 1], looking_from(Vec2::X * left), |batch| {
                map.draw(batch, options)
            })?;
            assert_eq!(letters(&drawn, 8), want);
        }

        let map = load_map(
            device,
            &tmx(
                ONE_CELL,
                "<imagelayer offsetx='3' offsety='1' repeatx='1'><image source='tiles.png'/></imagelayer>",
            ),
        )?;
        let drawn = render(device, [6, 4], looking_from(Vec2::X * -10_000.0), |batch| {
            map.draw(batch, MapOptions::new())
        })?;
        assert_eq!(letters(&drawn, 6), "...... WRGRRG WBWRRG ......");
        Ok(())
    })
}

#[test]
fn what_a_batch_cannot_draw_is_refused() -> Result<()> {
    with_device(|device| {
        let layers = layer("", "1")
            + &layer("mode='add'", "2")
            + &layer("name='shade' mode='multiply'", "2");
        let map = load_map(device, &tmx(ONE_CELL, &layers))?;
        assert_eq!(
            picture(device, [1, 1], |batch| map.draw_layers(batch, ..2, MapOptions::new()))?,
            "Y"
        );
        assert_refused(
            map_picture(device, [1, 1], &map),
            &["\"shade\"", "\"multiply\"", "BlendState"],
        );
        let mut first = |batch: SpriteOptions, options: MapOptions| {
            render(device, [1, 1], batch, |batch| map.draw_layer(batch, 0, options))
        };
        assert_refused(
            first(point_sampled(), MapOptions::new().with_position(Vec2::NAN)),
            &["NaN"],
        );
        let perspective = point_sampled().with_transform(Mat4::IDENTITY * 2.0);
        assert_refused(first(perspective.clone(), MapOptions::new()), &["with_view"]);
        assert_eq!(
            first(perspective, MapOptions::new().with_view(Vec2::ZERO, Vec2::ONE))?,
            [Color::RED]
        );
        for zoom in [0.0, 1e-30, 1e-9] {
            let tiny =
                point_sampled().with_transform(Mat4::from_scale(glam::vec3(zoom, zoom, 1.0)));
            assert_eq!(first(tiny, MapOptions::new())?, [Color::TRANSPARENT]);
        }
        Ok(())
    })
}
