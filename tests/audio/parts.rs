//! Files whose format changes midway.

use crate::files::*;
use crate::lengths::{heard, id3v1, id3v2};
use crate::*;

/// Half a second of a tone.
fn tone(hertz: f32, rate: u32, channels: u16) -> Vec<u8> {
    let frame = |i: u32| short(sine(hertz, rate, i as usize)).repeat(channels.into());
    wav(1, channels, rate, 16, &(0..rate / 2).flat_map(frame).collect::<Vec<u8>>())
}

/// Each tone has its half second, and the mix is silent after the last.
#[track_caller]
fn assert_tones(frames: &[[f32; 2]], tones: &[f32], kind: &str) {
    for (i, frame) in frames.iter().enumerate() {
        let (part, place) = (i / FRAMES, i % FRAMES);
        let expected = tones.get(part).map_or(0.0, |&hertz| sine(hertz, RATE, place));
        // Where two rates meet, the time can be off by a few frames.
        let is_near = frame.iter().all(|side| (side - expected).abs() < 0.08);
        assert!(is_near, "{kind}: frame {i} is {frame:?}, and not {expected}");
    }
}

#[test]
fn joined_files_play_one_after_the_other_each_at_its_own_rate() -> Result<()> {
    let formats = [(100.0, 24_000, 1), (200.0, 48_000, 2), (140.0, 48_000, 2), (80.0, 16_000, 2)];
    // The links of the Ogg all have one serial number, as when a file is joined to itself.
    for command in ["oggenc -q 8 -s 7 - -o", "lame -V 0 -", "flac -f - -o", "flac -f --ogg - -o"] {
        let parts =
            formats.map(|(hertz, rate, sides)| encode("part", command, &tone(hertz, rate, sides)));
        let tagged = parts.clone().map(|part| [id3v2(false), part, id3v1()].concat());
        for file in [parts.concat(), tagged.concat()] {
            let (tones, path) = (formats.map(|format| format.0), save("joined", &file));
            let (effect, song) = (SoundEffect::from_file(&path)?, Song::from_file(&path)?);
            assert_eq!((frames_of(&effect), effect.sample_rate()), (4 * FRAMES, RATE), "{command}");
            assert_eq!(song.duration(), Some(effect.duration()), "{command}");
            let (audio, mut mixer) = offline();
            effect.play(&audio);
            assert_tones(&mix(&mut mixer, 4 * FRAMES + 100), &tones, command);

            let mut player = MediaPlayer::new(&audio);
            player.play(&song)?;
            let mut frames = mix(&mut mixer, 3 * FRAMES + 12_000);
            assert_eq!(player.position().as_millis(), 1750, "{command}");
            frames.extend(mix(&mut mixer, 12_100));
            assert_tones(&frames, &tones, command);
            assert_eq!((player.state(), player.failure()), (SoundState::Stopped, None));
        }
    }
    Ok(())
}

#[test]
fn mp3s_with_no_headers_keep_their_lengths_when_joined() -> Result<()> {
    let parts = [("", 48_000, 2), ("-t ", 48_000, 2), ("-t ", 48_000, 1), ("-t ", 24_000, 1)].map(
        |(bare, rate, sides)| {
            encode(
                "bare part",
                &format!("lame {bare}-b 64 --resample {} -", rate / 1000),
                &tone(100.0, rate, sides),
            )
        },
    );
    let lengths = parts.iter().map(|part| heard("bare part", part).map(|(length, _)| length));
    let (sum, file) = (lengths.sum::<Result<usize>>()?, parts.concat());
    let effect = SoundEffect::from_bytes(&file)?;
    assert_eq!(frames_of(&effect), sum);
    assert_eq!(Song::from_bytes(file)?.duration(), Some(effect.duration()));
    Ok(())
}

#[test]
fn a_flac_stream_may_change_its_format_from_one_frame_to_the_next() -> Result<()> {
    let encoded = |plain: &[u8]| {
        encode("changing", "flac -f -b 4000 --no-padding --no-seektable - -o", plain)
    };
    let frame = |file: &[u8], number: u8| {
        let is_header =
            |bytes: &[u8]| bytes[..2] == [0xFF, 0xF8] && bytes[2] >> 4 == 7 && bytes[4] == number;
        file.windows(5).position(is_header).unwrap()
    };
    let (low, high) = (encoded(&tone(120.0, 24_000, 1)), encoded(&tone(120.0, RATE, 2)));
    let file = [&low[..frame(&low, 2)], &high[frame(&high, 2)..]].concat();
    // Two blocks at 24,000 Hz and four at 48,000 Hz.
    let (length, frames) = heard("changing", &file)?;
    assert_eq!(length, 16_000 + 16_000);
    assert_tones(&frames[..length], &[120.0; 2], "flac");
    Ok(())
}
