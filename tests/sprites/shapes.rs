//! Filled and stroked shapes, against tiny-skia's images.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use cna_llgl::glam::{Affine2, Mat4, Vec2, vec2};
use cna_llgl::*;
use tiny_skia as sk;

use crate::{BLACK, WHITE, common};

const SIDE: u32 = 96;
/// The reference is drawn this many times as large, which gives it 16 scanlines to a pixel too.
const FINE: u32 = 4;
/// Of 255. A linear ramp is up to 4% from a pixel's true area, a chord 4% of a pixel from its curve, and
/// each of the two images' scanlines 3%.
const MOST_ERROR: f32 = 36.0;

fn arc_points(center: Vec2, radii: Vec2, start: f32, sweep: f32) -> Vec<Vec2> {
    (0..=400).map(|i| center + radii * Vec2::from_angle(start + sweep * i as f32 / 400.0)).collect()
}

fn reference_path(contours: &[&[Vec2]], is_closed: bool) -> sk::Path {
    let mut path = sk::PathBuilder::new();
    for points in contours {
        path.move_to(points[0].x, points[0].y);
        points[1..].iter().for_each(|point| path.line_to(point.x, point.y));
        if is_closed {
            path.close();
        }
    }
    path.finish().unwrap()
}

fn reference_oval(center: Vec2, radii: Vec2) -> sk::Path {
    reference_path(&[&arc_points(center, radii, 0.0, TAU)[..400]], true)
}

fn reference_box(corner: Vec2, size: Vec2, radius: f32) -> sk::Path {
    let sides = [Vec2::ONE, Vec2::Y, Vec2::ZERO, Vec2::X];
    let points = (0..4).flat_map(|i| {
        let center = corner + radius + sides[i] * (size - 2.0 * radius);
        let arc = arc_points(center, Vec2::splat(radius), i as f32 * FRAC_PI_2, FRAC_PI_2);
        arc.into_iter().step_by(if radius == 0.0 { 1000 } else { 8 })
    });
    reference_path(&[&points.collect::<Vec<Vec2>>()], true)
}

#[derive(Clone, Copy, Debug)]
enum Paint {
    Fill(FillRule),
    Stroke(StrokeStyle),
}

/// Each pixel's coverage, from 0 to 255.
fn reference(path: &sk::Path, paint: Paint, view: Affine2) -> Vec<f32> {
    let view = Affine2::from_scale(Vec2::splat(FINE as f32)) * view;
    let (path, rule) = match paint {
        Paint::Fill(FillRule::EvenOdd) => (path.clone(), sk::FillRule::EvenOdd),
        Paint::Fill(_) => (path.clone(), sk::FillRule::Winding),
        Paint::Stroke(style) => {
            let stroke = sk::Stroke {
                width: style.width(),
                miter_limit: style.miter_limit(),
                line_cap: match style.cap() {
                    LineCap::Butt => sk::LineCap::Butt,
                    LineCap::Round => sk::LineCap::Round,
                    _ => sk::LineCap::Square,
                },
                line_join: match style.join() {
                    LineJoin::Miter => sk::LineJoin::Miter,
                    LineJoin::Round => sk::LineJoin::Round,
                    _ => sk::LineJoin::Bevel,
                },
                dash: None,
            };
            (path.stroke(&stroke, 4.0 * view.x_axis.length()).unwrap(), sk::FillRule::Winding)
        }
    };
    let [a, b, c, d, e, f] = view.to_cols_array();
    let mut mask = sk::Mask::new(SIDE * FINE, SIDE * FINE).unwrap();
    mask.fill_path(&path, rule, true, sk::Transform::from_row(a, b, c, d, e, f));
    let mut pixels = vec![0.0; (SIDE * SIDE) as usize];
    for (index, &value) in (0..).zip(mask.data()).filter(|(_, value)| **value > 0) {
        let (x, y) = (index % (SIDE * FINE) / FINE, index / (SIDE * FINE) / FINE);
        pixels[(y * SIDE + x) as usize] += f32::from(value) / (FINE * FINE) as f32;
    }
    pixels
}

fn matrix(view: Affine2) -> Mat4 {
    let [a, b, c, d, e, f] = view.to_cols_array();
    Mat4::from_cols_array(&[a, b, 0., 0., c, d, 0., 0., 0., 0., 1., 0., e, f, 0., 1.])
}

fn draw(
    device: &mut GraphicsDevice,
    options: SpriteOptions,
    shape: Shape2D<'_>,
    paint: Paint,
    color: Color,
) -> Result<Vec<Color>> {
    device.clear(BLACK)?;
    let mut batch = SpriteBatch::begin(device, options)?;
    match paint {
        Paint::Fill(rule) => batch.fill_shape(shape.with_fill_rule(rule), color)?,
        Paint::Stroke(style) => batch.draw_shape(shape, style, color)?,
    }
    batch.end()?;
    device.back_buffer_data()
}

/// `pixels` are of white at half strength over black, so anything that is covered twice is above 128.
#[track_caller]
fn assert_matches(pixels: &[Color], expected: &[f32], case: &str) {
    assert!(expected.iter().any(|&coverage| coverage > 0.0), "nothing is in view of {case}");
    let (mut error, mut edge_pixels) = (0.0, 0.0);
    for (index, (pixel, &coverage)) in (0..).zip(pixels.iter().zip(expected)) {
        let (x, y, actual) = (index % SIDE, index / SIDE, f32::from(pixel.g) * 255.0 / 128.0);
        assert!(pixel.g <= 128, "{x},{y} is covered twice, in {case}");
        assert!(
            (actual - coverage).abs() <= MOST_ERROR,
            "{x},{y} is {actual} for {coverage}, in {case}"
        );
        error += (actual - coverage).abs();
        edge_pixels += f32::from(coverage > 0.0 && coverage < 255.0);
    }
    assert!(
        error <= 10.0 * edge_pixels,
        "a mean error of {} at the edge of {case}",
        error / edge_pixels
    );
}

/// Plain, rotated and zoomed until it sticks out, small, sheared, and mirrored.
fn views() -> [Affine2; 5] {
    let about_center = |matrix: Affine2| {
        Affine2::from_translation(vec2(48.2, 47.7))
            * matrix
            * Affine2::from_translation(Vec2::splat(-48.0))
    };
    [
        Affine2::IDENTITY,
        about_center(Affine2::from_scale_angle_translation(Vec2::splat(1.4), 0.5, Vec2::ZERO)),
        about_center(Affine2::from_scale(Vec2::splat(0.21))),
        about_center(Affine2::from_cols_array(&[1.1, 0.1, 0.4, 0.6, 0.0, 0.0])),
        about_center(Affine2::from_scale(vec2(1.0, -1.0))),
    ]
}

/// Draws a shape in each view, and once with an effect, which disables the single-quad fast path.
fn check(
    device: &mut GraphicsDevice,
    shape: Shape2D<'_>,
    path: &sk::Path,
    paints: &[Paint],
) -> Result<()> {
    let mut effect = common::vertex_colors();
    effect.projection =
        glam::camera::rh::proj::directx::orthographic(0.0, 96.0, 96.0, 0.0, 0.0, 1.0);
    for &paint in paints {
        for (number, view) in views().into_iter().enumerate() {
            let expected = reference(path, paint, view);
            let (plain, case) =
                (SpriteOptions::new(), format!("view {number} of {paint:?} of {shape:?}"));
            let viewed = plain.clone().with_transform(matrix(view));
            let mut ways = vec![(viewed.clone(), shape)];
            if number == 1 {
                ways.push((viewed.with_stock_effect(effect.clone()), shape));
                ways.push((plain, shape.with_transform(view)));
            }
            for (options, shape) in ways {
                assert_matches(
                    &draw(device, options, shape, paint, WHITE * 0.5)?,
                    &expected,
                    &case,
                );
            }
        }
    }
    Ok(())
}

const FILL: Paint = Paint::Fill(FillRule::EvenOdd);

fn line(width: f32) -> Paint {
    Paint::Stroke(width.into())
}

fn styles(width: f32) -> [Paint; 3] {
    [
        (LineJoin::Miter, LineCap::Butt),
        (LineJoin::Round, LineCap::Round),
        (LineJoin::Bevel, LineCap::Square),
    ]
    .map(|(join, cap)| Paint::Stroke(StrokeStyle::new(width).with_join(join).with_cap(cap)))
}

#[test]
fn circles_ellipses_and_rectangles_match_tiny_skia() -> Result<()> {
    let device = &mut *common::device(SIDE, SIDE);
    let (center, paints) = (vec2(48.3, 47.6), [FILL, line(0.4), line(7.0)]);
    for radii in [Vec2::splat(8.0), Vec2::splat(37.5), vec2(40.0, 17.0)] {
        check(device, Shape2D::ellipse(center, radii), &reference_oval(center, radii), &paints)?;
    }
    for radius in [0.7, 1.6] {
        let path = reference_oval(center, Vec2::splat(radius));
        check(device, Shape2D::circle(center, radius), &path, &[FILL])?;
    }
    let (corner, size) = (vec2(12.5, 25.25), vec2(70.0, 41.0));
    let rounded = Shape2D::rounded_rectangle(corner, size, 12.0);
    check(device, rounded, &reference_box(corner, size, 12.0), &paints)?;
    let pill = Shape2D::rounded_rectangle(corner, size, 1000.0);
    check(device, pill, &reference_box(corner, size, 20.5), &[FILL])?;
    let (sharp, path) = (Shape2D::rectangle(corner, size), reference_box(corner, size, 0.0));
    check(device, sharp, &path, &[&[FILL][..], &styles(9.0)].concat())
}

#[test]
fn arcs_lines_and_polylines_have_their_joins_and_caps() -> Result<()> {
    let device = &mut *common::device(SIDE, SIDE);
    let center = vec2(48.0, 48.0);
    let arc = arc_points(center, Vec2::splat(30.0), 0.4, -1.4 * PI);
    check(
        device,
        Shape2D::arc(center, 30.0, 0.4, -1.4 * PI),
        &reference_path(&[&arc], false),
        &styles(10.0),
    )?;
    let sector = reference_path(&[&[&[center][..], &arc].concat()], true);
    check(device, Shape2D::sector(center, 30.0, 0.4, -1.4 * PI), &sector, &[FILL, line(5.0)])?;

    let ends = [vec2(14.0, 30.5), vec2(80.0, 37.0)];
    let paints = [&styles(9.0)[..], &[line(0.3)]].concat();
    check(device, Shape2D::line(ends[0], ends[1]), &reference_path(&[&ends], false), &paints)?;
    // It crosses itself, has a line shorter than its width, and a corner past the miter limit.
    let zigzag =
        [[10., 70.], [40., 15.], [42., 16.], [60., 80.], [85., 40.], [15., 45.], [70., 58.]]
            .map(Vec2::from);
    check(device, Shape2D::polyline(&zigzag), &reference_path(&[&zigzag], false), &paints)
}

#[test]
fn polygons_with_holes_and_curves_follow_the_fill_rule() -> Result<()> {
    let device = &mut *common::device(SIDE, SIDE);
    let rules = [FILL, Paint::Fill(FillRule::NonZero)];
    let star: Vec<Vec2> =
        (0..5).map(|i| 48.0 + 40.0 * Vec2::from_angle(i as f32 * 0.4 * TAU)).collect();
    let paints = [&rules[..], &styles(6.0)].concat();
    check(device, Shape2D::polygon(&star), &reference_path(&[&star], true), &paints)?;

    let (outer, center) = (
        [[8., 9.], [88., 14.], [70., 50.], [86., 88.], [12., 80.]].map(Vec2::from),
        vec2(40.0, 45.0),
    );
    let mut holed = Path2D::new();
    holed.polygon(&outer).circle(center, 15.0);
    let hole = arc_points(center, Vec2::splat(15.0), 0.0, TAU);
    check(
        device,
        (&holed).into(),
        &reference_path(&[&outer, &hole[..400]], true),
        &[rules[0], rules[1], line(4.0)],
    )?;

    let (mut curve, mut path) = (Path2D::new(), sk::PathBuilder::new());
    curve.move_to(vec2(12.0, 70.0)).cubic_to(vec2(130.0, 0.0), vec2(-30.0, 0.0), vec2(70.0, 70.0));
    curve.quadratic_to(vec2(50.0, 95.0), vec2(30.0, 78.0));
    path.move_to(12.0, 70.0);
    path.cubic_to(130.0, 0.0, -30.0, 0.0, 70.0, 70.0);
    path.quad_to(50.0, 95.0, 30.0, 78.0);
    check(device, (&curve).into(), &path.finish().unwrap(), &paints)
}

#[test]
fn random_polygons_match_tiny_skia() -> Result<()> {
    let (device, mut random) = (&mut *common::device(SIDE, SIDE), fastrand::Rng::with_seed(32));
    for round in 0..40 {
        // Whole coordinates make vertices and edges coincide.
        let grid = if round % 2 == 0 { 12.0 } else { 0.01 };
        let mut point =
            || ((vec2(random.f32(), random.f32()) * 140.0 - 22.0) / grid).round() * grid;
        let points: Vec<Vec2> = (0..4 + round / 2).map(|_| point()).collect();
        let paint =
            [FILL, Paint::Fill(FillRule::NonZero), styles(5.0)[1], styles(0.6)[1], line(3.0)]
                [round % 5];
        let pixels =
            draw(device, SpriteOptions::new(), Shape2D::polygon(&points), paint, WHITE * 0.5)?;
        let expected = reference(&reference_path(&[&points], true), paint, Affine2::IDENTITY);
        assert_matches(&pixels, &expected, &format!("{paint:?} of {points:?}"));
    }
    Ok(())
}

#[test]
fn an_edge_stays_one_pixel_wide_at_any_zoom_and_virtual_size() -> Result<()> {
    let device = &mut *common::device(SIDE, SIDE);
    for (zoom, virtual_side) in [(0.001, SIDE), (20.0, SIDE), (3000.0, SIDE), (1.0, 12)] {
        device.set_virtual_size(Some(glam::UVec2::splat(virtual_side)))?;
        let unit = zoom * (SIDE / virtual_side) as f32;
        let radius = (10.0 * unit).max(30.0);
        let center = Vec2::splat(48.0) + radius * Vec2::from_angle(0.6);
        let options =
            SpriteOptions::new().with_transform(matrix(Affine2::from_scale(Vec2::splat(zoom))));
        let pixels = draw(
            device,
            options,
            Shape2D::circle(center / unit, radius / unit),
            FILL,
            WHITE * 0.5,
        )?;
        let coverage = |i: u32| {
            let distance =
                (glam::uvec2(i % SIDE, i / SIDE).as_dvec2() + 0.5).distance(center.as_dvec2());
            255.0 * (0.5 + f64::from(radius) - distance).clamp(0.0, 1.0) as f32
        };
        assert_matches(
            &pixels,
            &(0..SIDE * SIDE).map(coverage).collect::<Vec<f32>>(),
            &format!("zoom {zoom}"),
        );
    }
    Ok(())
}

#[test]
fn the_edge_suits_the_blend_state_and_a_custom_effect() -> Result<()> {
    let device = &mut *common::device(SIDE, SIDE);
    let tint = "uniform sampler2D colorMap; in vec2 vTexCoord; in vec4 vColor; out vec4 color;
        void main() { color = texture(colorMap, vTexCoord) * vColor.grba; }";
    let swapped = SpriteOptions::new().with_effect(&ShaderEffect::fragment(device, tint)?);
    let (center, straight) = (vec2(48.3, 47.6), Color::rgba(255, 255, 255, 128));
    for radii in [Vec2::splat(20.0), vec2(30.0, 20.0)] {
        let shape = Shape2D::ellipse(center, radii);
        let expected = reference(&reference_oval(center, radii), FILL, Affine2::IDENTITY);
        for blend in [BlendState::NON_PREMULTIPLIED, BlendState::ADDITIVE] {
            let pixels =
                draw(device, SpriteOptions::new().with_blend(blend), shape, FILL, straight)?;
            assert_matches(&pixels, &expected, &format!("{blend:?}"));
        }
        assert_matches(
            &draw(device, swapped.clone(), shape, FILL, Color::RED * 0.5)?,
            &expected,
            "an effect",
        );

        let opaque = SpriteOptions::new().with_blend(BlendState::OPAQUE);
        for (options, shape) in
            [(opaque, shape), (SpriteOptions::new(), shape.with_antialiasing(false))]
        {
            for (index, pixel) in (0..).zip(draw(device, options, shape, FILL, WHITE)?) {
                let point = glam::uvec2(index % SIDE, index / SIDE).as_vec2() + 0.5;
                let distance = ((point - center) / radii).length() - 1.0;
                assert!(pixel == WHITE || pixel == BLACK, "{point} is {pixel:?}");
                assert!(distance.abs() < 0.003 || (pixel == WHITE) == (distance < 0.0), "{point}");
            }
        }
    }
    Ok(())
}
