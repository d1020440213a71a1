//! Particles, against the equations of their motion.

use std::f32::consts::FRAC_PI_2;

use cna_llgl::anyhow::Result;
use cna_llgl::glam::{Mat4, Vec2, Vec3, camera::rh, vec2, vec3};
use cna_llgl::scene::{ModelBatch, SceneOptions, ToneMapping};
use cna_llgl::*;
use cna_llgl_2d::*;

use crate::support::*;

fn run<V: Space>(emitter: &Emitter<V>, seed: u64, steps: u16, seconds: f32) -> Result<Vec<V>> {
    let mut system = ParticleSystem::new(emitter.clone(), seed)?;
    (0..steps).try_for_each(|_| system.update(seconds / f32::from(steps)))?;
    Ok(system.positions().collect())
}

#[test]
fn a_seed_gives_the_same_particles_at_any_frame_rate() -> Result<()> {
    let emitter = Emitter::new()
        .with_rate(100.5)
        .with_lifetime(5.0..=9.0)
        .with_area(SpawnArea::Ball(3.0))
        .with_speed(10.0..=50.0)
        .with_acceleration(vec2(0.0, 30.0))
        .with_drag(0.7);
    let (slow, fast) = (run(&emitter, 1, 3, 1.0)?, run(&emitter, 1, 240, 1.0)?);
    assert_eq!((slow.len(), fast.len()), (100, 100));
    assert!(slow.iter().zip(&fast).all(|(a, b)| a.distance(*b) < 0.01));
    assert_eq!(slow, run(&emitter, 1, 3, 1.0)?);
    assert_ne!(slow, run(&emitter, 2, 3, 1.0)?);
    Ok(())
}

#[test]
fn a_particle_falls_slows_and_dies_on_time() -> Result<()> {
    let thrown =
        Emitter::new().with_direction(vec2(5.0, 0.0)).with_spread(0.0).with_speed(10.0..=10.0);
    let thrown = thrown.with_lifetime(2.1..=2.1).with_acceleration(vec2(0.0, 4.0));
    let lost = 1.0 - (-2.0_f32).exp();
    for (drag, want) in [(0.0, vec2(20.0, 8.0)), (1.0, vec2(10.0 * lost, 4.0 * (2.0 - lost)))] {
        let mut system = ParticleSystem::new(thrown.clone().with_drag(drag), 0)?;
        system.burst(Vec2::ZERO, 1)?;
        (0..20).try_for_each(|_| system.update(0.1))?;
        assert_eq!(system.positions().filter(|at| at.distance(want) < 1e-3).count(), 1);
        system.update(0.11)?;
        assert!(system.is_empty());
    }
    Ok(())
}

#[test]
fn areas_and_cones_are_filled_evenly() -> Result<()> {
    fn share<V: Space>(
        emitter: Emitter<V>,
        inside: impl Fn(V) -> bool,
        part: impl Fn(V) -> bool,
    ) -> Result<f32> {
        let mut system = ParticleSystem::new(emitter.with_lifetime(9.0..=9.0), 5)?;
        system.burst(V::default(), 10_000)?;
        system.update(1.0)?;
        assert!(system.positions().all(inside));
        Ok(system.positions().filter(|&at| part(at)).count() as f32 / 1e4)
    }
    let cone =
        Emitter::new_3d().with_direction(Vec3::X).with_spread(FRAC_PI_2).with_speed(1.0..=1.0);
    let ring = Emitter::new().with_area(SpawnArea::Shell(2.0)).with_radial_speed(-1.0..=-1.0);
    let ball = SpawnArea::Ball(2.0);
    let shares = [
        (
            0.25,
            share(
                Emitter::new().with_area(SpawnArea::Ball(2.0)),
                |at| at.length() <= 2.001,
                |at| at.length() < 1.0,
            )?,
        ),
        (
            0.125,
            share(
                Emitter::new_3d().with_area(ball),
                |at| at.length() <= 2.001,
                |at| at.length() < 1.0,
            )?,
        ),
        (
            0.25,
            share(
                Emitter::new().with_area(SpawnArea::Box(vec2(8.0, 2.0))),
                |at| at.y.abs() <= 1.0,
                |at| at.x > 2.0,
            )?,
        ),
        (0.5, share(cone, |at| at.x >= 0.0 && at.is_normalized(), |at| at.x > 0.5)?),
        (1.0 / 3.0, share(ring, Vec2::is_normalized, |at| at.x > 0.5)?),
    ];
    assert!(shares.iter().all(|(want, got)| (want - got).abs() < 0.02), "{shares:?}");
    Ok(())
}

#[test]
fn a_moving_emitter_leaves_an_even_trail_within_its_capacity() -> Result<()> {
    let mut system = ParticleSystem::new(
        Emitter::new().with_rate(4.0).with_lifetime(9.0..=9.0).with_capacity(6),
        0,
    )?;
    system.update(0.0)?;
    system.set_position(vec2(8.0, 0.0))?;
    system.update(1.0)?;
    assert_eq!(system.positions().map(|at| at.x).collect::<Vec<f32>>(), [2.0, 4.0, 6.0, 8.0]);
    system.set_emitting(false);
    system.update(1.0)?;
    assert_eq!((system.burst(Vec2::ZERO, usize::MAX)?, system.len()), (2, 6));
    system.set_emitting(true);
    system.set_emitter(system.emitter().clone().with_rate(1e9))?;
    system.update(1e9)?;
    assert_eq!(system.len(), 6);
    Ok(())
}

#[test]
fn sprites_follow_the_gradients_and_the_frames() -> Result<()> {
    let emitter = Emitter::new().with_size(2.0..=2.0).with_scale([0.0, 4.0]);
    with_device(|device| {
        let mut draw = |emitter: Emitter, sheets: &[&str]| {
            let frames = sheets
                .iter()
                .map(|sheet| Ok((&Texture2D::new(device, 2, 1, &colors(sheet))?).into()));
            let frames = frames.collect::<Result<Vec<Frame>>>()?;
            let mut system = ParticleSystem::new(emitter, 0)?;
            system.burst(vec2(3.0, 2.0), 1)?;
            system.update(0.5)?;
            render(device, [6, 4], point_sampled(), |batch| system.draw_animated(batch, &frames))
        };
        assert_eq!(
            letters(&draw(emitter.clone(), &["KK", "RG", "KK"])?, 6),
            "...... .RRGG. .RRGG. ......"
        );
        let spun = emitter.clone().with_spin(2.0 * FRAC_PI_2..=2.0 * FRAC_PI_2);
        assert_eq!(letters(&draw(spun, &["RG"])?, 6), "..RR.. ..RR.. ..GG.. ..GG..");
        let spark = emitter
            .clone()
            .with_direction(Vec2::NEG_X)
            .with_spread(0.0)
            .with_speed(2.0..=2.0)
            .with_stretch(1.0);
        assert_eq!(letters(&draw(spark, &["RG"])?, 6), "GGGG.. GGGG.. RRRR.. RRRR..");
        let fading = emitter.clone().with_color([Color::RED, Color::BLUE]).with_opacity([1.0, 0.0]);
        assert_near(&draw(fading.clone(), &["WW"])?[8..9], &[Color::rgba(64, 0, 64, 128)], 1);
        assert_near(
            &draw(fading.with_additive(true), &["WW"])?[8..9],
            &[Color::rgba(64, 0, 64, 0)],
            1,
        );
        assert_refused(draw(emitter, &[]), &["at least one frame"]);
        Ok(())
    })
}

#[test]
fn a_trimmed_frame_keeps_its_place_on_a_billboard() -> Result<()> {
    let image = model::ImageData::new(8, 4, &colors("........ .....WW. ........ ........"))?;
    with_profile(Profile::Extended, |device| {
        let atlas = Atlas::pack(device, [("dash", image)])?;
        let mut system =
            ParticleSystem::new(Emitter::new_3d().with_size(8.0..=8.0).with_color(Color::LIME), 0)?;
        system.burst(vec3(0.0, -1.0, -5.0), 1)?;
        device.clear(Color::BLACK)?;
        let projection = rh::proj::directx::orthographic(-8.0, 8.0, -8.0, 8.0, 1.0, 9.0);
        let options =
            SceneOptions::new(Mat4::IDENTITY, projection).with_tone_mapping(ToneMapping::None);
        let mut batch = ModelBatch::begin(device, options)?;
        system.draw(&mut batch, atlas.frame("dash")?)?;
        batch.end()?;
        let mut want = [Color::BLACK; 256];
        want[8 * 16 + 9..][..2].fill(Color::LIME);
        assert_near(&device.back_buffer_data()?, &want, 1);
        Ok(())
    })
}

#[test]
fn a_steady_frame_is_one_draw_and_allocates_nothing() -> Result<()> {
    let mut system =
        ParticleSystem::new(Emitter::new().with_rate(6000.0).with_speed(0.0..=99.0), 0)?;
    system.update(2.0)?;
    with_device(|device| {
        let dot = Frame::from(device.white_texture());
        let mut frame = || {
            system.update(1.0 / 64.0)?;
            let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
            system.draw(&mut batch, &dot)?;
            batch.end()?;
            anyhow::Ok(device.present()?)
        };
        (0..4).try_for_each(|_| frame())?;
        assert_eq!(allocation_counter::measure(|| frame().unwrap()).count_total, 0);
        assert!(device.statistics().sprites.abs_diff(6000) <= 1);
        assert_eq!(device.statistics().draws, 1);
        Ok(())
    })
}

#[test]
fn a_bad_value_is_refused_by_name() -> Result<()> {
    let good = Emitter::new;
    let mut system = ParticleSystem::new(good(), 0)?;
    for (emitter, cause) in [
        (good().with_rate(-1.0), "rate of -1"),
        (good().with_lifetime(0.0..=1.0), "lifetime of 0"),
        (good().with_speed(5.0..=2.0), "speed of 2"),
        (good().with_direction(Vec2::ZERO), "direction"),
        (good().with_acceleration(Vec2::NAN), "acceleration of NaN"),
        (good().with_capacity(usize::MAX), "16777216"),
        (good().with_opacity([0.0, 2.0]), "opacity of 2"),
        (good().with_scale(Gradient::new([(0.6, 1.0), (0.4, 1.0)])), "[0.6, 0.4]"),
        (good().with_color(Gradient::new([])), "no keys"),
    ] {
        assert_refused(system.set_emitter(emitter), &[cause]);
    }
    assert_refused(system.update(-1.0), &["-1 seconds"]);
    assert_refused(system.burst(Vec2::NAN, 1), &["NaN"]);
    assert_refused(system.set_position(Vec2::INFINITY), &["inf"]);
    assert_eq!((system.emitter(), system.len(), system.position()), (&good(), 0, Vec2::ZERO));
    Ok(())
}
