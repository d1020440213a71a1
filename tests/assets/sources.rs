//! Archives, embedded files, layers and listings.

use std::io::{Cursor, Write};

use cna_llgl::content::*;
use cna_llgl::*;
use zip::CompressionMethod::{self, Deflated, Stored};
use zip::write::SimpleFileOptions;

use crate::common;
use crate::files::{assert_refused, damaged, folder};
use crate::manager::{color_of, gltf, positions};
use crate::models::{basic, model};
use crate::textures::{cube, font};
use crate::writer::*;

type Files<'a> = [(&'a str, Vec<u8>)];

fn zip(method: CompressionMethod, files: &Files<'_>) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, SimpleFileOptions::default().compression_method(method)).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn embedded(files: &Files<'_>) -> ContentSource {
    ContentSource::embedded(files.iter().map(|(name, bytes)| (*name, &*bytes.clone().leak())))
}

fn of_zip(bytes: Vec<u8>) -> Content {
    Content::from_source(ContentSource::from_zip_bytes(bytes).unwrap())
}

/// The same files from each kind of source.
fn each_source(test: &str, files: &Files<'_>) -> Vec<Content> {
    let mut all = vec![
        content(test, files),
        Content::from_source(embedded(files)),
        of_zip(zip(Stored, files)),
    ];
    let path = folder(&format!("{test}-zip")).join("dätä 1.pak");
    std::fs::write(&path, zip(Deflated, files)).unwrap();
    all.push(Content::new(path).unwrap());
    all
}

#[test]
fn every_kind_loads_from_every_source_with_what_it_refers_to() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let bmfont = "common lineHeight=1\npage id=0 file=\"..\\DATA\\Red.PNG\"\n\
                  char id=65 x=0 y=0 width=1 height=1 xoffset=0 yoffset=0 xadvance=7 page=0";
    let files = [
        ("Data/corners é.bin", positions(1.0)),
        ("Data/red.png", png(1, Color::RED)),
        ("Data/sky.xnb", cube().lzx()),
        (
            "Data/sky.hdr",
            [b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n", &[128; 8][..]].concat(),
        ),
        ("Own/a.gltf", gltf("../data/corners%20%C3%A9.bin")),
        ("Own/b.fnt", bmfont.into()),
        ("Own/c.xnb", model(basic(r"..\Data\red")).plain()),
        ("Own/d.xnb", font().lz4()),
        ("credits.txt", "\u{FEFF}Zoë\r\n".into()),
    ];
    for content in &mut each_source("kinds", &files) {
        for in_background in [false, true] {
            content.unload_all();
            if in_background {
                content.preload::<Model>(device, "own/a")?;
                content.preload::<SpriteFont>(device, "own/b")?;
                content.preload::<XnaModel>(device, "own/c")?;
                let progress = content.wait(device);
                assert_eq!((progress.loaded, progress.failed), (4, 0), "{content:?}");
            }
            assert_eq!(content.load::<Model>(device, "own/a")?.triangle_count(), 1);
            assert_eq!(content.load::<SpriteFont>(device, r"OWN\B")?.measure("A")?.x, 7.0);
            let mut ship: XnaModel = content.load(device, "own/c")?;
            let texture = ship.stock_effects_mut().next().unwrap().texture_mut().clone().unwrap();
            assert_eq!(color_of(device, &texture), Color::RED);
            assert_eq!(texture, content.load(device, "data/RED.png")?);
        }
        content.load::<SpriteFont>(device, "own/d")?;
        content.load::<TextureCube>(device, "data/sky")?;
        content.load::<scene::Panorama>(device, "data/sky")?;
        assert_eq!(&*content.load::<Text>(device, "credits")?, "Zoë\r\n");
        assert_eq!(*content.load::<Bytes>(device, "Data/red.png")?, files[1].1);
        assert_eq!(content.read_file("data/CORNERS É.bin")?, files[0].1);
        assert_eq!(content.reload_changed(device), []);
        for name in ["../credits.txt", "/credits.txt", r"own\..\..\credits.txt", r"C:\credits.txt"]
        {
            assert_refused(content.read_file(name), ErrorKind::Content, "lies outside");
        }
        assert_refused(content.read_file("Own"), ErrorKind::Content, "there is no");
        assert_refused(content.load::<String>(device, "credits.txt"), ErrorKind::Content, "`Text`");
    }
    Ok(())
}

#[test]
fn a_folder_lists_the_same_from_every_source() -> Result<()> {
    let names = [
        "Art/b.png",
        "Art/A.v2.JPG",
        "Art/b.xnb",
        "Art/.hidden.png",
        "Art/notes.txt",
        "Art/Sub/c.png",
        "Art-old/d.png",
    ];
    for content in each_source("listing", &names.map(|name| (name, vec![1]))) {
        assert_eq!(content.list::<Texture2D>("art/")?, ["art/A.v2", "art/b"]);
        assert_eq!(content.list::<Bytes>(r"Art\Sub")?, [r"Art\Sub/c.png"]);
        assert!(content.list::<Texture2D>("")?.is_empty());
        assert_eq!(content.list_folders("")?, ["Art", "Art-old"]);
        assert_refused(content.list::<Text>("Ar"), ErrorKind::Content, "there is no");
        assert_refused(content.list::<Text>(".."), ErrorKind::Content, "lies outside");
        let inner = Content::from_source(content.source().subfolder("ART")?);
        assert_eq!(
            (inner.list::<Text>("")?, inner.read_file("sub/c.png")?),
            (vec!["notes".into()], vec![1])
        );
        assert_refused(inner.read_file("../Art-old/d.png"), ErrorKind::Content, "lies outside");
    }
    Ok(())
}

#[test]
fn a_higher_layer_overrides_a_name_wherever_it_is_written() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let base = [
        ("Art/wood.xnb", xnb().dot(Color::RED).plain()),
        ("Art/stone.png", png(1, Color::GRAY)),
        ("door.xnb", model(basic("Art/wood")).plain()),
    ];
    let patch =
        [("art/WOOD.png", png(1, Color::BLUE)), ("gate.xnb", model(basic("Art/stone")).plain())];
    let mut patches = each_source("layers-patch", &patch);
    patches.rotate_left(1);
    for (content, patch) in each_source("layers-base", &base).iter_mut().zip(patches) {
        let color = |device: &mut GraphicsDevice, content: &mut Content, name| {
            let mut model: XnaModel = content.load(device, name).unwrap();
            color_of(
                device,
                model.stock_effects_mut().next().unwrap().texture_mut().as_ref().unwrap(),
            )
        };
        assert_eq!(color(device, content, "door"), Color::RED);
        content.add_layer(patch.source());
        assert_eq!(color(device, content, "gate"), Color::GRAY);
        assert_eq!(
            content.reload_changed(device),
            ["Art/wood", "door"].map(|name| (name.into(), Ok(())))
        );
        assert_eq!(color(device, content, "door"), Color::BLUE);
        assert_eq!(content.list::<Texture2D>("Art")?, ["Art/stone", "Art/WOOD"]);
        assert_refused(content.read_file("none.txt"), ErrorKind::Content, "; nor in ");
    }
    Ok(())
}

#[test]
fn archives_as_file_managers_and_shells_make_them_load() -> Result<()> {
    let text = |name| (name, b"right".to_vec());
    for files in [
        vec![text(r"Maps\Château.txt")],
        vec![text("./Maps/Château.txt")],
        vec![("Content/", vec![]), text("Content/Maps/Château.txt")],
        vec![
            text("winter/Maps/Cha\u{302}teau.txt"),
            ("__MACOSX/winter/Maps/._Château.txt", vec![0]),
        ],
        vec![
            text("Maps/Château.txt"),
            ("../Maps/Château.txt", vec![0]),
            ("C:/Maps/x.txt", vec![0]),
        ],
    ] {
        let path = folder("as-made").join("Winter.zip");
        std::fs::write(&path, zip(Deflated, &files)).unwrap();
        let content = Content::new(path)?;
        assert_eq!(content.read_file("Maps/Château.txt")?, b"right", "{files:?}");
        assert_eq!(
            (content.list_folders("")?, content.list::<Text>("Maps")?.len()),
            (vec!["Maps".into()], 1)
        );
    }
    assert_eq!(of_zip(zip(Stored, &[text("Content/a.txt")])).read_file("Content/a.txt")?, b"right");
    Ok(())
}

/// Sets a field of the directory's only entry.
fn with_field(mut archive: Vec<u8>, offset: usize, value: &[u8]) -> Vec<u8> {
    let at = archive.windows(4).rposition(|word| word == b"PK\x01\x02").unwrap() + offset;
    archive[at..][..value.len()].copy_from_slice(value);
    archive
}

#[test]
fn a_bad_archive_is_refused_with_its_cause() {
    let good = zip(Deflated, &[("a.txt", vec![7; 100_000])]);
    let (flags, method, checksum, size) = (8, 10, 16, 24);
    for (offset, value, kind, words) in [
        (
            size,
            &(300_u32 << 20).to_le_bytes()[..],
            ErrorKind::OutOfRange,
            "zip bomb does; the limit is 100 times its size and 256 MiB",
        ),
        (size, &99_u32.to_le_bytes(), ErrorKind::Content, "damaged"),
        (size, &100_001_u32.to_le_bytes(), ErrorKind::Content, "damaged"),
        (checksum, &[0; 4], ErrorKind::Content, "a.txt: the archive is damaged"),
        (method, &[12, 0], ErrorKind::Unsupported, "compressed with bzip2"),
        (flags, &[1, 0], ErrorKind::Unsupported, "encrypted"),
    ] {
        assert_refused(
            of_zip(with_field(good.clone(), offset, value)).read_file("a.txt"),
            kind,
            words,
        );
    }
    let names: Vec<String> = (0..20).map(|i| i.to_string()).collect();
    let mut many = zip(Deflated, &names.iter().map(|name| (&**name, vec![0])).collect::<Vec<_>>());
    for at in 0..many.len() {
        if many[at..].starts_with(b"PK\x01\x02") {
            many[at + size..][..4].copy_from_slice(&(250_u32 << 20).to_le_bytes());
        }
    }
    for (bytes, kind, words) in [
        (many, ErrorKind::OutOfRange, "and 4096 MiB more"),
        (good[..good.len() - 30].to_vec(), ErrorKind::Content, "truncated"),
        (b"7z\xBC\xAF\x27\x1C".to_vec(), ErrorKind::Content, "not a zip archive"),
        (b"version https://git-lfs.github.com/spec/v1".to_vec(), ErrorKind::Content, "Git LFS"),
    ] {
        assert_refused(ContentSource::from_zip_bytes(bytes), kind, words);
    }
    for bytes in damaged(&good, 1000) {
        let read = ContentSource::from_zip_bytes(bytes)
            .and_then(|source| Content::from_source(source).read_file("a.txt"));
        assert!(read.is_err() || read == Ok(vec![7; 100_000]));
    }
}

#[test]
fn a_new_archive_reloads_only_what_differs() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let path = folder("repacked").join("Content.zip");
    let pack = |extra: usize, color| {
        let files = [("extra", vec![0; extra]), ("a.png", png(1, color)), ("b.txt", b"b".to_vec())];
        std::fs::write(&path, zip(Stored, &files)).unwrap();
    };
    pack(0, Color::RED);
    let content = &mut Content::new(&path)?;
    let texture: Texture2D = content.load(device, "a")?;
    content.load::<Text>(device, "b")?;
    pack(100, Color::BLUE);
    assert_eq!(content.reload_changed(device), [("a".to_owned(), Ok(()))]);
    assert_eq!(color_of(device, &texture), Color::BLUE);
    Ok(())
}

#[test]
fn a_folder_is_embedded_whole_and_one_beside_the_manifest_is_found() -> Result<()> {
    let file = include_bytes!("../../shaders/cna/fog.glsl");
    let embedded = Content::from_source(embed_content!("$CARGO_MANIFEST_DIR/shaders"));
    assert_eq!(embedded.read_file("cna/fog.glsl")?, file);
    assert_eq!(Content::beside_program("shaders")?.read_file("cna/fog.glsl")?, file);
    assert_refused(
        Content::beside_program("none"),
        ErrorKind::Content,
        r#"no "none" or "none.zip" in "#,
    );

    let program = std::env::current_exe().unwrap();
    let (beside, name) = (program.parent().unwrap(), format!("beside-{}", std::process::id()));
    write(beside, &format!("{name}.zip"), &zip(Stored, &[("a", vec![1]), ("b", vec![2])]));
    write(beside, &format!("{name}/b"), &[3]);
    let content = Content::beside_program(&name)?;
    assert_eq!([content.read_file("a")?, content.read_file("b")?], [[1], [3]]);
    std::fs::remove_dir_all(beside.join(&name)).unwrap();
    std::fs::remove_file(beside.join(name + ".zip")).unwrap();
    Ok(())
}

#[cfg(feature = "audio")]
#[test]
fn a_song_streams_from_every_source() -> Result<()> {
    use cna_llgl::audio::{Audio, MediaPlayer, Song};

    let device = &mut *common::device(1, 1);
    let mut random = fastrand::Rng::with_seed(5);
    let samples: Vec<f32> = (0..80_000).map(|_| f32::from(random.i8(..)) / 256.0).collect();
    let header = xnb()
        .raw(b"RIFF")
        .put(36 + 320_000)
        .raw(b"WAVEfmt ")
        .put([16, 0x1_0003, 8000, 32_000, 0x20_0004]);
    let wav = header.raw(b"data").bytes(&samples).body()[2..].to_vec();
    for content in &mut each_source("song", &[("pad", vec![1; 99]), ("Music/Cave.wav", wav)]) {
        let song: Song = content.load(device, "music/cave")?;
        assert_eq!(song.duration(), Some(std::time::Duration::from_secs(10)));
        let (audio, mut mixer) = Audio::offline(8000)?;
        let mut player = MediaPlayer::new(&audio);
        player.play(&song)?;
        let mut frames = vec![[0.0; 2]; 79_000];
        frames.chunks_mut(500).for_each(|buffer| mixer.mix(buffer));
        let wrong = (1000..frames.len()).find(|&i| (frames[i][0] - samples[i]).abs() > 1e-4);
        assert_eq!(wrong, None, "{content:?}");
    }
    Ok(())
}
