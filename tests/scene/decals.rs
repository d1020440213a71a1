//! Decals, checked against their analytic projection.

use std::f32::consts::PI;

use cna_llgl::glam::{Quat, vec3};

use crate::common::{assert_refused, extended_device, solid};
use crate::*;

const QUARTERS: [Color; 4] = [Color::RED, Color::LIME, Color::BLUE, Color::rgba(102, 102, 0, 102)];

fn quartered(device: &mut GraphicsDevice) -> Result<Texture2D> {
    let texel = |i: usize| QUARTERS[i % 60 / 30 + i / 60 / 20 * 2];
    Texture2D::new(device, 60, 40, &(0..60 * 40).map(texel).collect::<Vec<_>>())
}

#[test]
fn a_decal_lies_where_its_box_projects_it_and_is_lit_and_shadowed_as_the_surface_is() -> Result<()>
{
    const SIDE: usize = 128;
    let device = &mut extended_device(SIDE as u32, SIDE as u32);
    let (texture, radius) = (quartered(device)?, 0.8);
    let ground = model(device, PrimitiveData::plane(Vec2::splat(40.0)), chalk(Vec3::splat(0.5)));
    let ball = model(device, PrimitiveData::sphere(radius, 128), chalk(Vec3::splat(0.5)));
    let sun = [Light::directional(vec3(1.0, -1.5, 0.2), Vec3::ONE, PI).with_shadows(true)];
    let turn = Quat::from_rotation_y(0.4) * Quat::from_rotation_x(-1.3);
    let near =
        Mat4::from_scale_rotation_translation(vec3(3.5, 3.0, 2.0), turn, vec3(0.2, 0.2, 0.0));
    let lens = Lens { eye: vec3(1.0, 4.0, 3.0), target: Vec3::ZERO };
    // The second offset is so large that a float's precision is a millimetre.
    for offset in [Vec3::ZERO, vec3(8192.0, 0.0, -8192.0)] {
        let (world, moved) =
            (Mat4::from_translation(offset), Lens { eye: lens.eye + offset, target: offset });
        let options = moved.options().with_lights(&sun);
        let plain = light(device, options, &[(&ground, world), (&ball, world)]);
        let pixels = light_in(device, options, |batch| {
            put(batch, &ground, world)?;
            batch.draw_decal(Decal::new(&texture, world * near))?;
            put(batch, &ball, world)
        });
        let mut painted = 0;
        for index in 0..SIDE * SIDE {
            let ray = lens.ray(index, SIDE).normalize();
            let chord = lens.eye.dot(ray).powi(2) - lens.eye.length_squared() + radius * radius;
            let (to_ball, to_ground) = (-lens.eye.dot(ray) - chord.sqrt(), -lens.eye.y / ray.y);
            let point = lens.eye + ray * to_ball.min(to_ground);
            let normal = if to_ball < to_ground { point.normalize() } else { Vec3::Y };
            let local = near.inverse().transform_point3(point);
            let angle = normal.angle_between(turn * Vec3::Z) / 1.4;
            let edge = (2.0 * local - (2.0 * local).round()).truncate().abs().min_element();
            if edge < 0.06 || chord.abs() < 0.03 || (to_ball - to_ground).abs() < 0.03 {
                continue;
            }
            let quarter = QUARTERS[usize::from(local.x > 0.0) + 2 * usize::from(local.y < 0.0)];
            let share = f32::from(local.abs().max_element() < 0.5)
                * (5.0 - 5.0 * angle).clamp(0.0, 1.0)
                * f32::from(quarter.a)
                / 255.0;
            let albedo = Vec3::splat(0.5).lerp(Vec4::from(quarter).truncate().ceil(), share);
            assert_close(pixels[index], plain[index] * albedo / 0.5, 0.02);
            painted += usize::from(share > 0.0 && plain[index].x > 0.1);
        }
        assert!(painted > 3000, "{painted} pixels");
    }
    Ok(())
}

#[test]
fn hundreds_of_images_keep_their_order_and_their_own_colour_at_any_size() -> Result<()> {
    const SIDE: usize = 32;
    let device = &mut extended_device(SIDE as u32, SIDE as u32);
    let wall = model(device, square(), unlit(Vec4::ONE));
    let mut random = fastrand::Rng::with_seed(6);
    let mut images: Vec<(Texture2D, Color)> = Vec::new();
    // The atlas is added to, grows, and starts again.
    for round in 0..5 {
        images.drain(..images.len() / 2);
        for _ in 0..[3, 3, 200, 100, 200][round] {
            let (width, height) = (random.u32(1..130), random.u32(1..130));
            let color = Color::rgb(random.u8(..), random.u8(..), random.u8(..));
            images.push((
                Texture2D::new(device, width, height, &vec![color; (width * height) as usize])?,
                color,
            ));
        }
        let (texture, color) = &mut images[0];
        *color = Color::rgb(round as u8 * 50, 9, 200);
        texture.set_data(device, &vec![*color; texture.size().element_product() as usize])?;
        let mut decal = |i: usize| {
            (
                i % images.len(),
                vec3(random.i8(-8..8).into(), random.i8(-8..8).into(), 0.0) / 8.0,
                random.f32(),
            )
        };
        let decals: Vec<_> = (0..600).map(&mut decal).collect();
        let pixels = light_in(device, front(), |batch| {
            put(batch, &wall, Mat4::IDENTITY)?;
            decals.iter().try_for_each(|&(image, point, opacity)| {
                batch.draw_decal(
                    Decal::on_surface(&images[image].0, point, Vec3::Z, vec3(0.25, 0.125, 1.0))
                        .with_opacity(opacity),
                )
            })
        });
        for (index, &pixel) in pixels.iter().enumerate() {
            let covers = |point: Vec3| {
                ((point.truncate() - place(index, SIDE)).abs() / Vec2::new(0.125, 0.0625))
                    .max_element()
                    < 1.0
            };
            let over = decals.iter().filter(|decal| covers(decal.1));
            let expected =
                over.fold(Vec3::ONE, |below, decal| below.lerp(linear(images[decal.0].1), decal.2));
            assert!(
                pixel.abs_diff_eq(expected, 0.01),
                "{pixel} is not {expected} in round {round}"
            );
        }
    }
    Ok(())
}

#[test]
fn a_decal_that_fills_a_surface_equals_a_material_with_its_maps_and_its_finish() -> Result<()> {
    let device = &mut extended_device(8, 8);
    let (tilt, color) = (Color::rgb(180, 90, 230), Color::rgb(200, 120, 40));
    let (white, normals) = (solid(device, Color::WHITE), solid(device, tilt));
    let mut painted = MaterialData::matte(linear(color).extend(1.0));
    (painted.roughness, painted.metallic, painted.emissive) = (0.4, 0.7, linear(color) * 0.5);
    painted.normal_map = map(1, &[tilt]);
    let (painted, wall) = (
        model(device, square(), painted),
        model(device, square(), MaterialData::matte(Vec4::Z + Vec4::W)),
    );
    let lamp = [Light::point(vec3(1.0, -0.5, 2.0), Vec3::ONE, 9.0)];
    let options = front().with_lights(&lamp).with_environment_intensity(0.5);
    let expected = light(device, options, &[(&painted, Mat4::IDENTITY)]);
    let decal = Decal::on_surface(&white, Vec3::ZERO, Vec3::Z, Vec3::splat(3.0))
        .with_color(color)
        .with_normal_map(&normals);
    let decal = decal.with_roughness(0.4).with_metallic(0.7).with_emissive_strength(0.5);
    for (takes_decals, expected) in
        [(true, expected), (false, light(device, options, &[(&wall, Mat4::IDENTITY)]))]
    {
        let pixels = light_in(device, options, |batch| {
            batch.draw_decal(decal)?;
            put(batch, &wall, ModelPlacement::new(Mat4::IDENTITY).with_decals(takes_decals))
        });
        pixels
            .into_iter()
            .zip(expected)
            .for_each(|(pixel, expected)| assert_close(pixel, expected, 0.04));
    }
    Ok(())
}

#[test]
fn a_region_turns_clockwise_and_bad_values_are_named() -> Result<()> {
    use ErrorKind::{InvalidArgument, OutOfRange};
    let device = &mut extended_device(16, 16);
    let (texture, wall) = (quartered(device)?, model(device, square(), unlit(Vec4::ONE)));
    let long = Texture2D::new(device, 5000, 1, &[Color::RED; 5000])?;
    let decal = Decal::new(&texture, Mat4::from_scale(Vec3::splat(2.0)));
    let pixels = light_in(device, front(), |batch| {
        batch
            .draw_decal(decal.with_source(Rectangle::new(0, 0, 60, 20)).with_rotation(PI / 2.0))?;
        for (decal, kind, word) in [
            (Decal::new(&texture, Mat4::from_scale(Vec3::X)), InvalidArgument, "no volume"),
            (
                Decal::on_surface(&texture, Vec3::ZERO, Vec3::ZERO, Vec3::ONE),
                InvalidArgument,
                "normal of [0, 0, 0]",
            ),
            (Decal::new(&long, Mat4::IDENTITY), OutOfRange, "5000x1 is over the limit of 4096"),
            (decal.with_rotation(f32::INFINITY), InvalidArgument, "rotation of inf"),
            (decal.with_roughness(2.0), OutOfRange, "roughness of 2"),
            (decal.with_opacity(-0.5), OutOfRange, "opacity of -0.5"),
            (decal.with_emissive_strength(f32::NAN), InvalidArgument, "emission of NaN"),
            (decal.with_max_angle(0.0), OutOfRange, "max_angle of 0"),
            (decal.with_source(Rectangle::new(50, 0, 20, 20)), OutOfRange, "60x40"),
        ] {
            assert_refused(batch.draw_decal(decal), kind, &["the decal", word]);
        }
        put(batch, &wall, Mat4::IDENTITY)
    });
    assert_close(pixels[3 * 16 + 8], Vec3::X, 0.01);
    assert_close(pixels[12 * 16 + 8], Vec3::Y, 0.01);
    Ok(())
}

#[test]
fn a_decal_stays_off_what_is_animated_unless_it_is_asked_for() -> Result<()> {
    let device = &mut extended_device(2, 2);
    let red = solid(device, Color::RED);
    let still = || Ok::<_, Error>(ModelData::from_shape(square()?, unlit(Vec4::ONE)));
    let mut skinned = ModelData::from_shape(square()?.with_joint(0), unlit(Vec4::ONE));
    let joint = skinned.add_node("joint", None, Vec3::ZERO)?;
    skinned.nodes[0].skin = Some(skinned.add_skin(&[joint])?);
    // A clip animates the parent of the mesh's node, has constant keyframes for it, or animates another node.
    let keyed = |moves_parent: bool, end: Vec3| {
        let mut data = still()?;
        let [parent, other] = ["parent", "other"].map(|name| data.add_node(name, None, Vec3::ZERO));
        let (parent, other) = (parent?, other?);
        let limb = data.add_node("limb", Some(parent), Vec3::ZERO)?;
        data.nodes[limb].mesh = data.nodes[0].mesh.take();
        let node = if moves_parent { parent } else { other };
        let channel = ChannelData::translations(node, [(0.0, Vec3::ZERO), (1.0, end)]);
        data.clips.push(ClipData::new("walk", vec![channel]));
        Ok::<_, Error>(data)
    };
    for (number, (data, is_painted)) in [
        (still()?, true),
        (skinned, false),
        (keyed(true, Vec3::X)?, false),
        (keyed(true, Vec3::ZERO)?, true),
        (keyed(false, Vec3::X)?, true),
    ]
    .into_iter()
    .enumerate()
    {
        let (model, placed) = (Model::new(device, &data)?, ModelPlacement::new(Mat4::IDENTITY));
        for (placement, is_painted) in [(placed, is_painted), (placed.with_decals(true), true)] {
            let pixels = light_in(device, front(), |batch| {
                batch.draw_decal(Decal::on_surface(&red, Vec3::ZERO, Vec3::Z, Vec3::splat(3.0)))?;
                put(batch, &model, placement)
            });
            let expected = if is_painted { Vec3::X } else { Vec3::ONE };
            assert!(pixels[0].abs_diff_eq(expected, 0.01), "case {number} gave {}", pixels[0]);
        }
    }
    Ok(())
}
