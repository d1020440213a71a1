//! Triangles and shapes among sprites: their order, their draws, their effects and their errors.

use cna_llgl::glam::camera::rh::proj::directx;
use cna_llgl::glam::{Affine2, Mat4, Vec2, vec2, vec3};
use cna_llgl::*;

use crate::common::{self, assert_refused};
use crate::{BLACK, BLUE, GREEN, RED, WHITE, letters, sharp};

/// One triangle of each winding.
const INDICES: [u32; 6] = [0, 1, 2, 1, 2, 3];
const OWN_VERTEX_SHADER: [&str; 2] = [
    "uniform mat4 cna_SpriteMatrix; in vec3 cna_Position; in vec4 cna_Color0; in vec2 cna_TexCoord0;
     out vec4 tint; out vec2 uv;
     void main() { gl_Position = cna_SpriteMatrix * vec4(cna_Position, 1); tint = cna_Color0; uv = cna_TexCoord0; }",
    "uniform sampler2D colorMap; in vec4 tint; in vec2 uv; out vec4 color;
     void main() { color = texture(colorMap, uv) * tint; }",
];

fn quad(corner: Vec2, size: Vec2, color: Color) -> [Vertex2D; 4] {
    [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE]
        .map(|uv| Vertex2D::new(corner + uv * size, color).with_texture_coordinate(uv))
}

/// Options for a viewport of 4×2, one for each code path.
fn every_kind(device: &mut GraphicsDevice) -> Result<Vec<SpriteOptions>> {
    let fragment = "uniform sampler2D colorMap; in vec2 vTexCoord; in vec4 vColor; out vec4 color;
        void main() { color = texture(colorMap, vTexCoord) * vColor; }";
    let mut stock = common::vertex_colors();
    stock.projection = directx::orthographic(0.0, 4.0, 2.0, 0.0, 0.0, 1.0);
    Ok(vec![
        sharp(),
        sharp().with_rasterizer(RasterizerState::CULL_NONE),
        sharp().with_sort_mode(SpriteSortMode::Immediate),
        sharp().with_effect(&ShaderEffect::fragment(device, fragment)?),
        sharp().with_effect(&ShaderEffect::new(
            device,
            OWN_VERTEX_SHADER[0],
            OWN_VERTEX_SHADER[1],
        )?),
        sharp().with_stock_effect(stock),
    ])
}

#[test]
fn triangles_of_either_winding_and_mirrored_sprites_show_once_under_every_effect() -> Result<()> {
    let device = &mut *common::device(4, 2);
    let texture = Texture2D::new(device, 2, 1, &[RED, BLUE])?;
    let half = Color::rgba(128, 0, 0, 128);
    for options in every_kind(device)? {
        device.clear(BLACK)?;
        let mut batch = SpriteBatch::begin(device, options.clone())?;
        batch.draw(&texture, Sprite::at(Vec2::ZERO).with_source(Rectangle::new(1, 0, 1, 1)))?;
        let textured = quad(Vec2::X, vec2(2.0, 1.0), WHITE);
        batch.draw_mesh(Mesh2D::new(&textured).with_indices(&INDICES).with_texture(&texture))?;
        batch.draw_mesh(
            Mesh2D::new(&quad(vec2(3.0, 0.0), Vec2::ONE, WHITE * 0.5)).with_indices(&INDICES),
        )?;
        batch.draw(&texture, Sprite::at(vec2(2.0, 1.0)).with_scale(vec2(-1.0, 1.0)))?;
        batch.draw(
            &texture,
            Sprite::at(vec2(2.0, 2.0)).with_scale(vec2(1.0, -1.0)).with_color(half),
        )?;
        batch.end()?;
        let (grey, dim) = (Color::rgb(128, 128, 128), Color::rgb(128, 0, 0));
        assert_eq!(
            device.back_buffer_data()?,
            [BLUE, RED, BLUE, grey, BLUE, RED, dim, BLACK],
            "{options:?}"
        );
    }
    Ok(())
}

#[test]
fn a_negative_scale_shows_in_every_orientation_and_under_a_mirroring_camera() -> Result<()> {
    let device = &mut *common::device(2, 2);
    let texture = Texture2D::new(device, 2, 2, &[RED, GREEN, BLUE, WHITE])?;
    let y_up = Mat4::from_translation(vec3(0.0, 2.0, 0.0)) * Mat4::from_scale(vec3(1.0, -1.0, 1.0));
    for (transform, scale, quarters, expected) in [
        (Mat4::IDENTITY, vec2(-1.0, 1.0), 0.0, "GR WB"),
        (Mat4::IDENTITY, vec2(1.0, -1.0), 0.0, "BW RG"),
        (Mat4::IDENTITY, vec2(-1.0, 1.0), 1.0, "WG BR"),
        (Mat4::IDENTITY, vec2(1.0, -1.0), 1.0, "RB GW"),
        (y_up, vec2(1.0, -1.0), 0.0, "RG BW"),
        (y_up, vec2(-1.0, -1.0), 0.0, "GR WB"),
    ] {
        device.clear(BLACK)?;
        let sprite = Sprite::at(Vec2::ONE).with_origin(Vec2::ONE).with_scale(scale);
        let sprite = sprite.with_rotation(quarters * std::f32::consts::FRAC_PI_2);
        common::draw_sprite(device, sharp().with_transform(transform), &texture, sprite)?;
        assert_eq!(letters(device), expected, "{sprite:?}");
    }
    Ok(())
}

#[test]
fn sprites_triangles_and_shapes_are_sorted_together_into_one_draw() -> Result<()> {
    let device = &mut *common::device(5, 1);
    let blue = common::solid(device, BLUE);
    let band = |width: f32| [vec2(0.0, 0.0), vec2(width, 0.0), vec2(width, 1.0), vec2(0.0, 1.0)];
    for (mode, expected) in [
        (SpriteSortMode::Deferred, "GGGW."),
        (SpriteSortMode::BackToFront, "RBGW."),
        (SpriteSortMode::FrontToBack, "WWWW."),
        (SpriteSortMode::Texture, "BBGW."),
    ] {
        device.clear(BLACK)?;
        let mut batch = SpriteBatch::begin(device, sharp().with_sort_mode(mode))?;
        batch.draw_mesh(
            Mesh2D::new(&quad(Vec2::ZERO, Vec2::ONE, RED)).with_indices(&INDICES).with_depth(0.1),
        )?;
        batch.fill_shape(Shape2D::from(Rectangle::new(0, 0, 4, 1)).with_depth(0.4), WHITE)?;
        batch.draw(&blue, Sprite::from(Rectangle::new(0, 0, 2, 1)).with_depth(0.2))?;
        batch.fill_shape(Shape2D::polygon(&band(3.0)).with_depth(0.3), GREEN)?;
        batch.end()?;
        assert_eq!(letters(device), expected, "{mode:?}");
        device.present()?;
        assert_eq!(device.statistics().draws, 1, "{mode:?}");
    }
    Ok(())
}

#[test]
fn ten_thousand_circles_or_triangles_are_one_draw() -> Result<()> {
    let device = &mut *common::device(100, 100);
    let place = |i: u32| vec2((i % 100) as f32, (i / 100) as f32);
    for is_circle in [true, false] {
        // The first frames grow the buffers.
        for _ in 0..3 {
            device.present()?;
            device.clear(BLACK)?;
            let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
            for at in (0..10_000).map(place) {
                let triangle =
                    [Vec2::ZERO, Vec2::X, Vec2::Y].map(|it| Vertex2D::new(at + 1.2 * it, RED));
                match is_circle {
                    true => batch.fill_shape(Shape2D::circle(at, 8.0), RED)?,
                    false => batch.draw_mesh(Mesh2D::new(&triangle))?,
                }
            }
            batch.end()?;
        }
        assert!(device.back_buffer_data()?.iter().all(|&pixel| pixel == RED));
        device.present()?;
        assert_eq!(device.statistics().draws, 1, "circles: {is_circle}");
    }
    Ok(())
}

#[test]
fn a_circle_writes_depth_only_where_it_is() -> Result<()> {
    let device = &mut *common::device(16, 16);
    let mut batch =
        SpriteBatch::begin(device, sharp().with_depth_stencil(DepthStencilState::DEFAULT))?;
    batch.fill_shape(Shape2D::circle(vec2(8.0, 8.0), 8.0), RED)?;
    batch.fill_shape(Shape2D::from(Rectangle::new(0, 0, 16, 16)).with_depth(0.5), BLUE)?;
    batch.end()?;
    assert_eq!([common::pixel(device, 0, 0), common::pixel(device, 8, 8)], [BLUE, RED]);
    Ok(())
}

#[test]
fn an_effect_gets_the_place_in_a_shape_as_its_texture_coordinate() -> Result<()> {
    let device = &mut *common::device(4, 1);
    let source =
        "in vec2 vTexCoord; out vec4 color; void main() { color = vec4(vTexCoord, 0, 1); }";
    let options = sharp().with_effect(&ShaderEffect::fragment(device, source)?);
    let mut batch = SpriteBatch::begin(device, options)?;
    batch.fill_shape(Rectangle::new(1, 0, 2, 1), WHITE)?;
    batch.end()?;
    common::assert_near(common::pixel(device, 1, 0), Color::rgb(64, 128, 0));
    common::assert_near(common::pixel(device, 2, 0), Color::rgb(191, 128, 0));
    Ok(())
}

#[test]
fn bad_meshes_and_shapes_are_refused_and_add_nothing() -> Result<()> {
    use ErrorKind::{InvalidArgument, OutOfRange};
    let device = &mut *common::device(2, 2);
    let mut batch = SpriteBatch::begin(device, sharp())?;
    let (good, nan) = (quad(Vec2::ZERO, Vec2::splat(2.0), RED), vec2(f32::NAN, 0.0));
    let broken = [good[0], good[1], good[2], Vertex2D::new(nan, RED)];
    let many = vec![0; 3 * ((1 << 22) + 1)];
    for (mesh, kind, word) in [
        (Mesh2D::new(&good), InvalidArgument, "4 vertices"),
        (Mesh2D::new(&good).with_indices(&[0, 1, 2, 1, 2, 4]), OutOfRange, "index 4"),
        (Mesh2D::new(&broken).with_indices(&INDICES), InvalidArgument, "vertex 3"),
        (Mesh2D::new(&good[..3]).with_depth(f32::NAN), InvalidArgument, "depth of NaN"),
        (Mesh2D::new(&good).with_indices(&many), OutOfRange, "4194304"),
    ] {
        assert_refused(batch.draw_mesh(mesh), kind, &[word]);
    }

    let (points, circle) = ([Vec2::ZERO, Vec2::ONE, nan], Shape2D::circle(Vec2::ONE, 5.0));
    let (mut path, mut endless) = (Path2D::new(), Path2D::new());
    path.polygon(&points[..2]).quadratic_to(nan, Vec2::ONE);
    (0..100).for_each(|_| _ = endless.circle(Vec2::ZERO, 1e30));
    for (shape, kind, word) in [
        (Shape2D::circle(nan, 1.0), InvalidArgument, "NaN"),
        (Shape2D::circle(Vec2::ONE, f32::NAN), InvalidArgument, "NaN"),
        (Shape2D::circle(Vec2::ONE, -1.0), OutOfRange, "radius of -1"),
        (Shape2D::rectangle(Vec2::ONE, vec2(1.0, -2.0)), OutOfRange, "side of -2"),
        (Shape2D::arc(Vec2::ONE, 1.0, 0.0, f32::INFINITY), InvalidArgument, "inf"),
        (Shape2D::polygon(&points), InvalidArgument, "point 2"),
        (Shape2D::path(&path), InvalidArgument, "segment 3"),
        (Shape2D::path(&endless), OutOfRange, "4194304"),
        (circle.with_depth(f32::NAN), InvalidArgument, "depth NaN"),
        (circle.with_transform(Affine2::from_translation(nan)), InvalidArgument, "NaN"),
    ] {
        assert_refused(batch.fill_shape(shape, RED), kind, &[word]);
        assert_refused(batch.draw_shape(shape, 9.0, RED), kind, &[word]);
    }
    assert_refused(
        batch.fill_shape(Shape2D::line(Vec2::ZERO, Vec2::ONE), RED),
        InvalidArgument,
        &["draw_shape"],
    );
    assert_refused(batch.draw_shape(circle, f32::NAN, RED), OutOfRange, &["width of NaN"]);
    let blunt = StrokeStyle::new(9.0).with_miter_limit(0.5);
    assert_refused(batch.draw_shape(circle, blunt, RED), OutOfRange, &["limit of 0.5"]);
    batch.draw_mesh(Mesh2D::new(&quad(Vec2::ZERO, Vec2::ONE, BLUE)).with_indices(&INDICES))?;
    batch.end()?;
    assert_eq!(letters(device), "B. ..");
    Ok(())
}

#[test]
fn a_shape_is_refused_where_its_pixels_are_unknown() -> Result<()> {
    let device = &mut *common::device(2, 2);
    let own = ShaderEffect::new(device, OWN_VERTEX_SHADER[0], OWN_VERTEX_SHADER[1])?;
    let mut tilted = common::vertex_colors();
    tilted.world = Mat4::from_translation(vec3(0.0, 0.0, -5.0)) * Mat4::from_rotation_y(0.5);
    tilted.projection = directx::perspective(1.0, 1.0, 0.1, 10.0);
    for (options, word) in [
        (sharp().with_effect(&own), "vertex shader"),
        (sharp().with_stock_effect(tilted), "perspective"),
    ] {
        let drawn =
            SpriteBatch::begin(device, options)?.fill_shape(Shape2D::circle(Vec2::ONE, 1.0), RED);
        assert_refused(drawn, ErrorKind::Unsupported, &[word]);
    }
    Ok(())
}

#[test]
fn extreme_numbers_cover_what_they_should_and_never_panic() -> Result<()> {
    let (device, mut random) = (&mut *common::device(3, 2), fastrand::Rng::with_seed(5));
    let numbers = [0.0, 1e-40, 1e-20, 0.5, 1.0, 2.0, 1e7, 1e20, f32::MAX];
    let mut batch = SpriteBatch::begin(device, sharp())?;
    for round in 0..400 {
        let mut number =
            || numbers[random.usize(..numbers.len())] * if random.bool() { 1.0 } else { -1.0 };
        let points: Vec<Vec2> = (0..round % 6).map(|_| vec2(number(), number())).collect();
        let shape =
            Shape2D::polygon(&points).with_transform(Affine2::from_scale(vec2(number(), number())));
        batch.fill_shape(shape, RED)?;
        batch.draw_shape(shape, number().abs().max(1e-30), RED)?;
        batch.draw_shape(Shape2D::polyline(&points), number().abs().max(1e-30), RED)?;
    }
    batch.fill_shape(Shape2D::circle(Vec2::ZERO, 1e30), BLUE)?;
    batch.draw_shape(Shape2D::line(vec2(-1e30, 0.5), vec2(1e30, 0.5)), 1.0, GREEN)?;
    batch.end()?;
    assert_eq!(letters(device), "GGG BBB");
    Ok(())
}

#[test]
fn shapes_and_triangles_are_decoded_into_a_target_of_linear_light() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let options =
        RenderTargetOptions::new().with_format(SurfaceFormat::Vector4).with_linear_light(true);
    let target = RenderTarget2D::new(device, 12, 1, options)?;
    device.set_render_target(&target)?;
    device.clear(BLACK)?;
    let (grey, size) = (Color::rgb(128, 128, 128), vec2(3.5, 1.0));
    let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
    batch.fill_shape(Shape2D::rectangle(Vec2::ZERO, size), grey)?;
    batch.fill_shape(
        Shape2D::polygon(&[[4.0, 0.0], [7.5, 0.0], [7.5, 1.0], [4.0, 1.0]].map(Vec2::from)),
        grey,
    )?;
    batch.draw_mesh(
        Mesh2D::new(&quad(vec2(8.0, 0.0), vec2(4.0, 1.0), grey)).with_indices(&INDICES),
    )?;
    batch.end()?;
    device.set_back_buffer()?;
    let light = ((128.0_f32 / 255.0 + 0.055) / 1.055).powf(2.4);
    let coverages = [1.0, 1.0, 1.0, 0.5, 1.0, 1.0, 1.0, 0.5, 1.0, 1.0, 1.0, 1.0];
    for (texel, coverage) in target.data::<glam::Vec4>(device)?.into_iter().zip(coverages) {
        assert!((texel.x - coverage * light).abs() < 0.002, "{texel} for a coverage of {coverage}");
    }
    Ok(())
}

#[test]
fn prepared_shapes_compile_nothing() -> Result<()> {
    let device = &mut *common::device(8, 8);
    let texture = common::solid(device, BLUE);
    SpriteBatch::prepare_shapes(device, SpriteOptions::new())?;
    device.present()?;
    assert!(device.statistics().compiled_programs > 0);
    let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
    batch.draw(&texture, Vec2::ZERO)?;
    batch.fill_shape(Shape2D::circle(Vec2::ZERO, 3.0), RED)?;
    batch.fill_shape(Shape2D::ellipse(Vec2::ZERO, vec2(3.0, 5.0)), RED)?;
    batch.end()?;
    device.present()?;
    assert_eq!(device.statistics().compiled_programs, 0);
    Ok(())
}
