//! Binding render targets, and the driver's pass, which begins when something needs it.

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

/// What the backlog has been told in the open pass. `None` has to be told again.
#[derive(Debug, Default)]
pub(super) struct Pass {
    /// The pipeline for the current states, by its program and primitive type.
    pub pipeline: Option<(Id, PrimitiveType)>,
    /// The current viewport and scissor, by the pixel centre that they were placed for.
    pub rectangles: Option<PixelCenter>,
    /// The last pipeline's program, which the next two are of.
    pub program: Option<Id>,
    pub textures: [Option<(Id, Id)>; MAX_TEXTURE_SLOTS],
    /// A bit for each of the program's blocks that has its buffer.
    pub blocks: u16,
    /// The last draw of a stock effect, and how often it has been repeated but for its placement.
    pub repeated: Option<(Draw, u32)>,
}

impl GraphicsDevice {
    /// The bound render targets; none for the back buffer.
    pub fn render_targets(&self) -> &[RenderTargetBinding] {
        &self.targets
    }

    /// Draws into the window again. It keeps what was drawn there earlier in the frame.
    ///
    /// # Errors
    ///
    /// [`Driver`](crate::ErrorKind::Driver) if the old targets cannot be finished.
    pub fn set_back_buffer(&mut self) -> Result<()> {
        self.set_render_targets(&[])
    }

    /// Draws into one target.
    ///
    /// # Errors
    ///
    /// As for [`set_render_targets`](Self::set_render_targets).
    pub fn set_render_target(&mut self, target: impl Into<RenderTargetBinding>) -> Result<()> {
        self.set_render_targets(&[target.into()])
    }

    /// Draws into up to four targets at once, or with none into the back buffer.
    ///
    /// The old targets are resolved and get their mips, and the viewport and scissor cover the
    /// new ones. The first target gives the depth buffer, and its usage says whether all are
    /// cleared. Binding what is already bound does none of this, as in XNA.
    ///
    /// # Errors
    ///
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) for more than four.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if they differ in size or samples,
    ///   or one comes twice.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) if they need a capability that is refused.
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
        self.reset_rectangles();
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
            "{count} render targets are past the limit of {MAX_TARGETS}"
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
                "render target {slot} is in an earlier slot too"
            );
        }
        Ok(())
    }

    /// Gives a new target defined contents, whatever is bound.
    pub(in crate::graphics) fn initialize_target(
        &mut self,
        target: RenderTargetBinding,
    ) -> Result<()> {
        let framebuffer = self.framebuffer(&[target])?;
        let zeros = ClearValue { color: Some([0.0; 4]), ..DISCARDED };
        self.in_own_pass(framebuffer, |driver| driver.clear(zeros))
    }

    /// Runs `work` in a pass of its own, whatever is bound.
    pub(super) fn in_own_pass<T>(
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

    /// Whether the back buffer is bound and the window has no pixels.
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

    pub(super) fn forget_pipeline(&mut self) {
        self.instance_run = None;
        if let Some(pass) = &mut self.pass {
            pass.pipeline = None;
        }
    }

    pub(super) fn forget_rectangles(&mut self) {
        self.instance_run = None;
        if let Some(pass) = &mut self.pass {
            pass.rectangles = None;
        }
    }
}
