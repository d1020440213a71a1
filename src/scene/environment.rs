//! Image-based lighting: an environment cube map, prefiltered for each roughness.

use glam::{Vec3, Vec4, vec4};

use super::fullscreen::{FullscreenPass, FullscreenShader};
use super::panorama::Panorama;
use crate::error::Result;
use crate::graphics::{
    Capability, CubeMapFace, GraphicsDevice, RenderTarget2D, RenderTargetCube, RenderTargetOptions,
    SamplerState, SurfaceFormat, Texture2D, TextureAddressMode, TextureCube, TextureOptions,
};

/// The size of the prefiltered cube map, and the maximum size of the sky's.
const SIZE: u32 = 256;
const MAX_SKY_SIZE: u32 = 1024;
/// A sun can be too bright for half floats. This limit leaves headroom to sum thousands of samples.
const BRIGHTEST: f32 = 1e30;
const BRIGHTEST_IN_SKY: f32 = 65504.0;

/// For each mip level of `cna_Environment`, the shader that filters it and that shader's parameters.
const LEVELS: [(FullscreenShader, Vec4); 7] = [
    (FullscreenShader::SAMPLE_LOBE, vec4(0.0, 1.0, 0.0, 0.0)),
    (FullscreenShader::SAMPLE_LOBE, vec4(0.25 * 0.25, 128.0, 0.0, 0.0)),
    (FullscreenShader::SAMPLE_LOBE, vec4(0.5 * 0.5, 256.0, 0.0, 0.0)),
    (FullscreenShader::SUM_LOBE, vec4(0.75 * 0.75, 4.0, 0.0, 0.0)),
    (FullscreenShader::SUM_LOBE, vec4(1.0, 4.0, 0.0, 0.0)),
    (FullscreenShader::SUM_LOBE, vec4(0.05, 4.0, 1.0, 0.0)),
    (FullscreenShader::SUM_LOBE, vec4(1.0, 4.0, 1.0, 0.0)),
];

/// A prefiltered environment map for image-based lighting (IBL): the reflections and ambient light of a scene.
/// Clones share the textures.
///
/// Creating one prefilters it on the GPU and waits for the result, so do it while loading.
#[derive(Clone, Debug)]
#[doc(alias("IBL", "skybox"))]
pub struct Environment {
    pub(super) filtered: TextureCube,
    pub(super) sky: TextureCube,
}

impl Environment {
    /// Prefilters an equirectangular panorama. The sky keeps up to 4096 columns of its resolution.
    ///
    /// # Errors
    ///
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) without [`Capability::ModelBatch`].
    /// - [`OutOfMemory`](crate::ErrorKind::OutOfMemory) if an allocation fails.
    pub fn new(device: &mut GraphicsDevice, panorama: &Panorama) -> Result<Self> {
        Self::of_panorama(device, panorama, 1.0)
    }

    /// Prefilters a cube map. Its texels are taken as linear in a float format, and as sRGB otherwise.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new), or if the cube map is bound as a target or belongs to another device.
    pub fn from_cube(device: &mut GraphicsDevice, cube: &TextureCube) -> Result<Self> {
        device.require(Capability::ModelBatch)?;
        let is_encoded = !cube.format().is_float() && cube.format() != SurfaceFormat::ColorSrgb;
        let source = FullscreenPass {
            cube: Some(cube),
            ..FullscreenPass::new(FullscreenShader::FROM_CUBE, Vec4::Z * f32::from(is_encoded))
        };
        Self::filter(device, source, cube.size(), 1.0)
    }

    /// A constant ambient light: the same linear colour from every direction.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new), or [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if `light` is negative
    /// or not finite.
    pub fn uniform(device: &mut GraphicsDevice, light: Vec3) -> Result<Self> {
        device.require(Capability::ModelBatch)?;
        let (_, texel) = Panorama::new(1, 1, vec![light])?.reduced(1)?;
        let cube = TextureCube::empty(
            device,
            1,
            TextureOptions::new().with_format(SurfaceFormat::Vector4),
        )?;
        CubeMapFace::ALL.into_iter().try_for_each(|face| cube.set_data(device, face, &texel))?;
        Ok(Self { filtered: cube.clone(), sky: cube })
    }

    /// The default environment. It is smooth, so few samples are enough.
    pub(super) fn built_in(device: &mut GraphicsDevice) -> Result<Self> {
        Self::of_panorama(device, &Panorama::built_in()?, 0.125)
    }

    fn of_panorama(device: &mut GraphicsDevice, panorama: &Panorama, quality: f32) -> Result<Self> {
        device.require(Capability::ModelBatch)?;
        let (size, texels) = panorama.reduced(4 * MAX_SKY_SIZE)?;
        let options = TextureOptions::new().with_format(SurfaceFormat::Vector4);
        let texture = Texture2D::empty(device, size.x, size.y, options)?;
        texture.set_data(device, &texels)?;
        drop(texels);
        let sampler = SamplerState::LINEAR_WRAP.with_address_v(TextureAddressMode::Clamp);
        let source = FullscreenPass {
            textures: [Some(&texture), None, None, None],
            sampler,
            ..FullscreenPass::new(FullscreenShader::FROM_PANORAMA, Vec4::ZERO)
        };
        Self::filter(device, source, size.x.div_ceil(4), quality)
    }

    /// `detail` is the size of a cube map with the resolution of `source`. `quality` scales the sample counts.
    fn filter(
        device: &mut GraphicsDevice,
        mut source: FullscreenPass<'_>,
        detail: u32,
        quality: f32,
    ) -> Result<Self> {
        let options = RenderTargetOptions::new().with_format(SurfaceFormat::Vector4);
        let mut cube =
            |size: u32, options: RenderTargetOptions, brightest: f32| -> Result<TextureCube> {
                let cube = RenderTargetCube::new(device, size, options)?;
                for face in CubeMapFace::ALL {
                    let taps = (2 * detail).div_ceil(size).min(16);
                    source.values[0] =
                        vec4(face as u8 as f32, 1.0 / size as f32, source.values[0].z, brightest);
                    source.values[1].x = taps as f32;
                    device.internal_pass(cube.face(face), |device| source.draw(device))?;
                }
                Ok((*cube).clone())
            };
        let sharp = cube(SIZE, options.with_mipmaps(true), BRIGHTEST)?;
        let halves = options.with_format(SurfaceFormat::HalfVector4);
        let sky = (detail > SIZE)
            .then(|| cube(detail.min(MAX_SKY_SIZE), halves, BRIGHTEST_IN_SKY))
            .transpose()?;
        let sky = sky.map(|drawn| uploaded(device, &drawn)).transpose()?;

        // Only a target's top mip level can be drawn into, so each level is drawn separately and copied.
        let chain = TextureOptions::new().with_format(SurfaceFormat::Vector4).with_mipmaps(true);
        let filtered = TextureCube::empty(device, SIZE, chain)?;
        for ((shader, mut values), level) in LEVELS.into_iter().zip(0..) {
            if matches!(shader, FullscreenShader::SAMPLE_LOBE) {
                values.y = (values.y * quality).ceil();
            }
            let side = SIZE >> level;
            let stack = RenderTarget2D::new(device, side, 6 * side, options)?;
            device.internal_pass(&stack, |device| {
                FullscreenPass { cube: Some(&sharp), ..FullscreenPass::new(shader, values) }
                    .draw(device)
            })?;
            let texels: Vec<Vec4> = stack.data(device)?;
            for (face, texels) in
                CubeMapFace::ALL.into_iter().zip(texels.chunks((side * side) as usize))
            {
                filtered.set_region(device, face, level, None, texels)?;
            }
        }
        Ok(Self { sky: sky.unwrap_or_else(|| filtered.clone()), filtered })
    }
}

/// Copies a half-float cube target into an ordinary texture. NVIDIA's driver may erase render targets in a system
/// suspend, but restores uploaded textures (`NV_robustness_video_memory_purge`).
fn uploaded(device: &mut GraphicsDevice, drawn: &TextureCube) -> Result<TextureCube> {
    let copy = TextureCube::empty(
        device,
        drawn.size(),
        TextureOptions::new().with_format(drawn.format()),
    )?;
    for face in CubeMapFace::ALL {
        let texels: Vec<[u16; 4]> = drawn.data(device, face)?;
        copy.set_data(device, face, &texels)?;
    }
    Ok(copy)
}
