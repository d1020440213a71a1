//! KTX2 files: Basis Universal, and uncompressed 8-bit RGB and RGBA.

use std::io::Read;

use ::ktx2::{Format, Header, Reader, SupercompressionScheme};
use basisu::{DecodeFlags, SourceFormat, TargetFormat, Transcoder};
use glam::UVec2;

use super::decode::check_size;
use super::ktx2_layout::Layout;
use super::{TextureAlpha, straight};
use crate::error::{Error, Result, bail, ensure, error};
use crate::fallible::try_with_capacity;
use crate::graphics::{MipChain, SurfaceFormat};

/// A KTX2 file whose header and level index have been validated.
pub(in crate::content) struct Ktx2<'a> {
    reader: Reader<&'a [u8]>,
    /// The bytes per texel of an uncompressed image; `None` for Basis.
    channels: Option<usize>,
    layout: Layout,
    pub size: UVec2,
}

impl<'a> Ktx2<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let reader = Reader::new(bytes).map_err(|e| {
            error!(Content, "the KTX2 image is truncated or damaged: {e}").caused_by(e)
        })?;
        let Header {
            format, pixel_width, pixel_height, pixel_depth, layer_count, face_count, ..
        } = reader.header();
        ensure!(
            pixel_depth <= 1 && layer_count <= 1 && face_count == 1,
            Unsupported,
            "the KTX2 image has a depth of {pixel_depth}, {layer_count} layers and {face_count} \
             faces; only a single 2D image is supported"
        );
        let size = UVec2::new(pixel_width, pixel_height.max(1));
        check_size("KTX2", size)?;
        let channels = match format {
            None => None,
            Some(Format::R8G8B8_UNORM | Format::R8G8B8_SRGB) => Some(3),
            Some(Format::R8G8B8A8_UNORM | Format::R8G8B8A8_SRGB) => Some(4),
            Some(other) => bail!(
                Unsupported,
                "a KTX2 image of {other:?} is not supported; use Basis Universal, or 8-bit RGB or RGBA"
            ),
        };
        let image = Self { layout: Layout::of(&reader)?, reader, channels, size };
        let (count, most) = (image.reader.levels().len(), image.full_chain());
        ensure!(
            count <= most,
            Content,
            "the KTX2 image has {count} levels; its size allows {most}"
        );
        for (number, level) in image.reader.levels().enumerate() {
            // No supported format takes more than 64 bytes for a 4×4 block.
            let most = u64::from(((image.level_size(number) + 3) / 4).element_product()) * 64;
            let length = level.uncompressed_byte_length;
            ensure!(
                length <= most,
                Content,
                "level {number} of the KTX2 image declares {length} bytes, over the limit of {most}"
            );
        }
        Ok(image)
    }

    fn full_chain(&self) -> usize {
        self.size.max_element().ilog2() as usize + 1
    }

    fn level_size(&self, level: usize) -> UVec2 {
        (self.size >> level as u32).max(UVec2::ONE)
    }

    fn with_levels(
        &self,
        format: SurfaceFormat,
        level: impl FnMut(usize) -> Result<Vec<u8>>,
    ) -> Result<MipChain> {
        let levels = (0..self.reader.levels().len()).map(level).collect::<Result<_>>()?;
        // A level count of 0 asks for mipmaps to be generated.
        Ok(MipChain {
            format,
            size: self.size,
            levels,
            wants_mipmaps: self.reader.header().level_count != 1,
        })
    }

    pub fn is_premultiplied(&self) -> bool {
        self.layout.is_premultiplied
    }

    /// Decodes to RGBA, leaving the alpha mode as it is stored.
    pub fn colors(&self, is_upright: bool) -> Result<MipChain> {
        let mut image = match self.channels {
            Some(channels) => {
                self.with_levels(SurfaceFormat::Color, |level| self.plain(level, channels))
            }
            None => self.transcode(&self.basis()?, SurfaceFormat::Color, TargetFormat::Rgba32),
        }?;
        for (number, level) in image.levels.iter_mut().enumerate() {
            self.layout.swizzle(level.as_chunks_mut().0);
            if is_upright {
                self.layout.apply_orientation(level.as_chunks_mut().0, self.level_size(number));
            }
        }
        Ok(image)
    }

    pub fn straight_colors(&self, is_upright: bool) -> Result<MipChain> {
        let mut image = self.colors(is_upright)?;
        for level in image.levels.iter_mut().filter(|_| self.is_premultiplied()) {
            bytemuck::cast_slice_mut(level).iter_mut().for_each(|c| *c = straight(*c));
        }
        Ok(image)
    }

    /// Transcodes ETC1S to DXT where possible. That is nearly lossless, whereas UASTC would lose much quality.
    pub fn compressed(&self, alpha: TextureAlpha) -> Option<Result<MipChain>> {
        let count = self.reader.header().level_count as usize;
        let fits = (count == 1 || count == self.full_chain())
            && self.size % 4 == UVec2::ZERO
            && self.layout.is_plain();
        let basis = (self.channels.is_none() && fits).then(|| self.basis().ok())??;
        match (basis.source_format(), basis.has_alpha()) {
            (SourceFormat::Etc1s, false) => {
                Some(self.transcode(&basis, SurfaceFormat::Dxt1, TargetFormat::Bc1Rgb))
            }
            (SourceFormat::Etc1s, true)
                if self.is_premultiplied() == (alpha == TextureAlpha::Premultiplied) =>
            {
                Some(self.transcode(&basis, SurfaceFormat::Dxt5, TargetFormat::Bc3Rgba))
            }
            _ => None,
        }
    }

    fn basis(&self) -> Result<Transcoder<'_>> {
        Transcoder::new(self.reader.data()).map_err(untranscodable)
    }

    fn transcode(
        &self,
        basis: &Transcoder<'_>,
        format: SurfaceFormat,
        target: TargetFormat,
    ) -> Result<MipChain> {
        self.with_levels(format, |level| {
            basis.transcode(level as u32, target, DecodeFlags::NONE).map_err(untranscodable)
        })
    }

    fn plain(&self, level: usize, channels: usize) -> Result<Vec<u8>> {
        let stored = self.reader.levels().nth(level).map_or(&[][..], |level| level.data);
        let length = self.level_size(level).element_product() as usize * channels;
        let mut bytes: Vec<u8> = try_with_capacity(length)?;
        match self.reader.header().supercompression_scheme {
            None => bytes.extend(stored.iter().take(length)),
            Some(SupercompressionScheme::Zstandard) => {
                let unpacked = ruzstd::StreamingDecoder::new(stored).map_err(std::io::Error::other);
                unpacked
                    .and_then(|stream| stream.take(length as u64).read_to_end(&mut bytes))
                    .map_err(|e| {
                        error!(Content, "level {level} of the KTX2 image is damaged: {e}")
                            .caused_by(e)
                    })?;
            }
            Some(other) => bail!(
                Unsupported,
                "a KTX2 image supercompressed with {other:?} is not supported; use Zstandard"
            ),
        }
        let count = bytes.len();
        ensure!(
            count == length,
            Content,
            "level {level} of the KTX2 image is truncated: it has {count} of {length} bytes"
        );
        let widened =
            || bytes.as_chunks().0.iter().flat_map(|&[r, g, b]| [r, g, b, u8::MAX]).collect();
        Ok(if channels == 3 { widened() } else { bytes })
    }
}

fn untranscodable(cause: basisu::Error) -> Error {
    match cause {
        basisu::Error::Unsupported { source, .. } => {
            error!(Unsupported, "a KTX2 image of {source:?} is not supported; use ETC1S or UASTC")
        }
        _ => error!(Content, "the Basis data of the KTX2 image is truncated or damaged: {cause:?}"),
    }
}
