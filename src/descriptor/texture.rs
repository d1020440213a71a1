//! Textures, their regions and samplers.

use super::{CompareOp, Format};
use crate::error::{Result, ensure};

/// The maximum size of a texture's mip level 0, counting all layers and samples.
pub(crate) const MAX_TEXTURE_BYTES: u64 = 1 << 30;

/// A width and a height in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Extent2D {
    /// The width.
    pub width: u32,
    /// The height.
    pub height: u32,
}

impl Extent2D {
    /// `width` × `height`.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }
}

llgl_enum! {
    /// The type of a texture.
    TextureType {
        Texture1D = 0,
        Texture2D = 1,
        Texture3D = 2,
        TextureCube = 3,
        Texture1DArray = 4,
        Texture2DArray = 5,
        TextureCubeArray = 6,
        Texture2DMS = 7,
        Texture2DMSArray = 8,
    }
}

impl TextureType {
    pub(crate) const fn is_cube(self) -> bool {
        matches!(self, Self::TextureCube | Self::TextureCubeArray)
    }

    pub(crate) const fn is_multisampled(self) -> bool {
        matches!(self, Self::Texture2DMS | Self::Texture2DMSArray)
    }
}

/// Describes a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TextureDescriptor {
    /// The texture type.
    pub texture_type: TextureType,
    /// The texel format.
    pub format: Format,
    /// Width, height and depth. Axes that the type lacks are 1.
    pub extent: [u32; 3],
    /// The layer count: 6 for a cube, a multiple of 6 for a cube array, any number for another array, otherwise 1.
    pub array_layers: u32,
    /// The mip level count, from 1 to [`full_mip_chain`](Self::full_mip_chain). Unlike in LLGL, 0 is an error.
    pub mip_levels: u32,
    /// The sample count, which is above 1 only for the multisampled types.
    pub samples: u32,
    /// Leaves the contents unspecified. Otherwise colour starts as zero and top-level depth as 1.
    /// Multisampled contents are always unspecified.
    pub no_initial_data: bool,
}

impl TextureDescriptor {
    /// A texture of one level and one sample, with 6 layers for a cube and 1 for the rest.
    pub const fn new(texture_type: TextureType, format: Format, extent: [u32; 3]) -> Self {
        Self {
            texture_type,
            format,
            extent,
            array_layers: if texture_type.is_cube() { 6 } else { 1 },
            mip_levels: 1,
            samples: 1,
            no_initial_data: false,
        }
    }

    /// The number of levels in a full mip chain, down to a single texel.
    pub fn full_mip_chain(&self) -> u32 {
        self.extent.into_iter().fold(1, u32::max).ilog2() + 1
    }

    /// The size of one mip level.
    pub fn mip_extent(&self, level: u32) -> [u32; 3] {
        self.extent.map(|size| size.checked_shr(level).unwrap_or(0).max(1))
    }

    /// The region that covers one mip level of one layer.
    pub fn region(&self, mip_level: u32, array_layer: u32) -> TextureRegion {
        TextureRegion { mip_level, array_layer, offset: [0; 3], extent: self.mip_extent(mip_level) }
    }

    /// Checks the size against the device's limit per side, and against `MAX_TEXTURE_BYTES`.
    pub(crate) fn check_size(&self, max_side: u32) -> Result<()> {
        let [width, height, depth] = self.extent;
        ensure!(
            self.extent.iter().all(|side| (1..=max_side).contains(side)),
            OutOfRange,
            "a texture of {width}x{height}x{depth} is outside the limit of 1 to {max_side} per side"
        );
        let copies = u64::from(self.array_layers) * u64::from(self.samples);
        // The limit is there to bound transfers. Unless it is zeroed, only the depth of this format is ever
        // transferred.
        let is_depth_alone = self.format == Format::D32FloatS8X24UInt && self.no_initial_data;
        let moved = if is_depth_alone { Format::D32Float } else { self.format };
        let bytes = (self.region(0, 0).size_bytes(moved) as u64).saturating_mul(copies);
        ensure!(
            bytes <= MAX_TEXTURE_BYTES,
            OutOfRange,
            "a texture of {width}x{height}x{depth} needs {bytes} bytes; \
             the limit is {MAX_TEXTURE_BYTES}"
        );
        Ok(())
    }

    /// Checks that `region` lies inside the texture, and on block edges if it is compressed.
    pub(crate) fn check_region(&self, region: &TextureRegion) -> Result<()> {
        let TextureRegion { mip_level, array_layer, offset, extent } = *region;
        let (levels, layers) = (self.mip_levels, self.array_layers);
        ensure!(
            mip_level < levels,
            OutOfRange,
            "mip level {mip_level} is out of range; the level count is {levels}"
        );
        ensure!(
            array_layer < layers,
            OutOfRange,
            "layer {array_layer} is out of range; the layer count is {layers}"
        );
        let size = self.mip_extent(mip_level);
        for axis in 0..3 {
            let (name, limit) = (["x", "y", "z"][axis], size[axis]);
            let start = u64::from(offset[axis]);
            let end = start + u64::from(extent[axis]);
            ensure!(
                start < end && end <= u64::from(limit),
                OutOfRange,
                "{name} range {start}..{end} is empty or outside 0..{limit} at level {mip_level}"
            );
            let on_blocks = start % 4 == 0 && (end % 4 == 0 || end == u64::from(limit));
            ensure!(
                on_blocks || !self.format.is_compressed(),
                InvalidArgument,
                "{name} range {start}..{end} is not aligned to the 4-texel blocks of the format"
            );
        }
        Ok(())
    }

    /// Calls `write` with zeros for every part of the texture, a few megabytes at a time.
    pub(crate) fn write_zeros(
        &self,
        mut write: impl FnMut(&TextureRegion, &[u8]) -> Result<()>,
    ) -> Result<()> {
        const STRIP_ROWS: u32 = 64;
        let mut zeros: Vec<u8> = Vec::new();
        for layer in 0..self.array_layers {
            for level in 0..self.mip_levels {
                let mut strip = self.region(level, layer);
                let [width, height, depth] = strip.extent;
                for z in 0..depth {
                    for y in (0..height).step_by(STRIP_ROWS as usize) {
                        strip.offset = [0, y, z];
                        strip.extent = [width, STRIP_ROWS.min(height - y), 1];
                        zeros.resize(strip.size_bytes(self.format), 0);
                        write(&strip, &zeros)?;
                    }
                }
            }
        }
        Ok(())
    }
}

/// A box in one level of one layer. Its data has no padding, and its first row is the top one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextureRegion {
    /// The mip level.
    pub mip_level: u32,
    /// The array layer, or the cube face in the order +X, −X, +Y, −Y, +Z, −Z.
    pub array_layer: u32,
    /// The first texel.
    pub offset: [u32; 3],
    /// Width, height and depth.
    pub extent: [u32; 3],
}

impl TextureRegion {
    /// The length of this region's data, or `usize::MAX` if that overflows.
    pub fn size_bytes(&self, format: Format) -> usize {
        let block = if format.is_compressed() { 4 } else { 1 };
        let [width, height, depth] = self.extent;
        [width.div_ceil(block), height.div_ceil(block), depth]
            .into_iter()
            .fold(format.size_bytes() as usize, |bytes, n| bytes.saturating_mul(n as usize))
    }
}

llgl_enum! {
    /// The wrap mode: how texture coordinates outside 0…1 are sampled.
    SamplerAddressMode { Repeat, Mirror, Clamp, Border, MirrorOnce }
}

llgl_enum! {
    /// The filter between texels or between mip levels.
    SamplerFilter { Nearest, Linear }
}

/// Describes a sampler. The default is LLGL's: linear and repeating.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SamplerDescriptor {
    /// The wrap modes of U, V and W.
    pub address_modes: [SamplerAddressMode; 3],
    /// The minification filter.
    pub min_filter: SamplerFilter,
    /// The magnification filter.
    pub mag_filter: SamplerFilter,
    /// The filter between mip levels.
    pub mip_map_filter: SamplerFilter,
    /// The bias that is added to the level of detail.
    pub mip_map_lod_bias: f32,
    /// The finest level of detail.
    pub min_lod: f32,
    /// The coarsest level of detail.
    pub max_lod: f32,
    /// The maximum anisotropy; 1 disables anisotropic filtering.
    pub max_anisotropy: u32,
    /// Makes this a comparison sampler.
    pub compare_op: Option<CompareOp>,
    /// The colour of [`SamplerAddressMode::Border`].
    pub border_color: [f32; 4],
}

impl Default for SamplerDescriptor {
    fn default() -> Self {
        Self {
            address_modes: [SamplerAddressMode::Repeat; 3],
            min_filter: SamplerFilter::Linear,
            mag_filter: SamplerFilter::Linear,
            mip_map_filter: SamplerFilter::Linear,
            mip_map_lod_bias: 0.0,
            min_lod: 0.0,
            max_lod: 1000.0,
            max_anisotropy: 1,
            compare_op: None,
            border_color: [0.0; 4],
        }
    }
}

/// The highest `offered` count that does not exceed `wanted`. If `wanted` is above 1 but below every multisampled
/// count, the lowest of those.
pub(crate) fn closest_sample_count(offered: impl Iterator<Item = u32> + Clone, wanted: u32) -> u32 {
    let multisampled = offered.filter(|&count| count > 1 && wanted > 1);
    let below = multisampled.clone().filter(|&count| count <= wanted).max();
    below.or(multisampled.min()).unwrap_or(1)
}
