//! Files whose samples are all there, whatever their headers' lengths and their tags.

use crate::files::*;
use crate::warnings::warnings_of;
use crate::*;

pub fn chunk(name: &[u8], body: &[u8]) -> Vec<u8> {
    [name, &(body.len() as u32).to_le_bytes(), body].concat()
}

pub fn patched(file: &[u8], at: usize, bytes: &[u8]) -> Vec<u8> {
    [&file[..at], bytes, &file[at + bytes.len()..]].concat()
}

pub fn find(file: &[u8], bytes: &[u8]) -> usize {
    file.windows(bytes.len()).position(|window| window == bytes).unwrap()
}

/// Its length and its frames, as an effect and as a song.
pub fn heard(name: &str, file: &[u8]) -> Result<(usize, Vec<[f32; 2]>)> {
    played(&save(name, file)).map(|(effect, frames)| (frames_of(&effect), frames))
}

/// Text that a reader which looked into tags would take for the start of sound.
const BAIT: &[u8] = b"OggS\0 \xFF\xFB\x90\0 \xFF\xF8\xC9\x08 RIFF....WAVE";

pub fn id3v1() -> Vec<u8> {
    [&b"TAG"[..], &[b'a'; 124], &[0xFF]].concat()
}

pub fn id3v2(has_footer: bool) -> Vec<u8> {
    let body = [BAIT, &[0xFF; 300]].concat();
    let size = [0, 0, (body.len() >> 7) as u8, body.len() as u8 & 0x7F];
    let fields = [[4, 0, if has_footer { 0x10 } else { 0 }].as_slice(), &size].concat();
    let footer = if has_footer { [b"3DI", &fields[..]].concat() } else { Vec::new() };
    [b"ID3", &fields[..], &body, &footer].concat()
}

fn ape(has_header: bool) -> Vec<u8> {
    let item = [&(BAIT.len() as u32).to_le_bytes()[..], b"\0\0\0\0Title\0", BAIT].concat();
    let frame = |flags: u32| {
        let fields = [2000, item.len() as u32 + 32, 1, flags, 0, 0].map(u32::to_le_bytes);
        [b"APETAGEX", fields.as_flattened()].concat()
    };
    match has_header {
        true => [frame(5 << 29), item.clone(), frame(4 << 29)].concat(),
        false => [item.clone(), frame(0)].concat(),
    }
}

#[test]
fn tags_before_and_after_a_file_of_any_kind_change_nothing() -> Result<()> {
    let lyrics = b"LYRICSBEGININD0000210000021LYRICS200".to_vec();
    let enhanced = [&b"TAG+"[..], &[b'b'; 223]].concat();
    let cases = [
        (id3v2(false), id3v1()),
        ([id3v2(true), id3v2(false), vec![0; 99]].concat(), [ape(true), lyrics, id3v1()].concat()),
        (
            ape(true),
            [ape(false), b"LYRICSBEGINLa laLYRICSEND".to_vec(), enhanced, id3v1()].concat(),
        ),
        (id3v1(), [id3v2(false), id3v2(true)].concat()),
    ];
    let piped = patched(&tones(16, short), 40, &[0xFF; 4]);
    for (kind, file, _) in each_kind("tags").into_iter().chain([("piped", piped, 0.0)]) {
        let expected = heard("tagged", &file)?;
        for (case, (before, after)) in cases.iter().enumerate() {
            let tagged = [before, &file[..], after].concat();
            assert!(heard("tagged", &tagged)? == expected, "{kind}, case {case}");
        }
    }
    Ok(())
}

#[test]
fn padding_after_a_file_of_any_kind_changes_nothing() -> Result<()> {
    for (kind, file, _) in each_kind("padding") {
        let expected = heard("padded", &file)?;
        for padding in [&[0; 700][..], b"Downloaded from somewhere\r\n"] {
            assert!(heard("padded", &[&file, padding].concat())? == expected, "{kind}");
        }
    }
    Ok(())
}

#[test]
fn a_wav_has_all_its_samples_whatever_lengths_it_declares() -> Result<()> {
    let samples: Vec<u8> = (0..3000).flat_map(|i| short(sine(440.0, RATE, i))).collect();
    let plain = wav(1, 1, RATE, 16, &samples);
    let (expected, list) = (heard("lengths", &plain)?, chunk(b"LIST", b"INFOISFT\x02\0\0\0a\0"));
    let wrong: [u32; 7] = [0, 3000, 5956, 6044, 0x7FFF_F000, 0x8000_0000, u32::MAX];
    let stale = wrong.map(|data| [data.saturating_add(36), data]);
    let cases = wrong.into_iter().flat_map(|length| [[length, 6000], [6036, length]]).chain(stale);
    for [riff, data] in cases.filter(|&[riff, data]| riff > 5992 || data != 5956) {
        let file = patched(&patched(&plain, 4, &riff.to_le_bytes()), 40, &data.to_le_bytes());
        for trailer in [&[][..], &list] {
            let path = save("lengths", &[&file, trailer].concat());
            let (found, lines) = warnings_of(&path, || played(&path));
            assert!(found?.1 == expected.1, "RIFF {riff}, data {data}, and {trailer:?}");
            // There is one for the effect, and one for the song.
            assert_eq!(lines.len(), if data == 6000 { 0 } else { 2 }, "{lines:?}");
        }
    }

    let (start, format, data) = (&plain[..12], &plain[12..36], &plain[36..]);
    let long = chunk(
        b"ds64",
        &[[6072u64, 6000, 3000].map(u64::to_le_bytes).as_flattened(), &[0; 4]].concat(),
    );
    let layouts: [&[&[u8]]; 5] = [
        &[b"RF64\xFF\xFF\xFF\xFFWAVE", &long, format, b"data\xFF\xFF\xFF\xFF", &samples, &list],
        &[start, data, format],
        &[start, &chunk(b"note", b"odd"), format, &chunk(b"note", b"odd"), &[0], data],
        &[start, format, b"LIST\xFF\xFF\0\0INFO", data],
        &[start, format, data, &list[..13]],
    ];
    for (case, layout) in layouts.into_iter().enumerate() {
        assert!(heard("lengths", &layout.concat())? == expected, "layout {case}");
    }
    // These samples are no tag, although they spell one.
    assert_eq!(heard("lengths", &patched(&plain, plain.len() - 128, b"TAG"))?.0, 3000);
    Ok(())
}

#[test]
fn the_last_block_of_adpcm_has_the_frames_that_it_holds_or_that_fact_counts() -> Result<()> {
    // A block of 256 bytes holds 505 frames: one in its header of 4 bytes, and two in each other.
    let format = [0x11, 1, 48_000, 0, 0, 0, 256, 4, 2, 505].map(u16::to_le_bytes);
    for (bytes, fact, frames) in [(512, 800, 800), (512, 0, 1010), (512, 9, 1010), (300, 9999, 586)]
    {
        let chunks = [
            chunk(b"fmt ", format.as_flattened()),
            chunk(b"fact", &u32::to_le_bytes(fact)),
            chunk(b"data", &vec![0; bytes]),
        ];
        let file = chunk(b"RIFF", &[b"WAVE", &chunks.concat()[..]].concat());
        assert_eq!(heard("adpcm", &file)?.0, frames);
    }
    Ok(())
}

#[test]
fn a_flac_or_an_mp3_has_all_its_samples_whatever_count_it_declares() -> Result<()> {
    let [(_, flac, _), _, (_, mp3, _), (_, plain, _)] = each_kind("counts");
    // No short last block shows that this one is whole, but its MD5 sum does.
    let even = encode("counts", "flac -f -b 4000 - -o", &plain);
    for (file, at) in [(&flac, 22), (&even, 22), (&mp3, find(&mp3, b"Xing") + 8)] {
        let expected = heard("counted", file)?;
        for count in [0u32, 5, 1 << 30] {
            let found = heard("counted", &patched(file, at, &count.to_be_bytes()))?;
            assert!(found == expected, "a count of {count} at {at} gives {} frames", found.0);
        }
    }
    // With no header, a length that is worked out from the loud start would be too short.
    let quiet_end = [&plain[44..], &[0; 200_000]].concat();
    let bare = encode("counts", "lame -t -V 0 -", &wav(1, 2, RATE, 16, &quiet_end));
    assert!((74_000..78_000).contains(&heard("counted", &bare)?.0));
    Ok(())
}
