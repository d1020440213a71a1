//! Binding render targets, and the driver's render pass, which is begun lazily.

use super::GraphicsDevice;
use super::clear::DISCARDED;
use crate::descriptor::ClearValue;
use crate::driver::{Draw, Driver, Id, MAX_TEXTURE_SLOTS};
use crate::error::{Result, ensure};
use crate::graphics::presentation::Canvas;
use crate::graphics::{
    Capability, DepthFormat, MAX_TARGETS, PixelCenter, PrimitiveType, RenderTargetBinding,
    RenderTargetUsage,
};

/// The state that has been recorded in the open pass. `None` means that it must be set again.
#[derive(Debug, Default)]
pub(super) struct Pass {
    /// The pipeline for the current states, by its program and primitive type.
    pub pipeline: Option<(Id, PrimitiveType)>,
    /// The pixel centre convention that the current viewport and scissor were set for.
    pub rectangles: Option<PixelCenter>,
    /// The last pipeline's program, to which `textures` and `blocks` belong.
    pub program: Option<Id>,
    pub textures: [Option<(Id, Id)>; MAX_TEXTURE_SLOTS],
    /// One bit for each of the program's uniform blocks whose buffer is bound.
    pub blocks: u16,
    /// The last draw of a stock effect, and how many times it has been repeated with only its placement changed.
    pub repeated: Option<(Draw, u32)>,
}

impl GraphicsDevice {
    /// The bound render targets. The slice is empty while the back buffer is bound.
    pub fn render_targets(&self) -> &[RenderTargetBinding] {
        &self.targets
    }

    /// Binds the back buffer in place of any render targets. It keeps what was drawn to it earlier in the frame.
    ///
    /// # Errors
    ///
    /// [`Driver`](crate::ErrorKind::Driver) if the driver fails to finish the work on the previous targets.
    pub fn set_back_buffer(&mut self) -> Result<()> {
        self.set_render_targets(&[])
    }

    /// Binds one render target, so that draws go into it. See [`set_render_targets`](Self::set_render_targets).
    ///
    /// # Errors
    ///
    /// As for [`set_render_targets`](Self::set_render_targets).
    pub fn set_render_target(&mut self, target: impl Into<RenderTargetBinding>) -> Result<()> {
        self.set_render_targets(&[target.into()])
    }

    /// Binds up to four render targets (MRT). An empty slice binds the back buffer.
    ///
    /// The previous targets are resolved and their mipmaps generated, and the viewport and scissor are reset to
    /// cover the new ones. The first target supplies the depth buffer, and its [`RenderTargetUsage`] decides
    /// whether all are cleared. As in XNA, binding the targets that are already bound does nothing.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for more than four targets.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the targets differ in size or sample count, or
    ///   one is listed twice.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) if the targets need an unsupported capability.
    pub fn set_render_targets(&mut self, targets: &[RenderTargetBinding]) -> Result<()> {
        if self.targets == targets {
            return Ok(());
        }
        self.check_targets(targets)?;
        self.framebuffer(targets)?;
        self.end_pass()?;
        while let Some(old) = self.targets.pop() {
            old.set_bound(false);
            old.fill_mips(self)?;
        }
        self.targets.extend_from_slice(targets);
        targets.iter().for_each(|target| target.set_bound(true));
        self.reset_viewport_and_scissor();
        self.release_dropped()?;
        match targets.first().map(|first| first.options().usage) {
            Some(RenderTargetUsage::DiscardContents) => self.clear_bound(DISCARDED),
            _ => Ok(()),
        }
    }

    fn check_targets(&self, targets: &[RenderTargetBinding]) -> Result<()> {
        let count = targets.len();
        ensure!(
            count <= MAX_TARGETS,
            OutOfRange,
            "{count} render targets exceed the limit of {MAX_TARGETS}"
        );
        for (slot, target) in targets.iter().enumerate() {
            self.queue.id_of(target.handle(), "render target")?;
            if count > 1 {
                self.require(Capability::MultipleRenderTargets)?;
            }
            if count > 1 && target.options().mipmaps {
                self.require(Capability::MipMappedMultipleRenderTargets)?;
            }
            let shape = |t: &RenderTargetBinding| (t.size().x, t.size().y, t.options().samples);
            let (this, first) = (shape(target), shape(&targets[0]));
            ensure!(
                this == first,
                InvalidArgument,
                "render target {slot} has the width, height and samples {this:?}, but the first has {first:?}"
            );
            ensure!(
                !targets[..slot].contains(target),
                InvalidArgument,
                "render target {slot} is already bound to an earlier slot"
            );
        }
        Ok(())
    }

    /// Clears a new target, without changing which targets are bound.
    pub(in crate::graphics) fn initialize_target(
        &mut self,
        target: RenderTargetBinding,
    ) -> Result<()> {
        let framebuffer = self.framebuffer(&[target])?;
        let zeros = ClearValue { color: Some([0.0; 4]), ..DISCARDED };
        self.in_separate_pass(framebuffer, |driver| driver.clear(zeros))
    }

    /// Runs `work` in a separate render pass on `target`, without changing which targets are bound.
    pub(super) fn in_separate_pass<T>(
        &mut self,
        target: Option<Id>,
        work: impl FnOnce(&mut dyn Driver) -> Result<T>,
    ) -> Result<T> {
        self.end_pass()?;
        let driver = self.backlog.flushed()?;
        driver.begin_pass(target)?;
        let outcome = work(driver);
        driver.end_pass().and(outcome)
    }

    pub(super) fn canvas(&self) -> Canvas {
        self.targets.first().map_or(self.back_buffer, |target| Canvas::unscaled(target.size()))
    }

    pub(super) fn depth_format(&self) -> DepthFormat {
        self.targets.first().map_or(DepthFormat::Depth24Stencil8, |t| t.options().depth_format)
    }

    /// Whether the back buffer is bound and has a side of 0.
    #[inline]
    pub(super) fn is_back_buffer_empty(&self) -> bool {
        self.targets.is_empty() && self.options.size.min_element() == 0
    }

    #[inline(always)]
    pub(super) fn begin_pass(&mut self) -> Result<&mut Pass> {
        if self.pass.is_none() {
            self.open_pass()?;
        }
        Ok(self.pass.get_or_insert_default())
    }

    #[cold]
    fn open_pass(&mut self) -> Result<()> {
        let targets = std::mem::take(&mut self.targets);
        let framebuffer = self.framebuffer(&targets);
        self.targets = targets;
        self.backlog.flushed()?.begin_pass(framebuffer?)
    }

    pub(in crate::graphics) fn end_pass(&mut self) -> Result<()> {
        self.instance_run = None;
        let driver = self.backlog.flushed()?;
        if self.pass.take().is_some() { driver.end_pass() } else { Ok(()) }
    }

    pub(super) fn invalidate_pipeline(&mut self) {
        self.instance_run = None;
        if let Some(pass) = &mut self.pass {
            pass.pipeline = None;
        }
    }

    pub(super) fn invalidate_viewport_and_scissor(&mut self) {
        self.instance_run = None;
        if let Some(pass) = &mut self.pass {
            pass.rectangles = None;
        }
    }
}
