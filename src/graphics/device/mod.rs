//! `GraphicsDevice` and its getters. Each of its other responsibilities has its own file.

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

/// The graphics device: it owns the OpenGL context and render state, and draws into a window or render targets.
///
/// Work takes effect in call order. A process can have one device at a time, and the device cannot leave its
/// thread. Resources can be dropped at any time, before or after the device. Passing a resource of an earlier
/// device returns [`WrongDevice`](crate::ErrorKind::WrongDevice), and drawing after the window has been destroyed
/// returns [`Surface`](crate::ErrorKind::Surface).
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
    /// The options currently in effect. A side of the size may be 0.
    options: DeviceOptions,
    display_scale: f32,
    /// The back buffer's scaling. It keeps its last size while the window's size is 0.
    back_buffer: Canvas,
    /// `None` if the back buffer is the window's own.
    off_screen: Option<OffScreen>,

    /// The depth direction of the back buffer.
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
    /// An error from work that could not return it, such as a dropped sprite batch. The next `present` returns it.
    pub(crate) unreported_error: Option<Error>,
    /// A reused list of targets, so that an internal pass does not allocate.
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

    /// The name of the GPU or software renderer: OpenGL's `GL_RENDERER`.
    pub fn adapter_name(&self) -> &str {
        &self.backlog.driver().info().device_name
    }

    /// Whether the device runs on a software rasterizer such as llvmpipe, which can happen even on a machine with a
    /// GPU. A game can use this to choose lower default settings.
    pub fn is_software(&self) -> bool {
        Rasterizer::of(self.adapter_name()).is_software()
    }

    /// The profile, which decides the features that are allowed.
    pub fn profile(&self) -> Profile {
        self.options.profile
    }

    /// The pixel centre convention: OpenGL's or Direct3D 9's.
    pub fn pixel_center(&self) -> PixelCenter {
        self.options.pixel_center
    }

    /// The back buffer's actual MSAA sample count; 1 without multisampling.
    pub fn samples(&self) -> u32 {
        self.options.samples
    }

    /// The maximum width and height of a 2D texture or render target, in texels.
    pub fn max_texture_size(&self) -> u32 {
        self.backlog.driver().info().max_2d_texture_size.min(super::MAX_TEXTURE_SIDE)
    }

    /// The maximum size in bytes of a buffer bound to a [`ComputeEffect`](crate::ComputeEffect): from 16 MiB to 1
    /// GiB.
    pub fn max_storage_buffer_bytes(&self) -> usize {
        let limit = self.backlog.driver().info().max_storage_block_bytes;
        limit.min(crate::descriptor::MAX_BUFFER_BYTES as u64) as usize
    }

    /// A 1×1 white texture, for drawing solid shapes as sprites.
    pub fn white_texture(&self) -> &Texture2D {
        self.white.as_ref().expect("the white texture is created when the device opens")
    }

    /// Creates a user's resource. Dropped objects are released first, so that their memory can be reused.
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
