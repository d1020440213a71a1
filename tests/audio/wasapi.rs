//! Output to a real device through WASAPI. `ci/windows` gives Wine a device that writes to a file.

use std::time::Duration;

use crate::*;

#[test]
fn a_tone_reaches_wasapi() -> Result<()> {
    let out = std::env::var("CNA_LLGL_TEST_SOUND").expect("ci/windows names the device's file");
    let stereo: Vec<f32> = (0..4800).flat_map(|i| [0.5, sine(440.0, RATE, i)]).collect();
    let (effect, audio) = (SoundEffect::from_samples(&stereo, RATE, 2)?, Audio::open());
    assert_eq!(audio.silence_reason(), None);
    // Silence follows, so that the tone has left every buffer on the way.
    for effect in [effect, constant(0.0, 24_000)] {
        let mut instance = effect.create_instance(&audio);
        instance.play();
        let has_stopped = |_| {
            std::thread::sleep(Duration::from_millis(1));
            instance.state() == SoundState::Stopped
        };
        assert!((0..30_000).any(has_stopped), "it never stopped");
    }
    drop(audio);

    let bytes = std::fs::read(out).unwrap();
    let frames: &[[f32; 2]] = &bytemuck::pod_collect_to_vec(&bytes);
    // Wine fills any gap with silence.
    let heard: Vec<[f32; 2]> = frames.iter().copied().filter(|frame| frame[0] != 0.0).collect();
    assert_eq!(heard.len(), 4800);
    heard.into_iter().zip(stereo.as_chunks().0).for_each(|(a, &b)| assert_near(a, b));
    Ok(())
}
