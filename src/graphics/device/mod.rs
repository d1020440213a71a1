//! The device, and what it reports. Its other jobs have a file each.

mod back_buffer;
mod bars;
mod bias;
mod caches;
mod clear;
mod depth_direction;
mod draw;
mod fit;
mod float_bias;
mod instancing;
#[cfg(feature = "gltf")]
mod internal_pass;
mod linear_target;
mod open;
mod pass;
#[cfg_attr(not(feature = "gltf"), allow(dead_code))]
mod pooled_draws;
mod prepare;
mod present;
mod quads;
mod redirect;
mod scratch;
mod state;
#[cfg(feature = "gltf")]
mod target_images;
mod upload;

use std::fmt;

use self::back_buffer::OffScreen;
use self::bias::BiasSteps;
use self::caches::Caches;
pub use self::clear::Clear;
pub(super) use self::depth_direction::DepthDirection;
use self::instancing::InstanceRun;
pub(crate) use self::linear_target::{Decoding, LinearLight};
use self::pass::Pass;
#[cfg(feature = "gltf")]
pub(crate) use self::pooled_draws::MeshList;
pub(crate) use self::quads::QuadShape;
pub(crate) use self::redirect::Redirection;
use self::scratch::Scratches;
pub(crate) use self::scratch::{HighWaterMark, Scratch};
use self::state::DrawState;
#[cfg(feature = "gltf")]
pub(crate) use self::target_images::TargetCopies;
use super::backlog::Backlog;
use super::geometry::MeshPool;
use super::handle::ReleaseQueue;
use super::presentation::Canvas;
use super::statistics::GpuTimer;
use super::{
    DeviceOptions, DriverKind, FrameStatistics, Handle, OcclusionQuery, PixelCenter, Profile,
    RenderTargetBinding, Renderer, SamplerState, Texture2D,
};
use crate::driver::{Driver, Id, MAX_TEXTURE_SLOTS};
use crate::error::{Error, Result};
use crate::opengl::Rasterizer;

/// Draws into a window or a render target. Work takes effect in the order of the calls.
///
/// A process can have one device at a time, and it stays on its thread. Resources can be dropped
/// at any time, before or after the device. Any call that takes a resource of an earlier device
/// returns [`WrongDevice`](crate::ErrorKind::WrongDevice), and any that draws returns
/// [`Surface`](crate::ErrorKind::Surface) once the window has been destroyed.
///
/// ```
/// use cna_llgl::{Color, DeviceOptions, GraphicsDevice};
///
/// let mut device = GraphicsDevice::hidden(DeviceOptions::new(2, 2))?;
/// device.clear(Color::CORNFLOWER_BLUE)?;
/// assert_eq!(device.back_buffer_data()?, [Color::CORNFLOWER_BLUE; 4]);
/// device.present()?;
/// # Ok::<(), cna_llgl::Error>(())
/// ```
pub struct GraphicsDevice {
    pub(super) backlog: Backlog,
    pub(super) queue: ReleaseQueue,
    driver_kind: DriverKind,
    renderer: Renderer,
    /// As applied, and as they now stand. The size may be empty.
    options: DeviceOptions,
    display_scale: f32,
    /// The back buffer's; it keeps its last size while the window has none.
    back_buffer: Canvas,
    /// `None` if the back buffer is the window's own.
    off_screen: Option<OffScreen>,

    /// The back buffer's.
    depth_direction: std::cell::Cell<DepthDirection>,
    bias_steps: BiasSteps,
    state: DrawState,
    pub(super) samplers: [SamplerState; MAX_TEXTURE_SLOTS],
    targets: Vec<RenderTargetBinding>,
    pass: Option<Pass>,
    instance_run: Option<InstanceRun>,
    pub(super) running_query: Option<OcclusionQuery>,
    pub(super) debug_groups: u32,

    pub(super) caches: Caches,
    pub(super) mesh_pool: MeshPool,
    white: Option<Texture2D>,
    /// From work that had no call to return it from. The next `present` returns it.
    pub(crate) unreported_error: Option<Error>,
    /// Room for a list of targets, so that an internal pass allocates nothing.
    #[cfg(feature = "gltf")]
    spare_targets: Vec<RenderTargetBinding>,
    scratches: Scratches,

    pub(super) presented: FrameStatistics,
    pub(super) timer: Option<GpuTimer>,
}

impl GraphicsDevice {
    /// The driver that is in use.
    pub fn driver(&self) -> DriverKind {
        self.driver_kind
    }

    /// The renderer that is in use.
    pub fn renderer(&self) -> Renderer {
        self.renderer
    }

    /// OpenGL's name for the graphics card.
    pub fn adapter_name(&self) -> &str {
        &self.backlog.driver().info().device_name
    }

    /// Whether one of Mesa's software rasterizers draws, which can happen on a machine with a graphics card
    /// too. A game can then start with lower settings.
    pub fn is_software(&self) -> bool {
        Rasterizer::of(self.adapter_name()).is_software()
    }

    /// The features that are allowed.
    pub fn profile(&self) -> Profile {
        self.options.profile
    }

    /// Where in a pixel geometry is sampled.
    pub fn pixel_center(&self) -> PixelCenter {
        self.options.pixel_center
    }

    /// The samples that a pixel of the back buffer really has; 1 without multisampling.
    pub fn samples(&self) -> u32 {
        self.options.samples
    }

    /// The longest side that a 2D texture or render target may have.
    pub fn max_texture_size(&self) -> u32 {
        self.backlog.driver().info().max_2d_texture_size.min(super::MAX_TEXTURE_SIDE)
    }

    /// The most bytes of a buffer that a [`ComputeEffect`](crate::ComputeEffect) can be given. It is
    /// at least 16 MiB, and at most the 1 GiB of any buffer.
    pub fn max_storage_buffer_bytes(&self) -> usize {
        let limit = self.backlog.driver().info().max_storage_block_bytes;
        limit.min(crate::descriptor::MAX_BUFFER_BYTES as u64) as usize
    }

    /// One white texel, for drawing plain shapes as sprites.
    pub fn white_texture(&self) -> &Texture2D {
        self.white.as_ref().expect("it is made when the device opens")
    }

    /// Makes a resource for a user. What has been dropped goes first, so that its memory serves.
    pub(super) fn create(
        &mut self,
        make: impl FnOnce(&mut dyn Driver) -> Result<Id>,
    ) -> Result<Handle> {
        self.release_dropped()?;
        Ok(self.queue.own(make(self.backlog.unordered())?))
    }
}

impl fmt::Debug for GraphicsDevice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GraphicsDevice")
            .field("driver", &self.driver_kind)
            .field("renderer", &self.renderer)
            .field("adapter_name", &self.adapter_name())
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}
