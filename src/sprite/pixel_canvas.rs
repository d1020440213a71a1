//! Pixel art: drawing at the virtual size, and scaling the result up.

use std::fmt;

use glam::{Mat4, Vec2, Vec4Swizzles};

use super::{SpriteBatch, SpriteOptions};
use crate::error::{Result, ensure};
use crate::graphics::{
    Color, DepthFormat, GraphicsDevice, Redirection, RenderTarget2D, RenderTargetOptions,
    RenderTargetUsage, SamplerState, Scratch,
};

/// The render targets of recent canvases, one for each size, and whether each has been used since the last trim.
#[derive(Default)]
struct CanvasCache(Vec<(RenderTarget2D, bool)>);

/// A window that is being resized asks for a new size in every frame.
const MAX_KEPT_TARGETS: usize = 4;

impl Scratch for CanvasCache {
    fn trim(&mut self) {
        self.0.retain_mut(|(_, is_used)| std::mem::take(is_used));
    }
}

/// A pixel-perfect layer that is rendered at the virtual resolution and scaled up into the viewport.
///
/// Everything drawn into it lies on the grid of logical pixels, including rotated sprites, shapes and text.
///
/// The camera's translation is split in two. The layer is rendered with the whole logical pixels, so that it never
/// shimmers. The subpixel remainder offsets the scaled image by physical pixels, so that scrolling is smooth.
///
/// Dropping the canvas also [ends](Self::end) it; the next `present` then reports any error.
///
/// ```
/// use cna_llgl::glam::{Mat4, Vec2, vec3};
/// use cna_llgl::*;
///
/// let options = DeviceOptions::new(8, 4).with_virtual_size(2, 1);
/// let mut device = GraphicsDevice::hidden(options)?;
/// let dot = device.white_texture().clone();
///
/// // A quarter of a logical pixel is one physical pixel.
/// let mut canvas = PixelCanvas::begin(&mut device, Mat4::from_translation(vec3(0.25, 0.0, 0.0)))?;
/// let mut batch = canvas.batch(SpriteOptions::new())?;
/// batch.draw(&dot, Vec2::ZERO)?;
/// batch.end()?;
/// canvas.end()?;
/// let (b, w) = (Color::BLACK, Color::WHITE);
/// assert_eq!(device.back_buffer_data()?[..8], [b, w, w, w, w, b, b, b]);
/// # Ok::<(), Error>(())
/// ```
#[must_use = "a canvas shows nothing until it is drawn into"]
#[doc(alias("pixel_perfect", "pixel_art"))]
pub struct PixelCanvas<'a> {
    device: &'a mut GraphicsDevice,
    target: RenderTarget2D,
    /// `None` once the canvas has ended.
    redirection: Option<Redirection>,
    transform: Mat4,
    /// The position of the target's top left in the viewport, from -1 to 0.
    offset: Vec2,
}

impl<'a> PixelCanvas<'a> {
    /// Begins a transparent layer that covers the viewport.
    ///
    /// `transform` is the camera's matrix, such as [`Camera2D::matrix`](super::Camera2D::matrix), or the identity for a
    /// fixed layer.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the transform is not finite.
    /// - Any error of [`RenderTarget2D::new`], for a target one pixel larger than the viewport.
    pub fn begin(device: &'a mut GraphicsDevice, mut transform: Mat4) -> Result<Self> {
        ensure!(
            transform.is_finite(),
            InvalidArgument,
            "the canvas's transform {transform} is not finite"
        );
        let size = device.viewport().bounds().size();
        let scale = (2.0 * device.pixel_grid().xy().abs()).as_dvec2() / size.as_dvec2();
        let shown = (transform.w_axis.xy().as_dvec2() * scale + 0.5).floor() / scale;
        // At a fractional scale, rounding to physical pixels could push a whole translation to the next integer.
        let whole = transform.w_axis.xy().ceil();
        let offset = (shown - whole.as_dvec2()).as_vec2().clamp(Vec2::NEG_ONE, Vec2::ZERO);
        (transform.w_axis.x, transform.w_axis.y) = (whole.x, whole.y);

        let target = take_target(device, size.as_uvec2() + 1)?;
        let redirection = Some(device.redirect((&target).into())?);
        let canvas = Self { device, target, redirection, transform, offset };
        canvas.device.clear(Color::TRANSPARENT)?;
        Ok(canvas)
    }

    /// Begins a batch that draws into the layer. The options' transform is applied before the camera's.
    ///
    /// # Errors
    ///
    /// Any error of [`SpriteBatch::begin`].
    pub fn batch(&mut self, options: SpriteOptions) -> Result<SpriteBatch<'_>> {
        let transform = self.transform * options.transform;
        SpriteBatch::begin(self.device, options.with_transform(transform))
    }

    /// The device, with the layer bound as its render target, for clearing or for any other drawing.
    ///
    /// The layer has a depth-stencil buffer, and is one pixel wider and taller than the viewport was.
    pub fn device(&mut self) -> &mut GraphicsDevice {
        self.device
    }

    /// The camera's transform, with its translation rounded up to whole logical pixels.
    pub fn transform(&self) -> Mat4 {
        self.transform
    }

    /// Restores the previous render target, viewport and scissor, and blends the layer over that target.
    ///
    /// The layer is treated as premultiplied. The render states stay set, as after a batch.
    ///
    /// # Errors
    ///
    /// Any error of [`SpriteBatch::end`].
    pub fn end(mut self) -> Result<()> {
        self.finish()
    }

    fn finish(&mut self) -> Result<()> {
        let Some(redirection) = self.redirection.take() else { return Ok(()) };
        self.device.end_redirection(redirection)?;
        let mut cache = self.device.take_scratch::<CanvasCache>();
        if cache.0.len() == MAX_KEPT_TARGETS {
            cache.0.remove(0);
        }
        cache.0.push((self.target.clone(), true));
        self.device.keep_scratch(cache);

        let options = SpriteOptions::new().with_sampler(SamplerState::POINT_CLAMP);
        let mut batch = SpriteBatch::begin(self.device, options)?;
        batch.draw(&self.target, self.offset)?;
        batch.end()
    }
}

fn take_target(device: &mut GraphicsDevice, size: glam::UVec2) -> Result<RenderTarget2D> {
    let mut cache = device.take_scratch::<CanvasCache>();
    let place = cache.0.iter().position(|(target, _)| target.size() == size);
    let kept = place.map(|place| cache.0.remove(place).0);
    device.keep_scratch(cache);
    let options = RenderTargetOptions::new()
        .with_depth_format(DepthFormat::Depth24Stencil8)
        .with_usage(RenderTargetUsage::PreserveContents);
    kept.map_or_else(|| RenderTarget2D::new(device, size.x, size.y, options), Ok)
}

impl Drop for PixelCanvas<'_> {
    fn drop(&mut self) {
        if !std::thread::panicking()
            && let Err(error) = self.finish()
        {
            let error = error.about("a pixel canvas that was dropped failed");
            self.device.unreported_error.get_or_insert(error);
        }
    }
}

impl fmt::Debug for PixelCanvas<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PixelCanvas")
            .field("transform", &self.transform)
            .field("offset", &self.offset)
            .finish_non_exhaustive()
    }
}
