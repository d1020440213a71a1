//! Ambient occlusion, checked against ray tracing.

use std::f32::consts::{PI, TAU};

use cna_llgl::glam::vec3;

use crate::common::{assert_refused, extended_device};
use crate::*;

const SIDE: usize = 160;
const LENS: Lens = Lens { eye: vec3(2.6, 3.0, 3.2), target: vec3(0.0, 0.3, 0.0) };
/// The corner of a room with a step in it, as the minimum and maximum of each box.
const BOXES: [[Vec3; 2]; 4] = [
    [vec3(-2.0, -1.0, -2.0), vec3(9.0, 0.0, 9.0)],
    [vec3(-2.0, 0.0, -2.0), vec3(-1.0, 9.0, 9.0)],
    [vec3(-2.0, 0.0, -2.0), vec3(9.0, 9.0, -1.0)],
    [vec3(-1.0, 0.0, -1.0), vec3(0.2, 0.6, 0.4)],
];

/// The distance and normal of a ray's nearest hit.
fn hit(from: Vec3, way: Vec3) -> Option<(f32, Vec3)> {
    let hits = BOXES.iter().filter_map(|corners| {
        let [a, b] = corners.map(|corner| (corner - from) / way);
        let (entry, exit) = (a.min(b), a.max(b).min_element());
        let axis = entry.max_position();
        (0.0 < entry[axis] && entry[axis] < exit)
            .then(|| (entry[axis], -Vec3::AXES[axis] * way[axis].signum()))
    });
    hits.min_by(|a, b| a.0.total_cmp(&b.0))
}

/// The fraction of 256 cosine-distributed rays that hit nothing within `radius`.
fn unoccluded(point: Vec3, normal: Vec3, radius: f32) -> f32 {
    let (across, along) = normal.any_orthonormal_pair();
    let is_free = |&ray: &u16| {
        let (share, turn) = ((f32::from(ray) + 0.5) / 256.0, f32::from(ray) * 0.618_034 * TAU);
        let way = (across * turn.cos() + along * turn.sin()) * share.sqrt()
            + normal * (1.0 - share).sqrt();
        hit(point + normal * 1e-4, way).is_none_or(|hit| hit.0 > radius)
    };
    (0..256).filter(is_free).count() as f32 / 256.0
}

fn room(device: &mut GraphicsDevice, options: SceneOptions<'_>) -> Vec<Vec3> {
    let cube = model(device, PrimitiveData::cuboid(Vec3::ONE), chalk(Vec3::ONE));
    let worlds = BOXES.map(|[min, max]| {
        (&cube, Mat4::from_translation(min.midpoint(max)) * Mat4::from_scale(max - min))
    });
    light(device, options, &worlds)
}

#[test]
fn the_environment_is_darkened_as_rays_say_and_the_lights_are_not() -> Result<()> {
    let device = &mut extended_device(SIDE as u32, SIDE as u32);
    let environment = Environment::uniform(device, Vec3::X)?;
    let sun = [Light::directional(vec3(-1.0, -2.0, -1.5), Vec3::Y, PI)];
    let options = LENS
        .options()
        .with_environment(&environment)
        .with_environment_intensity(1.0)
        .with_lights(&sun);
    let plain = room(device, options);
    for (radius, resolution) in [(0.8, 1.0), (0.8, 0.5), (0.3, 1.0)] {
        let occlusion = AmbientOcclusion::new().with_radius(radius).with_resolution(resolution);
        let pixels = room(device, options.with_ambient_occlusion(Some(occlusion)));
        // For unoccluded pixels and for the others: the count, and the summed errors with and without occlusion.
        let mut sums = [Vec3::ZERO; 2];
        for index in (0..SIDE * SIDE).step_by(7) {
            assert_eq!(pixels[index].y, plain[index].y);
            let way = LENS.ray(index, SIDE).normalize();
            let (distance, normal) = hit(LENS.eye, way).unwrap();
            let expected = unoccluded(LENS.eye + way * distance, normal, radius);
            let error = (pixels[index].x / plain[index].x - expected).abs();
            sums[usize::from(expected < 1.0)] += vec3(1.0, error, 1.0 - expected);
        }
        let [open, hidden] = sums.map(|sum| sum / sum.x);
        println!(
            "{radius}, {resolution}: {} in the open, and {} in place of {}",
            open.y, hidden.y, hidden.z
        );
        assert!(open.y < 0.005 && hidden.y < 0.05 && hidden.y < hidden.z / 3.0);
    }
    Ok(())
}

#[test]
fn what_is_far_in_front_or_blended_darkens_nothing_and_is_not_darkened() -> Result<()> {
    let device = &mut extended_device(48, 48);
    let wall = model(device, square(), chalk(Vec3::ONE));
    let veil = model(
        device,
        PrimitiveData::cuboid(Vec3::splat(0.4)),
        MaterialData::matte(Vec4::splat(0.5)),
    );
    let models = [
        (&wall, Mat4::from_rotation_y(0.5) * Mat4::from_scale(Vec3::splat(3.0))),
        (&wall, at(0.0, 0.4, 3.0) * Mat4::from_scale(Vec3::splat(0.3))),
        (&veil, at(0.0, -0.5, 0.2)),
    ];
    let options = front().with_environment_intensity(1.0);
    let expected = light(device, options, &models);
    let pixels =
        light(device, options.with_ambient_occlusion(Some(AmbientOcclusion::new())), &models);
    pixels
        .into_iter()
        .zip(expected)
        .for_each(|(pixel, expected)| assert_close(pixel, expected, 0.002));

    for (occlusion, kind, word) in [
        (AmbientOcclusion::new().with_radius(0.0), ErrorKind::InvalidArgument, "radius of 0"),
        (
            AmbientOcclusion::new().with_strength(f32::NAN),
            ErrorKind::InvalidArgument,
            "strength of NaN",
        ),
        (AmbientOcclusion::new().with_resolution(2.0), ErrorKind::OutOfRange, "resolution of 2"),
    ] {
        assert_refused(
            draw(device, options.with_ambient_occlusion(Some(occlusion)), &[]),
            kind,
            &[word],
        );
    }
    Ok(())
}
