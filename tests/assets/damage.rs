//! Files that lie about their sizes, and files with bytes changed.

use cna_llgl::content::{TextureData, XnaModel, Xnb};
use cna_llgl::glam::Mat4;
use cna_llgl::*;

use crate::files::{assert_refused, damaged, folder};
use crate::writer::*;
use crate::{common, dds, models, objects, sounds, textures};

fn read(bytes: &[u8]) -> Result<Xnb> {
    Xnb::from_bytes(bytes, &objects::readers())
}

/// One of each kind. They are left in a folder, where the fuzzer starts from them.
fn samples() -> Vec<Vec<u8>> {
    let files = [
        xnb().texture(4, [4, 4], &[&textures::RED_TO_BLUE; 3].map(|block| &block[..])),
        textures::cube(),
        textures::volume(),
        textures::font(),
        objects::scores(),
        objects::level(),
        sounds::microsoft_adpcm(),
        sounds::ima_adpcm(),
        sounds::sound(1, 2, 4, 16, &[1; 8], [0, 1]),
        models::model(models::basic("")),
        models::model(models::compiled),
        models::old_model(),
        xnb().object("Song").text("a.ogg").put(1),
    ];
    let mut samples: Vec<Vec<u8>> =
        files.iter().flat_map(|file| [file.plain(), file.lz4(), file.lzx()]).collect();
    samples.push(dds::dxt1());
    samples
}

#[test]
fn files_with_bytes_changed_load_or_are_refused() {
    let (device, seeds) = (&mut *common::device(1, 1), folder("xnb-seeds"));
    let content = &mut content("damage", &[("Textures/Wood.xnb", xnb().dot(Color::RED).plain())]);
    let (mut loaded, mut refused) = (0, 0);
    for (index, sample) in samples().iter().enumerate() {
        write(&seeds, &index.to_string(), sample);
        for bytes in damaged(sample, 150)
            .chain((0..sample.len()).step_by(7).map(|end| sample[..end].to_vec()))
        {
            let texture = TextureData::from_bytes(&bytes).and_then(|data| data.colors(0, 0));
            let outcome = read(&bytes).and_then(|file| {
                write(content.root(), "Models/a.xnb", &bytes);
                content.unload_all();
                match file.kind() {
                    content::XnbKind::SpriteFont => {
                        content.load::<SpriteFont>(device, "Models/a")?.measure("Aé").map(drop)
                    }
                    content::XnbKind::Model => {
                        let (one, model) =
                            (Mat4::IDENTITY, content.load::<Model>(device, "Models/a"));
                        content
                            .load::<XnaModel>(device, "Models/a")?
                            .draw(device, one, one, one)
                            .and(model.map(drop))
                    }
                    _ => Ok(()),
                }
            });
            // Only the LZX crate's own assertions may be caught.
            assert!(
                outcome.as_ref().err().is_none_or(|e| !e.to_string().contains("panicked")),
                "{outcome:?}"
            );
            *if outcome.is_ok() || texture.is_ok() { &mut loaded } else { &mut refused } += 1;
        }
    }
    assert!(loaded > 500 && refused > 500, "{loaded} were loaded and {refused} refused");
}

#[test]
fn sizes_and_counts_are_held_against_the_file_and_the_limits() {
    use ErrorKind::{Content, OutOfRange};
    let texture = |numbers: [u32; 4]| xnb().object("Texture2D").put(numbers).put(u32::MAX);
    let nested =
        |depth: usize| xnb().each(0..depth, |file, _| file.list("System.Object").put(1)).null();
    let cases = [
        (
            xnb().list("Microsoft.Xna.Framework.Matrix").put(60).raw(&[0; 64]),
            Content,
            "60 items do not fit",
        ),
        (xnb().list("System.String").put(u32::MAX), Content, "4294967295 items do not fit"),
        (xnb().list("System.String").bytes(&vec![0u8; 5_000_000]), OutOfRange, "limit of 4194304"),
        (xnb().object("String").small(1 << 30), Content, "1073741824 bytes are needed"),
        (xnb().raw(&[0xFF; 6]), Content, "longer than 5 bytes"),
        (xnb().small(3), Content, "reader 3, and the file has 0"),
        (texture([0, 16384, 16384, 1]), Content, "4294967295 bytes are needed"),
        (texture([0, 16385, 1, 1]), OutOfRange, "1 to 16384"),
        (texture([0, 4, 4, 4]), Content, "4 mip levels"),
        (xnb().object("Texture3D").put([0, 2048, 2048, 2048, 1]), OutOfRange, "8589934592 texels"),
        (xnb().texture(0, [2, 2], &[&[0u32; 3]]), Content, "12 of its 16 bytes"),
        (nested(65), OutOfRange, "limit of 64"),
        (
            xnb().object(
                &(0..17).fold("System.Int32".to_owned(), |name, _| generic("List", &[&name])),
            ),
            OutOfRange,
            "limit of 16",
        ),
    ];
    for (file, kind, words) in cases {
        assert_refused(read(&file.plain()), kind, words);
    }
    assert!(read(&nested(64).plain()).is_ok());
    for mut bytes in [xnb().null().lz4(), xnb().null().lzx()] {
        bytes[10..14].copy_from_slice(&(1u32 << 30).to_le_bytes());
        assert_refused(read(&bytes), Content, "of the file's 1073741824 bytes");
        bytes[13] = 0x7F;
        assert_refused(read(&bytes), OutOfRange, "over the limit of 1073741824");
    }
}
