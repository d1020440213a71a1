//! Beginning and ending render passes, and the commands that need a target.

use std::ops::Deref;
use std::ptr::null_mut;

use super::rectangles::Rectangles;
use super::{CommandBuffer, Recorder};
use crate::descriptor::{ClearValue, Extent2D, Format, TextureRegion, TextureType};
use crate::error::{Result, bail, ensure};
use crate::llgl::render_target::TargetFormats;
use crate::llgl::{
    ClippingRange, RenderPass, RenderTarget, Resource, ScreenOrigin, SwapChain, Texture, ffi,
};

/// The target of a render pass.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PassTarget {
    /// A swap chain's back buffer.
    SwapChain(SwapChain),
    /// An off-screen render target.
    RenderTarget(RenderTarget),
}

impl From<&SwapChain> for PassTarget {
    fn from(swap_chain: &SwapChain) -> Self {
        Self::SwapChain(swap_chain.clone())
    }
}

impl From<&RenderTarget> for PassTarget {
    fn from(target: &RenderTarget) -> Self {
        Self::RenderTarget(target.clone())
    }
}

impl PassTarget {
    /// The size in pixels.
    pub fn resolution(&self) -> Extent2D {
        match self {
            Self::SwapChain(swap_chain) => swap_chain.resolution(),
            Self::RenderTarget(target) => target.resolution(),
        }
    }

    pub(super) fn formats(&self) -> &TargetFormats {
        match self {
            Self::SwapChain(_) => &TargetFormats::SWAP_CHAIN,
            Self::RenderTarget(target) => &target.0.formats,
        }
    }

    fn raw(&self) -> *mut ffi::RenderTarget {
        match self {
            // SAFETY: this only casts the pointer of a live object.
            Self::SwapChain(chain) => unsafe { ffi::swap_chain_target(chain.0.object.raw()) },
            Self::RenderTarget(target) => target.0.object.raw(),
        }
    }

    /// Whether this is a render target with a lower-left origin, which LLGL treats as upper-left.
    pub(super) fn is_bottom_up(&self) -> bool {
        let lower_left = |t: &RenderTarget| t.descriptor().screen_origin == ScreenOrigin::LowerLeft;
        matches!(self, Self::RenderTarget(target) if lower_left(target))
    }

    pub(super) fn whole(&self) -> ffi::Scissor {
        let Extent2D { width, height } = self.resolution();
        ffi::Scissor { x: 0, y: 0, width: width as i32, height: height as i32 }
    }
}

pub(super) struct OpenPass {
    pub target: PassTarget,
    pub rectangles: Rectangles,
}

/// A command buffer inside a render pass. Dropping it ends the pass.
///
/// It also has all of the [`CommandBuffer`]'s commands. Its own cannot be called after the pass:
///
/// ```compile_fail,E0382
/// fn after_the_pass(pass: cna_llgl::llgl::RenderPassEncoder) {
///     pass.end_render_pass();
///     let _ = pass.draw(0..3, 0..1);
/// }
/// ```
#[derive(Debug)]
#[must_use = "dropping the encoder ends the pass"]
pub struct RenderPassEncoder(pub(super) CommandBuffer);

impl CommandBuffer {
    /// Begins a render pass that preserves the target's contents.
    ///
    /// The viewport and scissor are reset to the whole target. Bindings are kept, except for a compute pipeline.
    ///
    /// # Errors
    ///
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) inside another pass.
    /// - [`Surface`](crate::ErrorKind::Surface) if the window has been destroyed. Drawing into
    ///   textures needs the window of the swap chain that was used last.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) in a deferred buffer, for a target whose
    ///   origin is [`ScreenOrigin::LowerLeft`].
    pub fn begin_render_pass(&self, target: impl Into<PassTarget>) -> Result<RenderPassEncoder> {
        self.begin_pass(target.into(), None, &[])
    }

    /// Begins a render pass that clears attachments as `render_pass` specifies.
    ///
    /// `clear_values` has one colour for each cleared colour attachment, and then one value for depth and stencil
    /// together, if either is cleared.
    ///
    /// # Errors
    ///
    /// As for [`begin_render_pass`](Self::begin_render_pass), and:
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the pass's formats differ from the target's, or
    ///   the clear values do not match the pass.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for more than 8 values, or depth outside 0…1.
    pub fn begin_render_pass_with(
        &self,
        target: impl Into<PassTarget>,
        render_pass: &RenderPass,
        clear_values: &[ClearValue],
    ) -> Result<RenderPassEncoder> {
        let target = target.into();
        let values = render_pass.prepare(target.formats(), clear_values)?;
        self.begin_pass(target, Some(render_pass), &values[..clear_values.len()])
    }

    fn begin_pass(
        &self,
        target: PassTarget,
        render_pass: Option<&RenderPass>,
        values: &[ffi::ClearValue],
    ) -> Result<RenderPassEncoder> {
        let mut this = self.record_primary()?;
        ensure!(this.pass.is_none(), InvalidOperation, "a render pass is already open");
        ensure!(
            this.is_immediate() || !target.is_bottom_up(),
            Unsupported,
            "a deferred command buffer cannot draw into a target whose origin is LowerLeft"
        );
        match &target {
            PassTarget::SwapChain(swap_chain) => swap_chain.surface().check_alive()?,
            PassTarget::RenderTarget(_) if this.live => this.context().check_window()?,
            PassTarget::RenderTarget(_) => {}
        }
        let raw_pass = render_pass.map_or(null_mut(), |pass| pass.0.object.raw());
        // SAFETY: the window is alive, the values are at most 8, and the target and pass are held.
        this.clearing(|| unsafe {
            ffi::begin_render_pass(this.raw(), target.raw(), raw_pass, values)
        });
        match &target {
            PassTarget::SwapChain(swap_chain) if this.live => swap_chain.note_current(),
            PassTarget::SwapChain(swap_chain) => {
                this.recording.swap_chains.push(swap_chain.clone())
            }
            PassTarget::RenderTarget(_) if this.live => {}
            PassTarget::RenderTarget(_) => {
                this.recording.draws_before_swap_chain |= this.recording.swap_chains.is_empty();
            }
        }
        if let Some(gl) = this.context().gl().filter(|_| this.live) {
            gl.settle_window_size();
        }
        this.bound.drop_compute_pipeline();
        this.keep(&target);
        render_pass.inspect(|&pass| this.keep(pass));
        if this.is_immediate() {
            this.context().in_pass.set(true);
        }

        this.pass = Some(OpenPass { rectangles: Rectangles::covering(&target), target });
        this.apply_pass();
        if render_pass.is_some() {
            this.after_clear();
        }
        Ok(RenderPassEncoder(Self(self.0.clone())))
    }
}

impl RenderPassEncoder {
    /// Ends the pass, its stream output and its render condition, and resolves multisampled attachments.
    pub fn end_render_pass(self) {}

    /// Copies from the back buffer, starting at `source_offset`, into a region of a 2D texture.
    ///
    /// # Errors
    ///
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) unless the pass is on a swap
    ///   chain. LLGL would read the back buffer even then.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) unless the texture is 2D and RGBA8.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) unless the region is inside both the texture and the back
    ///   buffer.
    pub fn copy_texture_from_framebuffer(
        &self,
        texture: &Texture,
        region: &TextureRegion,
        source_offset: [u32; 2],
    ) -> Result<()> {
        let mut this = self.record_transfer()?;
        let OpenPass { target: PassTarget::SwapChain(swap_chain), .. } = this.open_pass() else {
            bail!(InvalidOperation, "only a pass on a swap chain can copy from its framebuffer");
        };
        let shape = (texture.descriptor().texture_type, texture.descriptor().format);
        ensure!(
            shape == (TextureType::Texture2D, Format::RGBA8UNorm),
            InvalidArgument,
            "the back buffer can only be copied into a Texture2D of RGBA8UNorm, not {shape:?}"
        );
        let native = texture.native_region(region)?;
        let ([x, y], [width, height, _]) = (source_offset, region.extent);
        let size = swap_chain.resolution();
        ensure!(
            x.saturating_add(width) <= size.width && y.saturating_add(height) <= size.height,
            OutOfRange,
            "{width}x{height} pixels at ({x}, {y}) do not fit in a back buffer of {size:?}"
        );
        // LLGL's copy is clipped by the scissor. This one covers any texture, flipped or not.
        this.set_temporary_scissor(ffi::Scissor {
            x: 0,
            y: -(1 << 15),
            width: 1 << 15,
            height: 1 << 16,
        });
        // SAFETY: the region is inside the back buffer and the texture, which is kept.
        unsafe {
            ffi::copy_texture_from_framebuffer(
                this.raw(),
                texture.raw(),
                &native,
                x as i32,
                y as i32,
            );
        }
        this.apply_scissors();
        this.keep(texture);
        Ok(())
    }

    /// Copies a region of the back buffer's depth and stencil to the same position in a texture of the same size.
    ///
    /// The texture's rows are then bottom-up, like those of a `LowerLeft` target.
    ///
    /// # Errors
    ///
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) unless the pass is on a swap chain.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) in a deferred command buffer.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) unless the texture is 2D, of
    ///   `D24UNormS8UInt`, and of the swap chain's size, and the region is in its top level.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) unless the region is inside it.
    pub fn copy_depth_from_framebuffer(
        &self,
        texture: &Texture,
        region: &TextureRegion,
    ) -> Result<()> {
        let this = self.record_transfer()?;
        let OpenPass { target: PassTarget::SwapChain(swap_chain), .. } = this.open_pass() else {
            bail!(InvalidOperation, "only a pass on a swap chain can copy from its framebuffer");
        };
        ensure!(this.is_immediate(), Unsupported, "a deferred command buffer cannot copy depth");
        let (descriptor, size) = (texture.descriptor(), swap_chain.resolution());
        let given =
            (descriptor.texture_type, descriptor.format, descriptor.extent, region.mip_level);
        let wanted =
            (TextureType::Texture2D, Format::D24UNormS8UInt, [size.width, size.height, 1], 0);
        ensure!(
            given == wanted,
            InvalidArgument,
            "the type, format, size and level that depth is copied to must be {wanted:?}, not {given:?}"
        );
        texture.native_region(region)?;
        // LLGL's own copy leaves its attachments in place, so colour and depth copies cannot alternate.
        let name = Resource::from(texture).native_handle();
        let Some((gl, name)) = this.context().gl().zip(name) else { return Ok(()) };
        gl.copy_window(glow::NativeTexture(name), size.height, region);
        gl.check("copying the back buffer's depth")
    }
}

impl Deref for RenderPassEncoder {
    type Target = CommandBuffer;

    fn deref(&self) -> &CommandBuffer {
        &self.0
    }
}

impl Drop for RenderPassEncoder {
    fn drop(&mut self) {
        let mut this = self.0.0.borrow_mut();
        if std::mem::take(&mut this.inherits_pass) {
            return;
        }
        this.end_stream_output();
        this.end_render_condition();
        this.leave_pass();
        this.pass = None;
        if this.is_immediate() {
            this.context().in_pass.set(false);
        }
    }
}

impl Recorder {
    pub(super) fn open_pass(&self) -> &OpenPass {
        self.pass.as_ref().expect("an encoder's pass is open")
    }

    pub(super) fn open_pass_mut(&mut self) -> &mut OpenPass {
        self.pass.as_mut().expect("an encoder's pass is open")
    }

    fn leave_pass(&self) {
        // LLGL's resolve is clipped by the scissor.
        self.set_temporary_scissor(self.open_pass().target.whole());
        // SAFETY: the buffer is inside a pass, whose target is held.
        unsafe { ffi::end_render_pass(self.raw()) };
        self.set_origin_of_bottom_up_target(ScreenOrigin::UpperLeft);
    }

    pub(super) fn enter_pass_again(&self) {
        if self.pass.is_some() {
            self.leave_pass();
            self.resume_pass();
        }
    }

    /// See `Gl::after_clear`. A deferred buffer cannot record that, so it briefly binds another target.
    pub(super) fn after_clear(&self) {
        let Some(gl) = self.context().gl() else { return };
        if self.live {
            gl.after_clear();
        } else if gl.forgets_framebuffer_at_clear() {
            self.leave_pass();
            self.context().visit_dummy_target(self.raw());
            self.resume_pass();
        }
    }

    fn resume_pass(&self) {
        let target = &self.open_pass().target;
        // SAFETY: the target is held, and if it is a swap chain then it is the current one.
        unsafe { ffi::begin_render_pass(self.raw(), target.raw(), null_mut(), &[]) };
        self.apply_pass();
    }

    fn apply_pass(&self) {
        self.set_origin_of_bottom_up_target(ScreenOrigin::LowerLeft);
        self.apply_viewports();
        self.apply_scissors();
    }

    /// LLGL's state cache assumes an upper-left origin for every render target.
    fn set_origin_of_bottom_up_target(&self, origin: ScreenOrigin) {
        let context = self.context();
        if let Some(gl) = context.gl().filter(|_| self.open_pass().target.is_bottom_up()) {
            let zero_to_one = context.descriptor.clipping_range == ClippingRange::ZeroToOne;
            gl.set_clip_control(origin == ScreenOrigin::UpperLeft, zero_to_one);
        }
    }
}
