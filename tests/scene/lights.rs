//! Punctual lights, checked against the inverse square law.

use std::f32::consts::PI;

use cna_llgl::anyhow::Result;
use cna_llgl::glam::vec3;

use crate::*;

/// The radiance of a white diffuse surface under a light, according to `KHR_lights_punctual`.
pub fn expected(light: &Light, at: Vec3, normal: Vec3) -> Vec3 {
    let (distance, to_light) = (light.position.distance(at), (light.position - at).normalize());
    let fade = light.range.map_or(1.0, |range| (1.0 - (distance / range).powi(4)).max(0.0))
        / (distance * distance);
    let (share, to_light) = match light.kind {
        LightKind::Directional => (1.0, -light.direction.normalize()),
        LightKind::Spot { inner_angle, outer_angle } => {
            let inside = (-to_light.dot(light.direction.normalize()) - outer_angle.cos())
                / (inner_angle.cos() - outer_angle.cos());
            (fade * inside.clamp(0.0, 1.0).powi(2), to_light)
        }
        _ => (fade, to_light),
    };
    light.color * light.intensity * share * to_light.dot(normal).max(0.0) / PI
}

#[test]
fn a_thousand_lights_of_every_kind_add_up_at_every_pixel() -> Result<()> {
    const SIDE: usize = 96;
    let device = &mut common::extended_device(SIDE as u32, SIDE as u32);
    let floor = model(device, PrimitiveData::plane(Vec2::splat(60.0)), chalk(Vec3::ONE));
    let random = &mut fastrand::Rng::with_seed(3);
    let mut lights = vec![
        Light::directional(vec3(1.0, -2.0, 0.0), Vec3::X, 0.05),
        Light::point(Vec3::Y * 9.0, Vec3::Y, 4.0),
    ];
    while lights.len() < 1024 {
        let mut unit = || vec3(random.f32(), random.f32(), random.f32());
        let position = (unit() - vec3(0.5, -0.15, 0.5)) * vec3(50.0, 2.0, 50.0);
        let (light, shape) = (Light::point(position, unit(), 1.0), unit());
        let light = light.with_range(0.5 + shape.x * 4.0);
        let spot =
            light.with_cone(unit() - vec3(0.5, 1.0, 0.5), shape.y * 0.2, 0.25 + shape.y * 1.3);
        lights.push(if shape.z < 0.5 { light } else { spot });
    }
    let eye = view::look_at_mat4(vec3(1.0, 3.0, 6.0), Vec3::ZERO, Vec3::Y);
    for projection in [
        directx::perspective_infinite(1.9, 1.0, 0.1),
        directx::orthographic(-9.0, 3.0, -2.0, 4.0, 0.0, 40.0),
    ] {
        let options =
            SceneOptions::new(eye, projection).with_environment_intensity(0.0).with_lights(&lights);
        let mut checked = 0;
        for (index, pixel) in
            light(device, options, &[(&floor, Mat4::IDENTITY)]).into_iter().enumerate()
        {
            let center = Vec2::new((index % SIDE) as f32, (index / SIDE) as f32) + 0.5;
            let ray = device.viewport().ray(center, projection * eye).unwrap();
            let at = ray.at(-ray.position.y / ray.direction.y);
            if ray.direction.y < 0.0 && at.abs().max_element() < 20.0 {
                let sum: Vec3 = lights.iter().map(|light| expected(light, at, Vec3::Y)).sum();
                // Vertices are snapped to a subpixel grid, which moves the far floor a little.
                assert!(
                    pixel.abs_diff_eq(sum, 0.003 + sum.max_element() * 0.03),
                    "{pixel} is not {sum} at {at}"
                );
                checked += 1;
            }
        }
        assert!(checked > 4000, "{checked}");
    }
    Ok(())
}

#[test]
fn a_models_own_light_follows_its_node_unless_it_is_hidden_or_off() -> Result<()> {
    let device = &mut common::extended_device(1, 1);
    let wall = model(device, square(), chalk(Vec3::ONE));
    let mut data = ModelData::default();
    data.lights.push(LightData::new(
        LightKind::Spot { inner_angle: 0.1, outer_angle: 0.2 },
        Vec3::Y,
        PI,
    ));
    data.nodes.push(NodeData::default());
    (data.nodes[0].light, data.nodes[0].transform.translation) = (Some(0), Vec3::Z);
    let mut torch = StyledModel::new(&Model::new(device, &data)?);
    let mut lit = |torch: &StyledModel, options: SceneOptions<'_>, world: Mat4| {
        light_of(device, |device| {
            let mut batch = ModelBatch::begin(device, options)?;
            batch.draw(&wall, &wall.rest_pose(), Mat4::IDENTITY)?;
            batch.draw(torch, &torch.model().rest_pose(), world)?;
            batch.end()
        })[0]
    };
    assert_close(lit(&torch, front(), Mat4::from_scale(Vec3::splat(2.0))), Vec3::Y / 4.0, 0.001);
    assert_eq!(lit(&torch, front(), at(1.0, 0.0, 0.0)), Vec3::ZERO);
    assert_eq!(lit(&torch, front().with_model_lights(false), Mat4::IDENTITY), Vec3::ZERO);
    torch.set_visible(0, false)?;
    assert_eq!(lit(&torch, front(), Mat4::IDENTITY), Vec3::ZERO);
    Ok(())
}
