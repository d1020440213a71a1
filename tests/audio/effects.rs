//! Sound effects and their instances.

use crate::*;

#[test]
fn volume_and_pitch_are_in_xnas_units() -> Result<()> {
    let effect = SoundEffect::from_samples(&[0.5; 44_100], 22_050, 2)?;
    assert_eq!((effect.duration().as_millis(), effect.sample_rate()), (1000, 22_050));
    for (volume, pitch, length) in
        [(1.0, 0.0, 48_000), (0.5, 1.0, 24_000), (0.5, -1.0, 96_000), (0.0, 0.0, 0)]
    {
        let (audio, mut mixer) = offline();
        assert!(effect.play_with(&audio, volume, pitch, 0.0)?);
        let frames = mix(&mut mixer, 100_000);
        assert_near(frames[12_000], [0.5 * volume; 2]);
        let heard = frames.iter().filter(|frame| frame[0] != 0.0).count();
        assert!(
            heard.abs_diff(length) <= 16 && (length > 0 || heard == 0),
            "{heard} frames, not {length}"
        );
    }
    Ok(())
}

#[test]
fn sounds_add_up_sample_by_sample_and_the_sum_is_clipped() -> Result<()> {
    let (audio, mut mixer) = offline();
    let stereo: Vec<f32> =
        (0..2000).flat_map(|i| [sine(440.0, RATE, i), sine(1000.0, RATE, i)]).collect();
    assert!(SoundEffect::from_samples(&stereo, RATE, 2)?.play(&audio));
    assert!(constant(0.75, 1000).play(&audio));
    for (i, frame) in mix(&mut mixer, 2100).into_iter().enumerate() {
        let (tone, level) = (f32::from(i < 2000), if i < 1000 { 0.75 } else { 0.0 });
        assert_near(
            frame,
            [440.0, 1000.0].map(|hertz| (tone * sine(hertz, RATE, i) + level).min(1.0)),
        );
    }
    Ok(())
}

#[test]
fn a_pan_keeps_the_nearer_side_and_fades_the_other() -> Result<()> {
    for (pan, expected) in [
        (-1.0, [0.5, 0.0]),
        (-0.5, [0.5, 0.25]),
        (0.0, [0.5; 2]),
        (0.8, [0.1, 0.5]),
        (1.0, [0.0, 0.5]),
    ] {
        let (audio, mut mixer) = offline();
        constant(0.5, 1000).play_with(&audio, 1.0, 0.0, pan)?;
        assert_near(mix(&mut mixer, 10)[0], expected);
    }
    Ok(())
}

#[test]
fn a_pan_moves_the_far_channel_of_a_stereo_sound_to_the_near_side() -> Result<()> {
    let stereo = SoundEffect::from_samples(&[0.2, 0.8].repeat(48_000), RATE, 2)?;
    let (audio, mut mixer) = offline();
    let mut instance = stereo.create_instance(&audio);
    instance.play();
    // XNA's matrix for a pan p below 0 is (1 + p/2, -p/2) on the left, and (0, 1 + p) on the right.
    for (pan, expected) in [
        (-1.0, [0.5, 0.0]),
        (-0.5, [0.35, 0.4]),
        (0.0, [0.2, 0.8]),
        (0.5, [0.1, 0.65]),
        (1.0, [0.0, 0.5]),
    ] {
        instance.set_pan(pan)?;
        assert_near(settled(&mut mixer), expected);
    }
    let left = AudioEmitter::at(cna_llgl::glam::Vec3::NEG_X * 2.0);
    instance.apply_3d(&AudioListener::default(), &left)?;
    assert_near(settled(&mut mixer), [0.25, 0.0]);
    Ok(())
}

#[test]
fn a_faint_sound_is_still_multiplied_by_its_volume() -> Result<()> {
    let (audio, mut mixer) = offline();
    constant(0.5, 100).play_with(&audio, 0.0005, 0.0, 0.0)?;
    assert_eq!(mix(&mut mixer, 10)[9], [0.000_25; 2]);
    Ok(())
}

#[test]
fn a_wav_repeats_the_loop_that_it_marks_and_then_plays_its_end() -> Result<()> {
    let level = |frame: usize| frame as f32 / 128.0;
    let samples: Vec<u8> = (0..100).flat_map(|frame| files::short(level(frame))).collect();
    let plain = wav(1, 1, RATE, 16, &samples);
    // The end is inclusive. An end past the sound is clamped, and an empty loop is ignored.
    for (first, last, repeated) in [(20, 59, 20..60), (70, 500, 70..100), (300, 400, 0..100)] {
        let fields: [u32; 15] = [0, 0, 0, 60, 0, 0, 0, 1, 0, 0, 0, first, last, 0, 0];
        let marks = lengths::chunk(b"smpl", fields.map(u32::to_le_bytes).as_flattened());
        for at in [36, plain.len()] {
            let effect = SoundEffect::from_bytes(&[&plain[..at], &marks, &plain[at..]].concat())?;
            let (audio, mut mixer) = offline();
            let mut instance = effect.create_instance(&audio);
            instance.set_looped(true);
            instance.play();
            let mut frames = mix(&mut mixer, repeated.end + 2 * repeated.len() + 10);
            instance.set_looped(false);
            frames.extend(mix(&mut mixer, 200));
            let rounds = std::iter::repeat_n(repeated.clone(), 3).flatten();
            let places = (0..repeated.end).chain(rounds).chain(repeated.end..100);
            for (frame, place) in frames.into_iter().zip(places.chain([0; 50])) {
                assert_near(frame, [level(place); 2]);
            }
        }
    }
    Ok(())
}

#[test]
fn shared_volumes_reach_what_is_playing_and_the_first_sample_of_what_follows() -> Result<()> {
    let (audio, mut mixer) = offline();
    audio.set_master_volume(0.5)?;
    audio.set_music_volume(0.0)?;
    constant(0.8, 48_000).play_with(&audio, 0.5, 0.0, 0.0)?;
    assert_near(mix(&mut mixer, 10)[0], [0.2; 2]);
    audio.set_effects_volume(0.25)?;
    assert_near(settled(&mut mixer), [0.05; 2]);
    audio.set_master_volume(0.0)?;
    assert_eq!(settled(&mut mixer), [0.0; 2]);
    assert_eq!(
        [audio.master_volume(), audio.effects_volume(), audio.music_volume()],
        [0.0, 0.25, 0.0]
    );
    Ok(())
}

#[test]
fn an_instance_loops_with_no_seam_and_can_finish_its_round() -> Result<()> {
    let (audio, mut mixer) = offline();
    let cycles: Vec<f32> = (0..4800).map(|i| sine(100.0, RATE, i)).collect();
    let mut instance = SoundEffect::from_samples(&cycles, RATE, 1)?.create_instance(&audio);
    instance.set_looped(true);
    assert!(instance.state() == SoundState::Stopped && instance.play() && instance.play());
    let mut frames = mix(&mut mixer, 12_000);
    instance.set_looped(false);
    assert_eq!(instance.state(), SoundState::Playing);
    frames.extend(mix(&mut mixer, 4000));
    for (i, frame) in frames.into_iter().enumerate() {
        assert_near(frame, [f32::from(i < 14_400) * sine(100.0, RATE, i); 2]);
    }
    assert!(instance.state() == SoundState::Stopped && instance.play());
    assert_near(mix(&mut mixer, 121)[120], [0.5; 2]);
    Ok(())
}

#[test]
fn an_instance_pauses_resumes_and_stops_with_no_click() -> Result<()> {
    let (audio, mut mixer) = offline();
    // Its value tells how far it has come.
    let ramp: Vec<f32> = (0..48_000).map(|i| 0.5 + i as f32 / 96_000.0).collect();
    let mut instance = SoundEffect::from_samples(&ramp, RATE, 1)?.create_instance(&audio);
    instance.pause();
    instance.resume();
    assert_eq!(instance.state(), SoundState::Stopped);
    instance.play();
    let mut frames = mix(&mut mixer, 9600);
    instance.pause();
    frames.extend(mix(&mut mixer, 96_000));
    assert_eq!((instance.state(), frames.last()), (SoundState::Paused, Some(&[0.0; 2])));
    instance.resume();
    frames.extend(mix(&mut mixer, 9600));
    // The pause itself took some 10 ms of the sound.
    assert!((0.7..0.707).contains(&frames.last().unwrap()[0]));
    instance.stop();
    assert_eq!(instance.state(), SoundState::Stopped);
    frames.extend(mix(&mut mixer, 960));
    assert_eq!(frames.last(), Some(&[0.0; 2]));
    assert!(frames.windows(2).all(|pair| (pair[0][0] - pair[1][0]).abs() < 0.02));

    instance.play();
    assert_near(mix(&mut mixer, 1)[0], [0.5; 2]);
    drop(instance);
    assert_eq!(settled(&mut mixer), [0.0; 2]);
    Ok(())
}

#[test]
fn the_last_of_any_calls_within_one_buffer_wins() -> Result<()> {
    let (audio, mut mixer) = offline();
    let mut instance = constant(0.5, 1000).create_instance(&audio);
    instance.set_looped(true);
    let (mut random, mut state) = (fastrand::Rng::with_seed(1), SoundState::Stopped);
    for _ in 0..300 {
        for _ in 0..random.u8(1..6) {
            let call = random.u8(..8);
            match call {
                0..2 => _ = instance.play(),
                2..5 => instance.pause(),
                5..7 => instance.resume(),
                _ => instance.stop(),
            }
            state = match (call, state) {
                (0..2, _) => SoundState::Playing,
                (7, _) | (_, SoundState::Stopped) => SoundState::Stopped,
                (2..5, _) => SoundState::Paused,
                _ => SoundState::Playing,
            };
            assert_eq!(instance.state(), state);
        }
        assert_near(settled(&mut mixer), [0.5 * f32::from(state == SoundState::Playing); 2]);
    }
    Ok(())
}

#[test]
fn an_instance_changes_as_it_plays_and_a_bad_value_changes_nothing() -> Result<()> {
    let (audio, mut mixer) = offline();
    let effect = constant(0.8, 48_000);
    let mut instance = effect.create_instance(&audio);
    instance.play();
    mix(&mut mixer, 480);
    instance.set_volume(0.5).and(instance.set_pan(0.5)).and(instance.set_pitch(1.0))?;
    assert_refused(
        instance.set_volume(1.5),
        ErrorKind::OutOfRange,
        "volume of 1.5 is outside 0 to 1",
    );
    assert_refused(instance.set_pitch(f32::NAN), ErrorKind::OutOfRange, "pitch of NaN");
    assert_refused(instance.set_pan(-2.0), ErrorKind::OutOfRange, "pan of -2 is outside -1 to 1");
    assert_refused(effect.play_with(&audio, -0.1, 0.0, 0.0), ErrorKind::OutOfRange, "-0.1");
    assert_refused(audio.set_master_volume(2.0), ErrorKind::OutOfRange, "2");
    assert_eq!([instance.volume(), instance.pitch(), instance.pan()], [0.5, 1.0, 0.5]);
    let frames = mix(&mut mixer, 25_000);
    assert_near(frames[23_000], [0.2, 0.4]);
    assert_eq!((frames[24_500], instance.state()), ([0.0; 2], SoundState::Stopped));

    assert_refused(
        SoundEffect::from_samples(&[], RATE, 1),
        ErrorKind::InvalidArgument,
        "0 samples",
    );
    assert_refused(
        SoundEffect::from_samples(&[0.0; 3], RATE, 2),
        ErrorKind::InvalidArgument,
        "3 samples",
    );
    assert_refused(
        SoundEffect::from_samples(&[f32::NAN], RATE, 1),
        ErrorKind::InvalidArgument,
        "NaN",
    );
    assert_refused(
        SoundEffect::from_samples(&[0.0; 3], RATE, 3),
        ErrorKind::OutOfRange,
        "3 channels",
    );
    assert_refused(SoundEffect::from_samples(&[0.0], 0, 1), ErrorKind::OutOfRange, "0 Hz");
    assert_refused(Audio::offline(1_000_000), ErrorKind::OutOfRange, "768000");
    Ok(())
}

#[test]
fn a_full_mixer_says_so_and_recovers() {
    let (audio, mut mixer) = offline();
    let short = constant(0.25, 4800);
    for _again in 0..3 {
        assert_eq!((0..1000).filter(|_| short.play(&audio)).count(), MAX_SOUNDS);
        let mut instance = short.create_instance(&audio);
        assert!(!instance.play() && instance.state() == SoundState::Stopped);
        // They end within this last buffer, and their slots are free immediately.
        let frames = mix(&mut mixer, 4810);
        assert_eq!((frames[100], frames[4809]), ([1.0; 2], [0.0; 2]));
    }
    assert!(constant(0.5, 4800).play(&audio));
    assert_near(settled(&mut mixer), [0.5; 2]);
}
