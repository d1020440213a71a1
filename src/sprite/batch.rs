//! `SpriteBatch`, which queues sprites and draws them.

use std::fmt;

use glam::{Mat4, Vec2, Vec4};

use super::quad::Quad;
use super::queue::Queue;
use super::submit::{CHUNK, Submitter};
use super::triangles::QUAD;
use super::view::{Facing, View};
use super::{Sprite, SpriteOptions, SpriteSortMode, Vertex2D};
use crate::error::{Error, Result, ensure, error};
use crate::graphics::{GraphicsDevice, HighWaterMark, Scratch, Texture2D};

/// A deferred batch flushes early once its queued triangles have this many vertices.
const MAX_QUEUED_VERTICES: usize = 1 << 18;

/// The memory that batches reuse, so that a steady frame allocates nothing.
#[derive(Default)]
struct BatchCache {
    queue: Queue,
    submitter: Submitter,
    queued_bytes: HighWaterMark,
    /// The current batch's view, computed on first use.
    view: Option<View>,
}

impl Scratch for BatchCache {
    fn trim(&mut self) {
        let allocated_bytes = self.queue.quads.capacity() * size_of::<Quad>()
            + self.queue.vertices.capacity() * size_of::<Vertex2D>();
        if self.queued_bytes.is_far_below(allocated_bytes) {
            self.queue = Queue::default();
        }
    }
}

/// Draws any number of sprites in few draw calls. Positions are in pixels from the viewport's top left.
///
/// The batch borrows the device from [`begin`](Self::begin) to [`end`](Self::end), so no other draw or state change can
/// come between its sprites. Dropping the batch also ends it; the next `present` then reports any error.
///
/// ```
/// use cna_llgl::glam::vec2;
/// use cna_llgl::*;
///
/// let mut device = GraphicsDevice::hidden(DeviceOptions::new(2, 1))?;
/// let dot = Texture2D::new(&mut device, 1, 1, &[Color::WHITE])?;
///
/// let mut batch = SpriteBatch::begin(&mut device, SpriteOptions::new())?;
/// batch.draw(&dot, vec2(0.0, 0.0))?;
/// batch.draw(&dot, Sprite::at(vec2(1.0, 0.0)).with_color(Color::RED))?;
/// batch.end()?;
/// assert_eq!(device.back_buffer_data()?, [Color::WHITE, Color::RED]);
/// # Ok::<(), Error>(())
/// ```
#[must_use = "a batch draws nothing until it is given sprites"]
pub struct SpriteBatch<'a> {
    device: &'a mut GraphicsDevice,
    options: SpriteOptions,
    /// `None` only while the batch is being dropped.
    cache: Option<Box<BatchCache>>,
    /// The batch flushes when this many sprites are queued.
    flush_threshold: usize,
    /// The first error of an early flush, which `end` returns.
    failure: Option<Error>,
}

impl<'a> SpriteBatch<'a> {
    /// Begins a batch, and sets the options' render states on the device.
    ///
    /// # Errors
    ///
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) if a state needs a capability that the profile does not
    ///   support.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the transform is not finite.
    #[inline(always)]
    pub fn begin(device: &'a mut GraphicsDevice, options: SpriteOptions) -> Result<Self> {
        let SpriteOptions { blend, sampler, depth_stencil, rasterizer, transform, .. } = &options;
        // A finite number times zero is zero, and any other is NaN.
        let Mat4 { x_axis, y_axis, z_axis, w_axis } = *transform * 0.0;
        ensure!(
            (x_axis + y_axis) + (z_axis + w_axis) == Vec4::ZERO,
            InvalidArgument,
            "the batch's transform {transform} is not finite"
        );
        device.set_states(blend, depth_stencil, rasterizer, sampler)?;
        let flush_threshold = match options.sort_mode {
            SpriteSortMode::Immediate => 1,
            // A shared effect's parameters are read at `end`, so a batch that has one must not flush early.
            SpriteSortMode::Deferred if !options.has_shared_effect() => CHUNK,
            _ => usize::MAX,
        };
        let cache = Some(device.take_scratch());
        Ok(Self { device, options, cache, flush_threshold, failure: None })
    }

    /// Adds a sprite. The batch keeps the texture alive.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if a number is not finite.
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if the texture is a bound render target.
    /// - In [`SpriteSortMode::Immediate`], any error of [`end`](Self::end).
    #[inline(always)]
    pub fn draw(&mut self, texture: &Texture2D, sprite: impl Into<Sprite>) -> Result<()> {
        let sprite: Sprite = sprite.into();
        let quad = Self::quad_of(texture, &sprite)?;
        let extent = sprite.extent(texture.size().as_vec2());
        if extent.x < 0.0 || extent.y < 0.0 {
            let is_clockwise = (extent.x < 0.0) == (extent.y < 0.0);
            return self.add_mirrored(texture, quad, sprite.source.is_some(), is_clockwise);
        }
        self.add(texture, quad, sprite.source.is_some())
    }

    #[inline(always)]
    pub(super) fn quad_of(texture: &Texture2D, sprite: &Sprite) -> Result<Quad> {
        let Some(quad) = Quad::new(sprite, texture.size().as_vec2()) else {
            let Sprite { position, size, scale, rotation, origin, depth, .. } = *sprite;
            return Err(not_finite([position, scale, origin], size, rotation, depth));
        };
        Ok(quad)
    }

    #[inline(always)]
    fn add(&mut self, texture: &Texture2D, quad: Quad, has_source: bool) -> Result<()> {
        let queue = &mut self.cache.as_mut().expect("the batch lives").queue;
        queue.push(self.device, texture, quad, self.options.sort_mode)?;
        queue.has_sources |= has_source;
        if queue.quads.len() >= self.flush_threshold { self.flush_early() } else { Ok(()) }
    }

    /// Adds a sprite with a negative extent, in the winding order that is not culled.
    #[cold]
    fn add_mirrored(
        &mut self,
        texture: &Texture2D,
        quad: Quad,
        has_source: bool,
        is_clockwise: bool,
    ) -> Result<()> {
        let facing = self.view().facing;
        // Triangles get their winding order at draw time, when an effect's own render states are known too.
        if facing == Facing::Unknown
            || (facing != Facing::Either && self.options.has_shared_effect())
        {
            let corners = quad.corners().map(|corner| {
                Vertex2D::new(corner.position.truncate(), corner.color)
                    .with_texture_coordinate(corner.texture_coordinate)
            });
            return self.add_triangles(Some(texture), quad.depth, |added| {
                added.extend(QUAD.map(|corner| corners[corner]));
                Ok(())
            });
        }
        let (is_kept, _) = facing.copies(is_clockwise);
        self.add(texture, if is_kept { quad } else { quad.reversed() }, has_source)
    }

    pub(super) fn add_box(&mut self, quad: Quad) -> Result<()> {
        let (is_kept, _) = self.view().facing.copies(true);
        let white = self.device.white_texture().clone();
        self.cache.as_mut().expect("the batch lives").queue.has_boxes = true;
        self.add(&white, if is_kept { quad } else { quad.reversed_box() }, false)
    }

    #[inline]
    pub(super) fn add_tile(&mut self, texture: &Texture2D, quad: Quad) -> Result<()> {
        self.cache.as_mut().expect("the batch lives").queue.has_tiles = true;
        self.add(texture, quad, true)
    }

    /// Queues the triangles that `append` adds, or none if it fails. Without a texture, they sample white.
    pub(super) fn add_triangles(
        &mut self,
        texture: Option<&Texture2D>,
        depth: f32,
        append: impl FnOnce(&mut Vec<Vertex2D>) -> Result<()>,
    ) -> Result<()> {
        ensure!(depth.is_finite(), InvalidArgument, "a depth of {depth} is not finite");
        let queue = &mut self.cache.as_mut().expect("the batch lives").queue;
        let (start, texture) =
            (queue.vertices.len(), texture.unwrap_or(self.device.white_texture()));
        let outcome = append(&mut queue.vertices).and_then(|()| {
            let quad = Quad::of_triangles(start..queue.vertices.len(), depth);
            if queue.vertices.len() == start {
                return Ok(());
            }
            queue.push(self.device, texture, quad, self.options.sort_mode)
        });
        outcome.inspect_err(|_| queue.vertices.truncate(start))?;
        let is_full = queue.quads.len() >= self.flush_threshold
            || (self.flush_threshold == CHUNK && queue.vertices.len() >= MAX_QUEUED_VERTICES);
        if is_full { self.flush_early() } else { Ok(()) }
    }

    pub(super) fn view(&mut self) -> &View {
        let view = &mut self.cache.as_mut().expect("the batch lives").view;
        view.get_or_insert_with(|| View::new(self.device, &self.options))
    }

    fn flush_early(&mut self) -> Result<()> {
        let outcome = self.flush();
        if self.options.sort_mode == SpriteSortMode::Immediate {
            return outcome;
        }
        self.failure = self.failure.take().or(outcome.err());
        Ok(())
    }

    /// Sorts the sprites and draws them.
    ///
    /// # Errors
    ///
    /// Any error of [`GraphicsDevice::draw_primitives`], and [`InvalidOperation`](crate::ErrorKind::InvalidOperation)
    /// if one of the effect's textures has not been set.
    #[inline(always)]
    pub fn end(mut self) -> Result<()> {
        self.finish()
    }

    #[inline]
    fn finish(&mut self) -> Result<()> {
        let outcome = self.flush();
        self.failure.take().map_or(outcome, Err)
    }

    /// The device, for querying its sizes and states.
    pub fn device(&self) -> &GraphicsDevice {
        self.device
    }

    /// Only for uploads that do not change the texels of queued sprites.
    pub(crate) fn device_mut(&mut self) -> &mut GraphicsDevice {
        self.device
    }

    /// The options that the batch was begun with.
    pub fn options(&self) -> &SpriteOptions {
        &self.options
    }

    /// The 2D transform to viewport pixels at one depth, or `None` under a vertex shader or a perspective.
    #[cfg(feature = "font")]
    pub(crate) fn flat_transform(&self, depth: f32) -> Option<glam::Affine2> {
        use glam::Vec4Swizzles;
        let Mat4 { x_axis, y_axis, z_axis, w_axis } = self.options.transform;
        let origin = w_axis + z_axis * depth;
        let is_flat =
            [x_axis.w, y_axis.w, origin.w] == [0.0, 0.0, 1.0] && !self.options.has_vertex_shader();
        is_flat.then(|| glam::Affine2::from_cols(x_axis.xy(), y_axis.xy(), origin.xy()))
    }

    fn flush(&mut self) -> Result<()> {
        let BatchCache { queue, submitter, queued_bytes, .. } =
            &mut **self.cache.as_mut().expect("the batch lives");
        if queue.quads.is_empty() {
            return Ok(());
        }
        queued_bytes.record(size_of_val(&queue.quads[..]) + size_of_val(&queue.vertices[..]));
        self.device.frame().sprites += queue.quads.len() as u64;
        let outcome = submitter.submit(self.device, queue, &self.options);
        queue.clear();
        outcome
    }
}

impl SpriteBatch<'_> {
    /// Adds many sprites of one texture, as calling [`draw`](Self::draw) for each would.
    ///
    /// It is faster in the default sort mode, which matters for tiles and particles.
    ///
    /// # Errors
    ///
    /// As for [`draw`](Self::draw). The sprites before the invalid one have been added.
    #[inline(always)]
    pub fn draw_all(
        &mut self,
        texture: &Texture2D,
        sprites: impl IntoIterator<Item = Sprite>,
    ) -> Result<()> {
        let (mut sprites, size) = (sprites.into_iter(), texture.size().as_vec2());
        let is_deferred = self.options.sort_mode == SpriteSortMode::Deferred;
        loop {
            let queue = &mut self.cache.as_mut().expect("the batch lives").queue;
            let place = queue.index_of(texture).filter(|_| is_deferred);
            let (slot, most) =
                place.map_or((0.0, 0), |place| (place as f32, self.flush_threshold - 1));
            // Locals stay in registers.
            let (mut quads, mut has_sources) = (std::mem::take(&mut queue.quads), false);
            let unusual = loop {
                let Some(sprite) = sprites.next() else { break None };
                let texels = sprite.source.map_or(size, |source| source.size().as_vec2());
                let is_mirrored = (sprite.size.unwrap_or(texels) * sprite.scale).cmplt(Vec2::ZERO);
                match Quad::new(&sprite, size) {
                    Some(mut quad) if quads.len() < most && !is_mirrored.any() => {
                        (quad.slot, has_sources) = (slot, has_sources | sprite.source.is_some());
                        quads.push(quad);
                    }
                    _ => break Some(sprite),
                }
            };
            (queue.quads, queue.has_sources) = (quads, queue.has_sources | has_sources);
            // The slow path: the sprite has a new texture, fills the queue, is mirrored or is invalid.
            let Some(sprite) = unusual else { return Ok(()) };
            self.draw(texture, sprite)?;
        }
    }
}

#[cold]
fn not_finite(
    [position, scale, origin]: [Vec2; 3],
    size: Option<Vec2>,
    rotation: f32,
    depth: f32,
) -> Error {
    error!(
        InvalidArgument,
        "a sprite must be finite, but has position {position}, size {size:?}, scale {scale}, \
         rotation {rotation}, origin {origin} and depth {depth}"
    )
}

impl Drop for SpriteBatch<'_> {
    fn drop(&mut self) {
        let is_pending = self.failure.is_some()
            || self.cache.as_ref().is_some_and(|cache| !cache.queue.quads.is_empty());
        if is_pending
            && !std::thread::panicking()
            && let Err(error) = self.finish()
        {
            self.device
                .unreported_error
                .get_or_insert(error.about("a sprite batch that was dropped failed"));
        }
        if let Some(mut cache) = self.cache.take() {
            cache.queue.clear();
            (cache.queue.has_sources, cache.queue.has_boxes) = (false, false);
            (cache.queue.has_tiles, cache.view) = (false, None);
            self.device.keep_scratch(cache);
        }
        self.device.frame().batches += 1;
    }
}

impl fmt::Debug for SpriteBatch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let queued = self.cache.as_ref().map_or(0, |cache| cache.queue.quads.len());
        f.debug_struct("SpriteBatch")
            .field("options", &self.options)
            .field("queued", &queued)
            .finish()
    }
}
