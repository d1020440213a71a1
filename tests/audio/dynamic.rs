//! Sound that is submitted as it plays.

use crate::*;

#[test]
fn buffers_of_any_length_join_with_no_gap_and_are_resampled() -> Result<()> {
    let (audio, mut mixer) = offline();
    let mut tone = DynamicSoundEffectInstance::new(&audio, 22_050, 2)?;
    tone.set_volume(0.5)?;
    assert!(tone.play());
    let (mut made, mut frames, mut random) = (0, Vec::new(), fastrand::Rng::with_seed(4));
    for _ in 0..100 {
        while tone.needs_buffer() {
            let start = made;
            made += random.usize(120..400);
            tone.submit_buffer(
                &(start..made).flat_map(|i| [sine(200.0, 22_050, i), 0.25]).collect::<Vec<_>>(),
            )?;
        }
        frames.extend(mix(&mut mixer, 480));
    }
    for (i, frame) in frames.into_iter().enumerate().skip(4) {
        assert_near(frame, [0.5 * sine(200.0, RATE, i), 0.125]);
    }
    Ok(())
}

#[test]
fn it_is_silent_when_dry_and_a_stop_drops_its_buffers() -> Result<()> {
    let (audio, mut mixer) = offline();
    let mut sound = DynamicSoundEffectInstance::new(&audio, RATE, 1)?;
    assert_eq!(sound.sample_count(std::time::Duration::from_millis(20)), 960);
    sound.submit_pcm16(&[16_384; 1000])?;
    assert_eq!((settled(&mut mixer), sound.pending_buffer_count()), ([0.0; 2], 1));
    sound.play();
    assert_near(mix(&mut mixer, 500)[499], [0.5; 2]);
    assert_eq!(sound.pending_buffer_count(), 1);
    assert_eq!(
        (settled(&mut mixer), sound.pending_buffer_count(), sound.state()),
        ([0.0; 2], 0, SoundState::Playing)
    );

    (0..64).try_for_each(|_| sound.submit_buffer(&[0.25; 1000]))?;
    assert_refused(sound.submit_buffer(&[0.0]), ErrorKind::InvalidOperation, "limit of 64");
    assert_near(settled(&mut mixer), [0.25; 2]);
    sound.stop();
    assert_eq!((sound.pending_buffer_count(), sound.state()), (0, SoundState::Stopped));
    assert_refused(sound.submit_buffer(&[f32::NAN]), ErrorKind::InvalidArgument, "NaN");
    sound.submit_buffer(&[-0.5; 2000])?;
    sound.play();
    assert_near(settled(&mut mixer), [-0.5; 2]);
    assert_refused(
        DynamicSoundEffectInstance::new(&audio, RATE, 3),
        ErrorKind::OutOfRange,
        "3 channels",
    );
    Ok(())
}
