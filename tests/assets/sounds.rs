//! Sound effects and songs from XNB files.

use cna_llgl::content::{SoundData, Xnb, XnbReaders};
use cna_llgl::*;

use crate::files::assert_refused;
use crate::writer::*;

pub fn sound(
    tag: u16,
    channels: u16,
    block: u16,
    bits: u16,
    data: &[u8],
    looped: [u32; 2],
) -> Writer {
    xnb()
        .object("SoundEffect")
        .bytes(&[tag, channels, 8000, 0, 0, 0, block, bits, 0])
        .bytes(data)
        .put(looped)
        .put(0)
}

fn read(file: Writer) -> Result<SoundData> {
    Xnb::from_bytes(&file.plain(), &XnbReaders::new())?.asset().get()
}

fn whole(file: Writer) -> Result<Vec<i32>> {
    Ok(read(file)?.samples().iter().map(|sample| (sample * 32768.0) as i32).collect())
}

#[test]
fn pcm_of_every_width_is_exact() -> Result<()> {
    assert_eq!(whole(sound(1, 1, 1, 8, &[0, 128, 255], [0; 2]))?, [-32768, 0, 32512]);
    assert_eq!(whole(sound(1, 2, 4, 16, &[1, 0, 0, 0x80, 9], [0; 2]))?, [1, -32768]);
    assert_eq!(whole(sound(1, 1, 3, 24, &[0, 2, 0xFF], [0; 2]))?, [-254]);
    assert_eq!(whole(sound(3, 1, 4, 32, &0.25f32.to_le_bytes(), [0; 2]))?, [8192]);
    assert_eq!(read(sound(1, 1, 1, 8, &[0; 10], [2, 5]))?.loop_frames(), 2..7);
    assert_eq!(read(sound(1, 1, 1, 8, &[0; 10], [20, 5]))?.loop_frames(), 0..10);
    assert_refused(
        read(sound(3, 1, 4, 32, &f32::NAN.to_le_bytes(), [0; 2])),
        ErrorKind::Content,
        "NaN",
    );
    assert_refused(read(sound(0x166, 1, 4, 16, &[0; 4], [0; 2])), ErrorKind::Unsupported, "0x166");
    assert_refused(read(sound(1, 1, 2, 16, &[], [0; 2])), ErrorKind::Content, "no samples");
    Ok(())
}

pub fn microsoft_adpcm() -> Writer {
    // Left doubles its last step from 10 and 30, and right stays at −5. Their steps start at 16 and 100.
    let header = [0x0001, 16, 100, 30, -5, 10, 7i16];
    sound(2, 2, 16, 4, &[bytemuck::bytes_of(&header), &[0x7F, 0x10]].concat(), [0; 2])
}

pub fn ima_adpcm() -> Writer {
    sound(0x11, 1, 8, 4, &[100, 0, 0, 0, 0xF7, 0x00, 0x00, 0x00, 5, 0, 0, 0], [0; 2])
}

#[test]
fn adpcm_follows_its_arithmetic() -> Result<()> {
    // 2·30 − 10 + 7·16 = 162. The step becomes 16·614/256 = 38, and 2·162 − 30 + 38 = 332.
    assert_eq!(whole(microsoft_adpcm())?, [10, 7, 30, -5, 162, -105, 332, -105]);
    // A step of 7 gives 0 + 1 + 3 + 7, and the next, of 16, takes 2 + 4 + 8 + 16. Then come eighths
    // of 34, 31, 28, 25, 23 and 21, and the short block is left out.
    assert_eq!(whole(ima_adpcm())?, [100, 111, 81, 85, 88, 91, 94, 96, 98]);
    Ok(())
}

#[cfg(feature = "audio")]
#[test]
fn a_looped_sound_plays_its_start_once() -> Result<()> {
    let (audio, mut mixer) = cna_llgl::audio::Audio::offline(8000)?;
    let steps = [[160u8; 400], [192; 400], [224; 400]];
    let effect = read(sound(1, 1, 1, 8, steps.as_flattened(), [400, 400]))?.to_sound_effect()?;
    let mut instance = effect.create_instance(&audio);
    instance.set_looped(true);
    instance.play();
    let mut heard = |expected: f32| {
        let mut frames = [[0.0; 2]; 400];
        mixer.mix(&mut frames);
        assert!((frames[200][0] - expected).abs() < 0.01, "{:?} is not {expected}", frames[200]);
    };
    [0.25, 0.5, 0.5].into_iter().for_each(&mut heard);
    // A change of any kind keeps the loop's place.
    instance.set_pitch(0.0)?;
    [0.5, 0.5].into_iter().for_each(heard);
    Ok(())
}

#[cfg(feature = "audio")]
#[test]
fn sounds_and_songs_load_by_name() -> Result<()> {
    use std::time::Duration;

    use cna_llgl::audio::{Song, SoundEffect};

    let device = &mut *crate::common::device(1, 1);
    let header = xnb()
        .raw(b"RIFF")
        .put(36 + 4000)
        .raw(b"WAVEfmt ")
        .put([16, 0x1_0001, 8000, 8000, 0x8_0001]);
    let wav = header.raw(b"data").bytes(&[128u8; 4000]).body()[2..].to_vec();
    let song = |name: &str| xnb().object("Song").text(name).object("Int32").put(500).plain();
    let files = [
        ("beep.xnb", sound(1, 1, 1, 8, &[0; 2000], [0; 2]).lzx()),
        ("Beep.wav", wav.clone()),
        ("Music/Cave.xnb", song("cave.WAV")),
        ("Music/Cave.wav", wav.clone()),
        ("Music/Town.xnb", song("Town.wma")),
        ("Music/Town.wma", vec![1]),
    ];
    let content = &mut content("sounds", &files);
    assert_eq!(content.load::<SoundEffect>(device, "beep")?.duration(), Duration::from_millis(250));
    assert_eq!(
        content.load::<Song>(device, r"music\cave")?.duration(),
        Some(Duration::from_millis(500))
    );
    let words = r#"ffmpeg -i "Music/Town.wma" "Music/Town.ogg""#;
    assert_refused(content.load::<Song>(device, "Music/Town"), ErrorKind::Unsupported, words);
    write(content.root(), "Music/Town.wav", &wav);
    assert_eq!(
        content.load::<Song>(device, "Music/Town")?.duration(),
        Some(Duration::from_millis(500))
    );
    Ok(())
}
