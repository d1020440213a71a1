//! Levels of detail.

use cna_llgl::glam::vec3;

use crate::common::{assert_refused, extended_device};
use crate::shadows::{NOON, floor, from_above};
use crate::*;

const COLORS: [Vec3; 3] = [Vec3::X, Vec3::Y, Vec3::Z];
const LENS: Lens = Lens { eye: Vec3::ZERO, target: Vec3::NEG_Z };

fn group(device: &mut GraphicsDevice) -> Result<(LodGroup, Pose)> {
    let [fine, middle, coarse] =
        COLORS.map(|color| model(device, square(), unlit(color.extend(1.0))));
    let group = LodGroup::new(&fine)?
        .with_level(0.5, &middle)?
        .with_level(0.25, &coarse)?
        .with_cutoff(0.1)?;
    Ok((group, fine.rest_pose()))
}

/// The camera for which a square scaled by 2 has this screen size.
fn seeing(size: f32) -> SceneOptions<'static> {
    let distance = 8f32.sqrt() / (Lens::FIELD / 2.0).tan() / size;
    Lens { eye: Vec3::Z * distance, ..LENS }.options()
}

#[test]
fn a_level_follows_the_size_on_screen_and_holds_at_a_boundary_in_each_viewport() -> Result<()> {
    let device = &mut extended_device(10, 5);
    let ((group, pose), world) = (group(device)?, Mat4::from_scale(Vec3::splat(2.0)));
    let (mut state, mut set) = (LodState::new(), PlacementSet::new());
    set.insert_lod(&group, &pose, world)?;
    let sizes = [
        0.9, 0.51, 0.49, 0.47, 0.49, 0.51, 0.49, 0.53, 0.49, 0.3, 0.24, 0.23, 0.26, 0.11, 0.09,
        0.102, 0.2,
    ];
    let levels = [0, 0, 0, 1, 1, 1, 1, 0, 0, 1, 1, 2, 2, 2, 3, 3, 2];
    for (size, level) in sizes.into_iter().zip(levels) {
        for is_kept in [false, true] {
            let pixels = light_of(device, |device| {
                // The second view is always just past the first boundary.
                for (x, size, level) in [(0, size, level), (5, 0.45, 1)] {
                    device.set_viewport(Viewport::new(x, 0, 5, 5))?;
                    batch(device, seeing(size), |batch| match is_kept {
                        true => batch.draw_set(&set),
                        false => batch.draw_lod(&group, &mut state, &pose, world).map(|picked| {
                            assert_eq!(picked, Some(level).filter(|&level| level < 3), "at {size}");
                        }),
                    })?;
                }
                Ok(())
            });
            assert_eq!(
                [pixels[22], pixels[27]],
                [COLORS.get(level).copied().unwrap_or_default(), Vec3::Y],
                "at {size}"
            );
        }
    }
    // With an orthographic camera, only the view's height matters.
    batch(device, seen_from(Vec3::Z * 9.0, 8.0), |batch| {
        batch.draw_lod(&group, &mut state, &pose, world).map(|picked| assert_eq!(picked, Some(1)))
    })
}

#[test]
fn a_coarser_level_follows_the_pose_by_its_nodes_names() -> Result<()> {
    let device = &mut extended_device(4, 1);
    let [fine, coarse] = [0, 1].map(|level| {
        let mut data = ModelData::from_shape(square().unwrap(), unlit(COLORS[level].extend(1.0)));
        data.nodes[0].name = Some("door".into());
        data.nodes.resize_with(1 + level, NodeData::default);
        Model::new(device, &data).unwrap()
    });
    let (group, mut pose) = (LodGroup::new(&fine)?.with_level(9.0, &coarse)?, fine.rest_pose());
    pose.set_local(0, NodeTransform { translation: Vec3::X * 1.5, ..NodeTransform::IDENTITY })?;
    let pixels = light_in(device, front(), |batch| {
        let refused =
            batch.draw_lod(&group, &mut LodState::new(), &coarse.rest_pose(), Mat4::IDENTITY);
        assert_refused(refused, ErrorKind::InvalidArgument, &["finest level"]);
        batch.draw_lod(&group, &mut LodState::new(), &pose, Mat4::IDENTITY).map(drop)
    });
    assert_eq!(pixels, [Vec3::ZERO, Vec3::ZERO, Vec3::ZERO, Vec3::Y]);
    Ok(())
}

#[test]
fn a_kept_shadow_map_follows_a_change_of_level() -> Result<()> {
    let device = &mut extended_device(16, 16);
    let [ground, wide, narrow] = [40.0, 3.0, 1.0].map(|size| floor(device, size));
    let group = LodGroup::new(&wide)?.with_level(0.3, &narrow)?;
    let mut set = PlacementSet::new();
    set.insert(&ground, &ground.rest_pose(), Mat4::IDENTITY)?;
    set.insert_lod(&group, &wide.rest_pose(), at(0.0, 1.0, 0.0))?;
    let lamp =
        [Light::point(vec3(0.0, 1.5, 0.0), Vec3::ONE, 50.0).with_range(12.0).with_shadows(true)];
    for (reach, model) in [(4.0, &wide), (12.0, &narrow), (4.0, &wide)] {
        let options = seen_from(Vec3::Y * 5.0, reach).with_lights(&lamp);
        light_in(device, options, |batch| batch.draw_set(&set));
        let pixels = light_in(device, options, |batch| batch.draw_set(&set));
        let plain = [(&ground, Mat4::IDENTITY), (model, at(0.0, 1.0, 0.0))];
        light(device, from_above(&[NOON]), &plain);
        assert_eq!(pixels, light(device, options, &plain));
        light_in(device, options, |batch| batch.draw_set(&set));
    }
    Ok(())
}

#[test]
fn sizes_that_do_not_fall_are_refused() -> Result<()> {
    let device = &mut extended_device(1, 1);
    let wall = model(device, square(), chalk(Vec3::ONE));
    let two = LodGroup::new(&wall)?.with_level(0.5, &wall)?;
    assert_refused(two.clone().with_level(0.6, &wall), ErrorKind::InvalidArgument, &["0.6", "0.5"]);
    assert_refused(two.clone().with_cutoff(f32::NAN), ErrorKind::InvalidArgument, &["NaN"]);
    assert_refused(
        two.clone().with_cutoff(0.2)?.with_level(0.1, &wall),
        ErrorKind::InvalidOperation,
        &["0.2"],
    );
    let many = (2..10).try_fold(two, |group, level| group.with_level(0.5 / level as f32, &wall));
    assert_refused(many, ErrorKind::OutOfRange, &["8 sizes"]);
    assert_refused(
        LodGroup::new(&Model::new(device, &ModelData::default())?),
        ErrorKind::InvalidArgument,
        &["size"],
    );
    Ok(())
}
