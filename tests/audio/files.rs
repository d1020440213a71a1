//! Files as the usual encoders write them.

use std::path::{Path, PathBuf};

use crate::*;

pub const FRAMES: usize = 24_000;
pub const TONES: [f32; 2] = [440.0, 660.0];

pub fn save(name: &str, bytes: &[u8]) -> PathBuf {
    let path = std::path::absolute(env!("CARGO_TARGET_TMPDIR")).unwrap().join(name);
    std::fs::write(&path, bytes).unwrap();
    path
}

pub fn tones(bits: u16, sample: impl Fn(f32) -> Vec<u8>) -> Vec<u8> {
    let data: Vec<u8> = (0..FRAMES)
        .flat_map(|i| TONES.map(|hertz| sine(hertz, RATE, i)))
        .flat_map(sample)
        .collect();
    wav(1, 2, RATE, bits, &data)
}

pub fn short(sample: f32) -> Vec<u8> {
    ((sample * 32768.0).round() as i16).to_le_bytes().to_vec()
}

/// Runs an encoder, whose last argument is the file that it writes.
pub fn encode(name: &str, command: &str, input: &[u8]) -> Vec<u8> {
    let path = save(name, &[]);
    let output = tool::host_path(&path);
    tool::run(&command.split(' ').chain([&*output]).collect::<Vec<_>>(), input).unwrap();
    std::fs::read(path).unwrap()
}

/// A file of each kind, and how far its samples may be off.
pub fn each_kind(name: &str) -> [(&'static str, Vec<u8>, f32); 4] {
    let plain = tones(16, short);
    [
        ("flac", encode(name, "flac -f -T TITLE=é - -o", &plain), 1e-4),
        ("ogg", encode(name, "oggenc -q 8 -t é - -o", &plain), 0.03),
        ("mp3", encode(name, "lame -V 0 --add-id3v2 --tt Title -", &plain), 0.03),
        ("wav", plain, 1e-4),
    ]
}

/// Plays a file as an effect and returns the output, after checking that it plays the same as a song.
pub fn played(path: &Path) -> Result<(SoundEffect, Vec<[f32; 2]>)> {
    let (effect, song, (audio, mut mixer)) =
        (SoundEffect::from_file(path)?, Song::from_file(path)?, offline());
    effect.play(&audio);
    let frames = mix(&mut mixer, frames_of(&effect).max(FRAMES) + 4800);
    let mut player = MediaPlayer::new(&audio);
    player.play(&song)?;
    mix(&mut mixer, frames.len()).into_iter().zip(&frames).for_each(|(a, &b)| assert_near(a, b));
    assert_eq!((player.state(), player.failure()), (SoundState::Stopped, None));
    assert_eq!(song.duration().map(|time| time.as_micros()), Some(effect.duration().as_micros()));
    Ok((effect, frames))
}

/// The effect's duration in output frames.
pub fn frames_of(effect: &SoundEffect) -> usize {
    (effect.duration().as_secs_f64() * f64::from(RATE)).round() as usize
}

#[test]
fn each_kind_gives_its_tones_from_the_first_frame_to_the_last() -> Result<()> {
    let integer = |bytes: usize| {
        move |sample: f32| {
            ((f64::from(sample) * 2f64.powi(31)) as i32).to_le_bytes()[4 - bytes..].to_vec()
        }
    };
    let float = wav(3, 2, RATE, 32, &tones(32, |sample| sample.to_le_bytes().to_vec())[44..]);
    let mut piped = tones(16, short);
    [4, 40].into_iter().for_each(|length| piped[length..length + 4].fill(0xFF));
    let more = [
        ("8 bits", tones(8, |sample| vec![(sample * 128.0 + 128.5) as u8]), 0.005),
        ("24 bits", tones(24, integer(3)), 1e-4),
        ("32 bits", tones(32, integer(4)), 1e-4),
        ("floats", float, 1e-4),
        ("piped", piped, 1e-4),
    ];
    for (kind, bytes, tolerance) in each_kind("kinds").into_iter().chain(more) {
        // The name says nothing true of the file.
        let path = save("Kinds.OGG", &bytes);
        let (effect, frames) = played(&path)?;
        assert_eq!(effect.duration().as_micros(), 500_000, "{kind}");
        for (i, frame) in frames.into_iter().enumerate() {
            let off = |side: usize| {
                (frame[side] - f32::from(i < FRAMES) * sine(TONES[side], RATE, i)).abs()
            };
            assert!(off(0).max(off(1)) <= tolerance, "{kind}: frame {i} is {frame:?}");
        }
    }
    Ok(())
}

#[test]
fn mono_goes_to_both_sides_and_surround_is_mixed_down() -> Result<()> {
    let mono = wav(1, 1, 22_050, 16, &short(0.25).repeat(1000));
    assert_near(played(&save("mono", &mono))?.1[500], [0.25; 2]);
    // Front left and right, centre, subwoofer, and rear left and right.
    let six = [0.1, 0.2, 0.3, 0.9, 0.0, 0.4].map(short).concat().repeat(1000);
    let surround = encode("six", "flac -f --channel-map=none - -o", &wav(1, 6, RATE, 16, &six));
    assert_near(played(&save("surround", &surround))?.1[500], [0.3121, 0.695]);
    Ok(())
}

#[test]
fn an_mp3_with_no_header_for_its_length_plays_to_its_end() -> Result<()> {
    let bare = encode("bare", "lame -t -V 4 -", &tones(16, short));
    let frames = played(&save("bare.mp3", &bare))?.1;
    let loud = frames.iter().filter(|frame| frame[0].abs() > 0.25).count();
    // A sine is past half its height for two thirds of the time.
    assert!(loud.abs_diff(FRAMES * 2 / 3) < 200, "{loud}");
    Ok(())
}

#[test]
fn a_bad_file_is_refused_by_its_name_and_its_cause() {
    let plain = tones(16, short);
    for (bytes, kind, cause) in [
        (&b""[..], ErrorKind::Content, "empty"),
        (b"version https://git-lfs.github.com/spec/v1", ErrorKind::Content, "Git LFS"),
        (b"<html>Not found</html>", ErrorKind::Content, "not WAV, Ogg Vorbis, MP3 or FLAC"),
        (&plain[..30], ErrorKind::Content, "truncated"),
        (&wav(1, 1, RATE, 16, &[]), ErrorKind::Content, "no samples"),
        (&wav(1, 1, 10, 16, &[0; 8]), ErrorKind::OutOfRange, "10 Hz"),
        (&wav(3, 1, RATE, 32, &f32::NAN.to_le_bytes()), ErrorKind::Content, "NaN"),
    ] {
        let path = save("bad sound.wav", bytes);
        for words in ["bad sound.wav", cause] {
            assert_refused(SoundEffect::from_file(&path), kind, words);
            assert_refused(Song::from_file(&path), kind, words);
        }
        assert_refused(SoundEffect::from_bytes(bytes), kind, cause);
    }
    assert_refused(SoundEffect::from_file("no/such.ogg"), ErrorKind::Content, "no/such.ogg");
    assert_refused(Song::from_file(env!("CARGO_TARGET_TMPDIR")), ErrorKind::Content, "folder");
}
