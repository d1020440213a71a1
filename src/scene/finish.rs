//! Post-processing of a scene that was drawn into a float target.

use glam::{UVec2, Vec2, Vec4};

use super::cache::SceneCache;
use super::depth::plain_target;
use super::fullscreen::{FullscreenPass, FullscreenShader};
use super::tone::ToneMapping;
use crate::error::{Result, ensure};
use crate::graphics::{
    BlendState, Capability, DepthFormat, DepthStencilState, GraphicsDevice, LinearLight,
    RasterizerState, RenderTarget2D, RenderTargetOptions, SamplerState, SurfaceFormat, Texture2D,
    settings,
};

/// The bloom chain halves the image down to about this size, so the glow is equally wide at any resolution.
const MIN_BLOOM_SIZE: u32 = 8;

settings! {
    /// Post-processing from a linear HDR target to the screen: bloom, exposure, tone mapping, sRGB encoding and FXAA.
    ///
    /// ```
    /// # use cna_llgl::{glam::*, scene::*, *};
    /// # let device = &mut GraphicsDevice::hidden(DeviceOptions::new(8, 8).with_profile(Profile::Extended))?;
    /// let finish = Finish::new().with_bloom(0.05).with_samples(4);
    ///
    /// // Each frame:
    /// let light = finish.target(device)?;
    /// device.set_render_target(&light)?;
    /// // … a ModelBatch draws here …
    /// device.set_back_buffer()?;
    /// finish.draw(device, &light)?;
    /// # Ok::<(), Error>(())
    /// ```
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[doc(alias("post_processing", "HDR"))]
    Finish {
        /// The exposure, which multiplies the colour before tone mapping; 1 by default.
        exposure, with_exposure: f32;
        /// The tone mapping curve; Khronos PBR Neutral by default.
        tone_mapping, with_tone_mapping: ToneMapping;
        /// The bloom strength: the fraction of all light that is blurred, from 0 to 1; 0 by default. There is no
        /// threshold, but at 0.05 only colours far brighter than white visibly bloom.
        bloom, with_bloom: f32;
        /// The multisample count (MSAA) of the [`target`](Self::target); 1 by default.
        samples, with_samples: u32;
        /// The render scale: the size of the [`target`](Self::target) as a fraction of the viewport's, from 0.125
        /// to 2; 1 by default. Lower is faster and blurrier.
        resolution, with_resolution: f32;
        /// Whether FXAA smooths edges after tone mapping; off by default. It costs less than multisampling, and
        /// softens textures a little.
        fxaa, with_fxaa: bool;
        /// Whether the [`target`](Self::target) has [`DepthFormat::Depth32Float`], for reversed depth; off by default.
        float_depth, with_float_depth: bool;
    }
}

impl Default for Finish {
    fn default() -> Self {
        Self::new()
    }
}

impl Finish {
    /// The defaults, whose result matches what a batch draws directly into an 8-bit target.
    pub const fn new() -> Self {
        Self {
            exposure: 1.0,
            tone_mapping: ToneMapping::Neutral,
            bloom: 0.0,
            samples: 1,
            resolution: 1.0,
            fxaa: false,
            float_depth: false,
        }
    }

    /// An HDR render target to draw the scene into: half floats with depth, sized from the viewport's real pixels.
    ///
    /// The device caches it while its size and options stay the same, so call this every frame, before binding it.
    ///
    /// # Errors
    ///
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) without [`Capability::ModelBatch`].
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for a resolution outside 0.125 to 2.
    /// - The errors of [`RenderTarget2D::new`].
    pub fn target(&self, device: &mut GraphicsDevice) -> Result<RenderTarget2D> {
        device.require(Capability::ModelBatch)?;
        let share = self.resolution;
        ensure!(
            (0.125..=2.0).contains(&share),
            OutOfRange,
            "a resolution of {share} is outside 0.125 to 2"
        );
        let size = (device.viewport_pixels().as_vec2() * share).round().as_uvec2().max(UVec2::ONE);
        let depth = if self.float_depth { DepthFormat::Depth32Float } else { DepthFormat::Depth24 };
        let options = RenderTargetOptions::new()
            .with_format(SurfaceFormat::HalfVector4)
            .with_linear_light(true)
            .with_depth_format(depth)
            .with_samples(self.samples);
        let mut cache = SceneCache::take(device);
        let make = || RenderTarget2D::new(device, size.x, size.y, options);
        let target = cache.light.get((size, options), make).cloned();
        cache.put_back(device);
        target
    }

    /// Post-processes the HDR texture `light`, and fills the viewport with the result. Negative colours are clamped
    /// to 0. The depth buffer and the device's states are unchanged.
    ///
    /// # Errors
    ///
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) without [`Capability::ModelBatch`].
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) for an exposure that is negative or
    ///   not finite, and [`OutOfRange`](crate::ErrorKind::OutOfRange) for bloom outside 0 to 1.
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if `light` is still bound.
    pub fn draw(&self, device: &mut GraphicsDevice, light: &Texture2D) -> Result<()> {
        device.require(Capability::ModelBatch)?;
        let (tone, bloom) = (self.tone_mapping.with_exposure(self.exposure)?, self.bloom);
        ensure!((0.0..=1.0).contains(&bloom), OutOfRange, "a bloom of {bloom} is outside 0 to 1");
        light.0.usable_id(device, "finished")?;
        let mut cache = SceneCache::take(device);
        let outcome = self.draw_passes(device, &mut cache, tone, light);
        cache.put_back(device);
        if outcome.is_ok() && light.format().is_float() {
            light.0.linear_light.set(LinearLight::Always);
        }
        outcome
    }

    /// Precompiles the shaders of [`draw`](Self::draw) and creates its targets, so that the first frame has no hitch.
    ///
    /// Call it while loading, with the final output target bound. It changes none of that target's pixels and no
    /// device state.
    ///
    /// # Errors
    ///
    /// The errors of [`target`](Self::target) and [`draw`](Self::draw).
    #[doc(alias("warm_up", "precompile"))]
    pub fn prepare(&self, device: &mut GraphicsDevice) -> Result<()> {
        let light = self.target(device)?;
        device.preparing(|device| self.draw(device, &light))
    }

    fn draw_passes(
        &self,
        device: &mut GraphicsDevice,
        cache: &mut SceneCache,
        tone: Vec2,
        light: &Texture2D,
    ) -> Result<()> {
        let glow = (self.bloom > 0.0).then(|| glow(device, cache, light)).transpose()?;
        let shader = if glow.is_some() {
            FullscreenShader::FINISH_WITH_BLOOM
        } else {
            FullscreenShader::FINISH
        };
        let whole = device.viewport_pixels();
        // FXAA needs the edges as they were rasterised, so it runs before upscaling.
        let size = if self.fxaa { light.size().min(whole).max(UVec2::ONE) } else { whole };
        // A NaN in a neighbouring texel would spoil a linearly filtered pixel, even with a weight of 0.
        let sampler = if light.size() == size {
            SamplerState::POINT_CLAMP
        } else {
            SamplerState::LINEAR_CLAMP
        };
        let mapping = FullscreenPass {
            tone,
            sampler,
            textures: [Some(light), glow.as_ref(), None, None],
            ..FullscreenPass::new(shader, Vec4::X * self.bloom)
        };
        if !self.fxaa {
            return fill_viewport(device, &mapping);
        }
        let filtering = |shader: FullscreenShader, source| FullscreenPass {
            sampler: SamplerState::LINEAR_CLAMP,
            ..FullscreenPass::reading(shader, source, &[])
        };
        let mut drawn = |device: &mut GraphicsDevice, step: u8, pass: &FullscreenPass<'_>| {
            let make = || plain_target(device, size, SurfaceFormat::Color);
            let target = cache.encoded.get((size, step), make)?.clone();
            device.internal_pass(&target, |device| pass.draw(device)).map(|()| target)
        };
        let encoded = drawn(device, 0, &mapping)?;
        let smoothing = filtering(FullscreenShader::FXAA, &encoded);
        if size == whole {
            return fill_viewport(device, &smoothing);
        }
        let smooth = drawn(device, 1, &smoothing)?;
        fill_viewport(device, &filtering(FullscreenShader::COPY, &smooth))
    }
}

fn fill_viewport(device: &mut GraphicsDevice, pass: &FullscreenPass<'_>) -> Result<()> {
    device.preserving_states(|device| {
        let scissors = device.rasterizer_state().scissor_test_enable;
        device.set_blend_state(BlendState::OPAQUE)?;
        device.set_depth_stencil_state(DepthStencilState::NONE)?;
        device
            .set_rasterizer_state(RasterizerState::CULL_NONE.with_scissor_test_enable(scissors))?;
        pass.draw(device)
    })
}

/// The bloom image: the average of a chain of increasingly wide blurs.
fn glow(
    device: &mut GraphicsDevice,
    cache: &mut SceneCache,
    light: &Texture2D,
) -> Result<Texture2D> {
    let chain = cache.bloom.get(light.size(), || {
        let halved =
            |size: &UVec2| (size.min_element() >= 2 * MIN_BLOOM_SIZE).then(|| (size + 1) / 2);
        let options = RenderTargetOptions::new().with_format(SurfaceFormat::HalfVector4);
        let sizes = std::iter::successors(Some((light.size() + 1) / 2), halved);
        sizes.map(|size| RenderTarget2D::new(device, size.x, size.y, options)).collect()
    })?;
    let mut blur = |from: &Texture2D, to: &RenderTarget2D, share: f32| {
        device.internal_pass(to, |device| {
            device.set_blend_state(if share < 1.0 {
                BlendState::NON_PREMULTIPLIED
            } else {
                BlendState::OPAQUE
            })?;
            FullscreenPass {
                textures: [Some(from), None, None, None],
                ..FullscreenPass::new(FullscreenShader::BLUR, Vec4::X * share)
            }
            .draw(device)
        })
    };
    chain.iter().try_fold(light, |from, to| blur(from, to, 1.0).map(|()| &**to))?;
    for (pair, wider) in chain.windows(2).rev().zip(1u8..) {
        blur(&pair[1], &pair[0], f32::from(wider) / f32::from(wider + 1))?;
    }
    Ok((*chain[0]).clone())
}
