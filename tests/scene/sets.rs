//! `PlacementSet`, and the shadow maps that are cached between frames.

use cna_llgl::anyhow::Result;
use cna_llgl::glam::{Quat, vec2, vec3};
use fastrand::Rng;

use crate::batching::puppet;
use crate::common::assert_refused;
use crate::heap::HEAP;
use crate::*;

const SUN: Light = Light::directional(vec3(-1.0, -1.5, -0.5), Vec3::ONE, 1.5).with_shadows(true);

fn lamp(place: Vec3) -> Light {
    Light::point(place, Vec3::ONE, 12.0).with_range(7.0).with_shadows(true)
}

fn from_above(eye: Vec3, lights: &[Light]) -> SceneOptions<'_> {
    let view = view::look_at_mat4(eye, Vec3::ZERO, Vec3::Y);
    SceneOptions::new(view, directx::perspective(0.9, 1.0, 0.5, 40.0))
        .with_environment_intensity(0.0)
        .with_shadows(ShadowOptions::new().with_size(256))
        .with_lights(lights)
}

#[derive(Clone)]
struct Thing {
    kind: usize,
    pose: Pose,
    world: Mat4,
    casts_shadows: bool,
}

/// A model for each way of casting shadows, and the resources that the test modifies.
struct World {
    kinds: Vec<StyledModel>,
    fence: Texture2D,
    sway: SurfaceShader,
}

const PUPPET: usize = 3;
const SWAYING: usize = 7;

impl World {
    fn new(device: &mut GraphicsDevice) -> Result<Self> {
        let (mut cut_out, mut glass, mut two_sided) =
            (chalk(Vec3::Y), chalk(Vec3::ONE), chalk(Vec3::X));
        (cut_out.alpha_mode, cut_out.double_sided) = (AlphaMode::Mask, true);
        (glass.transmission, two_sided.double_sided) = (1.0, true);
        let mut lantern = ModelData::from_shape(PrimitiveData::sphere(0.2, 6)?, chalk(Vec3::ONE));
        let mut glow = LightData::new(LightKind::Point, Vec3::ONE, 2.0);
        glow.range = Some(3.0);
        lantern.lights.push(glow);
        let node = lantern.add_node("glow", None, Vec3::Y)?;
        lantern.nodes[node].light = Some(0);
        let cube = || PrimitiveData::cuboid(Vec3::ONE);
        let models = [
            model(device, cube(), chalk(Vec3::ONE)),
            model(device, PrimitiveData::sphere(0.6, 8), chalk(Vec3::ONE)),
            model(device, square(), cut_out),
            Model::new(device, &puppet(two_sided)?)?,
            model(device, cube(), MaterialData::matte(Vec4::new(0.0, 0.0, 1.0, 0.6))),
            model(device, cube(), glass),
            Model::new(device, &lantern)?,
            model(device, cube(), chalk(Vec3::Z)),
            model(device, PrimitiveData::plane(Vec2::splat(24.0)), chalk(Vec3::splat(0.7))),
        ];
        let (mut kinds, fence) = (
            models.map(|model| StyledModel::new(&model)),
            Texture2D::new(device, 2, 2, &[Color::WHITE; 4])?,
        );
        kinds[2].set_texture(0, &fence)?;
        let code = "uniform float lean; void cna_ChangeVertex(inout cna_Vertex v) { v.position.x += lean * v.meshPosition.y; }";
        Ok(Self { kinds: kinds.into(), fence, sway: SurfaceShader::new(device, Some(code), None)? })
    }

    fn thing(&self, random: &mut Rng) -> Result<Thing> {
        let kind = random.usize(..8);
        let mut pose = self.kinds[kind].model().rest_pose();
        let mut within = |reach: f32| (2.0 * random.f32() - 1.0) * reach;
        if kind == PUPPET {
            pose.set_local(
                1,
                NodeTransform {
                    rotation: Quat::from_rotation_x(within(1.5)),
                    ..NodeTransform::IDENTITY
                },
            )?;
        }
        let (scale, turn) =
            (vec3(within(1.0).signum(), 1.0, 1.0), Quat::from_rotation_y(within(3.0)));
        let place = vec3(within(9.0), 1.2 + within(0.6), within(9.0));
        let world = Mat4::from_scale_rotation_translation(scale, turn, place);
        Ok(Thing { kind, pose, world, casts_shadows: random.u8(..5) > 0 })
    }

    fn placement(&self, thing: &Thing) -> ModelPlacement<'_> {
        let placement = ModelPlacement::new(thing.world).with_shadows(thing.casts_shadows);
        if thing.kind == SWAYING { placement.with_shader(&self.sway) } else { placement }
    }
}

/// The images of 60 frames with a random edit before each. Unless `keeps`, there is no set and each frame's shadow
/// maps are redrawn.
fn play(device: &mut GraphicsDevice, seed: u64, keeps: bool) -> Result<Vec<Vec<Color>>> {
    let (random, world) = (&mut Rng::with_seed(seed), World::new(device)?);
    let ground = Thing {
        kind: 8,
        pose: world.kinds[8].model().rest_pose(),
        world: Mat4::IDENTITY,
        casts_shadows: true,
    };
    let (mut set, mut kept, mut loose) =
        (PlacementSet::new(), Vec::new(), vec![world.thing(random)?]);
    for thing in [Ok(ground)].into_iter().chain((0..25).map(|_| world.thing(random))) {
        let thing = thing?;
        kept.push((
            set.insert(&world.kinds[thing.kind], &thing.pose, world.placement(&thing))?,
            thing,
        ));
    }
    let spot = lamp(vec3(0.0, 5.0, 0.0)).with_cone(Vec3::NEG_Y, 0.5, 0.9);
    let (mut eye, mut lights) = (vec3(0.0, 11.0, 9.0), vec![lamp(vec3(4.0, 3.0, 0.0)), spot, SUN]);
    let mut pictures = Vec::new();
    // The cascades' fit follows the frame before.
    (0..2).try_for_each(|_| device.present())?;
    for _ in 0..60 {
        let (thing, index) = (world.thing(random)?, random.usize(1..kept.len()));
        let (model, placement) = (&world.kinds[thing.kind], world.placement(&thing));
        match random.u8(..12) {
            0 => kept.push((set.insert(model, &thing.pose, placement)?, thing)),
            1 => set.remove(kept.remove(index).0)?,
            2 => {
                set.replace(kept[index].0, model, &thing.pose, placement)?;
                kept[index].1 = thing;
            }
            3 => loose.insert(0, thing),
            4 => drop(loose.pop()),
            5 => loose.iter_mut().take(1).for_each(|walker| walker.world *= at(0.5, 0.0, 0.0)),
            6 => eye.x = 6.0 * random.f32(),
            7 => lights.insert(0, lamp(thing.world.w_axis.truncate() + Vec3::Y * 2.0)),
            8 => drop((lights.len() > 1).then(|| lights.remove(index % (lights.len() - 1)))),
            9 => world
                .fence
                .set_data(device, &[(); 4].map(|()| Color::rgba(255, 255, 255, random.u8(..))))?,
            10 => world.sway.set("lean", random.f32())?,
            _ => {
                let (vertices, scale) =
                    (world.kinds[0].model().meshes()[0].parts()[0].vertex_buffer(), random.f32());
                let mut shrunk = vertices.data(device)?;
                shrunk.iter_mut().for_each(|vertex| {
                    vertex.position[0] = vertex.position[0].signum() * scale / 2.0
                });
                vertices.set_data(device, 0, &shrunk)?;
            }
        }
        if !keeps {
            let options = from_above(eye, &[]).with_shadows(ShadowOptions::new().with_size(512));
            draw(device, options.with_lights(&[spot]), &[])?;
        }
        device.clear(Color::BLACK)?;
        let mut batch = ModelBatch::begin(device, from_above(eye, &lights))?;
        if keeps {
            batch.draw_set(&set)?;
        }
        for thing in kept.iter().map(|pair| &pair.1).filter(|_| !keeps).chain(&loose) {
            batch.draw(&world.kinds[thing.kind], &thing.pose, world.placement(thing))?;
        }
        batch.end()?;
        pictures.push(device.back_buffer_data()?);
        device.present()?;
    }
    Ok(pictures)
}

#[test]
fn after_any_edits_the_picture_is_that_of_drawing_all_afresh() -> Result<()> {
    let device = &mut common::extended_device(96, 96);
    for seed in [1, 2] {
        let (kept, afresh) = (play(device, seed, true)?, play(device, seed, false)?);
        assert!(afresh.windows(2).filter(|pair| pair[0] != pair[1]).count() > 35);
        for (frame, (kept, afresh)) in kept.iter().zip(&afresh).enumerate() {
            // A map's position in the atlas may differ, and with it the rounding of its taps.
            let [kept, afresh] =
                [kept, afresh].map(|picture| bytemuck::cast_slice::<_, u8>(picture));
            let worst = kept.iter().zip(afresh).map(|(a, b)| a.abs_diff(*b)).max();
            assert!(worst <= Some(1), "seed {seed}, frame {frame}: {worst:?}");
        }
    }
    Ok(())
}

/// A floor with 900 different crates.
fn room(device: &mut GraphicsDevice) -> Result<Model> {
    let mut data =
        ModelData::from_shape(PrimitiveData::plane(Vec2::splat(10.0))?, chalk(Vec3::ONE));
    for number in 0..900 {
        let node = data.add_shape(PrimitiveData::cuboid(Vec3::splat(0.1))?, chalk(Vec3::ONE));
        data.nodes[node].transform.translation =
            vec3((number % 30) as f32 - 14.5, 0.2, (number / 30) as f32 - 14.5) * 0.3;
    }
    Ok(Model::new(device, &data)?)
}

#[test]
fn a_still_room_draws_no_shadow_map_and_a_walker_only_what_is_near_it() -> Result<()> {
    let device = &mut common::extended_device(16, 16);
    let (room, walker) = (
        room(device)?,
        model(device, PrimitiveData::cuboid(vec3(0.3, 1.0, 0.3)), chalk(Vec3::ONE)),
    );
    let (mut set, lights) = (PlacementSet::new(), [lamp(Vec3::Y * 3.0)]);
    set.insert(&room, &room.rest_pose(), Mat4::IDENTITY)?;
    for is_kept in [true, false] {
        // Counts the meshes drawn into the point light's shadow maps. The colour pass draws 902.
        let mut cast = |eye_x: f32, walker_x: f32| -> Result<u64> {
            let mut batch = ModelBatch::begin(device, from_above(vec3(eye_x, 14.0, 4.0), &lights))?;
            if is_kept {
                batch.draw_set(&set)
            } else {
                batch.draw(&room, &room.rest_pose(), Mat4::IDENTITY)
            }?;
            batch.draw(&walker, &walker.rest_pose(), at(walker_x, 0.5, 1.0))?;
            batch.end()?;
            device.present()?;
            Ok(device.statistics().requested_draws - 902)
        };
        assert!(cast(0.0, 1.0)? > 900);
        assert_eq!([cast(0.0, 1.0)?, cast(0.5, 1.0)?], [0, 0]);
        let stepped = cast(0.5, 1.1)?;
        assert!((3..60).contains(&stepped), "{stepped}");
        assert_eq!(cast(0.5, 1.1)?, 0);
    }
    Ok(())
}

#[test]
fn many_small_maps_find_room_in_an_atlas_that_large_ones_have_left() -> Result<()> {
    let device = &mut common::extended_device(32, 32);
    let room = room(device)?;
    let lights: Vec<Light> = (0..8).map(|x| lamp(vec3(x as f32 - 4.0, 0.5, 0.0))).collect();
    let before =
        picture(device, from_above(vec3(0.0, 9.0, 4.0), &lights), &[(&room, Mat4::IDENTITY)]);
    let large = from_above(Vec3::ONE, &[SUN]).with_shadows(ShadowOptions::new().with_size(1024));
    picture(device, large, &[]);
    let after =
        picture(device, from_above(vec3(0.0, 9.0, 4.0), &lights), &[(&room, Mat4::IDENTITY)]);
    before.into_iter().zip(after).for_each(|(before, after)| common::assert_near(after, before));
    Ok(())
}

#[test]
fn what_is_out_of_view_is_not_sent_and_a_steady_frame_allocates_nothing() -> Result<()> {
    let device = &mut common::extended_device(16, 16);
    let cube = model(device, PrimitiveData::cuboid(Vec3::ONE), chalk(Vec3::ONE));
    let mut frames = |side: i32| -> Result<(u64, u64)> {
        let mut set = PlacementSet::new();
        for cell in 0..side * side {
            let Vec2 { x, y } =
                vec2((cell % side - side / 2) as f32, (cell / side - side / 2) as f32) * 4.0;
            set.insert(&cube, &cube.rest_pose(), at(x, 0.0, y))?;
        }
        for frame in 0..8 {
            let (before, lights) = (HEAP.get().0, [SUN, lamp(Vec3::ONE * 2.0)]);
            let mut batch =
                ModelBatch::begin(device, from_above(vec3((frame % 2) as f32, 9.0, 9.0), &lights))?;
            batch.draw_set(&set)?;
            batch.end()?;
            device.present()?;
            assert!(frame < 6 || HEAP.get().0 == before);
        }
        Ok((device.statistics().draws, device.statistics().bytes_uploaded))
    };
    assert_eq!(frames(50)?, frames(160)?);
    Ok(())
}

#[test]
fn ids_name_one_placement_and_a_refused_edit_changes_nothing() -> Result<()> {
    let device = &mut common::extended_device(2, 1);
    let [red, blue] =
        [Vec3::X, Vec3::Z].map(|color| model(device, square(), unlit(color.extend(1.0))));
    let shown = |device: &mut GraphicsDevice, set: &PlacementSet| -> Result<Vec<Color>> {
        device.clear(Color::BLACK)?;
        let mut batch = ModelBatch::begin(device, front())?;
        batch.draw_set(set)?;
        batch.end()?;
        Ok(device.back_buffer_data()?)
    };
    let (mut set, pose) = (PlacementSet::new(), red.rest_pose());
    let gone = set.insert(&red, &pose, at(1.0, 0.0, 0.0))?;
    set.remove(gone)?;
    let left = set.insert(&red, &pose, at(-1.0, 0.0, 0.0))?;
    assert_eq!((set.len(), set.contains(gone), set.contains(left)), (1, false, true));
    let invalid = ErrorKind::InvalidArgument;
    assert_refused(set.remove(gone), invalid, &["has been removed"]);
    assert_refused(PlacementSet::new().remove(left), invalid, &["belongs to another set"]);
    assert_refused(set.replace(left, &blue, &pose, Mat4::IDENTITY), invalid, &["different models"]);
    assert_refused(set.replace(left, &red, &pose, Mat4::NAN), invalid, &["not finite"]);
    let mut broken = StyledModel::new(&red);
    broken.material_mut(0)?.roughness = f32::NAN;
    assert_refused(set.insert(&broken, &pose, Mat4::IDENTITY), invalid, &["roughness of NaN"]);

    let mut copy = set.clone();
    copy.replace(left, &blue, &blue.rest_pose(), at(1.0, 0.0, 0.0))?;
    drop((red, blue, broken));
    assert_eq!(shown(device, &set)?, [Color::RED, Color::BLACK]);
    assert_eq!(shown(device, &copy)?, [Color::BLACK, Color::BLUE]);
    Ok(())
}

#[test]
fn a_set_of_another_device_is_refused_and_a_removed_model_is_freed() -> Result<()> {
    let mut set = PlacementSet::new();
    {
        let device = &mut common::extended_device(1, 1);
        let stays = model(device, square(), chalk(Vec3::ONE));
        set.insert(&stays, &stays.rest_pose(), Mat4::IDENTITY)?;
        let mut live = || device.present().map(|()| device.statistics().live_resources);
        let before = live()?;
        let mut textured = chalk(Vec3::ONE);
        textured.base_color_map = map(1, &[Color::RED]);
        let goes = model(device, square(), textured);
        let id = set.insert(&goes, &goes.rest_pose(), Mat4::IDENTITY)?;
        drop(goes);
        let mut live = || device.present().map(|()| device.statistics().live_resources);
        assert_eq!(live()?, before + 1);
        set.remove(id)?;
        assert_eq!(live()?, before);
    }
    let device = &mut common::extended_device(1, 1);
    assert_refused(
        ModelBatch::begin(device, front())?.draw_set(&set),
        ErrorKind::WrongDevice,
        &["model"],
    );
    Ok(())
}
