//! Rays against models.

use cna_llgl::anyhow::Result;
use cna_llgl::glam::camera::rh::{proj, view};
use cna_llgl::glam::{Mat4, Vec3, vec2, vec3};
use cna_llgl::math::Ray;
use cna_llgl::model::*;
use cna_llgl::*;

use crate::deformation::{baked, creature};
use crate::models::render;
use crate::{assert_refused, common};

#[test]
fn the_ray_under_each_pixel_meets_the_posed_model_just_where_it_is_drawn() -> Result<()> {
    let device = &mut common::device(24, 24);
    let mut effect = ModelEffect::default();
    effect.world = Mat4::from_rotation_x(0.7) * Mat4::from_scale(vec3(-1.2, 0.8, 1.0));
    effect.view = view::look_at_mat4(vec3(1.0, 2.0, 3.0), Vec3::ZERO, Vec3::Y);
    effect.projection = proj::directx::perspective_infinite(0.9, 1.0, 0.1);
    for data in [creature(0, 0, 0)?, creature(30, 8, 5)?] {
        let (model, triangles) = (Model::new(device, &data)?, baked(&data).triangles()?);
        let pose = model.rest_pose();
        let mut met = 0;
        for (index, pixel) in render(device, &model, &pose, &effect)?.into_iter().enumerate() {
            let at = vec2((index % 24) as f32, (index / 24) as f32) + 0.5;
            let ray = device.viewport().ray(at, effect.projection * effect.view).unwrap();
            let hit = model.intersect(&pose, effect.world, ray)?;
            assert_eq!(hit.is_some(), pixel != Color::BLACK, "at {at}");
            let Some(hit) = hit else { continue };
            let [a, b, c] =
                triangles[hit.triangle].map(|corner| effect.world.transform_point3(corner));
            // The world mirrors, so the front is now counter-clockwise.
            assert!(hit.normal.abs_diff_eq((b - a).cross(c - a).normalize(), 1e-3));
            assert!((hit.position - a).dot(hit.normal).abs() < 1e-4);
            // Random weights crumple the skin, and turn some of its triangles over.
            assert!(hit.normal.dot(ray.direction) < 0.0 || !data.skins.is_empty());
            assert!((hit.position.distance(ray.position) - hit.distance).abs() < 1e-4);
            met += 1;
        }
        assert!(met > 100, "{met}");
    }
    Ok(())
}

#[test]
fn the_nearest_node_and_instance_are_named_and_no_ray_slips_through_an_edge() -> Result<()> {
    let mut data = ModelData::from_shape(PrimitiveData::sphere(1.0, 16)?, MaterialData::default());
    let boxes = data.add_shape(PrimitiveData::cuboid(Vec3::ONE)?, MaterialData::default());
    data.nodes[boxes].instances =
        [-4.0, 6.0, 3.0].map(|z| Mat4::from_translation(Vec3::Z * z)).into();
    let model = Model::new(&mut common::device(1, 1), &data)?;
    let shoot =
        |from, along| model.intersect(&model.rest_pose(), Mat4::IDENTITY, Ray::new(from, along));
    let hit = shoot(Vec3::Z * 5.0, Vec3::NEG_Z * 2.0)?.unwrap();
    assert_eq!(
        (hit.node, hit.mesh, hit.instance, hit.distance, hit.normal),
        (boxes, 1, 2, 0.75, Vec3::Z)
    );
    assert_eq!(shoot(Vec3::Z * 7.0, Vec3::Z)?, None);
    for &corner in &data.meshes[0].primitives[0].positions {
        assert_eq!(shoot(Vec3::ZERO, corner)?.map(|hit| (hit.node, hit.distance)), Some((0, 1.0)));
    }
    assert_refused(shoot(Vec3::ZERO, Vec3::ZERO), ErrorKind::InvalidArgument, "no direction");
    assert_refused(shoot(Vec3::NAN, Vec3::X), ErrorKind::InvalidArgument, "NaN");
    Ok(())
}

#[test]
fn a_ray_enters_a_box_or_starts_in_it_or_passes_by() {
    let bounds = BoundingBox { min: Vec3::ZERO, max: Vec3::ONE };
    for (from, along, expected) in [
        (vec3(3.0, 0.5, 0.5), Vec3::NEG_X, Some(2.0)),
        (vec3(-1.0, 1.0, 0.0), Vec3::X, Some(1.0)),
        (Vec3::splat(0.5), Vec3::Y, Some(0.0)),
        (vec3(3.0, 0.5, 0.5), Vec3::X, None),
        (vec3(-1.0, 1.5, 0.5), Vec3::X, None),
        (vec3(-1.0, 0.5, 0.5), vec3(1.0, 1.0, 0.0), None),
        (Vec3::NAN, Vec3::X, None),
    ] {
        assert_eq!(Ray::new(from, along).intersect_box(bounds), expected, "{from} {along}");
    }
}
