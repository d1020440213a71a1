//! Output to a real device, tested through ALSA's built-in plug-ins.

use std::path::Path;
use std::time::Duration;

use crate::*;

/// Whether the calling test has passed in a new process, whose ALSA has this configuration.
fn passed_with(name: &str, configuration: &str) -> bool {
    let path = files::save(name, configuration.as_bytes());
    child::passed_in_child(&[("ALSA_CONFIG_PATH", path.to_str().unwrap())])
}

fn wait_until(mut is_so: impl FnMut() -> bool) {
    let later = |_| {
        std::thread::sleep(Duration::from_millis(1));
        is_so()
    };
    assert!((0..30_000).any(later), "it never happened");
}

#[test]
fn a_tone_reaches_alsas_file_device() -> Result<()> {
    let out = Path::new(env!("CARGO_TARGET_TMPDIR")).join("out.pcm");
    if passed_with("file.conf", &file_device("!default", &out)) {
        return Ok(());
    }
    let stereo: Vec<f32> = (0..4800).flat_map(|i| [0.5, sine(440.0, RATE, i)]).collect();
    let (effect, audio) = (SoundEffect::from_samples(&stereo, RATE, 2)?, Audio::open());
    assert_eq!(audio.silence_reason(), None);
    let mut instance = effect.create_instance(&audio);
    instance.play();
    wait_until(|| instance.state() == SoundState::Stopped);
    drop((instance, audio));

    let bytes = std::fs::read(&out).unwrap();
    std::fs::remove_file(out).unwrap();
    let samples = bytes.as_chunks().0.iter().map(|&bytes| f32::from_ne_bytes(bytes));
    let heard: Vec<f32> = samples.skip_while(|&sample| sample == 0.0).take(stereo.len()).collect();
    assert_eq!(heard.len(), stereo.len());
    heard.as_chunks().0.iter().zip(stereo.as_chunks().0).for_each(|(&a, &b)| assert_near(a, b));
    Ok(())
}

/// ALSA's `file` device, which writes to `out`.
fn file_device(name: &str, out: &Path) -> String {
    format!("pcm.{name} {{ type file slave.pcm {{ type null }} file {out:?} format \"raw\" }}\n")
}

/// ALSA reads its configuration again when that has been replaced.
fn plug_in(out: &Path) {
    let new = files::save(
        &format!("{}.conf", std::process::id()),
        file_device("!default", out).as_bytes(),
    );
    std::fs::rename(new, std::env::var_os("ALSA_CONFIG_PATH").unwrap()).unwrap();
}

#[test]
fn an_output_whose_writes_fail_is_given_up_and_opened_again() {
    if passed_with("full.conf", &file_device("!default", Path::new("/dev/full"))) {
        return;
    }
    let audio = Audio::open();
    let mut instance = constant(0.5, 60 * 48_000).create_instance(&audio);
    wait_until(|| audio.silence_reason().is_some());
    assert_refused(audio.silence_reason().map_or(Ok(()), Err), ErrorKind::Driver, "has been lost");
    instance.play();
    // A stream that was kept would spin, and be through a minute of sound long before this.
    let mut clock = constant(0.5, 24_000).create_instance(&audio);
    clock.play();
    wait_until(|| clock.state() == SoundState::Stopped);
    assert_eq!(instance.state(), SoundState::Playing);
    plug_in(Path::new("/dev/null"));
    wait_until(|| audio.silence_reason().is_none());
}

#[test]
fn an_output_that_comes_after_the_start_is_found() {
    if passed_with("late.conf", "") {
        return;
    }
    let audio = Audio::open();
    assert!(audio.silence_reason().is_some());
    plug_in(Path::new("/dev/null"));
    wait_until(|| audio.silence_reason().is_none());
}

#[test]
fn a_device_that_takes_no_floats_gets_integers() {
    let out = Path::new(env!("CARGO_TARGET_TMPDIR")).join("integers.pcm");
    let linear = "pcm.!default { type linear slave { pcm out format S16_LE } }";
    if passed_with("linear.conf", &(file_device("out", &out) + linear)) {
        return;
    }
    let audio = Audio::open();
    assert_eq!(audio.silence_reason(), None);
    let effect = SoundEffect::from_samples(&[1.0, -0.5].repeat(4800), RATE, 2).unwrap();
    let mut instance = effect.create_instance(&audio);
    instance.play();
    wait_until(|| instance.state() == SoundState::Stopped);
    drop((instance, audio));

    let bytes = std::fs::read(&out).unwrap();
    std::fs::remove_file(out).unwrap();
    let samples = bytes.as_chunks().0.iter().map(|&bytes| i16::from_le_bytes(bytes));
    let heard: Vec<i16> = samples.skip_while(|&sample| sample == 0).take(200).collect();
    assert_eq!(heard, [32_767, -16_384].repeat(100));
}

#[test]
fn with_no_device_sounds_still_take_their_course_and_the_game_can_learn_why() -> Result<()> {
    if passed_with("none.conf", "") {
        return Ok(());
    }
    let audio = Audio::open();
    assert_refused(audio.silence_reason().map_or(Ok(()), Err), ErrorKind::Driver, "sound device");
    let (mut instance, mut player) =
        (constant(0.5, 2400).create_instance(&audio), MediaPlayer::new(&audio));
    assert!(instance.play());
    player.play(&Song::from_bytes(wav(1, 1, RATE, 16, &[0; 9600]))?)?;
    wait_until(|| [instance.state(), player.state()] == [SoundState::Stopped; 2]);
    Ok(())
}
