//! XNA's `TextureProcessor`: the colour key, premultiplying, resizing and mipmaps.

use glam::UVec2;
use image::RgbaImage;
use image::imageops::{FilterType, resize};

use super::Item;
use crate::content::image::decode::{Encoded, check_size};
use crate::content::image::{ImageOptions, TextureAlpha, with_mipmaps};
use crate::error::{Result, error};
use crate::graphics::{Color, MipChain};

pub struct TextureProcessor {
    /// The game's options, with the project's on top.
    pub options: ImageOptions,
    color_key: Option<Color>,
    is_power_of_two: bool,
    is_square: bool,
}

/// MonoGame writes `255,0,255,255`, and XNA puts spaces or `{R:` and the like between the numbers.
fn color_of(text: &str) -> Result<Color> {
    let numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    match numbers.map(str::parse).collect::<Result<Vec<u8>, _>>().as_deref() {
        Ok(&[r, g, b, a]) => Ok(Color::rgba(r, g, b, a)),
        Ok(&[r, g, b]) => Ok(Color::rgb(r, g, b)),
        _ => Err(error!(
            Content,
            "its project gives ColorKeyColor as {text:?}, which is not three or four numbers from 0 to 255"
        )),
    }
}

/// Decodes the top mip level with straight alpha, as the pipeline's importer does.
pub(super) fn import(bytes: &[u8]) -> Result<MipChain> {
    let mut image = Encoded::open(bytes)?.decode_upright()?;
    image.levels.truncate(1);
    let (width, word) = (image.size.x as usize, |at: usize| {
        bytes.get(at..)?.first_chunk().map(|word| i32::from_le_bytes(*word))
    });
    // By the specification, a 32-bit `BI_RGB` BMP has no alpha. XNA reads its fourth byte as alpha unless that is
    // zero everywhere.
    if bytes.starts_with(b"BM")
        && let (Some(start), Some(40), Some(height), Some(0x20_0001), Some(0)) =
            (word(10), word(14), word(22), word(26), word(30))
        && let Some(stored) =
            bytes.get(start as usize..).and_then(|rest| rest.get(..image.levels[0].len()))
        && stored.chunks(4).any(|texel| texel[3] != 0)
    {
        let mut rows: Vec<&[u8]> = stored.chunks(4 * width).collect();
        if height > 0 {
            rows.reverse();
        }
        let stored = rows.into_iter().flat_map(|row| row.chunks(4));
        image.levels[0].chunks_mut(4).zip(stored).for_each(|(texel, stored)| texel[3] = stored[3]);
    }
    Ok(image)
}

impl TextureProcessor {
    /// Returns `None` for a pass-through processor, or a custom one that cannot be run.
    pub fn of(item: &Item, options: ImageOptions) -> Result<Option<Self>> {
        let name = item.processor.rsplit('.').next().unwrap_or_default();
        let is_for_models = name == "ModelTextureProcessor";
        let is_known = is_for_models
            || ["", "TextureProcessor", "SpriteTextureProcessor", "MGTextureProcessor"]
                .contains(&name);
        // A processor of the game's own that has this parameter is derived from the stock one.
        if !is_known && item.parameter("colorkeyenabled").is_none() {
            if name != "PassThroughProcessor" {
                log::warn!(
                    "{}: its processor {name} cannot be run, so it is loaded as it is",
                    item.source
                );
            }
            return Ok(None);
        }
        let color = item.parameter("colorkeycolor").map_or(Ok(Color::MAGENTA), color_of)?;
        let alpha = if item.flag("PremultiplyAlpha", true)? {
            options.alpha
        } else {
            TextureAlpha::Straight
        };
        Ok(Some(Self {
            options: options
                .with_alpha(alpha)
                .with_mipmaps(options.mipmaps | item.flag("GenerateMipmaps", is_for_models)?),
            color_key: item.flag("ColorKeyEnabled", true)?.then_some(color),
            is_power_of_two: item.flag("ResizeToPowerOfTwo", false)?,
            is_square: item.flag("MakeSquare", false)?,
        }))
    }

    /// Processes an image, and also returns whether the colour key or resizing changed it.
    pub fn process(&self, bytes: &[u8]) -> Result<(MipChain, bool)> {
        let (mut image, mut is_changed) = (import(bytes)?, false);
        for texel in bytemuck::cast_slice_mut::<u8, Color>(&mut image.levels[0]) {
            if Some(*texel) == self.color_key {
                (*texel, is_changed) = (Color::TRANSPARENT, true);
            } else if self.options.alpha == TextureAlpha::Premultiplied {
                *texel = texel.premultiplied();
            }
        }
        let size =
            if self.is_power_of_two { image.size.map(u32::next_power_of_two) } else { image.size };
        let size = if self.is_square { UVec2::splat(size.max_element()) } else { size };
        if size != image.size {
            check_size("resized", size)?;
            let texels = std::mem::take(&mut image.levels[0]);
            let source =
                RgbaImage::from_raw(image.size.x, image.size.y, texels).expect("it has that size");
            image.levels[0] = resize(&source, size.x, size.y, FilterType::Triangle).into_raw();
            (image.size, is_changed) = (size, true);
        }
        Ok((with_mipmaps(image, self.options)?, is_changed))
    }
}
