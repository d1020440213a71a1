//! A listener and an emitter.

use cna_llgl::glam::{Vec3, vec3};

use crate::*;

/// Plays a constant sound for a second, and returns its output level and its length in frames.
fn heard(
    listener: &AudioListener,
    emitter: &AudioEmitter,
    distance_scale: f32,
) -> ([f32; 2], usize) {
    let (audio, mut mixer) = offline();
    audio.set_distance_scale(distance_scale).unwrap();
    let mut instance = constant(0.8, 48_000).create_instance(&audio);
    instance.apply_3d(listener, emitter).unwrap();
    instance.play();
    let frames = mix(&mut mixer, 100_000);
    (frames[100], frames.iter().filter(|frame| **frame != [0.0; 2]).count())
}

#[test]
fn distance_lowers_the_volume_and_direction_pans() {
    let mut turned = AudioListener::at(vec3(10.0, 0.0, 0.0));
    turned.forward = Vec3::X * 7.0;
    for (listener, place, scale, expected) in [
        (AudioListener::default(), Vec3::ZERO, 1.0, [0.8, 0.8]),
        (AudioListener::default(), Vec3::NEG_Z * 4.0, 1.0, [0.2, 0.2]),
        (AudioListener::default(), Vec3::X * 2.0, 1.0, [0.0, 0.4]),
        (AudioListener::default(), Vec3::X * 2.0, 4.0, [0.4, 0.8]),
        (AudioListener::default(), vec3(-3.0, 0.0, 4.0), 2.5, [0.4, 0.16]),
        (turned, vec3(10.0, 0.0, 2.0), 1.0, [0.0, 0.4]),
        (AudioListener::at(Vec3::MIN), Vec3::MAX, 1.0, [0.0, 0.0]),
    ] {
        assert_near(heard(&listener, &AudioEmitter::at(place), scale).0, expected);
    }
}

#[test]
fn motion_towards_each_other_raises_the_pitch() {
    // In tenths of the speed of sound, towards the other.
    for (listens, emits, scale, speed) in [
        (0.0, 2.0, 1.0, 1.25),
        (2.0, 0.0, 1.0, 1.2),
        (0.0, -2.5, 1.0, 0.8),
        (3.0, -3.0, 1.0, 1.0),
        (0.0, 2.0, 0.0, 1.0),
        (0.0, 50.0, 1.0, 2.0),
    ] {
        let (mut listener, mut emitter) = (AudioListener::default(), AudioEmitter::at(Vec3::NEG_Z));
        (listener.velocity, emitter.velocity) =
            (Vec3::NEG_Z * 34.35 * listens, Vec3::Z * 34.35 * emits);
        emitter.doppler_scale = scale;
        let length = heard(&listener, &emitter, 1.0).1;
        assert!(
            length.abs_diff((48_000.0 / speed) as usize) <= 16,
            "{length} frames at {speed} times the speed"
        );
    }
}

#[test]
fn a_moving_emitter_is_followed_until_a_pan_is_set() -> Result<()> {
    let (audio, mut mixer) = offline();
    let mut instance = constant(0.8, 48_000).create_instance(&audio);
    let (mut listener, left) = (AudioListener::default(), AudioEmitter::at(Vec3::NEG_X * 4.0));
    instance.play();
    instance.apply_3d(&listener, &left)?;
    assert_near(settled(&mut mixer), [0.2, 0.0]);
    audio.set_distance_scale(2.0)?;
    assert_refused(
        instance.apply_3d(&listener, &AudioEmitter::at(Vec3::NAN)),
        ErrorKind::InvalidArgument,
        "NaN",
    );
    listener.up = listener.forward;
    assert_refused(instance.apply_3d(&listener, &left), ErrorKind::InvalidArgument, "parallel");
    assert_refused(audio.set_distance_scale(0.0), ErrorKind::OutOfRange, "0");
    assert_refused(audio.set_doppler_scale(-1.0), ErrorKind::OutOfRange, "-1");
    assert_near(settled(&mut mixer), [0.4, 0.0]);
    instance.set_pan(0.0)?;
    assert_near(settled(&mut mixer), [0.8, 0.8]);
    Ok(())
}

#[test]
fn a_shot_is_heard_from_the_camera_with_nothing_to_keep() {
    let (audio, mut mixer) = offline();
    let view = cna_llgl::glam::camera::rh::view::look_to_mat4(Vec3::X * 10.0, Vec3::X, Vec3::Y);
    let (ears, shot) = (AudioListener::from_view(view), constant(0.8, 48_000));
    assert!(shot.play_3d(&audio, &ears, &AudioEmitter::at(Vec3::NAN)).is_err());
    assert!(shot.play_3d(&audio, &ears, &AudioEmitter::at(vec3(10.0, 0.0, 2.0))).unwrap());
    assert_near(mix(&mut mixer, 200)[100], [0.0, 0.4]);
}
