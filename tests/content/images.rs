//! Loading and saving images.

use std::io::Cursor;

use cna_llgl::anyhow::Result;
use cna_llgl::{
    Color, ErrorKind, GraphicsDevice, ImageOptions, RenderTarget2D, RenderTargetOptions, Texture2D,
    TextureAlpha,
};
use image::ImageFormat;
use png::{BitDepth, ColorType};

use crate::{assert_refused, builder, common, damaged, folder};

fn load(device: &mut GraphicsDevice, file: &[u8]) -> cna_llgl::Result<Texture2D> {
    Texture2D::from_bytes(device, file, ImageOptions::new())
}

fn pixels(device: &mut GraphicsDevice, file: &[u8], alpha: TextureAlpha) -> Result<Vec<[u8; 4]>> {
    Ok(Texture2D::from_bytes(device, file, ImageOptions::new().with_alpha(alpha))?.data(device)?)
}

fn one_pixel_png(color: ColorType, depth: BitDepth, data: &[u8]) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 1, 1);
    encoder.set_color(color);
    encoder.set_depth(depth);
    if color == ColorType::Indexed {
        encoder.set_palette(&[200, 100, 50]);
        encoder.set_trns(&[128]);
    }
    encoder.write_header()?.write_image_data(data)?;
    Ok(file)
}

/// 16x32: white over black.
fn halves(format: ImageFormat) -> Result<Vec<u8>> {
    let image = image::RgbImage::from_fn(16, 32, |_, y| [if y < 16 { 255 } else { 0 }; 3].into());
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, format)?;
    Ok(file.into_inner())
}

const FORMATS: [ImageFormat; 6] = [
    ImageFormat::WebP,
    ImageFormat::Png,
    ImageFormat::Jpeg,
    ImageFormat::Bmp,
    ImageFormat::Tga,
    ImageFormat::Gif,
];

#[test]
fn every_kind_of_png_gives_its_colour() -> Result<()> {
    let device = &mut common::device(4, 4);
    let wide = [0xFF, 0xFF, 0x80, 0x80, 0, 0, 0xFF, 0xFF];
    for (color, depth, data, expected) in [
        (ColorType::Rgba, BitDepth::Sixteen, &wide[..], [255, 128, 0, 255]),
        (ColorType::Grayscale, BitDepth::Eight, &[77], [77, 77, 77, 255]),
        (ColorType::Grayscale, BitDepth::One, &[0x80], [255; 4]),
        (ColorType::GrayscaleAlpha, BitDepth::Eight, &[77, 9], [77, 77, 77, 9]),
        (ColorType::Indexed, BitDepth::Eight, &[0], [200, 100, 50, 128]),
    ] {
        let file = one_pixel_png(color, depth, data)?;
        assert_eq!(pixels(device, &file, TextureAlpha::Straight)?, [expected], "{color:?}");
    }
    Ok(())
}

#[test]
fn an_image_is_premultiplied_by_default() -> Result<()> {
    let device = &mut common::device(4, 4);
    let texture = load(device, &one_pixel_png(ColorType::Indexed, BitDepth::Eight, &[0])?)?;
    assert_eq!(texture.data::<Color>(device)?, [Color::rgba(100, 50, 25, 128)]);
    assert_eq!(texture.level_count(), 1);
    Ok(())
}

#[test]
fn each_format_loads_upright_whatever_its_file_is_called() -> Result<()> {
    let device = &mut common::device(4, 4);
    let path = folder("formats").join("Ünnamed PICTURE.JPG");
    for format in FORMATS {
        std::fs::write(&path, halves(format)?)?;
        let texture = Texture2D::from_file(device, &path, ImageOptions::new())?;
        let expected = [[Color::WHITE; 256], [Color::BLACK; 256]].concat();
        assert_eq!((texture.width(), texture.data(device)?), (16, expected), "{format:?}");
    }
    Ok(())
}

#[test]
fn a_photo_is_turned_as_its_exif_data_says() -> Result<()> {
    let device = &mut common::device(4, 4);
    // Orientation 6: the stored top belongs on the right.
    let exif =
        b"\xFF\xE1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let plain = halves(ImageFormat::Jpeg)?;
    let texture = load(device, &[&plain[..2], exif, &plain[2..]].concat())?;
    let row = [[Color::BLACK; 16], [Color::WHITE; 16]].concat();
    assert_eq!((texture.width(), texture.data(device)?), (32, row.repeat(16)));
    Ok(())
}

#[test]
fn mipmaps_do_not_take_colour_from_clear_pixels() -> Result<()> {
    let device = &mut common::device(4, 4);
    let file = builder::png(2, &[[200, 0, 0, 255], [0, 255, 0, 0]]);
    let texture = Texture2D::from_bytes(device, &file, ImageOptions::new().with_mipmaps(true))?;
    let [r, g, b, a] = texture.region::<[u8; 4]>(device, 1, None)?[0];
    assert!((r, g, b) == (100, 0, 0) && (127..=128).contains(&a), "{:?}", [r, g, b, a]);
    Ok(())
}

#[test]
fn saved_files_hold_straight_alpha_and_the_back_buffer_none() -> Result<()> {
    let device = &mut common::device(3, 2);
    let path = folder("saving").join("out.png");
    let saved = || Ok::<_, image::ImageError>(image::open(&path)?.into_bytes());

    let target = RenderTarget2D::new(device, 1, 1, RenderTargetOptions::new())?;
    device.set_render_target(&target)?;
    device.clear(Color::rgba(17, 34, 51, 51))?;
    device.set_back_buffer()?;
    target.save_png(device, &path, TextureAlpha::Premultiplied)?;
    assert_eq!(saved()?, [85, 170, 255, 51]);
    target.save_png(device, &path, TextureAlpha::Straight)?;
    assert_eq!(saved()?, [17, 34, 51, 51]);

    device.clear(Color::rgba(1, 2, 3, 0))?;
    device.save_back_buffer_png(&path)?;
    assert_eq!(saved()?, [1, 2, 3].repeat(6));
    assert_refused(device.save_back_buffer_png(path.join("x.png")), ErrorKind::Content, "x.png");
    Ok(())
}

#[test]
fn a_truncated_image_is_refused_in_every_format() -> Result<()> {
    let device = &mut common::device(4, 4);
    for format in FORMATS {
        let file = halves(format)?;
        // The last bytes of some formats are a trailer that holds no pixels.
        for length in (1..file.len() - 26).step_by(7) {
            let outcome = load(device, &file[..length]).map_err(|error| error.kind());
            assert_eq!(outcome.err(), Some(ErrorKind::Content), "{length} bytes of {format:?}");
        }
    }
    let jpeg = halves(ImageFormat::Jpeg)?;
    assert_refused(load(device, &jpeg[..jpeg.len() - 5]), ErrorKind::Content, "truncated");
    Ok(())
}

#[test]
fn a_bad_file_is_named_with_its_cause() -> Result<()> {
    let device = &mut common::device(4, 4);
    let folder = folder("bad-images");
    let mut huge = halves(ImageFormat::Bmp)?;
    huge[18..26].copy_from_slice([60_000u32.to_le_bytes(); 2].as_flattened());
    for (file, kind, words) in [
        (&b""[..], ErrorKind::Content, "the file is empty"),
        (b"<!DOCTYPE html><title>Not found</title>", ErrorKind::Content, "this is not a PNG, JPEG"),
        (b"version https://git-lfs.example/spec/v1", ErrorKind::Content, "this is a Git LFS"),
        (b"II*\0\x08\0\0\0", ErrorKind::Content, "TIFF images are not supported"),
        (&halves(ImageFormat::WebP)?[..30], ErrorKind::Content, "the WEBP image is truncated"),
        (&halves(ImageFormat::Png)?[..60], ErrorKind::Content, "the PNG image is truncated"),
        (
            &huge,
            ErrorKind::OutOfRange,
            "a BMP image of 60000x60000 is outside the limit of 1 to 16384",
        ),
    ] {
        std::fs::write(folder.join("hero.png"), file)?;
        let outcome = Texture2D::from_file(device, folder.join("hero.png"), ImageOptions::new());
        assert_eq!(outcome.as_ref().unwrap_err().path(), Some(&*folder.join("hero.png")));
        assert_refused(outcome, kind, &format!("hero.png: {words}"));
    }

    let mut open = |name| Texture2D::from_file(device, folder.join(name), ImageOptions::new());
    assert_refused(open("missing.png"), ErrorKind::Content, "missing.png: cannot read");
    assert_refused(open(""), ErrorKind::Content, "a folder");
    std::fs::File::create(folder.join("sparse.png"))?.set_len(3 << 30)?;
    assert_refused(open("sparse.png"), ErrorKind::OutOfRange, "3221225472 bytes");
    Ok(std::fs::remove_dir_all(folder)?)
}

#[test]
fn a_damaged_image_is_an_error_or_a_texture() -> Result<()> {
    let device = &mut common::device(4, 4);
    for format in FORMATS {
        let refusals: Vec<_> =
            damaged(&halves(format)?, 100).filter_map(|file| load(device, &file).err()).collect();
        assert!(!refusals.is_empty(), "{format:?}");
        for error in refusals {
            assert!(
                matches!(error.kind(), ErrorKind::Content | ErrorKind::OutOfRange),
                "{error:?}"
            );
        }
    }
    Ok(())
}

#[test]
fn a_tgas_alpha_goes_by_its_pixels_whatever_its_header_counts() -> Result<()> {
    let device = &mut common::device(1, 1);
    let red = |alpha| [255, 0, 0, alpha];
    for (kind, bits, alpha_bits, pixel, expected) in [
        (2, 32, 0, &[0, 0, 255, 0][..], red(255)),
        (2, 32, 0, &[0, 0, 255, 128], red(128)),
        (2, 32, 8, &[0, 0, 255, 0], red(0)),
        (2, 32, 1, &[0, 0, 255, 128], red(128)),
        (10, 32, 0, &[0, 0, 0, 255, 0], red(255)),
        (2, 24, 8, &[0, 0, 255], red(255)),
        (2, 16, 8, &[0, 0x7C], red(255)),
        (3, 16, 0, &[77, 128], [77, 77, 77, 128]),
        (3, 8, 8, &[77], [77, 77, 77, 255]),
    ] {
        let header = [0, 0, kind, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, bits, alpha_bits];
        let file = [&header, pixel].concat();
        assert_eq!(pixels(device, &file, TextureAlpha::Straight)?, [expected], "{file:?}");
    }
    for (entry, expected) in [(&[0, 0, 255, 0][..], red(255)), (&[0, 0, 255], red(255))] {
        let (bits, alpha_bits) = (8 * entry.len() as u8, if entry.len() == 3 { 8 } else { 0 });
        let header = [0, 1, 1, 0, 0, 1, 0, bits, 0, 0, 0, 0, 1, 0, 1, 0, 8, alpha_bits];
        assert_eq!(
            pixels(device, &[&header, entry, &[0]].concat(), TextureAlpha::Straight)?,
            [expected]
        );
    }
    Ok(())
}
