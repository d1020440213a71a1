//! Files that are truncated, or damaged in the middle.

use crate::files::*;
use crate::lengths::{heard, id3v1, patched};
use crate::warnings::warnings_of;
use crate::*;

/// Tones under noise, which fills many pages and frames of different lengths.
fn noisy(frames: usize) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(3);
    let mut sample =
        |i: usize| sine(440.0, RATE, i / 2) + (random.f32() - 0.5) * sine(3.0, RATE, i);
    wav(1, 2, RATE, 16, &(0..2 * frames).flat_map(|i| short(sample(i))).collect::<Vec<u8>>())
}

/// Asserts that the file fails to load as an effect, and fails as a song either on loading or during playback.
#[track_caller]
fn assert_fails(name: &str, file: &[u8], words: &str) {
    let (path, (audio, mut mixer)) = (save(name, file), offline());
    assert_refused(SoundEffect::from_file(&path), ErrorKind::Content, words);
    let mut player = MediaPlayer::new(&audio);
    player.set_repeating(true);
    let outcome = Song::from_file(&path).and_then(|song| player.play(&song)).and_then(|()| {
        assert!(mix(&mut mixer, 2 * FRAMES).iter().any(|frame| frame[0] > 0.4));
        assert_eq!(player.state(), SoundState::Stopped);
        player.failure().map_or(Ok(()), Err)
    });
    assert_refused(outcome.clone(), ErrorKind::Content, words);
    assert_refused(outcome, ErrorKind::Content, name);
}

fn places_of(file: &[u8], bytes: &[u8]) -> Vec<usize> {
    (0..file.len()).filter(|&at| file[at..].starts_with(bytes)).collect()
}

/// An Ogg and a FLAC, with where each page or frame of sound starts.
fn checksummed(name: &str) -> [(Vec<u8>, Vec<usize>); 2] {
    let plain = noisy(FRAMES);
    let (ogg, flac) =
        (encode(name, "oggenc -q 9 - -o", &plain), encode(name, "flac -f - -o", &plain));
    let (pages, mut frames) =
        (places_of(&ogg, b"OggS").split_off(2), places_of(&flac, b"\xFF\xF8"));
    frames.retain(|&at| flac[at + 2] & 15 == 10 && flac[at + 4] < 6);
    assert!(pages.len() > 3 && frames.len() == 6);
    [(ogg, pages), (flac, frames)]
}

#[test]
fn a_cut_ogg_or_flac_is_an_error_wherever_the_cut_is() {
    for (file, starts) in checksummed("cut") {
        let within = starts.iter().flat_map(|&start| [start, start + 3, start + 400]);
        for length in within.chain([30, 1000, file.len() - 1]).filter(|&at| at < file.len()) {
            assert_fails("cut", &file[..length], "truncated");
        }
        assert_fails("cut", &[&file[..starts[2] + 400], &id3v1()].concat(), "truncated");
        assert_fails("cut", &[&file[..starts[2]], &file].concat(), "");
    }
}

#[test]
fn a_damaged_ogg_or_flac_is_an_error_and_never_shorter() {
    for (file, starts) in checksummed("hole") {
        for pair in starts.windows(2) {
            let (start, end) = (pair[0], pair[1]);
            for at in [start, start + 5, (start + end) / 2] {
                assert_fails("hole", &patched(&file, at, &[!file[at]]), "damaged");
            }
            if start > starts[0] || file.starts_with(b"OggS") {
                assert_fails("hole", &[&file[..start], &file[end..]].concat(), "damaged");
            }
        }
        assert_fails("hole", &patched(&file, file.len() - 50, &[0x55; 8]), "");
    }
    let [(ogg, _), _] = checksummed("hole");
    assert_fails("hole", &[ogg.clone(), patched(&ogg, 1, b"x")].concat(), "damaged");
}

#[test]
fn a_cut_wav_or_mp3_ends_where_its_file_does_and_logs_that() -> Result<()> {
    for (kind, file, _) in each_kind("ends").into_iter().skip(2) {
        let whole = heard("ends", &file)?.1;
        for tag in [Vec::new(), id3v1()] {
            let path = save("ends", &[&file[..file.len() * 6 / 10 + 1], &tag].concat());
            let (outcome, lines) = warnings_of(&path, || played(&path));
            let (length, frames) = outcome.map(|(effect, frames)| (frames_of(&effect), frames))?;
            assert!(length.abs_diff(FRAMES * 6 / 10) < 3000, "{kind} has {length} frames");
            assert!(frames[..length] == whole[..length], "{kind}");
            assert!(lines.len() == 2 && lines[0].contains("declares"), "{lines:?}");
        }
    }
    Ok(())
}

/// Where each frame of an MP3 at 48,000 Hz starts.
fn mp3_frames(file: &[u8]) -> Vec<usize> {
    const KILOBITS: [usize; 15] =
        [0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
    let next = |&at: &usize| Some(at + 3 * KILOBITS[usize::from(file[at + 2] >> 4)]);
    std::iter::successors(Some(0), |at| next(at).filter(|&next| next < file.len())).collect()
}

#[test]
fn damage_in_an_mp3_is_silence_of_the_same_length_and_is_logged() -> Result<()> {
    let plain = noisy(36_000);
    for options in ["-b 128", "-V 4", "-t -b 128"] {
        let file = encode("gap", &format!("lame {options} -"), &plain);
        let (starts, (length, whole)) = (mp3_frames(&file), heard("gap", &file)?);
        let (at, rates) = (starts[10], file[starts[10] + 2]);
        let mut cases = vec![
            ("side information", patched(&file, at + 8, &[0xFF; 2])),
            ("sync", patched(&file, at, &[0])),
            ("early sync", patched(&file, starts[2], &[0])),
            ("sample rate", patched(&file, at + 2, &[rates ^ 4])),
            ("least bit rate", patched(&file, at + 2, &[rates & 15 | 0x10])),
            ("zeros", patched(&file, at + 100, &vec![0; starts[14] - at])),
            ("two gaps", patched(&patched(&file, at, &[0]), starts[14], &[0])),
            ("dropped bytes", [&file[..at + 100], &file[at + 200..]].concat()),
        ];
        if options != "-V 4" {
            cases.push(("twice the bit rate", patched(&file, at + 2, &[rates & 15 | 0xD0])));
        }
        if options != "-t -b 128" {
            cases.push(("dropped frames", [&file[..at + 100], &file[starts[13] + 9..]].concat()));
        }
        for (case, damaged) in cases {
            let path = save("gap", &damaged);
            let (outcome, lines) = warnings_of(&path, || played(&path));
            let (effect, frames) = outcome?;
            assert_eq!(frames_of(&effect), length, "{options}, {case}");
            assert!(lines.len() >= 2 && lines[0].contains("of silence"), "{case}: {lines:?}");
            let silent = frames[..20_000].iter().filter(|frame| **frame == [0.0; 2]).count();
            assert!(silent >= 1152, "{options}, {case}");
            // What follows is where it was.
            (26_000..length).for_each(|i| assert_near(frames[i], whole[i]));
        }
    }
    Ok(())
}

#[test]
fn one_bad_header_costs_one_frame_even_with_no_count_and_a_varying_bit_rate() -> Result<()> {
    let file = encode("varying", "lame -t -V 4 -", &noisy(FRAMES));
    let (starts, length) = (mp3_frames(&file), frames_of(&SoundEffect::from_bytes(&file)?));
    for &at in &starts[1..starts.len() - 1] {
        let effect = SoundEffect::from_bytes(&patched(&file, at, &[0]))?;
        assert_eq!(frames_of(&effect), length, "at {at}");
    }
    Ok(())
}

#[test]
fn stray_bytes_between_an_mp3s_frames_lose_nothing() -> Result<()> {
    let file = encode("stray", "lame -V 4 -", &noisy(FRAMES));
    let (start, rest) = file.split_at(mp3_frames(&file)[9]);
    for stray in [vec![7; 900], id3v1()] {
        assert!(heard("stray", &[start, &stray, rest].concat())? == heard("stray", &file)?);
    }
    Ok(())
}

#[test]
fn damage_anywhere_gives_an_error_or_a_sound_and_in_the_middle_never_a_shorter_one() {
    let mut random = fastrand::Rng::with_seed(2);
    for (kind, bytes, _) in each_kind("damage") {
        let refused = (0..60).filter(|round| {
            let (mut bytes, in_header) = (bytes.clone(), round % 2 == 0);
            let reach = if in_header { 0..64 } else { bytes.len() / 4..bytes.len() * 3 / 4 };
            let (at, length) =
                (random.usize(reach), if in_header { 1 } else { random.usize(1..900) });
            random.fill(&mut bytes[at..at + length]);
            let outcome = SoundEffect::from_bytes(&bytes).map(|effect| frames_of(&effect));
            let is_right = outcome == Ok(FRAMES) || outcome.is_err() && kind != "mp3";
            assert!(in_header || is_right, "{length} bytes at {at} of the {kind}: {outcome:?}");
            outcome.is_err()
        });
        assert!(refused.count() > 0 || kind == "mp3");
    }
}
